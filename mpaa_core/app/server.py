"""Starts the app's server. Its settings are in the `.streamlit` directory beside app.py."""

import runpy
import signal
import sys
import tomllib

from mpaa_core.app.allocator import use_single_arena
from mpaa_core.app.storage.encryption import get_secret_path, load_secret
from mpaa_core.errors import LensError
from mpaa_core.paths import APP

CONFIG_PATH = APP.parent / ".streamlit" / "config.toml"

_ALL_INTERFACES = "0.0.0.0"


def launch_server(port: int | None, open_browser: bool, host: str | None = None) -> None:
    """Serve the app until interrupted: on loopback, or on all interfaces under the name `host`."""
    sys.argv = ["streamlit", "run", str(APP), *build_server_flags(port, open_browser, host)]
    # Ctrl+C is the normal exit. Streamlit's default prints "Aborted!" and exits with status 1.
    signal.signal(signal.SIGINT, lambda *_: sys.exit(0))
    load_secret(get_secret_path())  # fails here with a message, and not inside Streamlit
    use_single_arena()  # Streamlit starts a few threads before it reads app.py
    runpy.run_module("streamlit", run_name="__main__")


def build_server_flags(port: int | None, open_browser: bool, host: str | None) -> list[str]:
    # Flags override any STREAMLIT_* environment variables that were set for another app.
    settings = tomllib.loads(CONFIG_PATH.read_text("utf-8"))
    address, allowed_hosts = settings["server"]["address"], settings["server"]["allowedHosts"]
    flags = [
        f"--server.headless={not open_browser}",
        "--browser.gatherUsageStats=False",
        f"--logger.level={settings['logger']['level']}",
    ]
    if port is not None:
        if not 0 < port < 2**16:
            raise LensError(f"{port} is not a port. Give a number from 1 to 65535, such as 8501.")
        flags.append(f"--server.port={port}")
    if host is not None:
        if host in ("", _ALL_INTERFACES) or "/" in host or ":" in host:
            raise LensError(
                f"{host!r} is not a name that writers can reach. Give the name or number that they will type"
                " into their browsers, with no port, such as lens.example.edu."
            )
        address, allowed_hosts = _ALL_INTERFACES, [*allowed_hosts, host]
        flags.append(f"--browser.serverAddress={host}")
    return [
        *flags,
        f"--server.address={address}",
        *(f"--server.allowedHosts={name}" for name in allowed_hosts),
    ]
