"""Extracts reference paragraphs from screenplays whose indents alone show the kind of every line."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from mpaa_core.reading.conventions import is_transition, split_heading
from mpaa_core.reading.layout.features import extract_layout_features
from mpaa_core.reading.layout.lines import (
    LayoutLine,
    build_text_lines,
    flag_parenthetical_lines,
    remove_headers_and_footers,
    split_lines,
    undo_double_spacing,
)

ReferenceKind = Literal["heading", "action", "character", "parenthetical", "dialogue", "transition", "insert"]

_MIN_CUE_COUNT = 200
_MIN_ALIGNED_FRACTION = 0.97


@dataclass(frozen=True, slots=True)
class ReferenceParagraph:
    """An "insert" is indented text that is not spoken, such as a sign."""

    kind: ReferenceKind
    text: str


def extract_reference(text: str) -> list[ReferenceParagraph]:
    """Return the paragraphs of `text`, or an empty list if its indents are not consistent."""
    lines = build_text_lines(split_lines(text))
    undo_double_spacing(lines)
    lines = remove_headers_and_footers(lines)
    layout = extract_layout_features(lines)
    first_lines = [lines[index + 1] for index in layout.cue_indices if lines[index].indent > layout.margin]
    counts = Counter(line.indent for line in first_lines if line.text[0] != "(")
    if not layout.regular or counts.total() < _MIN_CUE_COUNT:
        return []
    speech_indent, count = counts.most_common(1)[0]
    if speech_indent < layout.margin + 4 or count < _MIN_ALIGNED_FRACTION * counts.total():
        return []
    starts = [index for index, line in enumerate(lines) if line.gap or line.turned]
    paragraphs: list[ReferenceParagraph] = []
    for start, end in pairwise(starts):
        block = lines[start:end]
        if layout.names[start] and len(block) > 1 and block[0].indent > speech_indent + 2:
            paragraphs += _extract_speech(block, speech_indent)
        elif kind := _classify_unspoken(block, layout.margin, paragraphs[-1] if paragraphs else None):
            paragraphs.append(ReferenceParagraph(kind, " ".join(line.text for line in block)))
    return paragraphs


def _extract_speech(block: list[LayoutLine], speech_indent: int) -> list[ReferenceParagraph]:
    paragraphs = [ReferenceParagraph("character", block[0].text)]
    bracketed = flag_parenthetical_lines([line.text for line in block[1:]])
    for line, is_parenthetical in zip(block[1:], bracketed, strict=True):
        if line.indent < speech_indent - 1 or not (is_parenthetical or line.indent <= speech_indent + 1):
            return []
        kind: ReferenceKind = "parenthetical" if is_parenthetical else "dialogue"
        prefix = paragraphs.pop().text + " " if paragraphs[-1].kind == kind else ""
        paragraphs.append(ReferenceParagraph(kind, prefix + line.text))
    return paragraphs


def _classify_unspoken(
    block: list[LayoutLine], margin: int, previous: ReferenceParagraph | None
) -> ReferenceKind | None:
    """Return None for a block whose kind the indents do not determine."""
    first = block[0]
    if len(block) == 1 and split_heading(first.text):
        return "heading"
    if len(block) == 1 and (
        is_transition(first.text) or (first.indent > margin + 35 and first.text.isupper())
    ):
        return "transition"
    if all(abs(line.indent - margin) <= 1 for line in block):
        return "action"
    is_introduced = previous is not None and previous.kind == "action" and previous.text.endswith(":")
    return "insert" if is_introduced and (first.text.isupper() or first.text[0] in '"“') else None
