"""Style and subject features, which describe the texts of a pair without comparing them."""

import numpy as np
import regex

from naql.classifier.common import SIDES, NamedFeatures, compute_mean, get_weighted_vectors, normalize_vector
from naql.text.analysis import AFTER_PUNCTUATION, NUMERIC, Analysis

STYLE, SUBJECT = "style", "subject"
"""The prefixes of these features' names."""

_PUNCTUATION, _SENTENCE_TERMINAL = regex.compile(r"\p{P}"), regex.compile(r"\p{Sentence_Terminal}")


def compute_style_features(suspect: Analysis, source: Analysis) -> NamedFeatures:
    """Yield the length, punctuation and word-frequency statistics of `suspect` and of `source`."""
    for side, analysis in zip(SIDES, (suspect, source), strict=True):
        zipfs, lengths = analysis.lexicon.zipfs[analysis.entries], np.diff(analysis.words)[:, 0]
        word_statistics = {
            "frequency": zipfs,
            "unlisted words": zipfs == 0,
            "stopwords": analysis.weights == 0,
            "weight": analysis.weights,
            "word length": lengths,
            "breaks": analysis.marks & AFTER_PUNCTUATION > 0,
            "numbers": analysis.marks & NUMERIC > 0,
            "other scripts": analysis.lexicon.pack_ids[analysis.entries] != analysis.sentence_packs[:1],
            "first frequency": zipfs[:1],
            "last frequency": zipfs[-1:],
            "last length": lengths[-1:],
        }
        for name, values in word_statistics.items():
            yield f"{STYLE} {side} {name}", compute_mean(values)
        yield f"{STYLE} {side} characters", np.log1p(lengths.sum())
        yield f"{STYLE} {side} sentences", np.log1p(len(analysis.sentences))
        yield f"{STYLE} {side} punctuation", len(_PUNCTUATION.findall(analysis.text)) / max(len(zipfs), 1)
        yield f"{STYLE} {side} ends in a stop", bool(_SENTENCE_TERMINAL.match(analysis.text.rstrip()[-1:]))


def compute_subject_features(suspect: Analysis, source: Analysis) -> NamedFeatures:
    """Yield each component of the sum of the normalized mean word vectors of `suspect` and `source`."""
    means = [weights @ vectors for vectors, weights in map(get_weighted_vectors, (suspect, source))]
    vector_sum = np.sum(list(map(normalize_vector, means)), axis=0)
    for dimension, value in enumerate(vector_sum.tolist()):
        yield f"{SUBJECT} {dimension}", value
