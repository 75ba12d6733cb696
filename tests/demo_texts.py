"""Essays built from the demo corpus's paragraphs, for the report tests."""

import random

import samples


def read_source_paragraphs(name):
    """Return the three paragraphs of the demo source `name`."""
    return samples.split_paragraphs(samples.read_demo_source(name))


def read_independent_paragraphs(language):
    """Return three paragraphs in `language` that do not occur in its demo source."""
    return samples.split_paragraphs(samples.read_demo_essay(f"{language}-independent"))


def build_essay(language, inserted_text):
    """Return an independent essay in `language` with `inserted_text` before its last paragraph."""
    first, second, third = read_independent_paragraphs(language)
    return "\n\n".join([first, second, inserted_text, third])


def generate_filler_text(seed, word_count):
    """Return sentences of `word_count` random pseudowords, which match no other text."""
    rng = random.Random(seed)

    def generate_word():
        return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(3))

    return " ".join(
        " ".join(generate_word() for _ in range(10)).capitalize() + "." for _ in range(word_count // 10)
    )
