"""Register the stages and pipelines of published methods. docs/methods.md credits the papers."""

from pathlib import Path

from naql.registry.hooks import hookimpl
lazy from naql.align.papers.character_gap import CharacterGap
lazy from naql.align.papers.fragment_cosine import FragmentCosine
lazy from naql.align.papers.ngram_alignment import NgramAlignment
lazy from naql.align.papers.word_ngrams import WordNgrams


@hookimpl
def naql_stages() -> dict[str, type]:
    return {
        "fragment-cosine": FragmentCosine,
        "character-gap": CharacterGap,
        "ngram-alignment": NgramAlignment,
        "word-ngrams": WordNgrams,
    }


@hookimpl
def naql_pipelines() -> list[Path]:
    return sorted(Path(__file__).parent.glob("*.yaml"))
