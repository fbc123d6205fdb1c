"""The open drafts, and how they are identified and named."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import count
from pathlib import PurePath

from mpaa_core.drafts.revision import Revision
from mpaa_core.script import Script

MAX_NAME_LENGTH = 200
_MAX_STEM_LENGTH = 80
_UNSAFE_IN_FILE_NAME = re.compile(r"[^\w .,()’'&-]+")


@dataclass(frozen=True)
class Upload:
    """A file's bytes, or pasted text."""

    name: str
    content: bytes | str = field(repr=False)
    password: str | None = field(default=None, repr=False)

    @property
    def content_bytes(self) -> bytes:
        return self.content.encode() if isinstance(self.content, str) else self.content


@dataclass(frozen=True, eq=False)
class Draft:
    """One version of a draft. An edit or a rename replaces it with another that has the same `id`.

    An unedited draft's `id` is its source ID. An edited draft's is "<source ID>-<number>".
    """

    id: str
    name: str
    revision: Revision = field(repr=False)
    upload: Upload

    @property
    def source_id(self) -> str:
        return get_source_id(self.id)

    @property
    def script(self) -> Script:
        return self.revision.script

    @property
    def is_edited(self) -> bool:
        return bool(self.revision.steps)


def compute_source_id(upload: Upload, script: Script) -> str:
    """A hash of the file and of its parse, since edits index into the parse."""
    return sha256(f"{upload.name!r}{script!r}".encode() + upload.content_bytes).hexdigest()[:24]


def get_source_id(draft_id: str) -> str:
    return draft_id.partition("-")[0]


def _remove_extension(draft: Draft) -> str:
    """The draft's name without its upload's extension, which may precede a suffix such as "(edited)"."""
    before, _, after = draft.name.rpartition(PurePath(draft.upload.name).suffix or "\0")
    return before + after


class DraftList:
    """Drafts in the order of opening, with unique names. Writes copy the mapping, so reads need no lock."""

    def __init__(self) -> None:
        self._drafts: dict[str, Draft] = {}

    def __iter__(self) -> Iterator[Draft]:
        return iter(self._drafts.values())

    def __len__(self) -> int:
        return len(self._drafts)

    def get(self, draft_id: str | None) -> Draft | None:
        return self._drafts.get(draft_id or "")

    def get_unedited(self, draft: Draft) -> Draft | None:
        """The open draft that `draft` was edited from. None if `draft` is unedited."""
        return self.get(draft.source_id) if draft.is_edited else None

    def get_unused_id(self, source_id: str) -> str:
        """The ID that the next edited draft of `source_id` will have."""
        return next(candidate for n in count(1) if (candidate := f"{source_id}-{n}") not in self._drafts)

    def get_file_stem(self, draft: Draft) -> str:
        """A name for `draft`'s downloads. It has the upload's extension only if that is needed."""
        is_ambiguous = any(
            other.id != draft.id and _remove_extension(other) == _remove_extension(draft) for other in self
        )
        stem = _UNSAFE_IN_FILE_NAME.sub("-", draft.name if is_ambiguous else _remove_extension(draft)).strip(
            "-. "
        )
        half = _MAX_STEM_LENGTH // 2  # drafts' names usually differ at the end
        return f"{stem[:half]}~{stem[-half:]}" if len(stem) > _MAX_STEM_LENGTH else stem or "script"

    def put_draft(self, draft: Draft) -> Draft:
        """Add `draft`, or replace the one with its ID. A name that is in use gets a numeric suffix."""
        used_names = {other.name for other in self if other.id != draft.id}
        candidates = (draft.name if n == 1 else f"{draft.name} ({n})" for n in count(1))
        draft = replace(draft, name=next(name for name in candidates if name not in used_names))
        self._drafts = self._drafts | {draft.id: draft}
        return draft

    def rename_draft(self, draft_id: str, name: str) -> None:
        """A blank `name` leaves the draft unchanged."""
        if (name := " ".join(name.split())) and (draft := self.get(draft_id)):
            self.put_draft(replace(draft, name=name))

    def remove_draft(self, draft_id: str) -> None:
        self._drafts = {draft.id: draft for draft in self if draft.id != draft_id}
