"""The four stages of an ingest (deduplicate, tokenise, assign word ids, count), and their undoing."""

from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from morphindex.errors import InputError
from morphindex.files.batches import Batch
from morphindex.runtime.arrays import Array, Sentences, Texts, bounds_of, marks, renumber
from morphindex.runtime.budget import Budget
from morphindex.runtime.workers import Workers
from morphindex.stemmers.packaged import algorithms, language_stemmer, snowball
from morphindex.store.adjacency import side_by_side
from morphindex.store.arrivals import Arrivals, Sorted
from morphindex.store.connection import Store
from morphindex.store.counting import histogram
from morphindex.store.database import Lists, Tables
from morphindex.store.lexicon import known_ids
from morphindex.store.segments import (
    WordCount,
    absorbed_by,
    count_classes,
    finish_change,
    follow_removal,
    list_segments,
    new_forms,
    numbered_sentences,
    recount,
    replace_segments,
    stretches,
)
from morphindex.store.stems import NewStems, complete_classes, stored_stemmers, update_stems
from morphindex.text.languages import script_of
from morphindex.text.packed import PackedWords
from morphindex.text.tokeniser import MAX_WORD_CHARACTERS, Tokenised, tokenise

# Work on this many tokens takes about half a second, which readers may as well wait for.
BRIEF_TOKENS = 2_000_000


@dataclass
class Tally:
    """What a run has done so far."""

    added: int = 0
    skipped: int = 0
    removed: int = 0
    sentences: int = 0
    tokens: int = 0
    new_words: int = 0
    cut: int = 0
    scripts: Counter[str] = field(default_factory=Counter)  # tokens by the script of their first letter


class Numbered(NamedTuple):
    """The sentences of a batch, under the ids that it will have in the index."""

    sentences: Sentences
    first: int
    ids: Array
    new_ids: Array
    new_words: PackedWords
    size: int  # above every word id


@dataclass
class Addition:
    """All that a batch adds to an index, ready to be written."""

    tally: Tally = field(default_factory=Tally)
    records: tuple[Batch, Sorted] | None = None  # if any of them is news
    tables: Tables = field(default_factory=list)  # its snippets, words and sentences
    first: int | None = None  # the first sentence of the segment that it has counted
    segment: Tables = field(default_factory=list)
    stems: dict[int, tuple[NewStems, Any]] = field(default_factory=dict)  # by stemmer, with a future of their rules
    counted: list[int] = field(default_factory=list)  # the stemmers whose classes it has counted
    later: Generator[None] | None = None  # on a cluster, the counting that is still to do

    @property
    def is_news(self) -> bool:
        return bool(self.records) or self.first is not None


class Ingestion:
    """One run of changes to the corpus, by a command that has the turn."""

    def __init__(self, store: Store, workers: Workers, budget: Budget, tally: Tally | None = None) -> None:
        assert store.header.has_current_text_rules
        self.store, self.workers, self.budget = store, workers, budget
        self.tally, self.arrivals = tally or Tally(), Arrivals(store)
        # Snowball is quick enough to keep current. Other stemmers catch up when they are next used.
        own = language_stemmer(store.header.language)
        others = [snowball(name) for name in stored_stemmers(store) if name in algorithms()]
        self.stemmers = [own, *others] if own else others

    def run(self) -> AbstractContextManager[None]:
        """Around all of its changes."""
        return nullcontext()

    def prepare(self, batch: Batch) -> Addition:
        """The work that needs no write lock. Within a transaction, rows are written as soon as they are ready."""
        addition = Addition(Tally(skipped=batch.empty))
        if not batch.sizes:
            return addition
        records = self.arrivals.sort(batch)
        fresh, addition.records = records.fresh, (batch, records) if len(records.origins) else None
        addition.tally.added, addition.tally.skipped = len(fresh), batch.empty + len(batch.sizes) - len(fresh)
        data, offsets = _take_texts(batch, fresh)
        tokenised, batch.tokenised = batch.tokenised, None
        if len(fresh):
            self._update_stems()
            ids, (high, low) = records.snippets[fresh], records.digests[fresh].T
            addition.tables.append(("_snippets", {"id": ids, "high": high, "low": low, "text": Texts(data, offsets)}))
            self._hand_over(addition)
            found = (
                tokenised.result().select(fresh) if tokenised else tokenise(data, offsets, self.store.header.language)
            )
            del data, tokenised
            _refuse_long_words(found, batch, fresh)
            self._count(addition, self._number(addition, found, ids))
        return addition

    def write(self, addition: Addition) -> None:
        store, tally = self.store, addition.tally
        if addition.is_news:
            with store.transaction(deletes=addition.first not in (None, store.header.next_sentence)):
                self._hand_over(addition)
                if addition.first is not None:
                    store.advance(tally.new_words, tally.added, tally.sentences)
                    self._write_segment(addition)
        store.release()
        for name, value in vars(tally).items():
            setattr(self.tally, name, getattr(self.tally, name) + value)

    def _write_segment(self, addition: Addition) -> None:
        store = self.store
        assert addition.first is not None
        replace_segments(store, addition.first, store.header.next_sentence, addition.segment)
        finish_change(store)
        for stemmer, (stems, rules) in addition.stems.items():
            stems.add(store, stemmer, rules.result())
        for stemmer in addition.counted:
            store.run("stems.caught_up", id=stemmer)

    def add_stored(self, ids: Array, texts: Sequence[bytes]) -> None:
        """Tokenise and count snippets that are already stored."""
        self._update_stems()
        addition, found = Addition(), tokenise(*Texts.of(texts), self.store.header.language)
        self._count(addition, self._number(addition, found, ids))
        self.write(addition)

    def is_brief(self, sources: Sequence[str]) -> bool:
        """Whether taking out these sources has few tokens to count again."""
        return self.store.rows("snippets.tokens_from", names={"name": list(sources)})[0][0] < BRIEF_TOKENS

    def forget(self, sources: Sequence[str]) -> None:
        """Unlink sources from their snippets. `drop_orphans` must follow before anyone sees the index."""
        with self.store.transaction():
            for statement in "harvest.forget", "snippets.forget_sources", "sources.forget_files":
                self.store.run(statement, names={"name": list(sources)})

    def drop_orphans(self) -> None:
        """Delete the snippets that no source holds, and count their segments again without them."""
        store = self.store
        with store.transaction():
            touched = [first for (first,) in store.rows("snippets.segments_with_orphans")]
            ((removed,),) = store.rows("snippets.delete_orphans")
            if not removed:
                return
            store.run("snippets.delete_orphan_sentences")
            classes = complete_classes(store)
            for segment in (own for own in list_segments(store) if touched and own.id >= touched[0]):
                if len(parts := stretches(segment, store.budget.compact_tokens)) > 1 or segment.id in touched:
                    for first, stop, _ in parts:
                        recount(store, self.workers, first, stop, classes)
                else:
                    follow_removal(store, self.workers, segment.id, segment.stop, classes)
            finish_change(store)
            store.run("snippets.delete_unused_words")
            store.advance()
        self.tally.removed += removed

    def _hand_over(self, addition: Addition) -> None:
        """Write what is ready if a transaction is open, and else let go of the index for now."""
        if not self.store.in_transaction:
            self.store.release()
            return
        if addition.records:
            self.arrivals.add_origins(*addition.records)
            addition.records = None
        while addition.tables:
            self.store.append(*addition.tables.pop(0))

    def _number(self, addition: Addition, found: Tokenised, snippet_ids: Array) -> Numbered:
        before, sentences, tally = self.store.header, found.sentences, addition.tally
        word_ids, new_words = self._assign_ids(found, tally)
        size, stop = before.next_word + len(new_words), before.next_sentence + len(found.texts)
        new_ids, ids = np.arange(before.next_word, size, dtype=np.int32), np.arange(before.next_sentence, stop)
        renumber(sentences.tokens, word_ids)
        snippets = snippet_ids[found.texts]
        addition.tables += [
            ("_words", {"id": new_ids, "word": new_words.texts()}),
            ("_sentences", {"id": ids, "snippet_id": snippets, "words": Lists(*sentences), "start": found.starts}),
        ]
        if found.plain:
            owners, plain = snippet_ids[list(found.plain)], Texts.of(list(found.plain.values()))
            addition.tables.append(("_plain_snippets", {"id": owners, "text": plain}))
        tally.sentences, tally.tokens, tally.new_words = len(ids), len(sentences.tokens), len(new_words)
        tally.cut = len(found.cut)
        return Numbered(sentences, before.next_sentence, ids, new_ids, new_words, size)

    def _count(self, addition: Addition, numbered: Numbered) -> None:
        store, workers, before, tally = self.store, self.workers, self.store.header, addition.tally
        sentences, _, ids, new_ids, new_words, size = numbered
        stop = before.next_sentence + len(ids)
        merged = absorbed_by(list_segments(store), tally.tokens, self.budget.merge_tokens)
        addition.first = first = merged[0].id if merged else before.next_sentence
        if merged:
            earlier_ids, earlier = numbered_sentences(store, first, before.next_sentence)
            ids, sentences = np.append(earlier_ids, ids), Sentences.join([earlier, sentences])
        # Stemming holds the GIL, so it starts when all that is left beside it is kernels.
        stemmed = {own.name: workers.submit(NewStems.of, own, new_ids, new_words) for own in self.stemmers if new_words}
        near = workers.submit(side_by_side, sentences, size)
        count = WordCount(workers, first, stop, sentences, ids, size)
        self._hand_over(addition)
        forms, stored = new_forms(store, first, near.result()), stored_stemmers(store)
        ready, others = count.tables(store)
        classes = {} if new_words else complete_classes(store)
        for name, job in stemmed.items():
            stems = job.result()
            classes[stored[name].id] = stems.join(store, stored[name], size)
            addition.stems[stored[name].id] = stems, workers.submit(stems.rules, before.language)
        addition.counted = list(classes)
        addition.segment = count_classes(store, workers, first, sentences, forms, classes)
        store.release()
        addition.segment += ready + others()

    def _update_stems(self) -> None:
        for stemmer in self.stemmers:
            update_stems(self.store, stemmer, self.store.transaction)

    def _assign_ids(self, found: Tokenised, tally: Tally) -> tuple[Array, PackedWords]:
        """New words are numbered by falling frequency, which keeps the busy counters together in the cache."""
        ids = known_ids(self.store, found.words.texts())
        frequency = histogram(found.sentences.tokens, len(ids))
        tally.scripts = _scripts(found.words, frequency)
        new = np.flatnonzero((ids < 0) & (frequency > 0))
        new = new[np.argsort(-frequency[new], kind="stable")]
        ids[new] = np.arange(len(new)) + self.store.header.next_word
        return ids, found.words.take(new)


def _take_texts(batch: Batch, rows: Array) -> tuple[Array, Array]:
    """Move some of a batch's texts out of it, so that the memory of the others is free."""
    data, sizes = np.frombuffer(batch.text, np.uint8), np.array(batch.sizes)
    batch.text = bytearray()
    if len(rows) < len(sizes):
        data = data[np.repeat(marks(rows, len(sizes)), sizes)]
    return data, bounds_of(sizes[rows])


def _scripts(words: PackedWords, frequency: Array) -> Counter[str]:
    initials = np.bincount(words.initials(), frequency)
    scripts: Counter[str] = Counter()
    for point in np.flatnonzero(initials).tolist():
        if chr(point).isalpha():
            scripts[script_of(chr(point))] += int(initials[point])
    return scripts


def _refuse_long_words(found: Tokenised, batch: Batch, fresh: Array) -> None:
    for at, word in found.words.longer_than(MAX_WORD_CHARACTERS).items():
        row = fresh[found.texts[found.sentences.holding(marks([at], len(found.words)))][0]]
        problem = f"a word is longer than {MAX_WORD_CHARACTERS:,} characters ('{word[:20]}…'). Remove it."
        raise InputError(batch.sources[row], problem, batch.positions[row])
