"""Options that several commands share, each declared once."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Option

from morphindex.cli.output import Format

if TYPE_CHECKING:
    from morphindex.index.api import Index
    from morphindex.index.settings import Options

Db = Annotated[
    Path | None,
    Option("--db", help="The index file. Default: $MORPHINDEX_DB, else morphindex.duckdb.", metavar="PATH"),
]
Output = Annotated[Format, Option("--format", case_sensitive=False, help="How to print the rows.")]
Lang = Annotated[str | None, Option("--lang", help="ISO 639-1 code; needed once, to create the index.")]
Encoding = Annotated[str | None, Option("--encoding", help="The input's encoding, if it is not UTF-8.")]
InputFormat = Annotated[
    str | None,
    Option("--input-format", metavar="FORMAT", help="Such as text, jsonl or csv. Default: by content and ending."),
]
Unit = Annotated[
    str | None,
    Option(
        "--unit",
        metavar="line|paragraph|file",
        help="One snippet of plain text. Default: line, unless the text is hard-wrapped.",
    ),
]
Column = Annotated[
    list[str] | None,
    Option("--column", help="The field that holds the text: a name, a.path or a number. May repeat. Default: text."),
]
MemoryLimit = Annotated[str, Option("--memory-limit", help="Memory to stay within, such as 2GB or 1500MB.")]

# These are None unless given, so that one which would have no effect can be refused.
Size = Annotated[int | None, Option("-n", help="Neighbours in a neighbourhood. Default: 100.")]
Window = Annotated[int | None, Option("--window", help="Places on either side that count as context. Default: 1.")]
MinCount = Annotated[int | None, Option("--min-count", help="Tokens that a word needs to be a neighbour. Default: 5.")]
Vocabulary = Annotated[
    str | None, Option("--vocabulary", metavar="FILE", help="Draw neighbours from this word list only; - for stdin.")
]
StemmerName = Annotated[
    str | None,
    Option("--stemmer", help="snowball, porter, repaired, table:FILE, command:PROGRAM, opensearch:URL, ..."),
]
Rules = Annotated[
    float | None,
    Option("--rules", metavar="PERCENT", help="Apply only this share of the rules, least harmful first."),
]
ApplyTo = Annotated[
    str | None, Option("--apply-to", metavar="targets|contexts|both", help="What to stem. Default: both.")
]
Measures = Annotated[
    list[str] | None,
    Option("--measure", help="similarity, dice, context, neighbour-max, neighbour-squares or vector. Default: all."),
]
SelectBy = Annotated[
    str | None, Option("--select-by", metavar="dice|context", help="What picks a word's neighbours. Default: dice.")
]
ScoreBy = Annotated[
    str | None,
    Option("--score-by", metavar="dice|context", help="What scores them. Default: context for max, dice for squares."),
]
Theta = Annotated[float | None, Option("--theta", help="The power in neighbour-squares. Default: 2.")]


def measure_options(arguments: dict[str, Any]) -> "Options":
    """The options of the measures that a command was given."""
    from morphindex.index.settings import Settings

    return cast("Options", {name: arguments[name] for name in Settings._fields if arguments.get(name) is not None})


def index_at(db: Path | None) -> "Index":
    """Imported late, so that `--help` loads no numeric library."""
    from morphindex.index.api import Index

    return Index(db)
