import random

import pytest

from demo_corpora import write_json_lines
from naql.align.engine import Engine
from naql.align.settings import Settings
from naql.edits.edit import Edit
from naql.edits.learned import explain_learned
from naql.edits.spacing import normalize_spacing
from naql.errors import UnreadableError
from naql.evaluate.edits import PrecisionRecall, measure_edits, score_edits
lazy from naql.train.edits import train_edits

ROW = {
    "suspect": "the large dog ran home .",
    "source": "the big dog ran .",
    "suspect_labels": ["kept", "substitution", "kept", "kept", "insertion", None],
    "source_labels": ["kept", "substitution", "kept", "kept", None],
    "reordered": False,
}


def test_measure_edits_counts_both_sides_and_ignores_null_labels():
    edits = [
        Edit("substitution", 4, 13, 4, 7),
        Edit("reordering", 14, 17, 12, 15),
        Edit("insertion", 18, 24, 15, 15),
    ]
    scores = measure_edits([ROW], [edits])
    assert scores.substitution == PrecisionRecall(2 / 3, 1, 0.8)
    assert scores.insertion_deletion == PrecisionRecall(1, 1, 1)
    assert scores.reordering == PrecisionRecall(0, 0, 0)


def test_score_edits_supports_both_methods(tmp_path):
    path = write_json_lines(tmp_path / "edits.jsonl", [ROW])
    assert (score_edits(path).substitution.f1, score_edits(path, "paper").substitution.f1) == (1, 0)


def test_label_count_mismatch_reports_line_and_field(tmp_path):
    with pytest.raises(UnreadableError, match="line 2: source_labels"):
        score_edits(write_json_lines(tmp_path / "edits.jsonl", [ROW, ROW | {"source": "one word"}]))


def test_trained_model_reaches_high_f1_on_synthetic_pairs(tmp_path):
    pytest.importorskip("sklearn")

    rng = random.Random(0)
    words = "the river town market winter song horse garden letter doctor window stone bread cloud".split()  # noqa: SIM905
    rows = []
    for _ in range(120):
        *source, substitute, inserted = rng.sample(words, 9)
        substituted_index = rng.randrange(1, 5)
        labels = ["substitution" if index == substituted_index else "kept" for index in range(7)]
        suspect = [*source[:substituted_index], substitute, *source[substituted_index + 1 :], inserted]
        rows.append(
            {"suspect": " ".join(suspect) + " .", "source": " ".join(source) + " .", "reordered": False}
            | {"suspect_labels": [*labels, "insertion", None], "source_labels": [*labels, None]}
            | {"links": [[index, index] for index in range(7)]}
        )
    model = train_edits(write_json_lines(tmp_path / "edits.jsonl", rows[:100]), Settings())
    pairs = Engine(Settings()).analyze_pairs([(row["suspect"], row["source"]) for row in rows[100:]])
    scores = measure_edits(
        rows[100:], [explain_learned(*sequences, model).edits for sequences in normalize_spacing(pairs)]
    )
    assert min(scores.substitution.f1, scores.insertion_deletion.f1) > 0.9
