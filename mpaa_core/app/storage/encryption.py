"""AES-GCM encryption of browser records, under a secret that only this installation has."""

import hmac
import os
from base64 import b64decode, b64encode
from contextlib import suppress
from functools import cache
from pathlib import Path
from secrets import token_bytes

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from platformdirs import user_data_path

from mpaa_core.errors import LensError

DATA_DIRECTORY_VARIABLE = "MPAA_DATA_DIRECTORY"

_SECRET_SIZE, _NONCE_SIZE = 32, 12  # bytes


def get_secret_path() -> Path:
    directory = os.environ.get(DATA_DIRECTORY_VARIABLE) or user_data_path("mpaa-lens", appauthor=False)
    return Path(directory) / "storage.key"


@cache
def load_secret(path: Path) -> bytes:
    """Create the secret on first use. An existing file is never replaced, since stored records need it."""
    try:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with (
                suppress(FileExistsError),
                open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file,
            ):
                file.write(token_bytes(_SECRET_SIZE))
                file.flush()
                os.fsync(file.fileno())
        secret = path.read_bytes()
    except OSError as error:
        raise LensError(
            f"Cannot create or read the storage key {path} ({error.strerror})."
            f" Set {DATA_DIRECTORY_VARIABLE} to a writable directory that persists."
        ) from error
    if len(secret) != _SECRET_SIZE:
        raise LensError(
            f"The storage key {path} has {len(secret)} bytes, expected {_SECRET_SIZE}. Restore it from a"
            " backup, or delete it to start with a new key, which cannot open drafts that are already stored."
        )
    return secret


def derive_key(context: str) -> bytes:
    """A 256-bit value that depends on the secret and on `context`."""
    return hmac.digest(load_secret(get_secret_path()), context.encode(), "sha256")


def encrypt_record(key: bytes, plaintext: bytes) -> str:
    """Returns Base64 of the nonce followed by the ciphertext, as workspace_sync.js also writes it."""
    nonce = token_bytes(_NONCE_SIZE)
    return b64encode(nonce + AESGCM(key).encrypt(nonce, plaintext, None)).decode()


def decrypt_record(key: bytes, token: str) -> bytes:
    data = b64decode(token)
    try:
        return AESGCM(key).decrypt(data[:_NONCE_SIZE], data[_NONCE_SIZE:], None)
    except InvalidTag as error:
        raise ValueError("The record is damaged, or was encrypted with another key.") from error
