import re

import pytest

import naql

ARABIC_KEYBOARD = str.maketrans("یکہ", "يكه")
ENGLISH = "The river floods the lower fields every spring, and the farmers move their sheep to the hills."
PERSIAN = "کتابخانه شهر هر روز باز است. کودکان زیادی برای خواندن به آن سر می‌زنند."
URDU = "ریل گاڑی آج دو گھنٹے دیر سے پہنچی۔ مسافر پلیٹ فارم پر انتظار کرتے رہے۔"
MALAYALAM = "കുട്ടികൾ രാവിലെ സ്കൂളിൽ പോയി. വൈകുന്നേരം അവർ മൈതാനത്ത് കളിച്ചു."
TEXTS_WITHOUT_PACK = {
    "French": "Chaque printemps la rivière déborde sur les champs du bas de la vallée, et les paysans "
    "conduisent leurs moutons vers les collines où ils restent jusqu'à la fin des pluies.",
    "Arabic": "يفيض النهر على الحقول المنخفضة في كل ربيع فينقل المزارعون أغنامهم إلى التلال القريبة "
    "حيث تبقى هناك حتى تتوقف الأمطار ثم يعودون بها إلى القرية قبل بداية موسم الحصاد.",
    "Russian": "Каждую весну река заливает нижние поля, и крестьяне перегоняют своих овец на холмы, "
    "где те остаются до самого конца дождей.",
    "Chinese": "每年春天河水都会淹没低处的田地，农民就把羊群赶到山上，一直等到雨季结束才回到村子里。",
    "Thai": "ทุกฤดูฝนแม่น้ำจะท่วมทุ่งนาที่อยู่ต่ำ ชาวนาจึงต้อนฝูงแกะขึ้นไปบนเนินเขา และรอจนกว่าฝนจะหยุดตกแล้วจึงกลับหมู่บ้าน",
}


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (ENGLISH, "en"),
        (PERSIAN, "fa"),
        (PERSIAN.translate(ARABIC_KEYBOARD), "fa"),
        (URDU, "ur"),
        (URDU.translate(ARABIC_KEYBOARD), "ur"),
        (re.sub("(?<=[ادرڑوےں]) ", "", f"{URDU} " * 3), "ur"),
        (MALAYALAM, "ml"),
        ("12 + 30 = 42", "und"),
        (
            "pears\nplums\nfigs\nlimes\nkale\nleeks\noats\nrye\nmilk\neggs\nbeans\nrice\nsoap\nfoil\ntofu",
            "en",
        ),
        ("Item Qty\nghee 3 tbsp\nurad dal 1 kg\ntoor dal 2 kg\nrava 1 kg\nokra 3 lb\nsalt 5 tsp", "en"),
        ("ibuprofen naproxen diclofenac celecoxib meloxicam indomethacin ketorolac piroxicam etodolac", "en"),
        ("Nguyen, T., van der Berg, J., de la Cruz, M. (2019). Proc. Natl. Acad. Sci. 116, pp. 1-9.", "en"),
    ],
)
def test_language_is_identified(text, language):
    assert naql.analyze(text).language == language


@pytest.mark.parametrize("name", TEXTS_WITHOUT_PACK)
def test_language_without_pack_is_checked_with_note(name):
    text = TEXTS_WITHOUT_PACK[name]
    result = naql.compare(text, text.upper())
    assert (result.language, [match.kind for match in result.matches]) == ("und", ["copied"])
    assert result.coverage > 0.95
    assert any("Unicode defaults" in note for note in result.notes)


@pytest.mark.parametrize("background", [PERSIAN, URDU, MALAYALAM])
def test_embedded_english_paragraph_matches_in_both_directions(background):
    mixed = f"{background} {background}\n\n{ENGLISH}\n\n{background}"
    analysis = naql.analyze(mixed)
    assert analysis.language != "en"
    assert analysis.sentence_languages.count("en") == 1
    [match] = naql.compare(mixed, ENGLISH).matches
    assert (mixed[match.start : match.end], match.kind) == (ENGLISH, "copied")
    assert naql.compare(ENGLISH, mixed).coverage == 1


def test_quotation_matches_source_in_language_without_pack():
    quotation = TEXTS_WITHOUT_PACK["Arabic"]
    thesis = f"{' '.join([PERSIAN] * 12)}\n\n{quotation}"
    assert naql.analyze(thesis).language == "fa"
    assert [match.kind for match in naql.compare(thesis, quotation).matches] == ["copied"]


def test_persian_misidentified_as_urdu_has_same_skeletons():
    persian, urdu = (pack for pack in naql.languages() if pack.code in ("fa", "ur"))
    words = list(persian.frequencies)[:3000]
    assert urdu.compute_skeletons(urdu.normalize_words(words)) == persian.compute_skeletons(words)


def test_language_option_does_not_affect_other_scripts():
    analysis = naql.analyze(f"{PERSIAN} {ENGLISH}", language="ur")
    assert (analysis.language, analysis.sentence_languages) == ("ur", ["ur", "ur", "en"])
