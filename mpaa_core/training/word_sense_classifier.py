"""Trains the F-word sense classifier: `python -m mpaa_core.training.word_sense_classifier CORPUS`."""

import argparse
import json
import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow.dataset as arrow
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from mpaa_core.profanity import find_profanity
from mpaa_core.profanity.normalization import normalize_punctuation
from mpaa_core.profanity.sense_grammar import match_grammar
from mpaa_core.profanity.word_sense import WEIGHTS_PATH, extract_features
from mpaa_core.training.data.corpus import KEY, LABELS
from mpaa_core.training.evaluation.word_sense import UseContext, load_labelled_uses

TRAINING_LABELS_PATH = LABELS / "f_word_sense_train.csv"
# Chosen by cross-validation over training films, so that precision and recall are equal.
_INVERSE_REGULARIZATION = 0.7
_PROBABILITY_THRESHOLD = 0.33
_MIN_FEATURE_COUNT = 3
_SAMPLED_LINES_PER_FILM = 2


def train_weights(uses: Sequence[tuple[UseContext, bool]]) -> dict[str, float]:
    """Return feature weights whose sum is positive where the predicted sense is sexual."""
    examples = [(features, label) for context, label in uses if (features := extract_features(*context))]
    feature_counts = Counter(name for features, _ in examples for name in features)
    names = sorted(name for name, count in feature_counts.items() if count >= _MIN_FEATURE_COUNT)
    matrix = CountVectorizer(analyzer=list, vocabulary=names).transform(features for features, _ in examples)
    model = LogisticRegression(C=_INVERSE_REGULARIZATION, fit_intercept=False, tol=1e-6, max_iter=1000)
    model.fit(matrix, [label for _, label in examples])
    weights = dict(zip(names, model.coef_[0].tolist(), strict=True))
    weights["bias"] -= math.log(_PROBABILITY_THRESHOLD / (1 - _PROBABILITY_THRESHOLD))
    return {name: round(weight, 2) for name, weight in weights.items() if round(weight, 2)}


def generate_intensifiers(text: str, generator: random.Random) -> Iterator[tuple[UseContext, bool]]:
    """Yield a non-sexual example: an intensifier inserted at a random position in a clean line of `text`."""
    line = normalize_punctuation(generator.choice(text.split("\n")))
    words = line.split()
    if len(words) > 3 and not find_profanity(line):
        index = generator.randrange(len(words))
        before, after = "".join(f"{word} " for word in words[:index]), f" {' '.join(words[index:])}"
        # Some insertions make a sexual sentence, as in "he was fucking my cousin".
        if not match_grammar("<ing>", before, after)[0]:
            yield ("fucking", before, after), False


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the F-word sense classifier.")
    parser.add_argument("corpus", type=Path, help="corpus directory, which contains scripts/")
    scanner = arrow.dataset(parser.parse_args().corpus / "scripts").scanner(
        [*KEY, "text"], filter=arrow.field("split") == "train"
    )
    uses: list[tuple[UseContext, bool]] = []
    synthetic_uses: list[tuple[UseContext, bool]] = []
    generator = random.Random(0)
    for batch in scanner.to_batches():
        texts = {(row["imdb_id"], row["kind"]): row["text"] for row in batch.to_pylist()}
        uses += load_labelled_uses(TRAINING_LABELS_PATH, texts)
        for text in (text for (_, kind), text in texts.items() if kind == "dialogue"):
            for _ in range(_SAMPLED_LINES_PER_FILM):
                synthetic_uses += generate_intensifiers(text, generator)
    if not uses:
        parser.error(f"The corpus contains none of the texts in {TRAINING_LABELS_PATH.name}.")
    weights = train_weights(uses + synthetic_uses)
    WEIGHTS_PATH.write_text(json.dumps(weights, indent=0) + "\n", "utf-8")
    print(f"Trained {len(weights):,} weights on {len(uses):,} uses: {WEIGHTS_PATH}")


if __name__ == "__main__":
    main()
