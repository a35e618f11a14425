"""Real processes that are killed, locked out or short of disk."""

import random
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from naive import random_snippets
from processes import said

from morphindex import Index, MorphindexError

# Small batches make many commits. The line on stdout says that the imports are over.
SCRIPT = """
import morphindex.cli.main as cli, morphindex.store.updates, morphindex.index
from morphindex.runtime.budget import Budget
Budget.batch_bytes = 12_000
print(flush=True)
cli.main()
"""
INGEST = "ingest", "b.txt"


def start(*arguments, **options):
    command = [sys.executable, "-c", SCRIPT, *arguments]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)
    process.stdout.readline()
    return process


def content(index):
    tables = "(SELECT text FROM snippets)", "words", "dice", "contexts", "stems", "neighbourhoods"
    return [list(index.sql(f"SELECT count(*), sum(hash(t)) FROM {table} t")) for table in tables]


@pytest.fixture
def index():
    for seed, name in enumerate(["a.txt", "b.txt"]):
        Path(name).write_text("\n".join(random_snippets(seed, 800)))
    index = Index(lang="en")
    index.ingest("a.txt")
    return index


@pytest.mark.parametrize("arguments", [INGEST, ("remove", "b.txt"), ("compact",), ("materialize", "neighbourhoods")])
def test_a_killed_command_loses_nothing_and_a_rerun_completes(index, cli, arguments):
    if arguments != INGEST:
        index.ingest("b.txt")
    shutil.copy(index.path, "before.duckdb")
    before, process, started = content(index), start(*arguments), time.monotonic()
    assert said(process.communicate()[1]) == ""
    seconds, after, rng = time.monotonic() - started, content(index), random.Random(str(arguments))
    for _ in range(2):
        shutil.copy("before.duckdb", index.path)
        process = start(*arguments)
        time.sleep(seconds * rng.uniform(0.3, 0.95))
        process.kill()
        assert "Traceback" not in process.communicate()[1]
        assert index.check().ok
        assert arguments == INGEST or content(index) in (before, after)
        if arguments[0] != "remove" or content(index) == before:
            assert cli(*arguments).code == 0
        assert content(index) == after


@pytest.mark.parametrize("arguments", [INGEST, ("compact",)])
def test_a_full_disk(index, cli, arguments):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    assert start(*arguments, "--db", shutil.copy(index.path, "warm.duckdb")).wait() == 0
    process = start(*arguments, preexec_fn=limit_files)
    error = said(process.communicate()[1])
    assert process.returncode == 1
    assert len(error.splitlines()) <= 2, error
    assert index.check().ok
    assert cli(*arguments).code == 0
    assert content(index) == content(Index("warm.duckdb"))


def test_two_writers_and_a_reader_take_turns(index):
    Path("c.txt").write_text("\n".join(random_snippets(2, 100)))
    writers = {name: start("ingest", name) for name in ("b.txt", "c.txt")}
    assert Index(wait=60).similar("the", "of", "dice")[0].score > 0
    for name, writer in writers.items():
        error = writer.communicate()[1]
        assert writer.returncode == 0 or "index in use" in error
        if writer.returncode:
            index.ingest(name)
    whole = Index("whole.duckdb", lang="en")
    whole.ingest("a.txt", "b.txt", "c.txt")
    assert content(index) == content(whole)


def test_a_held_index_is_reported_and_an_idle_object_holds_nothing(index):
    index.similar("the", "of")
    script = "import duckdb; held = duckdb.connect('morphindex.duckdb'); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        with pytest.raises(MorphindexError, match="index in use"):
            Index(wait=0.1).stats()
        holder.communicate(b"\n")
    assert index.stats().sources == 1


def test_a_closed_pipe_is_quiet(index):
    process = start("sql", "FROM tokens, range(50)", "--format", "csv")
    process.stdout.readline()
    process.stdout.close()
    assert said(process.stderr.read()) == ""
    process.wait()
