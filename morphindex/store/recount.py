"""Counts by passes over the text: for work on much of the vocabulary, and under classes that have no stored counts."""

from collections.abc import Callable, Iterator
from functools import cached_property, reduce
from typing import Any

import numpy as np

from morphindex.runtime.arrays import TYPICAL_SENTENCE, Array, Rows, Sentences, blocks, marks
from morphindex.runtime.workers import Workers, start_workers
from morphindex.store.postings import Postings
from morphindex.store.segments import STORED_WINDOW
from morphindex.store.stems import Conflation
lazy from morphindex.store.counting import RowCounter, histogram, once_each

_COUNTED_ENTRIES = 6_000_000
# The room for an entry of the rows that a pass gathers, which leaves over half of it to the text.
_ENTRY_BYTES = 18


class Recount:
    """A sentence with both *cat* and *cats* counts once for their class.

    A text of several pieces is read once for as many rows as the memory holds.
    """

    def __init__(self, postings: Postings, targets: Conflation, contexts: Conflation, window: int) -> None:
        self._postings, self._targets, self._contexts, self._window = postings, targets, contexts, window
        self._size = max(targets.size, contexts.size)
        self._counters: dict[tuple[int, bool], RowCounter] = {}

    @property
    def read_entries(self) -> int:
        return 2_000_000 if self._postings.text else self._postings.store.room // _ENTRY_BYTES

    @cached_property
    def frequency(self) -> Array:
        totals = self._targets.totals(self._postings.frequency)
        return np.pad(totals, (0, self._size - len(totals)))

    @cached_property
    def sentences(self) -> Array:
        if self._postings.text:
            return self._kept_counter(0, False).occurrences
        return self._postings.total(lambda text: histogram(self._once_each(text, None).tokens, self._size))

    def cooccurrences(self, ids: Array) -> Iterator[Rows]:
        return self._rows(ids, 0, False)

    def contexts(self, ids: Array) -> Iterator[Rows]:
        return self._rows(ids, self._window, False)

    context_sets = contexts

    def places(self, ids: Array) -> Iterator[Rows]:
        return self._rows(ids, self._window + 1, True)

    def labels(self, ids: Array) -> list[str]:
        return self._targets.labels(ids)

    def _rows(self, ids: Array, window: int, by_place: bool) -> Iterator[Rows]:
        if self._postings.text:
            return _in_blocks(self._kept_counter(window, by_place), ids)
        return self.passes(ids, window, by_place)

    def _kept_counter(self, window: int, by_place: bool) -> RowCounter:
        if (window, by_place) not in self._counters:
            self._counters[window, by_place] = self._counter(next(self._postings.pieces()), window, by_place, None)
        return self._counters[window, by_place]

    def passes(self, ids: Array, window: int, by_place: bool) -> Iterator[Rows]:
        """Rows from counters of just these classes, which are not kept. Window 0 stands for the sentence."""
        if text := self._postings.text:
            yield from _in_blocks(self._counter(text, window, by_place, marks(ids, self._size)), ids)
            return
        lengths = row_lengths(self.frequency, ids, window, by_place)
        for block in blocks(lengths, self.read_entries):
            parts = [ids[block][part] for part in blocks(lengths[block], _COUNTED_ENTRIES)]
            found = self._gathered(parts, window, by_place)
            while found:
                yield found.pop()

    def _gathered(self, parts: list[Array], window: int, by_place: bool) -> list[Rows]:
        """The rows of each part, last first."""
        wanted, found = marks(np.concatenate(parts), self._size), dict[int, Rows]()
        with start_workers() as workers:
            for text in self._postings.pieces():
                counter = self._counter(text, window, by_place, wanted)
                calls = ((part, found.pop(at, None)) for at, part in enumerate(parts))
                for at, rows in enumerate(workers.map(counter.rows, calls)):
                    found[at] = rows
                del counter, text
        return [found[at] for at in reversed(range(len(parts)))]

    def spread[T](self, cluster: Workers, ids: Array, work: Callable[..., T], *others: Any) -> Iterator[T]:
        """Have a cluster count blocks of `cooccurrences`, and `work` on each. Its workers keep the text."""
        pieces = []
        for text in self._postings.pieces():
            pieces.append(cluster.share(self._once_each(text, None)))
            pieces[-1].exception()  # waits until it is sent, so that the pieces do not pile up here
        tokens, room = self.frequency[ids], self._postings.store.room / _ENTRY_BYTES / 2
        loads = row_lengths(self.frequency, ids, 0) / room + tokens * (2 * cluster.count / max(tokens.sum(), 1))

        def counted(words: Array) -> Any:
            return reduce(lambda rows, text: cluster.submit(_added, text, self._size, words, rows), pieces, None)

        return cluster.map(work, ((counted(ids[block]), *others) for block in blocks(loads, 1)))

    def _once_each(self, text: Sentences, wanted: Array | None) -> Sentences:
        tokens = self._targets.of(text.tokens)
        return once_each(Sentences(tokens, text.bounds), self._size, tokens is not text.tokens, wanted)

    def _counter(self, text: Sentences, window: int, by_place: bool, wanted: Array | None) -> RowCounter:
        if not window:
            return RowCounter(self._once_each(text, wanted), self._size, None, wanted=wanted)
        contexts = None if self._contexts is self._targets else self._contexts.of(text.tokens)
        classes = Sentences(self._targets.of(text.tokens), text.bounds)
        return RowCounter(classes, self._size, window, contexts, wanted, STORED_WINDOW * by_place)


def _added(once: Sentences, size: int, words: Array, earlier: Rows | None) -> Rows:
    return RowCounter(once, size, None, wanted=marks(words, size)).rows(words, earlier)


def _in_blocks(counter: RowCounter, ids: Array) -> Iterator[Rows]:
    with start_workers() as workers:
        parts = blocks(counter.row_limits[ids], _COUNTED_ENTRIES)
        yield from workers.map(counter.rows, [(ids[part],) for part in parts])


def row_lengths(frequency: Array, ids: Array, window: int, by_place: bool = False) -> Array:
    """About how many entries rows would have, if all words stood at random. Real text gives fewer."""
    most = frequency[ids] * min(2 * window or TYPICAL_SENTENCE, TYPICAL_SENTENCE)
    if most.sum() < len(frequency):  # which is quicker than to work out a closer bound
        return most + 1
    orders = np.frexp(frequency)[1]
    words, tokens = np.bincount(orders), np.bincount(orders, frequency)
    draws = 2.0 ** np.arange(48)
    seen = -np.expm1(-draws[:, None] * tokens / np.maximum(words * tokens.sum(), 1)) @ words

    def among(each: int) -> Array:
        return np.interp(frequency[ids] * float(min(each, TYPICAL_SENTENCE)), draws, seen) + 1

    return 2 * (among(1) + among(window - 1)) if by_place else among(2 * window or TYPICAL_SENTENCE)
