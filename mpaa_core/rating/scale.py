"""The ratings in ascending order, and the content types."""

from typing import Literal, get_args

import numpy as np

from mpaa_core.errors import LensError

Rating = Literal["G", "PG", "PG-13", "R"]
RATINGS: tuple[Rating, ...] = get_args(Rating)

# PG-13 was introduced in July 1984, so earlier ratings are on a different scale.
FIRST_PG13_YEAR = 1985

Content = Literal["language", "violence", "sex", "drugs", "frightening"]
CONTENTS: tuple[Content, ...] = get_args(Content)


def compute_rating_probabilities(exceedance: np.ndarray) -> np.ndarray:
    """Convert `exceedance` (..., 3), the probabilities above G, PG and PG-13, to (..., 4) by rating."""
    return np.abs(np.diff(exceedance.astype(float), prepend=1, append=0))


def parse_rating(text: str) -> Rating:
    """Return the rating that `text` names, ignoring case, hyphens and spaces."""
    for rating in RATINGS:
        if rating.replace("-", "") == str(text).upper().replace("-", "").replace(" ", ""):
            return rating
    raise LensError(f"Unknown rating {text!r}. Expected one of: {', '.join(RATINGS)}.")
