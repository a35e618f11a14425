"""What an ingest means for the sources that the index already has: growth, a replacement, or an edit to refuse."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from morphindex.errors import InputError, OptionError
from morphindex.readers.batches import Batch
from morphindex.readers.corpus import Corpus
from morphindex.store.connection import Store
from morphindex.store.ingestion import Ingestion
from morphindex.store.sources import FileState, files_of, has_only_grown, note_files, state_of


@dataclass
class Arrival:
    sources: list[str]
    replace: bool
    folders: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)  # sources whose stored records must all arrive again
    files: list[FileState] = field(default_factory=list)  # those of a named source

    @classmethod
    def of_files(cls, corpus: Corpus, replace: bool) -> "Arrival":
        if corpus.source:
            return cls(corpus.sources, replace, files=[state_of(name, file) for name, file in corpus.regular.items()])
        if replace and len(corpus.regular) < len(corpus.files):
            raise OptionError(
                "--replace on a pipe needs --source, to name what it replaces. To take a source out, use `remove`."
            )
        return cls(corpus.sources, replace, corpus.folders)

    def find_repeated(self, corpus: Corpus, store: Store) -> None:
        """Call it before the corpus is read."""
        if not corpus.source:
            self.repeated = sorted(_holding_text(store).intersection(corpus.regular))
            corpus.read_first(set(self.repeated))
            return
        # A named source may gather many files and pipes, so it is held to its snippets only when a file changed.
        known = files_of(store, corpus.source)
        for file in self.files:
            old, path = known.get(file.path, file), corpus.regular[file.path]
            if old.digest and old != file and not (has_only_grown(path, old) and corpus.is_by_line(file.path)):
                self.repeated = [corpus.source]
                return

    def store(self, ingestion: Ingestion, batches: Iterator[Batch], after_batch: Callable[[], None]) -> None:
        """Each batch is a commit of its own, once nothing can refuse the run any more."""
        store, noted = ingestion.store, False

        def add(batch: Batch) -> Batch:
            nonlocal noted
            ingestion.add(batch)
            if not noted and self.files:
                known = files_of(store, self.sources[0])
                note_files(
                    store, self.sources[0], [FileState(file.path) for file in self.files if file.path not in known]
                )
                noted = True
            return batch

        def added() -> Iterator[Batch]:
            for batch in batches:
                yield add(batch)
                after_batch()

        if self.replace or self.repeated:
            with store.transaction():
                (self._replace if self.replace else self._repeat)(ingestion, added())
        for batch in batches:
            with store.transaction():
                add(batch)
            after_batch()
        if self.files:
            with store.transaction():
                note_files(store, self.sources[0], self.files)

    def _replace(self, ingestion: Ingestion, added: Iterable[Batch]) -> None:
        store = ingestion.store
        held = _holding_text(store).intersection(self.sources)
        ingestion.forget([*self.sources, *_deleted_from(store, self.folders)])
        arrived = {source for batch in added for source in batch.sources}
        if emptied := sorted(held - arrived):
            raise InputError(emptied[0], "the input has no text, so nothing was changed. To take it out, use `remove`.")
        ingestion.drop_orphans()

    def _repeat(self, ingestion: Ingestion, added: Iterable[Batch]) -> None:
        """Read on until every stored record has arrived again, or until the files that could bring one are over."""
        repeated = set(self.repeated)
        ingestion.expect(self.repeated)
        for batch in added:
            if not ingestion.unseen() or not repeated.issuperset(batch.sources[-1:]):
                break
        if unseen := ingestion.unseen():
            source, count, line = unseen
            raise InputError(
                source,
                f"{count:,} of its stored snippets changed or went (the first was at line {line:,}), so nothing was "
                "ingested.\nGive --replace to swap the old text for the new, or a new --source name to keep both.",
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
            except (FileNotFoundError, NotADirectoryError):
                yield name
            except OSError:
                pass  # it may only be out of reach
