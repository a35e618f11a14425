"""The sizes of an index, and a user's own SQL, which can read the index and other files, and write nothing.

The index is attached read-only, which leaves two ways to write a file: a statement such as COPY, and a table function
such as `enable_logging`. The query runs as a subquery, where DuckDB allows no such statement, not even in a WITH
clause. DuckDB lifts the source of a PIVOT out of that subquery, so COPY is also refused by its words. Of the table
functions, the query may call only those known to read.
"""

import re
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import duckdb

from morphindex.errors import OptionError
from morphindex.results import Stats, Table
from morphindex.store.connection import Store
from morphindex.store.fields import summaries
from morphindex.store.index_file import IndexFile

_BATCH_ROWS = 20_000
_READING = re.compile(
    r"(duckdb|pragma|read|parquet|pg|icu|test)_\w+|sniff_csv|glob|range|generate_series|unnest|repeat(_row)?"
    r"|json_(each|tree)|histogram(_values)?|summary|query_table"
)
_EXPLAIN = re.compile(r"\s*explain\b(\s+analy[sz]e\b|\s*\(\s*(analy[sz]e|format)\b[\w\s,]*\))?", re.IGNORECASE)
# DuckDB's parser takes these for spaces, and its tokeniser for letters.
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200f\u202f\u205f\u2060\u3000\ufeff]")
_READ_ONLY = "`sql` is read-only: it runs one SELECT, PIVOT, DESCRIBE, SHOW or SUMMARIZE, or an EXPLAIN of one."

Parameters = Sequence[Any] | Mapping[str, Any] | None


def stats(file: IndexFile, with_fields: bool = False) -> Stats:
    with file.read() as store:
        store.staleness.show_verdicts()
        *sizes, stemmers, stored = store.rows("upkeep.stats")[0]
        header, summarised = store.header, tuple(summaries(store)) if with_fields else ()
    settings = header.keep_duplicates, header.format_version, header.text_rules, header.corpus_version
    fields = (*sizes, tuple(stemmers), tuple(stored), file.path.stat().st_size, *settings, summarised)
    return Stats._make((str(file.path), header.language, *fields))


def sql_batches(file: IndexFile, query: str, parameters: Parameters) -> Generator[Table[Any]]:
    with file.open(file.budget.query, mapped=False) as store:
        yield from _select(store, query, parameters)


def _select(store: Store, query: str, parameters: Parameters) -> Iterator[Table[Any]]:
    """The rows of one query in batches: at least one, so that the columns are known."""
    store.staleness.show_verdicts()
    connection = store.connection

    def waited(call: Callable[..., Any], *arguments: Any) -> Any:
        """On another thread, since DuckDB looks for a KeyboardInterrupt only between steps that can take seconds."""
        done = thread.submit(call, *arguments)
        try:
            return done.result()
        finally:
            if not done.done():
                connection.interrupt()

    try:
        with ThreadPoolExecutor(1) as thread:
            result = waited(connection.execute, _harmless(store, query), parameters)
            columns = tuple(column[0] for column in result.description)
            yield Table(columns, tuple(waited(result.fetchmany, _BATCH_ROWS)))
            while rows := waited(result.fetchmany, _BATCH_ROWS):
                yield Table(columns, tuple(rows))
    except duckdb.OutOfMemoryException:
        raise
    except duckdb.Error as error:
        if "must be at the top level" in str(error) or "CTE needs a SELECT" in str(error):
            raise OptionError(_READ_ONLY) from error
        raise OptionError("\n".join([line for line in str(error).splitlines() if line][:2])) from error


def _harmless(store: Store, query: str) -> str:
    if re.search("[\0\ud800-\udfff]", query):
        raise OptionError("The query holds a NUL or invalid UTF-8. Type it again.")
    # What parses on its own has balanced brackets, so it cannot close the one around it.
    store.connection.extract_statements(query)
    tokens = _tokens(query)
    while tokens and tokens[-1][1] == ";":
        query = query[: tokens.pop()[0]]
    texts = [text for _, text in tokens]
    if any(a in ("(", ")") and b == "copy" and "to" in texts[at:] for at, (a, b) in enumerate(pairwise(texts))):
        raise OptionError(_READ_ONLY)
    called = {a.strip("\"'`") for a, b in pairwise(texts) if b == "("}
    if unknown := sorted(name for name in called if not _READING.fullmatch(name)):
        for (name,) in store.rows("upkeep.table_functions", names=unknown):
            raise OptionError(f"`sql` is read-only, so it does not call {name}().")
    if any(name.startswith("u&") for name in called):  # escapes could spell any name
        raise OptionError(_READ_ONLY)
    start = tokens[0][0] if tokens else 0
    explain = _EXPLAIN.match(query, start)
    wrapped = f"{explain[0] if explain else ''} FROM ({query[explain.end() if explain else start :]}\n)"
    try:
        store.connection.extract_statements(wrapped)
    except duckdb.ParserException as error:
        raise OptionError(_READ_ONLY) from error
    return wrapped


def _tokens(query: str) -> list[tuple[int, str]]:
    """Where each token starts, and its text in lower case, up to any comment."""
    data = _ODD_SPACE.sub(" ", query).encode()
    starts = [at for at, kind in duckdb.tokenize(data.decode()) if kind != duckdb.token_type.comment]
    texts = [data[a:b].decode(errors="replace") for a, b in pairwise([0, *starts, len(data)])]
    tokens, at = [], len(texts[0])
    for text in texts[1:]:
        tokens.append((at, re.split(r"--|/\*", text)[0].strip().lower()))
        at += len(text)
    return tokens
