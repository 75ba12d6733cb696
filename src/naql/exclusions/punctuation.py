"""Patterns for sentence ends, paragraph breaks and list markers, which the rules use on unanalyzed text."""

import re

import regex

_TERMINAL = r"\p{Sentence_Terminal}[\p{Pe}\p{Quotation_Mark}\p{Cf}]{0,4}+"

SENTENCE_END = regex.compile(rf"(?<!(?:^|[\s.(])\p{{L}}\p{{M}}?){_TERMINAL}(?:\s++(?!\p{{Ll}})|$)")
"""Includes the following whitespace. The full stop of an initial, or before lowercase, ends no sentence."""

CLAUSE_END = regex.compile(r" ?(?:\p{Terminal_Punctuation}|\r?\n|$)")
MATH_SYMBOL = regex.compile(r"[^\P{Sm}+|<>~]")
"""Excludes the symbols that also occur in prose and references."""

PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n")
LIST_MARKER = regex.compile(
    r"(?:[-–—•*·▪◦●○■➢✓\p{Co}\ufffd]|[\[\]][\p{L}+]{0,8}\d{1,4}\p{L}?[\[\]]|\(?\d{1,3} ?[-–.)۔](?!\d))\s*"
)

_FINAL_TERMINAL = regex.compile(rf"(?r){_TERMINAL}$")


def ends_sentence(text: str) -> bool:
    """Return whether `text` ends with a sentence terminal, apart from closing brackets and marks."""
    return bool(_FINAL_TERMINAL.match(text))
