"""Validates a request's host, origin, token and size, and the queue length, and limits its upload time."""

import asyncio
import time
from base64 import b64decode
from hmac import compare_digest
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from naql.readers.limits import MEGABYTE
from naql.server.options import ServerOptions, is_ip_address, is_loopback
from naql.server.upload_page import render_error_page

_MIN_UPLOAD_BYTES_PER_SECOND = 5000
_SECURITY_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
]


class GuardMiddleware:
    """ASGI middleware that rejects requests that `options` disallow, and adds security headers."""

    def __init__(self, app: ASGIApp, options: ServerOptions) -> None:
        self._app, self._options = app, options
        self._active_request_ids: set[int] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        is_post, headers = scope["method"] == "POST", Headers(scope=scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SECURITY_HEADERS]
            elif not message.get("more_body"):
                # Release the queue slot first, because the client may send its next request immediately.
                self._active_request_ids.discard(id(scope))
            await send(message)

        try:
            self._check_request(headers, is_post)
        except HTTPException as error:
            return await _build_error_response(error, headers)(scope, receive, send_with_headers)
        if is_post:
            self._active_request_ids.add(id(scope))
        try:
            await self._app(scope, self._limit_body(receive), send_with_headers)
        finally:
            self._active_request_ids.discard(id(scope))

    def _limit_body(self, receive: Receive) -> Receive:
        """Wrap `receive` so that it raises if the body is too large, stalls, or arrives too slowly."""
        timeout = remaining_seconds = self._options.upload_timeout_seconds
        received_bytes, is_complete = 0, False

        async def receive_within_limits() -> Message:
            nonlocal remaining_seconds, received_bytes, is_complete
            if is_complete:
                return await receive()
            start_time = time.monotonic()
            try:
                message = await asyncio.wait_for(receive(), remaining_seconds)
            except TimeoutError as error:
                detail = f"the upload stalled for {timeout:g} seconds, or is too slow; send it again"
                raise HTTPException(408, detail, {"Connection": "close"}) from error
            byte_count, is_complete = len(message.get("body", b"")), not message.get("more_body")
            # Data extends the deadline in proportion to its size, so a byte now and then does not suffice.
            remaining_seconds += byte_count / _MIN_UPLOAD_BYTES_PER_SECOND - (time.monotonic() - start_time)
            remaining_seconds = min(remaining_seconds, timeout)
            received_bytes += byte_count
            self._check_size(received_bytes)
            return message

        return receive_within_limits

    def _check_request(self, headers: Headers, is_post: bool) -> None:
        host = headers.get("host", "").lower()
        if not self._is_allowed_host(host):
            raise HTTPException(
                403, "the Host header is not allowed; start the server with --allow-host NAME"
            )
        if "origin" in headers and headers["origin"].lower() not in (f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "cross-origin requests are not allowed; Origin must match Host")
        token = self._options.token
        if token and not compare_digest(_parse_token(headers.get("authorization", "")), token.encode()):
            detail = "send the token as `Authorization: Bearer TOKEN`, or as the password in a browser"
            raise HTTPException(401, detail, {"WWW-Authenticate": 'Basic realm="naql", charset="UTF-8"'})
        self._check_size(int(headers.get("content-length", 0)))
        if is_post and len(self._active_request_ids) >= self._options.max_queue:
            raise HTTPException(429, "the request queue is full; retry later", {"Retry-After": "5"})

    def _is_allowed_host(self, host: str) -> bool:
        """Return whether the Host header `host` names this server. This prevents DNS rebinding."""
        try:
            hostname = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        return (
            is_loopback(hostname)
            or hostname in self._options.allowed_hosts
            or (bool(self._options.token) and is_ip_address(hostname))
        )

    def _check_size(self, byte_count: int) -> None:
        if byte_count > (limit := self._options.max_upload_bytes):
            raise HTTPException(
                413, f"the request body exceeds the limit of {limit / MEGABYTE:g} MB; send a smaller request"
            )


def _build_error_response(error: HTTPException, request_headers: Headers) -> Response:
    """Return `error` as a page if a browser navigated here, and otherwise as JSON."""
    if request_headers.get("accept", "").startswith("text/html"):
        page = render_error_page(error.status_code, error.detail)
        return HTMLResponse(page, error.status_code, error.headers)
    return JSONResponse({"detail": error.detail}, error.status_code, error.headers)


def _parse_token(authorization: str) -> bytes:
    """Return the bearer token or the Basic password in the `authorization` header, or b"" if malformed."""
    scheme, _, credentials = authorization.partition(" ")
    if scheme.lower() == "bearer":
        return credentials.strip().encode("latin-1")
    try:
        return b64decode(credentials).partition(b":")[2]
    except ValueError:
        return b""
