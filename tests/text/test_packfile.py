import pytest

import naql
from naql.conformance import Conformance
from naql.plugin import UsageError, load_pack

HEADER = "format: 1\ncode: no\nname: Norwegian\nversion: 1\nscripts: [Latin]\n"


def create_pack(directory, extra_yaml="", header=HEADER, **files):
    (directory / "pack.yaml").write_text(header + extra_yaml, encoding="utf-8")
    for name, text in files.items():
        (directory / name.replace("_", ".")).write_text(text, encoding="utf-8")
    return load_pack(directory)


def test_pack_with_bom_and_crlf_loads(tmp_path):
    header = "\ufeff" + HEADER.replace("\n", "\r\n")
    create_pack(
        tmp_path,
        "abbreviations: [no, on]",
        header,
        stopwords_txt="\ufeffOg i på\r\ndet er som en til av ikke",
    )
    analysis = naql.analyze("Det er ikke lett å gå på ski i fjellet, og det blåser.", packs=tmp_path)
    assert analysis.language == "no"
    assert analysis.weights[0] == 0 < analysis.weights[-1]
    assert naql.analyze("The snow is deep on the hills.", packs=tmp_path).language == "en"


def test_pack_inherits_look_alikes_of_its_script(tmp_path):
    create_pack(tmp_path)
    assert naql.analyze("fjеllеt", "no", packs=tmp_path).normalized == ["fjellet"]


def test_keyword_overrides_stemmer(tmp_path):
    create_pack(tmp_path)
    assert load_pack(tmp_path, stemmer=lambda forms: [form[::-1] for form in forms]).stem_forms(["ab"]) == [
        "ba"
    ]


@pytest.mark.parametrize(
    ("extra_yaml", "message"),
    [
        ("stems: {prefix: 5}", "unknown key 'stems'; choose from: .* stem,"),
        ("stem: {prefix: five}", "stem: prefix: expected an integer"),
        ("stem: {snowball: klingon}", "unknown stemmer 'klingon'; choose from: .*norwegian"),
        ("spelling: {fold: {LATIN SMAL LETTER A: b}}", "fold: no Unicode character is named 'LATIN SMAL"),
        ("spelling: {rewrite: [a, b]}", r"rewrite: expected \[pattern, replacement\]"),
        ("spelling: [a]", "spelling: expected lines of the form"),
        ("look_alikes: {ab: c}", "look_alikes: expected one letter"),
        ("name: [", "at line 7"),
        ("format: 2", "format 2 needs a newer naql"),
        ("scripts: [Latn1]", "unknown script 'Latn1'"),
        ("scripts: [Latn]", "unknown script 'Latn'"),
        ("code: ../x", "expected a language code"),
        ("name:", "missing required keys: name"),
    ],
)
def test_invalid_pack_error_names_file_and_cause_on_one_line(tmp_path, extra_yaml, message):
    with pytest.raises(UsageError, match=f"pack.yaml: .*{message}") as raised:
        create_pack(tmp_path, extra_yaml)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("rule", ["['(', a]", r"[a, '\2']", r"['\s', '']"])
def test_invalid_rewrite_rule_is_reported(tmp_path, rule):
    with pytest.raises(UsageError, match="rewrite rule"):
        create_pack(tmp_path, f"spelling: {{rewrite: [{rule}]}}").normalize_words(["a", "b"])


def test_missing_pack_file_and_invalid_frequencies_are_reported(tmp_path):
    with pytest.raises(UsageError, match=r"has no pack\.yaml"):
        load_pack(tmp_path)
    with pytest.raises(UsageError, match=r"frequencies\.txt: a line must start with a Zipf value"):
        assert create_pack(tmp_path, frequencies_txt="og 1200").frequencies
    with pytest.raises(UsageError, match=r"frequencies\.txt: a line must start with a Zipf value"):
        assert create_pack(tmp_path, frequencies_txt="1200 og").frequencies


@pytest.mark.parametrize(
    ("extra_yaml", "files", "expected_failures"),
    [
        ("", {}, []),
        ("", {"examples_yaml": "same: [[gå, gaa]]"}, ["spelling_variants_match_as_copied"]),
        (
            "spelling: {fold: {å: a}}",
            {"examples_yaml": "different: [[får, far]]"},
            ["different_words_have_different_forms"],
        ),
        ("", {"examples_yaml": "stems: [[gå, gikk]]"}, ["inflections_have_same_stem"]),
        ("", {"examples_yaml": "sentences: [[Se kap. To., Ja.]]"}, ["sentence_boundaries_match_examples"]),
        ("", {"examples_yaml": "text: This is the wrong language."}, ["language_is_identified"]),
        ("spelling: {rewrite: [[a, aa]]}", {}, ["normalization_is_idempotent"]),
        ("", {"frequencies_txt": "5.0 Norge"}, ["listed_words_are_normalized"]),
        ("spelling: {fold: {k: ''}}", {}, ["no_letter_is_lost"]),
        ("spelling: {rewrite: [['.', '']]}", {}, ["inserted_copy_is_detected", "no_letter_is_lost"]),
    ],
)
def test_conformance_suite_detects_each_defect(tmp_path, extra_yaml, files, expected_failures):
    suite = type("Suite", (Conformance,), {"pack": create_pack(tmp_path, extra_yaml, **files)})()
    failures = []
    for name in (name for name in dir(suite) if name.startswith("test_")):
        try:
            getattr(suite, name)()
        except AssertionError:
            failures.append(name.removeprefix("test_"))
    assert failures == expected_failures
