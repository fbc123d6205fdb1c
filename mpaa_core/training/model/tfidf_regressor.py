"""A script's lexical features: ridge regressions on its sublinear TF-IDF.

The rating head trains on out-of-fold predictions, so it trusts them only as far as they generalise.
"""

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import normalize
from torch import Tensor, nn
from torch.nn import functional

from mpaa_core.rating.channels import ENCODED_CONTENTS
from mpaa_core.rating.hints import HINTS
from mpaa_core.rating.scale import RATINGS
from mpaa_core.training.data.targets import Targets
from mpaa_core.training.evaluation.metrics import F_WORD_THRESHOLD
from mpaa_core.training.model.config import CONFIG

_GENRES = ("Family", "Animation", "Horror", "Comedy")
LEXICAL_WIDTH = (
    2 * len(ENCODED_CONTENTS) + 1 + len(RATINGS) + len(_GENRES)
)  # the columns of `_build_regression_targets`

_MIN_DOCUMENT_FRACTION = 0.003
_FOLD_COUNT = 10
_RIDGE_PENALTY = 1.2


class LexicalRegressor(nn.Module):
    """`term_index` maps a token to its column. Tokens that are not terms share an unused last column."""

    term_index: Tensor
    idf: Tensor
    weights: Tensor
    offsets: Tensor

    def __init__(self, vocabulary_size: int) -> None:
        super().__init__()
        self.term_count = min(CONFIG.term_count, vocabulary_size)
        self.register_buffer("term_index", torch.full((vocabulary_size,), self.term_count))
        self.register_buffer("idf", torch.zeros(self.term_count))
        self.register_buffer("weights", torch.zeros(self.term_count, LEXICAL_WIDTH))
        self.register_buffer("offsets", torch.zeros(2, LEXICAL_WIDTH))  # for any text, and for dialogue alone

    def count_terms(self, tokens: Tensor, row_index: Tensor, row_count: int) -> Tensor:
        """(row_count, terms), from `tokens` and the row of each."""
        cells = row_index * (self.term_count + 1) + self.term_index[tokens]
        counts = self.idf.new_zeros(row_count * (self.term_count + 1))
        return counts.scatter_add(0, cells, torch.ones_like(cells).float()).view(row_count, -1)[:, :-1]

    def select_terms(self, token_counts: sparse.csr_array) -> Tensor:
        """(texts, terms), from (texts, vocabulary)."""
        tokens = self.term_index.argsort()[: self.term_count].cpu().numpy()
        return self.idf.new_tensor(token_counts[:, tokens].toarray())

    def forward(self, term_counts: Tensor, dialogue_only: Tensor) -> Tensor:
        """(scripts, LEXICAL_WIDTH), in standard deviations from the mean film."""
        tfidf = functional.normalize(term_counts.relu().log1p() * self.idf, dim=-1)
        return tfidf @ self.weights + self.offsets[0] + dialogue_only[:, None] * self.offsets[1]


def fit_lexical_regressor(
    regressor: LexicalRegressor,
    token_counts: sparse.csr_array,
    film_ids: pd.Series,
    f_word_counts: Tensor,
    dialogue_only: Tensor,
    targets: Targets,
) -> Tensor:
    """Fit `regressor` to (texts, vocabulary) counts. Return each text's features, fitted without its film."""
    values = _build_regression_targets(targets, f_word_counts)
    text_kind = dialogue_only.cpu().numpy()
    text_count, document_counts = len(text_kind), (token_counts > 0).sum(0)
    idf = np.log(text_count / np.maximum(document_counts, 1)) + 1
    idf *= document_counts >= _MIN_DOCUMENT_FRACTION * text_count
    tfidf = token_counts.log1p() * idf
    terms = _rank_tokens(normalize(tfidf.tocsr()), values, text_kind)[: regressor.term_count]
    # Films from before PG-13 were rated on another scale. That shift is fitted, and then dropped.
    covariates = np.column_stack([text_kind, targets.era[:, -1].cpu().numpy()])
    features = sparse.hstack([normalize(tfidf.tocsc()[:, terms]), covariates], "csr", np.float32)
    used_count = len(terms) + 1

    def fit_rows(rows: np.ndarray) -> np.ndarray:
        """(1 + terms + 1, LEXICAL_WIDTH): the intercept, the term weights, and the dialogue-only shift."""
        solution = np.zeros((1 + used_count, LEXICAL_WIDTH), np.float32)
        for index, column in enumerate(values.T):
            if len(known := rows[~np.isnan(column[rows])]):
                ridge = Ridge(_RIDGE_PENALTY, tol=3e-4).fit(features[known], column[known])
                solution[:, index] = [ridge.intercept_, *ridge.coef_[:used_count]]
        return solution

    out_of_fold = np.zeros(values.shape, np.float32)
    for rows, held_out in GroupKFold(min(_FOLD_COUNT, film_ids.nunique())).split(text_kind, groups=film_ids):
        solution = fit_rows(rows)
        out_of_fold[held_out] = solution[0] + features[held_out, :used_count] @ solution[1:]
    solution, mean, deviation = (
        fit_rows(np.arange(text_count)),
        out_of_fold.mean(0),
        out_of_fold.std(0) + 1e-3,
    )
    solution[0] -= mean

    regressor.term_index[:] = regressor.term_count
    regressor.term_index[terms] = torch.arange(len(terms), device=regressor.term_index.device)
    regressor.idf[:] = regressor.idf.new_tensor(idf[terms])
    regressor.weights[:] = regressor.weights.new_tensor(solution[1:-1] / deviation)
    regressor.offsets[:] = regressor.offsets.new_tensor(solution[[0, -1]] / deviation)
    return dialogue_only.new_tensor((out_of_fold - mean) / deviation)


def _build_regression_targets(targets: Targets, f_word_counts: Tensor) -> np.ndarray:
    """(texts, LEXICAL_WIDTH): the content scores with language last, the rating, what an R was given for, an
    R with few F-words, and some genres. NaN is unknown."""
    blended = 0.7 * targets.scores + 0.3 * targets.severities
    content = blended.where(~blended.isnan(), targets.scores.fmax(targets.severities)).roll(-1, 1)
    is_r = targets.exceedance[:, -1:]
    r_reasons = is_r.where(is_r != 1, targets.named[:, 1 : 1 + len(ENCODED_CONTENTS)])
    is_r_without_f_words = is_r.where(f_word_counts[:, None] < F_WORD_THRESHOLD, torch.nan)
    genres = targets.hints[:, [HINTS.index(genre) for genre in _GENRES]]
    return torch.cat([content, targets.exceedance, r_reasons, is_r_without_f_words, genres], 1).cpu().numpy()


def _rank_tokens(tfidf: sparse.csr_array, values: np.ndarray, text_kind: np.ndarray) -> np.ndarray:
    """Tokens by their strongest correlation with any column of `values`, within each kind of text."""
    table = pd.DataFrame(values)
    centered = normalize((table - table.groupby(text_kind).transform("mean")).fillna(0), axis=0)
    deviation = np.sqrt(np.maximum((tfidf**2).sum(0) - tfidf.sum(0) ** 2 / len(text_kind), 1e-12))
    return np.argsort(-np.abs(tfidf.T @ centered).max(1) / deviation, kind="stable")
