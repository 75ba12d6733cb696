// Recomputes the clusters after a review, by the rules of naql/results/clusters.py.

class DisjointSets {
  #parents = new Map();

  findRoot(item) {
    while (this.#parents.has(item)) item = this.#parents.get(item);
    return item;
  }

  // Merges the sets of `first` and `second`, and returns the root of the result.
  mergeSets(first, second) {
    const [root, otherRoot] = [this.findRoot(first), this.findRoot(second)];
    if (root !== otherRoot) this.#parents.set(otherRoot, root);
    return root;
  }
}

const comparePaths = (a, b) => (a < b ? -1 : Number(a > b));

// Returns the matches of `source` that link `result` to it. A dismissal applies from either side.
function selectEvidence(result, { textId, matches }) {
  const other = result.report.resultsByTextId.get(textId);
  if (!other) return [];
  const reverseSource = other.hasDismissals() && other.sources.find((s) => s.textId === result.record.textId);
  const dismissedMatches = reverseSource ? reverseSource.matches.filter((m) => other.isDismissed(m)) : [];
  const isDismissedInReverse = ({ start, end }) =>
    dismissedMatches.some(({ sourceStart, sourceEnd }) => sourceStart < end && start < sourceEnd);
  return matches.filter((match) => match.isEvidence && result.isCounted(match) && !isDismissedInReverse(match));
}

// Returns the number of characters of `result` that `matches` cover, with reworded ones counted as half.
function measureEvidence(result, matches) {
  const literalMatches = matches.filter(({ kind }) => kind !== "paraphrased" && kind !== "summarized");
  return Math.floor((result.countCovered(matches) + result.countCovered(literalMatches)) / 2);
}

// Returns the links between authors, strongest first, and the results that have a link.
function measureLinks({ results, resultsByTextId, payload }) {
  const { minCharacters, minFraction } = payload.clusterThresholds;
  const firstPaths = new Map();
  for (const { path, record } of results.toSorted((a, b) => comparePaths(b.path, a.path))) {
    if (record.author) firstPaths.set(record.author, path);
  }
  const getMember = ({ path, record }) => firstPaths.get(record.author) ?? path;
  const links = new Map();
  const linkedResults = new Set();
  for (const result of results) {
    for (const source of result.sources) {
      const matches = selectEvidence(result, source);
      if (!matches.length) continue;
      const other = resultsByTextId.get(source.textId);
      const swapped = matches.map(({ sourceStart, sourceEnd, kind }) => ({ start: sourceStart, end: sourceEnd, kind }));
      const evidence = Math.min(measureEvidence(result, matches), measureEvidence(other, swapped));
      const maxSize = Math.max(result.record.assessedCharacters, other.record.assessedCharacters);
      if (evidence < Math.min(minCharacters, minFraction * maxSize)) continue;
      const members = [getMember(result), getMember(other)].sort(comparePaths);
      const key = members.join("\0");
      links.set(key, { key, members, evidence: Math.max(evidence, links.get(key)?.evidence ?? 0) });
      linkedResults.add(result).add(other);
    }
  }
  const sortedLinks = [...links.values()].sort((a, b) => b.evidence - a.evidence || comparePaths(a.key, b.key));
  return { links: sortedLinks, linkedResults, getMember };
}

// Returns the results of each cluster, largest first.
function findClusters(report) {
  const { links, linkedResults, getMember } = measureLinks(report);
  const groups = new DisjointSets();
  const maxEvidence = new Map();
  const weakLinks = [];
  for (const { members, evidence } of links) {
    const strengths = members.map((member) => maxEvidence.get(groups.findRoot(member)) ?? 0);
    if (!strengths.every(Boolean) || 2 * evidence >= Math.max(...strengths)) {
      maxEvidence.set(groups.mergeSets(...members), Math.max(evidence, ...strengths));
    } else if (evidence >= 2 * report.payload.clusterThresholds.minCharacters) weakLinks.push(members);
  }
  const getRootKey = (members) => members.map((member) => groups.findRoot(member)).sort().join("\0");
  for (const parallelLinks of Map.groupBy(weakLinks, getRootKey).values()) {
    if (parallelLinks.length > 1) groups.mergeSets(...parallelLinks[0]);
  }
  const sortedResults = [...linkedResults].sort((a, b) => comparePaths(a.path, b.path));
  const clusters = Map.groupBy(sortedResults, (result) => groups.findRoot(getMember(result)));
  return [...clusters.values()].sort((a, b) => b.length - a.length);
}

// Returns the `{members, passages}` of each cluster under the current review.
function listClusters(report) {
  const { payload, resultsByTextId, results } = report;
  const getResults = (textIds) => textIds.map((textId) => resultsByTextId.get(textId));
  if (!report.describeFilter() && !results.some((result) => result.hasDismissals())) {
    return payload.clusters.map(({ members, passages }) => ({ members: getResults(members), passages }));
  }
  const allPassages = payload.clusters.flatMap(({ passages }) => passages);
  return findClusters(report).map((members) => {
    const memberIds = new Set(members.map((result) => result.record.textId));
    const evidence = members.flatMap((result) =>
      result.sources
        .filter((source) => memberIds.has(source.textId))
        .flatMap((source) => selectEvidence(result, source).map((match) => [result.record.textId, match])),
    );
    const isStillShared = ({ textId, start, end, documents }) =>
      documents.length > 1 &&
      (!memberIds.has(textId) ||
        evidence.some(
          ([suspectId, match]) =>
            (suspectId === textId && match.start < end && start < match.end) ||
            (match.sourceId === textId && match.sourceStart < end && start < match.sourceEnd),
        ));
    const passages = allPassages
      .map((passage) => ({ ...passage, documents: passage.documents.filter((id) => memberIds.has(id)) }))
      .filter(isStillShared);
    return { members, passages };
  });
}
