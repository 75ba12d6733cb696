"""The HTML page that shows the worst errors in context."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from naql.evaluate.results import Evaluation, Example, ExampleText, Ranges

_CONTEXT_CHARACTERS = 250
_MAX_SEGMENT_CHARACTERS = 1600
_CSS_CLASSES = {(True, True): "found", (True, False): "missed", (False, True): "false", (False, False): ""}
"""Keyed by `(is_reused, is_detected)`."""


def render_errors_page(evaluations: Sequence[Evaluation]) -> str:
    """Return a self-contained HTML page with the examples of `evaluations`."""
    template = (Path(__file__).parent / "errors.html").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    results = [(evaluation, _group_examples(evaluation)) for evaluation in evaluations]
    return environment.from_string(template).render(results=results, iter_segments=_iter_segments)


def _group_examples(evaluation: Evaluation) -> dict[str, list[Example]]:
    sections: dict[str, list[Example]] = {}
    for example in evaluation.scores.iter_examples():
        sections.setdefault(example.section, []).append(example)
    return sections


def _iter_segments(side: ExampleText) -> Iterator[tuple[str, str]]:
    """Yield the CSS classes and text of each segment around `side.focus`, split at every range boundary."""
    window_start = max(side.focus[0] - _CONTEXT_CHARACTERS, 0)
    window_end = min(side.focus[1] + _CONTEXT_CHARACTERS, len(side.text))
    offsets = {
        offset
        for interval in [side.focus, *(side.true_ranges or ()), *side.detected_ranges]
        for offset in interval
    }
    for start, end in pairwise(
        sorted(
            {window_start, window_end, *(offset for offset in offsets if window_start < offset < window_end)}
        )
    ):
        is_detected = _contains_offset(side.detected_ranges, start)
        css_class = _CSS_CLASSES[
            is_detected if side.true_ranges is None else _contains_offset(side.true_ranges, start),
            is_detected,
        ]
        text = side.text[start:end]
        if len(text) > _MAX_SEGMENT_CHARACTERS:
            half = _MAX_SEGMENT_CHARACTERS // 2
            text = f"{text[:half]} [… {len(text) - 2 * half:,} characters …] {text[-half:]}"
        yield css_class if _contains_offset([side.focus], start) else f"{css_class} context", text


def _contains_offset(ranges: Ranges, offset: int) -> bool:
    return any(start <= offset < end for start, end in ranges)
