"""A seal records the mark of a flushed shard, and the state of its files at that moment.

Edge loads many kinds of damaged file without complaint and then finds less. So a shard is trusted
only while its files are as sealed. Anything else, a crash between flushes included, is rebuilt.
"""

import hashlib
import json
from pathlib import Path

from keepwell_infra.index import Mark

_NAME = "seal.json"


def read(folder: Path) -> Mark | None:
    try:
        epoch, seq, files = json.loads((folder / _NAME).read_bytes())
        return Mark(epoch, seq) if files == _fingerprint(folder) else None
    except OSError, ValueError, TypeError:
        return None


def write(folder: Path, mark: Mark) -> None:
    (folder / _NAME).write_text(json.dumps([*mark, _fingerprint(folder)]))


def remove(folder: Path) -> None:
    (folder / _NAME).unlink(missing_ok=True)


def _fingerprint(folder: Path) -> str:
    files = sorted(
        (name, status.st_size, status.st_mtime_ns)
        for parent, _, names in folder.walk()
        for name in names
        if name != _NAME
        for status in [(parent / name).stat()]
    )
    return hashlib.sha256(repr(files).encode()).hexdigest()
