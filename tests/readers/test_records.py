import csv
import io
import json
import random

import pytest

from naql.errors import UnreadableError
from naql.readers.records import read_records, read_text

FIELDS = ["source", "suspect"]
ROWS = [
    {"source": 'He said "go", then; left', "suspect": "قنات\nآب"},
    {"source": "b", "suspect": "മഴ\u2028x"},
]


def write_and_read_records(tmp_path, text, encoding="utf-8"):
    (tmp_path / "pairs").write_bytes(text.encode(encoding))
    return read_records(tmp_path / "pairs", FIELDS)


def format_table(rows, delimiter):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows([FIELDS, *(row.values() for row in rows)])
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        *(format_table(ROWS, delimiter) for delimiter in ",;\t|"),
        "sep=;\r\nMy pairs;\r\n;\r\n" + format_table(ROWS, ";").replace("source;", " Source ;") + ";\r\n\r\n",
        "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS),
        json.dumps(ROWS, indent=2),
        "```json\n# My pairs\n" + "\n".join(map(json.dumps, ROWS)) + "\n```\n",
    ],
    ids=["comma", "semicolon", "tab", "pipe", "title-rows", "json-lines", "json-array", "code-fence"],
)
def test_every_format_and_encoding_yields_same_rows(tmp_path, text, encoding):
    assert write_and_read_records(tmp_path, text, encoding) == ROWS


def test_random_tables_round_trip(tmp_path):
    rng = random.Random(0)

    def generate_cell():
        return "a" + "".join(rng.choices(',;|\t\n" x', k=5)) + "z"

    for _ in range(100):
        rows = [{field: generate_cell() for field in FIELDS} for _ in range(3)]
        assert write_and_read_records(tmp_path, format_table(rows, rng.choice(",;\t|"))) == rows


def test_tsv_accepts_literal_quotes(tmp_path):
    [record] = write_and_read_records(tmp_path, 'source\tsuspect\n\n"Go," he said\tb\n')
    assert (record["source"], record.line) == ('"Go," he said', 3)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no rows"),
        ("source,suspect\n", "no rows"),
        ("source,text\na,b\n", "line 1 has no column 'suspect'"),
        ("source,suspect,source\na,b,c\n", "line 1 names the column 'source' twice"),
        ("source,suspect\na,b\nc\n", "line 3 has no 'suspect'"),
        ("source,suspect\na,b, and more\n", "line 2 has more values"),
        ('source,suspect\n"a,b\nc,d\n', "line 2 has a stray or unclosed"),
        ('{"source": "a", "suspect": "b"}\n\n{"source": "a"}', "line 3 has no 'suspect'"),
        ('{"source": "a", "suspect": "b"}\n{"source": a}', "line 2 is not valid JSON"),
        ('{"source": "a", "suspect": "b"}\n7', "line 2 is not a JSON object"),
    ],
)
def test_parse_error_names_file_and_line(tmp_path, text, reason):
    with pytest.raises(UnreadableError, match=f"pairs: .*{reason}"):
        write_and_read_records(tmp_path, text)


def test_read_text_normalizes_line_endings_and_reports_missing_file(tmp_path):
    (tmp_path / "list").write_text("one\r\ntwo\rthree\n", "utf-16", newline="")
    assert read_text(tmp_path / "list") == "one\ntwo\nthree\n"
    with pytest.raises(UnreadableError, match="no such file"):
        read_text(tmp_path / "missing")
