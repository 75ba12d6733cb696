"""Runs tasks in worker processes to keep the server responsive, and cancels them on client disconnect."""

import asyncio
import json
import math
import os
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

from anyio import BrokenWorkerProcess, CancelScope, CapacityLimiter, to_process, to_thread
from fastapi import HTTPException, Request, Response

from naql.errors import NaqlError
from naql.server import tasks
from naql.server.directories import create_request_directory
from naql.server.options import ServerOptions
from naql.server.redaction import redact_message

_PROGRESS_INTERVAL_SECONDS = 0.25
_HEARTBEAT_INTERVAL_SECONDS = 15
"""Proxies close a connection that is silent for a minute."""
_MAX_SMALL_REQUEST_BYTES = 200_000
_SMALL_REQUEST_TIMEOUT_SECONDS = 10
_CLIENT_CLOSED_REQUEST = 499

type ArgumentBuilder = Callable[[Path], Any]
"""Returns a task's argument, and may write its files to the request's directory. It runs in a thread."""


class WorkerPool:
    """Separate limits of `jobs` workers for small and large requests, so a long check delays no small one."""

    def __init__(self, options: ServerOptions) -> None:
        worker_count = options.jobs or os.cpu_count() or 1
        self._options = options
        self._small_limiter = CapacityLimiter(worker_count)
        self._large_limiter = CapacityLimiter(worker_count)
        self._process_limiter = CapacityLimiter(math.inf)
        """Replaces AnyIO's default limit, since the other two are acquired separately."""

    async def run_task(self, request: Request, task: tasks.Task, build_argument: ArgumentBuilder) -> Response:
        """Return the result of `task` as a JSON response. Cancel the task if the client disconnects."""
        with create_request_directory() as directory:
            future = asyncio.ensure_future(self._schedule_task(request, task, build_argument, directory))
            # The body has been consumed, so the next ASGI message can only be a disconnect.
            disconnect = asyncio.ensure_future(request.receive())
            try:
                await asyncio.wait([future, disconnect], return_when=asyncio.FIRST_COMPLETED)
                if future.done():
                    return Response(future.result(), media_type="application/json")
                return Response(None, _CLIENT_CLOSED_REQUEST)
            finally:
                disconnect.cancel()
                await _cancel_and_wait(future)

    async def stream_task(
        self, request: Request, task: tasks.Task, build_argument: ArgumentBuilder
    ) -> AsyncIterator[bytes]:
        """Yield the JSON lines that `task` appends to its progress file, followed by its result or error."""
        with (
            create_request_directory() as directory,
            (directory / tasks.PROGRESS_FILE_NAME).open("w+b") as progress_stream,
        ):
            future = asyncio.ensure_future(self._schedule_task(request, task, build_argument, directory))
            last_write_time = time.monotonic()
            try:
                while not future.done():
                    await asyncio.wait([future], timeout=_PROGRESS_INTERVAL_SECONDS)
                    lines = progress_stream.read()
                    if lines or time.monotonic() - last_write_time > _HEARTBEAT_INTERVAL_SECONDS:
                        last_write_time = time.monotonic()
                        yield lines or b"\n"
            finally:
                await _cancel_and_wait(future)
        try:
            yield future.result()
        except HTTPException as error:
            yield b"\n" + json.dumps({"detail": error.detail}).encode() + b"\n"

    async def _schedule_task(
        self, request: Request, task: tasks.Task, build_argument: ArgumentBuilder, directory: Path
    ) -> bytes:
        """Run `task` as a small request if its body is small, and start again if it proves to be large."""
        try:
            argument = await to_thread.run_sync(build_argument, directory)
            if 0 < int(request.headers.get("content-length", 0)) <= _MAX_SMALL_REQUEST_BYTES:
                with suppress(tasks.LargeJobError):
                    return await self._run_small_task(task, argument, directory)
            async with self._large_limiter:
                return await self._run_in_worker(task, argument, tasks.TaskContext(directory))
        except NaqlError as error:
            status = 413 if isinstance(error, tasks.TooLargeError) else 422
            raise HTTPException(status, redact_message(str(error), self._options)) from error
        except (BrokenWorkerProcess, MemoryError) as error:
            raise HTTPException(
                503, "the worker process failed, possibly out of memory; send a smaller request"
            ) from error
        except OSError as error:
            raise HTTPException(503, f"the server could not run the request: {error.strerror}") from error

    async def _run_small_task(self, task: tasks.Task, argument: Any, directory: Path) -> bytes:
        """Run `task` in a small slot. After a timeout, move it to a large one or raise `LargeJobError`.

        The timeout catches what no size reveals, such as the text in a compressed PDF.
        """
        context = tasks.TaskContext(directory, _MAX_SMALL_REQUEST_BYTES)
        async with AsyncExitStack() as cleanup:
            async with self._small_limiter:
                future = asyncio.ensure_future(self._run_in_worker(task, argument, context))
                cleanup.push_async_callback(_cancel_and_wait, future)
                # The start-up of a new worker does not count.
                while not future.done() and not (directory / tasks.STARTED_FILE_NAME).exists():
                    await asyncio.wait([future], timeout=_PROGRESS_INTERVAL_SECONDS)
                await asyncio.wait([future], timeout=_SMALL_REQUEST_TIMEOUT_SECONDS)
            if future.done():
                return future.result()
            if not self._large_limiter.available_tokens:
                raise tasks.LargeJobError
            async with self._large_limiter:
                return await future

    async def _run_in_worker(self, task: tasks.Task, argument: Any, context: tasks.TaskContext) -> bytes:
        arguments = os.getpid(), task, argument, context
        try:
            return await to_process.run_sync(
                tasks.run_in_worker, *arguments, cancellable=True, limiter=self._process_limiter
            )
        except KeyboardInterrupt as error:
            # A terminal sends Ctrl-C to the workers too, and they return it as their exception.
            raise HTTPException(503, "the server is stopping") from error


async def _cancel_and_wait(future: asyncio.Future[bytes]) -> None:
    """Cancel `future` and wait until its worker is dead, so that nothing writes to the deleted directory."""
    future.cancel()
    with CancelScope(shield=True):
        await asyncio.gather(future, return_exceptions=True)
