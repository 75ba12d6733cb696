"""`naql score`."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from naql.api.score import DEFAULT_THRESHOLD, ResemblanceTable, Scores, resemblance_table, score
from naql.cli import EXIT_UNREADABLE_INPUT, options, print_message
from naql.errors import UsageError
from naql.readers import find_inputs
lazy from naql.report.formatting import sanitize_line

FORMAT = 1
_COLUMNS_PER_BLOCK = 12


@click.command()
@click.argument("suspect")
@click.argument("source")
@click.option(
    "-n",
    "--n",
    type=click.IntRange(1),
    default=3,
    show_default=True,
    metavar="N",
    help="The length of an n-gram.",
)
@click.option("--characters", is_flag=True, help="Use n-grams of characters, not of words.")
@click.option(
    "--own-script", is_flag=True, help="Ignore numbers, and words in other scripts than the text's."
)
@click.option(
    "--threshold",
    default=DEFAULT_THRESHOLD,
    show_default=True,
    help="The minimum resemblance that counts as plagiarized.",
)
@options.as_json
@options.add_analysis_options
@options.jobs
def score_command(
    suspect: str, source: str, characters: bool, as_json: bool, jobs: int | None, **api_options: Any
) -> None:
    """Measure resemblance, containment and the longest common subsequence.

    If SUSPECT or SOURCE is a directory or a ZIP, print the resemblance of every pair of files.
    """
    paths = Path(suspect), Path(source)
    if all(
        not path.is_dir() and [file.path for file in find_inputs([path])] == [str(path)] for path in paths
    ):
        scores = score(*paths, characters=characters, **api_options)
        click.echo(_format_json(scores) if as_json else _format_summary(scores, api_options["threshold"]))
        return
    if characters:
        raise UsageError("--characters takes two files; directories and ZIP archives are compared by words")
    with options.show_progress_bar() as progress:
        table = resemblance_table(*paths, jobs=jobs, progress=progress, **api_options)
    click.echo(
        _format_json(table) if as_json else _format_matrix(table, api_options["n"], api_options["threshold"])
    )
    for unreadable in table.unreadable:
        print_message(f"{unreadable.path}: {unreadable.reason}")
    if table.unreadable:
        sys.exit(EXIT_UNREADABLE_INPUT)


def _format_json(result: Scores | ResemblanceTable) -> str:
    return json.dumps(
        {"format": FORMAT, **vars(result)}, default=vars, indent=1 if isinstance(result, Scores) else None
    )


def _format_summary(scores: Scores, threshold: float) -> str:
    ngram_label = f"{scores.unit[:-1]} {scores.n}-grams"
    by_n = ", ".join(f"{value:.4f} (n = {n})" for n, value in scores.paper.by_n.items())
    threshold_result = "plagiarized" if scores.paper.plagiarized else "not plagiarized"
    return (
        f"resemblance  {scores.resemblance:.4f}  {ngram_label} in both texts, of those in either\n"
        f"containment  {scores.containment:.4f}  the suspect's {ngram_label} that the source has\n"
        f"lcs          {scores.lcs:.4f}  the suspect's words in the longest common subsequence\n\n"
        f"resemblance within sentences: {by_n}\n"
        f"verdict on the whole text, at a threshold of {threshold:g}: {threshold_result}\n"
        f"{scores.signature}"
    )


def _format_matrix(table: ResemblanceTable, n: int, threshold: float) -> str:
    """Return `table` as a matrix per n-gram size. In the matrix for `n`, `*` marks cells at `threshold`."""
    names = list(map(sanitize_line, table.suspects))
    lines = [
        "Sources:",
        *(f"{index:>6}  {sanitize_line(path)}" for index, path in enumerate(table.sources, 1)),
    ]
    for size in table.verdicts[0][0].by_n if table.suspects and table.sources else ():
        lines += [
            "",
            f"Resemblance for n = {size}" + f" (* plagiarized: {threshold:g} or more)" * (size == n),
        ]
        for start in range(0, len(table.sources), _COLUMNS_PER_BLOCK):
            columns = range(start, min(start + _COLUMNS_PER_BLOCK, len(table.sources)))
            lines.append("".join(f"{column + 1:>6} " for column in columns).rstrip())
            for name, row in zip(names, table.verdicts, strict=True):
                cells = (
                    "     – "
                    if table.sources[column] == name
                    else f"{row[column].by_n[size]:6.3f}" + " *"[size == n and row[column].plagiarized]
                    for column in columns
                )
                lines.append(f"{''.join(cells)} {name}")
    return "\n".join([*lines, "", table.signature])
