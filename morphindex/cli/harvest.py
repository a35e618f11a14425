"""The command that grows the corpus from search queries."""

from typing import Annotated

from typer import Argument, Exit, Option

from morphindex import interrupt
from morphindex.cli.options import Column, Db, Encoding, InputFormat, Lang, MemoryLimit, Output, Unit, index_at
from morphindex.cli.output import Format, note, progress_bar, show_summary
from morphindex.memory import DEFAULT_LIMIT


def harvest(
    from_: Annotated[str, Option("--from", metavar="SOURCE", help="mediawiki, opensearch, searxng or files.")],
    words: Annotated[str | None, Argument(metavar="[WORDS]", help="A word list, a gold file, or - for stdin.")] = None,
    url: Annotated[
        list[str] | None,
        Option(
            "--url",
            "--path",
            help="The server (of a wiki: its api.php). For files: a file or folder, once for each.",
        ),
    ] = None,
    lang: Lang = None,
    limit: Annotated[int, Option(help="The most snippets to keep for a word.")] = 1000,
    source: Annotated[str | None, Option(help="A name for the harvest. Default: as --from.")] = None,
    rare: Annotated[
        int | None, Option(metavar="N", help="In place of WORDS: the index's words with fewer than N sentences.")
    ] = None,
    min_count: Annotated[int | None, Option(help="With --rare: tokens that a word needs. Default: 1.")] = None,
    columns: Annotated[str | None, Option(help="A gold file's two words and score, such as 1,2,4.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only count the requests and their time.")] = False,
    contact: Annotated[
        str | None, Option(help="Your e-mail address, http(s) URL or wiki user. Needed for mediawiki.")
    ] = None,
    delay: Annotated[float | None, Option(help="Seconds between requests. Default: by the source.")] = None,
    timeout: Annotated[float | None, Option(help="Seconds that an answer may take. Default: 30.")] = None,
    retries: Annotated[int | None, Option(help="Further tries after a passing fault. Default: 3.")] = None,
    index: Annotated[str | None, Option(help="opensearch: the index or alias to search.")] = None,
    field: Annotated[str | None, Option(help="opensearch: its text field. Default: text.")] = None,
    sentences: Annotated[bool, Option("--sentences", help="files: sample sentences, not whole records.")] = False,
    input_format: InputFormat = None,
    unit: Unit = None,
    column: Column = None,
    encoding: Encoding = None,
    memory_limit: MemoryLimit = DEFAULT_LIMIT,
    db: Db = None,
    form: Output = Format.table,
) -> None:
    """Search for each word, and add the snippets to the index.

    Example: morphindex harvest words.txt --from mediawiki --contact you@example.org --lang en
    """
    advice = "Interrupted. Run the same command again to ask for the words that are unfinished."
    with interrupt.tidying(lambda: note(advice)), progress_bar("Harvesting") as progress:
        summary = index_at(db).harvest(
            words,
            from_,
            url=url,
            lang=lang,
            limit=limit,
            source=source,
            rare=rare,
            min_count=min_count,
            columns=columns,
            dry_run=dry_run,
            contact=contact,
            delay=delay,
            timeout=timeout,
            retries=retries,
            index=index,
            field=field,
            sentences=sentences,
            input_format=input_format,
            unit=unit,
            column=column,
            encoding=encoding,
            memory_limit=memory_limit,
            progress=progress,
        )
    show_summary(summary, form)
    if getattr(summary, "unfinished", 0):
        raise Exit(1)
