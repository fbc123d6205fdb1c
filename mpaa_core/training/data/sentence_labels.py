"""Converts incident labels, graded excerpts and written scenes to one label row for each element.

A label row has LABEL_COUNT columns: the severity index (0 for none, 3 for R) of each category and of
ANY_CATEGORY, then whether the incident is on screen. UNLABELLED marks an unknown value.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mpaa_core.rating.categories import ANY_CATEGORY, CATEGORIES, GROUP_COUNT, SEVERITIES, Category
from mpaa_core.rating.scale import RATINGS, Content
from mpaa_core.reading.layout.lines import LINE_END
from mpaa_core.script import HEADING, Element, Scene, Span

UNLABELLED = -1
ON_SCREEN = GROUP_COUNT
LABEL_COUNT = GROUP_COUNT + 1

Record = Mapping[str, Any]

# An excerpt is graded by content type alone. Each grade maps to its most frequent category.
_CATEGORY_BY_GRADE: Mapping[Content, tuple[Category, Category, Category]] = {
    "violence": ("action violence", "action violence", "bloody violence"),
    "sex": ("sex scene", "sex scene", "sex scene"),
    "drugs": ("drinking", "drug use", "drug use"),
    "frightening": ("terror", "terror", "grisly images"),
}
_WRITTEN_LINE = re.compile(r"(?:(?P<speaker>[^a-z:]{1,40}): )?(?P<text>.*?)\s*(?:\{(?P<tags>[^{}]*)\})?\s*")
_HEADING = re.compile(r"INT\b|EXT\b|I/E\b")


class LabelledScene(NamedTuple):
    """`labels` maps an element index, or HEADING, to its label row."""

    scene: Scene
    labels: Mapping[int, np.ndarray]


def create_label(severities: Iterable[tuple[Category, int]], on_screen: int = UNLABELLED) -> np.ndarray:
    label = np.zeros(LABEL_COUNT, np.int8)
    for category, severity in severities:
        columns = [CATEGORIES.index(category), ANY_CATEGORY]
        label[columns] = np.maximum(label[columns], severity)
    label[ON_SCREEN] = on_screen if label[ANY_CATEGORY] else UNLABELLED
    return label


def label_excerpt(scene: Scene, grades: Record) -> LabelledScene:
    """Give every element the label of the whole excerpt, whose `grades` are by content type."""
    capped = {content: min(grades[content], len(SEVERITIES)) for content in _CATEGORY_BY_GRADE}
    label = create_label((_CATEGORY_BY_GRADE[c][grade - 1], grade) for c, grade in capped.items() if grade)
    return LabelledScene(scene, dict.fromkeys(range(HEADING, len(scene.elements)), label))


def label_scenes(
    text: str, scenes: Iterable[Scene], spans: Iterable[Record], incidents: Iterable[Record]
) -> Iterator[LabelledScene]:
    """Label the `scenes` read from `text`. `spans` and `incidents` hold character offsets into `text`."""
    line_starts = np.array([0, *(match.end() for match in LINE_END.finditer(text))])
    by_line = np.full((len(line_starts), LABEL_COUNT), UNLABELLED, np.int8)

    def add_label(record: Record, label: np.ndarray) -> None:
        lines = slice(
            line_starts.searchsorted(record["start"], "right") - 1, line_starts.searchsorted(record["end"])
        )
        by_line[lines] = np.maximum(by_line[lines], label)

    def get_label(source: Span | None) -> np.ndarray:
        return by_line[slice(*source or (0, 0))].max(0, initial=UNLABELLED)

    for span in spans:
        add_label(span, create_label(()))
    for incident in incidents:
        severity = RATINGS.index(incident["severity"])
        add_label(incident, create_label([(incident["category"], severity)], incident["on_screen"]))
    for scene in scenes:
        sources = [scene.source, *(element.source for element in scene.elements)]
        yield LabelledScene(scene, dict(enumerate(map(get_label, sources), HEADING)))


def read_written_sets(directory: Path) -> Iterator[list[LabelledScene]]:
    """Yield each contrasting set of written scenes. docs/training.md describes the file format."""
    for path in sorted(directory.rglob("*.txt")):
        for block in re.split(r"(?m)^=== .*\n", path.read_text("utf-8"))[1:]:
            yield [_parse_written_scene(text) for text in re.split(r"(?m)^--- .*\n", block)[1:]]


def _parse_written_scene(text: str) -> LabelledScene:
    lines = list(filter(str.strip, text.splitlines()))
    heading = lines.pop(0) if _HEADING.match(lines[0]) else None
    elements: list[Element] = []
    labels = {HEADING: create_label(())}
    for match in filter(None, map(_WRITTEN_LINE.fullmatch, lines)):
        if match["speaker"]:
            elements.append(Element("character", match["speaker"].partition(" (")[0]))
        tags = (match["tags"] or "").split("; ")
        pairs: list[Any] = [tag.split("=") for tag in tags if "=" in tag]
        severities = [(category, RATINGS.index(severity)) for category, severity in pairs]
        labels[len(elements)] = create_label(severities, "off" not in tags)
        elements.append(Element("dialogue" if match["speaker"] else "action", match["text"]))
    return LabelledScene(Scene("1", heading, 1, tuple(elements)), labels)
