"""An ingest on a cluster: several batches are counted at once, and this process only numbers and appends.

Each batch passes three stages, in the order of the batches. In between, the index is not whole, so all is done on a
copy of it.
"""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from morphindex.runtime.arrays import Array, Sentences, Texts
from morphindex.runtime.workers import start_workers
from morphindex.stemmers.base import Stemmer
from morphindex.store.adjacency import Pairs, classes_side_by_side, new_pairs, side_by_side
from morphindex.store.database import FORMS, Tables
from morphindex.store.ingestion import Addition, Ingestion, Numbered
from morphindex.store.segments import (
    WordCount,
    catch_up,
    class_tables,
    finish_change,
    list_segments,
    read_pairs,
    repeats_of,
)
from morphindex.store.stems import NewStems, read_classes, stored_stemmers
from morphindex.text.packed import PackedWords


class ClusterIngestion(Ingestion):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._stages: list[deque[Generator[None]]] = [deque(), deque()]  # the batches that wait for the later two
        self._pairs: dict[int, list[Any]] = {}  # by stemmer, futures of the adjacent classes of each segment so far

    @contextmanager
    def run(self) -> Iterator[None]:
        with self.store.all_or_nothing():
            yield
            self._drain()

    def drop_orphans(self) -> None:
        self._drain()
        with start_workers() as workers:
            Ingestion(self.store, workers, self.budget, self.tally).drop_orphans()

    def _update_stems(self) -> None:
        if not self._pairs:
            super()._update_stems()

    def _count(self, addition: Addition, numbered: Numbered) -> None:
        store = self.store
        if not self._pairs:
            stemmers = [FORMS, *(stored_stemmers(store)[own.name].id for own in self.stemmers)]
            for stemmer in stemmers:
                stored = (list(read_pairs(store, stemmer, *own[:2])) for own in list_segments(store))
                self._pairs[stemmer] = list(map(self.workers.share, stored))
        addition.first, addition.later = store.header.next_sentence, self._counting(numbered)

    def _write_segment(self, addition: Addition) -> None:
        assert addition.later
        next(addition.later)
        self._stages[0].append(addition.later)
        self._advance(self.workers.count)

    def _advance(self, lag: int) -> None:
        """Take each batch further that has so many behind it."""
        for waiting, following in zip(self._stages, [self._stages[1], deque()], strict=True):
            while len(waiting) > lag:
                next(batch := waiting.popleft(), None)
                following.append(batch)

    def _counting(self, numbered: Numbered) -> Generator[None]:
        store, workers, submit = self.store, self.workers, self.workers.submit
        first, stop, size = numbered.first, numbered.first + len(numbered.ids), numbered.size
        new = numbered.new_ids, numbered.new_words, store.header.language
        stemmed = {own.name: submit(_stemmed, own, *new) for own in self.stemmers}
        count = WordCount(workers, first, stop, numbered.sentences, numbered.ids, size)
        forms = submit(_unseen, submit(side_by_side, count.text, size), *self._pairs[FORMS])
        self._pairs[FORMS].append(forms)
        jobs = [submit(_tables, first, FORMS, forms, None)]
        del numbered, new
        yield
        for name, job in stemmed.items():
            (stems, rules), stored = job.result(), stored_stemmers(store)[name]
            classes = workers.share(stems.join(store, stored, size))
            stems.add(store, stored.id, rules)
            store.run("stems.caught_up", id=stored.id)
            pairs = submit(_unseen, submit(classes_side_by_side, forms, classes), *self._pairs[stored.id])
            self._pairs[stored.id].append(pairs)
            jobs.append(submit(_tables, first, stored.id, pairs, submit(repeats_of, count.text, classes)))
        known, others = count.tables(store)
        self._append(known)
        yield
        self._append(chain(others(), *(job.result() for job in jobs)))

    def _drain(self) -> None:
        if not any(self._stages):
            return
        store = self.store
        with store.transaction(deletes=False), start_workers() as workers:
            self._advance(0)
            finish_change(store)
            # A stemmer that has met no new word passes for current, so its counts must be.
            for own in stored_stemmers(store).values():
                if own.next_word == store.header.next_word and own.next_sentence < store.header.next_sentence:
                    store.run("stems.uncount", id=own.id, first=own.next_sentence)
                    self._append(catch_up(store, workers, own.id, read_classes(store, own), own.next_sentence))
                    store.run("stems.caught_up", id=own.id)

    def _append(self, tables: Iterable[tuple[str, Any]]) -> None:
        for table, columns in tables:
            self.store.append(table, columns)


def _stemmed(stemmer: Stemmer, ids: Array, words: PackedWords, lang: str) -> tuple[NewStems, Texts]:
    stems = NewStems.of(stemmer, ids, words)
    return stems._replace(words=[], stems=[]), stems.rules(lang)


def _unseen(near: Sentences, *earlier: list[Pairs]) -> list[Pairs]:
    return [new_pairs(near, chain.from_iterable(earlier))]


def _tables(segment: int, stemmer: int, pairs: list[Pairs], repeats: Array | None) -> Tables:
    return class_tables(segment, stemmer, pairs[0], repeats)
