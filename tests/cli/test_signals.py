"""Signals to `naql check` while it reads a slow file."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from slow_reading import has_exited, install_slow_reader, wait_for_reader, wait_until


@pytest.mark.parametrize(
    ("signal_number", "jobs", "expected_status"),
    [(signal.SIGINT, 1, 130), (signal.SIGINT, 2, 130), (signal.SIGKILL, 2, -signal.SIGKILL)],
)
def test_signal_stops_check_and_all_workers(tmp_path, signal_number, jobs, expected_status):
    for name in ("a.slow", "b.slow"):
        (tmp_path / name).write_bytes(b"a" * 600_000)  # Large enough for a task of its own.
    with subprocess.Popen(
        [sys.executable, "-m", "naql", "check", "a.slow", "b.slow", "--jobs", str(jobs)],
        cwd=tmp_path,
        env=os.environ | install_slow_reader(tmp_path / "plugin"),
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            for _ in range(jobs):
                wait_for_reader(tmp_path / "plugin")
            workers = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(signal_number)
            stderr = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert process.returncode == expected_status
    assert stderr == "naql: interrupted\n" or signal_number == signal.SIGKILL
    wait_until(lambda: all(map(has_exited, workers)))
