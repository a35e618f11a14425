"""The four stages of an ingest (deduplicate, tokenise, assign word ids, count), and their undoing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from morphindex.errors import InputError
from morphindex.files.inputs import Batch
from morphindex.runtime.arrays import Array, Sentences, blocks, bounds_of, frequencies, marks, renumber
from morphindex.runtime.workers import Budget, Cluster, Workers
from morphindex.stemmers.packaged import algorithms, language_stemmer, snowball
from morphindex.store import stems
from morphindex.store.connection import Store
from morphindex.store.counts import (
    Segment,
    absorbed_by,
    count_segment,
    list_segments,
    read_sentences,
    recount,
    replace_segments,
)
from morphindex.store.database import Column, Lists, Texts
from morphindex.store.lexicon import known_ids
from morphindex.text.languages import script_of
from morphindex.text.tokeniser import MAX_WORD_CHARACTERS, Tokenised, join, pack, tokenise, tokenise_scan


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


class Ingestion:
    """One run of changes to the corpus. The caller holds a transaction around each call, or around several."""

    def __init__(self, store: Store, workers: Workers, budget: Budget, tally: Tally | None = None) -> None:
        assert store.header.has_current_text_rules
        self.store, self.workers, self.budget = store, workers, budget
        self.tally = tally or Tally()
        self._expecting = False
        # Snowball is quick enough to keep current. Other stemmers catch up when they are next used.
        own = language_stemmer(store.header.language)
        others = [snowball(name) for name in stems.stored_stemmers(store) if name in algorithms()]
        self.stemmers = [own, *others] if own else others

    def add(self, batch: Batch) -> None:
        self.tally.skipped += batch.empty
        if not batch.sizes:
            return
        store = self.store
        arrivals, digests = self._arrivals(batch)
        if self._expecting:
            store.run("sources.see", batch=arrivals)
        fresh = store.arrays("snippets.fresh", batch=arrivals)["at_row"]
        self.tally.added += len(fresh)
        self.tally.skipped += len(batch.sizes) - len(fresh)
        data, offsets = _take_texts(batch, fresh)
        parts = self._start_tokenising(batch, fresh, data, offsets) if len(fresh) else []
        batch.scanner = None
        ids = np.arange(len(fresh)) + store.header.next_snippet
        high, low = digests[fresh].T
        store.append("_snippets", {"id": ids, "high": high, "low": low, "text": Texts(data, offsets)})
        sources = np.asarray(arrivals["source_id"])
        span = {"first_source": int(sources.min()), "last_source": int(sources.max())}
        store.run("snippets.add_origins", batch=arrivals, **span)
        if len(fresh):
            found = join([part.result() for part in parts])
            del data, parts
            _refuse_long_words(found, batch, fresh)
            self._add_sentences(found, ids)

    def add_stored(self, ids: Array, texts: Sequence[bytes]) -> None:
        """Tokenise and count snippets that are already stored."""
        self._add_sentences(tokenise(*pack(texts), self.store.header.language), ids)

    def expect(self, sources: Sequence[str]) -> None:
        """Begin to tick off the stored records of these sources as they arrive again."""
        self.store.run("sources.expect", names={"name": list(sources)})
        self._expecting = True

    def unseen(self) -> tuple[str, int, int] | None:
        """A source whose expected records have not all arrived, with their number and the first one's place."""
        found = self.store.rows("sources.unseen") if self._expecting else []
        self._expecting = bool(found)
        return found[0] if found else None

    def forget(self, sources: Sequence[str]) -> None:
        """Unlink sources from their snippets. `drop_orphans` must follow in the same transaction."""
        for statement in "harvest.forget", "snippets.forget_sources", "sources.forget_files":
            self.store.run(statement, names={"name": list(sources)})

    def drop_orphans(self) -> None:
        """Delete the snippets that no source holds, and count their segments again without them."""
        store = self.store
        touched = store.rows("snippets.segments_with_orphans")
        ((removed,),) = store.rows("snippets.delete_orphans")
        if removed:
            store.run("snippets.delete_orphan_sentences")
            for first, stop, _ in touched:
                recount(store, self.workers, first, stop)
            store.run("snippets.delete_unused_words")
            store.advance()
            self.tally.removed += removed

    def _arrivals(self, batch: Batch) -> tuple[dict[str, Column], Array]:
        store = self.store
        names = {"name": list(dict.fromkeys(batch.sources))}
        store.run("snippets.add_sources", names=names)
        source_ids = dict(store.rows("snippets.source_ids", names=names))
        digests = np.frombuffer(batch.digests, "<i8").reshape(-1, 2).copy()
        arrivals: dict[str, Column] = {
            "at_row": np.arange(len(digests)),
            "digest_high": digests[:, 0],
            "digest_low": digests[:, 1],
            "source_id": np.array([source_ids[name] for name in batch.sources], np.int32),
            "position": np.array(batch.positions, np.int64),
            "metadata": batch.metadata,
        }
        if store.header.keep_duplicates:
            # The k-th copy of a text in a source is a snippet of its own, the same one in every source.
            store.run("snippets.start_repeats")
            repeats = store.arrays("snippets.repeats", batch=arrivals)["repeat"]
            store.run("snippets.note_repeats", batch=arrivals)
            digests[:, 1] ^= repeats
        return arrivals, digests

    def _start_tokenising(self, batch: Batch, fresh: Array, data: Array, offsets: Array) -> list[Any]:
        language, scanner = self.store.header.language, batch.scanner
        if scanner:
            return [self.workers.submit(lambda: tokenise_scan(scanner.finish().select(fresh), language))]
        # Each part repeats the Python work on its distinct words, which threads cannot share out.
        count = self.workers.count if isinstance(self.workers, Cluster) else 1
        parts = [offsets[block.start : block.stop + 1] for block in blocks(np.diff(offsets), len(data) / count + 1)]
        return [self.workers.submit(tokenise, data[part[0] : part[-1]], part - part[0], language) for part in parts]

    def _add_sentences(self, found: Tokenised, snippet_ids: Array) -> None:
        store, before = self.store, self.store.header
        for stemmer in self.stemmers:
            stems.update_stems(store, stemmer)
        word_ids, new_words = self._assign_ids(found)
        sentences = found.sentences
        renumber(sentences.tokens, word_ids)
        store.advance(len(new_words), max(int(snippet_ids[-1]) + 1 - before.next_snippet, 0), len(found.texts))

        merged = absorbed_by(list_segments(store), len(sentences.tokens), self.budget.merge_tokens)
        first = merged[0].id if merged else before.next_sentence
        earlier = [read_sentences(store, first, before.next_sentence)] if merged else []
        whole = Sentences.join([*earlier, sentences])
        counted = count_segment(self.workers, first, whole, store.header.next_word)

        new_ids = np.arange(before.next_word, store.header.next_word, dtype=np.int32)
        stemmed = [
            self.workers.submit(stems.stem_columns, stemmer, new_ids, new_words, before.language)
            for stemmer in self.stemmers
        ]
        store.append("_words", {"id": new_ids, "word": new_words})
        sentence_ids = np.arange(before.next_sentence, store.header.next_sentence)
        store.append(
            "_sentences", {"id": sentence_ids, "snippet_id": snippet_ids[found.texts], "words": Lists(*sentences)}
        )
        replace_segments(store, Segment(first, store.header.next_sentence, len(whole.tokens)), counted)
        for stemmer, columns in zip(self.stemmers, stemmed, strict=True):
            stems.add_stems(store, stemmer.name, columns.result())

        self.tally.sentences += len(found.texts)
        self.tally.tokens += len(sentences.tokens)
        self.tally.new_words += len(new_words)
        self.tally.cut += found.cut

    def _assign_ids(self, found: Tokenised) -> tuple[Array, list[str]]:
        """New words are numbered by falling frequency, which keeps the busy counters together in the cache."""
        ids = known_ids(self.store, found.words)
        frequency = frequencies(found.sentences.tokens, len(ids))
        self.tally.scripts.update(_scripts(found.words, frequency))
        new = np.flatnonzero((ids < 0) & (frequency > 0))
        new = new[np.argsort(-frequency[new], kind="stable")]
        ids[new] = np.arange(len(new)) + self.store.header.next_word
        return ids, list(map(found.words.__getitem__, new.tolist()))


def _take_texts(batch: Batch, rows: Array) -> tuple[Array, Array]:
    """Move some of a batch's texts out of it, so that their memory is free once they are tokenised."""
    data, sizes = np.frombuffer(batch.text, np.uint8), np.array(batch.sizes)
    batch.text = bytearray()
    if len(rows) < len(sizes):
        data = data[np.repeat(marks(rows, len(sizes)), sizes)]
    return data, bounds_of(sizes[rows])


def _scripts(words: list[str], frequency: Array) -> Counter[str]:
    initials = np.bincount(np.array(words, "U1").view(np.uint32), frequency)
    scripts: Counter[str] = Counter()
    for point in np.flatnonzero(initials).tolist():
        if chr(point).isalpha():
            scripts[script_of(chr(point))] += int(initials[point])
    return scripts


def _refuse_long_words(found: Tokenised, batch: Batch, fresh: Array) -> None:
    longest = max(found.words, key=len, default="")
    if len(longest) > MAX_WORD_CHARACTERS:
        held = found.sentences.holding(np.arange(len(found.words)) == found.words.index(longest))
        row = fresh[found.texts[held][0]]
        problem = f"a word is longer than {MAX_WORD_CHARACTERS:,} characters ('{longest[:20]}…'). Remove it."
        raise InputError(batch.sources[row], problem, batch.positions[row])
