"""Bundles the styles, the scripts and the payload into one self-contained HTML file."""

import json
from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

HTML_PREFIX = (
    '<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><meta name="generator" content="naql">'
)

_ASSETS_DIRECTORY = Path(__file__).with_name("assets")
MODEL_SCRIPT_NAMES = "dom", "wrapping", "model", "student_copy"
"""The scripts that load without a browser."""
_VIEW_SCRIPT_NAMES = (
    *("clusters", "text", "evidence", "filters", "charts", "overview"),
    *("comparison", "sidebar", "document", "export", "main"),
)


def render_page(payload: dict[str, Any] | None, *, body: str = "", style: str = "", script: str = "") -> str:
    """Return the report viewer's HTML with `payload` embedded.

    `body`, `style` and `script` add markup, CSS and JavaScript. The content security policy allows requests
    to the server only if there is a `script`.
    """
    script_hashes = " ".join(
        f"'sha256-{b64encode(sha256(code.encode()).digest()).decode()}'"
        for code in (_load_viewer_script(), script)
        if code
    )
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'"
    policy += f"; script-src {script_hashes}"
    policy += "; connect-src 'self'" if script else ""
    payload_json = json.dumps(payload, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return "".join(
        [
            HTML_PREFIX,
            f"""<meta http-equiv="Content-Security-Policy" content="{policy}">""",
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            '<title>Similarity report</title><link rel="icon" href="data:,">',
            f"<style>{(_ASSETS_DIRECTORY / 'report.css').read_text('utf-8')}{style}</style></head><body>",
            f'<noscript>This page needs JavaScript.</noscript>{body}<div id="report"></div>\n',
            f'<script type="application/json" id="data">{payload_json}</script>\n',
            f'<script id="viewer">{_load_viewer_script()}</script>',
            f"<script>{script}</script>" * bool(script),
            "</body></html>\n",
        ]
    )


def load_scripts(names: Iterable[str]) -> str:
    """Return the asset scripts with the given `names` as one script."""
    scripts = ((_ASSETS_DIRECTORY / f"{name}.js").read_text("utf-8") for name in names)
    return '"use strict";\n' + "\n".join(scripts)


@cache
def _load_viewer_script() -> str:
    return load_scripts([*MODEL_SCRIPT_NAMES, *_VIEW_SCRIPT_NAMES])
