"""A note to write into a script file."""

from typing import NamedTuple

from mpaa_core.rating.incidents import TextSpan
from mpaa_core.script import Span

AUTHOR = "MPAA Lens"


class Note(NamedTuple):
    """`spans` are in the scene at `scene_index`. `title` and `text` are single lines with no control
    characters. `is_tentative` selects a milder color, for an incident that is only possible."""

    scene_index: int
    spans: tuple[TextSpan, ...]
    title: str
    text: str
    is_tentative: bool = False

    @property
    def color(self) -> tuple[int, int, int]:
        """Red, green and blue, from 0 to 255."""
        return (255, 226, 102) if self.is_tentative else (255, 160, 140)


class PlacedNote(NamedTuple):
    """A note with the `Element.source` and kind of its paragraph in the file that is being annotated."""

    note: Note
    source: Span
    kind: str
