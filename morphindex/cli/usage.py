"""The commands on how words are used: concordances, frequencies, keywords, collocates and trends."""

from pathlib import Path
from shutil import get_terminal_size
from typing import Any

from morphindex.cli.options import Db, argument, index_at, option, required, takes
from morphindex.cli.output import OutputFormat, show, show_lines
from morphindex.settings import ASSOCIATIONS, Default

_QUERY = "A word or a phrase, which may have the wildcards * and ?, and | between alternatives."
_STEMMER = option(str, "Count the forms of a stem as one: learned for lemmas, or any other stemmer.")
_EXACT = option(bool, "Match the letter case, and the signs between the words.", "--exact")
_LIMIT = option(int, "The rows to list.", default=f"{Default.table_rows} in a table, and else all")


def _limited(form: OutputFormat, options: dict[str, Any], rows: int = Default.table_rows) -> dict[str, Any]:
    return {"limit": rows, **options} if form is OutputFormat.table else options


@takes(
    "where",
    word=argument(str, _QUERY, "QUERY"),
    other=argument(str, "A second query that the sentence must have.", optional=True),
    left=option(int, "The second query may stand up to so many words before the first.", default="anywhere"),
    right=option(int, "Or up to so many words after it.", default="anywhere"),
    stemmer=_STEMMER,
    exact=_EXACT,
    sort=option(str, "By the words on one side, by the hit, or by a field.", metavar="left|right|word|FIELD"),
    sample=option(int, "Draw so many hits at random.", metavar="N"),
    seed=option(int, "Of the sample.", default=Default.seed),
    show=option(list[str], "A field to add as a column. May repeat.", metavar="FIELD"),
    limit=option(int, "Lines to show.", default=f"{Default.concordance_lines}, or the whole sample"),
    width=option(
        int, "Characters on each side.", default=f"what fits in a table, and else {Default.concordance_width}"
    ),
)
def concordance(db: Db, form: OutputFormat, word: str, other: str | None = None, **options: Any) -> None:
    """Show a word, a phrase or a pair in context.

    Example: morphindex concordance "New York" --sort right
    """
    if fit := form is OutputFormat.table and "width" not in options:
        options["width"] = get_terminal_size().columns // 2
    show_lines(index_at(db).concordance(word, other, **options), form, fit)


@takes(
    "where",
    pattern=argument(str, _QUERY, optional=True),
    size=option(int, "List runs of so many words.", default="as many as the pattern has", metavar="N"),
    regex=option(bool, "The pattern is a regular expression.", "--regex"),
    stemmer=_STEMMER,
    min_count=option(int, "Tokens that a row needs.", default=1),
    limit=_LIMIT,
)
def words(db: Db, form: OutputFormat, **options: Any) -> None:
    """List words, lemmas or n-grams by frequency, with their dispersion.

    Example: morphindex words "*ness" --limit 20
    """
    show(index_at(db).words(**_limited(form, options)), form)


@takes(
    where=required(option(list[str], "The part; or use <, <=, >, >= or !=. May repeat.", metavar="FIELD=VALUE")),
    against=option(list[str], "The part to compare with.", default="the rest", metavar="FIELD=VALUE"),
    stemmer=_STEMMER,
    min_count=option(int, "Tokens that a word needs in the part.", default=1),
    limit=_LIMIT,
)
def keywords(db: Db, form: OutputFormat, **options: Any) -> None:
    """List the words that are typical of a part of the corpus.

    Example: morphindex keywords --where party=Democratic --against party=Republican
    """
    show(index_at(db).keywords(**_limited(form, options)), form)


@takes(
    "where",
    word=argument(str, _QUERY),
    other=argument(str, "A second one, to contrast with the first.", optional=True),
    left=option(int, "Words before it.", default=Default.span),
    right=option(int, "Words after it.", default=Default.span),
    by=option(str, f"Rank by {', '.join(ASSOCIATIONS)}.", default=Default.collocates_by, metavar="MEASURE"),
    stemmer=_STEMMER,
    exact=_EXACT,
    min_count=option(int, "Pairs that a collocate needs.", default=f"1, and up to {Default.min_count} for mi"),
    limit=_LIMIT,
)
def collocates(db: Db, form: OutputFormat, word: str, other: str | None = None, **options: Any) -> None:
    """List the words that stand near a word, or contrast two words by them.

    Example: morphindex collocates strong powerful --left 0 --right 1
    """
    options = _limited(form, options, Default.table_rows // (1 if other is None else 3))
    show(index_at(db).collocates(word, other, **options), form)


@takes(
    "where",
    words=argument(list[str], _QUERY, "WORD..."),
    by=required(option(str, "The field whose values are compared.", metavar="FIELD")),
    step=option(str, "Group the values, as 10 does years into decades.", metavar="N|year|month|day"),
    plot=option(Path, "Draw it, as .png, .svg or .pdf.", metavar="FILE"),
    stemmer=_STEMMER,
    exact=_EXACT,
)
def trend(db: Db, form: OutputFormat, words: list[str], **options: Any) -> None:
    """Show how frequent words are for each value of a field.

    Example: morphindex trend war peace --by year --step 10 --plot trend.png
    """
    show(index_at(db).trend(*words, **options), form)
