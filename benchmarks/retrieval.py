"""Print the recall and time of `naql check` on corpora when the true pairs are not supplied."""

import json
import tempfile
from collections import defaultdict
from pathlib import Path

import click
from timing import NAQL_COMMAND, ProcessResult, Yardstick, time_command

from naql.evaluate.measures import measure
from naql.evaluate.pan_files import Pair
from naql.evaluate.truth import PanCorpus, read_pan_corpus

CYRILLIC = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "щбцдюфгжиэклмнёпчрштывъхязЩБЦДЮФГЖИЭКЛМНЁПЧРШТЫВЪХЯЗ",
)


@click.command()
@click.argument(
    "data_directory", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.argument("names", nargs=-1)
@click.option("--repeats", type=click.IntRange(1), default=2, help="Report the fastest of this many runs.")
def main(data_directory: Path, names: tuple[str, ...], repeats: int) -> None:
    """Check each corpus's susp/ against its src/. NAMES are corpora in DATA, or `new-language`."""
    available_names = [
        path.name
        for pattern in ("pan13", "align-*", "cross-*")
        for path in sorted(data_directory.glob(pattern))
    ]
    yardstick = Yardstick(data_directory, repeats)
    click.echo("| corpus | by | pairs found | recall | with pairs given | yardsticks | CPU yardsticks |")
    click.echo("|---|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as temporary_directory:
        for name in (name for name in names or available_names if name != "new-language"):
            corpus, index = read_pan_corpus(data_directory / name), Path(temporary_directory, name)
            [pairwise_result] = json.loads(run_naql("eval", data_directory / name, "--json").output)[
                "results"
            ]
            run_naql("index", "add", index, corpus.src)
            for mode, sources in (("directory", ["--against", corpus.src]), ("index", ["--index", index])):
                check_run = run_naql("check", corpus.susp, *sources, "--json", repeats=repeats)
                detections_by_pair = parse_detections(check_run)
                metrics = [
                    compute_pair_recall(corpus, detections_by_pair),
                    measure(corpus.cases, detections_by_pair).recall,
                    pairwise_result["recall"],
                ]
                times = [f"{yardstick.convert_seconds(seconds):.2f}" for seconds in check_run[:2]]
                click.echo(
                    f"| {' | '.join([name, mode, *(f'{metric:.3f}' for metric in metrics), *times])} |"
                )
        if not names or "new-language" in names:
            corpus = read_pan_corpus(data_directory / "pan13")
            click.echo(f"\n{evaluate_generated_pack(corpus, Path(temporary_directory))}")
    click.echo(f"\nPairs found leaves summaries out; {yardstick}.")


def run_naql(*arguments: object, repeats: int = 1) -> ProcessResult:
    """Time naql with `arguments`. Exit status 1 is accepted, since some of PAN's files are not text."""
    return time_command([*NAQL_COMMAND, *arguments], repeats, expected_statuses=(0, 1))


def parse_detections(check_run: ProcessResult) -> dict[Pair, list[tuple[int, ...]]]:
    detections_by_pair = defaultdict(list)
    for document in json.loads(check_run.output)["documents"]:
        for match in document["matches"]:
            span = tuple(match[key] for key in ("start", "end", "source_start", "source_end"))
            detections_by_pair[Pair(Path(document["path"]).name, Path(match["source"]).name)].append(span)
    return detections_by_pair


def compute_pair_recall(corpus: PanCorpus, detections_by_pair: dict[Pair, list]) -> float:
    expected_pairs = [
        pair for pair, cases in corpus.cases.items() if cases and "summary" not in corpus.kinds[pair]
    ]
    return sum(pair in detections_by_pair for pair in expected_pairs) / len(expected_pairs)


def evaluate_generated_pack(corpus: PanCorpus, temporary_directory: Path) -> str:
    """Evaluate a generated pack on `corpus` transliterated to Cyrillic.

    The pack is built from other documents than those checked. Only listed pairs are scored.
    """
    pairs, suspects, sources = [], set(), set()
    for pair in sorted(corpus.cases, key=lambda pair: pair.xml_name[::-1]):
        is_new = pair.suspect not in suspects and pair.source not in sources
        if is_new and len(pairs) < 600 and "summary" not in corpus.kinds[pair]:
            pairs.append(pair)
            suspects.add(pair.suspect)
            sources.add(pair.source)
    for directory, names in ((corpus.susp, suspects), (corpus.src, sources)):
        (temporary_directory / directory.name).mkdir()
        for name in names:
            (temporary_directory / directory.name / name).write_text(
                read_transliterated(directory / name), "utf-8"
            )
    other_paths = [path for path in sorted(corpus.src.iterdir()) if path.name not in sources]
    (temporary_directory / "sample.txt").write_text(
        "\n\n".join(map(read_transliterated, other_paths[100:200])), "utf-8"
    )
    run_naql(
        "new-language",
        "xx",
        "--sample",
        temporary_directory / "sample.txt",
        "--out",
        temporary_directory / "pack",
    )
    [pack] = (path.parent for path in (temporary_directory / "pack").rglob("pack.yaml"))
    keep_options = ["--keep", "quotation", "--keep", "bibliography"]
    check_run = run_naql(
        "check",
        temporary_directory / "susp",
        "--against",
        temporary_directory / "src",
        "--pack",
        pack,
        *keep_options,
        "--json",
    )
    detections_by_pair, documents = parse_detections(check_run), json.loads(check_run.output)["documents"]
    scores = measure(
        {pair: corpus.cases[pair] for pair in pairs}, {pair: detections_by_pair[pair] for pair in pairs}
    )
    identified_fraction = sum(document["language"] == "xx" for document in documents) / len(documents)
    return f"A generated pack: plagdet {scores.plagdet:.3f}, {identified_fraction:.1%} identified."


def read_transliterated(path: Path) -> str:
    return path.read_text("utf-8-sig").translate(CYRILLIC)


if __name__ == "__main__":
    main()
