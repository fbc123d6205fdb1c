"""Detects scene headings in laid-out lines, including those without INT. or EXT."""

import re
from statistics import mode

from mpaa_core.reading.conventions import LONGEST_CUE, ends_sentence, is_omitted, is_transition, split_heading
from mpaa_core.reading.layout.lines import LayoutLine

# A heading's words and its own number, by the index of its line.
Headings = dict[int, tuple[str, str | None]]

_SPELLED_OUT_HEADING = re.compile(r"(?:IN|EX)TERIOR(?: (?!DAY|NIGHT)[A-Z]+){1,2}(?: \(.*\))?")
_NEW_SCENE = re.compile(
    r"^(?:(?:END |BEGIN )?(?:INTERCUT|MONTAGE|FLASHBACK)|SERIES OF SHOTS)\b"
    r"|^(?:(?:OPENING|MAIN|CLOSING|END) (?:TITLES|CREDITS)|CREDITS)$"
    r"|[-–—] (?:DAY|NIGHT|MORNING|EVENING|DAWN|DUSK)$"
    # A POV through a device starts a scene. A character's POV is a shot in the same scene.
    r"|^[A-Z]+ [A-Z]+ POV$"
)


def find_headings(lines: list[LayoutLine]) -> Headings:
    headings = {
        index: heading
        for index, line in enumerate(lines)
        if (heading := split_heading(line.text, line.spaced))
        and not (index and _continues_paragraph(lines[index - 1], line))
        and line.kind in (None, "action")
    }
    for index in _find_names_among_headings(lines, headings):
        del headings[index]
    heading_lines = [lines[index] for index in headings]
    # If scenes are numbered, a line without a number is not a heading.
    if not heading_lines or sum(bool(number) for _, number in headings.values()) > 0.8 * len(heading_lines):
        return headings
    indents = {line.indent for line in heading_lines}
    usual_gap = _measure_paragraph_gap(heading_lines, lines)
    for index, (line, below) in enumerate(zip(lines, [*lines[1:], None], strict=True)):
        text = line.text
        if line.gap and line.indent in indents and len(text) < LONGEST_CUE and text.isupper():
            if index in headings or text[-1] in ":!?" or is_transition(text) or is_omitted(text):
                continue
            if usual_gap and not line.turned:
                starts_scene = line.gap > usual_gap and (not below or below.gap > 0)
            else:
                starts_scene = bool(_NEW_SCENE.search(text))
            if starts_scene:
                headings[index] = text, None
    return dict(sorted(headings.items()))


def _find_names_among_headings(lines: list[LayoutLine], headings: Headings) -> list[int]:
    """Return the indices of lines such as INTERIOR DESIGNER that are set as cues, unlike the headings."""
    ambiguous = {index for index in headings if _SPELLED_OUT_HEADING.fullmatch(lines[index].text)}
    others = [index for index in headings if index not in ambiguous and index + 1 < len(lines)]
    if not ambiguous or not others:
        return []
    indent = mode(lines[index].indent for index in others)
    has_gap_below = mode(lines[index + 1].gap > 0 for index in others)
    return [
        index
        for index in ambiguous
        if index + 1 < len(lines)
        and not lines[index + 1].gap
        and (has_gap_below or lines[index].indent > indent + 8)
    ]


def _continues_paragraph(above: LayoutLine, line: LayoutLine) -> bool:
    """Whether a heading-like line, such as "ext. 204", is a wrapped line of a paragraph."""
    if line.gap or line.turned:
        return False
    second_initial = line.text.partition(" ")[2][:1]
    return (line.text[0].isupper() and second_initial.islower()) or (
        line.text[0].islower() and not ends_sentence(above.text)
    )


def _measure_paragraph_gap(headings: list[LayoutLine], lines: list[LayoutLine]) -> int | None:
    """Return the usual gap between paragraphs, if headings and under 2% of other lines have a wider one."""
    others = [line.gap for line in lines if line.gap and not line.turned and not line.text.isupper()]
    usual_gap = mode(others) if others else 1
    is_wider = [line.gap > usual_gap for line in headings if not line.turned]
    exception_count = sum(gap > usual_gap for gap in others)
    return (
        usual_gap
        if len(is_wider) > 2 and sum(is_wider) > 0.8 * len(is_wider) and exception_count <= len(others) / 50
        else None
    )
