"""The three stage protocols. A stage's parameters are the arguments of its constructor."""

from typing import Protocol, runtime_checkable

from naql.align.batch import Batch
from naql.align.spans import Spans


@runtime_checkable
class Seeder(Protocol):
    """A seed stage. It may set `crosses_languages = True` to declare that it can link two languages."""

    def seed(self, batch: Batch) -> Spans:
        """Return short ranges of each suspect in `batch`, paired with similar ranges of its source."""


@runtime_checkable
class Merger(Protocol):
    """A merge stage."""

    def merge(self, batch: Batch, seeds: Spans, passages: Spans) -> Spans:
        """Return `passages`, merged or resized. The first merge stage receives `seeds` as `passages`."""


@runtime_checkable
class Filter(Protocol):
    """A filter stage. It may set `calibrated_scores = True` to declare that its scores are probabilities.

    A check against many sources applies its significance threshold only to a pipeline with such a stage.
    """

    def filter(self, batch: Batch, seeds: Spans, passages: Spans) -> Spans:
        """Return the `passages` to report, with their scores."""
