import json

import pytest

import naql
from demo_texts import build_essay, read_source_paragraphs
from exclusion_helpers import check_pair, get_keywords
from naql import Document
from naql.exclusions.citations import CitationIndex
from naql.readers import read_bytes
from samples import read_demo_source

PASSAGE = "workers rake the crystals before sunrise"
CITED = {
    "en": [
        "{} (Holt, 2010).",
        "{} (Holt 2010a: 12–14).",
        "{}. (Holt & Reed, 2010, p. 4; see also Alder, 1999) Own text.",
        "{} (van der Berg et al., in press).",
        "{} (WHO, March 2020).",
        "{} (Marsh Museum, n.d.).",
        "“{}” (Holt 12).",
        "{} (ibid.).",
        "{} (pp. 12-13).",
        "{} (Source: Marsh Museum).",
        "{} (https://example.org/salt).",
        "{}, as the guidebook notes (Holt, 2010).",
        "{}.\n\n(Holt, 2010)\n\nOwn text.",
        "As Holt (2011, p. 42) puts it, ‘{}’.",
        "Holt et al. (2011) found that {}.",
        "Holt (2011) writes:\n\n{}.",
        "In [4] it is shown that {}.",
        "{} [12].",
        "{}.[3][4] Own text.",
        "{} [1, 4–6].",
        "{} [7, p. 3].",
        "{} [Hol10].",
        "{} (3).",
        "{}.¹² Own text.",
        "{}.[^1] Own text.",
        "{}.2 Own text.\n\n2 Mary Holt, Salt (London: Harbour Press, 2010), 12.",
        "{}.2 Own text.\n\n2. Ibid., 14.",
    ],
    "fa": [
        "{} (رضایی، ۱۳۹۲).",
        "{} (رضایی، ١٣٩٢: ٤٥).",
        "{} (رضایی و همکاران ۱۳۹۲، ص ۴۵؛ کریمی، ۱۳۸۸).",
        "{} (همان).",
        "{} (دهخدا، بی‌تا).",
        "{} (Holt, 2010).",
        "رضایی (۱۳۹۲) می‌نویسد: «{}».",
        "{} [۱۲].",
        "{} [۳ و ۴].",
        "{}.۱ متن\n\n۱. رضایی، مریم، تاریخ آبیاری، ص ۴۵.",
    ],
    "ur": [
        "{} (احمد، ۲۰۰۵ء)۔",
        "{} (سلیم احمد، وادی سندھ کی تہذیب، ص ۴۵)۔",
        "{} (ایضاً)۔",
        "”{}۔“(۱) اس کے بعد",
        "{}۔ (۲)\n\nاس کے بعد",
        "{}۔؎۱ اس کے بعد",
        "{} ۱؎ اس کے بعد",
    ],
    "ml": [
        "{} (രാമൻ, 2005).",
        "{} (കെ. രാമൻ 2005: 45).",
        "{} (കേരളചരിത്രം, പുറം 45).",
        "{} (അതേ പുസ്തകം, പു. 4).",
        "രാമൻ (2005) പറയുന്നു: “{}”.",
        "{}.[1] തുടർന്ന്",
        "{}.1 തുടർന്ന്\n\n1. രാമൻ, കെ., കേരളത്തിലെ മഴക്കാലം, പുറം 45.",
    ],
}
UNCITED = {
    "en": [
        "{}.",
        "{} (in 1990).",
        "{} (since March 2020).",
        "{} (1914–1918).",
        "{} (about 2000 people).",
        "{} (Figure 3).",
        "{} (see Table 2).",
        "{} (Holt was born in 1950).",
        "{} (open source software).",
        "{} over 20 m².",
        "{} in x[1] and [0, 1].",
        "{}: (1) salt, (2) clay.",
        "{} by equation (3).",
        "{} [sic].",
        "{}. Own text follows (Holt, 2010).",
        "{}. Holt (2010) disagrees.",
        "Own text (Holt, 2010). Then {}.",
        "Own text.[1] However, {}.",
        "{}.\n\n[1] Holt, M. (2010). Salt.",
        "{}.¹ Own text.\n\n¹ This was a hard job in the summer.",
    ],
    "fa": [
        "{} (سال ۱۳۹۲).",
        "{} (مهر ۱۳۹۲).",
        "{} (شکل ۳).",
        "{} (۱۳۲۰-۱۳۵۷).",
        "{} یادگیری۱ است.\n\n۱Machine Learning",
    ],
    "ur": ["{} (وفات ۱۹۳۸ء)۔", "{} (اگست ۱۹۴۷ء)۔", "{}۔\n\n(۱) پہلی بات"],
    "ml": ["{} (ജനനം 1950).", "{} (ചിത്രം 3).", "{} കേരളം (1977, 1980, 1982, 1987).", "{} (1956 നവംബർ 1)."],
}


@pytest.mark.parametrize(
    ("language", "template", "expected"),
    [
        (language, template, cases is CITED)
        for cases in (CITED, UNCITED)
        for language, templates in cases.items()
        for template in templates
    ],
)
def test_citation_is_recognized(language, template, expected):
    start = template.index("{}")
    citations = CitationIndex(Document(template.format(PASSAGE)), get_keywords(language))
    assert citations.is_cited(start, start + len(PASSAGE)) == expected


@pytest.mark.parametrize("language", CITED)
@pytest.mark.parametrize("keep", [(), "quotation"])
@pytest.mark.parametrize("is_cited", [True, False])
@pytest.mark.parametrize("is_quoted", [True, False])
def test_match_has_attribution_and_only_quotation_is_excluded(language, is_quoted, is_cited, keep):
    passage = read_source_paragraphs(language)[1]
    passage = f"“{passage}”" if is_quoted else passage
    text = build_essay(language, CITED[language][0].format(passage) if is_cited else passage)
    result = check_pair(text, read_demo_source(language), keep=keep)
    assert [(match.quoted, match.cited) for match in result.matches] == [(is_quoted, is_cited)]
    assert (result.coverage == 0) == (is_quoted and not keep)


@pytest.mark.parametrize(
    ("name", "markup", "expected"),
    [
        ("a.md", "[^1]\n\n[^1]: Holt, *Lighthouses* (London, 2010), 12.", True),
        ("a.md", "[^1]\n\n[^1]: The lens was very heavy.", False),
        ("a.tex", r"\cite{holt}", True),
    ],
)
def test_footnote_cites_if_it_names_a_source(name, markup, expected):
    document = read_bytes(build_essay("en", read_source_paragraphs("en")[1] + markup).encode(), name)
    report = naql.check(document, Document(read_demo_source("en")), jobs=1)
    assert [match["cited"] for match in json.loads(report.to_json())["documents"][0]["matches"]] == [expected]
