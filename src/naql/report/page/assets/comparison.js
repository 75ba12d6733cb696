// The side-by-side view of one match.

const CONTEXT_LENGTH = 160;
const COLOR_COUNT = 8;
const MATCH_KIND_DESCRIPTIONS = {
  copied: "the same words",
  edited: "some words changed",
  paraphrased: "in other words",
  summarized: "shortened",
  translated: "paired sentence by sentence",
};
const EDIT_STYLES = {
  substitution: { selector: "span.edit.substitution", label: "replaced" },
  reordering: { selector: "span.edit.reordering", label: "moved" },
  insertion: { selector: "ins.edit.insertion", label: "added" },
  deletion: { selector: "del.edit.deletion", label: "left out" },
};

const formatPages = ([first, last]) => (first === last ? `page ${first}` : `pages ${first}–${last}`);
const getColorClass = (sourceRank) => `c${sourceRank % COLOR_COUNT}`;
const renderBadge = (sourceRank, isUncounted) =>
  h(`span.badge.${isUncounted ? "uncounted" : getColorClass(sourceRank)}`, {
    "data-label": sourceRank + 1,
    "aria-label": `Source ${sourceRank + 1}`,
    role: "img",
  });

// The suspect or source side of a match. Its methods take offsets relative to the start of the passage.
class MatchSide {
  constructor(report, textRenderer, textId, start, end, pages) {
    const { origin, string } = report.findDisplayExcerpt(textId, start);
    const { languages } = report.payload.texts[textId];
    Object.assign(this, { report, textRenderer, textId, pages, languages });
    this.passage = string.slice(start - origin, end - origin);
    // The context is the rest of the line, truncated at a word boundary.
    const before = string
      .slice(Math.max(start - origin - CONTEXT_LENGTH, 0), start - origin)
      .split("\n")
      .pop();
    const after = string.slice(end - origin, end - origin + CONTEXT_LENGTH).split("\n")[0];
    this.contextBefore = before.length < CONTEXT_LENGTH ? before : before.replace(/^\S*/, "…");
    this.contextAfter = after.length < CONTEXT_LENGTH ? after : after.replace(/\S*$/, "…");
  }

  renderHeader(role) {
    return h(
      "div.side",
      null,
      h("span.role", null, role),
      renderTextName(this.report, this.textId),
      this.pages && h("span.page", null, formatPages(this.pages)),
    );
  }

  renderCell(start, end, editSpans, isFirstRow, isLastRow) {
    if (start === end) return h("div.cell.muted", null, "No counterpart");
    const [before, after] = [isFirstRow ? this.contextBefore : "", isLastRow ? this.contextAfter : ""];
    const text = before + this.passage.slice(start, end) + after;
    const toCellOffset = (offset) => Math.min(Math.max(offset, start), end) - start + before.length;
    const spans = [
      { start: 0, end: before.length },
      ...editSpans
        .filter((span) => span.start < end && start < span.end)
        .map((span) => ({ ...span, start: toCellOffset(span.start), end: toCellOffset(span.end) })),
      { start: text.length - after.length, end: text.length },
    ];
    const renderHighlight = (fragment, [{ kind, title }]) =>
      h(kind ? EDIT_STYLES[kind].selector : "span.context", { title }, fragment);
    return h(
      "div.cell",
      null,
      this.textRenderer.renderParagraphs(text, this.languages, spans, renderHighlight),
    );
  }
}

function renderComparison(result, match, textRenderer) {
  const { report } = result;
  const createSide = (...location) => new MatchSide(report, textRenderer, ...location);
  const suspect = createSide(result.record.textId, match.start, match.end, match.pages);
  const source = createSide(match.sourceId, match.sourceStart, match.sourceEnd, match.sourcePages);
  const { rows, edits } = report.payload.explanations[match.explanationId] ?? {
    rows: [[0, suspect.passage.length, 0, source.passage.length]],
    edits: [],
  };
  const suspectSpans = [];
  const sourceSpans = [];
  for (const [kind, start, end, sourceStart, sourceEnd] of edits) {
    const original = source.passage.slice(sourceStart, sourceEnd);
    const replacement = suspect.passage.slice(start, end);
    const title =
      kind === "substitution"
        ? `\u2068${original}\u2069 → \u2068${replacement}\u2069`
        : EDIT_STYLES[kind].label;
    suspectSpans.push({ kind, title, start, end });
    sourceSpans.push({ kind, title, start: sourceStart, end: sourceEnd });
  }
  const renderRow = ([start, end, sourceStart, sourceEnd], index) => {
    const [isFirst, isLast] = [index === 0, index === rows.length - 1];
    return h(
      "div.row",
      null,
      suspect.renderCell(start, end, suspectSpans, isFirst, isLast),
      source.renderCell(sourceStart, sourceEnd, sourceSpans, isFirst, isLast),
    );
  };
  const legend = [...Map.groupBy(edits, ([kind]) => kind)].map(([kind, group]) =>
    h(EDIT_STYLES[kind].selector, null, `${group.length} ${EDIT_STYLES[kind].label}`),
  );
  const reason = result.getExclusionReason(match);
  return h(
    "div.comparison",
    null,
    h(
      "p.legend",
      null,
      renderBadge(match.sourceRank, reason),
      h(
        "span",
        null,
        h("strong", null, capitalizeFirst(match.kind)),
        h("span.muted", null, `: ${MATCH_KIND_DESCRIPTIONS[match.kind]}`),
      ),
      h("span.attribution", null, capitalizeFirst(report.payload.attributionLabels[match.attribution])),
      h("span.muted.score", null, `Score ${match.score.toFixed(2)}`),
      reason && h("strong.reason", null, `Not counted: ${reason}`),
      legend,
      match.explanationId === null &&
        match.kind !== "copied" &&
        h("span.muted", null, "Changes are marked only for the closest sources of a passage."),
    ),
    h("div.row.column-headers", null, suspect.renderHeader("This document"), source.renderHeader("Source")),
    rows.map(renderRow),
    renderNote(result, match),
  );
}
