// The overview's histogram and clusters.

const BIN_COUNT = 10;
const MAX_LABELLED_NODES = 8;
const MAX_EDGES = 400;
const MAX_SHARED_PASSAGES = 5;
const LONG_QUOTATION = /^(.{240}\S{0,30}).+/u;

// Bin 0 holds only the documents with zero coverage.
const getBinIndex = (coverage) => Math.min(Math.ceil(coverage * BIN_COUNT), BIN_COUNT);
const formatBinRange = (bin) =>
  bin ? `${((bin - 1) * 100) / BIN_COUNT}–${(bin * 100) / BIN_COUNT}%` : "0%";

// Calls `onSelect(label, members)` when a bin is clicked.
function renderHistogram(results, onSelect) {
  const bins = Array.from({ length: BIN_COUNT + 1 }, () => []);
  for (const result of results) if (result.coverage !== null) bins[getBinIndex(result.coverage)].push(result);
  const maxCount = Math.max(1, ...bins.map((members) => members.length));
  const renderBin = (members, bin) =>
    h(
      "div.bin",
      null,
      h(
        "button",
        {
          type: "button",
          disabled: !members.length,
          "aria-label": `${formatBinRange(bin)}: ${formatCount(members.length, "document")}`,
          onclick: () => onSelect(`Coverage ${formatBinRange(bin)}`, members),
        },
        h("span.count", null, members.length || ""),
        h("span.column", { style: `height:${(members.length / maxCount) * 6}rem` }),
      ),
      h("span.tick", null, bin ? `≤${(bin * 100) / BIN_COUNT}` : "0%"),
    );
  return h("div.histogram", null, bins.map(renderBin));
}

// Draws `members` on a circle, with an edge per matching pair whose width grows with the coverage.
function renderClusterGraph(members) {
  const positions = new Map(
    members.map((result, index) => {
      const angle = (2 * Math.PI * index) / members.length - Math.PI / (members.length === 2 ? 1 : 2);
      return [result.record.textId, { x: 38 * Math.cos(angle), y: 38 * Math.sin(angle) }];
    }),
  );
  const edges = members
    .flatMap((result) =>
      result.countedSources.map(({ textId, coverage }) => [
        positions.get(result.record.textId),
        positions.get(textId),
        coverage,
      ]),
    )
    .filter(([, to]) => to);
  const stride = Math.ceil(edges.length / MAX_EDGES);
  const isLabelled = members.length <= MAX_LABELLED_NODES;
  const radius = isLabelled ? 10 : Math.max(1.2, Math.min(6, 90 / members.length));
  const renderEdge = ([from, to, coverage]) =>
    createSvgElement("line", {
      x1: from.x,
      y1: from.y,
      x2: to.x,
      y2: to.y,
      "stroke-width": (0.1 + 0.6 * coverage) * radius,
    });
  const renderNode = ({ x, y }, index) =>
    createSvgElement(
      "g",
      null,
      createSvgElement("title", null, members[index].path),
      createSvgElement("circle", { cx: x, cy: y, r: radius }),
      isLabelled && createSvgElement("text", { x, y }, index + 1),
    );
  return createSvgElement(
    "svg",
    { viewBox: "-50 -50 100 100", role: "img", "aria-label": `A cluster of ${members.length} documents` },
    edges.filter((_, index) => index % stride === 0).map(renderEdge),
    [...positions.values()].map(renderNode),
  );
}

// Renders a passage of a text, shortened if it is long.
function renderQuotation(text, languageCodes, textRenderer) {
  const shortText = text.replace(/\s+/g, " ").replace(LONG_QUOTATION, "$1 …");
  return h("blockquote", null, textRenderer.renderParagraphs(shortText, languageCodes, []));
}

function renderSharedPassage(report, textRenderer, { textId, start, end, documents, sources }) {
  const { languages } = report.payload.texts[textId];
  const sourceNames = sources.map((sourceId) => [" ", renderTextName(report, sourceId)]);
  return h(
    "li",
    null,
    renderQuotation(report.sliceText(textId, start, end), languages, textRenderer),
    h(
      "p.muted",
      null,
      `In ${formatCount(documents.length, "document")}; `,
      sources.length ? ["also in", sourceNames] : "in no outside source",
    ),
  );
}

function renderClusterCard({ members, passages }, textRenderer, onSelect) {
  const labelledMembers = members.length <= MAX_LABELLED_NODES ? members : [];
  const selectCluster = () => onSelect(`A cluster of ${members.length}`, members);
  const renderMember = (result) => h("li", null, renderResultLink(result));
  const explainedCount = passages.filter(({ sources }) => sources.length).length;
  const hiddenCount = passages.length - MAX_SHARED_PASSAGES;
  const summary = `${formatCount(passages.length, "shared passage")}, ${explainedCount} in an outside source`;
  const renderPassages = () => [
    passages
      .slice(0, MAX_SHARED_PASSAGES)
      .map((passage) => renderSharedPassage(members[0].report, textRenderer, passage)),
    hiddenCount > 0 && h("li.muted", null, `and ${hiddenCount} more`),
  ];
  return h(
    "li.cluster",
    null,
    renderClusterGraph(members),
    h(
      "div",
      null,
      createButton(formatCount(members.length, "document"), selectCluster, { class: "link" }),
      h("ol", null, labelledMembers.map(renderMember)),
      passages.length > 0 && renderCollapsedList({ class: "passages" }, summary, renderPassages),
    ),
  );
}
