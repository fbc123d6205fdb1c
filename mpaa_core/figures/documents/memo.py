"""The memo for a producer: the status, the top concerns and the writer's comments, on two printed pages."""

from collections.abc import Iterator, Sequence
from datetime import date

from mpaa_core.drafts.content_log import ContentLog, LogEntry, describe_f_word_allowance
from mpaa_core.drafts.plan import Plan
from mpaa_core.figures.documents.html_document import render_document
from mpaa_core.figures.documents.page_budget import (
    PAGE_LINES,
    Block,
    count_lines,
    create_paragraph,
    sum_heights,
    truncate_text,
)
from mpaa_core.figures.formatting import (
    DISCLAIMER,
    format_count,
    format_length,
    format_location,
    format_or_milder,
    format_probability,
)
from mpaa_core.figures.markup import join_markup, render_tag
from mpaa_core.paths import ASSETS
from mpaa_core.profanity import FAMILY_LABELS
from mpaa_core.rating.excess import count_excess_f_words
from mpaa_core.rating.rater import Rater
from mpaa_core.rating.scale import RATINGS
from mpaa_core.rating.target import SAFE_PROBABILITY, check_target

MAX_COMMENT_LENGTH = 300  # characters, on one entry
MAX_MEMO_COMMENT_LENGTH = 1_000  # characters

_MAX_CONCERNS = 12
_MAX_LISTED_PAGES = 14
_MAX_WARNINGS = 3
_PAGE_BREAK_LINES = 8  # left empty at the foot of the first page if a table row does not fit
_HEADER_LINES, _HEADING_LINES, _ROW_MARGIN_LINES = 6.5, 2.2, 0.6
_COLUMN_WIDTHS = (7.0, 27.5, 12.0)  # em, of the table of concerns
_QUOTATION_WIDTH = 75  # em
_SENTENCE_WIDTH = 170  # em: the strongest sentence is quoted whole up to this


def render_memo(
    name: str, log: ContentLog, plan: Plan, rater: Rater, comment: str = "", has_quotations: bool = True
) -> bytes:
    """`name` is the draft's, and `comment` is the writer's on the whole draft. Without `has_quotations`, the
    memo contains no text of the script but its title and scene numbers."""
    title = log.assessment.script.title or name
    summary_blocks = [_render_header(title, name, log), *_list_summary(log, plan)]
    language = [_create_heading("Language"), *_list_language(log)]
    limits = [_create_heading("What this estimate cannot know"), *_list_limits(log)]
    writer = [*_list_writer_summary(log, rater, comment)]
    budget = 2 * PAGE_LINES - _PAGE_BREAK_LINES - sum_heights([*summary_blocks, *language, *limits, *writer])
    # The writer's marks may take up to half of the remaining lines, and then any that the concerns leave.
    marks_height = sum_heights(_list_marks(log, budget / 2))
    concerns = [*_list_concerns(log, has_quotations, budget - marks_height)]
    writer += _list_marks(log, budget - sum_heights(concerns))
    body = (block.html for block in (*summary_blocks, *language, *concerns, *writer, *limits))
    return render_document(f"{title}: rating memo", body, "lens-memo", [ASSETS / "memo.css"])


def _create_heading(text: str) -> Block:
    return Block(render_tag("h2", text), _HEADING_LINES)


def _render_header(title: str, name: str, log: ContentLog) -> Block:
    today = date.today()
    details = [*[truncate_text(name, 45)] * (name != title), format_length(log.assessment.script)]
    header = render_tag(
        "header",
        render_tag(
            "p.label", render_tag("span", "Rating memo"), render_tag("span", f"{today.day} {today:%B %Y}")
        ),
        render_tag("h1", truncate_text(title, 26)),
        render_tag("p.details", " · ".join(details)),
    )
    return Block(header, _HEADER_LINES)


def _list_summary(log: ContentLog, plan: Plan) -> Iterator[Block]:
    assessment, target = log.assessment, log.target
    check = check_target(assessment, target)
    css_class = f"p.verdict.{check.status.replace(' ', '-')}"
    yield Block(render_tag(css_class, f"The {target} target is {check.status}"), 2.4)
    reason = f", {assessment.reason}" if assessment.reason else ""
    probability = format_probability(assessment.probabilities[assessment.rating])
    basis = "as written and marked by the writer" if assessment.marks else "as written"
    sentences = [f"Shot {basis}, the likeliest rating is {assessment.rating} ({probability}){reason}."]
    if target != RATINGS[-1]:
        sentences.append(
            f"The chance of {format_or_milder(target)} is {format_probability(check.probability)};"
            f" a safe draft has {SAFE_PROBABILITY:.0%} or more."
        )
    sentences += (objection for objection in check.objections if objection != assessment.rules.ruling)
    yield create_paragraph(" ".join([*sentences, *check.cautions]))
    if text := _describe_plan(plan):
        yield create_paragraph(render_tag("b", "What it would take. "), text)


def _describe_plan(plan: Plan) -> str:
    target = plan.target
    if not plan.cuts:
        return {
            "reached": "",
            "conditional": f"No cuts, if the incidents below are shot within {target}.",
            "close call": f"This is a close call, and nothing above {target} was found to cut.",
            "not reached": f"No cut that was found brings this draft to {target}.",
        }[plan.status]
    proposals = [proposal for proposal in plan.proposals if proposal.is_ticked and proposal.cuts]
    incident_count = sum(bool(proposal.incident) for proposal in proposals)
    amounts = {"strong word": len(proposals) - incident_count, "incident": incident_count}
    changes = " and ".join(format_count(amount, noun) for noun, amount in amounts.items() if amount)
    remaining = format_count(len(plan.remaining_incidents), "remaining incident")
    outcome = {
        "reached": "That meets the target.",
        "conditional": f"That meets the target only if the {remaining} can be shot within {target}.",
    }.get(plan.status, "That is not enough to meet the target.")
    probability = format_probability(plan.after.chance_within(target))
    text = (
        f"Changing {changes} ({format_count(plan.words_cut, 'word')} in all)"
        f" puts the chance of {format_or_milder(target)}"
        f" at {probability}. {outcome}"
    )
    if all(amounts.values()):
        text += f" With language alone fixed, it is {check_target(plan.after_language, target).status}."
    return text


def _list_language(log: ContentLog) -> Iterator[Block]:
    rules, target = log.assessment.rules, log.target
    f_words = [use for use in rules.f_words if use.in_film]
    excess = count_excess_f_words(rules, target)
    summary = f"F-words: {len(f_words):,}. {describe_f_word_allowance(target)}"
    summary += f", so {excess:,} must go. " if excess else ". "
    scenes = log.assessment.script.scenes
    locations = [*dict.fromkeys(scenes[use.scene].time or str(use.page) for use in f_words)]
    pages = ""
    if locations:
        overflow = len(locations) - _MAX_LISTED_PAGES
        prefix = "From" if scenes[0].time else "On page" + "s" * (len(locations) > 1)
        pages = (
            f" {prefix} {', '.join(locations[:_MAX_LISTED_PAGES])}{f' and {overflow} more' * (overflow > 0)}."
        )
    sentences = (
        pages.strip(),
        f"In a sexual sense, which alone asks for an R: {rules.f_sexual:,}." * bool(rules.f_sexual),
        "Two thirds of the board can vote an exception." * (excess > 0 and target == "PG-13"),
        rules.ruling * (not f_words and (rules.floor != "G" or rules.f_described > 0)),
        *rules.get_doubts(target),
    )
    yield create_paragraph(render_tag("b", summary), " ".join(filter(None, sentences)))
    others = [
        f"{FAMILY_LABELS[family].lower().replace('c-word', 'C-word')} {total:,}"
        for family, counts in rules.by_family.items()
        if family != "f-word" and (total := counts.heard + counts.on_screen)
    ]
    if others:
        yield create_paragraph(f"Other profanity, heard or seen: {', '.join(others)}.")


def _list_concerns(log: ContentLog, has_quotations: bool, budget: float) -> Iterator[Block]:
    """The incidents above the target with the highest priority that fit in `budget` lines."""
    target = log.target
    yield _create_heading("Top concerns")
    if not log.assessment.has_incidents:
        yield create_paragraph("This checkpoint does not look for incidents, so only language is listed.")
        return
    entries = [entry for entry in log.entries if entry.incident and entry.is_above_target]
    if not entries:
        yield create_paragraph(f"No incident of violence, sex, drugs or terror above {target} was found.")
        return
    budget -= _HEADING_LINES + 5.5  # the summary and the table's head
    rows = {}
    for index in sorted(range(len(entries)), key=lambda i: entries[i].priority, reverse=True)[:_MAX_CONCERNS]:
        row = _render_concern(log, entries[index], has_quotations)
        if (budget := budget - row.height) < 0:
            break
        rows[index] = row
    possible_count = sum(entry.certainty == "possible" for entry in entries)
    summary = (
        f"Incidents above {target}: {len(entries) - possible_count:,} likely and {possible_count:,} possible."
    )
    if len(rows) < len(entries):
        summary += f" These are the {len(rows)} most serious; the content log lists them all."
    summary += " A possible one needs its fix only if it will be shot that strongly." * bool(possible_count)
    yield create_paragraph(summary)
    head = render_tag(
        "tr", *(render_tag("th", text, scope="col") for text in ("Where", "Concern", "Proposed fix"))
    )
    order = sorted(rows, key=lambda index: (entries[index].certainty == "possible", index))
    body = render_tag("tbody", *(rows[index].html for index in order))
    yield Block(render_tag("table", render_tag("thead", head), body), 2 + sum_heights(rows.values()))


def _render_concern(log: ContentLog, entry: LogEntry, has_quotations: bool) -> Block:
    scene = log.assessment.script.scenes[entry.scene_index]
    location = [
        format_location(log.assessment.script, scene, entry.page),
        f"Scene {truncate_text(scene.number, 5)}",
    ]
    concern = [entry.label]
    if has_quotations:
        concern += [truncate_text(scene.label, _COLUMN_WIDTHS[1] - 2), f"“{_select_quotation(log, entry)}”"]
    fix = entry.fix or "Rewrite it, or shoot around it"
    cells: Sequence[Sequence[str]] = (location, concern, [fix])
    height = max(
        sum(count_lines(text, width) for text in cell)
        for cell, width in zip(cells, _COLUMN_WIDTHS, strict=True)
    )
    return Block(
        render_tag("tr", *(render_tag("td", *(render_tag("p", t) for t in cell)) for cell in cells)),
        height + _ROW_MARGIN_LINES,
    )


def _select_quotation(log: ContentLog, entry: LogEntry) -> str:
    """The entry's text from its strongest sentence on, or from an earlier one if the rest is short."""
    scene = log.assessment.script.scenes[entry.scene_index]
    sentences = entry.incident.sentences if entry.incident else ()
    texts = [sentence.span.get_text(scene).strip() for sentence in sentences]
    level = RATINGS.index(log.target)
    start = max(range(len(sentences)), key=lambda index: sentences[index].exceedance[level])
    if truncate_text(texts[start], _QUOTATION_WIDTH) != texts[start]:
        return "…" * bool(start) + truncate_text(texts[start], _SENTENCE_WIDTH)
    while start and truncate_text(longer := " ".join(texts[start - 1 :]), _QUOTATION_WIDTH) == longer:
        start -= 1
    return "…" * bool(start) + truncate_text(" ".join(texts[start:]), _QUOTATION_WIDTH)


def _list_writer_summary(log: ContentLog, rater: Rater, comment: str) -> Iterator[Block]:
    assessment = log.assessment
    has_marks = any(entry.mark for entry in log.entries)
    if comment or has_marks or any(entry.comment for entry in log.entries):
        yield _create_heading("From the writer")
    if comment:
        yield create_paragraph(truncate_text(comment, 0.62 * MAX_MEMO_COMMENT_LENGTH), css_class="comment")
    if has_marks:
        unmarked = check_target(rater.rate(assessment.script, assessment.hints), log.target)
        yield create_paragraph(
            "The marks below are the writer’s own, and the verdict counts them. Without them the target is"
            f" {unmarked.status}, with a {format_probability(unmarked.probability)} chance."
        )


def _list_marks(log: ContentLog, budget: float) -> list[Block]:
    """A line for each marked or commented entry that fits in `budget` lines. Comments have priority."""
    script = log.assessment.script
    entries = [entry for entry in log.entries if entry.mark or entry.comment]
    blocks = {}
    for index in sorted(range(len(entries)), key=lambda index: not entries[index].comment):
        entry, scene = entries[index], script.scenes[entries[index].scene_index]
        subject = entry.label if entry.use else ", ".join(entry.categories)
        severity = f" ({entry.severity})" * (entry.severity != "G")
        ruling = f": {entry.mark_label}{severity}" if entry.mark else ""
        comment = join_markup([" ", render_tag("i", entry.comment)]) if entry.comment else ""
        location = f"{format_location(script, scene, entry.page)}, scene {truncate_text(scene.number, 5)}"
        block = create_paragraph(
            render_tag("b", location), f", {subject}{ruling}.", comment, css_class="mark"
        )
        if (budget := budget - block.height) < 1.5:
            break
        blocks[index] = block
    overflow = len(entries) - len(blocks)
    remainder = [create_paragraph(f"The content log has {overflow:,} more.")] * bool(overflow)
    return [*(blocks[index] for index in sorted(blocks)), *remainder]


def _list_limits(log: ContentLog) -> Iterator[Block]:
    script, hints = log.assessment.script, log.assessment.hints
    yield create_paragraph(
        DISCLAIMER,
        " A model found the incidents from the words alone. It misses some, and flags harmless ones.",
        " Page numbers are estimates." * (script.pages_estimated and not script.scenes[0].time),
    )
    if added := [*hints.genres, *hints.visuals, *["comparable films"] * bool(hints.comparables)]:
        yield create_paragraph(f"It counts what the writer added: {truncate_text(', '.join(added), 70)}.")
    # The reader's warnings on unread text come last, and matter most.
    if warnings := script.warnings[-_MAX_WARNINGS:]:
        yield create_paragraph("About the file: ", " ".join(truncate_text(text, 110) for text in warnings))
