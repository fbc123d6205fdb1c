"""Parses files in worker processes, so that a file that exhausts time or memory affects no other work.

Each worker is a loky executor with one process, because killing a process breaks its whole executor. The
caller's thread enforces the limits by polling, since Windows and macOS cannot cap a process's memory.
"""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from multiprocessing import Pipe, resource_tracker
from pathlib import Path
from threading import BoundedSemaphore, Lock, Thread
from typing import Any

import psutil
from loky import ProcessPoolExecutor

from mpaa_core.errors import UnreadableScript
from mpaa_core.reading import read_bytes
from mpaa_core.reading.format_detection import ProgressCallback
from mpaa_core.script import Script

_POLL_INTERVAL_SECONDS = 0.02
_IDLE_WORKER_COUNT = 2  # so that a file that arrives during a slow one also finds a ready process
_MEGABYTE = 2**20
# Below the 300 MB of growth at which loky would restart the process by itself.
_MAX_REUSABLE_MEMORY_BYTES = 250 * _MEGABYTE
_REMEDY = "Export the script again without drawings or images, as a PDF, Final Draft or Fountain file."

_spawn_lock = Lock()
_progress_connection: Any = None  # set in worker processes only


@dataclass(frozen=True)
class Limits:
    """The time limits restart at each progress report.

    `cpu_seconds` is unaffected by other load on the machine, and `wall_seconds` catches a blocked worker.
    Memory is resident memory. `ocr_memory_bytes` applies from the first progress report.
    """

    cpu_seconds: float = 30
    wall_seconds: float = 300
    memory_bytes: int = 450 * _MEGABYTE
    ocr_memory_bytes: int = 1500 * _MEGABYTE


class WorkerPool:
    """Thread-safe. Up to `max_workers` files are parsed at once, and further callers wait.

    Without `reuse_workers`, each process parses one file and is replaced, so no text outlives the call.
    """

    def __init__(
        self, max_workers: int = 4, reuse_workers: bool = False, limits: Limits | None = None
    ) -> None:
        self._slots, self._lock = BoundedSemaphore(max_workers), Lock()
        self._reuse_workers, self._limits = reuse_workers, limits or Limits()
        self._idle_workers: list[_Worker] = []

    def start_idle_worker(self) -> None:
        """Start processes ahead of the next files, without waiting for them to be ready."""
        with self._lock:
            while len(self._idle_workers) < _IDLE_WORKER_COUNT:
                self._idle_workers.append(_Worker())

    def read_bytes(
        self,
        data: bytes,
        name: str,
        *,
        password: str | None = None,
        on_progress: ProgressCallback | None = None,
    ) -> Script:
        """As `reading.read_bytes`, but raises `UnreadableScript` once a limit is exceeded.

        `on_progress` runs in the calling thread. An exception that it raises kills the worker and propagates.
        """
        return self.run_task(_parse_bytes, data, name, password, on_progress=on_progress)

    def run_task(
        self, task: Callable[..., Any], *arguments: Any, on_progress: ProgressCallback | None = None
    ) -> Any:
        """Return `task(*arguments, report_progress)`, called in a worker under the limits."""
        with self._slots:
            worker = self._acquire_worker()
            try:
                return worker.run_task(task, arguments, self._limits, on_progress)
            finally:
                self._release_worker(worker)

    def close(self) -> None:
        """Stop the idle workers. The pool stays usable."""
        with self._lock:
            workers, self._idle_workers = self._idle_workers, []
        for worker in workers:
            worker.kill_process()

    def _acquire_worker(self) -> "_Worker":
        with self._lock:
            while self._idle_workers:
                worker = self._idle_workers.pop(0)
                if not worker.has_exited():
                    return worker
                worker.kill_process()
        return _Worker()

    def _release_worker(self, worker: "_Worker") -> None:
        if self._reuse_workers and worker.is_reusable():
            with self._lock:
                self._idle_workers.append(worker)
            return
        worker.kill_process()
        if not self._reuse_workers:
            self.start_idle_worker()  # only now, so that its start-up competes with no parse


class _Worker:
    """The parent's handle on one worker process."""

    def __init__(self) -> None:
        self._connection, worker_connection = Pipe()
        with _spawn_lock, _exclude_working_directory_from_imports():
            self._executor = ProcessPoolExecutor(
                max_workers=1, initializer=_initialize_worker, initargs=(worker_connection,)
            )
            with _block_interrupts():
                self._process_id: Future[int] = self._executor.submit(os.getpid)
        # Windows duplicates the handle only once the child has started.
        self._process_id.add_done_callback(lambda _: worker_connection.close())
        self._is_busy = False

    def run_task(
        self,
        task: Callable[..., Any],
        arguments: tuple[Any, ...],
        limits: Limits,
        on_progress: ProgressCallback | None,
    ) -> Any:
        self._is_busy = True
        try:
            process = psutil.Process(self._process_id.result(limits.wall_seconds))
            future = self._executor.submit(task, *arguments, _report_progress)
            self._monitor_task(future, process, limits, on_progress)
            self._is_busy = False
            return future.result()
        except (BrokenExecutor, psutil.NoSuchProcess, MemoryError) as error:
            self._is_busy = True
            raise UnreadableScript(
                f"Reading this file stopped unexpectedly: it is damaged, or needs too much memory. {_REMEDY}"
            ) from error

    def _monitor_task(
        self,
        future: Future[Any],
        process: psutil.Process,
        limits: Limits,
        on_progress: ProgressCallback | None,
    ) -> None:
        """Relay progress reports until `future` is done, or raise once a limit is exceeded."""
        memory_limit, cpu_start, wall_start = limits.memory_bytes, _get_cpu_seconds(process), time.monotonic()
        while True:
            is_done = bool(wait([future], _POLL_INTERVAL_SECONDS).done)
            for report in self._receive_reports():
                if on_progress:
                    on_progress(*report)
                memory_limit = limits.ocr_memory_bytes
                cpu_start, wall_start = _get_cpu_seconds(process), time.monotonic()
            if is_done:
                return
            if process.memory_info().rss > memory_limit:
                raise _make_limit_error(f"{memory_limit // _MEGABYTE:,} MB of memory")
            if _get_cpu_seconds(process) - cpu_start > limits.cpu_seconds:
                raise _make_limit_error(f"{limits.cpu_seconds:g} seconds")
            if time.monotonic() - wall_start > limits.wall_seconds:
                raise _make_limit_error(f"{limits.wall_seconds:g} seconds")

    def _receive_reports(self) -> list[tuple[int, int]]:
        reports = []
        with suppress(EOFError, OSError):  # the process has exited, which its future reports
            while self._connection.poll():
                reports.append(self._connection.recv())
        return reports

    def has_exited(self) -> bool:
        if not self._process_id.done():
            return False
        try:
            return psutil.Process(self._process_id.result()).status() == psutil.STATUS_ZOMBIE
        except (BrokenExecutor, psutil.NoSuchProcess):
            return True

    def is_reusable(self) -> bool:
        if self._is_busy:
            return False
        try:
            return psutil.Process(self._process_id.result()).memory_info().rss < _MAX_REUSABLE_MEMORY_BYTES
        except psutil.NoSuchProcess:
            return False

    def kill_process(self) -> None:
        self._executor.shutdown(kill_workers=True)
        self._connection.close()


def _get_cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def _make_limit_error(limit: str) -> UnreadableScript:
    return UnreadableScript(f"Reading this file takes more than the limit of {limit}. {_REMEDY}")


@contextmanager
def _exclude_working_directory_from_imports() -> Iterator[None]:
    """loky starts Python with -m and -c, which would import a `random.py` that lies beside the scripts."""
    previous_value = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if previous_value is None:
            del os.environ["PYTHONSAFEPATH"]
        else:
            os.environ["PYTHONSAFEPATH"] = previous_value


@contextmanager
def _block_interrupts() -> Iterator[None]:
    """A child inherits the signal mask, so Ctrl+C cannot make it print a traceback while it starts."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # its first start would unblock the signal
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


# The functions below run in a worker process.


def _initialize_worker(connection: Any) -> None:
    global _progress_connection
    _progress_connection = connection
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A crashing library's output could quote the script.
    null_device = os.open(os.devnull, os.O_WRONLY)
    for descriptor in (1, 2):
        os.dup2(null_device, descriptor)
    # If several workers together exhaust a container's memory, Linux must kill one of them, not the server.
    with suppress(OSError):
        if sys.platform == "linux":
            Path("/proc/self/oom_score_adj").write_text("1000")
    Thread(target=_exit_with_parent, args=(connection,), daemon=True).start()
    import_module("mpaa_core.reading.scans.scanned_pdf")


def _exit_with_parent(connection: Any) -> None:
    """The parent never sends, so `recv` returns only when its end closes, even after SIGKILL."""
    with suppress(EOFError, OSError):
        connection.recv()
    os._exit(1)


def _report_progress(completed_count: int, total_count: int) -> None:
    _progress_connection.send((completed_count, total_count))


def _parse_bytes(data: bytes, name: str, password: str | None, report_progress: ProgressCallback) -> Script:
    return read_bytes(data, name, password=password, on_progress=report_progress)
