"""Time exclusions, outputs, page load and HTTP requests: python benchmarks/report.py DATA [SIZE]...

DATA contains pan13, from which essays.py generates the essays. This script adds the same question, a
quotation and a bibliography to each.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from unittest.mock import patch

import urllib3
from essays import write_essays
from playwright.sync_api import sync_playwright
from timing import NAQL_COMMAND, Yardstick

import naql
from naql.exclusions.apply import apply_exclusions

QUESTION = "Describe how one invention changed a whole trade, and say who gained and who lost by the change."
CLIENT_COUNT = 20


def generate_essays(data_directory, count):
    with tempfile.TemporaryDirectory() as directory:
        write_essays(data_directory, Path(directory), count)
        texts = [path.read_text("utf-8").replace('"', "") for path in sorted(Path(directory).glob("*/*"))]
    for essay_id, text in enumerate(texts):
        references = f"References\n\nHolt, M. ({1900 + essay_id % 99}). The rock towers. London: Quay."
        parts = [QUESTION, f"{text[:-200]}: “{text[-200:].strip()}”", references]
        yield naql.Document("\n\n".join(parts), f"{essay_id}.txt")


def time_call(function):
    """Call `function`, and return its result and the elapsed seconds."""
    start_time = time.perf_counter()
    return function(), time.perf_counter() - start_time


def time_page_load(html):
    with tempfile.TemporaryDirectory() as directory, sync_playwright() as playwright:
        path = Path(directory, "report.html")
        path.write_text(html, "utf-8")
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(path.as_uri())
        return (
            page.evaluate(
                "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
            )
            / 1000
        )


def time_check(documents):
    """Return the report of `documents`, and the seconds spent outside and inside `apply_exclusions`."""
    exclusion_seconds = 0

    def time_exclusions(*arguments):
        nonlocal exclusion_seconds
        matches, exclusion_seconds = time_call(partial(apply_exclusions, *arguments))
        return matches

    with patch("naql.checker.run.apply_exclusions", time_exclusions):
        report, total_seconds = time_call(partial(naql.check, documents))
    return report, total_seconds - exclusion_seconds, exclusion_seconds


def time_outputs(documents):
    report, check_seconds, exclusion_seconds = time_check(documents)
    html, html_seconds = time_call(report.to_html)
    match_count = sum(len(result.matches) for result in report.documents)
    print(f"{len(documents)} essays, {match_count} matches, a page of {len(html.encode()) / 1e6:.1f} MB")
    yield from {"check": check_seconds, "exclusions": exclusion_seconds, "HTML": html_seconds}.items()
    yield "CSV", time_call(report.to_csv)[1]
    yield "JSON", time_call(report.to_json)[1]
    yield "opening the page", time_page_load(html)


def time_requests(source, suspect):
    pair = {"suspect": suspect, "source": source}
    bodies = {
        "check": {"suspects": [suspect], "against": [source]},
        "score": pair,
        "explain": pair,
        "classify": {"pairs": [pair]},
    }
    print(f"HTTP, a pair of essays a request, {CLIENT_COUNT} clients at once; time a request")
    with subprocess.Popen(
        [*NAQL_COMMAND, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as server:
        url = re.search(r"http://\S+", server.stderr.readline())[0]

        def send_request(route):
            response = urllib3.request("POST", f"{url}api/{route}", json=bodies[route], timeout=600)
            assert response.status == 200, json.loads(response.data)

        try:
            with ThreadPoolExecutor(CLIENT_COUNT) as clients:
                for route in bodies:
                    rounds = [
                        time_call(partial(list, clients.map(send_request, [route] * 100)))[1]
                        for _ in range(2)
                    ]
                    yield route, min(rounds) / 100
        finally:
            server.terminate()


def main(data_directory, sizes):
    yardstick = Yardstick(data_directory)
    print(yardstick)
    sections = [time_outputs(list(generate_essays(data_directory, size))) for size in sizes]
    sections.append(time_requests(*(essay.text for essay in generate_essays(data_directory, 2))))
    for name, seconds in (row for section in sections for row in section):
        print(f"  {name:<18}{yardstick.convert_seconds(seconds):8.4f} yardsticks {seconds:8.3f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(size) for size in sys.argv[2:]] or [50, 500])
