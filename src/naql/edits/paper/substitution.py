"""Substitutions: between identical contexts, by split or joined words, and by word vectors."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from naql.edits.edit import Span
from naql.edits.word_sequence import WordSequence

_MATCH_SCORE, _MISMATCH_SCORE, _GAP_SCORE = 10, -1, -1
_MIN_COSINE = 0.5
_COMPOUND_SIZES = (2, 3)


def find_substitutions(
    suspect: WordSequence, source: WordSequence, reorderings: Sequence[Span]
) -> list[Span]:
    """Return the word spans of the substitutions that lie outside `reorderings`."""
    tokens, bounds = _build_tokens(suspect, [span[:2] for span in reorderings])
    source_tokens, source_bounds = _build_tokens(source, [span[2:] for span in reorderings])
    suspect_unaligned, source_unaligned = np.ones(len(suspect), bool), np.ones(len(source), bool)

    def claim_span(start: int, end: int, source_start: int, source_end: int) -> bool:
        """Mark both ranges as aligned and return True, if both are non-empty and entirely unaligned."""
        suspect_view, source_view = suspect_unaligned[start:end], source_unaligned[source_start:source_end]
        is_available = bool(
            len(suspect_view) and len(source_view) and suspect_view.all() and source_view.all()
        )
        if is_available:
            suspect_view[:] = source_view[:] = False
        return is_available

    matches = align_smith_waterman(tokens, source_tokens)
    for span in reorderings:
        claim_span(*span)
    for index, source_index in matches:
        claim_span(
            bounds[index], bounds[index + 1], source_bounds[source_index], source_bounds[source_index + 1]
        )
    contextual = [
        (
            bounds[index + 1],
            bounds[next_index],
            source_bounds[source_index + 1],
            source_bounds[next_source_index],
        )
        for (index, source_index), (next_index, next_source_index) in pairwise(matches)
    ]
    joined = [(*parts, index, index + 1) for parts, index in _iter_compounds(suspect, source)]
    split = [(index, index + 1, *parts) for parts, index in _iter_compounds(source, suspect)]
    return sorted(
        span
        for span in [*contextual, *joined, *split, *_iter_similar_words(suspect, source)]
        if claim_span(*span)
    )


def align_smith_waterman(suspect: Sequence[Hashable], source: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Return the index pairs of the equal tokens in the best local alignment of `suspect` and `source`."""
    scores = [[0] * (len(source) + 1)]
    for token in suspect:
        previous_row, current_row = scores[-1], [0]
        for column, source_token in enumerate(source):
            diagonal = previous_row[column] + (_MATCH_SCORE if token == source_token else _MISMATCH_SCORE)
            current_row.append(
                max(diagonal, current_row[-1] + _GAP_SCORE, previous_row[column + 1] + _GAP_SCORE, 0)
            )
        scores.append(current_row)
    row, column = map(int, np.unravel_index(np.argmax(scores), (len(suspect) + 1, len(source) + 1)))
    matches = []
    while score := scores[row][column]:
        is_equal = suspect[row - 1] == source[column - 1]
        if score == scores[row - 1][column - 1] + (_MATCH_SCORE if is_equal else _MISMATCH_SCORE):
            row, column = row - 1, column - 1
            matches += [(row, column)] * is_equal
        elif score == scores[row - 1][column] + _GAP_SCORE:
            row -= 1
        else:
            column -= 1
    return matches[::-1]


def _build_tokens(
    sequence: WordSequence, reorderings: Sequence[tuple[int, int]]
) -> tuple[list[Hashable], list[int]]:
    """Return the tokens of `sequence` between two sentinels, and each token's first word index.

    Each of `reorderings` becomes a single token.
    """
    tokens: dict[int, Hashable] = dict(enumerate(sequence.forms))
    for reordering_id, (start, end) in enumerate(reorderings):
        tokens = {index: token for index, token in tokens.items() if not start < index < end} | {
            start: reordering_id
        }
    return ["<", *tokens.values(), ">"], [0, *tokens, len(sequence), len(sequence)]


def _iter_compounds(split: WordSequence, joined: WordSequence) -> Iterator[tuple[tuple[int, int], int]]:
    """Yield each word range of `split` that is a single word of `joined`, and that word's index."""
    skeletons = [letters for letters, _ in split.get_spellings(0, len(split))]
    index_by_skeleton = {
        letters: index for index, (letters, _) in enumerate(joined.get_spellings(0, len(joined)))
    }
    for size in _COMPOUND_SIZES:
        for start in range(len(split) - size + 1):
            parts = skeletons[start : start + size]
            if all(parts) and (index := index_by_skeleton.get(b"".join(parts))) is not None:
                yield (start, start + size), index


def _iter_similar_words(suspect: WordSequence, source: WordSequence) -> Iterator[Span]:
    """Yield pairs of different content words with a cosine of `_MIN_COSINE` or more, highest first."""
    is_content = (suspect.weights > 0)[:, None] & (source.weights > 0)
    indices, source_indices = np.nonzero(is_content & (suspect.keys[:, None] != source.keys))
    cosines = suspect.compute_cosines(indices, source, source_indices)
    order = np.argsort(-cosines, kind="stable")[: np.count_nonzero(cosines >= _MIN_COSINE)]
    for index, source_index in zip(indices[order].tolist(), source_indices[order].tolist(), strict=True):
        yield index, index + 1, source_index, source_index + 1
