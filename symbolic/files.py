"""The one way in which a file is written: whole, or not at all."""

from __future__ import annotations

import os
import stat
from contextlib import suppress
from pathlib import Path

from symbolic.errors import InputError


def write_whole(path: Path, content: str | bytes, *, is_trial: bool = False) -> None:
    """A reader finds the old file or the new one, and never a part. A trial only shows that writing is possible."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    try:
        mode = path.stat().st_mode if os.path.exists(path) else None
        if mode is None or stat.S_ISREG(mode):
            _replace(Path(os.path.realpath(path)), data, mode, is_trial)
        elif stat.S_ISDIR(mode) or not is_trial:  # A pipe or a device must not be replaced, and a folder refuses.
            path.write_bytes(data)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None


def _replace(path: Path, data: bytes, mode: int | None, is_trial: bool) -> None:
    draft = path.with_name(f".{os.urandom(8).hex()}.part")
    try:
        if not _written_unseen(draft, data):
            draft.write_bytes(data)
        if mode is not None:
            draft.chmod(stat.S_IMODE(mode))
        if not is_trial:
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _written_unseen(path: Path, data: bytes) -> bool:
    """Linux can name a file after it is written, so that even a process that is killed leaves no part of one."""
    with suppress(OSError, AttributeError), open(os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb") as file:
        file.write(data)
        file.flush()
        # Any `src_dir_fd` selects `linkat`, which follows the link to the open file.
        os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno())
        return True
    return False
