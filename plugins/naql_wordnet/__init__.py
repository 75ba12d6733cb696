"""`--pipeline feature-svm`: the method of El-Rashidy, Mohamed, El-Fishawy and Shouman (2023)."""

from pathlib import Path

from naql.plugin import hookimpl
lazy from naql_wordnet.extension import AdaptiveExtension
lazy from naql_wordnet.seeds import MeteorSvm
lazy from naql_wordnet.short_segments import DropShortSegments


@hookimpl
def naql_stages() -> dict[str, type]:
    return {
        "meteor-svm": MeteorSvm,
        "adaptive-extension": AdaptiveExtension,
        "drop-short-segments": DropShortSegments,
    }


@hookimpl
def naql_pipelines() -> list[Path]:
    return [Path(__file__).with_name("feature-svm.yaml")]
