"""Renders the upload page, and the page that a browser gets instead of a JSON error."""

import re
from pathlib import Path

from jinja2 import Template

from naql.align.batch import MIN_WORDS
from naql.align.spans import KINDS
from naql.api.text import languages
from naql.exclusions.rules import DEFAULT_RULES, REASON_LABELS
from naql.readers.inputs import IGNORED_NAME
from naql.report.page.payload import FORMAT
from naql.report.page.shell import render_page
from naql.server.options import MAX_FILE_COUNT, ServerOptions

_ASSETS_DIRECTORY = Path(__file__).with_name("assets")
_SCRIPT_NAMES = "storage", "drop_zone", "request", "saved_reports", "upload"


def render_upload_page(options: ServerOptions) -> str:
    body = Template(_read_asset("upload.html"), autoescape=True).render(
        options=options,
        packs=languages(options.settings.get("packs", ())),
        rule_labels={rule: REASON_LABELS[rule] for rule in DEFAULT_RULES},
        kinds=KINDS,
        min_words=options.settings.get("min_words") or MIN_WORDS,
        max_file_count=MAX_FILE_COUNT,
        payload_format=FORMAT,
        ignored_name_pattern=_convert_verbose_pattern(IGNORED_NAME.pattern),
    )
    script = '"use strict";\n' + "\n".join(_read_asset(f"{name}.js") for name in _SCRIPT_NAMES)
    return render_page(None, body=body, style=_read_asset("upload.css"), script=script)


def render_error_page(status_code: int, detail: str) -> str:
    return Template(_read_asset("error.html"), autoescape=True).render(status_code=status_code, detail=detail)


def _convert_verbose_pattern(pattern: str) -> str:
    """Return `pattern` without the flags, comments and whitespace, which JavaScript does not accept."""
    return re.sub(r"(\\.)|\A\(\?\w+\)|#.*|\s", r"\1", pattern)


def _read_asset(name: str) -> str:
    return (_ASSETS_DIRECTORY / name).read_text("utf-8")
