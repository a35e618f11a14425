"""A process that answers calls on one index, and ends if another process is kept from writing to it."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from morphindex.errors import MorphindexError
from morphindex.files.writing import scratch_folder
from morphindex.index import Index
from morphindex.results import Exported, Table
from morphindex.runtime import interrupt
from morphindex.store import locks
from morphindex.web.views import Call

# A call may go on for this many seconds while a writer waits.
_GRACE, _POLL = 0.4, 0.05


def answer(index: Index, call: Call) -> Any:
    """What the method returns or raises."""
    method, arguments, options = call
    try:
        found = _exported(index, options) if method == "export" else getattr(index, method)(*arguments, **options)
    except MorphindexError as error:
        return error
    # The type of a row with a user's fields is made on the spot, and cannot be pickled.
    return replace(found, rows=tuple(map(tuple, found))) if isinstance(found, Table) else found


def _exported(index: Index, options: dict[str, Any]) -> tuple[Exported, str]:
    """With the text to download."""
    if "out" not in options:
        return (done := index.export(**options)), f"{done.configuration}\n"
    with scratch_folder() as folder:
        out = folder / options["out"]
        return index.export(**options | {"out": out}), out.read_text(encoding="utf-8")


def _listen(calls: SimpleQueue[Call]) -> None:
    """The pipe closes when the server ends, in whatever way."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        signal.raise_signal(signal.SIGINT)
        threading.Event().wait()


def _give_way(path: Path, busy: threading.Event) -> None:
    waited = 0.0
    while waited < _GRACE:
        busy.wait()
        time.sleep(_POLL)
        waited = waited + _POLL if busy.is_set() and locks.is_wanted(path) else 0
    signal.raise_signal(signal.SIGINT)


def main(path: str, memory_limit: str, niceness: str) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # the server may have been told to ignore it
    interrupt.install()
    gc.set_threshold(500_000)  # as on the command line
    if hasattr(os, "nice"):
        os.nice(int(niceness))
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    index, calls, busy = Index(path), SimpleQueue[Call](), threading.Event()
    threading.Thread(target=_listen, args=(calls,), daemon=True).start()
    threading.Thread(target=_give_way, args=(index.path, busy), daemon=True).start()
    while True:
        call = calls.get()
        busy.set()
        found = pickle.dumps(answer(index, call._replace(options=call.options | {"memory_limit": memory_limit})))
        busy.clear()
        pickle.dump(found, answers)
        answers.flush()
        gc.collect()  # an open corpus and its arrays refer to each other
        gc.freeze()


if __name__ == "__main__":
    main(*sys.argv[1:])
