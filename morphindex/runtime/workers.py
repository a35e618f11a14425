"""What a run may use: this machine's threads or a Dask cluster."""

import os
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any

from morphindex.errors import ServiceError, require

# Each thread holds a block of rows, and one writer cannot take them from more.
_MAX_THREADS = 8


class Workers:
    """Threads. The kernels release the GIL, so they run side by side."""

    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.count = min(cores, _MAX_THREADS)
        self._pool = ThreadPoolExecutor(self.count)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Start a call and return its future. An argument may be a future that this method returned."""
        return self._pool.submit(lambda: function(*map(_resolved, arguments)))

    def share(self, value: Any) -> Any:
        """An argument for many calls, which a cluster is sent only once."""
        return value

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
        with warnings.catch_warnings():  # scattered data would be lost with its worker
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(function, *arguments, pure=False)

    def share(self, value: Any) -> Any:
        return self.submit(_resolved, value)

    def close(self) -> None:
        self._client.close()


@contextmanager
def start_workers(cluster: str | None = None) -> Iterator[Workers]:
    workers = Cluster(cluster) if cluster else Workers()
    try:
        yield workers
    finally:
        workers.close()
