import json
import os
import subprocess
import sys

SOURCE = "The council met on Monday to discuss the new bridge, which engineers had called unsafe."
SUSPECT = SOURCE.replace("discuss", "debate")


def run_explain(*arguments, **environment):
    command = [sys.executable, "-m", "naql", "explain", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | environment)


def test_explain_prints_edits_as_json():
    [edit] = json.loads(run_explain(SUSPECT, SOURCE, "--json").stdout)["edits"]
    assert edit == {
        "kind": "substitution",
        "start": 29,
        "end": 35,
        "source_start": 29,
        "source_end": 36,
        "text": "debate",
        "source_text": "discuss",
    }


def test_terminal_view_colours_edits_and_escapes_control_sequences():
    output = run_explain(
        f"{SUSPECT} [/red] \x1b[2J", SOURCE, FORCE_COLOR="1", NO_COLOR="", TERM="xterm"
    ).stdout
    assert "\x1b[1;33mdebate" in output
    assert "discuss → debate" in output
    assert "\x1b[2J" not in output


def test_paper_method_prints_rejection_reason():
    assert (
        "Filtered out: the sentences differ in fewer than 3 words"
        in run_explain(SUSPECT, SOURCE, "--method", "paper", COLUMNS="200").stdout
    )


def test_matches_option_explains_each_match_of_two_files(tmp_path):
    suffix = " Shopkeepers fear that the work will keep their customers away for many months."
    (tmp_path / "a.txt").write_text(f"Ducks are my favourite birds by far. {SUSPECT}{suffix}")
    (tmp_path / "b.txt").write_text(SOURCE + suffix)
    [match] = json.loads(run_explain(tmp_path / "a.txt", tmp_path / "b.txt", "--matches", "--json").stdout)[
        "matches"
    ]
    assert [edit["text"] for edit in match["edits"]] == ["debate"]


def test_missing_file_is_reported_and_not_treated_as_text():
    process = run_explain("my first essay.txt", "my source.docx")
    assert (process.returncode, process.stdout) == (1, "")
    assert "my first essay.txt" in process.stderr
