"""An open index: its locks, its transactions, and the drafts that replace it."""

import os
import re
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import duckdb

from morphindex.errors import IndexInUseError, StoreError, explaining_paths, mode_of
from morphindex.files.writing import draft_of, keeping_locks, put_in_place, remove_drafts, removed_after, scratch_folder
from morphindex.runtime import interrupt
from morphindex.runtime.budget import Budget
from morphindex.runtime.shelf import Shelf
from morphindex.store import locks
from morphindex.store.database import FORMAT_VERSION, ROW_GROUP_SIZE, Database, run_statement
from morphindex.store.instances import connection_for
from morphindex.store.staleness import Staleness
from morphindex.text.normalisation import TEXT_RULES

# DuckDB's default is its newest format, which older clients cannot read.
STORAGE_VERSION = "v1.4.0"

# DuckDB's own words for a held file: on POSIX, in this process, and on Windows. The system's part may be translated.
_HELD = re.compile("Could not set lock|file handle conflict|File is already open in")
# What a migration makes anew.
DERIVED_SCHEMA = (
    "tables.counts morphology.create staleness.create sources.create staleness.views views.create comments.create"
).split()


class Store(Database):
    """It takes the read lock when a statement needs it, and the write lock only for a transaction."""

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, path: Path, wait: float, budget: Budget, file: Path, mapped: bool
    ) -> None:
        """`file` holds the data. It is `path`, or a copy that stands in for it.

        Reading it `mapped` halves the time of scattered reads, but all that was read counts as the process's memory.
        So only a file that fits DuckDB's share of the budget is.
        """
        self._connection, self._file, self._wait, self.budget = connection, file, wait, budget
        self._mapped = mapped and file.stat().st_size <= budget.database
        self._held = 0
        self._attached = self.in_transaction = self._on_draft = self._is_all_or_nothing = False
        self._before_transaction: Callable[[], object] = lambda: None
        super().__init__(path)
        self.staleness = Staleness(self)

    @property
    def connection(self) -> duckdb.DuckDBPyConnection:
        if not self._attached:
            locks.read_lock(self._file, partial(self._try_attach, False), self._wait)
        return self._connection

    @property
    def room(self) -> int:
        """The bytes that blocks of work may take."""
        return self.budget.room(self.header.next_word, held=self._held)

    def shelf(self) -> Shelf:
        """It takes an eighth of the room, and spills beside the index."""
        return Shelf(self.room // 8, self.home.parent if os.access(self.home.parent, os.W_OK) else None)

    def hold(self, size: int, advice: str = "") -> None:
        """Take bytes from the room for the rest of the call, or refuse it. `advice` says how to need fewer."""
        self._held += size
        self.budget.room(self.header.next_word, held=self._held, advice=advice)

    @contextmanager
    def holding(self, size: int, advice: str = "") -> Iterator[None]:
        self.hold(size, advice)
        yield
        self._held -= size

    @property
    def is_writable(self) -> bool:
        return self._file == self.path and os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)

    def release(self) -> None:
        """Let go of the file until the next statement. Only the turn keeps the corpus as it is meanwhile."""
        if self._attached and not (self.in_transaction or self._on_draft):
            with keeping_locks(self._file, own=1):
                self._connection.execute("USE memory; DETACH morphindex")
            self._attached = False

    @contextmanager
    def turn(self, wait: float) -> Iterator[None]:
        """Be the only command that changes the corpus or its stems. Others may read, and store results."""
        with locks.turn(self.path, wait):
            self.release()
            self.refresh()
            yield

    def claim(self) -> None:
        """Make sure that the index can be written before the work starts. Later commits wait long for readers."""
        with self._write_lock():
            self._wait = max(self._wait, locks.PATIENCE)

    @contextmanager
    def transaction(self, deletes: bool = True) -> Iterator[None]:
        """Its commit is in the file itself when it returns, and stores which results are stale. Inner ones join it.

        Only one that `deletes` has DuckDB merge row groups, which can take longer than a small append.
        """
        if self.in_transaction:
            yield
            return
        self._before_transaction()
        with self._write_lock():
            self._connection.execute("RESET max_vacuum_tasks" if deletes else "SET max_vacuum_tasks = 0")
            self._connection.begin()
            self.in_transaction = True
            try:
                self.refresh()
                yield
                self.staleness.store_verdicts()
            except BaseException:
                with suppress(duckdb.Error):
                    self._connection.rollback()
                    self.header = self._read_header()
                raise
            finally:
                self.staleness, self.in_transaction = self.staleness.after_commit(), False
            with interrupt.shielded():
                self._connection.commit()
                self._connection.checkpoint()

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Several transactions that count as one. From the first on, the work is done on a copy of the index."""

        if self._is_all_or_nothing:
            yield
            return

        def start() -> None:
            self._before_transaction = lambda: None
            stack.enter_context(self.draft(copied=True))

        with ExitStack() as stack:
            stack.callback(setattr, self, "_before_transaction", self._before_transaction)
            stack.callback(setattr, self, "_is_all_or_nothing", False)
            self._before_transaction, self._is_all_or_nothing = start, True
            yield

    @contextmanager
    def draft(self, copied: bool, folder: Path | None = None) -> Iterator[None]:
        """Work on a second file, which then takes the index's place, unless it is to stay in `folder`.

        The index stays attached as `morphindex`, and its read lock keeps every writer out.
        """
        with ExitStack() as stack:
            with self._explaining_files():
                if folder:
                    draft = folder / self.path.name
                else:
                    if log_of(self.path).exists():
                        with self._write_lock():
                            self._connection.checkpoint()
                    remove_drafts(self.path)
                    draft = stack.enter_context(draft_of(self.path))
                stack.enter_context(log_folder(draft))
                self.release()
                self._mapped = False
                connection = self.connection
                if copied:
                    with self.path.open("rb") as source, draft.open("wb") as target:
                        shutil.copyfileobj(source, target, 1 << 22)
                        with keeping_locks(self.path):
                            source.close()
            attach(connection, draft, "draft", write=True)
            connection.execute("USE draft")
            self._on_draft = True
            yield
            connection.checkpoint()
            if not folder:
                with self._explaining_files():
                    self._swap(draft)

    @contextmanager
    def _explaining_files(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"{self.path} cannot be rewritten: {error.strerror}. It is unchanged.") from error

    def _swap(self, draft: Path) -> None:
        close = "USE memory; DETACH morphindex; DETACH draft"
        # Both files stay locked until the old one is closed, so no process or thread meets a half-swapped index.
        with keeping_locks(self.path, own=1):
            try:
                put_in_place(draft, self.path)
            except PermissionError:  # Windows renames no open file, and so none that another process has opened
                written = self.path.stat().st_mtime_ns
                self._connection.execute(close)
                if self.path.stat().st_mtime_ns != written:
                    raise IndexInUseError(f"{self.path}: index in use by another process. Run again.") from None
                put_in_place(draft, self.path)
            else:
                self._connection.execute(close)
        self._attached = self._on_draft = False

    def refresh(self) -> None:
        """Take a lock if none is held, and forget what was read before."""
        self.header, self.staleness = self._read_header(), self.staleness.after_commit()

    @contextmanager
    def _write_lock(self) -> Iterator[None]:
        if self._on_draft:
            yield
            return
        self.release()
        with log_folder(self.path), locks.write_lock(self.path, partial(self._try_attach, True), self._wait):
            try:
                yield
            finally:
                with suppress(duckdb.Error):  # after a fatal error, only closing is left
                    self.release()

    def _try_attach(self, write: bool) -> bool:
        self._attached = _try_attach(self._connection, self.path if write else self._file, write, self._mapped)
        if self._attached:
            self._connection.execute("USE morphindex")
        return self._attached


def attach(connection: duckdb.DuckDBPyConnection, path: Path, alias: str, write: bool, mapped: bool = False) -> None:
    # ATTACH takes no bound values. It is the only way to set the size of row groups.
    options = f"ROW_GROUP_SIZE {ROW_GROUP_SIZE}, STORAGE_VERSION '{STORAGE_VERSION}'" if write else "READ_ONLY"
    options += ", IO_MODE 'MMAP'" * (mapped and not write)
    literal = str(path).replace("'", "''")
    connection.execute(f"ATTACH '{literal}' AS {alias} (TYPE duckdb, {options})")


def log_of(path: Path) -> Path:
    """DuckDB's write-ahead log. It takes a `?` for the start of a URL's query, and puts `.wal` before that."""
    head, mark, tail = (str(path), "", "") if path.drive.startswith("\\\\?") else str(path).partition("?")
    return Path(f"{head}.wal{mark}{tail}")


@contextmanager
def log_folder(path: Path) -> Iterator[None]:
    """Below a folder with `?` in its name, the log lies in a twin of that folder, which exists only while in use."""
    folder = log_of(path).parent
    twins = [parent for parent in (folder, *folder.parents) if parent not in path.parents]

    def remove() -> None:
        with suppress(OSError):
            for twin in twins:
                twin.rmdir()

    with explaining_paths():
        for twin in reversed(twins):
            twin.mkdir(0o700, exist_ok=True)
    with interrupt.always(remove):
        yield


@contextmanager
def _spill_folder(path: Path) -> Iterator[str]:
    """Beside the index, or in the system's folder if that is read-only. Empty if there is nowhere to spill to."""
    with ExitStack() as stack:
        beside, folder = os.access(path.parent, os.W_OK), ""
        if beside and (not path.exists() or path.stat().st_mode & stat.S_IROTH):
            # DuckDB makes it only if it is needed, but lets everyone read it.
            folder = f"{path}.{os.urandom(4).hex()}.tmp"
            stack.enter_context(removed_after(Path(folder)))
        else:
            with suppress(OSError):
                folder = str(stack.enter_context(scratch_folder(path.parent if beside else None, suffix=".tmp")))
        yield folder


@contextmanager
def _connect(path: Path, memory: int | None) -> Iterator[duckdb.DuckDBPyConnection]:
    try:
        with _spill_folder(path) as spill, connection_for(path, memory, spill) as connection:
            yield connection
    except duckdb.OutOfMemoryException as error:
        raise StoreError(f"{path}: out of memory or of space to spill to. Raise --memory-limit.") from error
    except (duckdb.OperationalError, duckdb.FatalException) as error:
        raise StoreError(
            f"{path}: {first_line(error)}\nWhat was committed before is kept. Mend the cause, and run again."
        ) from error
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # how DuckDB passes on Ctrl-C
            raise KeyboardInterrupt from error
        raise


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


@contextmanager
def open_store(
    path: Path,
    wait: float,
    budget: Budget,
    memory: int | None = None,
    mapped: bool = True,
    stand_in: Path | None = None,
) -> Iterator[Store]:
    """Open an index, waiting up to `wait` seconds for another process or thread to let go of it.

    DuckDB may take `memory`, which by default is its share of the budget.
    """
    with explaining_paths():
        if not stat.S_ISREG(mode_of(path)):
            raise StoreError(
                f"There is no index at {path}. Check --db, or create one: morphindex ingest FILE --lang en"
            )
    with _connect(path, memory or budget.database) as connection:
        yield Store(connection, path, wait, budget, stand_in or path, mapped)


def _try_attach(connection: duckdb.DuckDBPyConnection, path: Path, write: bool, mapped: bool) -> bool:
    before = path.stat()
    if not before.st_size and abs(time.time() - before.st_mtime) < 2:
        return False  # `create_store` has just claimed the name
    try:
        with keeping_locks(path):
            attach(connection, path, "morphindex", write, mapped)
    except duckdb.Error as error:
        if _HELD.search(str(error)):
            return False
        if "not a valid DuckDB" in str(error) or not before.st_size:
            raise StoreError(f"{path} is not a morphindex index. Check --db.") from error
        problem = f"{path} cannot be opened: {first_line(error)}"
        if log_of(path).exists():
            problem += (
                f"\nIf you restored or copied the index, {log_of(path)} is the log of another state: move it away."
            )
        raise StoreError(problem) from error
    if path.stat().st_ino == before.st_ino:
        return True
    connection.execute("DETACH morphindex")  # a draft took its place meanwhile
    return False


def create_store(path: Path, language: str, keep_duplicates: bool) -> None:
    """Make an empty index. It appears whole, and never replaces a file."""
    if not path.parent.is_dir():
        raise StoreError(f"The folder {path.parent} does not exist. Create it, or check --db.")
    settings = {"language": language, "keep_duplicates": keep_duplicates, "text_rules": TEXT_RULES}
    try:
        with draft_of(path) as draft, log_folder(draft):
            with _connect(path, None) as connection:
                attach(connection, draft, "morphindex", write=True)
                connection.execute("USE morphindex")
                connection.begin()
                for statement in "tables.create", *DERIVED_SCHEMA, "harvest.create":
                    run_statement(connection, statement, {})
                run_statement(connection, "tables.start", {"format_version": FORMAT_VERSION, **settings})
                connection.commit()
                connection.checkpoint()
            with suppress(FileExistsError), interrupt.shielded():
                path.touch(exist_ok=False)  # of two processes, one gets the name
                log_of(path).unlink(missing_ok=True)  # that of an index that was deleted
                put_in_place(draft, path)
    except OSError as error:
        raise StoreError(f"{path} cannot be created: {error.strerror}. Choose another folder.") from error
