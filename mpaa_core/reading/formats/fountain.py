"""Reads Fountain files, and Highland archives, which contain Fountain."""

import re
from collections.abc import Iterator
from itertools import pairwise

from mpaa_core.reading.conventions import (
    LONGEST_CUE,
    MAX_HEADING_LENGTH,
    is_capitalized,
    is_transition,
    join_lines,
    split_cue,
    split_heading,
)
from mpaa_core.reading.formats.fountain_emphasis import remove_emphasis
from mpaa_core.reading.layout.dialogue_classifier import compute_spoken_log_odds
from mpaa_core.reading.layout.features import extract_layout_features
from mpaa_core.reading.layout.lines import (
    LayoutLine,
    build_text_lines,
    flag_parenthetical_lines,
    get_source_span,
    undo_double_spacing,
)
from mpaa_core.reading.script_builder import Paragraph, ParsedDocument, Role, mark_bracketed_dialogue

_TITLE_KEY = re.compile(
    r"(?i)(?:title|credit|authors?|source|draft(?: date)?|date|contact(?: info)?|copyright|notes?|"
    r"revision|episode|series|format|written by)\s?:"
)
_MAX_TITLE_PAGE_LINES = 100
_HEADING_PREFIX = re.compile(r"(?i)(?:INT|EXT|EST|INT\.?/EXT|I/E)[. ]")
# Punctuation, digits and words that occur in headings and transitions but not in names.
_DIRECTION = re.compile(r"[-–—./,\d]|\b(?:INT|EXT|DAY|NIGHT|FADES?|CUT|DISSOLVE|IN|OUT|TO)\b")
ANY_KEY = re.compile(r"[\w ]{1,30}:")
_BRACKETS = re.compile(r"/\*|\*/|\[\[|\]\]|\n(?=[ \t]?\n)")
_PLACEHOLDER = "\x00"  # replaces a note or boneyard, so that its line does not count as blank
_DIRECTIVE = re.compile(r"^\{\{[^{}]{1,2000}\}\}", re.MULTILINE)  # Highland and Slugline settings
SCENE_NUMBER = r"[\w.-]{1,12}"
_EXPLICIT_NUMBER = re.compile(rf" ?#({SCENE_NUMBER})#$")
_STRONG_MARKUP = re.compile(r"\[\[[^\[\]]{1,2000}\]\]|^/\*|/\*[^*]{1,2000}\*/", re.MULTILINE)
_WEAK_MARKUP = re.compile(
    r"^(?:[.!@][A-Za-z]|[~>]|#+ |= |===)|(?:\^|#[\w.-]{1,12}#) *$|(?<![\w*])[*_]{1,3}\w[^*_\n]{0,200}[*_]",
    re.MULTILINE,
)


def has_title_page(text: str) -> bool:
    return bool(_TITLE_KEY.match(text.lstrip()[:40]))


def has_fountain_marks(text: str, indented: bool) -> bool:
    """Return whether `text` has Fountain markup. In `indented` text, only notes and boneyard are evidence."""
    return bool(_STRONG_MARKUP.search(text) or (not indented and _WEAK_MARKUP.search(text)))


def extract_script_lines(text: str, parsed: ParsedDocument) -> list[LayoutLine]:
    """Return the lines of `text`, which has LF line ends, without title page, boneyard and notes."""
    rows: list[str | None] = []
    text = _DIRECTIVE.sub(lambda match: _make_placeholder(match[0].count("\n")), text)
    for row in "".join(_remove_notes(text, parsed)).split("\n"):
        bare = row.replace(_PLACEHOLDER, "")
        rows.append(bare if bare == row or bare.strip() else None)
    lines = build_text_lines(_remove_two_space_rows(rows), stars=True)
    undo_double_spacing(lines)
    return lines[_parse_title_page(lines, parsed) :]


def _remove_two_space_rows(rows: list[str | None]) -> list[str | None]:
    """A row of two spaces continues a paragraph, unless an editor left two spaces on most blank rows."""
    padded = [row or "" for row in [*rows, "", ""]]
    separators = {
        index
        for index, row in enumerate(rows)
        if row == "  "
        and (
            split_heading(padded[index + 1])
            or (_is_cue(padded[index + 1].strip()) and padded[index + 2].strip())
        )
    }
    empty_count = sum(row == "" and bool(padded[index + 1].strip()) for index, row in enumerate(rows))
    if len(separators) > empty_count or not empty_count:
        return rows
    return [None if row == "  " and index not in separators else row for index, row in enumerate(rows)]


def _make_placeholder(line_ends: int) -> str:
    return _PLACEHOLDER + f"\n{_PLACEHOLDER}" * line_ends


def _remove_notes(text: str, parsed: ParsedDocument) -> Iterator[str]:
    """Remove notes. An unclosed opening mark, or a note that spans an empty line, is kept as text."""
    last_close = text.rfind("*/")
    copied, note, boneyard = 0, None, None
    for match in _BRACKETS.finditer(text):
        mark, start = match[0], None
        if boneyard is not None:
            if mark == "*/":
                label, start = "boneyard passage", boneyard
        elif mark == "/*" and note is None and match.end() <= last_close:
            boneyard = match.start()
        elif mark == "[[" and note is None:
            note = match.start()
        elif mark == "]]":
            label, start = "note", note
        elif mark == "\n":
            note = None
        if start is not None:
            parsed.record_omission(label, text[start + 2 : match.start()])
            yield text[copied:start] + _make_placeholder(text.count("\n", start, match.end()))
            copied, note, boneyard = match.end(), None, None
    yield text[copied:]


def _parse_title_page(lines: list[LayoutLine], parsed: ParsedDocument) -> int:
    if not lines or not ANY_KEY.match(lines[0].text):
        return 0
    end = 1
    has_headings = any(split_heading(line.text) for line in lines[:_MAX_TITLE_PAGE_LINES])
    while end < len(lines) and _continues_title_page(lines[end - 1], lines[end], has_headings):
        end += 1
    # The first key may be any word, but "FADE IN:" has the same form.
    if not any(_TITLE_KEY.match(line.text) for line in lines[: 1 if lines[0].text.isupper() else end]):
        return 0
    texts = [remove_emphasis(line.text) for line in lines[:end]]
    parsed.record_omission("title page", " ".join(texts))
    for text, below in zip(texts, [*texts[1:], ""], strict=True):
        if text.lower().startswith("title:"):
            title = text[6:].strip() or ("" if ANY_KEY.match(below) else below)
            parsed.title = None if title.startswith("![") else title
    return end


def _continues_title_page(above: LayoutLine, line: LayoutLine, has_headings: bool) -> bool:
    if _TITLE_KEY.match(line.text):
        return True
    if line.gap or split_heading(line.text):
        return False
    # In a text without scene headings, "MARA: Shut the gate." is dialogue although it has the form of a key.
    key, _, value = line.text.partition(":")
    is_key = ANY_KEY.match(line.text) and (not key.isupper() or (has_headings and value))
    return bool(is_key or line.indent or above.text.endswith(":"))


def read_fountain(lines: list[LayoutLine], parsed: ParsedDocument) -> None:
    lines = _remove_outline(lines, parsed)
    texts = [remove_emphasis(line.text) for line in lines]
    is_cue = [_is_cue(text) and not below.gap for text, below in zip(texts, lines[1:], strict=False)] + [
        False
    ]
    cast = {
        _get_cue_name(text) for text, line, cue in zip(texts, lines, is_cue, strict=False) if cue and line.gap
    }
    for index in _find_irregular_cues(lines, texts, is_cue, frozenset(cast)):
        texts[index], is_cue[index], lines[index + 1].gap = texts[index].upper(), True, 0
    is_parenthetical = flag_parenthetical_lines(texts)
    runs: list[tuple[Role, list[int]]] = []
    dialogue_indent = extract_layout_features(lines).margin + 4 if any(line.indent for line in lines) else 1
    for index, (line, text) in enumerate(zip(lines, texts, strict=True)):
        previous = runs[-1][0] if runs else None
        if line.gap and not (
            previous in ("parenthetical", "dialogue")
            and min(line.indent, lines[index - 1].indent) >= dialogue_indent
            and _continues_dialogue(
                line,
                lines[index - 1],
                text,
                is_cue[index],
                is_parenthetical[index] or is_parenthetical[index - 1],
            )
        ):
            previous = None
        kind = _get_forced_kind(text, previous)
        if kind is None and previous in ("character", "parenthetical", "dialogue"):
            is_unspaced_cue = is_cue[index] and previous == "dialogue" and _get_cue_name(text) in cast
            if text.startswith(("INT.", "EXT.")) and text.isupper() and previous == "dialogue":
                kind = "heading"
            else:
                kind = (
                    "character"
                    if is_unspaced_cue
                    else "parenthetical"
                    if is_parenthetical[index]
                    else "dialogue"
                )
        elif kind is None:
            is_isolated = previous is None and (index + 1 == len(lines) or lines[index + 1].gap > 0)
            if previous is None and is_cue[index] and _is_keyword_name(text, texts[index + 1]):
                kind = "character"
            elif (is_isolated and _HEADING_PREFIX.match(text) and len(text) <= MAX_HEADING_LENGTH) or (
                split_heading(text) and (previous is None or text[:3].isupper())
            ):
                kind = "heading"
            elif is_transition(text):
                kind = "transition"
            else:
                cue = is_cue[index] and (previous != "action" or _get_cue_name(text) in cast)
                kind = "character" if cue else "action"
        continues = kind in ("action", "dialogue") or (kind == "parenthetical" and text[:1] != "(")
        if kind == previous and continues:
            runs[-1][1].append(index)
        else:
            runs.append((kind, [index]))
    for kind, indices in runs:
        paragraph = _build_paragraph(kind, [texts[index] for index in indices])
        paragraph.source = get_source_span(lines[indices[0]], lines[indices[-1]])
        parsed.paragraphs.append(paragraph)
    mark_bracketed_dialogue(parsed.paragraphs)


def _continues_dialogue(
    line: LayoutLine, above: LayoutLine, text: str, has_cue_form: bool, near_parenthetical: bool
) -> bool:
    """Whether an indented speech continues after a blank line.

    The Fountain specification ignores indents, but typed indents show that dialogue is intended.
    """
    if has_cue_form or _get_forced_kind(text, None) or split_heading(text) or is_transition(text):
        return False
    return near_parenthetical or abs(line.indent - above.indent) <= 1


def _find_irregular_cues(
    lines: list[LayoutLine], texts: list[str], is_cue: list[bool], cast: frozenset[str]
) -> list[int]:
    """A speaker's name typed in lower case, or with a blank line under it. Fountain's rules parse the
    speech below as action, so its profanity would not count as spoken."""
    return [
        index
        for index, (text, below) in enumerate(pairwise(texts))
        if lines[index].gap
        and not (is_cue[index] or is_cue[index + 1])
        and len(text) <= LONGEST_CUE
        and _get_cue_name(text).upper() in cast
        and text[:1].isalpha()
        and not (_get_forced_kind(below, None) or split_heading(below) or is_transition(below))
        and (below[:1] == "(" or compute_spoken_log_odds(below, cast) > (2 if lines[index + 1].gap else 0))
    ]


def _remove_outline(lines: list[LayoutLine], parsed: ParsedDocument) -> list[LayoutLine]:
    remaining: list[LayoutLine] = []
    gap = 1
    for line in lines:
        text = line.text
        line.gap = max(gap, line.gap)
        # "#blessed" in a speech is dialogue, and "#1 FAN" is a cue.
        outline = text[0] in "#=" and (text.lstrip("#=")[:1] in " " or (line.gap and not text[1].isdigit()))
        if outline:
            gap = line.gap or int(text[0] == "#" or not text.strip("="))
            parsed.record_omission("synopsis" if text[0] == "=" else "section heading", text.lstrip("#="))
        else:
            remaining.append(line)
            gap = 0
    return remaining


def _is_cue(text: str) -> bool:
    name = text.partition("(")[0] if text.rstrip("^ ").endswith(")") else text
    return 0 < len(name) <= LONGEST_CUE and is_capitalized(_get_cue_name(name.rstrip()))


def _is_keyword_name(cue: str, next_text: str) -> bool:
    """Return whether a cue only resembles a heading or a transition, like IRIS or INTERIOR DESIGNER."""
    return not (
        _HEADING_PREFIX.match(cue)
        or _DIRECTION.search(_get_cue_name(cue))
        or cue.endswith(":")
        or split_heading(next_text)
    )


def _get_cue_name(cue: str) -> str:
    return split_cue(cue)[0]


def _get_forced_kind(text: str, previous: Role | None) -> Role | None:
    mark = text[:1]
    if mark == "~":
        return "dialogue"
    if previous in ("character", "parenthetical") or (previous == "dialogue" and mark != "!"):
        return None
    if mark == "." and text[1:2].isalnum() and previous != "action":
        return "heading"
    if mark == ">":
        return "action" if text.endswith("<") else "transition"
    return "action" if mark == "!" else "character" if mark == "@" else None


def _build_paragraph(kind: Role, texts: list[str]) -> Paragraph:
    if kind == "heading":
        text, number = texts[0].removeprefix("."), None
        if explicit_number := _EXPLICIT_NUMBER.search(text):
            text, number = text[: explicit_number.start()], explicit_number[1]
        elif match := split_heading(text):
            text, number = match
        return Paragraph(kind, text, number=number)
    if kind == "character":
        return Paragraph(kind, texts[0].removeprefix("@").removesuffix("^"), dual=texts[0].endswith("^"))
    if kind == "dialogue":
        return Paragraph(kind, join_lines(text.removeprefix("~") for text in texts))
    bare = (text[1:].removesuffix("<") if text[:1] == ">" else text.removeprefix("!") for text in texts)
    return Paragraph(kind, join_lines(bare))
