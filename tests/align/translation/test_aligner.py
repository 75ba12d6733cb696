import random

import pytest

import naql
from demo_corpora import find_span, get_honeybee_translations, get_paragraph
from naql.align.engine import Engine
from naql.align.settings import Settings
from naql.align.translation.sentences import split_sentences
from naql.align.translation.translated_text import TranslatedText
from naql.plugin import hookimpl
from naql.registry import discovery
from samples import read_demo_essay, read_demo_source

PERSIAN, ENGLISH = read_demo_essay("fa-translated"), read_demo_source("en-honeybees")
EXPECTED_OFFSETS = (
    *find_span(PERSIAN, get_paragraph(PERSIAN, 2)),
    *find_span(ENGLISH, get_paragraph(ENGLISH, 2)),
)


class FakeTranslator:
    """A plugin with fixed translations of the essay's sentences, from Persian to English only."""

    cached = True

    def __init__(self):
        self.version, self.requested, self.translations = "1", [], get_honeybee_translations()

    def obstacle(self, source, target):
        return None if (source, target) == ("fa", "en") else "unsupported direction"

    def translate(self, sentences, source, target):
        self.requested += sentences
        return [self.translations.get(sentence, "My uncle owns a green bicycle.") for sentence in sentences]

    @hookimpl
    def naql_translators(self):
        return {"fake": lambda _: self}


@pytest.fixture
def translator(tmp_path, monkeypatch):
    monkeypatch.setenv("NAQL_CACHE", str(tmp_path / "cache"))
    plugin = FakeTranslator()
    discovery.get_plugin_manager().register(plugin)
    yield plugin
    discovery.get_plugin_manager().unregister(plugin)


def create_engine(**options):
    return Engine(Settings(translator="fake", **options))


def find_matches(suspect, source, **options):
    engine = create_engine(**options)
    [matches] = engine.align_pairs(engine.analyze_pairs([(suspect, source)]))
    return [(match.kind, match.start, match.end, match.source_start, match.source_end) for match in matches]


@pytest.mark.parametrize("options", [{}, {"language": "fa"}])
def test_match_offsets_refer_to_original_text(translator, options):
    assert find_matches(PERSIAN, ENGLISH, **options) == [("translated", *EXPECTED_OFFSETS)]


def test_omitted_sentence_does_not_split_passage(translator):
    second_sentence = list(translator.translations.values())[1]
    extended_source = ENGLISH.replace(
        second_sentence, f"{second_sentence} {get_paragraph(read_demo_source('en-lighthouses'), 1)[:230]}."
    )
    [(_, start, end, source_start, source_end)] = find_matches(PERSIAN, extended_source)
    assert (start, end, source_start, source_end) == (*EXPECTED_OFFSETS[:3], EXPECTED_OFFSETS[3] + 232)


def test_source_is_translated_if_only_that_direction_is_supported(translator):
    assert find_matches(ENGLISH, PERSIAN) == [("translated", *EXPECTED_OFFSETS[2:], *EXPECTED_OFFSETS[:2])]


def test_translator_disables_cross_language_vectors(translator):
    translator.translations = {}
    assert find_matches(PERSIAN, ENGLISH) == []


def test_sentences_in_source_language_are_not_translated(translator):
    copied = get_paragraph(ENGLISH, 3)
    mixed = f"{get_paragraph(PERSIAN, 2)}\n\n{copied}\n\n{get_paragraph(PERSIAN, 3)}"
    assert find_matches(mixed, ENGLISH) == [
        ("translated", 0, len(get_paragraph(PERSIAN, 2)), *EXPECTED_OFFSETS[2:]),
        ("copied", *find_span(mixed, copied), *find_span(ENGLISH, copied)),
    ]
    assert not any(sentence.isascii() for sentence in translator.requested)


def test_same_language_pair_does_not_call_translator(translator):
    assert [
        match[0] for match in find_matches(read_demo_essay("fa-retyped"), read_demo_source("fa-qanats"))
    ] == ["copied"]
    assert find_matches("", ENGLISH) == find_matches(PERSIAN, "…") == []
    assert translator.requested == []


def test_unsupported_pair_is_reported_as_not_compared(translator):
    result = naql.compare(read_demo_essay("ml-copied"), ENGLISH, translator="fake:once")
    assert result.coverage is None
    assert result.not_compared[0].reason.endswith("cannot link ml and en: unsupported direction")


def test_cache_is_keyed_by_version_and_has_owner_only_permissions(translator, tmp_path):
    expected, request_count = find_matches(PERSIAN, ENGLISH), len(translator.requested)
    assert find_matches(PERSIAN, ENGLISH) == expected
    assert len(translator.requested) == request_count
    translator.version = "2"
    assert find_matches(PERSIAN, ENGLISH) == expected
    assert len(translator.requested) == 2 * request_count
    assert "translations:2" in create_engine().build_signature([])
    assert [directory.stat().st_mode & 0o077 for directory in (tmp_path / "cache").iterdir()] == [0]


def test_unusable_cache_raises_error(translator, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(naql.NaqlError, match="set NAQL_CACHE"):
        find_matches(PERSIAN, ENGLISH)


def test_wrong_translation_count_raises_error(translator):
    translator.translate = lambda sentences, *_: sentences[1:]
    with pytest.raises(naql.NaqlError, match="one str per sentence"):
        find_matches(PERSIAN, ENGLISH)


def test_overlong_sentence_is_split_without_losing_words():
    words = ENGLISH.replace(".", "").replace(",", "").lower().split()
    text = " ".join(words)
    parts = [text[part.start : part.end].split() for part in split_sentences(naql.analyze(text))]
    assert [word for part in parts for word in part] == words
    assert max(map(len, parts)) <= 80


def test_any_range_maps_to_whole_translated_sentences():
    rng, sentences = random.Random(0), split_sentences(naql.analyze(PERSIAN))
    for _ in range(200):
        indices = range(len(sentences))
        translations = {index: "x" * rng.randrange(40) for index in rng.sample(indices, 6)}
        omitted_ids = set(rng.sample(indices, 3))
        translated_text = TranslatedText(PERSIAN, sentences, translations, omitted_ids)
        translated_sentences = [sentences[index] for index in translations.keys() - omitted_ids]
        if span := translated_text.map_to_original(
            *sorted(rng.sample(range(len(translated_text.text) + 1), 2))
        ):
            assert span[0] in [sentence.start for sentence in translated_sentences]
            assert span[1] in [sentence.end for sentence in translated_sentences]
            assert span[0] < span[1]
