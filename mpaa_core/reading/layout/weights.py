"""Loads the trained weights of the layout models. `python -m mpaa_core.training.layout` writes them."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WORD_WEIGHTS_PATH = Path(__file__).with_name("word_weights.npz")
NETWORK_WEIGHTS_PATH = Path(__file__).with_name("network_weights.npz")


@cache
def load_word_weights() -> dict[str, float]:
    """Return each token's contribution to the log odds that a line is spoken."""
    with np.load(WORD_WEIGHTS_PATH) as arrays:
        return dict(zip(arrays["tokens"].tolist(), arrays["weights"].tolist(), strict=True))


@cache
def load_network_weights() -> dict[str, NDArray[np.float32]]:
    """Return the line classifier's parameters by their names in the torch module."""
    with np.load(NETWORK_WEIGHTS_PATH) as arrays:
        return dict(arrays)
