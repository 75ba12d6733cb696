"""Read word lists. Each line has a word or phrase, a tab, and its senses."""

import csv
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from naql.plugin import UnreadableError, UsageError, WordList, read_text

_SENSE_SEPARATOR = re.compile(r"[,;|،؛]")
_PARENTHETICAL = re.compile(r"\([^()\t\n]*\)")
_LINE_SAMPLE_SIZE = 200


class WordListFiles:
    """The word lists in one file, or in all `.tsv` files of a directory."""

    def __init__(self, argument: str | None) -> None:
        if not argument:
            raise UsageError("the word list path is missing; pass --translator dictionary:FILE")
        path = Path(argument).expanduser()
        files = sorted(path.glob("[!.]*.[tT][sS][vV]")) if path.is_dir() else [path]
        if not path.exists() or not files:
            raise UsageError(f"{path}: no such word list file, or directory with .tsv files")
        self._texts = {str(file): read_text(file) for file in files}

    @property
    def version(self) -> str:
        return f"{zlib.crc32(''.join(self._texts.values()).encode(errors='replace')):08x}"

    def word_lists(self) -> list[WordList]:
        return [_parse_word_list(path, text) for path, text in self._texts.items()]


def _parse_word_list(path: str, text: str) -> WordList:
    left: list[str] = []
    right: list[str] = []
    for line_number, cells in _iter_rows(path, _PARENTHETICAL.sub("", text)):
        # Single-column lines before the first entry are allowed, as a title.
        if len(cells) == 1 and left:
            raise UnreadableError(
                path, f"line {line_number} has one column; put a tab between a word and its senses"
            )
        for word in _SENSE_SEPARATOR.split(cells[0]):
            for sense in _SENSE_SEPARATOR.split(",".join(cell for cell in cells[1:] if not _is_weight(cell))):
                if word.strip() and sense.strip():
                    left.append(word)
                    right.append(sense)
    if not left:
        raise UnreadableError(path, "no line has a word, a tab and its senses")
    return WordList(left, right)


def _iter_rows(path: str, text: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and cells of each line of `text`, except blank lines and comments."""
    lines = [
        (line_number, line)
        for line_number, line in enumerate(text.split("\n"), 1)
        if line.strip()[:1] not in "#"
    ]
    sample = [line for _, line in lines[:_LINE_SAMPLE_SIZE]]
    delimiter = next(
        (candidate for candidate in "\t;,|" if 2 * sum(candidate in line for line in sample) > len(sample)),
        "\t",
    )
    for line_number, line in lines:
        try:
            # Parse each line separately, so that an unbalanced quote cannot consume the following lines.
            yield (
                line_number,
                next(csv.reader([line], delimiter=delimiter))
                if '"' in line and line.count('"') % 2 == 0
                else line.split(delimiter),
            )
        except csv.Error as error:
            raise UnreadableError(path, f"line {line_number} is not a word and its senses") from error


def _is_weight(cell: str) -> bool:
    return cell.isascii() and cell.replace(".", "").replace(",", "").strip().isdigit()
