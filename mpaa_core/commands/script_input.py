"""Reads the scripts that a command names, and loads the checkpoint that rates them."""

import argparse
import getpass
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from tqdm import tqdm

from mpaa_core.commands.console import print_failure, sanitize_text
from mpaa_core.errors import LensError, PasswordNeeded
from mpaa_core.rating.checkpoint import Checkpoint, load_checkpoint
from mpaa_core.rating.hints import Hints
from mpaa_core.reading.decoding import read_file_bytes
from mpaa_core.reading.worker_pool import WorkerPool
from mpaa_core.script import Script

_WORKER_POOL = WorkerPool(max_workers=1, reuse_workers=True)


def read_script(file: str, options: argparse.Namespace, may_prompt: bool = True) -> Script:
    """With `may_prompt`, a terminal is asked for the password of an encrypted PDF."""
    return read_script_with_password(file, options, may_prompt)[0]


def read_script_with_password(
    file: str, options: argparse.Namespace, may_prompt: bool = True
) -> tuple[Script, str | None]:
    """The script, and the password that opened it."""
    try:
        return _parse_file(file, options.password), options.password
    except PasswordNeeded:
        if options.password or options.json or not (may_prompt and sys.stdin.isatty()):
            raise
    try:
        password = getpass.getpass(sanitize_text(f"Password for {file}: "))
    except EOFError:
        password = None
    return _parse_file(file, password), password


def read_all_scripts(files: list[str], options: argparse.Namespace) -> list[Script] | None:
    """Every script, or None after reporting each file that cannot be read."""
    scripts = []
    for file in files:
        try:
            scripts.append(read_script(file, options))
        except LensError as error:
            print_failure(file, error, options.json)
    return scripts if len(scripts) == len(files) else None


def start_loading_checkpoint(options: argparse.Namespace) -> Future[Checkpoint]:
    """Load in a background thread, which overlaps with parsing the first script."""
    executor = ThreadPoolExecutor(max_workers=1)
    future = executor.submit(load_checkpoint, options.checkpoint)
    executor.shutdown(wait=False)
    return future


def build_hints(options: argparse.Namespace) -> Hints:
    return Hints(tuple(options.genre), tuple(options.visual))


def _parse_file(file: str, password: str | None) -> Script:
    """Parse in the worker process. A terminal shows a progress bar while a scan is recognised."""
    with ExitStack() as stack:

        @cache
        def open_progress_bar(total_count: int) -> tqdm:
            bar = tqdm(desc="Reading a scan", total=total_count, unit="page", leave=False, disable=None)
            return stack.enter_context(bar)

        def show_progress(completed_count: int, total_count: int) -> None:
            bar = open_progress_bar(total_count)
            bar.update(completed_count - bar.n)

        return _WORKER_POOL.read_bytes(
            read_file_bytes(file), Path(file).name, password=password, on_progress=show_progress
        )
