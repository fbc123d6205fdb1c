"""Reads bare dialogue, one caption per line: subtitles and transcripts."""

import re
from collections.abc import Iterator

from mpaa_core.profanity import BLEEP, find_profanity
from mpaa_core.reading.conventions import is_capitalized, split_label
from mpaa_core.reading.script_builder import Paragraph, Role
from mpaa_core.script import Span

_STYLING = re.compile(r"</?(?:[biu]|font)\b[^<>]{0,200}>|\{\\[^{}]{0,200}\}", re.IGNORECASE)
_NEW_SPEAKER = re.compile(r"^(?:[-–—]|>>)+ ?|(?<=[.!?\])\"♪]) (?:-|>>) ?(?=[^\s-])| - (?=[A-Z])")
_BRACKETED = re.compile(r"\[([^\[\]]{1,200})\]|\(([^()]{1,200})\)")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_SPOKEN_SENTENCE = re.compile(r"(?=.*\b(?i:i|you|we|me|my|your)\b).*[.!?…]|.* .*[!?]")
_PHRASE_WORDS = frozenset({"i", "you", "me", "it", "is", "said", "say", "says"})


def read_caption(text: str, source: Span | None = None, time: str | None = None) -> Iterator[Paragraph]:
    """Yield the speaker labels, sound descriptions and dialogue of one caption."""
    for turn in _NEW_SPEAKER.split(_STYLING.sub("", text).strip()):
        for kind, part in _split_turn(turn):
            if _ALPHANUMERIC.search(part) or BLEEP.search(part):
                yield Paragraph(kind, part, source, time=time)


def _split_turn(turn: str) -> Iterator[tuple[Role, str]]:
    if (label := split_label(turn)) and _is_speaker(label[0].partition("(")[0].partition("[")[0].strip()):
        yield "character", label[0]
        turn = label[1]
    start = 0
    for match in _BRACKETED.finditer(turn):
        if not BLEEP.fullmatch(match[0]):
            content = match[1] or match[2]
            yield "dialogue", turn[start : match.start()].lstrip(": ")
            yield "dialogue" if _is_speech(content) else "action", content
            start = match.end()
    yield "dialogue", turn[start:].lstrip(": ")


def _is_speech(bracketed_text: str) -> bool:
    """Captions bracket whispers as well as sounds. A sound has no profanity and addresses nobody."""
    return bool(_SPOKEN_SENTENCE.fullmatch(bracketed_text) or find_profanity(bracketed_text))


def _is_speaker(name: str) -> bool:
    # A label is not counted as spoken, so a phrase that ends in a colon must not be classified as one.
    is_phrase = "fuck" in name.lower() or not _PHRASE_WORDS.isdisjoint(name.lower().split())
    return (is_capitalized(name) or name.istitle()) and name.count(" ") < 3 and not is_phrase
