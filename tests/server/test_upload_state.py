"""The upload page's defaults, stored state, progress and accessibility."""

import pytest

import naql
from demo_texts import generate_filler_text
from slow_reading import has_exited, install_slow_reader, wait_for_reader, wait_until
from upload_form import SOURCE_INPUT, SUSPECT_INPUT, add_files, list_file_names, press_check, wait_until_idle

ESSAY, OTHER_ESSAY = (generate_filler_text(seed, 100) for seed in (1, 2))

# Browsers give a script no directory entry, so this one is a mock whose listing ends on `finishListing()`.
DROP_DIRECTORY_SCRIPT = """text => {
    const createEntry = name => ({
        isFile: true, name, fullPath: `/class/${name}`, file: resolve => resolve(new File([text], name)),
    });
    const batches = [["a.txt", ".DS_Store", "~$a.docx"], [".b.txt"], []].map(names => names.map(createEntry));
    const finished = new Promise(resolve => window.finishListing = resolve);
    const readEntries = async resolve => resolve((batches.length < 3 && await finished, batches.shift()));
    const entry = {isDirectory: true, name: "class", createReader: () => ({readEntries})};
    const dataTransfer = {types: ["Files"], items: [{webkitGetAsEntry: () => entry, getAsFile: () => null}]};
    document.body.dispatchEvent(Object.assign(new Event("drop", {bubbles: true}), {dataTransfer}));
}"""


def test_defaults_are_visible_and_equal_those_of_command(page, server):
    page.goto(server.url)
    each_other = page.get_by_label("with each other too")
    assert (each_other.is_visible(), each_other.is_checked()) == (True, False)
    add_files(page, SUSPECT_INPUT, {"a.txt": ESSAY, "b.txt": ESSAY})
    add_files(page, SOURCE_INPUT, {"source.txt": OTHER_ESSAY})
    press_check(page)
    expected = naql.check([naql.Document(ESSAY, name) for name in "ab"], naql.Document(OTHER_ESSAY), jobs=1)
    assert expected.signature in page.text_content("#report footer")
    assert "100%" not in page.text_content("#report tbody")

    page.go_back()
    each_other.check()
    page.get_by_label("Authors").select_option("pattern")
    page.get_by_label("Pattern (a regular").fill("[ab]")
    page.get_by_label("translated").uncheck()
    page.get_by_label("Minimum score").fill("0.5")
    press_check(page)
    assert "100%" in page.text_content("#report tbody")
    signature = page.text_content("#report footer")
    assert all(part in signature for part in ("group-by:[ab]", "kinds:copied", "min-score:0.5"))


def test_reload_and_back_keep_state_until_cleared(page, server):
    page.goto(server.url)
    add_files(page, SUSPECT_INPUT, {"essay.txt": ESSAY})
    page.get_by_label("Sources (optional): text").fill(ESSAY)
    page.get_by_label("quotation").check()
    page.reload()
    assert list_file_names(page) == ["essay.txt"]
    assert page.get_by_label("quotation").is_checked()
    press_check(page)
    page.get_by_label("Dismiss source 1").click()
    page.reload()
    page.get_by_label("Restore source 1").wait_for()
    page.go_back()
    assert list_file_names(page) == ["essay.txt"]

    # A second check replaces neither the first report nor its review.
    press_check(page)
    page.get_by_label("Dismiss source 1").wait_for()
    page.goto(server.url)
    page.locator("#saved-reports .link").nth(1).click()
    page.get_by_label("Restore source 1").wait_for()
    report_url = page.url
    assert not any(server.temp_directory.iterdir())

    page.get_by_role("button", name="New check").click()
    page.wait_for_selector("#saved-reports li")
    page.get_by_role("button", name="Clear files and reports").click()
    page.wait_for_selector("#saved-reports", state="hidden")
    page.goto(report_url)
    assert list_file_names(page) == []
    assert page.get_by_label("Sources (optional): text").input_value() == ""
    assert page.wait_for_selector("[role=alert]:has-text('not in this browser')").is_visible()


def test_check_works_if_storage_is_refused(page, server):
    page.goto(server.url)
    wait_until_idle(page)
    page.evaluate("() => { IDBObjectStore.prototype.put = () => { throw new DOMException('full'); }; }")
    add_files(page, SUSPECT_INPUT, {"a.txt": ESSAY, "b.txt": ESSAY})
    assert page.is_visible("#storage-warning")
    press_check(page)
    page.get_by_role("button", name="New check").click()
    page.click("#saved-reports .link")
    assert "100%" in page.text_content("#report tbody")


def test_check_is_disabled_while_directory_is_listed(page, server):
    page.goto(server.url)
    add_files(page, SUSPECT_INPUT, {"first.txt": ESSAY})
    page.evaluate(DROP_DIRECTORY_SCRIPT, ESSAY)
    page.get_by_text("Listing the files: 1").wait_for()
    assert page.is_disabled(".primary")
    page.evaluate("finishListing()")
    assert list_file_names(page) == ["first.txt", "class/.b.txt", "class/a.txt"]


def test_long_check_shows_progress_and_is_cancelled(page, start_server, tmp_path):
    with start_server(variables=install_slow_reader(tmp_path)) as server:
        page.goto(server.url)
        add_files(page, SUSPECT_INPUT, {"a.slow": "a" * 300_000, "b.txt": ESSAY})
        press_check(page)
        page.get_by_text("Reading…").wait_for()
        reader = wait_for_reader(tmp_path)
        page.get_by_role("button", name="Cancel").click()
        assert list_file_names(page) == ["a.slow", "b.txt"]
        assert page.is_hidden("[role=alert]")
        wait_until(lambda: has_exited(reader) and not any(server.temp_directory.iterdir()))


@pytest.mark.parametrize(
    ("browser", "color_scheme"),
    [("chromium", "light"), ("chromium", "dark"), ("firefox", "light")],
    indirect=["browser"],
    scope="module",
)
def test_axe_finds_no_violation(page, server, color_scheme):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    page.emulate_media(color_scheme=color_scheme)
    page.goto(server.url)
    add_files(page, SUSPECT_INPUT, {"a.txt": ESSAY, "b.txt": ESSAY})
    press_check(page)
    page.get_by_role("button", name="New check").click()
    page.wait_for_selector("#saved-reports li")
    page.get_by_label("Authors").select_option("pattern")
    press_check(page)
    page.wait_for_selector("[role=alert]")
    assert axe.run(page).response["violations"] == []
