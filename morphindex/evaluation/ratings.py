"""Measures beside human ratings: `evaluate` and `sweep`."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from morphindex.errors import OptionError, first_few
from morphindex.evaluation.datasets import DATASETS, fetched
from morphindex.files.lists import listed_words, read_gold
from morphindex.files.reading import STDIN, name_of
from morphindex.files.writing import Destination, figure
from morphindex.morphology.stemming import open_corpus
from morphindex.results import Evaluation, Table
from morphindex.runtime.arrays import marks
from morphindex.runtime.bootstrap import CORRELATIONS, Resampled, correlate
from morphindex.runtime.fingerprints import Inputs, file_key, inputs_of
from morphindex.settings import (
    APPLY_TO,
    Default,
    FilePath,
    Names,
    Settings,
    StemmerChoice,
    at_least,
    one_of,
    refuse_idle,
)
from morphindex.similarity.scoring import Scorer, Scores
from morphindex.stemmers.registry import input_files
from morphindex.store.connection import Store
from morphindex.store.corpus import Corpus
from morphindex.store.index_file import IndexFile
from morphindex.store.postings import Postings
from morphindex.store.runs import start_run
from morphindex.store.sources import plot_destination
from morphindex.store.staleness import Run

# Stemming only the contexts leaves Dice as it is, so it has one curve.
CURVES = (("dice", "both"), *(("context", apply_to) for apply_to in APPLY_TO))
_NAMED_MISSING = 20
_STYLES = {"both": ("#0072b2", "o"), "targets": ("#d55e00", "s"), "contexts": ("#009e73", "^")}


class _Gold(NamedTuple):
    name: str
    pairs: list[tuple[str, str]]
    ratings: list[float]
    inputs: Inputs

    @property
    def words(self) -> list[str]:
        return [word for pair in self.pairs for word in pair]


class _Entry(NamedTuple):
    """One way of scoring a rated set."""

    labels: tuple[str, str | None, float | None, str | None]  # measure, stemmer, rules, apply_to
    scores: Scores


def evaluate(
    file: IndexFile,
    golds: Sequence[FilePath],
    measure: Names | None,
    stemmers: Sequence[StemmerChoice],
    by: str | None,
    columns: str | None,
    encoding: str | None,
    settings: Settings,
) -> Table[Evaluation]:
    one_of("--by", by, CORRELATIONS)
    notes: list[str] = []
    sets = _golds(file.header().language, golds, columns, encoding, notes)
    if stemmers and "stemmer" in settings.given:
        raise OptionError("Give either `stemmer` or `stemmers`, not both.")
    entries: list[dict[Any, _Entry]] = [{} for _ in sets]
    # Each row is made from all the inputs of the call, which decide the pairs that are covered.
    made_from = inputs_of("method:evaluation")
    if settings.vocabulary is not None:  # for all the stemmers, if it is a pipe
        settings = settings._replace(vocabulary=listed_words(settings.vocabulary))
    for own in list(map(settings.with_stemmer, stemmers)) or [settings]:
        with open_corpus(file, own) as corpus:
            scorer, recorded = Scorer(corpus, [word for gold in sets for word in gold.words]), corpus.recorded
            measures = scorer.measures(measure)
            if len(measures) == 1 and len(stemmers) < 2:
                refuse_idle("with one measure and one stemmer to compare", {"by": by})
            for name in measures:
                made_from = scorer.made_from(name) | made_from
            for gold, found in zip(sets, entries, strict=True):
                for name, scores in scorer.score(measures, gold.pairs).items():
                    stemmer = scorer.stemmer_of(name)
                    used = scorer.vectors.settings if name == "vector" and scorer.vectors else recorded
                    rules, apply_to = (used["rules"], used["apply_to"]) if stemmer else (None, None)
                    labels = name, stemmer, rules, apply_to
                    found[labels] = _Entry(labels, scores)
            notes += [*corpus.notes, *(scorer.stale_vectors if "vector" in measures else [])]
    results, by = [], by or Default.evaluate_by
    for gold, found in zip(sets, entries, strict=True):
        rows, correlations = _rows(gold, list(found.values()), notes)
        results.append(_against_best(rows, correlations[by], by, notes))
    if not settings.where:
        with file.storing() as store:
            for gold, rows in zip(sets, results, strict=True):
                _save(store, "evaluate", rows, recorded, made_from | gold.inputs)
    return Table.of(Evaluation, [row for rows in results for row in rows], dict.fromkeys(notes))


def sweep(
    file: IndexFile,
    gold: FilePath,
    step: int,
    by: str,
    plot: FilePath | None,
    columns: str | None,
    encoding: str | None,
    settings: Settings,
) -> Table[Evaluation]:
    one_of("--by", by, CORRELATIONS)
    at_least("--step", step, 1, 100)
    out = plot_destination(file, plot, [gold, *input_files(settings.stemmer, vocabulary=settings.vocabulary)])
    notes: list[str] = []
    (rated,) = _golds(file.header().language, [gold], columns, encoding, notes)
    with open_corpus(file, settings) as corpus:
        corpus.refuse_idle("in this `sweep`", ("stemmer", "window"), ranks=step < 100)
        made_from = corpus.made_from("paper", corpus.stemmer_name, ranks=step < 100) | rated.inputs
        text, entries, shares = _sentences_about(corpus, rated), [], [*range(0, 100, step), 100]
        for share in shares:
            scorers = {apply_to: Scorer(corpus.at_share(share, apply_to, text), rated.words) for apply_to in APPLY_TO}
            for name, apply_to in CURVES:
                scores = scorers[apply_to].score([name], rated.pairs)[name]
                entries.append(_Entry((name, corpus.stemmer_name, float(share), apply_to), scores))
    entries.sort(key=lambda entry: CURVES.index((entry.labels[0], str(entry.labels[3]))))
    notes += corpus.notes
    rows, correlations = _rows(rated, entries, notes)
    for first in range(0, len(rows), len(shares)):
        notes.append(_against_unstemmed(rows, range(first, first + len(shares)), correlations[by], by))
    if not settings.where:
        with file.storing() as store:
            _save(store, "sweep", rows, corpus.recorded, made_from | inputs_of("method:evaluation"))
    if out:
        _draw_sweep(out, rows, by)
    return Table.of(Evaluation, rows, notes)


def stored_evaluations(store: Store) -> list[tuple[Run, Evaluation]]:
    """Current ones first, then by their set."""
    runs = {run.id: run for run in store.staleness.runs()}
    rows = [
        (runs[run], Evaluation._make((*row, tuple(missing)))) for run, *row, missing in store.rows("runs.evaluations")
    ]
    return sorted(rows, key=lambda pair: pair[0].stale)


def _golds(
    lang: str, golds: Sequence[FilePath], columns: str | None, encoding: str | None, notes: list[str]
) -> list[_Gold]:
    if not golds:
        raise OptionError(f"Name a file of ratings, or one of: {', '.join(DATASETS)}.")
    sets, given = [], list(dict.fromkeys(os.fspath(gold) for gold in golds))
    for gold in given:
        name, published = Path(name_of(gold)).name, gold.lower() in DATASETS and not Path(gold).is_file()
        if published:
            name = gold.lower()
            if DATASETS[name].lang != lang:
                raise OptionError(f"'{name}' is in '{DATASETS[name].lang}', but the index is in '{lang}'.")
        elif gold.replace("-", "").isalnum() and not Path(gold).exists():
            raise OptionError(f"'{gold}' is no file, and none of the named sets: {', '.join(DATASETS)}.")
        elif [Path(other).name for other in given].count(name) > 1:
            name = gold
        inputs = {} if published or gold == STDIN else inputs_of(file_key("ratings", gold))
        with fetched(name) if published else nullcontext(gold) as path:
            ratings = read_gold(path, columns, encoding, None if published else notes)
        sets.append(_Gold(name, [(a, b) for a, b, _ in ratings], [score for _, _, score in ratings], inputs))
    return sets


def _sentences_about(corpus: Corpus, gold: _Gold) -> Postings:
    """The sentences with a word that any share of the rules could put in one class with a rated word."""
    words, conflation, postings = gold.words, corpus.stemming.conflation(), corpus.postings
    ids, classes = (
        np.concatenate([corpus.lexicon.find(words).ids, corpus.stem_numbers(words, conflation)]),
        conflation.classes,
    )
    marked = marks(ids[ids >= 0], conflation.size)
    marked[classes[marked[: len(classes)]]] = True
    return postings.of_subcorpus(postings.marked(np.flatnonzero(marked[: len(classes)] | marked[classes])))


def _rows(gold: _Gold, entries: list[_Entry], notes: list[str]) -> tuple[list[Evaluation], dict[str, Resampled]]:
    known = np.all([entry.scores.known for entry in entries], axis=0)
    covered = known.all(axis=1)
    missing = tuple(dict.fromkeys(gold.pairs[row][side] for row, side in np.argwhere(~known).tolist()))
    if missing:
        named = first_few(missing, _NAMED_MISSING)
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
    for stemmer, measure in dict.fromkeys((row.stemmer, row.measure) for row in rows):
        own = [row for row in rows if (row.stemmer, row.measure) == (stemmer, measure)]
        name = rows[0].dataset
        used = settings | {"measure": measure}
        inputs = made_from | ({"current vectors": made_from["vectors"]} if measure == "vector" else {})
        run = start_run(store, kind, name, stemmer, used, inputs, partial(_is_alike, stemmer, used))
        for row in own:
            store.run("runs.add_evaluation", id=run, **row._asdict() | {"missing": list(row.missing)})


def _draw_sweep(out: Destination, rows: Sequence[Evaluation], by: str) -> None:
    """Figures 1 and 2 of Zervanou et al. (2014): a correlation against the share of rules, for Dice and for context."""
    with figure(out, 10, 4) as drawn:
        panels = dict(zip(("dice", "context"), drawn.subplots(1, 2, sharey=True), strict=True))
        for (measure, apply_to), curve in groupby(rows, attrgetter("measure", "apply_to")):
            points = [(row.rules, *(getattr(row, by + end) for end in ("", "_low", "_high"))) for row in curve]
            shares, values, low, high = np.array(points, float).T
            colour, marker = _STYLES[apply_to]
            panels[measure].plot(shares, values, color=colour, marker=marker, label=f"{apply_to} stemmed")
            if apply_to == "both":
                panels[measure].fill_between(shares, low, high, color=colour, alpha=0.1, lw=0, label="95% interval")
        for measure, panel in panels.items():
            panel.set(title=measure.title(), xlabel="Rules applied, least harmful first (%)")
            panel.grid(alpha=0.3)
        panels["dice"].set_ylabel(f"{by.title()} correlation with the ratings")
        drawn.legend(*panels["context"].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
        drawn.suptitle(f"{rows[0].dataset}: {rows[0].stemmer}, {rows[0].covered} of {rows[0].pairs} pairs")
