"""Helpers for the tests of the HTML report."""

import json
import re

import naql
from naql import Document


def check_texts(essays, sources=(), **options):
    sides = ([Document(text, name) for name, text in dict(side).items()] for side in (essays, sources))
    return naql.check(*sides, jobs=1, **options)


def get_text_contents(page, selector):
    return page.locator(selector).all_text_contents()


def parse_payload(html):
    return json.loads(re.search(r'id="data">(.*?)</script>', html)[1])


def prepare_printout(page):
    """Do what the browser does before it prints, and return the locator of the printed documents."""
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    return page.locator(".printout")
