"""One tab's queue of uploads, and the results of opening them."""

from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import dataclass, field, replace
from secrets import token_hex

from mpaa_core.app.workspace.drafts import Draft, Upload, compute_source_id
from mpaa_core.app.workspace.parsing import ParseJob
from mpaa_core.app.workspace.state import Workspace
from mpaa_core.drafts.revision import Revision
from mpaa_core.errors import CheckpointError, LensError, PasswordNeeded
from mpaa_core.paths import ASSETS

SAMPLES = ASSETS / "samples"

_POLL_SECONDS = 0.2

# Receives a status message and the fraction completed.
ProgressCallback = Callable[[str, float], object]


@dataclass(frozen=True)
class RejectedUpload:
    upload: Upload
    reason: str
    needs_password: bool
    id: str = field(default_factory=lambda: token_hex(8))


class Uploads:
    """`confirmations` has a message for each of the latest uploads that was opened, by name."""

    def __init__(self, workspace: Workspace, tab_id: str) -> None:
        self._workspace, self._tab_id = workspace, tab_id
        self._job: ParseJob | None = None  # of `queue[0]`
        self.queue: list[Upload] = []
        self.rejected: list[RejectedUpload] = []
        self.confirmations: dict[str, str] = {}

    def enqueue_file(self, *uploads: Upload) -> None:
        """Clears earlier results, except rejections of other files that need a password."""
        names = {upload.name for upload in uploads}
        self.rejected = [r for r in self.rejected if r.needs_password and r.upload.name not in names]
        self.confirmations = {}
        self.queue += uploads

    def enqueue_samples(self) -> None:
        self.enqueue_file(
            *(Upload(path.name, path.read_bytes()) for path in sorted(SAMPLES.glob("*.fountain")))
        )

    def dismiss_rejected(self, rejection_id: str) -> None:
        self.rejected = [rejection for rejection in self.rejected if rejection.id != rejection_id]

    def process_queue(self, on_progress: ProgressCallback) -> bool:
        """Parse and rate each upload, and select the first. Returns whether `rejected` is empty."""
        while self.queue:
            upload = self.queue[0]
            try:
                self._open_upload(upload, on_progress)
            except CheckpointError:
                raise  # the uploads are valid, and stay queued
            except LensError as error:
                self.rejected.append(RejectedUpload(upload, str(error), isinstance(error, PasswordNeeded)))
            except Exception:
                self._dequeue_upload()
                raise
            # Not in a `finally`: a rerun interrupts with a BaseException, and the upload must stay queued.
            self._dequeue_upload()
        return not self.rejected

    def cancel_queue(self) -> None:
        if self._job:
            self._job.cancel()
        self.queue, self._job = [], None

    def _dequeue_upload(self) -> None:
        self.queue, self._job = self.queue[1:], None

    def _open_upload(self, upload: Upload, on_progress: ProgressCallback) -> None:
        job = self._job = self._job if self._job and self._job.upload is upload else ParseJob(upload)
        on_progress(*job.progress)
        while not wait([job.future], _POLL_SECONDS).done:
            on_progress(*job.progress)
        script = job.future.result()
        workspace, source_id = self._workspace, compute_source_id(upload, script)
        draft = workspace.drafts.get(source_id) or Draft(
            source_id, upload.name, Revision(script), replace(upload, password=None)
        )
        workspace.ratings.get_assessment(draft, lambda fraction: on_progress("Rating your script…", fraction))
        with workspace.lock:
            draft = workspace.drafts.put_draft(draft)
            if not self.confirmations:
                view = workspace.get_view(self._tab_id)
                view.draft_id, view.compared_ids = draft.id, ()
            self.confirmations[draft.name] = "It is rated, and listed under Your drafts."
