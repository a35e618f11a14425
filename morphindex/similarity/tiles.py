"""Work on pairs of words, cut so that the rows which a part needs fit the memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from morphindex.runtime.arrays import Array, distinct
from morphindex.runtime.workers import Workers


def pair_tiles(a: Array, b: Array, entries: Callable[[Array], Array], most: int) -> Iterator[Array]:
    """The places of some pairs at a time, whose distinct ids have at most so many `entries`, or are a single pair."""
    ids = distinct(np.append(a, b))
    weights, left = entries(ids), [np.arange(len(a))]
    while left:
        places = left.pop()
        sides = [distinct(side[places]) for side in (a, b)]
        one, other = (weights[ids.searchsorted(own)].sum() * (len(own) > 1) for own in sides)
        if one + other <= most:
            yield places
        else:
            side, own = (a, sides[0]) if one >= other else (b, sides[1])
            lower = side[places] < own[len(own) // 2]
            left += [places[~lower], places[lower]]


def crossed[T](
    workers: Workers,
    task: Callable[..., T],
    columns: Sequence[Callable[[], Any]],
    rows: Iterable[Callable[[], tuple[Any, ...]]],
    merge: Callable[[T, T], T],
) -> Iterator[T]:
    """For each block of rows, the merged results of a task on it and each block of columns, which come one at a time.

    A block is the call that gives it. With more than one of columns, the rows are gone through again.
    """
    found: dict[int, T] = {}
    for number, block in enumerate(columns, 1):
        held = workers.share(block())
        for at, own in enumerate(workers.map(task, ((held, *row()) for row in rows))):
            found[at] = merge(found[at], own) if at in found else own
            if number == len(columns):
                yield found.pop(at)
        del held
