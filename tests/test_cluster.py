from pathlib import Path

from naive import random_snippets
from servers.dask import running
from test_copies import assert_copies
from test_views import assert_views

from morphindex import Index
from morphindex.runtime.budget import Budget
from morphindex.runtime.workers import Cluster


def test_a_cluster_that_loses_a_worker_gives_the_local_index(tmp_path, monkeypatch):
    monkeypatch.setattr(Budget, "batch_bytes", 3000)
    snippets = random_snippets(0, 200)
    Path("a.txt").write_text("\n".join(snippets))
    local, remote, submitted = Index("local.duckdb", lang="en"), Index("remote.duckdb", lang="en"), []
    local.ingest("a.txt")
    with running(tmp_path) as (address, workers):
        submit = Cluster.submit

        def submit_and_kill(*arguments):
            submitted.append(submit(*arguments))
            if len(submitted) == 13:
                workers[0].kill()
            return submitted[-1]

        monkeypatch.setattr(Cluster, "submit", submit_and_kill)
        remote.ingest("a.txt", cluster=address)
    assert len(submitted) > 30
    assert_views(remote.path, snippets)
    assert remote.sql("FROM _copied_counts")
    assert_copies(remote.path)
    for table in "snippets", "tokens", "stems":
        assert remote.sql(f"FROM {table} ORDER BY ALL") == local.sql(f"FROM {table} ORDER BY ALL")
    assert remote.check().ok
