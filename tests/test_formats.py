"""An index that a release has written opens, whole, in every later one. Never make these files again."""

import gzip
from pathlib import Path

import pytest
import Stemmer
from conftest import WORKED_EXAMPLE
from test_views import assert_views

from morphindex import Index

DATA = Path(__file__).parent / "data"


def test_format_1():
    Path("morphindex.duckdb").write_bytes(gzip.decompress((DATA / "format-1.duckdb.gz").read_bytes()))
    index, sizes = Index(), {"n": 3, "min_count": 1}
    assert index.check().ok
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


def test_the_results_of_format_1_stay_current_until_their_inputs_change():
    Path("morphindex.duckdb").write_bytes(stored := gzip.decompress((DATA / "format-1-results.duckdb.gz").read_bytes()))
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
    assert current() == own | {(table, "stems"), (table, "vectors")}
    assert index.path.read_bytes() == stored
    index.export("word2vec", "vectors.txt")
    Path("stems.tsv").write_text("dogs\tdog\n")
    assert current() == own
    index.stems(table)
    assert current() == own | {(table, "stems")} and index.check().ok
