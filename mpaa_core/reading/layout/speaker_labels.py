"""Splits lines that hold both a cue and its speech, as in plays: after a colon or a dash, or in a column."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from mpaa_core.reading.conventions import (
    LONGEST_CUE,
    collapse_whitespace,
    ends_sentence,
    is_capitalized,
    is_shot,
    split_cue,
    split_label,
)
from mpaa_core.reading.layout.dialogue_classifier import compute_spoken_log_odds
from mpaa_core.reading.layout.features import LayoutFeatures, parse_cue_name
from mpaa_core.reading.layout.lines import LayoutLine

_CUE = r"([^\W\d_][\w.'’#&/]*(?:[ -][\w.'’#&/]+){0,3}?(?: ?\([^()]{1,60}\))?)"
_DASH_LABEL = re.compile(_CUE + r"(?: [-–]{1,2} | ?— ?|-- ?)(\S.*)")
_COLUMN_LABEL = re.compile(_CUE + r":?(?: {2,}|(?<=:) )(\S.*)")
# "MARA Shut the gate." or "MARA. Shut the gate."
_RUN_IN_LABEL = re.compile(
    r"(?!(?:MRS?|MS|DR|ST)\. [A-Z][a-z])([A-Z][A-Z.'’#\d-]+(?: [A-Z#\d][A-Z.'’\d-]*){0,2}) "
    r"((?:[A-Z][a-z'’ ,]|\([a-z]|(?<=\. )[^A-Z]).*)"
)
_DIRECTION_LABEL = re.compile(
    r"(?i)sign|text|caption|chyron|subtitle|card|graphics?|headline|note|music|sound|fx|setting|time|place"
)
_BRACKETED_LABEL = re.compile(rf"\[{_CUE}\]:? (\S.*)")
_SPEECH_NUMBER = re.compile(r"\d{1,3}[.)]? +")  # radio and animation scripts number their speeches
_LEADING_PARENTHETICAL = re.compile(r"(\([^()]*\)) (.+)")


@dataclass(frozen=True, slots=True)
class SpeakerLabel:
    cue: str
    speech: str


def split_dash_label(text: str) -> tuple[str, str] | None:
    """Return the cue and the speech in "NAME - speech"."""
    match = _DASH_LABEL.match(text)
    return (match[1], match[2]) if match and is_speaker(match[1]) else None


def is_speaker(cue: str) -> bool:
    name = parse_cue_name(cue)
    if not name or is_shot(name.upper()) or _DIRECTION_LABEL.fullmatch(name):
        return False
    return is_capitalized(name) or name.istitle()


def find_labels(lines: list[LayoutLine], layout: LayoutFeatures) -> dict[int, SpeakerLabel]:
    """Return every possible label, by the index of its line."""
    labels, needs_support = {}, []
    for index, line in enumerate(lines):
        if line.kind or index in layout.headings:
            continue
        if number := _SPEECH_NUMBER.match(line.spaced):
            line = replace(
                line,
                text=collapse_whitespace(line.spaced[number.end() :]),
                spaced=line.spaced[number.end() :],
            )
        if not line.text.removeprefix("[")[:1].isupper():
            continue
        parts = split_label(line.text)
        if (
            not parts
            and (parts := _split_unpunctuated_label(line))
            and not is_capitalized(split_cue(parts[0])[0])
        ):
            needs_support.append(index)
        if parts and parts[1] and not _DIRECTION_LABEL.fullmatch(parts[0]):
            labels[index] = SpeakerLabel(parts[0], collapse_whitespace(parts[1]))
    # A word in title case before a dash starts ordinary sentences too, so it must recur or be usual.
    counts = Counter(split_cue(label.cue)[0] for label in labels.values())
    is_usual_style = len(needs_support) > max(1, len(labels) / 2, len(lines) / 8)
    for index in needs_support:
        if counts[split_cue(labels[index].cue)[0]] < 2 and not is_usual_style:
            del labels[index]
    return labels


def _split_unpunctuated_label(line: LayoutLine) -> tuple[str, str] | None:
    match = _COLUMN_LABEL.match(line.spaced) if "  " in line.spaced else None
    # Two spaces after a full stop separate sentences.
    if match and is_speaker(match[1]) and (match[1][-1] != "." or match[1].isupper()):
        return match[1].removesuffix("."), match[2]
    if parts := split_dash_label(line.text):
        return parts
    if (match := _BRACKETED_LABEL.match(line.text)) and is_speaker(match[1]):
        return match[1], match[2]
    match = _RUN_IN_LABEL.match(line.text) if line.gap else None
    return (match[1].removesuffix("."), match[2]) if match else None


def find_stray_labels(lines: list[LayoutLine], layout: LayoutFeatures) -> dict[int, SpeakerLabel]:
    """Return the labels in a script that sets its other cues on their own lines.

    Each has a name in capitals, which is in the cast if there is one, and words that read as speech.
    """
    labels = {}
    for index, line in enumerate(lines):
        if not line.text[:2].isupper() or line.text.isupper() or line.kind or index in layout.headings:
            continue
        parts = split_label(line.text) or _split_unpunctuated_label(line)
        if (
            parts
            and (split_cue(parts[0])[0] in layout.cast or (not layout.cast and parts[0][:2].isupper()))
            and is_speaker(parts[0])
            and (line.gap or line.turned or not layout.regular)
            and not parts[1][:1].islower()
            and compute_spoken_log_odds(parts[1], layout.cast) > (2 if layout.cast else 1)
        ):
            labels[index] = SpeakerLabel(parts[0], collapse_whitespace(parts[1]))
    return labels


def split_labelled_lines(lines: list[LayoutLine], labels: dict[int, SpeakerLabel]) -> list[LayoutLine]:
    """Replace each labelled line with a cue and a speech.

    Where speeches wrap with a hanging indent, that indent determines the kind of the other lines.
    """
    is_hanging = has_hanging_indents(lines, labels)
    output: list[LayoutLine] = []
    cue: LayoutLine | None = None  # of the speech that the current line may continue
    for index, line in enumerate(lines):
        label = labels.get(index)
        if (
            label
            and cue
            and is_hanging
            and len(cue.text) < LONGEST_CUE
            and _wraps_name(line, label, output[-1])
        ):
            cue.text = f"{cue.text.removesuffix(':')} {label.cue.upper()}:"
            output.append(replace(line, text=label.speech, kind="dialogue"))
        elif label:
            speech_lines = build_speech_lines(line, label.cue, label.speech)
            cue = speech_lines[0]
            output += speech_lines
        elif not is_hanging or line.kind:
            output.append(line)
        elif cue and (line.indent > cue.indent + 2 or (line.text[0] == "(" and not line.gap)):
            output.append(_continue_speech(line))
        else:
            output.append(replace(line, kind="action", gap=line.gap or int(cue is not None)))
            cue = None
    return output


def has_hanging_indents(lines: list[LayoutLine], labels: dict[int, SpeakerLabel]) -> bool:
    """Whether most speeches that wrap continue to the right of their cue."""
    is_indented = [
        below.indent > lines[index].indent + 2
        for index, label in labels.items()
        for below in lines[index + 1 : index + 2]
        if not below.gap and index + 1 not in labels and not ends_sentence(label.speech)
    ]
    if not is_indented:
        return all("   " in lines[index].spaced and len(lines[index].text) < 80 for index in labels) and (
            len(labels) > len(lines) / 12
        )
    return len(labels) > len(lines) / 12 and sum(is_indented) > 0.8 * len(is_indented)


def _wraps_name(line: LayoutLine, label: SpeakerLabel, above: LayoutLine) -> bool:
    """Whether the label is the second line of a name that is too wide for its column."""
    return not line.gap and label.speech[0].islower() and not ends_sentence(above.text)


def _continue_speech(line: LayoutLine) -> LayoutLine:
    """Radio scripts set sound effects in the speech column, in capitals and after a blank line."""
    is_sound = line.gap and line.text.isupper() and line.text[-1] not in "!?"
    return line if is_sound else replace(line, kind="dialogue")


def build_speech_lines(line: LayoutLine, cue: str, speech: str) -> list[LayoutLine]:
    """Return a cue line, then the speech, with any leading parenthetical on its own line."""
    match = _LEADING_PARENTHETICAL.fullmatch(speech)
    return [
        replace(line, text=cue.upper() + ":", gap=1, kind="character"),
        *(
            replace(line, text=text, gap=0, turned=False, kind="dialogue")
            for text in (match.groups() if match else [speech])
        ),
    ]
