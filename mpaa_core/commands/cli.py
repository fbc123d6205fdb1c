"""The entry point of the `mpaa` command: standard streams, interrupts and the exit status.

Every other module is imported inside `main`, so that Ctrl+C during start-up prints no traceback.
"""

import io
import os
import signal
import sys

from mpaa_core.errors import LensError, describe_os_error

_FAILURE, _INTERRUPTED = 1, 130


class _InterruptHandler:
    """Records SIGINT, because a C extension that is interrupted during import raises ImportError."""

    was_triggered = False

    def __call__(self, *_: object) -> None:
        self.was_triggered = True
        raise KeyboardInterrupt


def main(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit status. Without `arguments`, the process exits next."""
    handler = _InterruptHandler()
    previous_handler = signal.getsignal(signal.SIGINT)
    try:
        if previous_handler is signal.default_int_handler:  # a background job inherits SIG_IGN
            signal.signal(signal.SIGINT, handler)
        return _run_command(arguments)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception:
        if handler.was_triggered:
            return _INTERRUPTED
        raise
    finally:
        # An interrupt during interpreter shutdown would print a traceback from an exit handler.
        signal.signal(signal.SIGINT, signal.SIG_IGN if arguments is None else previous_handler)


def _run_command(arguments: list[str] | None) -> int:
    _configure_streams()
    from mpaa_core.commands.arguments import parse_arguments
    from mpaa_core.commands.console import flush_output, print_message

    try:
        try:
            options = parse_arguments(arguments)
            return options.load_handler()(options) or 0
        finally:
            flush_output()
    except BrokenPipeError:  # the pipe's consumer, such as `head`, has exited
        pass
    except LensError as error:
        print_message(f"mpaa: {error}")
    except OSError as error:
        print_message(f"mpaa: {error.filename or 'A file'} cannot be accessed: {describe_os_error(error)}.")
    return _FAILURE


def _configure_streams() -> None:
    """Python sets a stream to None if its descriptor was closed before the process started."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, mode))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console's encoding may lack a script's characters
