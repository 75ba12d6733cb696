import pytest

import naql
from demo_corpora import COPIES, write_pan_corpus
from naql.evaluate import pan_run
from naql.evaluate.pan_files import Pair
from naql.evaluate.truth import read_detections, read_pan_corpus
from samples import run_naql


@pytest.fixture
def corpus(tmp_path):
    return write_pan_corpus(tmp_path / "corpus", COPIES, "\r\n", "utf-8-sig")


def get_input_paths(corpus):
    return corpus / "pairs", corpus / "src", corpus / "susp"


def test_pan_writes_detections_for_each_pair(corpus, tmp_path):
    process, truth = (
        run_naql("pan", *get_input_paths(corpus), tmp_path / "new" / "out"),
        read_pan_corpus(corpus),
    )
    assert (process.returncode, process.stdout) == (0, "")
    detections = read_detections(tmp_path / "new" / "out", truth.pair_list.pairs)
    assert (detections.spans, detections.notes) == (truth.cases, [])


def test_pan_reports_invalid_pairs_and_aligns_valid_ones(corpus, tmp_path):
    (corpus / "susp" / "empty.txt").touch()
    with (corpus / "pairs").open("a") as pairs:
        pairs.write("alone.txt\nempty.txt ml-monsoon.txt\nml-copied.txt missing.txt\n")
    process = run_naql("pan", *get_input_paths(corpus), tmp_path / "out")
    *error_lines, summary = process.stderr.splitlines()
    assert process.returncode == 1
    assert len(error_lines) == 3
    assert all(
        cause in process.stderr
        for cause in ("line 4", "empty.txt: the file is empty", "missing.txt: no such")
    )
    assert "pairs aligned: 3" in summary
    assert len(list((tmp_path / "out").iterdir())) == 3


def test_ground_truth_is_never_overwritten(corpus):
    original = read_pan_corpus(corpus)
    process = run_naql("pan", *get_input_paths(corpus), corpus / "02-copied")
    assert process.returncode == 2
    assert "truth file" in process.stderr
    assert read_pan_corpus(corpus) == original


def test_unopenable_output_is_not_deleted(tmp_path):
    # Opening a symlink into a missing directory fails even for root.
    link = tmp_path / "out" / "en-copied-en-lighthouses.xml"
    link.parent.mkdir()
    link.symlink_to(tmp_path / "missing" / "file.xml")
    with pytest.raises(naql.UsageError, match="could not be written"):
        pan_run._write_detections(link.parent, {Pair("en-copied.txt", "en-lighthouses.txt"): []})
    assert link.is_symlink()


def test_missing_directory_raises_usage_error(corpus, tmp_path):
    with pytest.raises(naql.UsageError, match="nowhere: no such directory"):
        naql.pan(corpus / "pairs", tmp_path / "nowhere", corpus / "susp", tmp_path / "out")


def test_result_is_independent_of_job_count(corpus, tmp_path, monkeypatch):
    expected = naql.pan(*get_input_paths(corpus), tmp_path / "one", jobs=1)
    monkeypatch.setattr(pan_run, "_MAX_PAIRS_PER_TASK", 1)
    assert naql.pan(*get_input_paths(corpus), tmp_path / "two", jobs=2) == expected
