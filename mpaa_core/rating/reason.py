"""Builds a reason in the style of the board's official ones."""

from collections import Counter
from collections.abc import Mapping, Sequence

from mpaa_core.rating.assessment import Assessment, Outcome
from mpaa_core.rating.categories import CATEGORIES_BY_CONTENT, Category
from mpaa_core.rating.channels import RATING_FACTORS
from mpaa_core.rating.scale import CONTENTS, RATINGS, Content, Rating

_MIN_NAMING_PROBABILITY = 0.45
_THEMES = "thematic elements"

# For a score low in the rating's usual range, within it, and at or past its top.
_SCORE_PHRASES: Mapping[Rating, Mapping[Content, tuple[str, str, str]]] = {
    "PG": {
        "language": ("mild language", "some language", "language"),
        "violence": ("mild action", "some action violence", "violence"),
        "sex": ("mild suggestive material", "some suggestive material", "sensuality"),
        "drugs": ("brief drinking or smoking", "some drinking or smoking", "drug references"),
        "frightening": ("mild peril", "some scary moments", "frightening moments"),
    },
    "PG-13": {
        "language": ("some language", "language", "strong language"),
        "violence": ("some violence", "violence", "intense sequences of violence"),
        "sex": ("some suggestive content", "some sexual content", "sexual content"),
        "drugs": ("some drug references", "some drug content", "drug content"),
        "frightening": ("some peril", "some disturbing images", "terror"),
    },
    "R": {
        "language": ("language", "language", "pervasive language"),
        "violence": ("some violence", "violence", "strong violence"),
        "sex": ("some sexual content", "sexual content", "strong sexual content"),
        "drugs": ("some drug content", "some drug use", "drug use"),
        "frightening": ("some disturbing images", "disturbing images", "terror"),
    },
}

# For an incident of severity PG, PG-13 and R.
_CATEGORY_PHRASES: Mapping[Category, tuple[str, str, str]] = {
    "action violence": ("action violence", "violence", "strong violence"),
    "bloody violence": ("mild violence", "bloody violence", "strong bloody violence"),
    "torture": ("cruelty", "brief torture", "torture"),
    "sexual assault": ("references to assault", "sexual assault references", "sexual assault"),
    "self-harm": ("suicide references", "suicide or self-harm", "graphic suicide or self-harm"),
    "sex scene": ("sensuality", "some sexual content", "sexual content"),
    "nudity": ("comic nudity", "brief nudity", "nudity"),
    "sexual talk": ("innuendo", "sexual references", "graphic sexual dialogue"),
    "drug use": ("drug references", "drug content", "drug use"),
    "drinking": ("drinking", "alcohol abuse or teen drinking", "alcohol abuse"),
    "smoking": ("smoking", "smoking", "smoking"),
    "terror": ("peril", "terror", "prolonged terror"),
    "grisly images": ("scary images", "disturbing images", "gruesome images"),
    "rude humor": ("rude humor", "crude humor", "crude humor"),
}
_ALWAYS_NAMED: tuple[Category, ...] = ("sexual assault", "self-harm")

ScoreRanges = Mapping[Content, tuple[float, float]]


def describe_score_reason(outcome: Outcome, named: Sequence[float], score_ranges: ScoreRanges) -> str:
    """The reason from content scores alone. `named` is the probability that the board would name each of
    RATING_FACTORS. A G has no reason."""
    if outcome.rating == "G":
        return ""
    phrases = {content: _get_score_phrase(outcome, content, score_ranges) for content in CONTENTS}
    return _join_phrases([phrases.get(factor, _THEMES) for factor in _select_drivers(named)])  # type: ignore[call-overload]


def describe_incident_reason(
    assessment: Assessment, named: Sequence[float], score_ranges: ScoreRanges
) -> str:
    """The reason from incidents: a content type is named only by the categories of its likely incidents."""
    if assessment.rating == "G":
        return ""
    level = RATINGS.index(assessment.rating)
    # The number of likely incidents by category and severity index, capped at the script's rating.
    counts = Counter(
        (category, min(RATINGS.index(incident.likely_severity), level))
        for incident in assessment.incidents
        if incident.likely_severity != "G"
        for category in incident.categories
    )
    selected = _select_drivers(named)
    phrases = []
    for _, factor in sorted(zip(named, RATING_FACTORS, strict=True), reverse=True):
        if factor == "language":
            is_spoken = any(use.heard for use in assessment.rules.uses)
            if assessment.rules.floor == assessment.rating or (is_spoken and factor in selected):
                phrases.append(_get_score_phrase(assessment, "language", score_ranges))
            continue
        found = [key for key, _ in counts.most_common() if key[0] in CATEGORIES_BY_CONTENT[factor]]  # type: ignore[index]
        decisive = [key for key in found if key[1] == level]
        if factor in selected:
            keys = decisive[: 1 + (assessment.rating == "R")] or sorted(found, key=lambda key: -key[1])[:1]
        else:
            keys = decisive[:1] if assessment.rating == "R" else []
        keys += [key for key in decisive if key[0] in _ALWAYS_NAMED and key not in keys]
        phrases += [_CATEGORY_PHRASES[category][index - 1] for category, index in keys]
    if not phrases:
        strongest = sorted(counts, key=lambda key: (-key[1], -counts[key]))[:1]
        phrases = [_CATEGORY_PHRASES[category][index - 1] for category, index in strongest]
    return _join_phrases(phrases or [_THEMES])


def _select_drivers(named: Sequence[float]) -> list[str]:
    """The factors that the board would name, most probable first. There is always at least one."""
    ranked = sorted(zip(named, RATING_FACTORS, strict=True), reverse=True)
    return [factor for value, factor in ranked if value >= min(_MIN_NAMING_PROBABILITY, ranked[0][0])]


def _get_score_phrase(outcome: Outcome, content: Content, score_ranges: ScoreRanges) -> str:
    low, high = score_ranges[content]
    position = (outcome.content[content] - low) / max(high - low, 1)
    return _SCORE_PHRASES[outcome.rating][content][(position > 0.45) + (position > 0.85)]


def _join_phrases(phrases: Sequence[str]) -> str:
    *first, last = phrases
    return f"for {', '.join(first)} and {last}" if first else f"for {last}"
