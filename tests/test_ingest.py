"""Corpus files in every format, as people save them, and broken."""

import gzip
import io
import json
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from naive import random_snippets
from test_views import assert_views

from morphindex import Index, MorphindexError
from morphindex.runtime.budget import Budget

TEXTS = ['Tea, "hot" and sweet', "Crème; brûlée"]
LINES = "\n".join(TEXTS) + "\n"
QUOTED = '"Tea, ""hot"" and sweet"'
JSONL = "".join(json.dumps({"id": at, "text": text}) + "\n" for at, text in enumerate(TEXTS))


def stored():
    return [text for (text,) in Index().sql("SELECT text FROM snippets ORDER BY id")]


def parquet():
    sink = io.BytesIO()
    pq.write_table(pa.table({"id": [0, 1], "text": TEXTS}), sink)
    return sink.getvalue()


def write(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.txt", LINES, []),
        ("a.txt", "\ufeff" + LINES.replace("\n", "\r\n\r\n"), []),
        ("a.txt", LINES.replace("\n", "\r"), []),
        ("a.txt", LINES.encode("utf-16"), ["--encoding", "utf-16"]),
        ("a.txt", 'Tea, "hot"\n  and sweet\n\n\nCrème;\nbrûlée', ["--unit", "paragraph"]),
        ("a.txt.gz", gzip.compress(LINES.encode()), []),
        ("A.JSONL.ZST", pa.compress(JSONL.encode(), "zstd", asbytes=True), []),
        ("a.data", JSONL.replace("text", "body"), ["--input-format", "jsonl", "--column", "body"]),
        ("a.csv", f"id,text\n0,{QUOTED}\n1,Crème; brûlée\n", []),
        ("a.csv", f'My corpus;\r\n;\r\nID;Text\r\n0;{QUOTED}\r\n;\r\n1;"Crème; brûlée"\r\n', []),
        ("a.tsv", f"text\tid\n{TEXTS[0]}\t0\n{TEXTS[1]}\t1\n", []),
        ("a.parquet", parquet(), []),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value and "\r" not in value else "",
)
def test_every_format_gives_the_same_snippets(cli, name, content, options):
    arguments = "ingest", write(name, content), "--lang", "en", "--format", "json", *options
    assert cli(*arguments).rows[0]["snippets_added"] == 2
    assert stored() == TEXTS
    version = Index().stats().corpus_version
    assert cli(*arguments).rows[0]["snippets_skipped"] == 2
    assert Index().stats().corpus_version == version


def test_folders_stdin_and_whole_files(cli, monkeypatch):
    write("texts/a.txt", "one\nfile"), write("texts/.hidden.txt", "no"), write("texts/picture.png", b"\x89\0")
    assert "picture.png" in cli("ingest", "texts", "--lang", "en", "--unit", "file").err
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"piped text\n")))
    assert cli("ingest", "-").code == 0
    assert stored() == ["one\nfile", "piped text"]
    assert cli("remove", "texts").code == 0
    assert stored() == ["piped text"]


def test_a_grown_file_adds_only_what_is_new_and_fields_are_kept():
    index = Index(lang="en")
    index.ingest(write("a.jsonl", JSONL))
    summary = index.ingest(write("a.jsonl", JSONL + '{"text": "More tea", "outlet": "X"}\n'))
    assert (summary.snippets_added, summary.snippets_skipped, summary.new_words) == (1, 2, 1)
    assert list(index.sql("SELECT position FROM snippet_sources WHERE metadata->>'outlet' = 'X'")) == [(3,)]


def test_replace_is_atomic(monkeypatch):
    monkeypatch.setattr(Budget, "batch_bytes", 10)
    index = Index(lang="en")
    index.ingest(write("a.jsonl", JSONL))
    with pytest.raises(MorphindexError, match="line 3"):
        index.ingest(write("a.jsonl", '{"text": "new"}\n{"text": "newer"}\n{oops'), replace=True)
    assert stored() == TEXTS
    assert index.ingest(write("a.jsonl", '{"text": "new"}\n'), replace=True).snippets_removed == 2
    assert stored() == ["new"]
    assert index.check().ok


def test_a_rerun_finishes_the_job_after_a_broken_line(monkeypatch):
    monkeypatch.setattr(Budget, "batch_bytes", 10)
    index = Index(lang="en")
    with pytest.raises(MorphindexError, match="line 3"):
        index.ingest(write("a.jsonl", JSONL + "{oops\n"))
    assert index.check().ok
    index.ingest(write("a.jsonl", JSONL + '{"text": "mended"}\n'))
    assert stored() == [*TEXTS, "mended"]


def test_another_script_is_noted():
    assert "Greek" in Index(lang="en").ingest_texts(["το κλειδί is εδώ"], "texts").notes[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"fine\nbad \xff bytes\n", "a.txt, line 2: invalid UTF-8"),
        ("a.txt", LINES.encode("utf-16"), "--encoding"),
        ("a.jsonl", '{"text": "fine"}\n{"text": \n', "a.jsonl, line 2: broken JSON"),
        ("a.jsonl", '{"body": "fine"}\n', "no column 'text' among: body"),
        ("a.csv", "id,body\n1,fine\n", "no column 'text' among: id, body"),
        ("a.csv", 'id,text\n1,"open\n2,fine\n', "a.csv, line 2: broken CSV"),
        ("a.csv", "id,text\n1,one, two\n", "line 2: 3 fields"),
        ("a.txt.gz", gzip.compress(LINES.encode() * 50)[:-12], "cannot be read to its end"),
        ("a.txt.zst", pa.compress(LINES.encode() * 50, "zstd", asbytes=True)[:-5], "cannot be read to its end"),
        ("a.parquet", parquet()[:-20], "not a whole Parquet file"),
        ("a.txt", "x" * 20_000, "a word is longer than"),
        ("a.txt", "x " * 8_000_002, "a record is longer than"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 and "\n" not in value else "",
)
def test_bad_input_gets_a_short_message_and_changes_nothing(worked, cli, name, content, message):
    before = worked.stats()
    done = cli("ingest", write(name, content))
    assert done.code == 1
    assert message in done.err
    assert len(done.err.splitlines()) <= 2
    assert worked.stats()._replace(bytes=0) == before._replace(bytes=0)


def test_a_mistake_leaves_no_new_file(cli):
    write("a.txt", LINES)
    assert "no such file" in cli("ingest", "b.txt", "--lang", "en").err
    assert "--lang" in cli("ingest", "a.txt").err
    assert "no index at" in cli("similar", "a", "b", "--db", "mistyped.duckdb").err
    assert [path.name for path in Path().iterdir()] == ["a.txt"]


def test_files_that_are_no_index_are_refused_and_kept(cli):
    write("a.txt", LINES)
    duckdb.connect("other.duckdb").close()
    for db in "a.txt", "other.duckdb":
        assert "morphindex index" in cli("ingest", "a.txt", "--lang", "en", "--db", db).err
    assert Path("a.txt").read_text() == LINES


def test_settings_of_the_index_are_not_mixed(worked, cli):
    write("a.txt", LINES)
    assert "is in 'en', not 'de'" in cli("ingest", "a.txt", "--lang", "de").err
    assert "without --keep-duplicates" in cli("ingest", "a.txt", "--keep-duplicates").err
    with duckdb.connect(str(worked.path)) as client:
        client.execute("UPDATE _index SET format_version = 99")
    assert "Upgrade morphindex" in cli("stats").err


def test_another_version_of_the_stemmer_stems_everything_again(worked):
    with duckdb.connect(str(worked.path)) as client:
        client.execute("UPDATE _stemmers SET version = 'old'; UPDATE _stems SET stem = 'old'")
    worked.ingest_texts(["more cats"], "more")
    assert list(worked.sql("SELECT count(*) FROM stems WHERE stem = 'old'")) == [(0,)]
    assert worked.check().ok


def test_repeats_among_many_blocks_of_text_leave_the_others_whole(monkeypatch):
    for module in "text.scanner", "files.batches":
        monkeypatch.setattr(f"morphindex.{module}.BLOCK_BYTES", 50)
    snippets, index = random_snippets(0), Index(lang="en")
    index.ingest_texts(snippets[::3], "some")
    index.ingest_texts(snippets + snippets[:9], "all")
    assert_views(index.path, snippets)


def test_times_that_python_cannot_hold_are_kept_as_text():
    columns = {
        "text": TEXTS,
        "nano": pa.array([1_600_000_000_123_456_789, None], pa.timestamp("ns")),
        "until": pa.array([2**63 - 1, 0], pa.timestamp("us", "UTC")),
        "day": pa.array([-(2**31) + 1, 1], pa.date32()),
        "nested": pa.array([[{"at": 2**63 - 1}], []], pa.list_(pa.struct([("at", pa.timestamp("us"))]))),
    }
    pq.write_table(pa.table(columns), "a.parquet")
    Index(lang="en").ingest("a.parquet")
    assert [
        json.loads(fields) for (fields,) in Index().sql("SELECT metadata FROM snippet_sources ORDER BY position")
    ] == [
        {
            "nano": "2020-09-13 12:26:40.123456789",
            "until": "infinity",
            "day": "-infinity",
            "nested": [{"at": "infinity"}],
        },
        {"nano": None, "until": "1970-01-01 00:00:00+00:00", "day": "1970-01-02", "nested": []},
    ]


def test_zstd_with_the_long_window_of_public_dumps():
    # A frame by hand: the magic number, a window of 2³¹ bytes, and one last block that is stored as it is.
    data = LINES.encode()
    frame = b"\x28\xb5\x2f\xfd\x00" + bytes([(31 - 10) << 3]) + (len(data) << 3 | 1).to_bytes(3, "little") + data
    Index(lang="en").ingest(write("a.txt.zst", frame + pa.compress(b"second frame", "zstd", asbytes=True)))
    assert stored() == [*TEXTS, "second frame"]


def test_a_batch_without_words_makes_no_segment():
    index = Index(lang="en")
    index.ingest_texts(["?!"], "signs")
    assert (index.stats().snippets, index.stats().segments) == (1, 0)
    index.ingest_texts(random_snippets(0), "words")
    assert (index.stats().segments, index.check().ok) == (1, True)
