import pytest

import naql
from browsing import browser, page  # noqa: F401
from demo_texts import generate_filler_text, read_independent_paragraphs, read_source_paragraphs
from naql import Document
from samples import DEMO


@pytest.fixture(scope="session")
def demo_report():
    return naql.check(DEMO / "essays", DEMO / "sources", jobs=1)


@pytest.fixture
def open_report(page, tmp_path):  # noqa: F811
    """Yield a function that opens `report` at the document `name`. Fail on any network request."""
    requested_urls = []
    page.on("request", lambda request: requested_urls.append(request.url))

    def open_in_browser(report, name=None):
        path = tmp_path / "report.html"
        path.write_text(report.to_html(), "utf-8")
        page.goto(path.as_uri())
        if name:
            page.locator("tbody a", has_text=name).click()
            page.wait_for_selector("article")

    yield open_in_browser
    assert all(url.startswith(("file:", "data:", "blob:")) for url in requested_urls)


@pytest.fixture(scope="session")
def mixed_report():
    """Return a report on an essay with a copied passage, a quotation and a passage from a classmate."""
    first, second, third = read_source_paragraphs("en")
    unmatched = read_independent_paragraphs("en")
    text = "\n\n".join([first, unmatched[0], f"“{second}”", unmatched[1], third, unmatched[2]])
    classmate = Document(f"{generate_filler_text(1, 100)}\n\n{third}", "classmate", page_starts=(0, 300))
    book = Document(f"{first}\n\n{generate_filler_text(2, 900)}\n\n{second}", "book")
    return naql.check([Document(text, "essay"), classmate], book, each_other=True, jobs=1)
