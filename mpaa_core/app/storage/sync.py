"""Synchronizes a workspace with the records in its browser's IndexedDB. The client is workspace_sync.js.

All tabs of a browser share one `Workspace`, so they cannot diverge. A tab posts the keys that the browser
has. The server asks for the records that it has not seen, then answers with the records to write and delete.

A key is "<kind>:<ID>". Except for pending edits, the ID is a keyed hash, so a record never changes.
"""

from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Event, Lock
from weakref import WeakValueDictionary

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from mpaa_core.app.storage import records
from mpaa_core.app.storage.encryption import decrypt_record, derive_key, encrypt_record
from mpaa_core.app.storage.legacy import convert_legacy_record
from mpaa_core.app.storage.records import DraftRecord, Record, SettingsRecord, SourceRecord, ViewsRecord
from mpaa_core.app.workspace import Draft, Workspace
from mpaa_core.app.workspace.edits import LineEdit
from mpaa_core.reading import MAX_BYTES

MAX_REQUEST_BYTES = 4 * MAX_BYTES

_LEGACY_KIND = "mpaa-lens"


class SyncRequest(BaseModel):
    """`records` holds some of those in `required_keys`. `edits` are this tab's pending edits."""

    workspace_id: str
    stored_keys: list[str]
    records: dict[str, str] = {}
    edits: list[LineEdit] = []


class SyncResponse(BaseModel):
    """`edit_key` lets a tab encrypt pending edits while the server is down. It decrypts no other record."""

    required_keys: list[str] = []
    put: dict[str, str] = {}
    delete: list[str] = []
    edit_key: str = ""
    needs_rerun: bool = False
    is_erased: bool = False


class WorkspaceStore:
    """The server's side of one browser's storage. Unreadable records are never deleted, except by erasure."""

    def __init__(self, workspace_id: str) -> None:
        self.id = workspace_id
        self.workspace = Workspace()
        self.loaded = Event()
        self.is_erased = False
        self.unreadable_keys: set[str] = set()
        self._retained_keys: set[str] = set()  # readable, but possibly needed by an unreadable record
        self._seen_keys: set[str] = set()
        self._received: dict[str, str] = {}
        self._record_key = derive_key("records")
        self._edit_key = derive_key(f"edits:{workspace_id}")

    def erase_workspace(self) -> None:
        with self.workspace.lock:
            self.is_erased = True
            self.workspace.clear()

    def sync_records(self, request: SyncRequest) -> SyncResponse:
        stored_keys = set(request.stored_keys)
        with self.workspace.lock:
            if self.is_erased:
                return SyncResponse(is_erased=True)
            self._received |= request.records
            inline_keys = {f"edit:{edit.id}" for edit in request.edits}
            if required_keys := stored_keys - self._seen_keys - self._received.keys() - inline_keys:
                return SyncResponse(required_keys=sorted(required_keys))
            received, self._received = self._received, {}
            stored_edits = self._load_records({k: v for k, v in received.items() if k not in self._seen_keys})
            for edit in sorted([*stored_edits, *request.edits], key=lambda edit: edit.id):
                self.workspace.edits.apply_line_edit(edit)
            current = dict(self._list_records())
            self._seen_keys |= received.keys() | current.keys()
            # A run that is waiting for the first load continues by itself.
            needs_rerun = self.loaded.is_set() and bool(received or request.edits)
            self.loaded.set()
            obsolete_keys = stored_keys - current.keys() - self.unreadable_keys - self._retained_keys
        return SyncResponse(
            put={
                key: encrypt_record(self._record_key, records.compress_json(serialize()))
                for key, serialize in current.items()
                if key not in stored_keys
            },
            needs_rerun=needs_rerun,
            delete=sorted(obsolete_keys),
            edit_key=b64encode(self._edit_key).decode(),
        )

    def _list_records(self) -> Iterator[tuple[str, Callable[[], bytes]]]:
        """Each record's key, and a function that returns its JSON. Sources are large, so theirs is lazy."""
        workspace = self.workspace
        entries: list[tuple[str, Record]] = []
        if (settings := records.dump_settings(workspace)) != SettingsRecord():
            entries.append(("settings", settings))
        if workspace.drafts:
            entries.append(("views", ViewsRecord(views=list(workspace.views.items()))))
        for draft in workspace.drafts:
            entries.append(("draft", records.dump_draft(workspace, draft)))
            yield self._make_key("source", draft.source_id), partial(_serialize_source, draft)
        for kind, record in entries:
            serialized = record.model_dump_json()
            yield self._make_key(kind, serialized), serialized.encode

    def _make_key(self, kind: str, content: str) -> str:
        key = f"{kind}:{derive_key(f'{kind} key:{content}')[:16].hex()}"
        while key in self.unreadable_keys:  # a damaged record with the same content
            key += "+"
        return key

    def _load_records(self, tokens: dict[str, str]) -> list[LineEdit]:
        """Merge the records into the workspace, and return the pending edits among them."""
        sources: dict[str, SourceRecord] = {}
        drafts: list[tuple[str, DraftRecord]] = []
        edits: list[LineEdit] = []
        order: dict[str, int] = {}
        for key, token in tokens.items():
            with self._track_unreadable_record(key):
                kind = key.partition(":")[0]
                if kind == "edit":
                    edits.append(LineEdit.model_validate_json(decrypt_record(self._edit_key, token)))
                    continue
                if kind == _LEGACY_KIND:
                    source, converted = convert_legacy_record(token)
                    sources[source.id] = source
                    drafts += [(key, draft) for draft in converted]
                    continue
                data = records.decompress_json(decrypt_record(self._record_key, token))
                if kind == "source":
                    source = SourceRecord.model_validate_json(data)
                    sources[source.id] = source
                elif kind == "draft":
                    drafts.append((key, DraftRecord.model_validate_json(data)))
                elif kind == "views":
                    self.workspace.views.update(ViewsRecord.model_validate_json(data).views)
                elif kind == "settings":
                    settings = SettingsRecord.model_validate_json(data)
                    order |= {draft_id: index for index, draft_id in enumerate(settings.draft_ids)}
                    records.restore_settings(self.workspace, settings.settings)
                    self.workspace.edits.log = settings.edit_log
                else:
                    raise ValueError(f"Unknown record kind {kind!r}.")
        for key, draft in sorted(drafts, key=lambda entry: order.get(entry[1].id, len(order))):
            with self._track_unreadable_record(key):
                records.merge_draft(self.workspace, *records.load_draft(draft, sources))
        if any(key.startswith("draft:") for key in self.unreadable_keys):  # any source may belong to it
            self._retained_keys |= {key for key in tokens if key.startswith("source:")}
        return edits

    @contextmanager
    def _track_unreadable_record(self, key: str) -> Iterator[None]:
        try:
            yield
        except records.RECORD_ERRORS:
            self.unreadable_keys.add(key)


def _serialize_source(draft: Draft) -> bytes:
    return records.dump_source(draft).model_dump_json().encode()


# Only sessions hold strong references, so a store is freed with the last session of its browser.
_stores: WeakValueDictionary[str, WorkspaceStore] = WeakValueDictionary()
_stores_lock = Lock()


def open_store(workspace_id: str) -> WorkspaceStore:
    """`workspace_id` is a random 128-bit value that only the browser knows."""
    with _stores_lock:
        return _stores.get(workspace_id) or _stores.setdefault(workspace_id, WorkspaceStore(workspace_id))


async def handle_sync(request: Request) -> Response:
    """Responds with 404 until a session has opened the store."""
    try:
        body = SyncRequest.model_validate_json(await request.body())
    except ValidationError:
        return Response(status_code=400)
    if (store := _stores.get(body.workspace_id)) is None:
        return Response(status_code=404)
    response = await run_in_threadpool(store.sync_records, body)
    return Response(response.model_dump_json(), media_type="application/json")
