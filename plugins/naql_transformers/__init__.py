"""`--translator transformers:MODEL`: a Hugging Face translation model."""

from naql.plugin import hookimpl
lazy from naql_transformers.model import TranslationModel


@hookimpl
def naql_translators() -> dict[str, type]:
    return {"transformers": TranslationModel}
