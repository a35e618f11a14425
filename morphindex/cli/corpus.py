"""The commands that change or inspect the corpus."""

from contextlib import closing
from itertools import chain
from typing import Annotated

from typer import Argument, Exit, Option

from morphindex.cli.options import (
    Column,
    Db,
    Encoding,
    InputFormat,
    Lang,
    MemoryLimit,
    Output,
    Unit,
    index_at,
)
from morphindex.cli.output import Format, note, progress_bar, show_batches, show_summary, show_text
from morphindex.memory import DEFAULT_LIMIT, QUERY_LIMIT


def ingest(
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Files, folders, or - for stdin.")],
    lang: Lang = None,
    source: Annotated[str | None, Option(help="A name for the source. Default: each file's full path.")] = None,
    replace: Annotated[bool, Option("--replace", help="Swap the source's old content for this.")] = False,
    keep_duplicates: Annotated[
        bool,
        Option("--keep-duplicates", help="Count repeats within a source. Set when the index is created."),
    ] = False,
    input_format: InputFormat = None,
    unit: Unit = None,
    column: Column = None,
    encoding: Encoding = None,
    memory_limit: MemoryLimit = DEFAULT_LIMIT,
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to count on.")] = None,
    db: Db = None,
    form: Output = Format.table,
) -> None:
    """Add snippets to the index.

    Example: morphindex ingest news.jsonl.gz --column body --lang en
    """
    with progress_bar("Ingesting") as progress:
        summary = index_at(db).ingest(
            paths,
            lang=lang,
            source=source,
            replace=replace,
            keep_duplicates=keep_duplicates,
            input_format=input_format,
            unit=unit,
            column=column,
            encoding=encoding,
            memory_limit=memory_limit,
            cluster=cluster,
            progress=progress,
        )
    show_summary(summary, form)


def remove(
    source: Annotated[str, Argument(help="A source's name, its file, or a folder of such files.")],
    memory_limit: MemoryLimit = DEFAULT_LIMIT,
    db: Db = None,
    form: Output = Format.table,
) -> None:
    """Take a source's snippets out again.

    Example: morphindex remove news.jsonl.gz
    """
    show_summary(index_at(db).remove(source, memory_limit=memory_limit), form)


def sql(
    query: Annotated[str, Argument(help="One SELECT, PIVOT, DESCRIBE, SHOW or SUMMARIZE, or an EXPLAIN of one.")],
    memory_limit: MemoryLimit = QUERY_LIMIT,
    db: Db = None,
    form: Output = Format.table,
) -> None:
    """Run a read-only query.

    Example: morphindex sql "FROM dice WHERE word1 = 'tea' ORDER BY dice DESC LIMIT 10"
    """
    with closing(index_at(db).sql_batches(query, memory_limit=memory_limit)) as batches:
        first = next(batches)
        if form is Format.table and first.columns == ("explain_key", "explain_value"):
            show_text("".join(plan for _, plan in first))
        else:
            show_batches(chain([first], batches), form)


def stats(db: Db = None, form: Output = Format.table) -> None:
    """Show the sizes and settings of the index.

    Example: morphindex stats --format json
    """
    show_summary(index_at(db).stats(), form)


def check(memory_limit: MemoryLimit = DEFAULT_LIMIT, db: Db = None, form: Output = Format.table) -> None:
    """Count the stored text again, and compare.

    Example: morphindex check --db news.duckdb
    """
    with progress_bar("Checking"):
        result = index_at(db).check(memory_limit=memory_limit)
    show_summary(result, form)
    if not result.ok:
        note("The index is damaged. `morphindex compact --rebuild` counts it again from its stored text.")
        raise Exit(1)


def compact(
    rebuild: Annotated[bool, Option("--rebuild", help="Also tokenise the stored text again.")] = False,
    memory_limit: MemoryLimit = DEFAULT_LIMIT,
    db: Db = None,
    form: Output = Format.table,
) -> None:
    """Merge segments and reclaim space.

    Example: morphindex compact
    """
    with progress_bar("Compacting"):
        summary = index_at(db).compact(rebuild=rebuild, memory_limit=memory_limit)
    show_summary(summary, form)
