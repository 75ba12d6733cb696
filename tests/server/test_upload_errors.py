"""Each failure on the upload page has a plain message, and a way to go on."""

import os

import pytest

from demo_texts import generate_filler_text
from upload_form import (
    SOURCE_INPUT,
    SUSPECT_INPUT,
    add_files,
    list_file_names,
    press_check,
    read_alert,
    wait_until_idle,
)

ESSAY, OTHER_ESSAY = (generate_filler_text(seed, 100) for seed in (1, 2))


@pytest.mark.parametrize("new_text", [ESSAY, OTHER_ESSAY + ESSAY], ids=["rewritten", "appended"])
def test_changed_file_is_named_and_can_be_added_again(page, server, tmp_path, new_text):
    (path := tmp_path / "essay.txt").write_text(OTHER_ESSAY)
    os.utime(path, (1e9, 1e9))
    page.goto(server.url)
    page.get_by_label(SUSPECT_INPUT).set_input_files(path)
    add_files(page, SOURCE_INPUT, {"source.txt": ESSAY})
    path.write_text(new_text)
    press_check(page)
    assert read_alert(page).startswith("essay.txt changed or moved after it was picked. Add it again")
    page.get_by_label(SUSPECT_INPUT).set_input_files(path)
    assert list_file_names(page) == ["essay.txt", "source.txt"]
    press_check(page)
    page.wait_for_selector("article mark")


def test_unreadable_sources_are_named(page, server, tmp_path):
    (path := tmp_path / "deleted.txt").write_text(ESSAY)
    page.goto(server.url)
    page.get_by_label(SOURCE_INPUT).set_input_files(path)
    add_files(page, SOURCE_INPUT, {"damaged.pdf": "%PDF-1.4 damaged"})
    add_files(page, SUSPECT_INPUT, {"essay.txt": ESSAY})
    path.unlink()
    press_check(page)
    assert read_alert(page).startswith("deleted.txt changed or moved")
    page.get_by_role("button", name="Remove it").click()
    press_check(page)
    assert "damaged.pdf" in page.inner_text("#report .unreadable-sources")


def test_too_many_files_can_be_removed(page, server):
    page.goto(server.url)
    wait_until_idle(page)
    page.evaluate("""() => {
        const input = document.querySelector("[type=file]"), transfer = new DataTransfer();
        for (let index = 0; index < 1001; index++) transfer.items.add(new File(["a"], `${index}.txt`));
        input.files = transfer.files;
        input.dispatchEvent(new Event("change"));
    }""")
    press_check(page)
    assert (
        read_alert(page)
        == "There are 1,001 files, and the limit is 1,000. Remove them, and add them as one ZIP."
    )
    page.click(".file-count button")
    assert list_file_names(page) == []


def test_proxy_and_token_errors_keep_files(page, server):
    page.goto(server.url)
    add_files(page, SUSPECT_INPUT, {"a.txt": ESSAY, "b.txt": ESSAY})
    for status, expected in [
        (502, "A proxy answered instead of naql (HTTP 502). Press Check again"),
        (413, "too large"),
        (200, "sign-in page"),
        (401, "The token is missing or wrong"),
    ]:
        response = {"status": status, "content_type": "text/html", "body": "<html>\n<h1>Error</h1>\n</html>"}
        page.route("**/report", lambda route, _, response=response: route.fulfill(**response))
        press_check(page)
        assert expected in read_alert(page)
        page.unroute("**/report")
    press_check(page)
    assert "100%" in page.text_content("#report tbody")


def test_wrong_token_shows_page(browser, start_server):
    with start_server("--token", "sesame") as server:
        for password, expected in [("wrong", "The token is missing or wrong"), ("sesame", "Check documents")]:
            with browser.new_page(http_credentials={"username": "", "password": password}) as page:
                page.goto(server.url)
                assert page.text_content("h1").startswith(expected)
        assert "token" in server.send_request("api/health").json()["detail"]
