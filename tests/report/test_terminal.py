import io
import re
from dataclasses import replace

import pytest
from rich.console import Console

import naql
from demo_texts import generate_filler_text
from naql import Document, Match, Result
from naql.readers import Input
from naql.report.labels import build_labels
from naql.report.terminal import print_summary
from naql.results.model import CHECKED, CheckResult, PromptPassage, Unread
from naql.text.document import HIDDEN_TEXT, Flag

SHARED_PASSAGE, SOURCE_PASSAGE = generate_filler_text(900, 130), generate_filler_text(901, 130)


def render_summary(check_result):
    stream = io.StringIO()
    print_summary(check_result, Console(file=stream, width=100))
    return stream.getvalue()


@pytest.fixture(scope="module")
def class_report():
    passages = dict.fromkeys(range(3), SOURCE_PASSAGE) | dict.fromkeys((50, 51), SHARED_PASSAGE)
    essays = [
        Document(
            f"{generate_filler_text(index, 100)}\n\n{passages.get(index, '')}",
            f"class.zip/Student {index}_{index}_assignsubmission_file/essay.docx",
        )
        for index in range(200)
    ]
    essays[199] = replace(essays[199], flags=(Flag(HIDDEN_TEXT, 0, 5),))
    draft = replace(essays[50], path=essays[50].path.replace("essay", "draft"))
    scan = Input("class.zip/Zoya_999_assignsubmission_file/scan.pdf", 0, 0, unreadable_reason="no text layer")
    return naql.check([*essays, draft, scan], Document(SOURCE_PASSAGE, "book.txt"), each_other=True, jobs=1)


def test_large_class_shows_findings_before_unread_files(class_report):
    summary = render_summary(class_report)
    expected_parts = [
        "2 authors share text that no given source explains\n      Student 50, Student 51\n",
        SHARED_PASSAGE[:40],
        "3 authors share text that a source explains",
        "from book.txt",
        "Coverage",
        "0%  ··········  195 documents",
        "Student 199: essay.docx  hidden-text",
        "Not read\n  no text layer\n      Zoya: scan.pdf",
        "201 of 202 documents checked, 6 with shared passages. 201 authors.",
    ]
    offsets = [summary.index(part) for part in expected_parts]
    assert offsets == sorted(offsets)
    assert summary.count("\n") < 70


def test_summary_length_is_bounded_but_lists_every_unread_file():
    text = generate_filler_text(1, 50)
    match = Match(0, 100, 0, 100, "copied", 1, "book")
    results = [Result(f"{index}.txt", CHECKED, None, "en", 0.3, matches=[match]) for index in range(2000)]
    texts = {result.path: Document(text) for result in results}
    unreadable_sources = [Unread(f"source-{index}", "corrupt") for index in range(40)]
    summary = render_summary(CheckResult("", results, unreadable_sources, False, texts))
    assert "1,970 more documents with 30% or less" in summary
    assert summary.count("source-") == 40
    assert summary.count("\n") < 110


def test_inferred_prompt_is_shown(class_report):
    summary = render_summary(replace(class_report, inferred_prompt=[PromptPassage("Discuss\nqanats.", 37)]))
    assert "Inferred prompt, not counted\n  in 37 documents: Discuss qanats.\n" in summary


def test_attribution_classes_are_separated():
    text = " ".join(["word"] * 100)
    matches = [
        Match(0, 50, 0, 50, "copied", 1, "book", "quotation", cited=True, quoted=True),
        Match(50, 150, 50, 150, "edited", 1, "book", cited=True),
        Match(150, 300, 150, 300, "copied", 1, "book"),
    ]
    result = Result("a", CHECKED, None, "en", 0.5, matches=matches)
    summary = render_summary(CheckResult("", [result], [], False, {"a": Document(text)}))
    assert "10% quoted and cited, 20% cited but not quoted, 30% neither quoted nor cited" in summary
    assert "10% not counted: quotation" in summary


def test_uncompared_document_has_no_percentage():
    summary = render_summary(naql.check(Document(SHARED_PASSAGE, "only.txt"), jobs=1))
    assert re.match(r"Not compared\n.*no other readable document.*\n +only.txt", summary)
    assert "%" not in summary


def test_names_are_printed_as_plain_text():
    paths = ["\x1b[2J[red]\u202eali/a", "sara/a"]
    report = naql.check([Document(SHARED_PASSAGE, path) for path in paths], group_by="directory", jobs=1)
    summary = render_summary(report)
    assert "[red]" in summary
    assert not {"\x1b", "\u202e"} & set(summary)


def test_labels_are_short_and_distinct():
    attempt = "Essay_jdoe_attempt_2025-03-0{}-14-05-59_{}".format
    labels = {
        ("c/ali/essay.docx", None): "ali/essay.docx",
        ("c/sara/essay.docx", None): "sara/essay.docx",
        ("c/Omid_1_assignsubmission_file_my_essay.docx", "Omid"): "Omid: my_essay.docx",
        ("c/roe_LATE_1_20_essay.docx", "roe"): "roe: essay.docx",
        (f"c/{attempt(1, 'notes.txt')}", "jdoe"): "jdoe: notes.txt",
        (f"c/{attempt(1, 'a.txt')}", "jdoe"): f"jdoe: {attempt(1, 'a.txt')}",
        (f"c/{attempt(2, 'a.txt')}", "jdoe"): f"jdoe: {attempt(2, 'a.txt')}",
    }
    results = [Result(path, CHECKED, author=author) for path, author in labels]
    assert list(build_labels(results).values()) == list(labels.values())
