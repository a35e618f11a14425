"""Opening, creating and locking an index."""

import os
import re
import stat
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from morphindex.errors import IndexInUseError, MorphindexError, OptionError, StoreError, explaining_paths, mode_of
from morphindex.files.writing import draft_of, keeping_locks, put_in_place, removed_after, scratch_folder
from morphindex.runtime import interrupt
from morphindex.runtime.workers import Budget
from morphindex.settings import Default, FilePath
from morphindex.store.database import FORMAT_VERSION, ROW_GROUP_SIZE, Database, Header, run_statement
from morphindex.store.staleness import Staleness
from morphindex.text.languages import language_code
from morphindex.text.normalisation import TEXT_RULES

# DuckDB's default is its newest format, which older clients cannot read.
STORAGE_VERSION = "v1.4.0"

# DuckDB's own words for a held file: on POSIX, in this process, and on Windows. The system's part may be translated.
_HELD = re.compile("Could not set lock|file handle conflict|File is already open in")
_LINEAGE = "staleness.create", "staleness.views", "sources.create"


class Store(Database):
    """An open index. Each of its commits also stores which results are stale."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, path: Path) -> None:
        super().__init__(connection, path)
        self.staleness = Staleness(self)

    def add_lineage(self) -> None:
        """Give an index that lacks them the tables of staleness.sql and sources.sql."""
        if not self.has_lineage:
            with self._committed():
                for statement in *_LINEAGE, "comments.create":
                    self.run(statement)
                self.has_lineage = True

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Its commit is in the file itself when it returns, so that a copy of the file needs no log."""
        self.add_lineage()
        with self._committed():
            yield

    @contextmanager
    def _committed(self) -> Iterator[None]:
        self.connection.begin()
        try:
            yield
            self.staleness.store_verdicts()
        except BaseException:
            with suppress(duckdb.Error):
                self.connection.rollback()
                self.header = self._read_header()
            raise
        finally:
            self.staleness = self.staleness.after_commit()
        with interrupt.shielded():
            self.connection.commit()
            self.connection.checkpoint()


def attach(connection: duckdb.DuckDBPyConnection, path: Path, alias: str, write: bool) -> None:
    # ATTACH takes no bound values. It is the only way to set the size of row groups.
    options = f"ROW_GROUP_SIZE {ROW_GROUP_SIZE}, STORAGE_VERSION '{STORAGE_VERSION}'" if write else "READ_ONLY"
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
    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "arrow_large_buffer_size": True,
    }
    if memory:
        config["memory_limit"] = f"{memory}B"
    try:
        with _spill_folder(path) as spill:
            connection = duckdb.connect(config=config | {"temp_directory": spill})
            try:
                connection.execute("SET enable_progress_bar = false")
                yield connection
            finally:
                with keeping_locks(path, own=1):
                    connection.close()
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
def open_store(path: Path, *, wait: float, write: bool = False, memory: int | None = None) -> Iterator[Store]:
    """Open an index, waiting up to `wait` seconds for another process or thread to let go of it."""
    with explaining_paths():
        if not stat.S_ISREG(mode_of(path)):
            raise StoreError(
                f"There is no index at {path}. Check --db, or create one: morphindex ingest FILE --lang en"
            )
    with ExitStack() as after_closing, _connect(path, memory) as connection:
        deadline = time.monotonic() + wait
        while not _try_attach(connection, path, write):
            if time.monotonic() >= deadline:
                raise IndexInUseError(
                    f"{path}: index in use by another process or connection. Wait for it or close it, and run again."
                )
            time.sleep(0.02)
        if write:
            after_closing.enter_context(log_folder(path))
        connection.execute("USE morphindex")
        yield Store(connection, path)


def _try_attach(connection: duckdb.DuckDBPyConnection, path: Path, write: bool) -> bool:
    before = path.stat()
    if not before.st_size and abs(time.time() - before.st_mtime) < 2:
        return False  # `create_store` has just claimed the name
    try:
        with keeping_locks(path):
            attach(connection, path, "morphindex", write)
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
    connection.execute("DETACH morphindex")  # `compact` replaced the file meanwhile
    return False


def _create_store(path: Path, language: str, keep_duplicates: bool) -> None:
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
                for statement in "tables.create", *_LINEAGE, "views.create", "comments.create", "harvest.create":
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


class IndexFile:
    """The path of an index, and short-lived connections to it."""

    def __init__(self, path: FilePath | None, lang: str | None, wait: float) -> None:
        named = path or os.environ.get("MORPHINDEX_DB") or Default.db
        with explaining_paths():
            self.path = Path(os.path.realpath(os.path.expanduser(named)))  # noqa: PTH111 - Path's raises without a home
        self.lang, self.wait = lang, wait

    def exists(self) -> bool:
        with explaining_paths():
            return bool(mode_of(self.path))

    @contextmanager
    def read(self, budget: Budget | None = None) -> Iterator[Store]:
        """If the reader finds a result stale that the views call current, or the reverse, it tells them when it can."""
        store = None
        try:
            with open_store(self.path, wait=self.wait, memory=budget and budget.database) as store:
                yield store
        finally:
            if store and store.staleness.unstored:
                with (
                    suppress(MorphindexError),
                    open_store(self.path, wait=0, write=True) as writer,
                    writer.transaction(),
                ):
                    writer.staleness.adopted = store.staleness.adopted

    def write(self, budget: Budget | None = None) -> AbstractContextManager[Store]:
        return open_store(self.path, wait=self.wait, write=True, memory=budget and budget.database)

    def header(self) -> Header:
        with self.read() as store:
            return store.header

    def language(self, lang: str | None, keep_duplicates: bool = False) -> str:
        """The language of the index, or of the one to create. Refuses options that the index contradicts."""
        lang = lang or self.lang
        lang = lang and language_code(lang)
        if not self.exists():
            if not lang:
                raise OptionError(f"There is no index at {self.path}. Check --db, or give --lang to create one.")
            return lang
        header = self.header()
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
            _create_store(self.path, lang, keep_duplicates)
            self.language(lang, keep_duplicates)  # another process may have come first
