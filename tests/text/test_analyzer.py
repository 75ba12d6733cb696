import unicodedata
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import naql
from naql.errors import NaqlError, UsageError
from naql.registry.packs import load_available_packs
from naql.text.analyzer import Analyzer
from naql.text.hashing import HashInterner
from naql.text.spelling import AffixStemmer, normalize_nfc

PACKS = load_available_packs()
WORDS = """
    the The of Dr e.g U.S No well known photo synthesis don't it’s а о сервер α é ß 7 2.5 1,000 ۱۲
    کتاب خانه ی می را هی ہے کے بهی آئی اے ء ں ـ
    അവൻ ന് കെ എന്ന് ൽ 我 们 の です การ ศึกษา
    . . ... ? ! ۔ ؟ 。 - , " ' ( ) » ¬
"""
SPECIAL_CHARACTERS = "\u200c\u200d\xad\u0301\u0654\u0d46\u0d3e\ufeff\0\ud800\U0001f600\u2029"
FRAGMENTS = [*WORDS.split(), *SPECIAL_CHARACTERS, *" " * 25, "\n", "-\n", "\r\n", "\n\n"]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=60).map("".join) | st.text(max_size=30)
quick_settings = settings(max_examples=150, derandomize=True, deadline=None, database=None)
warm_analyzer = Analyzer(PACKS)


def snapshot_analysis(analysis):
    lexicon = analysis.lexicon
    arrays = ("words", "sentences", "sentence_starts", "marks", "forms", "terms", "weights")
    letters = [
        lexicon.letters[slice(*lexicon.letter_starts[entry : entry + 2])].tolist()
        for entry in analysis.entries
    ]
    columns = [getattr(analysis, name).tolist() for name in arrays]
    return analysis.language, analysis.sentence_languages, analysis.normalized, letters, columns


def extract_words(text, **options):
    return [text[start:end] for start, end in naql.analyze(text, **options).words.tolist()]


@quick_settings
@given(st.lists(texts, min_size=1, max_size=4))
def test_analysis_is_independent_of_batch(batch):
    for text, batched in zip(batch, warm_analyzer.analyze_texts(batch), strict=True):
        assert snapshot_analysis(batched) == snapshot_analysis(Analyzer(PACKS).analyze_texts([text])[0])


@quick_settings
@given(texts)
def test_sentences_contain_their_words_in_order(text):
    [analysis] = warm_analyzer.analyze_texts([text])
    boundaries = [0, *analysis.sentences.ravel().tolist(), len(text)]
    assert boundaries == sorted(boundaries)
    for (start, end), (first, last) in zip(
        analysis.sentences, pairwise(analysis.sentence_starts), strict=True
    ):
        inner = [start, *analysis.words[first:last].ravel(), end]
        assert first < last
        assert inner == sorted(inner)
    assert analysis.sentence_starts[-1] == len(analysis.words)
    assert analysis.weights.max(initial=0) <= 32


@quick_settings
@given(
    st.lists(
        st.sampled_from([fragment for fragment in FRAGMENTS if not set(fragment) & set("\n -\xad\u2029")]),
        max_size=40,
    )
)
def test_line_break_is_equivalent_to_space(fragments):
    spaced, wrapped = warm_analyzer.analyze_texts([" ".join(fragments), "\n".join(fragments)])
    assert snapshot_analysis(spaced) == snapshot_analysis(wrapped)


@quick_settings
@given(
    st.text(
        "ae\u0301\u0323\u0327é\u212b\u0d46\u0d3e\u0d57ക\u1100\u1161\u11a8\u0958ا\u0653\u064e\n", max_size=20
    )
)
def test_normalize_nfc_matches_unicodedata(lines):
    assert normalize_nfc(lines) == unicodedata.normalize("NFC", lines)


@quick_settings
@given(
    st.lists(st.text("abc", max_size=8), max_size=6),
    st.sets(st.text("abc", min_size=1, max_size=3), min_size=1),
)
def test_suffix_stripping_matches_reference(words, suffixes):
    def strip_suffixes(word):
        matching = [suffix for suffix in suffixes if word.endswith(suffix) and len(word) - len(suffix) >= 2]
        return strip_suffixes(word[: -max(map(len, matching))]) if matching else word

    assert AffixStemmer(suffixes=sorted(suffixes), shortest=2)(words) == list(map(strip_suffixes, words))


def test_interner_keeps_ids_on_slot_collision():
    interner, new_batches = HashInterner(), []
    first = interner.intern_hashes(np.array([9, 3, 9], np.uint64), new_batches.append)
    second = interner.intern_hashes(np.array([3, 5, 9, 12], np.uint64), new_batches.append)
    assert (first.tolist(), second.tolist()) == ([1, 0, 1], [0, 2, 1, 3])
    assert list(map(len, new_batches)) == [2, 2]


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("photo-\nsynthesis", ["photosynthesis"]),
        ("inter\xad\nna-\ntional", ["international"]),
        ("well-\nfed and cold-\nhearted", ["well", "fed", "and", "cold", "hearted"]),
        ("Рареr is not бумага", ["paper", "is", "not", "бумага"]),
        ("4\u200d,0\u200b00", ["4000"]),
        ("1,000 and 1,5 and 3.25", ["1000", "and", "1.5", "and", "3.25"]),
        ("آئے‘گئے", ["آیے", "گیے"]),
    ],
)
def test_words_are_tokenized_and_normalized(text, forms):
    assert naql.analyze(text).normalized == forms


def test_long_numbers_are_not_stemmed():
    first, second = naql.analyze("1000000 10000000").terms
    assert first != second


def test_blank_line_ends_sentence_after_abbreviation():
    assert naql.analyze("A heading\r\n \r\nAsk the Dr.\n\nand wait").sentence_starts.tolist() == [0, 2, 5, 7]


def test_pack_terminator_does_not_apply_to_other_languages():
    assert len(naql.analyze("He is- I think- at the well-known place").sentences) == 1


def test_long_sentence_splits_are_shift_invariant():
    words = list(PACKS[0].frequencies)[300:900]
    full, shifted = (naql.analyze(" ".join(words[skip:])).sentence_starts + skip for skip in (0, 137))
    assert 10 < np.diff(full).min() <= np.diff(full).max() <= 80
    assert full[full > 170].tolist() == shifted[shifted > 170].tolist()


def test_ideograph_bigram_term_spans_line_break():
    terms = naql.analyze("学生 学校。学\n生").terms
    assert terms[0] == terms[4] != terms[2]


def test_unspaced_script_splits_are_shift_invariant():
    phrase = "นักเรียนทุกคนต้องอ่านหนังสือก่อนเข้าห้องสอบเสมอ"
    words = extract_words(phrase)
    assert "".join(words) == phrase
    assert 8 <= len(words) <= 16
    assert extract_words("เมื่อวานนี้" + phrase)[-len(words) + 2 :] == words[2:]


class StubSegmenter:
    def __init__(self, sentences):
        self.sentences = sentences

    def segment(self, text, language):
        return self.sentences


def test_segmenter_supplies_words_sentences_and_lemmas():
    sentences = [
        [(0, 4, "mouse"), (4, 5, ",")],
        [(6, 7, "")],
        [(8, 13, "mouse"), (14, 16, "do"), (16, 19, "not")],
    ]
    [analysis] = Analyzer(PACKS, segmenter=StubSegmenter(sentences)).analyze_texts(["Mice, * mouse don't"])
    assert analysis.normalized == ["mice", "mouse", "do", "n't"]
    assert analysis.sentences.tolist() == [[0, 5], [8, 19]]
    assert analysis.terms[0] == analysis.terms[1] != analysis.terms[2]


def test_invalid_segmenter_offsets_are_rejected():
    with pytest.raises(NaqlError, match="outside the text"):
        Analyzer(PACKS, segmenter=StubSegmenter([[(0, 9, "")]])).analyze_texts(["word"])


def test_language_without_pack_requires_segmenter_support():
    assert (
        Analyzer(PACKS, "de", segmenter=StubSegmenter([[(0, 4, "")]])).analyze_texts(["Haus"])[0].language
        == "de"
    )
    for segmenter in (None, StubSegmenter(None)):
        with pytest.raises(UsageError, match="unknown language 'de'"):
            Analyzer(PACKS, "de", segmenter=segmenter).analyze_texts(["Haus"])
