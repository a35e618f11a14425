"""Word similarity beside gensim: rated sets, a thesaurus, and the recall of short lists.

Usage: quality.py [CORPUS...]. With `alone`, it leaves gensim out.
"""

import random
import shutil
import sys

import numpy as np
from gensim_runs import RUNS, token_file, vectors
from harness import index_of, language, markdown, work
from scipy.stats import spearmanr
from yardsticks import BANDS, THESAURUS_LANGUAGES, held_out, precision, rated_sets, thesaurus

from morphindex import Index
from morphindex.stemmers.registry import find_stemmer

MEASURES = ["similarity", "vector", "dice", "context", "neighbour-max", "neighbour-squares"]
LISTED, SAMPLED = 50, 100


def correlations(index, lang, models):
    """A row for each measure: every set whole, their mean, and the mean of their held-out halves."""
    known, names, found = {word for (word,) in index.sql("SELECT word FROM words WHERE frequency >= 5")}, [], {}
    for name, rated in rated_sets(lang, known):
        pairs, ratings = [row[:2] for row in rated], np.array([row[2] for row in rated])
        ours, held = index.similar_pairs(pairs, MEASURES), np.array([held_out(*pair) for pair in pairs])
        scores = {measure: [row.score or 0 for row in ours if row.measure == measure] for measure in MEASURES}
        scores |= {run: [model[a] @ model[b] for a, b in pairs] for run, model in models.items()}
        names.append(f"{name} ({len(pairs)})")
        for measure, values in scores.items():
            both = spearmanr(values, ratings)[0], spearmanr(np.array(values)[held], ratings[held])[0]
            found.setdefault(measure, []).append(both)
    rows = [
        [measure, *(f"{whole:.3f} / {half:.3f}" for whole, half in [*sets, np.mean(sets, axis=0)])]
        for measure, sets in found.items()
    ]
    return markdown(["Spearman, whole / held out", *names, "Mean"], rows)


def nearest_by(model):
    words, matrix = np.array(list(model), object), np.array(list(model.values()), np.float32)
    return lambda word: words[np.argsort(-(matrix @ model[word]))[: 4 * LISTED]].tolist() if word in model else []


def precisions(index, lang, models):
    """On the held-out half of the thesaurus. `similarity` has the lists that `materialize` stores."""
    stem, entries = find_stemmer("snowball", lang).stem, [own for own in thesaurus(lang) if held_out(own.word)]
    stored = "SELECT neighbour FROM neighbourhoods WHERE measure = 'similarity' AND word = ? ORDER BY rank"
    ours = {word: np.array(vector) for word, vector in index.sql("SELECT word, vector FROM vectors")}
    lists = {"similarity": lambda word: [near for (near,) in index.sql(stored, [word])]}
    lists |= {name: nearest_by(model) for name, model in {"vector": ours, **models}.items()}
    bands, rows = np.array([entry.band for entry in entries]), []
    for name, near in lists.items():
        found = np.array([precision(entry, stem([entry.word])[0], stem(near(entry.word))) for entry in entries])
        rows.append([name, *(f"{own.mean():.3f}" for own in [found, *(found[bands == band] for band in BANDS)])])
    return markdown([f"Precision at 10, {len(entries)} held-out words", "All", *BANDS], rows)


def recall(live, stored):
    """The share of the nearest ten by `similarity` that a short list finds, for words seen 20 times or more."""
    common = stored.sql("SELECT word FROM words WHERE frequency >= 20 ORDER BY word")
    words = [word for (word,) in random.Random(1).sample(common, SAMPLED)]
    lists = (({row.word for row in live.neighbours(word, n=10)}, stored.neighbours(word, n=10)) for word in words)
    share = np.mean([row.word in found for found, best in lists for row in best])
    return f"A short list has {share:.1%} of the nearest ten.\n"


if __name__ == "__main__":
    alone = "alone" in sys.argv
    for corpus in [name for name in sys.argv[1:] if name != "alone"] or ["en-1", "de", "ar"]:
        lang, index = language(corpus), Index(shutil.copy(index_of(corpus), work(f"quality-{corpus}.duckdb")))
        tokens = None if alone else token_file(corpus)
        models = {} if alone else {f"gensim {name}": vectors(tokens, name) for name in RUNS}
        seconds = index.materialize_vectors().seconds, index.materialize_neighbourhoods("similarity", n=LISTED).seconds
        print(f"## {corpus}\n\nVectors took {seconds[0]:.0f} s, and all neighbourhoods {seconds[1]:.0f} s.\n")
        print(correlations(index, lang, models), flush=True)
        if lang in THESAURUS_LANGUAGES:
            print(precisions(index, lang, models), flush=True)
        print(recall(Index(index_of(corpus)), index), flush=True)
