"""Which words, or classes of words, stand side by side somewhere. Each pair is kept once, under its larger id."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, Sentences
from morphindex.store.database import Lists
lazy from morphindex.store.counting import grouped, mark_known, once_each


class Pairs(NamedTuple):
    """Each of the `owners` stands beside the ids of its list, none of which is larger."""

    owners: Array
    others: Lists


def side_by_side(text: Sentences, size: int) -> Sentences:
    """For each word, the words beside it that have no larger id."""
    larger, smaller = (pick(text.tokens[:-1], text.tokens[1:]) for pick in (np.maximum, np.minimum))
    larger[text.bounds[1:-1] - 1] = size  # a sentence's last word, and the next one's first
    near, bounds = grouped(larger, smaller, size + 1)
    return once_each(Sentences(near, bounds[:-1]), size, in_place=True)


def classes_side_by_side(pairs: list[Pairs], classes: Array) -> Sentences:
    nothing = np.empty(0, np.int32)
    first = np.concatenate([nothing, *(np.repeat(classes[owners], np.diff(lists.bounds)) for owners, lists in pairs)])
    second = np.concatenate([nothing, *(classes.take(lists.values) for _, lists in pairs)])
    near = grouped(np.maximum(first, second), np.minimum(first, second), len(classes))
    return once_each(near, len(classes), in_place=True)


def new_pairs(near: Sentences, earlier: Iterable[Pairs]) -> Pairs:
    known, seats = np.zeros(len(near.tokens), bool), np.zeros(len(near.bounds), np.int32)
    for owners, others in earlier:
        mark_known(*near, owners, *others, seats, known)
    ids, bounds = near
    if known.any():
        kept = np.flatnonzero(~known)
        ids, bounds = ids[kept], np.searchsorted(kept, bounds)
    owners = np.flatnonzero(np.diff(bounds)).astype(np.int32)
    return Pairs(owners, Lists(ids, np.append(bounds[owners], bounds[-1])))
