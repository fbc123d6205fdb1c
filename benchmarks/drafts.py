"""Measures plans of cuts to PG-13 against labelled incidents and released ratings, and times them.

python -m benchmarks.drafts --corpus DIR [--max-scripts N] [--script SCRIPT.pdf] [--checkpoint DIR]
"""

import argparse
import json
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import pandas as pd
from tqdm import tqdm

from mpaa_core import LensError, Rater, Script, load_checkpoint, read_file, read_text
from mpaa_core.drafts.comparison import compare_drafts
from mpaa_core.drafts.plan import Plan, create_plan, find_cuts
from mpaa_core.drafts.planning.cut_rating import CutRater
from mpaa_core.drafts.revision import Revision, reword_line
from mpaa_core.rating.checkpoint import Checkpoint
from mpaa_core.rating.incidents import TextSpan
from mpaa_core.reading.layout.lines import LINE_END
from mpaa_core.script import HEADING
from mpaa_core.training.data.corpus import LABELS, Corpus

SPLIT = "validation"
MIN_R_INCIDENTS = 3
MAX_UNTOUCHED_FRACTION = 0.2
EDIT_COUNT = 9
LENGTH_FACTOR = 10

Result = TypeVar("Result")
TextRange = tuple[int, int]  # half-open, in characters of a screenplay's text


def load_labels(corpus_directory: Path) -> pd.DataFrame:
    """One row for each incident of the screenplays that are labelled whole, with its highest severity.

    The labels are the project's own, and the corpus's if it has any.
    """
    directories = [path for path in (LABELS, corpus_directory) if (path / "incidents.csv").exists()]
    spans, rows = (
        pd.concat(pd.read_csv(directory / name) for directory in directories)
        for name in ("labelled_spans.csv", "incidents.csv")
    )
    spans = spans[spans.sampling == "whole script"]
    rows = rows[rows.imdb_id.isin(spans.imdb_id)]
    # "PG" < "PG-13" < "R" as strings too.
    return rows.groupby(["imdb_id", "incident_id", "start", "end"]).severity.max().reset_index()


def create_locator(text: str, script: Script) -> Callable[[int, TextSpan], TextRange]:
    """A function from a span of `script` to its range in `text`, by counting non-space characters."""
    line_starts = [0, *(match.end() for match in LINE_END.finditer(text)), len(text)]

    def locate_span(scene_index: int, span: TextSpan) -> TextRange:
        scene = script.scenes[scene_index]
        source = scene.source if span.element == HEADING else scene.elements[span.element].source
        offsets = [
            i for i in range(*(line_starts[line] for line in source or (0, 0))) if not text[i].isspace()
        ]
        if not offsets:
            return 0, 0
        first, last = (
            len("".join(TextSpan(span.element, 0, end).get_text(scene).split()))
            for end in (span.start, span.end)
        )
        return offsets[min(first, len(offsets) - 1)], offsets[min(last, len(offsets)) - 1] + 1

    return locate_span


def overlaps_any(text_range: TextRange, others: Iterable[TextRange]) -> bool:
    return any(start < text_range[1] and text_range[0] < end for start, end in others)


def score_r_script(text: str, plan: Plan, labels: pd.DataFrame) -> Counter[str]:
    """A cut of a single word does not count as touching an incident."""
    locate_span = create_locator(text, plan.before.script)
    cuts = [(locate_span(cut.scene, cut.span), proposal) for cut, proposal in plan.list_cut_proposals()]
    incident_cuts = [text_range for text_range, proposal in cuts if proposal.incident]
    listed = [locate_span(i.scene_index, s.span) for i in plan.remaining_incidents for s in i.sentences]
    r_ranges, pg_13_ranges = (
        [(row.start, row.end) for row in labels.itertuples() if row.severity in severities]
        for severities in (("R",), ("PG-13", "R"))
    )
    untouched = [text_range for text_range in r_ranges if not overlaps_any(text_range, incident_cuts)]
    return Counter(
        {
            "scripts": 1,
            "plans that claim PG-13": plan.reached,
            "of them, with over a fifth of R incidents untouched": (
                plan.reached and len(untouched) > MAX_UNTOUCHED_FRACTION * len(r_ranges)
            ),
            "R incidents": len(r_ranges),
            "R incidents untouched": len(untouched),
            "R incidents neither cut nor listed": sum(not overlaps_any(r, listed) for r in untouched),
            "default cuts, profanity aside": len(incident_cuts),
            "of them, on a labelled incident of PG-13 or more": sum(
                overlaps_any(text_range, pg_13_ranges) for text_range in incident_cuts
            ),
        }
    )


def score_mild_script(rater: Rater, plan: Plan) -> Counter[str]:
    profanity = [proposal for proposal in plan.proposals if not proposal.incident]
    status = create_plan(CutRater(rater, plan.before), plan.target, profanity).status
    return Counter({"scripts": 1, f"with only profanity cut: {status}": 1})


def iterate_screenplays(corpus: Corpus, imdb_ids: set[str]) -> Iterator[tuple[str, str, Script]]:
    """Yield (imdb_id, text, script) for each of `imdb_ids` that can be read."""
    for row, text in zip(corpus.get_rows(SPLIT).itertuples(), corpus.iterate_texts(SPLIT), strict=True):
        if row.kind == "screenplay" and row.imdb_id in imdb_ids:
            try:
                yield row.imdb_id, text, read_text(text)
            except LensError:
                continue


def measure_plans(
    checkpoint: Checkpoint, corpus: Corpus, labels: pd.DataFrame, max_scripts: int | None
) -> dict:
    screenplays = corpus.get_rows(SPLIT).query("kind == 'screenplay'").set_index("imdb_id")
    r_counts = labels[labels.severity == "R"].imdb_id.value_counts().reindex(screenplays.index, fill_value=0)
    r_ids = set(screenplays.index[(screenplays.rating == "R") & (r_counts >= MIN_R_INCIDENTS)][:max_scripts])
    mild_ids = set(screenplays.index[screenplays.rating.isin(["PG", "PG-13"])][:max_scripts])
    r_totals, mild_totals, seconds = Counter[str](), Counter[str](), []
    for imdb_id, text, script in tqdm(
        iterate_screenplays(corpus, r_ids | mild_ids), total=len(r_ids | mild_ids)
    ):
        rater = Rater(checkpoint)
        plan, elapsed = time_call(partial(find_cuts, rater, rater.rate(script), "PG-13"))
        seconds.append(elapsed)
        if imdb_id in r_ids:
            r_totals.update(score_r_script(text, plan, labels[labels.imdb_id == imdb_id]))
        else:
            mild_totals.update(score_mild_script(rater, plan))
    return {
        f"rated R, with {MIN_R_INCIDENTS} or more R incidents": r_totals,
        "released as PG or PG-13": mild_totals,
        "seconds for cuts": pd.DataFrame(seconds).agg(["median", "max"]).round(2).to_dict(),
    }


def time_call(function: Callable[[], Result]) -> tuple[Result, dict[str, float]]:
    start, cpu_start = time.perf_counter(), time.process_time()
    result = function()
    elapsed = {"wall": time.perf_counter() - start, "cpu": time.process_time() - cpu_start}
    return result, {clock: round(value, 3) for clock, value in elapsed.items()}


def time_edits(rater: Rater, script: Script) -> dict[str, float]:
    """Wall-clock seconds to reword and rate each of EDIT_COUNT evenly spaced lines of dialogue."""
    revision, seconds = Revision(script), []
    lines = [
        (s, i)
        for s in revision.origins
        for i, line in enumerate(revision.get_lines(s))
        if line.kind == "dialogue"
    ]
    for scene, position in lines[:: max(1, len(lines) // EDIT_COUNT)][:EDIT_COUNT]:
        start, old = time.perf_counter(), revision.get_lines(scene)
        revision = revision.apply_step(
            {scene: reword_line(old, position, f"Listen to me. {old[position].text}")}
        )
        rater.rate(revision.script)
        seconds.append(time.perf_counter() - start)
    return {"median": round(statistics.median(seconds), 3), "max": round(max(seconds), 3)}


def extend_script(script: Script, factor: int) -> Script:
    """`factor` copies of `script`. Each copy's text is altered, so that no cache serves one from another."""
    copies = (
        replace(
            scene,
            elements=tuple(
                replace(e, text=f"{copy}. {e.text}") if e.kind in ("action", "dialogue") else e
                for e in scene.elements
            ),
        )
        for copy in range(factor)
        for scene in script.scenes
    )
    return replace(script, scenes=tuple(copies))


def measure_speed(checkpoint: Checkpoint, script: Script) -> dict[str, dict[str, float]]:
    """Seconds for each operation, once the script has been rated."""
    seconds = {}
    for factor in (1, LENGTH_FACTOR):
        rater = Rater(checkpoint)
        assessment = rater.rate(extend_script(script, factor))
        plan, seconds[f"cuts, {factor}x length"] = time_call(partial(find_cuts, rater, assessment, "PG-13"))
        _, seconds[f"compare, {factor}x length"] = time_call(
            partial(compare_drafts, rater, assessment, plan.after)
        )
        if factor == 1:
            seconds["edit"] = time_edits(rater, assessment.script)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, help="measure plans on its validation screenplays")
    parser.add_argument("--max-scripts", type=int, metavar="N", help="only the first N of each group")
    parser.add_argument("--script", type=Path, help="a feature-length script to time")
    parser.add_argument("--checkpoint", type=Path)
    options = parser.parse_args()
    checkpoint, metrics = load_checkpoint(options.checkpoint), {}
    if options.corpus:
        metrics |= measure_plans(
            checkpoint, Corpus(options.corpus), load_labels(options.corpus), options.max_scripts
        )
    if options.script:
        metrics["seconds"] = measure_speed(checkpoint, read_file(options.script))
    print(json.dumps(metrics, indent=2))


if __name__ == "__main__":
    main()
