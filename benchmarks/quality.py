"""Mean Spearman beside gensim on the same pairs, and the recall of short lists. Usage: quality.py [CORPUS...]"""

import random
import shutil
import sys

import numpy as np
from gensim_runs import RUNS, token_file, vectors
from harness import data, index_of, language, markdown, work
from scipy.stats import spearmanr

from morphindex import Index
from morphindex.files.lists import read_gold
from morphindex.text.normalisation import normalise

MEASURES = ["similarity", "vector", "dice", "context", "neighbour-max", "neighbour-squares"]


def correlations(index, corpus):
    lang, tokens = language(corpus), token_file(corpus)
    models = {name: vectors(tokens, name) for name in RUNS}
    index.materialize_vectors()
    for path in sorted(data("wordsim", lang).iterdir()):
        rated = [(normalise(a, lang), normalise(b, lang), score) for a, b, score in read_gold(path)]
        rated = [row for row in rated if row[0] in models["skip-gram"] and row[1] in models["skip-gram"]]
        pairs, ratings = [row[:2] for row in rated], [row[2] for row in rated]
        ours = index.similar_pairs(pairs, MEASURES)
        scores = {name: [row.score or 0 for row in ours if row.measure == name] for name in MEASURES}
        scores |= {f"gensim {name}": [model[a] @ model[b] for a, b in pairs] for name, model in models.items()}
        yield {name: spearmanr(values, ratings)[0] for name, values in scores.items()}


def recall(index):
    """The share of the true nearest words by `similarity` that a short list finds, for 40 words seen 100+ times."""
    common = index.sql("SELECT word FROM words WHERE frequency >= 100 ORDER BY word")
    words = [word for (word,) in random.Random(0).sample(common, 40)]
    live = [{row.word for row in index.neighbours(word, "similarity")} for word in words]
    seconds = index.materialize_neighbourhoods("similarity").seconds
    exact = [[row.word for row in index.neighbours(word, "similarity")] for word in words]
    shares = [
        np.mean([near in found for found, best in zip(live, exact, strict=True) for near in best[:n]])
        for n in (10, 100)
    ]
    return [f"{share:.0%}" for share in shares] + [round(seconds)]


if __name__ == "__main__":
    corpora, means, recalls = sys.argv[1:] or ["en-1", "de", "ar"], {}, []
    for corpus in corpora:
        index = Index(shutil.copy(index_of(corpus), work("quality.duckdb")))
        sets = list(correlations(index, corpus))
        for name in sets[0]:
            means.setdefault(name, []).append(f"{np.mean([found[name] for found in sets]):.3f}")
        recalls += [[corpus, *recall(index)]] if corpus == corpora[0] else []
    print(markdown(["Measure", *corpora], [[name, *values] for name, values in means.items()]))
    print(markdown(["Corpus", "Of the nearest 10", "Of the nearest 100", "Seconds to store all exactly"], recalls))
