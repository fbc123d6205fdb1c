"""Matches profanity through hyphens, masks, emphasis marks and accents."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from mpaa_core.profanity.lexicon import F_STEM, Family, get_family
from mpaa_core.profanity.word_cache import create_word_cache

# Accents typed apart from their letter, soft hyphens and zero-width marks do not end a word.
_LETTER = r"(?:[^\W\d_ʼ]|[\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff])"
_LETTERS = rf"{_LETTER}++(?:[01]{_LETTER}++)*+"
_MARKS = r"*_#@%$&!^•×∗\\'’‘`´ʼ\-\u2010-\u2015"
HYPHENS = ("-", "\u2010", "\u2011")

# Letters, with the marks that may mask or join them. A line break leaves a hyphen and a space.
RUN = re.compile(rf"[$@]?{_LETTERS}(?:(?:[-\u2010\u2011]\s|[{_MARKS}]++){_LETTERS})*+[{_MARKS}]*+")
_PIECE = re.compile(rf"((?:^[$@])?{_LETTERS})([{_MARKS}\s]*+)")

_ASCII_PUNCTUATION = str.maketrans(
    dict.fromkeys("’‘`´ʼ", "'")
    | dict.fromkeys("\u2010\u2011\u2012\u2013", "-")
    | dict.fromkeys("\u2014\u2015", "--")
)
_LETTER_SUBSTITUTES = str.maketrans("$@01", "saoi")
# Scanned text and old subtitles have "heII" for "hell".
_MISREAD_L = re.compile(r"(?<=[a-z])I++")
_JOINS = re.compile(r"'?[*_]*+-[*_]*+|'|[*_]{1,3}")
_BREAKS = re.compile(r"-\s?|[*_]{1,3}")
# Two trailing dashes mark interrupted speech, and "!!!" is punctuation. Neither is a mask.
_MASKED_SUFFIX = re.compile(r"[^-'!\s]!?[^-'!\s][^-'\s]{0,10}+|-{3,7}+")
# A mask repeats one mark or mixes symbols such as "#@%". Asterisks mixed with carets are OCR noise.
_OCR_NOISE = re.compile(r"(?=.*\^)[*^•\\]+")
_SUFFIXES = ("ing", "in", "ed", "er", "ers")
# "m*th*rf*ck*r" has the most pieces.
_MAX_PIECE_COUNT = 5


@dataclass(frozen=True, slots=True)
class Hit:
    """A profanity within a run, and the span of the compound that contains it."""

    start: int
    end: int
    family: Family
    compound: tuple[int, int]


@dataclass(frozen=True, slots=True)
class _Piece:
    """Unbroken letters, up to `end`, and the marks that follow them, up to `stop`."""

    start: int
    end: int
    stop: int
    letters: str
    marks: str


def normalize_punctuation(text: str) -> str:
    """Convert apostrophes and dashes to ASCII."""
    return text if text.isascii() and "`" not in text else text.translate(_ASCII_PUNCTUATION)


def normalize_word(word: str) -> str:
    """Convert `word` to lowercase, and remove accents and invisible marks."""
    word = (_MISREAD_L.sub(lambda run: "l" * len(run[0]), word) if "I" in word else word).lower()
    if word.isascii():
        return word
    return "".join(letter for letter in unicodedata.normalize("NFKD", word) if letter.isalpha())


@create_word_cache(1 << 16)
def find_hits(run: str) -> tuple[Hit, ...]:
    """Return the words that are spelled like profanity in one match of `RUN`."""
    if run.isalpha() and not get_family(normalize_word(run)):
        return ()
    pieces = [
        _Piece(
            *piece.span(1),
            piece.end(),
            normalize_word(piece[1].translate(_LETTER_SUBSTITUTES)),
            normalize_punctuation(piece[2]),
        )
        for piece in _PIECE.finditer(run)
    ]
    hits: list[Hit] = []
    words: list[tuple[int, int, Family]] = []
    index = compound_index = 0
    while index < len(pieces):
        family, last, end = _match_longest_word(pieces, index)
        if family:
            words += [(*span, family) for span in _split_repeats(run, pieces[index].start, end)]
        index = last + 1
        if index == len(pieces) or not _is_joined(pieces[last], pieces[index]):
            # The apostrophe of "fuckin'" is part of the word, and a closing quotation mark is not.
            end += pieces[last].letters.endswith("in") and pieces[last].marks.startswith("'")
            hits += [Hit(*word, (pieces[compound_index].start, end)) for word in words]
            words, compound_index = [], index
    return tuple(hits)


def _is_joined(piece: _Piece, following: _Piece) -> bool:
    if piece.marks == "- ":
        return following.letters in _SUFFIXES
    return bool(_JOINS.fullmatch(piece.marks))


def _match_longest_word(pieces: list[_Piece], first: int) -> tuple[Family | None, int, int]:
    """Return the family, last piece index and end offset of the longest profanity at index `first`."""
    window = pieces[first : first + _MAX_PIECE_COUNT]
    # A piece that spells the F-word out is a word by itself, so that two in one compound count as two.
    window = window[
        : next((max(n, 1) for n, piece in enumerate(window) if F_STEM.search(piece.letters)), None)
    ]
    # The "s" of "it's-it's" begins no word.
    window = window[:1] if first and pieces[first - 1].marks == "'" else window
    for size in range(len(window), 0, -1):
        last = first + size - 1
        for spelling, hidden in _generate_readings(window[:size]):
            stem = F_STEM.search(spelling)
            if stem and stem.start() >= len(window[0].letters):
                continue
            if family := get_family(spelling):
                return family, last, min(pieces[last].end + hidden, pieces[last].stop)
    return None, first, pieces[first].end


def _generate_readings(pieces: list[_Piece]) -> Iterator[tuple[str, int]]:
    """Yield each spelling of `pieces` as one word, with the number of trailing marks that mask letters."""
    gaps = [piece.marks for piece in pieces[:-1]]
    masked_word = (
        "".join(piece.letters + "*" * len(piece.marks) for piece in pieces[:-1]) + pieces[-1].letters
    )
    if all(map(_is_mask, gaps)) and not _is_only_hyphenated(gaps, masked_word) and not _is_stutter(pieces):
        yield masked_word, 0
        tail = _MASKED_SUFFIX.match(pieces[-1].marks)
        if tail and not _OCR_NOISE.fullmatch(tail[0]) and (masked_word.endswith("f") or "-" not in tail[0]):
            for hidden in (tail[0].rstrip("!"), tail[0]):
                yield masked_word + "*" * len(hidden), len(hidden)
    if gaps and all(map(_BREAKS.fullmatch, gaps)):
        yield "".join(piece.letters for piece in pieces), 0
    if gaps == ["'"]:
        yield f"{pieces[0].letters}'{pieces[1].letters}", 0


def _is_mask(gap: str) -> bool:
    return "'" not in gap and gap[-1:] != " " and gap != "&"


def _is_only_hyphenated(gaps: list[str], masked_word: str) -> bool:
    """Whether hyphens mask no letter: true for "A-S-A-P" and "f-ing" ("effing"), false for "sh-t"."""
    euphemism = masked_word.startswith("f*") and not masked_word.startswith("f*c")
    return "-" in gaps and (len(gaps) > 1 or len(masked_word) < 4 or euphemism)


def _is_stutter(pieces: list[_Piece]) -> bool:
    return any("-" in one.marks and other.letters.startswith(one.letters) for one, other in pairwise(pieces))


def _split_repeats(run: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Split the span from `start` to `end` at each F-word after the first."""
    boundaries = [stem.start() for stem in F_STEM.finditer(run, start, end)][1:]
    return zip([start, *boundaries], [*boundaries, end], strict=True)
