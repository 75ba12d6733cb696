"""`naql corpus`."""

import click

from naql.cli import LazyGroup


@click.group(cls=LazyGroup, modules={name: f"corpus_{name}" for name in ("list", "compose", "sentences")})
def corpus_command() -> None:
    """List, generate and prepare corpora for `naql eval`."""
