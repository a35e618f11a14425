"""Who waits for whom. DuckDB lets in one writer or any number of readers, and hidden files add the rest.

`.NAME.turn` is locked by the one command that may change the corpus or its stems, also between its commits.
`.NAME.commit` is there while a commit waits for DuckDB's lock, or holds it.
`.NAME.wait` is touched while a command is kept from either, so that the workers of `serve` give way.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

lazy import filelock

from morphindex.errors import IndexInUseError, StoreError
from morphindex.runtime import interrupt

# Seconds that a command which is under way waits for readers, and anyone for a commit or a migration.
PATIENCE = 600.0
_POLL = 0.02
# New readers hold back this long for a waiting commit, which overlapping queries would otherwise keep out for ever.
_COURTESY = 1.5

_kept_out: list[Path] = []  # the indexes that this process is waiting to write


def wait_until(done: Callable[[], bool], path: Path, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not done():
        if time.monotonic() >= deadline:
            raise IndexInUseError(
                f"{path}: index in use by another process or connection. Wait for it or close it, and run again."
            )
        time.sleep(_POLL)


def _wait_to_write(take: Callable[[], bool], path: Path, seconds: float) -> None:
    file = _beside(path, "wait")

    def announced() -> bool:
        if seconds:
            with suppress(OSError):
                file.touch()
        return take()

    if take():
        return
    _kept_out.append(path)
    try:
        with interrupt.always(lambda: _remove(file)):
            wait_until(announced, path, seconds)
    finally:
        _kept_out.remove(path)


def is_wanted(path: Path) -> bool:
    """Whether another process is waiting to write."""
    return path not in _kept_out and _touched_within(_beside(path, "wait"), 10 * _POLL)


@contextmanager
def turn(path: Path, wait: float) -> Iterator[None]:
    """Be the only command that changes this index."""
    file, handle = _beside(path, "turn"), -1

    def take() -> bool:
        nonlocal handle
        try:
            handle = os.open(file, os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o666)
        except OSError as error:
            raise StoreError(f"{path} cannot be written: {error.strerror}. Check its folder.") from error
        with suppress(FileNotFoundError):  # its last holder has removed it
            if filelock.lock_descriptor(handle, blocking=False) and os.path.samestat(os.fstat(handle), file.stat()):
                return True
        os.close(handle)
        return False

    _wait_to_write(take, path, wait)
    try:
        with interrupt.always(lambda: _remove(file)):
            yield
    finally:
        os.close(handle)


def is_at_work(path: Path) -> bool:
    """Whether a command has the turn. The file that a crash has left is not locked."""
    try:
        with _beside(path, "turn").open("r+b") as file:
            return not filelock.lock_descriptor(file.fileno(), blocking=False)
    except OSError:
        return False


@contextmanager
def write_lock(path: Path, take: Callable[[], bool], wait: float) -> Iterator[None]:
    """Call `take` until it gets DuckDB's write lock, and tell the readers."""
    file = _beside(path, "commit")

    def announced() -> bool:
        with suppress(OSError):
            file.touch()
        return take()

    # One that would not wait must not take away the file of a commit that is under way.
    with interrupt.always(lambda: _remove(file)) if wait else nullcontext():
        _wait_to_write(announced if wait else take, path, wait)
        yield


def read_lock(path: Path, take: Callable[[], bool], wait: float) -> None:
    """Call `take` until it gets DuckDB's read lock. The time that a commit takes does not count against `wait`."""
    started, commit = time.monotonic(), _beside(path, "commit")

    def after_commits() -> bool:
        while not take():
            if not _touched_within(commit, PATIENCE):
                return False
            time.sleep(_POLL)
        return True

    while _touched_within(commit, 10 * _POLL) and time.monotonic() < started + _COURTESY:
        time.sleep(_POLL)
    wait_until(after_commits, path, wait)


def _touched_within(file: Path, seconds: float) -> bool:
    with suppress(OSError):
        return abs(time.time() - file.stat().st_mtime) < seconds
    return False


def _beside(path: Path, ending: str) -> Path:
    return path.with_name(f".{path.name[:60]}.{ending}")


def _remove(file: Path) -> None:
    with suppress(OSError):
        file.unlink()
