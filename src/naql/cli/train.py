"""`naql train`."""

import click

from naql.cli import LazyGroup

_SUBCOMMANDS = ("aligner", "classifier", "edits", "vectors", "frequencies")


@click.group(cls=LazyGroup, modules={name: f"train_{name}" for name in _SUBCOMMANDS})
def train_command() -> None:
    """Build a model or a table from your data."""
