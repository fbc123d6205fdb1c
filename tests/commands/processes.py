"""Runs `mpaa` as a separate process, for the behaviour of signals, streams and resource limits."""

import subprocess
import sys

import pytest

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="requires POSIX signals and resource limits")


def start_command(*arguments, setup="", **popen_options):
    """`setup` is Python source that runs before the package is imported."""
    program = f"{setup}\nfrom mpaa_core.commands.cli import main\nraise SystemExit(main())"
    defaults = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "text": True,
    }
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program, *map(str, arguments)], **defaults | popen_options
    )


def run_command(*arguments, **options):
    """Return the exit status and standard error."""
    process = start_command(*arguments, **options)
    _, stderr = process.communicate(timeout=120)
    return process.returncode, stderr


def limit_file_size(byte_count):
    """A `setup` under which a write past `byte_count` fails part-way, as it does on a full disk."""
    return f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({byte_count}, {byte_count}))"
