"""Loads a trained model from disk. A checkpoint holds no user data, so sessions can share one."""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from mpaa_core.errors import CheckpointError
from mpaa_core.paths import DEFAULT_CHECKPOINT
from mpaa_core.rating.passages import SegmentationConfig, Vocabulary
from mpaa_core.rating.scale import Content, Rating

FORMAT = 3
MANIFEST = "checkpoint.json"
TOKENIZER = "tokenizer.json"
VOCABULARY = "vocabulary.json"
EVALUATION = "evaluation-{split}.json"
LEVELS = ("passage", "scene", "script")


@dataclass(frozen=True, slots=True)
class Capabilities:
    """What a checkpoint's backend supports. Code outside the backends branches on these alone."""

    has_incidents: bool
    has_content_scores: bool
    is_additive: bool  # a script's features are the sum of independent scene features
    accepts_hints: bool


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A tokenizer, an ONNX session for each of LEVELS, and the manifest's statistics.

    `usual[rating][content]` is the 10th to 90th percentile range of that content score. `precedent[n]` counts
    the ratings of films with n F-words, and its last row covers all higher counts.
    """

    directory: Path
    tokenizer: Tokenizer
    vocabulary: Vocabulary
    passage: onnxruntime.InferenceSession
    scene: onnxruntime.InferenceSession
    script: onnxruntime.InferenceSession
    usual: Mapping[Rating, Mapping[Content, tuple[float, float]]]
    precedent: tuple[Mapping[Rating, int], ...]
    segmentation: SegmentationConfig
    possible_thresholds: tuple[float, ...]  # the minimum probability of a possible incident, by severity

    @cached_property
    def capabilities(self) -> Capabilities:
        is_additive = "in_order" not in self._input_names["scene"]
        return Capabilities(
            has_incidents="sentences" in self._input_names["passage"],
            has_content_scores=is_additive,
            is_additive=is_additive,
            accepts_hints="hints" in self._input_names["script"],
        )

    @cached_property
    def feature_width(self) -> int:
        return self.script.get_inputs()[0].shape[1]

    @cached_property
    def _input_names(self) -> dict[str, list[str]]:
        return {level: [each.name for each in getattr(self, level).get_inputs()] for level in LEVELS}

    def run_level(
        self, level: str, output_names: Sequence[str] = (), **inputs: np.ndarray
    ) -> dict[str, np.ndarray]:
        """Run one of LEVELS on those `inputs` that its graph declares. By default, return every output."""
        session = getattr(self, level)
        names = list(output_names) or [output.name for output in session.get_outputs()]
        feed = {name: inputs[name] for name in self._input_names[level]}
        return dict(zip(names, session.run(names, feed), strict=True))


def load_checkpoint(folder: str | Path | None = None) -> Checkpoint:
    """Load the checkpoint that `mpaa train` wrote to `folder`, or the default checkpoint."""
    path = Path(folder or DEFAULT_CHECKPOINT).resolve()
    if not (path / MANIFEST).is_file():
        remedy = "Name a folder that `mpaa train` wrote" if folder else "Install MPAA Lens again"
        raise CheckpointError(f"There is no checkpoint in {path}: it has no {MANIFEST}. {remedy}.")
    return _load_cached(path, (path / MANIFEST).stat().st_mtime_ns)


def compute_checksums(folder: Path) -> dict[str, int]:
    """Return the CRC-32 of each level's ONNX file. Corrupt weights can load and give wrong ratings."""
    return {level: zlib.crc32((folder / f"{level}.onnx").read_bytes()) for level in LEVELS}


def read_vocabulary(path: Path) -> Vocabulary:
    return Vocabulary(**{name: frozenset(words) for name, words in _read_json(path).items()})


@lru_cache(maxsize=4)
def _load_cached(folder: Path, _modified_time: int) -> Checkpoint:
    """`_modified_time` is only part of the cache key."""
    try:
        manifest = _read_json(folder / MANIFEST)
        if manifest["format"] > FORMAT:
            raise CheckpointError(
                f"The checkpoint in {folder} has format {manifest['format']}, and this version of MPAA Lens"
                f" reads up to {FORMAT}. Upgrade MPAA Lens."
            )
        if "checksums" in manifest and manifest["checksums"] != compute_checksums(folder):
            raise ValueError(f"its ONNX files do not match the checksums in {MANIFEST}")
        passage, scene, script = (open_level(folder / f"{level}.onnx") for level in LEVELS)
        usual = {
            rating: {kind: (low, high) for kind, (low, high) in ranges.items()}
            for rating, ranges in manifest["usual"].items()
        }
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        vocabulary = read_vocabulary(folder / VOCABULARY)
        precedent = tuple(manifest["precedent"])
        segmentation = SegmentationConfig(**manifest.get("cutting", {}))  # absent in format 1
        thresholds = tuple(manifest.get("possible_thresholds", ()))  # from format 3
        return Checkpoint(
            folder, tokenizer, vocabulary, passage, scene, script, usual, precedent, segmentation, thresholds
        )
    except CheckpointError:
        raise
    except Exception as error:  # tokenizers and ONNX Runtime raise nothing narrower
        raise CheckpointError(
            f"The checkpoint in {folder} is damaged ({error}). Install MPAA Lens again, or train it again."
        ) from error


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def open_level(path: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # in case the calling program imported it before this package
    options = onnxruntime.SessionOptions()
    # Passages are small, so threads run passages in parallel instead of parallelizing one.
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # the arena never releases its peak allocation
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
