"""Writing an index anew, in a second file: without waste, under today's text rules or format, or only in part."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import duckdb
import numpy as np

from morphindex.errors import StoreError
from morphindex.runtime.arrays import Array, blocks
from morphindex.runtime.workers import Workers, start_workers
from morphindex.settings import Condition
from morphindex.stemmers.packaged import language_stemmer
from morphindex.store.connection import DERIVED_SCHEMA, Store, first_line
from morphindex.store.database import texts_of
from morphindex.store.ingestion import Ingestion
from morphindex.store.segments import Segment, finish_change, list_segments, recount, stretches
from morphindex.store.stems import complete_classes
from morphindex.store.subcorpus import Subcorpus
from morphindex.text.normalisation import TEXT_RULES

_COUNT_TABLES, _MORPHOLOGY_TABLES = (
    set(re.findall(r"CREATE TABLE (\w+)", "".join(texts_of(own)))) for own in ("tables.counts", "morphology.create")
)
_COUNT_TABLES_OF_FORMAT_1 = {"_segments", "_word_counts", "_pairs", "_contexts"}
_CHOSEN_TABLES = set(re.findall(r"INSERT INTO (\w+)", "".join(texts_of("fields.copy"))))
_RESULT_TABLES = set(re.findall(r"DELETE FROM (\w+)", "".join(texts_of("runs.forget") + texts_of("staleness.clear"))))


def rewrite(store: Store, rebuild: bool = False) -> None:
    """With as few segments as memory allows.

    Under new text rules words keep their ids, and so their stems, which only a `rebuild` makes again.
    """
    retokenise, segments = rebuild or not store.header.has_current_text_rules, list_segments(store)
    with start_workers() as workers, store.draft(copied=False):
        _copy(
            store,
            _COUNT_TABLES
            | {
                *["_sentences", "_plain_snippets"] * retokenise,
                *["_stems", "_stemmers", *_MORPHOLOGY_TABLES] * rebuild,
            },
        )
        if retokenise:
            _retokenise(store, workers)
        else:
            _recount(store, workers, segments, store.budget.compact_tokens)


def migrate(store: Store, folder: Path | None = None) -> None:
    """From format 1. Ids, tokens and the corpus's version stay, and so stored results stay current."""
    segments = list_segments(store)
    with start_workers() as workers, store.draft(copied=False, folder=folder):
        _copy(store, _COUNT_TABLES_OF_FORMAT_1)
        store.run("migration.drop_counts")
        taken = {name for (name,) in store.rows("migration.taken_names")}
        for text in (text for statement in DERIVED_SCHEMA for text in texts_of(statement)):
            if taken.isdisjoint(re.findall(r"(?:VIEW|COLUMN|MACRO(?: TABLE)?) (\w+)", text)):
                store.connection.execute(text)
        with store.transaction():
            _recount(store, workers, segments, store.budget.merge_tokens)


def copy_subcorpus(store: Store, conditions: Sequence[Condition], folder: Path) -> None:
    """Make an index of just those snippets, with no stored results. Their tokens and ids stay as they are."""
    records, segments = np.flatnonzero(Subcorpus(store, conditions).records), list_segments(store)
    stemmer = language_stemmer(store.header.language)
    with start_workers() as workers, store.draft(copied=False, folder=folder):
        _copy(store, _COUNT_TABLES | _MORPHOLOGY_TABLES | _CHOSEN_TABLES | _RESULT_TABLES)
        with store.transaction():
            store.run("fields.copy", chosen={"record": records}, stemmer=stemmer.name if stemmer else "")
            _recount(store, workers, segments, store.budget.merge_tokens)
            store.run("snippets.delete_unused_words")


def stored_texts(store: Store) -> Iterator[tuple[Array, tuple[bytes, ...]]]:
    sizes = store.arrays("snippets.sizes")
    for block in blocks(sizes["size"] + 60, store.budget.batch_bytes // 2):
        ids = sizes["id"][block]
        yield ids, tuple(text for _, text in store.rows("snippets.texts", first=int(ids[0]), last=int(ids[-1])))


def _copy(store: Store, skipped: Collection[str]) -> None:
    store.run("upkeep.copy_schema")
    for schema, table, columns in store.rows("upkeep.tables"):
        if schema != "main" or table not in skipped:
            _copy_rows(store, f"{_quoted(schema)}.{_quoted(table)}", ", ".join(map(_quoted, columns)))


def _copy_rows(store: Store, table: str, columns: str) -> None:
    try:
        store.connection.execute(f"INSERT INTO draft.{table} BY NAME SELECT {columns} FROM morphindex.{table}")
    except duckdb.ConstraintException as error:
        problem = f"{store.path} is unchanged: DuckDB cannot copy the table {table} ({first_line(error)})"
        raise StoreError(f"{problem}. Move that table to a file of its own.") from error


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _recount(store: Store, workers: Workers, segments: list[Segment], limit: int) -> None:
    """Count runs of segments as one, up to `limit` tokens. One that is too large for the memory is cut."""
    segments = [part for segment in segments for part in stretches(segment, store.budget.compact_tokens)]
    store.run("upkeep.restart_counts")
    classes = complete_classes(store)
    for run in _runs_within(np.array([segment.tokens for segment in segments]), limit):
        recount(store, workers, segments[run][0].id, segments[run][-1].stop, classes)
    finish_change(store)


def _runs_within(sizes: Array, limit: int) -> Iterator[slice]:
    start = 0
    while start < len(sizes):
        stop = start + max(int(np.searchsorted(np.cumsum(sizes[start:]), limit, side="right")), 1)
        yield slice(start, stop)
        start = stop


def _retokenise(store: Store, workers: Workers) -> None:
    with store.transaction():
        store.run("upkeep.restart_counts")
        store.run("upkeep.restart_text", text_rules=TEXT_RULES)
        store.advance()
    ingestion = Ingestion(store, workers, store.budget)
    for ids, texts in stored_texts(store):
        ingestion.add_stored(ids, texts)
    store.run("snippets.delete_unused_words")
