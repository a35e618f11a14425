"""The commands that store something for the whole vocabulary."""

from typing import Annotated

from typer import Option, Typer

from morphindex.cli.options import (
    ApplyTo,
    Db,
    MinCount,
    Output,
    Rules,
    Size,
    StemmerName,
    Vocabulary,
    Window,
    index_at,
    measure_options,
)
from morphindex.cli.output import Format, progress_bar, show_summary

materialize = Typer(no_args_is_help=True, help="Store neighbourhoods or vectors for the whole vocabulary.")


@materialize.command()
def neighbourhoods(
    measure: Annotated[str, Option(metavar="dice|context|similarity", help="What to rank by.")] = "dice",
    max_words: Annotated[
        int | None, Option(help="Take only the most frequent words. Default: 200000, and all for dice.")
    ] = None,
    n: Size = None,
    window: Window = None,
    min_count: MinCount = None,
    vocabulary: Vocabulary = None,
    stemmer: StemmerName = None,
    rules: Rules = None,
    apply_to: ApplyTo = None,
    db: Db = None,
    form: Output = Format.table,
) -> None:
    """Store each word's neighbours, for SQL and for `neighbours`.

    Example: morphindex materialize neighbourhoods --measure similarity -n 20
    """
    options = measure_options(locals())
    with progress_bar("Ranking"):
        summary = index_at(db).materialize_neighbourhoods(measure, max_words=max_words, **options)
    show_summary(summary, form)


@materialize.command()
def vectors(
    dimensions: Annotated[int, Option(help="The length of a vector.")] = 200,
    max_words: Annotated[int, Option(help="Take only the most frequent words.")] = 200_000,
    min_count: MinCount = None,
    stemmer: StemmerName = None,
    rules: Rules = None,
    apply_to: ApplyTo = None,
    db: Db = None,
    form: Output = Format.table,
) -> None:
    """Store dense vectors, for the `vector` measure and for export.

    Example: morphindex materialize vectors --dimensions 100
    """
    options = measure_options(locals())
    with progress_bar("Reducing"):
        summary = index_at(db).materialize_vectors(dimensions, max_words=max_words, **options)
    show_summary(summary, form)
