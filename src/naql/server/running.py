"""Runs the HTTP server until a signal stops it."""

import asyncio
import signal
import socket
import sys
from types import FrameType
from typing import override

import uvicorn
from starlette.types import ASGIApp

_GRACE_PERIOD_SECONDS = 1
_SHUTDOWN_TIMEOUT_SECONDS = 10


class HttpServer(uvicorn.Server):
    """Stops on SIGINT, SIGTERM and SIGHUP alike, after each request has killed its worker and cleaned up."""

    def __init__(self, app: ASGIApp) -> None:
        super().__init__(
            uvicorn.Config(
                app, log_level="warning", ws="none", timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_SECONDS
            )
        )

    def install_signal_handlers(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self.handle_exit)
        # Under nohup, SIGHUP stays ignored.
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(signal.SIGHUP, self.handle_exit)

    @override
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # The base class would skip the cleanup on a second Ctrl-C, and raise the signal again at exit.
        self.should_exit = True

    @override
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().call_later(_GRACE_PERIOD_SECONDS, self._abort_connections)
        await super().shutdown(sockets)

    def _abort_connections(self) -> None:
        """End each request as if its client had disconnected. Cancelling it would log a traceback."""
        for connection in list(self.server_state.connections):
            connection.transport.abort()
