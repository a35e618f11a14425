"""The commands of sentence similarity."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from click import Group

from morphindex.cli.options import Db, argument, index_at, option, required, takes
from morphindex.cli.output import OutputFormat, note, progress_bar, show, show_summary, show_title
from morphindex.errors import OptionError
from morphindex.results import Cost, Finding, Match, Table
from morphindex.settings import Default, one_choice, refuse_idle
from morphindex.sts.choices import CLEANINGS, EXPERIMENTS, FEATURES, REGRESSORS, TITLES, short_name
from morphindex.text.number_styles import two_decimals
lazy from morphindex.sts.api import Sts

sts = Group(
    "sts",
    help='Compare sentences, and study stemmers.\n\nExample: morphindex sts score "A cat sleeps" "Cats sleep"',
)

_RATED = argument(list[str], "Sentence pairs with scores from 0 to 5.", "FILE...")
_SCORES = option(list[str], "The scores, a line for each pair; once for each file of pairs.", metavar="FILE")
_MODEL = option(str, "A file from `sts train`, or a sentence-transformers model.", default="word alignment")
_CLEANING = option(str, "paper keeps Arabic letters only.", default=Default.cleaning, metavar="|".join(CLEANINGS))
_FEATURES, _REGRESSORS = f"With commas between them: {', '.join(FEATURES)}.", "|".join(REGRESSORS)
_TIMES_100 = dict.fromkeys(("pearson", "spearman"), two_decimals)
_COMMON = {
    "lang": option(str, "ISO 639-1 code.", default="the index's or the model's, else en"),
    "stemmer": option(str, "A stemmer, or none.", default="snowball, or the model's"),
    "vectors": option(Path, "Word vectors: word2vec or fastText.", metavar="FILE"),
    "db": option(Path, "An index to draw on. Without this, none is used.", metavar="PATH"),
    "where": option(list[str], "Only that index's snippets with this value. May repeat.", metavar="FIELD=VALUE"),
}


@sts.add_command
@takes(
    "columns encoding",
    sentences=argument(list[str], "Two sentences, each in quotes.", "[A B]", optional=True),
    pairs=option(str, "A pair on each line; - for stdin.", metavar="FILE"),
    model=_MODEL,
    **_COMMON,
)
def score(db: Db, form: OutputFormat, sentences: list[str] | None = None, **options: Any) -> None:
    """Score two sentences from 0 (unrelated) to 5 (the same meaning), and show what matched and what cost points.

    Example: morphindex sts score "A man plays the guitar" "Two men are playing guitars" --lang en
    """
    pairs = options.pop("pairs", "")
    if len(sentences or ()) != (0 if pairs else 2):
        raise OptionError("Give either two sentences, each in quotes, or --pairs FILE.")
    source = [(sentences[0], sentences[1])] if sentences else pairs
    table = _verbs(db, options).score_pairs(source, **options)
    if sentences and form is OutputFormat.table:
        show(Table(table.columns[:3], (table[0][:3],), table.notes), form)
        for evidence in Table.of(Match, table[0].matches or ()), Table.of(Cost, table[0].costs or ()):
            if evidence:
                print()
                show(evidence, form)
    elif form is OutputFormat.json:
        rows = ((*row[:3], *(found and [each._asdict() for each in found] for found in row[3:])) for row in table)
        show(Table(table.columns, tuple(rows), table.notes), form)
    else:
        show(table, form)


@sts.add_command
@takes(
    "out columns encoding",
    paths=_RATED,
    scores=_SCORES,
    features=option(str, _FEATURES, default=",".join(Default.features)),
    regressor=option(str, "nb is Bayesian ridge.", default=Default.regressor, metavar=_REGRESSORS),
    cleaning=_CLEANING,
    **_COMMON,
)
def train(db: Db, form: OutputFormat, paths: list[str], **options: Any) -> None:
    """Fit a model to rated pairs, for --model.

    Example: morphindex sts train stsb-en-train.csv --lang en --out model.json
    """
    show_summary(_verbs(db, options).train(paths, **options), form, styles=_TIMES_100)


@sts.add_command
@takes("columns encoding", paths=_RATED, scores=_SCORES, model=_MODEL, **_COMMON)
def evaluate(db: Db, form: OutputFormat, paths: list[str], **options: Any) -> None:
    """Correlate scores with human ratings: Pearson's r × 100, its 95% interval, and Spearman's.

    Example: morphindex sts evaluate STS.input.track1.ar-ar.txt --scores STS.gs.track1.ar-ar.txt --lang ar
    """
    show(_verbs(db, options).evaluate(paths, **options), form, styles=_TIMES_100)


@sts.add_command
@takes(
    "columns encoding",
    train=required(option(list[str], "Rated pairs to fit on; may be repeated.", metavar="FILE")),
    test=required(option(list[str], "Rated pairs to report on; may be repeated.", metavar="FILE")),
    train_scores=_SCORES,
    test_scores=_SCORES,
    features=option(str, f"Study only these, and combine them in table6. {_FEATURES}"),
    experiments=option(list[str], "May be repeated.", "--experiment", default="all", metavar="|".join(EXPERIMENTS)),
    cleaning=_CLEANING,
    plots=option(Path, "Draw the figures here.", metavar="FOLDER"),
    regressor=option(
        str, "The one that tables and plots show in full.", default=Default.shown_regressor, metavar=_REGRESSORS
    ),
    **_COMMON | {"stemmer": option(list[str], "May be repeated.", default="the paper's ten for Arabic, else snowball")},
)
def study(db: Db, form: OutputFormat, **options: Any) -> None:
    """Measure what each stemmer does for sentence similarity, as Alhawarat, Abdeljaber and Hilal (2021) did.

    Example: morphindex sts study --train train.tsv --test test.tsv --lang ar --cleaning paper --plots figures
    """
    if {name.lower() for name in options.get("experiments", ())} == {"baselines"}:
        refuse_idle("on the baselines", {"regressor": options.get("regressor")})
    shown = one_choice("--regressor", options.get("regressor") or Default.shown_regressor, REGRESSORS)
    if form is OutputFormat.table and "plots" not in options:
        options.pop("regressor", None)
    with progress_bar("Studying"):
        table = _verbs(db, options).study(stemmers=options.pop("stemmer", None), **options)
    if form is not OutputFormat.table:
        show(table, form)
        return
    for at, (title, part) in enumerate(_study_tables(table, shown)):
        if at:
            print()
        show_title(title)
        show(part, form, right=tuple(name for name in part.columns if name not in ("stemmer", "features")))
    note(*table.notes)


def _verbs(db: Db, options: dict[str, Any]) -> Sts:
    """Takes the language, and what is about the index, out of the options."""
    lang, where = options.pop("lang", None), options.pop("where", None)
    memory_limit = options.pop("memory_limit", Default.memory_limit)
    if not db:
        refuse_idle("without --db", {"where": where})
    return index_at(db, lang).sts_where(where, memory_limit=memory_limit) if db else Sts(lang)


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
                line = lines.setdefault((row.stemmer, row.features), dict.fromkeys(("stemmer", *REGRESSORS)))
                line |= {"stemmer": row.stemmer, row.model: r}
                line |= _details(row) if row.model == regressor else {}
            elif row.model == regressor:
                line = lines.setdefault(row.stemmer, {"stemmer": row.stemmer})
                line[short_name(row.features)] = r + ("*" if row.is_clear else " ")
        title = {
            "baselines": "Baselines",
            "search": f"The best set of features in cross-validation, and all (gain: {regressor})",
            "table6": f"Table 6: {own[0].features} (95% intervals and gain over no stemming: {regressor})",
        }.get(experiment) or f"{TITLES[experiment]} ({regressor}; * the 95% interval of the gain excludes 0)"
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
