"""Applies edits to the latest version of a draft, whichever tab they come from."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from secrets import token_hex
from typing import Literal

from pydantic import BaseModel, NonNegativeInt

from mpaa_core.app.workspace.cuts import Cuts
from mpaa_core.app.workspace.drafts import Draft, DraftList, get_source_id
from mpaa_core.app.workspace.settings import View
from mpaa_core.drafts.revision import Line, Revision, apply_operation
from mpaa_core.errors import LensError

_MAX_LOGGED_IDS = 200


class LineEdit(BaseModel):
    """An edit from editor.js. `line` is the line as it was displayed, at index `position` of `scene`."""

    id: str
    target_id: str
    scene: NonNegativeInt
    position: NonNegativeInt
    line: Line
    operation: Literal["reword", "add", "add speech", "set kind", "strike", "off screen", "put back"]
    text: str = ""
    speaker: str = ""

    def apply_to(self, revision: Revision) -> Revision:
        """Find `line` by its content, since earlier edits may have shifted its index."""
        lines = revision.get_lines(self.scene) if self.scene < len(revision.original.scenes) else ()
        matches = [index for index, line in enumerate(lines) if line == self.line]
        if not matches and self.operation in ("add", "add speech", "set kind"):  # these overwrite no text
            matches = [index for index, line in enumerate(lines) if line.origin == self.line.origin]
        if not matches:
            raise LensError("That line was changed elsewhere first, so this edit was not made.")
        position = min(matches, key=lambda index: abs(index - self.position))
        return revision.apply_step(
            {self.scene: apply_operation(lines, self.operation, position, self.text, self.speaker)}
        )


class RejectedEdit(BaseModel):
    """An edit that could not be applied. `text` is what was typed, shown until it is dismissed."""

    id: str
    reason: str
    text: str


class EditLog(BaseModel):
    """`handled_ids` makes line edits idempotent, since the browser resends them until they are stored."""

    handled_ids: tuple[str, ...] = ()
    rejected: tuple[RejectedEdit, ...] = ()


class Edits:
    def __init__(
        self, drafts: DraftList, cuts: Cuts, views: dict[str, View], lock: AbstractContextManager[object]
    ) -> None:
        self._drafts, self._cuts, self._views, self._lock = drafts, cuts, views, lock
        self.log = EditLog()

    def get_target_id(self, draft: Draft) -> str:
        """The ID of the draft that edits to `draft` go into. For an unedited draft it does not exist yet, and
        every edit that was made against that version goes into the same one."""
        return draft.id if draft.is_edited else self._drafts.get_unused_id(draft.id)

    def _update_draft(self, target_id: str, edit: Callable[[Revision], Revision]) -> None:
        """The first edit creates the draft `target_id`, and undoing the last one removes it."""
        source_id = get_source_id(target_id)
        unedited = self._drafts.get(source_id)
        if not (draft := self._drafts.get(target_id) or unedited):
            raise LensError("That draft has been removed, so this edit was not made.")
        revision = edit(draft.revision)
        if len(revision.steps) == len(draft.revision.steps):
            return
        if revision.steps:
            name = draft.name if draft.is_edited else f"{draft.name} (edited)"
            updated = self._drafts.put_draft(replace(draft, id=target_id, name=name, revision=revision))
        else:
            updated = unedited or self._drafts.put_draft(
                Draft(source_id, draft.upload.name, revision, draft.upload)
            )
        self._cuts.set_checklist(updated, self._cuts.get_checklist(draft).with_revision(updated.revision))
        if not revision.steps:
            self._drafts.remove_draft(target_id)
            self._cuts.remove_checklist(target_id)
        # Every tab that shows the draft follows the edit, so that a second tab does not fork it.
        for view in list(self._views.values()):
            if view.draft_id == draft.id != updated.id:
                view.draft_id, view.compared_ids = updated.id, ()

    def apply_edit(self, target_id: str, edit: Callable[[Revision], Revision], typed_text: str = "") -> None:
        """If `edit` raises `LensError`, its message goes into `log.rejected` with `typed_text`."""
        with self._lock:
            try:
                self._update_draft(target_id, edit)
            except LensError as error:
                self.log.rejected += (RejectedEdit(id=token_hex(8), reason=str(error), text=typed_text),)

    def apply_line_edit(self, edit: LineEdit) -> None:
        typed_text = (
            "" if edit.operation == "set kind" else ": ".join(filter(None, (edit.speaker, edit.text)))
        )
        with self._lock:
            if edit.id not in self.log.handled_ids:
                self.apply_edit(edit.target_id, edit.apply_to, typed_text)
                self.log.handled_ids = (*self.log.handled_ids, edit.id)[-_MAX_LOGGED_IDS:]

    def dismiss_rejected(self, edit_id: str) -> None:
        with self._lock:
            self.log.rejected = tuple(edit for edit in self.log.rejected if edit.id != edit_id)
