"""Counts for phrases. Each is one token in its own sentences, and leaves the counts of all words as they are."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, Rows, Sentences, distinct, marks, owners_of, ranges, summed
from morphindex.store.counts import Counts, around, sum_entries
from morphindex.store.lexicon import Phrase
from morphindex.store.postings import Postings

# For each token of a phrase's sentences, while its rows are counted.
_TOKEN_BYTES = 50


class Occurrences(NamedTuple):
    """Where some phrases stand in the sentences that have any of them."""

    phrases: list[Phrase]
    text: Sentences
    starts: list[Array]  # for each phrase

    @classmethod
    def of(cls, phrases: list[Phrase], postings: Postings, classes: Array) -> Occurrences:
        """Those of the phrases that occur. A word of a phrase stands for all that have its class."""
        totals = np.bincount(classes, postings.frequency)
        rarest = [int(totals[classes[phrase.words]].argmin()) for phrase in phrases]
        anchors = marks([classes[phrase.words[at]] for phrase, at in zip(phrases, rarest, strict=True)], len(totals))
        held = anchors.take(classes)
        tests = [[partial(_in_class, classes, classes[word]) for word in phrase.words] for phrase in phrases]

        def starts_in(text: Sentences) -> list[Array]:
            met = classes.take(text.tokens.take(hits := np.flatnonzero(held.take(text.tokens))))
            return [
                _apart(run_starts(text, hits[met == classes[words[at]]] - at, own), len(words))
                for (_, _, words), at, own in zip(phrases, rarest, tests, strict=True)
            ]

        kept = [Sentences(np.empty(0, np.int32), np.zeros(1, np.int64))]
        for _, part in postings.sentences_of(np.flatnonzero(held), uncounted=False):
            kept.append(part.take(distinct(owners_of(np.concatenate(starts_in(part)), part.bounds))))
            postings.store.hold(len(kept[-1].tokens) * _TOKEN_BYTES, "Choose a rarer phrase")
        starts = starts_in(text := Sentences.join(kept))
        occurring = [at for at, own in enumerate(starts) if len(own)]
        return cls([phrases[at] for at in occurring], text, [starts[at] for at in occurring])

    def sentences(self, phrase: int) -> Array:
        return distinct(owners_of(self.starts[phrase], self.text.bounds))

    def joined(self, phrase: int) -> tuple[Sentences, Array]:
        """The phrase's sentences with only its first word left of it, and where those words are."""
        starts, words, own = self.starts[phrase], self.phrases[phrase].words, self.sentences(phrase)
        places = ranges(firsts := self.text.bounds[own], self.text.bounds[own + 1] - firsts)
        places = np.delete(places, (places.searchsorted(starts)[:, None] + np.arange(1, len(words))).ravel())
        text = Sentences(self.text.tokens[places], np.append(places.searchsorted(firsts), len(places)))
        text.tokens[hits := places.searchsorted(starts)] = words[0]
        return text, hits


def run_starts(text: Sentences, starts: Array, tests: Sequence[Callable[[Array], Array]]) -> Array:
    """Of these sorted places, those from which one sentence has a word that passes each test in turn."""
    starts = starts[starts >= 0]
    if len(starts) < len(text.bounds):
        ends = text.bounds.take(owners_of(starts, text.bounds) + 1)
    else:
        ends = text.bounds[1:].repeat(np.diff(starts.searchsorted(text.bounds)))
    starts = starts[starts + len(tests) <= ends]
    for place, passes in enumerate(tests):
        starts = starts[passes(text.tokens.take(starts + place))]
    return starts


def _in_class(classes: Array, wanted: int, words: Array) -> Array:
    return classes.take(words) == wanted


def _apart(starts: Array, length: int) -> Array:
    """Leave out each occurrence that begins within an earlier one, as *very very* can."""
    if (np.diff(starts) >= length).all():
        return starts
    kept = [int(starts[0])]
    for start in starts.tolist():
        if start >= kept[-1] + length:
            kept.append(start)
    return np.array(kept)


class PhraseCounts:
    """Counts whose ids go on after the last with one for each phrase. No word's row has a phrase."""

    def __init__(self, counts: Counts, found: Occurrences, targets: Array, contexts: Array, window: int) -> None:
        """`targets` and `contexts` give each word's class, as in `counts`."""
        self._counts, self._found, self._targets, self._contexts = counts, found, targets, contexts
        self._window, self._first, self.read_entries = window, len(counts.frequency), counts.read_entries
        self._sentences = list(map(found.sentences, range(len(found.phrases))))
        self.frequency = np.append(counts.frequency, list(map(len, found.starts)))
        self.ids = {phrase.label: at for at, phrase in enumerate(found.phrases, self._first)}
        self.first_words = np.array([phrase.words[0] for phrase in found.phrases], np.int32)

    def text_of(self, own: int) -> Sentences:
        """A phrase's sentences, with its id in its place."""
        text, hits = self._found.joined(own - self._first)
        text.tokens[hits] = own
        return text

    @cached_property
    def sentences(self) -> Array:
        return np.append(self._counts.sentences, list(map(len, self._sentences)))

    def cooccurrences(self, ids: Array) -> Iterator[Rows]:
        """A phrase's row has the other phrases too."""
        return self._rows(ids, self._counts.cooccurrences, self._together)

    def contexts(self, ids: Array) -> Iterator[Rows]:
        return self._rows(ids, self._counts.contexts, self._near)

    def context_sets(self, ids: Array) -> Iterator[Rows]:
        return self._rows(ids, self._counts.context_sets, self._near)

    def places(self, ids: Array) -> Iterator[Rows]:
        return self._rows(ids, self._counts.places, lambda own: self._near(own, by_place=True))

    def labels(self, ids: Array) -> list[str]:
        words = iter(self._counts.labels(ids[ids < self._first]))
        return [next(words) if at < 0 else self._found.phrases[at].label for at in (ids - self._first).tolist()]

    def _rows(
        self, ids: Array, of_words: Callable[[Array], Iterator[Rows]], of_phrase: Callable[[Array], Rows]
    ) -> Iterator[Rows]:
        yield from of_words(ids[ids < self._first])
        yield from map(of_phrase, ids[ids >= self._first, None].astype(np.int32))

    def _together(self, own: Array) -> Rows:
        text, hits = self._found.joined(phrase := own[0] - self._first)
        each = np.arange(len(text.lengths))
        words = np.delete(np.repeat(each, text.lengths), hits), np.delete(self._targets.take(text.tokens), hits)
        held = marks(self._sentences[phrase], len(self._found.text.bounds))
        shared = [0 if at == phrase else held[others].sum() for at, others in enumerate(self._sentences)]
        ids = np.append(summed(each, *words).ids, np.repeat(np.arange(len(shared)) + self._first, shared))
        return summed(own, np.zeros_like(ids), ids)

    def _near(self, own: Array, by_place: bool = False) -> Rows:
        text, hits = self._found.joined(own[0] - self._first)
        owners, window = own.repeat(len(hits)), self._window + by_place
        return sum_entries(own, around(text, hits, owners, window, own, self._contexts.take, self._first * by_place))
