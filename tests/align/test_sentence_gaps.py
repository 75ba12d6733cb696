import pytest

import naql
from samples import LANGUAGES, read_demo_essay, read_demo_source, split_sentences

SHORT_SENTENCES = {
    "en": "I find this odd.",
    "fa": "من باور نمی‌کنم دوستان.",
    "ml": "എനിക്ക് അത് ഇഷ്ടമായി.",
    "ur": "مجھے یہ پسند آیا۔",
}


def delete_middle_word(sentence):
    words = sentence.split()
    del words[len(words) // 2]
    return " ".join(words)


@pytest.mark.parametrize("is_edited", [False, True])
@pytest.mark.parametrize("skipped_count", [0, 1])
@pytest.mark.parametrize("original_count", [0, 1, 2])
@pytest.mark.parametrize("language", LANGUAGES)
def test_original_sentences_between_copied_ones_are_not_matched(
    language, original_count, skipped_count, is_edited
):
    source = read_demo_source(language)
    sentences = split_sentences(source)
    source_parts = [sentences[1:3], sentences[3 + skipped_count : 5 + skipped_count]]
    parts = [" ".join(map(delete_middle_word, part) if is_edited else part) for part in source_parts]
    original = " ".join(split_sentences(read_demo_essay(f"{language}-independent"))[1 : 1 + original_count])
    suspect = f"{parts[0]} {original or SHORT_SENTENCES[language]} {parts[1]}"
    matches = naql.compare(suspect, source).matches
    assert len(matches) == 2
    for match, part, source_part in zip(matches, parts, source_parts, strict=True):
        start, source_end = suspect.index(part), source.index(source_part[-1]) + len(source_part[-1])
        # A verbatim run may continue by one word into the next sentence.
        assert (match.start, match.end) == pytest.approx((start, start + len(part)), abs=6)
        # Edited parts that are far apart are separate passages already, with learned source boundaries.
        if not is_edited or original_count < 2:
            expected = source.index(source_part[0]), source_end
            assert (match.source_start, match.source_end) == pytest.approx(expected, abs=6)


def test_paraphrased_sentence_between_copied_ones_stays_in_the_match():
    template = (
        "Workers rake the crystals before sunrise, because the glare at noon is painful to the eyes. {} "
        "A skilled raker can lift the white crust without disturbing the clay that lies beneath it."
    )
    source = template.format(
        "They use wooden tools, since iron would rust within a week and stain the harvest brown."
    )
    suspect = template.format(
        "Iron rusts quickly, discolouring what is harvested, so their tools are made of wood."
    )
    [match] = naql.compare(suspect, source).matches
    assert (match.start, match.end) == (0, len(suspect))
