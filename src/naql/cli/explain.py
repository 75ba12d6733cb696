"""`naql explain`."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
import regex
lazy from rich.console import Console

import naql
from naql.align.match import Match
from naql.api.explain import compute_explanations
from naql.cli import options
from naql.edits.edit import Explanation
from naql.edits.methods import METHODS
from naql.errors import UsageError
from naql.text.document import Document
lazy from naql.report.side_by_side import print_explanation

FORMAT = 1
_PATH_PATTERN = regex.compile(r"^\S*$|\.[A-Za-z]\w{1,4}$|^[.~]*[/\\]")


@click.command()
@click.argument("suspect_argument", metavar="SUSPECT")
@click.argument("source_argument", metavar="SOURCE")
@click.option("--text", "as_text", is_flag=True, help="Treat SUSPECT and SOURCE as texts, never as paths.")
@click.option("--matches", "per_match", is_flag=True, help="Check the suspect first, and explain each match.")
@click.option("--method", type=click.Choice(METHODS), default="default", help="paper: Alvi et al. (2021).")
@options.as_json
@options.add_alignment_options
def explain_command(
    suspect_argument: str,
    source_argument: str,
    as_text: bool,
    per_match: bool,
    method: str,
    as_json: bool,
    **api_options: Any,
) -> None:
    """Show which words were substituted, reordered, inserted and deleted.

    SUSPECT and SOURCE are two files, or two sentences in quotation marks.
    """
    arguments = suspect_argument, source_argument
    as_text = as_text or not any(
        os.path.lexists(argument) or _PATH_PATTERN.search(argument) for argument in arguments
    )
    suspect, source = (Document(argument) if as_text else naql.read(Path(argument)) for argument in arguments)
    matches = _find_matches(suspect, source, api_options) if per_match else None
    explanations = compute_explanations(suspect, source, method, matches, **api_options)
    if as_json:
        result = {
            "format": FORMAT,
            "method": method,
            **_serialize_explanations(explanations, suspect.text, source.text),
        }
        if matches is not None:
            result["matches"] = [
                asdict(match) | _serialize_explanations([explanation], suspect.text, source.text)
                for match, explanation in zip(matches, explanations, strict=True)
            ]
        click.echo(json.dumps(result, indent=1))
        return

    console = Console(highlight=False)
    if matches == []:
        console.print("No matches.")
    for index, explanation in enumerate(explanations):
        if matches:
            console.rule(f"Match {index + 1} of {len(matches)}: {matches[index].kind}", align="left")
        print_explanation(explanation, suspect.text, source.text, console)


def _find_matches(suspect: Document, source: Document, api_options: dict[str, Any]) -> list[Match]:
    """Return the matches of `suspect` in `source`; raise `UsageError` if they are not comparable."""
    result = naql.compare(suspect, source, **api_options)
    if result.not_compared:
        raise UsageError(f"the texts were not compared: {result.not_compared[0].reason}")
    return list(result.matches)


def _serialize_explanations(explanations: list[Explanation], suspect: str, source: str) -> dict[str, Any]:
    """Return the JSON fields for `explanations`, with each edit's text from `suspect` and `source`."""
    return {
        "edits": [
            asdict(edit)
            | {
                "text": suspect[edit.start : edit.end],
                "source_text": source[edit.source_start : edit.source_end],
            }
            for explanation in explanations
            for edit in explanation.edits
        ],
        "left_out": [asdict(sentence) for explanation in explanations for sentence in explanation.left_out],
    }
