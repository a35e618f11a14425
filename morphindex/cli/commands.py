"""The commands on an index. Each is one library call plus rendering."""

from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

from click import Group
from click.exceptions import Exit

from morphindex.cli.options import (
    LISTING,
    RANKING,
    READING,
    SCORING,
    Db,
    argument,
    index_at,
    option,
    required,
    takes,
)
from morphindex.cli.output import (
    OutputFormat,
    note,
    progress_bar,
    show,
    show_batches,
    show_sections,
    show_summary,
    show_text,
)
from morphindex.errors import OptionError
from morphindex.results import Table
from morphindex.runtime import interrupt
from morphindex.settings import LEARNED, NEIGHBOUR_MEASURES, RARE, SNOWBALL, Default, refuse_idle

materialize = Group("materialize", help="Store neighbourhoods or vectors for the whole vocabulary.")


@takes(
    f"lang {READING} cluster",
    paths=argument(list[str], "Files, folders, or - for stdin.", "PATH..."),
    source=option(str, "A name for the source.", default="each file's full path"),
    replace=option(bool, "Swap the source's old content for this.", "--replace"),
    keep_duplicates=option(bool, "Count repeats within a source. Set when the index is created.", "--keep-duplicates"),
)
def ingest(db: Db, form: OutputFormat, paths: list[str], **options: Any) -> None:
    """Add snippets to the index.

    Example: morphindex ingest news.jsonl.gz --column body --lang en
    """
    with progress_bar("Ingesting") as progress:
        result = index_at(db).ingest(paths, progress=progress, **options)
    show_summary(result, form)


@takes(
    f"lang columns {READING}",
    words=argument(str, "A word list, a gold file, or - for stdin.", "[WORDS]", optional=True),
    from_=required(option(str, "mediawiki, opensearch, searxng or files.", "--from", metavar="SOURCE")),
    url=option(list[str], "The server (of a wiki: its api.php), or each file or folder.", "--url", "--path"),
    limit=option(int, "The most snippets to keep for a word.", default=Default.harvest_limit),
    source=option(str, "A name for the harvest.", default="as --from"),
    rare=option(int, "In place of WORDS: the index's words with fewer than N sentences.", metavar="N"),
    min_count=option(int, "With --rare: tokens that a word needs.", default=Default.harvest_min_count),
    dry_run=option(bool, "Only count the requests and their time.", "--dry-run"),
    contact=option(str, "Your e-mail address, http(s) URL or wiki user. Needed for mediawiki."),
    delay=option(float, "Seconds between requests.", default="by the source"),
    timeout=option(float, "Seconds that an answer may take.", default=Default.timeout),
    retries=option(int, "Further tries after a passing fault.", default=Default.retries),
    index=option(str, "opensearch: the index or alias to search."),
    field=option(str, "opensearch: its text field.", default=Default.field),
    sentences=option(bool, "files: sample sentences, not whole records.", "--sentences"),
)
def harvest(db: Db, form: OutputFormat, words: str | None = None, **options: Any) -> None:
    """Search for each word, and add the snippets to the index.

    Example: morphindex harvest words.txt --from mediawiki --contact you@example.org --lang en
    """
    advice = "Interrupted. Run the same command again to ask for the words that are unfinished."
    with interrupt.tidying(lambda: note(advice)), progress_bar("Harvesting") as progress:
        summary = index_at(db).harvest(words, progress=progress, **options)
    show_summary(summary, form)
    if getattr(summary, "unfinished", 0):
        raise Exit(1)


@takes(source=argument(str, "A source's name, its file, or a folder of such files."))
def remove(db: Db, form: OutputFormat, source: str, **options: Any) -> None:
    """Take a source's snippets out again.

    Example: morphindex remove news.jsonl.gz
    """
    show_summary(index_at(db).remove(source, **options), form)


@takes(
    f"measure {SCORING} encoding where",
    words=argument(list[str], "The two words, or with --matrix any number.", "W1 W2", optional=True),
    matrix=option(bool, "Show one measure for all pairs of the words, as a square.", "--matrix"),
    pairs=option(str, "Two words a line, or - for stdin.", metavar="FILE"),
)
def similar(db: Db, form: OutputFormat, words: list[str] | None = None, **options: Any) -> None:
    """Tell how similar two words are.

    Example: morphindex similar car automobile
    """
    pairs = options.pop("pairs", None)
    if options.pop("matrix", False):
        refuse_idle("with --matrix", {"pairs": pairs, "encoding": options.get("encoding")})
        measure = ",".join(options.pop("measure", [Default.neighbours_by]))
        show_batches([index_at(db).similarity_matrix(words or [], measure, **options)], form)
    elif pairs and not words:
        show(index_at(db).similar_pairs(pairs, **options), form)
    elif words and len(words) == 2 and not pairs:
        refuse_idle("without a file of pairs", {"encoding": options.get("encoding")})
        show(index_at(db).similar(*words, **options), form)
    else:
        raise OptionError("Give either two words or --pairs FILE, such as: morphindex similar car automobile")


@takes(
    f"{LISTING} where against",
    word=argument(str, "The word."),
    measure=option(str, "What to rank by.", default=Default.neighbours_by, metavar="|".join(NEIGHBOUR_MEASURES)),
    hide_inflections=option(
        bool,
        "Leave out the word's own forms, or list them. Default: only dice and context list them.",
        "--hide-inflections/--show-inflections",
    ),
)
def neighbours(db: Db, form: OutputFormat, word: str, **options: Any) -> None:
    """List the words most like a word or phrase.

    Example: morphindex neighbours car -n 20
    """
    show(index_at(db).neighbours(word, **options), form)


@takes(
    f"{SCORING} where",
    word1=argument(str, None, "W1"),
    word2=argument(str, None, "W2"),
    limit=option(int, "Contexts of each kind.", default=Default.explained_contexts),
)
def explain(db: Db, form: OutputFormat, word1: str, word2: str, **options: Any) -> None:
    """Show the counts, contexts and sentences behind two words' scores.

    Example: morphindex explain tea coffee
    """
    evidence = index_at(db).explain(word1, word2, **options)
    show_sections(evidence, form, {"value": "both", "first": word1, "second": word2})


@materialize.add_command
@takes(
    f"{LISTING} cluster",
    measure=option(str, "What to rank by.", default=Default.stored_by, metavar="dice|context|similarity"),
    max_words=option(int, "Take only the most frequent words.", default=f"{Default.max_words}, and all for dice"),
)
def neighbourhoods(db: Db, form: OutputFormat, **options: Any) -> None:
    """Store each word's neighbours, for SQL and for `neighbours`.

    Example: morphindex materialize neighbourhoods --measure similarity -n 20
    """
    with progress_bar("Ranking"):
        result = index_at(db).materialize_neighbourhoods(**options)
    show_summary(result, form)


@materialize.add_command
@takes(
    "min_count stemmer rules apply_to",
    dimensions=option(int, "The length of a vector.", default=Default.dimensions),
    max_words=option(int, "Take only the most frequent words.", default=Default.max_words),
)
def vectors(db: Db, form: OutputFormat, **options: Any) -> None:
    """Store dense vectors, for the `vector` measure and for export.

    Example: morphindex materialize vectors --dimensions 100
    """
    with progress_bar("Reducing"):
        result = index_at(db).materialize_vectors(**options)
    show_summary(result, form)


@takes(
    f"{RANKING} where",
    min_words=option(int, "List only the rules that rest on so many words."),
    scale=option(str, "Divide E by the words' own, or by the largest.", default=Default.scale, metavar="bounded|max"),
)
def distortion(db: Db, form: OutputFormat, **options: Any) -> None:
    """Rank and store a stemmer's rules, least harmful first.

    Example: morphindex distortion --stemmer porter
    """
    with progress_bar("Ranking"):
        result = index_at(db).distortion(**options)
    show(result, form)


@takes(
    f"measure columns encoding {SCORING} where",
    golds=argument(list[str], "Files of rated pairs, or names such as rg65.", "GOLD..."),
    stemmer=option(list[str], "Repeat it to compare stemmers; none is one."),
    by=option(str, "The correlation to compare by.", default=Default.evaluate_by, metavar="pearson|spearman"),
)
def evaluate(db: Db, form: OutputFormat, golds: list[str], **options: Any) -> None:
    """Correlate the measures with human ratings.

    Example: morphindex evaluate rg65 --stemmer none --stemmer snowball
    """
    with progress_bar("Evaluating"):
        result = index_at(db).evaluate(*golds, stemmers=options.pop("stemmer", ()), **options)
    show(result, form, hide=("missing", "pearson_low", "pearson_high", "rules", "apply_to"))


@takes(
    f"columns encoding window {RANKING} where",
    gold=argument(str, "A file of rated pairs, or a name such as rg65."),
    plot=option(Path, "Draw the curves, as .png, .svg or .pdf.", metavar="FILE"),
    step=option(int, "From one share of the rules to the next.", default=Default.sweep_step, metavar="PERCENT"),
    by=option(str, "The correlation to compare by.", default=Default.sweep_by, metavar="pearson|spearman"),
)
def sweep(db: Db, form: OutputFormat, gold: str, **options: Any) -> None:
    """Evaluate over the share of a stemmer's rules that is applied.

    Example: morphindex sweep rg65 --plot sweep.png
    """
    with progress_bar("Sweeping"):
        result = index_at(db).sweep(gold, **options)
    show(result, form, hide=("missing", "spearman_low", "spearman_high"))


_LEARNED = option(str, "learned, learned:none or learned:table:FILE.", default=LEARNED)


@takes(
    "encoding where",
    typed=argument(list[str], "The words, whether or not the corpus has them.", "WORD...", optional=True),
    words=option(str, "One word a line, or - for stdin.", metavar="FILE"),
    text=option(str, "A sentence or a query, whose words are set beside Snowball's stems."),
    forms=option(bool, "List the corpus's forms of the word's lemma, family and compounds.", "--forms"),
    stemmer=_LEARNED,
)
def analyse(db: Db, form: OutputFormat, typed: list[str] | None = None, **options: Any) -> None:
    """Give the lemma, family and parts of words.

    Example: morphindex analyse mice happiness
    """
    with progress_bar("Analysing"):
        result = index_at(db).analyse(*typed or (), **options)
    show(result, form, hide=("terms",))


@takes("where", stemmer=_LEARNED)
def affixes(db: Db, form: OutputFormat, **options: Any) -> None:
    """List the prefixes and suffixes that the corpus shows.

    Example: morphindex affixes --stemmer learned:none
    """
    with progress_bar("Measuring"):
        result = index_at(db).affixes(**options)
    show(result, form)


@takes(
    "stemmer where",
    word=argument(str, "Show this word's class, and how the repair changes it.", optional=True),
    limit=option(int, "The rows to show.", default=f"{Default.audit_rows}; with WORD, all"),
    missed=option(bool, "List forms that the stemmer wrongly keeps apart.", "--missed"),
    unproven=option(bool, "List the suspects with too little evidence.", "--unproven"),
    compounds=option(bool, "List the learned compounds, most frequent first.", "--compounds"),
)
def audit(db: Db, form: OutputFormat, **options: Any) -> None:
    """List the stemmer's most harmful merges, worst first.

    Example: morphindex audit --stemmer porter --limit 20
    """
    with progress_bar("Auditing"):
        result = index_at(db).audit(**options)
    show(result, form)


@takes(
    "input_format column encoding where",
    collection=argument(str, "A folder in BEIR's or TREC's layout, or the documents."),
    stemmer=option(list[str], "Repeat it to compare with the first; none is one.", default="snowball and learned"),
    queries=option(str, "Queries, or a query log; - for stdin.", default="the folder's", metavar="FILE"),
    judgements=option(str, "Query ids, document ids and grades.", default="the folder's", metavar="FILE"),
    changes=option(bool, "List the queries that won and lost, with the words responsible.", "--changes"),
    limit=option(int, "Queries to list: of wins, of losses, or of a log.", default=Default.changed_queries),
)
def relevance(db: Db, form: OutputFormat, collection: str, **options: Any) -> None:
    """Compare stemmers by searching your documents with your queries.

    Example: morphindex relevance products.csv --queries queries.csv --judgements judgements.csv
    """
    with progress_bar("Searching"):
        result = index_at(db).relevance(collection, **options)
    show(result, form)


_FALLBACK = option(str, "The engine's stemmer for words without a rule, or none.", default="its Snowball")


@takes(
    "rules encoding vocabulary where",
    to=required(option(str, "opensearch, elasticsearch, solr, postgres, tsv, synonyms or word2vec.", metavar="TARGET")),
    out=option(Path, "The file to write. --inline needs none.", metavar="FILE"),
    stemmer=option(str, "What to export.", default="learned, the terms; repaired for tsv; snowball with --rules"),
    fallback=_FALLBACK,
    inline=option(bool, "Put the rules in the configuration, so that no file goes on a server.", "--inline"),
    size=option(str, "Keep the rules that matter most within this size.", default="1MB where memory is at stake"),
    only=option(str, "Part nothing that the fallback joins, or ship only your overrides.", metavar="joins|approved"),
    field=option(list[str], "A text field of your documents. May repeat.", default=Default.field),
    synonyms=option(Path, "A reviewed list of synonyms, to go in the analyser.", metavar="FILE"),
    reviewed=option(Path, "Synonyms: write this reviewed list for an analyser of your own.", metavar="FILE"),
    limit=option(int, "Synonyms: the pairs to list for review.", default=Default.synonym_pairs),
    min_count=option(int, "Synonyms: tokens that a word needs.", default=RARE),
)
def export(db: Db, form: OutputFormat, **options: Any) -> None:
    """Write search terms, a stemmer, synonyms or vectors for another tool, and print its configuration.

    Example: morphindex export --to opensearch --inline > settings.json
    """
    with progress_bar("Exporting"):
        done = index_at(db).export(**options)
    if form is not OutputFormat.table:
        show_summary(done, form)
        return
    if done.configuration:
        print(done.configuration, flush=True)
    note(f"Wrote {done.entries:,} entries to {done.path or 'stdout'}.", *done.notes)
    if done.query:
        note("To search:", done.query, wrap=False)


@takes(
    "where",
    old=argument(str, "A stemmer, or a file that `export` wrote."),
    new=argument(str, "Another."),
    fallback=_FALLBACK,
    change=option(str, "List only this kind of change.", metavar="joined|parted"),
    limit=option(int, "The rows to show.", default=Default.changed_matches),
)
def diff(db: Db, form: OutputFormat, old: str, new: str, **options: Any) -> None:
    """List the words that two exports or stemmers match differently, and exit with 1 if there are any.

    Example: morphindex diff snowball settings.json
    """
    with progress_bar("Comparing"):
        changes = index_at(db).diff(old, new, **options)
    show(changes, form)
    if changes:
        raise Exit(1)


@takes(
    "out where",
    stemmer=option(str, "The stemmer to rank and audit.", default=SNOWBALL),
    limit=option(int, "The splits, the joins and the compounds to show.", default=Default.report_merges),
)
def report(db: Db, form: OutputFormat, **options: Any) -> None:
    """Write one self-contained HTML page on the corpus and its stemmer.

    Example: morphindex report --out report.html
    """
    with progress_bar("Writing the report"):
        result = index_at(db).report(**options)
    show_summary(result, form)


@takes(port=option(int, "The port on 127.0.0.1; 0 takes any.", default=f"the first free one from {Default.port}"))
def serve(db: Db, form: OutputFormat, **options: Any) -> None:
    """Explore the corpus and review its morphology in a browser.

    Example: morphindex serve --port 8080
    """

    def ready(address: str) -> None:
        if form is OutputFormat.table:
            show_text(f"Open {address} in a browser. Ctrl-C stops the server.")
        else:
            show(Table(("address",), ((address,),)), form)

    index_at(db).serve(ready=ready, **options)


@takes(
    "where",
    query=argument(str, "One SELECT, PIVOT, DESCRIBE, SHOW or SUMMARIZE, or an EXPLAIN of one."),
)
def sql(db: Db, form: OutputFormat, query: str, **options: Any) -> None:
    """Run a read-only query.

    Example: morphindex sql "FROM dice WHERE word1 = 'tea' ORDER BY dice DESC LIMIT 10"
    """
    with closing(index_at(db).sql_batches(query, **options)) as batches:
        first = next(batches)
        if form is OutputFormat.table and first.columns == ("explain_key", "explain_value"):
            show_text("".join(plan for _, plan in first))
        else:
            show_batches(chain([first], batches), form)


@takes("where", field=option(str, "List this field's values, and how much text each has."))
def stats(db: Db, form: OutputFormat, **options: Any) -> None:
    """Show the sizes, settings and fields of the index.

    Example: morphindex stats --format json
    """
    (show if "field" in options else show_summary)(index_at(db).stats(**options), form)


@takes()
def check(db: Db, form: OutputFormat, **options: Any) -> None:
    """Count the stored text again, and compare.

    Example: morphindex check --db news.duckdb
    """
    with progress_bar("Checking"):
        result = index_at(db).check(**options)
    show_summary(result, form)
    if not result.ok:
        note("The index is damaged. `morphindex compact --rebuild` counts it again from its stored text.")
        raise Exit(1)


@takes(rebuild=option(bool, "Also tokenise the stored text again.", "--rebuild"))
def compact(db: Db, form: OutputFormat, **options: Any) -> None:
    """Merge segments and reclaim space.

    Example: morphindex compact
    """
    with progress_bar("Compacting"):
        result = index_at(db).compact(**options)
    show_summary(result, form)
