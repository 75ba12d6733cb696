"""Tests of a class: the inferred prompt, the coverage's denominator, and clusters."""

import random
from functools import cache
from itertools import product
from pathlib import Path

import pytest
import yaml

import naql
from demo_texts import read_independent_paragraphs, read_source_paragraphs
from document_collections import make_filler_documents
from naql import Document
from naql.results.coverage import count_non_whitespace
from samples import LANGUAGES, generate_text, read_demo_source


@cache
def read_class(language):
    return yaml.safe_load((Path(__file__).parent / "classes" / f"{language}.yaml").read_text("utf-8"))


@cache
def generate_filler(seed, word_count, language="en"):
    return generate_text(word_count, random.Random(seed), language)


def build_essays(language, restating_count=6):
    """Return twelve honest essays, of which the first `restating_count` begin with the prompt."""
    data = read_class(language)
    openings = [data["prompt"], *data["restatements"]] * 2
    return [
        f"{openings[index] if index < restating_count else ''} {answer}\n\n"
        + generate_filler(index, 40, language)
        for index, answer in enumerate(data["answers"])
    ]


def check_essays(texts, *sources, **options):
    essays = [Document(text, f"{index:02}") for index, text in enumerate(texts)]
    return naql.check(essays, *sources, jobs=1, **options)


def insert_passages(texts, indices, passages, language="en"):
    """Append `passages` to the `texts` at `indices`, far apart and with every seventh word dropped."""
    for index in indices:
        for passage in passages:
            words = [word for position, word in enumerate(passage.split()) if position % 7 != index % 7]
            texts[index] += f"\n\n{' '.join(words)}\n\n{generate_filler(f'{index}{passage}', 30, language)}"


def format_paths(indices):
    return [f"{index:02}" for index in indices]


@pytest.mark.parametrize(
    ("language", "restating_count"),
    list(product(LANGUAGES, [4, 12])),
)
def test_restated_prompt_is_inferred_and_excluded(language, restating_count):
    texts = build_essays(language, restating_count)
    report = check_essays(texts)
    assert max(result.coverage for result in report.documents) < 0.1
    assert report.clusters == []
    assert report.inferred_prompt[0].document_count == restating_count
    first_sentence = naql.analyze(read_class(language)["prompt"]).sentences[0]
    assert len(report.inferred_prompt[0].text) > 0.7 * first_sentence[1]
    for text, answer, result in zip(texts, read_class(language)["answers"], report.documents, strict=True):
        # The first sentence of an answer may echo the question.
        own_start = text.index(answer) + naql.analyze(answer).sentences[1, 0]
        assert all(interval.end <= own_start for interval in result.boilerplate)
        excluded_count = sum(count_non_whitespace(text[item.start : item.end]) for item in result.boilerplate)
        assert result.assessed_characters == count_non_whitespace(text) - excluded_count


@pytest.mark.parametrize("language", LANGUAGES)
def test_copying_groups_are_reported_exactly(language):
    texts = build_essays(language)
    insert_passages(texts, range(3, 9), read_source_paragraphs(language), language)
    insert_passages(texts, [0, 11], [" ".join(read_independent_paragraphs(language)[:2])], language)
    report = check_essays(texts)
    assert report.clusters == [format_paths(range(3, 9)), ["00", "11"]]
    assert [evidence.documents for evidence in report.cluster_evidence] == report.clusters
    assert not any(evidence.explained for evidence in report.cluster_evidence)
    for passage in report.cluster_evidence[0].passages:
        assert passage.text == report.texts[passage.path].text[passage.start : passage.end]
        assert (passage.documents, passage.sources) == (report.clusters[0], [])
    assert naql.Report.from_json(report.to_json()) == report


@pytest.mark.parametrize(("language", "filler_count"), [*((code, 0) for code in LANGUAGES), ("en", 150)])
def test_text_from_source_is_never_common(language, filler_count):
    texts = build_essays(language, 0)
    passage = " ".join(read_source_paragraphs(language)[1].split()[:30])
    texts[:6] = [f"{passage}\n\n{text}" for text in texts[:6]]
    assert check_essays(texts).inferred_prompt
    sources = [Document(read_demo_source(language), "book"), *make_filler_documents(filler_count)]
    report = check_essays(texts, sources)
    assert report.inferred_prompt == []
    assert [result.coverage > 0.15 for result in report.documents] == [index < 6 for index in range(12)]


def test_prompt_stays_excluded_next_to_text_from_source():
    passage = " ".join(read_source_paragraphs("en")[1].split()[:30])
    prompt = read_class("en")["prompt"]
    texts = [f"{prompt} {passage}\n\n{text}" for text in build_essays("en", 0)]
    report = check_essays(texts, Document(read_demo_source("en"), "book"))
    assert [passage.text for passage in report.inferred_prompt] == [prompt]
    assert all(result.coverage > 0.15 for result in report.documents)
    assert not any(
        result.coverage
        for result in check_essays(
            texts, Document(read_demo_source("en"), "book"), exclude_sources="book", each_other=True
        ).documents
    )


@pytest.mark.parametrize(("indexed_count", "is_prompt"), [(1, False), (8, True)])
def test_indexed_text_is_common_only_if_earlier_class_has_it(tmp_path, indexed_count, is_prompt):
    prompt, index = read_class("en")["prompt"], naql.Index(tmp_path / "index")
    for number in range(indexed_count):
        (tmp_path / f"{number}.txt").write_text(f"{prompt}\n\n{generate_filler(number + 50, 100)}")
    index.add(sorted(tmp_path.glob("*.txt")), jobs=1)
    report = check_essays([f"{prompt} {text}" for text in build_essays("en", 0)], index=index)
    assert {result.coverage == 0 for result in report.documents} == {is_prompt}


def test_source_explains_only_passages_that_it_has():
    texts = list(read_class("en")["answers"])
    for indices, name in (([0, 1, 2], "en"), ([7, 8], "en-honeybees")):
        for index in indices:
            texts[index] += f"\n\n{' '.join(read_source_paragraphs(name)[:2])}"
    report = check_essays(texts, Document(read_demo_source("en"), "book"), each_other=True)
    assert [
        (evidence.documents, evidence.explained, [passage.sources for passage in evidence.passages])
        for evidence in report.cluster_evidence
    ] == [(["00", "01", "02"], True, [["book"]]), (["07", "08"], False, [[]])]


def test_one_shared_sentence_is_matched_but_forms_no_cluster():
    texts = build_essays("en")
    for index in (7, 8):
        texts[index] += " " + " ".join(read_source_paragraphs("en")[1].split()[:20])
    report = check_essays(texts)
    assert (report.clusters, report.documents[7].coverage > 0.1) == ([], True)


@pytest.mark.parametrize("language", LANGUAGES)
def test_template_is_not_in_denominator(language):
    template, answers = read_demo_source(language), read_class(language)["answers"]
    texts = [f"{template}\n\n{answer}" for answer in (answers[0], answers[0], answers[1], "")]
    report = check_essays(texts, template=Document(template))
    assert [result.coverage for result in report.documents] == [1, 1, 0, 0]
    assert report.clusters == [["00", "01"]]
    assert report.documents[0].assessed_characters == count_non_whitespace(answers[0])
    assert report.documents[3].notes == ["it holds nothing but the assignment's own text"]


def test_short_lines_of_template_are_not_in_denominator():
    questions = [" ".join(paragraph.split()[:20]) for paragraph in read_source_paragraphs("en")]
    form = "Physics worksheet\n\nName:\n\n" + "".join(
        f"Question {number} (ten marks)\n\n{question}\n\nYour answer:\n\n{{}}\n\n"
        for number, question in enumerate(questions, 1)
    )
    answers = read_class("en")["answers"]
    texts = [form.format(*answers[:3]), form.format(*answers[:3]), form.format(*answers[3:6])]
    report = check_essays(texts, template=Document(form.format("", "", "")))
    assert [result.coverage for result in report.documents] == [1, 1, 0]
    assert {result.assessed_characters for result in report.documents[:2]} == {
        count_non_whitespace("".join(answers[:3]))
    }


def test_template_is_not_reported_as_inferred_prompt():
    prompt = read_class("en")["prompt"]
    report = check_essays(
        [f"{prompt}\n\n{text}" for text in build_essays("en", 0)], template=Document(prompt)
    )
    assert report.inferred_prompt == []
    assert {item.reason for result in report.documents for item in result.boilerplate} == {"template"}


@pytest.mark.parametrize("language", LANGUAGES)
def test_prompt_is_inferred_despite_random_typos(language):
    rng = random.Random(0)

    def add_typo(word):
        offset = rng.randrange(len(word))
        return word[:offset] + word[offset + 1 :] if rng.random() < 0.1 else word

    texts = build_essays(language, 0)
    for index in range(5):
        texts[index] = " ".join([*map(add_typo, read_class(language)["prompt"].split()), texts[index]])
    report = check_essays(texts)
    assert (report.clusters, max(result.coverage for result in report.documents) < 0.1) == ([], True)


@pytest.mark.parametrize("edit_rate", [0, 0.05])
def test_mass_copies_form_one_cluster_from_few_pairs(edit_rate):
    rng, words = random.Random(1), read_demo_source("en").split()
    report = check_essays([" ".join(word for word in words if rng.random() >= edit_rate) for _ in range(80)])
    assert report.clusters == [format_paths(range(80))]
    assert min(result.coverage for result in report.documents) > 0.9
    assert sum(len({match.source for match in result.matches}) for result in report.documents) < 80 * 6


def test_result_is_independent_of_order():
    texts = build_essays("en")
    insert_passages(texts, [2, 9], read_source_paragraphs("en")[:1])
    essays = [Document(text, str(index)) for index, text in enumerate(texts)]
    forward, backward = naql.check(essays, jobs=1), naql.check(essays[::-1], jobs=1)
    assert forward.documents == backward.documents[::-1]
    assert (forward.inferred_prompt, forward.cluster_evidence) == (
        backward.inferred_prompt,
        backward.cluster_evidence,
    )
