"""The verbs that set measures beside human ratings."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np

from morphindex.arrays import Sentences
from morphindex.errors import OptionError
from morphindex.evaluation import CORRELATIONS, Resampled, correlate
from morphindex.fingerprints import Inputs, file_key, inputs_of
from morphindex.index.scorer import Scorer, Scores
from morphindex.index.session import Session, SessionVerbs
from morphindex.index.settings import APPLY_TO, Options, Settings, at_least, input_files, one_of
from morphindex.index.words import Measures
from morphindex.options import refuse_idle
from morphindex.readers.files import STDIN, FilePath, name_of
from morphindex.readers.words import listed_words
from morphindex.results import Table
from morphindex.stemmers.registry import StemmerChoice
from morphindex.stemmers.snowball import SNOWBALL
from morphindex.store.connection import Store
from morphindex.store.runs import start_run
from morphindex.store.staleness import Run

# Stemming only the contexts leaves Dice as it is, so it has one curve.
CURVES = (("dice", "both"), *(("context", apply_to) for apply_to in APPLY_TO))
_NAMED_MISSING = 20


class Evaluation(NamedTuple):
    dataset: str
    measure: str
    stemmer: str | None
    rules: float | None
    apply_to: str | None
    pairs: int
    covered: int
    pearson: float | None
    pearson_low: float | None
    pearson_high: float | None
    spearman: float | None
    spearman_low: float | None
    spearman_high: float | None
    difference: float | None  # `evaluate`: from the set's best row. `sweep`: from no stemming
    significant: bool | None
    missing: tuple[str, ...]


class _Gold(NamedTuple):
    name: str
    pairs: list[tuple[str, str]]
    ratings: list[float]
    inputs: Inputs


class _Entry(NamedTuple):
    """One way of scoring a rated set."""

    labels: tuple[str, str | None, float | None, str | None]  # measure, stemmer, rules, apply_to
    scores: Scores


class EvaluationVerbs(SessionVerbs):
    def evaluate(
        self,
        *golds: FilePath,
        measure: Measures = None,
        stemmers: Sequence[StemmerChoice] = (),
        by: str | None = None,
        columns: str | None = None,
        encoding: str | None = None,
        **options: Unpack[Options],
    ) -> Table[Evaluation]:
        """Correlate measures with rated files or named sets, and store the result.

        All measures and `stemmers` are compared on the pairs that all of them cover, by the correlation named in `by`
        (by default Spearman's).
        """
        one_of("--by", by, CORRELATIONS)
        notes: list[str] = []
        sets = self._golds(golds, columns, encoding, notes)
        if stemmers and options.get("stemmer"):
            raise OptionError("Give either `stemmer` or `stemmers`, not both.")
        entries: list[dict[Any, _Entry]] = [{} for _ in sets]
        # Each row is made from all the inputs of the call, which decide the pairs that are covered.
        made_from = inputs_of("method:evaluation")
        if (vocabulary := options.get("vocabulary")) is not None:
            options["vocabulary"] = listed_words(vocabulary)  # for all the stemmers, if it is a pipe
        choices: Sequence[StemmerChoice | None] = stemmers or (options.get("stemmer"),)
        for choice in choices:
            with self._session(Settings.of({**options, "stemmer": choice})) as session:
                scorer, recorded = Scorer(session), session.recorded
                measures = scorer.measures(measure)
                if len(measures) == len(choices) == 1:
                    refuse_idle("with one measure and one stemmer to compare", {"by": by})
                for name in measures:
                    made_from = scorer.made_from(name) | made_from
                for gold, found in zip(sets, entries, strict=True):
                    for name, scores in scorer.score(measures, gold.pairs).items():
                        stemmer = scorer.stemmer_of(name)
                        used = scorer.vectors.settings if name == "vector" and scorer.vectors else recorded
                        labels = (
                            name,
                            stemmer,
                            used["rules"] if stemmer else None,
                            used["apply_to"] if stemmer else None,
                        )
                        found[labels] = _Entry(labels, scores)
                notes += session.notes + (scorer.stale_vectors if "vector" in measures else [])
        results, by = [], by or "spearman"
        for gold, found in zip(sets, entries, strict=True):
            rows, correlations = _rows(gold, list(found.values()), notes)
            results.append(_against_best(rows, correlations[by], by, notes))
        with self._write() as store:
            for gold, rows in zip(sets, results, strict=True):
                _save(store, "evaluate", rows, recorded, made_from | gold.inputs)
        return Table.of(Evaluation, [row for rows in results for row in rows], dict.fromkeys(notes))

    def sweep(
        self,
        gold: FilePath,
        *,
        step: int = 10,
        by: str = "pearson",
        plot: FilePath | None = None,
        columns: str | None = None,
        encoding: str | None = None,
        **options: Unpack[Options],
    ) -> Table[Evaluation]:
        """Evaluate Dice and context at every `step` percent of a stemmer's rules, and store the result."""
        from morphindex.plots import check_plot, draw_sweep

        one_of("--by", by, CORRELATIONS)
        at_least("--step", step, 1, 100)
        where = "in `sweep`, which tries every share of the rules, on targets and contexts"
        refuse_idle(where, {"rules": options.get("rules"), "apply_to": options.get("apply_to")})
        if plot:
            check_plot(plot)
        inputs = gold, *input_files(options.get("stemmer"), options.get("vocabulary"))
        figure = self._destination(plot, inputs) if plot else None
        notes: list[str] = []
        (rated,) = self._golds([gold], columns, encoding, notes)
        with self._session(Settings.of({**options, "stemmer": options.get("stemmer") or SNOWBALL})) as session:
            session.refuse_idle("in this `sweep`", ("stemmer", "window"), ranks=step < 100)
            made_from = session.made_from("paper", session.stemmer_name, ranks=step < 100) | rated.inputs
            text, entries = _sentences_about(session, rated), []
            shares = [*range(0, 100, step), 100]
            for share in shares:
                scorers = {apply_to: Scorer(session, share, apply_to, text) for apply_to in APPLY_TO}
                for name, apply_to in CURVES:
                    scores = scorers[apply_to].score([name], rated.pairs)[name]
                    entries.append(_Entry((name, session.stemmer_name, float(share), apply_to), scores))
        entries.sort(key=lambda entry: CURVES.index((entry.labels[0], str(entry.labels[3]))))
        rows, correlations = _rows(rated, entries, session.notes)
        for first in range(0, len(rows), len(shares)):
            session.notes.append(_against_unstemmed(rows, range(first, first + len(shares)), correlations[by], by))
        with self._write() as store:
            _save(store, "sweep", rows, session.recorded, made_from | inputs_of("method:evaluation"))
        if figure:
            draw_sweep(figure, rows, by)
        return Table.of(Evaluation, rows, [*notes, *session.notes])

    def _golds(
        self, golds: Sequence[FilePath], columns: str | None, encoding: str | None, notes: list[str]
    ) -> list[_Gold]:
        from morphindex.readers.datasets import DATASETS, fetched
        from morphindex.readers.gold import read_gold

        with self._read() as store:
            lang = store.header.language
        if not golds:
            raise OptionError(f"Name a file of ratings, or one of: {', '.join(DATASETS)}.")
        sets, given = [], list(dict.fromkeys(os.fspath(gold) for gold in golds))
        for gold in given:
            name, published = Path(name_of(gold)).name, gold.lower() in DATASETS and not os.path.isfile(gold)  # noqa: PTH113
            if published:
                name = gold.lower()
                if DATASETS[name].lang != lang:
                    raise OptionError(f"'{name}' is in '{DATASETS[name].lang}', but the index is in '{lang}'.")
            elif gold.replace("-", "").isalnum() and not os.path.exists(gold):  # noqa: PTH110
                raise OptionError(f"'{gold}' is no file, and none of the named sets: {', '.join(DATASETS)}.")
            elif [Path(other).name for other in given].count(name) > 1:
                name = gold
            inputs = {} if published or gold == STDIN else inputs_of(file_key("ratings", gold))
            with fetched(name) if published else nullcontext(gold) as path:
                ratings = read_gold(path, columns, encoding, None if published else notes)
            sets.append(_Gold(name, [(a, b) for a, b, _ in ratings], [score for _, _, score in ratings], inputs))
        return sets


def _sentences_about(session: Session, gold: _Gold) -> Sentences:
    """The sentences with a word that any share of the rules could put in one class with a rated word."""
    scorer, words = Scorer(session, 100, "both"), [word for pair in gold.pairs for word in pair]
    ids = np.concatenate([scorer.exact(words).ids, scorer.stem_numbers(words)])
    classes, labels = session.stemming.conflation()
    marked = np.zeros(len(labels), bool)
    marked[ids[ids >= 0]] = True
    marked[classes[marked[: len(classes)]]] = True
    return session.text.select(session.text.holding(marked[: len(classes)] | marked[classes]))


def _rows(gold: _Gold, entries: list[_Entry], notes: list[str]) -> tuple[list[Evaluation], dict[str, Resampled]]:
    known = np.all([entry.scores.known for entry in entries], axis=0)
    covered = known.all(axis=1)
    missing = tuple(dict.fromkeys(gold.pairs[row][side] for row, side in np.argwhere(~known).tolist()))
    if missing:
        named = ", ".join(missing[:_NAMED_MISSING]) + (", …" if len(missing) > _NAMED_MISSING else "")
        notes.append(f"{gold.name}: {covered.sum()} of {len(covered)} pairs covered. Missing: {named}")
    values = [entry.scores.values[covered] for entry in entries]
    if undefined := np.isnan(values).any(axis=0).sum():
        notes.append(f"{gold.name}: {undefined} pairs have a word without contexts, whose scores count as 0.")
    correlations = correlate(np.array(gold.ratings)[covered], list(map(np.nan_to_num, values)))
    rows = []
    for at, entry in enumerate(entries):
        figures = [figure for name in CORRELATIONS for figure in correlations[name].interval(at)]
        rows.append(
            Evaluation._make(
                (gold.name, *entry.labels, len(covered), int(covered.sum()), *figures, None, None, missing)
            )
        )
    if constant := dict.fromkeys(row.measure for row in rows if row.pearson is None and row.covered):
        notes.append(
            f"{gold.name}: the correlation is undefined for {', '.join(constant)}: scores or ratings are constant."
        )
    return rows, correlations


def _compared(row: Evaluation, found: Resampled, at: int, base: int, tried: Sequence[int]) -> Evaluation:
    significant = found.differs(at, base, tried)
    difference = None if significant is None else float(found.observed[at] - found.observed[base])
    return row._replace(difference=difference, significant=significant)


def _against_best(rows: list[Evaluation], found: Resampled, by: str, notes: list[str]) -> list[Evaluation]:
    best = found.best(range(len(rows)))
    if best is None or len(rows) == 1:
        return rows
    rows = [_compared(row, found, at, best, [at]) for at, row in enumerate(rows)]
    names = [f"{row.measure} ({row.stemmer})" if row.stemmer else row.measure for row in rows]
    level = [names[at] for at, row in enumerate(rows) if row.significant is False and at != best]
    verdict = f"its lead over {', '.join(level)} may be noise" if level else "its lead is more than noise"
    notes.append(f"{rows[best].dataset}: {names[best]} is best by {by.title()}; {verdict}.")
    return rows


def _against_unstemmed(rows: list[Evaluation], curve: range, found: Resampled, by: str) -> str:
    """Fill in a curve's gains, and say which share is best."""
    for at in curve:
        rows[at] = _compared(rows[at], found, at, curve[0], curve)
    best = found.best(curve)
    title = f"{rows[curve[0]].measure}, {rows[curve[0]].apply_to}"
    if best is None or rows[best].difference is None:
        return f"{title}: no best share, since {by.title()}'s correlation is undefined."
    row = rows[best]
    if best == curve[0]:
        return f"{title}: best at 0% of the rules ({by.title()} {found.observed[best]:.3f}); no share is a gain."
    gain = f"the gain of {row.difference:.3f} is {'significant' if row.significant else 'not significant'}"
    return f"{title}: best at {row.rules:g}% of the rules ({by.title()} {found.observed[best]:.3f}); {gain}."


def _is_alike(stemmer: str | None, settings: dict[str, Any], run: Run) -> bool:
    return run.stemmer == stemmer and run.settings == settings


def _save(store: Store, kind: str, rows: list[Evaluation], settings: dict[str, Any], made_from: Inputs) -> None:
    """A row replaces an earlier one with the same set, measure, stemmer and settings."""
    with store.transaction():
        for stemmer, measure in dict.fromkeys((row.stemmer, row.measure) for row in rows):
            own = [row for row in rows if (row.stemmer, row.measure) == (stemmer, measure)]
            name = rows[0].dataset
            used = settings | {"measure": measure}
            inputs = made_from | ({"current vectors": made_from["vectors"]} if measure == "vector" else {})
            run = start_run(store, kind, name, stemmer, used, inputs, partial(_is_alike, stemmer, used))
            for row in own:
                store.run("runs.add_evaluation", id=run, **row._asdict() | {"missing": list(row.missing)})
