"""A proposal or a lock, shown in its line."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from mpaa_core.drafts.cuts import Cut, cut_text, select_outermost
from mpaa_core.drafts.plan import Plan
from mpaa_core.drafts.planning.proposals import CutIndex, Proposal
from mpaa_core.drafts.sentences import split_sentences
from mpaa_core.figures.formatting import format_location, format_scene_title
from mpaa_core.figures.markup import join_markup, render_note, render_tag
from mpaa_core.script import Scene, Script

_CONTEXT_LENGTH = 40  # characters beside a word, within which a neighbouring sentence is shown


def render_proposal(plan: Plan, proposal: Proposal) -> Markup:
    """The text with the proposal's cuts marked and, if it is ticked, as it reads after the plan's cuts."""
    script, location = plan.before.script, proposal.location
    scene = script.scenes[location.scene]
    cuts = select_outermost(proposal.cuts) or proposal.extent
    windows = [*_list_windows(scene, proposal, cuts)]
    is_applied = proposal.is_ticked and bool(proposal.cuts)
    marked = [_mark_cuts(scene, window, cuts, "del" if is_applied else "mark") for window in windows]
    page = proposal.incident.page if proposal.incident else location.get_page(script)
    speaker = "" if proposal.incident else get_speaker(scene, location.element)
    source = " · ".join(filter(None, (describe_location(script, scene, page), speaker)))
    flag = (
        render_tag("span.lens-chip", "needs a word of yours")
        if proposal.needs_word and proposal.is_ticked
        else ""
    )
    return render_tag(
        "div.lens-cut",
        render_tag("p", render_tag("small", source), " ", flag),
        render_tag("p.reason", proposal.reason),
        *(render_tag("p.line", line) for line in marked),
        _render_result(scene, windows, CutIndex(plan.cuts)) if is_applied else "",
        "" if proposal.cuts else render_note("Cutting this would take words that you have locked."),
    )


def render_lock(script: Script, cuts: Sequence[Cut]) -> Markup:
    scene = script.scenes[cuts[0].scene]
    windows = [_get_context(scene, cuts[0])] if len(cuts) == 1 else cuts
    lines = [_mark_cuts(scene, window, cuts, "mark") for window in windows]
    source = render_tag("small", describe_location(script, scene, cuts[0].get_page(script)))
    return render_tag("div.lens-cut", render_tag("p", source), render_tag("p.line", Markup(" ").join(lines)))


def describe_location(script: Script, scene: Scene, page: int) -> str:
    return f"{format_location(script, scene, page)} · {format_scene_title(scene)}"


def get_speaker(scene: Scene, element: int) -> str:
    while element >= 0 and scene.elements[element].kind in ("dialogue", "parenthetical"):
        element -= 1
    return (
        scene.elements[element].text if element >= 0 and scene.elements[element].kind == "character" else ""
    )


def _list_windows(scene: Scene, proposal: Proposal, cuts: Sequence[Cut]) -> Iterator[Cut]:
    """The ranges to show, one for each element: an incident's paragraphs, or the sentences around a word."""
    if proposal.incident:
        for element in dict.fromkeys(cut.element for cut in proposal.extent):
            yield Cut(proposal.location.scene, element, 0, len(scene.elements[element].text), "line")
    else:
        yield from (_get_context(scene, cut) for cut in cuts)


def _get_context(scene: Scene, cut: Cut) -> Cut:
    low, high = cut.start - _CONTEXT_LENGTH, cut.end + _CONTEXT_LENGTH
    spans = [
        span for span in split_sentences(scene.elements[cut.element].text) if span[0] < high and span[1] > low
    ]
    return cut._replace(start=spans[0][0], end=spans[-1][1])


def _clip_cuts(window: Cut, cuts: Sequence[Cut]) -> list[Cut]:
    """The parts of `cuts` inside `window`, with offsets from its start."""
    return [
        cut._replace(start=max(cut.start - window.start, 0), end=min(cut.end, window.end) - window.start)
        for cut in cuts
        if cut.overlaps(window)
    ]


def _mark_cuts(scene: Scene, window: Cut, cuts: Sequence[Cut], tag_name: str) -> Markup:
    text, offset, parts = window.span.get_text(scene), 0, []
    for cut in _clip_cuts(window, cuts):
        parts += [text[offset : cut.start], render_tag(tag_name, text[cut.start : cut.end])]
        offset = cut.end
    return join_markup([*parts, text[offset:]])


def _render_result(scene: Scene, windows: Sequence[Cut], index: CutIndex) -> Markup:
    texts, is_off_screen = [], False
    for window in windows:
        cuts = _clip_cuts(window, index.get_cuts(window.scene, window.element))
        is_off_screen |= any(cut.is_off_screen for cut in cuts)
        texts.append(cut_text(window.span.get_text(scene), cuts))
    if result := " / ".join(filter(None, texts)):
        return render_tag("p.result", render_tag("small", "Will read "), render_tag("span", result))
    return render_tag(
        "p.result", render_tag("small", "It happens off screen." if is_off_screen else "All of this goes.")
    )
