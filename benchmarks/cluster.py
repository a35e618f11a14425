"""The share of the CPU time that the writer takes on a cluster of two workers, and what that leaves to 16."""

import resource
import sys
import tempfile
from pathlib import Path

from harness import ENGLISH, HERE, index_of, markdown, morphindex, plain_text, run

sys.path.insert(0, str(HERE.parent / "tests"))
from servers.dask import running

WORKERS = 16


def used():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def row(name, command):
    """`command` makes the arguments of a run, in a folder of its own."""
    with tempfile.TemporaryDirectory() as folder:
        before = used()
        run(morphindex(*command(Path(folder, "local.duckdb"))))
        local = used() - before
        with running(folder) as (address, _):
            before = used()
            run(morphindex(*command(Path(folder, "cluster.duckdb")), "--cluster", address))
            writer = used() - before
        others = used() - before - writer
    return [
        name,
        local,
        writer,
        others,
        f"{writer / (writer + others):.0%}",
        f"{local / (writer + others / WORKERS):.1f}×",
    ]


def neighbourhoods(measure):
    return lambda path: ["materialize", "neighbourhoods", "--measure", measure, "--db", index_of("en-1").copy(path)]


if __name__ == "__main__":
    files = list(map(plain_text, ENGLISH))
    index_of("en-1")
    commands = {"ingest": lambda path: ["ingest", *files, "--lang", "en", "--db", path]}
    commands |= {measure: neighbourhoods(measure) for measure in ("dice", "context", "similarity")}
    header = [
        "",
        "Without a cluster",
        "Writer",
        "Workers and scheduler",
        "The writer's share",
        f"With {WORKERS} workers",
    ]
    print(markdown(header, [row(name, commands[name]) for name in sys.argv[1:] or commands]))
