"""Sentence tags to scene features. A script's features sum its scenes', so omitting a scene subtracts."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from mpaa_core.rating.categories import TAG_COUNT
from mpaa_core.rating.channels import CHANNELS
from mpaa_core.rating.passages import COUNT_FEATURES
from mpaa_core.training.model.config import CONFIG
from mpaa_core.training.model.passage_encoder import get_tag_grid, reduce_by_content


class FeatureBlocks(NamedTuple):
    """The column blocks of a scene's features. The first three are the heads of `rating.channels`."""

    channels: Tensor  # (..., CHANNELS): the squared probability of each content type and severity
    profanity: Tensor  # (..., COUNT_FEATURES)
    length: Tensor  # (..., 1), in tokens
    squares: Tensor  # (..., TAG_COUNT): each tag's squared probability, which sums to a count of scenes
    peaks: Tensor  # (..., TAG_COUNT): the same to the power `peak_norm`, which sums to a soft maximum

    @classmethod
    def from_tensor(cls, feature_sums: Tensor) -> "FeatureBlocks":
        return cls(*feature_sums.split(_BLOCK_WIDTHS, -1))

    def to_tensor(self) -> Tensor:
        return torch.cat(self, -1)


_BLOCK_WIDTHS = (CHANNELS, len(COUNT_FEATURES), 1, TAG_COUNT, TAG_COUNT)
FEATURE_WIDTH = sum(_BLOCK_WIDTHS)


def get_channels(tags: Tensor) -> Tensor:
    """(..., CHANNELS) from (..., TAG_COUNT). Each content type's fourth channel is 0."""
    return functional.pad(reduce_by_content(get_tag_grid(tags), "amax"), (0, 1)).flatten(-2)


def compute_scene_features(tags: Tensor, profanity_counts: Tensor, lengths: Tensor) -> Tensor:
    """(scenes, FEATURE_WIDTH), from each scene's `tags`: the maximum over its sentences."""
    return FeatureBlocks(
        get_channels(tags) ** 2, profanity_counts, lengths[:, None], tags**2, tags**CONFIG.peak_norm
    ).to_tensor()


def score_scenes(tags: Tensor) -> Tensor:
    """(scenes, ENCODED_CONTENTS): each scene's expected severity for each content type, scaled to 0 to 10."""
    return 10 * reduce_by_content(get_tag_grid(tags), "amax").mean(-1)


def attend_to_words(tags: Tensor, word_weights: Tensor, sentences: Tensor) -> Tensor:
    """(length, CHANNELS): one passage's attention over its tokens, summing to 1 in each channel.

    A sentence gets weight in proportion to its squared probability, and divides it by `word_weights`.
    """
    # The ONNX exporter drops the addition of a tiny constant, so the lower bounds are clamps.
    by_sentence = (get_channels(tags) ** 2).clamp(min=1e-12)  # (sentences, CHANNELS)
    by_sentence = by_sentence / by_sentence.sum(0)
    weights = word_weights[..., None].expand(-1, -1, CHANNELS // word_weights.shape[-1]).flatten(1)
    return weights * (sentences.T @ (by_sentence / (sentences @ weights).clamp(min=1e-30)))
