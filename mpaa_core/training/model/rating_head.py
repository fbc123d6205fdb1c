"""Maps a script's feature sums and lexical features to a rating.

Incidents and profanity meet only positive weights, so more of either never lowers a rating. The lexical term
shifts each logit either way, within a bound.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from mpaa_core.rating.categories import ANY_CATEGORY, GROUP_COUNT, SEVERITIES
from mpaa_core.rating.channels import ENCODED_CONTENTS, RATING_FACTORS
from mpaa_core.rating.hints import HINTS
from mpaa_core.rating.passages import COUNT_FEATURES
from mpaa_core.rating.scale import CONTENTS
from mpaa_core.training.model.aggregation import FeatureBlocks
from mpaa_core.training.model.config import CONFIG
from mpaa_core.training.model.passage_encoder import get_tag_grid, reduce_by_content
from mpaa_core.training.model.tfidf_regressor import LEXICAL_WIDTH

STEP_COUNT = len(SEVERITIES)  # above G, above PG, above PG-13

_OUTPUT_COUNT = STEP_COUNT + 1  # a rating factor has a logit for each step, and one for its content score
_ERA_COUNT = 2
_TEXT_KIND_COUNT = 2  # screenplays, and dialogue alone
_ENCODED = slice(
    1, 1 + len(ENCODED_CONTENTS)
)  # the rating factors that come from incidents, in RATING_FACTORS
_EPSILON = 1e-6


class HeadOutput(NamedTuple):
    exceedance: Tensor  # (scripts, STEP_COUNT): the probability of a rating above G, PG and PG-13
    content: Tensor  # (scripts, CONTENTS), 0 to 10
    named: Tensor  # (scripts, RATING_FACTORS, STEP_COUNT): the probability that the reason names the factor
    heads: Tensor  # (scripts, HEADS): the fraction of the rating attributed to each attention head
    embedding: Tensor  # (scripts, features)
    by_content: Tensor  # (scripts, CONTENTS, STEP_COUNT): `exceedance` from each content type alone


class RatingHead(nn.Module):
    """A script passes a step when any one rating factor does. The last factor combines all content.

    Only whole films have ratings to learn from. A few pages get the severity of their strongest incident,
    and intermediate lengths get a blend.
    """

    calibration: Tensor
    feature_lengths: Tensor

    def __init__(self) -> None:
        super().__init__()
        factors = (len(RATING_FACTORS), _OUTPUT_COUNT)
        self.incident_weights = nn.Parameter(
            torch.full((_TEXT_KIND_COUNT, GROUP_COUNT, STEP_COUNT, 2, _OUTPUT_COUNT), -3.0)
        )
        self.profanity_weights = nn.Parameter(torch.full((len(COUNT_FEATURES), 2, _OUTPUT_COUNT), -2.0))
        self.f_word_weights = nn.Parameter(torch.full((CONFIG.max_f_word_index, _OUTPUT_COUNT), -2.0))
        self.mixing_weights = nn.Parameter(torch.full((len(CONTENTS), _OUTPUT_COUNT), -1.0))
        self.bias = nn.Parameter(torch.tensor([-2.5, -3.5, -5.0, -2.5]).repeat(len(RATING_FACTORS), 1))
        self.dialogue_bias = nn.Parameter(torch.zeros(factors))
        self.lexical_weights = nn.Parameter(torch.zeros(LEXICAL_WIDTH, *factors))
        self.lexical_weights_by_kind = nn.Parameter(torch.zeros(_TEXT_KIND_COUNT, LEXICAL_WIDTH, *factors))
        self.era_weights = nn.Parameter(torch.zeros(_ERA_COUNT, *factors))
        self.hint_weights = nn.Parameter(torch.zeros(len(HINTS), len(RATING_FACTORS)))
        # What one R incident does by itself: the logit of passing each step, and the log of an exponent.
        self.single_incident_logits = nn.Parameter(torch.tensor([2.0, 1.0, -2.0]))
        self.single_incident_exponent = nn.Parameter(torch.tensor(1.0))
        self.naming_weights = nn.Parameter(torch.zeros(3, len(RATING_FACTORS), STEP_COUNT))
        # For each kind of text, a scale and a shift of each step's logit.
        self.register_buffer(
            "calibration", torch.tensor([[1.0], [0.0]]).repeat(_TEXT_KIND_COUNT, 1, STEP_COUNT)
        )
        self.register_buffer("feature_lengths", torch.tensor(CONFIG.feature_token_counts))
        with torch.no_grad():
            self.f_word_weights[0, 1] = self.f_word_weights[:, 2] = self.f_word_weights[0, STEP_COUNT] = 1.5
            for step in range(STEP_COUNT):
                self.incident_weights[:, :, step, :, step] = -1.0

    def forward(
        self,
        feature_sums: Tensor,
        lexical: Tensor,
        dialogue_only: Tensor,
        hints: Tensor | None = None,
        era: Tensor | None = None,
    ) -> HeadOutput:
        """`feature_sums` (scripts, FEATURE_WIDTH) sums each script's scenes. No `era` means the present."""
        totals = FeatureBlocks.from_tensor(
            feature_sums.relu()
        )  # subtracting a scene can leave a rounding error below 0
        text_kind = torch.stack([1 - dialogue_only, dialogue_only], -1)
        length = (totals.length / (text_kind @ self.feature_lengths)[:, None]).clamp(max=1)
        blend = length**2 * (3 - 2 * length)  # (scripts, 1): 0 for a scene, 1 for a feature
        lexical = lexical * blend
        strongest = get_tag_grid(totals.peaks ** (1 / CONFIG.peak_norm)).clamp(max=1)

        incidents = self._weigh_incidents(strongest, get_tag_grid(totals.squares), text_kind)
        by_severity = reduce_by_content(incidents.flatten(-2), "sum").unflatten(-1, incidents.shape[-2:])
        profanity = self._weigh_profanity(totals.profanity)
        evidence = torch.cat([profanity.sum(1, keepdim=True), by_severity.sum(2)], 1)
        mixed = evidence * self.mixing_weights.sigmoid()
        # The last factor also takes rude humor and ANY_CATEGORY, the last two groups.
        combined = mixed.sum(1) + incidents[:, -2:].sum((1, 2))
        hint_shift = (
            torch.zeros_like(feature_sums[:, : len(RATING_FACTORS)])
            if hints is None
            else hints @ self.hint_weights
        )
        logits = torch.cat([evidence, combined[:, None]], 1) + self.bias + hint_shift[..., None]
        logits = logits + self._weigh_context(
            lexical, text_kind, era
        )  # (scripts, RATING_FACTORS, _OUTPUT_COUNT)

        # Without profanity, language is no reason for any rating.
        by_language = torch.tanh(3 * totals.profanity.sum(1, keepdim=True)) * _chain_steps(logits[:, 0])
        as_excerpt = torch.cat([reduce_by_content(strongest, "amax"), strongest[:, ANY_CATEGORY:]], 1)
        as_feature = _compute_noisy_or(_chain_steps(logits[:, 1:]), self._rate_single_incident(as_excerpt))
        as_excerpt = (_clamp_probability(as_excerpt).logit() + hint_shift[:, 1:, None]).sigmoid()
        any_factor = 1 - (-_clamp_probability(as_feature)).log1p().sum(1, keepdim=True).exp()
        calibrated = self._calibrate_exceedance(torch.cat([as_feature[:, :-1], any_factor], 1), text_kind)
        by_incidents = torch.lerp(as_excerpt, calibrated, blend[..., None])
        exceedance = _compute_noisy_or(by_language, by_incidents[:, -1])

        scores = logits[:, : len(CONTENTS), STEP_COUNT].sigmoid()
        language_score = scores[:, :1] * torch.tanh(3 * evidence[:, :1, STEP_COUNT])
        incident_scores = torch.lerp(as_excerpt[:, :-1].mean(-1), scores[:, 1:], blend)
        content = 10 * torch.cat([language_score, incident_scores], -1)
        by_factor = _clamp_probability(
            torch.cat([by_language[:, None], torch.lerp(as_excerpt, as_feature, blend[..., None])], 1)
        )
        scale, score_weight, bias = self.naming_weights
        named = (by_factor.logit() * scale.exp() + logits[..., STEP_COUNT:] * score_weight + bias).sigmoid()
        return HeadOutput(
            exceedance,
            content,
            named=torch.lerp(by_factor, named, blend[..., None]),
            heads=_attribute_to_heads(exceedance, by_factor, mixed, by_severity, profanity),
            embedding=torch.cat([exceedance, by_factor.sum(-1) / 2, content / 5, lexical / 5], -1),
            by_content=torch.cat([by_language[:, None], by_incidents[:, :-1]], 1),
        )

    def _weigh_incidents(self, strongest: Tensor, scene_counts: Tensor, text_kind: Tensor) -> Tensor:
        """(scripts, GROUP_COUNT, severities, _OUTPUT_COUNT) logits, none negative."""
        features = torch.stack([2 * strongest, scene_counts.log1p()], -1)
        weights = text_kind @ functional.softplus(self.incident_weights).flatten(1)
        return (features[..., None] * weights.unflatten(1, self.incident_weights.shape[1:])).sum(3)

    def _weigh_profanity(self, counts: Tensor) -> Tensor:
        """(scripts, COUNT_FEATURES, _OUTPUT_COUNT) logits, none negative."""
        features = torch.stack([counts.clamp(max=1), counts.log1p()], -1)
        logits = (features[..., None] * functional.softplus(self.profanity_weights)).sum(2)
        has_nth = (counts[:, :1] - torch.arange(CONFIG.max_f_word_index, device=counts.device)).clamp(0, 1)
        f_words = logits[:, 0] + has_nth @ functional.softplus(self.f_word_weights)
        return torch.cat([f_words[:, None], logits[:, 1:]], 1)

    def _weigh_context(self, lexical: Tensor, text_kind: Tensor, era: Tensor | None) -> Tensor:
        """(scripts, RATING_FACTORS, _OUTPUT_COUNT): the bounded lexical term, plus text-kind and era biases.

        For the language factor (row 0) the bound is halved, and neither the score nor the kind has a shift.
        """
        weights = (self.lexical_weights_by_kind + self.lexical_weights).flatten(0, 1).flatten(1)
        shift = ((text_kind[..., None] * lexical[:, None]).flatten(1) @ weights).unflatten(1, self.bias.shape)
        is_language = (torch.arange(len(RATING_FACTORS), device=lexical.device) == 0).float()[:, None]
        is_score = torch.arange(_OUTPUT_COUNT, device=lexical.device) == STEP_COUNT
        bound = CONFIG.lexical_bound * (1 - is_language / 2)
        shift = bound * torch.tanh(shift / bound) * (1 - is_language * is_score)
        shift = shift + text_kind[:, 1:, None] * self.dialogue_bias * (1 - is_language)
        return (
            shift
            if era is None
            else shift + (era @ self.era_weights.flatten(1)).unflatten(1, self.bias.shape)
        )

    def _rate_single_incident(self, strongest: Tensor) -> Tensor:
        """The probability that each factor's strongest R incident passes each step, in any feature."""
        certainty = _clamp_probability(strongest[..., -1:]) ** self.single_incident_exponent.exp()
        return certainty * _chain_steps(self.single_incident_logits)

    def _calibrate_exceedance(self, exceedance: Tensor, text_kind: Tensor) -> Tensor:
        """Rescale the logit of each step given the one before, so that the steps never cross."""
        exceedance = _clamp_probability(exceedance)
        conditional = _clamp_probability(exceedance / functional.pad(exceedance[..., :-1], (1, 0), value=1.0))
        scale, shift = ((text_kind @ part)[:, None] for part in self.calibration.unbind(1))
        return _chain_steps(conditional.logit() * scale + shift)


def _clamp_probability(probability: Tensor) -> Tensor:
    return probability.clamp(_EPSILON, 1 - _EPSILON)


def _compute_noisy_or(first: Tensor, second: Tensor) -> Tensor:
    return 1 - (1 - first) * (1 - second)


def _chain_steps(logits: Tensor) -> Tensor:
    """The probability of passing each step, from the logit of passing it given the one before."""
    return functional.logsigmoid(logits[..., :STEP_COUNT]).cumsum(-1).exp()


def _attribute_to_heads(
    exceedance: Tensor, by_factor: Tensor, mixed: Tensor, by_severity: Tensor, profanity: Tensor
) -> Tensor:
    """Divide the rating among the factors that reach it, and each factor's part among its evidence.

    The last head takes the remainder, which is the lexical term's and the bias's.
    """
    probabilities = exceedance - functional.pad(exceedance[:, 1:], (0, 1))
    attribution = by_factor / by_factor.sum(1, keepdim=True) * probabilities[:, None]

    def normalize_evidence(logits: Tensor) -> Tensor:
        # Adding 1 keeps a factor with almost no evidence from attributing its whole part to a trace.
        return logits[..., :STEP_COUNT] / (logits[..., :STEP_COUNT].sum(-2, keepdim=True) + 1)

    attribution = attribution[:, :-1] + normalize_evidence(mixed) * attribution[:, -1:]
    channels = (normalize_evidence(by_severity) * attribution[:, _ENCODED, None]).sum(-1)
    words = (normalize_evidence(profanity) * attribution[:, :1]).sum(-1)
    heads = torch.cat([functional.pad(channels, (0, 1)).flatten(1), words], -1) / _clamp_probability(
        exceedance[:, :1]
    )
    return torch.cat([heads, 1 - heads.sum(-1, keepdim=True)], -1)
