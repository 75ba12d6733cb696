"""Open WordNet from NLTK's data directories."""

import io
from typing import Any

from nltk.corpus import LazyCorpusLoader, WordNetCorpusReader

from naql.plugin import UsageError


class InMemoryWordNetReader(WordNetCorpusReader):  # type: ignore[misc]
    def open(self, file: str) -> io.TextIOWrapper:
        """Read `file` into memory, because forked workers would share the offset of an open file."""
        with self.root.join(file).open() as stream:
            return io.TextIOWrapper(io.BytesIO(stream.read()), "utf-8")

    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the version map: only multilingual wordnets use it, and it takes half of the load time."""

    def find_base_forms(self, word: str, part_of_speech: str) -> list[str]:
        return self._morphy(word, part_of_speech)


def open_wordnet() -> Any:
    wordnet = LazyCorpusLoader("wordnet", InMemoryWordNetReader, omw_reader=False)
    hint = "run: python -m nltk.downloader wordnet"
    try:
        wordnet.ensure_loaded()
    except LookupError as error:
        raise UsageError(f"feature-svm needs WordNet's data; {hint}") from error
    except Exception as error:
        reason = " ".join(str(error).split())
        raise UsageError(f"WordNet's data cannot be read ({reason}); {hint}") from error
    return wordnet
