// The overview: warnings, the histogram, the clusters, and a table of all documents sorted by coverage.

const MAX_VISIBLE_WARNINGS = 6;
const WARNING_ORDER = ["Not read", "Source not read", "Flag", "Not compared", "Note"];

const getResultHash = (result) => `#${result.index + 1}`;
function renderResultLink(result) {
  const name = renderAuthoredName(result.path, result.record.author);
  return result.isReadable ? h("a", { href: getResultHash(result) }, name) : name;
}
// Sorts in descending order, with a null coverage first.
const sortByCoverage = (results) => results.toSorted((a, b) => (b.coverage ?? 2) - (a.coverage ?? 2));

// Each warning is `[label, message]`, optionally followed by an element that names the file.
function renderWarnings(warnings) {
  const renderWarning = ([label, message, fileName]) =>
    h(
      "li",
      null,
      h("strong.tag", null, label),
      h("span", null, fileName, fileName && " ", h("bdi", null, message)),
    );
  const collapsed = warnings.slice(MAX_VISIBLE_WARNINGS);
  return (
    warnings.length > 0 &&
    h(
      "section.warnings",
      { "aria-label": "Needs attention" },
      h("ul", null, warnings.slice(0, MAX_VISIBLE_WARNINGS).map(renderWarning)),
      collapsed.length > 0 &&
        h(
          "details",
          null,
          h("summary", null, `${collapsed.length} more`),
          h("ul", null, collapsed.map(renderWarning)),
        ),
    )
  );
}

class Overview {
  title = "Similarity report";
  scrollOffset = 0;
  query = "";
  // The `{label, members}` of the selected histogram bin or cluster.
  selectedGroup = null;

  constructor(report, textRenderer, onFilterChange) {
    Object.assign(this, { report, textRenderer, onFilterChange });
  }

  render() {
    const { results } = this.report;
    const onSelect = (label, members) => this.#selectGroup({ label, members: new Set(members) });
    this.rowsByResult = new Map(sortByCoverage(results).map((result) => [result, this.#renderRow(result)]));
    this.tableBody = h("tbody");
    this.filterStatus = h("p.status", { role: "status" });
    this.searchInput = h("input", {
      type: "search",
      dir: "auto",
      value: this.query,
      placeholder: "Search names and texts",
      "aria-label": "Search names and texts",
      oninput: () => this.#applyFilters(),
    });
    this.#applyFilters();
    const headerCells = ["Coverage", "Document", "Most shared with", "Language"].map((label) =>
      h("th", null, label),
    );
    return h(
      "main.overview",
      null,
      h("h1", null, this.#formatHeadline()),
      renderCaution(),
      renderWarnings(this.#listWarnings()),
      renderFilterControls(this.report, this.onFilterChange),
      h(
        "div.card-grid",
        null,
        h("section.card", null, h("h2", null, "Documents by coverage"), renderHistogram(results, onSelect)),
        this.#renderClusters(onSelect),
      ),
      this.#renderPrompt(),
      h("div.toolbar", null, this.searchInput, this.filterStatus),
      h("table.documents", null, h("thead", null, h("tr", null, headerCells)), this.tableBody),
      this.#renderSkippedFiles(),
      renderHashes(this.report, [...this.report.payload.texts.keys()]),
    );
  }

  #renderPrompt() {
    const { payload, results } = this.report;
    const renderItems = () => {
      const languageCodes = [...new Set(results.flatMap((result) => result.languages))];
      return payload.inferredPrompt.map(([text, documentCount]) =>
        h(
          "li",
          null,
          renderQuotation(text, languageCodes, this.textRenderer),
          h("p.muted", null, `In ${formatCount(documentCount, "document")}`),
        ),
      );
    };
    const passageCount = payload.inferredPrompt.length;
    const summary = `Taken for the assignment's prompt, and not counted: ${formatCount(passageCount, "passage")}`;
    return passageCount > 0 && renderCollapsedList({ id: "prompt", class: "passages" }, summary, renderItems);
  }

  #renderSkippedFiles() {
    const { skipped } = this.report.payload;
    const renderItems = () =>
      skipped.map(([path, reason]) => h("li", null, renderFileName(path), h("span.muted", null, ` ${reason}`)));
    const summary = `${formatCount(skipped.length, "file")} skipped`;
    return skipped.length > 0 && renderCollapsedList({ id: "skipped" }, summary, renderItems);
  }

  #renderClusters(onSelect) {
    const { payload } = this.report;
    const cards = listClusters(this.report).map((cluster) =>
      renderClusterCard(cluster, this.textRenderer, onSelect),
    );
    const emptyMessage = payload.eachOther
      ? "No two documents share text that counts."
      : "The documents were not compared with each other.";
    return h(
      "section.card",
      null,
      h("h2", null, cards.length ? `${formatCount(cards.length, "cluster")} of shared text` : "Clusters"),
      cards.length ? h("ul.clusters", null, cards) : h("p.muted", null, emptyMessage),
    );
  }

  #formatHeadline() {
    const { results } = this.report;
    const checkedCount = results.filter((result) => result.coverage !== null).length;
    const matchedCount = results.filter((result) => result.coverage).length;
    const total = formatCount(results.length, "document");
    const checked = checkedCount < results.length ? `${checkedCount} of ${total}` : total;
    return `${checked} checked, ${matchedCount} with shared text`;
  }

  #listWarnings() {
    const { results, payload } = this.report;
    return [
      ...results.flatMap((result) =>
        result.listWarnings().map((warning) => [...warning, renderResultLink(result)]),
      ),
      ...payload.unreadableSources.map(([path, reason]) => ["Source not read", reason, renderFileName(path)]),
    ].sort((a, b) => WARNING_ORDER.indexOf(a[0]) - WARNING_ORDER.indexOf(b[0]));
  }

  #renderRow(result) {
    const [topSource, ...otherSources] = result.countedSources;
    const coverageContent =
      result.coverage === null
        ? h("strong.tag", null, result.isReadable ? "Not compared" : "Not read")
        : h(
            "span.gauge",
            null,
            h("b", null, formatPercent(result.coverage)),
            h("span", null, h("i", { style: `width:${result.coverage * 100}%` })),
          );
    const sourceContent = topSource && [
      renderTextName(this.report, topSource.textId),
      otherSources.length > 0 &&
        h("span.muted", null, ` ${formatPercent(topSource.coverage)}, and ${otherSources.length} more`),
    ];
    return h(
      "tr",
      {
        class: result.isReadable && "clickable",
        onclick: () => result.isReadable && (location.hash = getResultHash(result)),
      },
      h("td", null, coverageContent),
      h(
        "td",
        null,
        renderResultLink(result),
        result.flags.length > 0 && h("strong.tag", null, "Flag"),
        result.coverage !== null &&
          result.coverage !== result.initialCoverage &&
          h("span.muted", null, ` ${formatPercent(result.initialCoverage)} before review`),
        result.note && h("p.note", { dir: "auto" }, result.note),
      ),
      h("td", null, sourceContent, !result.isReadable && h("span.muted", null, result.record.reason)),
      h("td.muted", null, this.report.payload.languages[result.languages[0]]?.name),
    );
  }

  #selectGroup(group) {
    this.selectedGroup = group;
    this.#applyFilters();
    this.searchInput.scrollIntoView({ block: "nearest" });
  }

  // Maps all spelling variants of `text` to the same search key.
  #foldText(text) {
    const { folding } = this.report.payload;
    return text
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[^\0-\x7f]/g, (character) => folding[character] ?? character)
      .replace(/[\s\p{Cf}]+/gu, "");
  }

  #applyFilters() {
    const group = this.selectedGroup;
    this.query = this.searchInput.value;
    const foldedQuery = this.#foldText(this.query);
    const matchesQuery = (result) =>
      (result.foldedText ??= this.#foldText([result.path, result.record.author, result.text].join("\0"))).includes(
        foldedQuery,
      );
    const visibleRows = [...this.rowsByResult]
      .filter(([result]) => (group?.members.has(result) ?? true) && (!foldedQuery || matchesQuery(result)))
      .map(([, row]) => row);
    setChildren(this.tableBody, visibleRows);
    setChildren(
      this.filterStatus,
      (foldedQuery || group) && `${visibleRows.length} of ${formatCount(this.rowsByResult.size, "document")}`,
      group && createButton(`${group.label} ×`, () => this.#selectGroup(null), { title: "Show all" }),
    );
  }

  // Returns whether the key was handled.
  handleKey(event) {
    if (event.key !== "/") return false;
    this.searchInput.focus();
    return true;
  }
}
