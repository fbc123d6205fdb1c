"""Trains the rating head on whole films, and on edits to them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd
import torch
from torch import Tensor, nn

from mpaa_core.rating.categories import ANY_CATEGORY, TAG_COUNT
from mpaa_core.training.data.batches import Segments
from mpaa_core.training.data.corpus import Corpus
from mpaa_core.training.data.feature_cache import ScriptFeatures
from mpaa_core.training.data.targets import Targets, create_targets
from mpaa_core.training.model.aggregation import FeatureBlocks, compute_scene_features
from mpaa_core.training.model.losses import (
    compute_auxiliary_loss,
    compute_f_word_loss,
    compute_ordinal_loss,
    compute_splice_loss,
)
from mpaa_core.training.model.passage_encoder import get_tag_grid
from mpaa_core.training.model.rating_head import HeadOutput, RatingHead
from mpaa_core.training.recipes import Recipe
from mpaa_core.training.trainer import TrainerConfig, run_training_loop

_BATCH_SIZE = 1024  # films
_EDIT_BATCH_SIZE = 128
_MIN_INSERTED_PROBABILITY = 0.5  # of R, for a scene that the splice loss inserts


@dataclass(frozen=True)
class SplitData:
    """A split's readable texts. `rows`, `feature_sums` and `targets` have one row for each."""

    rows: pd.DataFrame
    features: ScriptFeatures
    feature_sums: Tensor
    dialogue_only: Tensor
    targets: Targets

    @classmethod
    def from_features(
        cls, corpus: Corpus, split: str, features: ScriptFeatures, device: torch.device
    ) -> "SplitData":
        rows = corpus.get_rows(split).iloc[features.row_index].reset_index(drop=True)
        arrays = (
            features.scene_tags,
            features.profanity_counts,
            features.scene_lengths,
            features.dialogue_only,
        )
        *scenes, dialogue_only = (torch.from_numpy(array).to(device, torch.float) for array in arrays)
        texts = Segments(torch.from_numpy(features.scenes_per_text).to(device, torch.long))
        feature_sums = texts.reduce_rows(compute_scene_features(*scenes))
        f_word_counts = FeatureBlocks.from_tensor(feature_sums).profanity[:, 0].cpu().numpy()
        return cls(
            rows, features, feature_sums, dialogue_only, create_targets(rows, corpus, f_word_counts, device)
        )

    @property
    def f_word_counts(self) -> Tensor:
        return FeatureBlocks.from_tensor(self.feature_sums).profanity[:, 0]

    def get_r_scene_features(self) -> Tensor:
        """The features of the screenplay scenes that are probably R, without their profanity."""
        features = self.features
        tags = self.feature_sums.new_tensor(
            features.scene_tags[~features.dialogue_only.repeat(features.scenes_per_text)]
        )
        tags = tags[get_tag_grid(tags)[:, ANY_CATEGORY, -1] >= _MIN_INSERTED_PROBABILITY]
        no_profanity = tags.new_zeros(len(tags), features.profanity_counts.shape[1])
        return compute_scene_features(tags[:, :TAG_COUNT], no_profanity, tags.new_zeros(len(tags)))


class FilmBatch(NamedTuple):
    """The rating head's inputs and targets for some texts."""

    feature_sums: Tensor
    lexical: Tensor
    dialogue_only: Tensor
    targets: Targets

    def select_rows(self, index: Tensor) -> "FilmBatch":
        targets = Targets(*(part[index] for part in self.targets))
        return FilmBatch(self.feature_sums[index], self.lexical[index], self.dialogue_only[index], targets)

    def remove_blocks(self, *names: str) -> "FilmBatch":
        """Zero the named FeatureBlocks fields."""
        blocks = FeatureBlocks.from_tensor(self.feature_sums)
        return self._replace(
            feature_sums=blocks._replace(**{n: 0 * getattr(blocks, n) for n in names}).to_tensor()
        )

    def predict(self, head: RatingHead, hints: Tensor | None = None, era: Tensor | None = None) -> HeadOutput:
        return head(self.feature_sums, self.lexical, self.dialogue_only, hints, era)

    def compute_loss(self, head: RatingHead, hints: Tensor | None = None) -> Tensor:
        output = self.predict(head, hints, self.targets.era)
        return compute_ordinal_loss(output.exceedance, self.targets.exceedance) + compute_auxiliary_loss(
            output, self.targets
        )

    def compute_content_loss(self, head: RatingHead) -> Tensor:
        """Whether each film is R with its profanity removed."""
        output = self.remove_blocks("profanity").predict(head, era=self.targets.era)
        return compute_ordinal_loss(output.exceedance[:, -1], self.targets.is_non_language_r)


class _RatingLoss(nn.Module):
    """Edits apply to the G and PG screenplays, to the same without any content, and to an empty script."""

    def __init__(self, head: RatingHead, films: FilmBatch, inserted: Tensor, recipe: Recipe) -> None:
        super().__init__()
        self.head, self.films, self.inserted, self.recipe = head, films, inserted, recipe
        mild = films.select_rows((films.targets.exceedance[:, 1] == 0) & (films.dialogue_only == 0))
        emptied = mild.remove_blocks("channels", "profanity", "squares", "peaks")
        empty_count = len(mild.feature_sums) // 2 + 1
        self.base_features = torch.cat(
            [mild.feature_sums, emptied.feature_sums, 0 * films.feature_sums[:empty_count]]
        )
        self.base_lexical = torch.cat([mild.lexical, 2 * mild.lexical, 0 * films.lexical[:empty_count]])

    def forward(self, indices: Tensor) -> Tensor:
        head, recipe, films = self.head, self.recipe, self.films.select_rows(indices)
        loss = films.compute_loss(head) + recipe.content_weight * films.compute_content_loss(head)
        rows = torch.randint(len(self.base_features), (_EDIT_BATCH_SIZE,), device=indices.device)
        base = self.base_features[rows], self.base_lexical[rows]
        loss = loss + recipe.edit_weight * compute_f_word_loss(head, *base)
        if len(self.inserted):
            rows = torch.randint(len(self.inserted), (_EDIT_BATCH_SIZE,), device=indices.device)
            loss = loss + recipe.splice_weight * compute_splice_loss(head, *base, self.inserted[rows])
        penalty = head.lexical_weights.square().sum() + 5 * head.lexical_weights_by_kind.square().sum()
        # Films from 1985 to 2005 (era 0) were rated much as today's are.
        penalty = penalty + recipe.era_penalty * head.era_weights[0].square().sum()
        return loss + recipe.tone_penalty * penalty / len(self.films.feature_sums)


def train_rating_head(films: FilmBatch, inserted: Tensor, recipe: Recipe) -> RatingHead:
    """`inserted` holds the features of R scenes, for the splice loss."""
    head = RatingHead().to(films.feature_sums.device)
    # In a corpus of short films, a short film is a whole one.
    head.feature_lengths.clamp_(max=FeatureBlocks.from_tensor(films.feature_sums).length.median() / 2)
    parameters = dict(head.named_parameters())
    lexical = [parameters.pop(name) for name in ("lexical_weights", "lexical_weights_by_kind")]
    groups: list[dict[str, Any]] = [
        {"params": parameters.values()},
        {"params": lexical, "lr": recipe.script_rate / 10},
    ]
    steps_per_epoch = -(-len(films.feature_sums) // _BATCH_SIZE)
    plan = TrainerConfig(
        epochs=-(-recipe.script_steps // steps_per_epoch), items_per_step=_BATCH_SIZE, seed=recipe.seed
    )
    optimizer = torch.optim.Adam(groups, recipe.script_rate)
    run_training_loop(_RatingLoss(head, films, inserted, recipe), optimizer, len(films.feature_sums), plan)
    return head
