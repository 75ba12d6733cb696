"""End-to-end tests of the HTML report in Chromium and Firefox."""

import json
import re
import textwrap

import pytest

import naql
from browsing import chromium_only, download_file
from demo_texts import build_essay, generate_filler_text, read_independent_paragraphs, read_source_paragraphs
from naql import Document
from naql.report.page.sentence_pairs import pair_sentences
from naql.results.coverage import compute_coverage
from report_pages import check_texts, get_text_contents
from samples import DEMO, LANGUAGES, read_demo_source

MARKUP = '<img src=x onerror=alert(1)></script><!--<script>&amp; "'
EXPECTED_STYLES = {
    "en": ("ltr", "Noto Serif", 1.5),
    "fa": ("rtl", "Noto Naskh Arabic", 1.8),
    "ml": ("ltr", "Noto Sans Malayalam", 1.8),
    "ur": ("rtl", "Noto Nastaliq Urdu", 2.5),
}
PARAPHRASED_ESSAYS = {"en": "en-paraphrased", "fa": "fa-edited", "ml": "ml-edited", "ur": "ur-paraphrased"}


def test_overview_is_sorted_and_filterable(page, open_report, demo_report):
    open_report(demo_report)
    coverages = sorted((result.coverage for result in demo_report.documents), reverse=True)
    assert get_text_contents(page, ".gauge b") == [f"{coverage:.0%}" for coverage in coverages]
    page.keyboard.press("/")
    page.keyboard.type("ML-")
    assert page.locator("tbody tr").count() == 3
    page.get_by_role("searchbox").fill("کهن‌ترین روش")
    assert get_text_contents(page, "tbody a") == ["demo/essays/fa-retyped.txt"]
    page.get_by_role("searchbox").fill("")
    page.get_by_role("button", name=re.compile("^0%")).click()
    assert set(get_text_contents(page, ".gauge b")) == {"0%"}


def test_unreadable_files_and_flags_are_listed_as_warnings(page, open_report, tmp_path):
    (tmp_path / "empty.docx").touch()
    flagged = Document(read_demo_source("en").replace("lens", "lеns"), "flagged")
    open_report(
        naql.check(
            [tmp_path / "empty.docx", flagged],
            [Document(generate_filler_text(1, 50)), tmp_path / "missing"],
            jobs=1,
        )
    )
    assert get_text_contents(page, ".warnings .tag") == ["Not read", "Source not read", "Flag"]
    assert get_text_contents(page, "tbody td:first-child") == ["Not read", "0%"]
    page.click(".warnings a")
    assert "lеns" in page.text_content(".flagged")


@pytest.mark.parametrize("language", LANGUAGES)
def test_clicking_match_shows_both_sides_with_edits(page, open_report, demo_report, language):
    open_report(demo_report, PARAPHRASED_ESSAYS[language])
    [result] = [result for result in demo_report.documents if PARAPHRASED_ESSAYS[language] in result.path]
    match, text = result.matches[0], demo_report.texts[result.path].text
    assert get_text_contents(page, "article p") == text.strip().split("\n\n")
    assert page.text_content("article mark") == text[match.start : match.end]
    page.click("article mark")
    assert match.kind in page.text_content(".legend").lower()
    source_passage = demo_report.texts[match.source].text[match.source_start : match.source_end]
    assert source_passage in " ".join(get_text_contents(page, ".panel .cell:last-child"))
    edits = naql.explain(text[match.start : match.end], source_passage)
    substitutions = [
        text[match.start :][edit.start : edit.end] for edit in edits if edit.kind == "substitution"
    ]
    assert substitutions
    assert (
        " ".join(get_text_contents(page, ".cell:first-child .substitution")).split()
        == " ".join(substitutions).split()
    )


@pytest.mark.parametrize("language", LANGUAGES)
def test_paragraph_uses_direction_font_and_line_height_of_language(page, open_report, language):
    text = f"{'PDF ' + read_independent_paragraphs(language)[0]}\n{read_source_paragraphs('en')[0]}"
    open_report(check_texts({"essay": text}, {"source": read_demo_source("en")}))
    direction, font, line_height = EXPECTED_STYLES[language]
    style = {
        name: page.eval_on_selector("article p", "(p, name) => getComputedStyle(p)[name]", name)
        for name in ("direction", "fontFamily", "lineHeight", "fontSize")
    }
    assert style["direction"] == direction
    assert font in style["fontFamily"]
    assert float(style["lineHeight"][:-2]) / float(style["fontSize"][:-2]) >= line_height
    last_paragraph = page.locator("article p").last
    assert (last_paragraph.get_attribute("lang"), last_paragraph.get_attribute("dir")) == ("en", "ltr")


@pytest.mark.parametrize("word", ["می‌کردند", "تہذیب", "ക്ഷേത്രത്തിന്റെ", "അവന്\u200d", "cafe\u0301"])
def test_highlight_expands_to_whole_word(page, open_report, word):
    flags = [naql.readers.Flag("hidden-text", 2 + offset, 3 + offset) for offset in range(1, len(word), 2)]
    open_report(naql.check(Document(f"1 {word} 2", flags=tuple(flags)), Document("3", "source"), jobs=1))
    assert get_text_contents(page, ".flagged") == [word]


def test_hard_wraps_are_removed_and_long_copy_is_split_into_rows(page, open_report):
    text = "Title\n" + textwrap.fill(
        " ".join(read_source_paragraphs("ur")) + " " + " ".join(read_independent_paragraphs("ur"))
    )
    open_report(check_texts({"essay": text}, {"source": text}))
    page.click("article mark >> nth=1")
    assert max(map(len, page.text_content("article").split("\n"))) > 300
    assert page.locator(".panel .row").count() > 10
    assert page.locator(".panel .edit").count() == 0


def test_translation_is_displayed_as_sentence_pairs(page, open_report, demo_report):
    open_report(demo_report, "fa-translated")
    page.keyboard.press("j")
    sides = [
        get_text_contents(page, f".panel .cell:{side}-child [lang={code}]")
        for side, code in (("first", "fa"), ("last", "en"))
    ]
    assert len(sides[0]) == len(sides[1]) >= 3
    assert all(sentence.count(".") == 1 for side in sides for sentence in side)


def test_pair_sentences_aligns_one_sentence_with_two():
    persian = (DEMO / "essays" / "fa-translated.txt").read_text("utf-8").split("\n\n")[2]
    english = (DEMO / "sources" / "en-honeybees.txt").read_text("utf-8").split("\n\n")[2]
    joined = persian.replace(".", "،", 1)
    rows = pair_sentences(naql.analyze(joined), naql.analyze(english))
    assert [english[start:end].count(".") for *_, start, end in rows] == [2] + [1] * (len(rows) - 1)


@pytest.mark.parametrize("language", LANGUAGES)
def test_markup_in_texts_and_names_is_escaped(page, open_report, tmp_path, language):
    passage = f"😀 {MARKUP} {read_source_paragraphs(language)[0]}"
    name = MARKUP.replace("/", "|")
    open_report(check_texts({name: build_essay(language, passage), f"{name}2": f"𝒜 {passage}"}), f"{name}2")
    page.click("article mark")
    assert page.text_content("h1") == f"{name}2"
    assert all(MARKUP[1:] in cell for cell in get_text_contents(page, ".panel .cell"))
    assert page.text_content("article mark").endswith(read_source_paragraphs(language)[0])
    page.get_by_label("Note on this match").fill(MARKUP)
    for path in [
        download_file(page, label, tmp_path / f"{label}.html") for label in ("Export this document", "Save")
    ]:
        page.goto(path.as_uri())
        assert name in page.text_content("main")
        assert page.locator("img").count() == 0


def test_keyboard_navigates_matches(page, open_report, mixed_report):
    open_report(mixed_report, "essay")
    visited_indices = []
    for key in ("j", "ArrowRight", "n", "j", "k"):
        page.keyboard.press(key)
        visited_indices.append(
            read_source_paragraphs("en").index(page.text_content("mark.current").strip("“”"))
        )
    assert visited_indices == [0, 1, 2, 0, 2]
    assert "page 2" in page.text_content(".column-headers")
    assert page.get_attribute("mark.uncounted .badge", "data-label") == "quotation"
    page.keyboard.press("Escape")
    assert page.is_hidden(".panel")
    page.keyboard.press("Escape")
    page.click(".cluster button")
    assert page.locator("tbody tr").count() == 2


def test_selected_match_in_long_text_is_scrolled_into_view(page, open_report):
    book = "\n\n".join(
        [
            *(generate_filler_text(seed, 100) for seed in range(200)),
            read_source_paragraphs("en")[0],
            generate_filler_text(999, 500),
        ]
    )
    open_report(check_texts({"book": book}, {"source": read_demo_source("en")}))
    page.keyboard.press("j")
    page.evaluate("new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))")
    assert 0 < page.locator("mark.current").bounding_box()["y"] < page.locator(".panel").bounding_box()["y"]


def test_dismissals_update_coverage_and_are_saved(page, open_report, mixed_report, tmp_path):
    open_report(mixed_report, "essay")
    [result, _], text = mixed_report.documents, mixed_report.texts["essay"].text
    assert page.text_content(".coverage") == f"{result.coverage:.0%}"
    page.keyboard.press("j")
    page.keyboard.press("d")
    remaining_coverage = f"{compute_coverage(text, result.matches[1:]):.0%}"
    assert page.text_content(".coverage") == remaining_coverage
    page.get_by_role("button", name="Dismiss source").click()
    assert page.text_content(".coverage") == "0%"
    page.get_by_role("button", name="Restore source 1").click()
    page.goto(download_file(page, "Save", tmp_path / "reviewed.html").as_uri())
    assert page.text_content("tr:has(a [title=essay]) .gauge b") == remaining_coverage
    assert "before review" in page.text_content("tbody")


def test_document_export_omits_unmatched_source_text(page, open_report, mixed_report, tmp_path):
    open_report(mixed_report, "essay")
    path = download_file(page, "Export this document", tmp_path / "one.html")
    html = path.read_text("utf-8")
    assert not any(
        sentence in html for seed in (1, 2) for sentence in generate_filler_text(seed, 100).split(". ")
    )
    page.goto(path.as_uri())
    assert page.text_content(".coverage") == f"{mixed_report.documents[0].coverage:.0%}"
    page.keyboard.press("k")
    assert get_text_contents(page, ".panel .cell") == [read_source_paragraphs("en")[2]] * 2


@chromium_only
def test_print_view_includes_comparisons(page, open_report, mixed_report):
    open_report(mixed_report, "essay")
    assert page.pdf().startswith(b"%PDF")
    page.emulate_media(media="print")
    assert page.locator(".printout .comparison:visible").count() == 2
    assert page.locator("header button:visible").count() == 0


@pytest.mark.parametrize("language", LANGUAGES)
@chromium_only
def test_layout_fits_narrow_viewport_in_dark_mode(page, open_report, demo_report, language):
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(color_scheme="dark")
    width_script = """Math.max(
        document.documentElement.scrollWidth,
        ...[...document.querySelectorAll(".panel *")].map((element) => element.getBoundingClientRect().right),
    )"""
    open_report(demo_report)
    assert page.evaluate(width_script) <= 340
    page.locator("tbody a", has_text=PARAPHRASED_ESSAYS[language]).click()
    page.click("article mark")
    assert page.evaluate(width_script) <= 340
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 50


def test_payload_deduplicates_texts_and_stores_only_source_excerpts():
    copies = {str(seed): f"{generate_filler_text(seed, 50)} {read_demo_source('en')}" for seed in (1, 2, 3)}
    book = f"{read_demo_source('en')} {generate_filler_text(4, 5000)}"
    html = check_texts(copies | {"duplicate": copies["1"]}, {"book": book}, each_other=True).to_html()
    assert [html.count(json.dumps(text)) for text in copies.values()] == [1, 1, 1]
    assert book[-100:] not in html
