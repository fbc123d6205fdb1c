"""The writer's choices. These models are stored as they are, so a new field needs only a default."""

from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel

from mpaa_core.rating.hints import NO_HINTS, Hints
from mpaa_core.rating.scale import Rating

HintKind = Literal["genres", "visuals", "comparables"]


class Settings(BaseModel):
    """Settings that apply to every draft, so that their ratings are comparable."""

    target: Rating = "PG-13"
    checkpoint: str | None = None  # None selects the first that the server offers
    hints: Hints = NO_HINTS
    disabled_hints: tuple[HintKind, ...] = ()
    comparable_films: tuple[str, ...] = ()  # the films whose ratings are `hints.comparables`

    @property
    def enabled_hints(self) -> Hints:
        return replace_hints(self.hints, dict.fromkeys(self.disabled_hints, ()))

    def set_hints(self, kind: HintKind, values: tuple[str, ...]) -> None:
        """A disabled `kind` stays disabled until `values` is empty, when its toggle is no longer shown."""
        self.hints = replace_hints(self.hints, {kind: values})
        if not values:
            self.set_hints_enabled(kind, True)

    def set_hints_enabled(self, kind: HintKind, enabled: bool) -> None:
        others = tuple(other for other in self.disabled_hints if other != kind)
        self.disabled_hints = others if enabled else (*others, kind)

    def clear_hints(self) -> None:
        self.hints, self.disabled_hints, self.comparable_films = NO_HINTS, (), ()


class View(BaseModel):
    """What one tab displays. Scene indexes are those of the unedited script, so edits do not shift them."""

    draft_id: str | None = None
    compared_ids: tuple[str, ...] = ()
    scene_indexes: dict[str, int] = {}  # by source ID
    passages: dict[str, tuple[int, int]] = {}  # the token graph's (scene index, passage index), by source ID


def replace_hints(hints: Hints, values_by_kind: dict[Any, Any]) -> Hints:
    return replace(hints, **values_by_kind)
