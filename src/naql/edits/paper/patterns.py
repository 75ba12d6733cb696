"""The paraphrase patterns of a language, from `paraphrases.yaml` in its pack's directory."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import yaml

from naql.errors import UsageError, format_error_line
from naql.text.pack import LanguagePack

FORMAT = 1
SLOTS = ("X", "Y", "Z")
_FILE_NAME = "paraphrases.yaml"
_PERMUTATIONS = ("X Y = Y X", "X Y Z = Z Y X")
_MIN_STEM_LENGTH = 2

type Pattern = tuple[str, ...]
"""A sequence of slots and normalized words."""


@dataclass(frozen=True)
class ParaphraseRules:
    """The parsed contents of `paraphrases.yaml`, plus the built-in permutations."""

    pattern_pairs: list[tuple[Pattern, Pattern]]
    """Each suspect pattern with its source pattern."""
    endings: list[str]
    """Suffixes, longest first. Words that differ only by one of them count as identical."""

    def strip_ending(self, form: str) -> str:
        """Return `form` without the longest ending that leaves a stem of `_MIN_STEM_LENGTH` or more."""
        stems = (form.removesuffix(ending) for ending in self.endings if form.endswith(ending))
        return next((stem for stem in stems if len(stem) >= _MIN_STEM_LENGTH), form)


@lru_cache(maxsize=64)
def load_paraphrase_rules(pack: LanguagePack) -> ParaphraseRules:
    """Load the rules of `pack`. A pack without the file gets only the permutations."""
    path = pack.directory and pack.directory / _FILE_NAME
    try:
        data: dict[str, Any] = (
            yaml.load(path.read_bytes(), yaml.CSafeLoader) if path and path.exists() else {"format": FORMAT}
        )
        if data["format"] > FORMAT:
            raise UsageError(f"{path}: format {data['format']} needs a newer naql")
        pairs = [_parse_pattern_pair(rule, pack) for rule in [*_PERMUTATIONS, *data.get("patterns", ())]]
        endings = sorted(pack.normalize_words(data.get("endings", "").split()), key=len, reverse=True)
    except (OSError, yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise UsageError(f"{path} is not a valid pattern file: {format_error_line(error)}") from error
    return ParaphraseRules(list(dict.fromkeys([*pairs, *((right, left) for left, right in pairs)])), endings)


def _parse_pattern_pair(rule: str, pack: LanguagePack) -> tuple[Pattern, Pattern]:
    sides = [side.split() for side in rule.split("=")]
    slots = [sorted(word for word in side if word in SLOTS) for side in sides]
    if len(sides) != 2 or not slots[0] or not slots[0] == slots[1] == sorted(set(slots[0])):
        raise ValueError(
            f"pattern {rule!r} must have one '=' and each of its slots exactly once on each side"
        )
    left, right = (
        tuple(word if word in SLOTS else pack.normalize_words([word])[0] for word in side) for side in sides
    )
    return left, right
