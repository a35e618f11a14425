"""What the benchmarks share: their two folders, whole-process timing, and tables.

MORPHINDEX_DATA names the folder of corpora and rated sets; MORPHINDEX_WORK a folder for indexes and caches.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

DATA = Path(os.environ.get("MORPHINDEX_DATA", "data")).resolve()
WORK = Path(os.environ.get("MORPHINDEX_WORK", "build/benchmarks")).resolve()
HERE = Path(__file__).resolve().parent
ENGLISH = ["en-1", "en-2", "en-3", "en-4"]
BARE = [sys.executable, "-c", "import duckdb, numpy, typer"]


class Timing(NamedTuple):
    seconds: float
    megabytes: float


class Prepared(NamedTuple):
    """A command, and what must be done before each run of it, untimed."""

    command: list[str]
    before: Callable[[], object]


def data(*parts):
    path = DATA.joinpath(*parts)
    if not path.exists():
        sys.exit(f"{path} is missing. Name the data folder: make DATA=PATH ...")
    return path


def work(name):
    WORK.mkdir(parents=True, exist_ok=True)
    return WORK / name


def language(corpus):
    return corpus[:2]


def plain_text(corpus):
    """A corpus, decompressed once, so that no timing includes zstd."""
    from morphindex.files.reading import read_lines
    from morphindex.files.writing import Destination

    path = work(f"{corpus}.txt")
    if not path.exists():
        Destination(path).write_text("".join(line for _, line in read_lines(data("corpora", f"{corpus}.txt.zst"))))
    return path


def morphindex(*arguments):
    return [str(Path(sys.executable).with_name("morphindex")), *map(str, arguments)]


def script(name, *arguments):
    return [sys.executable, str(HERE / name), *map(str, arguments)]


def new_index(path, lang, *arguments):
    """An ingest into a file that is removed before each run."""
    return Prepared(
        morphindex("ingest", *arguments, "--lang", lang, "--db", path), lambda: path.unlink(missing_ok=True)
    )


def index_of(*corpora):
    """An index of these corpora, made once."""
    path = work("+".join(corpora) + ".duckdb")
    if not path.exists():
        run(morphindex("ingest", *map(plain_text, corpora), "--lang", language(corpora[0]), "--db", path))
    return path


# A child's peak memory starts at its parent's size, so a small process of its own does the measuring.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(code)
"""


def run(command):
    """Wall time and peak memory of one process."""
    if isinstance(command, Prepared):
        command.before()
        command = command.command
    done = subprocess.run([sys.executable, "-c", _MEASURE, *command], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return Timing(*map(float, done.stdout.split()))


def medians(*commands, rounds=3):
    """Each command's run with the median time. They take turns, so that a slow spell of the machine falls on all."""
    timings = [[run(command) for command in commands] for _ in range(rounds)]
    return [sorted(runs)[rounds // 2] for runs in zip(*timings, strict=True)]


def markdown(header, rows):
    def cell(value):
        return "–" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)

    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(cell, line)) + " |" for line in lines) + "\n"
