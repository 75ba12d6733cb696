// The report's payload, the reviewer's changes to it, and the figures that depend on both.

const FLAG_LABELS = {
  "hidden-text": "hidden text",
  "look-alike-letters": "look-alike letters",
  "invisible-characters": "invisible characters",
};
// The whitespace of Python's str.split, plus low surrogates, so that coverage equals the value from Python.
const UNCOUNTED_CODE_UNITS =
  /[\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\udc00-\udfff]+/g;
const EMPTY_FILTER = { hiddenKinds: [], hiddenAttributions: [], minScore: 0 };
const EXCLUDED_SOURCE = "source";
const DISMISSED_LABEL = "dismissed";
const FILTERED_LABEL = "hidden by the filter";

const countNonWhitespace = (text) => text.replace(UNCOUNTED_CODE_UNITS, "").length;
const getFlagLabel = (kind) => FLAG_LABELS[kind] ?? kind;

// The payload stores a match as an array of its fields. `pages` is `[first, last]` or null.
function decodeMatch(fields, index) {
  const [sourceId, start, end, sourceStart, sourceEnd, kind, score, attribution, excluded] = fields;
  const [isEvidence, pages, sourcePages, explanationId] = fields.slice(9);
  // prettier-ignore
  return {
    sourceId, start, end, sourceStart, sourceEnd, kind, score, attribution, excluded,
    isEvidence, pages, sourcePages, explanationId, index, sourceRank: 0,
  };
}
const encodeMatch = ({ index, sourceRank, ...fields }) => Object.values(fields);

// Returns the `[start, end]` of `spans` in order, with overlapping and adjacent ones merged.
function mergeSpans(spans) {
  const merged = [];
  for (const { start, end } of spans.length > 1 ? spans.toSorted((a, b) => a.start - b.start) : spans) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

class Report {
  #unwrappedStrings = new Map();
  // Called after each change to the review.
  onChange = () => {};

  constructor(payload) {
    this.payload = payload;
    this.results = payload.documents.map((record, index) => new Result(this, record, index));
    this.resultsByTextId = new Map(this.results.map((result) => [result.record.textId, result]));
    this.setReview(payload.review);
  }

  // Returns all of the reviewer's changes as an object that survives JSON and structured cloning.
  getReview() {
    const reviewedResults = this.results.filter((result) => result.hasDismissals() || result.hasNotes());
    return {
      filter: { ...this.filter },
      showsNames: this.showsNames,
      documents: Object.fromEntries(reviewedResults.map((result) => [result.index, result.getReview()])),
    };
  }

  // Replaces the reviewer's changes with `review`, an earlier value of `getReview` for the same payload.
  setReview(review) {
    this.filter = { ...EMPTY_FILTER, ...review?.filter };
    this.showsNames = review?.showsNames ?? false;
    for (const result of this.results) result.setReview(review?.documents?.[result.index]);
  }

  // Changes the `filter` or `showsNames` of the review.
  updateReview(changes) {
    this.setReview({ ...this.getReview(), ...changes });
    this.onChange();
  }

  passesFilter({ kind, attribution, score }) {
    const { hiddenKinds, hiddenAttributions, minScore } = this.filter;
    return score >= minScore && !hiddenKinds.includes(kind) && !hiddenAttributions.includes(attribution);
  }

  // Returns the matches that the filter hides, in words; empty if it hides none.
  describeFilter() {
    const { hiddenKinds, hiddenAttributions, minScore } = this.filter;
    return [
      ...hiddenKinds,
      ...hiddenAttributions.map((attribution) => this.payload.attributionLabels[attribution]),
      ...(minScore ? [`score under ${minScore}`] : []),
    ].join("; ");
  }

  getPath(textId) {
    return this.payload.texts[textId].path;
  }

  // Returns the stored excerpt that contains `offset`, and the offset at which that excerpt starts.
  findExcerpt(textId, offset) {
    const [origin, stringId] = this.payload.texts[textId].excerpts.findLast(([start]) => start <= offset);
    return { origin, string: this.payload.strings[stringId] };
  }

  // Returns the value of `findExcerpt` with the hard wraps removed.
  findDisplayExcerpt(textId, offset) {
    const { origin, string } = this.findExcerpt(textId, offset);
    const key = `${textId}:${origin}`;
    if (!this.#unwrappedStrings.has(key)) {
      this.#unwrappedStrings.set(key, unwrapLines(string, this.payload.texts[textId].isPaged, origin > 0));
    }
    return { origin, string: this.#unwrappedStrings.get(key) };
  }

  sliceText(textId, start, end) {
    const { origin, string } = this.findExcerpt(textId, start);
    return string.slice(start - origin, end - origin);
  }
}

// The result for one suspect, checked or unreadable.
class Result {
  #countsByInterval = new Map();

  constructor(report, record, index) {
    Object.assign(this, { report, record, index, path: record.path, flags: record.flags ?? [] });
    this.isReadable = !record.reason;
    this.text = this.isReadable ? report.findExcerpt(record.textId, 0).string : "";
    this.languages = this.isReadable ? report.payload.texts[record.textId].languages : [];
    this.matches = (record.matches ?? []).map(decodeMatch);
    this.boilerplate = (record.boilerplate ?? []).map(([start, end, reason]) => ({ start, end, reason }));
    const computeInitialCoverage = (matches) =>
      this.computeCoverage(matches.filter((match) => !match.excluded));
    // Rank by the initial coverage, so that dismissals do not renumber the sources.
    this.sources = [...Map.groupBy(this.matches, (match) => match.sourceId)]
      .map(([textId, matches]) => ({ textId, matches, initialCoverage: computeInitialCoverage(matches) }))
      .sort((a, b) => b.initialCoverage - a.initialCoverage);
    for (const [rank, source] of this.sources.entries()) {
      for (const match of source.matches) match.sourceRank = rank;
    }
    this.initialCoverage = computeInitialCoverage(this.matches);
  }

  getReview() {
    return {
      dismissedMatches: [...this.dismissedMatches],
      dismissedSources: [...this.dismissedSources],
      note: this.note,
      matchNotes: { ...this.matchNotes },
    };
  }

  setReview(review) {
    // Two sets, so that restoring a source keeps the matches that were dismissed individually.
    this.dismissedMatches = new Set(review?.dismissedMatches);
    this.dismissedSources = new Set(review?.dismissedSources);
    this.note = review?.note ?? "";
    this.matchNotes = { ...review?.matchNotes };
    this.#updateCoverage();
  }

  hasDismissals() {
    return this.dismissedMatches.size > 0 || this.dismissedSources.size > 0;
  }

  hasNotes() {
    return Boolean(this.note) || Object.keys(this.matchNotes).length > 0;
  }

  isDismissed(match) {
    return (
      !match.excluded && (this.dismissedMatches.has(match.index) || this.dismissedSources.has(match.sourceId))
    );
  }

  isCounted(match) {
    return !match.excluded && !this.isDismissed(match) && this.report.passesFilter(match);
  }

  // Returns why `match` is left out of the coverage, or null if it is counted.
  getExclusionReason(match) {
    if (this.isCounted(match)) return null;
    if (match.excluded) return this.getReasonLabel(match.excluded);
    return this.isDismissed(match) ? DISMISSED_LABEL : FILTERED_LABEL;
  }

  getReasonLabel(reason) {
    return this.report.payload.exclusionReasons[reason] ?? reason;
  }

  // Returns the number of non-whitespace characters that `spans` cover.
  countCovered(spans) {
    const counts = this.#countsByInterval;
    let coveredCount = 0;
    for (const [start, end] of mergeSpans(spans)) {
      const key = start * (this.text.length + 1) + end;
      if (!counts.has(key)) counts.set(key, countNonWhitespace(this.text.slice(start, end)));
      coveredCount += counts.get(key);
    }
    return coveredCount;
  }

  computeCoverage(matches) {
    return Math.min(this.countCovered(matches) / (this.record.assessedCharacters || 1), 1);
  }

  // Returns a `[label, fraction of the whole text]` for each reason why text is not counted. As in
  // `compute_excluded_shares`, a character belongs to the first group that has it, counted matches first.
  computeUncountedShares() {
    const getPriority = ({ excluded }) => (excluded ? Number(excluded === EXCLUDED_SOURCE) : 2);
    const uncountedSpans = [
      ...this.boilerplate,
      ...this.matches.filter((match) => !this.isCounted(match)).sort((a, b) => getPriority(a) - getPriority(b)),
    ];
    const getLabel = (span) => (span.reason ? this.getReasonLabel(span.reason) : this.getExclusionReason(span));
    const totalCount = countNonWhitespace(this.text);
    let earlierSpans = this.matches.filter((match) => this.isCounted(match));
    return [...Map.groupBy(uncountedSpans, getLabel)]
      .map(([label, spans]) => {
        const earlierCount = this.countCovered(earlierSpans);
        earlierSpans = earlierSpans.concat(spans);
        return [label, (this.countCovered(earlierSpans) - earlierCount) / totalCount];
      })
      .filter(([, share]) => share);
  }

  #updateCoverage() {
    const isChanged = this.hasDismissals() || this.report.describeFilter();
    const computeCurrentCoverage = ({ matches, initialCoverage }) =>
      isChanged ? this.computeCoverage(matches.filter((match) => this.isCounted(match))) : initialCoverage;
    this.coverage = this.record.compared ? computeCurrentCoverage(this) : null;
    for (const source of this.sources) source.coverage = computeCurrentCoverage(source);
    this.countedSources = this.sources
      .filter((source) => source.coverage)
      .sort((a, b) => b.coverage - a.coverage);
  }

  #commitChange() {
    this.#updateCoverage();
    this.report.onChange();
  }

  toggleMatch(match) {
    if (!this.isDismissed(match)) this.dismissedMatches.add(match.index);
    else {
      // The other matches of a dismissed source stay dismissed.
      const siblings = this.sources[match.sourceRank].matches.filter((other) => this.isDismissed(other));
      for (const { index } of siblings) this.dismissedMatches.add(index);
      this.dismissedSources.delete(match.sourceId);
      this.dismissedMatches.delete(match.index);
    }
    this.#commitChange();
  }

  // Returns whether `source` was dismissed, as a whole or match by match.
  isSourceDismissed({ matches }) {
    return (
      matches.some((match) => this.isDismissed(match)) &&
      matches.every((match) => match.excluded || this.isDismissed(match))
    );
  }

  toggleSource(source) {
    if (!this.isSourceDismissed(source)) this.dismissedSources.add(source.textId);
    else if (!this.dismissedSources.delete(source.textId)) {
      for (const { index } of source.matches) this.dismissedMatches.delete(index);
    }
    this.#commitChange();
  }

  // Sets the reviewer's note on `match`, or on the document if `match` is null.
  setNote(match, note) {
    if (!match) this.note = note;
    else if (note) this.matchNotes[match.index] = note;
    else delete this.matchNotes[match.index];
    this.report.onChange();
  }

  // Returns a `[label, message]` for each condition that makes the coverage unreliable.
  listWarnings() {
    if (!this.isReadable) return [["Not read", this.record.reason]];
    const flagsByKind = [...Map.groupBy(this.flags, ([kind]) => kind)];
    return [
      ...this.record.notCompared.map(([reason, sourceCount]) => [
        "Not compared",
        `with ${formatCount(sourceCount, "source")}: ${reason}`,
      ]),
      ...flagsByKind.map(([kind, flags]) => [
        "Flag",
        `${getFlagLabel(kind)} in ${formatCount(flags.length, "place")}`,
      ]),
      ...[...this.record.readerNotes, ...this.record.notes].map((note) => [
        this.record.compared ? "Note" : "Not compared",
        note,
      ]),
    ];
  }
}
