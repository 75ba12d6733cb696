"""Print the error rates of a class check, and the cost of a class of copies."""

import random
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

import naql

MIN_CLASS_SIZE, MAX_CLASS_SIZE = 24, 80
COPIED_WORDS = slice(150, 220)


@click.command()
@click.argument("class_directories", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--copies", multiple=True, type=click.IntRange(2), help="Also time a class of this size.")
def main(class_directories: tuple[Path, ...], copies: tuple[int, ...]) -> None:
    """Measure `naql check` on CLASS_DIRECTORIES, each of which holds essays that nobody could copy."""
    rng, counts = random.Random(0), Counter[str]()
    classes = [[path.read_text("utf-8") for path in sorted(root.iterdir())] for root in class_directories]
    for essays in classes:
        if len(essays) >= MIN_CLASS_SIZE:
            counts.update(count_outcomes(essays[:MAX_CLASS_SIZE], rng))
    click.echo(dict(counts))
    essays = [essay for essays in classes for essay in essays]
    for size in copies:
        for name, texts in iter_timed_classes(essays, size, rng):
            start_time = time.process_time()
            check_texts(texts)
            click.echo(f"{len(texts)} {name} essays: {time.process_time() - start_time:.1f} CPU seconds")


def check_texts(texts: list[str]) -> naql.Report:
    return naql.check([naql.Document(text, str(index)) for index, text in enumerate(texts)], jobs=1)


def count_outcomes(essays: list[str], rng: random.Random) -> dict[str, int]:
    """Check `essays` as they are, and again after a pair copies one passage and a group of six three."""
    report = check_texts(essays)
    by_length = sorted(essays, key=len)
    texts, passages = by_length[:-4], [donor.split()[COPIED_WORDS] for donor in by_length[-4:]]
    indices = rng.sample(range(len(texts)), 8)
    groups = [(indices[:2], passages[:1]), (indices[2:], passages[1:])]
    for members, group_passages in groups:
        for index in members:
            paragraphs = texts[index].split("\n\n")
            for words in group_passages:
                paragraphs.insert(rng.randint(0, len(paragraphs)), drop_words(words, 1 / 7, rng))
            texts[index] = "\n\n".join(paragraphs)
    clusters = [set(map(int, cluster)) for cluster in check_texts(texts).clusters]
    return {
        "honest essays": len(essays),
        "over 0.1": sum((result.coverage or 0) > 0.1 for result in report.documents),
        "in a cluster": sum(map(len, report.clusters)),
        "copying groups": len(groups),
        "reported exactly": sum(set(members) in clusters for members, _ in groups),
    }


def iter_timed_classes(essays: list[str], size: int, rng: random.Random) -> Iterator[tuple[str, list[str]]]:
    """Yield a class of distinct `essays`, and two classes of `size` copies of the median one."""
    median = sorted(essays, key=len)[len(essays) // 2]
    yield "distinct", rng.sample(essays, min(size, len(essays)))
    yield "identical", [median] * size
    yield "edited", [drop_words(median.split(), 0.07, rng) for _ in range(size)]


def drop_words(words: list[str], rate: float, rng: random.Random) -> str:
    return " ".join(word for word in words if rng.random() >= rate)


if __name__ == "__main__":
    main()
