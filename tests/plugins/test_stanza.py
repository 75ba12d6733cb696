"""Tests against the real Stanza library, with tiny models that a fixture trains."""

import json
import random

import pytest
lazy from stanza.models import lemmatizer, tokenizer

import naql

pytest.importorskip("stanza")

LEMMAS = {"Mäuse": "Maus", "Maus": "Maus", "ging": "gehen", "geht": "gehen", "nach": "nach", "Hause": "Haus"}


@pytest.fixture(scope="module")
def analyzer_spec(tmp_path_factory):
    directory, rng = tmp_path_factory.mktemp("stanza"), random.Random(0)
    # These sentences end with a semicolon, which no pack treats as a sentence boundary.
    sentences = [[*rng.choices(list(LEMMAS), k=rng.randint(2, 5)), ";"] for _ in range(200)]
    text = "".join(" ".join(words[:-1]) + "; " for words in sentences)
    labels = "".join(
        "0".join("0" * (len(word) - 1) + "1" for word in words[:-1]) + "20" for words in sentences
    )
    rows = [
        "".join(
            f"{word_id}\t{word}\t{LEMMAS.get(word, word)}\tX\t_\t_\t{word_id - 1}\tdep\t_\t_\n"
            for word_id, word in enumerate(words, 1)
        )
        for words in sentences
    ]
    for name, content in (("text", text[:-1]), ("labels", labels[:-1]), ("conllu", "\n".join(rows) + "\n")):
        (directory / name).write_text(content, encoding="utf-8")
    (directory / "mwt").write_text("[]")

    def train_model(module, processor, *flags, **options):
        options |= {"shorthand": "de_tiny", "save_dir": directory / "de" / processor, "save_name": "tiny.pt"}
        module.main([*flags, "--cpu", *(f"--{name}={value}" for name, value in options.items())])

    text_path, labels_path, conllu_path = directory / "text", directory / "labels", directory / "conllu"
    train_model(
        tokenizer, "tokenize", "--lang=de", txt_file=text_path, label_file=labels_path,
        dev_txt_file=text_path, dev_label_file=labels_path, mwt_json_file=directory / "mwt",
        conll_file=directory / "out", steps=80, eval_steps=80, hidden_dim=16, emb_dim=8, batch_size=8,
        lr0=0.03, dropout=0, unit_dropout=0,
    )  # fmt: skip
    train_model(
        lemmatizer, "lemma", "--dict_only", train_file=conllu_path, eval_file=conllu_path,
        output_file=directory / "out",
    )  # fmt: skip
    resources = {"tokenize": {"tiny": {}}, "lemma": {"tiny": {}}}
    resources["packages"] = {"default": {"tokenize": "tiny", "lemma": "tiny"}}
    (directory / "resources.json").write_text(json.dumps({"de": resources, "fa": resources}))
    return f"stanza:{directory}"


def test_analysis_uses_stanza_sentences_words_and_lemmas_with_correct_offsets(analyzer_spec):
    text = "\ufeff Mäuse  geht\r\nnach Hause;\x00\xa0Maus ging;\n\n\nMaus geht nach Hause;"
    analysis = naql.analyze(text, "de", analyzer=analyzer_spec)
    assert analysis.language == "de"
    sentences = [text[start:end] for start, end in analysis.sentences]
    assert sentences == ["Mäuse  geht\r\nnach Hause;", "Maus ging;", "Maus geht nach Hause;"]
    assert [text[start:end] for start, end in analysis.words[:6]] == [
        "Mäuse",
        "geht",
        "nach",
        "Hause",
        "Maus",
        "ging",
    ]
    assert analysis.terms[:2].tolist() == analysis.terms[4:6].tolist()
    assert analysis.forms[0] != analysis.forms[4]


def test_compare_finds_copied_text(analyzer_spec):
    text = "Mäuse ging nach Hause; Maus geht nach Hause; Hause geht Mäuse nach;"
    result = naql.compare(text, text, language="de", analyzer=analyzer_spec)
    assert ([match.kind for match in result.matches], result.coverage) == (["copied"], 1)


def test_unsupported_language_falls_back_to_pack(analyzer_spec):
    with pytest.warns(UserWarning, match="Stanza has no model for 'ml'"):
        assert len(naql.analyze("അവൻ പോയി. അവൾ വന്നു.", analyzer=analyzer_spec).sentences) == 2


def test_missing_model_error_has_download_command(analyzer_spec, tmp_path):
    for spec in (analyzer_spec, f"stanza:{tmp_path}"):
        with pytest.raises(naql.UsageError, match=r"stanza\.download\('fa'"):
            naql.analyze("کتابخانه شهر هر روز باز است.", analyzer=spec)
