"""`similarity`, vectors, and the evidence behind a score."""

import random
from itertools import combinations

import numpy as np
import pytest
from naive import TOPICS, Naive, random_snippets, sentences_of, snowball, topical_snippets
from naive_similarity import NaiveSimilarity, scale
from prebuilt import shared_index

from morphindex import Index, MorphindexError
from morphindex.runtime.shelf import Shelf
from morphindex.similarity import embedding, short_list, vectors
from morphindex.similarity.embedding import Series, drawn, fitted
from morphindex.store import counts, postings


@pytest.fixture
def topical():
    return shared_index(topical_snippets(TOPICS))


def score(index, a, b, measure="similarity", **options):
    return index.similar(a, b, measure, **options)[0].score


def once(snippets):
    """Each distinct sentence as a snippet."""
    return list(dict.fromkeys(" ".join(words) + "!" for words in sentences_of(snippets)))


@pytest.mark.parametrize("seed", range(3))
def test_similarity_of_word_forms_equals_the_naive_one(index_of, seed):
    snippets = random_snippets(seed, 80)
    index, naive = index_of(snippets), NaiveSimilarity(once(snippets), window=seed + 1)
    pairs = list(combinations(Naive(snippets).candidates, 2))
    found = index.similar_pairs(pairs, "similarity", stemmer="none", window=seed + 1)
    assert [row.score for row in found] == pytest.approx([naive.score([a], [b]) for a, b in pairs], abs=1e-9)


def test_similarity_of_pools_equals_the_naive_one(topical):
    naive = NaiveSimilarity(once(topical_snippets(TOPICS)), snowball)
    for first, second in combinations([["animal", "animals"], ["animation"], ["cartoon", "cartoons"], ["fur"]], 2):
        assert score(topical, first[0], second[-1]) == pytest.approx(naive.score(first, second), abs=1e-9)


@pytest.mark.parametrize("window", [1, 4])
@pytest.mark.parametrize("limit", ["KERNEL_ENTRIES", "_DENSE_SHARE"])
def test_each_way_of_counting_gives_the_same_similarity(monkeypatch, limit, window):
    snippets = random_snippets(5, 200)
    index, pairs = shared_index(snippets), list(combinations(Naive(snippets).words[::2], 2))
    before = index.similar_pairs(pairs, "similarity", window=window)
    monkeypatch.setattr(counts if limit == "KERNEL_ENTRIES" else postings, limit, -(10**9))
    monkeypatch.setattr(counts, "_PASS_COST", 0)
    assert index.similar_pairs(pairs, "similarity", window=window) == before


def framed(frames, each=60, seed=0):
    """Sentences on one topic, in which each group of words stands between its own kinds of words."""
    rng, topic = random.Random(seed), [f"topic{k}" for k in range(30)]
    return [
        " ".join([*rng.sample(topic, 2), rng.choice(left.split()), word, rng.choice(right.split()), rng.choice(topic)])
        for words, (left, right) in frames.items()
        for word in words.split()
        for _ in range(each)
    ]


def test_words_that_take_each_others_place_beat_words_that_only_share_contexts():
    before, after = "very too quite so", "house city room field"
    index = shared_index([*framed({"big large": (before, after), "bang": (after, before)}), *topical_snippets(TOPICS)])
    assert score(index, "big", "large") > 0.2 + score(index, "big", "bang")
    assert index.neighbours("big")[0].word == "large"


def test_a_form_in_other_places_has_neighbours_of_its_own(index_of):
    frames = {"constant steady": ("a this", "speed rate flow"), "constantly always": ("is was", "moving growing said")}
    index = index_of([*framed(frames), *topical_snippets(TOPICS)])
    assert snowball("constant") == snowball("constantly")
    assert [index.neighbours(word)[0].word for word in ("constant", "constantly")] == ["steady", "always"]


def test_a_form_joins_the_pool_that_it_is_most_like(index_of):
    law, thought = "court judge fine trial code jury", "idea mind doubt guess dream wonder"
    snippets = topical_snippets({"nomos": law}, 90) + topical_snippets({"nomizo": thought, **TOPICS}, 70)
    snippets += topical_snippets({"nomizei": thought}, 35) + topical_snippets({"nomizei": law}, 20)
    rows = index_of(snippets).explain("nomos", "nomizei", stemmer=lambda word: word[:3])
    assert [row.detail for row in rows if row.item == "tokens of pooled forms"] == ["nomos | nomizo, nomizei"]


def test_a_repeated_sentence_is_one_piece_of_evidence(index_of):
    snippets, footer = once(topical_snippets(TOPICS)), " More animals and cartoons for the crew!"
    single = index_of([*snippets, footer], path="single.duckdb")
    repeated = index_of([snippet + footer * (at % 5 == 0) for at, snippet in enumerate(snippets)])
    pairs = list(combinations(["animal", "animals", "cartoons", "crew", "the", "tea"], 2))
    assert repeated.similar_pairs(pairs, "similarity") == single.similar_pairs(pairs, "similarity")
    assert score(repeated, "animals", "cartoons", "dice") > 10 * score(single, "animals", "cartoons", "dice")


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
def test_stored_neighbours_equal_the_live_ones_and_the_pair_scores(options):
    index = shared_index(topical_snippets(TOPICS, 20) + random_snippets(0))
    words = ["animal", "animation", "the", "tea"]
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


def test_a_word_that_is_in_most_sentences_is_no_direct_associate(topical):
    found = {
        word: [r.value for r in topical.explain("tea", word) if r.item == "direct association"]
        for word in ("the", "cup")
    }
    assert found["cup"][0] > 1 > 0.2 > found["the"][0]


def test_the_short_list_finds_the_nearest_among_many_words(index_of):
    topics = {f"a{k}x b{k}x c{k}x": " ".join(f"t{k}y{j}" for j in range(8)) for k in range(60)}
    index, words = index_of(topical_snippets(topics, 10)), ["a7x", "b20x", "t3y3"]
    assert len(index.sql("FROM words")) > short_list._LEAST_NEIGHBOURS + short_list._SECOND
    live = [index.neighbours(word, n=8) for word in words]
    assert {row.word for row in index.neighbours("a7x", n=10)} == {"b7x", "c7x", *(f"t7y{j}" for j in range(8))}
    index.materialize_neighbourhoods("similarity", n=10)
    assert [index.neighbours(word, n=8) for word in words] == live


@pytest.mark.parametrize("measure", ["similarity", "vector", "context"])
def test_inflections_can_be_hidden_or_shown(topical, cli, measure):
    topical.materialize_vectors(10)
    shown, hidden, default = (
        [row.word for row in topical.neighbours("animal", measure, n=20, hide_inflections=hide)]
        for hide in (False, True, None)
    )
    assert "animals" in shown
    assert "beast" in hidden
    assert not {"animal", "animals"} & set(hidden)
    assert default == (shown if measure == "context" else hidden)
    assert "animals" in cli("neighbours", "animal", "--measure", measure, "--show-inflections").out


def test_neighbours_are_words_with_their_frequency(topical):
    naive = Naive(list(set(topical_snippets(TOPICS))))
    rows = topical.neighbours("beast")
    assert rows == topical.neighbours("beast", "similarity")
    assert [row.frequency for row in rows] == [naive.frequency[row.word] for row in rows]
    stemmed = {row.word: row.frequency for row in topical.neighbours("voice", "dice", stemmer="snowball")}
    assert stemmed.keys() <= naive.frequency.keys()
    assert stemmed["animal"] == sum(naive.frequency[word] for word in ("animal", "animals", "animation"))


def test_vectors_follow_a_ranking():
    points, frequency = np.random.default_rng(0).standard_normal((300, 5)), np.full(300, 100)
    scores = -np.linalg.norm(points[:, None] - points, axis=2)
    scores[7] = scores[:, 7] = -np.inf
    np.fill_diagonal(scores, -np.inf)
    made = fitted([Series.of([drawn(slice(0, 300), scores, frequency)], 300, Shelf(0, None))], frequency, 30)
    assert not made[7].any()
    others = np.delete(np.arange(300), 7)
    assert np.linalg.norm(made[others], axis=1) == pytest.approx(1, abs=1e-5)
    scores, cosines = scores[others][:, others], made[others] @ made[others].T
    np.fill_diagonal(cosines, -np.inf)
    exact, found = np.argsort(-scores)[:, :10], np.argsort(-cosines)[:, :10]
    assert np.mean([len(set(a) & set(b)) for a, b in zip(exact, found, strict=True)]) > 7
    assert np.corrcoef(scores[scores > -np.inf], cosines[cosines > -np.inf])[0, 1] > 0.5


def test_words_past_those_that_are_ranked_get_vectors(topical, monkeypatch):
    for module in embedding, vectors:
        monkeypatch.setattr(module, "MAX_RANKED", 32)
    assert topical.materialize_vectors(20).words > 40
    assert score(topical, "tea", "coffee", "vector") > 0.3 + score(topical, "tea", "boat", "vector")


def test_vectors_know_word_order():
    before, after = "very too quite so", "house city room field"
    index = shared_index([*framed({"big large": (before, after), "bang": (after, before)}), *topical_snippets(TOPICS)])
    index.materialize_vectors(40)
    assert score(index, "big", "large", "vector") > 0.2 + score(index, "big", "bang", "vector")


def test_vectors_are_a_measure_and_say_when_they_are_stale(topical):
    with pytest.raises(MorphindexError, match="materialize vectors"):
        topical.similar("tea", "coffee", "vector")
    topical.materialize_vectors(20)
    assert score(topical, "tea", "coffee", "vector") > 0.3 + score(topical, "tea", "boat", "vector")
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
    for kind in "left", "right", "sentence":
        shared = [row for row in topical.explain("tea", "cup", limit=99) if row.section == f"shared {kind} contexts"]
        assert sum(row.value for row in shared) == pytest.approx(found[f"{kind} cosine"].value)
    assert found["similarity"].value == pytest.approx(scale(found["support"].value - found["doubt"].value))
    assert list(dict.fromkeys(row.section for row in rows))[:3] == ["score", "similarity", "shared left contexts"]
    both = [set(row.detail.split()) for row in rows if row.item == "tea + cup"]
    assert len(both) == 3
    assert all({"[tea]", "[cup]"} <= words for words in both)
    assert "ONLY SHIP" in cli("explain", "tea", "ship").out
    assert "likeness" in cli("explain", "animal", "animals").out


def test_concordance_shows_the_text_as_written(index_of, cli):
    index = index_of(["Two Cats, asleep. A dog barks at the CAT!", "No pets here.", "cat"])
    assert list(index.concordance("cat")) == [
        (1, "Two Cats, asleep. A dog barks at the", "CAT", "!"),
        (3, "", "cat", ""),
    ]
    assert [line.word for line in index.concordance("cats", stemmer="snowball")] == ["Cats", "CAT", "cat"]
    assert list(index.concordance("dog", "cat", width=8)) == [(1, "A", "dog", "barks")]
    assert not index.concordance("dog", "cats")
    index_of(["ذهب إلى مَدْرَسَة كبيرة"], "ar", "ar.duckdb")
    assert cli("concordance", "مدرسة", "--db", "ar.duckdb").out.split()[-4:] == ["كبيرة", "مَدْرَسَة", "ذهب", "إلى"]
