"""How a command declares its options, and those that several commands share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, get_args, get_origin

import click

from morphindex.cli.output import OutputFormat
from morphindex.settings import APPLY_TO, MEASURES, Default
lazy from morphindex.index import Index

Db = Path | None
# It makes the parameter of a given name.
Declared = Callable[..., click.Parameter]


def option(kind: Any, about: str, *flags: str, default: object = None, metavar: str | None = None) -> Declared:
    """None unless it is given, so that one without effect can be refused. `default` is only shown: `Index` has it."""
    shown = about if default is None else f"{about} Default: {default}."
    many, item = _item_of(kind)
    typed = {"is_flag": True, "default": None} if kind is bool else {"type": item, "multiple": many, "metavar": metavar}

    def make(name: str, required: bool = False) -> click.Parameter:
        return click.Option([*(flags or [f"--{name.replace('_', '-')}"]), name], required=required, help=shown, **typed)

    return make


def argument(kind: Any, about: str | None, metavar: str | None = None, optional: bool = False) -> Declared:
    many, item = _item_of(kind)
    return lambda name: click.Argument(
        [name], required=not optional, type=item, nargs=-1 if many else 1, metavar=metavar, help=about
    )


def required(declared: Declared) -> Declared:
    return partial(declared, required=True)


def _item_of(kind: Any) -> tuple[bool, Any]:
    many = get_origin(kind) is list
    return many, get_args(kind)[0] if many else click.Path(readable=False, path_type=Path) if kind is Path else kind


def takes(shared: str = "", /, **own: Declared) -> Callable[[Callable[..., None]], click.Command]:
    """Make a command with its `own` arguments and options, the `shared` ones that are named, and those that all take.

    The function receives `db` and `form`, and of the others those that were given.
    """
    declared = own | {name: _SHARED[name] for name in f"{shared} memory_limit db form".split() if name not in own}

    def decorate(function: Callable[..., None]) -> click.Command:
        def call(db: Db, **values: Any) -> None:
            given = {name: value for name, value in values.items() if value not in (None, ())}
            function(db=db, **{name: list(each) if isinstance(each, tuple) else each for name, each in given.items()})

        parameters = [make(name) for name, make in declared.items()]
        return click.Command(function.__name__, callback=call, params=parameters, help=function.__doc__)

    return decorate


def index_at(db: Db, lang: str | None = None) -> Index:
    """`Index` loads only here, so that `--help` loads no numeric library."""
    return Index(db, lang=lang)


READING = "input_format unit column encoding"
RANKING = "n min_count vocabulary stemmer"
LISTING = "n window min_count vocabulary stemmer rules apply_to"
SCORING = f"{LISTING} select_by score_by theta"
_SHARED: dict[str, Declared] = {
    "db": option(Path, "The index file.", default=f"$MORPHINDEX_DB, else {Default.db}", metavar="PATH"),
    "form": lambda name: click.Option(
        ["--format", name],
        type=click.Choice(OutputFormat, case_sensitive=False),
        default=OutputFormat.table,
        help="How to print the rows. Default: table.",
    ),
    "out": required(option(Path, "The file to write.", metavar="FILE")),
    "where": option(
        list[str], "Only the snippets with this value; or use <, <=, >, >= or !=. May repeat.", metavar="FIELD=VALUE"
    ),
    "against": option(list[str], "Another part to compare with, named as for --where.", metavar="FIELD=VALUE"),
    "lang": option(str, "ISO 639-1 code; needed once, to create the index."),
    "memory_limit": option(str, "Memory to stay within, such as 1500MB.", default=Default.memory_limit, metavar="SIZE"),
    "cluster": option(str, "A Dask scheduler to count on.", metavar="ADDRESS"),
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
    "stemmer": option(str, "snowball, porter, learned, repaired, table:FILE, command:PROGRAM, opensearch:URL, ..."),
    "rules": option(float, "Apply only this share of the rules, least harmful first.", metavar="PERCENT"),
    "apply_to": option(str, "What to stem.", default=Default.apply_to, metavar="|".join(APPLY_TO)),
    "select_by": option(str, "What picks a word's neighbours.", default=Default.select_by, metavar="dice|context"),
    "score_by": option(str, "What scores them.", default="context for max, dice for squares", metavar="dice|context"),
    "theta": option(float, "The power in neighbour-squares.", default=Default.theta),
}
