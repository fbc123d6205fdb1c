"""Finds the span and family of each profanity in a text, using its context."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from mpaa_core.profanity.homographs import is_harmless
from mpaa_core.profanity.lexicon import FAMILIES, Family, get_family
from mpaa_core.profanity.normalization import (
    HYPHENS,
    RUN,
    Hit,
    find_hits,
    normalize_punctuation,
    normalize_word,
)
from mpaa_core.profanity.word_cache import create_word_cache
from mpaa_core.profanity.word_sense import is_sexual

_CONTEXT_LENGTH = 80  # characters on each side of a word
_GOD = re.compile(r"\bgod $", re.IGNORECASE)
# Four or more single letters, as in "f.u.c.k." and "f u c k". Three are usually an abbreviation.
_SPELLED_OUT = re.compile(r"(?<![\w'’])[A-Za-z](?:(?:[.,] ?| )[A-Za-z](?![\w'’])){3,}")
_SPELLED_OUT_HINT = re.compile(r"[., ][A-Za-z][., ] ?[A-Za-z][., ]")
_MAX_SPELLED_LENGTH = 13  # letters


@dataclass(frozen=True, slots=True)
class ProfanityMatch:
    """The span of a profanity, or of the compound that contains it. `sexual` applies to F-words only."""

    start: int
    end: int
    family: Family
    sexual: bool = False


def find_profanity(text: str, cast: frozenset[str] = frozenset()) -> list[ProfanityMatch]:
    """Return the profanity in `text`, in order. `cast` distinguishes character names from profanity."""
    matches = list(_find_words(text, cast)) if any(map(_is_candidate, text.split())) else []
    if _SPELLED_OUT_HINT.search(text):
        candidates = sorted([*matches, *_find_spelled_out(text)], key=lambda match: match.start)
        matches = []
        for match in candidates:
            if not matches or matches[-1].end <= match.start:
                matches.append(match)
    return matches


def get_context(text: str, start: int, end: int) -> tuple[str, str]:
    """Return the text before `start` and after `end` that can affect a word's sense."""
    before, after = text[max(0, start - _CONTEXT_LENGTH) : start], text[end : end + _CONTEXT_LENGTH]
    return normalize_punctuation(before), normalize_punctuation(after)


@create_word_cache(1 << 16)
def _is_candidate(token: str) -> bool:
    """A cached prefilter on whitespace-separated tokens, which rejects nearly every line."""
    return any(find_hits(run) or run.endswith(HYPHENS) for run in RUN.findall(token))


def _find_words(text: str, cast: frozenset[str]) -> Iterator[ProfanityMatch]:
    for run in RUN.finditer(text):
        offset = run.start()
        for (start, end), hits in groupby(find_hits(run[0]), key=lambda hit: hit.compound):
            if words := [word for hit in hits if (word := _classify_hit(hit, text, offset, cast))]:
                yield from _merge_compound(words, text, offset + start, offset + end)


def _find_spelled_out(text: str) -> Iterator[ProfanityMatch]:
    """Yield the longest profanity at each position of a sequence of single letters."""
    for sequence in _SPELLED_OUT.finditer(text):
        offsets = [offset for offset in range(*sequence.span()) if text[offset].isalpha()]
        letters = "".join(text[offset] for offset in offsets).lower()
        first = 0
        while first < len(letters):
            for last in range(min(len(letters), first + _MAX_SPELLED_LENGTH) - 1, first + 2, -1):
                word = letters[first : last + 1]
                # `get_family` accepts any letters around an F-word, such as the article in "a f u c k".
                is_whole = "fuck" not in word[1:] or (word.startswith("moth") and word.count("fuck") == 1)
                is_split = any(letters.startswith("fuck", index) for index in range(last - 2, last + 1))
                if is_whole and not is_split and (family := get_family(word)):
                    start, end = offsets[first], offsets[last] + 1
                    sexual = family == "f-word" and is_sexual(word, *get_context(text, start, end))
                    yield ProfanityMatch(start, end, family, sexual)
                    first = last
                    break
            first += 1


def _classify_hit(hit: Hit, text: str, offset: int, cast: frozenset[str]) -> ProfanityMatch | None:
    start, end = offset + hit.start, offset + hit.end
    before, after = get_context(text, start, end)
    if is_harmless(text[start:end], before, after, cast):
        return None
    if hit.family == "damn" and (god := _GOD.search(text, max(0, start - len("god ")), start)):
        return ProfanityMatch(god.start(), end, "goddamn")
    sexual = hit.family == "f-word" and is_sexual(normalize_word(text[start:end]), before, after)
    return ProfanityMatch(start, end, hit.family, sexual)


def _merge_compound(words: list[ProfanityMatch], text: str, start: int, end: int) -> list[ProfanityMatch]:
    """Count a compound once, as its strongest word. Each F-word in it counts separately."""
    counted = [word for word in words if word.family == "f-word"]
    counted = counted or [min(words, key=lambda word: FAMILIES.index(word.family))]
    boundaries = [word.start for word in counted[1:]]
    starts = [min(start, words[0].start), *boundaries]
    ends = [*(boundary - (not text[boundary - 1].isalpha()) for boundary in boundaries), end]
    return [replace(word, start=a, end=b) for word, a, b in zip(counted, starts, ends, strict=True)]
