// The controls that hide matches by kind, citation and score, in every document of the report.

// `onApply` is called after the filter of `report` has changed.
function renderFilterControls(report, onApply) {
  const { filter, payload } = report;
  const applyChanges = (changes) => {
    report.updateReview({ filter: { ...filter, ...changes } });
    onApply();
  };
  const renderGroup = (legend, field, labels) => {
    const renderCheckbox = ([value, label]) => {
      const otherValues = filter[field].filter((hiddenValue) => hiddenValue !== value);
      const input = h("input", {
        type: "checkbox",
        id: `filter-${value}`,
        checked: !filter[field].includes(value),
        onchange: () => applyChanges({ [field]: input.checked ? otherValues : [...otherValues, value] }),
      });
      return h("label", null, input, label);
    };
    return h("fieldset", null, h("legend", null, legend), labels.map(renderCheckbox));
  };
  const scoreInput = h("input", {
    type: "number",
    id: "filter-score",
    min: 0,
    max: 1,
    step: 0.01,
    value: filter.minScore,
    onchange: () => {
      const minScore = Math.min(Math.max(scoreInput.valueAsNumber || 0, 0), 1);
      // Deferred, because the event may come from a loss of focus, which must finish first.
      setTimeout(() => applyChanges({ minScore }));
    },
  });
  const description = report.describeFilter();
  const kinds = Object.keys(MATCH_KIND_DESCRIPTIONS);
  return h(
    "details.filters",
    { id: "filters" },
    h("summary", null, "Filter matches", description && h("strong", null, ` Hidden: ${description}`)),
    renderGroup("Kind", "hiddenKinds", kinds.map((kind) => [kind, kind])),
    renderGroup("Citation", "hiddenAttributions", Object.entries(payload.attributionLabels)),
    h(
      "p",
      null,
      h("label", null, "Minimum score", scoreInput),
      createButton("Show all matches", () => applyChanges(EMPTY_FILTER), { id: "filter-reset" }),
    ),
  );
}
