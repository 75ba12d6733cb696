"""Print accuracy and whole-process time for each known corpus in a directory."""

import json
import tempfile
from pathlib import Path

import click
from timing import NAQL_COMMAND, ProcessResult, Yardstick, time_command

from naql.evaluate.manifests import Manifest, find_builtin_manifests, find_corpus, read_manifest


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument(
    "data_directory", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
@click.option("--corpus", "names", metavar="NAME", multiple=True, help="Only this corpus.")
@click.option("--repeats", type=click.IntRange(1), default=3, help="Report the fastest of this many runs.")
def main(data_directory: Path, options: tuple[str, ...], names: tuple[str, ...], repeats: int) -> None:
    """Benchmark the corpora in DATA. Any other OPTIONS, such as --pipeline, are passed to naql."""
    available_names = [
        name
        for name, path in find_builtin_manifests().items()
        if (data_directory / read_manifest(path).path).exists()
    ]
    yardstick = Yardstick(data_directory, repeats)
    click.echo("| corpus | accuracy | yardsticks | CPU yardsticks | MB a process |\n|---|---|--:|--:|--:|")
    for name in names or available_names:
        timed_run, result = benchmark_corpus(
            find_corpus(name, data_directory), data_directory, options, repeats
        )
        wall_time, cpu_time = map(yardstick.convert_seconds, (timed_run.seconds, timed_run.cpu_seconds))
        times = f"{wall_time:.2f} | {cpu_time:.2f}"
        click.echo(f"| {name} | {format_accuracy(result)} | {times} | {timed_run.megabytes:.0f} |")
    click.echo(f"\nTimes are of `naql pan`, or of `naql eval` for other layouts; {yardstick}.")


def benchmark_corpus(
    corpus: Manifest, data_directory: Path, options: tuple[str, ...], repeats: int
) -> tuple[ProcessResult, dict]:
    """Return the fastest of `repeats` runs on `corpus`, and the JSON result of `naql eval`."""
    eval_command = [*NAQL_COMMAND, "eval", corpus.name, "--data", data_directory, "--json"]
    if corpus.layout != "pan":
        timed_run = evaluation_run = time_command([*eval_command, *options], repeats)
    else:
        inputs = [corpus.path / corpus.options.get(part, part) for part in ("pairs", "src", "susp")]
        with tempfile.TemporaryDirectory() as directory:
            # Use a new directory for each run, since overwriting files is slower.
            timed_run = min(
                time_command([*NAQL_COMMAND, "pan", *inputs, f"{directory}/{run}", *options], 1)
                for run in range(repeats)
            )
            evaluation_run = time_command([*eval_command, "--detections", f"{directory}/0"], 1)
    return timed_run, json.loads(evaluation_run.output)["results"][0]


def format_accuracy(result: dict) -> str:
    if result["layout"] == "pan":
        clean = result["clean"]
        return f"plagdet {result['plagdet']:.4f}; clean pairs flagged: {clean['flagged']} of {clean['pairs']}"
    if result["layout"] == "pairs":
        return "coverage " + ", ".join(
            f"{name} {metrics['coverage']:.3f}" for name, metrics in result["labels"].items()
        )
    return "F1 " + ", ".join(
        f"{name} {metrics['f1']:.3f}" for name, metrics in result.items() if isinstance(metrics, dict)
    )


if __name__ == "__main__":
    main()
