"""The small fits that follow training: calibration, tier thresholds and hints."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from mpaa_core.rating.hints import GENRES, HINTS, VISUALS
from mpaa_core.training.head_training import FilmBatch
from mpaa_core.training.model.losses import compute_ordinal_loss
from mpaa_core.training.model.passage_encoder import PassageEncoder
from mpaa_core.training.model.rating_head import RatingHead

_PRIOR_WEIGHT = 10.0  # in examples, of leaving a probability as it is
_POSSIBLE_RECALL = 0.92
_POSSIBLE_THRESHOLD_RANGE = (0.03, 0.25)  # a likely severity has a probability of at least 0.25
_VISUAL_HINTS = slice(len(GENRES) + 1, len(GENRES) + 1 + len(VISUALS))


def calibrate_tagger(tagger: PassageEncoder, tags: Tensor, severity: Tensor) -> list[float]:
    """Fit `tagger.calibration` so that a scene's highest probability is right as often as it says.

    `tags` (scenes, severities) and `severity` (scenes,) are the validation scenes' predictions and labels.
    Return, for each severity, the threshold of the possible tier that reaches _POSSIBLE_RECALL of scenes.
    """
    logits = tags.clamp(1e-7, 1 - 1e-6).logit()
    truth = (severity[:, None] > torch.arange(tags.shape[1], device=tags.device)).float()

    def get_logits() -> Tensor:
        return logits * tagger.calibration[0] + tagger.calibration[1]

    def compute_loss() -> Tensor:
        return functional.binary_cross_entropy_with_logits(get_logits(), truth, reduction="sum")

    _fit_calibration(tagger.calibration, compute_loss)
    min_threshold, max_threshold = _POSSIBLE_THRESHOLD_RANGE
    positives = (column[mask > 0] for column, mask in zip(get_logits().sigmoid().T, truth.T, strict=True))
    return [
        round(float(each.quantile(1 - _POSSIBLE_RECALL).clamp(min_threshold, max_threshold)), 3)
        if len(each)
        else max_threshold
        for each in positives
    ]


def estimate_skimmed_tags(weights: Tensor, word_tags: Tensor, is_dialogue: Tensor) -> Tensor:
    """(passages, TAG_COUNT): the encoder's root mean square tags, given the lexicon's `word_tags`.

    The rating head sums squared tags, so this leaves its inputs unbiased.
    """
    return _get_skim_logits(weights, word_tags, is_dialogue).sigmoid().sqrt()


def fit_skim_weights(word_tags: Tensor, is_dialogue: Tensor, encoder_tags: Tensor) -> Tensor:
    """(2, 2, TAG_COUNT): for each kind of text, the scale and shift that `estimate_skimmed_tags` applies."""
    squares = encoder_tags**2
    weights = squares.new_ones(2, 2, squares.shape[1])
    center = word_tags.logit(1e-6).sum(0) / max(len(squares), 1)
    weights[:, 1] = ((squares.sum(0) + 1e-3) / (len(squares) + 1)).logit(1e-6) - center

    def compute_loss() -> Tensor:
        logits = _get_skim_logits(weights, word_tags, is_dialogue)
        return functional.binary_cross_entropy_with_logits(logits, squares, reduction="sum")

    _minimize_loss(weights, compute_loss, lambda: weights.data[:, 0].clamp_(0, 2))
    return weights


def _get_skim_logits(weights: Tensor, word_tags: Tensor, is_dialogue: Tensor) -> Tensor:
    scale, shift = weights[is_dialogue.long()].unbind(1)
    return word_tags.logit(1e-6) * scale + shift


def calibrate_head(head: RatingHead, validation: FilmBatch) -> None:
    def compute_loss() -> Tensor:
        exceedance = validation.predict(head).exceedance
        return len(exceedance) * compute_ordinal_loss(exceedance, validation.targets.exceedance)

    _fit_calibration(head.calibration, compute_loss)


def fit_hints(head: RatingHead, train: FilmBatch, validation: FilmBatch) -> None:
    """Fit what genres, planned content and comparables add to the script, alone or together.

    A hint may move a rating only in the direction that `validation` supports.
    """
    hints, direction = train.targets.hints, _get_hint_directions(head, validation)[:, None]
    group_sizes = torch.tensor([_VISUAL_HINTS.start, len(VISUALS), len(HINTS) - _VISUAL_HINTS.stop])
    generator = torch.Generator().manual_seed(0)

    def compute_loss() -> Tensor:
        is_given = torch.rand(len(hints), len(group_sizes), generator=generator) < 0.6
        given = hints * is_given.repeat_interleave(group_sizes, 1).to(hints.device)
        return train.compute_loss(head, given) + head.hint_weights.square().sum() / len(hints)

    weights = head.hint_weights
    _minimize_loss(
        weights, compute_loss, lambda: weights.data.copy_((weights.data * direction).relu() * direction)
    )


def _get_hint_directions(head: RatingHead, films: FilmBatch) -> Tensor:
    """(HINTS,): 1 or -1 where films with the hint are rated higher or lower both than other films and than
    `head` predicts for them, and otherwise 0. Planned content never lowers a rating."""
    is_known = ~films.targets.exceedance.isnan().any(1)
    films = films.select_rows(is_known)
    with torch.no_grad():
        rating = films.targets.exceedance.sum(1)
        residual = rating - films.predict(head).exceedance.sum(1)
    marginal, conditional = (
        ((each - each.mean()) @ films.targets.hints).sign() for each in (rating, residual)
    )
    direction = marginal * (marginal == conditional)
    direction[HINTS.index("any genre")] = 0
    direction[_VISUAL_HINTS] = 1
    return direction


def _fit_calibration(calibration: Tensor, compute_total_loss: Callable[[], Tensor]) -> None:
    """`calibration` has shape (..., 2, steps): scales, then shifts. Scales stay positive."""
    identity = calibration.clone()
    _minimize_loss(
        calibration,
        lambda: compute_total_loss() + _PRIOR_WEIGHT * (calibration - identity).square().sum(),
        lambda: calibration.data[..., 0, :].clamp_(min=0.1),
    )


def _minimize_loss(
    parameter: Tensor, compute_loss: Callable[[], Tensor], project: Callable[[], object]
) -> None:
    optimizer = torch.optim.Adam([parameter.requires_grad_()], 0.03)
    for _ in range(150):
        optimizer.zero_grad()
        compute_loss().backward(inputs=[parameter])
        optimizer.step()
        project()
    parameter.requires_grad_(False)
