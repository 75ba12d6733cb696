import pytest

import naql
from demo_corpora import find_span, get_paragraph
from naql.align.translation.context import ReferenceContext
from naql.align.translation.senses import SenseIndex
from naql.text.phonetic import compute_phonetic_key
from naql_dictionary.files import WordListFiles
from samples import read_demo_essay, read_demo_source

PERSIAN, ENGLISH = read_demo_essay("fa-translated"), read_demo_source("en-honeybees")
ENTRIES = """زنبور bee|دشت plain; field|پر feather; full|گل mud; goal; flower|پیدا کردن find|کندو hive
رقص dance|ویژه special|اجرا perform|جهت for; direction|نشان show|خورشید sun|نسبت relation|طول length|پرواز fly
دانشمند scientist|سال year|زبان tongue; language|مطالعه study|جایزه prize|آزمایش experiment|حشره insect
کوچک small|اطلاعات information|دقیق precise|منتقل pass on|مدرسه school|روستا village|تابستان summer"""
ROWS = [
    (
        " ".join(word for word in entry.split() if not word.isascii()),
        " ".join(word for word in entry.split() if word.isascii()),
    )
    for entry in ENTRIES.replace("\n", "|").split("|")
]
PACKS = {pack.code: pack for pack in naql.languages()}


def write_word_list(path, rows=ROWS):
    path.write_text("".join(f"{left}\t{right}\n" for left, right in rows), encoding="utf-8")
    return f"dictionary:{path}"


@pytest.mark.parametrize("rows", [ROWS, [row[::-1] for row in ROWS]])
def test_columns_are_accepted_in_either_order(tmp_path, rows):
    translator = write_word_list(tmp_path / "words.tsv", rows)
    [match] = naql.compare(PERSIAN, ENGLISH, translator=translator).matches
    assert (match.kind, match.start, match.end) == (
        "translated",
        *find_span(PERSIAN, get_paragraph(PERSIAN, 2)),
    )
    [match] = naql.compare(ENGLISH, PERSIAN, translator=translator).matches
    assert (match.start, match.end) == find_span(ENGLISH, get_paragraph(ENGLISH, 2))
    assert naql.compare(read_demo_essay("fa-independent"), ENGLISH, translator=translator).coverage == 0


def test_word_list_for_other_languages_reports_not_compared(tmp_path):
    result = naql.compare(
        read_demo_essay("ur-retyped"), ENGLISH, translator=write_word_list(tmp_path / "words.tsv")
    )
    assert result.coverage is None
    assert "read as fa-en" in result.not_compared[0].reason


def test_header_row_declares_languages_and_directory_loads_all_lists(tmp_path):
    write_word_list(tmp_path / "a.tsv")
    write_word_list(tmp_path / "b.tsv", [("ur", "en"), *ROWS])
    assert (
        naql.compare(read_demo_essay("ur-retyped"), ENGLISH, translator=f"dictionary:{tmp_path}").coverage
        == 0
    )
    assert naql.compare(PERSIAN, ENGLISH, translator=f"dictionary:{tmp_path}").coverage > 0.4


def look_up_senses(text, rows):
    sense_index = SenseIndex(*zip(*rows, strict=True), PACKS["fa"], PACKS["en"])
    forms = naql.analyze(text, "fa").normalized
    return sense_index.look_up_sentence(forms, PACKS["fa"].stem_forms(forms))


def test_lookup_handles_phrases_stems_spellings_numbers_and_stopwords():
    rows = [("کتاب", "book"), ("سيب\u200cزميني", "potato"), ("سیب", "apple")]
    senses_by_word = look_up_senses("کتاب\u200cها و سیب زمینی ۱۹۷۳ NASA", rows)
    forms = [senses and [sense.form for sense in senses] for senses in senses_by_word]
    assert forms == [["book"], None, ["apple", "potato"], ["potato"], ["1973"], ["nasa"]]


def test_senses_are_selected_from_one_reference_sentence():
    text = naql.analyze("The striker scored a goal. Bees love every flower in the garden.")
    senses = look_up_senses("زنبور گل", [("گل", "goal"), ("گل", "flower"), ("زنبور", "bee")])
    assert ReferenceContext(text, PACKS["en"]).select_senses(senses) == [["bee"], ["flower"]]


@pytest.mark.parametrize("name", ["فرانس", "فرانسه", "ഫ്രാൻസ്"])
def test_phonetic_key_of_name_is_equal_across_scripts(name):
    assert compute_phonetic_key(name) == compute_phonetic_key("france") != compute_phonetic_key("spain")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("# a comment\nگل\tmud\nگل\tflower\t0.4\nرقص\tdance (n., v.)\nکندو\t\n", "utf-8"),
        ("My words\r\n\r\nگل\tmud; flower\r\nرقص\tdance\r\n", "utf-16"),
        ('گل,"mud, flower"\nرقص,dance', "utf-8-sig"),
        ("گل;mud;flower\nرقص;dance;\n", "utf-8"),
    ],
)
def test_common_delimiters_and_encodings_are_parsed(tmp_path, text, encoding):
    (tmp_path / "words").write_bytes(text.encode(encoding))
    [(left, right)] = WordListFiles(str(tmp_path / "words")).word_lists()
    assert (left, [sense.strip() for sense in right]) == (["گل", "گل", "رقص"], ["mud", "flower", "dance"])


@pytest.mark.parametrize(
    ("text", "message"), [("a\tb\nc\td\ne f\n", "line 3 has one column"), ("a b\n", "no line has")]
)
def test_malformed_word_list_raises_unreadable_error(tmp_path, text, message):
    (tmp_path / "words").write_text(text)
    with pytest.raises(naql.UnreadableError, match=message):
        naql.compare(PERSIAN, ENGLISH, translator=f"dictionary:{tmp_path / 'words'}")


@pytest.mark.parametrize("spec", ["dictionary", "dictionary:absent.tsv"])
def test_missing_word_list_raises_usage_error(spec):
    with pytest.raises(naql.UsageError, match="word list"):
        naql.compare(PERSIAN, ENGLISH, translator=spec)
