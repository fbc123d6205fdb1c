"""Proposes the cuts for a target. They come from incidents and profanity, and from nothing else."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from mpaa_core.drafts.planning.cut_rating import CutRater
from mpaa_core.drafts.planning.incident_cuts import propose_incident_cut
from mpaa_core.drafts.planning.profanity_cuts import create_profanity_cutter
from mpaa_core.drafts.planning.proposals import CutIndex, Proposal, Remedy
from mpaa_core.profanity import FAMILIES, Family
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.incidents import Incident
from mpaa_core.rating.rules import FAMILIES_ABOVE_G, Use
from mpaa_core.rating.scale import RATINGS, Rating
from mpaa_core.rating.target import SAFE_PROBABILITY, check_target
from mpaa_core.script import HEADING

# The mildest of FAMILIES that is ever proposed for each target.
_MILDEST_FAMILY: Mapping[Rating, Family] = {"G": "crude", "PG": "goddamn", "PG-13": "insult"}
_MAX_ROUNDS = 4  # of rating the cut draft and enlarging the remedies that were too small
_MAX_SEARCH_STEPS = 32  # candidate counts of optional profanity cuts, which are bisected
_MIN_GAIN = 0.1  # of probability, for profanity cuts that do not reach SAFE_PROBABILITY
_GAIN_FRACTION = 0.8  # of the gain from cutting all profanity, which is enough in that case


def propose_cuts(cut_rater: CutRater, target: Rating, locks: CutIndex) -> list[Proposal]:
    if target == RATINGS[-1]:
        return []
    assessment = cut_rater.assessment
    words = list(_propose_profanity_cuts(assessment, target, locks))
    required = [proposal for proposal in words if proposal.is_default]
    proposals = required + _propose_incident_cuts(cut_rater, target, locks, required)
    candidates = [proposal for proposal in words if not proposal.is_default and proposal.remedies]
    return proposals + _select_profanity(cut_rater, target, proposals, candidates)


def _propose_profanity_cuts(assessment: Assessment, target: Rating, locks: CutIndex) -> Iterator[Proposal]:
    """A proposal for each unlocked word that can matter to `target`, the strongest family first."""
    find_profanity_cuts, scenes = create_profanity_cutter(), assessment.script.scenes
    families = FAMILIES[: FAMILIES.index(_MILDEST_FAMILY[target]) + 1]
    uses = {
        use: find_profanity_cuts(scenes[use.scene], use)
        for use in assessment.rules.uses
        if use.in_film and use.family in families and use.element != HEADING
    }
    unlocked = {use: cuts for use, cuts in uses.items() if not locks.overlaps_any([cuts.word])}
    # A PG-13 allows one F-word as an expletive: a locked one, or else the last, which is nearest the climax.
    f_words = [use for use in uses if use.family == "f-word"]
    is_one_allowed = target == "PG-13" and all(use in unlocked for use in f_words)
    allowed = [use for use in f_words if not use.sexual][-1:] if is_one_allowed else []
    for use in sorted(unlocked, key=lambda use: (FAMILIES.index(use.family), not uses[use].deletion)):
        word, deletion, sentence = uses[use]
        remedy = Remedy("delete", (deletion,)) if deletion else Remedy("sentence", sentence)
        remedies = () if locks.overlaps_any(remedy.cuts) else (remedy,)
        if use.family == "f-word" and use not in allowed:
            yield Proposal(word, "rule", _explain_f_word(use, target), remedies, is_default=True)
        elif use.family in FAMILIES_ABOVE_G and target != "PG-13":
            reason = f"This word is rarely heard in a {target} film."
            yield Proposal(word, "rule" if target == "G" else "likely", reason, remedies, is_default=True)
        else:
            reason = f"Less profanity raises the chance of {target}."
            yield Proposal(word, "optional", reason, remedies, is_default=False)


def _explain_f_word(use: Use, target: Rating) -> str:
    if use.sexual:
        return "An F-word in a sexual sense asks for an R."
    return "A PG-13 allows one F-word." if target == "PG-13" else f"A {target} allows no F-word."


def _propose_incident_cuts(
    cut_rater: CutRater, target: Rating, locks: CutIndex, words: list[Proposal]
) -> list[Proposal]:
    """A proposal for each incident above `target`. A default remedy that leaves its incident above `target`
    is dropped for the next larger one, and an incident that the cuts expose gets a proposal of its own."""
    assessment = cut_rater.assessment

    def propose_all(incidents: Iterable[Incident]) -> list[Proposal]:
        scenes = assessment.script.scenes
        return [
            *filter(None, (propose_incident_cut(scenes[i.scene_index], i, target, locks) for i in incidents))
        ]

    proposals = propose_all(
        incident for incident in assessment.incidents if incident.get_certainty_above(target)
    )
    for _ in range(_MAX_ROUNDS):
        remaining = cut_rater.rate_cuts(words + proposals).list_incidents(target)
        revised = _revise_proposals(proposals, propose_all(remaining))
        if revised == proposals:
            break
        proposals = revised
    return proposals


def _revise_proposals(proposals: list[Proposal], remaining: list[Proposal]) -> list[Proposal]:
    """`remaining` are the proposals for the incidents that are left once `proposals` are applied."""
    is_remaining, is_default = (
        _index_sentences(remaining),
        _index_sentences(p for p in proposals if p.is_default),
    )
    is_proposed = _index_sentences(proposals)
    added = [p for p in remaining if not (is_default(p) if p.is_default else is_proposed(p))]
    is_added = _index_sentences(added)
    revised = []
    for proposal in proposals:
        if proposal.is_default and is_remaining(proposal) and len(proposal.remedies) > 1:
            revised.append(replace(proposal, remedies=proposal.remedies[1:]))
        elif proposal.is_default or not is_added(proposal):
            revised.append(proposal)
    return revised + added


def _index_sentences(proposals: Iterable[Proposal]) -> Callable[[Proposal], bool]:
    """A predicate: whether a proposal's incident overlaps the incident of one of `proposals`."""
    index = CutIndex(cut for proposal in proposals for cut in proposal.extent)
    return lambda proposal: index.overlaps_any(proposal.extent)


def _select_profanity(
    cut_rater: CutRater, target: Rating, proposals: list[Proposal], candidates: list[Proposal]
) -> list[Proposal]:
    """The shortest prefix of `candidates` that makes `target` safe, or that gives most of a useful gain."""
    draft = cut_rater.rate_cuts(proposals)
    check = check_target(draft.assessment, target)
    if check.probability >= SAFE_PROBABILITY or not candidates:
        return []
    ticked = [replace(candidate, is_default=True) for candidate in candidates]

    @cache
    def predict_probability(count: int) -> float:
        return cut_rater.predict_probability(proposals + ticked[:count], target)

    gain = predict_probability(len(ticked)) - check.probability
    is_sufficient = check.probability + gain >= SAFE_PROBABILITY
    language_rating = draft.assessment.rating_by_content.get("language", target)
    is_language_above = RATINGS.index(language_rating) > RATINGS.index(target)
    if not (is_sufficient or is_language_above or gain >= _MIN_GAIN):
        return []
    goal = SAFE_PROBABILITY if is_sufficient else check.probability + _GAIN_FRACTION * gain
    counts = range(len(ticked), 0, -(len(ticked) // _MAX_SEARCH_STEPS + 1))[::-1]
    count = counts[bisect_left(counts, goal, hi=len(counts) - 1, key=predict_probability)]
    if is_language_above:
        reason = f"The script’s profanity as a whole points above {target}."
        return [replace(proposal, priority="likely", reason=reason) for proposal in ticked[:count]]
    # In a close call nothing is above the target, so nothing is cut by default.
    is_close_call = not draft.cuts and check.status == "at risk"
    return (ticked if is_sufficient and not is_close_call else candidates)[:count]
