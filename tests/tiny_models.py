"""Small, seeded substitutes for pretrained models and for a fifth language."""

import random
import string

import pytest
lazy import torch
lazy from transformers import BertConfig, BertModel, BertTokenizer

GREEK_LETTERS = "αβγδεζηθικλμνξοπρτυφχψω"


def generate_words(letters, count, seed=0):
    rng = random.Random(seed)
    words = {"".join(rng.choices(letters, k=rng.randint(5, 8))): None for _ in range(2 * count)}
    return list(words)[:count]


def generate_topical_text(topics, sentence_count=1500, seed=0):
    """Return `sentence_count` sentences, each with words sampled from one of `topics`."""
    rng = random.Random(seed)
    return "\n".join(" ".join(rng.choices(rng.choice(topics), k=9)) + "." for _ in range(sentence_count))


def write_pack(directory, code, script):
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "pack.yaml").write_text(
        f"format: 1\ncode: {code}\nname: Test\nversion: 1\nscripts: [{script}]\n"
    )
    return directory


def save_sentence_model(directory, seed=0):
    """Save a character-level sentence-transformers model with one layer of random weights to `directory`."""
    sentence_transformers = pytest.importorskip("sentence_transformers")
    letters = string.ascii_letters + string.digits + GREEK_LETTERS + GREEK_LETTERS.upper() + ".+="
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    torch.manual_seed(seed)
    sizes = {"hidden_size": 192, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    base_directory = directory.with_name(f"{directory.name}-parts")
    BertModel(BertConfig(vocab_size=len(tokens), max_position_embeddings=64, **sizes)).save_pretrained(
        base_directory
    )
    vocabulary = {token: index for index, token in enumerate(tokens)}
    BertTokenizer(vocabulary, do_lower_case=False, model_max_length=64).save_pretrained(base_directory)
    sentence_transformers.SentenceTransformer(str(base_directory)).save(
        str(directory), create_model_card=False
    )
    return directory
