"""A plan's result, and the incidents that it leaves."""

from markupsafe import Markup

from mpaa_core.drafts.plan import PROFANITY_ONLY, Plan
from mpaa_core.drafts.planning.incident_cuts import describe_incident
from mpaa_core.figures.cuts.proposal import describe_location
from mpaa_core.figures.formatting import format_count
from mpaa_core.figures.markup import join_markup, render_note, render_notice, render_table, render_tag
from mpaa_core.rating.target import check_target


def render_plan_summary(plan: Plan) -> Markup:
    parts = [render_tag("p.lens-headline", plan.headline)]
    if plan.cuts:
        fraction = "under 0.1%" if plan.share_cut < 0.001 else f"{plan.share_cut:.1%}"
        size = f"The ticked cuts take {format_count(plan.words_cut, 'word')}, {fraction} of the script."
        parts.append(render_note(f"{size} The result is from rating the cut draft. {plan.language_summary}"))
    elif not plan.proposals and plan.reached:
        milder = " Choose a milder target to see what that would take." * (plan.target != "G")
        parts.append(render_note("There is nothing to cut.", milder))
    if not plan.before.has_incidents:
        parts.append(render_note(PROFANITY_ONLY))
    if plan.status == "conditional":
        advice = "They are listed below. Cut each one that is that strong, or mark it in the content log."
        parts.append(render_notice(*plan.obstacles, advice, title="The incidents to check"))
    elif plan.obstacles:
        parts.append(render_notice(*plan.obstacles, title="What stands in the way"))
    return join_markup([*parts, *map(render_note, check_target(plan.after, plan.target).cautions)])


def render_remaining_incidents(plan: Plan) -> Markup:
    if not plan.remaining_incidents:
        return render_note(f"No incident above {plan.target} was found in what is left.")
    script = plan.before.script
    rows = (
        (
            describe_location(script, script.scenes[incident.scene_index], incident.page),
            describe_incident(incident, plan.target),
            incident.text,
        )
        for incident in plan.remaining_incidents
    )
    return render_table(("Where", "Incident", "Words"), rows, "Remaining incidents", "incidents")


def describe_apply_button(plan: Plan) -> str:
    label = "Make these cuts"
    if not plan.unfilled_count:
        return label
    return f"{label} ({plan.unfilled_count:,} still {'need' if plan.unfilled_count > 1 else 'needs'} a word)"
