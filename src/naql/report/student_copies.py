"""Renders each student's own report with the script that the page's Export button runs."""

import json
from collections.abc import Iterator
from typing import Any

lazy import quickjs

from naql.report.page.shell import MODEL_SCRIPT_NAMES, load_scripts, render_page

_ENTRY_POINT = """
const report = new Report(JSON.parse(payloadJson));
(index) => JSON.stringify(buildStudentPayload(report.results[index]));
"""


def render_student_copies(payload: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the path and the HTML report of each readable document of `payload`."""
    context = quickjs.Context()
    context.set("payloadJson", json.dumps(payload))
    build_student_payload = context.eval(load_scripts(MODEL_SCRIPT_NAMES) + _ENTRY_POINT)
    for index, document in enumerate(payload["documents"]):
        if "textId" in document:
            yield document["path"], render_page(json.loads(build_student_payload(index)))
