"""Projects a trained model's film embeddings to 2D, and writes the map into its checkpoint."""

import json
import re
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.manifold import TSNE

from mpaa_core.explain.film_map import (
    FILMS,
    FINDINGS,
    IMPLIED_TAGS,
    NEAREST,
    THESIS_KEYWORDS,
    Neighbours,
    find_nearest_films,
    get_coordinates,
    interpolate_position,
)
from mpaa_core.rating.checkpoint import VOCABULARY, read_vocabulary
from mpaa_core.rating.scale import CONTENTS, RATINGS
from mpaa_core.training.bag_of_words import compute_word_vectors, count_words, find_typical_words
from mpaa_core.training.data.corpus import KEY, Corpus

_MAP_SIZE = (160, 80)
_KEYWORD_COUNT = 300
# Viewers' opinions and catalogue notes, which do not describe a film's content.
_EXCLUDED_KEYWORDS = re.compile(
    r"boring|stupid|entertaining|amused|.*creditsstinger|.*\b(title|director)\b.*"
)

# Official reasons sometimes omit spaces, so most patterns have no word boundaries.
_TAG_PATTERNS = {
    "language": r"language|profan",
    "pervasive language": r"pervasive ?(strong ?)?language|language ?throughout",
    "violence": r"violen",
    "strong violence": r"(strong|graphic|brutal)[ ,]*(bloody|horror|war|sadistic)? ?violen|brutality",
    "action": r"action",
    "war": r"\bwar(fare|time)?\b|battle|combat",
    "gore": r"gore|gory|bloody|grisly|gruesome",
    "torture": r"tortur|sadis",
    "sexual assault": r"\brape|sexual ?(assault|abuse|violence)",
    "sexual content": r"sex|erotic",
    "nudity": r"nud(e|ity)",
    "suggestive material": r"sensual|suggestive|innuendo",
    "crude humor": r"(?<![a-z])c?rude|off.?color|bawdy",
    "drug use": r"(drug|substance)[a-z/ ]{0,13}(use|abuse)",
    "drug content": r"drug|substance",
    "drinking": r"alcohol|drinking|partying",
    "smoking": r"smoking|tobacco",
    "disturbing images": r"disturbing",
    "terror": r"terror(?!is)|horror|frighten|scary",
    "peril": r"peril|menac",
    "thematic elements": r"them(atic|e)",
}


def write_film_map(corpus: Corpus, predictions: pd.DataFrame, directory: Path, seed: int) -> None:
    """Write the map into the checkpoint `directory`, which must already contain the vocabulary.

    `predictions` has one row per text, with the columns imdb_id, kind, split, `called` (the predicted
    rating), `content` (the content scores) and `embedding`.
    """
    predictions = predictions.reset_index(drop=True)
    texts = predictions[[*KEY, "split", "called"]].join(_extract_metadata(corpus.films), on="imdb_id")
    texts[list(CONTENTS)] = np.stack(predictions.content).astype(np.float32).round(1)
    embeddings = np.stack(predictions.embedding).astype(np.float32)
    word_counts = count_words(corpus, texts, read_vocabulary(directory / VOCABULARY))
    word_vectors = compute_word_vectors(word_counts, texts, seed)

    labels = texts["called"].map(RATINGS.index).to_numpy(float)
    for layout, points in (
        ("tsne", _fit_tsne(embeddings, seed)),
        ("umap", _fit_umap(embeddings, seed)),
        ("words", _fit_tsne(word_vectors, seed)),
    ):
        texts[[f"{layout}_x", f"{layout}_y"]] = _orient_layout(points, labels)

    neighbours = measure_neighbours(texts, embeddings, word_vectors)
    statistics = {
        "neighbours": neighbours and asdict(neighbours),
        "typical_words": find_typical_words(word_counts, texts),
    }
    texts.assign(embedding=list(embeddings)).to_parquet(directory / FILMS, compression="zstd", index=False)
    (directory / FINDINGS).write_text(json.dumps(statistics, indent=1) + "\n")


def measure_neighbours(
    texts: pd.DataFrame, embeddings: np.ndarray, word_vectors: np.ndarray
) -> Neighbours | None:
    """Return the mean number of a validation text's nearest training films that have its rating.

    Each text is projected onto the map as a user's draft is. Return None if there are no validation texts.
    """
    is_train = (texts.split == "train").to_numpy()
    train_texts = texts.loc[is_train, ["imdb_id", "rating", "tsne_x", "tsne_y"]]
    train_embeddings, train_word_vectors = embeddings[is_train], word_vectors[is_train]
    train_points = get_coordinates(train_texts, "tsne")
    fractions = []
    for row in np.flatnonzero(texts.split == "validation"):
        by_model = find_nearest_films(train_texts, train_embeddings, embeddings[row])
        on_map = find_nearest_films(train_texts, train_points, interpolate_position(by_model, "tsne"))
        by_words = find_nearest_films(train_texts, train_word_vectors, word_vectors[row])
        rating = texts.rating.iloc[row]
        fractions.append(
            [(films.rating == rating).mean() for films in (by_model, on_map, by_words, train_texts)]
        )
    return Neighbours(len(fractions), *(NEAREST * np.mean(fractions, 0)).tolist()) if fractions else None


def compute_tsne_layout(vectors: np.ndarray, labels: np.ndarray, seed: int) -> np.ndarray:
    """Return (texts, 2) points for (texts, features) `vectors`, with `labels` increasing along x."""
    return _orient_layout(_fit_tsne(vectors, seed), labels)


def extract_reason_tags(reason: str) -> list[str]:
    """Return the tags whose patterns match an official rating reason, and the tags that they imply."""
    matched = {name for name, pattern in _TAG_PATTERNS.items() if re.search(pattern, reason.lower())}
    matched |= {IMPLIED_TAGS[name] for name in matched & IMPLIED_TAGS.keys()}
    return [name for name in _TAG_PATTERNS if name in matched]


def _extract_metadata(films: pd.DataFrame) -> pd.DataFrame:
    keyword_counts = Counter(
        word for words in films.keywords for word in words if not _EXCLUDED_KEYWORDS.fullmatch(word)
    )
    selected = {*THESIS_KEYWORDS, *dict(keyword_counts.most_common(_KEYWORD_COUNT))}
    return films[["title", "year", "rating", "genres"]].assign(
        tags=[extract_reason_tags(reason) if isinstance(reason, str) else [] for reason in films.reason],
        keywords=[sorted(selected.intersection(words)) for words in films.keywords],
    )


def _fit_tsne(vectors: np.ndarray, seed: int) -> np.ndarray:
    perplexity = min(40, (len(vectors) - 1) / 3)
    return TSNE(perplexity=perplexity, max_iter=750, init="random", random_state=seed).fit_transform(vectors)


def _fit_umap(vectors: np.ndarray, seed: int) -> np.ndarray:
    from umap import UMAP  # the import triggers several seconds of JIT compilation

    neighbour_count = min(30, len(vectors) - 1)
    umap = UMAP(
        neighbour_count, min_dist=0.5, init="pca", random_state=seed, n_jobs=1, compatibility_layout=True
    )
    return umap.fit_transform(vectors)


def _orient_layout(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Rotate (texts, 2) `points` so that `labels` increase along x, and scale them to _MAP_SIZE."""
    points = points - points.mean(0)
    covariance_x, covariance_y = points.T @ (labels - labels.mean())
    rotated = (points @ [1, 1j]) * np.exp(-1j * np.arctan2(covariance_y, covariance_x))
    points = np.column_stack([rotated.real, rotated.imag])
    return ((points - points.min(0)) / np.ptp(points, axis=0) * _MAP_SIZE).astype(np.float32)
