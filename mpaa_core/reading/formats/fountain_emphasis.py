"""Removes Fountain's emphasis marks from a line, but keeps the asterisks of a masked word."""

import re

_RUN = {"*": re.compile(r"(?<![\\*])\*+"), "_": re.compile(r"(?<![\\_])_+")}
_CENSORED_ENDING = re.compile(r"(?i)(?:c?k|c?k?(?:ing?|ed|ers?))\b")
# "fan*fucking*tastic", but not "m*therf*cker".
_INSIDE_A_WORD = re.compile(r"(?<=[A-Za-z]{2})(\*{1,3}|_)([A-Za-z]{6,20})\1(?![*_])")
_ESCAPED = re.compile(r"\\([*_\\#@!~.\[\]])")


def remove_emphasis(text: str) -> str:
    if "*" in text or "_" in text:
        text = _INSIDE_A_WORD.sub(r"\2", _remove_paired_marks(_remove_paired_marks(text, "*"), "_"))
    return _ESCAPED.sub(r"\1", text) if "\\" in text else text


def _remove_paired_marks(text: str, mark: str) -> str:
    runs = [match.span() for match in _RUN[mark].finditer(text)]
    left = [end - start for start, end in runs]
    opens = [_can_open(text, start, end) for start, end in runs]
    # Pass 1 pairs runs of equal length that close at a word's end. Pass 2 pairs the rest greedily.
    for exact in (True, False):
        open_runs: list[int] = []
        for index, (start, end) in enumerate(runs):
            closes = bool(open_runs) and not text[start - 1].isspace()
            if closes and exact and left[open_runs[-1]] == left[index] and not text[end : end + 1].isalnum():
                left[open_runs.pop()] = left[index] = 0
            elif opens[index] and left[index]:
                open_runs.append(index)
            elif closes and not exact:
                while open_runs and left[index]:
                    paired = min(left[open_runs[-1]], left[index])
                    left[index] -= paired
                    left[open_runs[-1]] -= paired
                    if not left[open_runs[-1]]:
                        open_runs.pop()
    lengths = iter(left)
    return _RUN[mark].sub(lambda _: mark * next(lengths), text)


def _can_open(text: str, start: int, end: int) -> bool:
    if end - start > 3 or not text[end : end + 1].strip() or text[max(0, start - 1) : start].isalnum():
        return False
    return not _CENSORED_ENDING.match(text, end)
