// Routes the URL hash to a view, and dispatches key presses and print requests to that view.

// Shows `payload` in #report, with `extraButtons` in its header. The result is the page's interface to an
// embedder: it reads, restores and observes the review, which is one serializable object.
function openReport(payload, ...extraButtons) {
  const report = new Report(payload);
  const textRenderer = new TextRenderer(payload.languages);
  const overview = new Overview(report, textRenderer, () => renderView());
  const container = document.getElementById("report");
  const printout = h("div.printout");
  const reviewListeners = [];
  const listenerController = new AbortController();
  let view = null;
  let hasUnsavedChanges = false;
  let printsAllDocuments = false;

  report.onChange = () => {
    // A listener is expected to store the review.
    hasUnsavedChanges = !reviewListeners.length;
    for (const listener of reviewListeners) listener(report.getReview());
  };

  function saveReport() {
    downloadReport({ ...payload, review: report.getReview() }, "similarity-report.html");
    hasUnsavedChanges = false;
  }

  function exportDocument() {
    downloadReport(buildStudentPayload(view.result), `${getBaseName(view.result.path)}.similarity.html`);
  }

  // Renders the current view again, keeping its focus and its open sections.
  function renderView() {
    const openIds = [...container.querySelectorAll("details[id][open]")].map(({ id }) => id);
    const focusedId = document.activeElement?.id;
    const scrollOffset = scrollY;
    // A document is printed only through its student's copy, never from the screen's content.
    container.classList.toggle("document-view", view !== overview);
    setChildren(
      container,
      h(
        "header",
        null,
        h("span.brand", null, h("b", null, "naql"), h("span", null, " similarity report")),
        extraButtons,
        !payload.isStudentCopy && [
          view !== overview &&
            createButton("Export this document", exportDocument, {
              title: "The student's copy: this text and the matched passages, without other students' names",
            }),
          createButton("Save", saveReport, { title: "The whole report, with your dismissals and notes" }),
        ],
        createButton("Print", () => print()),
      ),
      view.render(),
      renderProvenance(report),
      setChildren(printout),
    );
    for (const id of openIds) document.getElementById(id)?.setAttribute("open", "");
    restoreFocus(focusedId);
    scrollTo(0, scrollOffset);
  }

  function renderRoute() {
    if (view) view.scrollOffset = scrollY;
    const result = report.results[report.results.length === 1 ? 0 : Number(location.hash.slice(1)) - 1];
    view = result?.isReadable ? new DocumentView(result, textRenderer, renderView) : overview;
    document.title = view.title;
    renderView();
    scrollTo(0, view.scrollOffset);
  }

  function renderPrintedDocument(result) {
    const showsNames = printsAllDocuments || report.showsNames;
    const copy = payload.isStudentCopy ? report : new Report(buildStudentPayload(result, showsNames));
    return new DocumentView(copy.results[0], textRenderer).renderForPrint();
  }

  function preparePrint() {
    const listMatchedResults = () => sortByCoverage(report.results).filter(({ coverage }) => coverage);
    const results = view !== overview ? [view.result] : printsAllDocuments ? listMatchedResults() : [];
    setChildren(printout, results.map(renderPrintedDocument));
    for (const details of container.querySelectorAll("details:not(.filters)")) {
      details.open = true;
      // The browser's own event would come after the pages are laid out.
      details.dispatchEvent(new Event("toggle"));
    }
  }

  const addListener = (target, type, listener) =>
    target.addEventListener(type, listener, { signal: listenerController.signal });
  history.scrollRestoration = "manual";
  addListener(window, "hashchange", renderRoute);
  addListener(window, "beforeunload", (event) => hasUnsavedChanges && event.preventDefault());
  addListener(window, "beforeprint", preparePrint);
  addListener(matchMedia("print"), "change", (event) => event.matches && preparePrint());
  addListener(window, "keydown", (event) => {
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey || event.shiftKey;
    if (event.target.matches("input:not([type=checkbox]), textarea")) {
      if (event.key === "Escape") event.target.blur();
    } else if (!hasModifier && view.handleKey(event)) event.preventDefault();
  });
  renderRoute();

  return {
    getReview: () => report.getReview(),
    // Restores an earlier value of `getReview`. It does not call the listeners.
    setReview(review) {
      report.setReview(review);
      renderView();
    },
    // Calls `listener(review)` after each change by the reviewer.
    onReviewChange: (listener) => void reviewListeners.push(listener),
    // Makes the printout the reviewer's whole report: the overview, then each document that has matches.
    includeAllDocumentsInPrint() {
      printsAllDocuments = true;
      // In a PDF, a link would point to the HTML file.
      for (const link of container.querySelectorAll("a")) link.removeAttribute("href");
    },
    close() {
      listenerController.abort();
      container.replaceChildren();
    },
  };
}

// Null on a page that has no payload of its own.
const embeddedViewer = (() => {
  const payload = JSON.parse(document.getElementById("data").textContent);
  return payload && openReport(payload);
})();
