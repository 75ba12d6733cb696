"""`python -m naql_wordnet`, which retrains the SVM."""

from pathlib import Path

import click

from naql.plugin import NaqlError, UsageError
from naql_wordnet.features import FEATURES
from naql_wordnet.training import DEFAULT_TRAINING_FRACTION, build_instances, read_examples, train_svm


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--out", "output_path", required=True, metavar="FILE.npz", type=click.Path(dir_okay=False, path_type=Path)
)
@click.option(
    "--share",
    "training_fraction",
    default=DEFAULT_TRAINING_FRACTION,
    show_default=True,
    type=click.FloatRange(0, 1, min_open=True),
    help="Fraction of the source texts whose pairs are used for training.",
)
def train_command(corpus: Path, output_path: Path, training_fraction: float) -> None:
    """Train the SVM of feature-svm on a CORPUS in PAN's layout.

    Prints the features by descending chi-square, each with the balanced accuracy of the features up to it.
    """
    if output_path.suffix != ".npz" or not output_path.absolute().parent.is_dir():
        raise click.BadParameter(
            f"must be a .npz file in an existing directory, not {output_path}", param_hint="--out"
        )
    try:
        svm, accuracies = train_svm(build_instances(read_examples(corpus, training_fraction)))
        svm.save(output_path)
    except (NaqlError, OSError) as error:
        click.echo(f"naql: {error}", err=True)
        raise SystemExit(2 if isinstance(error, UsageError) else 1) from error
    for feature_index, accuracy in zip(svm.selected, accuracies, strict=False):
        click.echo(f"{FEATURES[feature_index]:<17} {accuracy:.4f}")
    click.echo(
        f"naql: wrote {output_path}, with {len(svm.selected)} of the {len(FEATURES)} features", err=True
    )


if __name__ == "__main__":
    train_command()
