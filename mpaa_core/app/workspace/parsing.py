"""Parses one upload in a worker process, from a thread that outlives the script run that started it."""

from concurrent.futures import CancelledError, Future
from threading import Thread

from mpaa_core.app.workspace.drafts import Upload
from mpaa_core.reading import read_text
from mpaa_core.reading.worker_pool import WorkerPool
from mpaa_core.script import Script

WORKER_POOL = WorkerPool()


class ParseJob:
    """`progress` is a status message and the fraction completed."""

    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.progress = "Reading your script…", 0.0
        self.future: Future[Script] = Future()
        self._is_cancelled = False
        Thread(target=self._parse_upload, daemon=True).start()

    def cancel(self) -> None:
        """Text recognition stops after its current page."""
        self._is_cancelled = True

    def _parse_upload(self) -> None:
        content, name, password = self.upload.content, self.upload.name, self.upload.password
        try:
            if isinstance(content, str):
                script = read_text(content)
            else:
                script = WORKER_POOL.read_bytes(
                    content, name, password=password, on_progress=self._set_progress
                )
            self.future.set_result(script)
        except Exception as error:
            self.future.set_exception(error)

    def _set_progress(self, completed_pages: int, page_count: int) -> None:
        if self._is_cancelled:
            raise CancelledError
        status = f"Recognising page {min(completed_pages + 1, page_count):,} of {page_count:,}…"
        self.progress = status, completed_pages / page_count
