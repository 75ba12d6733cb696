"""Prints the HTML report to a PDF with a Chromium-based browser, which shapes every script."""

import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

lazy from playwright.sync_api import Browser, BrowserType, Error, sync_playwright

from naql.errors import UsageError, format_error_line, missing_extra

PDF_TITLE = "naql similarity report"

_EXECUTABLE_NAMES = "chromium", "chromium-browser"
_CHANNELS = "chrome", "msedge", None
"""Browsers that Playwright locates itself. None is the one that `playwright install` downloads."""


def require_pdf_support() -> None:
    """Raise `UsageError` unless `render_pdf` has its library and a browser."""
    _call_with_browser(lambda browser: browser.close())


def render_pdf(html: str) -> bytes:
    """Return the report `html` as a PDF: the overview, then each document that has matches."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "report.html")
        path.write_text(html, "utf-8", "backslashreplace")
        return _call_with_browser(lambda browser: _print_page(browser, path))


def _call_with_browser[T](function: Callable[[Browser], T]) -> T:
    if not find_spec("playwright"):
        raise missing_extra("pdf", "a PDF report")

    def run_browser() -> T:
        with sync_playwright() as playwright:
            return function(_launch_browser(playwright.chromium))

    # Playwright's synchronous API refuses a thread with a running event loop, such as a notebook's.
    with ThreadPoolExecutor(1) as executor:
        return executor.submit(run_browser).result()


def _print_page(browser: Browser, path: Path) -> bytes:
    try:
        page = browser.new_page(offline=True)
        page.goto(path.as_uri(), timeout=0)
        page.evaluate(
            "title => { embeddedViewer.includeAllDocumentsInPrint(); document.title = title }", PDF_TITLE
        )
        return page.pdf(format="A4", tagged=True, outline=True)
    except Error as error:
        raise UsageError(f"the browser could not print the report: {format_error_line(error)}") from error


def _launch_browser(chromium: BrowserType) -> Browser:
    for path in filter(None, map(shutil.which, _EXECUTABLE_NAMES)):
        with suppress(Error):
            return chromium.launch(executable_path=path)
    for channel in _CHANNELS:
        with suppress(Error):
            return chromium.launch(channel=channel)
    raise UsageError(
        "a PDF report needs Chromium, Chrome or Edge, and none could be started; "
        "install one, or run: playwright install chromium"
    )
