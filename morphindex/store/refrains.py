"""Refrains: runs of words that many sentences begin or end with, such as a footer after a missing full stop."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import (
    Array,
    Rows,
    Sentences,
    bounds_of,
    marks,
    owners_of,
    ranges,
    summed,
)
from morphindex.store.counts import PLACES, Counts, around, sum_entries
from morphindex.store.edges import REFRAIN_WORDS
from morphindex.store.recount import row_lengths


class Marked(NamedTuple):
    """Some tokens of a text."""

    text: Sentences
    chosen: Array  # for each token

    def reversed(self) -> Marked:
        tokens, bounds = self.text
        return Marked(Sentences(tokens[::-1], len(tokens) - bounds[::-1]), self.chosen[::-1])

    def only(self, wanted: Callable[[Array], Array]) -> Marked:
        return Marked(self.text, self.chosen & wanted(self.text.tokens))


class Refrains(NamedTuple):
    repeated: Marked  # the tokens that lie in a refrain
    once: Marked  # each of those once, among the words that all of its sentences share

    @classmethod
    def of(cls, text: Sentences, least: int) -> Refrains:
        """Those that are in at least so many of these distinct sentences."""
        first = _openings(text, least)
        backwards = Marked(text, first.repeated.chosen).reversed().text
        repeated, once = (own.reversed() for own in _openings(backwards, least))
        return cls(
            Marked(text, first.repeated.chosen | repeated.chosen),
            Marked(Sentences.join([first.once.text, once.text]), np.append(first.once.chosen, once.chosen)),
        )

    def only(self, word: int) -> Refrains:
        return Refrains(*(own.only(partial(np.equal, word)) for own in self))


def _openings(text: Sentences, least: int) -> Refrains:
    """The sentences are parted by one more word at a time, for as long as a group is large enough."""
    (tokens, bounds), sharers = text, np.zeros(len(text.tokens), np.int32)
    leads, places, stops = np.zeros(len(tokens), bool), bounds[:-1], bounds[1:]
    groups, length = np.zeros(len(places), np.int64), 1
    while (longer := places < stops).any():
        places, stops = places[longer], stops[longer]
        keys = groups[longer] << 32 | tokens.take(places)
        order = np.argsort(keys, kind="stable")
        firsts = np.flatnonzero(np.diff(keys.take(order), prepend=-1))
        sizes = np.diff(firsts, append=len(keys))
        order, sizes = order[np.repeat(sizes >= least, sizes)], sizes[sizes >= least]
        places, stops, groups = places.take(order), stops.take(order), np.repeat(np.arange(len(sizes)), sizes)
        if length >= REFRAIN_WORDS:
            back = np.arange(REFRAIN_WORDS if length == REFRAIN_WORDS else 1)[:, None]
            sharers[places - back] = sizes.take(groups)
            leads[places.take(bounds_of(sizes)[:-1])] = True
        places, length = places + 1, length + 1
    # A group's words end where it loses a sentence. Until then, the same sentence leads it.
    ends = np.flatnonzero(leads) + 1
    held = owners_of(ends - 1, bounds)
    last = (ends == bounds[held + 1]) | (sharers.take(ends, mode="clip") != sharers[ends - 1])
    starts, ends = bounds[held[last]], ends[last]
    places = ranges(starts, ends - starts)
    own = sharers.take(places) == sharers[ends - 1].repeat(ends - starts)
    return Refrains(Marked(text, sharers > 0), Marked(Sentences(tokens.take(places), bounds_of(ends - starts)), own))


class WithoutRepeats:
    """Counts in which a word of a refrain occurs once for all of its sentences. Rows may hold counts of 0.

    It stays a context of the other words in each, since what varies beside a fixed run is good evidence.
    """

    def __init__(self, counts: Counts, found: Sequence[Refrains], window: int, contexts: Array) -> None:
        """`contexts` gives each id's word in a place, which for a phrase is its first."""
        self._counts, self._reach, self._contexts = counts, window + 1, contexts
        self.labels, self.as_contexts = counts.labels, counts.frequency
        self._signed = [part for repeated, once in found for part in ((repeated, -1), (once, 1))]
        self.frequency, self._width = counts.frequency.copy(), len(PLACES) * len(contexts)
        for (text, chosen), sign in self._signed:
            np.add.at(self.frequency, text.tokens[chosen], sign)

    @property
    def read_entries(self) -> int:
        return self._counts.read_entries

    def entries(self, ids: Array, with_sentences: bool) -> Array:
        """About how many each word's row of `places` has, and if asked its `cooccurrences` too."""
        near = row_lengths(self.as_contexts, ids, self._reach, by_place=True)
        return near + row_lengths(self.as_contexts, ids, 0) if with_sentences else near

    def cooccurrences(self, ids: Array) -> Iterator[Rows]:
        return self._corrected(self._counts.cooccurrences(ids), ids, self._together)

    def places(self, ids: Array) -> Iterator[Rows]:
        return self._corrected(self._counts.places(ids), ids, self._near)

    def _corrected(
        self, blocks: Iterator[Rows], ids: Array, count: Callable[[Marked, int, Array], Rows]
    ) -> Iterator[Rows]:
        ids = ids[self.frequency[ids] < self.as_contexts[ids]].astype(np.int32)
        wanted, spread = marks(ids, len(self.frequency)), np.zeros(self._width, np.int32)
        changes = [(dict(count(own.only(wanted.take), sign, ids).items()), sign) for own, sign in self._signed]
        for rows in blocks:
            for word, (others, values) in rows.items():
                if wanted[word]:
                    for changed, sign in changes:
                        spread[changed[word].ids] += sign * changed[word].values
                    values[:] = values + spread.take(others)
                    spread[others] = 0
            yield rows

    def _together(self, marked: Marked, sign: int, ids: Array) -> Rows:
        """A word loses a sentence only if it stands nowhere in it but in refrains."""
        text, chosen = marked
        held = marks(owners_of(np.flatnonzero(chosen), text.bounds), len(text.bounds) - 1)
        text, chosen = text.select(held), chosen[held.repeat(text.lengths)]
        each = np.arange(len(text.lengths), dtype=np.int32)
        once = summed(each, each.repeat(text.lengths), text.tokens, ~chosen if sign < 0 else chosen)
        hits = np.flatnonzero(once.values == 0 if sign < 0 else once.values)
        return sum_entries(ids, around(Sentences(once.ids, once.bounds), hits, once.ids.take(hits), len(once.ids), ids))

    def _near(self, marked: Marked, _: int, ids: Array) -> Rows:
        text, hits, size = marked.text, np.flatnonzero(marked.chosen), int(self._contexts.max(initial=0)) + 1
        return sum_entries(ids, around(text, hits, text.tokens.take(hits), self._reach, ids, self._contexts.take, size))
