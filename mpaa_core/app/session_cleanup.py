"""Frees expired sessions, and returns their memory to the operating system."""

import asyncio
import gc
import time
from contextvars import Context

import streamlit as st
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.runtime import get_instance

from mpaa_core.app.allocator import release_free_memory
from mpaa_core.profanity.word_cache import clear_word_caches

_SETTLE_SECONDS = 0.5
# The sweep is repeated, since a thread that is still rating or parsing keeps its session's data alive.
_SWEEP_DELAYS_SECONDS = (_SETTLE_SECONDS, 4, 60)


class _NullClient:
    """A `SessionClient` that discards its messages."""

    client_context = None

    def write_forward_msg(self, msg: object) -> None:
        pass


class SessionCleanupMiddleware:
    """Schedules a sweep for the time at which a closed WebSocket's session expires."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._last_sweep_time = 0.0
        self._sweeps: set[asyncio.Task[None]] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self.app(scope, receive, send)
        finally:
            if scope["type"] == "websocket":
                sweep = asyncio.create_task(self._sweep_after_expiry(), context=Context())
                self._sweeps.add(sweep)
                sweep.add_done_callback(self._sweeps.discard)

    async def _sweep_after_expiry(self) -> None:
        await asyncio.sleep(st.get_option("server.disconnectedSessionTTL"))
        for delay in _SWEEP_DELAYS_SECONDS:
            await asyncio.sleep(delay)
            now = time.monotonic()
            if now - self._last_sweep_time > _SETTLE_SECONDS:  # sessions that expire together share a sweep
                self._last_sweep_time = now
                await free_expired_sessions()


async def free_expired_sessions() -> None:
    """Streamlit evicts expired sessions only when another disconnects, and its message loop references the
    last session that it served. Connecting and disconnecting an empty session releases both."""
    runtime = get_instance()
    session_id = runtime.connect_session(_NullClient(), user_info={})
    runtime.handle_backmsg(session_id, BackMsg(app_heartbeat=True))  # the reply wakes the message loop
    await asyncio.sleep(_SETTLE_SECONDS)
    runtime.disconnect_session(session_id)
    gc.collect()  # finalizes the evicted sessions, which marks their downloads for deletion
    runtime.close_session(session_id)  # deletes marked downloads
    clear_word_caches()
    gc.collect()
    release_free_memory()
