"""`--embeddings fasttext:FILE`: user-supplied fastText vectors. Without FILE, trains vectors for a pack."""

from collections.abc import Callable

from naql.plugin import WordEmbeddings, hookimpl
lazy from naql_fasttext.embeddings import FastTextEmbeddings, FastTextLearner


@hookimpl
def naql_embeddings() -> dict[str, Callable[[str | None], WordEmbeddings]]:
    return {"fasttext": _create_embeddings}


def _create_embeddings(argument: str | None) -> WordEmbeddings:
    if argument:
        return FastTextEmbeddings.from_argument(argument)
    return FastTextLearner()  # type: ignore[return-value]
