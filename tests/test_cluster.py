"""A real scheduler and two workers. What they make equals what one process makes."""

import gzip
from pathlib import Path

import pytest
from naive import TOPICS, random_snippets, topical_snippets
from prebuilt import shared_index
from servers.dask import running
from test_copies import assert_copies
from test_views import assert_views

from morphindex import Index, MorphindexError
from morphindex.files import inputs
from morphindex.runtime.budget import Budget
from morphindex.runtime.workers import Cluster
from morphindex.store.connection import Store

TABLES = "snippets", "snippet_sources", "tokens", "stems"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running(tmp_path_factory.mktemp("cluster"), workers=3) as (address, workers):
        yield address, workers


@pytest.fixture
def address(cluster):
    return cluster[0]


def kill_a_worker(monkeypatch, workers, after):
    submit, submitted = Cluster.submit, []

    def submit_and_kill(*arguments):
        submitted.append(submit(*arguments))
        if len(submitted) == after:
            submitted[-2].exception()  # so that there are results to lose
            next(worker for worker in workers if worker.poll() is None).kill()
        return submitted[-1]

    monkeypatch.setattr(Cluster, "submit", submit_and_kill)
    return submitted


def assert_equal(remote, local):
    for table in TABLES:
        assert remote.sql(f"FROM {table} ORDER BY ALL") == local.sql(f"FROM {table} ORDER BY ALL")
    assert remote.check().ok


def test_workers_read_the_files_and_one_may_be_lost(cluster, monkeypatch):
    snippets, opened = random_snippets(0, 200), []
    for part in range(5):
        Path(f"{part}.txt").write_text("\n".join(snippets[part * 40 : part * 40 + 45]))
    Path("5.jsonl.gz").write_bytes(gzip.compress(b'{"text": ""}\n{"other": 1}\n{"text": "%s"}' % snippets[0].encode()))
    Path("6.txt").write_text("")
    local, remote = Index("local.duckdb", lang="en"), Index("remote.duckdb", lang="en")
    expected, open_bytes = local.ingest("."), inputs.open_bytes
    monkeypatch.setattr(inputs, "open_bytes", lambda path: opened.append(path) or open_bytes(path))
    monkeypatch.setattr(Budget, "batch_bytes", 1000)
    submitted = kill_a_worker(monkeypatch, cluster[1], 25)
    found = remote.ingest(".", cluster=cluster[0])
    assert len(submitted) > 60 and not opened
    assert found._replace(seconds=0, tokens_per_second=0) == expected._replace(seconds=0, tokens_per_second=0)
    assert_views(remote.path, snippets)
    assert remote.sql("FROM _copied_counts")
    assert_copies(remote.path)
    assert_equal(remote, local)


def test_a_grown_or_replaced_file_that_only_the_writer_sees(address, monkeypatch):
    monkeypatch.setattr("morphindex.files.shares._stamps", lambda *_: {Path("absent").absolute(): (0, 0)})
    monkeypatch.setattr(Budget, "batch_bytes", 4000)
    snippets, file = random_snippets(1, 100), Path("a.txt")
    local, remote = Index("local.duckdb", lang="en"), Index("remote.duckdb", lang="en")
    file.write_text("\n".join(snippets[:40]))
    for index in local, remote:
        index.ingest(file)
        index.stems("porter")
    turned = [" ".join(snippet.split()[::-1]) for snippet in snippets[:40]]  # which have no new word
    for lines, replace in (snippets[:40] + turned, False), (snippets[30:], True):
        file.write_text("\n".join(lines))
        assert remote.ingest(file, replace=replace, cluster=address)[:4] == local.ingest(file, replace=replace)[:4]
        assert_equal(remote, local)


def test_a_faulty_file_leaves_the_index_as_it_was(address, worked, monkeypatch):
    monkeypatch.setattr(Budget, "batch_bytes", 300)
    for part in range(3):
        Path(f"{part}.txt").write_text("\n".join(random_snippets(part, 10)))
    Path("3.txt").write_bytes(b"fine\nbroken \xff")
    before = worked.sql("FROM tokens ORDER BY ALL")
    with pytest.raises(MorphindexError, match=r"^3\.txt, line 2: invalid UTF-8"):
        worked.ingest(sorted(Path().glob("*.txt")), cluster=address)
    assert worked.sql("FROM tokens ORDER BY ALL") == before


def test_neighbourhoods_are_the_local_ones_though_a_worker_is_lost(cluster, monkeypatch):
    index, found = shared_index(topical_snippets(TOPICS)), []
    for address in None, cluster[0]:
        for measure in "dice", "context", "similarity":
            index.materialize_neighbourhoods(measure, n=5, cluster=address)
        found.append(index.sql("FROM neighbourhoods ORDER BY ALL"))
        if not address:
            monkeypatch.setattr(Store, "room", 150_000)
            submitted = kill_a_worker(monkeypatch, cluster[1], 12)
    assert found[0] == found[1] and len(found[0]) > 500 and len(submitted) > 20
