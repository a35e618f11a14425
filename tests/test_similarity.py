"""`similarity`, vectors, and the evidence behind a score."""

import math
import random
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pytest
from naive import TOPICS, Naive, random_snippets, snowball, topical_snippets

from morphindex import Index, MorphindexError


@pytest.fixture
def topical(index_of):
    return index_of(topical_snippets(TOPICS))


def score(index, a, b, measure="similarity", **options):
    return index.similar(a, b, measure, **options)[0].score


def naive_profile(naive, pool, stem, window=False):
    """docs/method.md's weights for a pool of forms."""
    totals, counts = Counter(), defaultdict(int)
    for word, tokens in naive.frequency.items():
        totals[stem(word)] += tokens
        if stem(word) != stem(pool[0]):
            counts[stem(word)] += sum(naive.contexts[v][word] if window else naive.together[v, word] for v in pool)
    shift = min(math.log(totals.total() / sum(naive.frequency[word] for word in pool)) / 6, 1)
    smoothed, size = sum(total**0.85 for total in totals.values()), sum(counts.values())
    return {
        context: max(math.log(n / size / (totals[context] ** 0.85 / smoothed)) - shift, 0) * n / (n + 1)
        for context, n in counts.items()
        if n
    }


def naive_similarity(naive, first, second, stem):
    def cosine(x, y):
        return sum(x[c] * y.get(c, 0) for c in x) / (math.hypot(*x.values()) * math.hypot(*y.values()) or 1)

    (a, b), (near_a, near_b) = ([naive_profile(naive, p, stem, window) for p in (first, second)] for window in (0, 1))
    rarer = min(sum(naive.frequency[word] for word in pool) for pool in (first, second))
    direct = math.sqrt(a.get(stem(second[0]), 0) * b.get(stem(first[0]), 0))
    x = min((cosine(a, b) + 0.25 * cosine(near_a, near_b)) * (max(rarer, 15) / 300) ** -0.15 + 0.015 * direct, 1)
    return 1.15 * x / (x + 0.15)


@pytest.mark.parametrize("seed", range(3))
def test_similarity_of_word_forms_equals_the_naive_one(index_of, seed):
    snippets = random_snippets(seed, 80)
    index, naive = index_of(snippets), Naive(snippets, window=seed + 1)
    pairs = list(combinations(naive.candidates, 2))
    found = index.similar_pairs(pairs, "similarity", stemmer="none", window=seed + 1)
    assert [row.score for row in found] == pytest.approx([naive_similarity(naive, [a], [b], str) for a, b in pairs])


def test_similarity_of_pools_equals_the_naive_one(topical):
    naive = Naive(list(set(topical_snippets(TOPICS))))
    for first, second in combinations([["animal", "animals"], ["animation"], ["cartoon", "cartoons"], ["fur"]], 2):
        assert score(topical, first[0], second[-1]) == pytest.approx(naive_similarity(naive, first, second, snowball))


@pytest.mark.parametrize("each", [8, 60])
def test_stemming_joins_inflections_and_not_strangers(index_of, each):
    index = index_of(topical_snippets(TOPICS, each))
    assert snowball("animal") == snowball("animation")
    assert score(index, "animal", "animals") > 0.8
    assert score(index, "animal", "animation") < 0.5 < score(index, "cartoon", "animation")


def test_similarity_is_symmetric_and_ignores_the_order_of_ingest(index_of):
    snippets = random_snippets(3, 80) + topical_snippets(TOPICS, 10)
    whole, parts = index_of(snippets), Index("parts.duckdb", lang="en")
    random.Random(0).shuffle(snippets)
    for start in range(0, len(snippets), 70):
        parts.ingest_texts(snippets[start : start + 70], "texts")
    pairs = list(combinations(Naive(snippets).words[::3], 2))
    for index in whole, parts:
        index.materialize_vectors(8, min_count=1)
    scores = [row.score for row in whole.similar_pairs(pairs, "similarity")]
    assert scores == [row.score for row in whole.similar_pairs([pair[::-1] for pair in pairs], "similarity")]
    assert scores == [row.score for row in parts.similar_pairs(pairs, "similarity")]
    assert all(0 <= value <= 1 for value in scores)
    cosines = [[row.score for row in index.similar_pairs(pairs, "vector")] for index in (whole, parts)]
    assert cosines[0] == pytest.approx(cosines[1], abs=1e-4)


def test_a_form_that_the_corpus_lacks_is_answered_through_its_stem(topical):
    rows = topical.similar("animations", "cartoon")
    assert rows[0].measure == "similarity"
    assert (rows[0].score, rows[0].via) == (score(topical, "animation", "cartoon"), "animations→animation")
    assert [row.score for row in rows[1:]] == [None] * 4
    assert topical.similar("boats", "ship", "context", stemmer="snowball")[0].via == "boats→boat"
    with pytest.raises(MorphindexError, match="Did you mean animation"):
        topical.similar("animations", "cartoon", "dice")


def test_a_rare_word_is_named(worked):
    assert "'chase' occurs only once: too rare" in " ".join(worked.similar("cat", "chase").notes)


@pytest.mark.parametrize("options", [{"n": 4}, {"n": 100, "stemmer": "none"}, {"n": 7, "rules": 50, "window": 2}])
def test_stored_neighbours_equal_the_live_ones_and_the_pair_scores(index_of, options):
    index, words = index_of(topical_snippets(TOPICS, 20) + random_snippets(0)), ["animal", "animation", "the", "tea"]
    live = {word: index.neighbours(word, "similarity", **options) for word in words}
    index.materialize_neighbourhoods("similarity", **options)
    for word, rows in live.items():
        stored = index.sql("SELECT neighbour, score FROM neighbourhoods WHERE word = ? ORDER BY rank", [word])
        assert rows
        assert [(row.word, pytest.approx(row.score)) for row in rows] == list(stored)
        scoring = {name: value for name, value in options.items() if name not in ("n", "min_count", "vocabulary")}
        paired = index.similar_pairs([(word, row.word) for row in rows], "similarity", **scoring)
        assert [row.score for row in paired] == [row.score for row in rows]
        assert [row[1:3] for row in index.neighbours(word, "similarity", **options)] == list(stored)


def test_the_short_list_finds_a_topic_among_many_words(index_of):
    topics = {f"a{k}x b{k}x c{k}x": " ".join(f"t{k}y{j}" for j in range(8)) for k in range(60)}
    found = index_of(topical_snippets(topics, 10)).neighbours("a7x", "similarity", n=10)
    assert {row.word for row in found} == {"b7x", "c7x", *(f"t7y{j}" for j in range(8))}


@pytest.mark.parametrize("measure", ["similarity", "vector", "context"])
def test_inflections_can_be_hidden(topical, measure):
    topical.materialize_vectors(10)
    assert "animals" in [row.word for row in topical.neighbours("animal", measure, n=20)]
    hidden = [row.word for row in topical.neighbours("animal", measure, n=20, hide_inflections=True)]
    assert "beast" in hidden
    assert not {"animal", "animals"} & set(hidden)


def test_vectors_agree_with_an_exact_svd(index_of):
    snippets = list(set(topical_snippets(TOPICS)))
    index, naive = index_of(snippets), Naive(snippets)
    index.materialize_vectors(4, stemmer="none")
    stored = dict(index.sql("SELECT word, vector FROM vectors"))
    profiles = [naive_profile(naive, [word], str) for word in stored]
    matrix = np.array([[profile.get(context, 0) for context in naive.words] for profile in profiles])
    left, values, _ = np.linalg.svd(matrix / np.linalg.norm(matrix, axis=1, keepdims=True))
    exact, found = left[:, :4] * values[:4] ** 0.25, np.array(list(stored.values()))
    exact /= np.linalg.norm(exact, axis=1, keepdims=True)
    assert found @ found.T == pytest.approx(exact @ exact.T, abs=0.02)


def test_vectors_are_a_measure_and_say_when_they_are_stale(topical):
    with pytest.raises(MorphindexError, match="materialize vectors"):
        topical.similar("tea", "coffee", "vector")
    topical.materialize_vectors(4)
    assert score(topical, "tea", "coffee", "vector") > 0.9 > score(topical, "tea", "boat", "vector")
    assert topical.similar("boats", "ship", "vector")[0].via == "boats→boat"
    topical.ingest_texts(["tea with lemon"], "more")
    assert [row.measure for row in topical.similar("tea", "coffee") if row.stale] == ["vector"]
    assert score(topical, "tea", "lemon", "vector") is None


def test_explain_gives_the_counts_behind_each_score(topical, cli):
    naive = Naive(list(set(topical_snippets(TOPICS))))
    rows = topical.explain("tea", "cup")
    found = {row.item: row for row in rows if row.section in ("score", "count", "similarity")}
    assert found["sentences"][2:5] == (naive.together["tea", "cup"], naive.sentences["tea"], naive.sentences["cup"])
    assert found["distinct contexts"].value == naive.shared("tea", "cup")
    assert found["similarity"].value == score(topical, "tea", "cup")
    shared = [row for row in topical.explain("tea", "cup", limit=99) if row.section == "shared sentence contexts"]
    assert sum(row.value for row in shared) == pytest.approx(found["sentence cosine"].value)
    assert all({"[tea]", "cup"} <= set(row.detail.split()) for row in rows if row.item == "tea + cup")
    assert "ONLY SHIP" in cli("explain", "tea", "ship").out
    assert "likeness" in cli("explain", "animal", "animals").out


def test_concordance_shows_the_text_as_written(index_of, cli):
    index = index_of(["Two Cats, asleep. A dog barks at the CAT!", "No pets here.", "cat"])
    assert list(index.concordance("cat")) == [(1, "A dog barks at the", "CAT", "!"), (3, "", "cat", "")]
    assert [line.word for line in index.concordance("cats", stemmer="snowball")] == ["Cats", "CAT", "cat"]
    assert list(index.concordance("dog", "cat", width=8)) == [(1, "A", "dog", "barks")]
    assert not index.concordance("dog", "cats")
    index_of(["ذهب إلى مَدْرَسَة كبيرة"], "ar", "ar.duckdb")
    assert cli("concordance", "مدرسة", "--db", "ar.duckdb").out.split()[-4:] == ["كبيرة", "مَدْرَسَة", "ذهب", "إلى"]
