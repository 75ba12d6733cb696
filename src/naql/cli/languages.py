"""`naql languages`."""

import json

import click
lazy from rich.console import Console
lazy from rich.table import Table

from naql.cli import options
from naql.registry.packs import load_available_packs
from naql.text.vectors import PackVectors


@click.command()
@options.packs
@options.as_json
def languages_command(packs: tuple[str, ...], as_json: bool) -> None:
    """List the language packs."""
    rows = [
        {
            "code": pack.code,
            "name": pack.name,
            "version": pack.version,
            "scripts": list(pack.scripts),
            "stopwords": len(pack.stopwords),
            "frequencies": len(pack.frequencies),
            "vectors": PackVectors().space(pack) is not None,
            "folder": pack.directory and str(pack.directory),
        }
        for pack in load_available_packs(packs)
    ]
    if as_json:
        click.echo(json.dumps(rows, ensure_ascii=False, indent=2))
        return
    columns = ("code", "name", "version", "scripts", "stopwords", "frequencies", "vectors")
    table = Table(*map(str.title, columns), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(_format_cell(row[column]) for column in columns))
    Console(markup=False, emoji=False, highlight=False).print(table)


def _format_cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) if isinstance(value, list) else str(value)
