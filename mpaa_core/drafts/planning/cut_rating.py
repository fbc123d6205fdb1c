"""Rates a script with the cuts of some proposals applied."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from mpaa_core.drafts.anchors import create_anchor, resolve_anchor
from mpaa_core.drafts.cuts import Cut, make_cuts, select_outermost
from mpaa_core.drafts.marks import anchor_mark, resolve_marks
from mpaa_core.drafts.planning.proposals import Proposal, list_ticked_cuts
from mpaa_core.drafts.revision import EmptyRevisionError, Revision
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.incidents import Incident, TextSpan
from mpaa_core.rating.rater import Rater
from mpaa_core.rating.scale import Rating


class CutDraft(NamedTuple):
    """A fresh rating of a script with `cuts` applied. `revision.original` is the script before them."""

    cuts: tuple[Cut, ...]
    revision: Revision
    assessment: Assessment

    def list_incidents(self, target: Rating) -> list[Incident]:
        """The incidents above `target`, with their positions in the script before the cuts."""
        base = Revision(self.revision.original)

        def locate_span(scene_index: int, span: TextSpan) -> TextSpan:
            anchor = create_anchor(self.revision, scene_index, span)
            if location := resolve_anchor(base, anchor):
                return location.span
            element = anchor.origin or 0
            return TextSpan(element, 0, len(base.original.scenes[anchor.scene].elements[element].text))

        return [
            replace(
                incident,
                scene_index=self.revision.origins[incident.scene_index],
                sentences=tuple(
                    replace(sentence, span=locate_span(incident.scene_index, sentence.span))
                    for sentence in incident.sentences
                ),
            )
            for incident in self.assessment.incidents
            if incident.get_certainty_above(target)
        ]


class CutRater:
    """Rates versions of one assessed script with cuts applied, under its hints and marks."""

    def __init__(self, rater: Rater, assessment: Assessment) -> None:
        self.rater, self.assessment, self._base = rater, assessment, Revision(assessment.script)
        self._marks = [anchor_mark(self._base, mark) for mark in assessment.marks]
        self._drafts = {tuple[Cut, ...](): CutDraft((), self._base, assessment)}

    def rate_cuts(self, proposals: Iterable[Proposal]) -> CutDraft:
        """Apply the ticked proposals. If they would delete the whole script, none is applied."""
        cuts = tuple(select_outermost(list_ticked_cuts(proposals)))
        if cuts not in self._drafts:
            revision = self._apply_cuts(cuts)
            if revision is self._base:
                return self._drafts[()]
            marks = resolve_marks(revision, self._marks)
            assessment = self.rater.rate(revision.script, self.assessment.hints, marks=marks)
            self._drafts[cuts] = CutDraft(cuts, revision, assessment)
        return self._drafts[cuts]

    def predict_probability(self, proposals: Iterable[Proposal], target: Rating) -> float:
        """The probability of `target` or lower after the ticked proposals. Faster than `rate_cuts`."""
        if self._marks:  # `what_if` drops the marks of a rewritten scene
            return self.rate_cuts(proposals).assessment.chance_within(target)
        revision = self._apply_cuts(list_ticked_cuts(proposals))
        change = {index: revision.scenes.get(index) for index in revision.rewritten}
        return self.rater.what_if(self.assessment, [change])[0].chance_within(target)

    def _apply_cuts(self, cuts: Iterable[Cut]) -> Revision:
        try:
            return make_cuts(self._base, cuts)
        except EmptyRevisionError:
            return self._base
