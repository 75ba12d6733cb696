import random
import textwrap

import pytest

from demo_texts import read_independent_paragraphs, read_source_paragraphs
from exclusion_helpers import check_pair, find_sections, get_keywords
from naql import Document
from naql.exclusions.bibliography import find_bibliographies
from naql.exclusions.citations import CitationIndex
from naql.exclusions.contents import find_contents
from naql.exclusions.declarations import find_declarations
from samples import LANGUAGES

REFERENCE = "Holt, M. (2014). Salt and the shoreline economy. Harbour Press."
ENTRIES = {
    "en": [
        "Holt, Mary. The Salt Pans of the Southern Shore. Harbour Press, 2014.",
        "Holt M, Reed T. Brine shrimp in shallow ponds. J Coast Res. 2014;12(3):45-67.",
        "[4] M. Holt and T. Reed, “What we know about brine,” in Proc. Coastal Conf., 2014, pp. 45–67.",
        "Marsh Museum (n.d.) Tools of the salt trade. Available at: https://example.org/tools",
        "Holt, M. (2014) Why the sea is salt and how it came to be so. London: Harbour.",
        "- Salt marsh, Wikipedia, www.example.org/salt",
        "Holt, M., The Salt Pans",
    ],
    "fa": [
        "رضایی، مریم، تاریخ آبیاری در فلات ایران، تهران، نشر آبان، ۱۳۹۲",
        "۳- کریمی، حسن (۱۳۸۸). «شیوه‌های سنتی تقسیم آب». فصلنامه روستا، ۱۲، صص ۴۵-۶۰.",
        "دهخدا، علی‌اکبر، لغت‌نامه، انتشارات دانشگاه تهران.",
    ],
    "ur": [
        "سلیم احمد، وادی سندھ کی قدیم تہذیب، مکتبہ نو، لاہور",
        "۲۔ زہرا بیگم، ڈاکٹر، پاکستان کے دریا، کراچی: ادارہ علم، ۱۹۹۸ء، ص ۱۲",
        "۳۔ ایضاً، ص ۱۴",
    ],
    "ml": [
        "രാമൻ കെ., കേരളത്തിലെ മഴക്കാലം, അക്ഷരം ബുക്സ്, കോട്ടയം, 2005",
        "1. കൃഷിയും കാലാവസ്ഥയും - പി. മേനോൻ, അക്ഷരം ബുക്സ്",
    ],
}
NON_ENTRIES = {
    "en": [
        "In 1871, after two dry summers, the town built a reservoir, a pump house and, later, a filter bed.",
        "Brewers, dyers, tanners and laundries all drew from it, often at night (Holt, 2014).",
        "As Holt (2020) reports, the “salt works consist of pans, gates, walls, sheds, and Dutch pumps”.",
        "[1] On May 5, 1893, meters were fitted; complaints, predictably, followed.",
        "• Workers rake the crystals before sunrise\n• Wooden tools, since iron rusts\n• Reed mats",
    ],
    "fa": ["در سال ۱۳۲۰، پس از دو تابستان خشک، شهر یک آب‌انبار، یک تلمبه‌خانه و یک صافی را بنا کرد."],
    "ur": ["۱۹۴۷ء میں، دو خشک سالوں کے بعد، شہر نے ایک تالاب، ایک کنواں اور ایک نہر بنائی تھی۔"],
    "ml": ["1956-ൽ, രണ്ടു വരൾച്ചകൾക്കു ശേഷം, കുളം, കിണർ, തോട് എന്നിവ നിർമ്മിച്ചു."],
}
DECLARATIONS = {
    "en": "I, Ann Reed, hereby declare that this thesis is my own work. It has not been submitted for any "
    "other degree.\n\nAll sources have been acknowledged, to the best of my knowledge.",
    "fa": "اينجانب مريم رضايي متعهد مي شوم که مطالب اين پايان نامه حاصل کار پژوهشي خودم است. در صورت اثبات "
    "تخلف، مدرک صادرشده باطل خواهد شد.",
    "ur": "میں سلیم احمد حلفاً اقرار کرتا ہوں کہ یہ مقالہ میری ذاتی کاوش ہے۔ یہ کسی اور یونیورسٹی میں "
    "ڈگری کے لیے پیش نہیں کیا گیا۔",
    "ml": "ഈ പ്രബന്ധം എന്റെ സ്വന്തം ഗവേഷണത്തിന്റെ ഫലമാണെന്നും മറ്റൊരു ബിരുദത്തിനും സമർപ്പിച്ചിട്ടില്ലെന്നും ഇതിനാൽ സാക്ഷ്യപ്പെടുത്തുന്നു.",
}
TITLES = ["Introduction", "Statement of the Problem", "Literature Review", "Research Design", "Conclusion"]


def build_contents(line_format):
    return "\n".join(
        line_format.format(n=index, title=title, page=index * 7) for index, title in enumerate(TITLES, 1)
    )


@pytest.mark.parametrize(
    ("language", "heading"),
    [
        *(
            ("en", heading)
            for heading in (
                "Reference",
                "Chapter 6: References",
                "CHAPTER SIX – REFERENCES",
                "Appendix B Bibliography",
                "VII. References and Notes",
                "(b) Secondary sources:",
                "**List of References**",
                "References / Bibliography",
                "B I B L I O G R A P H Y",
            )
        ),
        *(
            ("fa", heading)
            for heading in ("الف) منابع فارسی", "ب- منابع لاتين", "فصل ششم: فهرست منابع و مآخذ")
        ),
        *(("ur", heading) for heading in ("باب پنجم: کتابیات", "حواشی و حوالہ جات:", "(الف) بنیادی مآخذ")),
        *(("ml", heading) for heading in ("അധ്യായം 6 ഗ്രന്ഥസൂചി", "സഹായക ഗ്രന്ഥങ്ങള്‍")),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_heading_variant_starts_bibliography(language, heading, newline):
    section = f"{heading}{newline}{REFERENCE}"
    assert find_sections(find_bibliographies, f"Text.{newline}{section}{newline}", language) == [section]


@pytest.mark.parametrize("line", ["Sources of energy", "He checked the references", "Chapter 6"])
def test_other_line_starts_no_bibliography(line):
    assert find_sections(find_bibliographies, f"{line}\n\n{REFERENCE}") == []


@pytest.mark.parametrize(("language", "entry"), [(key, entry) for key in ENTRIES for entry in ENTRIES[key]])
def test_reference_style_is_recognized(language, entry):
    assert find_sections(find_bibliographies, f"References\n\n{entry}", language) == [
        f"References\n\n{entry}"
    ]


@pytest.mark.parametrize(
    ("language", "prose"), [(key, text) for key in NON_ENTRIES for text in NON_ENTRIES[key]]
)
def test_prose_and_bullet_points_among_references_count(language, prose):
    assert find_sections(find_bibliographies, f"References\n\n{prose}", language) == []
    text = "\n\n".join(["References", REFERENCE, prose, REFERENCE])
    assert find_sections(find_bibliographies, text, language) == [f"References\n\n{REFERENCE}", REFERENCE]


def test_entries_without_year_do_not_end_bibliography():
    titles = [
        "A practical handbook for the care and repair of earthen sea walls in the southern marshes",
        "Notes on the evaporation of brine in shallow ponds under changing wind and cloud.",
        "Why some ponds turn pink and what that tells us about the life in them\nhttps://example.org/pink",
    ]
    text = "\n\n".join(["Works Cited", REFERENCE, *titles])
    assert find_sections(find_bibliographies, text) == [text]


@pytest.mark.parametrize("separator", [" ", "\n\n"])
def test_annotations_count_and_later_entries_do_not(separator):
    entry = f"{REFERENCE}{separator}{NON_ENTRIES['en'][3][4:-1]}, and it was clear that they would stay."
    expected = [f"Annotated Bibliography\n\n{REFERENCE}", REFERENCE]
    assert find_sections(find_bibliographies, f"Annotated Bibliography\n\n{entry}\n\n{entry}") == expected


@pytest.mark.parametrize(
    ("language", "heading", "line_format"),
    [
        ("en", "", "1.{n} {title} . . . . . . . {page}"),
        ("en", "Table of Contents\n", "{title}\t{page}"),
        ("en", "CONTENTS\n", "Chapter {n}\n\n{title}\n\n{page}"),
        ("en", "Contents\n", "{n}. {title}"),
        ("fa", "فهرست مطالب\nعنوان صفحه\n", "۱-{n}- مقدمه {page}"),
        ("ur", "فہرست ابواب\n", "باب {n}: تعارف {page}"),
        ("ml", "ഉള്ളടക്കം\n", "ആമുഖം {page}"),
    ],
)
def test_contents_end_before_body(language, heading, line_format):
    contents = heading + build_contents(line_format)
    body = "\n\n".join(map(textwrap.fill, read_source_paragraphs(language)))
    assert find_sections(find_contents, f"{contents}\n\n{body}", language) == [contents]


@pytest.mark.parametrize(
    "text",
    [
        build_contents("{title} {page}"),
        build_contents("{title} .......... 5"),
        "Contents\n\n" + "\n\n".join(f"{paragraph} 12" for paragraph in read_source_paragraphs("en")),
        "Contents\n\n" + textwrap.fill(" ".join(read_source_paragraphs("en"))),
    ],
    ids=["table", "marks", "numbered-prose", "wrapped-prose"],
)
def test_other_lines_are_not_contents(text):
    assert find_sections(find_contents, text) == []


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("separator", [" ", "\n\n"])
def test_declaration_ends_before_prose(language, separator):
    first, second, _ = read_source_paragraphs(language)
    text = separator.join([first, DECLARATIONS[language], second])
    assert find_sections(find_declarations, text, language) == [DECLARATIONS[language]]


def test_formula_alone_is_not_declaration():
    assert find_sections(find_declarations, "We hereby declare that these colonies are free states.") == []


@pytest.mark.parametrize(
    ("reason", "section"),
    [
        ("declaration", DECLARATIONS["en"]),
        ("contents", "Contents\n" + build_contents("{title} ..... {page}")),
    ],
)
def test_front_matter_of_unrelated_theses_is_excluded_unless_kept(reason, section):
    text = "\n\n".join([section, *read_independent_paragraphs("en")])
    source = "\n\n".join([section, *read_source_paragraphs("en-honeybees")])
    assert [match.excluded for match in check_pair(text, source).matches] == [reason]
    assert check_pair(text, source, keep=reason).coverage > 0.05


def test_intervals_are_in_bounds_for_random_text():
    rng, keywords = random.Random(1), get_keywords("en")
    tokens = [
        *"\n\n\n  .,:()[]1²•\0",
        "\r\n",
        "\nReferences\n",
        "\nContents",
        REFERENCE,
        "....",
        " 12",
        "۱۳۹۲",
    ]
    tokens += ["Holt", "ibid", "I hereby declare", "this thesis", "degree", "\ud800"]
    for _ in range(300):
        text = "".join(rng.choices(tokens, k=40))
        for finder in (find_bibliographies, find_contents, find_declarations):
            assert all(0 <= start < end <= len(text) for start, end in finder(text, keywords))
        assert CitationIndex(Document(text + " (Holt, 2010)"), keywords).is_cited(0, len(text))
