"""The losses: sentence tags, ratings, side targets, and behaviour under edits."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from mpaa_core.rating.categories import ANY_CATEGORY, GROUP_COUNT, SEVERITIES, TAG_COUNT
from mpaa_core.rating.channels import PROFANITY_HEADS
from mpaa_core.training.data.batches import Segments
from mpaa_core.training.data.sentence_labels import ON_SCREEN, UNLABELLED
from mpaa_core.training.data.targets import Targets
from mpaa_core.training.model.aggregation import FeatureBlocks, score_scenes
from mpaa_core.training.model.rating_head import STEP_COUNT, HeadOutput, RatingHead

_SEVERITY_WEIGHTS = (0.7, 1.0, 2.0)
_ANY_CATEGORY_WEIGHT = 4.0

_SPLICED_CONTENT_COUNT = 3  # violence, sex and drugs: one R scene of these should decide a rating
_MIN_SCORE_INCREASE = 1.5
_SCORE_INCREASE_WEIGHT = 8.0  # it affects only the scores, so it costs the rating nothing
_MIN_SPLICE_PROBABILITY = 0.7
# The F-words added, the step that they must pass, its minimum probability, and the minimum language score.
_F_WORD_EDITS = ((1, 1, 0.93, 3.0), (3, 2, 0.55, 4.0), (4, 2, 0.85, 5.0))


def expand_labels(labels: Tensor) -> Tensor:
    """(sentences, TAG_COUNT + 1) targets in half precision, with NaN for unknown, from label rows."""
    severity = labels[:, :GROUP_COUNT, None]
    reached = (severity > torch.arange(len(SEVERITIES), device=labels.device)).half()
    tags = reached.masked_fill(severity == UNLABELLED, torch.nan).flatten(1)
    on_screen = labels[:, ON_SCREEN:]
    return torch.cat([tags, on_screen.half().masked_fill(on_screen == UNLABELLED, torch.nan)], 1)


def compute_tag_loss(log_tags: Tensor, targets: Tensor, passages: Segments, sentence_weight: float) -> Tensor:
    """Cross-entropy of each passage's maximum, which is what scores a scene, plus `sentence_weight` times the
    mean over its sentences."""
    weights = log_tags.new_tensor(_SEVERITY_WEIGHTS).repeat(GROUP_COUNT, 1)
    weights[ANY_CATEGORY] *= _ANY_CATEGORY_WEIGHT
    weights = functional.pad(weights.flatten(), (0, 1), value=1.0)

    def compute_cross_entropy(log_probability: Tensor, truth: Tensor) -> Tensor:
        return -truth * log_probability - (1 - truth) * (1e-7 - log_probability.expm1()).log()

    is_known, targets = ~targets.isnan(), targets.nan_to_num()
    by_sentence = (compute_cross_entropy(log_tags, targets) * is_known) @ weights
    means = passages.reduce_rows(by_sentence) / passages.reduce_rows(is_known[:, 0].float()).clamp(min=1)
    peaks = passages.reduce_rows(log_tags.masked_fill(~is_known, -30.0), "amax")
    by_passage = compute_cross_entropy(peaks, passages.reduce_rows(targets, "amax"))[:, :TAG_COUNT]
    return (sentence_weight * means + by_passage @ weights[:TAG_COUNT]).mean()


def compute_ordinal_loss(exceedance: Tensor, target: Tensor) -> Tensor:
    """The thesis's adjacency loss (Cheng et al. 2008): PG-13 is the vector (1, 1, 0), so a miss by two
    ratings is wrong in two positions. Each position is scored by cross-entropy. NaN targets are ignored."""
    probability, truth = exceedance.clamp(1e-6, 1 - 1e-6), target.nan_to_num()
    return _average_known(-truth * probability.log() - (1 - truth) * (-probability).log1p(), target)


def compute_auxiliary_loss(output: HeadOutput, targets: Targets) -> Tensor:
    """Content scores, and the factors that the official reason names at the film's own rating."""

    def compute_distance(target: Tensor) -> Tensor:
        losses = functional.huber_loss(output.content, target.nan_to_num(), reduction="none", delta=2)
        return _average_known(losses, target)

    step = (targets.exceedance.nansum(1).long() - 1).clamp(0, STEP_COUNT - 1)
    named = output.named[torch.arange(len(step), device=step.device), :, step]
    scores = 0.3 * compute_distance(targets.scores) + 0.15 * compute_distance(targets.severities)
    return scores + 0.3 * compute_ordinal_loss(named, targets.named)


def compute_f_word_loss(head: RatingHead, base_features: Tensor, lexical: Tensor) -> Tensor:
    """One F-word added to a mild screenplay gives at least PG-13, and three give R."""
    f_word = torch.zeros_like(base_features[0])
    f_word[PROFANITY_HEADS.start] = 1
    loss = base_features.new_zeros(())
    for count, step, min_probability, min_score in _F_WORD_EDITS:
        output = head(base_features + count * f_word, lexical, base_features.new_zeros(len(base_features)))
        shortfall = _compute_shortfall(output.exceedance[:, step], min_probability)
        loss = loss + (shortfall + 0.1 * functional.relu(min_score - output.content[:, 0])).mean()
    return loss


def compute_splice_loss(head: RatingHead, base_features: Tensor, lexical: Tensor, inserted: Tensor) -> Tensor:
    """One R scene, with features `inserted`, lifts a mild screenplay above PG and raises its score.

    The unedited screenplay must stay mild, or predicting PG-13 for everything would satisfy this.
    """
    dialogue_only = base_features.new_zeros(len(base_features))
    before, after = (
        head(feature_sums, lexical, dialogue_only)
        for feature_sums in (base_features, base_features + inserted)
    )
    increase = (after.content - before.content)[:, 1 : 1 + _SPLICED_CONTENT_COUNT]
    scores = score_scenes(FeatureBlocks.from_tensor(inserted).squares.sqrt())
    is_strongest = (scores == scores.amax(1, keepdim=True))[:, :_SPLICED_CONTENT_COUNT]
    score_shortfall = (functional.relu(_MIN_SCORE_INCREASE - increase) * is_strongest).sum(1)
    return (
        _SCORE_INCREASE_WEIGHT * score_shortfall
        + _compute_shortfall(after.exceedance[:, 1], _MIN_SPLICE_PROBABILITY)
        + 0.9 * _compute_shortfall(1 - before.exceedance[:, 1], _MIN_SPLICE_PROBABILITY)
    ).mean()


def _average_known(losses: Tensor, target: Tensor) -> Tensor:
    """Unknown targets add 0, so each known one has the same weight in every batch."""
    return (losses * ~target.isnan()).sum() / len(target)


def _compute_shortfall(probability: Tensor, min_probability: float) -> Tensor:
    return functional.relu(math.log(min_probability) - probability.clamp(min=1e-6).log())
