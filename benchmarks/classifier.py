"""Print the pair classifier's held-out accuracy. Requires the `train` extra.

Usage: python benchmarks/classifier.py DATA [CORPUS...], where DATA contains `pairs/` and `clough/`.
"""

import sys
import time
from pathlib import Path

import numpy as np
from sklearn.model_selection import LeaveOneGroupOut, StratifiedShuffleSplit

import naql
from naql.align.settings import Settings
from naql.classifier.features import COMPARISON, DEFAULT, PAPER
from naql.classifier.pairs import compute_feature_matrix, read_text_pairs
from naql.readers.records import read_records
from naql.train.classifier import compute_held_out_accuracy, fit_classifier

CORPORA = ("counter-ur", "uppc-ur", "dpil-ml", "exappc-fa", "mrpc-en", "clough")
SHUFFLE_COUNT, SMALL_CORPUS_SIZE = 5, 500
SPLIT_COUNT, TEST_SIZE = 100, 25
ALIGNER_FEATURES = ("best match", "suspect matched", "source matched")
"""Excluded, since the aligner was trained on these corpora's labels."""


def cross_validate(path):
    """Print the cross-validated accuracy of each feature set on the labelled pairs in `path`."""
    pairs = read_text_pairs(path, labelled=True)
    for feature_set in (PAPER, COMPARISON, DEFAULT):
        start = time.process_time()
        names, matrix = compute_feature_matrix(pairs, feature_set, Settings(), jobs=1)
        seconds, accuracies = time.process_time() - start, []
        columns = [column for column, name in enumerate(names) if name not in ALIGNER_FEATURES]
        names, matrix = [names[column] for column in columns], matrix[:, columns]
        for seed in range(SHUFFLE_COUNT if len(pairs) < SMALL_CORPUS_SIZE else 1):
            order = np.random.default_rng(seed).permutation(len(pairs))
            labels, sources = zip(*((pairs[row].label, pairs[row].source) for row in order), strict=True)
            accuracies.append(compute_held_out_accuracy(feature_set, names, matrix[order], labels, sources))
        print(
            f"{path.stem:12}{feature_set:17}{np.mean(accuracies):.3f}  features in {seconds:.1f} CPU s",
            flush=True,
        )


def evaluate_short_answers(directory):
    """Print accuracy on the paper's task, binary plagiarism detection, for the corpus in `directory`."""
    file_records = read_records(directory / "file_information.csv", ["file", "task", "category"])
    answers = [row for row in file_records if row["category"] != "orig"]
    rows = [
        {
            "suspect": naql.read(directory / row["file"]).text,
            "source": naql.read(directory / f"orig_task{row['task']}.txt").text,
        }
        for row in answers
    ]
    labels = np.array(["independent" if row["category"] == "non" else "reused" for row in answers])
    tasks = np.array([row["task"] for row in answers])
    strata = [row["task"] + row["category"] for row in answers]
    splits = list(
        StratifiedShuffleSplit(SPLIT_COUNT, test_size=TEST_SIZE, random_state=0).split(rows, strata)
    )
    task_splits = list(LeaveOneGroupOut().split(rows, groups=tasks))

    for feature_set in (PAPER, DEFAULT):
        start = time.process_time()
        names, matrix = compute_feature_matrix(read_text_pairs(rows), feature_set, Settings(), jobs=1)
        seconds, is_correct = time.process_time() - start, []
        for train_rows, test_rows in splits + task_splits:
            model = fit_classifier(
                feature_set,
                names,
                matrix[train_rows],
                labels[train_rows].tolist(),
                tasks[train_rows].tolist(),
            )
            is_correct.append(
                np.array(model.labels)[model.predict_probabilities(names, matrix[test_rows]).argmax(axis=1)]
                == labels[test_rows]
            )
        accuracies = np.mean(is_correct[:SPLIT_COUNT], axis=1)
        task_accuracy = np.concatenate(is_correct[SPLIT_COUNT:]).mean()
        print(
            f"{'clough':12}{feature_set:17}{accuracies.mean():.3f} over {SPLIT_COUNT} splits "
            f"(first {accuracies[0]:.2f}, "
            f"least {accuracies.min():.2f}, perfect in {np.count_nonzero(accuracies == 1)}); "
            f"one task out {task_accuracy:.3f}; features in {seconds:.1f} CPU s",
            flush=True,
        )
    default_predictions = np.array([prediction.label for prediction in naql.classify(rows, jobs=1)])
    false_positive_count = np.count_nonzero((default_predictions == "reused") & (labels == "independent"))
    accuracy = np.mean(default_predictions == labels)
    print(f"{'clough':12}{'shipped model':17}{accuracy:.3f}; falsely reused: {false_positive_count}")


if __name__ == "__main__":
    data_directory = Path(sys.argv[1])
    for name in sys.argv[2:] or CORPORA:
        if name == "clough":
            evaluate_short_answers(data_directory / name)
        else:
            cross_validate(data_directory / "pairs" / f"{name}.jsonl")
