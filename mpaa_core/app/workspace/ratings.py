"""Rates drafts under the workspace's settings, and caches the assessments."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from mpaa_core.app.checkpoint_registry import list_checkpoints
from mpaa_core.app.workspace.drafts import Draft
from mpaa_core.app.workspace.settings import HintKind, Settings, replace_hints
from mpaa_core.drafts.revision import Revision
from mpaa_core.errors import LensError
from mpaa_core.rating.assessment import Assessment, Outcome
from mpaa_core.rating.checkpoint import load_checkpoint
from mpaa_core.rating.hints import NO_HINTS, Hints
from mpaa_core.rating.incidents import IncidentMark
from mpaa_core.rating.rater import Rater


class Ratings:
    def __init__(self, settings: Settings, get_marks: Callable[[Draft], tuple[IncidentMark, ...]]) -> None:
        self._settings, self._get_marks = settings, get_marks
        self._raters: dict[str, Rater] = {}  # at most one, by checkpoint name
        self._assessments: WeakKeyDictionary[Revision, tuple[object, Assessment]] = WeakKeyDictionary()

    @property
    def checkpoint_name(self) -> str:
        """The selected checkpoint if the server offers it, or else the server's first."""
        names, selected = list(list_checkpoints()), self._settings.checkpoint
        return selected if selected and selected in names else names[0]

    @property
    def rater(self) -> Rater:
        name = self.checkpoint_name
        rater = self._raters.get(name) or Rater(load_checkpoint(list_checkpoints()[name]))
        self._raters = {name: rater}
        return rater

    @property
    def hints(self) -> Hints:
        """The hints that count toward the rating."""
        accepts_hints = self.rater.checkpoint.capabilities.accepts_hints
        return self._settings.enabled_hints if accepts_hints else NO_HINTS

    def select_checkpoint(self, name: str) -> None:
        if name not in (checkpoints := list_checkpoints()):
            raise LensError(f"Unknown checkpoint {name!r}. Expected one of: {', '.join(checkpoints)}.")
        load_checkpoint(checkpoints[name])  # raises before the setting changes
        self._settings.checkpoint = name

    def get_assessment(self, draft: Draft, on_progress: Callable[[float], Any] | None = None) -> Assessment:
        key = _, hints, marks = self.checkpoint_name, self.hints, self._get_marks(draft)
        cached_key, assessment = self._assessments.get(draft.revision, (None, None))
        if assessment is None or cached_key != key:
            assessment = self.rater.rate(draft.script, hints, on_progress, marks)
            self._assessments[draft.revision] = key, assessment
        return assessment

    def compare_hint(self, draft: Draft, kind: HintKind) -> tuple[Outcome, Outcome]:
        """The outcomes without and with the hints of `kind`. The other kinds are unchanged."""
        assessment = self.get_assessment(draft)
        excluded, included = (
            self.rater.what_if(assessment, [{}], replace_hints(self.hints, {kind: values}))[0]
            for values in ((), getattr(self._settings.hints, kind))
        )
        return excluded, included

    def clear_cache(self) -> None:
        """Release the rater too, since it caches passages."""
        self._raters = {}
        self._assessments.clear()
