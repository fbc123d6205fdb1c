"""The incident categories, and the column layout of the encoder's sentence tags."""

from collections.abc import Mapping
from typing import Literal, get_args

from mpaa_core.rating.scale import RATINGS, Content

Category = Literal[
    "action violence",
    "bloody violence",
    "torture",
    "sexual assault",
    "self-harm",
    "sex scene",
    "nudity",
    "sexual talk",
    "drug use",
    "drinking",
    "smoking",
    "terror",
    "grisly images",
    "rude humor",
]
CATEGORIES: tuple[Category, ...] = get_args(Category)

CATEGORIES_BY_CONTENT: Mapping[Content | Literal["themes"], tuple[Category, ...]] = {
    "violence": ("action violence", "bloody violence", "torture", "sexual assault", "self-harm"),
    "sex": ("sex scene", "nudity", "sexual talk"),
    "drugs": ("drug use", "drinking", "smoking"),
    "frightening": ("terror", "grisly images"),
    "themes": ("rude humor",),
}

SEVERITIES = RATINGS[1:]

# A sentence's tags have shape (GROUP_COUNT, len(SEVERITIES)): one row for each category, then the row
# ANY_CATEGORY. Column k is the probability of an incident of severity SEVERITIES[k] or higher.
ANY_CATEGORY = len(CATEGORIES)
GROUP_COUNT = len(CATEGORIES) + 1
TAG_COUNT = GROUP_COUNT * len(SEVERITIES)
