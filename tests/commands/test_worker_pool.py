"""Parsing in worker processes: limits, progress, cancellation and cleanup."""

import os
import signal
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from mpaa_core import PasswordNeeded, UnreadableScript, read_bytes
from mpaa_core.reading.worker_pool import Limits, WorkerPool
from tests.commands.processes import posix_only, run_command, start_command
from tests.golden.interface import OLD_DRAFT
from tests.reading.factories import build_pdf
from tests.reading.test_pdf import SCENE


def make_heavy_pdf(megabytes=100):
    """A small PDF whose one page inflates to `megabytes` of line drawing.

    The stream is also hex-encoded, so the PDF reader's own size check cannot measure it.
    """
    stream = zlib.compress(SCENE.encode("cp1252") + b"\n" + b"0 0 m 1 1 l S\n" * (megabytes * 2**20 // 14))
    stream = stream.hex().encode()
    page = b"<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>/Contents 4 0 R/MediaBox[0 0 612 792]>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count 1/Kids[5 0 R]>>",
        b"<</Type/Font/Subtype/Type1/BaseFont/Courier>>",
        b"<</Length %d/Filter[/ASCIIHexDecode/FlateDecode]>>stream\n%s\nendstream" % (len(stream), stream),
        page,
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % numbered for numbered in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF"


def get_process_id(_report_progress):
    return os.getpid()


def spin_cpu(seconds_per_step, step_count, report_progress):
    for step in range(step_count):
        deadline = time.process_time() + seconds_per_step
        while time.process_time() < deadline:
            pass
        report_progress(step + 1, step_count)
    return "finished"


def block_after_report(report_progress):
    report_progress(os.getpid(), 1)
    time.sleep(600)


def allocate_memory(is_ocr, report_progress):
    if is_ocr:
        report_progress(0, 1)
    content = b"x" * 200 * 2**20
    time.sleep(0.3 if is_ocr else 600)
    return len(content)


def exit_abruptly(_report_progress):
    os._exit(1)


def wait_until(condition, timeout=30):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture(scope="module")
def pool():
    limits = Limits(cpu_seconds=0.5, memory_bytes=150 * 2**20)
    with closing(WorkerPool(reuse_workers=True, limits=limits)) as pool:
        yield pool


def test_results_and_errors_match_in_process_parsing(pool):
    locked_pdf = build_pdf(SCENE, password="tide")
    assert pool.read_bytes(locked_pdf, "a.pdf", password="tide") == read_bytes(build_pdf(SCENE), "a.pdf")
    with pytest.raises(PasswordNeeded, match="locked"):
        pool.read_bytes(locked_pdf, "a.pdf")


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ((spin_cpu, 600, 1), "0.5 seconds"),
        ((allocate_memory, False), "150 MB"),
        ((exit_abruptly,), "stopped"),
    ],
)
def test_failed_worker_is_killed_and_replaced(pool, task, message):
    process_id = pool.run_task(get_process_id)
    with pytest.raises(UnreadableScript, match=message):
        pool.run_task(*task)
    assert not psutil.pid_exists(process_id)
    assert pool.read_bytes(build_pdf(SCENE), "a.pdf").scenes


def test_progress_is_relayed_restarts_the_time_limit_and_raises_the_memory_limit(pool):
    reports = []
    assert pool.run_task(spin_cpu, 0.15, 6, on_progress=lambda *report: reports.append(report)) == "finished"
    assert reports == [(step, 6) for step in range(1, 7)]
    assert pool.run_task(allocate_memory, True) == 200 * 2**20


def test_exception_from_the_progress_callback_cancels_the_task(pool):
    def raise_interrupt(process_id, _):
        raise KeyboardInterrupt(process_id)

    with pytest.raises(KeyboardInterrupt) as raised:
        pool.run_task(block_after_report, on_progress=raise_interrupt)
    assert not psutil.pid_exists(raised.value.args[0])


def test_blocked_worker_times_out_without_delaying_other_callers():
    reports = []
    with closing(WorkerPool(limits=Limits(wall_seconds=4))) as pool, ThreadPoolExecutor() as threads:
        blocked = threads.submit(pool.run_task, block_after_report, on_progress=lambda *_: reports.append(1))
        wait_until(lambda: reports)
        assert pool.read_bytes(build_pdf(SCENE), "a.pdf").scenes
        assert not blocked.done()
        with pytest.raises(UnreadableScript, match="4 seconds"):
            blocked.result()


def test_workers_are_single_use_by_default():
    with closing(WorkerPool()) as pool:
        assert not psutil.pid_exists(pool.run_task(get_process_id))


def test_command_rejects_a_heavy_pdf_and_continues(run_json, tmp_path):
    (tmp_path / "a.pdf").write_bytes(make_heavy_pdf())
    (tmp_path / "b.pdf").write_bytes(build_pdf(SCENE))
    heavy, ordinary = run_json("read", tmp_path, status=1)
    assert "limit of 450 MB of memory" in heavy["error"]
    assert ordinary["scenes"]


def test_worker_imports_nothing_from_the_working_directory(tmp_path):
    for module in ("random", "loky", "multiprocessing"):
        Path(tmp_path, f"{module}.py").write_text("raise SystemExit('imported')")
    assert run_command("read", OLD_DRAFT, cwd=tmp_path) == (0, "")


@posix_only
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGKILL"])
def test_no_process_outlives_the_command(signal_name, tmp_path):
    (tmp_path / "a.pdf").write_bytes(make_heavy_pdf(10))
    setup = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = start_command("read", *[tmp_path] * 50, setup=setup, start_new_session=True)
    parent = psutil.Process(command.pid)
    # The worker is the third child, after two resource trackers. It is still importing when signalled.
    children = wait_until(lambda: len(found := parent.children()) >= 3 and found)
    if signal_name == "SIGINT":
        os.killpg(command.pid, signal.SIGINT)  # as a terminal does
        assert (command.communicate(timeout=60)[1], command.returncode) == ("", 130)
    else:
        command.kill()
        command.communicate(timeout=60)
    wait_until(lambda: not any(map(is_running, children)))
