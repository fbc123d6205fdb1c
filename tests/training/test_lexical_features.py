import numpy as np
import pandas as pd
import torch
from scipy import sparse

from mpaa_core.rating.channels import LEXICAL_HEAD, RATING_FACTORS
from mpaa_core.rating.hints import HINTS
from mpaa_core.training.data.targets import Targets
from mpaa_core.training.model.aggregation import FEATURE_WIDTH
from mpaa_core.training.model.rating_head import RatingHead
from mpaa_core.training.model.tfidf_regressor import LEXICAL_WIDTH, LexicalRegressor, fit_lexical_regressor

FILM_COUNT, VOCABULARY_SIZE, PLANTED_TOKEN = 120, 300, 7


def fit_violence(counts, violence):
    """Each film has two identical texts. Return the regressor, the counts, and out-of-fold violence."""
    counts, violence = sparse.csr_array(np.repeat(counts, 2, 0)), torch.tensor(violence).repeat_interleave(2)
    zeros = torch.zeros(2 * FILM_COUNT, 5)
    scores = zeros.index_copy(1, torch.tensor([1]), violence[:, None].float())
    named, hints = torch.zeros(2 * FILM_COUNT, len(RATING_FACTORS)), torch.zeros(2 * FILM_COUNT, len(HINTS))
    targets = Targets(zeros[:, :3], scores, zeros, named, zeros[:, :2], hints, zeros[:, 0])
    regressor, film_ids = LexicalRegressor(VOCABULARY_SIZE), pd.Series(np.arange(2 * FILM_COUNT) // 2)
    out_of_fold = fit_lexical_regressor(regressor, counts, film_ids, zeros[:, 0], zeros[:, 0], targets)
    return regressor, counts, out_of_fold[::2, 0]


def test_regressor_finds_planted_token():
    rng = np.random.default_rng(0)
    counts, violence = rng.poisson(0.1, (FILM_COUNT, VOCABULARY_SIZE)), rng.integers(2, size=FILM_COUNT) * 8
    counts[:, PLANTED_TOKEN] = violence
    regressor, _, out_of_fold = fit_violence(counts, violence)
    assert np.corrcoef(out_of_fold, violence)[0, 1] > 0.9
    assert regressor.weights[:, 0].argmax() == regressor.term_index[PLANTED_TOKEN]


def test_out_of_fold_features_do_not_leak_own_scores():
    rng = np.random.default_rng(0)
    violence = rng.integers(10, size=FILM_COUNT)
    regressor, counts, out_of_fold = fit_violence(rng.poisson(0.1, (FILM_COUNT, VOCABULARY_SIZE)), violence)
    in_sample = regressor(regressor.select_terms(counts), torch.zeros(2 * FILM_COUNT))[::2, 0]
    assert np.corrcoef(in_sample, violence)[0, 1] > 0.8
    assert np.corrcoef(out_of_fold, violence)[0, 1] < 0.25


def test_lexical_term_affects_features_but_not_short_texts():
    head, feature_sums = RatingHead(), torch.zeros(4, FEATURE_WIDTH)
    torch.nn.init.ones_(head.lexical_weights)
    feature_sums[:, LEXICAL_HEAD] = torch.tensor([50, 50, 30_000, 30_000])
    lexical = torch.tensor([-1.0, 1, -1, 1])[:, None].expand(-1, LEXICAL_WIDTH)
    expected = head(feature_sums, lexical, torch.zeros(4)).exceedance.sum(1)
    assert expected[:2].max() < 0.05
    assert expected[3] > expected[2] + 1
