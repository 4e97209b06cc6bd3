"""Telling a folder from another that has, or had, the same path."""

import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

# From linux/fcntl.h and linux/stat.h.
_AT_FDCWD = -100
_STATX_BTIME = 0x800
_STATX_SIZE = 256
_STATX_MASK = slice(0, 4)
_STATX_BIRTH = slice(80, 92)


def fingerprint(folder: Path) -> str:
    """The folder's inode and the moment it was made, which a move keeps and a copy does not; "" if it is gone.

    Inodes are soon used again, so where the file system records no such moment, the path has to match too.
    """
    try:
        found = os.stat(folder)
    except (OSError, ValueError):
        return ""
    return f"{found.st_ino} {_birth(folder, found) or folder}"


@cache
def _statx() -> Callable[..., int] | None:
    import ctypes

    return getattr(ctypes.CDLL(None), "statx", None)


def _birth(folder: Path, found: os.stat_result) -> str:
    if sys.platform != "linux":
        # Windows had it under the other name until Python 3.12.
        return str(getattr(found, "st_birthtime", found.st_ctime if os.name == "nt" else ""))
    import ctypes

    statx = _statx()
    answer = ctypes.create_string_buffer(_STATX_SIZE)
    if statx is None or statx(_AT_FDCWD, os.fsencode(folder), 0, _STATX_BTIME, answer):
        return ""
    is_recorded = int.from_bytes(answer.raw[_STATX_MASK], sys.byteorder) & _STATX_BTIME
    return answer.raw[_STATX_BIRTH].hex() if is_recorded and any(answer.raw[_STATX_BIRTH]) else ""
