"""Finds and masks boilerplate: the text of a template, and the prompt that is inferred from a class."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from naql.align.engine import Engine
from naql.exclusions.rules import COMMON, TEMPLATE
from naql.exclusions.word_masks import find_true_runs, to_character_interval
from naql.numeric.intervals import Interval, merge_intervals
from naql.results.model import Boilerplate
from naql.text.analysis import Analysis
lazy from naql.exclusions.prompt import PromptMatcher
lazy from naql.exclusions.template import TemplateMatcher


class FoundBoilerplate(NamedTuple):
    intervals: list[Boilerplate]
    prompt_ids: set[int]
    """The indices of the prompt's passages that the text restates."""


class BoilerplateModel:
    """The `templates` and the `prompt` passages of one check. It is picklable."""

    def __init__(self, templates: Sequence[str], prompt: Sequence[str], engine: Engine) -> None:
        self.prompt = prompt
        self.is_empty = not (templates or prompt)
        self._template_matcher = TemplateMatcher(engine.analyze_texts(templates)) if templates else None
        self._prompt_matcher = PromptMatcher(engine.analyze_texts(prompt)) if prompt else None

    def find_boilerplate(self, analysis: Analysis) -> FoundBoilerplate:
        """Return the boilerplate of `analysis`. A template takes precedence over the prompt."""
        is_template, is_prompt = np.zeros((2, len(analysis.words)), bool)
        prompt_ids: set[int] = set()
        if self._template_matcher:
            for start, end in self._template_matcher.find_passages(analysis):
                is_template[start:end] = True
        if self._prompt_matcher:
            for (start, end), passage_ids in self._prompt_matcher.find_restatements(analysis):
                is_prompt[start:end] = True
                prompt_ids.update(passage_ids)
        intervals = [
            Boilerplate(*to_character_interval(analysis, start, end), reason)
            for reason, word_mask in ((TEMPLATE, is_template), (COMMON, is_prompt & ~is_template))
            for start, end in find_true_runs(word_mask)
        ]
        return FoundBoilerplate(sorted(intervals, key=lambda interval: interval.start), prompt_ids)


def mask_intervals(text: str, intervals: Iterable[Interval]) -> str:
    """Return `text` with line breaks over `intervals`, so that offsets stay valid and sentences end there."""
    parts, offset = [], 0
    for start, end in merge_intervals(intervals):
        parts += [text[offset:start], "\n" * len(text[start:end])]
        offset = end
    return "".join([*parts, text[offset:]])


def mask_boilerplate(text: str, boilerplate: Iterable[Boilerplate]) -> str:
    return mask_intervals(text, ((interval.start, interval.end) for interval in boilerplate))
