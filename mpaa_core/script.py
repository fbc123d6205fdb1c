"""The document model: the output of every reader, and the input to rating."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal

Kind = Literal["action", "character", "parenthetical", "dialogue", "transition"]

# Half-open and counted from 0: lines of a text or Fountain file (split at line ends alone), or
# `Paragraph` elements of a Final Draft file in document order.
Span = tuple[int, int]

# Sentinel index into `Scene.elements` that refers to the scene's heading.
HEADING = -1


@dataclass(frozen=True, slots=True)
class Element:
    """One paragraph. Its text is on one line, single-spaced, with no markup.

    A character's text is the bare name, with "V.O." and the like in `extension`. A parenthetical keeps
    its brackets. `dual` marks the cue of a speech that is spoken over the one before it.

    `uncertain` marks text that the reader could not classify with confidence: it may be spoken although
    `kind` is not "dialogue". `page` is the page of the first character. `page_breaks` holds, for each
    later page, the offset in `text` at which that page starts.
    """

    kind: Kind
    text: str
    page: int = 1
    source: Span | None = None
    extension: str = ""
    dual: bool = False
    uncertain: bool = False
    page_breaks: tuple[int, ...] = ()

    def get_page(self, offset: int) -> int:
        """Return the page on which the character at `offset` in `text` is printed."""
        return self.page + bisect_right(self.page_breaks, offset)


@dataclass(frozen=True, slots=True)
class Scene:
    """A scene, or a segment of text with no heading. `time` is the start time of a segment of subtitles."""

    number: str
    heading: str | None
    page: int
    elements: tuple[Element, ...]
    time: str | None = None
    source: Span | None = None  # of the heading alone

    @property
    def label(self) -> str:
        """The display name: the heading, else the start time or page."""
        return self.heading or (f"From {self.time}" if self.time else f"From page {self.page}")


@dataclass(frozen=True, slots=True)
class Script:
    """A whole draft.

    `dialogue_only` is true of subtitles and transcripts, which show nothing of the action. `warnings`
    are sentences for the writer: what was excluded, and what could not be parsed.
    """

    scenes: tuple[Scene, ...]
    format: str = "text"
    title: str | None = None
    pages_estimated: bool = True
    dialogue_only: bool = False
    warnings: tuple[str, ...] = ()

    @property
    def uncertain_pages(self) -> tuple[int, ...]:
        """The pages, in ascending order, that hold an element marked `uncertain`."""
        pages = {
            page
            for scene in self.scenes
            for element in scene.elements
            if element.uncertain
            for page in range(element.page, element.get_page(len(element.text)) + 1)
        }
        return tuple(sorted(pages))

    @property
    def cast(self) -> frozenset[str]:
        """The uppercase names of all speakers."""
        return frozenset(
            element.text.upper()
            for scene in self.scenes
            for element in scene.elements
            if element.kind == "character"
        )
