"""`Sts`: the verbs of sentence similarity."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from morphindex.errors import OptionError, require
from morphindex.files.lists import SentencePairs, read_rated_pairs, read_sentence_pairs, scores_beside
from morphindex.files.reading import name_of
from morphindex.results import Finding, ScoredPair, SentenceCorrelation, Table, Trained
from morphindex.runtime.bootstrap import defined, interval
from morphindex.settings import NO_STEMMER, Default, FilePath, Names, StemmerChoice, chosen, one_choice, refuse_idle
from morphindex.stemmers.registry import input_files
from morphindex.sts.choices import CLEANINGS, FEATURES, REGRESSORS, TITLES, needs_vectors
from morphindex.sts.features import Idf, features_of
from morphindex.sts.figures import draw, plot_files
from morphindex.sts.models import Model, calibrated, check_training, fit, pearson, resampled, spearman
from morphindex.sts.resources import Resources
from morphindex.sts.scorers import scorer_for
from morphindex.sts.study import Plan, Study
lazy from morphindex.sts.indexed import IndexedWords

Paths = FilePath | Sequence[FilePath]


class Sts:
    """Sentence similarity in one language. `Index.sts` gives one that draws on an index."""

    def __init__(self, lang: str | None = None, *, corpus: IndexedWords | None = None) -> None:
        """Without `lang`, the language is the index's or the trained model's, else English."""
        self._lang, self._corpus = lang, corpus

    def score(
        self,
        sentence1: str,
        sentence2: str,
        *,
        model: FilePath | None = None,
        stemmer: StemmerChoice | None = None,
        vectors: FilePath | None = None,
    ) -> Table[ScoredPair]:
        """One row, with a score from 0 to 5. `model` is a file from `train`, or a sentence-transformers model."""
        return self.score_pairs([(sentence1, sentence2)], model=model, stemmer=stemmer, vectors=vectors)

    def score_pairs(
        self,
        pairs: FilePath | Iterable[tuple[str, str]],
        *,
        model: FilePath | None = None,
        stemmer: StemmerChoice | None = None,
        vectors: FilePath | None = None,
        columns: str | None = None,
        encoding: str | None = None,
    ) -> Table[ScoredPair]:
        """A row for each pair, in order. No score depends on another pair."""
        scorer = scorer_for(model, Resources(self._lang, self._corpus, vectors), stemmer)
        texts, _, notes = read_sentence_pairs(pairs, columns, encoding)
        if not texts:
            return Table.of(ScoredPair, [])
        values, alignment = scorer.score(texts)
        evidence = (alignment.matches(), alignment.costs()) if alignment else [[None] * len(values)] * 2
        if wordless := np.isnan(values).sum():
            notes.append(f"No score for {wordless:,} of {len(values):,} pairs: a sentence has no word.")
        rows = map(ScoredPair, texts[::2], texts[1::2], map(defined, values.tolist()), *evidence, strict=True)
        return Table.of(ScoredPair, rows, notes + scorer.notes)

    def evaluate(
        self,
        paths: Paths,
        *,
        scores: Paths | None = None,
        model: FilePath | None = None,
        stemmer: StemmerChoice | None = None,
        vectors: FilePath | None = None,
        columns: str | None = None,
        encoding: str | None = None,
    ) -> Table[SentenceCorrelation]:
        """For each file of rated pairs, the correlation × 100 of `score_pairs` with the ratings."""
        scorer = scorer_for(model, Resources(self._lang, self._corpus, vectors), stemmer)
        rows, notes = [], []
        for path, rated in zip(_paths(paths), _rated(paths, scores, columns, encoding), strict=True):
            values = scorer.score(rated.texts).values
            covered = ~np.isnan(values)
            values, gold = values[None, covered], np.array(rated.scores)[covered]
            found: tuple[float | None, ...] = (None,) * 4
            if len(gold) > 2:
                r, rho = pearson(values, gold)[0], spearman(values[0], gold)
                found = defined(r), *interval(resampled(values, gold)[0]), defined(rho)
            rows.append(SentenceCorrelation(Path(name_of(path)).name, scorer.name, len(covered), len(gold), *found))
            notes += rated.notes
        return Table.of(SentenceCorrelation, rows, dict.fromkeys(notes + scorer.notes))

    def train(
        self,
        paths: Paths,
        out: FilePath,
        *,
        scores: Paths | None = None,
        features: Names = Default.features,
        regressor: str = Default.regressor,
        stemmer: StemmerChoice | None = None,
        cleaning: str = Default.cleaning,
        vectors: FilePath | None = None,
        columns: str | None = None,
        encoding: str | None = None,
    ) -> Trained:
        """Fit a regressor on the paper's features, and save it as JSON."""
        resources, features = Resources(self._lang, self._corpus, vectors), chosen("--features", features, FEATURES)
        regressor = one_choice("--regressor", regressor, REGRESSORS)
        cleaning = one_choice("--cleaning", cleaning, CLEANINGS)
        destination = resources.destination(out, [*_inputs(paths, scores), *input_files(stemmer)])
        rated = _joined(_rated(paths, scores, columns, encoding))
        gold, used = np.array(rated.scores), resources.stemmer(stemmer)
        check_training(gold)
        terms, rows, source = resources.terms(rated.texts, cleaning).stemmed(used), None, ""
        if needs_vectors(features):
            rows, source = resources.vectors(terms.labels)
        else:
            resources.refuse_idle_sources(used)
        idf = Idf.of(terms)
        table = features_of(features, terms, idf, rows)
        linear = calibrated(fit(table, gold)[regressor], table, gold)
        name, version = (used.name, used.version) if used else (NO_STEMMER, "")
        Model(resources.lang, cleaning, name, version, source, regressor, features, linear, idf).save(destination)
        r = defined(pearson(linear.predict(table)[None], gold)[0])
        return Trained(os.fspath(out), len(gold), regressor, name, features, r, (*rated.notes, *resources.notes))

    def study(
        self,
        train: Paths,
        test: Paths,
        *,
        train_scores: Paths | None = None,
        test_scores: Paths | None = None,
        stemmers: StemmerChoice | Sequence[StemmerChoice] | None = None,
        features: Names | None = None,
        experiments: Names | None = None,
        cleaning: str = Default.cleaning,
        vectors: FilePath | None = None,
        plots: FilePath | None = None,
        regressor: str | None = None,
        columns: str | None = None,
        encoding: str | None = None,
    ) -> Table[Finding]:
        """The paper's experiments: a row for each stemmer, set of features and regressor.

        `plots` names a folder for the figures, which show the intervals of `regressor` (by default nb).
        """
        resources = Resources(self._lang, self._corpus, vectors)
        refuse_idle("without --plots", {"regressor": None if plots else regressor})
        regressor = one_choice("--regressor", regressor or Default.shown_regressor, REGRESSORS)
        cleaning = one_choice("--cleaning", cleaning, CLEANINGS)
        plan = Plan.of(experiments, features, resources)
        if not plan.needed:
            refuse_idle("on the baselines", {"stemmers": stemmers, "features": features, "plots": plots})
        elif set(plan.experiments).isdisjoint(TITLES):
            refuse_idle("on the baselines or the search", {"plots": plots})
        known = _joined(_rated(train, train_scores, columns, encoding))
        unseen = _joined(_rated(test, test_scores, columns, encoding))
        study = Study(known, unseen, plan, cleaning, resources)
        if stemmers is not None and (isinstance(stemmers, str) or not isinstance(stemmers, Sequence)):
            stemmers = [stemmers]
        files = {}
        if plots:
            require("matplotlib", "plot")
            inputs = [*_inputs(train, train_scores), *_inputs(test, test_scores), *input_files(*stemmers or ())]
            files = {name: resources.destination(path, inputs) for name, path in plot_files(Path(plots)).items()}
        rows = list(study.run(stemmers))
        if any((row.pearson or 0) < 0 for row in rows):
            resources.notes.append("Where r is negative, the features run the other way in the training pairs.")
        if resources.lang == "ar" and cleaning != "paper":
            resources.notes.append("The paper's figures need --cleaning paper.")
        if plots and (drawn := draw(rows, files, regressor)):
            resources.notes.append(f"Drew {', '.join(path.name for path in drawn)} in {plots}.")
        return Table.of(Finding, rows, dict.fromkeys(known.notes + unseen.notes + resources.notes))


def _paths(paths: Paths | None) -> list[FilePath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())


def _rated(paths: Paths, scores: Paths | None, columns: str | None, encoding: str | None) -> list[SentencePairs]:
    files, ratings = _paths(paths), _paths(scores)
    if not files or len(ratings) not in (0, len(files)):
        raise OptionError(f"{len(ratings)} files of scores for {len(files)} of pairs. Give one for each, or none.")
    return [
        read_rated_pairs(path, ratings[at] if ratings else None, columns, encoding) for at, path in enumerate(files)
    ]


def _joined(parts: list[SentencePairs]) -> SentencePairs:
    return SentencePairs._make([item for part in field for item in part] for field in zip(*parts, strict=True))


def _inputs(paths: Paths, scores: Paths | None) -> list[FilePath]:
    return [*_paths(paths), *_paths(scores), *map(scores_beside, _paths(paths))]
