"""`--analyzer stanza[:DIRECTORY]`: Stanza's sentence splitting, tokenization and lemmatization."""

from collections.abc import Callable

from naql.plugin import Segmenter, hookimpl, missing_extra
lazy from naql_stanza.segmenter import StanzaSegmenter


@hookimpl
def naql_analyzers() -> dict[str, Callable[[str | None], Segmenter]]:
    return {"stanza": _create_segmenter}


def _create_segmenter(model_directory: str | None) -> Segmenter:
    try:
        return StanzaSegmenter(model_directory)
    except ModuleNotFoundError:
        raise missing_extra("stanza", "--analyzer stanza") from None
