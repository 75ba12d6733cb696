// The view of one document: its text, a minimap of its matches, and the comparison panel.

const MAX_OTHER_SOURCES = 12;
const LONG_TEXT_LENGTH = 100_000;
// Keyed by physical key (KeyboardEvent.code), so that the shortcuts work with any keyboard layout.
const STEP_BY_KEY_CODE = { KeyJ: 1, KeyN: 1, ArrowRight: 1, KeyK: -1, KeyP: -1, ArrowLeft: -1 };
const SCROLL_KEY_CODES = ["ArrowUp", "ArrowDown", "PageUp", "PageDown", "Home", "End"];

class DocumentView {
  scrollOffset = 0;
  selectedMatch = null;

  constructor(result, textRenderer, onFilterChange) {
    Object.assign(this, { result, textRenderer, onFilterChange, report: result.report });
    this.title = `${getBaseName(result.path)}: similarity report`;
    this.isEditable = !this.report.payload.isStudentCopy;
  }

  render() {
    const { result, report } = this;
    this.sortedMatches = result.matches
      .filter((match) => report.passesFilter(match))
      .sort((a, b) => a.start - b.start || a.sourceRank - b.sourceRank);
    if (!this.sortedMatches.includes(this.selectedMatch)) this.selectedMatch = null;
    const readableResults = sortByCoverage(report.results).filter(({ isReadable }) => isReadable);
    const renderNeighborLink = (step, label) => {
      const neighbor = readableResults[readableResults.indexOf(result) + step];
      return neighbor && h("a", { href: getResultHash(neighbor), title: neighbor.path }, label);
    };
    const warnings = result.listWarnings();
    const unreadableCount = report.payload.unreadableSources.length;
    if (unreadableCount) {
      warnings.push(["Source not read", `${formatCount(unreadableCount, "source")} could not be read`]);
    }
    this.article = h("article.card.text");
    this.aside = h("aside");
    this.minimap = h("div.minimap", {
      role: "img",
      "aria-label": "Where the matches lie, from start to end",
    });
    this.panel = h("section.panel", { hidden: true, "aria-label": "Side by side" });
    this.root = h(
      "main.document",
      { class: result.text.length > LONG_TEXT_LENGTH && "long" },
      report.results.length > 1 &&
        h(
          "nav",
          null,
          h("a", { href: "#" }, "← All documents"),
          renderNeighborLink(-1, "Previous"),
          renderNeighborLink(1, "Next"),
        ),
      h("h1", null, renderTextName(report, result.record.textId)),
      renderCaution(),
      renderWarnings(warnings),
      this.isEditable && renderFilterControls(report, this.onFilterChange),
      result.matches.length > 0 &&
        h(
          "div.minimap-bar",
          { dir: this.textRenderer.detectLocale(result.text, result.languages)?.dir },
          h("span", null, "Start"),
          this.minimap,
          h("span", null, "End"),
        ),
      h("div.columns", null, this.aside, this.article),
      renderHashes(report, [result.record.textId, ...result.sources.map(({ textId }) => textId)]),
      this.panel,
    );
    this.#updateView();
    return this.root;
  }

  #updateView() {
    const focusedId = document.activeElement?.id;
    this.#updateArticle();
    this.#updateMinimap();
    const selectNextMatch = (matches) =>
      this.#selectMatch(matches[(matches.indexOf(this.selectedMatch) + 1) % matches.length]);
    const toggleSource = (source) => {
      this.result.toggleSource(source);
      this.#updateView();
    };
    setChildren(
      this.aside,
      renderSummary(this.result),
      renderSourceList(this.result, selectNextMatch, toggleSource),
    );
    this.#selectMatch(this.selectedMatch, false);
    restoreFocus(focusedId);
  }

  // Returns the one of the overlapping `matches` to draw: counted before uncounted, then by source rank.
  #getTopMatch(matches) {
    const getDepth = (match) =>
      (this.result.isCounted(match) ? 0 : this.result.sources.length) + match.sourceRank;
    return matches.reduce((top, match) => (getDepth(match) < getDepth(top) ? match : top));
  }

  // Returns the matches that are on top in at least one highlight.
  #getVisibleMatches() {
    return new Set(this.highlights.map(({ matches }) => this.#getTopMatch(matches)));
  }

  #updateArticle() {
    const { result } = this;
    const flagSpans = result.flags.map(([flag, start, end]) => ({ flag, start, end }));
    let lastLabelledSpan = null;
    this.highlights = [];
    const renderHighlight = (fragment, spans) => {
      const flag = spans.find((span) => span.flag)?.flag;
      const content = flag ? h("span.flagged", { title: getFlagLabel(flag) }, fragment) : fragment;
      const matches = spans.filter((span) => span.kind);
      if (!matches.length) {
        const boilerplate = spans.find((span) => span.reason);
        if (!boilerplate) return content;
        const label = boilerplate !== lastLabelledSpan && result.getReasonLabel(boilerplate.reason);
        lastLabelledSpan = boilerplate;
        const badge = label && h("span.badge.uncounted", { "data-label": label });
        return h("mark.uncounted.boilerplate", null, badge, content);
      }
      const match = this.#getTopMatch(matches);
      const reason = result.getExclusionReason(match);
      const badge =
        match !== lastLabelledSpan &&
        (reason ? h("span.badge.uncounted", { "data-label": reason }) : renderBadge(match.sourceRank));
      const description = reason ? `Not counted: ${reason}` : capitalizeFirst(match.kind);
      const onActivate = () => getSelection().isCollapsed && this.#selectMatch(match);
      const element = h(
        `mark.${reason ? "uncounted" : getColorClass(match.sourceRank)}`,
        {
          title: `${description}\n${this.report.getPath(match.sourceId)}`,
          tabindex: badge && "0",
          role: badge && "button",
          onclick: onActivate,
          onkeydown: (event) => event.key === "Enter" && onActivate(),
        },
        badge,
        content,
      );
      lastLabelledSpan = match;
      this.highlights.push({ element, matches });
      return element;
    };
    const spans = [...this.sortedMatches, ...result.boilerplate, ...flagSpans];
    const { string: text } = this.report.findDisplayExcerpt(result.record.textId, 0);
    setChildren(
      this.article,
      this.textRenderer.renderParagraphs(text, result.languages, spans, renderHighlight),
    );
  }

  #getMinimapStyle({ start, end }) {
    const toPercentage = (length) => `${(100 * length) / this.result.text.length}%`;
    return `inset-inline-start:${toPercentage(start)};width:${toPercentage(end - start)}`;
  }

  #updateMinimap() {
    const { result } = this;
    const renderMarker = (match) =>
      h(
        `span.${result.isCounted(match) ? getColorClass(match.sourceRank) : "uncounted"}`,
        { style: this.#getMinimapStyle(match), onclick: () => this.#selectMatch(match) },
        result.isCounted(match) && match.sourceRank + 1,
      );
    const backToFront = [...this.#getVisibleMatches()].sort((a, b) =>
      this.#getTopMatch([a, b]) === a ? 1 : -1,
    );
    this.cursor = h("i");
    setChildren(this.minimap, backToFront.map(renderMarker), this.cursor);
  }

  #toggleDismissed() {
    const match = this.selectedMatch;
    if (!this.isEditable || !match || match.excluded) return;
    this.result.toggleMatch(match);
    this.#updateView();
  }

  // Selects the next (`step` = 1) or previous (`step` = -1) match, wrapping around at the ends.
  #moveSelection(step) {
    const index = this.selectedMatch ? this.sortedMatches.indexOf(this.selectedMatch) : step > 0 ? -1 : 0;
    this.#selectMatch(this.sortedMatches.at((index + step) % this.sortedMatches.length));
  }

  // Shows `match` in the panel. A null `match` closes the panel.
  #selectMatch(match, shouldScroll = true) {
    const focusedId = document.activeElement?.id;
    if (!match && this.panel.contains(document.activeElement)) {
      this.article.querySelector(".current[tabindex]")?.focus({ preventScroll: true });
    }
    this.selectedMatch = match;
    this.panel.hidden = this.cursor.hidden = !match;
    this.root.classList.toggle("comparing", Boolean(match));
    for (const { element, matches } of this.highlights) {
      element.classList.toggle("current", matches.includes(match));
    }
    if (!match) return;
    this.cursor.setAttribute("style", this.#getMinimapStyle(match));
    setChildren(
      this.panel,
      this.#renderControls(match),
      h(
        "div.scroller",
        { id: "panes", tabindex: "0", role: "group", "aria-label": "Both passages" },
        renderComparison(this.result, match, this.textRenderer),
        this.#renderOtherSources(match),
      ),
    );
    // With the focus on the panes, the browser's scroll keys apply to them.
    restoreFocus(focusedId || "panes");
    if (shouldScroll) this.article.querySelector(".current")?.scrollIntoView({ block: "start" });
  }

  #renderControls(match) {
    const toggleLabel = this.result.isCounted(match) ? "Dismiss match" : "Restore match";
    return h(
      "div.controls",
      null,
      createButton("←", () => this.#moveSelection(-1), {
        id: "previous",
        "aria-label": "Previous match",
        title: "Previous match (← or K)",
      }),
      createButton("→", () => this.#moveSelection(1), {
        id: "next",
        "aria-label": "Next match",
        title: "Next match (→ or J)",
      }),
      h(
        "span",
        { role: "status" },
        `Match ${this.sortedMatches.indexOf(match) + 1} of ${this.sortedMatches.length}`,
        h("span.muted", null, `${formatPercent(this.result.coverage)} in all`),
      ),
      this.isEditable &&
        !match.excluded &&
        createButton(toggleLabel, () => this.#toggleDismissed(), { id: "toggle", title: "D" }),
      createButton("×", () => this.#selectMatch(null), { "aria-label": "Close", title: "Close (Esc)" }),
    );
  }

  // Renders links to the matches with other sources that overlap `match`.
  #renderOtherSources(match) {
    const overlapping = this.sortedMatches.filter(
      ({ sourceId, start, end }) => sourceId !== match.sourceId && start < match.end && match.start < end,
    );
    const renderLink = (target) =>
      createButton(
        [
          renderBadge(target.sourceRank, !this.result.isCounted(target)),
          renderTextName(this.report, target.sourceId),
        ],
        () => this.#selectMatch(target),
        { class: "link" },
      );
    const hiddenCount = overlapping.length - MAX_OTHER_SOURCES;
    return (
      overlapping.length > 0 &&
      h(
        "p.legend.other-sources",
        null,
        "Also in",
        overlapping.slice(0, MAX_OTHER_SOURCES).map(renderLink),
        hiddenCount > 0 && `and ${hiddenCount} more`,
      )
    );
  }

  // A printout is not interactive, so it includes the comparison of each passage with its top source, and
  // of each match that has a note.
  renderForPrint() {
    const { result } = this;
    const root = this.render();
    const visibleMatches = this.#getVisibleMatches();
    const matches = this.sortedMatches.filter(
      (match) => (visibleMatches.has(match) && result.isCounted(match)) || result.matchNotes[match.index],
    );
    const comparisons = matches.map((match) => renderComparison(result, match, this.textRenderer));
    if (matches.length) {
      root.querySelector(".columns").after(h("section", null, h("h2", null, "Side by side"), comparisons));
    }
    root.querySelector(".caution").after(renderProvenance(this.report));
    for (const element of root.querySelectorAll("[id]")) element.removeAttribute("id");
    return root;
  }

  // Returns whether the key was handled.
  handleKey({ code, target }) {
    if (SCROLL_KEY_CODES.includes(code) && this.selectedMatch && !this.article.contains(target)) {
      restoreFocus("panes");
      return false;
    }
    if (code in STEP_BY_KEY_CODE && this.sortedMatches.length) this.#moveSelection(STEP_BY_KEY_CODE[code]);
    else if (code === "KeyD") this.#toggleDismissed();
    else if (code === "Escape" && this.selectedMatch) this.#selectMatch(null);
    else if (code === "Escape") location.hash = "";
    else return false;
    return true;
  }
}
