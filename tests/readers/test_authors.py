import random

import pytest

from naql.errors import UsageError
from naql.readers import authors
from naql.readers.authors import AuthorGrouping

TIMESTAMP = "2025-03-01-14-05-59"


def assert_authors(expected_authors, group_by=None):
    paths = list(expected_authors)
    assert dict(zip(paths, AuthorGrouping(group_by).find_authors(paths), strict=True)) == expected_authors


@pytest.mark.parametrize(
    ("path", "expected_author"),
    [
        ("Student One_12_assignsubmission_file/essay.docx", "Student One"),
        ("a.zip/Student One_12_assignsubmission_file_/drafts/essay.docx", "Student One"),
        ("Student One_12_assignsubmission_file_essay_2.docx", "Student One"),
        ("Student One_12_assignsubmission_onlinetext/onlinetext.html", "Student One"),
        ("زهرا احمدی_7_assignsubmission_file/مقاله.docx", "زهرا احمدی"),
        ("Default group_assignsubmission_file/essay.docx", "Default group"),
        ("Participant_87681_assignsubmission_file/essay.docx", "Participant (87681)"),
        ("Ali_1_assignsubmission_file/x.zip/Sara_2_assignsubmission_file/essay.docx", "Ali"),
        ("essay_2_2025_all.zip/Ali_1_assignsubmission_file/essay.docx", "Ali"),
        (f"Essay 1_jdoe_attempt_{TIMESTAMP}_my_essay.docx", "jdoe"),
        (f"Essay_1_jdoe_attempt_{TIMESTAMP}_work.zip/essay.docx", "jdoe"),
        (f"gradebook_NL1_Essay.zip/Essay_j.doe@uni.nl_poging_{TIMESTAMP}_a.docx", "j.doe@uni.nl"),
        (f"ali_essay_final_{TIMESTAMP}.txt", None),
        ("class/ali/essay.docx", None),
        ("", None),
    ],
)
def test_platform_path_names_author(path, expected_author):
    assert_authors({path: expected_author})


def test_canvas_export_names_authors():
    assert_authors(
        {
            "s.zip/doejane_101_5001_draft_2_3_x.docx": "doejane",
            "s.zip/doejane_LATE_101_5002_final.zip/essay.docx": "doejane",
            "s.zip/roe_sam_late_102_text.html": "roe_sam",
            "s.zip/മേനോൻഅനു_103_link.html": "മേനോൻഅനു",
            "s.zip/LATE_anon_aB3x9_5003_essay.docx": "anon_aB3x9",
            "s.zip/notes.txt": None,
            "earlier/doejane_101_4001_outline.docx": "doejane",
        }
    )


@pytest.mark.parametrize(
    "names",
    [
        ["essay_2025_1_ali.docx", "essay_2025_2_sara.docx"],
        ["essay_1_1_ali.docx", "essay_2_1_sara.docx"],
        ["essay_2025_1_ali.docx", "essay_2025_2_sara.docx", "report_2025_3_omid.docx"],
        ["essay_1_1_ali.docx", "report_2_1_sara.docx", "a.docx", "b.docx", "c.docx"],
        [
            f"{task}_{student_id}_final.docx"
            for task in ("essay_1", "report_2")
            for student_id in range(1, 20)
        ],
    ],
)
def test_names_that_resemble_canvas_have_no_author(names):
    assert_authors(dict.fromkeys(names))


def test_namesakes_are_different_authors():
    assert_authors(
        {
            "Ali Khan_1_assignsubmission_file/a.txt": "Ali Khan (1)",
            "Ali Khan_2_assignsubmission_file/a.txt": "Ali Khan (2)",
            "canvas/khanali_1_10_a.txt": "khanali (1)",
            "canvas/khanali_2_11_a.txt": "khanali (2)",
            "canvas/roesam_3_12_a.txt": "roesam",
            f"Essay_1_john_doe_attempt_{TIMESTAMP}_a.txt": "john_doe",
            f"Essay_1_jane_doe_attempt_{TIMESTAMP}_a.txt": "jane_doe",
        }
    )


def test_moodle_author_is_the_same_across_assignments():
    paths = ["final.zip/Ali_31_assignsubmission_file/a.txt"], ["draft.zip/Ali_7_assignsubmission_file/a.txt"]
    assert AuthorGrouping().find_authors(*paths) == ["Ali", "Ali"]
    assert AuthorGrouping("none").find_authors(*paths) == [None, None]


def test_directory_grouping_uses_outermost_distinct_directory():
    assert_authors(
        {
            "/home/a.zip/class/ali/essay.docx": "ali",
            "/home/a.zip/class/ali/drafts/essay.docx": "ali",
            "/home/a.zip/class/sara/drafts/essay.docx": "sara",
            "/home/a.zip/class/loose.docx": None,
        },
        "directory",
    )
    assert_authors({"readme": None, "a/b/ali.zip/x": "ali", "a/b/sara/x": "sara"}, "directory")
    assert_authors({"a.txt": None, "b.txt": None}, "directory")
    authors = AuthorGrouping("directory").find_authors(["new/ali/a"], ["old/ali/a", "old/sara/a"])
    assert authors == ["ali", "ali", None]


@pytest.mark.parametrize(
    "pattern", [r"s\d+", r"^(\w+?)_", r"(\w+)_", r"(_|^)(?P<author>s\d+)", r"class/([^/_]+)_", r"(x)|(s\d)"]
)
def test_pattern_ignores_common_directories(pattern):
    assert_authors(
        {"s9_a/class/s1_draft.md": "s1", "s9_a/class/s2_final.md": "s2", "s9_a/class/other.md": None}, pattern
    )


@pytest.mark.parametrize(
    ("group_by", "message"),
    [
        ("(", "not a valid regular expression"),
        ("(?R)", "not a valid regular expression"),
        ("(?x)a", "flag x"),
        ("", "1 to 1,000 characters"),
        (3, "not 3"),
        ("folder", "matches no suspect's path, such as a.txt"),
        ("((a{1000}){1000}){1000}", "too many repetitions"),
        ("(" * 40 + "a" + ")+" * 40, "too many repetitions"),
    ],
)
def test_invalid_pattern_is_rejected(group_by, message):
    with pytest.raises(UsageError, match=message):
        AuthorGrouping(group_by).find_authors(["a.txt"])


def test_slow_pattern_times_out(monkeypatch):
    monkeypatch.setattr(authors, "_PATTERN_TIMEOUT_SECONDS", 0.05)
    with pytest.raises(UsageError, match="timeout"):
        AuthorGrouping(r"(a|aa)+$").find_authors(["a" * 80 + "!"])


@pytest.mark.parametrize(
    "layout",
    [
        "{name}_{id}_assignsubmission_file/{file}",
        "{name}_{id}_assignsubmission_file_{file}",
        "{name}_{id}_{number}_{file}",
        f"Essay_2_{{name}}{{id}}_attempt_{TIMESTAMP}_{{file}}",
    ],
)
def test_authors_partition_random_export_by_student(layout):
    rng = random.Random(0)
    for _ in range(50):
        names = ["ali", "sara", *rng.choices(["ali", "ali_khan", "علی", "അനു"], k=6)]
        student_ids = [1, 2, *rng.choices(range(1, 9), k=20)]
        files = rng.choices(["essay.docx", "1_2_3_a.txt", "a_LATE_1_text.html", "b.zip/x_1_2_y"], k=22)
        paths = [
            layout.format(name=names[student_id - 1], id=student_id, number=number, file=file)
            for number, (student_id, file) in enumerate(zip(student_ids, files, strict=True), 500)
        ]
        found_authors = AuthorGrouping().find_authors(paths)
        assert all(found_authors)
        pairs = set(zip(found_authors, student_ids, strict=True))
        assert len(pairs) == len(set(found_authors)) == len(set(student_ids))
