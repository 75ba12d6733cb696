"""Validates and writes the output files of `naql check`, and keeps them from overwriting an input."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from naql.errors import UsageError
from naql.readers import Input, find_inputs
from naql.readers.platforms import count_common_prefix, split_path
from naql.report.model import Report
from naql.report.page.shell import HTML_PREFIX
from naql.report.pdf import PDF_TITLE, require_pdf_support
from naql.report.spreadsheet import CSV_PREFIX
from naql.results.model import Result
from naql.storage.saving import make_write_error, write_atomically

_STUDENT_REPORT_SUFFIX = ".similarity.html"
_MAX_NAME_BYTES = 200
_RESERVED_CHARACTERS = re.compile(r'[\x00-\x1f\ud800-\udfff<>:"/\\|?*]|^\.')


@dataclass(frozen=True)
class Outputs:
    """The values of `--report`, `--csv` and `--student-reports`."""

    report_path: Path | None
    csv_path: Path | None
    student_directory: Path | None

    def validate_paths(self) -> None:
        """Raise `UsageError` unless every output can be written, so that a long run fails early."""
        paths = [path for path in (self.report_path, self.csv_path, self.student_directory) if path]
        if len({path.resolve() for path in paths}) < len(paths):
            raise UsageError(f"{paths[0]}: --report, --csv and --student-reports must be different files")
        for path in self._list_file_paths():
            if path.exists() and not path.is_file():
                raise UsageError(f"{path} is not a regular file; choose another output path")
            _validate_directory(path, path.resolve().parent)
        if directory := self.student_directory:
            if directory.exists() and not directory.is_dir():
                raise UsageError(f"{directory} is not a directory; choose another path for --student-reports")
            _validate_directory(
                directory, next(filter(Path.exists, (directory, *directory.resolve().parents)))
            )
        if self._is_pdf():
            require_pdf_support()

    def exclude_from_inputs(self, input_paths: Iterable[str]) -> list[str | Input]:
        """Return the inputs at `input_paths`, without a previous run's reports at the output paths.

        Raise `UsageError` if an output path is any other input.
        """
        existing_outputs = [output for output in self._list_file_paths() if output.exists()]
        if self.student_directory:
            existing_outputs += filter(
                _is_naql_report, self.student_directory.glob(f"*{_STUDENT_REPORT_SUFFIX}")
            )
        outputs_by_identity = {
            file.identity: output for output in existing_outputs for file in find_inputs([output])
        }
        if not outputs_by_identity:
            return list(input_paths)
        inputs: list[str | Input] = []
        for path in input_paths:
            files = find_inputs([path])
            for output in (
                outputs_by_identity[file.identity] for file in files if file.identity in outputs_by_identity
            ):
                if not Path(path).is_dir() or not _is_naql_report(output):
                    raise UsageError(
                        f"{output} is one of the inputs and would be overwritten; choose another output path"
                    )
            inputs += [file for file in files if file.identity not in outputs_by_identity]
        return inputs

    def write_files(self, report: Report) -> list[Path]:
        """Write the outputs of `report`, and return their paths."""
        if self.csv_path:
            write_atomically(self.csv_path, report.to_csv(), private=True)
        if self.report_path:
            write_atomically(
                self.report_path, report.to_pdf() if self._is_pdf() else report.to_html(), private=True
            )
        if not self.student_directory:
            return self._list_file_paths()
        _write_student_reports(report, self.student_directory)
        return [*self._list_file_paths(), self.student_directory]

    def _list_file_paths(self) -> list[Path]:
        return [path for path in (self.report_path, self.csv_path) if path]

    def _is_pdf(self) -> bool:
        return self.report_path is not None and self.report_path.suffix.lower() == ".pdf"


def _validate_directory(output_path: Path, directory: Path) -> None:
    if not directory.is_dir():
        raise UsageError(f"{output_path}: directory {output_path.parent} does not exist")
    if not os.access(directory, os.W_OK):
        raise UsageError(f"{output_path}: directory {directory} is not writable")


def _write_student_reports(report: Report, directory: Path) -> None:
    html_by_path = report.to_student_reports()
    results = [result for result in report.documents if result.path in html_by_path]
    output_paths = [directory / name for name in _name_student_reports(results)]
    for path in output_paths:
        if path.is_symlink() or (path.exists() and not _is_naql_report(path)):
            raise UsageError(
                f"{path} is not a naql report and would be overwritten; choose another directory"
            )
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise make_write_error(directory, error) from error
    for result, path in zip(results, output_paths, strict=True):
        write_atomically(path, html_by_path[result.path], private=True)


def _name_student_reports(results: Sequence[Result]) -> list[str]:
    """Return a file name for each of `results`, distinct even on a case-insensitive file system."""
    components = [split_path(result.path) or ("document",) for result in results]
    depth = count_common_prefix(parts[:-1] for parts in components)
    names: dict[str, str] = {}
    for result, parts in zip(results, components, strict=True):
        label = " - ".join((result.author, parts[-1]) if result.author else parts[depth:])
        label = unicodedata.normalize("NFC", _RESERVED_CHARACTERS.sub("_", label))
        name = stem = label.encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
        count = 1
        while name.casefold() in names:
            count += 1
            name = f"{stem} ({count})"
        names[name.casefold()] = name + _STUDENT_REPORT_SUFFIX
    return list(names.values())


def _is_naql_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        prefix = stream.read(1000)
    is_pdf_report = prefix.startswith(b"%PDF-") and f"/Title ({PDF_TITLE})".encode() in prefix
    return is_pdf_report or prefix.startswith((HTML_PREFIX.encode(), CSV_PREFIX.encode()))
