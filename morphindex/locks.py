"""Keeping the locks that other DuckDB connections of this process hold on a file.

DuckDB takes POSIX locks, which belong to the process: closing any handle of the file drops them all. A user's own open
client would then read on while another process writes.
"""

import os
import struct
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_ONE_AT_A_TIME = threading.RLock()


@contextmanager
def keeping_locks(path: Path, own: int = 0) -> Iterator[None]:
    """Open or close the file within this block. First, each open handle gets a lock that lasts as long as it does.

    `own` is the number of handles that are the caller's.
    """
    with _ONE_AT_A_TIME:
        if sys.platform != "win32":  # there, a lock already belongs to its handle
            handles = list(_handles(path))
            for handle in handles if len(handles) > own else ():
                with suppress(OSError):
                    _lock(handle)
        yield


def _handles(path: Path) -> Iterator[int]:
    with suppress(OSError):
        file = path.stat()
        for handle in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
            with suppress(OSError):
                if os.path.samestat(os.fstat(handle), file):
                    yield handle


def _lock(handle: int) -> None:
    """A shared lock on the whole file. It fails beside a writer's lock, and DuckDB refuses to open that file twice."""
    import fcntl

    if sys.platform == "linux":
        fcntl.fcntl(handle, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", fcntl.F_RDLCK, os.SEEK_SET, 0, 0, 0))
    else:  # on macOS and the BSDs, flock and POSIX locks see each other
        fcntl.flock(handle, fcntl.LOCK_SH | fcntl.LOCK_NB)
