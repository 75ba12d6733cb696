"""Renders an explanation for the terminal, as two colored columns."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from naql.edits.edit import DELETION, INSERTION, KINDS, REORDERING, SUBSTITUTION, Edit, Explanation
from naql.report.formatting import sanitize_line

_STYLES = {
    SUBSTITUTION: "bold yellow",
    REORDERING: "cyan underline",
    INSERTION: "bold green",
    DELETION: "red strike",
}
_MAX_UNFILTERED_ROWS = 12
_MAX_EXCERPT_LENGTH = 60
_CONTROLS_TO_SPACES = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029], " ")

type _Highlights = list[tuple[int, int, str]]
"""Sorted `(start, end, edit kind)` tuples."""


def print_explanation(explanation: Explanation, suspect: str, source: str, console: Console) -> None:
    """Print `source` next to `suspect`, then list the edits, so that no information depends on color.

    Rows without edits are omitted if `explanation` has more than `_MAX_UNFILTERED_ROWS` rows.
    """
    edits = explanation.edits
    suspect_highlights = sorted((edit.start, edit.end, edit.kind) for edit in edits if edit.kind != DELETION)
    source_highlights = sorted(
        (edit.source_start, edit.source_end, edit.kind) for edit in edits if edit.kind != INSERTION
    )
    skip_reasons = {sentence.start: sentence.reason for sentence in explanation.left_out}
    table = Table(box=box.SIMPLE_HEAD, expand=True, show_edge=False, pad_edge=False, leading=1)
    for header in ("Source", "Suspect"):
        table.add_column(header, ratio=1, overflow="fold")
    for start, end, source_start, source_end in explanation.rows:
        source_cell = _render_cell(source, source_start, source_end, source_highlights)
        suspect_cell = _render_cell(suspect, start, end, suspect_highlights)
        if len(explanation.rows) <= _MAX_UNFILTERED_ROWS or source_cell.spans or suspect_cell.spans:
            if start in skip_reasons:
                suspect_cell.append(f"\nFiltered out: {skip_reasons[start]}.", "dim")
            table.add_row(source_cell, suspect_cell)
    console.print(table)
    lines = [
        Text.assemble((edit.kind, _STYLES[edit.kind]), _format_edit(edit, suspect, source)) for edit in edits
    ]
    totals = _format_totals(edits, len(skip_reasons), len(explanation.rows) - table.row_count)
    console.print(Text("\n").join([Text(), *lines, Text(totals, "bold")]), soft_wrap=True)


def _render_cell(text: str, start: int, end: int, highlights: _Highlights) -> Text:
    cell = Text(text[start:end].translate(_CONTROLS_TO_SPACES))
    first_index = bisect_right(highlights, start, key=lambda highlight: highlight[1])
    for edit_start, edit_end, kind in highlights[first_index : bisect_left(highlights, (end,))]:
        cell.stylize(_STYLES[kind], max(edit_start - start, 0), edit_end - start)
    return cell


def _format_edit(edit: Edit, suspect: str, source: str) -> str:
    """Return the `source` and `suspect` text of `edit`, padded to line up after the name of its kind."""
    sides = source[edit.source_start : edit.source_end], suspect[edit.start : edit.end]
    excerpts = dict.fromkeys(_truncate_middle(sanitize_line(text)) for text in sides if text)
    return " " * (len(SUBSTITUTION) + 2 - len(edit.kind)) + " → ".join(excerpts)


def _truncate_middle(text: str) -> str:
    half_length = _MAX_EXCERPT_LENGTH // 2
    return text if len(text) <= _MAX_EXCERPT_LENGTH else f"{text[:half_length]} … {text[-half_length:]}"


def _format_totals(edits: Sequence[Edit], skipped_count: int, hidden_row_count: int) -> str:
    counts = Counter(edit.kind for edit in edits)
    totals = ", ".join(f"{counts[kind]} {kind}{'s' * (counts[kind] > 1)}" for kind in KINDS if counts[kind])
    line = totals or "No edits found"
    if skipped_count:
        line += f"; sentences filtered out: {skipped_count}"
    if hidden_row_count:
        line += f"; rows without edits, not shown: {hidden_row_count}"
    return line + "."
