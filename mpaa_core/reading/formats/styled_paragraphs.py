"""Classifies the paragraphs of a structured file by their style names, or else by their layout."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from mpaa_core.reading.conventions import (
    collapse_whitespace,
    is_capitalized,
    is_shot,
    join_lines,
    remove_invisible,
    split_cue,
    split_heading,
)
from mpaa_core.reading.formats.plain_text import read_lines
from mpaa_core.reading.layout.dialogue_classifier import compute_spoken_log_odds
from mpaa_core.reading.layout.features import parse_cue_name
from mpaa_core.reading.layout.lines import LayoutLine, flag_parenthetical_lines, make_line
from mpaa_core.reading.layout.tables import unfold_table
from mpaa_core.reading.limits import MAX_CHARACTERS, MAX_LINES, check_length
from mpaa_core.reading.script_builder import Paragraph, ParsedDocument, Role, mark_bracketed_dialogue
from mpaa_core.script import Span

TWIPS_PER_CHARACTER = 144
# Nominal indents of aligned text, which only need to exceed the indent of action.
CENTER_INDENT, RIGHT_INDENT = 15, 45

# Text, and the label of its exclusion if it is not script, such as "struck-through passage".
TextRun = tuple[str, str | None]

_ROLES: list[tuple[re.Pattern[str], Role]] = [
    (re.compile(r"scene ?head|slug"), "heading"),
    (re.compile(r"paren|wryl"), "parenthetical"),
    (re.compile(r"dialog|lyric|singing|song|speech"), "dialogue"),
    (re.compile(r"character|speaker"), "character"),
    (re.compile(r"transition"), "transition"),
    (re.compile(r"action|shot|description|act\b"), "action"),
]
_LENGTH = re.compile(r"(-?(?:[0-9]{1,7}(?:\.[0-9]{0,20})?|\.[0-9]{1,20}))([a-z%]{0,3})")
_TWIPS_PER_UNIT = {"": 1, "in": 1440, "cm": 567, "mm": 56.7, "pt": 20, "pc": 240, "pi": 240, "px": 15}
_TWIPS_PER_UNIT |= {"em": 240, "rem": 240, "ch": 144, "%": 86.4}  # of 12-point Courier, on a 6-inch line
_EXCLUDED_STYLES = [
    (re.compile(r"^(?:outline|sequence|section|beat)\b"), "outline paragraph"),
    (re.compile(r"summary|synopsis"), "synopsis"),
    (re.compile(r"\bnotes?\b"), "note"),
    (re.compile(r"cast list"), "cast list"),
]
_PARENTHETICAL_THEN_SPEECH = re.compile(r"(\([^()]*\))\s+([A-Z][^()]*)")


@dataclass(frozen=True, slots=True)
class Cell:
    """A position in a table of several columns. `table` is any number that is unique to the table."""

    table: int
    row: int
    column: int


@dataclass(slots=True)
class StyledParagraph:
    """A paragraph as stored in its file. `indent` is in tenths of an inch, `space_above` in lines."""

    style: str
    text: str
    source: Span | None = None
    page: int | None = None
    number: str | None = None
    dual: bool = False
    indent: int = 0
    space_above: int = 0
    font: str = ""
    shortened: bool = False  # by words struck out, hidden or deleted
    cell: Cell | None = None


def get_style_role(style: str) -> Role | None:
    return next((role for pattern, role in _ROLES if pattern.search(style.lower())), None)


def resolve_style_name(names: list[str]) -> str:
    """Return the first name that has a meaning among a style's `names`: its own, then its ancestors'."""
    known_names = (name for name in names if get_style_role(name) or _get_exclusion(name))
    return next(known_names, names[0] if names else "")


def _get_exclusion(style: str) -> str | None:
    return next((label for pattern, label in _EXCLUDED_STYLES if pattern.search(style.lower())), None)


def parse_length(length: str) -> int:
    """Convert a length such as "72pt" or "1.5in" to twips. A bare number is in twips, and other text is 0."""
    match = _LENGTH.fullmatch(length.strip())
    return round(float(match[1]) * _TWIPS_PER_UNIT.get(match[2], 0)) if match else 0


def count_blank_lines(twips: int) -> int:
    """Quantize the space between two paragraphs to 0, 1 or 2 lines."""
    return (twips > 0) + (twips >= 400)


def parse_page_number(label: str | None) -> int | None:
    """Parse a page label to an integer. The locked page "12A" gives 12."""
    match = re.search(r"[0-9]{1,4}", label or "")
    return int(match[0]) if match else None


def build_paragraph(style: str, runs: Iterable[TextRun], parsed: ParsedDocument) -> StyledParagraph:
    """Join the included `runs`, and count the excluded ones in `parsed`."""
    paragraph = StyledParagraph(style, "")
    texts = []
    for exclusion, group in groupby(runs, key=lambda run: run[1]):
        text = "".join(text for text, _ in group)
        if exclusion:
            parsed.record_omission(exclusion, text)
            paragraph.shortened = paragraph.shortened or bool(text.strip())
        else:
            texts.append(text)
    paragraph.text = "".join(texts)
    return paragraph


def read_styled_paragraphs(paragraphs: list[StyledParagraph], parsed: ParsedDocument) -> ParsedDocument:
    """Classify by style if the cues are styled, and by layout otherwise."""
    check_length(sum(1 + paragraph.text.count("\n") for paragraph in paragraphs), MAX_LINES)
    check_length(sum(len(paragraph.text) for paragraph in paragraphs), MAX_CHARACTERS)
    styles = {paragraph.style for paragraph in paragraphs}
    roles = {style: get_style_role(style) for style in styles}
    exclusions = {style: label for style in styles if (label := _get_exclusion(style))}
    script = []
    for paragraph in paragraphs:
        if paragraph.style in exclusions:
            parsed.record_omission(exclusions[paragraph.style], paragraph.text)
        elif paragraph.text.strip(" \t") or not paragraph.shortened:  # else it would count as a blank line
            script.append(paragraph)
    cues = [
        roles[paragraph.style]
        for paragraph in script
        if parse_cue_name(collapse_whitespace(paragraph.text)) and paragraph.text.isupper()
    ]
    unstyled = sum(roles[paragraph.style] is None for paragraph in script if paragraph.text.strip())
    styled_cues = sum(roles[paragraph.style] == "character" for paragraph in script)
    if (styled_cues and styled_cues >= cues.count(None)) or not (unstyled or cues.count("action") > 10):
        _read_paragraphs_by_style(list(_assign_table_styles(script, roles)), parsed)
        return parsed
    return read_lines(_convert_to_lines(script), parsed)


def _read_paragraphs_by_style(paragraphs: list[StyledParagraph], parsed: ParsedDocument) -> None:
    roles = {style: get_style_role(style) for style in {paragraph.style for paragraph in paragraphs}}
    cast = frozenset(
        split_cue(each.text.strip())[0].upper() for each in paragraphs if roles[each.style] == "character"
    )
    previous, previous_indent, follows_unknown_cue = None, 0, False
    parts = (
        (styled, *part)
        for styled in paragraphs
        for part in _split_paragraph(roles[styled.style], styled.text)
    )
    for styled, kind, raw_text in parts:
        text = collapse_whitespace(join_lines(raw_text.split("\n")))
        if not text:
            continue
        is_unstyled = kind is None
        # Unstyled text under an unstyled name may be a speech that was pasted in.
        may_be_speech = is_unstyled and follows_unknown_cue and not text.isupper()
        if is_unstyled and text.isupper() and split_cue(text)[0] in cast:
            kind = "character"
        elif may_be_speech and compute_spoken_log_odds(text, cast) > 0:
            parsed.paragraphs[-1].kind, kind = "character", "dialogue"
        elif kind is None:
            is_continuation = previous == "dialogue" and styled.indent == previous_indent > 0
            kind = "dialogue" if is_continuation or previous in ("character", "parenthetical") else "action"
        # These programs print headings and cues in capitals and add a parenthetical's brackets themselves.
        if kind in ("heading", "transition") or (
            kind == "character" and not is_capitalized(split_cue(text)[0])
        ):
            text = text.upper()
        elif kind == "dialogue" and text[1:2].islower() and flag_parenthetical_lines([text])[0]:
            kind = "parenthetical"
        elif kind == "parenthetical" and not text.startswith("("):
            text = f"({text.removesuffix(')')})"
        paragraph = Paragraph(kind, text, styled.source, styled.page, styled.number, styled.dual)
        paragraph.uncertain = may_be_speech and kind == "action"
        parsed.paragraphs.append(paragraph)
        follows_unknown_cue = is_unstyled and kind == "action" and _is_cue_text(text)
        previous, previous_indent = kind, styled.indent
    mark_bracketed_dialogue(parsed.paragraphs)


def _split_paragraph(role: Role | None, text: str) -> Iterator[tuple[Role | None, str]]:
    """Separate a speech that is in the same paragraph as its cue or its parenthetical."""
    if role == "character":
        cue, _, below = text.strip().partition("\n")
        if is_capitalized(split_cue(cue)[0]) and not is_capitalized(split_cue(collapse_whitespace(below))[0]):
            yield role, cue
            role, text = "parenthetical" if below.lstrip().startswith("(") else "dialogue", below
    if role == "parenthetical" and (match := _PARENTHETICAL_THEN_SPEECH.fullmatch(text.strip())):
        yield role, match[1]
        role, text = "dialogue", match[2]
    yield role, text


def _assign_table_styles(
    paragraphs: list[StyledParagraph], roles: dict[str, Role | None]
) -> Iterator[StyledParagraph]:
    """Give the unstyled paragraphs of tables the styles that their cells imply, and mark dual dialogue."""
    for table_index, group in groupby(paragraphs, key=_get_table_index):
        members = list(group)
        if table_index is None:
            yield from members
        elif _has_styled_speeches(members, roles):
            for _, row in groupby(members, key=lambda member: member.cell and member.cell.row):
                first_cue_cell = None
                for member in row:
                    if roles[member.style] == "character":
                        first_cue_cell = first_cue_cell or member.cell
                        member.dual = member.cell != first_cue_cell
                    yield member
        else:
            for line in _convert_table(members):
                kind = "slugline" if split_heading(line.text) else line.kind or ""
                is_dual = kind == "character" and line.column > 1
                yield StyledParagraph(
                    kind, line.text.removesuffix(":") if kind == "character" else line.text, dual=is_dual
                )


def _has_styled_speeches(paragraphs: list[StyledParagraph], roles: dict[str, Role | None]) -> bool:
    """Return whether a table's paragraphs all have roles, and each cue shares its cell with its speech."""
    nonblank = [paragraph for paragraph in paragraphs if paragraph.text.strip()]
    return all(roles[paragraph.style] for paragraph in nonblank) and all(
        paragraph.cell == following.cell
        for paragraph, following in pairwise(nonblank)
        if roles[paragraph.style] == "character"
    )


def _get_table_index(paragraph: StyledParagraph) -> int | None:
    return paragraph.cell.table if paragraph.cell else None


def _convert_table(paragraphs: list[StyledParagraph]) -> list[LayoutLine]:
    rows: dict[int, dict[int, list[LayoutLine]]] = defaultdict(lambda: defaultdict(list))
    for paragraph in paragraphs:
        if cell := paragraph.cell:
            texts = filter(str.strip, paragraph.text.replace("\f", "\n").split("\n"))
            rows[cell.row][cell.column] += (make_line(remove_invisible(text).strip(), 0) for text in texts)
    return unfold_table([[row[column] for column in range(max(row) + 1)] for row in rows.values()])


def _convert_to_lines(paragraphs: list[StyledParagraph]) -> list[LayoutLine]:
    # Space above every paragraph, or above none, does not show where a speech ends.
    nonblank = [paragraph for paragraph in paragraphs if paragraph.text.strip()]
    spaced_fraction = sum(paragraph.space_above > 0 for paragraph in nonblank) / max(1, len(nonblank))
    lines: list[LayoutLine] = []
    paragraph_starts = []
    gap, turned = 0, False
    for table_index, group in groupby(paragraphs, key=_get_table_index):
        if table_index is not None:
            lines += _convert_table(list(group))
            gap, turned = 1, False
            continue
        for paragraph in group:
            gap += paragraph.space_above if 0.1 < spaced_fraction < 0.9 else 0
            for position, row in enumerate(paragraph.text.replace("\f", "\n\f\n").split("\n")):
                if row.strip():
                    line = make_line(remove_invisible(row), gap, paragraph.source)
                    line.indent += paragraph.indent
                    line.turned, line.font = turned, paragraph.font
                    paragraph_starts += [len(lines)] if position == 0 else []
                    lines.append(line)
                    gap, turned = 0, False
                else:
                    gap, turned = gap + 1, turned or row == "\f"
    is_hard_wrapped = sum(lines[index].text[:1].islower() for index in paragraph_starts) > len(lines) / 8
    if sum(line.gap > 0 for line in lines) < len(lines) / 5 and not is_hard_wrapped:
        for index in filter(None, paragraph_starts):
            lines[index].gap = lines[index].gap or int(not _continues_speech(lines[index - 1], lines[index]))
    return lines


def _is_cue_text(text: str) -> bool:
    name = parse_cue_name(text)
    return bool(name and is_capitalized(name) and not is_shot(name))


def _continues_speech(above: LayoutLine, line: LayoutLine) -> bool:
    name = parse_cue_name(above.text)
    return bool(name and is_capitalized(name)) or above.text.startswith("(") or line.text.startswith("(")
