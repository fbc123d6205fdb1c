"""Every number that shapes the network and is not learnt."""

from dataclasses import dataclass

from mpaa_core.rating.passages import SegmentationConfig


@dataclass(frozen=True)
class NetworkConfig:
    segmentation: SegmentationConfig = SegmentationConfig(max_tokens=192, balanced=True)  # noqa: RUF009, a frozen dataclass
    lexicon_hidden_size: int = 128
    lexicon_exponent: float = 0.7  # flattens the lexicon's prior on attention
    attention_bound: float = 3.0  # on how far context moves a word's attention logit
    pooling_head_size: int = 48
    tag_hidden_size: int = 256
    peak_norm: int = 8  # the p-norm that stands in for a maximum over scenes
    term_count: int = 4096
    lexical_bound: float = 4.0  # on the lexical term's shift of a logit
    max_f_word_index: int = 5  # each F-word up to this count has its own weight
    # The length from which a screenplay, or dialogue alone, is rated as a whole film.
    feature_token_counts: tuple[float, float] = (10_000.0, 4_000.0)


CONFIG = NetworkConfig()
