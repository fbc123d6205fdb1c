"""Words to sentence tags: a pretrained encoder reads a passage, and attention pools each sentence's words."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from mpaa_core.rating.categories import (
    ANY_CATEGORY,
    CATEGORIES,
    CATEGORIES_BY_CONTENT,
    GROUP_COUNT,
    SEVERITIES,
    TAG_COUNT,
)
from mpaa_core.rating.channels import ENCODED_CONTENTS
from mpaa_core.training.model.config import CONFIG

_MASKED_LOGIT = -16.0  # for function words and punctuation
_INITIAL_WORD_LOGIT = -8.0
_INITIAL_TAG_LOGITS = (-4.0, 0.0, -1.0)  # of each severity, given the one below


class TaggerOutput(NamedTuple):
    # (passages, sentences, TAG_COUNT + 1): the log probability of each tag, then of being on screen
    log_tags: Tensor
    # (passages, length, ENCODED_CONTENTS): each token's unnormalised attention weight within its sentence
    word_weights: Tensor | None = None
    # For each layer, (passages, heads, length, length): the encoder's self-attention
    attention: tuple[Tensor, ...] | None = None


class TagHead(nn.Linear):
    """Predicts each severity given the one below, so that a higher severity is never more probable."""

    def __init__(self, input_size: int) -> None:
        super().__init__(input_size, TAG_COUNT + 1)
        with torch.no_grad():
            self.bias[:TAG_COUNT] = torch.tensor(_INITIAL_TAG_LOGITS).repeat(GROUP_COUNT)

    def forward(self, input: Tensor) -> Tensor:
        conditional = functional.logsigmoid(super().forward(input).float())
        return torch.cat([get_tag_grid(conditional).cumsum(-1).flatten(-2), conditional[..., TAG_COUNT:]], -1)


class PassageEncoder(nn.Module):
    """The lexicon proposes which words to attend to. The tags come from the encoder's states alone.

    With `use_encoder` false, a sentence's odds are instead the sum of its words' odds in the lexicon.
    """

    is_content_token: Tensor
    calibration: Tensor

    def __init__(self, encoder: PreTrainedModel, is_content_token: Tensor) -> None:
        super().__init__()
        width, head_size = encoder.config.hidden_size, CONFIG.pooling_head_size
        self.use_encoder = True
        self.encoder = encoder
        self.encoder.get_input_embeddings().requires_grad_(False)
        self.register_buffer("is_content_token", is_content_token)
        # A scale and a shift of the logit of each severity.
        self.register_buffer("calibration", torch.tensor([[1.0], [0.0]]).repeat(1, len(SEVERITIES)))
        self.lexicon = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, CONFIG.lexicon_hidden_size),
            nn.GELU(),
            nn.Linear(CONFIG.lexicon_hidden_size, 2 * (TAG_COUNT + 1)),
        )
        self.scores = nn.Linear(width, len(ENCODED_CONTENTS))
        # One head for each content type, one that averages the sentence, and one for [CLS].
        self.values = nn.Linear(width, (len(ENCODED_CONTENTS) + 2) * head_size)
        self.head = nn.Sequential(
            nn.GELU(),
            nn.Linear(self.values.out_features, CONFIG.tag_hidden_size),
            nn.GELU(),
            TagHead(CONFIG.tag_hidden_size),
        )

    def forward(
        self, tokens: Tensor, spoken: Tensor, mask: Tensor, sentences: Tensor, output_attention: bool = False
    ) -> TaggerOutput:
        """The arguments are a PassageBatch's fields."""
        word_odds = self._get_word_logits(tokens, spoken).exp()
        prior = reduce_by_content(get_tag_grid(word_odds), "sum").sum(-1) ** CONFIG.lexicon_exponent
        if not self.use_encoder:
            with torch.autocast(tokens.device.type, enabled=False):
                odds = sentences @ word_odds + 1e-12
            return TaggerOutput(odds.log() - odds.log1p(), prior)

        encoded = self.encoder(
            tokens, attention_mask=mask, token_type_ids=spoken, output_attentions=output_attention
        )
        states = encoded.last_hidden_state
        weights = prior * (CONFIG.attention_bound * torch.tanh(self.scores(states).float())).exp()
        values = self.values(states).unflatten(-1, (len(ENCODED_CONTENTS) + 2, -1))
        all_weights = functional.pad(weights, (0, 1), value=1.0)
        sums = (sentences @ (values[:, :, :-1] * all_weights[..., None]).flatten(2)).float()
        pooled = (
            sums.unflatten(-1, (len(ENCODED_CONTENTS) + 1, -1)) / (sentences @ all_weights + 1e-12)[..., None]
        )
        context = values[:, :1, -1].float().expand(-1, pooled.shape[1], -1)
        log_tags = self.head(torch.cat([pooled.flatten(2), context], -1))
        return TaggerOutput(log_tags, weights, encoded.attentions)

    def calibrate_tags(self, tags: Tensor) -> Tensor:
        """(..., TAG_COUNT) calibrated probabilities, from uncalibrated `tags` with at least those columns.

        They never rise with severity, and no category exceeds ANY_CATEGORY. The mapping is monotonic.
        """
        scale, shift = self.calibration
        grid = (get_tag_grid(tags).clamp(1e-7, 1 - 1e-6).logit() * scale + shift).sigmoid()
        grid = torch.stack([grid[..., : index + 1].amin(-1) for index in range(len(SEVERITIES))], -1)
        return torch.minimum(grid, grid[..., ANY_CATEGORY:, :]).flatten(-2)

    def _get_word_logits(self, tokens: Tensor, spoken: Tensor) -> Tensor:
        """(passages, length, TAG_COUNT + 1), without context. A spoken word has its own entry."""
        embed = self.encoder.get_input_embeddings()
        if torch.compiler.is_exporting():
            described_logits, spoken_logits = self.lexicon(embed(tokens)).chunk(2, -1)
            logits = torch.where(spoken[..., None] > 0, spoken_logits, described_logits)
        else:
            unique_tokens, inverse = tokens.unique(return_inverse=True)
            table = self.lexicon(embed(unique_tokens)).float().view(-1, TAG_COUNT + 1)
            logits = functional.embedding(inverse * 2 + spoken, table)
        logits = (2 * logits + _INITIAL_WORD_LOGIT).clamp(min=_MASKED_LOGIT)
        return torch.where(self.is_content_token[tokens][..., None], logits, _MASKED_LOGIT)


def get_tag_grid(tags: Tensor) -> Tensor:
    """(..., GROUP_COUNT, len(SEVERITIES)), from the first TAG_COUNT columns of `tags`."""
    return tags[..., :TAG_COUNT].unflatten(-1, (GROUP_COUNT, len(SEVERITIES)))


def reduce_by_content(grid: Tensor, reduction: str) -> Tensor:
    """(..., ENCODED_CONTENTS, n) from (..., categories, n), by "sum" or "amax" within each content type."""
    parts = []
    for content in ENCODED_CONTENTS:
        categories = CATEGORIES_BY_CONTENT[content]
        start = CATEGORIES.index(categories[0])
        parts.append(getattr(grid[..., start : start + len(categories), :], reduction)(-2))
    return torch.stack(parts, -2)
