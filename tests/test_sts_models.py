"""`sts train`, `sts evaluate` and `sts study`."""

import json
import random
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import BayesianRidge
from sklearn.metrics.pairwise import paired_cosine_distances

from morphindex.errors import MorphindexError
from morphindex.sts.api import Sts

VERBS = "walk talk jump play cook paint climb open clean watch help learn pull push kick lift".split()


def write_rated(path, seed, count):
    """The score is the number of shared stems, so stemming must help."""
    draw, rows = random.Random(seed), []
    for _ in range(count):
        shared, drawn = draw.randint(0, 5), draw.sample(VERBS, 10)
        pair = drawn[:5], drawn[5 - shared : 10 - shared]
        rows.append([*(" ".join(verb + draw.choice(["", "s", "ed", "ing"]) for verb in side) for side in pair), shared])
    Path(path).write_text("".join(f"{a}\t{b}\t{score}\n" for a, b, score in rows))
    return rows


@pytest.fixture(autouse=True)
def rated(_own_folder):
    draw = np.random.default_rng(0)
    lines = [f"{verb} {' '.join(map(str, draw.normal(size=8)))}\n" for verb in VERBS]
    Path("words.vec").write_text("".join(lines))
    return write_rated("train.tsv", 0, 120), write_rated("test.tsv", 1, 60)


def test_a_trained_model_is_plain_data_that_scores_new_pairs(cli, rated):
    (summary,) = cli("sts", "train", "train.tsv", "--out", "m.json", "--lang", "en", "--format", "json").rows
    assert (summary["pairs"], summary["stemmer"]) == (120, "snowball")
    assert list(json.loads(Path("m.json").read_text())["weights"]) == ["bigrams", "tfidf-cosine"]

    gold = [row[2] for row in rated[1]]
    predicted = [row.score for row in Sts().score_pairs("test.tsv", model="m.json")]
    assert np.abs(np.subtract(predicted, gold)).mean() < 0.3
    assert predicted[7] == Sts().score(*rated[1][7][:2], model="m.json")[0].score
    (row,) = cli("sts", "evaluate", "test.tsv", "--model", "m.json", "--format", "json").rows
    assert row["pearson"] == pytest.approx(100 * stats.pearsonr(predicted, gold)[0])
    assert row["low"] < row["pearson"] < row["high"]


def test_evaluate_counts_pairs_without_words_as_not_covered():
    Path("few.tsv").write_text("a cat\tcats\t4.5\n?\tthe dog\t1.5\n")
    assert Sts("en").evaluate("few.tsv")[0][2:] == (2, 1, None, None, None, None)


def test_a_model_needs_the_vectors_it_was_trained_on():
    Sts("en").train("train.tsv", "m.json", features="vectors-cosine,vectors-kendall", vectors="words.vec")
    assert Sts().evaluate("test.tsv", model="m.json", vectors="words.vec")[0].pearson > 50
    Path("other.vec").write_text("walk 1 2 3\n")
    for vectors, said in (None, "need word vectors"), ("other.vec", "other vectors"):
        with pytest.raises(MorphindexError, match=said):
            Sts().evaluate("test.tsv", model="m.json", vectors=vectors)


def test_a_model_file_alone_runs_no_program():
    Path("stem.py").write_text("import sys\nopen('ran', 'w')\nfor word in sys.stdin: print(word[:4].strip())")
    command = f"command:{shlex.quote(sys.executable)} stem.py"
    Sts("en").train("train.tsv", "m.json", stemmer=command)
    Path("ran").unlink()
    with pytest.raises(MorphindexError, match="Give it again with --stemmer"):
        Sts().score("walks", "walked", model="m.json")
    assert not Path("ran").exists()
    assert Sts().score("walks", "walked", model="m.json", stemmer=command)[0].score > 4.5


@pytest.mark.parametrize(
    "change",
    [
        {"format": "2"},
        {"weights": {}},
        {"weights": {"x": 1}},
        {"intercept": float("nan")},
        {"terms": {"a": -1}},
        {"lang": 1},
    ],
)
def test_a_damaged_model_is_refused(change):
    Sts("en").train("train.tsv", "m.json")
    Path("m.json").write_text(json.dumps(json.loads(Path("m.json").read_text()) | change))
    with pytest.raises(MorphindexError, match="not a model"):
        Sts().score("a", "b", model="m.json")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("train train.tsv --out train.tsv", "is an input"),
        ("train train.tsv --out m.json --features bigram", "Choose from"),
        ("train train.tsv --out m.json --regressor svr,nb", "Choose one"),
        ("train train.tsv --out m.json --cleaning paper", "--lang ar"),
        ("train train.tsv --out m.json --cleaning paper --lang ar", "same for all"),
        ("evaluate train.tsv test.tsv --scores one.txt", "one for each"),
        ("evaluate test.tsv --model train.tsv", "not a model"),
        ("study --train train.tsv --test test.tsv --experiment II", "needs word vectors"),
        ("study --train train.tsv --test test.tsv --stemmer isri", "for Arabic"),
        ("study --train train.tsv --test test.tsv --plots test.tsv", "cannot be a folder"),
    ],
)
def test_a_mistake_is_named_and_nothing_written(cli, line, said):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = cli("sts", *line.split())
    assert (done.code, done.err.count("\n")) == (1, 1)
    assert said in done.err
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


def test_the_study_equals_a_plain_scikit_learn_script(rated):
    def cosines(rows, vectorizer):
        matrix = vectorizer.fit_transform([text for row in rows for text in row[:2]])
        return 1 - paired_cosine_distances(matrix[::2], matrix[1::2])

    def features(rows):
        sets = [[{text[at : at + 2] for at in range(len(text) - 1)} for text in row[:2]] for row in rows]
        return np.c_[[2 * len(a & b) / (len(a) + len(b)) for a, b in sets], cosines(rows, TfidfVectorizer())]

    train, test = rated
    nb = BayesianRidge().fit(features(train), [row[2] for row in train]).predict(features(test))
    predicted = cosines(test, CountVectorizer(binary=True)), cosines(test, TfidfVectorizer()), nb
    table = Sts("en").study("train.tsv", "test.tsv", experiments="baselines,table6")
    found = [row.pearson for row in table if row.stemmer == "none" and row.model in ("none", "nb")]
    assert found == pytest.approx([100 * stats.pearsonr(each, [row[2] for row in test])[0] for each in predicted])
    stemmed = next(row for row in table if (row.stemmer, row.model) == ("snowball", "nb"))
    assert 0 < stemmed.gain_low < stemmed.gain < stemmed.gain_high
    assert stemmed.gain == pytest.approx(stemmed.pearson - found[2])


def test_the_whole_study_prints_tables_and_draws_figures(cli):
    line = "sts study --train train.tsv --test test.tsv --lang en --vectors words.vec".split()
    rows = cli(*line, "--format", "json").rows
    sets = {
        name: {row["features"] for row in rows if row["experiment"] == name} for name in ("baselines", "I", "II", "III")
    }
    assert list(map(len, sets.values())) == [3, 8, 8, 5]

    done = cli(*line, "--features", "jaccard,vectors-cosine", "--plots", "figures")
    assert "Table 6: jaccard+vectors-cosine" in done.out
    assert "Experiment I:" not in done.out
    assert "words.vec (16 words in 8 dimensions)" in done.err
    drawn = {path.name: path.read_bytes()[:4] for path in Path("figures").iterdir()}
    assert drawn == dict.fromkeys(["experiment-II.png", "experiment-III.png", "table6.png", "gains.png"], b"\x89PNG")


def test_the_search_does_not_look_at_the_test_pairs():
    write_rated("other.tsv", 2, 30)
    first, second = (Sts("en").study("train.tsv", test, experiments="search") for test in ("test.tsv", "other.tsv"))
    assert [row.features for row in first] == [row.features for row in second]
    assert [row.pearson for row in first] != [row.pearson for row in second]


def test_a_stemmer_that_cannot_run_is_listed_as_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "farahidi", None)
    stemmers = ["alkhalil", "farasa-lemma", "assem"]
    table = Sts("ar").study("train.tsv", "test.tsv", stemmers=stemmers, experiments="table6")
    assert {row.stemmer for row in table if row.pearson is None} == {"alkhalil", "farasa-lemma"}
    assert any("alkhalil is missing" in note and "[alkhalil]" in note for note in table.notes)


def test_the_index_lends_its_vectors(index_of, rated):
    index = index_of([text for row in rated[0] for text in row[:2]])
    with pytest.raises(MorphindexError, match="materialize vectors"):
        index.sts.study("train.tsv", "test.tsv", experiments="II")
    index.materialize_vectors()
    table = index.sts.study("train.tsv", "test.tsv", experiments="baselines")
    assert table[2].features == "vectors-cosine"
    assert table[2].pearson > 50
    assert any("from the index" in note for note in table.notes)
