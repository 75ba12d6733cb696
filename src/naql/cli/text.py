"""`naql text`."""

import json
from dataclasses import asdict
from typing import Any

import click

from naql.cli import options, print_message
from naql.readers import Document, find_inputs
from naql.readers.progress import track_ocr_progress
lazy from naql.api.text import analyze
lazy from naql.text.flags import collect_flags


@click.command()
@click.argument("file")
@options.add_analysis_options
@options.as_json
def text_command(file: str, as_json: bool, **api_options: Any) -> None:
    """Print the text that naql extracts from a file.

    Every offset that naql reports counts the characters of this text. With --json: also its language,
    sentences, words, flags and pages.
    """
    first_input, *extra_inputs = find_inputs([file])
    if extra_inputs:
        raise click.UsageError(
            f"{file} contains {len(extra_inputs) + 1} files; pass one of them, such as {first_input.path}"
        )
    with options.show_progress_bar() as progress, track_ocr_progress(progress):
        document = first_input.read_document()
    if as_json:
        click.echo(json.dumps(_serialize_document(document, api_options), ensure_ascii=False))
        return
    # Write bytes, so that no platform translates the line endings.
    click.echo(document.text.encode("utf-8", "replace"), nl=not document.text.endswith("\n"))
    for note in document.notes:
        print_message(f"{document.path}: {note}")
    if document.flags:
        print_message(f"{document.path}: has hidden text; --json shows where")


def _serialize_document(document: Document, api_options: dict[str, Any]) -> dict[str, Any]:
    """Analyze `document` with `api_options`, and return the JSON object to print."""
    analysis = analyze(document, **api_options)
    flags = collect_flags(document, analysis)
    return {
        "format": 1,
        "path": document.path,
        "language": analysis.language,
        "text": document.text,
        "sentences": analysis.sentences.tolist(),
        "words": analysis.words.tolist(),
        "flags": list(map(asdict, flags)),
        "page_starts": document.page_starts,
        "ocr_spans": document.ocr_spans,
        "notes": document.notes,
    }
