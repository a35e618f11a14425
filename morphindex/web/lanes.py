"""The server's side of its worker processes."""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import LifoQueue

from morphindex.errors import StoreError
from morphindex.runtime import interrupt
from morphindex.store import locks
from morphindex.store.index_file import IndexFile
from morphindex.web.views import Call

# New calls hold back this many seconds for a writer, which another program may be keeping out.
_HOLD_BACK, _POLL = 3.0, 0.05
_STOPPING = "The server is stopping."


class Worker:
    """Its process starts on first use, and again after it has given way to a writer."""

    def __init__(self, file: IndexFile, niceness: int) -> None:
        arguments = file.path, file.budget.limit, niceness
        self._command = [sys.executable, "-P", "-m", "morphindex.web.worker", *map(str, arguments)]
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, call: Call) -> bytes | None:
        """The pickled answer, or None if it gave way."""
        if not self._process or self._process.poll() is not None:
            self.stop()
            environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_THREAD_TIMEOUT": "16"}
            # In a group of its own, Ctrl-C cannot reach it while it is still starting.
            self._process = subprocess.Popen(
                self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, process_group=0
            )
        process = self._process
        assert process.stdin and process.stdout
        with suppress(OSError, ValueError, EOFError, pickle.UnpicklingError):
            pickle.dump(call, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        if (code := process.wait()) == interrupt.EXIT_CODE:
            return None
        raise StoreError(f"The work on this ended with code {code}. The server's terminal may say why.")

    def stop(self) -> None:
        if (process := self._process) and process.stdin and process.stdout:
            with suppress(OSError):
                process.stdin.close()
            process.wait()
            process.stdout.close()


class Lane:
    """Calls of like length, which take turns on a few workers."""

    def __init__(self, file: IndexFile, size: int, niceness: int, learns: bool = False) -> None:
        self._path, self._learns, self._closed = file.path, learns, False
        self._threads, self._workers = ThreadPoolExecutor(size), [Worker(file, niceness) for _ in range(size)]
        self._idle = LifoQueue[Worker]()  # so that a second process starts only once two are needed
        for worker in self._workers:
            self._idle.put(worker)

    def submit[T](self, work: Callable[[], T]) -> Future[T]:
        try:
            return self._threads.submit(work)
        except RuntimeError:
            raise StoreError(_STOPPING) from None

    def run(self, call: Call) -> bytes | None:
        """The pickled answer, or None if its worker gave way."""
        worker = self._idle.get()
        try:
            if self._closed:
                raise StoreError(_STOPPING)
            return worker.run(call)
        finally:
            self._idle.put(worker)

    def wait_for_writers(self) -> None:
        """What is learned while a command changes the corpus could not be stored, so that waits for its end."""
        deadline = time.monotonic() + _HOLD_BACK
        while not self._closed and (
            (time.monotonic() < deadline and locks.is_wanted(self._path))
            or (self._learns and locks.is_at_work(self._path))
        ):
            time.sleep(_POLL)

    def close(self) -> None:
        self._closed = True
        self._threads.shutdown(wait=False)
        for worker in self._workers:
            worker.stop()
