"""One browser tab's selection of draft, scene and comparison, over the shared workspace."""

from bisect import bisect_left

from mpaa_core.app.workspace.drafts import Draft
from mpaa_core.app.workspace.settings import View
from mpaa_core.app.workspace.state import Workspace
from mpaa_core.app.workspace.uploads import Uploads
from mpaa_core.drafts.comparison import Comparison, compare_drafts
from mpaa_core.explain.relatedness import group_related


class Tab:
    def __init__(self, workspace: Workspace, tab_id: str = "") -> None:
        self.workspace, self.id = workspace, tab_id
        self.uploads = Uploads(workspace, tab_id)
        self._comparison: Comparison | None = None

    @property
    def view(self) -> View:
        return self.workspace.get_view(self.id)

    @property
    def draft(self) -> Draft | None:
        """The selected draft, or the latest if that has been removed."""
        drafts = self.workspace.drafts
        return drafts.get(self.view.draft_id) or next(reversed(list(drafts)), None)

    def select_draft(self, draft_id: str) -> None:
        self.view.draft_id = draft_id

    def remove_draft(self, draft_id: str) -> None:
        self._comparison = None
        self.workspace.remove_draft(draft_id)

    def get_scene_index(self, draft: Draft) -> int:
        """The selected scene's index in `draft.script`. The default is the scene with the most attention, and
        a struck scene falls back to the next."""
        origins = draft.revision.origins
        if draft.source_id not in self.view.scene_indexes:
            scenes = self.workspace.ratings.get_assessment(draft).scenes
            self.select_scene(draft, max(range(len(scenes)), key=lambda index: scenes[index].attention))
        return min(bisect_left(origins, self.view.scene_indexes.get(draft.source_id, 0)), len(origins) - 1)

    def select_scene(self, draft: Draft, index: int) -> None:
        view = self.view
        view.scene_indexes = view.scene_indexes | {draft.source_id: draft.revision.origins[index]}

    def step_scene(self, draft: Draft, offset: int) -> None:
        if 0 <= (index := self.get_scene_index(draft) + offset) < len(draft.script.scenes):
            self.select_scene(draft, index)

    def list_related_drafts(self, draft: Draft) -> list[Draft]:
        """The drafts of the same script as `draft`, itself included, in the order of opening."""
        drafts = list(self.workspace.drafts)
        groups = ([drafts[i] for i in group] for group in group_related([each.script for each in drafts]))
        return next((group for group in groups if draft.id in {each.id for each in group}), [draft])

    def get_compared_drafts(self) -> list[Draft]:
        """The old and the new draft, of at least two. The default pairs the selected draft with its unedited
        version, or else with an adjacent draft, of the same script if there is one."""
        drafts = self.workspace.drafts
        selected = [draft for draft_id in self.view.compared_ids if (draft := drafts.get(draft_id))]
        if len(selected) == 2 or not (current := self.draft):
            return selected
        if unedited := drafts.get_unedited(current):
            return [unedited, current]
        related = self.list_related_drafts(current)
        candidates = related if len(related) > 1 else list(drafts)
        start = min([draft.id for draft in candidates].index(current.id), len(candidates) - 2)
        return candidates[start : start + 2]

    def select_compared_draft(self, side: int, draft_id: str) -> None:
        """`side` is 0 for the old draft and 1 for the new. Selecting the other side's draft swaps them."""
        ids = [draft.id for draft in self.get_compared_drafts()]
        if draft_id == ids[1 - side]:
            ids.reverse()
        ids[side] = draft_id
        self.view.compared_ids = tuple(ids)

    def get_comparison(self) -> Comparison:
        ratings = self.workspace.ratings
        old, new = map(ratings.get_assessment, self.get_compared_drafts())
        if not (self._comparison and self._comparison.old is old and self._comparison.new is new):
            self._comparison = compare_drafts(ratings.rater, old, new)
        return self._comparison
