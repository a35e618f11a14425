"""The two trade-offs of the stored form, at 40M tokens. Usage: storage.py [shares|readers]

`shares` is what COUNTED_SHARE in morphindex/store/segments.py was chosen by.
"""

import statistics
import subprocess
import sys
import time

from harness import BARE, ENGLISH, markdown, medians, morphindex, new_index, plain_text, run, work

from morphindex import Index

INDEX = work("storage.duckdb")
UNDER_SHARE = """
import sys, morphindex.store.segments as segments
from morphindex.cli.main import main
segments.COUNTED_SHARE = 1 / int(sys.argv.pop(1))
main()
"""


def shares():
    rows = []
    for parts in 8, 32, 128, 512:
        program, ingest = (
            [sys.executable, "-c", UNDER_SHARE, str(parts)],
            new_index(INDEX, "en", *map(plain_text, ENGLISH)),
        )
        (stored,) = medians(ingest._replace(command=program + ingest.command[1:]))
        stats = Index(INDEX).stats()
        query = "SELECT word FROM words WHERE sentences < ? ORDER BY sentences DESC LIMIT 2"
        pair = [word for (word,) in Index(INDEX).sql(query, [0.8 * stats.sentences / parts])]
        ours, bare = medians([*program, "similar", *pair, "--db", str(INDEX)], BARE, rounds=5)
        rows.append([f"1/{parts}", stored.seconds, round(stats.bytes / 1e6), f"{ours.seconds / bare.seconds:.1f}×"])
    print(markdown(["Share", "`ingest`, s", "MB", "`similar`, beside bare imports"], rows))


def readers():
    first, *others = map(plain_text, ENGLISH)
    run(new_index(INDEX, "en", first))
    rows = []
    for command in ["ingest", *others], ["materialize", "neighbourhoods"], ["remove", first], ["compact"]:
        waits = []
        with subprocess.Popen(morphindex(*command, "--db", INDEX), stdout=subprocess.DEVNULL) as writer:
            while writer.poll() is None:
                started = time.perf_counter()
                Index(INDEX).similar("car", "automobile")
                waits.append(time.perf_counter() - started)
                time.sleep(0.2)
        assert writer.returncode == 0
        rows.append([f"`{command[0]}`", len(waits), statistics.median(waits), max(waits)])
    print(markdown(["During", "Queries", "Median, s", "Longest, s"], rows))


if __name__ == "__main__":
    for name in sys.argv[1:] or ["shares", "readers"]:
        {"shares": shares, "readers": readers}[name]()
