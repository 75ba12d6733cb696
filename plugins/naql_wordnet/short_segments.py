"""The paper's segment filter (section 3.3)."""

from dataclasses import dataclass

from naql.plugin import Batch, Spans


@dataclass(frozen=True)
class DropShortSegments:
    characters: int = 145
    """The minimum segment length in the suspect."""
    source_characters: int = 250
    """The minimum segment length in the source."""

    def filter(self, batch: Batch, seeds: Spans, passages: Spans) -> Spans:
        start, end = batch.texts.compute_character_spans(passages.start, passages.end)
        source_start, source_end = batch.texts.compute_character_spans(
            passages.source_start, passages.source_end
        )
        return passages[
            (end - start >= self.characters) & (source_end - source_start >= self.source_characters)
        ]
