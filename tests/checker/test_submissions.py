"""Tests which files of a check are submissions, and which of them are compared."""

from pathlib import Path

import pytest

import naql
from demo_texts import generate_filler_text, read_source_paragraphs
from file_builders import build_zip
from naql import Document
from naql.checker import candidates

ESSAY, OTHER_ESSAY = generate_filler_text(1, 200), generate_filler_text(2, 200)
ATTEMPT = "Essay 1_{}_attempt_2025-03-01-14-05-59"
RECEIPT = (
    "Name: Jane Doe (jdoe)\nAssignment: Essay 1\nDate Submitted: Saturday, March 1, 2025 2:05:59 PM EST\n"
    "Current Grade: Needs Grading\n\nSubmission Field:\n{}\n\n"
    "Comments:\nThere are no student comments for this assignment.\n\n"
    "Files:\n\tOriginal filename: essay.txt\n\tFilename: essay.txt\n"
)
EMPTY_RECEIPT = RECEIPT.format("There is no student submission text data for this assignment.")


@pytest.fixture(autouse=True)
def use_empty_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_zip(files, name="class.zip"):
    Path(name).write_bytes(build_zip(files))
    return name


def list_coverages(report):
    return [(result.author, result.coverage) for result in report.documents]


@pytest.mark.parametrize("use_retrieval", [False, True])
def test_drafts_do_not_match_but_a_classmate_does(monkeypatch, use_retrieval):
    if use_retrieval:
        monkeypatch.setattr(candidates, "_MAX_EXHAUSTIVE_CHARACTERS", 0)
    path = write_zip(
        {
            "Ali_1_assignsubmission_file/draft.txt": ESSAY,
            "Ali_1_assignsubmission_file/essay.txt": ESSAY,
            "Omid_2_assignsubmission_file/draft.txt": OTHER_ESSAY,
            "Omid_2_assignsubmission_file/essay.txt": OTHER_ESSAY,
            "Sara_3_assignsubmission_file/essay.txt": OTHER_ESSAY,
            "Zoya_4_assignsubmission_file/essay.txt": "",
        }
    )
    report = naql.check(path, jobs=1)
    assert list_coverages(report) == [*[("Ali", 0)] * 2, *[("Omid", 1)] * 2, ("Sara", 1), ("Zoya", None)]
    assert list(map(len, report.clusters)) == [3]
    assert naql.Report.from_json(report.to_json()) == report
    ungrouped = naql.check(path, group_by="none", jobs=1)
    assert list_coverages(ungrouped)[0] == (None, 1)
    assert ungrouped.signature == f"{report.signature}|group-by:none"


def test_only_author_has_no_coverage():
    report = naql.check([Document(ESSAY, "ali/1"), Document(ESSAY, "ali/2")], group_by="directory", jobs=1)
    assert list_coverages(report) == [("ali", None)] * 2
    assert "by another author" in report.documents[0].notes[0]


@pytest.mark.parametrize("option", ["against", "index"])
def test_own_draft_among_sources_does_not_match(option):
    drafts = {"Ali_7_assignsubmission_file/a.txt": ESSAY, "Sara_8_assignsubmission_file/a.txt": OTHER_ESSAY}
    finals = {"Ali_1_assignsubmission_file/a.txt": ESSAY, "Omid_2_assignsubmission_file/a.txt": OTHER_ESSAY}
    source = write_zip(drafts, "drafts.zip")
    if option == "index":
        naql.Index("index").add(source, jobs=1)
        source = "index"
    assert list_coverages(naql.check(write_zip(finals), **{option: source}, jobs=1)) == [
        ("Ali", 0),
        ("Omid", 1),
    ]


def test_draft_does_not_corroborate_a_weak_link_between_clusters():
    first, second, bridge = (
        generate_filler_text(seed, count) for seed, count in enumerate((400, 400, 70), 5)
    )
    texts = {
        "a/draft": f"{first}\n\n{bridge}",
        "a/final": f"{first}\n\n{bridge}",
        "b/final": first,
        "c/final": f"{bridge}\n\n{second}",
        "d/final": second,
    }
    report = naql.check([Document(text, path) for path, text in texts.items()], group_by="directory", jobs=1)
    assert report.clusters == [["a/draft", "a/final", "b/final"], ["c/final", "d/final"]]


def test_drafts_do_not_make_a_passage_common():
    passage = " ".join(read_source_paragraphs("en")[0].split()[:50])
    drafts = [
        Document(f"{passage}\n\n{generate_filler_text(seed, 200)}", f"{name}/{index}")
        for seed, name in enumerate(["ali", "sara"])
        for index in range(6)
    ]
    others = [Document(generate_filler_text(seed, 200), f"s{seed}/essay") for seed in range(10, 20)]
    report = naql.check(drafts + others, group_by="directory", jobs=1)
    assert all(result.coverage > 0.1 for result in report.documents[:12])
    assert list(map(len, report.clusters)) == [12]


@pytest.mark.parametrize(
    "receipt",
    [
        EMPTY_RECEIPT,
        "\ufeff" + EMPTY_RECEIPT.replace("\n", "\r\n"),
        EMPTY_RECEIPT.replace("There are no student comments", "Sorry:\nI was late\n\nP.S.:\nthanks"),
        EMPTY_RECEIPT.replace("Comments", "Opmerkingen").replace("Submission Field", "Inzendingsveld"),
        EMPTY_RECEIPT.partition("\n\n")[0],
    ],
)
def test_blackboard_receipt_is_skipped_and_listed(receipt):
    files = {f"{ATTEMPT.format(name)}.txt": receipt for name in ("jdoe", "sroe")}
    essays = {f"{ATTEMPT.format('jdoe')}_a.txt": ESSAY, f"{ATTEMPT.format('sroe')}_a.txt": OTHER_ESSAY}
    report = naql.check(write_zip(files | essays), jobs=1)
    assert list_coverages(report) == [("jdoe", 0), ("sroe", 0)]
    assert [file.path for file in report.skipped] == [f"class.zip/{name}" for name in files]
    assert report.complete


@pytest.mark.parametrize("content", [RECEIPT.format(f"<p>{ESSAY}</p>"), RECEIPT.format(ESSAY), ESSAY])
def test_typed_blackboard_submission_is_checked(content):
    files = {f"{ATTEMPT.format('jdoe')}.txt": content, f"{ATTEMPT.format('sroe')}_a.txt": ESSAY}
    report = naql.check(write_zip(files), jobs=1)
    assert list_coverages(report) == [("jdoe", 1), ("sroe", 1)]
    assert report.texts[report.documents[0].path].text.strip() == ESSAY


def test_export_with_only_receipts_has_no_documents():
    report = naql.check(write_zip({f"{ATTEMPT.format('jdoe')}.txt": EMPTY_RECEIPT}), jobs=1)
    assert (report.documents, len(report.skipped)) == ([], 1)


def test_canvas_link_is_listed_as_unreadable():
    files = {"doejane_1_link.html": "<h1>Essay: Jane Doe</h1>", "roesam_2_text.html": f"<p>{ESSAY}</p>"}
    link, text = naql.check(write_zip(files), Document(ESSAY), jobs=1).documents
    assert (link.author, link.coverage, text.coverage) == ("doejane", None, 1)
    assert "is a link" in link.reason


@pytest.mark.parametrize("is_zip", [False, True])
def test_names_with_leading_dots_are_checked(is_zip):
    names = ["...and more.txt", "..txt", ".drafts/essay.txt", ".essay.txt", ".gitlab essay.txt"]
    files = dict.fromkeys([*names, ".DS_Store", "._.essay.txt", ".~lock.a.odt#", ".git/HEAD", ".env"], ESSAY)
    for name in files:
        Path("class", name).parent.mkdir(parents=True, exist_ok=True)
        Path("class", name).write_text(ESSAY)
    root = write_zip(files) if is_zip else "class"
    assert {result.path for result in naql.check(root, jobs=1).documents} == {
        f"{root}/{name}" for name in names
    }


def test_link_to_another_input_is_listed():
    Path("a.txt").write_text(ESSAY)
    Path("b.txt").hardlink_to("a.txt")
    report = naql.check(["a.txt", "./a.txt", "b.txt"], jobs=1)
    assert [(file.path, file.reason) for file in report.skipped] == [("b.txt", "the same file as a.txt")]


def test_file_with_path_of_earlier_document_is_renamed():
    Path("a.md").write_text(f"*{ESSAY}*")
    report = naql.check([Document(OTHER_ESSAY, "a.md"), "a.md", Document(ESSAY, "a (2).md")], jobs=1)
    assert {path: document.text.strip() for path, document in report.texts.items()} == {
        "a.md": OTHER_ESSAY,
        "a (3).md": ESSAY,
        "a (2).md": ESSAY,
    }
