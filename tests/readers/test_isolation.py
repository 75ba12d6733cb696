"""Tests for plugin readers, and for readers that hang, crash or exceed a limit."""

import sys
from importlib import import_module

import pytest

from file_builders import build_docx, build_pdf
from naql.errors import UnreadableError
from naql.readers import formats, isolation, limits, read_bytes
from naql.registry.discovery import get_plugin_manager

PLUGIN_SOURCE = """
import os, re
from naql.registry.hooks import hookimpl
from naql.readers import Document

class FakeReader:
    name = "Fake"

    def accepts(self, data, suffix):
        return suffix == ".md"

    def read(self, data, path):
        print("stray output")
        if data == b"hang":
            re.match("(a+)+$", "a" * 99 + "b")
        if data == b"crash":
            os._exit(9)
        return Document(data.decode().upper(), path)

@hookimpl
def naql_readers():
    return [FakeReader()]
"""


@pytest.fixture
def fake_reader_plugin(tmp_path, monkeypatch):
    (tmp_path / "fake_reader.py").write_text(PLUGIN_SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    name = get_plugin_manager().register(import_module("fake_reader"))
    isolation._kill_idle_workers()
    formats._load_readers.cache_clear()
    yield
    get_plugin_manager().unregister(name=name)
    formats._load_readers.cache_clear()


def test_plugin_reader_overrides_builtin_format(fake_reader_plugin):
    assert read_bytes(b"*words*", "a.md").text == "*WORDS*"


@pytest.mark.parametrize(
    ("data", "reason"),
    [(b"hang", "over the limit of 0.5 seconds"), (b"crash", "crashed"), (b"\xff", "damaged Fake file")],
)
def test_reader_failure_does_not_affect_next_file(fake_reader_plugin, monkeypatch, data, reason):
    read_bytes(b"warm", "a.md")
    with monkeypatch.context() as patch, pytest.raises(UnreadableError, match=reason):
        patch.setattr(limits, "TIMEOUT_SECONDS", 0.5 if data == b"hang" else 60)
        read_bytes(data, "a.md")
    assert read_bytes(b"next", "a.md").text == "NEXT"


def test_worker_does_not_import_from_working_directory(tmp_path, monkeypatch):
    (tmp_path / "markdown_it.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    isolation._kill_idle_workers()
    assert read_bytes(b"*words*", "a.md").text == "words"


def test_docx_over_decompressed_size_limit_is_unreadable():
    with pytest.raises(UnreadableError, match="unpacked document is over the limit of 200 MB"):
        read_bytes(build_docx(" " * limits.MAX_TEXT_BYTES), "a.docx")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce RLIMIT_DATA")
def test_pdf_over_memory_limit_is_unreadable(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMORY_BYTES", 200 * limits.MEGABYTE)
    isolation._kill_idle_workers()
    with pytest.raises(UnreadableError, match="memory needed to read it is over the limit of 200 MB"):
        read_bytes(build_pdf(bytes(220 * limits.MEGABYTE)), "a.pdf")
