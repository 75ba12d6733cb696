import pytest

from demo_texts import build_essay, read_source_paragraphs
from exclusion_helpers import check_pair
from file_builders import build_docx, build_docx_run
from naql import Document
from naql.exclusions.quotation_marks import pair_quotation_marks
from naql.numeric.intervals import merge_intervals
from naql.readers import read_bytes
from naql.text.conventions import load_conventions
from naql.text.document import HIDDEN_TEXT, Flag
from naql.text.pack import LanguagePack
from samples import read_demo_source

FIRST, SECOND, THIRD = read_source_paragraphs("en")
OWN_TEXT = "\n\n".join(read_source_paragraphs("en-honeybees") * 3)


def get_reasons(suspect):
    return [match.excluded for match in check_pair(suspect, read_demo_source("en")).matches]


@pytest.mark.parametrize(
    "template",
    [
        "He says <‘The workers’ children closed the gates’>. The farmers’ land was dry.",
        "He says <'The workers' and the farmers' children left. They never came back.'> Then he stops.",
        "He says <‘The workers’ children closed the gates’> and stops.",
        "The <‘salt pans’> were dry. So was the farmers’ land, and the <‘wall’>.",
        "The <‘salt’> was the workers’ wage.",
        "He says <‘in the ’90s it wasn’t so’>.",
        'He says <"It is small. A 6" nail holds it."> Then he stops.',
        'He says <"it ended in 1990"> and stops.',
    ],
)
def test_apostrophe_or_inch_mark_does_not_close_quotation(template):
    text, marks = template.replace("<", "").replace(">", ""), load_conventions(LanguagePack()).quotation_marks
    quotations = merge_intervals(pair_quotation_marks(text, 0, len(text), marks, ("s",)))
    expected = [part.partition(">")[0] for part in template.split("<")[1:]]
    assert [text[start:end] for start, end in quotations] == expected


@pytest.mark.parametrize(
    "template",
    [
        '"{}\n\n{}"',
        "My uncle calls it the “old light.\n\n{}\n\n{}\n\nSo much for that” light.",
        'My uncle calls it the "old light, and he takes us there each summer. {} {} We always eat lunch on '
        'the rocks below the tower" and go home.',
        'He said "look. {} {} A 6" nail holds it.',
        "We all loved 'em when we were small and had the time. {} {} I never thought about the keepers' lot.",
    ],
)
def test_stray_marks_exclude_nothing(template):
    assert set(get_reasons(f"{OWN_TEXT}\n\n{template.format(FIRST, SECOND)}")) == {None}


def test_marks_in_hidden_text_exclude_nothing():
    text = f"{OWN_TEXT} “{SECOND}”"
    assert get_reasons(text) == ["quotation"]
    assert get_reasons(Document(text, flags=(Flag(HIDDEN_TEXT, len(OWN_TEXT) - 40, len(OWN_TEXT) + 2),))) == [
        None
    ]


@pytest.mark.parametrize("word_count", [1, 2, 3])
def test_few_words_before_quotation_are_not_a_match(word_count):
    *words, rest = FIRST.split(" ", word_count)
    text = build_essay("en", f"The book says {' '.join(words)} “{rest}” {SECOND}")
    matches = check_pair(text, read_demo_source("en")).matches
    assert [match.excluded for match in matches] == ["quotation", None]


@pytest.mark.parametrize(
    ("introduction", "block", "indent", "expected"),
    [
        ("The guidebook describes it as follows:", "{}", 'w:left="720"', "quotation"),
        ("The guidebook is clear.", "{} (Holt, 2010, p. 12)", 'w:left="720"', "quotation"),
        ("Holt (2010):", "{}", 'w:left="720"', "quotation"),
        ("The guidebook is very clear.", "{}", 'w:left="720" w:right="720"', "quotation"),
        ("The guidebook is very clear.", "{}", 'w:left="720"', None),
        ("The guidebook describes it as follows:", "{}", 'w:firstLine="720"', None),
        ("The main points are as follows:", "• {}", 'w:left="720"', None),
        ("Answer:", "{}", 'w:left="720"', None),
        ("2. Explain how the lens works:", "{}", 'w:left="720"', None),
        ("Abstract", "{}", 'w:left="720" w:right="720"', None),
    ],
)
def test_indented_block_is_excluded_if_presented_as_quotation(introduction, block, indent, expected):
    body = "".join(f"<w:p>{build_docx_run(text)}</w:p>" for text in (OWN_TEXT, introduction))
    body += f"<w:p><w:pPr><w:ind {indent}/></w:pPr>{build_docx_run(block.format(SECOND))}</w:p>"
    assert get_reasons(read_bytes(build_docx(body), "a.docx")) == [expected]
