"""Finds the sources outside the class that may contain a few short texts."""

from collections.abc import Sequence

from naql.align.engine import get_engine
from naql.align.settings import Settings
from naql.checker.document_set import DocumentSet
from naql.retrieval.sketch import build_sketches, get_sketch_settings
from naql.text.document import Document
lazy from naql.retrieval.search import search_segments
lazy from naql.retrieval.segment import build_segments

_MAX_UNSEARCHED_FILES = 16


def fetch_outside_sources(
    documents: DocumentSet, texts: Sequence[str], settings: Settings
) -> dict[int, Document]:
    """Return by id the sources that are no suspects and that may contain one of the `texts`."""
    source_ids = sorted(file_id for file_id in documents.source_file_ids if not documents.is_suspect(file_id))
    if documents.index_reader or (documents.sketches and len(source_ids) > _MAX_UNSEARCHED_FILES):
        segments = [
            *build_segments(source_ids, [documents.sketches[file_id] for file_id in source_ids]),
            *(documents.index_reader.segments if documents.index_reader else []),
        ]
        queries = build_sketches(get_engine(get_sketch_settings(settings)).analyze_texts(texts))
        excluded_ids = documents.get_indexed_copy_ids()
        hits = search_segments(queries, [[]] * len(queries), segments, excluded_ids) if segments else ()
        source_ids = sorted({source_id for hit_ids in hits for source_id in hit_ids})
    fetched = documents.fetch_documents(source_ids)
    return {source_id: fetched[source_id] for source_id in source_ids}
