"""Serializes a draft as a new Fountain file or transcript."""

import re
from collections.abc import Iterator

from mpaa_core.drafts.revision import Line, Revision, format_cue, is_dual
from mpaa_core.reading.conventions import is_capitalized, is_transition, split_cue, split_heading
from mpaa_core.reading.formats.fountain import ANY_KEY, SCENE_NUMBER
from mpaa_core.reading.formats.fountain_emphasis import remove_emphasis
from mpaa_core.script import Script
from mpaa_core.writing.patches import OFF_SCREEN_PREFIX

_DELIMITER = re.compile(r"(?<=\[)(?=\[)|(?<=\])(?=\])|(?<=/)(?=\*)")
_NOTE_DELIMITER = re.compile(rf"{_DELIMITER.pattern}|(?<=\*)(?=/)")
_LEADING_MARKS = re.compile(r"^[\W_]+")


def write_fountain(revision: Revision) -> str:
    script = revision.original
    first_number = 0 if script.scenes[0].heading is None else 1
    is_numbered = any(s.heading and s.number != str(i) for i, s in enumerate(script.scenes, first_number))
    rows = [f"Title: {escape_markup(script.title)}"] if script.title else []
    for index, scene in revision.scenes.items():
        lines = revision.get_lines(index)
        above = None
        for position, line in enumerate(lines):
            if line.state == "struck":
                continue
            row = format_line(
                line, above, line.kind == "character" and is_dual(script.scenes[index], lines, position)
            )
            if line.kind == "heading" and is_numbered and re.fullmatch(SCENE_NUMBER, scene.number):
                row += f" #{scene.number}#"
            rows += [row] if continues_speech(line, above) else ["", row]
            above = line
    return "\n".join(rows).lstrip("\n") + "\n"


def continues_speech(line: Line, above: Line | None) -> bool:
    """Whether `line` is part of the same speech as `above`, with no blank row between them."""
    if above is None or line.kind not in ("dialogue", "parenthetical"):
        return False
    return above.kind in ("character", "parenthetical", "dialogue")


def format_line(line: Line, above: Line | None, is_dual_cue: bool = False) -> str:
    """One row of Fountain, with a forcing mark only where it would parse as another kind."""
    text = escape_markup(normalize_text(line.kind, line.text))
    if line.state == "off screen":
        return format_note(OFF_SCREEN_PREFIX + line.text)
    if line.kind == "heading":
        return text if split_heading(text) == (text, None) else f".{text}"
    if line.kind == "character":
        is_unambiguous = text[0].isalpha() and is_capitalized(split_cue(text)[0]) and not _is_structure(text)
        return ("" if is_unambiguous else "@") + text + " ^" * is_dual_cue
    if line.kind == "transition":
        return text if text.endswith("TO:") and is_transition(text) else f"> {text}"
    if not continues_speech(line, above) and line.kind == "dialogue":
        return f"~{text}"  # a lyric is the only spoken element that needs no cue
    if continues_speech(line, above):
        is_ambiguous = line.kind == "dialogue" and (text[0] in "(#=!~{" or text.startswith(("INT.", "EXT.")))
        return "~" * is_ambiguous + text
    return "!" * bool(text[0] in "!@~.>#={" or _is_structure(text) or ANY_KEY.match(text)) + text


def normalize_text(kind: str, text: str) -> str:
    """Fountain cannot represent a heading with leading punctuation, or an unclosed parenthetical."""
    if kind == "heading":
        return _LEADING_MARKS.sub("", text) or text
    return (
        text + ")" * (text.count("(") - text.count(")") - text.count("}"))
        if kind == "parenthetical"
        else text
    )


def format_note(text: str) -> str:
    """`text` is one line. A space splits each pair of characters that would delimit a note or boneyard."""
    return "[" + _NOTE_DELIMITER.sub(" ", f"[{text}]") + "]"


def escape_markup(text: str) -> str:
    """An asterisk in a self-censored word is escaped only if it would parse as emphasis."""
    if remove_emphasis(text) != text:
        text = re.sub(r"[*_\\]", r"\\\g<0>", text)
    return _DELIMITER.sub(r"\\", text)


def _is_structure(text: str) -> bool:
    return bool(split_heading(text)) or is_transition(text)


def write_transcript(script: Script) -> str:
    """One row for each speech, as in subtitles."""
    return "".join(_iterate_transcript(script))


def _iterate_transcript(script: Script) -> Iterator[str]:
    for scene in script.scenes:
        for element in scene.elements:
            if element.kind == "character":
                yield f"{format_cue(element)}: "
            elif element.kind == "action" and element.text[0] not in "[(":
                yield f"[{element.text}]\n"
            else:
                yield f"{element.text}\n"
