"""Evaluates the F-word sense classifier on model-labelled uses from the validation split."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from mpaa_core.profanity.detector import get_context
from mpaa_core.profanity.normalization import normalize_word
from mpaa_core.profanity.word_sense import is_sexual
from mpaa_core.training.data.corpus import LABELS

# A labels file holds corpus offsets only, since the texts are copyrighted.
VALIDATION_LABELS_PATH = LABELS / "f_word_sense.csv"
_WINDOW = 300  # characters on each side of an offset
_LEADING_CUE = re.compile(r"\A\s*[^a-z\n]+(?:\(.*\))? *\n(?:\s*\(.*\) *\n)?")

# The normalized F-word, the text before it and the text after it.
UseContext = tuple[str, str, str]


def measure_senses(texts: Mapping[tuple[str, str], str]) -> dict[str, float]:
    """Return accuracy, and precision and recall of the sexual sense, over the `count` uses in `texts`.

    `texts` maps (IMDb id, kind) to corpus text. A ratio whose denominator is 0 is 0.
    """
    outcomes = Counter(
        (label, is_sexual(*context)) for context, label in load_labelled_uses(VALIDATION_LABELS_PATH, texts)
    )
    true_positives = outcomes[True, True]
    false_negatives, false_positives = outcomes[True, False], outcomes[False, True]
    use_count = outcomes.total()
    return {
        "accuracy": (use_count - false_negatives - false_positives) / max(use_count, 1),
        "precision": true_positives / max(true_positives + false_positives, 1),
        "recall": true_positives / max(true_positives + false_negatives, 1),
        "count": use_count,
    }


def load_labelled_uses(path: Path, texts: Mapping[tuple[str, str], str]) -> Iterator[tuple[UseContext, bool]]:
    """Yield the context of each use in `path` whose text is in `texts`, and whether its label is sexual."""
    with path.open(encoding="utf-8", newline="") as labels:
        for row in csv.DictReader(labels):
            if text := texts.get((row["imdb_id"], row["kind"])):
                yield get_use_context(text, int(row["offset"]), row["kind"]), row["sense"] == "sexual"


def get_use_context(text: str, offset: int, kind: str) -> UseContext:
    """Return the word at `offset` with its context, within its subtitle cue or screenplay paragraph."""
    boundary = re.compile(r"\n" if kind == "dialogue" else r"\n\s*\n")
    before = _LEADING_CUE.sub("", boundary.split(text[max(0, offset - _WINDOW) : offset])[-1])
    before = re.sub(r"\s+", " ", before).lstrip()
    line = before + re.sub(r"\s+", " ", boundary.split(text[offset : offset + _WINDOW])[0])
    word = next(match for match in re.finditer(r"[^\W\d_]+", line) if match.end() > len(before))
    return normalize_word(word[0]), *get_context(line, *word.span())
