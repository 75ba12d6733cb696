"""Text direction, line wrapping, keyboard scrolling and accessibility of the HTML report."""

import textwrap

import pytest
from playwright.sync_api import expect

import naql
from browsing import TIMEOUT_SECONDS
from demo_texts import generate_filler_text, read_independent_paragraphs, read_source_paragraphs
from naql import Document
from report_pages import check_texts, get_text_contents

MIXED_SENTENCES = {
    "Convolutional Neural Network و Recurrent Neural Network را مقایسه کردیم.": "rtl",
    "Bag of Words and Term Frequency روش‌های رایجی هستند.": "rtl",
    "ما از Stochastic Gradient Descent, Adam, Batch Normalization, Dropout": "rtl",
    "Machine Learning Pipeline Deployment آسان نیست.": "rtl",
    "The word قنات is the name of an underground channel.": "ltr",
    "He wrote “بنی آدم اعضای یکدیگرند که در آفرینش ز یک گوهرند” on the wall.": "ltr",
}


def test_mixed_sentence_has_direction_of_its_own_language(page, open_report):
    text = "\n\n".join([*MIXED_SENTENCES, *read_independent_paragraphs("fa"), *read_source_paragraphs("fa")])
    open_report(check_texts({"essay": text}, {"source": generate_filler_text(1, 50)}))
    directions = page.eval_on_selector_all(
        "article p", "all => all.map((p) => getComputedStyle(p).direction)"
    )
    assert dict(zip(MIXED_SENTENCES, directions, strict=False)) == MIXED_SENTENCES


def test_narrow_pdf_column_is_unwrapped_and_match_names_all_pages(page, open_report):
    paragraph = " ".join(read_source_paragraphs("en"))
    text = (
        f"Title\n{textwrap.fill(paragraph, 36, break_on_hyphens=False)}\n\n• one more item\n• the last item"
    )
    essay, source = Document(text, "essay", page_starts=(0, 300, 600)), Document(paragraph, page_starts=(0,))
    open_report(naql.check(essay, source, jobs=1))
    assert get_text_contents(page, "article p") == [f"Title\n{paragraph}", "• one more item\n• the last item"]
    page.keyboard.press("j")
    assert get_text_contents(page, ".column-headers .page") == ["pages 1–3", "page 1"]


def test_panes_scroll_by_keyboard_and_no_heading_covers_text(page, open_report):
    text = generate_filler_text(1, 1500)
    open_report(check_texts({"essay": text}, {"source": text}))
    page.keyboard.press("j")
    page.click("#next")
    page.keyboard.press("PageDown")
    expect(page.locator("#panes")).not_to_have_js_property("scrollTop", 0, timeout=TIMEOUT_SECONDS * 1000)
    page.evaluate("panes.scrollTop = 400; scrollTo(0, 600)")
    for heading, container_top in (
        (".column-headers", page.locator("#panes").bounding_box()["y"]),
        (".minimap", 0),
    ):
        box = page.locator(heading).bounding_box()
        assert box["y"] + box["height"] <= container_top


@pytest.mark.parametrize(
    ("browser", "color_scheme"),
    [("chromium", "light"), ("chromium", "dark"), ("firefox", "light")],
    indirect=["browser"],
    scope="module",
)
def test_axe_finds_no_violation(page, open_report, mixed_report, demo_report, color_scheme):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()

    def list_violations():
        page.evaluate("for (const details of document.querySelectorAll('details')) details.open = true")
        violations = axe.run(page).response["violations"]
        return [
            (rule["id"], node["html"], node["failureSummary"])
            for rule in violations
            for node in rule["nodes"]
        ]

    page.emulate_media(color_scheme=color_scheme)
    open_report(mixed_report)
    violations = list_violations()
    page.locator("tbody a", has_text="essay").click()
    page.get_by_role("button", name="Dismiss source 1").click()
    violations += list_violations()
    open_report(demo_report, "fa-edited")
    page.keyboard.press("j")
    assert violations + list_violations() == []
