"""Language keys, which determine whether two texts can be compared."""

from collections import Counter
from typing import NamedTuple

from naql.text.analysis import Analysis
from naql.text.characters import script_of
from naql.text.lexicon import Lexicon
from naql.text.pack import UNDETERMINED

_SCRIPT_SAMPLE_WORDS = 100


class LanguageKey(NamedTuple):
    """A text's language code and, if the language has no pack, its script."""

    language: str
    script: str | None = None
    """Distinguishes languages without a pack. None if there is a pack, or if the text has no letters."""


def compute_language_key(analysis: Analysis) -> LanguageKey:
    """Return the key of `analysis`, using the most frequent script in a sample of its words."""
    if analysis.language != UNDETERMINED:
        return LanguageKey(analysis.language)
    starts = analysis.words[:: 1 + len(analysis.words) // _SCRIPT_SAMPLE_WORDS, 0]
    scripts = Counter(filter(None, (script_of(analysis.text[start]) for start in starts.tolist())))
    return LanguageKey(UNDETERMINED, max(scripts, key=scripts.__getitem__, default=None))


def is_monolingual_pair(suspect: LanguageKey, source: LanguageKey) -> bool:
    """Return whether lexical comparison suffices: the keys are equal, or one text has no letters."""
    return suspect == source or LanguageKey(UNDETERMINED) in (suspect, source)


def find_missing_vectors_reason(suspect: LanguageKey, source: LanguageKey, lexicon: Lexicon) -> str | None:
    """Return why the word vectors of `lexicon` cannot link the two languages and how to fix it, or None."""
    packs = {pack.code: pack for pack in lexicon.packs}
    spaces = [lexicon.embeddings.space(packs[key.language]) for key in (suspect, source)]
    if (
        spaces[0] is not None
        and spaces[0] == spaces[1]
        and UNDETERMINED not in (suspect.language, source.language)
    ):
        return None
    remedy = "or use --translator or --embeddings labse"
    for key, space in zip((suspect, source), spaces, strict=True):
        if key.language == UNDETERMINED:
            return (
                f"no language pack fits the text in {key.script} script; "
                f"add one with `naql new-language` and `naql train vectors`, {remedy}"
            )
        if space is None:
            return (
                f"there are no word vectors for {key.language}; add them with `naql train vectors`, {remedy}"
            )
    return (
        f"the word vectors of {suspect.language} and {source.language} lie in different spaces; "
        f"train them into one with `naql train vectors`, {remedy}"
    )
