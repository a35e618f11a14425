"""Copies: sentences with the same words, in the same order, as an earlier one. They are known by 64-bit digests."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, Sentences, marks
from morphindex.store.connection import Store
from morphindex.store.database import lists_from, numbers_from
lazy from morphindex.store.counting import run_digests


class Firsts(NamedTuple):
    """The distinct digests of a text's sentences, in order, and the first sentence that has each."""

    digests: Array
    places: Array


def firsts_in(text: Sentences) -> Firsts:
    digests = run_digests(text.tokens, text.bounds[:-1], text.bounds[1:])
    order = np.argsort(digests)
    ordered = digests.take(order)
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1])[: len(order)])
    return Firsts(ordered.take(starts), np.minimum.reduceat(order, starts))


def copies_among(pieces: Callable[[], Iterable[Sentences]], suspects: Array) -> Array:
    """Mark the sentences of a text that repeat an earlier one of it. Only those that `suspects` marks can."""

    def digests() -> Iterator[tuple[Array, Array]]:
        done = 0
        for tokens, bounds in pieces():
            yield np.arange(done, done := done + len(bounds) - 1), run_digests(tokens, bounds[:-1], bounds[1:])

    copies = np.zeros(len(suspects), bool)
    if suspects.any():
        repeated = np.unique(np.concatenate([own[suspects[places]] for places, own in digests()]))
        firsts = np.full(len(repeated), len(suspects))
        for places, own in digests():
            found = repeated.searchsorted(own).clip(max=len(repeated) - 1)
            places, found = places[alike := repeated[found] == own], found[alike]
            np.minimum.at(firsts, found, places)
            copies[places] = places > firsts[found]
    return copies


def find_copies(store: Store, segment: int, firsts: Firsts, sentences: int) -> Array:
    """Mark the sentences of a segment that repeat one of its own, or one of an earlier segment."""
    known = numbers_from(store.arrow("counts.known_digests", id=segment, batch={"digest": firsts.digests})["digest"])
    return ~marks(np.delete(firsts.places, np.searchsorted(firsts.digests, known)), sentences)


def read_copies(store: Store, first: int, stop: int) -> Array:
    """The ids of the copies in the segments of a range."""
    stored = store.arrow("counts.copies", id=first, stop=stop)
    ids, bounds = lists_from(stored["sentences"])
    return np.repeat(numbers_from(stored["segment"]), np.diff(bounds)) + ids
