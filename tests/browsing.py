"""Fixtures that run a test in headless Chromium and in stock Firefox, which is driven by WebDriver BiDi."""

import shutil
import time
from pathlib import Path

import pytest

EXECUTABLE_NAMES = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}
TIMEOUT_SECONDS = 30

chromium_only = pytest.mark.parametrize("browser", ["chromium"], indirect=True)
"""Marks a test that needs `page.emulate_media`, which has no effect in Firefox."""


@pytest.fixture(scope="module", params=EXECUTABLE_NAMES)
def browser(request, tmp_path_factory):
    sync_api = pytest.importorskip("playwright.sync_api")
    if not (executable := next(filter(None, map(shutil.which, EXECUTABLE_NAMES[request.param])), None)):
        pytest.skip(f"{request.param} is not on PATH")
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("NODE_OPTIONS", f'--require "{Path(__file__).with_name("firefox_preload.cjs")}"')
        playwright = sync_api.sync_playwright().start()
    download_directory = tmp_path_factory.mktemp("downloads")
    try:
        browser = getattr(playwright, request.param).launch(
            executable_path=executable,
            channel="moz-firefox" if request.param == "firefox" else None,
            downloads_path=download_directory,
        )
        browser.download_directory = download_directory
        yield browser
        browser.close()
    finally:
        playwright.stop()


@pytest.fixture
def page(browser):
    """Yield a page that fails the test on a script error, a CSP violation or an injected alert."""
    errors = []
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.set_default_timeout(TIMEOUT_SECONDS * 1000)
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
    page.on("dialog", lambda dialog: (dialog.type == "alert" and errors.append(dialog), dialog.accept()))
    yield page
    page.close()
    assert not errors


def download_file(page, button_name, path):
    """Click the button `button_name`, move the HTML file that it downloads to `path`, and return `path`."""
    page.get_by_role("button", name=button_name, exact=True).click()
    # Firefox sends no download event for a blob URL.
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        page.wait_for_timeout(50)
        for file in page.context.browser.download_directory.iterdir():
            if file.suffix not in (".part", ".crdownload") and file.read_bytes().endswith(b"</html>\n"):
                return shutil.move(file, path)
    raise TimeoutError(f"{button_name!r} downloaded no file in {TIMEOUT_SECONDS} s")
