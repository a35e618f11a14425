"""Checking an index against its own text, and rewriting it without waste."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np

from morphindex.errors import IndexInUseError, StoreError
from morphindex.files.writing import draft_of, keeping_locks, put_in_place, remove_drafts
from morphindex.results import Checked, Compacted
from morphindex.runtime.arrays import Array, blocks
from morphindex.runtime.workers import Budget, Workers, start_workers
from morphindex.stemmers.packaged import language_stemmer
from morphindex.store import stems
from morphindex.store.connection import IndexFile, Store, attach, first_line, log_folder
from morphindex.store.counts import Segment, count_segment, list_segments, read_sentences, recount
from morphindex.store.database import Lists
from morphindex.store.ingestion import Ingestion
from morphindex.store.lexicon import known_ids
from morphindex.store.queries import stats
from morphindex.text.normalisation import TEXT_RULES
from morphindex.text.tokeniser import pack, tokenise

_COUNT_TABLES = {"_segments", "_word_counts", "_pairs", "_contexts"}


def check(file: IndexFile, budget: Budget) -> Checked:
    with start_workers() as workers, file.read(budget) as store:
        faults = tuple(_faults(store, workers, budget))
    return Checked(not faults, faults)


def compact(file: IndexFile, budget: Budget, rebuild: bool = False) -> Compacted:
    before = stats(file)

    try:
        with start_workers() as workers, file.write(budget) as store:
            _rewrite(store, workers, budget, rebuild)
    except OSError as error:
        raise StoreError(f"{file.path} cannot be rewritten: {error.strerror}. It is unchanged.") from error
    after = stats(file)
    return Compacted(before.bytes, after.bytes, before.segments, after.segments)


def _faults(store: Store, workers: Workers, budget: Budget) -> Iterator[str]:
    """Tokenise, count and stem again, and name whatever differs from what is stored."""
    result = store.run("upkeep.faults")
    names = [column[0] for column in result.description]
    yield from (f"{count} {name}" for name, count in zip(names, result.fetchall()[0], strict=True) if count)
    if store.header.has_current_text_rules:
        for ids, texts in _stored_texts(store, budget):
            if not _sentences_agree(store, ids, texts):
                yield f"the tokens of snippets {ids[0]} to {ids[-1]} differ from their text"
    for segment in list_segments(store):
        yield from _count_faults(store, workers, segment)
    stemmer = language_stemmer(store.header.language)
    stored = stems.stored_stemmers(store).get(stemmer.name) if stemmer else None
    if stemmer and stored and stored.version == stemmer.version:
        words = store.arrays("words.from_id", first=0)["word"].tolist()
        if stemmer.stem(words) != store.arrays("stems.all", id=stored.id)["stem"].tolist():
            yield "the Snowball stems differ from their words"


def _stored_texts(store: Store, budget: Budget) -> Iterator[tuple[Array, tuple[bytes, ...]]]:
    sizes = store.arrays("snippets.sizes")
    for block in blocks(sizes["size"] + 60, budget.batch_bytes // 2):
        ids = sizes["id"][block]
        yield ids, tuple(text for _, text in store.rows("snippets.texts", first=int(ids[0]), last=int(ids[-1])))


def _sentences_agree(store: Store, ids: Array, texts: tuple[bytes, ...]) -> bool:
    found = tokenise(*pack(texts), store.header.language)
    words = Lists(known_ids(store, found.words)[found.sentences.tokens], found.sentences.bounds)
    recounted = store.rows("upkeep.sentences_digest", batch={"snippet_id": ids[found.texts], "words": words})
    return recounted == store.rows("upkeep.stored_sentences_digest", first=int(ids[0]), last=int(ids[-1]))


def _count_faults(store: Store, workers: Workers, segment: Segment) -> Iterator[str]:
    def digest(table: str, counts: str, **batch: object) -> int:
        statement = "upkeep.word_counts_digest" if table == "_word_counts" else "upkeep.rows_digest"
        return store.rows(statement, counts=counts, id=segment.id, **batch)[0][0]

    sentences = read_sentences(store, segment.id, segment.stop)
    if sentences.tokens.min(initial=0) < 0 or sentences.tokens.max(initial=-1) >= store.header.next_word:
        yield f"segment {segment.id} has tokens that are no words"
        return
    recounted: Counter[str] = Counter()
    for table, columns in count_segment(workers, segment.id, sentences, store.header.next_word):
        recounted[table] += digest(table, "batch", batch=columns)
    for table in "_word_counts", "_pairs", "_contexts":
        if recounted[table] != digest(table, table):
            yield f"the {table[1:].replace('_', ' ')} of segment {segment.id} differ from its sentences"


def _rewrite(store: Store, workers: Workers, budget: Budget, rebuild: bool) -> None:
    """Write a new file with as few segments as memory allows, and swap it in. The old one is untouched.

    Under new text rules words keep their ids, and so their stems, which only a `rebuild` makes again.
    """
    retokenise = rebuild or not store.header.has_current_text_rules
    connection, path = store.connection, store.path
    old_segments = list_segments(store)
    skipped = _COUNT_TABLES | {*["_sentences"] * retokenise, *["_stems", "_stemmers"] * rebuild}
    store.add_lineage()
    remove_drafts(path)
    with draft_of(path) as draft, log_folder(draft):
        attach(connection, draft, "draft", write=True)
        # Copying the catalogue keeps any tables and views that a user has added to the file.
        connection.execute("COPY FROM DATABASE morphindex TO draft (SCHEMA)")
        for schema, table, columns in store.rows("upkeep.tables"):
            if schema != "main" or table not in skipped:
                _copy_rows(store, f"{_quoted(schema)}.{_quoted(table)}", ", ".join(map(_quoted, columns)))
        connection.execute("USE draft")
        if retokenise:
            _retokenise(store, workers, budget)
        else:
            sizes = np.array([segment.tokens for segment in old_segments])
            for block in _runs_within(sizes, budget.compact_tokens):
                with store.transaction():
                    recount(store, workers, old_segments[block][0].id, old_segments[block][-1].stop)
        connection.checkpoint()
        _swap(store, draft)


def _copy_rows(store: Store, table: str, columns: str) -> None:
    try:
        store.connection.execute(f"INSERT INTO draft.{table} BY NAME SELECT {columns} FROM morphindex.{table}")
    except duckdb.ConstraintException as error:
        problem = f"{store.path} is unchanged: DuckDB cannot copy the table {table} ({first_line(error)})"
        raise StoreError(f"{problem}. Move that table to a file of its own.") from error


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _swap(store: Store, draft: Path) -> None:
    close = "USE memory; DETACH morphindex; DETACH draft"
    # Both files stay locked until the old one is closed, so no process or thread meets a half-swapped index.
    with keeping_locks(store.path, own=1):
        try:
            put_in_place(draft, store.path)
        except PermissionError:  # Windows renames no open file, and so none that another process has opened meanwhile
            written = store.path.stat().st_mtime_ns
            store.connection.execute(close)
            if store.path.stat().st_mtime_ns != written:
                raise IndexInUseError(f"{store.path}: index in use by another process. Run again.") from None
            put_in_place(draft, store.path)
        else:
            store.connection.execute(close)


def _runs_within(sizes: Array, limit: int) -> Iterator[slice]:
    start = 0
    while start < len(sizes):
        stop = start + max(int(np.searchsorted(np.cumsum(sizes[start:]), limit, side="right")), 1)
        yield slice(start, stop)
        start = stop


def _retokenise(store: Store, workers: Workers, budget: Budget) -> None:
    with store.transaction():
        store.run("upkeep.restart_text", text_rules=TEXT_RULES)
        store.advance()
    ingestion = Ingestion(store, workers, budget)
    for ids, texts in _stored_texts(store, budget):
        with store.transaction():
            ingestion.add_stored(ids, texts)
    store.run("snippets.delete_unused_words")
