"""Separate two columns that were drawn row by row across the gutter, as OCR and some converters do."""

from itertools import pairwise

from naql.readers.pdf.content import GlyphRun

_MIN_ROWS = 5
_MIN_COLUMN_EMS = 10
"""A narrower column belongs to a table, whose rows must stay intact."""

type Row = list[GlyphRun]


def split_columns(rows: list[Row], is_rtl: bool) -> list[Row]:
    """Split the `rows` that share a gutter, and order the halves by column, the right first if `is_rtl`."""
    gutters = [_find_gutter(row) for row in rows]
    ordered_rows: list[Row] = []
    start = 0
    while start < len(rows):
        stop, common_gutter = start + 1, gutters[start]
        gutter_row_count = 1
        while common_gutter and stop < len(rows):
            gutter = gutters[stop]
            if (
                gutter
                and min(gutter[1], common_gutter[1]) - max(gutter[0], common_gutter[0]) > rows[stop][0][3] / 2
            ):
                common_gutter = (max(gutter[0], common_gutter[0]), min(gutter[1], common_gutter[1]))
                gutter_row_count += 1
            elif any(run[0] < sum(common_gutter) / 2 < run[1] for run in rows[stop]):
                break
            stop += 1
        if common_gutter and gutter_row_count >= max(_MIN_ROWS, (stop - start) / 3):
            for is_right_column in (is_rtl, not is_rtl):
                halves = (
                    [run for run in row if (run[0] > sum(common_gutter) / 2) == is_right_column]
                    for row in rows[start:stop]
                )
                ordered_rows += filter(None, halves)
            start = stop
        else:
            ordered_rows.append(rows[start])
            start += 1
    return ordered_rows


def _find_gutter(row: Row) -> tuple[float, float] | None:
    """Return the edges of the only wide gap in `row`, if it has a full column of text on both sides."""
    font_size = row[0][3]
    gaps = [(before[1], after[0]) for before, after in pairwise(row) if after[0] - before[1] > font_size]
    if len(gaps) != 1:
        return None
    return (
        gaps[0]
        if min(gaps[0][0] - row[0][0], row[-1][1] - gaps[0][1]) > _MIN_COLUMN_EMS * font_size
        else None
    )
