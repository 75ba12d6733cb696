"""Measure word vectors' accuracy on parallel documents, and their speed. docs/vectors.md has the results.

python benchmarks/vectors.py ntrex.jsonl fa-en ur-en ml-en ml-fa --stories odd
"""

import argparse
import time
from pathlib import Path

import numpy as np

from naql.numeric.arrays import compute_group_ids, compute_prefix_sums
from naql.registry import discovery
from naql.registry.packs import load_available_packs
from naql.text.analyzer import Analyzer
from naql.text.embeddings import SentenceEmbeddings
from naql.text.vectors import PackVectors
from naql.train.sentence_lists import read_parallel_texts

DOCUMENT_SUBSETS = {"all": slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}


def normalize_rows(vectors):
    vectors = vectors.astype(np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


class SentenceVectors:
    """The vectors and weights of each sentence's content words, concatenated and delimited by `bounds`."""

    def __init__(self, texts, analyzer):
        content_entries = [
            analysis.entries[analysis.weights > 0] if analysis.weights.any() else analysis.entries
            for analysis in analyzer.analyze_texts(texts)
        ]
        entries = np.concatenate(content_entries)
        self.bounds = compute_prefix_sums(list(map(len, content_entries)))
        self.vectors = normalize_rows(analyzer.lexicon.vectors[entries])
        self.weights = analyzer.lexicon.weights[entries].clip(1).astype(np.float32)

    def compute_sums(self):
        return normalize_rows(np.add.reduceat(self.vectors * self.weights[:, None], self.bounds[:-1]))

    def compute_word_coverage(self, candidates):
        """Return for each sentence pair the weighted mean of each word's best cosine in `candidates`.

        Cosines from 0.2 to 0.7 are rescaled to the range 0 to 1.
        """
        parts = np.split(candidates.vectors, candidates.bounds[1:-1])
        best_cosines = np.stack([(self.vectors @ part.T).max(axis=1) for part in parts], axis=1)
        weighted = ((best_cosines - 0.2) / 0.5).clip(0, 1) * self.weights[:, None]
        starts = self.bounds[:-1]
        return np.add.reduceat(weighted, starts) / np.add.reduceat(self.weights, starts)[:, None]


def compute_score_matrices(texts, languages, embeddings, packs):
    if isinstance(embeddings, SentenceEmbeddings):
        first, second = (normalize_rows(embeddings.embed_sentences(texts[code])) for code in languages)
        return {"sentences": first @ second.T}
    first, second = (SentenceVectors(texts[code], Analyzer(packs, code, embeddings)) for code in languages)
    forward, backward = first.compute_word_coverage(second), second.compute_word_coverage(first).T
    sum_scores, word_scores = (
        first.compute_sums() @ second.compute_sums().T,
        2 * forward * backward / (forward + backward + 1e-9),
    )
    return {"sums": sum_scores, "words": word_scores, "both": reduce_hubness(sum_scores + word_scores)}


def reduce_hubness(scores):
    """Subtract from each candidate's `scores` half the mean of its four highest, which penalizes hubs."""
    return scores - np.sort(scores, axis=0)[-4:].mean(axis=0) / 2


def compute_metrics(scores, document_ids):
    """Return the top-1 accuracy, and the fraction of translations that outscore 99% of the negatives.

    The negatives are the non-matching sentence pairs within each document.
    """
    is_true = np.eye(len(scores), dtype=bool)
    negative_scores = scores[(document_ids[:, None] == document_ids) & ~is_true]
    is_top_ranked = scores.diagonal() > np.where(is_true, -1, scores).max(axis=1)
    return is_top_ranked.mean(), np.mean(scores.diagonal() > np.quantile(negative_scores, 0.99))


def measure_speed(code, count=70_000):
    """Return the CPU time to embed `count` forms, half of them unknown, relative to normalizing them."""
    pack = next(pack for pack in load_available_packs() if pack.code == code)
    known_forms = list(pack.frequencies)
    forms = [
        known_forms[index // 2 % len(known_forms)]
        + known_forms[index * 7 % len(known_forms)][-2:] * (index % 2)
        for index in range(count)
    ]
    times = []
    for function in (lambda: PackVectors().embed_words(forms, pack), lambda: pack.normalize_words(forms)):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return f"{code}: {count:,} forms in {times[0] * 1000:.0f} ms, {times[0] / times[1]:.1f} times normalizing"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parallel", type=Path)
    parser.add_argument("pairs", nargs="+")
    parser.add_argument("--stories", choices=DOCUMENT_SUBSETS, default="all")
    parser.add_argument("--embeddings")
    parser.add_argument("--pack", action="append", default=[])
    arguments = parser.parse_args()
    packs = load_available_packs(arguments.pack)
    documents = read_parallel_texts(arguments.parallel)[DOCUMENT_SUBSETS[arguments.stories]]
    embeddings_spec = arguments.embeddings
    embeddings = (
        discovery.create_from_spec("naql_embeddings", "embeddings", embeddings_spec)
        if embeddings_spec
        else PackVectors()
    )
    texts = {
        code: [sentence for document in documents for sentence in document[code]] for code in documents[0]
    }
    for pair in arguments.pairs:
        languages = pair.split("-")
        document_ids = compute_group_ids(np.array([len(document[languages[0]]) for document in documents]))
        for name, scores in compute_score_matrices(texts, languages, embeddings, packs).items():
            top_accuracy, separation = compute_metrics(scores, document_ids)
            print(
                f"{pair} {name:9} first of {len(scores)}: {top_accuracy:.1%}  "
                f"apart within its story: {separation:.1%}"
            )
    if not embeddings_spec and not arguments.pack:
        print(
            *map(measure_speed, sorted({code for pair in arguments.pairs for code in pair.split("-")})),
            sep="\n",
        )


if __name__ == "__main__":
    main()
