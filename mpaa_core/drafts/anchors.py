"""References to a range of words that stay valid across edits and Undo."""

from bisect import bisect_left
from typing import NamedTuple

from mpaa_core.drafts.diff import TOKEN, find_changed_ranges, fold_text
from mpaa_core.drafts.revision import Revision, list_element_positions
from mpaa_core.profanity import find_profanity
from mpaa_core.rating.incidents import TextSpan
from mpaa_core.script import HEADING


class Anchor(NamedTuple):
    """The range `start` to `end` of `text`, which is the whole line as it read when the anchor was made.

    `scene` indexes `Revision.original.scenes`, and `origin` is the line's `Line.origin`.
    """

    scene: int
    origin: int | None
    text: str
    start: int
    end: int


class Location(NamedTuple):
    """A span in the scene at `scene_index` of `Revision.script`."""

    scene_index: int
    span: TextSpan


def create_anchor(revision: Revision, scene_index: int, span: TextSpan) -> Anchor:
    """`scene_index` and `span` refer to `revision.script`."""
    scene = revision.origins[scene_index]
    lines = revision.get_lines(scene)
    line = lines[0 if span.element == HEADING else list_element_positions(lines)[span.element]]
    return Anchor(scene, line.origin, line.text, span.start, span.end)


def resolve_scene(revision: Revision, scene: int) -> int | None:
    """The index in `revision.script` of the original's `scene`, or None if it is struck."""
    return bisect_left(revision.origins, scene) if scene in revision.scenes else None


def resolve_anchor(revision: Revision, anchor: Anchor) -> Location | None:
    """The anchored words in `revision.script`, or None if they are struck or reworded.

    A change to profanity alone, within a longer range, does not count as rewording.
    """
    scene_index = resolve_scene(revision, anchor.scene)
    if scene_index is None:
        return None
    lines = revision.get_lines(anchor.scene)
    positions = [(HEADING, 0)] * (lines[0].kind == "heading") + [*enumerate(list_element_positions(lines))]
    # Added lines share the origin None, so an unchanged one is preferred.
    candidates = [(element, lines[i].text) for element, i in positions if lines[i].origin == anchor.origin]
    for element, text in sorted(candidates, key=lambda candidate: candidate[1] != anchor.text):
        if offsets := _map_range(anchor, text):
            return Location(scene_index, TextSpan(element, *offsets))
    return None


def _map_range(anchor: Anchor, text: str) -> tuple[int, int] | None:
    if text == anchor.text:
        return anchor.start, anchor.end
    old, new = list(TOKEN.finditer(anchor.text)), list(TOKEN.finditer(text))
    runs = find_changed_ranges([fold_text(token[0]) for token in old], [fold_text(token[0]) for token in new])
    anchored = [i for i, token in enumerate(old) if token.start() < anchor.end and token.end() > anchor.start]
    changed = {index for run, _ in runs for index in run}
    unchanged = [index for index in anchored if index not in changed]
    if not any(old[index][0][0].isalnum() for index in unchanged):
        return None
    for run, _ in runs:
        if run.start <= anchored[-1] and run.stop > anchored[0]:
            removed = anchor.text[old[run.start].start() : old[run.stop - 1].end()] if run else ""
            if not find_profanity(removed):
                return None
    first, last = (
        index + sum(len(inserted) - len(run) for run, inserted in runs if run.stop <= index)
        for index in (unchanged[0], unchanged[-1])
    )
    return new[first].start(), new[last].end()
