"""Splits a passage into the sentences that the encoder tags. Training and rating both use this."""

import re
from collections.abc import Sequence

from mpaa_core.rating.incidents import TextSpan, get_element_text
from mpaa_core.rating.passages import Passage, Word
from mpaa_core.script import Scene

_SENTENCE_GAP = re.compile(r"[^\w\s]*\s*")  # closing punctuation, then whitespace


def split_sentences(passage: Passage) -> list[list[Word]]:
    """A sentence ends at a final punctuation mark or with its element. A mark never starts one."""
    sentences: list[list[Word]] = []
    for word in passage.words:
        if not sentences or (
            not word.mark
            and (sentences[-1][-1].mark not in ("", ",") or sentences[-1][0].element != word.element)
        ):
            sentences.append([])
        sentences[-1].append(word)
    return sentences


def count_sentence_tokens(passage: Passage) -> tuple[int, ...]:
    """The token count of each sentence. [CLS] and [SEP] belong to none."""
    return tuple(sum(len(word.tokens) for word in sentence) for sentence in split_sentences(passage))


def get_sentence_spans(scene: Scene, passages: Sequence[Passage]) -> list[TextSpan]:
    """One span for each sentence of the scene's `passages`.

    The spans of an element tile its text, so they include what the encoder is not shown, such as expletives.
    """
    spans: list[TextSpan] = []
    previous_end = 0
    for sentence in (sentence for passage in passages for sentence in split_sentences(passage)):
        element, start = sentence[0].element, 0
        text = get_element_text(scene, element)
        if spans and spans[-1].element == element:
            gap = _SENTENCE_GAP.match(text, previous_end, max(previous_end, sentence[0].start))
            start = gap.end() if gap else sentence[0].start
            spans[-1] = spans[-1]._replace(end=start - text[start - 1 : start].isspace())
        spans.append(TextSpan(element, start, len(text)))
        previous_end = max(word.end for word in sentence if word.element == element)
    return spans
