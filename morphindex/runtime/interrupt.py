"""Ctrl-C on the command line: one handler ends the process, wherever its threads are.

A KeyboardInterrupt would wait for a kernel or a query to return, and could land in a callback that prints it. An index
survives a kill at any moment, so the handler only lets a commit finish, tidies up, and exits.
In a user's own program nothing is installed, and Ctrl-C stays a KeyboardInterrupt.
"""

import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

EXIT_CODE = 130
_FINISH_SECONDS, _TIDY_SECONDS = 1.2, 3.0

Action = Callable[[], object]

_finishing: list[Action] = []
_tidying: list[Action] = []
_shielded: list[threading.Thread] = []
_stopping = threading.Event()


def install() -> None:
    """Call it from the main thread. A process that was told to ignore Ctrl-C goes on ignoring it."""
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        return
    # Python runs a handler only between bytecodes of the main thread, but writes to this socket at once.
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())
    signal.signal(signal.SIGINT, lambda *_: _halt())
    threading.Thread(target=_watch, args=(reader,), daemon=True).start()


def finishing(action: Action) -> AbstractContextManager[None]:
    """Within the block, Ctrl-C first gives `action` about a second to save work."""
    return _listed(_finishing, action)


def tidying(action: Action) -> AbstractContextManager[None]:
    """Within the block, Ctrl-C runs `action` just before the exit."""
    return _listed(_tidying, action)


@contextmanager
def always(action: Action) -> Iterator[None]:
    """A `finally` that Ctrl-C runs too."""
    with tidying(action):
        try:
            yield
        finally:
            action()


@contextmanager
def shielded() -> Iterator[None]:
    """A short step that Ctrl-C lets finish."""
    done = threading.Event()
    try:
        with finishing(done.wait), _listed(_shielded, threading.current_thread()):
            yield
    finally:
        done.set()
        if _stopping.is_set() and threading.current_thread() is threading.main_thread():
            _halt()


@contextmanager
def _listed[T](items: list[T], item: T) -> Iterator[None]:
    items.append(item)
    try:
        yield
    finally:
        items.remove(item)


def _halt() -> None:
    """Keep the main thread from starting more work, or from reporting the errors that tidying up causes."""
    _stopping.set()
    while threading.main_thread() not in _shielded:
        time.sleep(1)


def _watch(reader: socket.socket) -> None:
    while signal.SIGINT not in reader.recv(16):
        pass
    _run(_finishing, _FINISH_SECONDS)
    _run(_tidying, _TIDY_SECONDS)
    os._exit(EXIT_CODE)


def _run(actions: Iterable[Action], seconds: float) -> None:
    """Newest first, and on another thread, since one may wait for a lock that the halted main thread holds."""

    def run_all() -> None:
        for action in reversed(list(actions)):
            with suppress(Exception):
                action()

    thread = threading.Thread(target=run_all, daemon=True)
    thread.start()
    thread.join(seconds)
