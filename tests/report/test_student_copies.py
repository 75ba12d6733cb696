"""A student's own report, by Export, Print and `--student-reports`, has nothing of anyone else's."""

import hashlib
import re
import subprocess
import sys

import pytest

import naql
from browsing import download_file
from demo_texts import generate_filler_text, read_independent_paragraphs, read_source_paragraphs
from naql.cli.outputs import Outputs
from naql.report.page.redaction import redact_signature
from report_pages import get_text_contents, parse_payload, prepare_printout

MARKER = "zqx"
"""Starts every string that must not reach Ann."""
OWN_PATH = "class/Ann Lee_11_assignsubmission_file/essay.txt"


@pytest.fixture(scope="module")
def class_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("zqxhome")
    first, second, third = read_source_paragraphs("en")
    own = read_independent_paragraphs("en")
    texts = {
        OWN_PATH: "\n\n".join([first, own[0], second, own[1], third, own[2]]),
        "class/Zqxbob Zqxray_987654321_assignsubmission_file/zqxbob.txt": (
            f"{generate_filler_text(1, 90)} Zqxbefore zqxa zqxb zqxc. {first} Zqxafter zqxd zqxe zqxf."
        ),
        "class/Zqxcat Zqxfox_13_assignsubmission_file/zqxcat.txt": f"Zqxg zqxh zqxi.\n\n{second}",
        "class/Zqxdan Zqxday_14_assignsubmission_file/zqxempty.txt": "",
        "zqxsources/book.txt": f"Zqxpreface zqxj zqxk.\n\n{third}",
        "zqxsources/old/Zqxold Zqxman_15_assignsubmission_file/zqxold.txt": third,
        "zqxsources/zqxdraft.txt": own[0],
        "zqxsources/zqxunreadable.txt": "",
    }
    for name, text in texts.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text, "utf-8")
    return directory


@pytest.fixture(scope="module")
def class_report(class_directory):
    sources = class_directory / "zqxsources"
    return naql.check(
        class_directory / "class", sources, each_other=True, exclude_sources="zqxdraft*", jobs=1
    )


def find_leaks(text):
    return re.findall(rf"(?i){MARKER}\w*|987654321", text)


def list_source_names(html):
    return sorted(text["path"] for text in parse_payload(html)["texts"][1:])


def run_check(directory, *arguments):
    command = [sys.executable, "-m", "naql", "check", "--jobs", "1", *arguments]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)


def test_export_equals_student_report_and_has_no_marker(page, open_report, class_report, tmp_path):
    assert len(set(find_leaks(class_report.to_html()))) > 15
    open_report(class_report, "Ann Lee")
    path = download_file(page, "Export this document", tmp_path / "export.html")
    html = path.read_text("utf-8")
    assert find_leaks(html) == []
    assert list_source_names(html) == ["Submission 1", "Submission 2", "Submission 3", "book.txt"]
    own_result = class_report.documents[0]
    payloads = [parse_payload(html), parse_payload(class_report.to_student_reports()[own_result.path])]
    assert payloads[0] | {"createdAt": None} == payloads[1] | {"createdAt": None}
    page.goto(path.as_uri())
    assert page.text_content(".coverage") == f"{own_result.coverage:.0%}"
    assert page.get_by_role("button", name="Dismiss").count() == 0


def test_export_and_print_have_evidence_and_no_dismissed_source(
    page, open_report, class_report, class_directory, tmp_path
):
    open_report(class_report, "Ann Lee")
    page.locator(".source", has_text="book.txt").get_by_role("button", name="Dismiss").click()
    page.get_by_label("Note on this document").fill("Met on Monday.")
    page.click("article mark")
    page.get_by_label("Note on this match").fill("Same typing error.")
    html = download_file(page, "Export this document", tmp_path / "export.html").read_text("utf-8")
    printed_html = prepare_printout(page).inner_html()
    for content in (html, printed_html):
        assert find_leaks(content) == []
        assert "book.txt" not in content
        for expected in (
            "Met on Monday.",
            "Same typing error.",
            "Submission 1",
            "Similarity is not guilt",
            f"naql:{naql.__version__}|pipeline:default",
            parse_payload(html)["createdAt"],
            hashlib.sha256((class_directory / OWN_PATH).read_bytes()).hexdigest(),
        ):
            assert expected in content
    # Playwright passes inches to Firefox, which reads them as centimeters.
    (tmp_path / "printed.pdf").write_bytes(page.pdf(width="21in", height="29.7in"))
    printed_text = naql.read(tmp_path / "printed.pdf").text
    assert find_leaks(printed_text) == []
    assert "Monday" in printed_text
    assert "guilt" in printed_text


def test_reviewer_can_name_other_students(page, open_report, class_report):
    open_report(class_report, "Ann Lee")
    page.get_by_label("Name other students").check()
    assert "zqxhome" not in prepare_printout(page).inner_html()
    assert "Zqxbob Zqxray/zqxbob.txt" in get_text_contents(page, ".printout .source .file")


def test_class_passed_as_sources_or_index_is_anonymous(tmp_path):
    for name in ("ann", "zqxbob"):
        (tmp_path / "class" / name).mkdir(parents=True)
        (tmp_path / "class" / name / f"{name}.txt").write_text(read_source_paragraphs("en")[0], "utf-8")
    suspect = tmp_path / "class" / "ann" / "ann.txt"
    [html] = naql.check(suspect, tmp_path / "class", jobs=1).to_student_reports().values()
    assert list_source_names(html) == ["Submission 1"]
    naql.Index(tmp_path / "index").add(tmp_path / "class" / "zqxbob", jobs=1)
    [html] = naql.check(suspect, index=tmp_path / "index", jobs=1).to_student_reports().values()
    assert list_source_names(html) == ["Indexed document 1"]


def test_redact_signature_keeps_only_known_parts():
    signature = (
        "naql:1.0|en:1|translator:table:/zqx/t.tsv|exclude:zqx*|group-by:zqxa|zqxb|new:zqx|min-score:0.5"
    )
    expected = "naql:1.0|en:1|translator:table|exclude:withheld|group-by:withheld|min-score:0.5"
    assert redact_signature(signature, ["en"]) == expected


def test_command_writes_pdf_and_student_reports_that_are_not_read_again(tmp_path):
    pytest.importorskip("playwright")
    for name in ("ann", "bob"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "essay.txt").write_text(read_source_paragraphs("en")[0], "utf-8")
    assert run_check(tmp_path, ".", "--student-reports", "out", "--report", "all.PDF").returncode == 0
    assert (tmp_path / "all.PDF").read_bytes().startswith(b"%PDF-")
    pdf_text = naql.read(tmp_path / "all.PDF").text
    assert all(expected in pdf_text for expected in ("2 documents checked", "Side by side", "not guilt"))
    outputs = Outputs(tmp_path / "all.PDF", None, tmp_path / "out")
    assert len(outputs.exclude_from_inputs([str(tmp_path)])) == 2
    names = sorted(path.name for path in (tmp_path / "out").iterdir())
    assert names == [f"{name} - essay.txt.similarity.html" for name in ("ann", "bob")]


def test_student_reports_do_not_overwrite_another_file(class_report, tmp_path):
    path = tmp_path / "Ann Lee - essay.txt.similarity.html"
    path.write_text("an essay")
    with pytest.raises(naql.UsageError, match="would be overwritten"):
        Outputs(None, None, tmp_path).write_files(class_report)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["an essay"]
