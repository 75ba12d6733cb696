"""Helpers for document collections that are too large for an all-pairs comparison."""

import random
from pathlib import Path

from naql import Document
from samples import DEMO, generate_text


def make_filler_documents(count, word_count=120, seed=0, language="en", name="filler"):
    """Return `count` documents of `word_count` random words, with the paths `{name}-{index}`."""
    rng = random.Random(seed)
    return [Document(generate_text(word_count, rng, language), f"{name}-{index}") for index in range(count)]


def load_demo_documents(directory):
    """Return the files in the demo's subdirectory `directory`, with their stems as paths."""
    return [Document(path.read_text("utf-8"), path.stem) for path in sorted((DEMO / directory).iterdir())]


def write_documents(directory, documents):
    """Write `documents` as text files into `directory`, and return `directory`."""
    directory.mkdir(parents=True, exist_ok=True)
    for document in documents:
        (directory / f"{document.path}.txt").write_text(document.text, "utf-8")
    return directory


def get_matches_by_suspect(report):
    """Return the sorted matches of every suspect in `report` that has any. Paths are reduced to stems."""
    return {
        Path(result.path).stem: sorted(
            (
                Path(match.source).stem,
                match.start,
                match.end,
                match.source_start,
                match.source_end,
                match.kind,
            )
            for match in result.matches
        )
        for result in report.documents
        if result.matches
    }


def get_sources_by_suspect(report):
    """Return the stems of the sources that every suspect in `report` matches."""
    return {
        suspect: {match[0] for match in matches}
        for suspect, matches in get_matches_by_suspect(report).items()
    }
