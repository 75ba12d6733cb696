"""Synthesis of long document pairs with known reuse, from documents that have no text in common."""

from collections.abc import Sequence
from random import Random

from naql.train.compose import Example, Segment, SentencePairs, assemble_example

ALL_REUSED, PASSAGES, LONG_SUSPECT, LONG_SOURCE, NO_REUSE = LAYOUTS = (
    "all reused",
    "passages in long texts",
    "long suspect",
    "long source",
    "no reuse",
)
MIN_DOCUMENTS = 4

_MAX_DOCUMENTS, _REUSE_INTERVAL = 36, 3
_MAX_ALL_REUSED_DOCUMENTS = 12
"""A longer text is aligned in blocks, and a single case does not identify the correct block pairs."""


def compose_long_example(documents: Sequence[SentencePairs], layout: str, random: Random) -> Example:
    """Concatenate a random sample of `documents` into an example with `layout`, one of `LAYOUTS`."""
    sampled_documents = random.sample(
        documents, random.randint(MIN_DOCUMENTS, min(len(documents), _MAX_DOCUMENTS))
    )
    if layout == ALL_REUSED:
        rows = [row for document in sampled_documents[:_MAX_ALL_REUSED_DOCUMENTS] for row in document]
        return assemble_example(
            [(suspect_sentence, 0) for suspect_sentence, _ in rows],
            [(source_sentence, 0) for _, source_sentence in rows],
            layout,
            random,
        )
    suspect_count = {LONG_SOURCE: 1, LONG_SUSPECT: len(sampled_documents) - 1}.get(
        layout, len(sampled_documents) // 2
    )
    suspect: list[list[Segment]] = [
        [(suspect_sentence, None)]
        for document in sampled_documents[:suspect_count]
        for suspect_sentence, _ in document
    ]
    source: list[list[Segment]] = []
    for case_id, document in enumerate(sampled_documents[suspect_count:]):
        is_reused = layout != NO_REUSE and not case_id % _REUSE_INTERVAL
        size = min(random.randint(2, 6), len(document)) * is_reused
        start = random.randint(0, len(document) - size)
        reused_range = range(start, start + size)
        source.append(
            [
                (source_sentence, case_id if index in reused_range else None)
                for index, (_, source_sentence) in enumerate(document)
            ]
        )
        suspect.insert(
            random.randint(0, len(suspect)), [(document[index][0], case_id) for index in reused_range]
        )
    random.shuffle(source)
    suspect_segments, source_segments = (
        [segment for segments in side for segment in segments] for side in (suspect, source)
    )
    return assemble_example(suspect_segments, source_segments, layout, random)
