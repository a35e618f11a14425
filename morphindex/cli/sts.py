"""The commands of sentence similarity."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from morphindex.cli.options import Encoding, Output
from morphindex.cli.output import Format, note, progress_bar, show, show_summary
from morphindex.errors import OptionError
from morphindex.options import refuse_idle
from morphindex.results import Table
from morphindex.sts import names
from morphindex.sts.results import Finding, Match

if TYPE_CHECKING:
    from morphindex.sts.api import Sts

sts = Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help='Compare sentences, and study stemmers.\n\nExample: morphindex sts score "A cat sleeps" "Cats sleep"',
)

Lang = Annotated[str | None, Option("--lang", help="ISO 639-1 code. Default: the index's or the model's, else en.")]
Db = Annotated[Path | None, Option("--db", metavar="PATH", help="An index to draw on. Without this, none is used.")]
Rated = Annotated[list[str], Argument(metavar="FILE...", help="Sentence pairs with scores from 0 to 5.")]
Scores = Annotated[
    list[str] | None,
    Option(metavar="FILE", help="The scores, a line for each pair; once for each file of pairs."),
]
Model = Annotated[
    str | None,
    Option("--model", help="A file from `sts train`, or a sentence-transformers model. Default: word alignment."),
]
Stemmer = Annotated[str | None, Option("--stemmer", help="A stemmer, or none. Default: snowball, or the model's.")]
Vectors = Annotated[Path | None, Option("--vectors", metavar="FILE", help="Word vectors: word2vec or fastText.")]
Columns = Annotated[
    str | None, Option("--columns", help="The two sentences and any score, by number or header, such as 6,7,5.")
]
Cleaning = Annotated[str, Option("--cleaning", metavar="standard|paper", help="paper keeps Arabic letters only.")]
_FEATURES = f"With commas between them: {', '.join(names.FEATURES)}."
_REGRESSORS = "|".join(names.REGRESSORS)


@sts.command()
def score(
    sentences: Annotated[list[str] | None, Argument(metavar="[A B]", help="Two sentences, each in quotes.")] = None,
    pairs: Annotated[str | None, Option(metavar="FILE", help="A pair on each line; - for stdin.")] = None,
    lang: Lang = None,
    model: Model = None,
    stemmer: Stemmer = None,
    vectors: Vectors = None,
    columns: Columns = None,
    encoding: Encoding = None,
    db: Db = None,
    form: Output = Format.table,
) -> None:
    """Score two sentences from 0 (unrelated) to 5 (the same meaning), and show which words matched.

    Example: morphindex sts score "A man plays the guitar" "Two men are playing guitars" --lang en
    """
    if len(sentences or ()) != (0 if pairs else 2):
        raise OptionError("Give either two sentences, each in quotes, or --pairs FILE.")
    source = [(sentences[0], sentences[1])] if sentences else pairs or ""
    table = _verbs(lang, db).score_pairs(
        source, model=model, stemmer=stemmer, vectors=vectors, columns=columns, encoding=encoding
    )
    if sentences and form is Format.table:
        show(Table(table.columns[:3], (table[0][:3],), table.notes), form)
        if matches := table[0].matches:
            print()
            show(Table.of(Match, matches), form)
    elif form is Format.json:
        rows = ((*row[:3], row.matches and [match._asdict() for match in row.matches]) for row in table)
        show(Table(table.columns, tuple(rows), table.notes), form)
    else:
        show(table, form)


@sts.command()
def train(
    paths: Rated,
    out: Annotated[Path, Option(metavar="FILE", help="Where to save the model, as JSON.")],
    scores: Scores = None,
    lang: Lang = None,
    features: Annotated[str, Option(help=_FEATURES)] = ",".join(names.BEST_FEATURES),
    regressor: Annotated[str, Option(metavar=_REGRESSORS, help="nb is Bayesian ridge.")] = "ensemble",
    stemmer: Stemmer = None,
    cleaning: Cleaning = "standard",
    vectors: Vectors = None,
    columns: Columns = None,
    encoding: Encoding = None,
    db: Db = None,
    form: Output = Format.table,
) -> None:
    """Fit a model to rated pairs, for --model.

    Example: morphindex sts train stsb-en-train.csv --lang en --out model.json
    """
    summary = _verbs(lang, db).train(
        paths,
        out,
        scores=scores,
        features=features,
        regressor=regressor,
        stemmer=stemmer,
        cleaning=cleaning,
        vectors=vectors,
        columns=columns,
        encoding=encoding,
    )
    show_summary(summary, form)


@sts.command()
def evaluate(
    paths: Rated,
    scores: Scores = None,
    lang: Lang = None,
    model: Model = None,
    stemmer: Stemmer = None,
    vectors: Vectors = None,
    columns: Columns = None,
    encoding: Encoding = None,
    db: Db = None,
    form: Output = Format.table,
) -> None:
    """Correlate scores with human ratings: Pearson's r × 100, its 95% interval, and Spearman's.

    Example: morphindex sts evaluate STS.input.track1.ar-ar.txt --scores STS.gs.track1.ar-ar.txt --lang ar
    """
    table = _verbs(lang, db).evaluate(
        paths, scores=scores, model=model, stemmer=stemmer, vectors=vectors, columns=columns, encoding=encoding
    )
    show(table, form)


@sts.command()
def study(
    train: Annotated[list[str], Option(metavar="FILE", help="Rated pairs to fit on; may be repeated.")],
    test: Annotated[list[str], Option(metavar="FILE", help="Rated pairs to report on; may be repeated.")],
    train_scores: Scores = None,
    test_scores: Scores = None,
    lang: Lang = None,
    stemmer: Annotated[
        list[str] | None,
        Option(help="May be repeated. Default: the paper's ten for Arabic, else snowball."),
    ] = None,
    features: Annotated[str | None, Option(help=f"Study only these, and combine them in table6. {_FEATURES}")] = None,
    experiment: Annotated[
        list[str] | None, Option(metavar="|".join(names.EXPERIMENTS), help="May be repeated. Default: all.")
    ] = None,
    cleaning: Cleaning = "standard",
    vectors: Vectors = None,
    plots: Annotated[Path | None, Option(metavar="FOLDER", help="Draw the figures here.")] = None,
    regressor: Annotated[
        str | None, Option(metavar=_REGRESSORS, help="The one that tables and plots show in full. Default: nb.")
    ] = None,
    columns: Columns = None,
    encoding: Encoding = None,
    db: Db = None,
    form: Output = Format.table,
) -> None:
    """Measure what each stemmer does for sentence similarity, as Alhawarat, Abdeljaber and Hilal (2021) did.

    Example: morphindex sts study --train train.tsv --test test.tsv --lang ar --cleaning paper --plots figures
    """
    if {name.lower() for name in experiment or ()} == {"baselines"}:
        refuse_idle("on the baselines", {"regressor": regressor})
    shown = names.one("--regressor", regressor or names.SHOWN_REGRESSOR, names.REGRESSORS)
    with progress_bar("Studying"):
        table = _verbs(lang, db).study(
            train,
            test,
            train_scores=train_scores,
            test_scores=test_scores,
            stemmers=stemmer,
            features=features,
            experiments=experiment,
            cleaning=cleaning,
            vectors=vectors,
            plots=plots,
            regressor=None if form is Format.table and not plots else regressor,
            columns=columns,
            encoding=encoding,
        )
    if form is not Format.table:
        show(table, form)
        return
    for at, (title, part) in enumerate(_study_tables(table, shown)):
        print(f"\n{title}" if at else title)
        show(part, form, right=tuple(name for name in part.columns if name not in ("stemmer", "features")))
    for text in table.notes:
        note(text)


def _verbs(lang: str | None, db: Path | None) -> "Sts":
    from morphindex.index.sts import IndexCorpus
    from morphindex.sts.api import Sts

    return Sts(lang, corpus=IndexCorpus(db) if db else None)


def _study_tables(findings: Table[Finding], regressor: str) -> Iterator[tuple[str, Table[Any]]]:
    """Each experiment, laid out as in the paper."""
    for experiment in dict.fromkeys(row.experiment for row in findings):
        own = [row for row in findings if row.experiment == experiment]
        lines: dict[object, dict[str, str | None]] = {}
        for row in own:
            r = "missing" if row.pearson is None else f"{row.pearson:.2f}"
            if experiment == "baselines":
                lines[row.features] = {"features": row.features, "pearson": r, "interval": _range(row.low, row.high)}
            elif experiment in ("search", "table6"):
                line = lines.setdefault((row.stemmer, row.features), dict.fromkeys(("stemmer", *names.REGRESSORS)))
                line |= {"stemmer": row.stemmer, row.model: r}
                line |= _details(row) if row.model == regressor else {}
            elif row.model == regressor:
                line = lines.setdefault(row.stemmer, {"stemmer": row.stemmer})
                line[names.short_name(row.features)] = r + ("*" if row.is_clear else " ")
        title = {
            "baselines": "Baselines",
            "search": f"The best set of features in cross-validation, and all (gain: {regressor})",
            "table6": f"Table 6: {own[0].features} (95% intervals and gain over no stemming: {regressor})",
        }.get(experiment) or f"{names.TITLES[experiment]} ({regressor}; * the 95% interval of the gain excludes 0)"
        rows = list(lines.values())
        yield title, Table(tuple(rows[0]), tuple(tuple(row.values()) for row in rows))


def _details(row: Finding) -> dict[str, str | None]:
    gain = None if row.gain is None else f"{row.gain:+.2f} ({_range(row.gain_low, row.gain_high)})"
    if row.experiment == "table6":
        return {"interval": _range(row.low, row.high), "gain": gain}
    count = row.features.count("+") + 1
    validation = None if row.validation is None else f"{row.validation:.2f}"
    return {"gain": gain, "validation": validation, "features": f"all {count}" if count > 4 else row.features}


def _range(low: float | None, high: float | None) -> str | None:
    return None if low is None or high is None else f"{low:.1f} to {high:.1f}"
