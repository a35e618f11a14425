"""Counts as the measures read them, under any conflation and window."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import Protocol

import numpy as np

from morphindex.runtime.arrays import (
    TYPICAL_SENTENCE,
    Array,
    Row,
    Rows,
    Sentences,
    blocks,
    distinct,
    marks,
    owners_of,
    ranges,
    summed,
)
from morphindex.runtime.workers import start_workers
from morphindex.store.adjacency import Pairs
from morphindex.store.database import FORMS
from morphindex.store.postings import Postings, piece_tokens
from morphindex.store.recount import Recount, row_lengths
from morphindex.store.segments import COUNTED_SHARE, STORED_WINDOW, stored_pairs
from morphindex.store.stems import Conflation

_CACHED_ENTRIES, _CACHED_BYTES = 8_000_000, 200

# Work is weighed in the entries of rows that numpy counts in the same time. Loading the kernels costs this many, and
# a pass with them this much more for each token of the corpus.
KERNEL_ENTRIES, _PASS_COST = 10_000_000, 0.3
# Entries are summed this many at a time, if there is room.
_READ_ENTRIES, _ENTRY_BYTES = 32_000_000, 80
_PART_ENTRIES = 500_000
_FEW_WORDS = 2

# The places that are told apart. The outer two stand for any further ones too, and 0 is the word's own.
PLACES = np.arange(-STORED_WINDOW, STORED_WINDOW + 1)

# Entries to be summed: for each its row, its id, and its count.
_Entries = tuple[Array, Array, Array]


class Counts(Protocol):
    """Counts over ids, of words or of classes. Rows are asked for by sorted, distinct ids."""

    @property
    def read_entries(self) -> int:
        """About how many counts of scattered words are best asked for at once."""

    @property
    def frequency(self) -> Array: ...
    @property
    def sentences(self) -> Array: ...
    def cooccurrences(self, ids: Array) -> Iterator[Rows]: ...
    def contexts(self, ids: Array) -> Iterator[Rows]: ...
    def context_sets(self, ids: Array) -> Iterator[Rows]:
        """As `contexts`, for a caller that does not need the counts."""

    def places(self, ids: Array) -> Iterator[Rows]:
        """The contexts up to one place beyond the window, under the ids of `placed`."""

    def labels(self, ids: Array) -> list[str]: ...


class StoredCounts:
    """From stored rows and the words' own sentences, or by a pass over the corpus where that costs less.

    The conflations are those of whole stemmers. Of a subcorpus, the targets are word forms.
    """

    def __init__(self, postings: Postings, targets: Conflation, contexts: Conflation, window: int) -> None:
        self._postings, self._store = postings, postings.store
        self._targets, self._contexts, self._window = targets, contexts, window
        self._recount = Recount(postings, targets, contexts, window)
        self.read_entries = min(_READ_ENTRIES, self._store.room // _ENTRY_BYTES + 1)
        self._kept_pairs: list[Pairs] | None = None
        self._pass_cost = int(_PASS_COST * postings.frequency.sum())
        self._credit = KERNEL_ENTRIES + self._pass_cost

    @cached_property
    def frequency(self) -> Array:
        return self._targets.totals(self._postings.frequency)

    @cached_property
    def sentences(self) -> Array:
        sentences = self._targets.totals(self._postings.sentences)
        if self._targets.stemmer != FORMS:
            repeats = self._store.arrays("counts.repeats", stemmer=self._targets.stemmer)
            np.subtract.at(sentences, repeats["class_id"], repeats["n"])
        return sentences

    def cooccurrences(self, ids: Array) -> Iterator[Rows]:
        # Rows of words do not add up to that of their class, since two of them may share a sentence.
        return self._rows(ids, self.sentences[ids] * TYPICAL_SENTENCE, 0, self._targets.stemmer == FORMS)

    def contexts(self, ids: Array, by_place: bool = False) -> Iterator[Rows]:
        window = self._window + by_place
        costs = self.frequency[ids] * (min(2 * window, TYPICAL_SENTENCE) + 2)
        return self._rows(ids, costs, window, window <= STORED_WINDOW, by_place)

    def places(self, ids: Array) -> Iterator[Rows]:
        return self.contexts(ids, by_place=True)

    def context_sets(self, ids: Array) -> Iterator[Rows]:
        # The stored pairs must all be read, which pays for more than a few words.
        is_stored = self._postings.is_whole and self._window == 1 and self._contexts is self._targets
        if not is_stored or len(ids) <= _FEW_WORDS:
            return self.contexts(ids)
        lengths = row_lengths(self.frequency, ids, 1)
        return (self._sets(ids[block]) for block in blocks(lengths, self.read_entries))

    def labels(self, ids: Array) -> list[str]:
        return self._targets.labels(ids)

    def _rows(self, ids: Array, costs: Array, window: int, stored: bool, by_place: bool = False) -> Iterator[Rows]:
        """Window 0 stands for the sentence."""
        lengths = np.minimum(costs, self._targets.size // 8 + 1)
        if stored := stored and self._postings.is_whole:
            is_counted = self.sentences[ids] > self._postings.size * COUNTED_SHARE
            costs = np.where(is_counted, np.minimum(costs, lengths * self._postings.segments), costs)
        cost = int(costs.sum())
        self._credit -= cost
        is_dear = cost > _PART_ENTRIES if self._postings.has_text else self._credit < 0 and cost > self._pass_cost
        if is_dear or costs.max(initial=0) > self.read_entries:
            return self._recount.passes(ids, window, by_place)
        parts = (ids[block].astype(np.int32) for block in blocks(costs, self.read_entries))
        return (sum_entries(part, self._by_postings(part, window, stored, by_place)) for part in parts)

    def _by_postings(self, ids: Array, window: int, stored: bool, by_place: bool) -> list[_Entries]:
        words = ids if self._targets.stemmer == FORMS else self._targets.members(ids)
        calls = (
            (part, marked, ids)
            for held, text in self._postings.sentences_of(words, uncounted=stored)
            for marked in [marks(held, self._targets.size)]
            for part in text.parts(_PART_ENTRIES)
        )
        with start_workers() as workers:
            found = list(
                chain.from_iterable(
                    workers.map(partial(self._near, window, by_place) if window else self._together, calls)
                )
            )
        return [*found, self._stored(ids, words, window, by_place)] if stored else found

    def _stored(self, ids: Array, words: Array, window: int, by_place: bool) -> _Entries:
        owners, places, others, counts = self._postings.stored_counts(words, window)
        rows = np.searchsorted(ids, self._targets.of(owners)).astype(np.int32)
        near = self._contexts.of(others.tokens) if window else others.tokens
        if by_place:
            near = placed(near, np.repeat(places, others.lengths), self._targets.size)
        return np.repeat(rows, others.lengths), near, counts

    def _together(self, text: Sentences, held: Array, ids: Array) -> list[_Entries]:
        """The classes that share a sentence with the words that `held` marks."""
        text = text.select(text.holding(held))
        each = np.arange(len(text.bounds) - 1, dtype=np.int32)
        once = summed(each, np.repeat(each, text.lengths), self._targets.of(text.tokens))
        hits = np.flatnonzero(marks(self._targets.of(np.flatnonzero(held)), len(held)).take(once.ids))
        return around(Sentences(once.ids, once.bounds), hits, once.ids.take(hits), len(once.ids), ids)

    def _near(self, window: int, by_place: bool, text: Sentences, held: Array, ids: Array) -> list[_Entries]:
        hits, size = np.flatnonzero(held.take(text.tokens)), self._targets.size * by_place
        return around(text, hits, self._targets.of(text.tokens.take(hits)), window, ids, self._contexts.of, size)

    def _pairs(self) -> Iterator[Pairs]:
        """They are kept if the text would be."""
        assert self._targets.stemmer is not None
        if self._kept_pairs is None:
            pairs = stored_pairs(self._store, self._targets.stemmer, self._store.header.next_sentence)
            if self._postings.frequency.sum() > piece_tokens(self._store):
                return pairs
            self._kept_pairs = list(pairs)
        return iter(self._kept_pairs)

    def _sets(self, ids: Array) -> Rows:
        wanted, rows = marks(ids, self._targets.size), np.zeros(self._targets.size, np.int32)
        rows[ids] = np.arange(len(ids))

        def entries(owners: Array, others: Array, bounds: Array) -> tuple[Array, Array]:
            own, hits = np.flatnonzero(wanted.take(owners)), np.flatnonzero(wanted.take(others))
            sizes = (lengths := np.diff(bounds))[own]
            row = np.concatenate([np.repeat(rows[owners[own]], sizes), rows.take(others.take(hits))])
            return row, np.concatenate([others.take(ranges(bounds[own], sizes)), np.repeat(owners, lengths).take(hits)])

        with start_workers() as workers:
            found = workers.map(entries, ((owners, *others) for owners, others in self._pairs()))
            return summed(ids, *map(np.concatenate, zip(np.empty((2, 0), np.int32), *found, strict=True)))


def placed(contexts: Array, distances: Array, size: int) -> Array:
    """Ids for contexts at these distances from a word: a run of `size` for each of the `PLACES`."""
    return (distances.clip(-STORED_WINDOW, STORED_WINDOW) + STORED_WINDOW).astype(np.int32) * size + contexts


def around(
    text: Sentences,
    hits: Array,
    owners: Array,
    window: int,
    ids: Array,
    contexts: Callable[[Array], Array] = np.asarray,
    size: int = 0,
) -> list[_Entries]:
    """Count the tokens within a window of some places, for the owners of those places, which are among `ids`.

    `contexts` gives the ids to count the tokens under. With a `size`, those are `placed`.
    """
    held, rows, found = owners_of(hits, text.bounds), np.searchsorted(ids, owners).astype(np.int32), []
    starts = np.maximum(hits - window, text.bounds.take(held))
    sizes = np.minimum(hits + window, text.bounds.take(held + 1) - 1) - starts
    for block in blocks(sizes, _PART_ENTRIES):
        places, own = ranges(starts[block], sizes[block]), np.repeat(hits[block], sizes[block])
        places += places >= own
        near = contexts(text.tokens.take(places))
        near = placed(near, places - own, size) if size else near
        counted = summed(ids, np.repeat(rows[block], sizes[block]), near)
        found.append((np.repeat(np.arange(len(ids), dtype=np.int32), np.diff(counted.bounds)), *counted[2:]))
    return found


def sum_entries(ids: Array, found: list[_Entries]) -> Rows:
    return summed(ids, *map(np.concatenate, zip(np.empty((3, 0), np.int32), *found, strict=True)))


class RowCache:
    """Keeps the first rows that are read, since the measures of one pair need the same few."""

    def __init__(self, read: Callable[[Array], Iterator[Rows]], room: int) -> None:
        self._read = read
        self._rows: dict[int, Row] = {}
        self._room = min(_CACHED_ENTRIES, room // _CACHED_BYTES)

    def items(self, ids: Array) -> Iterator[tuple[int, Row]]:
        """Each distinct id with its row, in no order."""
        wanted = distinct(ids).tolist()
        missing = [word for word in wanted if word not in self._rows]
        yield from [(word, self._rows[word]) for word in wanted if word in self._rows]
        for rows in self._read(np.array(missing, np.int32)) if missing else ():
            self._room -= len(rows.ids)
            if self._room >= 0:
                self._rows.update(rows.items())
            yield from rows.items()


def alphabetical_order(labels: list[str]) -> Array:
    return np.array(sorted(range(len(labels)), key=labels.__getitem__), np.int64)
