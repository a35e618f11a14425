"""Fits the constants of `sts score` on training and development pairs, and prints them for morphindex/sts/tuning.py.

With `index`, only those that turn an index's `similarity` into a link are fitted. No test pair is read.
"""

import sys
from itertools import product

import numpy as np
from harness import index_of, markdown
from scipy.optimize import least_squares
from scipy.stats import zscore
from sts_data import arabic_training, english

from morphindex.files.lists import read_rated_pairs
from morphindex.stemmers.packaged import language_stemmer
from morphindex.store.index_file import IndexFile
from morphindex.sts.alignment import Alignment, conflicts_of
from morphindex.sts.indexed import IndexedWords
from morphindex.sts.likeness import Likeness
from morphindex.sts.links import link
from morphindex.sts.tuning import FITTED
from morphindex.sts.weights import listed_shares
from morphindex.sts.wording import Wording

LINKING = ("chance", "root", "synonym", "related", "synonymous", "credit")
BOUNDS = {
    "chance": (0, 0.6),
    "root": (0, 1),
    "synonym": (0, 0.9),
    "half_weight": (-5, -1),
    "noun": (0.5, 2),
    "digits": (0, 3),
    "number_word": (0, 1),
    "opening": (0, 0.9),
    "power": (0.5, 2),
    "difference": (0.05, 2),
    "length": (0, 0.6),
    "numbers": (0.2, 0.9),
    # The rating scale gives 3 of 5 where "some important information differs". Rated pairs have few such conflicts.
    "negation": (0.4, 0.9),
    "roles": (0.4, 0.9),
    "doubt": (0, 1.5),  # beyond that, matching more words could lower a score
}
RELATED, SPAN, CREDITS = (0.3, 0.4, 0.5, 0.6), 0.3, (0.05, 0.1, 0.2, 0.35)


class RatedSet:
    def __init__(self, path, corpus, weight):
        texts, scores, _ = read_rated_pairs(path)
        lang = corpus[:2]
        self.name, self.corpus, self.weight, self.gold = path.name, corpus, weight, zscore(scores)
        self.wording = Wording(texts, lang)
        self.likeness = Likeness(self.wording, language_stemmer(lang))
        self.shares = listed_shares(self.wording.labels, lang)
        self.links, self.keys, self.similarities = {}, np.empty(0, int), np.empty(0)

    def meaning(self, first, second):
        """The index is asked about each pair of words once."""
        keys = first.astype(np.int64) << 32 | second
        if len(new := np.setdiff1d(keys, self.keys)):
            index = IndexedWords(IndexFile(index_of(self.corpus), None, wait=0))
            found = index.similarity(self.wording.labels, new >> 32, new & 0xFFFFFFFF)
            self.keys, order = np.unique(np.append(self.keys, new), return_index=True)
            self.similarities = np.append(self.similarities, found)[order]
        return self.similarities[np.searchsorted(self.keys, keys)]

    def scores(self, tuning, indexed=False):
        key = indexed, *(getattr(tuning, name) for name in LINKING)
        if key not in self.links:
            links = link(self.wording, self.likeness, self.meaning if indexed else None, tuning)
            self.links[key] = links, conflicts_of(self.wording, self.likeness, links)
        return zscore(Alignment(self.wording, *self.links[key], self.shares, tuning).scores)

    def pearson(self, tuning, indexed=False):
        return 100 * float(np.mean(self.scores(tuning, indexed) * self.gold))


def fitted(sets, start):
    """The highest weighted sum of the sets' correlations, as least squares of standard scores."""

    def tuning(values):
        return start._replace(**dict(zip(BOUNDS, map(float, values), strict=True)))

    def errors(values):
        found = [(each.scores(tuning(values)) - each.gold) * (each.weight / len(each.gold)) ** 0.5 for each in sets]
        return np.concatenate(found)

    low, high = np.array(list(BOUNDS.values())).T
    first = np.clip([getattr(start, name) for name in BOUNDS], low + 0.01, high - 0.01)
    return tuning(least_squares(errors, first, bounds=(low, high), diff_step=0.02, ftol=1e-4, max_nfev=8).x.round(2))


def with_index(sets, start):
    """No set may lose, in as many languages as can be; the others get no credit. Then the greatest weighted gain."""
    plain, langs = [each.pearson(start) for each in sets], {each.wording.lang for each in sets}
    best, most = start._replace(unhelped=tuple(sorted(langs))), (-len(langs), 0)
    for related, credit in product(RELATED, CREDITS):
        tuning = start._replace(related=related, synonymous=round(related + SPAN, 2), credit=credit)
        gains = {each: each.pearson(tuning, True) - before for each, before in zip(sets, plain, strict=True)}
        unhelped = {each.wording.lang for each, gain in gains.items() if gain < 0}
        total = sum(gain * each.weight for each, gain in gains.items() if each.wording.lang not in unhelped)
        if (merit := (-len(unhelped), total)) > most:
            best, most = tuning._replace(unhelped=tuple(sorted(unhelped))), merit
    return best


if __name__ == "__main__":
    paraphrases, captions, parliament = arabic_training()
    sets = [
        RatedSet(english("train"), "en-1", 1),
        RatedSet(english("dev"), "en-1", 1),
        RatedSet(paraphrases, "ar", 0.4),
        RatedSet(captions, "ar", 1),
        RatedSet(parliament, "ar", 0),  # nearly all are rated 4 to 5, so their correlation is mostly noise
    ]
    tuning = with_index(sets, FITTED if "index" in sys.argv[1:] else fitted(sets, FITTED))
    rows = [
        [each.name, each.pearson(tuning), each.pearson(tuning, each.wording.lang not in tuning.unhelped)]
        for each in sets
    ]
    print(markdown(["Pearson × 100", "Default", "With `--db`"], rows))
    print(
        "FITTED = Tuning(",
        *(f"    {name}={value},".replace("'", '"') for name, value in tuning._asdict().items()),
        ")",
        sep="\n",
    )
