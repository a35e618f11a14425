"""Where the words of an index are: how often each occurs, and its sentences."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from morphindex.runtime.arrays import Array, Sentences, distinct, ranges
from morphindex.store.connection import Store
from morphindex.store.database import lists_from, numbers_from
from morphindex.store.segments import list_segments, numbered_sentences

# The measures of one pair need the same few sentences, so this many of a segment are kept.
_KEPT_SENTENCES = 40_000


class Postings:
    def __init__(self, store: Store) -> None:
        self.store, self.size = store, store.header.next_sentence
        totals = store.arrow("words.counts")
        self.frequency, self.sentences = np.zeros((2, store.header.next_word), np.int64)
        for part in totals.to_batches():
            words, frequency, sentences = map(numbers_from, part.columns)
            np.add.at(self.frequency, words, frequency)
            np.add.at(self.sentences, words, sentences)
        self._kept: dict[int, tuple[Array, Sentences]] = {}

    def read_text(self) -> Sentences:
        """All sentences. They are read a segment at a time, so that the whole is in memory only once."""
        segments, bounds = list_segments(self.store), [np.zeros(1, np.int64)]
        tokens = np.empty(sum(segment.tokens for segment in segments), np.int32)
        for first, stop, size in segments:
            (_, part), at = numbered_sentences(self.store, first, stop), bounds[-1][-1]
            tokens[at : at + size] = part.tokens
            bounds.append(at + part.bounds[1:])
        return Sentences(tokens, np.concatenate(bounds))

    text = cached_property(read_text)

    def holding(self, words: Array) -> Array:
        """The ids of the sentences with any of these words, in order."""
        return np.concatenate([np.empty(0, np.int64), *(ids for _, _, ids in self._by_segment(words, False))])

    def sentences_of(self, words: Array, uncounted: bool) -> Iterator[tuple[Array, Sentences]]:
        """For each segment, those of the words that it has, and sentences that include theirs.

        With `uncounted`, only the words whose counts that segment does not store.
        """
        for segment, own, ids in self._by_segment(words, uncounted):
            kept, text = self._kept.get(segment, (ids[:0], None))
            if not text or not np.isin(ids, kept, assume_unique=True).all():
                text = Sentences(*lists_from(self.store.arrow("counts.chosen_sentences", wanted={"id": ids})["words"]))
                if len(ids) <= _KEPT_SENTENCES:
                    self._kept[segment] = ids, text
            yield own, text

    def stored_counts(self, words: Array, window: int) -> tuple[Array, Array, Sentences, Array]:
        """Lists of the words within a window of these, or at 0 in their sentences, where a segment stores them.

        Returns each list's word and place, the lists, and a count for each of their entries.
        """
        stored = self.store.arrow("counts.rows", window=window, wanted={"id": words})
        others, (counts, _) = Sentences(*lists_from(stored["others"])), lists_from(stored["counts"])
        return numbers_from(stored["word_id"]), numbers_from(stored["place"]), others, counts

    def _by_segment(self, words: Array, uncounted: bool) -> Iterator[tuple[int, Array, Array]]:
        stored = self.store.arrow("counts.postings", wanted={"id": words.astype(np.int32)}, counted=int(not uncounted))
        segments, owners = numbers_from(stored["segment"]), numbers_from(stored["word_id"])
        sentences, bounds = lists_from(stored["sentences"])
        for segment in distinct(segments).tolist():
            own = np.flatnonzero(segments == segment)
            yield (
                segment,
                owners[own],
                distinct(sentences.take(ranges(bounds[own], np.diff(bounds)[own]))) + np.int64(segment),
            )
