"""The papers publish formulas but no texts, so the expected values are derived from the formulas."""

import json
import random

import numpy as np
import pytest

import naql
from naql.align.papers import bags as bags_module
from naql.align.papers.bags import Bags
from naql.align.papers.character_gap import CharacterGap
from naql.align.papers.fragment_cosine import FragmentCosine, compute_fragments
from naql.align.papers.ngram_alignment import NgramAlignment, compute_ngram_bounds, find_outer_links
from naql.align.papers.word_ngrams import WordNgrams
from naql.align.pipeline_file import load_pipeline
from naql.align.spans import Spans
from naql.numeric.arrays import compute_prefix_sums
from samples import DEMO
from stage_inputs import get_word_ranges, make_batch, make_sentence

PIPELINES = ["persian-pairwise", "ngram"]


def make_bags(term_lists):
    bounds = compute_prefix_sums(list(map(len, term_lists)))
    return Bags.from_ranges(
        np.array([term for terms in term_lists for term in terms], int), bounds[:-1], bounds[1:]
    )


def generate_term_lists(rng, max_count):
    return [rng.choices(range(12), k=rng.randrange(7)) for _ in range(rng.randint(1, max_count))]


@pytest.mark.parametrize("seed", range(20))
def test_count_common_terms_equals_set_intersection_sizes(seed, monkeypatch):
    monkeypatch.setattr(bags_module, "_CELL_BATCH_SIZE", 20)
    rng = random.Random(seed)
    suspect, source = generate_term_lists(rng, 12), generate_term_lists(rng, 12)
    counts = np.concatenate([block for _, block in make_bags(suspect).count_common_terms(make_bags(source))])
    assert counts.tolist() == [[len(set(row) & set(column)) for column in source] for row in suspect]


@pytest.mark.parametrize(
    ("count", "size", "expected"),
    [
        (4, 2, [(0, 2), (1, 3), (2, 4)]),
        (6, 3, [(0, 3), (2, 5), (4, 6)]),
        (9, 5, [(0, 5), (4, 9)]),
        (2, 5, [(0, 2)]),
        (2, 1, [(0, 1), (1, 2)]),
        (3, 10**30, [(0, 3)]),
    ],
)
def test_fragments_overlap_by_one_sentence(count, size, expected):
    text = "".join(make_sentence(index, 99) for index in range(count))
    starts, ends, bounds = compute_fragments(make_batch((text, "Other words.")).texts, size)
    assert list(zip(starts // 2, ends // 2, strict=True))[: bounds[1]] == expected


def test_cosine_is_binary_over_source_vocabulary():
    # The suspect's terms 1, 2, 3 and 7 occur in the source, three of them in its first sentence.
    batch = make_batch(
        (make_sentence(1, 1, 2, 3, 7, 50, 51, 52), make_sentence(1, 2, 3, 4, 5, 6) + make_sentence(7, 8))
    )
    seeds = FragmentCosine(sentences=1).seed(batch)
    assert get_word_ranges(batch, seeds) == [(0, 8, 0, 6)]
    assert seeds.score[0] == pytest.approx(3 / (4 * 6) ** 0.5)
    assert not len(FragmentCosine(threshold=0.62, sentences=1).seed(batch))


def test_seed_requires_three_common_content_terms():
    batch = make_batch(
        ("It is the " + make_sentence(1, 2).lower(), "It is the " + make_sentence(1, 2).lower())
    )
    assert not len(FragmentCosine().seed(batch))
    assert len(FragmentCosine(least_terms=2).seed(batch)) == 1


def test_only_most_similar_source_fragment_is_seeded():
    batch = make_batch((make_sentence(1, 2, 3, 4), make_sentence(1, 2, 3, 9) + make_sentence(1, 2, 3, 4)))
    assert get_word_ranges(batch, FragmentCosine(sentences=1).seed(batch)) == [(0, 4, 4, 8)]


@pytest.mark.parametrize(
    ("gap_words", "source_gap_words", "count"), [(214, 214, 1), (215, 0, 2), (0, 215, 2)]
)
def test_seeds_merge_if_both_gaps_are_below_1500_characters(gap_words, source_gap_words, count):
    # A word and its space have seven characters: 214 words make a gap of 1499, and 215 a gap of 1506.
    batch = make_batch(
        (make_sentence(*range(gap_words + 2)), make_sentence(*range(source_gap_words + 2)) + make_sentence(1))
    )
    starts, source_starts = (
        np.array([0, gap_words + 1]),
        batch.whole.source_start + np.array([0, source_gap_words + 1]),
    )
    seeds = Spans.of(np.zeros(2), starts, starts + 1, source_starts, source_starts + 1)
    merged = get_word_ranges(batch, CharacterGap().merge(batch, seeds, seeds))
    assert merged == (
        [(0, gap_words + 2, 0, source_gap_words + 2)] if count == 1 else get_word_ranges(batch, seeds)
    )


@pytest.mark.parametrize(
    ("words", "sizes"), [(4, [4]), (13, [13]), (14, [9, 5]), (20, [9, 11]), (27, [9] * 3)]
)
def test_last_ngram_of_sentence_takes_remainder(words, sizes):
    assert np.diff(
        compute_ngram_bounds(make_batch((make_sentence(*range(words)), "Other.")), 9)
    ).tolist() == [*sizes, 1]


def test_null_alignments_are_trimmed_only_from_passage_ends():
    first, last = make_sentence(*range(9)), make_sentence(*range(10, 19))
    suspect = make_sentence(50, 51, 52) + first + make_sentence(53, 54) + last + make_sentence(55)
    batch = make_batch((suspect, first + last + make_sentence(60, 61)), (first, last))
    trimmed = NgramAlignment().filter(batch, batch.whole, batch.whole)
    assert trimmed.pair.tolist() == [0]
    assert get_word_ranges(batch, trimmed) == [(3, 23, 0, 18)]


@pytest.mark.parametrize("seed", range(60))
def test_outer_links_belong_to_optimal_alignment(seed):
    rng = random.Random(seed)
    suspect, source = generate_term_lists(rng, 6), generate_term_lists(rng, 6)
    common_counts = {
        (i, j): len(set(a) & set(b)) for i, a in enumerate(suspect) for j, b in enumerate(source)
    }

    def iter_alignments(row, column):
        for (i, j), count in common_counts.items():
            if i > row and j > column and count >= 2:
                yield from ([(i, j), *rest] for rest in [[], *iter_alignments(i, j)])

    totals = [
        (sum(map(common_counts.get, links)), (links[0], links[-1])) for links in iter_alignments(-1, -1)
    ]
    optimal_links = [outer_links for total, outer_links in totals if total == max(totals)[0]]
    assert find_outer_links(make_bags(suspect), make_bags(source), 2) in (optimal_links or [None])


@pytest.mark.parametrize("n", [2, 3, 4])
def test_sentence_of_w_words_has_w_minus_n_plus_one_ngrams(n):
    batch = make_batch((make_sentence(*range(16)), make_sentence(99) + make_sentence(*range(16))))
    expected = [(first, first + n, first + 1, first + 1 + n) for first in range(16 - n + 1)]
    assert get_word_ranges(batch, WordNgrams(n).seed(batch)) == expected


def test_ngrams_do_not_cross_sentence_boundaries():
    assert not len(
        WordNgrams().seed(make_batch((make_sentence(1, 2) + make_sentence(3, 4), make_sentence(1, 2, 3, 4))))
    )


@pytest.mark.parametrize(
    ("pipeline", "essay", "source"),
    [
        ("persian-pairwise", "fa-retyped", "fa-qanats"),
        ("persian-pairwise", "fa-edited", "fa-qanats"),
        ("ngram", "ml-copied", "ml-monsoon"),
        ("ngram", "ml-edited", "ml-monsoon"),
    ],
)
def test_pipeline_finds_reused_paragraph(pipeline, essay, source):
    text = naql.read(DEMO / "essays" / f"{essay}.txt").text
    paragraph = text.split("\n\n")[2]
    start = text.index(paragraph)
    [match] = naql.compare(text, DEMO / "sources" / f"{source}.txt", pipeline=pipeline).matches
    overlap = min(match.end, start + len(paragraph)) - max(match.start, start)
    assert overlap > 0.7 * max(len(paragraph), match.end - match.start)


@pytest.mark.parametrize("name", PIPELINES)
def test_pair_result_is_independent_of_batch(name):
    rng = random.Random(0)
    sentences = [make_sentence(*rng.choices(range(60), k=rng.randint(1, 22))) for _ in range(25)]
    texts = [
        "",
        "…",
        "The of and.",
        *("".join(rng.choices(sentences, k=rng.randint(1, 14))) for _ in range(8)),
    ]
    pairs = [(rng.choice(texts), rng.choice(texts)) for _ in range(40)] + [("", "")]
    pipeline, batch = load_pipeline(name), make_batch(*pairs)
    batch_spans = pipeline.run_stages(batch)
    assert len(batch_spans) > 10
    for pair_id, pair in enumerate(pairs):
        single_batch = make_batch(pair)
        assert get_word_ranges(single_batch, pipeline.run_stages(single_batch)) == get_word_ranges(
            batch, batch_spans[batch_spans.pair == pair_id]
        )


@pytest.mark.parametrize(
    "stages",
    [
        {"seed": [{"word-ngrams": {"n": 0}}]},
        {"seed": [{"fragment-cosine": {"sentences": 0}}]},
        {"seed": ["fragment-cosine"], "filter": [{"ngram-alignment": {"terms": -1}}]},
    ],
)
def test_out_of_range_parameter_raises_usage_error(stages, tmp_path):
    (tmp_path / "custom.yaml").write_text(json.dumps(stages))
    with pytest.raises(naql.UsageError, match=r"custom\.yaml: parameter '\w+' must be 1 or more"):
        load_pipeline(str(tmp_path / "custom.yaml"))
