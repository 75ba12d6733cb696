"""Masks the boilerplate of a check's documents before they are searched or aligned.

Unmasked, an assignment's question makes every two essays a candidate pair, and a match that starts in it
grows over the students' own sentences.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain

from naql.align.engine import get_engine
from naql.align.settings import Settings
from naql.exclusions.boilerplate import BoilerplateModel, FoundBoilerplate, mask_boilerplate
from naql.parallel.base import Executor, ProgressCallback, run_tasks
from naql.readers.items import split_into_tasks
from naql.results.model import Boilerplate, PromptPassage
from naql.text.document import Document


class BoilerplateMasks:
    """The boilerplate that `model` finds in the documents added so far, by document id."""

    def __init__(
        self,
        model: BoilerplateModel,
        settings: Settings,
        executor: Executor,
        progress: ProgressCallback | None,
    ) -> None:
        self._model, self._settings, self._executor, self._progress = model, settings, executor, progress
        self._prompt_ids: dict[int, set[int]] = {}
        self.intervals: dict[int, list[Boilerplate]] = {}
        """Has no key for a document without boilerplate."""

    def mask_documents(self, documents: Mapping[int, Document]) -> dict[int, str]:
        """Add those `documents` that are new, and return the masked text of each of them."""
        if not self._model.is_empty:
            new_ids = [document_id for document_id in documents if document_id not in self._prompt_ids]
            tasks = split_into_tasks([documents[document_id] for document_id in new_ids])
            find_batch = partial(_find_in_batch, self._settings, self._model)
            outputs = run_tasks(self._executor, find_batch, tasks, self._progress, "Finding given text")
            for document_id, found in zip(new_ids, chain.from_iterable(outputs), strict=True):
                self._prompt_ids[document_id] = found.prompt_ids
                if found.intervals:
                    self.intervals[document_id] = found.intervals
        return {
            document_id: mask_boilerplate(document.text, self.intervals.get(document_id, ()))
            for document_id, document in documents.items()
        }

    def describe_prompt(self, suspect_ids: Sequence[int]) -> list[PromptPassage]:
        """Return the passages of the prompt that any of `suspect_ids` restates."""
        counts = Counter(
            passage_id for suspect_id in suspect_ids for passage_id in self._prompt_ids.get(suspect_id, ())
        )
        ranked_ids = sorted(counts, key=lambda index: (-counts[index], index))
        return [PromptPassage(self._model.prompt[index], counts[index]) for index in ranked_ids]


def _find_in_batch(
    settings: Settings, model: BoilerplateModel, documents: Sequence[Document]
) -> list[FoundBoilerplate]:
    analyses = get_engine(settings).analyze_texts([document.text for document in documents])
    return list(map(model.find_boilerplate, analyses))
