import pickle
import weakref
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import naql
from document_collections import make_filler_documents
from naql import Document
from naql.align import analysis_cache
from naql.align.engine import get_engine
from naql.align.settings import Settings
from naql.parallel.caching import cache_analyses
from naql.parallel.local import LocalExecutor
from naql.text.analyzer import Analyzer
from samples import read_demo_source

QUESTION = " ".join(read_demo_source("en").split()[5:45])


@pytest.fixture
def analysis_counts(monkeypatch):
    """Count how often this process analyzes each text."""
    counts, analyze_texts = Counter(), Analyzer.analyze_texts

    def count_texts(analyzer, texts):
        counts.update(texts)
        return analyze_texts(analyzer, texts)

    monkeypatch.setattr(Analyzer, "analyze_texts", count_texts)
    return counts


@pytest.fixture
def essays():
    """A class that is large enough for retrieval and the common-text rule, with one duplicate essay."""
    texts = [f"{QUESTION}\n\n{document.text}" for document in make_filler_documents(60)]
    return [Document(text, str(index)) for index, text in enumerate([*texts, texts[0]])]


def check_class(essays, **options):
    return naql.check(essays, template=Document(QUESTION), jobs=1, **options)


def analyze_text(text):
    return get_engine(Settings()).analyze_texts([text])[0].language


@pytest.mark.parametrize("options", [{}, {"pipeline": "ngram"}, {"min_words": 12}])
def test_check_analyzes_each_document_once(analysis_counts, essays, options):
    check_class(essays, **options)
    assert {analysis_counts[essay.text] for essay in essays} == {1}


def test_cache_is_released_after_check(analysis_counts, essays):
    caches = []
    check_class(essays, progress=lambda *_: caches.append(weakref.ref(analysis_cache.get_active_cache())))
    assert {cache() for cache in caches} == {None}
    check_class(essays)
    assert {analysis_counts[essay.text] for essay in essays} == {2}


def test_full_cache_does_not_change_results(analysis_counts, essays, monkeypatch):
    expected = check_class(essays)
    analysis_counts.clear()
    monkeypatch.setattr(analysis_cache, "_MAX_CACHED_CHARACTERS", 10_000)
    assert check_class(essays) == expected
    assert analysis_counts[essays[1].text] == 1 < analysis_counts[essays[50].text]


def test_cached_analysis_is_not_reused_with_different_analyzer():
    with cache_analyses(LocalExecutor(1)):
        for settings in (Settings(), Settings(language="fa"), Settings()):
            engine = get_engine(settings)
            assert engine.analyze_texts([QUESTION])[0].lexicon is engine.analyzer.lexicon


def test_worker_caches_across_tasks_but_not_across_checks(analysis_counts):
    class PicklingExecutor:
        def map(self, function, tasks, inline_files=None):
            return pool.map(pickle.loads(pickle.dumps(function)), tasks)

    with ThreadPoolExecutor(1) as pool:
        for expected_count in (1, 2):
            with cache_analyses(PicklingExecutor()) as executor:
                assert list(executor.map(analyze_text, [QUESTION] * 3)) == ["en"] * 3
            assert analysis_counts[QUESTION] == expected_count


def test_pipeline_and_min_words_share_analyzer():
    analyzer = get_engine(Settings()).analyzer
    assert get_engine(Settings(pipeline="ngram", min_words=5)).analyzer is analyzer
    assert get_engine(Settings(language="fa")).analyzer is not analyzer
