"""Things that are put aside: in memory while there is room, and then in a temporary file."""

import pickle
import tempfile
import threading
import weakref
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

from morphindex.errors import StoreError


class Shelf:
    def __init__(self, room: int, folder: Path | None) -> None:
        """The file has no name, so it goes with the process. Without a `folder`, it lies in the system's."""
        self._room, self._folder, self._lock = room, folder, threading.Lock()

    def put[T](self, item: T, size: int) -> Callable[[], T]:
        """Returns the call that gives it back. `size` is about its bytes."""
        if size <= self._room:
            self._room -= size
            return lambda: item
        try:
            with self._lock:
                start = self._file.seek(0, 2)
                pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
                self._file.flush()
        except OSError as error:
            where = self._folder or tempfile.gettempdir()
            raise StoreError(
                f"Cannot spill to {where}: {error.strerror}. Make room, or raise --memory-limit."
            ) from error
        return partial(self._read, start)

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115 - it lasts as long as the shelf
        weakref.finalize(self, file.close)
        return file

    def _read(self, start: int) -> Any:
        with self._lock:
            self._file.seek(start)
            return pickle.load(self._file)
