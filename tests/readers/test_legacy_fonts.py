"""Tests of Malayalam typed in legacy fonts."""

import random
from itertools import pairwise

import pytest

from file_builders import build_docx, build_docx_run, build_odt, build_pdf, draw_pdf_glyphs
from naql.readers import read_bytes

WORDS = {
    "aebmfw": "മലയാളം",
    "tIcf¯nse": "കേരളത്തിലെ",
    "{]tZiw": "പ്രദേശം",
    "t{]aw": "പ്രേമം",
    "ssZhw": "ദൈവം",
    "sXm\xadv": "തൊണ്ട്",
    "tPymXn": "ജ്യോതി",
    "kvt\\lw": "സ്നേഹം",
    "a\\pjy³": "മനുഷ്യൻ",
    "sFIyw": "ഐക്യം",
    "HmWw": "ഓണം",
    "Cu": "ഈ",
    "hn-Zym-ebw": "വിദ്യാലയം",
    "2018þÂ.": "2018-ൽ.",
}
TYPED, EXPECTED = " ".join(WORDS), " ".join(WORDS.values())
FONT = '<w:rFonts w:ascii="ML-TTKarthika"/>'


def read_docx(*runs, styles=""):
    return read_bytes(build_docx(f"<w:p>{''.join(runs)}</w:p>", styles), "essay.docx").text


@pytest.mark.parametrize("font_name", ["ML-TTKarthika", "ML-TTRevathi", "MLW-TTAmbili", "FML-Leela"])
def test_docx_converts_only_runs_in_legacy_font(font_name):
    run = build_docx_run(TYPED, f'<w:rFonts w:ascii="{font_name}"/>')
    assert read_docx(run, build_docx_run(" and English")) == f"{EXPECTED} and English"


@pytest.mark.parametrize("seed", range(3))
def test_result_does_not_depend_on_run_boundaries(seed):
    cuts = [0, *sorted(random.Random(seed).sample(range(len(TYPED)), 30)), len(TYPED)]
    assert read_docx(*(build_docx_run(TYPED[start:end], FONT) for start, end in pairwise(cuts))) == EXPECTED


def test_docx_inherits_font_from_style():
    styles = (
        f'<w:style w:styleId="Base"><w:rPr>{FONT}</w:rPr></w:style>'
        '<w:style w:type="paragraph" w:default="1" w:styleId="Body"><w:basedOn w:val="Base"/></w:style>'
    )
    latin_run = build_docx_run(" DNA", '<w:rFonts w:asciiTheme="minorHAnsi"/>')
    assert read_docx(build_docx_run(TYPED), latin_run, styles=styles) == f"{EXPECTED} DNA"


def test_symbol_font_codes_and_mac_names_are_converted():
    codes = TYPED.encode("cp1252")
    assert read_docx(build_docx_run(codes.decode("mac_roman"), FONT)) == EXPECTED
    symbols = "".join(" " if code == 32 else chr(0xF000 + code) for code in codes)
    assert read_docx(build_docx_run(symbols, FONT)) == EXPECTED


def test_latin_text_that_names_legacy_font_is_kept():
    text = " ".join(["Honeybees share where flowers grow through their waggle dance."] * 4)
    assert read_docx(build_docx_run(text, FONT)) == text


def test_odt_converts_paragraph_but_not_span_in_other_font():
    styles = "".join(
        f'<style:style style:name="{name}" style:family="{family}">'
        f'<style:text-properties style:font-name="{font_name}"/></style:style>'
        for name, family, font_name in (("P", "paragraph", "ML-TTKarthika"), ("T", "text", "Arial"))
    )
    body = f'<text:p text:style-name="P">Cu <text:span text:style-name="T">DNA</text:span> {TYPED}</text:p>'
    assert read_bytes(build_odt(body, styles), "essay.odt").text == f"ഈ DNA {EXPECTED}"


def test_pdf_converts_simple_font():
    page = f"BT /F 8 Tf 20 700 Td <{TYPED.encode('cp1252').hex()}> Tj ET"
    data = build_pdf(page, font_names=("ABCDEF+ML-TTKarthika-Normal", "U"))
    assert read_bytes(data, "essay.pdf").text == EXPECTED


def test_pdf_converts_font_with_unicode_map():
    alphabet = sorted(set(TYPED))
    page = draw_pdf_glyphs(TYPED, alphabet, x=20)
    data = build_pdf(page, glyph_texts=alphabet, font_names=("Helvetica", "MLTTRevathi"))
    assert read_bytes(data, "essay.pdf").text == EXPECTED
