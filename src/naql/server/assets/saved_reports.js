// Lists the finished reports, and shows the one that `?report=KEY` names instead of the form.

class SavedReports {
  #page = document.getElementById("upload");
  #section = document.getElementById("saved-reports");
  // The reports that the browser refused to store. They last until the page is unloaded.
  #unstoredReports = new Map();
  #storage;
  #showError;
  #viewer = null;
  #currentKey;

  constructor(storage, showError) {
    this.#storage = storage;
    this.#showError = showError;
    addEventListener("popstate", () => this.renderRoute());
    addEventListener("beforeunload", (event) => this.#unstoredReports.size && event.preventDefault());
  }

  async addReport(payload) {
    const key = createKey();
    const [{ path } = { path: "" }] = payload.documents;
    const summary = { key, path, documentCount: payload.documents.length, createdAt: Date.now() };
    const isStored = await this.#storage.update(({ summaries, payloads }) => {
      summaries.put(summary, key);
      payloads.put(payload, key);
    });
    if (!isStored) this.#unstoredReports.set(key, { summary, payload });
    await this.#navigate(key);
  }

  // Deletes the report `key`, or all reports.
  async deleteReports(key = null) {
    if (key) this.#unstoredReports.delete(key);
    else this.#unstoredReports.clear();
    await this.#storage.update(({ summaries, payloads, reviews }) => {
      for (const store of [summaries, payloads, reviews]) key ? store.delete(key) : store.clear();
    });
    await this.#renderList();
  }

  hasReports() {
    return !this.#section.hidden;
  }

  #navigate(key) {
    history.pushState(null, "", key ? `?report=${key}` : location.pathname);
    return this.renderRoute();
  }

  async renderRoute() {
    const key = new URLSearchParams(location.search).get("report");
    if (key === this.#currentKey) return; // Only the hash has changed, and the viewer routes that.
    this.#currentKey = key;
    this.#viewer?.close();
    this.#viewer = null;
    const report = key && (this.#unstoredReports.get(key) ?? (await this.#loadReport(key)));
    if (key !== this.#currentKey) return;
    const canOpen = report?.payload?.format === Number(this.#page.dataset.payloadFormat);
    this.#page.hidden = canOpen;
    if (canOpen) return this.#openViewer(key, report);
    document.title = "naql: check documents";
    if (report?.payload) this.#showError("That report is from another version of naql. Run the check again.");
    else if (key) this.#showError("That report is not in this browser. Run the check again.");
    await this.#renderList();
  }

  async #loadReport(key) {
    const [payload, review] = await Promise.all(
      ["payloads", "reviews"].map((name) => this.#storage.getValue(name, key)),
    );
    return { payload, review };
  }

  #openViewer(key, report) {
    const newCheckButton = createButton("New check", () => this.#navigate(null));
    const { documents, unreadableSources } = report.payload;
    const renderSource = ([path, reason]) =>
      h("li", null, h("span", null, "Source not read: ", renderFileName(path), reason));
    // The viewer names unreadable sources in its overview, which a single document does not have.
    const sourceWarning =
      documents.length === 1 &&
      unreadableSources.length > 0 &&
      h("ul.warnings.unreadable-sources", null, unreadableSources.map(renderSource));
    this.#viewer = openReport({ ...report.payload, review: report.review }, newCheckButton, sourceWarning);
    this.#viewer.onReviewChange(async (review) => {
      report.review = review;
      if (this.#unstoredReports.has(key)) return;
      if (!(await this.#storage.update(({ reviews }) => reviews.put(review, key))))
        this.#unstoredReports.set(key, report);
    });
  }

  async #renderList() {
    const unstoredSummaries = [...this.#unstoredReports.values()].flatMap(({ summary }) => summary ?? []);
    const summaries = [...(await this.#storage.listValues("summaries")), ...unstoredSummaries];
    const renderItem = ({ key, path, documentCount, createdAt }) => {
      const time = new Date(createdAt).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
      const deleteReport = () =>
        confirm("Delete this report, with its dismissals and notes?") && this.deleteReports(key);
      return h(
        "li",
        null,
        createButton(
          [
            renderFileName(path),
            documentCount > 1 && ` and ${(documentCount - 1).toLocaleString("en")} more`,
          ],
          () => this.#navigate(key),
          { class: "link" },
        ),
        h("span.muted", null, time),
        createButton("Delete", deleteReport, {
          class: "small",
          "aria-label": `Delete the report of ${time}`,
        }),
      );
    };
    this.#section.hidden = !summaries.length;
    setChildren(this.#section.querySelector("ul"), summaries.toReversed().map(renderItem));
  }
}
