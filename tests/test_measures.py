"""The paper's measures and the distortion, against the worked example and the naive implementation."""

import random
from itertools import combinations

import pytest
from naive import Naive, random_snippets, snowball
from prebuilt import built_once

from morphindex import Index

PAPER = ["dice", "context", "neighbour-max", "neighbour-squares"]


def batched(snippets, seed):
    """An index of several segments, from which a source has been removed."""
    index, order = Index(lang="en"), random.Random(seed).sample(snippets, len(snippets))
    index.ingest_texts(["the passing cats of nowhere!", order[0]], "gone")
    for part in order[:25], order[25:30], order[30:]:
        index.ingest_texts(part, "kept")
    index.remove("gone")
    return index


def shared_batches(seed):
    return built_once(("batched", seed), lambda _: batched(random_snippets(seed), seed))


def assert_scores(index, snippets, naive, target=str, **options):
    rng, words = random.Random(0), Naive(snippets).words
    pairs = [(rng.choice(words), rng.choice(words)) for _ in range(40)]
    ways = {key: options[key] for key in ("select_by", "score_by", "theta") if key in options}
    expected = [score for a, b in pairs for score in naive.scores(target(a), target(b), **ways).values()]
    assert [row.score for row in index.similar_pairs(pairs, PAPER, **options)] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("pair", "options", "expected"),
    [
        (("cat", "dog"), {}, [0.4, 0.75, 0.3536, 1.3412]),
        (("milk", "water"), {}, [0, 0.5, 0.7071, 0.7071]),
        (("cat", "cats"), {}, [0.4, 0, 0.4082, 0.7550]),
        (("cat", "dog"), {"stemmer": "snowball"}, [0.2857, 0.6708]),
        (("cat", "dog"), {"apply_to": "targets"}, [0.2857, 0.7303]),
        (("milk", "water"), {"apply_to": "contexts"}, [0, 0.7071]),
    ],
)
def test_worked_example(worked, pair, options, expected):
    scores = [row.score for row in worked.similar(*pair, PAPER, n=3, min_count=1, **options)]
    assert scores[: len(expected)] == pytest.approx(expected, abs=5e-5)


def test_worked_neighbours_and_distortion(worked):
    assert [row.word for row in worked.neighbours("cat", "dice", n=3, min_count=1)] == ["the", "a", "and"]
    (rule,) = worked.distortion(n=3, min_count=1)
    assert (rule.rule, rule.words, rule.frequency) == ("-s", 3, 5)
    assert rule.distortion == pytest.approx(0.5921, abs=5e-5)


@pytest.mark.parametrize("seed", range(8))
def test_measures_equal_the_naive_ones(seed):
    rng, snippets = random.Random(seed), random_snippets(seed)
    sizes = {"n": rng.choice([1, 3, 100]), "min_count": rng.choice([1, 4]), "window": rng.choice([1, 1, 2, 300])}
    if seed % 3 == 0:
        sizes["vocabulary"] = Naive(snippets).words[::2]
    ways = {"select_by": rng.choice(PAPER[:2]), "score_by": rng.choice([None, *PAPER[:2]]), "theta": rng.choice([1, 2])}
    index = shared_batches(seed)
    assert_scores(index, snippets, Naive(snippets, **sizes), **sizes, **ways)
    for apply_to, target, context in (
        ("targets", snowball, str),
        ("contexts", str, snowball),
        ("both", snowball, snowball),
    ):
        naive = Naive(snippets, target, context, **sizes)
        assert_scores(index, snippets, naive, target, apply_to=apply_to, **sizes, **ways)


@pytest.mark.parametrize("seed", range(3))
def test_a_share_of_the_rules_equals_rewriting_the_text(seed):
    snippets = random_snippets(seed, 80)
    index, sizes = batched(snippets, seed), {"n": 5, "min_count": 2}
    ranking = [row.rule for row in index.distortion(**sizes)]
    rules = dict(index.sql("SELECT word, rule FROM stems"))
    for share in 0, 35, 70, 100:
        applied = ranking[: len(ranking) * share // 100]
        rewrite = {word: snowball(word) if rule in applied else word for word, rule in rules.items()}.get
        assert_scores(index, snippets, Naive(snippets, rewrite, rewrite, **sizes), rewrite, rules=share, **sizes)
        assert all(row.stem == rewrite(row.word) for row in index.stems(rules=share))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("measure", PAPER[:2])
def test_neighbours_live_and_stored_equal_the_naive_ones(seed, measure):
    snippets, sizes = random_snippets(seed), {"n": [1, 2, 4, 100][seed], "min_count": 3}
    stem, options = (snowball, {"stemmer": "snowball"}) if seed % 2 else (str, {})
    index, naive = shared_batches(seed), Naive(snippets, stem, stem, **sizes)
    forms = Naive(snippets).frequency
    shown = {stem(word): word for word in sorted(forms, key=lambda word: (-forms[word], word), reverse=True)}

    def assert_neighbours():
        for word in Naive(snippets).words[:5]:
            found = index.neighbours(word, measure, **sizes, **options)
            assert [(stem(row.word), pytest.approx(row.score)) for row in found] == naive.neighbours(
                stem(word), measure
            )
            assert all(row.word == shown[stem(row.word)] for row in found)

    assert_neighbours()
    index.materialize_neighbourhoods(measure, **sizes, **options)
    stored = index.sql("SELECT word, neighbour, score FROM neighbourhoods WHERE NOT stale ORDER BY word, rank")
    expected = [(word, *entry) for word in naive.candidates for entry in naive.neighbours(word, measure)]
    assert [(a, b, pytest.approx(score)) for a, b, score in stored] == expected
    assert_neighbours()


def test_stale_neighbourhoods_are_flagged_and_not_used(worked):
    worked.materialize_neighbourhoods(min_count=1)
    worked.ingest_texts(["cat tuna", "tuna cat", "cat tuna cat"], "more")
    assert list(worked.sql("SELECT DISTINCT stale FROM neighbourhoods")) == [(True,)]
    assert worked.neighbours("cat", "dice", min_count=1)[0].word == "tuna"


def test_max_words_raises_the_floor_and_says_so(worked):
    summary = worked.materialize_neighbourhoods("context", max_words=3, min_count=1)
    assert summary.words == 2
    assert "--min-count 3" in summary.notes[0]


@pytest.mark.parametrize("seed", range(5))
def test_distortion_equals_the_naive_one(seed):
    snippets, sizes = random_snippets(seed, 60), {"n": [1, 3, 100][seed % 3], "min_count": 1 + seed}
    index, naive = batched(snippets, seed), Naive(snippets, **sizes)
    rules = dict(index.sql("SELECT word, rule FROM stems WHERE rule IS NOT NULL"))
    mates = [(a, b) for a, b in combinations(naive.candidates, 2) if snowball(a) == snowball(b)]
    assert all(0 <= (naive.bounded(*pair) or 0) <= 1 + 1e-12 for pair in mates)
    largest = max(naive.neighbour_squares(*pair) for pair in mates)
    for scale, similarity in ("bounded", naive.bounded), ("max", lambda a, b: naive.neighbour_squares(a, b) / largest):
        ranking = index.distortion(scale=scale, **sizes)
        assert {row.rule: row.distortion for row in ranking} == pytest.approx(naive.distortion(rules, similarity))
        values = [2 if row.distortion is None else row.distortion for row in ranking]
        assert values == sorted(values)
        assert list(index.sql("SELECT rule, distortion FROM distortion ORDER BY rank")) == [row[1:3] for row in ranking]


def test_an_outdated_ranking_is_never_used_silently(index_of):
    index = index_of(random_snippets(0))
    index.distortion()
    assert "rank" not in str(index.similar("the", "of", "dice", rules=50).notes)
    index.ingest_texts(random_snippets(1), "more")
    fresh = index.similar("the", "of", rules=50)
    assert "out of date" in fresh.notes[0]
    index.distortion()
    assert index.similar("the", "of", rules=50).rows == fresh.rows
