"""Building of a pack's word frequency table, from raw text or from the wordfreq package."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
lazy import wordfreq

from naql.errors import UsageError, make_unknown_name_error, missing_extra
from naql.text.analyzer import Analyzer
from naql.text.characters import script_of
from naql.text.pack import LanguagePack

DEFAULT_WORD_COUNT = 40_000
"""The default number of words in a frequency table."""

_MAX_SINGLETON_ZIPF = 3.8


def _create_analyzer(pack: LanguagePack) -> Analyzer:
    # Without a directory, the pack cannot read the frequency table that is being replaced.
    return Analyzer([replace(pack, directory=None)], pack.code)


def count_words(texts: Iterable[str], pack: LanguagePack) -> Counter[str]:
    """Count the normalized words of `texts` that are in the scripts of `pack`."""
    analyzer = _create_analyzer(pack)
    entries = [analysis.entries for analysis in analyzer.analyze_texts(list(texts))]
    entry_counts = np.bincount(
        np.concatenate([np.zeros(0, np.int32), *entries]), minlength=len(analyzer.lexicon)
    )
    counts: Counter[str] = Counter()
    for form, count in zip(analyzer.lexicon.normalized, entry_counts.tolist(), strict=True):
        if count and form and script_of(form[0]) in pack.scripts:
            counts[form] += count
    return counts


def list_wordfreq_languages() -> list[str]:
    """Return the language codes that wordfreq covers; raise UsageError if it is not installed."""
    try:
        return list(wordfreq.available_languages())
    except ImportError:
        raise missing_extra("train", "--wordfreq") from None


def load_wordfreq_frequencies(pack: LanguagePack) -> dict[str, float]:
    """Return wordfreq's relative frequency of each normalized word in the language of `pack`."""
    languages = list_wordfreq_languages()
    if pack.code not in languages:
        raise make_unknown_name_error("wordfreq language", pack.code, languages)
    raw_frequencies = wordfreq.get_frequency_dict(pack.code)
    analyzer = _create_analyzer(pack)
    frequencies: dict[str, float] = {}
    for analysis, frequency in zip(
        analyzer.analyze_texts(list(raw_frequencies)), raw_frequencies.values(), strict=True
    ):
        for form in analysis.normalized:
            if form and script_of(form[0]) in pack.scripts:
                frequencies[form] = frequencies.get(form, 0) + frequency
    return frequencies


def compute_zipf_values(counts: Mapping[str, float], max_words: int = DEFAULT_WORD_COUNT) -> dict[str, float]:
    """Return the Zipf value (log10 of occurrences per billion words) of the top `max_words` of `counts`."""
    if not counts:
        raise UsageError("the text has no words in the pack's scripts")
    total = sum(counts.values())
    top_forms = sorted(counts, key=lambda form: (-counts[form], form))[:max_words]
    zipfs = {form: math.log10(counts[form] / total) + 9 for form in top_forms}
    # In a short text, a single occurrence would otherwise make a word appear common.
    return {
        form: min(zipf, _MAX_SINGLETON_ZIPF) if counts[form] == 1 else zipf for form, zipf in zipfs.items()
    }
