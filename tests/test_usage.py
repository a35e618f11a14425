"""Frequency lists, keywords, collocates and trends, against plain counting, NLTK and scipy."""

import math
import random
import re
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

import naive_usage as naive
import numpy as np
import pytest
from naive import snowball
from nltk.metrics import BigramAssocMeasures
from pytest import approx
from scipy.stats import binomtest

from morphindex import Index, MorphindexError, Table
from morphindex.usage.association import associations

STEMMERS = [(None, str), ("snowball", snowball)]


@pytest.fixture(scope="module", params=[0, 1])
def corpus(request, tmp_path_factory):
    """In two segments, after a removal that leaves gaps in all the ids."""
    records, index = naive.random_records(request.param), Index(tmp_path_factory.mktemp("u") / "a.duckdb", lang="en")
    index.ingest_texts([{"text": "gone with the rest! and the", "year": 1}], "gone")
    index.ingest_texts(records[:35], "first")
    index.ingest_texts(records[35:], "second")
    index.remove("gone")
    return index, records, [word for word, _ in naive.frequencies(records).most_common(4)]


def listed(records, size, stem, keeps):
    each, sizes = [naive.grams(own, size, stem) for own in records], [len(naive.tokens(own)) for own in records]
    rows = []
    for gram, count in sum(each, Counter()).items():
        if keeps(gram):
            dp = sum(abs(own[gram] / count - n / sum(sizes)) for own, n in zip(each, sizes, strict=True)) / 2
            rows.append((gram, count, approx(count / sum(sizes) * 1e6), sum(gram in own for own in each), approx(dp)))
    return sorted(rows, key=lambda row: (-row[1], row[0]))


@pytest.mark.parametrize(("stemmer", "stem"), STEMMERS)
def test_frequency_lists(corpus, stemmer, stem):
    index, records, (word, *_) = corpus
    for pattern, options, size, keeps in [
        (None, {}, 1, bool),
        (None, {"size": 3}, 3, bool),
        ("*?A*", {}, 1, lambda gram: "a" in gram[1:]),
        ("the *", {}, 2, lambda gram: gram.startswith("the ")),
        ("t*e", {"size": 3}, 3, lambda gram: fnmatchcase(gram, "t*e")),
        (word, {"size": 2}, 2, lambda gram: stem(word) in gram.split()),
        (r"\w{2,4}", {}, 1, re.compile(r"\w{2,4}").fullmatch),
        (r"[T-W]\w+ (of|the)", {"regex": True, "size": 2}, 2, re.compile(r"[t-w]\w+ (of|the)").fullmatch),
    ]:
        assert list(index.words(pattern, stemmer=stemmer, **options)) == listed(records, size, stem, keeps) != []
    rows, first = listed(records, 2, stem, bool), index.words(size=2, stemmer=stemmer, limit=9, min_count=2)
    assert (list(first), first.total) == (rows[:9], sum(row[1] >= 2 for row in rows))


def test_long_runs_of_a_large_vocabulary_stay_apart(index_of):
    rng = random.Random(0)
    records = [{"text": " ".join(f"w{rng.randrange(4000)}" for _ in range(12)) + " a b c d e f g h"} for _ in range(60)]
    assert list(index_of(records).words(size=8)) == listed(records, 8, str, bool)


def test_patterns_know_every_script(index_of):
    index = index_of(["Die Übung der Lösung, Größe 12 und c++"], "de")
    found = [sorted(row.word for row in index.words(own, regex=True)) for own in (r"\w+UNG", r"[\d]+", r".*\W")]
    assert found == [["lösung", "übung"], ["12"], ["c++"]]
    assert [row.word for row in index.words("GR??E|c++")] == ["c++", "größe"]
    greek, turkish = index_of(["θάλασσα λόγος"], "el", "el.duckdb"), index_of(["İzmir ılık iş"], "tr", "tr.duckdb")
    assert [row.word for row in greek.words("ΘΆΛΑΣ*|λόγοσ*")] == ["θάλασσα", "λόγος"]
    assert [row.word for row in turkish.words("(İz|I).*", regex=True)] == ["izmir", "ılık"]
    assert not index.words("x*") and not index.words("x* y*") and not index.words("x", regex=True, size=2)


@pytest.mark.parametrize(("stemmer", "stem"), STEMMERS)
@pytest.mark.parametrize("against", [None, "genre=b"])
def test_keywords(corpus, stemmer, stem, against):
    index, records, _ = corpus
    part = [own for own in records if own["year"] >= 2001]
    rest = [own for own in records if (own.get("genre") == "b" if against else own not in part)]
    a, b = naive.frequencies(part, stem), naive.frequencies(rest, stem)
    expected = {
        word: (
            a[word],
            b[word],
            approx(BigramAssocMeasures.likelihood_ratio(a[word], (a[word] + b[word], a.total()), (a + b).total())),
            approx(math.log2(a[word] / a.total() / ((b[word] or 0.5) / b.total()))),
        )
        for word in a
        if a[word] * b.total() > b[word] * a.total()
    }
    rows = index.keywords("year>=2001", against, stemmer=stemmer)
    assert {row.word: row[1:] for row in rows} == expected != {}
    assert list(rows) == sorted(rows, key=lambda row: (-round(row.log_likelihood, 8), row.word))
    assert index.keywords("year>=2001", against, stemmer=stemmer, limit=3).rows == rows[:3]


@pytest.mark.parametrize(("stemmer", "stem"), STEMMERS)
def test_collocates_have_nltks_scores(corpus, stemmer, stem):
    index, records, (_, second, third, _) = corpus
    frequency, compared = naive.frequencies(records, stem), 0
    for typed, left, right in (second, 0, 1), (third, 2, 1), ("read more", 1, 3), ("o?r|own", 5, 5), ("the", 900, 0):
        query = " ".join(map(stem, typed.split()))
        node, near = len(list(naive.hits(records, query, stem))), naive.together(records, query, left, right, stem)
        rows = index.collocates(typed, left=left, right=right, stemmer=stemmer)
        assert {row.word: row[1:3] for row in rows} == {word: (n, frequency[word]) for word, n in near.items()} != {}
        assert list(rows) == sorted(rows, key=lambda row: (-round(row.log_dice, 8), row.word))
        for row in rows:
            counts = row.together, (node * (left + right), row.frequency), frequency.total()
            dice = BigramAssocMeasures.dice(row.together, (node, row.frequency), frequency.total())
            assert row.log_dice == approx(14 + math.log2(dice))
            assert (row.mi, row.t_score) == approx(
                (BigramAssocMeasures.pmi(*counts), BigramAssocMeasures.student_t(*counts))
            )
            if min(BigramAssocMeasures._contingency(*counts)) >= 0:
                assert row.log_likelihood == approx(BigramAssocMeasures.likelihood_ratio(*counts), abs=1e-9)
                compared += 1
    assert compared > 20


def test_overlapping_spans_are_scored_as_pairs():
    (score,) = associations(np.array([2]), 3, np.array([1]), 4, 100)["log_likelihood"]
    assert score == approx(BigramAssocMeasures.likelihood_ratio(2, (12, 4), 400))


def test_each_measure_ranks(corpus):
    index, _, (word, *_) = corpus
    for by, column in ("MI", "mi"), ("t-score", "t_score"), ("log-likelihood", "log_likelihood"), ("together",) * 2:
        rows = [row for row in index.collocates(word, left=1, right=1) if row.mi > 0 or by != "log-likelihood"]
        rows.sort(key=lambda row: (-round(getattr(row, column), 8), row.word))
        assert list(index.collocates(word, left=1, right=1, by=by, min_count=1, limit=5)) == rows[:5]


def test_by_mi_a_frequent_word_has_no_chance_collocates(index_of):
    index = index_of([f"strong tea w{n}" for n in range(450)])
    assert [row.word for row in index.collocates("tea", by="mi")] == ["strong"]


def test_two_words_are_contrasted(corpus):
    index, records, (one, other, *_) = corpus
    a, b = (naive.together(records, word, 2, 2) for word in (one, other))
    x, y = (naive.frequencies(records)[word] for word in (one, other))
    rows = index.collocates(one, other, left=2, right=2)
    assert {row.word: (row.prefers, row.together1, row.together2) for row in rows} == {
        word: (
            one if a[word] * y >= 2 * b[word] * x else other if b[word] * x >= 2 * a[word] * y else "both",
            a[word],
            b[word],
        )
        for word in a | b
    }
    alone = {row.word: row.log_dice for row in index.collocates(other, left=2, right=2)}
    assert [row.score2 for row in rows] == [alone.get(row.word) for row in rows]


@pytest.mark.parametrize(("by", "step"), [("year", None), ("year", 5), ("genre", None)])
def test_trends(corpus, by, step):
    index, records, (word, *_) = corpus
    groups = {}
    for record in (own for own in records if by in own):
        groups.setdefault(record[by] // step * step if step else record[by], []).append(record)
    rows = index.trend(word, ["the of", "absent"], by=by, step=step)
    assert [(row.word, row.value, row.frequency, row.tokens) for row in rows] == [
        (query, value, len(list(naive.hits(own, query))), naive.frequencies(own).total())
        for query in (word, "the of", "absent")
        for value, own in sorted(groups.items())
    ]
    for row in rows:
        wilson = binomtest(row.frequency, row.tokens).proportion_ci(method="wilson")
        assert row.per_million == approx(row.frequency / row.tokens * 1e6)
        assert 0 <= row.low <= wilson.low * 1e6 + 1e-6 and row.high >= wilson.high * 1e6 - 1e-6
        assert row.frequency or (row.low, row.high) == approx((0, wilson.high * 1e6))
    assert "'absent' is not in the corpus" in rows.notes[-1] and ("left out" in rows.notes[0]) == (by == "genre")


def test_an_interval_covers_a_word_that_comes_in_bursts(index_of):
    rng = random.Random(0)
    records = [
        {"text": f"w{n} " + " ".join(["tea" if rng.random() < 0.2 else "x"] * 9), "group": n % 100} for n in range(6000)
    ]
    rows = index_of(records).trend("tea", by="group")
    assert 88 <= sum(row.low <= 180_000 <= row.high for row in rows) <= 99


def test_dates_are_grouped_and_drawn(index_of):
    days = ["2019-12-31", "2020-01-05T10:00", "2020-01-20", "2020-03-01", "unknown"]
    index = index_of([{"text": f"tea {'x ' * n}", "day": day, "tags": ["$a", day[:4]]} for n, day in enumerate(days)])
    assert [row[1:3] for row in index.trend("tea", by="day", step="year")] == [(2019, 1), (2020, 3)]
    rows = index.trend("tea", "_x|x", by="day", step="month", plot="months.svg")
    assert [row[1:3] for row in rows[:3]] == [("2019-12", 1), ("2020-01", 2), ("2020-03", 1)]
    assert [row[1:3] for row in index.trend("tea", by="tags", plot="tags.svg")][:3] == [
        ("2019", 1),
        ("2020", 3),
        ("$a", 5),
    ]
    assert "_x|x" in Path("months.svg").read_text() and "$a" in Path("tags.svg").read_text()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda index: index.words("(a", regex=True), "no regular expression"),
        (lambda index: index.words("the of", size=1), "2 words"),
        (lambda index: index.words(size=9), "--size"),
        (lambda index: index.words("a" * 2000), "1,000 characters"),
        (lambda index: index.keywords([]), "Name the part"),
        (lambda index: index.keywords("year>0"), "no words to compare in the rest"),
        (lambda index: index.collocates("the", left=0, right=0), "both 0"),
        (lambda index: index.collocates("the", by="chi"), "log_dice"),
        (lambda index: index.collocates("the", "page page"), "does not occur"),
        (lambda index: index.trend("absent", by="year"), "not in the corpus"),
        (lambda index: index.trend(None, by="year"), "Expected a word"),
        (lambda index: index.trend("the", by="genre", step=10), "needs a field of numbers"),
        (lambda index: index.trend("the", by="year", step=0), "--step"),
        (lambda index: index.trend("the", by="year", plot=index.path), "png"),
    ],
)
def test_a_mistake_is_named(corpus, call, message):
    with pytest.raises(MorphindexError, match=re.escape(message)):
        call(corpus[0])


def test_a_list_of_words_gives_a_matrix(worked, cli):
    words = ["cat", "dog", "unseen", "word"]
    matrix = worked.similarity_matrix([*words, "cat"], "dice")
    assert matrix.columns == ("word_", *words) and "unseen, word" in matrix.notes[0]
    assert list(matrix) == [(a, *(worked.similar_pairs([(a, b)], "dice")[0].score for b in words)) for a in words]
    assert cli("similar", "cat", "dog", "--matrix", "--format", "json").rows[0] == {
        "word": "cat",
        "cat": 1,
        "dog": worked.similar("cat", "dog")[0].score,
    }


def test_a_matrix_prints_scores_whatever_the_words(index_of, cli):
    index_of(["rules change", "rules stay"])
    assert cli("similar", "rules", "change", "--matrix", "--measure", "dice").out.split()[3:6] == [
        "rules",
        "1.0000",
        "0.6667",
    ]


@pytest.mark.parametrize("where", [None, "kind=signs"])
def test_a_part_without_words_gives_no_rows(index_of, where):
    index = index_of([{"text": "?!", "kind": "signs"}, *[{"text": "a word", "kind": "words"}] * bool(where)])
    for rows in (
        index.words(where=where),
        index.words(size=2, stemmer="snowball", where=where),
        index.concordance("*", sort="left", show="kind", where=where),
        index.collocates("a*", where=where),
        index.trend("*", by="kind", plot="none.png", where=where),
        index.sql("FROM words", where=where),
    ):
        assert not rows
    assert index.similar_pairs([("a", "word")], where=where)[0].score is None


def test_a_notebook_shows_text_as_text():
    page = Table(("<b>", "score"), (("<script>", 0.25), (None, 3), *[("a", 1)] * 200), ("a & b",))._repr_html_()
    assert "<script>" not in page and "<b>" not in page and page.count("<tr>") == 101
    assert all(text in page for text in ("&lt;script&gt;", "0.2500", "a &amp; b", "100 of 202"))


def test_rules_that_rest_on_few_words_can_be_left_out(corpus):
    index = corpus[0]
    rows = index.distortion(min_count=1, min_words=2)
    assert list(rows) == [row for row in index.distortion(min_count=1) if row.words >= 2]
    assert 0 < len(rows) < rows.total
