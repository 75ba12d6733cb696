import random
from dataclasses import replace

import numpy as np
import pytest

from naql.errors import UsageError
from naql.registry.packs import load_available_packs
from naql.text.embeddings import VECTOR_NORM
from naql.text.pack import LanguagePack
from naql.text.subwords import (
    MAX_SUBWORD_LENGTH,
    KeyIndex,
    compute_word_keys,
    extend_keys,
    find_longest_subwords,
)
from naql.text.vector_table import FILE_NAME, load_table
from naql.text.vectors import PackVectors
from naql.train.vectors.space import SHARED_SPACE, load_space

PACKS = {pack.code: pack for pack in load_available_packs() if pack.code in ("en", "fa", "ml", "ur")}
CONCEPTS = {
    "en": "water book government doctor mountain police election football",
    "fa": "آب کتاب دولت پزشک کوه پلیس انتخابات فوتبال",
    "ur": "پانی کتاب حکومت ڈاکٹر پہاڑ پولیس انتخابات فٹبال",
    "ml": "വെള്ളം പുസ്തകം സർക്കാർ ഡോക്ടർ പർവ്വതം പോലീസ് തിരഞ്ഞെടുപ്പ് ഫുട്ബോൾ",
}


def embed_text(words, code):
    return PackVectors().embed_words(PACKS[code].normalize_words(words.split()), PACKS[code]) / VECTOR_NORM


def generate_forms(pack, count):
    rng, listed = random.Random(0), list(pack.frequencies)
    joined = ["".join(rng.choices(listed, k=rng.randint(1, 4))) for _ in range(count)]
    return [*joined, "", "2024", "☃", listed[0] * 40]


@pytest.mark.parametrize("code", PACKS)
def test_table_is_small_memory_mapped_and_in_shared_space(code):
    path = PACKS[code].directory / FILE_NAME
    assert path.stat().st_size <= 8_000_000
    assert not load_table(path).word_codes.flags.writeable
    assert PackVectors().space(PACKS[code]) == load_space(SHARED_SPACE).name


@pytest.mark.parametrize("code", PACKS)
def test_table_keys_match_current_normalization(code):
    pack = PACKS[code]
    frequent_words = sorted(pack.frequencies, key=pack.frequencies.get, reverse=True)[:15_000]
    listed = np.isin(
        compute_word_keys(pack.normalize_words(frequent_words)),
        load_table(pack.directory / FILE_NAME).word_keys,
    )
    assert listed.mean() > 0.995, "the pack's spelling or frequencies changed; see docs/vectors.md"


@pytest.mark.parametrize(
    ("first_code", "second_code"), [("fa", "en"), ("ur", "en"), ("ml", "en"), ("ml", "fa")]
)
def test_nearest_neighbor_is_translation(first_code, second_code):
    cosines = embed_text(CONCEPTS[first_code], first_code) @ embed_text(CONCEPTS[second_code], second_code).T
    assert cosines.argmax(axis=1).tolist() == list(range(8))
    assert cosines.diagonal().min() > 0.5


@pytest.mark.parametrize(
    ("code", "word", "concept"),
    [
        ("ml", "പുസ്തകങ്ങളിലൂടെയുമാണ്", 1),
        ("ml", "ഡോക്ടർമാരോടെങ്കിലും", 3),
        ("fa", "پزشکانشان", 3),
        ("en", "mountainless", 4),
    ],
)
def test_unlisted_inflection_is_nearest_to_its_concept(code, word, concept):
    assert PACKS[code].normalize_words([word])[0] not in PACKS[code].frequencies
    assert (embed_text(CONCEPTS["en"], "en") @ embed_text(word, code)[0]).argmax() == concept


@pytest.mark.parametrize("dimensions", [64, 192])
def test_synonyms_are_nearest_in_leading_dimensions(dimensions):
    originals, synonyms = (
        embed_text(words, "en")[:, :dimensions]
        for words in ("buy big car doctor", "purchase large automobile physician")
    )
    assert (originals @ synonyms.T).argmax(axis=1).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("code", PACKS)
def test_vector_is_independent_of_batch(code):
    pack = PACKS[code]
    forms = generate_forms(pack, 9000)
    batched = PackVectors().embed_words(forms, pack)
    assert (PackVectors().embed_words(forms[::-1], pack)[::-1] == batched).all()
    for row in [*range(0, 9000, 90), -4, -3, -2, -1]:
        assert (PackVectors().embed_words([forms[row]], pack)[0] == batched[row]).all()
    assert np.allclose(np.linalg.norm(batched[:9000] / VECTOR_NORM, axis=1), 1, atol=0.03)
    assert PackVectors().embed_words([], pack).shape == (0, PackVectors.dimensions)


def test_number_vectors_are_pack_independent_and_distinct():
    numbers = [*map(str, range(300)), "3.5", "2018", "2019"]
    default = PackVectors().embed_words(numbers, LanguagePack())
    for pack in PACKS.values():
        assert (PackVectors().embed_words(numbers, pack) == default).all()
    cosines = (default / VECTOR_NORM) @ (default / VECTOR_NORM).T
    assert np.allclose(cosines.diagonal(), 1, atol=0.03)
    assert np.abs(np.triu(cosines, 1)).max() < 0.4


def test_unknown_words_get_zero_vectors(tmp_path):
    pack_without_table = replace(PACKS["en"], directory=tmp_path)
    assert PackVectors().space(pack_without_table) is None
    assert not PackVectors().embed_words(["water"], pack_without_table).any()
    assert not PackVectors().embed_words(["", "ⴰⵎⴰⵏ"], PACKS["en"]).any()


def flip_bit(data, offset):
    return data[:offset] + bytes([data[offset] ^ 1]) + data[offset + 1 :]


@pytest.mark.parametrize(
    "corrupt_bytes",
    [
        lambda data: b"",
        lambda data: data[:60],
        lambda data: data[:-100],
        lambda data: flip_bit(data, 4_000_000),
        lambda data: flip_bit(data, 30),
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"version https://git-lfs.github.com/spec/v1\n",
    ],
)
def test_corrupt_table_error_names_file(tmp_path, corrupt_bytes):
    (tmp_path / FILE_NAME).write_bytes(corrupt_bytes((PACKS["en"].directory / FILE_NAME).read_bytes()))
    with pytest.raises(UsageError, match="is corrupt") as raised:
        PackVectors().space(replace(PACKS["en"], directory=tmp_path))
    assert str(tmp_path / FILE_NAME) in str(raised.value)


def test_format_mismatch_is_distinguished_from_corruption(tmp_path):
    record = np.load(PACKS["en"].directory / FILE_NAME)
    record["format"] += 1
    record["checksum"] += 1
    np.save(tmp_path / FILE_NAME, record)
    with pytest.raises(UsageError, match="has format 2"):
        load_table(tmp_path / FILE_NAME)


def test_key_index_matches_binary_search():
    rng = np.random.default_rng(0)
    same_bucket_keys = rng.integers(0, 5000, 300)
    keys = np.unique([*rng.integers(0, 1 << 32, 5000), *same_bucket_keys, (1 << 32) - 1]).astype(np.uint32)
    queries = np.concatenate([keys, keys - 1, keys + 1])
    rows, is_present = KeyIndex(keys).find_keys(queries)
    assert (rows == np.searchsorted(keys, queries)).all()
    assert (is_present == np.isin(queries, keys)).all()


def test_longest_subwords_match_brute_force():
    def compute_key(subword):
        value = np.zeros(1, np.uint32)
        for letter in subword:
            value = extend_keys(value, np.uint32(ord(letter)))
        return int(value[0])

    def list_subwords(word, start):
        padded = f"\x02{word}\x03"
        return [
            padded[start:end] for end in range(start + 1, min(len(padded), start + MAX_SUBWORD_LENGTH) + 1)
        ]

    rng = random.Random(0)
    words = ["".join(rng.choices("abcക", k=rng.randint(0, 16))) for _ in range(200)]
    vocabulary = sorted(
        {subword for word in words[:20] for start in (0, 2, 5) for subword in list_subwords(word, start)},
        key=compute_key,
    )
    rows, bounds = find_longest_subwords(
        words, KeyIndex(np.array(list(map(compute_key, vocabulary)), np.uint32))
    )
    for word_index, word in enumerate(words):
        candidates = [
            [subword for subword in list_subwords(word, start) if subword in vocabulary]
            for start in range(len(word) + 2)
        ]
        assert [vocabulary[row] for row in rows[bounds[word_index] : bounds[word_index + 1]]] == [
            subwords[-1] for subwords in candidates if subwords
        ]
