"""The state that all tabs of one browser share."""

from threading import RLock

from mpaa_core.app.workspace.cuts import Cuts
from mpaa_core.app.workspace.drafts import DraftList
from mpaa_core.app.workspace.edits import EditLog, Edits
from mpaa_core.app.workspace.ratings import Ratings
from mpaa_core.app.workspace.settings import Settings, View
from mpaa_core.profanity.word_cache import clear_word_caches

_MAX_VIEWS = 16


class Workspace:
    """Each tab runs in its own thread. Hold `lock` to change `drafts` or `views`."""

    def __init__(self) -> None:
        self.lock = RLock()
        self.settings = Settings()
        self.views: dict[str, View] = {}  # by tab ID, the most recently active last
        self.drafts = DraftList()
        self.ratings = Ratings(self.settings, lambda draft: self.cuts.get_marks(draft))
        self.cuts: Cuts = Cuts(self.settings, self.ratings)
        self.edits = Edits(self.drafts, self.cuts, self.views, self.lock)

    def get_view(self, tab_id: str) -> View:
        """A new tab starts with a copy of the most recently active tab's view."""
        with self.lock:
            latest = next(reversed(self.views.values()), View())
            view = self.views.pop(tab_id) if tab_id in self.views else latest.model_copy(deep=True)
            self.views[tab_id] = view
            for expired_id in list(self.views)[:-_MAX_VIEWS]:
                del self.views[expired_id]
            return view

    def rename_draft(self, draft_id: str, name: str) -> None:
        with self.lock:
            self.drafts.rename_draft(draft_id, name)

    def remove_draft(self, draft_id: str) -> None:
        with self.lock:
            self.drafts.remove_draft(draft_id)
            self.cuts.remove_checklist(draft_id)
            if not self.drafts:  # the next script is another film
                self.settings.clear_hints()
                self.ratings.clear_cache()
                self.views.clear()
                clear_word_caches()

    def clear(self) -> None:
        with self.lock:
            self.edits.log = EditLog()
            for draft in self.drafts:
                self.remove_draft(draft.id)
