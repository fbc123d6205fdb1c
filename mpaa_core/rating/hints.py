"""Optional model inputs from the writer: genres, planned visual content and comparable films."""

from dataclasses import dataclass

from mpaa_core.errors import LensError
from mpaa_core.rating.scale import RATINGS, Rating, parse_rating

GENRES = (
    *("Action", "Adventure", "Animation", "Biography", "Comedy", "Crime", "Documentary", "Drama", "Family"),
    *("Fantasy", "History", "Horror", "Music", "Musical", "Mystery", "Romance", "Sci-Fi", "Sport"),
    *("Thriller", "War", "Western"),
)

# The film keywords that label each kind of planned content. Each has at least 40 training films.
VISUALS = {
    "blood": ("blood", "blood splatter", "blood spatter", "bloodbath"),
    "gore": ("gore", "decapitation", "severed head", "dismemberment", "mutilation", "slasher"),
    "torture": ("torture", "sadism", "brutality"),
    "sexual assault": ("rape", "sexual abuse", "attempted rape", "rape and revenge"),
    "nudity": ("nudity", "female nudity", "male nudity", "bare breasts", "topless female nudity"),
    "sex scene": ("sex", "sex scene", "eroticism", "erotic movie", "erotic thriller"),
    "drug use": ("drug", "drugs", "drug use", "drug abuse", "drug addiction", "cocaine", "heroin"),
}

HINTS = (*GENRES, "any genre", *VISUALS, *RATINGS)


@dataclass(frozen=True)
class Hints:
    """Each field is optional. `comparables` holds the ratings of similar films."""

    genres: tuple[str, ...] = ()
    visuals: tuple[str, ...] = ()
    comparables: tuple[Rating, ...] = ()

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
        self.to_vector()  # validates every value before rating starts

    def to_vector(self) -> list[float]:
        """Return the feature vector, parallel to HINTS. It is all zeros without hints."""
        values = dict.fromkeys(HINTS, 0.0)
        for genre in self.genres:
            values[_parse_choice(genre, GENRES, "genre")] = values["any genre"] = 1.0
        for visual in self.visuals:
            values[_parse_choice(visual, tuple(VISUALS), "kind of planned content")] = 1.0
        for rating in self.comparables:
            # Training uses five comparables, so a shorter list gets proportionally less weight.
            values[parse_rating(rating)] += 1 / max(len(self.comparables), 5)
        return list(values.values())


def _parse_choice(value: str, choices: tuple[str, ...], description: str) -> str:
    for choice in choices:
        if choice.lower() == value.strip().lower():
            return choice
    raise LensError(
        f"{value!r} is not a {description} that the model knows. Choose from: {', '.join(choices)}."
    )


NO_HINTS = Hints()
