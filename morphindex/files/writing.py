"""Every file that a command writes: the guard on its path, and the draft that takes its place once whole."""

import os
import re
import shutil
import stat
import struct
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, Any
lazy import fcntl

from morphindex.errors import InputError, OptionError, mode_of, require
from morphindex.files.overrides import OVERRIDES_ENDING
from morphindex.files.reading import STDIN, compression_of
from morphindex.runtime import interrupt
from morphindex.settings import FilePath

_DRAFT_ENDING = ".draft"
_LOG = re.compile(r"(.+)\.wal(\.\w+)?")

_IMAGE_ENDINGS = (".png", ".svg", ".pdf")

_ONE_AT_A_TIME = threading.RLock()


class Destination:
    """A path that has passed the guard. Make it before the work, so that a mistake costs no time."""

    def __init__(self, path: FilePath, inputs: Iterable[FilePath | None] = ()) -> None:
        """`inputs` are the files that the command reads. No index, log of one, or overrides file is replaced either."""
        self.path = Path(path)
        with self._explained():
            self._target = self.path.resolve()
            if str(self.path) == STDIN or not stat.S_ISDIR(mode_of(self._target.parent)):
                raise OptionError(f"{path} cannot be written. Name a file in a folder that exists.")
            if mode_of(self._target) and not self._target.is_file():
                raise OptionError(f"{path} is not a regular file. Name a file in a folder that exists.")
            self.spare(inputs, "an input of this command")
            if any(name.lower().endswith(OVERRIDES_ENDING) for name in (self.path.name, self._target.name)):
                raise self.refusal("the file of your overrides")
            if _is_database(self._target):
                raise self.refusal("a DuckDB database")
            if (log := _LOG.fullmatch(str(self._target))) and _is_database(Path(log[1])):
                raise self.refusal("the log of a DuckDB database")
            if self._target.exists() and not os.access(self._target, os.W_OK):
                raise self.refusal("read-only")
            if not os.access(self._target.parent, os.W_OK):
                raise self.refusal("in a read-only folder")

    def spare(self, files: Iterable[FilePath | None], what: str) -> None:
        """Refuse the path if it is one of these files, under any name or link."""
        for file in filter(None, files):
            with suppress(OSError, ValueError):
                if self._target.samefile(file) if self._target.exists() else self._target == Path(file).resolve():
                    raise self.refusal(what)

    def refusal(self, what: str) -> OptionError:
        return OptionError(f"{self.path} is {what}. Write to another path.")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """An ending such as .gz compresses what is written, as it would be read."""
        with self._explained(), replacing(self._target) as draft:
            compression = compression_of(self.path)
            with compression.open(draft, "wb") if compression else draft.open("wb") as file:
                yield file

    def write_text(self, text: str) -> None:
        """UTF-8, with Unix line ends."""
        with self.open() as file:
            file.write(text.encode())

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(self.path, f"cannot be written ({error.strerror}). Check the path.") from error


@contextmanager
def scratch_folder(parent: Path | None = None, prefix: str = "morphindex.", suffix: str = "") -> Iterator[Path]:
    """A folder that only its owner can read. It goes at the end, or on Ctrl-C."""
    folder = Path(tempfile.mkdtemp(suffix, prefix, parent))
    with removed_after(folder):
        yield folder


def removed_after(folder: Path) -> AbstractContextManager[None]:
    def remove() -> None:
        for _ in range(3):  # after Ctrl-C, other threads may still be adding files
            shutil.rmtree(folder, ignore_errors=True)

    return interrupt.always(remove)


@contextmanager
def draft_of(target: Path) -> Iterator[Path]:
    """A private path on the target's file system, for `put_in_place`."""
    with scratch_folder(target.parent, _draft_prefix(target), _DRAFT_ENDING) as folder:
        yield folder / target.name


def remove_drafts(target: Path) -> None:
    """Remove what killed processes have left. The caller must be the only writer of the target."""
    drafts = re.compile(rf"{re.escape(_draft_prefix(target))}\w+{re.escape(_DRAFT_ENDING)}")
    for folder in target.parent.iterdir():
        if drafts.fullmatch(folder.name) and (folder / target.name).exists():
            shutil.rmtree(folder, ignore_errors=True)


def put_in_place(draft: Path, target: Path) -> None:
    """Rename a draft that is on disk. It takes the owner and the permissions of the file that it replaces."""
    if target.exists():
        old = target.stat()
        # Only root may give a file away, and some file systems have no owners or permissions.
        for user, group in ((-1, old.st_gid), (old.st_uid, -1)) if hasattr(os, "chown") else ():
            with suppress(PermissionError):
                os.chown(draft, user, group)
        with suppress(PermissionError):
            shutil.copystat(target, draft)
            os.utime(draft)
    with interrupt.shielded():
        draft.replace(target)
        with suppress(OSError):  # Windows cannot open a folder
            _sync(target.parent, os.O_RDONLY)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A draft to write, which then takes the target's place."""
    with draft_of(target) as draft:
        yield draft
        _sync(draft, os.O_RDWR)
        put_in_place(draft, target)


def _draft_prefix(target: Path) -> str:
    return f".{target.name[:40]}."


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with keeping_locks(path), path.open("rb") as file:
        return file.read(12)[8:] == b"DUCK"


def check_plot(path: FilePath) -> None:
    """Fail before the work whose result is to be drawn."""
    require("matplotlib", "plot")
    if Path(path).suffix.lower() not in _IMAGE_ENDINGS:
        raise OptionError(f"{path} names no image format. End it in {', '.join(_IMAGE_ENDINGS)}.")


@contextmanager
def figure(out: Destination, width: float, height: float) -> Iterator[Any]:
    """A matplotlib figure, sized in inches, which is saved on leaving. A `$` in a label is plain text."""
    with require("matplotlib", "plot").rc_context({"text.parse_math": False}):
        drawn = require("matplotlib.figure", "plot").Figure((width, height), dpi=110, layout="constrained")
        yield drawn
        with out.open() as file:
            drawn.savefig(file, format=out.path.suffix[1:].lower())


@contextmanager
def keeping_locks(path: Path, own: int = 0) -> Iterator[None]:
    """Open or close the file within this block. First, each open handle gets a lock that lasts as long as it does.

    DuckDB takes POSIX locks, which belong to the process: closing any handle of the file drops them all. A user's own
    open client would then read on while another process writes.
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
    if sys.platform == "linux":
        fcntl.fcntl(handle, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", fcntl.F_RDLCK, os.SEEK_SET, 0, 0, 0))
    else:  # on macOS and the BSDs, flock and POSIX locks see each other
        fcntl.flock(handle, fcntl.LOCK_SH | fcntl.LOCK_NB)
