"""`--translator dictionary:FILE`: a user-supplied word list."""

from naql.plugin import hookimpl
lazy from naql_dictionary.files import WordListFiles


@hookimpl
def naql_translators() -> dict[str, type]:
    return {"dictionary": WordListFiles}
