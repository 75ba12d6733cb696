import pytest

from file_builders import build_docx, build_docx_run, build_pdf, build_zip
from naql.readers import read_bytes

BODY = "The guidebook that the museum sells describes the harvest of salt at some length"
QUOTE = "Workers rake the crystals before sunrise, because the glare is painful."
ODF_NS = "urn:oasis:names:tc:opendocument:xmlns"


def build_paragraph(text, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{build_docx_run(text)}</w:p>"


def build_odt(body, style=""):
    namespaces = " ".join(f'xmlns:{name}="{ODF_NS}:{name}:1.0"' for name in ("office", "text", "style"))
    content = (
        f'<office:document-content {namespaces} xmlns:fo="{ODF_NS}:xsl-fo-compatible:1.0">'
        f'<office:automatic-styles><style:style style:name="S">{style}</style:style>'
        f"</office:automatic-styles><office:body><office:text>{body}</office:text></office:body>"
        "</office:document-content>"
    )
    return build_zip({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def get_indented_texts(document):
    return [(document.text[start:end], is_inset) for start, end, is_inset in document.indented_blocks]


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ('<w:ind w:left="720"/>', [(QUOTE, False)]),
        ('<w:bidi/><w:ind w:start="720" w:end="720"/>', [(QUOTE, True)]),
        ('<w:pStyle w:val="Extract"/>', [(QUOTE, False)]),
        ('<w:pStyle w:val="Extract"/><w:ind w:left="0"/>', []),
        ('<w:ind w:firstLine="720"/>', []),
        ('<w:ind w:left="720" w:hanging="720"/>', []),
        ('<w:numPr/><w:ind w:left="720"/>', []),
        ('<w:ind w:left="wide"/>', []),
    ],
)
def test_docx_indented_paragraph(properties, expected):
    style = '<w:style w:styleId="Extract"><w:pPr><w:ind w:left="567"/></w:pPr></w:style>'
    body = build_paragraph(BODY) + build_paragraph(f" {QUOTE} ", properties)
    document = read_bytes(build_docx(body, style), "a.docx")
    assert document.text == f"{BODY}\n\n{QUOTE}"
    assert get_indented_texts(document) == expected


def test_docx_indent_is_relative_to_body():
    body = build_paragraph("Title") + 2 * build_paragraph(BODY, '<w:ind w:left="720"/>')
    assert read_bytes(build_docx(body), "a.docx").indented_blocks == ()


def test_odt_indented_paragraph():
    body = f'<text:p>{BODY}</text:p><text:p text:style-name="S"><text:span>{QUOTE}</text:span></text:p>'
    style = '<style:paragraph-properties fo:margin-left="1cm" fo:margin-right="1cm"/>'
    assert get_indented_texts(read_bytes(build_odt(body, style), "a.odt")) == [(QUOTE, True)]


def test_pdf_block_excludes_adjacent_first_line_indents():
    lines = [(0, BODY), (0, "and more."), (36, "It says:"), (36, BODY), (36, QUOTE), (36, BODY), (0, QUOTE)]
    content = "".join(
        f"BT /F 10 Tf {72 + indent} {600 - 14 * row} Td ({text}) Tj ET "
        for row, (indent, text) in enumerate(lines)
    )
    assert get_indented_texts(read_bytes(build_pdf(content), "a.pdf")) == [(f"{BODY}\n{QUOTE}", False)]


@pytest.mark.parametrize(
    ("properties", "is_visible"),
    [
        ('<w:sz w:val="5"/>', False),
        ('<w:sz w:val="8"/>', False),
        ('<w:w w:val="1"/>', False),
        ('<w:color w:val="DDDDDD"/>', False),
        ('<w:color w:val="FFFFFF"/><w:shd w:fill="EEECE1"/>', False),
        ('<w:color w:val="C00000"/><w:sz w:val="16"/>', True),
        ('<w:color w:val="DDDDDD"/><w:sz w:val="96"/>', True),
    ],
)
def test_docx_concealed_quotation_marks_are_dropped_and_flagged(properties, is_visible):
    runs = build_docx_run("“", properties) + build_docx_run(QUOTE) + build_docx_run("”", properties)
    document = read_bytes(build_docx(f"<w:p>{runs}</w:p>"), "a.docx")
    assert (document.text, bool(document.flags)) == ((f"“{QUOTE}”", False) if is_visible else (QUOTE, True))


@pytest.mark.parametrize("style", ["font-size: 3pt", "color: #ddd"])
def test_html_concealed_quotation_marks_are_dropped(style):
    markup = f'<p><span style="{style}">“</span>{QUOTE}<span style="{style}">”</span></p>'
    assert read_bytes(markup.encode(), "a.html").text == QUOTE


def test_odt_and_pdf_concealed_quotation_marks_are_dropped():
    mark = '<text:span text:style-name="S">"</text:span>'
    odt = build_odt(f"<text:p>{mark}{QUOTE}{mark}</text:p>", '<style:text-properties fo:font-size="3pt"/>')
    pdf = build_pdf(f'BT 72 600 Td /F 3 Tf (") Tj /F 10 Tf ({QUOTE}) Tj /F 3 Tf (") Tj ET')
    assert read_bytes(odt, "a.odt").text == read_bytes(pdf, "a.pdf").text == QUOTE


@pytest.mark.parametrize(
    ("name", "data", "expected_note"),
    [
        ("a.md", b"It dries.[^a] It is sold.\n\n[^a]: Holt, *Salt*, 12.", "Holt, Salt, 12."),
        ("a.tex", rb"It dries.\footnote{See the book by Holt, 12.} It is sold.", "See the book by Holt, 12."),
        ("a.tex", rb"It dries. \cite[12]{holt} It is sold.\nocite{x}", None),
        (
            "a.odt",
            build_odt(
                '<text:p>It dries.<text:note text:id="n" text:note-class="footnote"><text:note-body>'
                "<text:p>Holt, 12.</text:p></text:note-body></text:note> It is sold.</text:p>"
            ),
            "Holt, 12.",
        ),
    ],
    ids=["markdown", "latex-footnote", "latex-cite", "odt"],
)
def test_note_anchor_is_recorded_outside_text(name, data, expected_note):
    document = read_bytes(data, name)
    assert document.text.startswith("It dries. It is sold.")
    assert document.note_anchors == ((len("It dries."), expected_note),)


def test_pdf_body_is_not_indented_relative_to_outdented_line():
    content = "".join(
        f"BT /F 10 Tf {100 if row else 72} {600 - 14 * row} Td ({QUOTE}) Tj ET " for row in range(6)
    )
    assert read_bytes(build_pdf(content), "a.pdf").indented_blocks == ()
