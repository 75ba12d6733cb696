"""Reproduce the tables of the papers behind `persian-pairwise`, `ngram` and `feature-svm`, on our corpora."""

import json
import sys
import tempfile
from pathlib import Path

import click
from timing import NAQL_COMMAND, time_command

from naql.evaluate.pan_files import read_pairs, read_pan_text
lazy from naql_wordnet.training import DEFAULT_TRAINING_FRACTION, is_training_source

# Table 1 of the paper, keyed by (t1, n, whether the filter runs); the last entry is from its prose.
PERSIAN_PLAGDET = {
    (0.4, 5, True): 0.6582,
    (0.3, 5, True): 0.7557,
    (0.2, 5, True): 0.5370,
    (0.3, 3, True): 0.8080,
    (0.3, 2, True): 0.8168,
    (0.3, 3, False): 0.7087,
}
METRIC_NAMES = ("precision", "recall", "granularity", "plagdet")


def benchmark_persian_pairwise(corpus: Path, work_directory: Path) -> float:
    """Print the paper's parameter sweep on `corpus`, and return the pipeline's CPU seconds."""
    rows = []
    for (threshold, sentences, use_filter), published in PERSIAN_PLAGDET.items():
        stages = {
            "seed": [{"fragment-cosine": {"threshold": threshold, "sentences": sentences}}],
            "merge": ["character-gap"],
            "filter": ["ngram-alignment"] * use_filter,
        }
        result = run_evaluation(corpus, "--pipeline", write_pipeline_file(stages, work_directory))
        levels = result["case_level"]["f1"], result["document_level"]["f1"]
        rows.append(
            [threshold, sentences, "yes" if use_filter else "no", *format_metrics(result, *levels, published)]
        )
    print_rows(["t1", "n", "filter", *METRIC_NAMES, "case F1", "document F1", "published plagdet"], rows)
    return time_alignment(corpus, "persian-pairwise", work_directory)


def benchmark_ngram(corpus: Path, work_directory: Path) -> float:
    """Print the metrics for each n-gram length on `corpus`, and return the pipeline's CPU seconds."""
    rows = []
    for n in (2, 3, 4):
        stages = {"seed": [{"word-ngrams": {"n": n}}], "merge": ["cluster"], "filter": ["drop-overlaps"]}
        rows.append(
            [
                n,
                *format_metrics(
                    run_evaluation(corpus, "--pipeline", write_pipeline_file(stages, work_directory))
                ),
            ]
        )
    print_rows(["n", *METRIC_NAMES], rows)
    return time_alignment(corpus, "ngram", work_directory)


def benchmark_feature_svm(corpus: Path, work_directory: Path) -> float:
    """Print the metrics on the held-out pairs of `corpus`, and return the CPU seconds for all its pairs."""
    held_out_corpus = work_directory / "unseen"
    held_out_corpus.mkdir()
    for part in corpus.iterdir():
        if part.is_dir():
            (held_out_corpus / part.name).symlink_to(part.resolve())
    lines = [
        f"{suspect} {source}\n"
        for suspect, source in read_pairs(corpus / "pairs").pairs
        if not is_training_source(read_pan_text(str(corpus / "src" / source)), DEFAULT_TRAINING_FRACTION)
    ]
    (held_out_corpus / "pairs").write_text("".join(lines))
    seconds = time_alignment(corpus, "feature-svm", work_directory)
    result = run_evaluation(held_out_corpus, "--detections", work_directory / "feature-svm")
    kinds = {**result["kinds"], "all": result}
    print_rows(
        ["kind", "pairs", *METRIC_NAMES],
        [
            [name, metrics["pairs"], *format_metrics(metrics)]
            for name, metrics in kinds.items()
            if metrics["cases"]
        ],
    )
    click.echo("Clean pairs flagged: {flagged} of {pairs}.".format(**result["clean"]))
    return seconds


def write_pipeline_file(stages: dict, work_directory: Path) -> Path:
    (work_directory / "varied.yaml").write_text(json.dumps(stages))
    return work_directory / "varied.yaml"


def run_evaluation(corpus: Path, *options: object) -> dict:
    return json.loads(time_command([*NAQL_COMMAND, "eval", corpus, "--json", *options], 1).output)["results"][
        0
    ]


def time_alignment(corpus: Path, pipeline: str, work_directory: Path) -> float:
    """Return the CPU seconds of a single-process `naql pan` on `corpus` with `pipeline`."""
    paths = [*(corpus / part for part in ("pairs", "src", "susp")), work_directory / pipeline]
    return time_command([*NAQL_COMMAND, "pan", *paths, "--pipeline", pipeline, "--jobs", 1], 1).cpu_seconds


def format_metrics(result: dict, *extra_values: float) -> list[str]:
    return [f"{value:.3f}" for value in (*(result[name] for name in METRIC_NAMES), *extra_values)]


def print_rows(header: list[str], rows: list[list]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        click.echo(f"| {' | '.join(map(str, row))} |")


METHODS = {
    "persian-pairwise": (benchmark_persian_pairwise, "align-fa"),
    "ngram": (benchmark_ngram, "align-ml"),
    "feature-svm": (benchmark_feature_svm, "pan13"),
}


@click.command()
@click.argument(
    "data_directory", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.argument("methods", nargs=-1, type=click.Choice(list(METHODS)))
def main(data_directory: Path, methods: tuple[str, ...]) -> None:
    """DATA contains pan13, align-fa and align-ml."""
    yardstick = time_command(
        [sys.executable, Path(__file__).with_name("yardstick.py"), data_directory / "pan13"]
    ).cpu_seconds
    for name in methods or METHODS:
        click.echo(f"## {name}\n")
        run_benchmark, corpus = METHODS[name]
        with tempfile.TemporaryDirectory() as work_directory:
            method_time = run_benchmark(data_directory / corpus, Path(work_directory)) / yardstick
            default_time = (
                time_alignment(data_directory / corpus, "default", Path(work_directory)) / yardstick
            )
        click.echo(
            f"\nCPU time in yardsticks of {yardstick:.2f} s: {method_time:.2f}; "
            f"`default`: {default_time:.2f}.\n"
        )


if __name__ == "__main__":
    main()
