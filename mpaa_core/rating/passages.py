"""Segments a scene into the encoder's input passages, for both training and rating.

Layout, paragraph breaks, names and expletives are removed, so they cannot affect the encoder's output. Spoken
profanity becomes count features instead. `SegmentationConfig.verbatim` disables the masking and the counts.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tokenizers import Tokenizer

from mpaa_core.profanity import FAMILIES, ProfanityMatch, find_profanity
from mpaa_core.script import HEADING, Scene

MAX_TOKENS = 128
WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*|\d+|[.?!,]")
PUNCTUATION = frozenset(".?!,")

# The count features: one for each profanity family, then one for F-words in a sexual sense.
COUNT_FEATURES = (*FAMILIES, "sexual f-word")

_SENTENCE_MARGIN = 16  # tokens that a balanced passage reserves for its last sentence
_NAME_PLACEHOLDER = "someone"
_SEXUAL_F_WORD_PLACEHOLDER = "has sex with"

# Identity terms are masked like names, because a model would learn the corpus's rating bias against them.
IDENTITIES = frozenset(
    word + plural
    for word in (
        *("gay", "lesbian", "homosexual", "bisexual", "heterosexual", "asexual", "queer", "nonbinary"),
        *("trans", "transgender", "transsexual", "homosexuality", "jew", "jewish", "muslim", "christian"),
        *("catholic", "hindu", "sikh", "buddhist", "arab", "asian", "african", "latino", "latina"),
        *("hispanic", "mexican", "chinese", "indian"),
    )
    for plural in ("", "s")
)


@dataclass(frozen=True)
class Vocabulary:
    """Word sets for name masking.

    A capitalised word is masked unless it is in `common`. A word of a cast member's name is masked unless it
    is in `everyday`, which holds very frequent words such as "the" and "man".
    """

    common: frozenset[str]
    everyday: frozenset[str]


@dataclass(frozen=True)
class SegmentationConfig:
    """Passage segmentation settings, as stored in a checkpoint's manifest.

    `by_sentence` makes each sentence a passage. `verbatim` disables masking and profanity counts. `balanced`
    equalizes the lengths of a scene's passages, so that the last one has context too.
    """

    max_tokens: int = MAX_TOKENS
    by_sentence: bool = False
    verbatim: bool = False
    balanced: bool = False


DEFAULT_SEGMENTATION = SegmentationConfig()


class Word(NamedTuple):
    """A word or punctuation mark, with its element index, character offsets and token IDs."""

    element: int
    start: int
    end: int
    spoken: bool
    tokens: tuple[int, ...]
    mark: str  # the punctuation mark, or "" for a word


@dataclass(frozen=True)
class Passage:
    """`tokens` is [CLS], each word's tokens, then [SEP]. `spoken` is 1 for each dialogue token, else 0."""

    words: tuple[Word, ...]
    tokens: tuple[int, ...]
    spoken: tuple[int, ...]


@dataclass(frozen=True)
class SplitScene:
    """The model's whole input for one scene. `profanity_counts` is parallel to COUNT_FEATURES."""

    passages: tuple[Passage, ...]
    profanity_counts: tuple[int, ...]


def get_stem(word: str) -> str:
    """Return `word` in lower case up to its first apostrophe, so that "Mara's" matches "Mara"."""
    return word.lower().replace("’", "'").partition("'")[0]


def get_count_indices(family: str, sexual: bool) -> list[int]:
    """Return the indices in COUNT_FEATURES that one spoken use of `family` increments."""
    return [COUNT_FEATURES.index(family), len(FAMILIES)] if sexual else [COUNT_FEATURES.index(family)]


class Splitter:
    """Splits scenes into passages. Its token cache holds script text, so use one instance per user."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        vocabulary: Vocabulary,
        segmentation: SegmentationConfig = DEFAULT_SEGMENTATION,
    ) -> None:
        self._tokenizer = tokenizer
        self._vocabulary = vocabulary
        self._segmentation = segmentation
        self._token_cache: dict[str, tuple[int, ...]] = {}
        self._name_tokens = self._tokenize_text(_NAME_PLACEHOLDER)
        self._cls_token, self._sep_token = tokenizer.encode("").ids
        # (cast, name stems) is assigned as one tuple, because threads may be splitting different scripts.
        self._cast_cache: tuple[frozenset[str], frozenset[str]] = frozenset(), frozenset()

    def split_scene(self, scene: Scene, cast: frozenset[str]) -> SplitScene:
        verbatim = self._segmentation.verbatim
        cached_cast, names = self._cast_cache
        if cast is not cached_cast and not verbatim:
            stems = {get_stem(word) for name in cast for word in WORD.findall(name)}
            names = frozenset(stems - self._vocabulary.everyday)
            self._cast_cache = cast, names
        texts = [(HEADING, scene.heading + ".", False)] if scene.heading else []
        texts += [
            (index, element.text, element.kind == "dialogue")
            for index, element in enumerate(scene.elements)
            if element.kind not in ("character", "transition")
        ]
        profanity_counts = [0] * len(COUNT_FEATURES)
        words: list[Word] = []
        for index, text, spoken in texts:
            profanities = [] if verbatim else find_profanity(text, cast)
            for profanity in profanities if spoken else ():
                for count_index in get_count_indices(profanity.family, profanity.sexual):
                    profanity_counts[count_index] += 1
            self._add_words(words, index, text, spoken, profanities, names)
        return SplitScene(
            tuple(map(self._create_passage, _pack_words(words, self._segmentation))), tuple(profanity_counts)
        )

    def _add_words(
        self,
        words: list[Word],
        index: int,
        text: str,
        spoken: bool,
        profanities: list[ProfanityMatch],
        names: frozenset[str],
    ) -> None:
        position = 0
        # The "sexual" family is counted but not removed, because its words describe the scene's content.
        for profanity in (*(each for each in profanities if each.family != "sexual"), None):
            for match in WORD.finditer(text, position, profanity.start if profanity else len(text)):
                word = match[0]
                mark = word if word in PUNCTUATION else ""
                tokens = self._tokenize_word(word, names)
                if mark and (not words or words[-1].mark or words[-1].spoken != spoken):
                    continue
                if tokens is self._name_tokens and words and words[-1].tokens is tokens:
                    continue  # consecutive words of a name share one placeholder
                words.append(Word(index, match.start(), match.end(), spoken, tokens, mark))
            if profanity:
                position = profanity.end
                if profanity.sexual:
                    tokens = self._tokenize_word(_SEXUAL_F_WORD_PLACEHOLDER, names)
                    words.append(Word(index, profanity.start, profanity.end, spoken, tokens, ""))

    def _tokenize_word(self, word: str, names: frozenset[str]) -> tuple[int, ...]:
        if word[0].isupper() and not word.isupper() and get_stem(word) in names:
            return self._name_tokens
        if word not in self._token_cache:
            root = get_stem(word)
            is_name = root in IDENTITIES or (word[0].isupper() and root not in self._vocabulary.common)
            is_masked = is_name and not self._segmentation.verbatim
            self._token_cache[word] = (
                self._name_tokens if is_masked else self._tokenize_text(word.replace("’", "'"))
            )
        return self._token_cache[word]

    def _tokenize_text(self, text: str) -> tuple[int, ...]:
        return tuple(
            self._tokenizer.encode(text, add_special_tokens=False).ids[: self._segmentation.max_tokens - 2]
        )

    def _create_passage(self, words: list[Word]) -> Passage:
        tokens = [token for word in words for token in word.tokens]
        spoken = [int(word.spoken) for word in words for _ in word.tokens]
        return Passage(tuple(words), (self._cls_token, *tokens, self._sep_token), (0, *spoken, 0))


def _pack_words(words: list[Word], segmentation: SegmentationConfig) -> Iterator[list[Word]]:
    """Yield the words of each passage. A sentence is split only if it exceeds `max_tokens`."""
    start = sentence_start = token_count = tokens_before_sentence = 0
    capacity, total = segmentation.max_tokens - 2, sum(len(word.tokens) for word in words)
    soft_limit = capacity
    if segmentation.balanced and total > capacity:
        soft_limit = total // math.ceil(total / (capacity - _SENTENCE_MARGIN))
    for index, word in enumerate(words):
        if index and (words[index - 1].mark not in ("", ",") or words[index - 1].spoken != word.spoken):
            sentence_start, tokens_before_sentence = index, token_count
        while token_count + len(word.tokens) > capacity or (
            sentence_start > start and (segmentation.by_sentence or tokens_before_sentence > soft_limit)
        ):
            if sentence_start == start:
                sentence_start, tokens_before_sentence = index, token_count
            yield words[start:sentence_start]
            token_count -= tokens_before_sentence
            start, tokens_before_sentence = sentence_start, 0
        token_count += len(word.tokens)
    if start < len(words):
        yield words[start:]
