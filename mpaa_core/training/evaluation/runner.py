"""`mpaa evaluate`: scores a checkpoint on a split. Each text is parsed and rated like a user's file."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

from mpaa_core.errors import UnreadableScript
from mpaa_core.rating.assessment import Assessment, Outcome
from mpaa_core.rating.channels import GRADES
from mpaa_core.rating.checkpoint import Checkpoint, load_checkpoint
from mpaa_core.rating.hints import NO_HINTS, Hints
from mpaa_core.rating.rater import Rater
from mpaa_core.rating.scale import Content
from mpaa_core.reading import read_text
from mpaa_core.script import Scene
from mpaa_core.training.data.corpus import Corpus, TextLabels, find_overlapping_elements
from mpaa_core.training.data.targets import build_known_hints
from mpaa_core.training.evaluation import incidents
from mpaa_core.training.evaluation.accuracy import Metrics, get_predicted_classes, measure_accuracy
from mpaa_core.training.evaluation.faithfulness import ablate_scenes, ablate_words
from mpaa_core.training.evaluation.metrics import F_WORD_THRESHOLD, compute_benchmark_f1, get_benchmark_masks
from mpaa_core.training.evaluation.perturbations import PerturbationTester
from mpaa_core.training.evaluation.probes import measure_probes
from mpaa_core.training.evaluation.word_sense import measure_senses

WRITTEN_SCENES = "scenes.json"  # beside the corpus directory

_SPLICED_CONTENTS: tuple[Content, ...] = ("violence", "sex", "drugs")
_WORD_TEST_INTERVAL = 12  # of R screenplays with many F-words, one in this many has its words ablated
_HINT_KINDS = ("genres", "visuals", "comparables", "all")
_BASE_FEATURE_COUNT = 3
_JOB_SIZE = 8  # texts
_MIN_PARALLEL_TEXT_COUNT = 100

GraphicScene = tuple[str, Content, Scene]  # its film's imdb_id, its content type, and the scene


class _TextInput(NamedTuple):
    row_index: int
    imdb_id: str
    text: str
    hints: Hints
    labels: TextLabels
    remove_profanity: bool


@dataclass
class _TextResult:
    """Holds no script text, so that memory use is constant. The defaults describe a rejected text."""

    outcome: Outcome | None = None
    reason: str = ""
    f_word_count: int = 0
    hinted_outcomes: dict[str, Outcome] = field(default_factory=dict)
    scenes: list[incidents.SceneComparison] = field(default_factory=list)
    without_profanity: tuple[bool, float] | None = None
    checks: list[tuple[str, bool]] = field(default_factory=list)
    ablations: list[tuple[str, str, str, float]] = field(default_factory=list)


def evaluate_checkpoint(
    corpus: Corpus, split: str, checkpoint: Checkpoint, thorough: bool = False
) -> Metrics:
    """Metrics by benchmark. `thorough` adds behaviour under edits, and the faithfulness of explanations."""
    rows = corpus.get_rows(split)
    is_non_language_r = rows.imdb_id.map(corpus.is_non_language_r).where(rows.kind == "screenplay")
    columns = (
        rows.imdb_id,
        corpus.iterate_texts(split),
        build_known_hints(rows, corpus.films),
        corpus.get_labels(rows),
    )
    inputs = map(_TextInput, range(len(rows)), *columns, is_non_language_r.notna())
    graphic_scenes = list(_find_graphic_scenes(corpus, split)) if thorough else None
    batches = iter(lambda: list(islice(inputs, _JOB_SIZE)), [])
    jobs = (delayed(_evaluate_batch)(checkpoint.directory, batch, graphic_scenes) for batch in batches)
    finished = Parallel(-1 if len(rows) >= _MIN_PARALLEL_TEXT_COUNT else 1, return_as="generator")(jobs)
    progress = tqdm(finished, f"Rating {split}", math.ceil(len(rows) / _JOB_SIZE), mininterval=2)
    results: list[_TextResult] = list(chain.from_iterable(progress))

    rows = rows.assign(
        outcome=pd.Series([result.outcome for result in results], dtype=object),
        predicted_reason=[result.reason for result in results],
        f_words=[result.f_word_count for result in results],
    )
    metrics: Metrics = {
        "split": split,
        "benchmarks": {
            name: measure_accuracy(rows[mask]) for name, mask in get_benchmark_masks(rows).items()
        },
        "weighted_f1_with_hints": {
            kind: compute_benchmark_f1(
                rows, get_predicted_classes([result.hinted_outcomes.get(kind) for result in results])
            )
            for kind in _HINT_KINDS
        },
    }
    if stripped := {i: r.without_profanity for i, r in enumerate(results) if r.without_profanity}:
        truth = is_non_language_r[list(stripped)].tolist()
        metrics["profanity_removed"] = incidents.measure_profanity_removed(truth, list(stripped.values()))
    if labelled := [result.scenes for result in results if result.scenes]:
        metrics["incidents"] = incidents.measure_incidents(labelled)
    rater, scenes_path = Rater(checkpoint), corpus.directory.resolve().parent / WRITTEN_SCENES
    if checkpoint.capabilities.has_incidents and scenes_path.exists():
        is_base = (
            (rows.kind == "screenplay") & (rows.rating == "PG") & (rows.f_words == 0) & rows.outcome.notna()
        )
        texts = (text for text, flag in zip(corpus.iterate_texts(split), is_base, strict=True) if flag)
        base_texts = list(islice(texts, _BASE_FEATURE_COUNT))
        metrics["written_scenes"] = incidents.measure_written_scenes(rater, scenes_path, base_texts)
    if thorough:
        keyed = dict(zip(zip(rows.imdb_id, rows.kind, strict=True), corpus.iterate_texts(split), strict=True))
        metrics |= _summarize_trials(results)
        metrics |= {"probes": measure_probes(rater), "f_word_sense": measure_senses(keyed)}
    return metrics


def _evaluate_batch(
    checkpoint_directory: Path, batch: Sequence[_TextInput], graphic_scenes: Sequence[GraphicScene] | None
) -> list[_TextResult]:
    rater = Rater(load_checkpoint(checkpoint_directory))
    results = []
    for item in batch:
        try:
            assessment = rater.rate(read_text(item.text))
        except UnreadableScript:
            results.append(_TextResult())
            continue
        result = _summarize_assessment(rater, assessment, item.hints)
        if item.labels.spans and assessment.has_incidents:
            result.scenes += incidents.compare_scenes(item.text, assessment, item.labels)
        if item.remove_profanity:
            result.without_profanity = incidents.rate_without_profanity(rater, item.text)
        if graphic_scenes is not None and not assessment.script.dialogue_only:
            _run_trials(rater, assessment, item, graphic_scenes, result)
        results.append(result)
    return results


def _summarize_assessment(rater: Rater, assessment: Assessment, hints: Hints) -> _TextResult:
    hints = hints if rater.checkpoint.capabilities.accepts_hints else NO_HINTS
    parts = (
        Hints(genres=hints.genres),
        Hints(visuals=hints.visuals),
        Hints(comparables=hints.comparables),
        hints,
    )
    return _TextResult(
        Outcome(assessment.rating, assessment.probabilities, assessment.content),
        assessment.reason,
        assessment.rules.f_spoken,
        {
            kind: rater.what_if(assessment, [{}], part)[0]
            for kind, part in zip(_HINT_KINDS, parts, strict=True)
        },
    )


def _find_graphic_scenes(corpus: Corpus, split: str) -> Iterator[GraphicScene]:
    """Each screenplay scene that holds the whole of an excerpt graded R. The grade of an excerpt that
    spans scenes does not say which of them is graphic."""
    rows = corpus.get_rows(split)
    for text, row, labels in zip(
        corpus.iterate_texts(split), rows.itertuples(), corpus.get_labels(rows), strict=True
    ):
        graphic = [
            (e, content) for e in labels.excerpts for content in _SPLICED_CONTENTS if e[content] >= GRADES
        ]
        with contextlib.suppress(UnreadableScript):
            scenes = read_text(text).scenes if graphic and row.kind == "screenplay" else ()
            for excerpt, content in graphic:
                matches = [
                    scene
                    for scene in scenes
                    if find_overlapping_elements(scene, excerpt["first"], excerpt["end"])
                ]
                if len(matches) == 1:
                    yield row.imdb_id, content, matches[0]


def _run_trials(
    rater: Rater,
    assessment: Assessment,
    item: _TextInput,
    graphic_scenes: Sequence[GraphicScene],
    result: _TextResult,
) -> None:
    """Add one screenplay's edit checks and ablations to `result`."""
    other_scenes = defaultdict(list)
    for imdb_id, content, scene in graphic_scenes:
        if imdb_id != item.imdb_id:
            other_scenes[content].append(scene)
    result.checks += PerturbationTester(rater, assessment, other_scenes).run_checks(item.text)
    if assessment.rating == "R":
        has_few = assessment.rules.f_spoken < F_WORD_THRESHOLD
        ablations = list(ablate_scenes(rater, assessment))
        if has_few or item.row_index % _WORD_TEST_INTERVAL == 0:
            ablations += ablate_words(rater, assessment)
        groups = ("R", "R with fewer than three F-words")[: 1 + has_few]
        result.ablations += [(group, *ablation) for group in groups for ablation in ablations]


def _summarize_trials(results: Sequence[_TextResult]) -> Metrics:
    checks = pd.DataFrame([c for result in results for c in result.checks], columns=["check", "passed"])
    ablations = pd.DataFrame(
        [each for result in results for each in result.ablations],
        columns=["group", "ranking", "trial", "drop"],
    )
    return {
        "edits": {
            name: {"edits": len(passed), "held": float(passed.mean())}
            for name, passed in checks.groupby("check").passed
        },
        "faithfulness": {
            f"{group}: {ranking}": {
                "scripts": len(part) // 4,
                **part.groupby("trial")["drop"].mean().to_dict(),
            }
            for (group, ranking), part in ablations.groupby(["group", "ranking"])
        },
    }
