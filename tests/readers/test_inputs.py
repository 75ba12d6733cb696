import multiprocessing
import os
import zipfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest

from file_builders import SAMPLES, build_zip
from naql.errors import UnreadableError
from naql.readers import Input, find_inputs, limits, read

DOCX = (SAMPLES / "features/parts.docx").read_bytes()
IGNORED_PATHS = ["__MACOSX/ali/._essay.docx", "ali/~$essay.docx", ".DS_Store", "ali/Thumbs.db", ".git/config"]


@pytest.fixture(autouse=True)
def use_empty_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_file(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def read_first_lines(*paths):
    """Return, for every file under `paths`, its first line or the reason why it is unreadable."""
    outcomes = {}
    for file in find_inputs(paths):
        try:
            outcomes[file.path] = file.read_document().text.splitlines()[0]
        except UnreadableError as error:
            assert error.path == file.path
            outcomes[file.path] = error.reason
    return outcomes


def test_directory_and_its_zip_yield_same_files():
    files = {
        "زهرا/مقاله.TXT": "second",
        "ali/essay.docx": DOCX,
        "ali/more.zip": build_zip({"a.md": "*inner*"}),
    }
    files |= dict.fromkeys(IGNORED_PATHS, "ignored")
    for name, content in files.items():
        write_file(f"class/{name}", content)
    write_file("class.ZIP", build_zip(files))
    for root in ("class", "class.ZIP"):
        assert list(read_first_lines(root).items()) == [
            (f"{root}/ali/essay.docx", "A heading"),
            (f"{root}/ali/more.zip/a.md", "inner"),
            (f"{root}/زهرا/مقاله.TXT", "second"),
        ]


def test_path_can_point_into_zip():
    write_file("class.zip", build_zip({"ali/essay.txt": "mine", "sara/essay.txt": "hers"}))
    assert read("class.zip/sara/essay.txt").text == "hers"
    assert read_first_lines("class.zip/ali") == {"class.zip/ali/essay.txt": "mine"}


def test_invalid_paths_are_reported_and_valid_paths_are_read():
    Path("empty").mkdir()
    write_file("cut.zip", build_zip({"a.txt": "words " * 99})[:-30])
    write_file("nothing.zip", build_zip({".DS_Store": "x"}))
    write_file("good.txt", "fine")
    assert read_first_lines("missing", "", "empty", "cut.zip", "nothing.zip", "good.txt") == {
        "missing": "no such file or folder",
        "": "no such file or folder",
        "empty": "the folder has no files",
        "cut.zip": "the ZIP is damaged or cut short; download it again",
        "nothing.zip": "the ZIP has no files",
        "good.txt": "fine",
    }


def test_zip_and_docx_are_distinguished_by_content():
    write_file("essays.docx", build_zip({"a.txt": "packed"}))
    write_file("essay.zip", DOCX)
    assert read_first_lines("essays.docx", "essay.zip") == {
        "essays.docx/a.txt": "packed",
        "essay.zip": "A heading",
    }


@pytest.mark.parametrize("encoding", ["utf-8", "cp1256", "cp720"])
def test_zip_member_names_without_utf8_flag_are_decoded(encoding):
    name = "مقاله درباره قنات و آب در شهر.txt"
    placeholder = "x" * len(name.encode(encoding))
    write_file(
        "a.zip", build_zip({placeholder: "words"}).replace(placeholder.encode(), name.encode(encoding))
    )
    assert read_first_lines("a.zip") == {f"a.zip/{name}": "words"}


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_unsafe_and_duplicate_member_names_are_displayed_and_not_extracted(tmp_path):
    Path("in").mkdir()
    with zipfile.ZipFile("in/a.zip", "w") as archive:
        for index, name in enumerate(["../up.txt", "b\\c.txt", "line\nbreak.txt", "same.txt", "same.txt"]):
            archive.writestr(name, f"text {index}")
    assert list(read_first_lines("in")) == [
        f"in/a.zip/{name}"
        for name in ["../up.txt", "b/c.txt", "line\ufffdbreak.txt", "same.txt", "same (2).txt"]
    ]
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.zip", "in"]


def test_encrypted_or_corrupt_zip_member_is_unreadable():
    data = build_zip({"a.txt": "words " * 99})
    encrypted, corrupt = bytearray(data), bytearray(data)
    encrypted[data.index(b"PK\x01\x02") + 8] |= 1
    corrupt[40] ^= 0xFF
    write_file("locked.zip", bytes(encrypted))
    write_file("damaged.zip", bytes(corrupt))
    assert "has a password" in read_first_lines("locked.zip")["locked.zip/a.txt"]
    assert "damaged" in read_first_lines("damaged.zip")["damaged.zip/a.txt"]


def test_modified_zip_invalidates_nested_archive_cache():
    for text in ("first", "the second"):
        write_file("a.zip", build_zip({"b.zip": build_zip({"c.txt": text})}))
        assert read_first_lines("a.zip") == {"a.zip/b.zip/c.txt": text}


def test_find_inputs_handles_symlinks_cycles_and_pipes():
    write_file("top/a.txt", "one")
    write_file("top/copy.txt", "one")
    Path("top/link.txt").symlink_to("a.txt")
    Path("top/loop").symlink_to(".")
    os.mkfifo("top/pipe")
    original, copy, link, _ = find_inputs(["top"])
    assert original.identity == link.identity != copy.identity
    assert read_first_lines("top")["top/pipe"] == "not a regular file"


@pytest.mark.parametrize(
    ("limit", "value", "reason"),
    [
        ("MAX_FILE_BYTES", 1000, "the file is over the limit"),
        ("MAX_TEXT_BYTES", 1000, "the text is over the limit"),
        ("MAX_WORDS", 999, "over the limit of 999 words"),
        ("MAX_CHARACTERS", 5000, "over the limit of 5,000 characters"),
        ("MAX_ARCHIVE_BYTES", 5000, "what the ZIP unpacks to is over the limit"),
        ("MAX_ARCHIVE_FILES", 1, "over the limit of 1 files"),
        ("MAX_ARCHIVE_DEPTH", 1, "nested past the limit of 1"),
    ],
)
def test_exceeding_limit_makes_file_unreadable(monkeypatch, limit, value, reason):
    write_file("a.zip", build_zip({"b.zip": build_zip({"c.txt": "words " * 1000})}))
    assert read_first_lines("a.zip") == {"a.zip/b.zip/c.txt": "words " * 1000}
    monkeypatch.setattr(limits, limit, value)
    [outcome] = read_first_lines("a.zip").values()
    assert reason in outcome


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("start_method", ["fork", "spawn", "threads"])
def test_inputs_are_read_in_workers(start_method):
    write_file("a.zip", build_zip({f"{index}.md": f"essay {index}" for index in range(6)}))
    inputs = find_inputs(["a.zip"])
    inputs[0].read_document()  # Starts a reader subprocess, which a forked child must not reuse.
    context = None if start_method == "threads" else multiprocessing.get_context(start_method)
    with ProcessPoolExecutor(2, context) if context else ThreadPoolExecutor(2) as executor:
        texts = [document.text for document in executor.map(Input.read_document, inputs)]
    assert texts == [f"essay {index}" for index in range(6)]
