"""The server keeps a script to itself, however it is started."""

import asyncio
import logging
import signal
import socket
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect
from starlette.requests import Request

from mpaa_core.app.log_redaction import RedactedLogRecord, log_exception
from mpaa_core.app.middleware import PrivacyMiddleware
from mpaa_core.app.server import CONFIG_PATH, build_server_flags
from mpaa_core.errors import LensError
from mpaa_core.paths import APP
from mpaa_core.reading import MAX_BYTES
from tests.app.browser_driver import MPAA_APP, BrowserTab, serve_app


def test_a_link_straight_to_a_page_works_on_a_cold_streamlit_run(browser, tmp_path):
    run = ("-m", "streamlit", "run", str(APP), "--server.port={port}", "--server.headless=true")
    with serve_app(tmp_path, run) as server:
        visit = BrowserTab(browser, server, "/rule_check")
        expect(visit.page.get_by_text("No script is open yet")).to_be_visible()
        visit.click_button("Try the sample")
        expect(visit.page.locator(".lens-ruling")).to_contain_text("F-words are heard")
        assert visit.strays == []
        policy = visit.page.request.get(server.url).headers["content-security-policy"]
        assert policy.startswith("default-src 'self'")
        visit.page.close()


def test_the_settings_are_private():
    settings = tomllib.loads(CONFIG_PATH.read_text())
    assert settings["server"]["address"] == "127.0.0.1"
    assert settings["server"]["allowedHosts"] == ["localhost", "127.0.0.1"]
    assert settings["server"]["maxUploadSize"] * 2**20 == MAX_BYTES
    assert settings["logger"]["hideWelcomeMessage"] is True
    assert settings["browser"]["gatherUsageStats"] is False


def test_only_a_host_name_opens_the_server_to_a_network():
    assert "--server.address=127.0.0.1" in build_server_flags(None, True, None)
    hosted = build_server_flags(8080, False, "lens.example.edu")
    assert {"--server.address=0.0.0.0", "--server.allowedHosts=lens.example.edu"} <= set(hosted)


@pytest.mark.parametrize("host", ["0.0.0.0", "http://lens.example.edu", "lens.example.edu:80"])
def test_invalid_host_is_rejected(host):
    with pytest.raises(LensError, match="not a name"):
        build_server_flags(None, False, host)


def call_middleware(app, scope, message):
    async def receive():
        return message

    async def send(_):
        pass

    # Playwright keeps an event loop running on this thread.
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, PrivacyMiddleware(app, ["localhost"])(scope, receive, send)).result()


@pytest.mark.parametrize(
    ("origin", "is_accepted"), [(b"http://localhost:1", True), (b"http://site.invalid", False)]
)
def test_cross_origin_websocket_is_rejected(origin, is_accepted):
    reached = []

    async def app(scope, receive, send):
        reached.append(scope)

    headers = [(b"host", b"localhost:1"), (b"origin", origin)]
    call_middleware(app, {"type": "websocket", "headers": headers}, {"type": "websocket.connect"})
    assert bool(reached) == is_accepted


def test_large_upload_stays_in_memory():
    in_memory = []

    async def app(scope, receive, send):
        async with Request(scope, receive).form() as form:
            in_memory.append(form["script"].file.name is None)

    head = b'--edge\r\nContent-Disposition: form-data; name="script"; filename="a.pdf"\r\n\r\n'
    body = head + bytes(3 * 2**20) + b"\r\n--edge--\r\n"
    scope = {"type": "http", "headers": [(b"content-type", b"multipart/form-data; boundary=edge")]}
    call_middleware(app, scope, {"type": "http.request", "body": body})
    assert in_memory == [True]


def test_exception_is_logged_without_its_message(caplog, monkeypatch):
    monkeypatch.setattr(logging, "_logRecordFactory", RedactedLogRecord)
    line = "the twist is that he was the lighthouse"
    with pytest.raises(KeyError) as raised:
        {}[line]
    log_exception(raised.value)
    assert "KeyError" in caplog.text
    assert "test_server.py" in caplog.text
    assert "lighthouse" not in caplog.text


def test_a_port_out_of_range_is_refused():
    with pytest.raises(LensError, match="not a port"):
        build_server_flags(99999, False, None)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl+C to one process")
def test_ctrl_c_stops_the_app_quietly(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        command = [sys.executable, "-c", MPAA_APP.format(port=probe.getsockname()[1])]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as app:
        assert b"Ctrl+C" in app.stdout.readline()
        app.send_signal(signal.SIGINT)
        assert (app.communicate(timeout=30)[1], app.returncode) == (b"", 0)
