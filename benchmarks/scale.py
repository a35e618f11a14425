"""Forty and four hundred million generated tokens on one machine, and the writer's share on a cluster.

Usage: scale.py [machine|cluster]. The large run needs 20 GB of disk.
"""

import resource
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import HERE, markdown, morphindex, plain_text, run, work

from morphindex import Index
from morphindex.files.writing import Destination

SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvwz" for vowel in "aeiou"]
ENDINGS = ["", "s", "ed", "ing"]
BLOCK, TOPIC, SENTENCE, SNIPPET = 1_000_000, 2000, 23, 4


def spelled(rank):
    number, word = rank // len(ENDINGS), ""
    while number >= 0:
        word, number = word + SYLLABLES[number % len(SYLLABLES)], number // len(SYLLABLES) - 1
    return word + "t" + ENDINGS[rank % len(ENDINGS)]


def generated(millions):
    """Zipf's law with a steeper tail, so that the vocabulary keeps growing, and words that recur by topic."""
    path, rng = work(f"generated-{millions}.txt"), np.random.default_rng(0)
    if path.exists():
        return path
    with Destination(path).open() as out:
        for _ in range(millions):
            head, tail = 8000 ** rng.random(BLOCK) - 1, 8000 * (1 + rng.pareto(0.75, BLOCK))
            ranks = np.where(rng.random(BLOCK) < 0.88, head, np.minimum(tail, 1e12)).astype(np.int64)
            again = np.flatnonzero(rng.random(BLOCK) < 0.4)
            ranks[again] = ranks[again // TOPIC * TOPIC + rng.integers(0, TOPIC // 10, len(again))]
            kinds, tokens = np.unique(ranks, return_inverse=True)
            words = np.array([spelled(rank) for rank in kinds.tolist()], object)[tokens]
            ends = np.cumsum(rng.negative_binomial(4, 4 / (SENTENCE + 3), BLOCK // SENTENCE * 2) + 1) - 1
            gaps = np.full(BLOCK, " ", object)
            gaps[ends[ends < BLOCK]] = "! "
            gaps[[*ends[ends < BLOCK][::SNIPPET], -1]] = "!\n"
            out.write("".join(np.stack([words, gaps], 1).ravel().tolist()).encode())
    return path


def machine():
    table = {}
    for millions in 40, 400:
        path, pair = work("scale.duckdb"), [spelled(4000), spelled(6000)]
        path.unlink(missing_ok=True)
        for command in (
            ["ingest", generated(millions), "--lang", "en"],
            ["similar", *pair],
            ["distortion"],
            ["audit"],
            ["materialize", "neighbourhoods"],
            ["materialize", "vectors", "--dimensions", 300, "--max-words", 100_000],
            ["compact"],
        ):
            seconds, megabytes = run(morphindex(*command, "--db", path))
            name = " ".join(command[: 2 if command[0] == "materialize" else 1])
            table.setdefault(f"`{name}`", []).append(f"{seconds:.1f} s, {megabytes / 1000:.1f} GB")
            print(millions, name, seconds, megabytes, file=sys.stderr)
            if name == "ingest":
                stats = Index(path).stats()
                size = f"{stats.words:,} words, {stats.segments} segments, {stats.bytes / 1e9:.1f} GB"
                table.setdefault("The index", []).append(size)
    print(markdown(["", "40M tokens", "400M tokens"], [[name, *cells] for name, cells in table.items()]))


def cluster():
    sys.path.insert(0, str(HERE.parent / "tests"))
    from servers.dask import running

    def used(who):
        return sum(resource.getrusage(who)[:2])

    files = [plain_text(f"en-{part}") for part in range(1, 5)]
    with tempfile.TemporaryDirectory() as folder:
        with running(folder) as (address, _):
            before = used(resource.RUSAGE_CHILDREN)
            seconds, _ = run(
                morphindex("ingest", *files, "--lang", "en", "--cluster", address, "--db", Path(folder, "a.duckdb"))
            )
            writer = used(resource.RUSAGE_CHILDREN) - before
        others = used(resource.RUSAGE_CHILDREN) - before - writer
    header = ["Wall seconds", "CPU seconds of the writer", "Of the workers and scheduler", "The writer's share"]
    print(markdown(header, [[seconds, writer, others, f"{writer / (writer + others):.0%}"]]))


if __name__ == "__main__":
    for name in sys.argv[1:] or ["machine", "cluster"]:
        {"machine": machine, "cluster": cluster}[name]()
