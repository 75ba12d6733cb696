"""`naql train aligner`."""

from pathlib import Path

import click

from naql.cli import options, print_message
lazy from naql.registry.packs import load_available_packs
lazy from naql.train.aligner.corpus import read_independent_corpus, read_training_corpus
lazy from naql.train.aligner.job import train_aligner


@click.command()
@click.argument(
    "corpora", metavar="CORPUS...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
@click.option(
    "--out", required=True, metavar="DIR", type=click.Path(path_type=Path), help="The output directory."
)
@click.option(
    "--independent",
    metavar="DIR",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Texts without reuse, with one subdirectory for each subject.",
)
@click.option(
    "--embeddings", metavar="NAME[:ARGUMENT]", help="A sentence encoder to fit the model to as well."
)
@options.data
@options.packs
def train_aligner_command(
    corpora: tuple[Path, ...],
    out: Path,
    independent: tuple[Path, ...],
    embeddings: str | None,
    data: str | None,
    packs: tuple[str, ...],
) -> None:
    """Fit the default pipeline's model to your corpora.

    A CORPUS is a directory in PAN's layout, a JSON Lines or CSV file of labelled pairs
    (suspect, source, label), one of subjects (essays, passages), or one of parallel text
    (a field for each language).
    """
    training_corpora = [read_training_corpus(path, Path(data or ".")) for path in corpora]
    training_corpora += map(read_independent_corpus, independent)
    with options.show_progress_bar() as progress:
        pipeline_path = train_aligner(
            training_corpora, out, load_available_packs(packs), progress, embeddings
        )
    print_message(f"to use the model, pass --pipeline {pipeline_path}")
