"""The spelling and stemming steps that a pack declares. Each processes a batch, one word per line."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
import regex
import Stemmer

from naql.errors import UsageError, format_error_line
from naql.numeric.arrays import mark_run_starts
from naql.text.hashing import to_code_points

_MAX_REPLACE_CALLS = 40
_CODE_BITS = 21
_MAY_COMPOSE = regex.compile(r"[\P{NFC_Quick_Check=Yes}\P{Canonical_Combining_Class=0}]")


@dataclass(frozen=True)
class SpellingRules:
    """Applies the `fold` replacements and then the `rewrite` patterns, each in order."""

    fold: Mapping[str, str] = field(default_factory=dict)
    rewrite: Sequence[tuple[str, str]] = ()

    def __call__(self, lines: str) -> str:
        for old, new in self.fold.items():
            lines = lines.replace(old, new)
        line_break_count = lines.count("\n") if self.rewrite else 0
        for old, new in self.rewrite:
            try:
                lines = regex.sub(old, new, lines, flags=regex.MULTILINE)
            except (regex.error, IndexError) as error:
                raise UsageError(
                    f"a pack's rewrite rule {[old, new]} is invalid: {format_error_line(error)}"
                ) from error
        if self.rewrite and lines.count("\n") != line_break_count:
            raise UsageError(
                "a pack's rewrite rule adds or removes a line break, which is the word separator"
            )
        return lines


def make_character_transform(map_character: Callable[[str], str]) -> Callable[[str], str]:
    """Return a string transform that calls `map_character` once per distinct character.

    `map_character` must be idempotent.
    """
    map_character = lru_cache(1 << 16)(map_character)

    def transform_lines(lines: str) -> str:
        present = map(chr, np.flatnonzero(np.bincount(to_code_points(lines))).tolist())
        fold = {old: new for old in present if old != "\n" and (new := map_character(old)) != old}
        # On a long string, a few `str.replace` calls are many times faster than one `str.translate`.
        return (
            SpellingRules(fold)(lines)
            if len(fold) <= _MAX_REPLACE_CALLS
            else lines.translate(str.maketrans(fold))
        )

    return transform_lines


def normalize_nfc(lines: str) -> str:
    """Return `lines` in NFC. Only lines that need it go to unicodedata, which is slow on vowel signs."""
    if lines.isascii():
        return lines
    codes = to_code_points("\n" + lines)
    may_compose = np.bincount(codes) > 0
    present = np.flatnonzero(may_compose)
    may_compose[present] = [bool(_MAY_COMPOSE.match(chr(code))) for code in present.tolist()]
    offsets = np.flatnonzero(may_compose.take(codes))
    pairs = codes[offsets - 1].astype(np.int64) << _CODE_BITS | codes[offsets]
    sorted_pairs = np.sort(pairs)
    unnormalized_pairs = list(
        filter(_needs_normalization, sorted_pairs[mark_run_starts(sorted_pairs)].tolist())
    )
    if not unnormalized_pairs:
        return lines
    chunks, cursor = [], 0
    for offset in (offsets[np.isin(pairs, unnormalized_pairs)] - 1).tolist():
        if offset >= cursor:
            start, end = lines.rfind("\n", 0, offset) + 1, lines.find("\n", offset) % (len(lines) + 1)
            chunks += [lines[cursor:start], unicodedata.normalize("NFC", lines[start:end])]
            cursor = end
    return "".join([*chunks, lines[cursor:]])


@lru_cache(1 << 16)
def _needs_normalization(pair: int) -> bool:
    """Return whether NFC may change the two code points packed in `pair`.

    Two combining marks always count, because the second may compose with an earlier character.
    """
    characters = "".join(map(chr, divmod(pair, 1 << _CODE_BITS)))
    return not unicodedata.is_normalized("NFC", characters) or all(map(unicodedata.combining, characters))


@dataclass(frozen=True)
class AffixStemmer:
    """Applies spelling rules, runs Snowball, strips suffixes and truncates to a prefix, in that order."""

    spelling_rules: SpellingRules = field(default_factory=SpellingRules)
    snowball: str | None = None
    suffixes: Sequence[str] = ()
    """Stripped repeatedly, the longest first."""
    shortest: int = 3
    """The minimum stem length that stripping a suffix may leave."""
    prefix: int | None = None

    def __call__(self, forms: list[str]) -> list[str]:
        lines = self.spelling_rules("\n".join(forms))
        if self.snowball:
            lines = "\n".join(Stemmer.Stemmer(self.snowball, 0).stemWords(lines.split("\n")))
        if self.suffixes:
            # In the reversed string every suffix follows a line break, which is fast to search for.
            lines = self._reversed_suffix_pattern.sub("\n", f"{lines}\n"[::-1])[:0:-1]
        stems = lines.split("\n")[: len(forms)]
        return [stem[: self.prefix] for stem in stems] if self.prefix else stems

    @cached_property
    def _reversed_suffix_pattern(self) -> re.Pattern[str]:
        alternatives = _build_trie_pattern(suffix[::-1] for suffix in self.suffixes)
        return re.compile(rf"\n(?:{alternatives}(?=.{{{self.shortest}}}))++")


def _build_trie_pattern(strings: Iterable[str]) -> str:
    """Return a regex for any of `strings` that prefers the longest and factors out common prefixes."""
    tails_by_head: dict[str, list[str]] = {}
    for string in strings:
        tails_by_head.setdefault(string[:1], []).append(string[1:])
    branches = [re.escape(head) + _build_trie_pattern(tails) for head, tails in tails_by_head.items() if head]
    branches += [""] * ("" in tails_by_head)
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
