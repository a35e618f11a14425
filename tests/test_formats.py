"""An index that a release has written opens, whole, in every later one. Never make these files again."""

import gzip
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import processes
import pytest
import Stemmer
from conftest import WORKED_EXAMPLE
from test_views import assert_views

from morphindex import Index, MorphindexError

DATA = Path(__file__).parent / "data"


def test_format_1():
    unpacked("format-1")
    index, sizes = Index(), {"n": 3, "min_count": 1}
    assert index.check().ok and index.stats().format_version == 2
    index.stems()  # another release of PyStemmer than the fixture's stores them again
    assert_views(index.path, WORKED_EXAMPLE)
    scores = [row.score for row in index.similar("cat", "dog", **sizes)]
    assert scores[1:5] == pytest.approx([0.4, 0.75, 0.3536, 1.3412], abs=5e-5)
    assert -1 <= scores[5] <= 1
    assert list(index.sql("SELECT rule, round(distortion, 4) FROM distortion")) == [("-s", 0.5921)]
    near = index.sql("SELECT neighbour FROM neighbourhoods WHERE word = 'cat' ORDER BY rank")
    assert list(near) == [("the",), ("a",), ("and",)]
    assert list(index.sql("SELECT dataset, covered FROM evaluations")) == [("gold.tsv", 3)]
    assert list(index.sql("SELECT DISTINCT metadata->>'outlet' FROM snippet_sources WHERE source = 'first'")) == [
        ("X",)
    ]
    assert list(index.sql("SELECT word, title FROM harvest_hits")) == [("cold", "Cold")]

    index.ingest_texts(["the fox drinks water"], "later")
    index.remove("second")
    index.compact()
    assert_views(index.path, [*WORKED_EXAMPLE[:5], "the fox drinks water"])
    assert index.check().ok


FIXTURES = "format-1", "format-1-results", "text-rules-1"


def unpacked(name):
    Path("morphindex.duckdb").write_bytes(stored := gzip.decompress((DATA / f"{name}.duckdb.gz").read_bytes()))
    return stored


def content(names=None):
    """Each public view and table, as a plain client reads it. What is stale is judged anew, and left out."""
    with duckdb.connect("morphindex.duckdb", read_only=True) as client:
        listed = client.sql(
            "SELECT table_name FROM information_schema.tables WHERE NOT regexp_matches(table_name, '^(stem)?_')"
        )
        return {
            name: client.sql(f"SELECT COLUMNS(lambda c: c <> 'stale') FROM {name} ORDER BY ALL").fetchall()
            for name in names or [name for (name,) in listed.fetchall()]
        }


@pytest.mark.parametrize("name", FIXTURES)
def test_a_migration_keeps_every_row_and_the_users_own_things(name):
    unpacked(name)
    with duckdb.connect("morphindex.duckdb") as client:
        client.execute("CREATE TABLE Postings AS SELECT 7 AS n; CREATE VIEW best AS SELECT max(dice) AS d FROM dice")
    Path("morphindex.duckdb").chmod(0o640)
    before = content()
    assert Index().stats().format_version == 2
    assert len(before) >= 18 and content(before) == before
    assert Index().sql("FROM contexts_by_place") and Index().check().ok
    assert [(path.name, path.stat().st_mode & 0o777) for path in Path().iterdir()] == [("morphindex.duckdb", 0o640)]


# It is killed just before or just after a call.
KILLED = """
import os, pkgutil, signal, sys
from morphindex import Index
owner, _, name = sys.argv[1].rpartition(".")
function = getattr(owner := pkgutil.resolve_name(owner), name)
def killing(*arguments):
    if sys.argv[2] == "after":
        function(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)
setattr(owner, name, killing)
Index().stats()
"""


@pytest.mark.parametrize(
    ("place", "when"),
    [
        ("morphindex.store.rewriting._copy_rows", "after"),
        ("morphindex.store.rewriting.recount", "after"),
        ("pathlib.Path.replace", "before"),
        ("pathlib.Path.replace", "after"),
    ],
)
def test_a_killed_migration_leaves_one_format_or_the_other(place, when):
    stored = unpacked("format-1")
    before = content()
    assert subprocess.run([sys.executable, "-c", KILLED, place, when]).returncode == -signal.SIGKILL
    assert (Path("morphindex.duckdb").read_bytes() == stored) == ((place, when) != ("pathlib.Path.replace", "after"))
    assert content(before) == before
    assert Index().check().ok and content(before) == before
    Index().compact()
    assert [path.name for path in Path().rglob("*") if path.is_file()] == ["morphindex.duckdb"]


def test_queries_at_once_migrate_once():
    unpacked("format-1")
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: Index().similar("cat", "dog", "dice")[0].score, range(3))) == [0.4] * 3


@pytest.mark.parametrize("shut", ["morphindex.duckdb", "."])
def test_a_read_only_index_of_format_1_answers_and_stays_as_it_is(shut, tmp_path_factory):
    stored, scratch = unpacked("format-1"), tmp_path_factory.mktemp("scratch")
    script = (
        "from morphindex import *; index = Index()\n"
        "print(index.similar('cat', 'dog', 'dice')[0].score, len(index.sql('FROM postings')))\n"
        "print(round(index.similar('cat', 'dog', 'dice', stemmer='porter')[0].score, 4))\n"
        "try: index.ingest_texts(['more'])\nexcept MorphindexError as error: print(error)"
    )
    Path(shut).chmod(0o555)
    try:
        command = [*processes.BOUND, sys.executable, "-c", script]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"TMPDIR": str(scratch)})
    finally:
        Path(shut).chmod(0o755)
    assert done.stdout.startswith("0.4 25\n0.2857\n") and "Permission denied" in done.stdout, done.stderr
    assert Path("morphindex.duckdb").read_bytes() == stored and not list(scratch.iterdir())


def test_the_results_of_format_1_stay_current_until_their_inputs_change():
    unpacked("format-1-results")
    Path("stems.tsv").write_text("cats\tcat\n")
    index = Index()

    def current():
        results = " UNION ".join(
            f"SELECT stale, stemmer, '{view}' FROM {view}" for view in ("neighbourhoods", "vectors")
        )
        return {
            row[1:] for row in index.sql(f"{results} UNION SELECT stale, stemmer, 'stems' FROM stemmers") if not row[0]
        }

    # Which ranking was behind `porter`'s share of rules, and which method behind the repair, was not recorded.
    table, own = "table:stems.tsv", {(None, "neighbourhoods")}
    if index.sql("SELECT version FROM stemmers WHERE stemmer = 'snowball'")[0][0].split()[1] == Stemmer.version():
        own |= {("snowball", "stems"), ("porter", "stems")}
    assert current() == own | {(table, "stems")}
    assert list(index.sql("SELECT DISTINCT stemmer, stale FROM vectors")) == [(table, True)]  # of an earlier method
    Path("stems.tsv").write_text("dogs\tdog\n")
    assert current() == own
    index.stems(table)
    assert current() == own | {(table, "stems")} and index.check().ok


OLD_TEXTS = [
    "Un oraş vechi.[1] Un oraș nou.",
    "<p>Un sat &amp; un oraş</p>Vezi https://example.org/sat",
    "Limbajul C++ nu e C.Un sat mic.",
    "Un oraş mare din ٢٠١٥.",
]


@pytest.fixture
def under_rules_1():
    """OLD_TEXTS as the source `file`, one more snippet, a Python stemmer, neighbourhoods and a table of the user's."""
    unpacked("text-rules-1")
    Path("a.jsonl").write_text("".join(json.dumps({"text": text, "n": n}) + "\n" for n, text in enumerate(OLD_TEXTS)))
    return Index()


def test_older_text_rules_answer_by_their_own_spelling(under_rules_1):
    index = under_rules_1
    index.stems("snowball")  # another release of PyStemmer than the fixture's stores them again
    before = index.path.read_bytes()
    assert index.similar("oraş", "sat", "dice")[0][3:5] == (pytest.approx(1 / 3), None)
    assert index.similar("٢٠١٥", "mare", "dice")[0].score == 1
    assert [row.word for row in index.neighbours("mare", "dice", min_count=1, vocabulary=["oraş"])] == ["oraş"]
    assert "oraş" in [line.word for line in index.concordance("oraş")]
    assert [line[1:3] for line in index.concordance("amp|vezi", width=8)] == [("Un sat", ""), ("un oraş", "Vezi")]
    with pytest.raises(MorphindexError, match="morphindex compact"):
        index.similar("C++", "sat")
    assert index.check().ok and index.path.read_bytes() == before


@pytest.mark.parametrize("how", ["compact", "ingest", "remove", "harvest"])
def test_older_text_rules_are_brought_up_to_date_without_loss(under_rules_1, how):
    index, fresh = under_rules_1, Index("fresh.duckdb", lang="ro")
    fresh.ingest("a.jsonl", source="file")
    if how != "remove":
        fresh.ingest_texts(["Un sat vechi."], "more")
    if how == "compact":
        index.compact()
    elif how == "ingest":
        summary = index.ingest("a.jsonl", source="file")
        assert summary.snippets_added == 0 and "again" in summary.notes[0]
    elif how == "remove":
        index.remove("more")
    else:
        for each in index, fresh:
            each.harvest(["mic"], "files", url="a.jsonl")
    for query in (
        "SELECT word, frequency, sentences FROM words",
        "FROM cooccurrences",
        "SELECT text FROM snippets",
        "SELECT source, position, metadata FROM snippet_sources",
        "SELECT word, stem FROM stems WHERE stemmer = 'snowball'",
    ):
        assert list(index.sql(f"{query} ORDER BY ALL")) == list(fresh.sql(f"{query} ORDER BY ALL"))
    assert index.sql("SELECT frequency FROM words WHERE word = 'oraș'")[0] == (4,)
    assert list(index.sql("SELECT stem FROM stems WHERE word = 'sat' AND stemmer LIKE 'python:%'")) == [("sa",)]
    assert list(index.sql("SELECT DISTINCT stale FROM neighbourhoods")) == [(True,)]
    assert list(index.sql("FROM mine")) == [(7,)]
    assert index.stats().text_rules == fresh.stats().text_rules and index.check().ok
