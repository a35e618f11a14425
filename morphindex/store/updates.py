"""Changing the corpus: `ingest` and `remove`."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from morphindex.errors import InputError, OptionError, first_few
from morphindex.files.batches import Batch, Records, batches_of
from morphindex.files.document import Layout, Log, in_columns
from morphindex.files.inputs import InputFiles, layout_of, sources_named
from morphindex.files.records import is_table, python_entries
from morphindex.results import Ingested, Removed
from morphindex.runtime.workers import start_workers
from morphindex.settings import FilePath, Names, Progress
from morphindex.store.connection import Store
from morphindex.store.index_file import IndexFile
from morphindex.store.ingestion import BRIEF_TOKENS, Addition, Ingestion, Tally
from morphindex.store.rewriting import rewrite
from morphindex.store.sources import FileState, files_of, has_only_grown, note_files, state_of
from morphindex.text.languages import scripts
from morphindex.text.tokeniser import MAX_SENTENCE_TOKENS
lazy from morphindex.files.shares import shared_batches
lazy from morphindex.store.relay import ClusterIngestion

_FOREIGN_SHARE = 0.25


class IngestOptions(NamedTuple):
    source: str | None
    lang: str | None
    replace: bool
    keep_duplicates: bool
    cluster: str | None = None


def ingest_files(
    file: IndexFile,
    paths: Sequence[FilePath | Iterable[FilePath]],
    layout: Layout,
    options: IngestOptions,
    progress: Progress | None,
) -> Ingested:
    if any(map(is_table, paths)):
        raise OptionError("`ingest` reads files. Give a data frame or an Arrow table to `ingest_texts`.")
    named = chain.from_iterable([path] if isinstance(path, str | os.PathLike) else path for path in paths)
    inputs = InputFiles(named, layout, options.source)
    arrival, header = Arrival.of_files(inputs, options.replace), None
    if not options.replace and file.exists():
        with file.read() as store:
            arrival.find_repeated(inputs, store)
            header = store.header
    lang = file.language(options.lang, options.keep_duplicates, header)

    def after_batch() -> None:
        if progress:
            progress(inputs.bytes_read, inputs.total_bytes)

    return _ingest(file, inputs, inputs.log, arrival, lang, options, after_batch)


def ingest_texts(file: IndexFile, texts: Any, column: Names | None, options: IngestOptions) -> Ingested:
    if options.replace and not options.source:
        raise OptionError("`replace` needs a `source`, to name what it replaces.")
    name, log, lang = options.source or "python", Log(), file.language(options.lang, options.keep_duplicates)
    entries = python_entries(texts, layout_of(None, None, column, None).column, name, log)
    records = (Records([name] * len(block.texts), *block) for block in in_columns(entries))
    return _ingest(file, records, log, Arrival([name], options.replace), lang, options, lambda: None)


def _ingest(
    file: IndexFile,
    records: Iterable[Records],
    log: Log,
    arrival: Arrival,
    lang: str,
    options: IngestOptions,
    after_batch: Callable[[], None],
) -> Ingested:
    started, budget, cluster = time.perf_counter(), file.budget, options.cluster

    notes: list[str] = []
    with start_workers(cluster) as workers:
        if cluster and isinstance(records, InputFiles):
            batches = shared_batches(records, workers, budget, lang)
        else:
            batches = batches_of(records, budget.batches(file.path.stat().st_size if file.exists() else 0), lang, log)
        # Reading comes first, so that a wrong file or column leaves no empty index behind.
        batches = chain(list(islice(batches, 1)), batches)
        file.create(lang, options.keep_duplicates)
        with writing_text(file, notes) as store:
            ingestion = (ClusterIngestion if cluster else Ingestion)(store, workers, budget)
            with ingestion.run():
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


def remove(file: IndexFile, source: FilePath) -> Removed:
    with start_workers() as workers, writing_text(file, []) as store:
        names = [name for (name,) in store.rows("snippets.source_names")]
        if not (sources := sources_named(names, os.fspath(source))):
            known = first_few(names, 5)
            raise OptionError(f"The index has no source '{os.fspath(source)}'. Its sources: {known or 'none'}.")
        ingestion = Ingestion(store, workers, file.budget)
        with store.transaction() if ingestion.is_brief(sources) else store.all_or_nothing():
            ingestion.forget(sources)
            ingestion.drop_orphans()
    return Removed(len(sources), ingestion.tally.removed)


@contextmanager
def writing_text(file: IndexFile, notes: list[str]) -> Iterator[Store]:
    """To change the corpus. An index under older text rules is first brought up to date, which `notes` is told."""
    with file.write() as store:
        if not store.header.has_current_text_rules:
            rewrite(store)
            notes.append("Cut the stored text into words again, by this version's rules. Stored results are now stale.")
        yield store


def corpus_notes(tally: Tally, lang: str) -> list[str]:
    """What the user may not expect of the text that a run has added."""

    notes = []
    if tally.cut:
        notes.append(f"Cut {tally.cut:,} long sentences into pieces of {MAX_SENTENCE_TOKENS} tokens; no word is lost.")
    foreign = {script: count for script, count in tally.scripts.items() if script not in scripts(lang)}
    if (share := sum(foreign.values()) / max(tally.scripts.total(), 1)) > _FOREIGN_SHARE:
        script = max(foreign, key=foreign.__getitem__).title()
        notes.append(f"{share:.0%} of the words are in another script (mostly {script}) than '{lang}' uses.")
    return notes


@dataclass
class Arrival:
    """What an ingest means for the sources that the index has: growth, a replacement, or an edit to refuse."""

    sources: list[str]
    replace: bool
    folders: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)  # sources whose stored records must all arrive again
    files: list[FileState] = field(default_factory=list)  # those of a named source

    @classmethod
    def of_files(cls, inputs: InputFiles, replace: bool) -> Arrival:
        if inputs.source:
            return cls(inputs.sources, replace, files=[state_of(name, file) for name, file in inputs.regular.items()])
        if replace and len(inputs.regular) < len(inputs.files):
            raise OptionError(
                "--replace on a pipe needs --source, to name what it replaces. To take a source out, use `remove`."
            )
        return cls(inputs.sources, replace, inputs.folders)

    def find_repeated(self, inputs: InputFiles, store: Store) -> None:
        """Call it before the files are read."""
        if not inputs.source:
            self.repeated = sorted(_holding_text(store).intersection(inputs.regular))
            inputs.read_first(set(self.repeated))
            return
        # A named source may gather many files and pipes, so it is held to its snippets only when a file changed.
        known = files_of(store, inputs.source)
        for file in self.files:
            old, path = known.get(file.path, file), inputs.regular[file.path]
            if old.digest and old != file and not (has_only_grown(path, old) and inputs.is_by_line(file.path)):
                self.repeated = [inputs.source]
                return

    def store(self, ingestion: Ingestion, batches: Iterator[Batch], after_batch: Callable[[], None]) -> None:
        """Each batch is a commit of its own, once nothing can refuse the run any more."""
        store, noted = ingestion.store, not self.files

        def reported(batches: Iterator[Batch]) -> Iterator[Batch]:
            for batch in batches:
                yield batch
                after_batch()

        def write(addition: Addition) -> None:
            nonlocal noted
            with nullcontext() if noted or not addition.is_news else store.transaction():
                if addition.is_news and not noted:
                    known = files_of(store, self.sources[0])
                    note_files(store, self.sources[0], [FileState(f.path) for f in self.files if f.path not in known])
                    noted = True
                ingestion.write(addition)

        batches = reported(batches)
        if self.replace:
            self._replace(ingestion, batches, write)
        elif self.repeated:
            self._repeat(ingestion, batches, write)
        for batch in batches:
            with ExitStack() as stack:
                # An empty index costs nothing to copy. On a copy, DuckDB can write while Python works on the words.
                if len(batch.text) > 4 * BRIEF_TOKENS and store.header.next_snippet == 1:
                    stack.enter_context(store.all_or_nothing())
                    stack.enter_context(store.transaction(deletes=False))
                write(ingestion.prepare(batch))
        if self.files:
            with store.transaction():
                note_files(store, self.sources[0], self.files)

    def _replace(self, ingestion: Ingestion, batches: Iterator[Batch], write: Callable[[Addition], None]) -> None:
        store, first = ingestion.store, next(batches, Batch())
        held = _holding_text(store).intersection(self.sources)
        gone = [*self.sources, *_deleted_from(store, self.folders)]
        brief = not first.full and len(first.text) < 4 * BRIEF_TOKENS and ingestion.is_brief(gone)
        with store.transaction() if brief else store.all_or_nothing():
            ingestion.forget(gone)
            for batch in chain([first], batches):
                held.difference_update(batch.sources)
                write(ingestion.prepare(batch))
            if held:
                raise InputError(
                    min(held), "the input has no text, so nothing was changed. To take it out, use `remove`."
                )
            ingestion.drop_orphans()

    def _repeat(self, ingestion: Ingestion, batches: Iterator[Batch], write: Callable[[Addition], None]) -> None:
        """Read on until every stored record has arrived again, or until the files that could bring one are over."""
        repeated, arrivals = set(self.repeated), ingestion.arrivals
        arrivals.expect(self.repeated)
        with ExitStack() as stack:
            for at, batch in enumerate(batches):
                addition = ingestion.prepare(batch)
                if not arrivals.unseen():
                    stack.close()  # so that a file which has only grown needs no copy
                    write(addition)
                    break
                if not (batch.full and repeated.issuperset(batch.sources[-1:])):
                    break
                if not at:
                    stack.enter_context(ingestion.store.all_or_nothing())
                write(addition)
                del addition
            if unseen := arrivals.unseen():
                source, count, line = unseen
                raise InputError(
                    source,
                    f"{count:,} of its stored snippets changed or went (the first was at line {line:,}), so nothing "
                    "was ingested.\n"
                    "Give --replace to swap the old text for the new, or a new --source name to keep both.",
                )


def _holding_text(store: Store) -> set[str]:
    return {name for (name,) in store.rows("sources.holding_text")}


def _deleted_from(store: Store, folders: list[str]) -> Iterator[str]:
    """The sources that were files in these folders, and are no longer there."""
    below = tuple(folder.rstrip(os.sep) + os.sep for folder in folders)
    for (name,) in store.rows("sources.named_by_path"):
        if name.startswith(below):
            try:
                Path(name).stat()
            except FileNotFoundError, NotADirectoryError:
                yield name
            except OSError:
                pass  # it may only be out of reach
