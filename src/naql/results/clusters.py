"""Groups the suspects that have enough text in common. The page's `clusters.js` applies the same rules."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

from naql.align.match import Match
from naql.align.spans import KINDS, PARAPHRASED, SUMMARIZED
from naql.results.coverage import count_covered_characters
from naql.results.model import Result
from naql.text.document import Document

MIN_LINK_CHARACTERS = 150
"""The evidence that links two documents, in non-whitespace characters: about 35 English words."""

MIN_LINK_FRACTION = 0.6
"""Between two short documents, this fraction of the longer is enough evidence."""

_MIN_REWORDED_SCORE = 0.95
_REWORDED_KINDS = KINDS[PARAPHRASED], KINDS[SUMMARIZED]

type Link = tuple[str, str]


class DisjointSets[Item: Hashable]:
    """A union-find structure, in which an unknown item is a set of its own."""

    def __init__(self) -> None:
        self._parents: dict[Item, Item] = {}

    def find_root(self, item: Item) -> Item:
        parents = self._parents
        while (parent := parents.setdefault(item, item)) != item:
            parents[item] = parents[parent]
            item = parents[item]
        return item

    def merge_sets(self, first: Item, second: Item) -> Item:
        """Merge the sets of `first` and `second`, and return the root of the result."""
        root = self._parents[self.find_root(second)] = self.find_root(first)
        return root

    def list_sets(self) -> list[list[Item]]:
        sets = defaultdict(list)
        for item in list(self._parents):
            sets[self.find_root(item)].append(item)
        return list(sets.values())


def measure_links(results: Sequence[Result], texts: Mapping[str, Document]) -> dict[Link, int]:
    """Return the evidence, in characters, of each pair of `results` that has the minimum for a link."""
    sizes = {result.path: result.assessed_characters or 0 for result in results}
    links: dict[Link, int] = {}
    for result in results:
        matches_by_source = defaultdict(list)
        for match in result.matches:
            if match.source in sizes and is_evidence(match):
                matches_by_source[match.source].append(match)
        for source, matches in matches_by_source.items():
            # A sentence that one side repeats counts once.
            evidence = min(
                _measure_evidence(texts[result.path].text, matches),
                _measure_evidence(texts[source].text, [match.swap_sides() for match in matches]),
            )
            if evidence >= min(
                MIN_LINK_CHARACTERS, MIN_LINK_FRACTION * max(sizes[result.path], sizes[source])
            ):
                link = min(result.path, source), max(result.path, source)
                links[link] = max(evidence, links.get(link, 0))
    return links


def _measure_evidence(text: str, matches: Sequence[Match]) -> int:
    """Return the number of characters of `text` that `matches` cover, with reworded ones counted as half."""
    literal_matches = [match for match in matches if match.kind not in _REWORDED_KINDS]
    return (count_covered_characters(text, matches) + count_covered_characters(text, literal_matches)) // 2


def find_author_clusters(links: Mapping[Link, int], results: Sequence[Result]) -> list[list[str]]:
    """Return `find_clusters` with each author's linked documents as one member: drafts add no evidence."""
    first_paths: dict[str, str] = {}
    members = {
        result.path: first_paths.setdefault(result.author, result.path) if result.author else result.path
        for result in sorted(results, key=lambda result: result.path)
    }
    member_links: dict[Link, int] = {}
    for link, evidence in links.items():
        first, second = sorted(members[path] for path in link)
        member_links[first, second] = max(evidence, member_links.get((first, second), 0))
    linked_paths = defaultdict(list)
    for path in {path for link in links for path in link}:
        linked_paths[members[path]].append(path)
    return [
        sorted(path for member in cluster for path in linked_paths[member])
        for cluster in find_clusters(member_links)
    ]


def find_clusters(links: Mapping[Link, int]) -> list[list[str]]:
    """Return the groups of paths that `links` join: largest first, each one sorted.

    Links are applied from the strongest down. One that is under half as strong as the strongest link of
    either group does not merge two groups, unless it is substantial and not their only link.
    """
    groups = DisjointSets[str]()
    max_evidence: dict[str, int] = {}
    weak_links = []
    for (first, second), evidence in sorted(links.items(), key=lambda item: (-item[1], item[0])):
        strengths = [max_evidence.get(groups.find_root(path), 0) for path in (first, second)]
        if all(strengths) and 2 * evidence < max(strengths):
            weak_links.append((first, second))
        else:
            max_evidence[groups.merge_sets(first, second)] = max(evidence, *strengths)
    for first, second in _select_corroborated_links(weak_links, links, groups):
        groups.merge_sets(first, second)
    return sorted(map(sorted, groups.list_sets()), key=lambda members: (-len(members), members))


def _select_corroborated_links(
    weak_links: Iterable[Link], links: Mapping[Link, int], groups: DisjointSets[str]
) -> list[Link]:
    """Return the pairs of `groups` with several `weak_links` of twice the minimum evidence between them."""
    link_counts = Counter(
        (min(roots), max(roots))
        for link in weak_links
        if links[link] >= 2 * MIN_LINK_CHARACTERS
        for roots in [list(map(groups.find_root, link))]
    )
    return [roots for roots, link_count in link_counts.items() if link_count > 1]


def is_evidence(match: Match) -> bool:
    """Return whether `match` counts, and is more than what essays on one subject can have by chance."""
    return not match.excluded and (match.kind not in _REWORDED_KINDS or match.score >= _MIN_REWORDED_SCORE)
