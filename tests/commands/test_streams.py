"""Unwritable streams and interrupts end a command with an exit status, never with a traceback."""

import os
from pathlib import Path

import pytest

from tests.commands.processes import posix_only, run_command
from tests.golden.interface import OLD_DRAFT

pytestmark = posix_only

INTERRUPT_ON_IMPORT = """
import signal, sys

def interrupt_on_import(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt as interrupt:
            raise {exception} from interrupt

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(interrupt_on_import)
"""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="requires /dev/full")
@pytest.mark.parametrize("arguments", [["read", OLD_DRAFT], ["rate", "--csv", OLD_DRAFT], ["--help"]])
def test_full_standard_output_is_reported_in_one_line(arguments):
    with Path("/dev/full").open("w") as full_device:
        status, stderr = run_command(
            *arguments, stdout=full_device, env=os.environ | {"PYTHONUNBUFFERED": ""}
        )
    assert (status, stderr) == (1, "mpaa: Standard output cannot be written: no space left on device.\n")


def test_closed_standard_streams_are_reported_in_one_line():
    status, stderr = run_command("read", OLD_DRAFT, preexec_fn=lambda: (os.close(0), os.close(1)))
    assert (status, stderr) == (1, "mpaa: Standard output cannot be written: it is closed.\n")


def test_closed_pipe_ends_the_command_silently():
    read_end, write_end = os.pipe()
    os.close(read_end)
    result = run_command("read", OLD_DRAFT, stdout=write_end)
    os.close(write_end)
    assert result == (1, "")


@pytest.mark.parametrize(
    ("module", "exception"), [("numpy", "KeyboardInterrupt"), ("onnxruntime", "ImportError")]
)
def test_interrupt_during_imports_exits_silently(module, exception):
    setup = INTERRUPT_ON_IMPORT.format(module=module, exception=exception)
    assert run_command("rate", OLD_DRAFT, setup=setup) == (130, "")
