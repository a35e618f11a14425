"""The in-memory DuckDB databases that an index is attached to. Starting one takes longer than a small query."""

import atexit
import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from morphindex.files.writing import keeping_locks

_SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "arrow_large_buffer_size": True,
    "enable_external_file_cache": False,
}
_RESET = (
    "DETACH DATABASE IF EXISTS morphindex; DETACH DATABASE IF EXISTS draft; RESET memory_limit; SET temp_directory = ''"
)
# One that has worked for longer is closed, which gives its memory back.
_BRIEF_SECONDS = 1

_idle = deque[duckdb.DuckDBPyConnection](maxlen=1)


@contextmanager
def connection_for(path: Path, memory: int | None, spill: str) -> Iterator[duckdb.DuckDBPyConnection]:
    """A new connection, alone in its database. On leaving, nothing holds the index."""
    try:
        instance = _idle.pop()
    except IndexError:
        instance = duckdb.connect(config=_SETTINGS)
    connection, start = instance.cursor(), time.monotonic()
    try:
        folder, limit = spill.replace("'", "''"), f"SET memory_limit = '{memory}B'" if memory else ""
        connection.execute(f"SET enable_progress_bar = false; SET temp_directory = '{folder}'; {limit}")
        yield connection
    finally:
        with keeping_locks(path, own=1):
            connection.close()
            if time.monotonic() - start < _BRIEF_SECONDS and _reset(instance):
                _idle.append(instance)
            else:
                instance.close()


def _reset(instance: duckdb.DuckDBPyConnection) -> bool:
    with suppress(duckdb.Error):  # after a fatal error; or it has spilled, and cannot change its folder
        instance.execute(_RESET)
        return True
    return False


@atexit.register
def _close_idle() -> None:
    with suppress(IndexError):
        _idle.pop().close()


if hasattr(os, "register_at_fork"):  # a child would lack its threads
    os.register_at_fork(before=_close_idle)
