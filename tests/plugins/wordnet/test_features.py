"""Test the paper's equations against NLTK's measures and against worked examples."""

import math
import random
from collections import defaultdict
from itertools import product

import numpy as np
import pytest

from naql_wordnet.features import FEATURES, compute_sentence_features
from naql_wordnet.word_similarity import MEASURES, compute_word_similarities
from naql_wordnet.wordnet import Lemma

NOUNS = [Lemma(word, "n") for word in ["dog", "cat", "car", "automobile", "bank", "idea", "paris", "keeper"]]
VERBS = [Lemma(word, "v") for word in ["walk", "run", "polish", "shine", "buy", "purchase"]]


def measure_similarities(wordnet, first, second):
    return dict(zip(MEASURES, compute_word_similarities(wordnet, [first], [second]).ravel(), strict=True))


def compute_features(wordnet, suspect, source):
    lemmas = ([wordnet.get_lemma(word) for word in text.split()] for text in (suspect, source))
    return dict(zip(FEATURES, compute_sentence_features(wordnet, *lemmas), strict=True))


@pytest.mark.parametrize(
    ("word", "lemma"),
    [
        ("mice", ("mouse", "n")),
        ("bought", ("buy", "v")),
        ("quickly", ("quickly", "r")),
        ("zqb", ("zqb", "n")),
    ],
)
def test_get_lemma_returns_most_frequent_base_form(wordnet, word, lemma):
    assert wordnet.get_lemma(word) == lemma


def test_information_content_increases_with_depth(wordnet):
    path = wordnet.reader.synset("dog.n.01").hypernym_paths()[0]
    values = list(map(wordnet.compute_information_content, path))
    assert values == sorted(values)
    assert values[0] == 0
    assert 5 < values[-1] < wordnet.max_information_content


@pytest.mark.parametrize("lemmas", [NOUNS, VERBS])
def test_measures_equal_maximum_over_all_sense_pairs(wordnet, lemmas):
    senses = {lemma: [entry.synset() for entry in wordnet.reader.lemmas(*lemma)] for lemma in lemmas}
    probabilities = defaultdict(dict)
    for sense in (sense for synsets in senses.values() for sense in synsets):
        for concept in (concept for path in sense.hypernym_paths() for concept in path):
            probabilities[concept.pos()] |= {
                0: 1,
                concept.offset(): math.exp(-wordnet.compute_information_content(concept)),
            }

    def compute_reference_measures(first, second):
        ancestors = first.common_hypernyms(second)
        if not ancestors:
            return [0] * 7
        ancestor_depth, depth_sum = (
            max(ancestor.max_depth() for ancestor in ancestors) + 1,
            first.max_depth() + second.max_depth() + 2,
        )
        distance = first.shortest_path_distance(second)
        return [
            first.path_similarity(second, simulate_root=False),
            math.exp(-(depth_sum - 2 * ancestor_depth)),
            -math.log((distance + 1) / (2 * 19)) / math.log(2 * 19),
            2 * ancestor_depth / depth_sum,
            first.res_similarity(second, probabilities) / wordnet.max_information_content,
            first.lin_similarity(second, probabilities),
            min(first.jcn_similarity(second, probabilities), 1),
        ]

    expected = [
        np.max([compute_reference_measures(*pair) for pair in product(senses[first], senses[second])], axis=0)
        for first, second in product(lemmas, lemmas)
    ]
    matrices = compute_word_similarities(wordnet, lemmas, lemmas)
    assert pytest.approx(np.array(expected)) == matrices[:7].reshape(7, -1).T


def test_dog_and_cat_have_expected_similarities(wordnet):
    # Both are two edges below "carnivore", the twelfth concept from the root.
    actual = measure_similarities(wordnet, Lemma("dog", "n"), Lemma("cat", "n"))
    assert actual["path"] == pytest.approx(1 / 5)
    assert actual["wup"] == pytest.approx(24 / 28)
    assert actual["combined"] == pytest.approx((actual["path"] + actual["depth"]) / 2)


def test_adjectives_are_similar_only_if_synonyms(wordnet):
    assert measure_similarities(wordnet, Lemma("big", "a"), Lemma("large", "a"))["path"] == 1
    assert not any(measure_similarities(wordnet, Lemma("big", "a"), Lemma("green", "a")).values())


def test_features_of_out_of_vocabulary_words(wordnet):
    # The joint set is (a, b, c, d). Semantic: (1, 1, 1, 0) and (1, 1, 0, 1).
    # Order: (1, 2, 3, 0) and (2, 1, 0, 3).
    actual = compute_features(wordnet, "zqa zqb zqc", "zqb zqa zqd")
    order = 1 - math.sqrt(20) / math.sqrt(36)
    expected = [2 / 3] * 16 + [2 / 4] * 8 + [order] * 8 + [0.8 * 2 / 3 + 0.2 * order, 2 / 3]
    assert len(actual) == 34
    assert list(actual.values()) == pytest.approx(expected)


def test_features_of_related_words(wordnet):
    # The joint set is (zqa, dog, cat). Semantic: (1, 1, 0.2) and (1, 0.2, 1).
    # Order: (1, 2, 2) and (2, 1, 1).
    actual = compute_features(wordnet, "zqa dog", "cat zqa")
    assert actual["cosine-path"] == actual["dice-path"] == pytest.approx(1.4 / 2.04)
    assert actual["jaccard-path"] == pytest.approx(1.4 / (4.08 - 1.4))
    assert actual["order-path"] == pytest.approx(1 - math.sqrt(3) / math.sqrt(27))
    assert actual["fuzzy"] == pytest.approx((1 + 0.7) / 2)


def test_features_are_one_for_copy_and_within_unit_interval(wordnet):
    rng, words = random.Random(0), [lemma.text for lemma in NOUNS + VERBS] + ["zqa", "entity", "big"]
    for _ in range(60):
        first, second = (" ".join(rng.choices(words, k=rng.randint(1, 9))) for _ in range(2))
        assert list(compute_features(wordnet, first, first).values()) == pytest.approx([1] * 34)
        assert all(0 <= value <= 1 + 1e-9 for value in compute_features(wordnet, first, second).values())


def test_meteor_matches_synonyms_and_penalizes_reordering(wordnet):
    source = ["man", "buy", "big", "car"]
    assert wordnet.compute_meteor(["man", "buy", "big", "auto"], source) == pytest.approx(
        1 - 0.5 * (1 / 4) ** 3
    )
    assert wordnet.compute_meteor(source[::-1], source) == pytest.approx(0.5)
