"""A small synthetic film map."""

import numpy as np
import pandas as pd

from mpaa_core.explain.film_map import FilmMap
from mpaa_core.rating.scale import CONTENTS


def create_film_map(width=2):
    """Return 12 PG films on the left and 12 R films on the right, with embeddings of length `width`.

    Film 0 has two texts. Film 23 is mispredicted and in the validation split.
    """
    rows = [
        {
            "imdb_id": f"tt{n}",
            "title": f"Film {n}",
            "year": 1990 + n,
            "rating": "R" if n >= 12 else "PG",
            "called": "R" if 12 <= n < 23 else "PG",
            "genres": ["Horror", "Comedy"][: 1 + n % 2] if n >= 12 else ["Family"],
            "tags": ["drug use", "drug content"] if n >= 20 else [],
            "keywords": ["blood"] if n in (0, 12, 13) else [],
            "kind": kind,
            "split": "validation" if n == 23 else "train",
            **dict.fromkeys(CONTENTS, n / 3),
            **{f"{layout}_x": n + 100.0 * (n >= 12) for layout in ("tsne", "umap", "words")},
            **{f"{layout}_y": 4.0 * n for layout in ("tsne", "umap", "words")},
        }
        for n, kind in [*((n, "dialogue") for n in range(24)), (0, "screenplay")]
    ]
    embeddings = np.zeros((len(rows), width))
    embeddings[:, 0] = [*range(24), 0.1]
    return FilmMap(pd.DataFrame(rows), embeddings, None, {})
