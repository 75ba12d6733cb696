"""`naql corpus sentences`."""

import json
import sys
from typing import Any

import click

from naql.cli import EXIT_UNREADABLE_INPUT, options, print_message
from naql.evaluate.sentences import list_sentences_to_translate


@click.command()
@click.argument("paths", metavar="CORPUS...", nargs=-1, required=True)
@click.option("--to", metavar="CODE", help="The target language. CORPUS may then be any file or directory.")
@options.data
@options.add_analysis_options
def corpus_sentences_command(**api_options: Any) -> None:
    """Print the sentences to translate, as JSON Lines.

    Fill in each line's `translation` with any system, and use the file as --translator table:FILE.
    """
    result = list_sentences_to_translate(**api_options)
    for source, target, text in result.sentences:
        row = {"from": source, "to": target, "text": text, "translation": None}
        click.echo(json.dumps(row, ensure_ascii=False))
    for problem in result.problems:
        print_message(problem)
    print_message(f"sentences to translate: {len(result.sentences)}")
    if result.problems:
        sys.exit(EXIT_UNREADABLE_INPUT)
