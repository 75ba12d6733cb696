"""Computes the side-by-side details of matches: word-level edits or, for translations, sentence pairs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from naql.align.engine import Engine
from naql.align.excerpts import analyze_pairs_jointly
from naql.align.match import Match
from naql.align.spans import COPIED, KINDS, TRANSLATED
from naql.edits.edit import DELETION, INSERTION, Edit, Explanation
from naql.edits.methods import MAX_PASSAGE_WORDS, explain_pairs
from naql.numeric.arrays import slice_by_budget
from naql.report.page.sentence_pairs import pair_sentences

_MAX_SOURCES_PER_PASSAGE = 5
_MAX_SINGLE_ROW_LENGTH = 1000
"""A copied match has no edits, but a longer one needs rows to keep its two sides aligned."""

_CHARACTER_BATCH_SIZE = 1 << 20
_INVERSE_EDIT_KINDS = {INSERTION: DELETION, DELETION: INSERTION}


class PassagePair(NamedTuple):
    """The two texts and the kind of a match."""

    suspect: str
    source: str
    kind: str


def select_matches_to_explain(matches: Sequence[Match]) -> set[Match]:
    """Return the `matches` that need an explanation.

    Where many sources match the same passage, only the closest are selected, to avoid quadratic work.
    """
    candidates = [
        match
        for match in matches
        if match.kind != KINDS[COPIED] or match.end - match.start > _MAX_SINGLE_ROW_LENGTH
    ]
    overlap_counts = np.zeros(max((match.end for match in candidates), default=0), np.int32)
    selected = set()
    for match in sorted(candidates, key=lambda match: (KINDS.index(match.kind), match.start - match.end)):
        counts = overlap_counts[match.start : match.end]
        if counts.mean() < _MAX_SOURCES_PER_PASSAGE - 0.5:
            selected.add(match)
            counts += 1
    return selected


def explain_passage_pairs(pairs: Sequence[PassagePair], engine: Engine) -> list[Explanation]:
    """Return an explanation for each of `pairs`, with offsets relative to the start of each passage.

    Two pairs that differ only by swapped sides share one computation.
    """
    seen_pairs: dict[PassagePair, None] = {}
    for pair in pairs:
        if _swap_sides(pair) not in seen_pairs:
            seen_pairs[pair] = None
    unique_pairs = list(seen_pairs)
    sizes = [len(pair.suspect) + len(pair.source) for pair in unique_pairs]
    explanations = {
        pair: explanation
        for batch in slice_by_budget(sizes, _CHARACTER_BATCH_SIZE)
        for pair, explanation in _explain_batch(unique_pairs[batch], engine)
    }
    return [explanations.get(pair) or _invert_explanation(explanations[_swap_sides(pair)]) for pair in pairs]


def _explain_batch(pairs: list[PassagePair], engine: Engine) -> Iterator[tuple[PassagePair, Explanation]]:
    translated_pairs = [pair for pair in pairs if pair.kind == KINDS[TRANSLATED]]
    translated_analyses = engine.analyze_pairs([pair[:2] for pair in translated_pairs])
    for pair, analyses in zip(translated_pairs, translated_analyses, strict=True):
        yield pair, Explanation([], pair_sentences(*analyses))
    monolingual_pairs = [pair for pair in pairs if pair.kind != KINDS[TRANSLATED]]
    monolingual_analyses = analyze_pairs_jointly(engine, [pair[:2] for pair in monolingual_pairs])
    analyses_by_pair = dict(zip(monolingual_pairs, monolingual_analyses, strict=True))
    within_limit = {
        pair: analyses
        for pair, analyses in analyses_by_pair.items()
        if all(len(analysis.words) <= MAX_PASSAGE_WORDS for analysis in analyses)
    }
    yield from zip(within_limit, explain_pairs(list(within_limit.values())), strict=True)
    for pair in analyses_by_pair.keys() - within_limit.keys():
        yield pair, Explanation([], [(0, len(pair.suspect), 0, len(pair.source))])


def _swap_sides(pair: PassagePair) -> PassagePair:
    return PassagePair(pair.source, pair.suspect, pair.kind)


def _invert_explanation(explanation: Explanation) -> Explanation:
    """Return `explanation` with the suspect and the source swapped."""
    edits = [
        Edit(
            _INVERSE_EDIT_KINDS.get(edit.kind, edit.kind),
            edit.source_start,
            edit.source_end,
            edit.start,
            edit.end,
        )
        for edit in explanation.edits
    ]
    return Explanation(edits, [(*row[2:], *row[:2]) for row in explanation.rows])
