"""The demo corpus, text generators, and helpers that run naql in a subprocess."""

import os
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import naql

ROOT = Path(__file__).parent.parent
DEMO = ROOT / "corpora" / "demo"
SOURCES = {"en": "en-lighthouses", "fa": "fa-qanats", "ml": "ml-monsoon", "ur": "ur-indus"}
LANGUAGES = list(SOURCES)


def read_demo_source(name):
    return (DEMO / "sources" / f"{SOURCES.get(name, name)}.txt").read_text(encoding="utf-8")


def read_demo_essay(name):
    return (DEMO / "essays" / f"{name}.txt").read_text(encoding="utf-8")


def split_paragraphs(text):
    """Return the paragraphs of `text`, without the title."""
    return text.strip().split("\n\n")[1:]


def split_sentences(text):
    return [text[start:end] for start, end in naql.analyze(text).sentences.tolist()]


def generate_text(word_count, rng, language="en"):
    """Return sentences of `word_count` random words from a pack, which match no other text."""
    pack = next(pack for pack in naql.languages() if pack.code == language)
    vocabulary = list(pack.frequencies)[:20_000]
    words = rng.choices(vocabulary, [1 / (rank + 20) for rank in range(len(vocabulary))], k=word_count)
    return " ".join(
        " ".join(words[start : start + 17]).capitalize() + "." for start in range(0, word_count, 17)
    )


def run_naql(*arguments, **keywords):
    command = [sys.executable, "-m", "naql", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **keywords)


def create_virtualenv(directory):
    """Create a virtualenv in `directory` and return the environment variables that activate it.

    It can import the current environment's packages, but installs only into itself.
    """
    venv.create(directory, symlinks=True)
    site_packages = Path(sysconfig.get_path("purelib", "venv", {"base": directory}))
    (site_packages / "outer.pth").write_text(
        "".join(
            f"import site; site.addsitedir({parent_packages!r})\n"
            for parent_packages in site.getsitepackages()
        )
    )
    path = f"{directory / 'bin'}{os.pathsep}{os.environ['PATH']}"
    # pip reads this variable as the value of build isolation, so 0 turns that off.
    return os.environ | {"PATH": path, "PIP_NO_BUILD_ISOLATION": "0", "PIP_NO_INDEX": "1"}
