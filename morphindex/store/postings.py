"""Where the words of an index are: how often each occurs, and its sentences."""

from collections.abc import Callable, Iterator
from functools import cached_property, reduce
from itertools import chain
from typing import Any

import numpy as np

from morphindex.runtime.arrays import Array, Sentences, blocks, distinct, frequencies, marks, ranges
from morphindex.store.connection import Store
from morphindex.store.copies import copies_among, read_copies
from morphindex.store.database import lists_from, numbers_from
from morphindex.store.segments import (
    COUNTED_SHARE,
    STORED_WINDOW,
    Segment,
    list_segments,
    numbered_sentences,
    sentence_blocks,
    stretches,
)
from morphindex.store.totals import read_totals
lazy from morphindex.store.counting import histogram, once_each

# The measures of one pair need the same few sentences, so this many of a segment are kept.
_KEPT_SENTENCES = 40_000
# Words in this share of the sentences are found sooner in whole segments than by their postings. The first segments
# that are read whole are kept, up to the size of a piece.
_DENSE_SHARE = 1 / 8
# The room that a token of a piece takes: its ids, its places in counters, and its share of the rows that they give.
_TOKEN_BYTES = 40
_READ_TOKENS, _READ_POSTINGS = 20_000_000, 2_000_000


def piece_tokens(store: Store) -> int:
    """How much text is in memory at once."""
    return max(store.room // _TOKEN_BYTES, 1)


class _Reads:
    """What the postings with and without copies both need, read once."""

    def __init__(self, store: Store) -> None:
        self._store, self.totals = store, read_totals(store)
        self._kept: dict[int, tuple[Array, Sentences]] = {}
        self._whole: dict[Segment, tuple[Array, Sentences]] = {}

    def whole(self, segment: Segment) -> tuple[Array, Sentences]:
        """The sentences of a segment, with their ids."""
        found = self._whole.get(segment) or numbered_sentences(self._store, segment.id, segment.stop)
        if segment.tokens + sum(len(text.tokens) for _, text in self._whole.values()) <= piece_tokens(self._store):
            self._whole[segment] = found
        return found

    def has_whole(self, segment: Segment) -> bool:
        return segment in self._whole

    def including(self, segment: int, ids: Array) -> tuple[Array, Sentences]:
        """Sentences of a segment that include these, with their ids."""
        for part, (known, text) in self._whole.items():
            if part.id <= ids[0] and ids[-1] < part.stop:
                return ids, text.take(known.searchsorted(ids))
        kept = self._kept.get(segment)
        if kept and np.isin(ids, kept[0], assume_unique=True).all():
            return kept
        stored = self._store.arrow("counts.chosen_sentences", wanted={"id": ids})
        found = numbers_from(stored["id"]), Sentences(*lists_from(stored["words"]))
        others = sum(len(text.tokens) for _, text in self._kept.values())
        if len(ids) <= _KEPT_SENTENCES and others < piece_tokens(self._store):
            self._kept[segment] = found
        return found


class Postings:
    """Without `copies`, all is as if the index held only the first of each set of equal sentences.

    A `subcorpus` has no stored counts. Its totals are counted from its text, and `size` is still the whole's.
    """

    def __init__(
        self, store: Store, copies: bool = True, reads: _Reads | None = None, subcorpus: Array | None = None
    ) -> None:
        """`subcorpus` marks sentence ids."""
        self.store, self.size, self._reads = store, store.header.next_sentence, reads or _Reads(store)
        totals, self._subcorpus = self._reads.totals, subcorpus
        self._left_out = None if subcorpus is None else ~subcorpus  # marks sentence ids, if there are any to leave out
        if not copies and len(ids := read_copies(store, 0, self.size)):
            self._left_out, totals = marks(ids, self.size), totals - read_totals(store, "words.copied_counts")
            self.size -= len(ids)
        self.stored_frequency, self._stored_sentences = totals
        self._kept: dict[Segment, Sentences] = {}
        self._text: Sentences | None = None

    @property
    def is_whole(self) -> bool:
        return self._subcorpus is None

    @cached_property
    def segments(self) -> int:
        return len(list_segments(self.store))

    @cached_property
    def frequency(self) -> Array:
        size = len(self.stored_frequency)
        return self.stored_frequency if self.is_whole else self.total(lambda text: frequencies(text.tokens, size))

    @cached_property
    def sentences(self) -> Array:
        size = len(self._stored_sentences)
        if self.is_whole:
            return self._stored_sentences
        return self.total(lambda text: histogram(once_each(text, size).tokens, size))

    def total(self, count: Callable[[Sentences], Array]) -> Array:
        return reduce(np.add, map(count, self.pieces()))

    def of_subcorpus(self, sentences: Array) -> Postings:
        return Postings(self.store, reads=self._reads, subcorpus=sentences)

    @cached_property
    def distinct(self) -> Postings:
        """Without copies. The two share the word totals, and the sentences that either has read."""
        if self._subcorpus is None:
            return Postings(self.store, False, self._reads)
        ids = np.flatnonzero(self._subcorpus)
        suspects = marks(read_copies(self.store, 0, self.size), self.size).take(ids)
        firsts = ~copies_among(self.pieces, suspects)
        others = self.of_subcorpus(marks(ids[firsts], self.size))
        others._text = self._text and self._text.select(firsts)
        return others

    def pieces(self) -> Iterator[Sentences]:
        """All sentences, in at least one piece. A text that is a single piece is kept, and must not be changed."""
        if self._text:
            yield self._text
            return
        size = min(piece_tokens(self.store), sum(segment.tokens for segment in list_segments(self.store)))
        texts = self.texts()
        piece, following = _filled(texts, size)
        if not following:
            self._text = piece
        yield piece
        while following:
            del piece
            piece, following = _filled(chain([following], texts), max(size, len(following.tokens)))
            yield piece

    def texts(self) -> Iterator[Sentences]:
        """As `pieces`, but in any number of any size, which spares a copy. None can be changed."""
        if self._text:
            yield self._text
            return
        size = min(piece_tokens(self.store) // 4, _READ_TOKENS)
        for part in (part for segment in list_segments(self.store) for part in stretches(segment, size)):
            if self._subcorpus is None or self._subcorpus[part.id : part.stop].any():
                yield from (self._seen(*block) for block in sentence_blocks(self.store, part))

    @cached_property
    def text(self) -> Sentences | None:
        """All sentences, if they are a single piece."""
        if self._subcorpus is not None or self.frequency.sum() <= piece_tokens(self.store):
            next(self.pieces())
        return self._text

    @property
    def has_text(self) -> bool:
        return self._text is not None

    def holding(self, words: Array, most: int | None = None) -> Array:
        """The ids of the sentences with any of these words, in order; or the first so many."""
        found, count = [np.empty(0, np.int64)], 0
        for ids in self.runs_holding(words):
            found.append(ids)
            if most and (count := count + len(ids)) >= most:
                break
        return np.concatenate(found)[:most]

    def marked(self, words: Array) -> Array:
        """Marks those ids."""
        held = np.zeros(self.store.header.next_sentence, bool)
        for ids in self.runs_holding(words):
            held[ids] = True
        return held

    def runs_holding(self, words: Array) -> Iterator[Array]:
        """The same ids, a segment at a time."""
        for _, _, ids in self._by_segment(words, False):
            yield ids if self._left_out is None else ids[~self._left_out.take(ids)]

    def runs_to_search(self, words: Array) -> Iterator[Array]:
        """As `runs_holding`, or the ids of all sentences where those are too many to look up."""
        if self._stored_sentences[words].sum() < self.size:
            yield from self.runs_holding(words)
            return
        for first, stop, _ in list_segments(self.store):
            yield (
                np.arange(first, stop)
                if self._left_out is None
                else first + np.flatnonzero(~self._left_out[first:stop])
            )

    def sentences_of(self, words: Array, uncounted: bool) -> Iterator[tuple[Array, Sentences]]:
        """For each segment, at least those of the words that it has, and sentences that include theirs.

        With `uncounted`, only the words whose counts that segment does not store.
        """
        sizes = self._stored_sentences[words]
        if sizes.sum(where=sizes < self.size * COUNTED_SHARE if uncounted else True) < self.size * _DENSE_SHARE:
            for first, own, ids in self._by_segment(words, uncounted):
                yield own, self._seen(*self._reads.including(first, ids))
            return
        counted = self.store.arrays("counts.all_counted")
        for segment in list_segments(self.store):
            skipped = counted["word_id"][counted["segment"] == segment.id] if uncounted else []
            own = words[~np.isin(words, skipped)]
            yield from ((own, self._whole(part)) for part in stretches(segment, piece_tokens(self.store)))

    def stored_counts(self, words: Array, window: int) -> tuple[Array, Array, Sentences, Array]:
        """Lists of the words within a window of these, or at 0 in their sentences, where a segment stores them.

        Returns each list's word and place, the lists, and a count for each of their entries.
        """
        stored = self.store.arrow("counts.rows", counts="_counts", window=window, wanted={"id": words})
        others, (counts, _) = Sentences(*lists_from(stored["others"])), lists_from(stored["counts"])
        if self._left_out is not None and len(counts):
            copied = self.store.arrow("counts.rows", counts="_copied_counts", window=window, wanted={"id": words})
            counts[_entries_of(copied, stored)] -= lists_from(copied["counts"]).values
            kept, gone = counts > 0, np.flatnonzero(counts == 0)
            others = Sentences(others.tokens[kept], others.bounds - gone.searchsorted(others.bounds))
            counts = counts[kept]
        return numbers_from(stored["word_id"]), numbers_from(stored["place"]), others, counts

    def _whole(self, segment: Segment) -> Sentences:
        text = self._kept.get(segment) or self._seen(*self._reads.whole(segment))
        if self._reads.has_whole(segment):
            self._kept[segment] = text
        return text

    def _seen(self, ids: Array, text: Sentences) -> Sentences:
        return text if self._left_out is None else text.select(~self._left_out.take(ids))

    def _by_segment(self, words: Array, uncounted: bool) -> Iterator[tuple[int, Array, Array]]:
        """The ids include those of copies, so that one read of the sentences serves with and without them."""
        wanted, segments = {"id": words.astype(np.int32)}, list_segments(self.store)
        tokens = np.array([segment.tokens for segment in segments])
        for block in blocks(tokens * (self._stored_sentences[words].sum() / max(tokens.sum(), 1)), _READ_POSTINGS):
            span = {"id": segments[block][0].id, "stop": segments[block][-1].stop}
            yield from self._grouped(
                self.store.arrow("counts.postings", wanted=wanted, counted=int(not uncounted), **span)
            )

    def _grouped(self, stored: Any) -> Iterator[tuple[int, Array, Array]]:
        segments, owners = numbers_from(stored["segment"]), numbers_from(stored["word_id"])
        sentences, bounds = lists_from(stored["sentences"])
        lengths, seen = np.diff(bounds), np.ones(len(owners), bool)
        if self._left_out is not None:
            seen = ~np.logical_and.reduceat(self._left_out.take(np.repeat(segments, lengths) + sentences), bounds[:-1])
        for segment in distinct(segments[seen]).tolist():
            own = np.flatnonzero(segments == segment)
            ids = distinct(sentences.take(ranges(bounds[own], lengths[own]))) + np.int64(segment)
            yield segment, owners[own[seen[own]]], ids


def _filled(texts: Iterator[Sentences], size: int) -> tuple[Sentences, Sentences | None]:
    """The first texts as one, which holds each only once; and the next, if it would pass `size` tokens."""
    tokens, bounds, at = np.empty(size, np.int32), [np.zeros(1, np.int64)], 0
    for text in texts:
        if at + len(text.tokens) > size:
            return Sentences(tokens[:at], np.concatenate(bounds)), text
        bounds.append(at + text.bounds[1:])
        tokens[at : at + len(text.tokens)] = text.tokens
        at += len(text.tokens)
    return Sentences(tokens[:at], np.concatenate(bounds)), None


def _entries_of(part: Any, whole: Any) -> Array:
    """Where each entry of some stored counts is among those of `whole`."""
    segments, words = (distinct(numbers_from(whole[name])) for name in ("segment", "word_id"))

    def keys(stored: Any) -> Array:
        rows = segments.searchsorted(numbers_from(stored["segment"])) * len(words)
        rows += words.searchsorted(numbers_from(stored["word_id"]))
        rows = rows * (2 * STORED_WINDOW + 1) + numbers_from(stored["place"])
        others, bounds = lists_from(stored["others"])
        packed = np.repeat(rows << 32, np.diff(bounds))
        packed |= others
        return packed

    # They are stored in this order, which DuckDB need not keep. A stable sort of what is in order takes one pass.
    order = np.argsort(known := keys(whole), kind="stable")
    return order.take(known.take(order).searchsorted(keys(part)))
