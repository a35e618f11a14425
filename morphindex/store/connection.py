"""Opening, creating and locking an index, and the one path by which its SQL runs."""

import os
import re
import stat
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

import morphindex.sql
from morphindex import interrupt
from morphindex.arrays import Array
from morphindex.errors import IndexInUseError, StoreError, explaining_paths
from morphindex.locks import keeping_locks
from morphindex.store.columns import ROW_GROUP_SIZE, Column, Frame
from morphindex.store.staleness import Staleness
from morphindex.text.normalisation import TEXT_RULES, lower, normalise
from morphindex.writing import draft_of, put_in_place, removed_after, scratch_folder

FORMAT_VERSION = 1
# DuckDB's default is its newest format, which older clients cannot read.
STORAGE_VERSION = "v1.4.0"

# DuckDB's own words for a held file: on POSIX, in this process, and on Windows. The system's part may be translated.
_HELD = re.compile("Could not set lock|file handle conflict|File is already open in")
_LINEAGE = "staleness.create", "staleness.views", "sources.create"


class Header(NamedTuple):
    format_version: int
    language: str
    keep_duplicates: bool
    text_rules: str
    corpus_version: int
    next_word: int
    next_snippet: int
    next_sentence: int

    @property
    def has_current_text_rules(self) -> bool:
        return self.text_rules.split()[0] == TEXT_RULES  # a Unicode version may follow

    def spelling(self, word: str) -> str:
        """A typed word as this index would store it."""
        return (normalise if self.has_current_text_rules else lower)(word.strip(), self.language)


@cache
def _statements(file: str) -> dict[str, list[str]]:
    text = (Path(morphindex.sql.__file__).parent / f"{file}.sql").read_text(encoding="utf-8")
    _, *parts = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    bodies = ([part for part in body.split(";\n") if part.strip()] for body in parts[1::2])
    return dict(zip(parts[::2], bodies, strict=True))


class Store:
    """An open index."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, path: Path) -> None:
        self.connection, self.path = connection, path
        self.header = self._read_header()
        self.staleness = Staleness(self)

    @cached_property
    def has_lineage(self) -> bool:
        """False for an index that only morphindex 0.1.0 has written to."""
        return bool(self.rows("staleness.exists")[0][0])

    def run(self, statement: str, /, **values: Any) -> duckdb.DuckDBPyConnection:
        """Run `file.name` from `sql/`. A dict of columns is bound as a table, anything else as a value."""
        return _run(self.connection, statement, values)

    def run_temporary(self, statement: str) -> None:
        """Create the views of a statement for this connection alone."""
        for text, _ in _bind(self.connection, statement, {}):
            self.connection.execute(text.replace("CREATE OR REPLACE VIEW", "CREATE TEMP VIEW"))

    def rows(self, statement: str, /, **values: Any) -> list[tuple[Any, ...]]:
        return self.run(statement, **values).fetchall()

    def arrays(self, statement: str, /, **values: Any) -> dict[str, Array]:
        return self.run(statement, **values).fetchnumpy()

    def arrow(self, statement: str, /, **values: Any) -> Any:
        ((text, parameters),) = _bind(self.connection, statement, values)
        return self.connection.sql(text, params=parameters).to_arrow_table()

    def append(self, table: str, columns: Mapping[str, Column]) -> None:
        self.connection.from_arrow(Frame(columns)).insert_into(table)

    def advance(self, words: int = 0, snippets: int = 0, sentences: int = 0) -> None:
        """Use up ids, and begin a new version of the corpus."""
        self.run("tables.advance", words=words, snippets=snippets, sentences=sentences)
        self.header = self._read_header()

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

    def _read_header(self) -> Header:
        try:
            (row,) = self.rows("tables.header")
        except (duckdb.CatalogException, ValueError) as error:
            raise StoreError(f"{self.path} is a DuckDB file, but no morphindex index. Check --db.") from error
        if row[0] > FORMAT_VERSION:
            raise StoreError(
                f"{self.path} has format {row[0]}, newer than this morphindex reads ({FORMAT_VERSION}). "
                "Upgrade morphindex."
            )
        return Header(*row)


def _bind(
    connection: duckdb.DuckDBPyConnection, statement: str, values: dict[str, Any]
) -> list[tuple[str, dict[str, Any]]]:
    file, name = statement.split(".")
    for table, columns in values.items():
        if isinstance(columns, dict):
            connection.register(table, Frame(columns))
    return [(text, {key: values[key] for key in re.findall(r"\$(\w+)", text)}) for text in _statements(file)[name]]


def _run(connection: duckdb.DuckDBPyConnection, statement: str, values: dict[str, Any]) -> Any:
    for text, parameters in _bind(connection, statement, values):
        connection.execute(text, parameters)
    return connection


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
        if not path.is_file():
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
                for statement in "tables.create", *_LINEAGE, "views.create", "comments.create", "harvest.create":
                    _run(connection, statement, {})
                _run(connection, "tables.start", {"format_version": FORMAT_VERSION, **settings})
                connection.commit()
                connection.checkpoint()
            with suppress(FileExistsError), interrupt.shielded():
                path.touch(exist_ok=False)  # of two processes, one gets the name
                log_of(path).unlink(missing_ok=True)  # that of an index that was deleted
                put_in_place(draft, path)
    except OSError as error:
        raise StoreError(f"{path} cannot be created: {error.strerror}. Choose another folder.") from error
