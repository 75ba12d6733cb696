"""`--translator table:FILE`: precomputed translations."""

from naql.plugin import hookimpl
lazy from naql_table.table import TranslationTable


@hookimpl
def naql_translators() -> dict[str, type]:
    return {"table": TranslationTable}
