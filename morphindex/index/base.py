"""What every verb starts from: the path of an index, and short-lived connections to it."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from morphindex.errors import MorphindexError, OptionError, StoreError, explaining_paths
from morphindex.memory import Budget
from morphindex.readers.files import FilePath
from morphindex.readers.overrides import overrides_path
from morphindex.store.connection import Store, create_store, open_store
from morphindex.text.languages import language_code
from morphindex.writing import Destination

# Called with the work done so far and the total, where that is known.
Progress = Callable[[float, float | None], None]


class IndexBase:
    def __init__(self, path: FilePath | None = None, *, lang: str | None = None, wait: float = 5.0) -> None:
        """Name an index, without opening it.

        `path` defaults to $MORPHINDEX_DB, else `morphindex.duckdb`. `lang` serves the call that creates the
        index. A call waits up to `wait` seconds while another process or thread holds the file.
        """
        named = path or os.environ.get("MORPHINDEX_DB") or "morphindex.duckdb"
        with explaining_paths():
            self.path = Path(os.path.realpath(os.path.expanduser(named)))  # noqa: PTH111 - Path's raises without a home
        self._lang, self._wait = lang, wait

    def __repr__(self) -> str:
        return f"Index({str(self.path)!r})"

    def _exists(self) -> bool:
        with explaining_paths():
            return self.path.exists()

    @contextmanager
    def _read(self, budget: Budget | None = None) -> Iterator[Store]:
        """If the reader finds a result stale that the views call current, or the reverse, it tells them when it can."""
        store = None
        try:
            with open_store(self.path, wait=self._wait, memory=budget and budget.database) as store:
                yield store
        finally:
            if store and store.staleness.unstored:
                with (
                    suppress(MorphindexError),
                    open_store(self.path, wait=0, write=True) as writer,
                    writer.transaction(),
                ):
                    writer.staleness.adopted = store.staleness.adopted

    def _write(self, budget: Budget | None = None) -> AbstractContextManager[Store]:
        return open_store(self.path, wait=self._wait, write=True, memory=budget and budget.database)

    @contextmanager
    def _write_text(self, budget: Budget, notes: list[str]) -> Iterator[Store]:
        """To change the corpus. An index under older text rules is first brought up to date, which `notes` is told."""
        with self._write(budget) as store:
            if store.header.has_current_text_rules:
                yield store
                return
        self._compact(budget)
        notes.append("Cut the stored text into words again, by this version's rules. Stored results are now stale.")
        with self._write(budget) as store:
            yield store

    def _compact(self, budget: Budget, rebuild: bool = False) -> None:
        from morphindex.store.upkeep import compact
        from morphindex.workers import start_workers

        try:
            with start_workers() as workers, self._write(budget) as store:
                compact(store, workers, budget, rebuild)
        except OSError as error:
            raise StoreError(f"{self.path} cannot be rewritten: {error.strerror}. It is unchanged.") from error

    def _destination(self, out: FilePath, inputs: Iterable[FilePath | None]) -> Destination:
        """The guard on a path to write, which here also spares this index's corpus and overrides."""
        from morphindex.store.sources import is_corpus_text, source_files

        destination = Destination(out, inputs)
        destination.spare([overrides_path(self.path)], "the file of your overrides")  # it may be a link
        if destination.path.exists():
            with self._read() as store:
                destination.spare(source_files(store), "a source of the corpus")
                if is_corpus_text(store, destination.path):
                    raise destination.refusal("text of the corpus")
        return destination

    def _language(self, lang: str | None, keep_duplicates: bool = False) -> str:
        """The language of the index, or of the one to create. Refuses options that the index contradicts."""
        lang = lang or self._lang
        lang = lang and language_code(lang)
        if not self._exists():
            if not lang:
                raise OptionError(f"There is no index at {self.path}. Check --db, or give --lang to create one.")
            return lang
        with self._read() as store:
            header = store.header
        if lang and lang != header.language:
            raise OptionError(
                f"{self.path} is in '{header.language}', not '{lang}'. Leave out --lang, or use another --db."
            )
        if keep_duplicates and not header.keep_duplicates:
            raise OptionError(f"{self.path} was created without --keep-duplicates. Use another --db for that.")
        return header.language

    def _create(self, lang: str, keep_duplicates: bool = False) -> None:
        """Create the index unless it exists."""
        if not self.path.exists():
            create_store(self.path, lang, keep_duplicates)
            self._language(lang, keep_duplicates)  # another process may have come first
