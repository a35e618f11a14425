"""The verbs that change or inspect the corpus."""

import os
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from morphindex.errors import OptionError
from morphindex.index.base import IndexBase, Progress
from morphindex.memory import DEFAULT_LIMIT, QUERY_LIMIT, Budget
from morphindex.readers.files import FilePath
from morphindex.results import Table
from morphindex.store.connection import open_store
from morphindex.store.queries import Parameters, select
from morphindex.text.languages import scripts

if TYPE_CHECKING:
    from morphindex.readers.corpus import Record
    from morphindex.readers.document import Log
    from morphindex.store.arrival import Arrival
    from morphindex.store.ingestion import Tally

_FOREIGN_SHARE = 0.25


class Ingested(NamedTuple):
    snippets_added: int
    snippets_skipped: int  # already stored, or empty
    snippets_removed: int  # by `replace`
    sentences: int
    sentences_cut: int
    tokens: int
    new_words: int
    seconds: float
    tokens_per_second: int
    notes: tuple[str, ...]
    records_skipped: int  # for having no text, or for repeating the header
    records_mended: int


class Removed(NamedTuple):
    sources: int
    snippets_removed: int


class Stats(NamedTuple):
    path: str
    language: str
    sources: int
    snippets: int
    sentences: int
    tokens: int
    words: int
    segments: int
    stemmers: tuple[str, ...]
    stored: tuple[str, ...]
    bytes: int
    keep_duplicates: bool
    format_version: int
    text_rules: str
    corpus_version: int


class Checked(NamedTuple):
    ok: bool
    faults: tuple[str, ...]


class Compacted(NamedTuple):
    bytes_before: int
    bytes_after: int
    segments_before: int
    segments_after: int


class CorpusVerbs(IndexBase):
    def ingest(
        self,
        *paths: FilePath | Iterable[FilePath],
        lang: str | None = None,
        source: str | None = None,
        replace: bool = False,
        keep_duplicates: bool = False,
        input_format: str | None = None,
        unit: str | None = None,
        column: str | Iterable[str] | None = None,
        encoding: str | None = None,
        memory_limit: str = DEFAULT_LIMIT,
        cluster: str | None = None,
        progress: Progress | None = None,
    ) -> Ingested:
        """Add the snippets of files, folders or stdin (`-`). What is already stored is skipped."""
        from morphindex.readers.corpus import Corpus, layout_of
        from morphindex.readers.frames import is_table
        from morphindex.store.arrival import Arrival

        if any(map(is_table, paths)):
            raise OptionError("`ingest` reads files. Give a data frame or an Arrow table to `ingest_texts`.")
        files = chain.from_iterable([path] if isinstance(path, str | os.PathLike) else path for path in paths)
        corpus = Corpus(files, layout_of(input_format, unit, column, encoding), source)
        language, budget = self._language(lang, keep_duplicates), Budget.of(memory_limit)
        arrival = Arrival.of_files(corpus, replace)
        if not replace and self._exists():
            with self._read() as store:
                arrival.find_repeated(corpus, store)
        return self._ingest(
            corpus,
            corpus.log,
            arrival,
            language,
            keep_duplicates,
            budget,
            cluster,
            lambda: progress(corpus.bytes_read, corpus.total_bytes) if progress else None,
        )

    def ingest_texts(
        self,
        texts: Any,
        source: str | None = None,
        *,
        column: str | Iterable[str] | None = None,
        lang: str | None = None,
        replace: bool = False,
        keep_duplicates: bool = False,
        memory_limit: str = DEFAULT_LIMIT,
    ) -> Ingested:
        """Add strings, each one snippet, or the rows of a data frame, an Arrow table or a list of dictionaries.

        `column` names their text, and the other columns become metadata. The source is `python` unless named.
        """
        from morphindex.readers.corpus import layout_of
        from morphindex.readers.document import Log
        from morphindex.readers.frames import python_entries
        from morphindex.store.arrival import Arrival

        if replace and not source:
            raise OptionError("`replace` needs a `source`, to name what it replaces.")
        name, log, language = source or "python", Log(), self._language(lang, keep_duplicates)
        entries = python_entries(texts, layout_of(None, None, column, None).column, name, log)
        records = ((name, *entry) for entry in entries)
        return self._ingest(records, log, Arrival([name], replace), language, keep_duplicates, Budget.of(memory_limit))

    def _ingest(
        self,
        records: Iterable["Record"],
        log: "Log",
        arrival: "Arrival",
        lang: str,
        keep_duplicates: bool,
        budget: Budget,
        cluster: str | None = None,
        after_batch: Callable[[], None] = lambda: None,
    ) -> Ingested:
        started = time.perf_counter()
        from morphindex.readers.batches import batches_of
        from morphindex.store.ingestion import Ingestion
        from morphindex.workers import start_workers

        batches = batches_of(records, budget.batch_bytes, None if cluster else lang, log)
        # Reading comes first, so that a wrong file or column leaves no empty index behind.
        batches = chain(list(islice(batches, 1)), batches)
        notes: list[str] = []
        with start_workers(cluster) as workers:
            self._create(lang, keep_duplicates)
            with self._write_text(budget, notes) as store:
                ingestion = Ingestion(store, workers, budget)
                arrival.store(ingestion, batches, after_batch)
        tally, seconds = ingestion.tally, time.perf_counter() - started
        return Ingested(
            tally.added,
            tally.skipped,
            tally.removed,
            tally.sentences,
            tally.cut,
            tally.tokens,
            tally.new_words,
            seconds,
            round(tally.tokens / seconds),
            (*notes, *log.notes, *corpus_notes(tally, lang)),
            log.skipped,
            log.mended,
        )

    def remove(self, source: FilePath, *, memory_limit: str = DEFAULT_LIMIT) -> Removed:
        """Take out a source: its name, its file, or a folder of such files. Snippets that another holds stay."""
        from morphindex.store.ingestion import Ingestion
        from morphindex.workers import start_workers

        budget = Budget.of(memory_limit)
        with start_workers() as workers, self._write_text(budget, []) as store, store.transaction():
            sources = _matching([name for (name,) in store.rows("snippets.source_names")], os.fspath(source))
            ingestion = Ingestion(store, workers, budget)
            ingestion.forget(sources)
            ingestion.drop_orphans()
        return Removed(len(sources), ingestion.tally.removed)

    def sql(self, query: str, parameters: Parameters = None, *, memory_limit: str = QUERY_LIMIT) -> Table[Any]:
        """Run one query, which can write nothing. `parameters` fill its `?` or `$name` places."""
        batches = list(self.sql_batches(query, parameters, memory_limit=memory_limit))
        return Table(batches[0].columns, tuple(chain.from_iterable(batches)))

    def sql_batches(
        self, query: str, parameters: Parameters = None, *, memory_limit: str = QUERY_LIMIT
    ) -> Generator[Table[Any], None, None]:
        """As `sql`, a batch of rows at a time. The index stays open until the last is taken."""
        with open_store(self.path, wait=self._wait, memory=Budget.of(memory_limit).query) as store:
            yield from select(store, query, parameters)

    def stats(self) -> Stats:
        """Sizes and settings."""
        with self._read() as store:
            store.staleness.show_verdicts()
            *sizes, stemmers, stored = store.rows("upkeep.stats")[0]
            header = store.header
        settings = header.keep_duplicates, header.format_version, header.text_rules, header.corpus_version
        fields = (*sizes, tuple(stemmers), tuple(stored), self.path.stat().st_size, *settings)
        return Stats._make((str(self.path), header.language, *fields))

    def check(self, *, memory_limit: str = DEFAULT_LIMIT) -> Checked:
        """Tokenise, count and stem the stored text again, and compare with what is stored."""
        from morphindex.store.upkeep import find_faults
        from morphindex.workers import start_workers

        budget = Budget.of(memory_limit)
        with start_workers() as workers, self._read(budget) as store:
            faults = tuple(find_faults(store, workers, budget))
        return Checked(not faults, faults)

    def compact(self, *, rebuild: bool = False, memory_limit: str = DEFAULT_LIMIT) -> Compacted:
        """Merge segments and reclaim space. With `rebuild`, or after the text rules changed, tokenise again."""
        budget, before = Budget.of(memory_limit), self.stats()
        self._compact(budget, rebuild)
        after = self.stats()
        return Compacted(before.bytes, after.bytes, before.segments, after.segments)


def corpus_notes(tally: "Tally", lang: str) -> list[str]:
    """What the user may not expect of the text that a run has added."""
    from morphindex.text.tokeniser import MAX_SENTENCE_TOKENS

    notes = []
    if tally.cut:
        notes.append(f"Cut {tally.cut:,} long sentences into pieces of {MAX_SENTENCE_TOKENS} tokens; no word is lost.")
    foreign = {script: count for script, count in tally.scripts.items() if script not in scripts(lang)}
    if (share := sum(foreign.values()) / max(tally.scripts.total(), 1)) > _FOREIGN_SHARE:
        script = max(foreign, key=foreign.__getitem__).title()
        notes.append(f"{share:.0%} of the words are in another script (mostly {script}) than '{lang}' uses.")
    return notes


def _matching(names: list[str], source: str) -> list[str]:
    """The source of this name, else that of this file, else all those below it."""
    if not source:
        raise OptionError("The source's name is empty. Name a source, a file or a folder.")
    from morphindex.readers.corpus import files_below

    full, linked = os.path.realpath(source), set()
    with suppress(OSError):
        linked = {name for name, _ in files_below(Path(source))}
    for matches in (
        [name for name in names if name == source],
        [name for name in names if name == full],
        [name for name in names if name.startswith((source.rstrip("/") + "/", full + os.sep)) or name in linked],
    ):
        if matches:
            return matches
    known = ", ".join(names[:5]) + (", …" if len(names) > 5 else "")
    raise OptionError(f"The index has no source '{source}'. Its sources: {known or 'none'}.")
