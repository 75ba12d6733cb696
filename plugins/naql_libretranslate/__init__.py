"""`--translator libretranslate:URL`: a LibreTranslate server."""

from naql.plugin import hookimpl
lazy from naql_libretranslate.client import LibreTranslate


@hookimpl
def naql_translators() -> dict[str, type]:
    return {"libretranslate": LibreTranslate}
