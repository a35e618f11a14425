"""Designs for the terms of a word: the gain in nDCG@10 over Snowball, on each half of the queries.

The shipped design was chosen on the first half, among those that lose nothing on all of Vaswani's queries.
"""

from functools import cache

import numpy as np
from harness import language, markdown
from search_data import CORPORA, RICH, folder_of, search_index

from morphindex.files.collection import read_collection
from morphindex.files.document import Layout
from morphindex.morphology.terms import field_of
from morphindex.search.bm25 import Analyser, Searcher, Worded
from morphindex.search.relevance import measured, run_of
from morphindex.stemmers.packaged import language_stemmer
from morphindex.text.normalisation import fold


def grams(word, size, letters=255):
    word = f"_{word}_"[: letters + 1]
    return [word[at : at + size] for at in range(max(len(word) - size, 0) + 1)]


def designs(stem):
    """Each gives the tokens of each field, for a row of `analyse`."""

    def parts(row):
        return row.parts or [row.lemma]

    def plain(row):
        return [row.lemma], [term for term in row.terms if field_of(term).matches]

    def starts(row, letters):
        return [fold(part)[:letters] for part in parts(row)]

    def pieces(row, letters):
        return [gram for piece in (row.word, *row.parts[1:]) for gram in grams(fold(piece), 3, letters)]

    return {
        "Snowball": lambda row: [[stem(row.word)]],
        "4-grams": lambda row: [grams(row.word, 4)],
        "Lemma": lambda row: [[row.lemma]],
        "Lemma, family": plain,
        "Each part's stem, and its first 5 letters": lambda row: [map(stem, parts(row)), starts(row, 5)],
        "Lemma, family, each part's first 4 letters": lambda row: [*plain(row), starts(row, 4)],
        "Lemma, family, all 4-grams": lambda row: [*plain(row), grams(fold(row.word), 4)],
        "Lemma, family, all trigrams": lambda row: [*plain(row), grams(fold(row.word), 3)],
        "Snowball, trigrams of the word's first 6 letters": lambda row: [[stem(row.word)], grams(fold(row.word), 3, 6)],
        "Lemma, family, those trigrams": lambda row: [*plain(row), grams(fold(row.word), 3, 6)],
        **{
            f"The same, with those of later parts: {size} letters": lambda row, size=size: [
                *plain(row),
                pieces(row, size),
            ]
            for size in (5, 6, 7)
        },
    }


def figures(name):
    """For each design, each query's nDCG@10, and the terms for each word of the documents."""
    documents, queries, grades, _ = read_collection(folder_of(name), None, None, Layout())
    texts = Worded.of(documents, [query.text for query in queries], lang := language(CORPORA[name]))
    rows = search_index(name).analyse(word[:255] for word in texts.words)
    for title, design in designs(cache(language_stemmer(lang))).items():
        terms = [list({f"{at}{token}" for at, field in enumerate(design(row)) for token in field}) for row in rows]
        size = np.array(list(map(len, terms)))[texts.documents.tokens].mean()
        yield title, (measured(run_of(Searcher(texts, Analyser(title, terms)), grades), grades)[0], size)


def main():
    found, rows = {name: dict(figures(name)) for name in CORPORA}, []
    for title in list(designs(str))[1:]:
        gains = {name: own[title][0] - own["Snowball"][0] for name, own in found.items()}
        first = {name: np.random.default_rng(0).permutation(len(own)) % 2 == 0 for name, own in gains.items()}
        halves = [[gains[name][first[name] == half].mean() for name in CORPORA] for half in (True, False)]
        cells = [
            f"{a:+.3f} / {b:+.3f}"
            for a, b in zip(*([*own[:-1], np.mean(own[: len(RICH)])] for own in halves), strict=True)
        ]
        size = np.mean([own[title][1] for own in found.values()])
        rows.append([title, *cells, f"{gains['vaswani'].mean():+.3f}", f"{size:.1f}"])
    print(markdown(["Terms", *list(CORPORA)[:-1], "Mean of five", "vaswani", "Terms a word"], rows))


if __name__ == "__main__":
    main()
