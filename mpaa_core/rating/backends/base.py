"""The interface that `Rater` uses for every kind of checkpoint."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mpaa_core.rating.assessment import Assessment, Outcome, PassageResult
from mpaa_core.rating.checkpoint import Checkpoint
from mpaa_core.rating.hints import Hints
from mpaa_core.rating.incidents import IncidentMark
from mpaa_core.script import Scene, Script


class EncodedScene(NamedTuple):
    """`profanity_counts` is parallel to `passages.COUNT_FEATURES`."""

    scene: Scene
    passages: tuple[PassageResult, ...]
    profanity_counts: tuple[int, ...]


# Maps a scene index to the scene's rewrite, or to None to omit the scene.
EncodedChange = Mapping[int, EncodedScene | None]


class Backend(ABC):
    """Runs the scene and script levels. `checkpoint.capabilities` declares what its results contain."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint

    @abstractmethod
    def assess_script(
        self, script: Script, scenes: Sequence[EncodedScene], hints: Hints, marks: Sequence[IncidentMark]
    ) -> Assessment:
        """`scenes` is parallel to `script.scenes`."""

    @abstractmethod
    def predict_changes(
        self, assessment: Assessment, changes: Sequence[EncodedChange], hints: Hints
    ) -> list[Outcome]:
        """The outcome of applying each change, by itself, to the assessed script."""
