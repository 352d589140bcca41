"""Limits on every connection. OpenEnv's server has none on size, and lets an open websocket idle for ever."""

import asyncio
import json
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rt_app.serve.refusal import error_message

MAX_BYTES = 2**16
MAX_READ = 2**24
"""A larger message is not even read, and ends its connection."""
GRACE = 2
"""Seconds that a refused client has to speak, so that it reads why before the connection closes."""
POLICY, TRY_LATER = 1008, 1013
_OBJECT = TypeAdapter(dict[str, Any])


class Limits(NamedTuple):
    clients: int
    idle: float
    """Seconds."""


class Guard:
    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self._app, self._limits, self._clients = app, limits, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            with suppress(OSError):  # the client has gone
                await self._admit(scope, receive, send)
        else:
            refusal = _http_refusal(Headers(scope=scope)) if scope["type"] == "http" else None
            await (refusal or self._app)(scope, receive, send)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, full = Headers(scope=scope), self._clients >= self._limits.clients
        # Browsers let any site open a websocket to loopback.
        foreign = "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host")
        if full or foreign:
            await receive()
            await send({"type": "websocket.accept"})
            cause = (
                f"the server is full, with {self._clients} clients; try again later"
                if full
                else "another site sent you"
            )
            await _tell(send, cause, "CAPACITY_REACHED" if full else "SESSION_ERROR")
            with suppress(TimeoutError):
                await asyncio.wait_for(receive(), GRACE)
            await send({"type": "websocket.close", "code": TRY_LATER if full else POLICY, "reason": cause})
            return
        self._clients += 1
        try:
            await self._app(scope, lambda: self._next_message(receive, send), send)
        finally:
            self._clients -= 1

    async def _next_message(self, receive: Receive, send: Send) -> Message:
        """Only a JSON object of modest size gets through. A refusal leaves the episode as it was."""
        while True:
            try:
                message = await asyncio.wait_for(receive(), self._limits.idle)
            except TimeoutError:
                cause = f"the episode expired after {self._limits.idle:g} idle seconds"
                await send({"type": "websocket.close", "code": POLICY, "reason": cause})
                return {"type": "websocket.disconnect", "code": POLICY}
            if message["type"] != "websocket.receive" or not (fault := _fault_in(message.get("text"))):
                return message
            await _tell(send, *fault)


def _fault_in(text: str | None) -> tuple[str, str] | None:
    if text is None:
        return "a message must be text, not binary", "INVALID_JSON"
    if len(text.encode()) > MAX_BYTES:
        return f"the message is too large: the most is {MAX_BYTES:,} bytes", "VALIDATION_ERROR"
    try:
        _OBJECT.validate_json(text)
    except ValidationError as error:
        return f"a message must be a JSON object. {error.errors()[0]['msg']}", "INVALID_JSON"
    return None


def _http_refusal(headers: Headers) -> JSONResponse | None:
    if "transfer-encoding" in headers:
        return JSONResponse({"detail": "a request must state its Content-Length"}, 411)
    if int(headers.get("content-length", 0)) > MAX_BYTES:
        return JSONResponse({"detail": f"the request is too large: the most is {MAX_BYTES:,} bytes"}, 413)
    return None


async def _tell(send: Send, cause: str, code: str) -> None:
    await send({"type": "websocket.send", "text": json.dumps(error_message(cause, code))})
