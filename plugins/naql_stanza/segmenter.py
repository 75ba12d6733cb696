"""Run locally installed Stanza models. This module never downloads one."""

import warnings
from typing import Any

import regex
import stanza
from stanza.resources.common import DEFAULT_MODEL_DIR, load_resources_json

from naql.plugin import UsageError

_UNDETERMINED = "und"
_PROCESSORS = ("tokenize", "mwt", "pos", "lemma")
# These characters corrupt Stanza's offsets. Replacing each with one space preserves the text length.
_UNSUPPORTED_CHARACTER = regex.compile(r"(?!\n)[\p{Cc}\p{Cs}\s\ufeff]")


class StanzaSegmenter:
    def __init__(self, model_directory: str | None) -> None:
        self._model_directory = model_directory or DEFAULT_MODEL_DIR
        self._pipelines: dict[str, Any] = {_UNDETERMINED: None}

    def segment(self, text: str, language: str) -> list[list[tuple[int, int, str]]] | None:
        if language not in self._pipelines:
            self._pipelines[language] = self._load_pipeline(language)
        if (pipeline := self._pipelines[language]) is None:
            return None
        sentences = pipeline(_UNSUPPORTED_CHARACTER.sub(" ", text)).sentences
        return [
            [(token.start_char, token.end_char, _get_lemma(token)) for token in sentence.tokens]
            for sentence in sentences
        ]

    def _load_pipeline(self, language: str) -> Any:
        """Return the Stanza pipeline for `language`, or warn and return None if Stanza has no model."""
        directory = self._model_directory
        try:
            resources = load_resources_json(directory)
            code = language.lower()
            available = resources.get(resources.get(code, {}).get("alias", code), {})
            if "tokenize" not in available:
                warnings.warn(
                    f"Stanza has no model for {language!r}; using the built-in analyzer for that language",
                    stacklevel=1,
                )
                return None
            processors = [name for name in _PROCESSORS if name in available]
            return stanza.Pipeline(
                code, directory, processors=",".join(processors), download_method=None, verbose=False
            )
        except FileNotFoundError as error:
            raise UsageError(
                f"Stanza's models for {language!r} are not in {directory}; to download them, run: "
                f'python -c "import stanza; stanza.download({language!r}, {directory!r})"'
            ) from error


def _get_lemma(token: Any) -> str:
    """Return the lemma of the longest word of `token`, which may be multi-word: a noun and its article."""
    return max(token.words, key=lambda word: len(word.text)).lemma or ""
