"""Fit the constants of `similarity` on one half of both yardsticks. It prints `_FITTED` for similarity/blend.py."""

import sys
from typing import NamedTuple

import numpy as np
from harness import ENGLISH, index_of, language
from scipy.optimize import differential_evolution
from scipy.stats import rankdata
from yardsticks import THESAURUS_LANGUAGES, held_out, rated_sets, thesaurus

from morphindex.morphology.stemming import open_corpus
from morphindex.runtime.shelf import Shelf
from morphindex.runtime.workers import start_workers
from morphindex.settings import Settings
from morphindex.similarity.all_pairs import Comparison, Shelved
from morphindex.similarity.blend import CONSTANTS, Parts, scaled
from morphindex.similarity.scoring import Scorer
from morphindex.store.index_file import IndexFile

CORPORA = [["en-1"], ["de"], ["ar"], ENGLISH]
CANDIDATES = 150
# What a point of thesaurus precision, and of SimLex-999's correlation, is worth beside one of a mean correlation.
PRECISION_WORTH, SIMLEX_WORTH = 6, 1
# Model-written: a common word, one that can take its place, and one that only goes with it. Neither yardstick has such.
CONTRASTS = """small little intestine, high great school, old ancient testament, fast quick food, hard difficult disk,
long lengthy term, main major street, real actual estate, common usual sense, free open trade, full complete moon,
great huge britain, strong powerful acid, wide broad web, short brief story, true correct story, low small tide,
make create sure, take get place, give provide birth, keep maintain track, little small bit, early late life,
for with example, in on front, very extremely much, also often known"""
CONTRAST_WORTH = 0.25
# In every corpus, the second word must beat the third by this much.
REQUIRED, MARGIN = "big large bang", 0.08
# The ranks that count. A soft edge makes the search less jumpy than precision at ten would.
RANKS = np.interp(np.arange(20), [0, 6, 19], [1, 1, 0]) / 13
# Neither yardstick shows that, with less `scarce`, very rare words fill the lists of German function words.
BOUNDS = {"support": (500, 5000), "trusted": (10, 300), "direct": (0, 0.03)}
BOUNDS |= {"rarer": (0.2, 0.7), "ample": (100, 5000), "scarce": (4, 10)}


class Sample(NamedTuple):
    """The half that constants are chosen on, in one corpus."""

    sets: dict[str, tuple[Parts, np.ndarray]]  # with the ratings
    lists: tuple[Parts, np.ndarray] | None  # a row of candidates for each word, and which are related
    contrasts: tuple[Parts, Parts] | None


def sample_of(corpora):
    lang = language(corpora[0])
    with open_corpus(IndexFile(index_of(*corpora), None, 5), Settings()) as corpus:
        similarity, candidates = Scorer(corpus).similarity_in_bulk(), corpus.candidates()
        ids = np.flatnonzero(candidates)
        known = dict(zip(corpus.forms.labels(ids), ids.tolist(), strict=True))

        def parts(a, b):
            return similarity.parts(similarity.profiles_of(np.array(a)), similarity.profiles_of(np.array(b)))

        sets = {}
        for name, rows in rated_sets(lang, known):
            rows = [(known[a], known[b], rating) for a, b, rating in rows if not held_out(a, b)]
            a, b, ratings = zip(*(row for row in rows if row[0] != row[1]), strict=True)
            sets[name] = parts(a, b), np.array(ratings)
        contrasts = None
        if lang == "en":
            own, *others = zip(
                *([known[word] for word in row.split()] for row in [*CONTRASTS.split(","), REQUIRED]), strict=True
            )
            contrasts = tuple(parts(own, other) for other in others)
        if lang not in THESAURUS_LANGUAGES or len(corpora) > 1:
            return Sample(sets, None, contrasts)
        entries = [entry for entry in thesaurus(lang) if not held_out(entry.word)]
        words = np.array([known[entry.word] for entry in entries])
        listed = list({profile.head: profile for profile in similarity.profiles_of(ids)}.values())
        heads, classes = np.array([profile.head for profile in listed]), similarity.profiles.classes

        def nearest(rows, evidence):
            evidence[classes[words[rows], None] == classes[heads]] = -np.inf
            return heads[np.argsort(-evidence)[:, :CANDIDATES]]

        shelf = Shelf(sys.maxsize, None)
        asked, listed = ([Shelved.of(own, shelf) for own in each] for each in (similarity.profiles_of(words), listed))
        with start_workers() as workers:
            found = Comparison(similarity.profiles, listed, corpus.store).evidence(workers, asked)
            near = np.concatenate(list(workers.map(nearest, found)))
        stems = np.array(corpus.stemming.stems, object)[near]
        related = [[stem in entry.related for stem in own] for entry, own in zip(entries, stems, strict=True)]
        lists = parts(words.repeat(CANDIDATES), near.ravel()), np.array(related)
        return Sample(sets, lists, contrasts)


def merit(samples, constants):
    total = 0
    for sets, lists, contrasts in samples:
        found = {
            name: np.corrcoef(rankdata(np.subtract(*parts.weighed(constants))), rankdata(ratings))[0, 1]
            for name, (parts, ratings) in sets.items()
        }
        # Half of a small set is mostly noise.
        total += np.average(list(found.values()), weights=[len(ratings) ** 0.4 for _, ratings in sets.values()])
        total += SIMLEX_WORTH * found.get("SimLex-999", 0)
        if contrasts:
            near, far = (scaled(np.subtract(*parts.weighed(constants))) for parts in contrasts)
            total += CONTRAST_WORTH * np.clip((near - far) / 0.2, -1, 1)[:-1].mean() + min(
                near[-1] - far[-1] - MARGIN, 0
            )
        if lists:
            parts, related = lists
            order = np.argsort(-np.subtract(*parts.weighed(constants)).reshape(related.shape))[:, : len(RANKS)]
            total += PRECISION_WORTH * (np.take_along_axis(related, order, 1) @ RANKS).mean()
    return total


def misfit(samples, constants):
    """How far the spread of the scores is from that of the ratings, on a scale from 0 to 1."""
    pairs = [
        (scaled(np.subtract(*parts.weighed(constants))), ratings / ratings.max())
        for sets, *_ in samples
        for parts, ratings in sets.values()
    ]
    scores, ratings = (np.sort(np.concatenate(column)) for column in zip(*pairs, strict=True))
    return np.mean((scores - ratings) ** 2)


def search(loss, bounds, rounds):
    return differential_evolution(loss, bounds, maxiter=rounds, popsize=8, rng=0, polish=False, tol=0).x.tolist()


if __name__ == "__main__":
    samples = list(map(sample_of, CORPORA))

    def ranking(values):
        return CONSTANTS._replace(**dict(zip(BOUNDS, values, strict=True)))

    ranked = ranking(search(lambda values: -merit(samples, ranking(values)), list(BOUNDS.values()), 60))

    # Stretching both the support and the doubt changes no ranking.
    def scale(values):
        stretch = np.exp(values[0])
        return ranked._replace(
            support=ranked.support * stretch, doubt=ranked.doubt * stretch, scarce=ranked.scarce * stretch
        )

    fitted = scale(search(lambda values: misfit(samples, scale(values)), [(-5, 5)], 10))
    print(f"_FITTED = {tuple(float(f'{value:.2g}') for value in fitted)}")
    print(f"Merit {merit(samples, fitted):.3f}; with the present constants, {merit(samples, CONSTANTS):.3f}")
