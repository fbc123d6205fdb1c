"""Format-independent patterns for scene headings, cues and transitions."""

import re
import unicodedata
from collections.abc import Iterable

# No heading, cue or transition is longer, so no pattern here is ever tried on a long line.
MAX_HEADING_LENGTH = 200
LONGEST_CUE = 80
MAX_EXTENDED_CUE_LENGTH = 2 * LONGEST_CUE  # a name and its extensions in brackets

_NUMBER = r"[A-Z]{0,2}-?\d{1,4}(?:[.-]?[A-Z]{1,3}\d{0,2}|[.-]\d{1,3}|[A-Z]?[.-]?(?:pt|part)\.?\d{0,2}|[a-e])?"
_SETTING_PREFIX = r"(?:INT|EXT|INTERIOR|EXTERIOR|I\.?/E|E\.?/I)"
_HEADING = re.compile(
    rf"(?:(?:(?i:scene|sc\.?|seq\.?) )?({_NUMBER})[.):]? ?(?:[-–—] )?|[^\w(\[]{{1,3}} ?)?"
    rf"((?:{_SETTING_PREFIX}(?![A-Za-z'’])|EST\.|(?i:int|ext|i/e)[./]).*)"
)
_ONLY_NUMBER = re.compile(rf"{_NUMBER}\.?")
_NUMBERED_TWICE = re.compile(rf"({_NUMBER})\.? (.*[A-Za-z]{{2}}.*) \1\.?")
_LAST_NUMBER = re.compile(
    r"(.*(?:DAY|NIGHT|MORNING|EVENING|NOON|DUSK|DAWN|LATER|CONTINUOUS|SAME)\.?) "
    rf"(?!(?:1[5-9]|2\d)\d\d)({_NUMBER})"  # not a year
)
_OMITTED = re.compile(
    rf"(?:{_NUMBER}(?: ?(?:-|thru|THRU|&|,) ?{_NUMBER})?\.? )?"
    rf"\(?(?:SCENES? )?(?:OMIT(?:TED)?|(?<=SCENE )DELETED)\)?\.?(?: {_NUMBER}\.?)?"
)
_TRANSITION = re.compile(
    r"(?:[A-Z .'’-]{2,30} )?TO ?:|(?:[A-Z]+ )?"
    r"(?:FADE|CUT|DISSOLVE|WIPE|IRIS(?= ))S?"
    r"(?: (?:IN|OUT|UP|TO|ON|BACK|BLACK|WHITE|FROM))* ?[:.]*"
)
_CUE = re.compile(r"([^()\[\]{}]+?) ?((?:[(\[{][^()\[\]{}]*[)\]}]? ?)*)[:^]?")
# An extension whose opening bracket is missing or was misread, as in "TESS \\SHOUTING)".
_UNOPENED_EXTENSION = re.compile(r"([^()\[\]{}]+?) (?:[\\|/<!] ?([^()\[\]{}]+)|([^()\[\]{} ]+))[)\]}]")
_BARE_EXTENSION = re.compile(r" (V\.? ?[O0]\.?|[O0]\. ?[SC]\.?|V/O|O/S|CONT['’]?D\.?)$")
_SPEECH_EXTENSION = re.compile(r"\((?:V\.?[O0]|[O0]\.?[SC])\.?\)")
_BRACKETED = re.compile(r"[(\[{]([^()\[\]{}]*)")
_CONTINUATION = re.compile(
    r"(?i)[ ,;/-]{0,3}\b(?:cont(?:inued|inuing|['’‘`]{0,2} ?d)?|con['’]t)\b\.?[ ,;/-]{0,3}"
)
_NAME_PARTS = re.compile(
    r"\b(?:Ma?c|D[aeiu]|L[ae]|Van|Von)(?=[A-Z])|\b(?:and|de|van|von|Mrs?|Ms|Dr|Jr)\b"
    r"|(?<=\d)(?:st|nd|rd|th)\b"
)
_SHOT = re.compile(
    r"\b(?:ANGLE|SHOTS?|POV|P\.O\.V|CLOSE|CLOSER|CLOSEUP|E?CU|INSERT|MONTAGE|INTERCUT|FLASHBACK|CAMERA|"
    r"LATER|CONTINUOUS|CONTINUED|SUPER|SUPERIMPOSE|TITLES?|CREDITS|SERIES|REVERSE|WIDE|WIDER|SFX|FADE|CUT|"
    r"DISSOLVE|OMIT|OMITTED|SEQUENCE|SCENE)\b"
    r"|^(?:BACK|ON|IN|AT|INSIDE|OUTSIDE|OVER|WITH|END|ACT|WE)\b|^THE END"
)
_CAMERA_DIRECTION = re.compile(
    r"\b(?:ANGLE|SHOTS?|POV|P\.O\.V|CLOSE-?UP|E?CU|INSERT|MONTAGE|INTERCUT|FLASHBACK|SUPER(?:IMPOSE)?$|LATER)\b"
    r"|^(?:CLOSER?|TIGHT|WIDER?|BACK|REVERSE|TITLES?)(?: (?:ON|TO|CARD)\b|$)|^ON "
)
_LABEL = re.compile(r"([^\W\d_][\w.'’#&/ -]{0,30}?)( ?[(\[][^()\[\]]{1,60}[)\]])? ?:(?:\s+|$|(?=[^\W\d]))")
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069"
    r"\ud800-\udfff\ufeff\ufffe\uffff]"
)
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def remove_invisible(text: str) -> str:
    """Remove control and zero-width characters from `text`, and normalize its Unicode."""
    text = _INVISIBLE.sub("", text)
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _LIGATURE.sub(lambda m: unicodedata.normalize("NFKC", m[0]), text))


def collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def join_lines(lines: Iterable[str]) -> str:
    """Join wrapped lines. A word broken at a hyphen is joined without a space, and keeps the hyphen."""
    parts: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if parts:
            last = parts[-1]
            is_hyphenated = last[-1] == "-" and last[-2:-1].isalpha()
            if not (is_hyphenated and (line[0].islower() or (last[-2].isupper() and line[:2].isupper()))):
                parts.append(" ")
        parts.append(line)
    return "".join(parts)


def ends_sentence(text: str) -> bool:
    return text[-1:] in ".!?\"”)]…:'’—–" or text.endswith(("--", " -"))


def split_heading(text: str, spaced: str = "") -> tuple[str, str | None] | None:
    """Return (heading, scene number), or None if the line is not a heading.

    `spaced` is the line with its original spacing, which separates a number in the right margin.
    """
    if len(text) > MAX_HEADING_LENGTH:
        return None
    if (numbered_twice := _NUMBERED_TWICE.fullmatch(text)) and (
        numbered_twice[2].isupper() or _HEADING.match(numbered_twice[2])
    ):
        return numbered_twice[2], numbered_twice[1]
    if not (match := _HEADING.match(text)):
        return None
    in_margin = spaced.rpartition("   ")[2].strip()
    if not match[1] and _ONLY_NUMBER.fullmatch(in_margin):
        return match[2].removesuffix(in_margin).rstrip(), in_margin.rstrip(".")
    if not match[1] and (last := _LAST_NUMBER.fullmatch(match[2])):
        return last[1], last[2]
    return match[2], match[1]


def is_omitted(text: str) -> bool:
    """Whether `text` is the placeholder for an omitted scene."""
    return len(text) < LONGEST_CUE and bool(_OMITTED.fullmatch(text))


def is_transition(text: str) -> bool:
    return len(text) < LONGEST_CUE and bool(_TRANSITION.fullmatch(text))


def is_unambiguous_transition(text: str) -> bool:
    """Whether `text` is a transition that could not be a name, as CREW CUT could."""
    return is_transition(text) and not text.endswith(("FADE", "CUT", "WIPE"))


def is_camera_direction(name: str) -> bool:
    """Whether `name` has a camera term that is rare in names. `is_shot` also accepts ambiguous terms."""
    return bool(_CAMERA_DIRECTION.search(name))


def is_shot(name: str) -> bool:
    """Whether an uppercase line is more likely a camera direction than a name."""
    return bool(_SHOT.search(name))


def split_cue(text: str) -> tuple[str, str]:
    """Return the name and the extension in a cue. (CONT'D) is dropped."""
    match = _CUE.fullmatch(text) if len(text) <= MAX_EXTENDED_CUE_LENGTH else None
    if not match:
        unopened = _UNOPENED_EXTENSION.fullmatch(text) if len(text) <= LONGEST_CUE else None
        if unopened and unopened[1].isupper():
            return split_cue(f"{unopened[1]} ({unopened[2] or unopened[3]})")
        return text, ""
    name, extensions = match[1].strip(), _BRACKETED.findall(match[2])
    while bare := _BARE_EXTENSION.search(name):
        name, extensions = name[: bare.start()], [bare[1], *extensions]
    return name, ", ".join(
        filter(None, (_CONTINUATION.sub("", extension).strip() for extension in extensions))
    )


def has_speech_extension(cue: str) -> bool:
    """Whether a line has (V.O.), (O.S.) or (O.C.), as only a cue does."""
    return bool(_SPEECH_EXTENSION.search(cue))


def is_capitalized(name: str) -> bool:
    """Whether `name` is uppercase like a cue, allowing forms such as McBRIDE and 2nd COP."""
    return name.isupper() or (not name[-2:].islower() and _NAME_PARTS.sub("", name).isupper())


def split_label(text: str) -> tuple[str, str] | None:
    """Split "NAME: speech" into its cue and speech."""
    match = _LABEL.match(text) if ":" in text[:100] else None
    if not match or match[1].count(" ") > 3 or is_shot(match[1].upper()):
        return None
    return match[1] + (match[2] or ""), text[match.end() :]
