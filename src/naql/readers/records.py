"""Tolerant parsers for auxiliary input files: lists, delimited tables and JSON Lines.

Invalid input raises `UnreadableError` with the path and, where there is one, the line number.
"""

import csv
import io
import json
import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from naql.errors import UnreadableError
from naql.readers import limits
from naql.readers.disk import read_file_bytes
from naql.readers.plain import decode_text

_DELIMITERS = "\t,;|"
_HEADER_SEARCH_ROWS = 10
_CODE_FENCE = re.compile(r"\A```\w*$|^```$(?=\s*\Z)", re.MULTILINE)
_COMMENT = re.compile(r"^(?:#|//).*", re.MULTILINE)
_JSON_START = re.compile(r"\s*+(?:(?:#|//).*+\s*+)*+[{\[]")


class Record(dict[str, Any]):
    """A row's values by field name."""

    line: int = 0
    """The line number at which the row starts, for callers' error messages."""


def read_text(path: str | os.PathLike[str]) -> str:
    """Return the text at `path`, in any common encoding, with no byte order mark and `\\n` line endings."""
    name = os.fspath(path)
    text = decode_text(read_file_bytes(name, allow_pipes=True), name)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_records(path: str | os.PathLike[str], required_fields: Sequence[str]) -> list[Record]:
    """Return the rows of the JSON Lines, JSON array, CSV or TSV file at `path`, whatever its suffix.

    Every row must have `required_fields`. Field names are stripped and lowercased. Table values are
    strings; JSON values keep their types.
    """
    name, text = os.fspath(path), read_text(path)
    text = _CODE_FENCE.sub("", text)
    if _JSON_START.match(text):
        rows = _parse_json_rows(_COMMENT.sub("", text), name)
    else:
        rows = _parse_table_rows(text, name, required_fields)
    records = []
    for line, values in rows:
        record = Record({_normalize_field_name(field): value for field, value in values.items()})
        record.line = line
        if missing_fields := [field for field in required_fields if record.get(field) is None]:
            raise UnreadableError(name, f"line {line} has no {' or '.join(map(repr, missing_fields))}")
        records.append(record)
    if not records:
        raise UnreadableError(name, "the file has no rows of data")
    return records


def _parse_json_rows(text: str, path: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the line number and the values of every JSON object in `text`."""
    decoder = json.JSONDecoder(strict=False)
    offset, line = 0, 1
    while offset < len(text):
        # Skipping brackets and commas makes a JSON array parse like JSON Lines.
        end = offset + 1
        if text[offset] == "{":
            try:
                values, end = decoder.raw_decode(text, offset)
            except json.JSONDecodeError as error:
                raise UnreadableError(path, f"line {line} is not valid JSON: {error.msg.lower()}") from error
            except RecursionError as error:
                raise UnreadableError(path, f"line {line} is nested too deeply") from error
            yield line, values
        elif not text[offset].isspace() and text[offset] not in "[],\ufeff":
            raise UnreadableError(path, f"line {line} is not a JSON object")
        offset, line = end, line + text.count("\n", offset, end)


def _parse_table_rows(
    text: str, path: str, required_fields: Sequence[str]
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the line number and the values of every row below the header of the table `text`."""
    if not text.strip():
        return
    csv.field_size_limit(limits.MAX_FILE_BYTES)
    delimiter, header_line, fields = _find_header(text, path, required_fields)
    if duplicate_fields := [field for field in required_fields if fields.count(field) > 1]:
        raise UnreadableError(path, f"line {header_line} names the column {duplicate_fields[0]!r} twice")
    try:
        rows = list(_parse_csv(text, path, delimiter, strict=True))
    except UnreadableError:
        if delimiter != "\t":
            raise
        # Spreadsheets quote TSV cells; most other programs write quotes as literal characters.
        rows = list(_parse_csv(text, path, delimiter, quoting=csv.QUOTE_NONE))
    for line, cells in rows:
        if line <= header_line or list(map(_normalize_field_name, cells)) == fields:
            continue
        if any(cell.strip() for cell in cells[len(fields) :]):
            remedy = f"put double quotes around a value that holds {delimiter!r}"
            raise UnreadableError(path, f"line {line} has more values than the header has columns; {remedy}")
        yield line, {field: cell.strip() for field, cell in zip(fields, cells, strict=False) if field}


def _find_header(text: str, path: str, required_fields: Sequence[str]) -> tuple[str, int, list[str]]:
    """Return the delimiter, line number and field names of the first row that has all `required_fields`."""
    candidates = [
        (delimiter, line, list(map(_normalize_field_name, cells)))
        for delimiter in _DELIMITERS
        for line, cells in islice(_parse_csv(text, path, delimiter), _HEADER_SEARCH_ROWS)
    ]
    header = max(candidates, key=lambda row: (len(set(required_fields) & set(row[2])), -row[1], len(row[2])))
    if missing_fields := [field for field in required_fields if field not in header[2]]:
        missing, expected = " or ".join(map(repr, missing_fields)), ", ".join(required_fields)
        raise UnreadableError(
            path, f"line {header[1]} has no column {missing}; the header must name {expected}"
        )
    return header


def _parse_csv(text: str, path: str, delimiter: str, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the cells of every non-blank row in `text`."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, **dialect)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise UnreadableError(path, f"line {line} has a stray or unclosed double quote") from error


def _normalize_field_name(name: str) -> str:
    return name.strip().strip("\ufeff").lower()
