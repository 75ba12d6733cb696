"""Training of the default method of `naql explain` on sentence pairs with word links."""

import os
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from naql.align.engine import Engine
from naql.align.excerpts import analyze_pairs_jointly
from naql.align.settings import Settings
from naql.edits.candidates import find_substitution_candidates
from naql.edits.edit import SUBSTITUTION
from naql.edits.features import compute_link_features, compute_word_features
from naql.edits.learned import align_equal_words, align_tiles, iter_alignment_rounds, score_substitutions
from naql.edits.links import WordAlignment
from naql.edits.model import EditModel
from naql.edits.spacing import normalize_spacing
from naql.edits.word_sequence import WordSequence
from naql.evaluate.edits import KEPT, compute_word_starts, read_labelled_pairs
from naql.numeric.arrays import Array, Bools, Ints
from naql.numeric.trees import Trees
from naql.readers.records import Record
from naql.train.trees import fit_boosted_trees

_TREE_PARAMETERS: dict[str, Any] = {
    "max_iter": 100,
    "learning_rate": 0.12,
    "max_depth": 6,
    "min_samples_leaf": 40,
    "l2_regularization": 5.0,
}
_PASSAGE_SENTENCE_COUNTS = (2, 2, 3, 3, 4, 6, 10, 30)
_OMISSION_PROBABILITY = _MOVE_PROBABILITY = 0.1


@dataclass(frozen=True)
class _Example:
    """A labelled pair. `record` indexes whitespace-delimited tokens, which may differ from naql's words."""

    record: Record
    suspect: WordSequence
    source: WordSequence

    def are_linked(self, suspect_indices: Ints, source_indices: Ints) -> Bools:
        """Return whether the data links each of `suspect_indices` to the corresponding source word."""
        link_keys = [
            suspect_token << 32 | source_token for source_token, suspect_token in self.record["links"]
        ]
        return np.isin(
            self._compute_token_indices("suspect")[suspect_indices] << 32
            | self._compute_token_indices("source")[source_indices],
            link_keys,
        )

    def has_counterpart(self, side: str) -> Bools:
        """Return whether each word of `side` is labelled as kept or substituted."""
        return np.isin(self.record[f"{side}_labels"], np.array([SUBSTITUTION, KEPT], object))[
            self._compute_token_indices(side)
        ]

    def _compute_token_indices(self, side: str) -> Ints:
        """Return the index of the whitespace-delimited token that contains each word of `side`."""
        return (
            np.searchsorted(compute_word_starts(self.record[side]), getattr(self, side).starts, "right") - 1
        )


def train_edits(path: str | os.PathLike[str], settings: Settings) -> EditModel:
    """Fit an edit model to the labelled pairs in `path`, analyzed with `settings`."""
    records = read_labelled_pairs(path, ["links"])
    records += _compose_passages(records)
    pairs = analyze_pairs_jointly(
        Engine(settings), [(record["suspect"], record["source"]) for record in records]
    )
    examples = [
        _Example(record, *sides) for record, sides in zip(records, normalize_spacing(pairs), strict=True)
    ]

    # Fit twice: first on alignment states derived from the labels, then on states that the trees produce.
    equal_trees = _fit_trees(list(_generate_equal_link_rows(examples, None)))
    equal_trees = _fit_trees(list(_generate_equal_link_rows(examples, equal_trees)))
    aligned_examples = [
        (example, align_equal_words(example.suspect, example.source, equal_trees)) for example in examples
    ]
    halves = aligned_examples[::2], aligned_examples[1::2]
    substitution_rows = [list(_generate_substitution_rows(half)) for half in halves]
    # Train the word-level trees on out-of-fold probabilities, which resemble those at prediction time.
    word_rows = [
        *_generate_word_rows(halves[0], _fit_trees(substitution_rows[1])),
        *_generate_word_rows(halves[1], _fit_trees(substitution_rows[0])),
    ]
    return EditModel(
        equal_trees, _fit_trees(substitution_rows[0] + substitution_rows[1]), _fit_trees(word_rows)
    )


def _fit_trees(rows: Sequence[tuple[Array, Bools]]) -> Trees:
    features, targets = map(np.concatenate, zip(*rows, strict=True))
    return fit_boosted_trees(features, targets, **_TREE_PARAMETERS)


def _generate_equal_link_rows(
    examples: Sequence[_Example], trees: Trees | None
) -> Iterator[tuple[Array, Bools]]:
    """Yield the features and targets of equal-word link candidates in each alignment round.

    The alignment advances by the scores of `trees`, or by noisy labels if `trees` is None.
    """
    rng = np.random.default_rng(0)
    for example in examples:
        alignment = align_tiles(example.suspect, example.source)
        for threshold, suspect_indices, source_indices in iter_alignment_rounds(alignment):
            features = compute_link_features(alignment, suspect_indices, source_indices, True)
            targets = example.are_linked(suspect_indices, source_indices)
            yield features, targets
            scores = (
                trees.predict_probability(features)
                if trees
                else targets * rng.uniform(0.7, 1.2, len(targets))
            )
            alignment.add_best_links(suspect_indices, source_indices, scores, threshold)


def _generate_substitution_rows(
    aligned_examples: Sequence[tuple[_Example, WordAlignment]],
) -> Iterator[tuple[Array, Bools]]:
    """Yield the features and targets of each example's substitution candidates."""
    for example, alignment in aligned_examples:
        suspect_indices, source_indices = find_substitution_candidates(alignment)
        if len(suspect_indices):
            yield (
                compute_link_features(alignment, suspect_indices, source_indices, False),
                example.are_linked(suspect_indices, source_indices),
            )


def _generate_word_rows(
    aligned_examples: Sequence[tuple[_Example, WordAlignment]], substitution_trees: Trees
) -> Iterator[tuple[Array, Bools]]:
    """Yield the features of each side's unaligned words, and whether each has a counterpart."""
    for example, alignment in aligned_examples:
        suspect_indices, source_indices, probabilities = score_substitutions(alignment, substitution_trees)
        for side, side_alignment, left_indices, right_indices in (
            ("suspect", alignment, suspect_indices, source_indices),
            ("source", alignment.transposed, source_indices, suspect_indices),
        ):
            if len(suspect_indices):
                yield (
                    compute_word_features(side_alignment, left_indices, right_indices, probabilities),
                    example.has_counterpart(side)[side_alignment.unaligned],
                )


def _compose_passages(records: Sequence[Record]) -> Iterator[Record]:
    """Yield passages of concatenated `records`, with some sentences moved and some omitted from one side."""
    rng = random.Random(0)
    pending_records = rng.sample(records, len(records) // 2)
    while pending_records:
        count = rng.choice(_PASSAGE_SENTENCE_COUNTS)
        selected_records, pending_records = pending_records[:count], pending_records[count:]
        records_by_side = {
            side: [record for record in selected_records if rng.random() >= _OMISSION_PROBABILITY]
            for side in ("suspect", "source")
        }
        source_records = records_by_side["source"]
        for index in range(len(source_records)):
            if rng.random() < _MOVE_PROBABILITY:
                source_records.insert(rng.randrange(len(source_records)), source_records.pop(index))
        if all(records_by_side.values()):
            yield _concatenate_records(records_by_side)


def _concatenate_records(records_by_side: dict[str, list[Record]]) -> Record:
    """Join `records_by_side` into one record; a sentence on one side only gets no links and no labels."""
    passage, token_offsets = Record(), {}
    common_ids = set.intersection(
        *({id(record) for record in records} for records in records_by_side.values())
    )
    for side, records in records_by_side.items():
        passage[side] = " ".join(record[side][:1].upper() + record[side][1:] for record in records)
        labels = passage[f"{side}_labels"] = []
        for record in records:
            token_offsets[side, id(record)] = len(labels)
            labels += [label if id(record) in common_ids else None for label in record[f"{side}_labels"]]
    passage["links"] = [
        (
            source_token + token_offsets["source", id(record)],
            suspect_token + token_offsets["suspect", id(record)],
        )
        for record in records_by_side["suspect"]
        if id(record) in common_ids
        for source_token, suspect_token in record["links"]
    ]
    return passage
