"""Builds the boilerplate model of a check, with the prompt that its suspects restate."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from naql.align.engine import get_engine
from naql.align.match import Match
from naql.align.settings import Settings
from naql.align.significance import compute_significance_threshold
from naql.checker.document_set import DocumentSet
from naql.checker.outside_sources import fetch_outside_sources
from naql.exclusions.boilerplate import BoilerplateModel, mask_boilerplate, mask_intervals
from naql.exclusions.prompt_inference import MIN_CLASS_SIZE, infer_prompt, sample_texts
from naql.exclusions.rules import COMMON, ExclusionRules
from naql.parallel.alignment import align_pairs
from naql.parallel.base import Executor
from naql.results.clusters import is_evidence

_MIN_EARLIER_ESSAYS = 6
"""A passage that this many indexed documents have is the prompt of an earlier class, not a source's text."""

_MIN_REMAINDER_WORDS = 5


def build_boilerplate_model(
    documents: DocumentSet, rules: ExclusionRules, settings: Settings, executor: Executor
) -> BoilerplateModel:
    """Return the model of the templates of `rules`, and of the prompt that the suspects restate."""
    templates, texts = [template.text for template in rules.templates], documents.join_texts_by_author()
    engine = get_engine(settings)
    model = BoilerplateModel(templates, [], engine)
    if COMMON in rules.keep or len(texts) < MIN_CLASS_SIZE:
        return model
    sample = engine.analyze_texts(sample_texts(texts))
    if templates:
        sample = engine.analyze_texts(
            [mask_boilerplate(item.text, model.find_boilerplate(item).intervals) for item in sample]
        )
    if not (prompt := infer_prompt(sample)):
        return model
    prompt = list(_drop_source_text(prompt, documents, rules, settings, executor))
    return BoilerplateModel(templates, prompt, get_engine(settings))


def _drop_source_text(
    passages: Sequence[str],
    documents: DocumentSet,
    rules: ExclusionRules,
    settings: Settings,
    executor: Executor,
) -> Iterator[str]:
    """Yield the parts of `passages` that no source outside the class has. Text from a source is reuse."""
    sources = {
        source_id: source.text
        for source_id, source in fetch_outside_sources(documents, passages, settings).items()
        if not rules.is_source_excluded(source.path)
    }
    texts = dict(enumerate(passages, len(documents.files)))
    pairs, threshold = product(texts, sources), compute_significance_threshold(documents.source_count)
    named_matches: dict[int, list[Match]] = defaultdict(list)
    indexed_matches: dict[int, list[list[Match]]] = defaultdict(list)
    for (text_id, source_id), matches in align_pairs(
        texts | sources, pairs, threshold, settings, executor, None
    ):
        if source_id >= 0:
            named_matches[text_id] += filter(is_evidence, matches)
        elif matches:
            indexed_matches[text_id].append(list(filter(is_evidence, matches)))
    for text_id, text in texts.items():
        matches = named_matches[text_id]
        if len(indexed_matches[text_id]) < _MIN_EARLIER_ESSAYS:
            matches += [match for source_matches in indexed_matches[text_id] for match in source_matches]
        parts = mask_intervals(text, ((match.start, match.end) for match in matches)).split("\n")
        yield from (
            part.strip() for part in parts if not matches or len(part.split()) >= _MIN_REMAINDER_WORDS
        )
