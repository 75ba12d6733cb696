"""Reads and analyzes many files in parallel."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from naql.align.engine import get_engine
from naql.align.language_keys import LanguageKey, compute_language_key
from naql.align.settings import Settings
from naql.errors import UnreadableError
from naql.parallel.base import Executor, ProgressCallback, run_tasks
from naql.readers.items import Item, inline_file_contents, read_item, split_into_tasks
from naql.readers.progress import track_ocr_progress
from naql.retrieval.sketch import Sketch, build_sketches
from naql.text.analysis import Analysis
from naql.text.document import Document
from naql.text.flags import collect_flags


@dataclass(frozen=True, eq=False)
class LoadedDocument:
    """A document with its flags, and the results of its analysis that are valid in any process."""

    document: Document
    language_key: LanguageKey
    sketch: Sketch | None

    @property
    def language(self) -> str:
        return self.language_key.language


def load_documents(
    items: Sequence[Item],
    settings: Settings,
    executor: Executor,
    progress: ProgressCallback | None,
    with_sketches: bool = False,
) -> list[LoadedDocument | UnreadableError]:
    """Read and analyze `items`, and return a document or an error for each, in order."""
    load_batch, tasks = partial(_load_batch, settings, with_sketches), split_into_tasks(items)
    with track_ocr_progress(progress):
        return list(
            chain.from_iterable(
                run_tasks(executor, load_batch, tasks, progress, "Reading", inline_file_contents)
            )
        )


def read_and_analyze(
    settings: Settings, items: Sequence[Item], with_sketches: bool
) -> Iterator[tuple[Document, Analysis, Sketch | None] | UnreadableError]:
    """Yield `(document, analysis, sketch)` or an error for each of the `items`, analyzed as one batch."""
    engine, documents = get_engine(settings), list(map(read_item, items))
    analyses = engine.analyze_texts(
        [document.text for document in documents if isinstance(document, Document)]
    )
    analyzed = zip(
        analyses, build_sketches(analyses) if with_sketches else [None] * len(analyses), strict=True
    )
    for document in documents:
        yield (document, *next(analyzed)) if isinstance(document, Document) else document


def _load_batch(
    settings: Settings, with_sketches: bool, items: Sequence[Item]
) -> list[LoadedDocument | UnreadableError]:
    return [
        result if isinstance(result, UnreadableError) else _build_loaded_document(*result)
        for result in read_and_analyze(settings, items, with_sketches)
    ]


def _build_loaded_document(document: Document, analysis: Analysis, sketch: Sketch | None) -> LoadedDocument:
    flags = collect_flags(document, analysis)
    return LoadedDocument(replace(document, flags=tuple(flags)), compute_language_key(analysis), sketch)
