import itertools
import random
import textwrap

import pytest

import naql
from demo_texts import build_essay, generate_filler_text, read_independent_paragraphs, read_source_paragraphs
from exclusion_helpers import check_pair
from naql import Document
from naql.exclusions.bibliography import find_bibliographies
from naql.exclusions.citations import CitationIndex
from naql.exclusions.keywords import load_keywords
from naql.exclusions.quotations import find_suspect_quotations
from naql.exclusions.rules import ExclusionRules
from naql.text.conventions import load_conventions
from naql.text.pack import LanguagePack
from samples import LANGUAGES, read_demo_essay, read_demo_source, split_paragraphs

REFERENCES = {
    "en": "Levitt, T. (2013). A short bright flash: Augustin Fresnel and the birth of the modern lighthouse. "
    "New York: Norton.\n\nSeeley, T. D. (2010). Honeybee democracy. Princeton University Press.\n\n"
    "The story of the rock towers by Mary Holt\n\nhttps://example.org/lights/history",
    "fa": "۱. رضایی، مریم (۱۳۹۲). تاریخ آبیاری در فلات ایران. تهران: نشر آبان.\n"
    "۲. کریمی، حسن (۱۳۸۸). «شیوه‌های سنتی تقسیم آب در روستاهای یزد». فصلنامهٔ روستا، ۱۲، صص ۴۵-۶۰.",
    "ur": "۱۔ احمد، سلیم، وادی سندھ کی قدیم تہذیب، لاہور: مکتبہ نو، ۲۰۰۵ء، ص ۴۵\n"
    "۲۔ بیگم، زہرا، پاکستان کے دریا اور نہریں، کراچی: ادارہ علم، ۱۹۹۸ء، ص ۱۲",
    "ml": "1. രാമൻ, കെ. (2005). കേരളത്തിലെ മഴക്കാലം. കോട്ടയം: പുസ്തകശാല.\n"
    "2. മേനോൻ, പി. (1998). കൃഷിയും കാലാവസ്ഥയും. തൃശ്ശൂർ: അക്ഷരം ബുക്സ്.",
}
QUESTION = (
    "Describe how the invention of a single device changed a whole trade, and say who gained and who lost "
    "by the change. Use at least two examples from your own reading."
)
DECLARATION = "I, {}, declare that this essay is my own work and that every source I used is named in it."


def get_matched_passages(result, text):
    return [(match.excluded, text[match.start : match.end].strip("“”«»\"'‘’ .۔")) for match in result.matches]


def strip_full_stops(passage):
    return passage.strip(".۔")


@pytest.mark.parametrize(
    ("language", "quote_format"),
    [
        *(
            ("en", quote_format)
            for quote_format in (
                '"{}"',
                "“{}”",
                "‘{}’",
                "'{}'",
                "``{}''",
                '“{}"',
                "\n\n> {}\n\n",
                "\n\n    {}\n\n",
            )
        ),
        *(("fa", quote_format) for quote_format in ("«{}»", "« {} »", "»{}«", '"{}"', '" {} "')),
        *(("ur", quote_format) for quote_format in ("”{}“", "“{}”", "’’{}‘‘", '"{}"')),
        *(("ml", quote_format) for quote_format in ("“{}”", "‘‘{}’’", '"{}"')),
    ],
)
def test_suspect_quotation_is_excluded(language, quote_format):
    passage = read_source_paragraphs(language)[1]
    text = build_essay(
        language,
        " ".join(read_independent_paragraphs(language)[0].split()[:3]) + ": " + quote_format.format(passage),
    )
    result = check_pair(text, read_demo_source(language))
    assert result.coverage == 0
    [match] = result.matches
    assert match.excluded == "quotation"
    assert strip_full_stops(passage) in text[match.start : match.end]
    assert check_pair(text, read_demo_source(language), keep="quotation").coverage > 0.2


@pytest.mark.parametrize("language", LANGUAGES)
def test_quotation_within_copy_is_split_on_both_sides(language):
    first, second, third = read_source_paragraphs(language)
    text = build_essay(language, f"{first} “{second}” {third}")
    result = check_pair(text, read_demo_source(language))
    expected = [
        (None, strip_full_stops(first)),
        ("quotation", strip_full_stops(second)),
        (None, strip_full_stops(third)),
    ]
    assert get_matched_passages(result, text) == expected
    source_passages = [
        strip_full_stops(read_demo_source(language)[match.source_start : match.source_end])
        for match in result.matches
    ]
    assert source_passages == [words for _, words in expected]


@pytest.mark.parametrize("language", LANGUAGES)
def test_quotation_marks_copied_with_context_exclude_nothing(language):
    first, second, _ = read_source_paragraphs(language)
    result = check_pair(build_essay(language, f'{first} "{second}"'), f"{first} «{second}»")
    assert [(match.kind, match.excluded) for match in result.matches] == [("copied", None)]


def test_translated_quotation_marks_exclude_nothing():
    persian = split_paragraphs(read_demo_essay("fa-translated"))[1].split(". ")
    english = read_source_paragraphs("en-honeybees")[1].split(". ")
    persian[1], english[0] = f"«{persian[1]}»", f'{english[0]}"'
    text = build_essay("fa", ". ".join(persian))
    assert [match.excluded for match in check_pair(text, ". ".join(english)).matches] == [None]
    assert "quotation" in [
        match.excluded for match in check_pair(text, read_source_paragraphs("en-honeybees")[1]).matches
    ]


def test_unrelated_marks_in_different_paragraphs_exclude_nothing():
    before = f"{generate_filler_text(1, 500)} “{generate_filler_text(2, 100)}"
    after = f"{generate_filler_text(3, 100)}” {generate_filler_text(4, 500)}"
    text = "\n\n".join([before, read_source_paragraphs("en")[1], after])
    assert [match.excluded for match in check_pair(text, read_demo_source("en")).matches] == [None]


def test_markup_block_quote_is_excluded():
    quoted, copied, _ = read_source_paragraphs("en")
    markdown = build_essay("en", f"> {quoted}\n\n{copied}")
    document = naql.readers.read_bytes(markdown.encode(), "essay.md")
    result = naql.compare(document, read_demo_source("en"))
    assert get_matched_passages(result, document.text) == [
        ("quotation", strip_full_stops(quoted)),
        (None, strip_full_stops(copied)),
    ]


def test_short_copied_context_keeps_quotation_counted():
    sentence = f"“{read_source_paragraphs('en')[1]}” said the harbour master."
    assert [match.excluded for match in check_pair(build_essay("en", sentence), sentence).matches] == [None]


def test_quotation_in_both_texts_is_excluded():
    quotation = f"“{read_source_paragraphs('en')[1]}”"
    result = check_pair(
        build_essay("en", f"One history says: {quotation}"),
        f"{generate_filler_text(1, 80)} He says: {quotation}",
    )
    assert result.coverage == 0
    assert [match.excluded for match in result.matches] == ["quotation"]


def test_remark_after_quotation_is_not_merged_into_next_match():
    first, second, _ = read_source_paragraphs("en")
    text = build_essay("en", f"“{first}” I find that hard to imagine.\n\n{second}")
    assert get_matched_passages(check_pair(text, read_demo_source("en")), text) == [
        ("quotation", strip_full_stops(first)),
        (None, strip_full_stops(second)),
    ]


@pytest.mark.parametrize(
    "text",
    [
        build_essay("en", f'"{read_source_paragraphs("en")[1]}') + ' It is "ours" now.',
        build_essay("en", f"“{read_source_paragraphs('en')[1]}") + " It is “ours” now.",
        build_essay("en", f'"{read_source_paragraphs("en")[1]}') + ' The lamp is 6" wide.',
        build_essay(
            "en", f"In the '90s I read this. {read_source_paragraphs('en')[1]} That was the keepers' lot."
        ),
        f"“{build_essay('en', read_source_paragraphs('en')[1])}”",
        "\n\n".join(
            f'"{paragraph}"' for paragraph in build_essay("en", read_source_paragraphs("en")[1]).split("\n\n")
        ),
        textwrap.indent(
            "\n\n".join(map(textwrap.fill, build_essay("en", read_source_paragraphs("en")[1]).split("\n\n"))),
            "    ",
        ),
        build_essay("en", "\t" + read_source_paragraphs("en")[1]),
        build_essay("en", "Points:\n\n    * " + read_source_paragraphs("en")[1].replace(". ", ".\n    * ")),
    ],
    ids=[
        "unclosed",
        "curly",
        "inches",
        "apostrophes",
        "whole",
        "every-paragraph",
        "indented",
        "first-line",
        "list",
    ],
)
def test_non_quotation_formatting_excludes_nothing(text):
    result = check_pair(text, read_demo_source("en"))
    assert result.coverage > 0.25
    assert not any(match.excluded for match in result.matches)


@pytest.mark.parametrize("separator", ["\n\n", "\n\n“"])
def test_two_paragraph_quotation_is_excluded(separator):
    first, second, _ = read_source_paragraphs("en")
    assert (
        check_pair(
            build_essay("en", f"“{first}{separator}{second}” (Holt 12)"), read_demo_source("en")
        ).coverage
        == 0
    )


def test_quotations_are_sorted_and_in_bounds_for_random_text():
    rng, keywords = random.Random(1), load_keywords(LanguagePack(), tuple(naql.languages()))
    for _ in range(500):
        text = "".join(
            rng.choices(['"', "“", "”", "'", "«", "»", " ", "\n", "> ", "\t", "words", ":", ". "], k=30)
        )
        document = Document(text + " rest" * 30)
        citations = CitationIndex(document, keywords)
        offsets = [
            offset
            for interval in find_suspect_quotations(document, keywords, citations, [(0, len(text))])
            for offset in interval
        ]
        assert offsets == sorted(set(offsets))
        assert all(0 <= offset <= len(text) + 150 for offset in offsets)


@pytest.mark.parametrize(
    "wrap", [str, lambda text: "\n".join(textwrap.fill(line) for line in text.split("\n"))]
)
@pytest.mark.parametrize(
    ("language", "heading"),
    [
        ("en", "References"),
        ("en", "## 7. WORKS CITED:"),
        ("fa", "فهرست منابع و مآخذ"),
        ("fa", "كتاب نامه"),
        ("fa", "References"),
        ("ur", "حوالہ جات"),
        ("ml", "അവലംബം"),
    ],
)
def test_bibliography_ends_at_last_reference(language, heading, wrap):
    references, appendix = REFERENCES[language], read_source_paragraphs(language)[0]
    text = wrap("\n\n".join([*read_independent_paragraphs(language), heading, references, appendix]))
    result = check_pair(text, f"{references}\n\n{appendix}")
    assert [match.excluded for match in result.matches] == ["bibliography", None]
    assert (
        strip_full_stops(get_matched_passages(result, text)[1][1]).split()
        == strip_full_stops(appendix).split()
    )
    assert check_pair(text, f"{references}\n\n{appendix}", keep="bibliography").coverage > result.coverage


@pytest.mark.parametrize("language", LANGUAGES)
def test_prose_after_heading_is_not_bibliography(language):
    packs = tuple(naql.languages())
    [pack] = [pack for pack in packs if pack.code == language]
    for paragraph in [*read_source_paragraphs(language), *read_independent_paragraphs(language)]:
        for prose in (paragraph, textwrap.fill(paragraph)):
            text = f"References\n\n{prose}\n\n{REFERENCES[language]}"
            sections = find_bibliographies(text, load_keywords(pack, packs))
            assert [text[start:end] for start, end in sections] == [REFERENCES[language]]


@pytest.mark.parametrize("language", LANGUAGES)
def test_template_is_excluded_and_answer_counts(language):
    question, answer, _ = read_source_paragraphs(language)
    text = build_essay(language, f"{question}\n\n{answer}")
    result = check_pair(
        text, read_demo_source(language), template=Document(textwrap.fill(question, break_long_words=False))
    )
    assert get_matched_passages(result, text) == [
        ("template", strip_full_stops(question)),
        (None, strip_full_stops(answer)),
    ]


@pytest.mark.parametrize("language", LANGUAGES)
def test_template_does_not_increase_coverage_of_independent_answers(language):
    question = read_source_paragraphs(language)[0]
    answers = [*read_independent_paragraphs(language), *read_source_paragraphs(language)[1:]]
    for suspect, source in itertools.product(answers[:3], answers[3:]):
        baseline_coverage = check_pair(suspect, source).coverage
        result = check_pair(f"{question} {suspect}", f"{question} {source}", template=Document(question))
        assert result.coverage <= baseline_coverage
        assert result.matches[0].excluded == "template"


def test_edited_answer_next_to_template_counts():
    answer = read_source_paragraphs("en")[1]
    edited = answer.replace("thick", "heavy").replace("modest", "small").replace("steady", "fixed")
    text = f"{QUESTION} {edited}"
    result = check_pair(text, f"{QUESTION} {answer}", template=Document(QUESTION))
    assert get_matched_passages(result, text) == [
        ("template", strip_full_stops(QUESTION)),
        (None, strip_full_stops(edited)),
    ]


def test_unreadable_template_raises_usage_error(tmp_path):
    with pytest.raises(naql.UsageError, match=r"template.*no such file"):
        check_pair("one", "two", template=tmp_path / "gone.docx")


def make_class_essays(size, make_prefix):
    texts = [f"{make_prefix(index)}\n\n{generate_filler_text(index, 200)}" for index in range(size)]
    return [Document(text, f"{index:02}") for index, text in enumerate(texts)]


def test_question_and_declaration_are_common_in_large_class():
    essays = make_class_essays(
        12, lambda index: f"{DECLARATION.format(generate_filler_text(index + 99, 10)[:13])}\n\n{QUESTION}"
    )
    report = naql.check(essays, jobs=1)
    assert {match.excluded for result in report.documents for match in result.matches} == {"common"}
    assert {result.coverage for result in report.documents} == {0}
    assert report.clusters == []
    assert all(result.coverage for result in naql.check(essays, jobs=1, keep="common").documents)
    assert all(result.coverage for result in naql.check(essays[:5], jobs=1).documents)


@pytest.mark.parametrize("copy_count", [3, 7, 12])
def test_long_answer_with_many_copies_forms_cluster(copy_count):
    answer = " ".join(read_source_paragraphs("en"))
    report = naql.check(
        make_class_essays(12, lambda index: f"{QUESTION}\n\n{answer * (index < copy_count)}"), jobs=1
    )
    assert report.clusters == [[f"{index:02}" for index in range(copy_count)]]
    assert [result.coverage > 0.35 for result in report.documents] == [
        index < copy_count for index in range(12)
    ]


def test_common_text_that_is_whole_document_counts():
    report = naql.check(
        [Document(read_source_paragraphs("en")[0], str(index)) for index in range(10)], jobs=1
    )
    assert {result.coverage for result in report.documents} == {1}


def test_excluded_source_is_set_aside_and_in_signature():
    report = naql.check(
        Document(build_essay("en", read_source_paragraphs("en")[1])),
        Document(read_demo_source("en"), "books/a.txt"),
        exclude_sources="a.*",
    )
    [result] = report.documents
    assert (result.coverage, result.matches) == (0, [])
    assert [match.excluded for match in result.set_aside] == ["source"]
    assert report.signature.endswith("|exclude:a.*")


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        *(
            (pattern, True)
            for pattern in ("*.pdf", "old", "./books/old/", "books/*/a*", "A [1].PDF", "*old*")
        ),
        *((pattern, False) for pattern in ("ol", "*.txt", "a", "new/*", "")),
    ],
)
def test_source_pattern_matches_path_components(pattern, expected):
    rules = ExclusionRules.from_options(exclude_sources=pattern)
    assert rules.is_source_excluded("/home/books/old/a [1].pdf") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("format: 2\nnew: x", "needs a newer naql"),
        ("quotation_marks: ['«»']", "an opening mark, a space and a closing mark"),
        ("line_height: tall", "line_height: expected a number"),
        ("headings: [a]", "unknown key"),
    ],
)
def test_invalid_report_yaml_error_names_file(tmp_path, content, message):
    (tmp_path / "report.yaml").write_text(content, "utf-8")
    with pytest.raises(naql.UsageError, match=f"report.yaml.*{message}"):
        load_conventions(LanguagePack(directory=tmp_path))
