"""Removes exception messages, which may quote a script, from the server's logs."""

import logging
import threading
import traceback
from typing import Any


class RedactedLogRecord(logging.LogRecord):
    """A log record with each exception's type and traceback, but not its message."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        error = self.exc_info[1] if self.exc_info else None
        chain: list[BaseException] = []
        while error and error not in chain:
            chain.append(error)
            error = error.__cause__ or error.__context__
        if chain:
            tracebacks = (
                f"{type(e).__name__} at:\n{''.join(traceback.format_tb(e.__traceback__))}" for e in chain
            )
            self.exc_info, self.exc_text = None, "".join(tracebacks)


def log_exception(error: BaseException | None) -> None:
    logging.getLogger("mpaa_core").error("Unhandled exception in MPAA Lens", exc_info=error)


def install_log_redaction() -> None:
    """Applies to every library's loggers, and to uncaught exceptions in threads."""
    logging.setLogRecordFactory(RedactedLogRecord)
    threading.excepthook = lambda arguments: log_exception(arguments.exc_value)
