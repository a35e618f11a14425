"""Readers beside long commands. Each command is halted in the middle of its work, where the test looks at it."""

import pkgutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import pytest
from naive import random_snippets
from prebuilt import built_once, shared_index
from test_interrupt import until
from test_views import assert_views

from morphindex import Index, MorphindexError
from morphindex.errors import IndexInUseError
from morphindex.runtime.budget import Budget
from morphindex.store import locks

FIRST = random_snippets(0)
SECOND = [snippet for snippet in random_snippets(1) if snippet not in FIRST]
CLIENT = """
import duckdb
print(*duckdb.connect('morphindex.duckdb', read_only=True).sql('SELECT count(*) FROM snippets').fetchall()[0])
"""


@pytest.fixture
def halted(monkeypatch):
    """Run a call on another thread, and hold it at a function's `nth` call for the length of a block."""

    @contextmanager
    def halt(place, call, nth=1):
        reached, resumed, calls, function = Event(), Event(), [], pkgutil.resolve_name(f"morphindex.{place}")

        def halting(*arguments, **options):
            calls.append(1)
            if len(calls) == nth:
                reached.set()
                resumed.wait()
            return function(*arguments, **options)

        monkeypatch.setattr(f"morphindex.{place}", halting)
        with ThreadPoolExecutor(1) as pool:
            done = pool.submit(call)
            try:
                until(lambda: reached.is_set() or done.done())
                assert reached.is_set(), done.result()
                yield
            finally:
                resumed.set()
            done.result()

    return halt


@pytest.mark.parametrize(
    ("place", "nth", "call"),
    [
        ("store.ingestion.count_classes", 1, lambda index: index.ingest_texts(SECOND, "more")),
        ("store.ingestion.count_classes", 2, lambda index: index.ingest_texts(SECOND, "texts", replace=True)),
        ("store.ingestion.recount", 1, lambda index: index.remove("texts")),
        ("store.rewriting.recount", 1, Index.compact),
        ("similarity.bulk._as_rows", 1, Index.materialize_neighbourhoods),
        ("similarity.vectors._dense_vectors", 1, lambda index: index.materialize_vectors(4)),
        ("morphology.distortion.classmates", 1, Index.distortion),
        ("morphology.learning._capitals", 1, lambda index: index.stems("repaired")),
    ],
)
def test_a_query_answers_from_the_last_commit(halted, monkeypatch, place, nth, call):
    index, reader = shared_index(FIRST), Index(wait=0)
    monkeypatch.setattr("morphindex.store.ingestion.BRIEF_TOKENS", 0)
    monkeypatch.setattr(Budget, "batch_bytes", 1500)
    expected = built_once("FIRST in batches", lambda other: other.ingest_texts(FIRST, "texts"), path="other.duckdb")
    with halted(place, lambda: call(index), nth):
        for options in {}, {"stemmer": "porter"}:
            assert list(reader.similar("the", "of", **options)) == list(expected.similar("the", "of", **options))
        assert subprocess.check_output([sys.executable, "-c", CLIENT], text=True) == f"{len(FIRST)}\n"
        with pytest.raises(IndexInUseError):
            reader.ingest_texts(["out of turn"], "other")
    assert index.check().ok


def test_each_batch_shows_once_it_is_committed(halted, monkeypatch):
    index = shared_index(FIRST)
    monkeypatch.setattr(Budget, "batch_bytes", 1500)
    with halted("store.ingestion.count_classes", lambda: index.ingest_texts(SECOND, "more"), 2):
        stored = Index(wait=0).stats().snippets - len(FIRST)
        assert 0 < stored < len(SECOND)
        assert_views(index.path, FIRST + SECOND[:stored])
    assert_views(index.path, FIRST + SECOND)


def test_a_query_waits_out_a_commit(halted, monkeypatch):
    index, tries = shared_index(FIRST), []
    attach = pkgutil.resolve_name("morphindex.store.connection._try_attach")
    with ThreadPoolExecutor(1) as pool:
        with halted("store.ingestion.replace_segments", lambda: index.ingest_texts(SECOND, "more")):
            monkeypatch.setattr("morphindex.store.connection._try_attach", lambda *a: tries.append(1) or attach(*a))
            answer = pool.submit(Index(wait=0).stats)
            until(lambda: len(tries) > 2 or answer.done())
        assert answer.result().snippets == len(FIRST + SECOND)


def test_a_commit_waits_for_a_query_that_came_meanwhile(halted):
    shared_index(FIRST)
    batches = Index().sql_batches("FROM words")

    def close():
        until(Path(".morphindex.duckdb.commit").exists)
        batches.close()

    with ThreadPoolExecutor(1) as pool:
        with halted("store.ingestion.count_classes", lambda: Index(wait=0).ingest_texts(SECOND, "more")):
            next(batches)
            closed = pool.submit(close)
        closed.result()
    assert_views("morphindex.duckdb", FIRST + SECOND)


def test_an_edit_in_a_later_batch_undoes_the_earlier_ones(monkeypatch):
    monkeypatch.setattr(Budget, "batch_bytes", 1500)
    index = Index(lang="en")
    Path("a.txt").write_text("\n".join(FIRST))
    index.ingest("a.txt", unit="line")
    Path("a.txt").write_text("\n".join(SECOND + FIRST[:-1]))
    with pytest.raises(MorphindexError, match="1 of its stored snippets changed"):
        index.ingest("a.txt", unit="line")
    assert_views(index.path, FIRST)
    Path("a.txt").write_text("\n".join(SECOND + FIRST))
    index.ingest("a.txt", unit="line")
    assert_views(index.path, SECOND + FIRST)
    Path("a.txt").write_text("\n".join([*SECOND, *FIRST, "one more!"]))
    before = index.path.stat().st_ino
    assert index.ingest("a.txt", unit="line").snippets_added == 1
    assert index.path.stat().st_ino == before  # a file that has only grown needs no copy of the index
    assert {path.name for path in Path().iterdir()} == {"a.txt", "morphindex.duckdb"}


def test_an_evaluation_outwaits_a_command_at_work(halted):
    index = shared_index(FIRST)
    Path("gold.tsv").write_text("the\tof\t3\nthe\tthe\t5\nof\tthe\t2\n")
    with ThreadPoolExecutor(1) as pool:
        with halted("store.rewriting.recount", index.compact):
            rows = pool.submit(Index(wait=0).evaluate, "gold.tsv", measure="dice")
            until(lambda: Path(".morphindex.duckdb.commit").exists() or rows.done())
        assert rows.result()[0].covered == 3
    assert list(index.sql("SELECT covered, stale FROM evaluations")) == [(3, False)]


def test_the_turn_that_a_crash_has_left_is_no_command_at_work():
    index = shared_index(FIRST)
    Path(".morphindex.duckdb.turn").touch()
    assert not locks.is_at_work(index.path)
    with locks.turn(index.path, 0):
        assert locks.is_at_work(index.path)
