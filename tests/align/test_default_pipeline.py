import textwrap
from random import Random

import pytest

import naql
from naql.align.engine import Engine
from naql.align.settings import Settings
from naql.plugin import PackVectors
from samples import (
    LANGUAGES,
    generate_text,
    read_demo_essay,
    read_demo_source,
    split_paragraphs,
    split_sentences,
)


def get_offsets(result):
    return [(match.start, match.end, match.source_start, match.source_end) for match in result.matches]


def normalize_words(text):
    return naql.analyze(text).normalized


@pytest.mark.parametrize(
    ("name", "source_name", "paragraph_index", "kind"),
    [
        ("en-copied", "en", 1, "copied"),
        ("en-paraphrased", "en", 2, "paraphrased"),
        ("fa-retyped", "fa", 0, "copied"),
        ("fa-edited", "fa", 1, "edited"),
        ("fa-translated", "en-honeybees", 1, "translated"),
        ("ml-copied", "ml", 0, "copied"),
        ("ml-edited", "ml", 1, "edited"),
        ("ur-retyped", "ur", 0, "copied"),
        ("ur-paraphrased", "ur", 1, "paraphrased"),
    ],
)
def test_reused_paragraph_in_demo_essay_is_matched(name, source_name, paragraph_index, kind):
    suspect, source = read_demo_essay(name), read_demo_source(source_name)
    [match] = naql.compare(suspect, source).matches
    assert suspect[match.start : match.end] == split_paragraphs(suspect)[1]
    assert source[match.source_start : match.source_end] == split_paragraphs(source)[paragraph_index]
    assert match.kind == kind
    assert 0.9 < match.score <= 1


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("source_language", LANGUAGES)
def test_independent_essay_has_no_matches(language, source_language):
    result = naql.compare(read_demo_essay(f"{language}-independent"), read_demo_source(source_language))
    assert (result.matches, result.coverage, result.not_compared) == ([], 0, [])


@pytest.mark.parametrize(
    "text", [*map(read_demo_source, LANGUAGES), "Yes.", "Two words", "1 2 3 4", "the of and"]
)
def test_identical_texts_give_one_copied_match(text):
    result = naql.compare(text, text)
    assert result.coverage == 1
    assert [match.kind for match in result.matches] == ["copied"]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("seed", range(12))
def test_long_run_has_exact_boundaries_at_any_position(language, seed):
    rng = Random(seed)
    background_words = generate_text(200, rng, language).split()
    source_words = read_demo_source(language).split()
    length = rng.randint(12, 30)
    insert_index, start = rng.randint(0, len(background_words)), rng.randint(0, len(source_words) - length)
    reused = source_words[start : start + length]
    suspect = " ".join(
        [*background_words[:insert_index], "xq", *reused, "qx", *background_words[insert_index:]]
    )
    [match] = naql.compare(suspect, " ".join(source_words)).matches
    assert normalize_words(suspect[match.start : match.end]) == normalize_words(" ".join(reused))
    assert (match.kind, match.score) == ("copied", 1)


@pytest.mark.parametrize("name", ["en-paraphrased", "fa-edited", "ml-edited", "ur-paraphrased"])
def test_matches_are_invariant_to_hard_wrapping(name):
    suspect, source = read_demo_essay(name), read_demo_source(name[:2])

    def wrap_text(text):
        return "\n\n".join(textwrap.fill(part, 40, break_on_hyphens=False) for part in text.split("\n\n"))

    assert get_offsets(naql.compare(wrap_text(suspect), wrap_text(source))) == get_offsets(
        naql.compare(suspect, source)
    )


def test_text_without_punctuation_is_aligned():
    def strip_punctuation(text):
        return " ".join(normalize_words(text))

    assert (
        naql.compare(
            strip_punctuation(read_demo_essay("en-paraphrased")), strip_punctuation(read_demo_source("en"))
        ).coverage
        > 0.4
    )


def test_distant_source_passages_give_separate_matches():
    rng = Random(1)
    first, second, _ = split_paragraphs(read_demo_source("en"))
    source = f"{first} {generate_text(300, rng)} {second}"
    suspect = f"{generate_text(100, rng)} {second} {first}"
    matches = naql.compare(suspect, source).matches
    assert [suspect[match.start : match.end] for match in matches] == [second, first]


def test_english_paragraph_in_persian_essay_is_copied_not_translated():
    reused = split_paragraphs(read_demo_source("en"))[0]
    suspect = f"{read_demo_essay('fa-independent')}\n{reused}\n\n{read_demo_essay('fa-edited')}"
    [match] = naql.compare(suspect, read_demo_source("en")).matches
    assert (suspect[match.start : match.end], match.kind) == (reused, "copied")


def test_min_words_sets_minimum_match_length():
    reused = " ".join(split_paragraphs(read_demo_source("en"))[0].split()[3:9])
    suspect = f"{read_demo_source('en-honeybees')} xq {reused} qx"
    assert naql.compare(suspect, read_demo_source("en")).matches == []
    assert [
        normalize_words(suspect[match.start : match.end])
        for match in naql.compare(suspect, read_demo_source("en"), min_words=6).matches
    ] == [normalize_words(reused)]
    assert naql.compare(read_demo_essay("en-copied"), read_demo_source("en"), min_words=200).matches == []


def test_pair_result_is_independent_of_batch():
    names = ["en-paraphrased", "fa-edited", "fa-translated", "ml-edited", "ur-paraphrased", "ur-independent"]
    pairs = [
        (read_demo_essay(name), read_demo_source(source_name))
        for name in names
        for source_name in [*LANGUAGES, "en-honeybees"]
    ]
    pairs += [("", read_demo_source("en")), (read_demo_source("en"), "..."), ("", "")]

    def align_texts(pairs):
        engine = Engine(Settings())
        return engine.align_pairs(engine.analyze_pairs(pairs))

    batched = align_texts(pairs)
    assert batched == align_texts(pairs[::-1])[::-1]
    assert batched == [align_texts([pair])[0] for pair in pairs]


@pytest.mark.parametrize("seed", range(30))
def test_match_offsets_are_in_bounds(seed):
    rng = Random(seed)
    fragments = [
        *(part for language in LANGUAGES for part in split_sentences(read_demo_source(language))),
        "",
        "…",
        "12 5.5",
        "a",
        "我们是",
    ]
    suspect, source = (
        rng.choice([" ", "\n\n", ""]).join(rng.choices(fragments, k=rng.randint(0, 25))) for _ in "ab"
    )
    for start, end, source_start, source_end in get_offsets(naql.compare(suspect, source)):
        assert 0 <= start < end <= len(suspect)
        assert 0 <= source_start < source_end <= len(source)


@pytest.mark.parametrize("name", ["en-paraphrased", "fa-translated"])
def test_rewritten_paragraph_is_matched_in_long_texts(name):
    rng = Random(2)
    reused, source = (
        split_paragraphs(read_demo_essay(name))[1],
        read_demo_source("en" if name[:2] == "en" else "en-honeybees"),
    )
    before, after = (generate_text(9_000, rng, name[:2]) for _ in "ab")
    book = f"{generate_text(12_000, rng)}\n\n{source}\n\n{generate_text(8_000, rng)}"
    [match] = naql.compare(f"{before} {reused} {after}", book).matches
    assert abs(match.start - len(before)) < 150
    assert abs(match.end - match.start - len(reused)) < 250


@pytest.mark.parametrize("sentence_count", [12, 150, 600])
def test_translation_of_any_length_is_fully_covered(sentence_count):
    """Translate random Persian sentences by replacing each word with its nearest English word vector."""
    rng, packs = Random(sentence_count), {pack.code: pack for pack in naql.languages()}
    words = {code: list(packs[code].frequencies)[:3000] for code in ("fa", "en")}
    persian_vectors, english_vectors = (
        PackVectors().embed_words(words[code], packs[code]).astype(float) for code in words
    )
    nearest = (persian_vectors @ english_vectors.T).argmax(axis=1)
    sentences = [
        rng.choices(range(3000), [1 / (rank + 20) for rank in range(3000)], k=20)
        for _ in range(sentence_count)
    ]
    persian = " ".join(" ".join(words["fa"][word_id] for word_id in sentence) + "." for sentence in sentences)
    english = " ".join(
        " ".join(words["en"][nearest[word_id]] for word_id in sentence).capitalize() + "."
        for sentence in sentences
    )
    result = naql.compare(persian, english)
    assert result.coverage > 0.95
    assert {match.kind for match in result.matches} == {"translated"}


@pytest.mark.parametrize(
    "text",
    ["The same words come round again. " * 5000, "x" * 200_000, "1 2 3 4 5\n" * 9000],
    ids=["sentence", "letter", "table"],
)
def test_repetitive_text_gives_one_match(text):
    result = naql.compare(text, text)
    assert (result.coverage, len(result.matches)) == (1, 1)


def test_unsupported_language_pair_has_null_coverage():
    russian = "Маяк стоит на скале уже двести лет. Каждую ночь его свет показывает кораблям дорогу в гавань."
    result = naql.compare(russian, read_demo_source("en"))
    assert result.coverage is None
    assert "Cyrillic" in result.not_compared[0].reason
    assert "naql new-language" in result.not_compared[0].reason
    assert naql.compare(russian, russian).coverage == 1


def test_monolingual_pipeline_reports_cross_language_pair_as_not_compared():
    result = naql.compare(
        read_demo_essay("fa-translated"), read_demo_source("en-honeybees"), pipeline="ngram"
    )
    assert result.coverage is None
    assert "one language only" in result.not_compared[0].reason
