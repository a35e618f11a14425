"""`relevance` on each collection: nDCG@10 by stemmer, by what the index holds, and its time beside an ingest.

Arguments choose among quality, indexes and speed.
"""

import sys
from statistics import mean

from harness import language, markdown, medians, morphindex, new_index, work
from search_data import CORPORA, RICH, documents_of, folder_of, search_index


def with_mean(rows):
    """Of the differences, over the richer languages."""
    means = (f"{mean(row.difference for row in column[: len(RICH)]):+.3f}" for column in zip(*rows, strict=True))
    cells = ([f"{row.difference:+.3f} ({row.low:+.3f}, {row.high:+.3f})" for row in own] for own in rows)
    return [*cells, list(means)]


def quality():
    stemmers = ["snowball", "none", "repaired", "learned"]
    found = [search_index(name).relevance(folder_of(name), stemmer=stemmers) for name in CORPORA]
    bases = [*(f"{own[0].ndcg10:.3f}" for own in found), ""]
    rows = zip([*CORPORA, "Mean of the first five"], bases, with_mean([own[1:] for own in found]), strict=True)
    print(markdown(["Collection", *stemmers], [[name, base, *cells] for name, base, cells in rows]))


def indexes():
    ways = {
        "The corpus alone": (True, False, "learned"),
        "The documents alone": (False, True, "learned"),
        "The same, `learned:none`": (False, True, "learned:none"),
    }
    found = [
        [
            search_index(name, *held).relevance(folder_of(name), stemmer=["snowball", stemmer])[1]
            for *held, stemmer in ways.values()
        ]
        for name in CORPORA
    ]
    rows = zip([*CORPORA, "Mean of the first five"], with_mean(found), strict=True)
    print(markdown(["Collection", *ways], [[name, *cells] for name, cells in rows]))


def speed():
    rows = []
    for name, corpus in CORPORA.items():
        commands = [new_index(work("ingested.duckdb"), language(corpus), documents_of(name))]
        for stemmer, documents in ("snowball", True), ("learned", True), ("learned", False):
            index = search_index(name, documents=documents)
            index.analyse("a")
            commands.append(morphindex("relevance", folder_of(name), "--stemmer", stemmer, "--db", index.path))
        ingest, *others = (timing.seconds for timing in medians(*commands))
        rows.append([name, f"{ingest:.1f} s", *(f"{seconds / ingest:.1f}×" for seconds in others)])
    print(markdown(["Collection", "Ingest", "snowball", "learned", "learned, documents not ingested"], rows))


if __name__ == "__main__":
    for part in quality, indexes, speed:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
