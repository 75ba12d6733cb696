"""Reading of the parallel or monolingual text from which corpora and vector tables are built."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from naql.errors import UnreadableError, make_unknown_name_error
from naql.readers import find_inputs
from naql.readers.records import read_records
from naql.text.analyzer import Analyzer
from naql.train.compose import SentencePairs

type ParallelText = dict[str, list[str]]
"""A document's aligned sentences, by language."""

_SENTENCES_PER_DOCUMENT = 36
_METADATA_FIELDS = {"id"}


def read_parallel_texts(path: Path) -> list[ParallelText]:
    """Read the documents of the parallel text at `path`, which has one field per language.

    A row holds one sentence in each language or, in JSON, the list of a whole document's sentences.
    """
    rows = read_records(path, ())
    languages = [name for name in rows[0] if name not in _METADATA_FIELDS]
    documents: list[ParallelText] = []
    sentence_rows: list[list[str]] = []
    for row in rows:
        values = [row.get(language) for language in languages]
        if all(isinstance(value, str) for value in values):
            sentence_rows += [[str(value).strip() for value in values]] * all(
                str(value).strip() for value in values
            )
        elif (
            all(isinstance(value, list) for value in values)
            and len({len(row[name]) for name in languages}) == 1
        ):
            documents.append({name: [str(sentence).strip() for sentence in row[name]] for name in languages})
        else:
            reason = (
                f"line {row.line} must have a sentence, or equally long lists, for {', '.join(languages)}"
            )
            raise UnreadableError(str(path), reason)
    for offset in range(0, len(sentence_rows), _SENTENCES_PER_DOCUMENT):
        columns = zip(*sentence_rows[offset : offset + _SENTENCES_PER_DOCUMENT], strict=True)
        documents.append(dict(zip(languages, map(list, columns), strict=True)))
    return [document for document in documents if len(document[languages[0]]) > 1]


def read_parallel_documents(
    paths: Iterable[Path], suspect_field: str, source_field: str
) -> list[SentencePairs]:
    """Read the parallel texts in `paths` as pairs of their `suspect_field` and `source_field` sentences."""
    documents = [document for path in paths for document in read_parallel_texts(path)]
    for language in (suspect_field, source_field):
        for document in documents:
            if language not in document:
                raise make_unknown_name_error("field", language, document)
    return [list(zip(document[suspect_field], document[source_field], strict=True)) for document in documents]


def read_texts(paths: Iterable[Path]) -> Iterator[str]:
    """Yield the texts in `paths`: documents, directories, archives, or JSON Lines with a `text` field."""
    for path in paths:
        if path.suffix.lower() == ".jsonl":
            yield from (str(record["text"]) for record in read_records(path, ["text"]))
        else:
            yield from (item.read_document().text for item in find_inputs([path]))


def read_plain_documents(paths: Iterable[Path], analyzer: Analyzer) -> list[SentencePairs]:
    """Split the texts in `paths` into short documents in which each sentence is paired with itself.

    Duplicate sentences are dropped, since they would be reuse that the ground truth does not annotate.
    """
    texts = list(read_texts(paths))
    documents: list[SentencePairs] = []
    seen_sentences: set[str] = set()
    for analysis in analyzer.analyze_texts(texts):
        sentences = dict.fromkeys(
            " ".join(analysis.text[start:end].split()) for start, end in analysis.sentences.tolist()
        )
        new_pairs = [(sentence, sentence) for sentence in sentences if sentence not in seen_sentences]
        seen_sentences.update(sentences)
        documents += [
            new_pairs[offset : offset + _SENTENCES_PER_DOCUMENT]
            for offset in range(0, len(new_pairs), _SENTENCES_PER_DOCUMENT)
        ]
    return [document for document in documents if len(document) > 1]
