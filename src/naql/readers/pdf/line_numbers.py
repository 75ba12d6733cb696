"""Remove the line numbers that manuscripts and legal documents have in the margin."""

import re
from collections import Counter
from itertools import pairwise

from naql.readers.pdf.columns import Row
from naql.readers.pdf.placeholders import OPTIONAL_SPACE

_DIGIT = re.compile(rf"[ {OPTIONAL_SPACE}]*(?:\d|$)")
_MIN_NUMBER_COUNT = 3
_MIN_GAP_EMS = 0.4
_MAX_DIGIT_COUNT = 5
_MIN_NUMBERED_FRACTION = 0.6
"""The fraction of the rows that the numbers must count. A numbered list or table counts fewer."""


def remove_line_numbers(rows: list[Row]) -> list[Row]:
    """Return a page's `rows` without a column of evenly increasing numbers beside all of the text."""
    for side in (-1, 1):
        numbers = {index: number for index, row in enumerate(rows) if (number := _find_number(row, side))}
        if len(numbers) < _MIN_NUMBER_COUNT:
            continue
        values = {index: int(_join_texts(runs)) for index, runs in numbers.items()}
        top_down = sorted(numbers, key=lambda index: -numbers[index][0][2])
        steps = Counter(values[lower] - values[upper] for upper, lower in pairwise(top_down))
        [(step, step_count)] = steps.most_common(1)
        if not 0 < step <= 10 or step_count < max(_MIN_NUMBER_COUNT - 1, len(numbers) / 2):
            continue
        # Positions increase outwards. The quartile excludes other numbers, such as the page number.
        inner_edges = sorted(min(side * runs[0][0], side * runs[-1][1]) for runs in numbers.values())
        margin = inner_edges[len(inner_edges) // 4]
        number_ids = {
            id(run)
            for runs in numbers.values()
            if max(side * runs[0][0], side * runs[-1][1]) > margin
            for run in runs
        }
        remaining = [kept for row in rows if (kept := [run for run in row if id(run) not in number_ids])]
        text_rows = [row for row in remaining if _join_texts(row)]
        protruding_count = sum(
            any(side * (run[1] if side > 0 else run[0]) > margin and _join_texts([run]) for run in row)
            for row in text_rows
        )
        baseline_count = len({round(row[0][2] / (row[0][3] or 1)) for row in text_rows})
        if (
            text_rows
            and protruding_count <= len(text_rows) / 8
            and (step_count + 1) * step >= _MIN_NUMBERED_FRACTION * baseline_count
        ):
            rows = remaining
    return rows


def _find_number(row: Row, side: int) -> Row:
    """Return the runs of a detached integer at the left (`side` -1) or right (1) end of `row`, if any."""
    if row[0][6] or not (_DIGIT.match(row[0][4]) or _DIGIT.match(row[-1][4])):
        return []
    runs = sorted((run for run in row if _join_texts([run])), key=lambda run: -side * run[0])
    length = 1
    for outer, inner in pairwise(runs[: _MAX_DIGIT_COUNT + 2]):
        if max(inner[0] - outer[1], outer[0] - inner[1]) > _MIN_GAP_EMS * inner[3]:
            break
        length += 1
    number = sorted(runs[:length])
    text = _join_texts(number)
    return number if text.isdecimal() and len(text) <= _MAX_DIGIT_COUNT else []


def _join_texts(runs: Row) -> str:
    return "".join([run[4] for run in runs]).strip(" " + OPTIONAL_SPACE)
