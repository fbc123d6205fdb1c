"""Formats numbers and script locations for display."""

from collections import Counter
from collections.abc import Mapping

from mpaa_core.figures.palette import Measure
from mpaa_core.rating.scale import Rating
from mpaa_core.script import Scene, Script

MEASURE_NAMES: Mapping[Measure, str] = {
    "attention": "Attention",
    "language": "Language",
    "violence": "Violence",
    "sex": "Sex",
    "drugs": "Drugs",
    "frightening": "Frightening",
}

DISCLAIMER = (
    "This is an unofficial estimate, with no tie to the Motion Picture Association. The board rates the"
    " finished film, so how a scene is shot and cut can change its answer. NC-17 is not told apart from R."
)

NO_CONTENT_SCORES_NOTICE = (
    "This checkpoint gives a rating and its attention, but no content scores and no reason."
)


def format_probability(probability: float) -> str:
    """Format `probability` as a percentage. Values that round to 0% or 100% become "<1%" and ">99%"."""
    if probability < 0.005:
        return "<1%"
    return ">99%" if probability >= 0.995 else f"{probability:.0%}"


def format_attention(attention: float) -> str:
    return f"{attention:.1%}" if attention < 0.1 else f"{attention:.0%}"


def format_effect(decrease: float) -> str:
    """Format the signed change in the expected rating when removing a scene lowers it by `decrease`."""
    return "0.00" if abs(decrease) < 0.005 else f"{-decrease:+.2f}".replace("-", "−")


def format_count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def format_or_milder(target: Rating) -> str:
    return target if target == "G" else f"{target} or milder"


def format_location(script: Script, scene: Scene, page: int | None = None) -> str:
    """Return the scene's timestamp if it has one, or else its page, with "about" if pages are estimated."""
    return scene.time or f"{'about ' if script.pages_estimated else ''}p. {page or scene.page}"


def format_length(script: Script) -> str:
    """Return the script's length, such as "15 scenes, about 9 pages"."""
    last_scene = script.scenes[-1]
    scene_count = format_count(
        len(script.scenes), "scene" if any(s.heading for s in script.scenes) else "part"
    )
    if last_scene.time:
        return f"{scene_count}, dialogue only"
    page_count = format_count(
        last_scene.elements[-1].page if last_scene.elements else last_scene.page, "page"
    )
    return f"{scene_count}, {'about ' if script.pages_estimated else ''}{page_count}"


def format_scene_title(scene: Scene) -> str:
    return f"{scene.number}. {scene.label}"


def list_scene_labels(script: Script) -> list[str]:
    """Return a unique label for each scene. Duplicate titles get a numeric suffix."""
    title_counts: Counter[str] = Counter()
    labels = []
    for scene in script.scenes:
        title = format_scene_title(scene)
        title_counts[title] += 1
        labels.append(title if title_counts[title] == 1 else f"{title} ({title_counts[title]})")
    return labels


def split_context(text: str, start: int, end: int, context_length: int = 60) -> tuple[str, str, str]:
    """Return (prefix, text[start:end], suffix). The context is whole words within `context_length`."""
    prefix, suffix = text[max(start - context_length, 0) : start], text[end : end + context_length]
    if start > context_length:
        prefix = "…" + prefix.partition(" ")[2]
    if end + context_length < len(text):
        suffix = suffix.rpartition(" ")[0] + "…"
    return prefix, text[start:end], suffix
