"""Times rating beside the thesis's encoder, then each feature through the command and through Python.

python -m benchmarks.speed SCRIPT.pdf...
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from mpaa_core import Rater, Script, rate, read_file
from mpaa_core.drafts.comparison import compare_drafts
from mpaa_core.drafts.content_log import build_content_log
from mpaa_core.drafts.plan import find_cuts
from mpaa_core.drafts.revision import Revision, insert_lines_below
from mpaa_core.rating.scale import Rating
from mpaa_core.writing.fountain import write_fountain

THESIS_ENCODER = "distilbert/distilbert-base-uncased"
THESIS_CHUNK_TOKENS = 80
SIZES = ("scene", "feature", "tenfold")
BATCH_SIZES = {"scene": 50, "feature": 5, "tenfold": 1}  # scripts per directory
TARGET: Rating = "PG"  # low enough that most features need cuts
FEATURES = ("read", "rate", "edit", "compare", "cuts", "report", "log", "memo", "notes", "folder")

_MAX_RUNS = 5
_TIME_BUDGET_SECONDS = 3

Clock = Callable[[], float]


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float | None = None

    def __str__(self) -> str:
        return f"{self.seconds:7.3f} s" + (f"{self.megabytes:5.0f} MB" if self.megabytes else " " * 8)


@dataclass(frozen=True)
class InputFiles:
    """A script at one size, a later draft of it, and a directory of copies."""

    first: Path
    second: Path
    batch_directory: Path


def get_cpu_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def time_median(clock: Clock, work: Callable[[], object], max_runs: int = _MAX_RUNS) -> Timing:
    """Return the median time of up to `max_runs` calls of `work` that start within the time budget."""
    times: list[float] = []
    while len(times) < max_runs and sum(times) < _TIME_BUDGET_SECONDS:
        start = clock()
        work()
        times.append(clock() - start)
    return Timing(statistics.median(times))


def time_command(clock: Clock, *arguments: str | Path) -> Timing:
    """Time a whole `mpaa` process, and measure its peak memory."""
    peaks = []

    def run() -> None:
        command = [Path(sys.executable).with_name("mpaa"), *arguments]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"mpaa {arguments[0]} exited with status {os.waitstatus_to_exitcode(status)}.")
        peaks.append(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))

    return Timing(time_median(clock, run).seconds, max(peaks))


def time_thesis(clock: Clock, script: Script) -> Timing:
    """Time only the thesis's encoder: DistilBERT in fp32 on torch, over 80-token chunks of `script`."""
    import torch
    from transformers import AutoModel, AutoTokenizer, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    text = " ".join(t for s in script.scenes for t in (s.heading or "", *(e.text for e in s.elements)))
    encoder = AutoModel.from_pretrained(THESIS_ENCODER)
    chunks = AutoTokenizer.from_pretrained(THESIS_ENCODER)(
        text,
        max_length=THESIS_CHUNK_TOKENS,
        truncation=True,
        padding=True,
        return_overflowing_tokens=True,
        return_tensors="pt",
    )
    batches = list(zip(chunks["input_ids"].split(16), chunks["attention_mask"].split(16), strict=True))
    with torch.inference_mode():
        encoder(*batches[0])
        return time_median(clock, lambda: [encoder(*batch) for batch in batches])


def repeat_tenfold(script: Script) -> Script:
    """Repeat `script` ten times, rotating each copy's words so that no passage hits the cache."""

    def rotate_words(text: str, offset: int) -> str:
        words = text.split()
        offset %= len(words) or 1
        return " ".join(words[offset:] + words[:offset])

    scenes = (
        replace(
            scene,
            elements=tuple(
                replace(e, text=rotate_words(e.text, offset)) if e.kind in ("action", "dialogue") else e
                for e in scene.elements
            ),
        )
        for offset in range(10)
        for scene in script.scenes
    )
    return replace(script, scenes=tuple(scenes))


def resize_script(script: Script, size: str) -> Script:
    if size == "scene":
        return replace(script, scenes=(max(script.scenes, key=lambda scene: len(scene.elements)),))
    return repeat_tenfold(script) if size == "tenfold" else script


def add_speech(script: Script, scenes: range | list[int], speech: str) -> Revision:
    revision = Revision(script)
    return revision.apply_step(
        {scene: insert_lines_below(revision.get_lines(scene), 0, speech, "GUARD") for scene in scenes}
    )


def write_files(script: Script, size: str, directory: Path) -> InputFiles:
    """Write the inputs as Fountain, so sizes differ only in length. The second draft edits every 5th
    scene."""
    script = resize_script(script, size)
    files = InputFiles(directory / f"{size}.fountain", directory / f"{size}-2.fountain", directory / size)
    text = write_fountain(Revision(script))
    files.first.write_text(text, "utf-8")
    later = add_speech(script, range(0, len(script.scenes), 5), "Drop the damn gun.")
    files.second.write_text(write_fountain(later), "utf-8")
    files.batch_directory.mkdir()
    for copy in range(BATCH_SIZES[size]):
        (files.batch_directory / f"{copy}.fountain").write_text(text, "utf-8")
    return files


def time_commands(clock: Clock, files: InputFiles) -> dict[str, Timing]:
    """Time each command as a cold process, which includes parsing and rating."""
    mpaa = partial(time_command, clock)

    def get_output_flags(name: str) -> tuple[str | Path, ...]:
        return "--force", "-o", files.first.with_name(name)

    return {
        "read": mpaa("read", files.first),
        "rate": mpaa("rate", files.first),
        "compare": mpaa("compare", files.first, files.second),
        "cuts": mpaa("cuts", files.first, "--target", TARGET, *get_output_flags("cut.fountain")),
        "report": mpaa("report", files.first, *get_output_flags("report.html")),
        **{
            feature: mpaa("notes", files.first, "--target", TARGET, *get_output_flags(name))
            for feature, name in (("log", "log.csv"), ("memo", "memo.html"), ("notes", "notes.fountain"))
        },
        "folder": mpaa("rate", files.batch_directory, "--csv"),
    }


def time_python_calls(clock: Clock, files: InputFiles) -> dict[str, Timing]:
    """Time each feature with the model loaded.

    Features that start from a rated script run once, because a second run would hit the passage cache.
    """
    from mpaa_core.figures.documents.content_log import render_log_csv
    from mpaa_core.figures.documents.memo import render_memo
    from mpaa_core.figures.documents.report import render_report
    from mpaa_core.writing.annotation import export_notes, list_notes

    script, second, rater = read_file(files.first), read_file(files.second), Rater()
    rated = rater.rate(script)
    once = partial(time_median, clock, max_runs=1)
    middle = [len(script.scenes) // 2]
    timings = {
        "read": time_median(clock, lambda: read_file(files.first)),
        "rate": time_median(clock, lambda: rate(script)),
        "edit": once(lambda: rater.rate(add_speech(script, middle, "Nobody move.").script)),
        "compare": once(lambda: compare_drafts(rater, rated, rater.rate(second))),
        "cuts": once(lambda: find_cuts(rater, rated, TARGET)),
        "report": once(lambda: render_report([(files.first.name, rated)], rater, TARGET)),
        "folder": time_median(clock, lambda: [rate(file).rating for file in files.batch_directory.iterdir()]),
    }
    plan = find_cuts(rater, rated, TARGET)
    build_log = partial(build_content_log, rated, TARGET, plan=plan)
    log, source = build_log(), files.first.read_bytes()
    return timings | {
        "log": once(lambda: render_log_csv(build_log())),
        "memo": once(lambda: render_memo(files.first.name, log, plan, rater)),
        "notes": once(lambda: export_notes(Revision(script), source, list_notes(log))),
    }


def print_table(interface: str, by_size: dict[str, dict[str, Timing]]) -> None:
    print(f"\n{interface:10}" + "".join(f"{size:>9}{'':10}" for size in by_size))
    for feature in FEATURES:
        row = {size: timings[feature] for size, timings in by_size.items() if feature in timings}
        if feature == "folder":
            row = {size: replace(t, seconds=t.seconds / BATCH_SIZES[size]) for size, t in row.items()}
        line = "".join(f"{timing}  " for timing in row.values())
        if row.keys() >= {"feature", "tenfold"}:
            line += f"{row['tenfold'].seconds / row['feature'].seconds:5.1f} times the time"
        if row:
            print(f"  {feature:8}{line}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scripts", type=Path, nargs="+", help="screenplays; the features use the first")
    parser.add_argument("--sizes", nargs="*", choices=SIZES, default=SIZES, help="of the features' script")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a machine that is busy")
    options = parser.parse_args()
    clock = get_cpu_time if options.cpu else time.perf_counter

    # Commands run first, because a child process inherits its parent's peak memory.
    cold = [time_command(clock, "rate", file) for file in options.scripts]
    with tempfile.TemporaryDirectory() as directory:
        script = read_file(options.scripts[0])
        files = {size: write_files(script, size, Path(directory)) for size in options.sizes}
        for interface, time_features in (("Command", time_commands), ("Python", time_python_calls)):
            print_table(interface, {size: time_features(clock, each) for size, each in files.items()})
    print("\nA folder's time is for each script in it.")

    for file, command in zip(options.scripts, cold, strict=True):
        script = read_file(file)
        rating_time, thesis = time_median(clock, partial(rate, script)), time_thesis(clock, script)
        print(f"\n{file.name}\n  {'The thesis, encoder alone':28}{thesis}")
        for work, timing in (("Rating, nothing cached", rating_time), ("Cold mpaa rate", command)):
            print(f"  {work:28}{timing}  {thesis.seconds / timing.seconds:.1f} times as fast", flush=True)


if __name__ == "__main__":
    main()
