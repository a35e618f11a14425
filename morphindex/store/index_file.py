"""The path of an index, and short-lived connections to it in today's format."""

import copy
import os
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Self

from morphindex.errors import MorphindexError, OptionError, explaining_paths, mode_of
from morphindex.files.writing import scratch_folder
from morphindex.runtime.budget import Budget
from morphindex.settings import Condition, Default, FilePath
from morphindex.store.connection import Store, create_store, open_store
from morphindex.store.database import FORMAT_VERSION, Header
from morphindex.store.locks import PATIENCE, is_at_work
from morphindex.text.languages import language_code
lazy from morphindex.store.rewriting import copy_subcorpus, migrate

_KEPT_SUBCORPORA = 2


class _Drafts:
    """Temporary copies of an index, in private folders that last as long as this object."""

    def __init__(self) -> None:
        self._paths: dict[object, Path] = {}

    def get(self, key: object, name: str, write: Callable[[Path], object]) -> Path:
        """`write` leaves a file of that name in the folder that it is given."""
        if key not in self._paths:
            with ExitStack() as stack, explaining_paths():
                write(folder := stack.enter_context(scratch_folder()))
                weakref.finalize(self, stack.pop_all().close)
            self._paths[key] = folder / name
        return self._paths[key]


class IndexFile:
    def __init__(self, path: FilePath | None, lang: str | None, wait: float) -> None:
        named = path or os.environ.get("MORPHINDEX_DB") or Default.db
        with explaining_paths():
            self.path = Path(os.path.realpath(os.path.expanduser(named)))  # noqa: PTH111 - Path's raises without a home
        self.lang, self.wait, self.title = lang, wait, self.path.name
        self.budget, self._drafts = Budget.of(), _Drafts()
        self._subcorpora: dict[object, IndexFile] = {}

    def within(self, budget: Budget) -> Self:
        """The same under another memory limit. The two share their temporary copies."""
        other = copy.copy(self)
        other.budget = budget
        return other

    @property
    def whole(self) -> IndexFile:
        return self

    def only(self, conditions: tuple[Condition, ...]) -> IndexFile:
        """An index of just the snippets that meet these. The last two are kept for as long as this one is unchanged."""
        if not conditions or not self.exists():
            return self
        state = self.path.stat()
        key = conditions, state.st_ino, state.st_mtime_ns, self.header(), Path.cwd()
        kept = self._subcorpora
        kept[key] = own = kept.pop(key, None) or _SubcorpusFile(self.path, self.lang, self.wait, conditions)
        for old in list(kept)[:-_KEPT_SUBCORPORA]:
            kept.pop(old, None)
        return own.within(self.budget)

    def _store(
        self, wait: float, memory: int | None = None, mapped: bool = True, stand_in: Path | None = None
    ) -> AbstractContextManager[Store]:
        return open_store(self.path, wait, self.budget, memory, mapped, stand_in)

    def exists(self) -> bool:
        with explaining_paths():
            return bool(mode_of(self.path))

    @contextmanager
    def open(self, memory: int | None = None, mapped: bool = True) -> Iterator[Store]:
        """An index of an older format is migrated first."""
        with self._store(self.wait, memory, mapped) as store:
            if store.header.format_version == FORMAT_VERSION:
                yield store
                return
        with self._store(self.wait, memory, mapped, self._migrated()) as store:
            yield store

    @contextmanager
    def read(self) -> Iterator[Store]:
        """If the reader finds a result stale that the views call current, or the reverse, it tells them when it can."""
        store = None
        try:
            with self.open() as store:
                yield store
        finally:
            if store and store.staleness.unstored and store.is_writable:
                with suppress(MorphindexError), self._store(0) as writer, writer.transaction():
                    writer.staleness.adopted = store.staleness.adopted

    @contextmanager
    def write(self) -> Iterator[Store]:
        """With the turn to change the index."""
        with self.open(mapped=False) as store:
            store.release()
            with store.turn(self.wait):
                store.claim()
                yield store

    @contextmanager
    def storing(self) -> Iterator[Store]:
        """A transaction for results that are already made. It needs no turn, and outwaits a command that has it."""
        wait = max(self.wait, PATIENCE * is_at_work(self.path))
        with self._store(wait) as store, store.transaction():
            yield store

    def header(self) -> Header:
        with open_store(self.path, self.wait, self.budget) as store:
            return store.header

    def language(self, lang: str | None, keep_duplicates: bool = False, header: Header | None = None) -> str:
        """The language of the index, or of the one to create. Refuses options that the index contradicts."""
        lang = lang or self.lang
        lang = lang and language_code(lang)
        if not self.exists():
            if not lang:
                raise OptionError(f"There is no index at {self.path}. Check --db, or give --lang to create one.")
            return lang
        header = header or self.header()
        if lang and lang != header.language:
            raise OptionError(
                f"{self.path} is in '{header.language}', not '{lang}'. Leave out --lang, or use another --db."
            )
        if keep_duplicates and not header.keep_duplicates:
            raise OptionError(f"{self.path} was created without --keep-duplicates. Use another --db for that.")
        return header.language

    def create(self, lang: str, keep_duplicates: bool = False) -> None:
        """Create the index unless it exists."""
        if not self.path.exists():
            create_store(self.path, lang, keep_duplicates)
            self.language(lang, keep_duplicates)  # another process may have come first

    def _migrated(self) -> Path:
        """The index itself or, if it cannot be written, a temporary copy that lasts as long as this object."""
        with open_store(self.path, self.wait, self.budget, mapped=False) as store:
            if store.is_writable:
                store.release()
                with store.turn(PATIENCE):
                    if store.header.format_version < FORMAT_VERSION:
                        migrate(store)
                return self.path
            state = self.path.stat()
            return self._drafts.get((state.st_ino, state.st_mtime_ns), self.path.name, partial(migrate, store))


class _SubcorpusFile(IndexFile):
    """It goes by the whole's path, and has its overrides. What is stored in it stays there."""

    def __init__(self, path: Path, lang: str | None, wait: float, conditions: tuple[Condition, ...]) -> None:
        super().__init__(path, lang, wait)
        self._conditions, self.title = conditions, f"{self.title}, where {' and '.join(map(str, conditions))}"
        self._whole = IndexFile(path, lang, wait)

    @property
    def whole(self) -> IndexFile:
        return self._whole.within(self.budget)

    def _write(self, folder: Path) -> None:
        with self.whole.open(mapped=False) as store:
            copy_subcorpus(store, self._conditions, folder)

    @contextmanager
    def _store(
        self, wait: float, memory: int | None = None, mapped: bool = True, stand_in: Path | None = None
    ) -> Iterator[Store]:
        draft = self._drafts.get(None, self.path.name, self._write)
        with open_store(draft, wait, self.budget, memory, mapped) as store:
            store.home = self.path
            yield store
