"""Forty million and a billion generated tokens. Usage: scale.py [ingest|queries|jobs]...

The later two use the indexes that the first leaves. The large run needs 30 GB of disk.
"""

import shlex
import sys

from generated import blocks
from harness import markdown, medians, morphindex, run, work

from morphindex import Index
from morphindex.files.writing import Destination

MILLIONS = 40, 1000
HEADER = ["40M tokens", "1B tokens"]
TOKENS_OF_A_WORD = 100, 1000, 10_000
JOBS = (
    "words",
    "words --size 2",
    "collocates bat",
    "trend bat --by source",
    "distortion",
    "materialize neighbourhoods",
    "materialize vectors",
    "audit",
    "check",
    "compact",
)


def index_path(millions):
    return work(f"generated-{millions}.duckdb")


def shown(timing):
    return f"{timing.seconds:.1f} s, {timing.megabytes * 2**20 / 1e9:.1f} GB"


def ingested(millions):
    """The text is written first, so that making it takes no core from the ingest."""
    if not (text := work(f"generated-{millions}.txt")).exists():
        with Destination(text).open() as out:
            out.writelines(blocks(millions))
    (path := index_path(millions)).unlink(missing_ok=True)
    command = morphindex("ingest", "-", "--lang", "en", "--db", path)
    timing = run(["sh", "-c", f"{shlex.join(['cat', str(text)])} | {shlex.join(command)}"])
    print(millions, timing, file=sys.stderr)
    return timing


def ingest():
    """The small one is the median of three runs, one of them after the large one."""
    small, large = MILLIONS
    first, second, slowest, third = map(ingested, (small, small, large, small))
    columns = []
    for millions, timing in (small, sorted([first, second, third])[1]), (large, slowest):
        stats = Index(index_path(millions)).stats()
        size = f"{stats.words:,} words, {stats.segments} segments, {stats.bytes / 1e9:.1f} GB"
        columns.append([shown(timing), timing.seconds / millions, size])
    names = "`ingest`", "Seconds for a million tokens", "The index"
    print(markdown(["", *HEADER], list(zip(names, *columns, strict=True))))


def queries():
    rows, least = [], "SELECT word FROM words WHERE frequency >= ? ORDER BY frequency, word LIMIT 2"
    for tokens in TOKENS_OF_A_WORD:
        words = {path: [word for (word,) in Index(path).sql(least, [tokens])] for path in map(index_path, MILLIONS)}
        for name, count in ("concordance", 1), ("collocates", 1), ("similar", 2), ("neighbours", 1):
            if name == "neighbours" and tokens != 1000:  # it reads the whole text for any word
                continue
            small, large = medians(*(morphindex(name, *own[:count], "--db", path) for path, own in words.items()))
            rows.append(
                [f"`{name}`", f"{tokens:,}", shown(small), shown(large), f"{large.seconds / small.seconds:.1f}×"]
            )
            print(rows[-1], file=sys.stderr)
    print(markdown(["", "Tokens of the word", *HEADER, "Ratio"], sorted(rows, key=lambda row: row[0])))


def jobs():
    rows = []
    for job in JOBS:
        rows.append([f"`{job}`", *(shown(run(morphindex(*job.split(), "--db", index_path(own)))) for own in MILLIONS)])
        print(rows[-1], file=sys.stderr)
    print(markdown(["", *HEADER], rows))


if __name__ == "__main__":
    for name in sys.argv[1:] or ["ingest", "queries", "jobs"]:
        {"ingest": ingest, "queries": queries, "jobs": jobs}[name]()
