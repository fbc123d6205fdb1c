"""Short descriptions of an incident, shared by the scene list, the scene page and the token graph."""

from collections.abc import Iterable

from mpaa_core.figures.formatting import format_probability
from mpaa_core.rating.incidents import Incident
from mpaa_core.rating.scale import RATINGS


def format_categories(incident: Incident) -> str:
    """Such as "torture, bloody violence (off screen)"."""
    return ", ".join(incident.categories) + ("" if incident.on_screen else " (off screen)")


def format_certainty(incident: Incident) -> str:
    """Such as "likely, 82%", or "possible, 20%; likely PG-13"."""
    if incident.is_marked:
        return "your mark"
    has_lower_tier = incident.certainty == "possible" and incident.likely_severity != RATINGS[0]
    lower_tier = f"; likely {incident.likely_severity}" if has_lower_tier else ""
    return f"{incident.certainty}, {format_probability(incident.probability)}{lower_tier}"


def describe_incident(incident: Incident) -> str:
    return f"{incident.severity}: {format_categories(incident)} ({format_certainty(incident)})"


def sort_by_strength(incidents: Iterable[Incident]) -> list[Incident]:
    """The highest severity first, and within it the most probable."""
    return sorted(incidents, key=lambda each: (-RATINGS.index(each.severity), -each.probability))
