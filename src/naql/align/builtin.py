"""Registers the built-in stages and pipelines."""

from pathlib import Path

from naql.registry.hooks import hookimpl
lazy from naql.align.filter.learned import LearnedFilter
lazy from naql.align.filter.overlaps import DropOverlaps
lazy from naql.align.filter.sentence_gaps import SplitAtGaps
lazy from naql.align.filter.tables import VerifyTables
lazy from naql.align.filter.verbatim import KeepVerbatim
lazy from naql.align.merge.cluster import Cluster
lazy from naql.align.merge.edges import LearnedEdges
lazy from naql.align.merge.summaries import ProposeSummaries
lazy from naql.align.rewrites.stage import ScoreWindows
lazy from naql.align.seed.learned import LearnedSeeds
lazy from naql.align.seed.verbatim import VerbatimSeeds


@hookimpl
def naql_stages() -> dict[str, type]:
    return {
        "learned-seeds": LearnedSeeds,
        "verbatim-runs": VerbatimSeeds,
        "cluster": Cluster,
        "propose-summaries": ProposeSummaries,
        "learned-edges": LearnedEdges,
        "learned-filter": LearnedFilter,
        "score-windows": ScoreWindows,
        "drop-overlaps": DropOverlaps,
        "split-at-gaps": SplitAtGaps,
        "keep-verbatim": KeepVerbatim,
        "verify-tables": VerifyTables,
    }


@hookimpl
def naql_pipelines() -> list[Path]:
    return sorted((Path(__file__).parent / "pipelines").glob("*.yaml"))
