"""Train the SVM: instance extraction, chi-square feature selection and fitting (section 3.2.2)."""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from sklearn.feature_selection import chi2
lazy from sklearn.metrics import balanced_accuracy_score
lazy from sklearn.model_selection import StratifiedGroupKFold
lazy from sklearn.svm import SVC

import naql
from naql.plugin import Batch, Spans, UsageError, missing_extra, read_pan_corpus, read_pan_text
from naql_wordnet.candidates import find_candidates, select_best_per_sentence
from naql_wordnet.seeds import DEFAULT_PARAGRAPH_COUNT, compute_pair_features
from naql_wordnet.sentences import build_sentences
from naql_wordnet.svm import Svm

DEFAULT_TRAINING_FRACTION = 0.2

_PAIRS_PER_BATCH = 64
_MAX_INSTANCES = 12_000
_FOLD_COUNT = 4


class Example(NamedTuple):
    suspect: str
    source: str
    cases: Sequence[tuple[int, int, int, int]]


class Instances(NamedTuple):
    """Training data, with one row per sentence pair."""

    features: NDArray[np.float64]
    is_reused: NDArray[np.bool_]
    groups: NDArray[np.int64]
    """The cross-validation group: the checksum of the row's source text."""


def is_training_source(source: str, fraction: float) -> bool:
    """Return whether the text `source` is among the `fraction` of source texts used for training.

    The split is by content, because a text can recur under another file name.
    """
    return _compute_checksum(source) < fraction * 2**32


def read_examples(directory: Path, fraction: float) -> list[Example]:
    """Read the pairs of the PAN corpus in `directory` whose source is in the training `fraction`."""
    corpus = read_pan_corpus(directory)
    if corpus.pair_list.problems:
        raise naql.NaqlError(corpus.pair_list.problems[0])
    return [
        Example(read_pan_text(str(corpus.susp / pair.suspect)), source, cases)
        for pair, cases in corpus.cases.items()
        if is_training_source(source := read_pan_text(str(corpus.src / pair.source)), fraction)
    ]


def build_instances(examples: Sequence[Example]) -> Instances:
    if not examples:
        raise UsageError("the training set is empty; pass a larger --share or corpus")
    return Instances(*map(np.concatenate, zip(*_iter_instance_batches(examples), strict=True)))


def train_svm(instances: Instances) -> tuple[Svm, list[float]]:
    """Return the model and the held-out accuracy of the top 1, 2, 3… features, which selects their count."""
    try:
        splitter = StratifiedGroupKFold(_FOLD_COUNT)
    except ImportError as error:
        raise missing_extra("train", "training") from error
    sample_rows = np.random.default_rng(0).permutation(len(instances.groups))[:_MAX_INSTANCES]
    features, is_reused, groups = (
        instances.features[sample_rows],
        instances.is_reused[sample_rows],
        instances.groups[sample_rows],
    )
    if min(len(set(groups[is_reused])), len(set(groups[~is_reused]))) < _FOLD_COUNT:
        raise UsageError(
            f"training needs reused and independent sentences, each from {_FOLD_COUNT} sources or more"
        )
    train_rows, test_rows = next(splitter.split(features, is_reused, groups))
    ranking = np.argsort(-chi2(features[train_rows], is_reused[train_rows])[0], kind="stable")
    accuracies = []
    for feature_count in range(1, len(ranking) + 1):
        svm = fit_svm(features[train_rows], is_reused[train_rows], ranking[:feature_count])
        accuracies.append(
            balanced_accuracy_score(is_reused[test_rows], svm.compute_margins(features[test_rows]) > 0)
        )
    return fit_svm(features, is_reused, ranking[: np.argmax(accuracies) + 1]), accuracies


def fit_svm(features: NDArray[np.float64], is_reused: NDArray[np.bool_], selected: NDArray[Any]) -> Svm:
    """Fit an SVM that predicts `is_reused` from the `selected` columns of `features`."""
    rows = features[:, selected]
    gamma = float(1 / max(len(selected) * rows.var(), 1e-9))
    # Independent sentences outnumber reused ones about ten to one.
    svc = SVC(gamma=gamma, class_weight="balanced").fit(rows, is_reused)
    return Svm(selected, svc.support_vectors_.astype(np.float32), svc.dual_coef_[0], svc.intercept_[0], gamma)


def _iter_instance_batches(examples: Sequence[Example]) -> Iterator[Instances]:
    for start in range(0, len(examples), _PAIRS_PER_BATCH):
        chunk = examples[start : start + _PAIRS_PER_BATCH]
        batch = Batch([(naql.analyze(example.suspect), naql.analyze(example.source)) for example in chunk])
        pairs = select_best_per_sentence(find_candidates(batch, DEFAULT_PARAGRAPH_COUNT))
        in_suspect, in_both = _label_pairs(batch, batch.derived(build_sentences).to_word_spans(pairs), chunk)
        # A reused sentence that is paired with the wrong source sentence belongs to neither class.
        has_label = in_both | ~in_suspect
        groups = np.array([_compute_checksum(example.source) for example in chunk])[pairs.pair]
        yield Instances(compute_pair_features(batch, pairs[has_label]), in_both[has_label], groups[has_label])


def _label_pairs(
    batch: Batch, pairs: Spans, examples: Sequence[Example]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Return two masks over `pairs`: the suspect midpoint is in a case; both midpoints are in one case."""
    midpoints = np.mean(batch.texts.compute_character_spans(pairs.start, pairs.end), axis=0)
    source_midpoints = np.mean(
        batch.texts.compute_character_spans(pairs.source_start, pairs.source_end), axis=0
    )
    in_suspect, in_both = np.zeros((2, len(pairs)), bool)
    for pair_id, example in enumerate(examples):
        for start, end, source_start, source_end in example.cases:
            in_case = (pairs.pair == pair_id) & (start <= midpoints) & (midpoints < end)
            in_suspect |= in_case
            in_both |= in_case & (source_start <= source_midpoints) & (source_midpoints < source_end)
    return in_suspect, in_both


def _compute_checksum(text: str) -> int:
    return zlib.crc32("".join(text.split()).encode())
