"""Answers committed on a second thread, so that neither a slow request nor Ctrl-C holds back those in hand."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Condition
from time import monotonic, sleep

from morphindex import interrupt
from morphindex.errors import IndexInUseError
from morphindex.harvesters.base import Answers

# Between commits the index is left alone for three times as long as the last one took, within these seconds.
MIN_PAUSE, MAX_PAUSE = 1.0, 15.0
# How long a commit waits for another process to let go of the index.
PATIENCE = 600.0
# After a full batch only long enough for a waiting reader, which looks every 20 ms.
_BREATH = 0.05


class Batcher:
    def __init__(self, commit: Callable[[Answers], None], full: int) -> None:
        """`full` is the weight at which a batch is committed at once."""
        self._commit, self._full = commit, full
        self._held: list[Answers] = []
        self._weight = 0
        self._changed = Condition()
        self._over = self._hurried = False

    def run(self, answers: Iterable[Answers]) -> None:
        """Commit all the answers, even if an error or Ctrl-C ends them early."""

        def hurry() -> None:
            self._hurried = True
            self._finish()

        with ThreadPoolExecutor(1) as pool, ExitStack() as stack:
            writing = pool.submit(self._write)
            stack.enter_context(interrupt.finishing(writing.result))
            stack.enter_context(interrupt.finishing(hurry))
            writing.add_done_callback(lambda _: self._finish())
            try:
                for part in answers:
                    with self._changed:
                        self._changed.wait_for(lambda: self._over or self._weight < self._full)
                        if self._over:
                            break
                        self._held.append(part)
                        self._weight += part.weight
                        self._changed.notify_all()
                self._finish()
                writing.result()
            finally:
                hurry()

    def _finish(self) -> None:
        with self._changed:
            self._over = True
            self._changed.notify_all()

    def _write(self) -> None:
        pause = 0.0
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._over or self._weight >= self._full, pause)
                self._changed.wait_for(lambda: self._over or self._held)
                batch, self._held, self._weight = self._held, [], 0
                self._changed.notify_all()
            if not batch:
                return
            sleep(_BREATH if pause else 0)
            started = monotonic()
            self._commit_patiently(Answers.join(batch), started + PATIENCE)
            pause = min(max(3 * (monotonic() - started), MIN_PAUSE), MAX_PAUSE)

    def _commit_patiently(self, batch: Answers, deadline: float) -> None:
        while True:
            try:
                return self._commit(batch)
            except IndexInUseError:
                if self._hurried or monotonic() > deadline:
                    raise
                sleep(_BREATH)
