"""Actions on the upload page."""

SUSPECT_INPUT, SOURCE_INPUT = "Documents to check: files", "Sources (optional): files"


def make_file_payload(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def add_files(page, label, texts_by_name):
    page.get_by_label(label).set_input_files([make_file_payload(*entry) for entry in texts_by_name.items()])
    wait_until_idle(page)


def wait_until_idle(page):
    page.wait_for_selector(".primary:enabled")


def press_check(page):
    page.get_by_role("button", name="Check", exact=True).click()


def read_alert(page):
    wait_until_idle(page)
    return page.wait_for_selector("[role=alert]").text_content()


def list_file_names(page):
    wait_until_idle(page)
    return page.locator(".file-list .file").all_text_contents()
