"""The text files of a pack: its stopwords and its word frequencies."""

import re
from collections.abc import Mapping
from itertools import groupby, repeat
from pathlib import Path

from naql.errors import UsageError, format_error_line

_ZIPF = re.compile(r"[0-9](?:\.[0-9]+)?")


def read_words(path: Path) -> list[str]:
    """Return the whitespace-separated words in the file at `path`."""
    return " ".join(_read_data_lines(path)).split()


def read_frequencies(path: Path) -> dict[str, float]:
    """Return the Zipf value of each form in the frequencies.txt at `path`."""
    table: dict[str, float] = {}
    for line in _read_data_lines(path):
        zipf, *forms = line.split()
        if not _ZIPF.fullmatch(zipf):
            raise UsageError(f"{path}: a line must start with a Zipf value such as 4.2, not {zipf!r}")
        table.update(zip(forms, repeat(float(zipf))))
    return table


def format_frequencies(zipfs: Mapping[str, float], credit: str = "") -> str:
    """Return the content of a frequencies.txt for `zipfs`, with `credit` in its header comment."""
    credit = " ".join(credit.split())
    ranked = sorted((-round(zipf, 1), form) for form, zipf in zipfs.items())
    lines = [f"# Each line is a Zipf value and the normalized words that have it. {credit}".rstrip()]
    for negated, rows in groupby(ranked, key=lambda row: row[0]):
        lines.append(" ".join([f"{-negated:.1f}", *(form for _, form in rows)]))
    return "\n".join(lines) + "\n"


def _read_data_lines(path: Path) -> list[str]:
    """Return the lines of `path` without blank lines and comments; none if the file does not exist."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n") if path.exists() else []
    except (OSError, UnicodeError) as error:
        raise UsageError(f"{path} cannot be read as UTF-8 text: {format_error_line(error)}") from error
    return [line for line in lines if line.strip() and not line.startswith("#")]
