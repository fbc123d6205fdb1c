"""Each draft's checklist of cuts, and the search that fills it."""

from contextlib import suppress
from threading import Lock, Timer

from mpaa_core.app.workspace.drafts import Draft
from mpaa_core.app.workspace.ratings import Ratings
from mpaa_core.app.workspace.settings import Settings
from mpaa_core.drafts.checklist import Checklist
from mpaa_core.drafts.content_log import ContentLog, build_content_log
from mpaa_core.drafts.plan import Plan
from mpaa_core.errors import LensError
from mpaa_core.rating.incidents import IncidentMark

_PREFETCH_DELAY_SECONDS = 0.5  # lets the page render before the search competes for the CPU


class Cuts:
    def __init__(self, settings: Settings, ratings: Ratings) -> None:
        self._settings, self._ratings = settings, ratings
        self._checklists: dict[str, Checklist] = {}
        self._search_lock = Lock()

    def get_checklist(self, draft: Draft) -> Checklist:
        checklist = self._checklists.setdefault(draft.id, Checklist(draft.revision))
        # `draft` is an outdated version if another tab has just edited it.
        return checklist if checklist.revision is draft.revision else checklist.with_revision(draft.revision)

    def get_marks(self, draft: Draft) -> tuple[IncidentMark, ...]:
        """The writer's corrections to `draft`'s incidents."""
        return self.get_checklist(draft).incident_marks if draft.id in self._checklists else ()

    def set_checklist(self, draft: Draft, checklist: Checklist) -> None:
        self._checklists[draft.id] = checklist

    def remove_checklist(self, draft_id: str) -> None:
        self._checklists.pop(draft_id, None)

    def get_plan(self, draft: Draft) -> Plan:
        checklist, assessment = self.get_checklist(draft), self._ratings.get_assessment(draft)
        with self._search_lock:
            return checklist.get_plan(self._ratings.rater, assessment, self._settings.target)

    def build_log(self, draft: Draft, plan: Plan | None = None) -> ContentLog:
        assessment = self._ratings.get_assessment(draft)
        return build_content_log(assessment, self._settings.target, self.get_checklist(draft), plan)

    def prefetch_plan(self, draft: Draft) -> None:
        """Search for cuts in the background, unless `draft` has changed or another search is running."""
        checklist = self.get_checklist(draft)

        def search_cuts() -> None:
            with suppress(LensError):  # the Cuts page reports it
                if self._checklists.get(draft.id) is checklist and not self._search_lock.locked():
                    self.get_plan(draft)

        timer = Timer(_PREFETCH_DELAY_SECONDS, search_cuts)
        timer.daemon = True
        timer.start()
