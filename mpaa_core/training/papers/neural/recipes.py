"""Every neural rating system of the thesis and of Shafaei et al., each with its paper's settings."""

from dataclasses import replace

from mpaa_core.training.papers.neural.extensions import DeepMojiRecipe, GenreTokensRecipe, KeywordsRecipe
from mpaa_core.training.papers.neural.systems import (
    LstmRecipe,
    NeuralRecipe,
    TransformerRecipe,
    UtteranceRecipe,
)
from mpaa_core.training.papers.neural.tsne_plots import TsneRecipe

_ALL_EXTRAS = "genre,emotion,similar"
_EXTRAS = {"genre": "genre", "emotion": "emotion", "similar": "similar", "all": _ALL_EXTRAS}

_THREE_LEVEL_LSTM = LstmRecipe(head="scenes", texts_per_step=16)

# One LSTM over the first 10,000 tokens. Each text is one passage, so the average head is the identity.
_WORD_LSTM = LstmRecipe(
    reads="script",
    max_tokens=10_000,
    word_hidden=256,
    both_ways=False,
    head="average",
    dense=2,
    dropout=0.3,
    loss="nll",
    balanced=True,
    encoder_rate=1e-5,
    rate=1e-5,
    classifier_rate=1e-5,
    epochs=100,
)

RECIPES: dict[str, NeuralRecipe] = {
    "lstm-2": LstmRecipe(),
    "lstm-2-nll": LstmRecipe(loss="nll"),
    "lstm-3": replace(_THREE_LEVEL_LSTM, loss="nll", checkpoint=True),
    "lstm-3-adjacency": _THREE_LEVEL_LSTM,
    "transformer": TransformerRecipe(checkpoint=True),
    "transformer-nll": TransformerRecipe(loss="nll"),
    **{
        f"transformer-{name}-pooler": TransformerRecipe(pooler=name)
        for name in ("average", "attention", "last-four")
    },
    **{f"transformer-{name}-head": TransformerRecipe(head=name) for name in ("average", "transformer")},
    **{f"transformer-{name}": TransformerRecipe(extras=extras) for name, extras in _EXTRAS.items()},
    "transformer-keywords": KeywordsRecipe(),
    "transformer-all-keywords": KeywordsRecipe(extras=_ALL_EXTRAS),
    "transformer-deepmoji": DeepMojiRecipe(),
    "transformer-maps": TsneRecipe(),
    "genre-distilbert": GenreTokensRecipe(),
    "sentence-encoder": TransformerRecipe(
        reads="sentences",
        encoder="sentence-transformers/all-mpnet-base-v2",
        pooler="average",
        cached=True,
        tuning_epochs=0,
        rate=1e-3,
    ),
    "word-lstm": _WORD_LSTM,
    **{f"word-lstm-{name}": replace(_WORD_LSTM, extras=extras) for name, extras in _EXTRAS.items()},
    "utterance-rnn": UtteranceRecipe(
        most_chunks=500,
        extras="genre",
        hidden=32,
        loss="nll",
        rate=1e-3,
        encoder_rate=1e-3,
        texts_per_step=16,
    ),
}
