"""Blocks the outbound requests and temporary files that Streamlit’s settings still allow."""

import sys
from collections.abc import Sequence
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

# Makes the browser block requests to other hosts, from any page or library.
_CONTENT_SECURITY_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'"


class PrivacyMiddleware:
    """ASGI middleware. `hosts` are the names by which the server may be reached."""

    def __init__(self, app: ASGIApp, hosts: Sequence[str]) -> None:
        self.app = app
        self.hosts = hosts
        # An upload over 1 MB would pass through a temporary file. Streamlit's own limit still bounds it.
        MultiPartParser.spool_max_size = sys.maxsize

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Content-Security-Policy", _CONTENT_SECURITY_POLICY)
            await send(message)

        if scope["type"] == "websocket" and self._is_cross_origin(Headers(scope=scope)):
            # Streamlit rejects it too, but only after it queries a public service for its external IP.
            await WebSocketClose()(scope, receive, send)
        else:
            await self.app(scope, receive, send_with_policy)

    def _is_cross_origin(self, headers: Headers) -> bool:
        origin = urlsplit(headers.get("origin", ""))
        return origin.netloc != headers.get("host") and origin.hostname not in self.hosts
