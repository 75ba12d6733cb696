import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

import pytest
import urllib3

from browsing import browser, page  # noqa: F401


class Server(NamedTuple):
    url: str
    temp_directory: Path
    process: subprocess.Popen

    def send_request(self, path, json=None, timeout=120, **kwargs):
        method = "POST" if json is not None or kwargs.keys() & {"fields", "body"} else "GET"
        return urllib3.request(method, self.url + path, json=json, retries=False, timeout=timeout, **kwargs)

    def open_connection(self):
        return HTTPConnection(self.url.split("/")[2], timeout=60)

    def start_upload(self, path, fields):
        """Post the form `fields`, and return the connection without waiting for the response."""
        body, content_type = urllib3.encode_multipart_formdata(fields)
        connection = self.open_connection()
        connection.request("POST", path, body, {"Content-Type": content_type})
        return connection


@pytest.fixture(scope="session")
def start_server(tmp_path_factory):
    """Return a context manager that runs `naql serve` on a free loopback port.

    The server must exit with `expected_status`, print nothing and leave no temporary files.
    """
    pytest.importorskip("fastapi")

    @contextmanager
    def run_server_process(*arguments, temp_directory=None, variables=None, expected_status=0):
        is_directory_shared = bool(temp_directory)
        temp_directory = temp_directory or tmp_path_factory.mktemp("server")
        command = [sys.executable, "-m", "naql", "serve", "--port", "0", *map(str, arguments)]
        environment = os.environ | {"TMPDIR": str(temp_directory), "NAQL_TOKEN": ""} | (variables or {})
        with subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env=environment, process_group=0
        ) as process:
            try:
                line = process.stderr.readline()
                url = re.search(r"http://127.0.0.1:\d+/", line)
                assert url, line + process.stderr.read()
                yield Server(url[0], temp_directory, process)
            finally:
                process.send_signal(signal.SIGINT)
            assert process.stderr.read() == ""
            assert process.wait() == expected_status
        assert is_directory_shared or not any(temp_directory.iterdir())

    return run_server_process


@pytest.fixture(scope="package")
def server(start_server):
    with start_server("--jobs", "2") as server:
        yield server
