import pytest

from demo_corpora import write_json_lines
from naql import UnreadableError
from naql_table.table import TranslationTable

ROW = {"from": "fa", "to": "en", "text": "آب سرد است.", "translation": "The water is cold."}


def create_table(path, *rows):
    return TranslationTable(str(write_json_lines(path, rows)))


def test_lookup_ignores_whitespace_and_unicode_normalization(tmp_path):
    table = create_table(tmp_path / "t.jsonl", ROW | {"text": " ا\u0653ب  سرد است.", "from": "FA"})
    assert table.translate([ROW["text"]], "fa", "en") == [ROW["translation"]]
    assert table.obstacle("fa", "en") is None
    assert "no translations from en to fa" in table.obstacle("en", "fa")


def test_csv_and_json_lines_have_equal_version(tmp_path):
    (tmp_path / "t.csv").write_text(f"{';'.join(ROW)}\r\n{';'.join(ROW.values())}\r\n", encoding="utf-8-sig")
    assert (
        TranslationTable(str(tmp_path / "t.csv")).version == create_table(tmp_path / "t.jsonl", ROW).version
    )


def test_version_changes_with_translations(tmp_path):
    changed = create_table(tmp_path / "a", ROW | {"translation": "Water is cold."})
    assert changed.version != create_table(tmp_path / "b", ROW).version


@pytest.mark.parametrize("blank", [None, "", " "])
def test_untranslated_sentence_raises_unreadable_error(tmp_path, blank):
    table = create_table(tmp_path / "t.jsonl", ROW, ROW | {"text": "سلام", "translation": blank})
    with pytest.raises(UnreadableError, match="such as 'سلام'"):
        table.translate([ROW["text"], "سلام"], "fa", "en")


@pytest.mark.parametrize(("translation", "message"), [(None, "no row has"), (["a"], "line 1")])
def test_table_without_valid_translations_is_rejected(tmp_path, translation, message):
    with pytest.raises(UnreadableError, match=message):
        create_table(tmp_path / "t.jsonl", ROW | {"translation": translation})
