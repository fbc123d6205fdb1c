"""Renders a scene as an HTML screenplay page, with highlighted text spans."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from markupsafe import Markup

from mpaa_core.figures.formatting import format_location
from mpaa_core.figures.markup import join_markup, render_tag
from mpaa_core.script import HEADING, Element, Scene, Script


@dataclass(frozen=True, slots=True)
class Mark:
    """A highlighted span of an element's text, or of the heading if `element` is HEADING.

    `kind` is its CSS class, `style` its inline CSS, and `title` its tooltip.
    """

    element: int
    start: int
    end: int
    kind: str
    style: str = ""
    title: str = ""


def render_screenplay_page(script: Script, scene: Scene, marks: Iterable[Mark] = ()) -> Markup:
    """Render `scene`. Where `marks` overlap, a later mark is nested inside an earlier one."""
    marks_by_element: defaultdict[int, list[Mark]] = defaultdict(list)
    for mark in marks:
        marks_by_element[mark.element].append(mark)
    heading = (
        _render_marked_text(scene.heading, marks_by_element[HEADING])
        if scene.heading
        else render_tag("i", scene.label)
    )
    lines = [
        render_tag("p.folio", format_location(script, scene)),
        render_tag("p.heading", render_tag("span.number", scene.number), " ", heading),
    ]
    page = scene.page
    for index, element in enumerate(scene.elements):
        if element.page != page and not scene.time:
            page = element.page
            lines.append(render_tag("p.folio.turn", format_location(script, scene, page)))
        lines.append(
            render_tag(
                f"p.{element.kind}",
                _render_marked_text(element.text, marks_by_element[index]),
                *_render_cue_suffixes(element),
            )
        )
    return render_tag("div.lens-page", render_tag("div", *lines))


def _render_cue_suffixes(element: Element) -> Iterator[str]:
    if element.extension:
        yield f" ({element.extension})"
    if element.dual:
        yield render_tag("small", " at the same time")


def _render_marked_text(text: str, marks: list[Mark]) -> Markup:
    """Split `text` at every mark boundary, and wrap each fragment in the marks that cover it."""
    indices_by_start: defaultdict[int, list[int]] = defaultdict(list)
    for index, mark in enumerate(marks):
        indices_by_start[mark.start].append(index)
    boundaries = sorted({0, len(text), *indices_by_start, *(mark.end for mark in marks)})
    fragments, active_indices = [], list[int]()
    for start, end in pairwise(boundaries):
        active_indices = [
            index for index in active_indices + indices_by_start[start] if marks[index].end > start
        ]
        fragment = text[start:end]
        for mark in (marks[index] for index in sorted(active_indices, reverse=True)):
            attributes = {name: value for name in ("style", "title") if (value := getattr(mark, name))}
            fragment = render_tag(f"span.{mark.kind}", fragment, **attributes)
        fragments.append(fragment)
    return join_markup(fragments)
