"""`naql train classifier`."""

from pathlib import Path
from typing import Any

import click

from naql.api.classify import train_classifier
from naql.classifier.features import DEFAULT, FEATURE_SETS
from naql.cli import options, print_message
from naql.errors import UsageError


@click.command()
@click.argument("pairs", type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The output model file."
)
@click.option(
    "--features",
    type=click.Choice(FEATURE_SETS),
    default=DEFAULT,
    help="comparison: no style or topic features. containment-lcs: those two measures, in a random forest.",
)
@click.option("--cross-validate", is_flag=True, help="Measure accuracy too, in five folds grouped by source.")
@options.add_analysis_options
@options.embeddings
@options.translator
@options.jobs
def train_classifier_command(pairs: Path, out: Path, **api_options: Any) -> None:
    """Train a model for `naql classify`.

    PAIRS is a JSON Lines or CSV file with the fields suspect, source and label.
    """
    if out.exists() and pairs.exists() and out.samefile(pairs):
        raise UsageError(f"{out} is the training data; choose another --out")
    if not out.parent.is_dir():
        raise UsageError(f"{out} cannot be written: directory {out.parent} does not exist")
    with options.show_progress_bar() as progress:
        model = train_classifier(pairs, log=print_message, progress=progress, **api_options)
    model.save(out)
    print_message(f"wrote {out}")
