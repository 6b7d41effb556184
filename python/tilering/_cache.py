"""A store on disk that any number of processes can share.

An entry is a checksum and then its data. It appears by a rename, so nobody sees
half of one, and processes that race write the same thing.
"""

import contextlib
import functools
import hashlib
import json
import os
import uuid
from pathlib import Path

import platformdirs


def key(*parts: str) -> str:
    """Returns the key of an entry that depends on nothing but `parts`."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


@functools.cache
def compiler_id() -> str:
    """Identifies this build of the compiler, without loading it."""
    package = Path(__file__).parent
    # The modules that lie between a key and its entry count too.
    files = ("_compiler.sha256", "_build.py", "_diagnostics.py", "_emit.py")
    return key(*((package / file).read_text("utf-8") for file in files))


def read(key: str) -> bytes | None:
    """Returns None for an entry that is missing, unreadable or damaged."""
    try:
        entry = _path(key).read_bytes()
    except OSError:
        return None
    checksum, _, data = entry.partition(b"\n")
    return data if checksum == _checksum(key, data) else None


def write(key: str, data: bytes) -> None:
    """Does nothing where the folder cannot be written."""
    path = _path(key)
    # Unlike with `tempfile`, the umask decides who else may read it.
    draft = path.with_suffix(f".{uuid.uuid4().hex}")
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(_checksum(key, data) + b"\n" + data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _checksum(key: str, data: bytes) -> bytes:
    return hashlib.sha256(key.encode() + data).hexdigest().encode()


def _path(key: str) -> Path:
    if folder := os.environ.get("TILERING_CACHE_DIR"):
        return Path(folder, key)
    return platformdirs.user_cache_path("tilering") / "kernels" / key
