"""Slices of an analysis, and joint language identification for pairs of short texts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from naql.align.engine import Engine
from naql.text.analysis import Analysis
from naql.text.pack import UNDETERMINED

type AnalysisPair = tuple[Analysis, Analysis]

_MAX_AMBIGUOUS_WORDS = 60
"""Language identification is reliable on a longer text."""
_TEXT_SEPARATOR = "\n\u2029\n"


def slice_analysis(analysis: Analysis, start: int, end: int) -> Analysis:
    """Return the words of `analysis` that begin in `[start, end)`. Offsets stay relative to the full text."""
    first, last = np.searchsorted(analysis.words[:, 0], np.array([start, end], analysis.words.dtype))
    first_sentence = int(np.searchsorted(analysis.sentence_starts, first, "right")) - 1
    end_sentence = int(np.searchsorted(analysis.sentence_starts, last)) if last > first else first_sentence
    return replace(
        analysis,
        words=analysis.words[first:last],
        marks=analysis.marks[first:last],
        entries=analysis.entries[first:last],
        sentences=analysis.sentences[first_sentence:end_sentence].clip(start, end),
        sentence_starts=analysis.sentence_starts[first_sentence : end_sentence + 1].clip(first, last) - first,
        sentence_packs=analysis.sentence_packs[first_sentence:end_sentence],
    )


def analyze_pairs_jointly(engine: Engine, pairs: Sequence[tuple[str, str]]) -> list[AnalysisPair]:
    """Return the analyses of `pairs`, identifying one language for both texts of an ambiguous pair.

    A short text alone may be misidentified as another language with the same script.
    """
    analyses = engine.analyze_pairs(pairs)
    ambiguous_ids = [index for index, pair in enumerate(analyses) if _may_be_same_language(*pair)]
    joint_analyses = (
        engine.analyze_texts([_TEXT_SEPARATOR.join(pairs[index]) for index in ambiguous_ids])
        if ambiguous_ids
        else []
    )
    for index, joint in zip(ambiguous_ids, joint_analyses, strict=True):
        suspect, source = pairs[index]
        analyses[index] = (
            _extract_analysis(joint, suspect, 0),
            _extract_analysis(joint, source, len(joint.text) - len(source)),
        )
    return analyses


def _may_be_same_language(suspect: Analysis, source: Analysis) -> bool:
    if (
        suspect.language == source.language
        or min(len(suspect.words), len(source.words)) > _MAX_AMBIGUOUS_WORDS
    ):
        return False
    scripts = {pack.code: set(pack.scripts) for pack in suspect.lexicon.packs if pack.code != UNDETERMINED}
    suspect_scripts, source_scripts = scripts.get(suspect.language), scripts.get(source.language)
    return not suspect_scripts or not source_scripts or not suspect_scripts.isdisjoint(source_scripts)


def _extract_analysis(joint: Analysis, text: str, offset: int) -> Analysis:
    """Return the analysis of `text`, which starts at `offset` in `joint`, with offsets relative to `text`."""
    part = slice_analysis(joint, offset, offset + len(text))
    return replace(part, text=text, words=part.words - offset, sentences=part.sentences - offset)
