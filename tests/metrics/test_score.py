import json
import subprocess
import sys
from pathlib import Path

import pytest

import naql

CASES = [
    json.loads(line)
    for line in (Path(__file__).parents[1] / "languages/cases.jsonl").read_text("utf-8").splitlines()
]
WORDS = "ഇന്ന് രാവിലെ കുട്ടികൾ പുതിയ പുസ്തകം വാങ്ങാൻ അമ്മയുടെ കൂടെ വലിയ കടയിൽ പോയി പിന്നെ എല്ലാവരും വീട്ടിൽ തിരിച്ച് വന്നു"


def run_score(*arguments):
    command = [sys.executable, "-m", "naql", "score", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_score_returns_resemblance_containment_and_lcs():
    scores = naql.score("The red fox ran home", "the red fox walked all the way home", n=2)
    assert (scores.resemblance, scores.containment, scores.lcs) == (2 / 9, 2 / 4, 4 / 5)


def test_characters_ignore_case_and_spaces():
    scores = naql.score("AB cd", "abce", n=2, characters=True)
    assert (scores.resemblance, scores.containment, scores.unit) == (2 / 4, 2 / 3, "characters")


def test_copy_shorter_than_n_scores_one():
    scores = naql.score("good morning", "Good morning!")
    assert (scores.resemblance, scores.containment, scores.n) == (1, 1, 2)


def test_text_without_words_scores_zero():
    assert naql.score("", "some words").lcs == naql.score("some words", "…", own_script=True).containment == 0


@pytest.mark.parametrize(
    "case", [case for case in CASES if case["kind"] == "same"], ids=lambda case: case["id"]
)
def test_spelling_and_spacing_variants_score_one(case):
    scores = naql.score(case["b"], case["a"])
    assert (scores.resemblance, scores.containment, scores.lcs) == (1, 1, 1)


def test_scores_reproduce_first_row_of_paper_table():
    """The paper's 73.33, 71.42 and 69.2 are the scores of a 12-word prefix of a 16-word text."""
    paper_scores = naql.score(" ".join(WORDS.split()[:12]), WORDS).paper
    assert paper_scores.by_n == {2: 11 / 15, 3: 10 / 14, 4: 9 / 13}
    assert not paper_scores.plagiarized
    assert naql.score(" ".join(WORDS.split()[:13]), WORDS).paper.plagiarized
    assert naql.score(" ".join(WORDS.split()[:12]), WORDS, threshold=0.7).paper.plagiarized


def test_paper_ngrams_do_not_cross_sentences():
    scores = naql.score("Birds sing at dawn. Owls hunt at night.", "Owls hunt at night. Birds sing at dawn.")
    assert scores.paper.by_n[3] == 1
    assert scores.resemblance == 4 / 8


def test_other_scripts_can_be_ignored():
    mixed = WORDS.replace("പുതിയ", "പുതിയ (new) 2016")
    assert naql.score(mixed, WORDS).paper.by_n[3] < 0.75
    assert naql.score(mixed, WORDS, own_script=True).paper.by_n == {2: 1, 3: 1, 4: 1}
    assert naql.score("мама ABC мыла раму утром", "мама мыла раму утром", own_script=True).resemblance == 1


@pytest.mark.parametrize("invalid_options", [{"n": 0}, {"n": 2.5}, {"threshold": 75}])
def test_invalid_parameter_is_named_in_error(invalid_options):
    with pytest.raises(naql.UsageError, match=f"^{next(iter(invalid_options))} must be"):
        naql.score("a", "b", **invalid_options)


def test_command_scores_two_files(tmp_path):
    (tmp_path / "a.txt").write_text("one two three four", "utf-16")
    (tmp_path / "b.txt").write_text("one two three five six")
    output = json.loads(run_score(tmp_path / "a.txt", tmp_path / "b.txt", "--json").stdout)
    assert (output["resemblance"], output["containment"], output["lcs"]) == (1 / 4, 1 / 2, 3 / 4)
    assert "containment  0.5000" in run_score(tmp_path / "a.txt", tmp_path / "b.txt").stdout
    missing = run_score(tmp_path / "a.txt", tmp_path / "gone.txt")
    assert (missing.returncode, missing.stdout) == (1, "")
    assert "gone.txt" in missing.stderr


def test_directories_produce_matrix_without_unreadable_files(tmp_path):
    for name, text in {"s/a": WORDS, "s/empty": "", "r/b": "something else entirely", "r/c": WORDS}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.txt").write_text(text, "utf-8")
    process = run_score(tmp_path / "s", tmp_path / "r", "--json")
    table = json.loads(process.stdout)
    assert [[cell["plagiarized"] for cell in row] for row in table["verdicts"]] == [[False, True]]
    assert process.returncode == 1
    assert "empty.txt" in process.stderr
    assert " 0.000  1.000*" in run_score(tmp_path / "s", tmp_path / "r").stdout
