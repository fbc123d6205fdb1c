"""Splits corpus texts into words, and learns which capitalized words are common words rather than names."""

import string
from collections import Counter
from collections.abc import Iterable
from functools import cache

from mpaa_core.rating.passages import WORD, Vocabulary, get_stem

_MIN_DOCUMENT_COUNT = 3


def split_ascii_words(text: str, punctuation: str) -> list[bytes]:
    """Return the lowercase runs of ASCII letters and `punctuation`. This is 4 times as fast as a regex."""
    return text.replace("’", "'").encode().lower().translate(_build_translation_table(punctuation)).split()


@cache
def _build_translation_table(punctuation: str) -> bytes:
    word_bytes = (string.ascii_lowercase + punctuation).encode()
    return bytes(byte if byte in word_bytes else ord(" ") for byte in range(256))


def build_vocabulary(texts: Iterable[str]) -> Vocabulary:
    """Select words by document frequency, so that no single film can add one."""
    lowercase_counts: Counter[str] = Counter()
    any_case_counts: Counter[str] = Counter()
    cue_counts: Counter[str] = Counter()
    text_count = 0
    for text in texts:
        text_count += 1
        words = set(WORD.findall(" ".join(set(text.split()))))
        lowercase_counts.update({get_stem(word) for word in words if word[0].islower()})
        any_case_counts.update({get_stem(word) for word in words if word[0].isalpha()})
        line_counts = Counter(map(str.strip, text.splitlines()))
        cue_counts.update(
            line.lower() for line, count in line_counts.items() if count >= 5 and line.isupper()
        )

    frequent_words = {word for word, count in any_case_counts.items() if count >= 0.88 * text_count}

    def is_common(word: str) -> bool:
        count = any_case_counts[word]
        if word in frequent_words or lowercase_counts[word] >= max(_MIN_DOCUMENT_COUNT, 0.5 * count):
            return True
        # Proper nouns that occur in many films but rarely as a cue: Christmas, FBI, Vietnam.
        return count >= max(_MIN_DOCUMENT_COUNT, 0.01 * text_count) and cue_counts[word] <= 0.012 * count

    return Vocabulary(frozenset(filter(is_common, any_case_counts)), frozenset(frequent_words))
