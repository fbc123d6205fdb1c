"""Looks up words in the NRC Emotion Lexicon (Mohammad and Turney, 2013).

The lexicon may not be redistributed, so it is available only through the emotion extra. No rating uses it.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np

from mpaa_core.errors import LensError
from mpaa_core.profanity.word_cache import create_word_cache
from mpaa_core.rating.passages import IDENTITIES, WORD
from mpaa_core.script import Scene, Script

EMOTIONS = ("joy", "trust", "anticipation", "surprise", "sadness", "fear", "anger", "disgust")
AFFECTS = (*EMOTIONS, "positive", "negative")


@dataclass(frozen=True)
class SceneEmotions:
    """`words` is the scene's word count. `words_by_emotion` counts the words of each of EMOTIONS."""

    words: int
    words_by_emotion: Mapping[str, Counter[str]]


def has_lexicon() -> bool:
    return all(map(find_spec, ("nrclex", "simplemma")))


def require_lexicon() -> None:
    if not has_lexicon():
        raise LensError('Emotions need the emotion extra. In the checkout, run: pip install ".[emotion]"')


def compute_affect_fractions(words: Iterable[str]) -> np.ndarray:
    """Return (AFFECTS,): the fraction of `words` with each affect, or zeros if `words` is empty."""
    require_lexicon()
    counts = Counter(words)
    affect_counts = np.zeros(len(AFFECTS))
    for word, count in counts.items():
        for affect in _look_up_affects(word.lower()):
            affect_counts[AFFECTS.index(affect)] += count
    return affect_counts / max(counts.total(), 1)


def count_scene_emotions(script: Script) -> list[SceneEmotions]:
    """Count the emotion words in each scene's action, dialogue and parentheticals."""
    require_lexicon()
    names = {word.lower() for name in script.cast for word in WORD.findall(name)}
    return [_count_emotion_words(scene, names) for scene in script.scenes]


def _count_emotion_words(scene: Scene, names: set[str]) -> SceneEmotions:
    text = " ".join(e.text for e in scene.elements if e.kind not in ("character", "transition"))
    words = Counter(word for word in WORD.findall(text.replace("’", "'")) if word[0].isalpha())
    matches: dict[str, Counter[str]] = {affect: Counter() for affect in AFFECTS}
    for word, count in words.items():
        lowercase = word.lower()
        # Skip names, such as "Hope", and identity terms, for which the lexicon's entries are biased.
        is_name = word != lowercase and lowercase.removesuffix("'s") in names
        for affect in () if is_name or lowercase in IDENTITIES else _look_up_affects(lowercase):
            matches[affect][lowercase] += count
    return SceneEmotions(words.total(), {emotion: matches[emotion] for emotion in EMOTIONS})


@create_word_cache(200_000)
def _look_up_affects(word: str) -> tuple[str, ...]:
    from nrclex import NRCLex
    from simplemma import lemmatize

    # The lexicon lists lemmas: "scream", but not "screams".
    forms = [word, lemmatize(word, "en")] if word else []
    lexicon = NRCLex(None)  # any other argument is first resolved as a path in the working directory
    lexicon.load_token_list(forms)
    return tuple(next(iter(lexicon.affect_dict.values()), ()))
