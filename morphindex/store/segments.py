"""Segments: runs of sentences, and the postings and counts that are stored for each."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, Sentences, blocks, bounds_of, marks, ranges, renumber
from morphindex.runtime.workers import Workers
from morphindex.store.adjacency import Pairs, classes_side_by_side, new_pairs, side_by_side
from morphindex.store.connection import Store
from morphindex.store.copies import find_copies, firsts_in, read_copies
from morphindex.store.database import FORMS, Column, Lists, Tables, lists_from, lists_in, numbers_from
from morphindex.store.edges import edges_of, note_refrains
from morphindex.store.totals import sum_totals
lazy from morphindex.store.counting import RowCounter, grouped, histogram, once_each

# Counts by place are stored this far from a word.
STORED_WINDOW = 2
# A word's counts are stored if it is in this share of a segment's sentences, and in this many. Any other's are
# quicker to count from its sentences than to write. benchmarks/storage.py tries other shares.
COUNTED_SHARE, LEAST_COUNTED = 1 / 32, 8
# This many segments of like size become one, so each token is recounted about log4(size) times.
FAN_IN = 4

# DuckDB reads 2,048 rows at a time and rewrites whole row groups, so longer lists slow down queries and small commits.
_LIST_LENGTH = 32
_BLOCK_ENTRIES, _BLOCK_ROWS = 6_000_000, 16_384

# By the id of a stemmer, the class of each word.
Classes = dict[int, Array]


class Segment(NamedTuple):
    id: int  # the first sentence id
    stop: int
    tokens: int


def list_segments(store: Store) -> list[Segment]:
    return [Segment(*row) for row in store.rows("counts.segments")]


def numbered_sentences(store: Store, first: int, stop: int) -> tuple[Array, Sentences]:
    stored = store.arrow("counts.sentences", id=first, stop=stop)
    return numbers_from(stored["id"]), Sentences(*lists_from(stored["words"]))


def stretches(segment: Segment, tokens: int) -> list[Segment]:
    """Its ids in even ranges of up to about so many tokens."""
    count = -(-segment.tokens // max(tokens, 1))
    edges = [segment.id + (segment.stop - segment.id) * at // count for at in range(count + 1)] if count else []
    return [Segment(first, stop, -(-segment.tokens // count)) for first, stop in pairwise(edges) if first < stop]


def sentence_blocks(store: Store, segment: Segment) -> Iterator[tuple[Array, Sentences]]:
    """As `numbered_sentences`, a block at a time, and without a copy."""
    for part in store.arrow("counts.sentences", id=segment.id, stop=segment.stop).to_batches(_BLOCK_ROWS):
        yield numbers_from(part["id"]), Sentences(*lists_in(part["words"]))


def read_pairs(store: Store, stemmer: int, first: int, stop: int) -> Iterator[Pairs]:
    """The adjacent classes that are new in the segments of a range, in blocks."""
    for part in store.arrow("counts.adjacent", stemmer=stemmer, id=first, stop=stop).to_batches(_BLOCK_ROWS):
        yield Pairs(numbers_from(part["class_id"]), lists_in(part["others"]))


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


class WordCount:
    """The rows of a segment but those of its classes. All that needs no earlier segment starts at once."""

    def __init__(self, workers: Workers, first: int, stop: int, text: Sentences, ids: Array, size: int) -> None:
        """`ids` are those of the sentences."""
        self._workers, self._segment, self._size = workers, Segment(first, stop, len(text.tokens)), len(ids)
        self.text, self._ids = workers.share(text), workers.share(ids - first)
        self._firsts, once = workers.submit(firsts_in, self.text), workers.submit(once_each, self.text, size)
        self._counted = workers.submit(_counted, once, size)
        self._jobs: list[Any] = [
            workers.submit(_postings, first, self.text, once, self._ids, self._counted),
            workers.submit(_counts, "_counts", first, once, None, self._counted),
            workers.submit(_counts, "_counts", first, self.text, STORED_WINDOW, self._counted),
        ]

    def tables(self, store: Store) -> tuple[Tables, Callable[[], Tables]]:
        """Start on the copies, for which the digests of the earlier segments must be stored.

        Returns the rows that are ready, with this one's digests, and a call that waits for the others.
        """
        if not self._segment.tokens:
            return [], list
        first, firsts = self._segment.id, self._firsts.result()
        copies = find_copies(store, first, firsts, self._size)
        sentences, submit = (first, self.text, self._ids, copies), self._workers.submit
        jobs = [*self._jobs, submit(_copied, *sentences, self._counted), submit(edges_of, *sentences)]
        own: Tables = [
            ("_segments", {name: np.array([value]) for name, value in self._segment._asdict().items()}),
            ("_digests", {"segment": np.full(len(firsts.digests), first), "digest": firsts.digests}),
        ]
        return own, lambda: list(chain.from_iterable(job.result() for job in jobs))


def _counted(once: Sentences, size: int) -> Array:
    """Mark the words whose counts are stored."""
    return histogram(once.tokens, size) >= max((len(once.bounds) - 1) * COUNTED_SHARE, LEAST_COUNTED)


def _postings(segment: int, text: Sentences, once: Sentences, ids: Array, counted: Array) -> Tables:
    size = len(counted)
    posted = grouped(once.tokens, np.repeat(ids.astype(np.int32), once.lengths), size)
    owners, bounds = _cut(posted.bounds)
    flags = counted[owners].view(np.int8)
    lists: dict[str, Column] = {"word_id": owners, "counted": flags, "sentences": Lists(posted.tokens, bounds)}
    return [
        ("_word_counts", _word_counts(segment, histogram(text.tokens, size), posted.lengths)),
        ("_postings", {"segment": np.full(len(owners), segment), **lists}),
    ]


def _word_counts(segment: int, frequency: Array, sentences: Array) -> dict[str, Column]:
    words = np.flatnonzero(frequency).astype(np.int32)
    totals = {"word_id": words, "frequency": frequency[words], "sentences": sentences[words]}
    return {"segment": np.full(len(words), segment), **totals}


def _copied(segment: int, text: Sentences, ids: Array, copies: Array, counted: Array) -> Tables:
    """The sentences that `copies` marks, and their share of the segment's counts."""
    if not copies.any():
        return []
    text, ids, size = text.select(copies), ids[copies].astype(np.int32), len(counted)
    frequency, (lists, bounds) = histogram(text.tokens, size), _cut(np.array([0, len(ids)]))
    wanted = counted & (frequency > 0)
    by_place = _counts("_copied_counts", segment, text, STORED_WINDOW, wanted)
    once = once_each(text, size, in_place=True)
    return [
        ("_copies", {"segment": np.full(len(lists), segment), "sentences": Lists(ids, bounds)}),
        ("_copied_words", _word_counts(segment, frequency, histogram(once.tokens, size))),
        *_counts("_copied_counts", segment, once, None, wanted),
        *by_place,
    ]


def _counts(table: str, segment: int, text: Sentences, window: int | None, wanted: Array) -> Tables:
    size = len(wanted)
    counter, words = RowCounter(text, size, window, wanted=wanted, apart=window or 0), np.flatnonzero(wanted)
    reach, parts = window or 0, []
    for block in blocks(counter.row_limits[words], _BLOCK_ENTRIES):
        owners, bounds, ids, values = counter.rows(words[block])
        # In the order of their ids, the entries differ little, so DuckDB packs them into fewer bits.
        keys, starts = np.left_shift(ids, 32, dtype=np.int64), []
        keys |= values
        for start, stop in pairwise(bounds.tolist()):
            keys[start:stop].sort()
            starts.append(start + keys[start:stop].searchsorted(np.arange(2 * reach + 1) * size << 32))
        parts.append(
            (
                owners,
                np.diff(np.concatenate([*starts, bounds[-1:]])),
                (keys >> 32).astype(np.int32) % size,
                keys.astype(np.int32),
            )
        )
    if not parts:
        return []
    owners, lengths, others, counts = map(np.concatenate, zip(*parts, strict=True))
    rows, bounds = _cut(bounds_of(lengths))
    word, slot = np.divmod(rows, 2 * reach + 1)
    where = {"segment": np.full(len(rows), segment), "place": (slot - reach).astype(np.int8), "word_id": owners[word]}
    return [(table, {**where, "others": Lists(others, bounds), "counts": Lists(counts, bounds)})]


def _cut(bounds: Array) -> tuple[Array, Array]:
    """Cut runs into short lists. Returns each list's run, and the bounds of the lists."""
    pieces = -(-np.diff(bounds) // _LIST_LENGTH)
    runs = np.repeat(np.arange(len(pieces), dtype=np.int32), pieces)
    return runs, np.append(bounds[runs] + _LIST_LENGTH * ranges(np.zeros_like(pieces), pieces), bounds[-1])


def stored_pairs(store: Store, stemmer: int, stop: int) -> Iterator[Pairs]:
    """Those of the segments before a sentence. They are read a segment at a time, which bounds the memory."""
    for segment in list_segments(store):
        if segment.id < stop:
            yield from read_pairs(store, stemmer, segment.id, segment.stop)


def repeats_of(text: Sentences, classes: Array) -> Array:
    size, (tokens, bounds) = len(classes), once_each(text, len(classes))
    renumber(tokens, classes)
    excess = histogram(tokens, size)
    excess -= histogram(once_each(Sentences(tokens, bounds), size, in_place=True).tokens, size)
    return excess


def class_tables(segment: int, stemmer: int, pairs: Pairs, repeats: Array | None = None) -> Tables:
    tables: Tables = [("_adjacent", _of_stemmer(segment, stemmer, pairs.owners) | {"others": pairs.others})]
    if repeats is not None:
        ids = np.flatnonzero(repeats).astype(np.int32)
        tables.append(("_repeats", _of_stemmer(segment, stemmer, ids) | {"n": repeats[ids]}))
    return tables


def _of_stemmer(segment: int, stemmer: int, ids: Array) -> dict[str, Column]:
    return {"segment": np.full(len(ids), segment), "stemmer_id": np.full(len(ids), stemmer, np.int32), "class_id": ids}


def new_forms(store: Store, first: int, near: Sentences) -> Pairs:
    """Those of the words `side_by_side` in the segment from a sentence on that no earlier one has."""
    return new_pairs(near, stored_pairs(store, FORMS, first))


def count_classes(
    store: Store, workers: Workers, first: int, text: Sentences, forms: Pairs, classes: Classes
) -> Tables:
    """The rows of a segment's `new_forms`, and its counts under stemmers."""
    tables = class_tables(first, FORMS, forms)
    for stemmer, own in classes.items():
        tables += _count_stemmer(workers, first, stemmer, [text], own, [forms], stored_pairs(store, stemmer, first))[1]
    return tables


def catch_up(store: Store, workers: Workers, stemmer: int, classes: Array, first: int) -> Tables:
    """A stemmer's counts in the segments from a sentence on."""
    found: list[Pairs] = []
    tables: Tables = []
    for segment in list_segments(store):
        if segment.id >= first:
            texts = (numbered_sentences(store, *part[:2])[1] for part in stretches(segment, store.room // 64))
            forms = read_pairs(store, FORMS, segment.id, segment.stop)
            earlier = chain(stored_pairs(store, stemmer, first), found)
            pairs, own = _count_stemmer(workers, segment.id, stemmer, texts, classes, list(forms), earlier)
            found.append(pairs)
            store.hold(pairs.others.values.nbytes + 24 * len(pairs.owners))
            tables += own
    return tables


def _count_stemmer(
    workers: Workers,
    segment: int,
    stemmer: int,
    texts: Iterable[Sentences],
    classes: Array,
    forms: list[Pairs],
    earlier: Iterable[Pairs],
) -> tuple[Pairs, Tables]:
    """Two classes can first stand side by side only where two of their words do."""
    repeats = workers.map(repeats_of, ((text, classes) for text in texts))
    pairs = new_pairs(classes_side_by_side(forms, classes), earlier)
    return pairs, class_tables(segment, stemmer, pairs, reduce(np.add, repeats))


def replace_segments(store: Store, first: int, stop: int, tables: Tables) -> None:
    """Put rows in the place of those of all segments in a range."""
    if any(first <= old.id < stop for old in list_segments(store)):
        for statement in "counts.delete_classes", "counts.delete_copies", "counts.delete_segments":
            store.run(statement, id=first, stop=stop)
    for table, columns in tables:
        store.append(table, columns)


def finish_change(store: Store) -> None:
    """Bring up to date what belongs to no segment."""
    note_refrains(store)
    sum_totals(store)


def _count_all_classes(store: Store, workers: Workers, first: int, text: Sentences, classes: Classes) -> Tables:
    forms = new_forms(store, first, side_by_side(text, store.header.next_word))
    return count_classes(store, workers, first, text, forms, classes)


def count_stored(store: Store, workers: Workers, first: int, stop: int, classes: Classes) -> Tables:
    """The rows of one segment of the stored sentences in a range. Those of the earlier segments must be stored."""
    ids, text = numbered_sentences(store, first, stop)
    if not len(ids):
        return []
    # One after the other, since `compact` makes segments as large as the memory allows.
    tables = _count_all_classes(store, workers, first, text, classes)
    ready, others = WordCount(workers, first, stop, text, ids, store.header.next_word).tables(store)
    return tables + ready + others()


def recount(store: Store, workers: Workers, first: int, stop: int, classes: Classes) -> None:
    """Make one segment of the stored sentences in a range. All later segments must follow, in order."""
    with store.transaction():
        replace_segments(store, first, stop, count_stored(store, workers, first, stop, classes))
        _note_counted(store, classes)


def follow_removal(store: Store, workers: Workers, first: int, stop: int, classes: Classes) -> None:
    """After earlier segments have lost sentences, a pair in this one may be new, and a copy the first of its kind."""
    ids, text = numbered_sentences(store, first, stop)
    firsts = workers.submit(firsts_in, text)
    tables = _count_all_classes(store, workers, first, text, classes)
    copies = find_copies(store, first, firsts.result(), len(ids))
    with store.transaction():
        store.run("counts.delete_classes", id=first, stop=stop)
        # A removal makes no new copies, so as many are the same ones.
        if copies.sum() != len(read_copies(store, first, stop)):
            counted = marks(store.arrays("counts.counted", id=first)["word_id"], store.header.next_word)
            tables += _copied(first, text, ids - first, copies, counted) + edges_of(first, text, ids - first, copies)
            store.run("counts.delete_copies", id=first, stop=stop)
        for table, columns in tables:
            store.append(table, columns)
        _note_counted(store, classes)


def _note_counted(store: Store, classes: Classes) -> None:
    for stemmer in classes:
        store.run("stems.caught_up", id=stemmer)
