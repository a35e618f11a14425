"""How a command declares its options, and those that several commands share."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from morphindex.cli.output import OutputFormat
from morphindex.settings import APPLY_TO, MEASURES, Default
lazy from morphindex.index import Index

Db = Path | None
Command = Callable[..., None]


def option(kind: Any, about: str, *flags: str, default: object = None, metavar: str | None = None) -> Parameter:
    """None unless it is given, so that one without effect can be refused. `default` is only shown: `Index` has it."""
    shown = about if default is None else f"{about} Default: {default}."
    declared = Annotated[kind if kind is bool else kind | None, Option(*flags, help=shown, metavar=metavar)]  # type: ignore[valid-type]
    return Parameter("_", Parameter.KEYWORD_ONLY, default=False if kind is bool else None, annotation=declared)


def argument(kind: Any, about: str | None, metavar: str | None = None, default: object = Parameter.empty) -> Parameter:
    declared = Annotated[kind, Argument(help=about, metavar=metavar)]
    return Parameter("_", Parameter.KEYWORD_ONLY, default=default, annotation=declared)


def required(declared: Parameter) -> Parameter:
    return declared.replace(default=Parameter.empty)


def takes(shared: str = "", /, **own: Parameter) -> Callable[[Command], Command]:
    """Give a command its `own` arguments and options, the `shared` ones that are named, --db and --format.

    It receives `db` and `form`, and of the others those that were given.
    """
    declared = own | {name: _SHARED[name] for name in f"{shared} db form".split() if name not in own}

    def decorate(function: Command) -> Command:
        @wraps(function)
        def command(db: Db, **values: Any) -> None:
            function(db=db, **{name: value for name, value in values.items() if value is not None})

        vars(command)["__signature__"] = Signature([each.replace(name=name) for name, each in declared.items()])
        command.__annotations__ = {name: each.annotation for name, each in declared.items()}
        return command

    return decorate


def index_at(db: Db, lang: str | None = None) -> Index:
    """`Index` loads only here, so that `--help` loads no numeric library."""
    return Index(db, lang=lang)


READING = "input_format unit column encoding"
RANKING = "n min_count vocabulary stemmer"
LISTING = "n window min_count vocabulary stemmer rules apply_to"
SCORING = f"{LISTING} select_by score_by theta"
_FORMAT = Annotated[OutputFormat, Option("--format", case_sensitive=False, help="How to print the rows.")]
_SHARED = {
    "db": option(Path, "The index file.", default=f"$MORPHINDEX_DB, else {Default.db}", metavar="PATH"),
    "form": Parameter("form", Parameter.KEYWORD_ONLY, default=OutputFormat.table, annotation=_FORMAT),
    "out": required(option(Path, "The file to write.", metavar="FILE")),
    "lang": option(str, "ISO 639-1 code; needed once, to create the index."),
    "memory_limit": option(str, "Memory to stay within, such as 1500MB.", default=Default.memory_limit),
    "input_format": option(str, "Such as text, jsonl or csv.", default="by content and ending", metavar="FORMAT"),
    "unit": option(
        str, "One snippet of plain text.", default="line, unless it is hard-wrapped", metavar="line|paragraph|file"
    ),
    "column": option(list[str], "The text's field: a name, a.path or a number. May repeat.", default=Default.column),
    "columns": option(str, "The two texts and any score of a pair, by number or header: 1,2,4."),
    "encoding": option(str, "The input's encoding, if it is not UTF-8."),
    "measure": option(list[str], f"Any of {', '.join(MEASURES)}.", default="all"),
    "n": option(int, "Neighbours in a neighbourhood.", "-n", default=Default.n),
    "window": option(int, "Places on either side that count as context.", default=Default.window),
    "min_count": option(int, "Tokens that a word needs to be a neighbour.", default=Default.min_count),
    "vocabulary": option(str, "Draw neighbours from this word list only; - for stdin.", metavar="FILE"),
    "stemmer": option(str, "snowball, porter, repaired, table:FILE, command:PROGRAM, opensearch:URL, ..."),
    "rules": option(float, "Apply only this share of the rules, least harmful first.", metavar="PERCENT"),
    "apply_to": option(str, "What to stem.", default=Default.apply_to, metavar="|".join(APPLY_TO)),
    "select_by": option(str, "What picks a word's neighbours.", default=Default.select_by, metavar="dice|context"),
    "score_by": option(str, "What scores them.", default="context for max, dice for squares", metavar="dice|context"),
    "theta": option(float, "The power in neighbour-squares.", default=Default.theta),
}
