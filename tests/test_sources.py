"""Ingesting a source again: grown, edited, emptied or deleted."""

import gzip
import io
from pathlib import Path

import pytest
from prebuilt import built_once

from morphindex import Index, MorphindexError
from morphindex.runtime.budget import Budget

LINES = [f"line number n{n}" for n in range(6)]


def write(name, lines, end="\n"):
    Path(name).parent.mkdir(exist_ok=True)
    data = "".join(line + end for line in lines).encode()
    Path(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return name


def stored():
    return sorted(text for (text,) in Index().sql("SELECT text FROM snippets"))


def state():
    return Index().stats()._replace(bytes=0), sorted(Index().sql("FROM snippet_sources")), stored()


@pytest.fixture(autouse=True)
def index(_own_folder, monkeypatch):
    monkeypatch.setattr(Budget, "batch_bytes", 100)
    return Index(lang="en")


@pytest.fixture
def pipe(cli, monkeypatch):
    def ingest(text, *options):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return cli("ingest", "-", "--lang", "en", *options)

    return ingest


def test_replacing_a_pipe_needs_its_name(pipe):
    assert pipe("first").code == pipe("second").code == 0
    for text in "", "third":
        refused = pipe(text, "--replace")
        assert refused.code == 1 and "--source" in refused.err and "`remove`" in refused.err
    assert stored() == ["first", "second"]
    assert pipe("third", "--replace", "--source", "stdin").code == 0
    assert stored() == ["third"]


def test_nothing_replaces_no_source(index, cli, pipe):
    index.ingest(write("texts/a.txt", LINES), write("texts/b.txt", ["other"]))
    pipe("piped", "--source", "feed")
    before = state()
    write("texts/a.txt", ["", " "]), write("texts/b.txt", ["changed"])
    for done in (
        pipe("", "--replace", "--source", "feed"),
        *(cli("ingest", p, "--replace") for p in ("texts/a.txt", "texts")),
    ):
        assert done.code == 1 and "`remove`" in done.err
    with pytest.raises(MorphindexError, match="`remove`"):
        index.ingest_texts([], "feed", replace=True)
    assert state() == before


@pytest.mark.parametrize("named", [[], ["--source", "news"]])
@pytest.mark.parametrize("edited", [["new first", *LINES[1:]], [*LINES[:-1], "new last"], LINES[1:], []])
def test_an_edited_file_stops_the_run(index, cli, named, edited):
    assert cli("ingest", write("z.txt", LINES), "--lang", "en", *named).code == 0
    before = state()
    done = cli("ingest", write("a.txt", ["fresh " * 30, "text"]), write("z.txt", edited), *named)
    assert done.code == 1 and "--replace" in done.err and "--source" in done.err
    assert state() == before
    assert cli("ingest", "z.txt", "--source", "second edition").code == 0
    assert stored() == sorted({*LINES, *edited})


def test_edited_fields_stop_it_too(index):
    index.ingest(write("a.csv", ["text,year", "tea,1999"]))
    with pytest.raises(MorphindexError, match="line 2"):
        index.ingest(write("a.csv", ["text,year", "tea,2000"]))
    index.ingest("a.csv", replace=True)
    assert list(index.sql("SELECT metadata->>'year' FROM snippet_sources")) == [("2000",)]


@pytest.mark.parametrize("source", [None, "news"])
@pytest.mark.parametrize("keep_duplicates", [False, True])
def test_a_file_may_grow_anywhere_and_be_saved_anew(index, source, keep_duplicates):
    index.ingest(write("a.txt.gz", [*LINES, LINES[0]]), source=source, keep_duplicates=keep_duplicates)
    grown = ["before", *reversed(LINES), "between", LINES[0], "after"]
    assert index.ingest(write("a.txt.gz", grown, "\r\n"), source=source).snippets_added == 3


def test_a_named_source_gathers_files_and_pipes(index, pipe):
    index.ingest(write("monday.txt", LINES[:2]), source="news")
    index.ingest(write("tuesday.txt", LINES[2:4]), source="news")
    assert pipe(LINES[4], "--source", "news").code == 0
    index.ingest(write("monday.txt", [*LINES[:2], LINES[5]]), source="news")
    assert stored() == LINES
    with pytest.raises(MorphindexError, match="--replace"):
        index.ingest(write("tuesday.txt", ["edited", LINES[3]]), source="news")


@pytest.mark.parametrize("source", [None, "news"])
@pytest.mark.parametrize(("start", "unit"), [("half a li", "line"), ("a line\n", "paragraph"), ("a line\n\n", "file")])
def test_a_snippet_that_grew_is_an_edit(index, source, start, unit):
    Path("a.txt").write_text(start)
    index.ingest("a.txt", source=source, unit=unit)
    Path("a.txt").write_text(start + "ne and more\n")
    with pytest.raises(MorphindexError, match="--replace"):
        index.ingest("a.txt", source=source, unit=unit)


def test_a_grown_file_is_committed_batch_by_batch_once_its_old_part_has_passed(index):
    index.ingest(write("a.txt", LINES[:2]))
    Path("a.txt").write_bytes("\n".join(LINES).encode() + b"\nlast\n\0")
    with pytest.raises(MorphindexError, match="NUL"):
        index.ingest("a.txt")
    assert stored() == LINES


def test_replacing_a_folder_drops_its_deleted_files(index):
    index.ingest(
        write("texts/kept.txt", ["kept"]), write("texts/deep/gone.txt", ["gone"]), write("texts2/a.txt", ["a"])
    )
    index.ingest(write("texts/odd.data", ["odd"]))
    index.ingest(write("b.txt", ["named"]), source=str(Path("texts/label").resolve()))
    Path("texts/deep/gone.txt").unlink(), Path("texts2/a.txt").unlink()
    assert index.ingest("texts").snippets_removed == 0
    assert index.ingest("texts", replace=True).snippets_removed == 1
    assert stored() == ["a", "kept", "named", "odd"] and index.stats().sources == 4 and index.check().ok


@pytest.mark.parametrize("fault", [b"\xff", b"\0", b"{oops"])
def test_a_moved_source_with_a_broken_end_is_not_written_over(index, fault):
    lines = [f"line number n{at}" for at in range(30)]
    built_once("30 lines in batches", lambda same: same.ingest_texts(lines, "piped"))
    content = "".join(f'{{"text": "{line}"}}\n' for line in lines).encode() + fault
    Path("moved.jsonl").write_bytes(content)
    with pytest.raises(MorphindexError, match="is text of the corpus"):
        index.report("moved.jsonl")
    assert Path("moved.jsonl").read_bytes() == content
