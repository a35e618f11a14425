"""Choose how vectors are trained, on one half of both yardsticks. It prints `_FITTED` for similarity/embedding.py."""

import numpy as np
from harness import index_of, language
from scipy.stats import spearmanr
from similarity_fit import PRECISION_WORTH
from yardsticks import held_out, precision, rated_sets, thesaurus

from morphindex.morphology.stemming import open_corpus
from morphindex.settings import Default, Settings
from morphindex.similarity.embedding import TRAINING, fitted
from morphindex.similarity.pools import Pooling
from morphindex.similarity.profiles import Profiles
from morphindex.similarity.vectors import ranked_profiles, ranks_of
from morphindex.store.index_file import IndexFile

CORPORA = "en-1", "de"
CHOICES = {"nearest": (0.6, 0.75, 0.9), "step": (0.25, 0.5, 1.0), "weight": (0.0, 0.2, 0.4)}


def judge_of(name):
    """A function from a training to its thesaurus precision, and its correlation with the ratings."""
    with open_corpus(IndexFile(index_of(name), None, 5), Settings()) as corpus:
        source, wanted = Profiles(corpus.recount_evidence(), *corpus.classes), corpus.candidates()
        profiles = ranked_profiles(corpus.store, source, pooling := Pooling(source, corpus.store.room), wanted)
        stems = [corpus.stemming.stems[profile.members[0]] for profile in profiles]
    seats = {pooling.words[word]: at for at, own in enumerate(profiles) for word in own.members if wanted[word]}
    ranks, lang = ranks_of(corpus.store, source, profiles), language(name)
    sets = [[row for row in rows if not held_out(*row[:2])] for _, rows in rated_sets(lang, seats)]
    entries = [entry for entry in thesaurus(lang) if not held_out(entry.word)]
    asked = [seats[entry.word] for entry in entries]

    def judge(training):
        vectors = fitted(*ranks, Default.dimensions, training)
        lists = zip(entries, asked, np.argsort(-vectors[asked] @ vectors.T)[:, :50], strict=True)
        found = [
            spearmanr([(vectors[seats[a]] @ vectors[seats[b]], rating) for a, b, rating in rows])[0] for rows in sets
        ]
        return (
            np.mean([precision(entry, stems[own], [stems[at] for at in near]) for entry, own, near in lists]),
            np.average(found, weights=[len(rows) ** 0.4 for rows in sets]),
        )

    return judge


if __name__ == "__main__":
    judges, merits, best = list(map(judge_of, CORPORA)), {}, TRAINING
    for name, values in CHOICES.items():
        for training in {best._replace(**{name: value}) for value in values} - merits.keys():
            figures = np.array([judge(training) for judge in judges])
            merits[training] = (figures @ [PRECISION_WORTH, 1]).sum()
            print(training, figures.round(3).tolist(), flush=True)
        best = max(merits, key=merits.get)
    print(f"_FITTED = {tuple(best)}")
