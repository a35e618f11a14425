"""The commands that judge stemmers and measures."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from morphindex.cli.options import (
    ApplyTo,
    Db,
    Encoding,
    Measures,
    MinCount,
    Output,
    Rules,
    ScoreBy,
    SelectBy,
    Size,
    StemmerName,
    Theta,
    Vocabulary,
    Window,
    index_at,
    measure_options,
)
from morphindex.cli.output import Format, progress_bar, show

Columns = Annotated[str | None, Option(help="Those of the two words and the score, by number or header: 1,2,4.")]
_BY = "pearson|spearman"


def distortion(
    stemmer: StemmerName = None,
    n: Size = None,
    min_count: MinCount = None,
    vocabulary: Vocabulary = None,
    scale: Annotated[
        str, Option(metavar="bounded|max", help="Divide E by the words' own neighbourhoods, or by its largest value.")
    ] = "bounded",
    db: Db = None,
    form: Output = Format.table,
) -> None:
    """Rank and store a stemmer's rules, least harmful first.

    Example: morphindex distortion --stemmer porter
    """
    options: dict[str, Any] = dict(measure_options(locals()))
    with progress_bar("Ranking"):
        ranking = index_at(db).distortion(scale=scale, **options)
    show(ranking, form)


def evaluate(
    golds: Annotated[list[str], Argument(metavar="GOLD...", help="Files of rated pairs, or names such as rg65.")],
    measure: Measures = None,
    stemmers: Annotated[
        list[str] | None, Option("--stemmer", help="Repeat it to compare stemmers; none is one.")
    ] = None,
    by: Annotated[str | None, Option(metavar=_BY, help="The correlation to compare by. Default: spearman.")] = None,
    columns: Columns = None,
    encoding: Encoding = None,
    n: Size = None,
    window: Window = None,
    min_count: MinCount = None,
    vocabulary: Vocabulary = None,
    rules: Rules = None,
    apply_to: ApplyTo = None,
    select_by: SelectBy = None,
    score_by: ScoreBy = None,
    theta: Theta = None,
    db: Db = None,
    form: Output = Format.table,
) -> None:
    """Correlate the measures with human ratings.

    Example: morphindex evaluate rg65 --stemmer none --stemmer snowball
    """
    options = measure_options(locals())
    with progress_bar("Evaluating"):
        rows = index_at(db).evaluate(
            *golds, measure=measure, stemmers=stemmers or (), by=by, columns=columns, encoding=encoding, **options
        )
    show(rows, form, hide=("missing", "pearson_low", "pearson_high", "rules", "apply_to"))


def sweep(
    gold: Annotated[str, Argument(help="A file of rated pairs, or a name such as rg65.")],
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw the curves, as .png, .svg or .pdf.")] = None,
    step: Annotated[int, Option(metavar="PERCENT", help="From one share of the rules to the next.")] = 10,
    by: Annotated[str, Option(metavar=_BY, help="The correlation to compare by.")] = "pearson",
    columns: Columns = None,
    encoding: Encoding = None,
    stemmer: StemmerName = None,
    n: Size = None,
    window: Window = None,
    min_count: MinCount = None,
    vocabulary: Vocabulary = None,
    db: Db = None,
    form: Output = Format.table,
) -> None:
    """Evaluate over the share of a stemmer's rules that is applied.

    Example: morphindex sweep rg65 --plot sweep.png
    """
    options = measure_options(locals())
    with progress_bar("Sweeping"):
        rows = index_at(db).sweep(gold, step=step, by=by, plot=plot, columns=columns, encoding=encoding, **options)
    show(rows, form, hide=("missing", "spearman_low", "spearman_high"))
