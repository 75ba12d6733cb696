"""An upload that is also a source or is in the index, and the server's paths in responses."""

import json
import shutil

import pytest
from click.testing import CliRunner

import naql
from demo_texts import generate_filler_text
from file_builders import build_zip
from naql.cli.index import index_command
from naql.server.options import ServerOptions
from naql.server.redaction import redact_message

ESSAY, OTHER_ESSAY = (generate_filler_text(seed, 100).encode() for seed in (1, 2))
MARKER = "private marker"


def request_check(server, suspects, sources=()):
    fields = [("suspects", file) for file in suspects] + [("against", file) for file in sources]
    return server.send_request("api/check/files", fields=fields).json()["documents"]


def list_sources(results):
    return [sorted({match["source"] for match in result["matches"]}) for result in results]


def test_file_in_both_roles_gives_result_of_command(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "essay.txt").write_bytes(ESSAY)
    expected = naql.check("essay.txt", "essay.txt", jobs=1).to_dict()["documents"]
    assert request_check(server, [("essay.txt", ESSAY)], [("essay.txt", ESSAY)]) == expected


@pytest.mark.parametrize(
    ("suspect_names", "source_names", "expected"),
    [
        (["essay.txt"], ["copy.txt"], [["copy.txt"]]),
        (["ali/essay.txt"], ["sara/essay.txt"], [["sara/essay.txt"]]),
        (["ali/essay.txt"], ["all/sara/essay.txt", "all/ali/essay.txt"], [["all/sara/essay.txt"]]),
        (["essay.txt"], ["ali/essay.txt", "sara/essay.txt"], [["sara/essay.txt"]]),
        (["all/ali/essay.txt"], ["ali/essay.txt"], [[]]),
        (["essay.txt", "essay.txt"], [], [["essay (2).txt"], ["essay.txt"]]),
    ],
)
def test_identical_copy_is_still_found(server, suspect_names, source_names, expected):
    suspects, sources = ([(name, ESSAY) for name in names] for names in (suspect_names, source_names))
    assert list_sources(request_check(server, suspects, sources)) == expected


def test_same_name_with_other_contents_is_compared(server):
    results = request_check(server, [("essay.txt", ESSAY)], [("essay.txt", ESSAY + b" More.")])
    assert list_sources(results) == [["essay (2).txt"]]


def test_zip_in_both_roles_compares_members_with_each_other(server):
    files = [("class.zip", build_zip({"a.txt": ESSAY, "b.txt": ESSAY, "c.txt": OTHER_ESSAY}))]
    assert list_sources(request_check(server, files, files)) == [["class.zip/b.txt"], ["class.zip/a.txt"], []]


def test_index_skips_own_copy_and_shows_no_server_path(start_server, tmp_path):
    root = tmp_path / MARKER
    for name, text in {
        "essay.txt": ESSAY,
        "2024/ali/a.txt": OTHER_ESSAY,
        "2025/ali/a.txt": OTHER_ESSAY,
    }.items():
        (root / "archive" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "archive" / name).write_bytes(text)
    (root / "table.jsonl").write_text(json.dumps({"from": "fa", "to": "en", "text": "a", "translation": "b"}))
    arguments = ["add", str(root / "index"), str(root / "archive"), "--jobs", "1"]
    assert CliRunner().invoke(index_command, arguments).exit_code == 0
    with start_server("--index", root / "index", "--translator", f"table:{root / 'table.jsonl'}") as server:
        [result] = request_check(server, [("essay.txt", ESSAY)])
        assert (result["coverage"], result["matches"]) == (0, [])
        assert "same file name and text" in result["notes"][0]
        suspects = [("copy.txt", ESSAY), ("essay.txt", OTHER_ESSAY)]
        assert list_sources(request_check(server, suspects)) == [
            ["essay.txt (indexed)"],
            ["ali/a.txt", "ali/a.txt (2)"],
        ]
        fields = [("suspects", file) for file in [*suspects, ("empty.pdf", b""), ("broken.zip", b"PK")]]
        responses = [server.send_request(route, fields=fields) for route in ("api/check/files", "report")]
        assert "report" in json.loads(responses[1].data.splitlines()[-1])
        shutil.rmtree(root / "index")
        responses += [server.send_request(route, fields=fields) for route in ("api/check/files", "report")]
        assert responses[2].status == 422
        for response in [*responses, server.send_request(""), server.send_request("openapi.json")]:
            assert MARKER not in response.data.decode()
            assert str(tmp_path.parent) not in response.data.decode()


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("cannot open /var/lib/naql/model.bin: denied", "cannot open model.bin: denied"),
        ("class/ali/essay.docx: the file is empty", "class/ali/essay.docx: the file is empty"),
        ("http://key@localhost:5000/translate: refused", "(address withheld): refused"),
    ],
)
def test_error_message_has_no_path_or_address(message, expected):
    options = ServerOptions(settings={"translator": "libretranslate:http://key@localhost:5000"})
    assert redact_message(message, options) == expected


def test_too_many_files_are_rejected_with_advice(server):
    fields = [("suspects", (f"{index}.txt", b"a")) for index in range(1001)]
    response = server.send_request("api/check/files", fields=fields)
    assert (response.status, "one ZIP" in response.json()["detail"]) == (413, True)
