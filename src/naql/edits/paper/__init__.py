"""The method of Alvi, Stevenson and Clough (2021): a filter, then reorderings, then substitutions."""

import numpy as np

from naql.align.excerpts import slice_analysis
from naql.edits.edit import REORDERING, SUBSTITUTION, Edit, Explanation, SkippedSentence, Span, sort_edits
from naql.edits.paper.patterns import load_paraphrase_rules
from naql.edits.paper.reordering import find_reorderings
from naql.edits.paper.sentences import find_closest_sentences, get_rejection_reason
from naql.edits.paper.substitution import find_substitutions
from naql.edits.word_sequence import WordSequence
from naql.text.analysis import Analysis


def explain_by_paper(suspect: Analysis, source: Analysis) -> Explanation:
    """Explain each sentence of `suspect` against the most similar sentence of `source`."""
    edits: list[Edit] = []
    rows: list[Span] = []
    skipped_sentences = []
    for (start, end), source_index in zip(
        suspect.sentences.tolist(), find_closest_sentences(suspect, source), strict=True
    ):
        source_start, source_end = (0, 0) if source_index is None else source.sentences[source_index].tolist()
        rows.append((start, end, source_start, source_end))
        suspect_sentence = slice_analysis(suspect, start, end)
        source_sentence = slice_analysis(source, source_start, source_end)
        if reason := get_rejection_reason(suspect_sentence.forms, source_sentence.forms):
            skipped_sentences.append(SkippedSentence(start, end, reason))
        else:
            edits += find_sentence_edits(suspect_sentence, source_sentence)
    return Explanation(sort_edits(edits), rows, skipped_sentences)


def find_sentence_edits(suspect: Analysis, source: Analysis) -> list[Edit]:
    """Return the reorderings and substitutions of one sentence pair, without applying the filter."""
    suspect_words, source_words = (
        WordSequence(analysis, np.arange(len(analysis.words)), analysis.forms)
        for analysis in (suspect, source)
    )
    reorderings = find_reorderings(
        suspect_words, source_words, load_paraphrase_rules(suspect.lexicon.packs[suspect.sentence_packs[0]])
    )
    return [
        Edit(
            kind,
            *suspect_words.get_char_span(start, end),
            *source_words.get_char_span(source_start, source_end),
        )
        for kind, spans in (
            (REORDERING, reorderings),
            (SUBSTITUTION, find_substitutions(suspect_words, source_words, reorderings)),
        )
        for start, end, source_start, source_end in spans
    ]
