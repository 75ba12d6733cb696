"""Look up sentences in the output of `naql corpus sentences`, with translations added externally."""

import unicodedata
import zlib
from collections.abc import Sequence
from pathlib import Path

from naql.plugin import UnreadableError, UsageError, read_records

_HINT = "`naql corpus sentences` lists those to translate"


class TranslationTable:
    cached = False

    def __init__(self, argument: str | None) -> None:
        if not argument:
            raise UsageError("the translation file path is missing; pass --translator table:FILE")
        self._path = Path(argument).expanduser()
        if not self._path.exists():
            raise UsageError(f"{self._path}: no such file")
        self._tables: dict[tuple[str, str], dict[str, str]] = {}
        for row in read_records(self._path, ["from", "to", "text"]):
            source, target, text, translation = row["from"], row["to"], row["text"], row.get("translation")
            if translation is None or not str(translation).strip():
                continue
            if not all(isinstance(value, str) for value in (source, target, text, translation)):
                raise UnreadableError(
                    argument, f"line {row.line}: from, to, text and translation must be text"
                )
            table = self._tables.setdefault((source.strip().lower(), target.strip().lower()), {})
            table[_make_key(text)] = translation
        if not self._tables:
            raise UnreadableError(argument, "no row has a `translation`")
        self.version = f"{zlib.crc32(ascii(self._tables).encode()):08x}"

    def obstacle(self, source: str, target: str) -> str | None:
        if (source, target) in self._tables:
            return None
        return f"{self._path} has no translations from {source} to {target}; {_HINT}"

    def translate(self, sentences: Sequence[str], source: str, target: str) -> list[str]:
        table = self._tables[source, target]
        # Skipping untranslated sentences would report them as original.
        if missing := [sentence for sentence in sentences if _make_key(sentence) not in table]:
            reason = f"sentences have no translation to {target}, such as {missing[-1][:60]!r}; {_HINT}"
            raise UnreadableError(str(self._path), reason)
        return [table[_make_key(sentence)] for sentence in sentences]


def _make_key(sentence: str) -> str:
    return unicodedata.normalize("NFC", " ".join(sentence.split()))
