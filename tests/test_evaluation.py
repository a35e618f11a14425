"""`evaluate` and `sweep`, and the files of ratings that they read."""

import hashlib
import io
import random
import zipfile
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from naive import TOPICS, Naive, random_snippets, topical_snippets
from scipy.stats import pearsonr, spearmanr
from servers.fake import fake_server

from morphindex import MorphindexError
from morphindex.evaluation.datasets import DATASETS, Dataset
from morphindex.files.lists import read_gold
from morphindex.runtime.bootstrap import correlate

RATINGS = [("cat", "dog", 3.5), ("milk", "water", 2.0), ("cat", "water", 0.25)]


def gold(rows, name="gold.tsv"):
    Path(name).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return name


@pytest.mark.parametrize(
    "text",
    [
        "cat\tdog\t3.5\nmilk\twater\t2\ncat\twater\t0.25",
        "#WORD1:WORD2:GOLD:POS1:POS2\ncat:dog:3.5:n:n\nmilk:water:2:n:n\ncat:water:0.25:n:n\n",
        "#id;w1;w2;score;\n1;cat;dog;3.5;\n2;milk;water;2;\n3;cat;water;0.25;\n",
        "Word 1,Word 2,Human (mean)\r\ncat,dog,3.5\r\nmilk,water,2\r\ncat,water,0.25\r\n",
        "\ufeffMy ratings\n\nword1;word2;score\ncat;dog;3,5\n;;\nmilk;water;2\ncat;water;0,25\n",
        "first,second,SimLex999\ncat,dog,３．５\nmilk,water,2\ncat,water,٠٫٢٥\n",
        "cat  dog 3.5\rmilk water   2\rcat water 0.25\r",
        "w1\tw2\tPOS\tSimLex999\tconc\ncat\tdog\tN\t3.5\t1.1\nmilk\twater\tN\t2\t4.2\ncat\twater\tN\t0.25\t3\n",
    ],
)
def test_gold_files_as_published(text):
    Path("gold.txt").write_bytes(text.encode())
    assert read_gold("gold.txt") == RATINGS


@pytest.mark.parametrize("header", [[], [("word1", "word2", "score")]])
@pytest.mark.parametrize("score", ["", "NaN", "n/a", "#DIV/0!", "about 3.5"])
def test_a_spoilt_first_row_is_not_taken_for_a_header(header, score):
    with pytest.raises(MorphindexError, match=f"line {len(header) + 1}: expected two words and a score"):
        read_gold(gold([*header, ("tea", "cup", score), *RATINGS]))


def test_an_ambiguous_score_column_asks_for_columns():
    name = gold([(a, b, 1.5 + score, score) for a, b, score in RATINGS])
    with pytest.raises(MorphindexError, match="--columns"):
        read_gold(name)
    assert read_gold(name, "1,2,4") == RATINGS


@pytest.mark.parametrize("seed", range(3))
def test_correlations_and_resamples_equal_scipy(seed):
    rng = np.random.default_rng(seed)
    ratings, scores = rng.integers(0, 8, 30) / 2, rng.integers(0, 5, 30) / 7
    found = correlate(ratings, [scores])
    picked = np.repeat(np.arange(30), np.random.default_rng(0).multinomial(30, np.full(30, 1 / 30), 2)[1])
    for name, function in ("pearson", pearsonr), ("spearman", spearmanr):
        assert found[name].observed[0] == pytest.approx(function(ratings, scores)[0])
        assert found[name].resampled[0, 0] == pytest.approx(function(ratings[picked], scores[picked])[0])


def test_ties_and_constant_scores():
    found = correlate(np.arange(1.0, 6), [np.array([0, 0, 0, 0.5, 0.2]), np.full(5, 0.1)])["spearman"]
    assert found.interval(0)[0] == pytest.approx(0.7826, abs=5e-5)
    assert found.interval(1) == (None, None, None)


def test_a_real_difference_is_told_from_noise():
    ratings, noise, more = np.random.default_rng(0).normal(size=(3, 200))
    found = correlate(ratings, [ratings + noise, ratings + more, ratings + 5 * noise])["pearson"]
    assert (found.differs(1, 0, [1]), found.differs(2, 0, [2])) == (False, True)


def test_evaluate_covers_names_and_stores(worked, cli):
    name = gold([*RATINGS, ("cat", "zzyx", 1)])
    done = cli("evaluate", name, "--measure", "dice", "--format", "json")
    (row,) = done.rows
    assert (row["pairs"], row["covered"], row["missing"]) == (4, 3, ["zzyx"])
    assert row["pearson"] == pytest.approx(pearsonr([3.5, 2, 0.25], [0.4, 0, 0])[0])
    assert "3 of 4 pairs covered. Missing: zzyx" in done.err
    worked.evaluate(name, measure="dice")
    assert list(worked.sql("SELECT covered, pearson, stale FROM evaluations")) == [(3, row["pearson"], False)]
    worked.ingest_texts(["more"], "more")
    assert list(worked.sql("SELECT stale FROM evaluations")) == [(True,)]


def test_nothing_covered_gives_nulls(worked):
    rows = worked.evaluate(gold([("zz", "yy", 1), ("zz", "yy", 2)]))
    assert {(row.pairs, row.covered, row.pearson, row.spearman) for row in rows} == {(2, 0, None, None)}


def test_stemmers_are_compared_on_the_same_pairs(worked):
    name = gold([*RATINGS, ("waters", "milk", 3)])
    assert worked.evaluate(name, measure="context", stemmer="snowball")[0].covered == 4
    rows = worked.evaluate(name, measure="context", stemmers=["none", "snowball"])
    assert [(row.stemmer, row.covered) for row in rows] == [(None, 3), ("snowball", 3)]
    assert "best by Spearman" in rows.notes[-1]


def test_each_point_of_a_sweep_equals_an_evaluation(index_of):
    snippets, rng = random_snippets(2, 120) + topical_snippets(TOPICS, 5), random.Random(0)
    index = index_of(snippets)
    words = rng.sample(Naive(snippets[:100]).words, 6)
    name = gold([(a, b, rng.random()) for a, b in combinations(words, 2)])
    index.distortion()
    rows = index.sweep(name, step=40, plot="sweep.svg")
    assert len(rows) == 4 * 4
    for row in rows:
        (alone,) = index.evaluate(name, measure=row.measure, rules=row.rules, apply_to=row.apply_to)
        assert row[:13] == pytest.approx(alone[:13])
    assert sum("best at" in note for note in rows.notes) == 4
    assert "contexts stemmed" in Path("sweep.svg").read_text()
    assert list(index.sql("SELECT count(*) FROM evaluations WHERE command = 'sweep'")) == [(16,)]


@pytest.mark.parametrize("zipped", [False, True])
def test_a_named_set_is_downloaded_once_and_checked(worked, monkeypatch, zipped):
    content = served = Path(gold(RATINGS)).read_bytes()
    if zipped:
        with zipfile.ZipFile(sink := io.BytesIO(), "w") as archive:
            archive.writestr("folder/gold.tsv", content)
        served = sink.getvalue()
    monkeypatch.setitem(DATASETS, "rg65", Dataset("en", "sets/rg65", hashlib.sha256(content).hexdigest()))
    with fake_server([served[:-9] + b"9.9", served]) as server:
        monkeypatch.setenv("MORPHINDEX_DATASETS_URL", server.url)
        with pytest.raises(MorphindexError, match="SHA-256 differs"):
            worked.evaluate("rg65")
        assert worked.evaluate("rg65")[0][0] == worked.evaluate("RG65")[0].dataset == "rg65"
        with pytest.raises(MorphindexError, match="the index is in 'en'"):
            worked.evaluate("gur65")
    assert [request.path for request in server.requests] == ["/sets/rg65"] * 2


def test_a_named_set_needs_no_cache_folder(worked, monkeypatch):
    content = Path(gold(RATINGS)).read_bytes()
    monkeypatch.setitem(DATASETS, "rg65", Dataset("en", "sets/rg65", hashlib.sha256(content).hexdigest()))
    monkeypatch.setenv("XDG_CACHE_HOME", "/dev/null/no home")
    with fake_server([content]) as server:
        monkeypatch.setenv("MORPHINDEX_DATASETS_URL", server.url)
        assert worked.evaluate("rg65")[0].covered
