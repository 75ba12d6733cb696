import io
import json

import pytest

import naql
from demo_corpora import get_paragraph
from naql_transformers.model import TranslationModel
from samples import read_demo_source

transformers = pytest.importorskip("transformers")
sentencepiece = pytest.importorskip("sentencepiece")

T5 = "google-t5/t5-small"
ENGLISH = read_demo_source("en-honeybees")
INDEPENDENT_GERMAN = (
    "Mein Großvater wohnt in einem kleinen Dorf. Jeden Sommer besuche ich ihn für einige Wochen."
)
TRANSLATED_GERMAN = (
    "Wenn eine Biene ein Feld voller Blumen findet, kehrt sie zum Stock zurück und führt einen besonderen "
    "Tanz auf. Die Richtung des Tanzes zeigt, wo die Blumen im Verhältnis zur Sonne sind. Die Länge des "
    "Tanzes sagt den anderen Bienen, wie weit sie fliegen müssen."
)


def test_t5_finds_german_translation(tmp_path, monkeypatch):
    monkeypatch.setenv("NAQL_CACHE", str(tmp_path))
    suspect, source = f"{INDEPENDENT_GERMAN}\n\n{TRANSLATED_GERMAN}", get_paragraph(ENGLISH, 2)
    [match] = naql.compare(suspect, source, translator=f"transformers:{T5},en-de").matches
    assert (match.kind, suspect[match.start : match.end]) == ("translated", TRANSLATED_GERMAN)
    assert source[match.source_start : match.source_end].endswith("must fly.")


def test_t5_reports_supported_directions():
    model = TranslationModel(T5)
    assert model.translate(["The house is small."], "en", "de") == ["Das Haus ist klein."]
    assert "FROM-TO" in model.obstacle("fa", "en")
    assert TranslationModel(f"{T5},en-de").obstacle("en", "fa")


def test_directory_without_model_raises_usage_error(tmp_path):
    with pytest.raises(naql.UsageError, match="cannot be loaded"):
        TranslationModel(str(tmp_path)).obstacle("fa", "en")


def build_tiny_model(directory, family):
    """Save and load a model with random weights and the real tokenizer of `family`."""
    spm_model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(ENGLISH.split("\n")), model_writer=spm_model, vocab_size=120, minloglevel=2
    )
    (directory / "spm.model").write_bytes(spm_model.getvalue())
    processor = sentencepiece.SentencePieceProcessor(model_proto=spm_model.getvalue())
    tokens = [
        "<s>",
        "<pad>",
        "</s>",
        "<unk>",
        ">>pes<<",
        ">>urd<<",
        *map(processor.id_to_piece, range(3, 120)),
    ]
    vocabulary = {token: index for index, token in enumerate(tokens)}
    (directory / "vocab.json").write_text(json.dumps(vocabulary))
    spm_path, vocabulary_path = str(directory / "spm.model"), str(directory / "vocab.json")
    tokenizer = {
        "marian": lambda: transformers.MarianTokenizer(
            spm_path, spm_path, vocabulary_path, source_lang="eng", target_lang="iir"
        ),
        "m2m100": lambda: transformers.M2M100Tokenizer(vocabulary_path, spm_path),
        "nllb": lambda: transformers.NllbTokenizer(vocabulary),
    }[family]()
    sizes = {
        f"{side}coder_{part}": 1 for side in ("en", "de") for part in ("layers", "attention_heads", "ffn_dim")
    }
    config_class = transformers.MarianConfig if family == "marian" else transformers.M2M100Config
    config = config_class(
        vocab_size=len(tokens) if family == "marian" else 400,
        d_model=8,
        pad_token_id=1,
        eos_token_id=2,
        decoder_start_token_id=2,
        **sizes,
    )
    transformers.set_seed(0)
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(directory / "model")
    tokenizer.save_pretrained(directory / "model")
    return TranslationModel(str(directory / "model"))


@pytest.mark.filterwarnings("ignore:Recommended")
@pytest.mark.parametrize(
    ("family", "first_input", "first_output"),
    [("marian", ">>pes<<", None), ("m2m100", "__en__", "__fa__"), ("nllb", "eng_Latn", "pes_Arab")],
)
def test_each_model_family_receives_language_tokens(tmp_path, monkeypatch, family, first_input, first_output):
    model, first_tokens = build_tiny_model(tmp_path, family), []
    generate = model._model.generate

    def generate_spy(**inputs):
        rows = generate(**inputs)
        first_tokens.extend(
            model._tokenizer.convert_ids_to_tokens([int(inputs["input_ids"][0, 0]), int(rows[0, 1])])
        )
        return rows

    monkeypatch.setattr(model._model, "generate", generate_spy)
    assert len(model.translate(["Bees dance.", "Farmers can help."], "en", "fa")) == 2
    assert first_tokens[0] == first_input
    assert first_output in (None, first_tokens[1])
    assert model.obstacle("en", "und")
    assert bool(model.obstacle("ml", "en")) == (family == "marian")
