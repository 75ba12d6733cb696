"""The classifier's feature sets. No feature depends on the language or on another pair."""

from collections.abc import Sequence

from naql.align.engine import get_engine
from naql.align.excerpts import analyze_pairs_jointly
from naql.align.settings import Settings
from naql.classifier.common import NamedFeatures
from naql.classifier.comparison import compute_comparison_features
from naql.classifier.description import compute_style_features, compute_subject_features
from naql.metrics.lcs import compute_normalized_lcs
from naql.metrics.ngrams import compute_containment, hash_ngrams
from naql.text.analysis import Analysis

DEFAULT, COMPARISON, PAPER = FEATURE_SETS = "default", "comparison", "containment-lcs"

_PAPER_NGRAM_SIZES = range(1, 7)


def compute_pair_features(
    settings: Settings, feature_set: str, texts: Sequence[tuple[str, str]]
) -> list[dict[str, float]]:
    """Return the features of `feature_set`, by name, for each `(suspect, source)` of `texts`."""
    engine = get_engine(settings)
    pairs = analyze_pairs_jointly(engine, texts)
    if feature_set == PAPER:
        return [dict(_iter_containment_lcs_features(*pair)) for pair in pairs]
    rows = list(map(dict, compute_comparison_features(engine, pairs)))
    if feature_set == DEFAULT:
        for row, pair in zip(rows, pairs, strict=True):
            row.update(compute_style_features(*pair))
            row.update(compute_subject_features(*pair))
    return rows


def _iter_containment_lcs_features(suspect: Analysis, source: Analysis) -> NamedFeatures:
    """Yield the features in priority order: correlation pruning keeps the earlier of two."""
    yield "lcs", compute_normalized_lcs(suspect.forms, source.forms)
    for n in _PAPER_NGRAM_SIZES:
        yield (
            f"containment {n}",
            compute_containment(hash_ngrams(suspect.forms, n), hash_ngrams(source.forms, n)),
        )
