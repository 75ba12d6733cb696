import gzip
import string
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import naql
import naql_fasttext.files
from naql.cli import root_command
from naql.errors import UsageError
from naql.registry import discovery
from naql.registry.packs import load_available_packs
from naql.text.embeddings import VECTOR_NORM
from naql.text.packfile import load_pack
from naql.text.vectors import PackVectors
from samples import DEMO
from tiny_models import GREEK_LETTERS, generate_topical_text, generate_words, write_pack

PACKS = {pack.code: pack for pack in load_available_packs()}
ENGLISH, PERSIAN, URDU = PACKS["en"], PACKS["fa"], PACKS["ur"]
VEC_TEXT = "4 3\nCar 1 0 0.1 \nautomobile 1 0.1 0 \nriver 0 1 0 \ncar 0 0 1 \n"
WORDS = generate_words(string.ascii_lowercase, 200)


def create_embeddings(argument):
    return discovery.create_from_spec("naql_embeddings", "embeddings", f"fasttext:{argument}")


def compute_cosines(embeddings, row_words, column_words, pack=ENGLISH):
    rows, columns = (embeddings.embed_words(words, pack) / VECTOR_NORM for words in (row_words, column_words))
    return rows @ columns.T


def split_into_topics(words):
    return [words[start : start + 20] for start in range(0, len(words), 20)]


def compute_topic_accuracy(cosines):
    """Return the fraction of words whose nearest neighbor in `cosines` has the same topic."""
    np.fill_diagonal(cosines, -1)
    return np.mean(cosines.argmax(axis=1) // 20 == np.arange(len(cosines)) // 20)


@pytest.fixture(scope="module")
def bin_path(tmp_path_factory):
    fasttext = pytest.importorskip("fasttext")
    directory = tmp_path_factory.mktemp("fasttext")
    (directory / "text").write_text(generate_topical_text(split_into_topics(WORDS)).replace(".", ""))
    model = fasttext.train_unsupervised(
        str(directory / "text"), dim=30, bucket=5000, t=1, thread=1, verbose=0
    )
    model.save_model(str(directory / "model.bin"))
    return directory / "model.bin"


@pytest.mark.parametrize(
    "data",
    [
        VEC_TEXT.encode(),
        VEC_TEXT.replace("\n", "\r\n").encode("utf-8-sig") + b"\r\n",
        VEC_TEXT.partition("\n")[2].replace(" ", "\t").encode(),
        gzip.compress(VEC_TEXT.encode()),
    ],
)
def test_vec_file_variants_load_without_fasttext_library(tmp_path, data, monkeypatch):
    monkeypatch.setitem(vars(naql_fasttext.files), "fasttext", None)
    (tmp_path / "a,b=c.vec").write_bytes(data)
    cosines = compute_cosines(
        create_embeddings(tmp_path / "a,b=c.vec"),
        ["car"],
        ["car", "automobile", "automobiles", "river", "zebra"],
    )
    assert np.allclose(cosines, [[1, 0.99, 0.99, 0, 0]], atol=0.02)


def test_lookup_uses_pack_normalization(tmp_path):
    (tmp_path / "fa.vec").write_text("2 2\nكتاب‌ها 1 0\nدفتر 1 0.1\n", encoding="utf-8")
    assert (
        compute_cosines(
            create_embeddings(tmp_path / "fa.vec"), PERSIAN.normalize_words(["کتابها"]), ["دفتر"], PERSIAN
        )
        > 0.95
    )


def test_bin_file_embeds_unknown_words_from_subwords(bin_path):
    embeddings = create_embeddings(bin_path)
    assert compute_topic_accuracy(compute_cosines(embeddings, WORDS, WORDS)) > 0.95
    assert compute_topic_accuracy(compute_cosines(embeddings, [f"un{word}" for word in WORDS], WORDS)) > 0.8


def test_other_scripts_and_numbers_fall_back_to_pack_vectors(bin_path):
    embeddings = create_embeddings(bin_path)
    assert embeddings.space(PERSIAN) == PackVectors().space(PERSIAN) != embeddings.space(ENGLISH)
    for forms, pack in ((["کتاب"], PERSIAN), (["2024"], ENGLISH)):
        assert (embeddings.embed_words(forms, pack) == PackVectors().embed_words(forms, pack)).all()


def test_languages_use_one_space_only_if_declared_aligned(tmp_path):
    (tmp_path / "en.vec").write_text(VEC_TEXT)
    (tmp_path / "fa.vec").write_text("2 3\nخودرو 1 0 0\nرود 0 1 0\n", encoding="utf-8")
    files = f"en={tmp_path}/en.vec,fa={tmp_path}/fa.vec"
    unaligned, aligned, single_model = (
        create_embeddings(files),
        create_embeddings(f"{files},aligned"),
        create_embeddings(tmp_path / "fa.vec"),
    )
    assert unaligned.space(ENGLISH) != unaligned.space(PERSIAN)
    assert single_model.space(PERSIAN) != single_model.space(URDU)
    assert aligned.space(ENGLISH) == aligned.space(PERSIAN) != aligned.space(URDU)
    english, persian = (
        aligned.embed_words(["car", "river"], ENGLISH),
        aligned.embed_words(["خودرو", "رود"], PERSIAN),
    )
    assert np.allclose(english / VECTOR_NORM @ persian.T / VECTOR_NORM, np.eye(2), atol=0.03)


def test_compare_runs_with_user_model(bin_path):
    text = generate_topical_text(split_into_topics(WORDS), 12)
    assert naql.compare(text, text, language="en", embeddings=f"fasttext:{bin_path}").coverage > 0.95
    with pytest.raises(UsageError, match="fasttext:FILE"):
        naql.compare(text, text, embeddings="fasttext")


@pytest.mark.parametrize("end_offset", [30, 500, 100_000, -10])
def test_truncated_bin_file_is_rejected(bin_path, tmp_path, end_offset):
    (tmp_path / "short.bin").write_bytes(bin_path.read_bytes()[:end_offset])
    with pytest.raises(UsageError, match=r"short\.bin is corrupt or truncated"):
        create_embeddings(tmp_path / "short.bin")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "neither"),
        (b"Just an essay.\n", "neither"),
        (b"a 1 2\nb 1\nc 1 2\n", "neither"),
        (b"a 1 nan\n", "neither"),
        (VEC_TEXT.encode()[:-11], "truncated"),
        (VEC_TEXT.encode()[:-4], "truncated"),
        (gzip.compress(VEC_TEXT.encode())[:-12], "truncated"),
        (gzip.compress((793712314).to_bytes(4, "little")), "decompress it first"),
        (None, "cannot be read"),
    ],
)
def test_invalid_file_error_names_path(tmp_path, data, message):
    if data is not None:
        (tmp_path / "bad.vec").write_bytes(data)
    with pytest.raises(UsageError, match=rf"bad\.vec .*{message}"):
        create_embeddings(tmp_path / "bad.vec")


def test_missing_extra_error_has_install_command(bin_path):
    # A resolved lazy import is never repeated, so blocking the module requires a new process.
    program = "import sys; sys.modules['fasttext'] = None; from naql.cli import main; main()"
    essay, source = DEMO / "essays" / "en-copied.txt", DEMO / "sources" / "en-lighthouses.txt"
    arguments = ["check", essay, "--against", source, "--embeddings", f"fasttext:{bin_path}"]
    process = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert process.returncode == 2
    assert 'pip install ".[fasttext]"' in process.stderr


def train_pack(directory, text, embeddings):
    (directory / "text.txt").write_text(text, encoding="utf-8")
    arguments = ["xx", str(directory / "text.txt"), "--pack", str(directory), "--embeddings", embeddings]
    CliRunner().invoke(root_command, ["train", "vectors", *arguments], catch_exceptions=False)
    return load_pack(directory)


def test_training_from_raw_text_creates_new_vector_space(tmp_path):
    pytest.importorskip("fasttext")
    words = generate_words(GREEK_LETTERS, 200)
    pack = train_pack(
        write_pack(tmp_path, "xx", "Greek"), generate_topical_text(split_into_topics(words)), "fasttext"
    )
    assert PackVectors().space(pack) not in (None, PackVectors().space(ENGLISH))
    assert compute_topic_accuracy(compute_cosines(PackVectors(), words, words, pack)) > 0.9


def test_user_model_is_converted_to_pack_vectors(bin_path, tmp_path):
    pack = train_pack(write_pack(tmp_path, "xx", "Latin"), " ".join(WORDS), f"fasttext:{bin_path}")
    assert compute_topic_accuracy(compute_cosines(PackVectors(), WORDS, WORDS, pack)) > 0.9


def test_training_rejects_too_little_text(tmp_path):
    with pytest.raises(UsageError, match="at least 100 words occur twice"):
        train_pack(write_pack(tmp_path, "xx", "Latin"), " ".join(WORDS), "fasttext")
