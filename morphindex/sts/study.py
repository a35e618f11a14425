"""The experiments of Alhawarat, Abdeljaber and Hilal (2021), for any stemmers."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from morphindex.errors import MissingExtraError, OptionError, StemmerError
from morphindex.files.lists import SentencePairs
from morphindex.results import Finding
from morphindex.runtime.arrays import Array
from morphindex.runtime.bootstrap import defined, interval
from morphindex.settings import NO_STEMMER, Default, Names, StemmerChoice, chosen
from morphindex.stemmers.base import Stemmer, word_by_word
from morphindex.sts.choices import (
    EXPERIMENTS,
    FEATURES,
    PAPER_STEMMERS,
    REGRESSORS,
    TEXT_FEATURES,
    TFIDF_FEATURES,
    VECTOR_FEATURES,
    needs_vectors,
)
from morphindex.sts.features import Idf, features_of, word_overlap
from morphindex.sts.models import check_training, fit, pearson, resampled
from morphindex.sts.resources import Resources, Terms

Features = tuple[str, ...]

_GROUPS: dict[str, list[Features]] = {
    "I": [TFIDF_FEATURES[:4], TFIDF_FEATURES[4:]],
    "II": [VECTOR_FEATURES[:4], VECTOR_FEATURES[4:]],
    "III": [TEXT_FEATURES],
}

FOLDS, MOST_FEATURES = 5, 4
_RIDGE = 1e-6  # some features are all but equal, such as the cosine and Pearson's r of sparse vectors


class Plan(NamedTuple):
    experiments: tuple[str, ...]
    features: Features  # those that experiments I to III and the search draw on
    combined: Features  # those of Table 6

    @classmethod
    def of(cls, experiments: Names | None, features: Names | None, resources: Resources) -> Plan:
        studied = chosen("--features", features or FEATURES, FEATURES)
        if not features and not resources.has_vectors:
            studied = tuple(name for name in studied if name not in VECTOR_FEATURES)
        asked = chosen("--experiment", experiments or EXPERIMENTS, EXPERIMENTS)
        plan = cls(asked, studied, studied if features else Default.features)
        for experiment in asked:
            if experiment in _GROUPS and not plan.sets(experiment):
                lacking = "one of its features in --features" if features else "word vectors: --vectors FILE or --db"
                if experiments:
                    raise OptionError(f"Experiment {experiment} needs {lacking}.")
                resources.notes.append(f"Left out experiment {experiment}, which needs {lacking}.")
        return plan

    def sets(self, experiment: str) -> list[Features]:
        """The sets of features that an experiment fits: each alone, then each group together."""
        if experiment not in _GROUPS:
            return {"table6": [self.combined], "search": [self.features]}.get(experiment, [])
        groups = [tuple(name for name in group if name in self.features) for group in _GROUPS[experiment]]
        sets: list[Features] = []
        for group in filter(None, groups):
            sets += [(name,) for name in group]
            sets += [group] if len(group) > 1 else []
        return sets

    @property
    def needed(self) -> Features:
        sets = (features for experiment in self.experiments for features in self.sets(experiment))
        return tuple(dict.fromkeys(name for features in sets for name in features))


class Study:
    def __init__(
        self, train: SentencePairs, test: SentencePairs, plan: Plan, cleaning: str, resources: Resources
    ) -> None:
        self._plan, self._resources, self._needed = plan, resources, plan.needed
        self._scores, self._gold = np.array(train.scores), np.array(test.scores)
        check_training(self._scores)
        self._splits = [resources.terms(pairs.texts, cleaning) for pairs in (train, test)]

    def run(self, choices: Sequence[StemmerChoice] | None) -> Iterator[Finding]:
        """By default, the paper's ten stemmers for Arabic and Snowball for another language."""
        resources, experiments = self._resources, self._plan.experiments
        if choices is None:
            choices = PAPER_STEMMERS if resources.lang == "ar" else list(filter(None, [resources.stemmer(None)]))
        stemmers = self._stemmers(choices if self._needed else [])
        if not needs_vectors(self._needed) and "baselines" not in experiments:
            resources.refuse_idle_sources(*stemmers.values())
        documents = {NO_STEMMER: self._splits} | {
            name: [terms.stemmed(stemmer) for terms in self._splits] for name, stemmer in stemmers.items() if stemmer
        }
        vectors = self._vectors([terms for splits in documents.values() for terms in splits])
        if "baselines" in experiments:
            yield from self._baselines(vectors)
        if not self._needed:
            return
        tables = {name: self._tables(splits, vectors) for name, splits in documents.items()}
        for experiment in experiments:
            for name in (NO_STEMMER, *stemmers):
                if experiment == "search" and name in tables:
                    yield from self._search(name, tables)
                    continue
                for features in self._plan.sets(experiment):
                    yield from self._findings(experiment, name, features, tables)

    def _stemmers(self, choices: Sequence[StemmerChoice]) -> dict[str, Stemmer | None]:
        """Each stemmer as a table of the study's words; None for one of the paper's that cannot run here."""
        words = sorted({word for terms in self._splits for word in terms.labels})
        found: dict[str, Stemmer | None] = {}
        for choice in choices:
            try:
                if stemmer := self._resources.stemmer(choice):
                    name, table = stemmer.name, dict(zip(words, stemmer.stem(words), strict=True))
                    # Two functions can have one name.
                    name += f" ({len(found) + 1})" if name in found and not isinstance(choice, str) else ""
                    found[name] = word_by_word(name, stemmer.version, table.get)
            except (MissingExtraError, StemmerError) as error:
                if self._resources.lang != "ar" or choice not in PAPER_STEMMERS:
                    raise
                self._resources.notes.append(f"{choice} is missing. {error}")
                found[str(choice)] = None
        return found

    def _vectors(self, documents: list[Terms]) -> _Vectors | None:
        """Read once, since a file of vectors can be gigabytes."""
        resources = self._resources
        if not needs_vectors(self._needed) and not ("baselines" in self._plan.experiments and resources.has_vectors):
            return None
        labels = sorted({label for terms in documents for label in terms.labels})
        rows = resources.vectors(labels).rows
        resources.notes.append("These stand in for the paper's fastText vectors.")
        return _Vectors({label: at for at, label in enumerate(labels)}, rows)

    def _tables(self, splits: list[Terms], vectors: _Vectors | None) -> list[Array]:
        """As in the paper, each split has TF-IDF weights of its own.

        They share their dimensions, since a correlation of sparse vectors changes with the number of zeros.
        """
        idfs = list(map(Idf.of, splits))
        dimensions = {term: 0 for idf in idfs for term in idf.holding}
        return [
            features_of(self._needed, terms, Idf(size, dimensions | holding), vectors and vectors.of(terms))
            for terms, (size, holding) in zip(splits, idfs, strict=True)
        ]

    def _baselines(self, vectors: _Vectors | None) -> Iterator[Finding]:
        test = self._splits[1]
        cosines = ["tfidf-cosine", "vectors-cosine"] if vectors else ["tfidf-cosine"]
        predicted = np.vstack(
            [word_overlap(test).cosine, *features_of(cosines, test, None, vectors and vectors.of(test)).T]
        )
        found = zip(pearson(predicted, self._gold), resampled(predicted, self._gold), strict=True)
        for name, (r, samples) in zip(["binary-cosine", *cosines], found, strict=True):
            yield Finding("baselines", NO_STEMMER, name, "none", defined(r), *interval(samples))

    def _search(self, stemmer: str, tables: dict[str, list[Array]]) -> Iterator[Finding]:
        """Only the winner and the set of all features meet the test pairs."""
        studied = self._plan.features
        subsets = candidates(len(studied))
        found = validated(self._columns(tables[stemmer][0], studied), self._scores, subsets)
        self._resources.notes.append(
            f"The search compared {len(subsets):,} sets of features by {FOLDS}-fold cross-validation on the "
            "training pairs. For each stemmer, only its best set and the set of all were scored on the test pairs."
        )
        for at in dict.fromkeys([int(np.nan_to_num(found, nan=-100).round(6).argmax()), len(subsets) - 1]):
            for finding in self._findings("search", stemmer, tuple(studied[k] for k in subsets[at]), tables):
                yield finding._replace(validation=defined(found[at]))

    def _findings(
        self, experiment: str, stemmer: str, features: Features, tables: dict[str, list[Array]]
    ) -> Iterator[Finding]:
        rows = [Finding(experiment, stemmer, "+".join(features), model) for model in REGRESSORS]
        if stemmer not in tables:
            yield from rows
            return
        predicted = np.vstack([self._predicted(tables[name], features) for name in (stemmer, NO_STEMMER)])
        r, base = pearson(predicted, self._gold).reshape(2, -1)
        samples, base_samples = resampled(predicted, self._gold).reshape(2, len(rows), -1)
        for at, row in enumerate(rows):
            gain = defined(r[at] - base[at]), *interval(samples[at] - base_samples[at])
            yield Finding(*row[:4], defined(r[at]), *interval(samples[at]), *(() if stemmer == NO_STEMMER else gain))

    def _predicted(self, tables: list[Array], features: Features) -> Array:
        train, test = (self._columns(table, features) for table in tables)
        models = fit(train, self._scores)
        return np.array([models[name].predict(test) for name in REGRESSORS])

    def _columns(self, table: Array, features: Features) -> Array:
        return table[:, [self._needed.index(name) for name in features]]


class _Vectors(NamedTuple):
    places: dict[str, int]
    rows: Array

    def of(self, terms: Terms) -> Array:
        return self.rows[[self.places[label] for label in terms.labels]]


def candidates(features: int) -> list[tuple[int, ...]]:
    """Each set of up to MOST_FEATURES columns, smallest first, and the set of all."""
    sizes = sorted({*range(1, min(MOST_FEATURES, features) + 1), features})
    return [subset for size in sizes for subset in combinations(range(features), size)]


def validated(features: Array, scores: Array, subsets: list[tuple[int, ...]]) -> Array:
    """For each subset of columns, r of the least-squares predictions for held-out folds."""
    spread = features.std(axis=0)
    features = (features - features.mean(axis=0)) / np.where(spread > 1e-12, spread, np.inf)
    folds, fitted = np.random.default_rng(0).permutation(len(scores)) % FOLDS, []
    for fold in range(FOLDS):
        x, y = features[folds != fold], scores[folds != fold]
        centred, held = x - x.mean(axis=0), folds == fold
        gram = centred.T @ centred + _RIDGE * len(x) * np.eye(x.shape[1])
        fitted.append((held, features[held] - x.mean(axis=0), gram, centred.T @ y, y.mean()))
    found, predicted = [], np.empty((1, len(scores)))
    for subset in map(list, subsets):
        for held, x, gram, moments, mean in fitted:
            predicted[0, held] = x[:, subset] @ np.linalg.solve(gram[subset][:, subset], moments[subset]) + mean
        found.append(pearson(predicted, scores)[0])
    return np.array(found)
