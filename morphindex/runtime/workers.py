"""What a run may use: this machine's threads or a Dask cluster, and its share of memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

from morphindex.errors import OptionError, ServiceError, require
from morphindex.settings import Default, bytes_in

# Each thread holds a block of rows, and one writer cannot take them from more.
_MAX_THREADS = 8

_SMALLEST = 750 * 10**6
# The interpreter, the libraries, and the blocks of rows on their way to DuckDB.
_FIXED = 450 * 10**6


class Workers:
    """Threads. The kernels release the GIL, so they run side by side."""

    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.count = min(cores, _MAX_THREADS)
        self._pool = ThreadPoolExecutor(self.count)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Start a call and return its future. An argument may be a future that this method returned."""
        return self._pool.submit(lambda: function(*map(_resolved, arguments)))

    def map[T](self, function: Callable[..., T], calls: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        """Results in order. Work starts at once, and stays only a few calls ahead of the reader."""
        futures = (self.submit(function, *arguments) for arguments in calls)
        ahead = deque(islice(futures, self.count + 1))

        def results() -> Iterator[T]:
            while ahead:
                ahead.extend(islice(futures, 1))
                yield ahead.popleft().result()

        return results()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _resolved(argument: Any) -> Any:
    return argument.result() if hasattr(argument, "add_done_callback") else argument


class Cluster(Workers):
    """Dask workers. The scheduler keeps each call's arguments, so it can redo the work of a lost worker."""

    def __init__(self, address: str) -> None:
        distributed = require("distributed", "cluster")
        try:
            self._client = distributed.Client(address, timeout=10, set_as_default=False)
            self._client.wait_for_workers(1, timeout=60)
        except (OSError, ValueError) as error:
            raise ServiceError(f"No Dask scheduler with workers answers at {address}: {error}") from error
        self.count = sum(self._client.nthreads().values())

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._client.submit(function, *arguments, pure=False)

    def close(self) -> None:
        self._client.close()


@contextmanager
def start_workers(cluster: str | None = None) -> Iterator[Workers]:
    workers = Cluster(cluster) if cluster else Workers()
    try:
        yield workers
    finally:
        workers.close()


class Budget(NamedTuple):
    """How a memory limit is shared between DuckDB and the batch in hand."""

    limit: int

    @classmethod
    def of(cls, limit: str = Default.memory_limit) -> Budget:
        if (size := bytes_in(limit)) < _SMALLEST:
            raise OptionError(f"--memory-limit is '{limit}'. Give 750MB or more, such as 2GB.")
        return cls(size)

    @property
    def database(self) -> int:
        return max(self.limit // 5, 200 * 10**6)

    @property
    def query(self) -> int:
        """For a user's own SQL. DuckDB's limit leaves out some of what it allocates."""
        return (self.limit - _FIXED // 2) * 3 // 4

    @property
    def batch_bytes(self) -> int:
        """Text to take in at once. Byte offsets within a batch are 32-bit, hence the cap."""
        return min((self.limit - _FIXED - self.database) // 9, 10**9)

    @property
    def merge_tokens(self) -> int:
        """The largest segment that an ingest merges, which bounds the wait that one commit can cause."""
        return self.batch_bytes // 6

    @property
    def compact_tokens(self) -> int:
        return min((self.limit - _FIXED - self.database) // 30, 2 * 10**9)
