"""Builds each text's training targets from its film's rating, scores and reason. NaN means unknown."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from torch import Tensor

from mpaa_core.rating.channels import RATING_FACTORS
from mpaa_core.rating.hints import GENRES, VISUALS, Hints
from mpaa_core.rating.scale import CONTENTS, FIRST_PG13_YEAR, RATINGS
from mpaa_core.training.data.corpus import Corpus, parse_reason_factors

# Content labels come from reviewers' scores and voters' severities, both mapped to 0 to 10.
SCORE_COLUMNS = {"language": "score_language", "violence": "score_violence", "sex": "score_sex"}
SEVERITY_COLUMNS = {
    "language": "severity_profanity",
    "violence": "severity_violence",
    "sex": "severity_nudity",
    "drugs": "severity_alcohol",
    "frightening": "severity_frightening",
}
SEVERITY = {"None": 1.0, "Mild": 3.5, "Moderate": 6.0, "Severe": 8.5}

_CURRENT_ERA_START = 2005  # ratings from this year on are assumed to follow current practice
_COMPARABLE_COUNT = 5


class Targets(NamedTuple):
    exceedance: Tensor  # (texts, 3): whether the rating is above G, PG and PG-13
    scores: Tensor  # (texts, CONTENTS), by reviewers
    severities: Tensor  # (texts, CONTENTS), by voters
    named: Tensor  # (texts, RATING_FACTORS)
    era: Tensor  # (texts, 2): age from 0 to 1, and whether the film predates PG-13
    hints: Tensor  # (texts, HINTS)
    is_non_language_r: Tensor  # (texts,): whether the film would be R without its profanity


def get_class_indices(rows: pd.DataFrame) -> np.ndarray:
    """Return each row's rating as a class index (rows,), from G = 0 to R = 3."""
    return rows.rating.map(RATINGS.index).to_numpy(int)


def get_content_labels(rows: pd.DataFrame, columns: dict[str, str]) -> np.ndarray:
    """Return (rows, CONTENTS) scores. `columns` is SCORE_COLUMNS or SEVERITY_COLUMNS."""
    table = pd.DataFrame({kind: rows[column] for kind, column in columns.items()})
    return (
        table.astype(object)
        .replace(SEVERITY)
        .reindex(columns=CONTENTS)
        .fillna(np.nan)
        .to_numpy(float, copy=True)
    )


def get_reason_labels(rows: pd.DataFrame) -> np.ndarray:
    """Return (rows, RATING_FACTORS): 1 where the official reason names the factor, NaN without one."""
    unknown = [np.nan] * len(RATING_FACTORS)
    return np.array([parse_reason_factors(r) if isinstance(r, str) else unknown for r in rows.reason], float)


def build_known_hints(rows: pd.DataFrame, films: pd.DataFrame) -> list[Hints]:
    """Return each row's hints from its film's metadata.

    Comparables are the most similar other training films, by TF-IDF of genres, directors and keywords.
    """
    candidates = films[(films.split == "train") & (films.year >= FIRST_PG13_YEAR)]

    def list_terms(table: pd.DataFrame) -> list[list[str]]:
        return [[*film.genres, *film.directors, *film.keywords] for film in table.itertuples()]

    similarity = np.zeros((len(rows), len(candidates)))
    if any(list_terms(candidates)):  # a user's corpus may have no training films
        vectoriser = TfidfVectorizer(analyzer=list)
        candidate_vectors = vectoriser.fit_transform(list_terms(candidates))
        similarity = (vectoriser.transform(list_terms(rows)) @ candidate_vectors.T).toarray()
    similarity[rows.imdb_id.to_numpy()[:, None] == candidates.index.to_numpy()] = -1
    nearest = candidates.rating.to_numpy()[np.argsort(-similarity, 1, kind="stable")[:, :_COMPARABLE_COUNT]]
    return [
        Hints(
            tuple(genre for genre in GENRES if genre in film.genres),
            tuple(visual for visual, words in VISUALS.items() if set(words) & set(film.keywords)),
            tuple(ratings),
        )
        for film, ratings in zip(rows.itertuples(), nearest, strict=True)
    ]


def create_targets(rows: pd.DataFrame, corpus: Corpus, f_words: np.ndarray, device: torch.device) -> Targets:
    class_index, year = get_class_indices(rows), rows.year.to_numpy()
    exceedance = (class_index[:, None] > np.arange(len(RATINGS) - 1)).astype(float)
    scores, severities = get_content_labels(rows, SCORE_COLUMNS), get_content_labels(rows, SEVERITY_COLUMNS)
    named = get_reason_labels(rows)

    # Before PG-13 existed, a PG could be either.
    exceedance[(year < FIRST_PG13_YEAR) & (class_index == 1), 1] = np.nan
    # If profanity was added or cut before release, the film's rating does not label the draft.
    screenplay = (rows.kind == "screenplay").to_numpy()
    rewritten = rows.language_rewritten.to_numpy() | (screenplay & (f_words >= 4) & (class_index < 3))
    exceedance[rewritten] = named[rewritten] = np.nan
    # Language labels apply only to subtitles, which match the released dialogue.
    scores[screenplay, 0] = severities[screenplay, 0] = named[screenplay, 0] = np.nan
    named[class_index == 0] = np.nan

    age = np.clip((_CURRENT_ERA_START - year) / (_CURRENT_ERA_START - FIRST_PG13_YEAR), 0, 1)
    era = np.stack([age, year < FIRST_PG13_YEAR], 1)
    hints = [hint.to_vector() for hint in build_known_hints(rows, corpus.films)]
    parts = (exceedance, scores, severities, named, era, hints, rows.imdb_id.map(corpus.is_non_language_r))
    return Targets(*(torch.tensor(np.array(part, np.float32), device=device) for part in parts))
