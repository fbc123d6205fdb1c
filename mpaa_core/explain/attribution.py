"""Attributes a scene's attention and content scores to its passages and words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mpaa_core.rating.assessment import Assessment, PassageResult
from mpaa_core.rating.channels import (
    CHANNELS,
    CHANNELS_PER_CONTENT,
    CONTENT_HEADS,
    ENCODED_CONTENTS,
    GRADES,
    LEXICAL_HEAD,
    PROFANITY_HEADS,
)
from mpaa_core.rating.passages import get_count_indices
from mpaa_core.rating.scale import CONTENTS, Content

TextPosition = tuple[int, int]  # an element's index (or HEADING), and an offset in its text


@dataclass(frozen=True, slots=True)
class WordAttribution:
    """`attention` is a fraction of the script's total. `evidence` is 0 to 10 for each content type."""

    element: int
    start: int
    end: int
    attention: float
    evidence: Mapping[Content, float]


@dataclass(frozen=True, slots=True)
class PassageAttribution:
    """Spans its first word's start to its last word's end, and includes the spoken profanity there."""

    start: TextPosition
    end: TextPosition
    attention: float
    evidence: Mapping[Content, float]


@dataclass(frozen=True)
class SceneAttribution:
    """`passages` is parallel to `SceneResult.passages`. `words` are in text order and do not overlap."""

    passages: tuple[PassageAttribution, ...]
    words: tuple[WordAttribution, ...]


def attribute_scene(assessment: Assessment, index: int) -> SceneAttribution:
    """Attribute scene `index` with the network's own attention weights, from scene to passage to word.

    Attention that belongs to no word, such as the lexical head's, is attributed to passages only.
    """
    scene = assessment.scenes[index]
    if not scene.content:
        return _attribute_attention_only(scene.passages)
    profane_words = list(_attribute_spoken_profanity(assessment, index))
    weights = np.array([result.features[: CHANNELS + 1] for result in scene.passages], float)
    weights = weights.reshape(-1, CHANNELS + 1)
    attention = weights / np.maximum(weights.sum(0), 1e-30)
    attention *= [*scene.heads[CONTENT_HEADS], scene.heads[LEXICAL_HEAD]]

    passages, words = [], list(profane_words)
    for result, heads in zip(scene.passages, attention, strict=True):
        strength = np.sqrt(result.features[:CHANNELS])
        words += _attribute_encoded_words(result, heads[:CHANNELS], strength)
        start, end = _get_bounds(result)
        # Expletives are removed from passages, so assign each to the first passage that ends after it.
        word_count = sum((w.element, w.start) < end or result is scene.passages[-1] for w in profane_words)
        within, profane_words = profane_words[:word_count], profane_words[word_count:]
        language = max((word.evidence["language"] for word in within), default=0.0)
        evidence = dict(zip(CONTENTS, [language, *_score_by_content(strength).tolist()], strict=True))
        passages.append(
            PassageAttribution(start, end, heads.sum() + sum(w.attention for w in within), evidence)
        )
    return SceneAttribution(tuple(passages), tuple(_merge_overlapping(words)))


def _attribute_attention_only(results: Sequence[PassageResult]) -> SceneAttribution:
    """Attribution for a checkpoint without content scores."""
    words = (
        WordAttribution(word.element, word.start, word.end, result.attention * float(word_weights[0]), {})
        for result in results
        for word, word_weights in zip(result.passage.words, _sum_attention_by_word(result), strict=True)
        if word.tokens and not word.mark
    )
    return SceneAttribution(
        tuple(PassageAttribution(*_get_bounds(r), r.attention, {}) for r in results), tuple(words)
    )


def _get_bounds(result: PassageResult) -> tuple[TextPosition, TextPosition]:
    first, last = result.passage.words[0], result.passage.words[-1]
    return (first.element, first.start), (last.element, last.end)


def _sum_attention_by_word(result: PassageResult) -> np.ndarray:
    """Reduce `result.shares` from (tokens, channels) to (words, channels)."""
    starts = np.cumsum([1, *(len(word.tokens) for word in result.passage.words)])
    return np.add.reduceat(result.word_attention, starts)[:-1]  # drops [SEP]


def _score_by_content(strength: np.ndarray) -> np.ndarray:
    """Reduce `strength` (..., CHANNELS) to scores (..., len(ENCODED_CONTENTS)) from 0 to 10."""
    return 10 * strength.reshape(*strength.shape[:-1], len(ENCODED_CONTENTS), CHANNELS_PER_CONTENT)[
        ..., :GRADES
    ].mean(-1)


def _attribute_encoded_words(
    result: PassageResult, attention: np.ndarray, strength: np.ndarray
) -> Iterator[WordAttribution]:
    words, word_attention = result.passage.words, _sum_attention_by_word(result)
    for word, weight, scores in zip(
        words, word_attention @ attention, _score_by_content(word_attention * strength), strict=True
    ):
        if word.tokens and not word.mark:
            evidence = dict(zip(CONTENTS, [0.0, *scores.tolist()], strict=True))
            yield WordAttribution(word.element, word.start, word.end, float(weight), evidence)


def _attribute_spoken_profanity(assessment: Assessment, index: int) -> Iterator[WordAttribution]:
    scene = assessment.scenes[index]
    attention_per_use = scene.heads[PROFANITY_HEADS] / np.maximum(scene.tally[PROFANITY_HEADS], 1)
    for use in assessment.rules.uses:
        if use.scene == index and use.heard:
            count_indices = get_count_indices(use.family, use.sexual)
            language = max(assessment.swearing_scores[count_index] for count_index in count_indices)
            evidence = {content: language if content == "language" else 0.0 for content in CONTENTS}
            attention = float(attention_per_use[count_indices].sum())
            yield WordAttribution(use.element, use.start, use.end, attention, evidence)


def _merge_overlapping(words: list[WordAttribution]) -> list[WordAttribution]:
    """Merge the two attributions of a word that is both counted and encoded, such as "tits"."""
    merged: list[WordAttribution] = []
    for word in sorted(words, key=lambda word: (word.element, word.start)):
        if merged and merged[-1].element == word.element and word.start < merged[-1].end:
            previous = merged.pop()
            evidence = {kind: previous.evidence[kind] + word.evidence[kind] for kind in CONTENTS}
            end = max(previous.end, word.end)
            word = WordAttribution(
                word.element, previous.start, end, previous.attention + word.attention, evidence
            )
        merged.append(word)
    return merged
