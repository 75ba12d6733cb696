"""Markdown table output for the benchmarks."""

from collections.abc import Iterable, Sequence


def print_table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Print `header` and `rows` as a Markdown table, flushing each row as soon as it is produced."""
    print(f"\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
