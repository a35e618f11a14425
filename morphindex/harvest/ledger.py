"""The ledger of a harvest: what has been asked, and the storing of answers in batches."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count, repeat
from threading import Condition
from time import monotonic, sleep
from typing import NamedTuple

import numpy as np

from morphindex.errors import IndexInUseError, OptionError, StoreError
from morphindex.files.batches import Batch, Records, batches_of
from morphindex.harvest.harvester import Answers
from morphindex.runtime import interrupt
from morphindex.runtime.arrays import Array, bounds_of
from morphindex.store.connection import Store
from morphindex.store.database import Column
from morphindex.store.ingestion import Ingestion

# Between commits the index is left alone for three times as long as the last one took, within these seconds.
MIN_PAUSE, MAX_PAUSE = 1.0, 15.0
# How long a commit waits for another process to let go of the index.
PATIENCE = 600.0
# After a full batch only long enough for a waiting reader, which looks every 20 ms.
_BREATH = 0.05


class Harvest(NamedTuple):
    harvest: str  # its name
    service: str
    location: str
    hit_limit: int

    def source(self, word: str) -> str:
        return f"{self.harvest}/{word}"


def harvest_name(store: Store, name: str | None, service: str, location: str) -> str:
    """The name of the harvest that these options continue, or a free one for a new harvest."""
    places = {harvest: tuple(place) for harvest, *place in store.rows("harvest.harvests")}
    same = [harvest for harvest, place in places.items() if place == (service, location)]
    taken = {taken for (taken,) in store.rows("harvest.taken_names")}
    if name is None:
        names = (f"{service}-{number}" if number > 1 else service for number in count(1))
        return same[0] if same else next(free for free in names if free not in taken)
    if name in taken and name not in same:
        holder = f"a harvest of {places[name][1]}" if name in places else "another source"
        raise OptionError(f"The name '{name}' belongs to {holder}. Give another --source.")
    return name


def word_states(store: Store, harvest: Harvest) -> dict[str, str]:
    """Each word's state, in the order of asking. `short` is done, but under a lower limit that it reached."""
    return dict(store.rows("harvest.states", **harvest._asdict()))


def rare_words(store: Store, sentences: int, min_count: int) -> list[str]:
    return store.arrays("harvest.rare_words", sentences=sentences, min_count=min_count)["word"].tolist()


def enlist(store: Store, harvest: Harvest, words: list[str]) -> None:
    """Enter the words that the ledger lacks, as pending."""
    names = {"name": list(map(harvest.source, words)), "word": words, "turn": np.arange(len(words))}
    store.run("snippets.add_sources", names=names)
    store.run("harvest.enlist", names=names, **harvest._asdict())


class Delivery:
    """One batch of answers. Making it does the work that needs no lock."""

    def __init__(self, harvest: Harvest, answers: Answers) -> None:
        self._harvest, self._answers = harvest, answers
        self._sizes = np.array([query.hits for query in answers.queries], np.int64)
        self._owners = np.repeat(np.arange(len(self._sizes)), self._sizes)
        self._ranks = np.arange(len(answers.hits)) - bounds_of(self._sizes)[self._owners] + 1
        self._sources = [harvest.source(query.word) for query in answers.queries]
        self._batch, self._pages = self._texts()

    def _texts(self) -> tuple[Batch, dict[str, Column]]:
        """Each distinct text under the first query that found it, and each page with its text's digest."""
        _, hits, pages, keys = self._answers
        distinct, firsts = np.unique(hits, return_index=True)
        firsts = firsts[np.searchsorted(distinct, keys)]
        records: dict[str, tuple[str, int, str, str]] = {}
        for page, owner, rank in zip(pages, self._owners[firsts].tolist(), self._ranks[firsts].tolist(), strict=True):
            if page.text.strip():
                records.setdefault(page.text, (self._sources[owner], rank, page.text, ""))
        batch = next(batches_of([Records(*zip(*records.values(), strict=True))], repeat(2**62))) if records else Batch()
        rows = dict(zip(records, count()))
        # The last row is a digest that no snippet has, for pages without text.
        digests = np.frombuffer(batch.digests + bytes(16), "<i8").reshape(-1, 2)
        high, low = digests[np.array([rows.get(page.text, -1) for page in pages], np.int64)].T
        fields = {name: [getattr(page, name).encode() for page in pages] for name in ("title", "url", "metadata")}
        return batch, {"key": keys, "digest_high": high, "digest_low": low, **fields}

    def commit(self, ingestion: Ingestion, first: Callable[[], None]) -> None:
        """Store the snippets and the ledger's rows, in one transaction that begins with the call `first`."""
        store, harvest, queries = ingestion.store, self._harvest, self._answers.queries
        words = [query.word for query in queries]
        stored = dict(store.rows("harvest.stored_hits", queries={"word": words}, harvest=harvest.harvest))
        # New hits take the place of a query's old ones, unless a fault has left them fewer.
        outdone = np.array([bool(query.fault) and query.hits < stored.get(query.word, 0) for query in queries])
        replaced = [
            harvest.source(word) for word, old in zip(words, outdone, strict=True) if word in stored and not old
        ]
        if outdone.any():
            self._without(outdone)
        hits = [stored[query.word] if old else query.hits for query, old in zip(queries, outdone, strict=True)]
        addition = ingestion.prepare(self._batch)
        with store.transaction():
            first()
            enlist(store, harvest, words)
            numbers = dict(store.rows("snippets.source_ids", names={"name": self._sources}))
            ids = np.array([numbers[source] for source in self._sources], np.int32)
            if replaced:
                store.run("harvest.unlink", replaced={"source_id": np.array([numbers[name] for name in replaced])})
            faults = [query.fault for query in queries]
            rows = {"source_id": ids, "hits": np.array(hits), "fault": faults}
            store.run("harvest.record_queries", queries=rows, hit_limit=harvest.hit_limit)
            ingestion.write(addition)
            if len(self._answers.hits):
                self._record_hits(store, ids[self._owners])
            if replaced:
                store.run("harvest.drop_pages")
                ingestion.drop_orphans()

    def _without(self, dropped: Array) -> None:
        """Leave out the hits of some queries."""
        queries, hits, pages, keys = self._answers
        kept = ~dropped[self._owners]
        hits, self._owners, self._ranks = hits[kept], self._owners[kept], self._ranks[kept]
        used = np.flatnonzero(np.isin(keys, hits))
        self._answers = Answers(queries, hits, [pages[at] for at in used], keys[used])
        self._batch, self._pages = self._texts()

    def _record_hits(self, store: Store, sources: Array) -> None:
        hits = {"source_id": sources, "rank": self._ranks, "key": self._answers.hits}
        store.run("harvest.record_hits", hits=hits, pages=self._pages)
        if store.rows("harvest.lost_hits", hits=hits)[0][0]:
            raise StoreError("Part of this harvest was removed while it ran. Run it again.")
        store.run("harvest.share_snippets", hits=hits, first_source=int(sources.min()), last_source=int(sources.max()))


class Batcher:
    """Commits on a second thread, so that neither a slow request nor Ctrl-C holds back the answers in hand."""

    def __init__(self, commit: Callable[[Answers], None], full: int) -> None:
        """`full` is the weight at which a batch is committed at once."""
        self._commit, self._full = commit, full
        self._held: list[Answers] = []
        self._weight = 0
        self._changed = Condition()
        self._over = self._hurried = False

    def run(self, answers: Iterable[Answers]) -> None:
        """Commit all the answers, even if an error or Ctrl-C ends them early."""

        def hurry() -> None:
            self._hurried = True
            self._finish()

        with ThreadPoolExecutor(1) as pool, ExitStack() as stack:
            writing = pool.submit(self._write)
            stack.enter_context(interrupt.finishing(writing.result))
            stack.enter_context(interrupt.finishing(hurry))
            writing.add_done_callback(lambda _: self._finish())
            try:
                for part in answers:
                    with self._changed:
                        self._changed.wait_for(lambda: self._over or self._weight < self._full)
                        if self._over:
                            break
                        self._held.append(part)
                        self._weight += part.weight
                        self._changed.notify_all()
                self._finish()
                writing.result()
            finally:
                hurry()

    def _finish(self) -> None:
        with self._changed:
            self._over = True
            self._changed.notify_all()

    def _write(self) -> None:
        pause = 0.0
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._over or self._weight >= self._full, pause)
                self._changed.wait_for(lambda: self._over or self._held)
                batch, self._held, self._weight = self._held, [], 0
                self._changed.notify_all()
            if not batch:
                return
            sleep(_BREATH if pause else 0)
            started = monotonic()
            self._commit_patiently(Answers.join(batch), started + PATIENCE)
            pause = min(max(3 * (monotonic() - started), MIN_PAUSE), MAX_PAUSE)

    def _commit_patiently(self, batch: Answers, deadline: float) -> None:
        while True:
            try:
                return self._commit(batch)
            except IndexInUseError:
                if self._hurried or monotonic() > deadline:
                    raise
                sleep(_BREATH)
