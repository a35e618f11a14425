"""Counts: as segments store them, and as the measures read them under any conflation or window."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, Protocol

import numpy as np

from morphindex.runtime.arrays import (
    TYPICAL_SENTENCE,
    Array,
    Row,
    Rows,
    Sentences,
    blocks,
    distinct,
    frequencies,
    summed,
)
from morphindex.runtime.workers import Workers, start_workers
from morphindex.store.connection import Store
from morphindex.store.database import Blobs, Column, blobs_from, lists_from, numbers_from, unpack
from morphindex.store.stems import Conflation
lazy from morphindex.store.counting import RowCounter

_COUNTED_ENTRIES = 6_000_000
_CACHED_ENTRIES = 8_000_000

_READ_ENTRIES = 12_000_000
_PART_BYTES = 300_000

# This many segments of like size become one, so each token is recounted about log4(size) times.
FAN_IN = 4
_PACKED_ENTRIES = 4_000_000


class Counts(Protocol):
    """Counts over ids, of words or of classes. Rows are asked for by sorted, distinct ids."""

    read_entries: int  # about how many counts of scattered words are best asked for at once

    @property
    def frequency(self) -> Array: ...
    @property
    def sentences(self) -> Array: ...
    def cooccurrences(self, ids: Array) -> Iterator[Rows]: ...
    def contexts(self, ids: Array) -> Iterator[Rows]: ...
    def labels(self, ids: Array) -> list[str]: ...


class Recount:
    """Class counts, from the sentences: one with both *cat* and *cats* counts once for their class."""

    read_entries = 2_000_000

    def __init__(self, text: Sentences, targets: Conflation, contexts: Conflation, window: int) -> None:
        self._text, self._targets, self._contexts, self._window = text, targets, contexts, window
        self._size = max(len(targets.labels), len(contexts.labels))

    @cached_property
    def _classes(self) -> Sentences:
        return Sentences(self._targets.classes[self._text.tokens], self._text.bounds)

    @cached_property
    def _by_sentence(self) -> RowCounter:
        return RowCounter(self._classes, self._size, None)

    @cached_property
    def _by_window(self) -> RowCounter:
        contexts = None if self._contexts is self._targets else self._contexts.classes[self._text.tokens]
        return RowCounter(self._classes, self._size, self._window, contexts)

    @cached_property
    def frequency(self) -> Array:
        return frequencies(self._classes.tokens, self._size)

    @property
    def sentences(self) -> Array:
        return self._by_sentence.occurrences

    def cooccurrences(self, ids: Array) -> Iterator[Rows]:
        return _in_blocks(self._by_sentence, ids)

    def contexts(self, ids: Array) -> Iterator[Rows]:
        return _in_blocks(self._by_window, ids)

    def labels(self, ids: Array) -> list[str]:
        return [self._targets.labels[at] for at in ids.tolist()]


def _in_blocks(counter: RowCounter, ids: Array) -> Iterator[Rows]:
    return (counter.rows(ids[block]) for block in blocks(counter.row_limits[ids], _COUNTED_ENTRIES))


class RowCache:
    """Keeps the first rows that are read, since the measures of one pair need the same few."""

    def __init__(self, read: Callable[[Array], Iterator[Rows]]) -> None:
        self._read = read
        self._rows: dict[int, Row] = {}
        self._room = _CACHED_ENTRIES

    def items(self, ids: Array) -> Iterator[tuple[int, Row]]:
        """Each distinct id with its row, in no order."""
        wanted = distinct(ids).tolist()
        missing = [word for word in wanted if word not in self._rows]
        yield from [(word, self._rows[word]) for word in wanted if word in self._rows]
        for rows in self._read(np.array(missing, np.int32)):
            self._room -= len(rows.ids)
            if self._room >= 0:
                self._rows.update(rows.items())
            yield from rows.items()


class StoredCounts:
    """Word forms at window 1. Reading a row costs its length, whatever the size of the corpus."""

    read_entries = 16_000_000

    def __init__(self, store: Store) -> None:
        self._store = store
        size = store.header.next_word
        totals = store.arrays("words.counts")
        self.frequency, self.sentences = np.zeros((2, size), np.int64)
        np.add.at(self.frequency, totals["word_id"], totals["frequency"])
        np.add.at(self.sentences, totals["word_id"], totals["sentences"])
        self._longest_row = len(totals["word_id"])

    def cooccurrences(self, ids: Array) -> Iterator[Rows]:
        return self._rows("_pairs", ids, self.sentences[ids] * TYPICAL_SENTENCE)

    def contexts(self, ids: Array) -> Iterator[Rows]:
        return self._rows("_contexts", ids, self.frequency[ids])

    def labels(self, ids: Array) -> list[str]:
        stored = self._store.arrays("words.labels", wanted={"id": ids.astype(np.int32)})
        return stored["word"][np.searchsorted(stored["id"], ids)].tolist()

    def _rows(self, table: str, ids: Array, lengths: Array) -> Iterator[Rows]:
        ids = ids.astype(np.int32)
        parts = (
            self._parts(table, ids[block]) for block in blocks(np.minimum(lengths, self._longest_row), _READ_ENTRIES)
        )
        with start_workers() as workers:
            yield from workers.map(_decoded, chain.from_iterable(parts))

    def _parts(self, table: str, ids: Array) -> Iterator[tuple[Any, ...]]:
        """Read the words' lists, and deal them out in parts that stay within the cache."""
        stored = self._store.arrow("counts.rows", counts=table, wanted={"id": ids})
        words, segments, n, widths = (numbers_from(stored[name]) for name in ("word_id", "segment", "n", "width"))
        blobs, row = blobs_from(stored["others"]), np.searchsorted(ids, words)
        order, scattered = np.argsort(row, kind="stable"), bool((segments != segments[:1]).any())
        bounds = np.searchsorted(row[order], np.arange(len(ids) + 1))
        for part in blocks(np.bincount(row, np.diff(blobs.bounds), len(ids)), _PART_BYTES):
            lists = order[bounds[part.start] : bounds[part.stop]]
            yield ids[part], row[lists] - part.start, n[lists], blobs, lists, widths[lists], scattered


def _decoded(words: Array, row: Array, n: Array, blobs: Blobs, lists: Array, widths: Array, scattered: bool) -> Rows:
    others, bounds = unpack(blobs, lists, widths)
    counts = np.repeat(n, np.diff(bounds))
    if scattered:  # over several segments
        return summed(words, np.repeat(row, np.diff(bounds)), others, counts)
    return Rows(words, bounds[np.searchsorted(row, np.arange(len(words) + 1))], others, counts)


class Segment(NamedTuple):
    """The counts of a run of sentences. They are only ever made by counting those sentences."""

    id: int  # the first sentence id
    stop: int
    tokens: int


def list_segments(store: Store) -> list[Segment]:
    return [Segment(*row) for row in store.rows("counts.segments")]


def read_sentences(store: Store, first: int, stop: int) -> Sentences:
    return Sentences(*lists_from(store.arrow("counts.sentences", id=first, stop=stop)["words"]))


def absorbed_by(segments: list[Segment], tokens: int, limit: int) -> list[Segment]:
    """The newest segments that a new one of this size should be counted together with."""
    kept = len(segments)
    while True:
        start = kept
        while start and _tier(segments[start - 1].tokens) <= _tier(tokens):
            start -= 1
        merged = tokens + sum(segment.tokens for segment in segments[start:kept])
        if kept - start < FAN_IN - 1 or merged > limit:
            return segments[kept:]
        kept, tokens = start, merged


def _tier(tokens: int) -> int:
    return tokens.bit_length() // 2


def count_segment(
    workers: Workers, first: int, sentences: Sentences, size: int
) -> Iterator[tuple[str, dict[str, Column]]]:
    """Start counting at once. Yields each table's name with a block of its rows."""
    counters = {"_pairs": workers.submit(RowCounter, sentences, size, None)}
    counters["_contexts"] = workers.submit(RowCounter, sentences, size, 1)
    totals = {table: workers.submit(_totals, counter) for table, counter in counters.items()}

    def tables() -> Iterator[tuple[str, dict[str, Column]]]:
        (in_sentences, pair_limits), (frequency, context_limits) = (total.result() for total in totals.values())
        words = np.flatnonzero(frequency).astype(np.int32)
        jobs = [
            (table, words[block])
            for table, limits in (("_pairs", pair_limits), ("_contexts", context_limits))
            for block in blocks(limits[words], _PACKED_ENTRIES)
        ]
        counted = workers.map(RowCounter.packed, [(counters[table], ids) for table, ids in jobs])
        columns = {"word_id": words, "frequency": frequency[words], "sentences": in_sentences[words]}
        yield "_word_counts", {"segment": np.full(len(words), first), **columns}
        for (table, _), (owners, n, widths, bounds, others) in zip(jobs, counted, strict=True):
            columns = {"segment": np.full(len(n), first), "word_id": owners, "n": n, "width": widths}
            yield table, {**columns, "others": Blobs(others, bounds)}

    return tables()


def _totals(counter: RowCounter) -> tuple[Array, Array]:
    return counter.occurrences, counter.row_limits


def replace_segments(store: Store, segment: Segment, counted: Iterator[tuple[str, dict[str, Column]]]) -> None:
    """Put a segment in the place of all those within its range."""
    if any(segment.id <= old.id < segment.stop for old in list_segments(store)):
        store.run("counts.delete_segments", id=segment.id, stop=segment.stop)
    if segment.tokens:
        store.run("counts.add_segment", **segment._asdict())
        for table, columns in counted:
            store.append(table, columns)


def recount(store: Store, workers: Workers, first: int, stop: int) -> None:
    """Make one segment of the stored sentences in a range."""
    sentences = read_sentences(store, first, stop)
    counted = count_segment(workers, first, sentences, store.header.next_word)
    replace_segments(store, Segment(first, stop, len(sentences.tokens)), counted)


def alphabetical_order(counts: Counts, ids: Array) -> Array:
    labels = counts.labels(ids)
    return np.array(sorted(range(len(ids)), key=labels.__getitem__), np.int64)
