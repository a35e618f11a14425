"""The calls that pages have asked for: under way, or kept for as long as they hold."""

import pickle
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from morphindex.errors import MorphindexError, StoreError, explaining_paths
from morphindex.files.overrides import overrides_path
from morphindex.morphology.stemming import is_learned
from morphindex.store.database import Header
from morphindex.store.index_file import IndexFile
from morphindex.web.lanes import Lane
from morphindex.web.views import COMPARING, COUNTING, LEARNING, QUICK, VIEWS, Call, View

_KEPT_BYTES, _KEPT_JOBS = 16_000_000, 300
# An open page asks again about once a second. A call that nobody has asked for in this many seconds is not started.
_ABANDONED = 3.0
# Some file systems count a file's time in steps of this many seconds.
_TICK = 2.0

type Key = tuple[object, ...]


class Edition(NamedTuple):
    """The state of an index and of its overrides, by which answers are kept."""

    inode: int
    written: int
    overrides: int
    header: Header
    learned: bool


@dataclass
class Job:
    lane: str
    overrides: int
    asked: float = field(default_factory=time.monotonic)
    seconds: float = 0.0
    future: Future[bytes | None] = field(init=False)

    def wait(self, seconds: float) -> bool:
        """Whether it is done by then."""
        deadline = time.monotonic() + seconds
        while True:
            self.asked = time.monotonic()
            if wait([self.future], min(max(deadline - self.asked, 0), 1)).done:
                return not self.was_dropped
            if time.monotonic() >= deadline:
                return False

    @property
    def was_dropped(self) -> bool:
        return self.future.done() and not self.future.exception() and self.future.result() is None

    @property
    def size(self) -> int:
        return 0 if self.was_dropped or self.future.exception() else len(self.future.result() or b"")


def _key(view: View, call: Call, edition: Edition) -> Key:
    """A call, with all that its answer depends on."""
    learns = view.learns_for(call)
    # To store what it has learned, a call writes to the index. That must not outdate its own answer.
    written = None if view.lasting or (learns and "where" not in call.options) else edition.written
    overrides = edition.overrides if learns and not view.lasting else None
    return view.lasting, repr(call), edition.inode, edition.header, written, overrides


def _lane(view: View, call: Call, edition: Edition) -> str:
    in_part = "where" in call.options
    if view.learns_for(call) and (in_part or not edition.learned):
        return LEARNING
    return COMPARING if in_part and view is VIEWS["corpus"] else view.lane  # which counts a temporary index


class AnswerCache:
    def __init__(self, file: IndexFile) -> None:
        self.file = file
        self._lanes = {
            QUICK: Lane(file, 2, 0),
            COUNTING: Lane(file, 1, 5),
            COMPARING: Lane(file, 1, 10),
            LEARNING: Lane(file, 1, 10, learns=True),
        }
        self._jobs: dict[Key, Job] = {}
        self._lock = threading.Lock()
        self._settled: Edition | None = None

    def edition(self) -> Edition:
        """The index is opened only if it, or the overrides, may have changed."""
        overrides, stamp, age = b"", (0, 0), 0.0
        with suppress(OSError):
            overrides = overrides_path(self.file.path).read_bytes()
        with explaining_paths(), suppress(FileNotFoundError):
            state = self.file.path.stat()
            stamp, age = (state.st_ino, state.st_mtime_ns), abs(time.time() - state.st_mtime)
        if (settled := self._settled) and settled[:3] == (*stamp, hash(overrides)):
            return settled
        with self.file.open() as store:
            edition = Edition(*stamp, hash(overrides), store.header, is_learned(store))
        self._settled = edition if age > _TICK else None
        return edition

    def job(self, view: View, call: Call, edition: Edition) -> Job:
        """The one that has the answer or is at work on it, or else a new one."""
        key, lane = _key(view, call, edition), _lane(view, call, edition)
        with self._lock:
            if not (job := self._jobs.get(key)) or job.was_dropped:
                self._make_room()
                job = Job(lane, edition.overrides)
                job.future = self._lanes[lane].submit(partial(self._work, job, view, call, key))
                self._jobs[key] = job
            job.asked = time.monotonic()
            return job

    def result(self, job: Job) -> Any:
        """Of one that is done. An error that may pass is told once, and the call then runs again."""
        try:
            if isinstance(found := pickle.loads(job.future.result() or b""), MorphindexError):
                raise found
        except StoreError:
            with self._lock:
                self._jobs = {key: other for key, other in self._jobs.items() if other is not job}
            raise
        return found

    def forget_lasting(self) -> None:
        with self._lock:
            self._jobs = {key: job for key, job in self._jobs.items() if not key[0]}

    def _work(self, job: Job, view: View, call: Call, key: Key) -> bytes | None:
        """None drops the job. A page that still wants the answer asks again, for the index as it is by then."""
        (lane := self._lanes[job.lane]).wait_for_writers()
        if (start := time.monotonic()) > job.asked + _ABANDONED or _key(view, call, self.edition()) != key:
            return None
        found = lane.run(call)
        job.seconds = time.monotonic() - start
        return found

    def _make_room(self) -> None:
        """First go the answers that are large, long unused, and quickly made again."""
        now = time.monotonic()
        idle = [(key, job) for key, job in self._jobs.items() if job.future.done() and now > job.asked + _ABANDONED]
        idle.sort(key=lambda entry: (entry[1].size + 10_000) * (now - entry[1].asked) / (entry[1].seconds + 0.01) ** 2)
        total = 0
        for place, (key, job) in enumerate(idle):
            if place >= _KEPT_JOBS or total + job.size > _KEPT_BYTES:
                del self._jobs[key]
            else:
                total += job.size

    def close(self) -> None:
        for lane in self._lanes.values():
            lane.close()
