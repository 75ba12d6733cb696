"""`--embeddings labse[:MODEL]`: sentence embeddings in one vector space for 109 languages."""

from collections.abc import Callable

from naql.plugin import SentenceEmbeddings, hookimpl
lazy from naql_labse.model import DEFAULT_MODEL_NAME, SentenceModel


@hookimpl
def naql_embeddings() -> dict[str, Callable[[str | None], SentenceEmbeddings]]:
    return {"labse": _create_embeddings}


def _create_embeddings(model_name: str | None) -> SentenceEmbeddings:
    return SentenceModel(model_name or DEFAULT_MODEL_NAME)
