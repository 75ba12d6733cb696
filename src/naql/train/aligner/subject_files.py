"""Parses the rows of a subjects file. docs/accuracy.md describes the format."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from naql.errors import UsageError
from naql.evaluate.pan_files import read_pan_text
from naql.readers.records import Record, read_records
from naql.train.aligner.subjects import Passage, Subject


def parse_subjects(records: Sequence[Record], path: Path, data_directory: Path) -> list[Subject]:
    """Parse `records`, the rows of `path`. A `source_file` is relative to `data_directory`."""
    read_rows = cache(lambda name: read_records(data_directory / name, ("text",)))

    def read_source(row: Record) -> str:
        if "source_row" in row:
            return read_rows(row["source_file"])[row["source_row"]]["text"]
        return read_pan_text(str(data_directory / row["source_file"]))

    subjects = []
    for row in records:
        try:
            subjects.append(_parse_subject(row, read_source))
        except (LookupError, TypeError) as error:
            raise UsageError(
                f"{path}: line {row.line} needs `essays`, a list of texts, and `passages`, a list of objects "
                "with `rewrite` and either `source` or ascending `start` and `end` offsets into `source_file`"
            ) from error
    return subjects


def _parse_subject(row: Record, read_source: Callable[[Record], str]) -> Subject:
    if "source_file" in row:
        passages = tuple(_slice_source(read_source(row), row["passages"]))
    else:
        passages = tuple(Passage(**passage) for passage in row["passages"])
    essays = row["essays"]
    if not (isinstance(essays, list) and essays and passages):
        raise TypeError
    if not all(isinstance(text, str) for text in chain(essays, *passages)):
        raise TypeError
    return Subject(str(row.get("family", "")), tuple(essays), passages)


def _slice_source(source: str, entries: Sequence[dict[str, Any]]) -> Iterator[Passage]:
    """Yield all of `source` as passages: those of `entries`, and the text between them with no rewrite."""
    offset = 0
    for entry in entries:
        fields = dict(entry)
        start, end = fields.pop("start"), fields.pop("end")
        if not offset <= start < end <= len(source):
            raise IndexError
        if skipped := source[offset:start].strip():
            yield Passage(skipped, "")
        yield Passage(source[start:end], **fields)
        offset = end
    if skipped := source[offset:].strip():
        yield Passage(skipped, "")
