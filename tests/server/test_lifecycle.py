"""Signals, cancellation, stalled clients and the two worker queues, with real processes."""

import json
import os
import select
import signal
import stat
import zipfile
from contextlib import closing
from io import BytesIO

import psutil
import pytest

from slow_reading import has_exited, install_slow_reader, wait_for_reader, wait_until

PAIR = {"suspect": "one two three", "source": "one two four"}
SLOW_FILE = {"suspects": ("essay.slow", b"a private essay")}


@pytest.mark.parametrize(
    ("send_signal", "signal_number", "route"),
    [
        (os.kill, signal.SIGTERM, "/report"),
        (os.kill, signal.SIGHUP, "/api/check/files"),
        (os.killpg, signal.SIGINT, "/report"),  # Ctrl-C in a terminal
    ],
)
def test_signal_leaves_no_upload_or_worker(start_server, tmp_path, send_signal, signal_number, route):
    with (
        start_server(variables=install_slow_reader(tmp_path)) as server,
        closing(server.start_upload(route, SLOW_FILE)),
    ):
        wait_for_reader(tmp_path)
        workers = psutil.Process(server.process.pid).children(recursive=True)
        send_signal(server.process.pid, signal_number)
        server.process.wait(30)
    wait_until(lambda: all(map(has_exited, workers)))


def test_sigkill_leaves_private_files_that_next_start_removes(start_server, tmp_path):
    (temp_directory := tmp_path / "temp").mkdir()
    options = {"temp_directory": temp_directory, "variables": install_slow_reader(tmp_path)}
    with (
        start_server(**options, expected_status=-signal.SIGKILL) as server,
        closing(server.start_upload("/report", SLOW_FILE)),
    ):
        wait_for_reader(tmp_path)
        with start_server(**options):
            assert any(temp_directory.rglob("*.slow")), "expected a running server's upload to be kept"
        workers = psutil.Process(server.process.pid).children(recursive=True)
        server.process.kill()
        wait_until(lambda: all(map(has_exited, workers)))
    assert [stat.S_IMODE(path.stat().st_mode) for path in temp_directory.iterdir()] == [0o700]
    with start_server(**options):
        assert not any(temp_directory.iterdir())


def test_small_zip_with_large_contents_blocks_no_small_request(start_server, tmp_path):
    with zipfile.ZipFile(stream := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("essay.slow", "a " * 200_000)
    with start_server("--jobs", "1", variables=install_slow_reader(tmp_path)) as server:
        with closing(
            server.start_upload("/report", {"suspects": ("a.zip", stream.getvalue())})
        ) as connection:
            reader = wait_for_reader(tmp_path)
            assert json.loads(connection.getresponse().readline())["activity"] == "Reading"
            assert server.send_request("api/score", PAIR).status == 200
            assert not has_exited(reader)
            assert any(server.temp_directory.glob("*/content/cache"))
        # Disconnecting cancels the check, and deletes its cache with its uploads.
        wait_until(lambda: has_exited(reader) and not any(server.temp_directory.iterdir()))
        assert server.send_request("api/score", {"suspect": "a " * 150_000, "source": "a"}).status == 200


def test_slow_small_file_moves_to_large_queue(start_server, tmp_path):
    with (
        start_server("--jobs", "1", variables=install_slow_reader(tmp_path)) as server,
        closing(server.start_upload("/report", SLOW_FILE)),
    ):
        wait_for_reader(tmp_path)
        assert server.send_request("api/score", PAIR, timeout=60).status == 200


def test_stalled_and_trickling_uploads_time_out(start_server):
    with start_server("--max-queue", "1", "--upload-timeout", "0.5") as server:
        for route, chunk in (("/api/score", b""), ("/report", b" ")):
            with closing(server.open_connection()) as connection:
                headers = {"Content-Length": "100000", "Content-Type": "multipart/form-data; boundary=b"}
                connection.request(
                    "POST", route, b"--b\r\nContent-Disposition: form-data; name=a\r\n\r\n", headers
                )
                wait_until(lambda: select.select([connection.sock], [], [], 0.1)[0] or connection.send(chunk))  # noqa: B023
                response = connection.getresponse()
                assert response.status == 408
                assert "stalled" in json.load(response)["detail"]
        assert server.send_request("api/score", {}).status == 422
