"""Checks that a script is in English. The model finds nothing in other text, and would rate it as clean."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable

from mpaa_core.errors import UnreadableScript
from mpaa_core.script import Script

_WORD = re.compile(r"[^\W\d_]+")
_NON_LATIN_LETTER = re.compile(r"[\u0370-\u1dff\u2e80-\ud7ff]")
# A prefilter: text that is rich in these words is English, and does not load the dictionary (0.2 s).
_FUNCTION_WORDS = frozenset(
    """the and you that it of to this what with his her she they him them your my for not have are at but
    from up out there just into know like get don back down about here how who why when""".split()  # noqa: SIM905
)
_FUNCTION_WORD_FRACTION = 0.15  # about 0.3 in English scripts
_MIN_WORD_COUNT = 25
_MIN_DISTINCT_WORD_COUNT = 6  # fewer are a chant or a list of names
_MIN_DIALOGUE_WORD_COUNT = 100
_MAX_SAMPLE_WORD_COUNT = 1_000
_MIN_KNOWN_FRACTION = 0.5


def check_english(script: Script) -> list[int]:
    """Return the pages that are garbled or not in English. Raise `UnreadableScript` if most are."""
    texts: dict[tuple[int, bool], list[str]] = defaultdict(list)
    for scene in script.scenes:
        texts[scene.page, False].append(scene.heading or "")
        for element in scene.elements:
            if element.kind != "character":
                texts[element.page, element.kind == "dialogue"].append(element.text)
    segments = {key: split_words(" ".join(parts)) for key, parts in texts.items()}
    all_words = [word for words in segments.values() for word in words]
    dialogue = [word for (_, is_spoken), words in segments.items() if is_spoken for word in words]
    if not is_english(all_words) or (len(dialogue) >= _MIN_DIALOGUE_WORD_COUNT and not is_english(dialogue)):
        raise UnreadableScript(
            "Most of this text is not in English, or is garbled, and only English can be rated. Try an "
            "English translation, or export the script again from the program that it was written in."
        )
    pages = {
        page
        for (page, _), words in segments.items()
        if len(words) >= _MIN_WORD_COUNT and not is_english(words)
    }
    return sorted(pages)


def split_words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def is_english(words: list[str]) -> bool:
    """Return whether lowercase `words` are English. Latin text that is too short to identify is accepted."""
    sample = words[:: len(words) // _MAX_SAMPLE_WORD_COUNT + 1]
    letters = "".join(sample)
    if not letters.isascii() and len(_NON_LATIN_LETTER.findall(letters)) > len(letters) / 3:
        return False
    if len(words) < _MIN_WORD_COUNT or len(set(sample)) < _MIN_DISTINCT_WORD_COUNT:
        return True
    # The allowance for sampling error keeps a terse page of an ordinary script from loading the dictionary.
    min_count = len(words) * _FUNCTION_WORD_FRACTION
    if sum(map(_FUNCTION_WORDS.__contains__, words)) > max(0, min_count - 2 * math.sqrt(min_count)):
        return True
    return _measure_known_fraction(sample) >= _MIN_KNOWN_FRACTION


def _measure_known_fraction(words: list[str]) -> float:
    """Return the fraction of letters that are in English words. Character n-grams would pass OCR noise."""
    from simplemma import is_known

    # Tokens of one or two letters occur in every language, and in OCR noise.
    known_words = {word for word in set(words) if len(word) > 2 and is_known(word, lang="en")}
    return sum(len(word) for word in words if word in known_words) / sum(map(len, words))


def format_page_ranges(pages: Iterable[int]) -> str:
    """Format page numbers as ranges, such as "pages 3, 7–9"."""
    runs: list[list[int]] = []
    for page in sorted(set(pages)):
        if runs and runs[-1][1] == page - 1:
            runs[-1][1] = page
        else:
            runs.append([page, page])
    listed = ", ".join(str(first) if first == last else f"{first}–{last}" for first, last in runs)
    return f"page {listed}" if listed.isdigit() else f"pages {listed}"
