"""`naql corpus list`."""

from pathlib import Path

import click

from naql.cli import options
from naql.evaluate.manifests import find_builtin_manifests, read_manifest


@click.command()
@options.data
def corpus_list_command(data: str | None) -> None:
    """List the corpora that `naql eval` accepts by name."""
    for manifest in map(read_manifest, find_builtin_manifests().values()):
        path = Path(data or "") / manifest.path
        click.echo(f"{click.style(manifest.name, bold=True)}: {manifest.description}")
        click.echo(f"    {'found at' if path.exists() else 'not at'} {path}")
        for key in ("origin", "url", "licence"):
            if value := getattr(manifest, key):
                click.echo(f"    {key}: {value}")
