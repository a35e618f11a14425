"""Table 6 of Alhawarat, Abdeljaber and Hilal (2021) beside ours, the other experiments, and their figures.

The vectors of the Arabic index stand in for fastText's, unless a file of vectors is the argument.
"""

import sys

from harness import index_of, markdown, work
from sts_data import arabic_test, arabic_training

from morphindex import Index
from morphindex.sts.api import Sts
from morphindex.sts.choices import REGRESSORS, TITLES, short_name
from morphindex.sts.study import MOST_FEATURES

# SVM, SGD, NB and ensemble, as published.
PAPER = {
    "none": (66.62, 66.75, 69.04, 69.18),
    "alkhalil": (69.34, 69.39, 69.76, 69.85),
    "arlstem": (71.55, 71.55, 70.43, 70.69),
    "assem": (69.45, 69.55, 70.64, 70.69),
    "farasa-lemma": (70.71, 70.76, 71.51, 71.54),
    "farasa-stem": (70.58, 70.62, 70.61, 70.71),
    "isri": (70.49, 70.50, 70.03, 70.13),
    "khoja": (68.47, 68.48, 64.98, 65.45),
    "qalsadi": (71.33, 71.37, 71.51, 71.60),
    "tashaphyne-root": (70.61, 70.61, 70.13, 70.20),
    "tashaphyne-stem": (69.47, 69.49, 69.76, 69.84),
}
BASELINES = {"binary-cosine": 62.32, "tfidf-cosine": 63.04, "vectors-cosine": 55.66}


def gain(row):
    return None if row.gain is None else f"{row.gain:+.2f} ({row.gain_low:+.1f} to {row.gain_high:+.1f})"


def listed(features):
    names = features.split("+")
    return f"all {len(names)}" if len(names) > MOST_FEATURES else ", ".join(names)


def table6(rows):
    for stemmer, published in PAPER.items():
        own = {row.model: row for row in rows if row.stemmer == stemmer}
        ours = ["missing" if own[name].pearson is None else f"{own[name].pearson:.2f}" for name in REGRESSORS]
        yield [stemmer, *(f"{a} / {b:.2f}" for a, b in zip(ours, published, strict=True)), gain(own["nb"])]


def with_vectors(index):
    index.materialize_vectors()
    return index


def main(vectors=None):
    verbs = Sts("ar") if vectors else with_vectors(Index(index_of("ar"))).sts
    table = verbs.study(arabic_training(), arabic_test(), cleaning="paper", vectors=vectors, plots=work("sts-figures"))

    def of(experiment, model=None):
        return [row for row in table if row.experiment == experiment and model in (None, row.model)]

    baselines = [[row.features, row.pearson, BASELINES[row.features]] for row in of("baselines")]
    print(markdown(["Baseline", "Ours", "Paper"], baselines))
    print(markdown(["Ours / paper", "SVR", "SGD", "NB", "Ensemble", "NB gain (95%)"], table6(of("table6"))))
    for experiment in "I", "II", "III":
        rows = [row for row in of(experiment, "nb") if row.pearson is not None]
        lines = {row.stemmer: [row.stemmer] for row in rows}
        for row in rows:
            lines[row.stemmer].append(f"{row.pearson:.2f}{'†' * row.is_clear}")
        headings = dict.fromkeys(short_name(row.features) for row in rows)
        print(TITLES[experiment], markdown(["NB", *headings], lines.values()), sep="\n\n")
    found = [
        [row.stemmer, listed(row.features), row.validation, row.pearson] for row in of("search", "nb") if row.pearson
    ]
    print(markdown(["Search", "Features", "Cross-validation", "Test (NB)"], found))
    print(*table.notes, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
