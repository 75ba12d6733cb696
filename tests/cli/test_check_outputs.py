import csv
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import naql
from demo_texts import build_essay, read_source_paragraphs
from naql.cli.check import check_command
from samples import DEMO, read_demo_source


@pytest.fixture(autouse=True)
def work_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("essays").mkdir()
    Path("essays/علی.txt").write_text(build_essay("fa", read_source_paragraphs("fa")[0]), "utf-8")
    Path("source.txt").write_text(read_demo_source("fa"), "utf-8")


def run_check(*arguments):
    return CliRunner().invoke(check_command, ["essays", "--against", "source.txt", "--jobs", "1", *arguments])


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_csv_has_bom_crlf_and_one_row_per_document():
    Path("essays/empty.txt").touch()
    result = run_check("--csv", "out.csv", "--json")
    data = Path("out.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    assert data.count(b"\r\n") == 3
    unreadable_row, checked_row = parse_csv(data.decode())
    assert (unreadable_row["status"], unreadable_row["coverage"]) == ("unreadable", "")
    assert (Path(checked_row["path"]).name, checked_row["top_source"]) == ("علی.txt", "source.txt")
    assert float(checked_row["coverage"]) == json.loads(result.stdout)["documents"][1]["coverage"]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "a;=1", 'a;"=1', "＝1"])
def test_csv_escapes_formula_prefixes(name):
    text = naql.check([naql.Document(read_demo_source("en"), path) for path in (name, "b")], jobs=1).to_csv()
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
        assert not any(cell.lstrip().startswith(tuple("=+-@＝")) for cell in cells)
    assert parse_csv(text)[1]["top_source"].replace("'", "") == name


@pytest.mark.parametrize(
    ("threshold", "expected_status"), [("0.1", 3), ("10%", 3), ("0,1", 3), ("0.9", 0), ("30", 2), ("nan", 2)]
)
def test_fail_above_sets_exit_status(threshold, expected_status):
    assert run_check("--fail-above", threshold).exit_code == expected_status


def test_exclusion_options_are_applied():
    Path("question.txt").write_text(read_source_paragraphs("fa")[0], "utf-8")
    assert "not counted: template" in run_check("--template", "question.txt", "--fail-above", "0").stdout
    assert run_check("--exclude-source", "source.*", "--fail-above", "0").exit_code == 0
    assert "|keep:common" in run_check("--keep", "common").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--report", "source.txt"], "one of the inputs"),
        (["--csv", "essays/../essays/علی.txt"], "one of the inputs"),
        (["--csv", "essays.zip", "essays.zip"], "one of the inputs"),
        (["--report", "essays"], "not a regular file"),
        (["--report", "nowhere/r.html"], "directory nowhere does not exist"),
        (["--report", "r", "--csv", "./r"], "must be different files"),
    ],
)
def test_invalid_output_path_is_rejected(arguments, message):
    shutil.make_archive("essays", "zip", "essays")
    original_contents = {path: path.read_bytes() for path in Path().rglob("*.*")}
    error = run_check(*arguments).exception
    assert isinstance(error, naql.UsageError)
    assert message in str(error)
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == original_contents


def test_previous_report_in_input_directory_is_skipped_and_overwritten():
    for _ in range(2):
        result = run_check("--report", "essays/r.html", "--csv", "essays/r.csv", "--json")
        assert result.exit_code == 0
        assert len(json.loads(result.stdout)["documents"]) == 1


def test_failed_write_preserves_existing_file():
    resource = pytest.importorskip("resource")
    Path("r.html").write_text("old")
    process = subprocess.run(
        [sys.executable, "-B", "-m", "naql", "check", "essays", "source.txt", "--report", "r.html"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)),
        capture_output=True,
        text=True,
    )
    assert (process.returncode, process.stderr) == (2, "naql: r.html could not be written: File too large\n")
    assert Path("r.html").read_text() == "old"
    assert {path.name for path in Path().iterdir()} == {"essays", "source.txt", "r.html"}


def test_report_json_round_trips():
    report = naql.check("essays", "source.txt", jobs=1)
    assert naql.Report.from_json(report.to_json()) == report


@pytest.mark.parametrize(
    ("json_text", "message"),
    [('{"format": 2}', "newer naql"), ("[]", "corrupt"), ("{", "corrupt")],
)
def test_newer_or_corrupt_report_is_rejected(json_text, message):
    with pytest.raises(naql.UsageError, match=message):
        naql.Report.from_json(json_text)


def test_csv_has_author_and_shares():
    Path("essays/علی.txt").write_text(
        build_essay("fa", "{}\n\n«{}»".format(*read_source_paragraphs("fa"))), "utf-8"
    )
    assert run_check("--group-by", r"(.+)\.txt", "--csv", "out.csv").exit_code == 0
    [row] = parse_csv(Path("out.csv").read_text("utf-8"))
    assert row["author"] == "علی"
    assert row["coverage"] == row["copied_share"] == row["unattributed_share"] != "0.0"
    assert row["excluded_share"] == row["quoted_share"] != "0.0"
    assert row["translated_share"] == "0.0"


def test_csv_of_first_release_is_overwritten():
    header = "path,status,coverage,language,passages,sources,top_source,top_source_share,cluster,flags,notes"
    Path("essays/r.csv").write_text(f"\ufeff{header}\r\n", "utf-8")
    assert run_check("--csv", "essays/r.csv").exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "has_matches", "signature_suffix"),
    [
        (["--kind", "translated", "--kind", "edited"], False, "|kinds:edited,translated"),
        (["--kind", "copied", "--min-score", "90%"], True, "|kinds:copied|min-score:0.9"),
    ],
)
def test_filters_change_coverage_and_signature(arguments, has_matches, signature_suffix):
    report = json.loads(run_check(*arguments, "--json").stdout)
    [result] = report["documents"]
    assert (bool(result["matches"]), result["coverage"] > 0) == (has_matches, has_matches)
    assert report["signature"].endswith(signature_suffix)


def test_min_score_drops_only_lower_scores():
    paths = DEMO / "essays", DEMO / "sources"
    scores, selected_scores = (
        [
            match.score
            for result in naql.check(*paths, min_score=score, jobs=1).documents
            for match in result.matches
        ]
        for score in (None, 1)
    )
    assert min(scores) < 1
    assert selected_scores == [score for score in scores if score == 1]


@pytest.mark.parametrize(
    "options", [{"kinds": "copy"}, {"min_score": 2}, {"min_score": "1"}, {"group_by": "["}]
)
def test_invalid_filter_or_grouping_is_rejected(options):
    with pytest.raises(naql.UsageError, match=r"copied|min_score|group_by"):
        naql.check("essays", **options)
