"""The index as a file: its locks, its log, and the places and systems that it may be on."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import duckdb
import pytest
from naive import random_snippets

from morphindex import Index, MorphindexError
from morphindex.errors import IndexInUseError
from morphindex.store.index_file import IndexFile

# It ingests small batches, and is killed as soon as the second is committed.
KILLED = """
import os, signal
from morphindex import Index
from morphindex.runtime.budget import Budget
Budget.batch_bytes, commits = 2000, []
def progress(*_):
    commits.append(1)
    if len(commits) == 3:
        os.kill(os.getpid(), signal.SIGKILL)
Index().ingest("more.txt", progress=progress)
"""
LOGGED = (
    "import duckdb, os; c = duckdb.connect('morphindex.duckdb'); c.execute('CREATE TABLE t AS SELECT 1'); os._exit(0)"
)


def is_locked():
    script = "import duckdb; duckdb.connect('morphindex.duckdb')"
    return "lock" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr


@pytest.mark.parametrize("call", [Index.stats, lambda index: index.report("morphindex.duckdb"), Index.compact])
def test_a_client_in_this_process_keeps_its_lock(worked, call):
    with duckdb.connect(str(worked.path), read_only=True):
        with suppress(MorphindexError):
            call(Index(wait=0))
        assert is_locked()
    assert not is_locked()


def test_an_open_query_keeps_its_lock_through_other_calls(worked):
    batches = worked.sql_batches("FROM words")
    next(batches)
    worked.stats()
    assert is_locked()
    batches.close()
    assert not is_locked()


def test_no_thread_waits_for_ever(worked):
    batches, outcome = worked.sql_batches("FROM words"), []
    next(batches)

    def other():
        outcome.append(Index(wait=0.2).stats().snippets)
        with pytest.raises(IndexInUseError):
            Index(wait=0.2).ingest_texts(["more"], "more")
        outcome.append("refused")

    thread = threading.Thread(target=other, daemon=True)
    thread.start()
    thread.join(60)
    batches.close()
    assert outcome == [6, "refused"]


def test_threads_read_and_write_together():
    def work(n):
        index = Index(lang="en", wait=120)
        index.ingest_texts([f"cat n{n}"], f"thread {n}")
        return index.similar("cat", f"n{n}", "dice")[0].score

    with ThreadPoolExecutor(4) as pool:
        assert min(pool.map(work, range(8))) >= 2 / 9
    assert Index().stats().snippets == 8 and Index().check().ok


def test_a_call_inherits_nothing_from_the_one_before(worked, index_of):
    other = index_of(["another corpus"], path="other.duckdb")

    def state(index):
        with IndexFile(index.path, None, 0).open() as store:
            query = "SELECT current_setting('memory_limit'), (SELECT count(*) FROM duckdb_tables() WHERE temporary)"
            return store.connection.sql(f"{query}, count(*) FROM snippets").fetchall()

    before = state(other)
    for rows in 1, 3_000_000:  # which do not fit
        with IndexFile(worked.path, None, 0).open(16 * 10**6) as store:
            store.connection.execute(f"SET threads = 1; CREATE TEMP TABLE t AS SELECT hash(range) FROM range({rows})")
            store.connection.execute("RESET threads")
            assert any(Path().glob("*.tmp")) == (rows > 1)
        assert not is_locked() and not any(Path().glob("*.tmp")) and state(other) == before


def test_a_forked_child_can_query(worked):
    script = """if True:
        import os, morphindex
        morphindex.Index().stats()
        if not os.fork():
            print(morphindex.Index().stats().snippets)
        else:
            os.wait()
    """
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120).stdout == "6\n"


def test_a_copy_without_the_log_has_every_commit(worked):
    Path("more.txt").write_text("\n".join(random_snippets(0, 200)))
    assert subprocess.run([sys.executable, "-c", KILLED]).returncode == -signal.SIGKILL
    copy = Index(shutil.copy(worked.path, "copy.duckdb"))
    assert copy.stats().snippets == worked.stats().snippets > 30 and copy.check().ok


def test_a_log_of_another_state_is_named(worked):
    shutil.copy(worked.path, "backup")
    worked.ingest_texts(["later"], "later")
    subprocess.run([sys.executable, "-c", LOGGED], check=True)
    shutil.copy("backup", worked.path)
    with pytest.raises(MorphindexError, match=r"morphindex\.duckdb\.wal .*move it away"):
        worked.stats()
    Path("morphindex.duckdb.wal").unlink()
    assert worked.stats().snippets == 6


@pytest.mark.parametrize("path", ["what?/my.duckdb", "what?/next?/my.duckdb", "here/my?.duckdb"])
def test_a_question_mark_in_the_path(path):
    Path(path).parent.mkdir(parents=True)
    before, index = set(Path().rglob("*")), Index(path, lang="en")
    index.ingest_texts(["cats drink milk"], "first")
    index.compact()
    index.ingest_texts(["cats drink water"], "second")
    assert index.similar("cats", "milk", "dice")[0].score == pytest.approx(2 / 3)
    assert set(Path().rglob("*")) == before | {Path(path)}


def test_compact_keeps_generated_columns(worked):
    with duckdb.connect(str(worked.path)) as client:
        for name in '"my ""own"""', "empty":
            client.execute(f"CREATE TABLE {name} (n INTEGER, twice AS (2 * n), note VARCHAR DEFAULT 'x')")
        client.execute("""INSERT INTO "my ""own\"\"" VALUES (7, NULL)""")
    worked.compact()
    assert list(worked.sql('FROM "my ""own"""')) == [(7, 14, None)] and not worked.sql("FROM empty")


def test_no_hard_link_and_no_pread_is_needed(monkeypatch):
    for name in "link", "pread", "chown", "sched_getaffinity":
        monkeypatch.delattr(os, name)
    Path("a.txt").write_text("owls hunt\nbread rises\n")
    assert Index(lang="en").harvest(["owls"], "files", url="a.txt").snippets_added == 1
    assert Index().compact().segments_after == 1


def test_compact_where_an_open_file_cannot_be_renamed(worked, monkeypatch):
    def as_on_windows(path, target, replace=Path.replace):
        opened = {os.path.realpath(handle) for handle in Path("/proc/self/fd").iterdir()}
        if opened & {str(path), str(target)}:
            raise PermissionError(13, "Access is denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    worked.ingest_texts(["more"], "more")
    assert worked.compact().segments_after == 1 and worked.check().ok


def test_a_held_file_is_known_in_any_language_of_windows(worked, monkeypatch):
    def attach(*_, **__):
        problem = "Der Prozess kann nicht auf die Datei zugreifen.\n\nFile is already open in\npython.exe (PID 1)"
        raise duckdb.IOException(f'IO Error: Cannot open file "x": {problem}')

    monkeypatch.setattr("morphindex.store.connection.attach", attach)
    with pytest.raises(IndexInUseError):
        Index(wait=0).stats()


def test_another_unicode_version_blocks_nothing(worked):
    with duckdb.connect(str(worked.path)) as client:
        client.execute("UPDATE _index SET text_rules = '1 (Unicode 9.0.0)'")
    worked.ingest_texts(["more cats"], "more")
    assert worked.remove("texts").snippets_removed == 6 and worked.check().ok
