import gc
import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from prebuilt import shared_index

from morphindex import Index
from morphindex.cli.main import run
from morphindex.store.connection import create_store

gc.set_threshold(500_000)  # as the command line does
if "PYTEST_XDIST_WORKER" in os.environ:  # servers and commands run without the allocator that .ci/run preloads
    os.environ.pop("LD_PRELOAD", None)

WORKED_EXAMPLE = [
    "the cat drinks milk",
    "the dog drinks water",
    "cats chase the cat",
    "a dog and a cat sleep",
    "dogs drink cold water",
    "cats drink milk",
]


_EMPTY = {}


class Finished(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    """Each test runs in an empty folder, where the default index is `morphindex.duckdb`.

    `tmp_path` is set up before `monkeypatch`, so that patches are undone before the folder is removed.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MORPHINDEX_DB", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))


@pytest.fixture(autouse=True)
def _copied_schema(_own_folder, request, monkeypatch):
    """Making the schema is much of a test's time. So outside the tests of files, a new index is a copy."""

    def create(path, *settings):
        if settings in _EMPTY and path.parent == Path.cwd():
            path.write_bytes(_EMPTY[settings])
        else:
            create_store(path, *settings)
            _EMPTY.setdefault(settings, path.read_bytes())

    if request.path.stem not in ("test_index_file", "test_ingest", "test_readers", "test_writing"):
        monkeypatch.setattr("morphindex.store.index_file.create_store", create)


@pytest.fixture
def cli(capsys):
    """Run a command line in this process."""

    def call(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            run(list(map(str, arguments)))
        return Finished(stop.value.code, *capsys.readouterr())

    return call


@pytest.fixture
def index_of():
    """Make an index of some snippets, by default at the default path."""

    def make(texts, lang="en", path=None, **options):
        index = Index(path, lang=lang)
        index.ingest_texts(texts, "texts", **options)
        return index

    return make


@pytest.fixture
def worked():
    return shared_index(WORKED_EXAMPLE)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With MORPHINDEX_NO_SKIPS set, a missing server or package fails the test that needs it."""
    report = yield
    if report.skipped and os.environ.get("MORPHINDEX_NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def opensearch():
    from servers.opensearch import running

    with running() as server:
        yield server
