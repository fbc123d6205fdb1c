import json
import re

import pytest

from mpaa_core.drafts.checklist import Checklist
from mpaa_core.drafts.cuts import make_cuts
from mpaa_core.drafts.marks import mark_incident
from mpaa_core.drafts.plan import find_cuts
from mpaa_core.drafts.revision import Revision
from mpaa_core.figures.cuts.proposal import render_proposal
from mpaa_core.figures.cuts.summary import render_plan_summary, render_remaining_incidents
from mpaa_core.figures.edits import render_edit_status
from mpaa_core.rating.checkpoint import load_checkpoint
from mpaa_core.rating.rater import Rater
from mpaa_core.rating.scale import RATINGS
from mpaa_core.reading import read_text
from mpaa_core.writing.fountain import write_fountain
from tests.drafts.editing import edit_line
from tests.drafts.keyword_rater import CHECKPOINT_WITHOUT_INCIDENTS, KeywordRater

CALM = "The lamp swings slowly above the long table."
GORE = "Tom disembowels the guard with a bread knife."
WOUND = "Ida binds the wound with a clean cloth."


@pytest.fixture(scope="module")
def tagger():
    return KeywordRater()


def create_script(*bodies):
    return read_text("".join(f"INT. BAKERY - DAY\n\n{body}\n\n" for body in bodies))


def create_speeches(*speeches):
    return [f"Ida dusts the buns.\n\nIDA\n{speech}" for speech in speeches]


def plan_cuts(tagger, *bodies, target="PG-13"):
    return find_cuts(tagger, tagger.rate(create_script(*bodies)), target)


def list_cut_texts(plan):
    return [cut.get_text(plan.before.script) for cut in plan.cuts]


def list_dialogue(script):
    return [e.text for scene in script.scenes for e in scene.elements if e.kind == "dialogue"]


def get_plan(tagger, checklist, target="PG-13"):
    return checklist.get_plan(
        tagger, tagger.rate(checklist.revision.script, marks=checklist.incident_marks), target
    )


@pytest.mark.parametrize(("target", "max_f_words"), [("PG-13", 1), ("PG", 0), ("G", 0)])
def test_plan_matches_an_uncached_rating_of_the_exported_draft(rater, samples, target, max_f_words):
    plan = find_cuts(rater, samples[0], target)
    script = read_text(write_fountain(make_cuts(Revision(samples[0].script), plan.cuts)))
    uncached, level = Rater().rate(script), RATINGS.index(target)
    assert uncached.probabilities == pytest.approx(plan.after.probabilities)
    assert len(re.findall("(?i)fuck", " ".join(list_dialogue(script)))) <= max_f_words

    above = [incident for incident in uncached.incidents if RATINGS.index(incident.severity) > level]
    assert [incident.text for incident in plan.remaining_incidents] == [incident.text for incident in above]
    is_safe = (
        sum(uncached.probabilities[rating] for rating in RATINGS[: level + 1]) >= 0.7
        and all(RATINGS.index(incident.likely_severity) <= level for incident in above)
        and sum(incident.exceedance[level] for incident in above) < 1
    )
    assert plan.reached == is_safe
    assert plan.reached != bool(plan.obstacles)


def test_only_the_f_words_over_the_rule_are_cut(tagger):
    speeches = create_speeches("My fucking oven.", "The fucking till.", "I want to fuck her tonight. Go.")
    plan = plan_cuts(tagger, *speeches, "It is a fucking mess.")
    assert list_dialogue(plan.after.script) == ["My oven.", "The fucking till.", "Go."]
    assert [(p.priority, p.needs_word) for p in plan.proposals] == [("rule", False), ("rule", True)]
    assert (plan.headline, plan.after.rules.f_described) == ("2 cuts reach PG-13", 1)


def test_other_profanity_is_cut_only_as_far_as_the_target_needs(tagger):
    plan = plan_cuts(tagger, *create_speeches(*["Shit. Damn this dough."] * 12))
    assert (list_cut_texts(plan), plan.reached) == (["Shit"] * 5, True)
    assert {proposal.priority for proposal in plan.proposals} == {"likely"}


def test_draft_within_its_target_is_not_cut(tagger):
    for plan in (plan_cuts(tagger, "Tom punches the cook."), plan_cuts(tagger, GORE, target="R")):
        assert (plan.reached, plan.proposals) == (True, ())


def test_close_call_with_nothing_above_the_target_cuts_nothing(tagger):
    plan = plan_cuts(tagger, "A gloom settles.")
    assert (plan.status, plan.proposals, plan.reached) == ("close call", (), False)
    plan = plan_cuts(tagger, *create_speeches(*["Shit."] * 8))
    assert (plan.status, plan.cuts) == ("close call", ())
    assert [(p.priority, p.is_ticked) for p in plan.proposals] == [("optional", False)]


def test_likely_incident_is_trimmed_and_a_possible_one_is_proposed_unticked(tagger):
    plan = plan_cuts(tagger, f"{CALM} {GORE} {CALM}", WOUND, *create_speeches("Fuck. Fuck."))
    gore, wound, _ = plan.proposals
    assert list_cut_texts(plan) == [GORE, "Fuck"]
    assert [remedy.kind for remedy in gore.remedies] == ["trim", "off screen", "strike"]
    assert (gore.priority, gore.reason) == ("likely", "Likely R: bloody violence, on screen.")
    assert (wound.priority, wound.is_ticked) == ("optional", False)
    assert ([incident.text for incident in plan.remaining_incidents], plan.reached) == ([WOUND], True)
    assert plan.language_summary.endswith("PG-13 is missed. Incidents above it: 1 likely and 1 possible.")


def test_trim_leaves_no_fragment(tagger):
    plan = plan_cuts(
        tagger, f"{CALM} Dale enters. He injects. His arm goes slack; the heroin takes hold. He sags. {CALM}"
    )
    assert plan.after.script.scenes[0].elements[0].text == f"{CALM} Dale enters. {CALM}"


def test_trim_that_leaves_the_incident_above_the_target_is_not_proposed(tagger):
    plan = plan_cuts(tagger, f"{GORE} The entrails slide across the flour.\n\n{CALM}")
    assert [remedy.kind for remedy in plan.proposals[0].remedies] == ["off screen", "strike"]
    lines = make_cuts(Revision(plan.before.script), plan.cuts).get_lines(0)
    assert ([line.state for line in lines], plan.reached) == (["kept", "off screen", "kept"], True)


def test_drug_use_is_a_rule_cut_for_pg_and_an_r_is_not_fixed_off_screen(tagger):
    joint, gore = plan_cuts(tagger, "Dale lights a joint.", GORE, target="PG").proposals
    assert (joint.priority, joint.remedy.kind) == ("rule", "off screen")
    assert (gore.priority, [remedy.kind for remedy in gore.remedies]) == ("likely", ["strike"])


def test_possible_incidents_that_add_up_to_one_make_the_plan_conditional(tagger):
    assert plan_cuts(tagger, *[WOUND] * 3).reached
    for incident_count in (4, 12):
        plan = plan_cuts(tagger, *[WOUND] * incident_count)
        assert (plan.reached, plan.cuts, len(plan.remaining_incidents)) == (False, (), incident_count)
        assert plan.headline == "PG-13, if these are as mild as you intend"
    assert plan_cuts(tagger, *[WOUND] * 4, "In gloom on gloom.").status == "not reached"


def test_confirmed_incident_is_cut_and_a_dismissed_one_stays_dismissed_after_the_cuts(tagger):
    checklist = Checklist(Revision(create_script(f"IDA\nFuck. Fuck.\n\nIDA\nFuck.\n\n{GORE}", WOUND)))
    gore, wound = tagger.rate(checklist.revision.script).incidents
    checklist.add_mark(mark_incident(checklist.revision, gore, "not an incident"))
    checklist.add_mark(mark_incident(checklist.revision, wound, "confirmed"))
    plan = get_plan(tagger, checklist)
    assert (list_cut_texts(plan), plan.remaining_incidents, plan.reached) == (
        ["Fuck", "Fuck", WOUND],
        (),
        True,
    )


def test_locked_f_word_is_the_one_that_stays_and_two_do_not_stop_other_cuts(tagger):
    speeches = create_speeches("My fucking oven.", "Fucking yeast.", "The fucking till.")
    checklist = Checklist(Revision(create_script(*speeches, GORE)))
    first, second, _ = get_plan(tagger, checklist).proposals
    checklist.add_lock(first)
    plan = get_plan(tagger, checklist)
    assert (list_dialogue(plan.after.script), plan.reached) == (
        ["My fucking oven.", "Yeast.", "The till."],
        True,
    )
    checklist.add_lock(second)
    plan = get_plan(tagger, checklist)
    assert (list_cut_texts(plan), plan.status) == (["fucking", GORE], "not reached")
    assert "2 F-words are heard" in plan.obstacles[0]


def test_locked_or_unticked_incident_remains_listed(tagger):
    checklist = Checklist(Revision(create_script(GORE, CALM, GORE)))
    first, second = get_plan(tagger, checklist).proposals
    checklist.add_lock(first)
    checklist.set_tick(second, False)
    plan = get_plan(tagger, checklist)
    assert ([i.scene_index for i in plan.remaining_incidents], plan.cuts, plan.reached) == ([0, 2], (), False)


def test_choices_survive_other_edits_undo_and_storage(tagger):
    speeches = create_speeches("Nobody fucks with me.", "Shit. My fucking oven.", "Fucking yeast.", "Fuck.")
    checklist = Checklist(Revision(create_script("Mist.", *speeches, f"{CALM} {GORE}")))
    typed, locked, unticked, incident = get_plan(tagger, checklist).proposals
    checklist.set_replacement(typed, " messes ")
    checklist.add_lock(locked)
    checklist.set_tick(unticked, False)
    checklist.set_remedy(incident, "off screen")
    checklist.set_page("rule", 2)

    revision = edit_line(
        edit_line(checklist.revision, "BAKERY", "strike"), "Shit", "reword", "My fucking oven."
    )
    revision = edit_line(revision, "Nobody", "reword", "Listen. Nobody fucks with me.")
    checklist = checklist.with_revision(
        make_cuts(revision, get_plan(tagger, checklist.with_revision(revision)).cuts)
    )
    checklist = checklist.with_revision(checklist.revision.undo_step())
    checklist = Checklist.from_record(checklist.revision, json.loads(json.dumps(checklist.to_record())))
    plan = get_plan(tagger, checklist)
    assert list_dialogue(plan.after.script) == [
        "Listen. Nobody messes with me.",
        "My fucking oven.",
        "Fucking yeast.",
    ]
    assert (plan.cuts[-1].is_off_screen, checklist.pages) == (True, {"rule": 2})


def test_cuts_that_would_delete_the_whole_script_are_not_applied(tagger):
    plan = find_cuts(tagger, tagger.rate(read_text(GORE)), "PG")
    assert (plan.cuts, plan.reached) == ((), False)
    assert "would leave nothing" in plan.obstacles[-1]


def test_checkpoint_without_incidents_cuts_profanity_only_and_says_so():
    rater = Rater(load_checkpoint(CHECKPOINT_WITHOUT_INCIDENTS))
    plan = plan_cuts(rater, *[GORE] * 5, *create_speeches("Fucking yeast.", "Fucking oven."))
    assert set(list_cut_texts(plan)) == {"Fucking"}
    assert "only profanity is cut" in render_plan_summary(plan)


def test_figures_show_the_resulting_line_and_keep_markup_as_text(tagger):
    speech = "IDA\nIt's a fucking oven <img src=x>, a fucking antique. Fuck."
    plan = plan_cuts(tagger, speech, f"By <img src=y>, {WOUND}")
    assert "an oven &lt;img src=x&gt;, an antique. Fuck.</span>" in render_proposal(plan, plan.proposals[-2])
    figures = [render_remaining_incidents(plan), *(render_proposal(plan, p) for p in plan.proposals)]
    assert all("&lt;img" in figure and "<img" not in figure for figure in figures)


def test_status_card_names_the_incidents_above_the_target(tagger):
    card = render_edit_status("As it stands", tagger.rate(create_script(GORE, WOUND)), "PG-13")
    assert '<p class="lens-test">1 likely incident is above PG-13, in scene 1.' in card
    assert '<p class="lens-note">1 possible incident is above PG-13, in scene 2.' in card
