"""Applies the exclusion rules to matches: marks them, splits them, and realigns their neighbours."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

from naql.align.engine import get_engine
from naql.align.match import Match
from naql.align.settings import Settings
from naql.exclusions.rules import SOURCE, ExclusionRules
from naql.exclusions.splitting import (
    ExcludedInterval,
    PartlyExcludedMatch,
    SubMatch,
    split_matches,
)
from naql.numeric.intervals import Interval
from naql.results.model import Boilerplate, sort_matches
from naql.retrieval.loading import LoadedDocument
from naql.text.conventions import merge_conventions
from naql.text.document import Document
from naql.text.pack import LanguagePack
lazy from naql.exclusions.keywords import load_keywords
lazy from naql.exclusions.quotation_marks import has_quotation_marks
lazy from naql.exclusions.quotations import find_source_quotations
lazy from naql.exclusions.realignment import realign_matches
lazy from naql.exclusions.structure import SuspectStructure

type _Decision = str | PartlyExcludedMatch | None
"""None if a match counts, the reason if all of it is excluded, or else the input for splitting it."""

_MAX_OVERHANG_WORDS = 3
"""A match that extends at most this many words beyond an excluded interval is excluded whole."""


def apply_exclusions(
    matches_by_suspect: Mapping[int, list[Match]],
    suspects: Mapping[int, LoadedDocument],
    documents_by_path: Mapping[str, Document],
    rules: ExclusionRules,
    boilerplate: Mapping[int, list[Boilerplate]],
    settings: Settings,
) -> dict[int, list[Match]]:
    """Return `matches_by_suspect` with `excluded`, `cited` and `quoted` set, and matches split.

    The result has the same keys, although a list may become empty. `suspects` maps those keys to their
    documents. `documents_by_path` holds exactly the readable suspects and the matched sources.
    """
    if not matches_by_suspect:
        return {}
    engine, suspect_ids = get_engine(settings), sorted(matches_by_suspect)
    texts = {suspect_id: suspects[suspect_id].document.text for suspect_id in suspect_ids}
    evaluator = _RuleEvaluator(rules, documents_by_path, tuple(engine.analyzer.packs))
    structures = {
        suspect_id: evaluator.find_structure(suspects[suspect_id], matches_by_suspect[suspect_id])
        for suspect_id in suspect_ids
    }
    decisions_by_suspect: dict[int, list[_Decision]] = {}
    for suspect_id, structure in structures.items():
        matches, intervals = matches_by_suspect[suspect_id], boilerplate.get(suspect_id, [])
        if any(decisions := list(evaluator.iter_decisions(texts[suspect_id], structure, intervals, matches))):
            decisions_by_suspect[suspect_id] = decisions

    partly_excluded = list(
        dict.fromkeys(
            decision
            for decisions in decisions_by_suspect.values()
            for decision in decisions
            if isinstance(decision, PartlyExcludedMatch)
        )
    )
    sub_matches = dict(zip(partly_excluded, split_matches(partly_excluded, engine), strict=True))
    marked = {
        suspect_id: list(_apply_decisions(matches_by_suspect[suspect_id], decisions, sub_matches))
        for suspect_id, decisions in decisions_by_suspect.items()
    }
    realigned = realign_matches(marked, texts, documents_by_path, settings) if marked else {}
    return {
        suspect_id: structures[suspect_id].mark_attributions(
            sort_matches(realigned[suspect_id]) if suspect_id in realigned else matches
        )
        for suspect_id, matches in matches_by_suspect.items()
    }


class _RuleEvaluator:
    """Decides which parts of each match the rules exclude."""

    def __init__(
        self,
        rules: ExclusionRules,
        documents_by_path: Mapping[str, Document],
        packs: tuple[LanguagePack, ...],
    ) -> None:
        self._rules, self._packs = rules, packs
        self._documents_by_path = documents_by_path
        self._is_source_excluded = cache(rules.is_source_excluded)
        # A source may be in any language, so the quotation marks of all packs apply to it.
        self._source_conventions = merge_conventions(packs)

    def find_structure(self, suspect: LoadedDocument, matches: list[Match]) -> SuspectStructure:
        pack = next((pack for pack in self._packs if pack.code == suspect.language), self._packs[0])
        return SuspectStructure(suspect.document, matches, load_keywords(pack, self._packs), self._rules.keep)

    def iter_decisions(
        self, text: str, structure: SuspectStructure, boilerplate: list[Boilerplate], matches: list[Match]
    ) -> Iterator[_Decision]:
        """Yield a decision for each of the `matches` of the suspect `text`."""
        boilerplate_intervals = [(interval.start, interval.end, interval.reason) for interval in boilerplate]

        @cache
        def inspect_passage(
            start: int, end: int
        ) -> tuple[str | None, tuple[ExcludedInterval, ...], tuple[Interval, ...]]:
            """Return the reason to exclude the whole passage, its excluded intervals and its quotations."""
            intervals = tuple(
                (interval_start - start, interval_end - start, reason)
                for interval_start, interval_end, reason in (
                    *structure.find_excluded_sections(start, end),
                    *boilerplate_intervals,
                )
                if interval_start < end and start < interval_end
            )
            quotations = _shift_intervals(structure.find_excluded_quotations(start, end), start)
            reason = _find_whole_passage_reason(text[start:end], intervals) if intervals else None
            return reason, intervals, quotations

        for match in matches:
            reason, intervals, quotations = inspect_passage(match.start, match.end)
            if self._is_source_excluded(match.source):
                yield SOURCE
            elif reason or not (intervals or quotations):
                yield reason
            else:
                yield self._build_partly_excluded_match(text, match, intervals, quotations)

    def _build_partly_excluded_match(
        self,
        suspect_text: str,
        match: Match,
        excluded_intervals: tuple[ExcludedInterval, ...],
        quotations: tuple[Interval, ...],
    ) -> PartlyExcludedMatch:
        source, start, end = self._documents_by_path[match.source], match.source_start, match.source_end
        source_passage = source.text[start:end]
        source_quotations = (
            find_source_quotations(source, start, end, self._source_conventions) if quotations else []
        )
        return PartlyExcludedMatch(
            suspect_text[match.start : match.end],
            source_passage,
            match.kind,
            excluded_intervals,
            quotations,
            _shift_intervals(source_quotations, start),
            bool(
                source_quotations
                or has_quotation_marks(source_passage, self._source_conventions.quotation_marks)
            ),
        )


def _apply_decisions(
    matches: list[Match], decisions: list[_Decision], sub_matches: dict[PartlyExcludedMatch, list[SubMatch]]
) -> Iterator[Match]:
    for match, decision in zip(matches, decisions, strict=True):
        if isinstance(decision, PartlyExcludedMatch):
            yield from (sub_match.to_match(match) for sub_match in sub_matches[decision])
        else:
            yield replace(match, excluded=decision) if decision else match


def _find_whole_passage_reason(passage: str, intervals: tuple[ExcludedInterval, ...]) -> str | None:
    """Return the reason of the last of `intervals` if that interval covers nearly all of `passage`."""
    start, end, reason = intervals[-1]
    overhang = f"{passage[: max(start, 0)]} {passage[end:]}"
    has_few_words = len(overhang.split(None, _MAX_OVERHANG_WORDS)) <= _MAX_OVERHANG_WORDS
    return reason if has_few_words and 4 * len(overhang) < len(passage) else None


def _shift_intervals(intervals: list[Interval], origin: int) -> tuple[Interval, ...]:
    """Return `intervals` relative to the offset `origin`."""
    return tuple((start - origin, end - origin) for start, end in intervals)
