import pytest

from naql import UnreadableError
from naql.evaluate.pan_files import Pair, read_pairs, read_pan_text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("a.txt x.txt\nb.txt y.txt\n", "utf-8"),
        ("a.txt x.txt\r\n\r\nb.txt  y.txt ", "utf-8-sig"),
        ("a.txt\tx.txt\t\rb.txt\ty.txt\t\r", "utf-16"),
        ('"a.txt","x.txt"\nb.txt; y.txt\na.txt x.txt\n', "utf-8"),
    ],
)
def test_read_pairs_accepts_common_separators_and_encodings(tmp_path, text, encoding):
    (tmp_path / "pairs").write_bytes(text.encode(encoding))
    assert read_pairs(tmp_path / "pairs") == ([("a.txt", "x.txt"), ("b.txt", "y.txt")], [])


def test_tab_separates_names_with_spaces(tmp_path):
    (tmp_path / "pairs").write_text("my essay.txt\tthe book.txt\n")
    assert read_pairs(tmp_path / "pairs").pairs == [("my essay.txt", "the book.txt")]


def test_malformed_lines_are_reported_and_skipped(tmp_path):
    (tmp_path / "pairs").write_text("alone.txt\na.txt x.txt\na b c\na.md x.md\n")
    pairs, problems = read_pairs(tmp_path / "pairs")
    assert pairs == [("a.txt", "x.txt")]
    assert [problem.split(", ")[1][:6] for problem in problems] == ["line 1", "line 3", "line 4"]


def test_empty_pairs_file_raises_unreadable_error(tmp_path):
    (tmp_path / "pairs").write_text("\n")
    with pytest.raises(UnreadableError, match="lists no pairs"):
        read_pairs(tmp_path / "pairs")


def test_xml_name_strips_directory_components():
    assert Pair("../a.b.txt", "c\\x.txt").xml_name == "a.b-x.xml"


def test_read_pan_text_strips_bom_and_keeps_carriage_returns(tmp_path):
    (tmp_path / "a.txt").write_bytes("نقل\r\nx".encode("utf-8-sig"))
    assert read_pan_text(str(tmp_path / "a.txt")) == "نقل\r\nx"
