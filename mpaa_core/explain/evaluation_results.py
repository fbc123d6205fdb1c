"""Loads a checkpoint's held-out metrics, as saved by `mpaa evaluate --save`."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from mpaa_core.errors import CheckpointError
from mpaa_core.rating.checkpoint import EVALUATION
from mpaa_core.rating.scale import Content

Result = TypeVar("Result")


class FewFWordResults(NamedTuple):
    """Among the texts with fewer than three spoken F-words."""

    weighted_f1: float
    r_film_count: int
    called_r_count: int


class TierResults(NamedTuple):
    recall: float
    precision: float


class ProfanityRemovedResults(NamedTuple):
    recall: float
    false_positive_rate: float


class IncidentResults(NamedTuple):
    """Each field is None where it was not measured. The tiers are measured on R scenes."""

    likely: TierResults | None
    both_tiers: TierResults | None
    profanity_removed: ProfanityRemovedResults | None


@dataclass(frozen=True)
class Benchmark:
    """`confusion[true][predicted]` counts texts. Each `calibration` bin has the mean `confidence`, the
    accuracy (`right`) and the count of `texts`."""

    texts: int
    refused: int
    weighted_f1: float
    weighted_f1_interval: Sequence[float]
    macro_f1: float
    confusion: Sequence[Sequence[int]]
    r_films: int
    r_films_called_milder: int
    calibration_error: float
    calibration: Sequence[Mapping[str, float]]
    spearman: Mapping[Content, float]
    f1_by_genre: Mapping[str, float]
    f1_by_decade: Mapping[str, float]
    few_f_words: FewFWordResults | None


def _parse_benchmark(metrics: Mapping[str, Any]) -> Benchmark:
    """Map the stored keys of `evaluation-*.json`, which are a released format, to fields."""
    return Benchmark(
        texts=metrics["texts"],
        refused=metrics["refused"],
        weighted_f1=metrics["weighted_f1"],
        weighted_f1_interval=metrics["weighted_f1_interval"],
        macro_f1=metrics["macro_f1"],
        confusion=metrics["confusion"],
        r_films=metrics["r_films"],
        r_films_called_milder=metrics["r_films_called_milder"],
        calibration_error=metrics["calibration_error"],
        calibration=metrics["calibration"],
        spearman=metrics["spearman"],
        f1_by_genre=metrics["f1_by_genre"],
        f1_by_decade=metrics["f1_by_decade"],
        few_f_words=_parse_optional(
            FewFWordResults, metrics.get("few_f_words", {}), "weighted_f1", "r_films", "r_films_called_r"
        ),
    )


def load_evaluation_results(directory: Path) -> dict[str, dict[str, Benchmark]]:
    """Return the benchmarks by name, for each evaluated split."""
    return _load_splits(
        directory, lambda stored: {k: _parse_benchmark(v) for k, v in stored["benchmarks"].items()}
    )


def load_incident_results(directory: Path, split: str) -> IncidentResults:
    """Only validation screenplays have incident labels, so the tiers come from that split."""
    stored = _load_splits(directory, dict)
    tiers = stored.get("validation", {}).get("incidents", {})
    removed = stored.get(split, {}).get("profanity_removed", {})
    return IncidentResults(
        _parse_optional(TierResults, tiers.get("likely", {}), "recall", "precision"),
        _parse_optional(TierResults, tiers.get("both_tiers", {}), "recall", "precision"),
        _parse_optional(ProfanityRemovedResults, removed, "r_films_called_r", "milder_films_called_r"),
    )


def _parse_optional(create: Callable[..., Result], metrics: Mapping[str, Any], *keys: str) -> Result | None:
    values = [metrics.get(key) for key in keys]
    return None if None in values else create(*values)


def _load_splits(directory: Path, parse: Callable[[Any], Result]) -> dict[str, Result]:
    """The test split is listed first, because it was not used for tuning."""
    results = {}
    for split in ("test", "validation"):
        if (path := directory / EVALUATION.format(split=split)).is_file():
            try:
                results[split] = parse(json.loads(path.read_bytes()))
            except (ValueError, KeyError) as error:
                raise CheckpointError(f"{path} is damaged ({error}). Run “mpaa evaluate” again.") from error
    return results
