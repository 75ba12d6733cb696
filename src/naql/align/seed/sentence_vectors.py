"""Sentence embeddings of chunks."""

import numpy as np

from naql.align.batch import Batch
from naql.align.seed.chunks import split_into_chunks
from naql.numeric.arrays import Floats
from naql.text.embeddings import Vectors


def rescale_cosines(cosines: Floats) -> Floats:
    """Return the signed squares of an encoder's `cosines`, which are on the scale of word overlaps."""
    return cosines * np.abs(cosines)


def embed_chunks(batch: Batch) -> Vectors:
    """Return one vector per chunk of `batch`, from `batch.sentence_embeddings`."""
    assert batch.sentence_embeddings
    chunks, texts = batch.derived(split_into_chunks), batch.texts
    starts, ends = texts.compute_character_spans(chunks.starts[:-1], chunks.starts[1:])
    analyses = np.repeat(np.array(texts.analyses, object), np.diff(chunks.text_bounds))
    spans = zip(analyses, starts.tolist(), ends.tolist(), strict=True)
    sentences = [" ".join(analysis.text[start:end].split()) for analysis, start, end in spans]
    return batch.sentence_embeddings.embed_sentences(sentences)
