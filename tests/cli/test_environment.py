"""The CLI in adverse environments: SIGINT, a closed pipe, a full disk, an ASCII locale, no home directory."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from demo_corpora import COPIES, write_pan_corpus
from samples import DEMO, generate_text, read_demo_essay, run_naql

resource = pytest.importorskip("resource")

CHECK_ARGUMENTS = ["check", DEMO / "essays", "--against", DEMO / "sources"]
ESSAY, SOURCE = DEMO / "essays" / "fa-edited.txt", DEMO / "sources" / "fa-qanats.txt"
STDOUT_COMMANDS = [
    CHECK_ARGUMENTS,
    [*CHECK_ARGUMENTS, "--json"],
    ["text", ESSAY],
    ["score", ESSAY, SOURCE],
    ["explain", ESSAY, SOURCE],
    ["languages"],
]


def start_naql(*arguments, **popen_options):
    command = [sys.executable, "-B", "-m", "naql", *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", **popen_options)


def limit_file_size(max_bytes):
    """Return a `preexec_fn` that simulates a full disk once a file has `max_bytes`."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, max_bytes))


@pytest.mark.parametrize("arguments", STDOUT_COMMANDS)
def test_closed_stdout_pipe_prints_no_error(arguments):
    with start_naql(*arguments, stdout=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == ""


@pytest.mark.parametrize("arguments", STDOUT_COMMANDS)
def test_stdout_on_full_disk_gives_one_line_error(arguments, tmp_path):
    with (tmp_path / "out").open("w") as stdout:
        process = start_naql(*arguments, stdout=stdout, preexec_fn=limit_file_size(10))
        assert process.communicate()[1] == "naql: the run failed: File too large\n"
    assert process.returncode == 2


@pytest.mark.parametrize(
    "arguments",
    [
        ["pan", "../corpus/pairs", "../corpus/src", "../corpus/susp", "."],
        ["eval", "../corpus", "--errors", "errors.html"],
        ["new-language", "xx", "--out", "deep/pack"],
        ["train", "frequencies", "fa", SOURCE, "--out", "frequencies.txt"],
        ["corpus", "compose", DEMO / "sources", "--out", "composed"],
    ],
)
def test_full_disk_leaves_no_partial_files(arguments, tmp_path):
    write_pan_corpus(tmp_path / "corpus", COPIES[1:])
    (tmp_path / "out").mkdir()
    process = start_naql(
        *arguments, cwd=tmp_path / "out", stdout=subprocess.PIPE, preexec_fn=limit_file_size(100)
    )
    [message] = process.communicate()[1].splitlines()
    assert (process.returncode, message.endswith("could not be written: File too large")) == (2, True)
    assert list((tmp_path / "out").iterdir()) == []


def test_sigint_stops_workers_and_leaves_complete_files(tmp_path):
    for index in range(80):
        (tmp_path / f"{index}.txt").write_text(generate_text(1500, random.Random(index)))
    (tmp_path / "pairs").write_text(
        "".join(f"{suspect_id}.txt {source_id}.txt\n" for suspect_id in range(80) for source_id in range(80))
    )
    output_directory = tmp_path / "out"
    process = start_naql(
        "pan", "pairs", ".", ".", output_directory, "--jobs", 2, cwd=tmp_path, start_new_session=True
    )
    while process.poll() is None and not (output_directory.exists() and any(output_directory.iterdir())):
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGINT)
    # The workers inherit the pipe, so it reaches EOF only after they exit.
    assert process.communicate(timeout=60)[1] == "naql: interrupted\n"
    assert process.returncode == 130
    assert all(path.read_text().endswith("</document>\n") for path in output_directory.iterdir())


def test_output_is_unchanged_in_ascii_locale(tmp_path):
    ascii_environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    (tmp_path / "مقاله.txt").write_text(read_demo_essay("fa-edited"), encoding="utf-8")
    for arguments in (
        ["check", tmp_path, "--against", SOURCE],
        ["explain", "این یک کتاب خوب است", "این یک دفتر خوب است"],
    ):
        process = run_naql(*arguments, env=ascii_environment)
        assert (process.returncode, process.stdout) == (0, run_naql(*arguments).stdout)


def test_check_runs_without_home_directory(tmp_path):
    # Creating a directory under a regular file fails even for root.
    (tmp_path / "file").touch()
    unusable_home = {
        name: str(tmp_path / "file" / "home") for name in ("HOME", "XDG_CACHE_HOME", "NAQL_CACHE")
    }
    process = run_naql(
        *CHECK_ARGUMENTS, "--json", "--report", tmp_path / "report.html", env=os.environ | unusable_home
    )
    assert (process.returncode, len(json.loads(process.stdout)["documents"])) == (0, 13)


def test_spawn_start_method_equals_single_process_result(tmp_path):
    script = tmp_path / "spawning.py"
    script.write_text(
        "import multiprocessing, sys, naql\n"
        "from naql.parallel import alignment\n"
        "from naql.readers import items\n"
        "if __name__ == '__main__':\n"
        "    multiprocessing.set_start_method('spawn')\n"
        "    items._BYTES_PER_TASK, alignment._CHARACTERS_PER_TASK = 5000, 20000\n"
        "    print(naql.check(sys.argv[1], sys.argv[2], jobs=2).to_json())\n"
    )
    spawn_output = subprocess.check_output([sys.executable, script, DEMO / "essays", DEMO / "sources"])
    assert json.loads(spawn_output) == json.loads(run_naql(*CHECK_ARGUMENTS, "--json", "--jobs", 1).stdout)


def test_report_mode_is_private_and_table_mode_follows_umask(tmp_path):
    run_naql(*CHECK_ARGUMENTS, "--report", "report.html", cwd=tmp_path, umask=0o022)
    run_naql("train", "frequencies", "fa", SOURCE, "--out", "table.txt", cwd=tmp_path, umask=0o022)
    modes = {path.name: path.stat().st_mode & 0o777 for path in Path(tmp_path).iterdir()}
    assert modes == {"report.html": 0o600, "table.txt": 0o644}
