"""A run of words that many sentences begin or end with counts once, however the corpus arrived."""

import random
from collections import Counter, defaultdict
from itertools import combinations

import duckdb
import numpy as np
import pytest
from naive import TOPICS, Naive, sentences_of, topical_snippets
from prebuilt import shared_index

from morphindex import Index
from morphindex.morphology.stemming import open_corpus
from morphindex.settings import Settings
from morphindex.similarity.scoring import Scorer
from morphindex.store import edges
from morphindex.store.counts import PLACES
from morphindex.store.index_file import IndexFile

FOOTER = "get more animals and cartoons from our crew"


def occurrences(sentences, least):
    """Each sentence that counts, with the places of the words that count in it."""
    repeated, shared = set(), []
    for turn in 1, -1:
        sharers = defaultdict(set)
        for words in sentences:
            for length in range(5, len(words) + 1):
                sharers[words[::turn][:length]].add(words)
        lengths = defaultdict(list)
        for run, held in sharers.items():
            if len(held) >= least:
                lengths[run[:5], frozenset(held)].append(len(run))
                repeated |= {(words, at) for words in held for at in range(len(words))[::turn][: len(run)]}
        for (_, held), own in lengths.items():
            run = min(held)[::turn][: max(own)]
            shared.append((run[::turn], range(len(run))[::turn][0 if min(own) == 5 else min(own) - 1 :]))
    return shared + [(words, [at for at in range(len(words)) if (words, at) not in repeated]) for words in sentences]


def naive_counts(sentences, least, window):
    frequency, together, near = Counter(), Counter(), Counter()
    for words, places in occurrences(set(map(tuple, sentences)), least):
        frequency.update(words[at] for at in places)
        together.update((a, b) for a in {words[at] for at in places} for b in set(words) - {a})
        near.update(
            (words[at], int(np.clip(other - at, -2, 2)), words[other])
            for at in places
            for other in range(len(words))
            if 0 < abs(other - at) <= window + 1
        )
    return frequency, together, near


def counts_of(index, window=1, phrase=None, bulk=False):
    with open_corpus(IndexFile(index.path, None, 0), Settings(stemmer="none", window=window)) as corpus:
        scorer = Scorer(corpus, [phrase] if phrase else [])
        source = (scorer.similarity_in_bulk() if bulk else scorer.similarity).profiles
        counts, together, near = source.forms, Counter(), Counter()
        ids = np.flatnonzero(counts.frequency)
        names = dict(zip(ids.tolist(), counts.labels(ids), strict=True))
        for some in ids[::2], ids[1::2]:
            for word, row in (item for rows in counts.cooccurrences(some) for item in rows.items()):
                together.update({(names[word], names[at]): n for at, n in zip(*row, strict=True) if n})
            for word, row in (item for rows in counts.places(some) for item in rows.items()):
                places, others = np.divmod(row.ids, source.words)
                entries = zip(PLACES[places], others, row.values, strict=True)
                near.update({(names[word], place, names[at]): n for place, at, n in entries if n})
        return Counter({names[at]: counts.frequency[at] for at in ids}), together, near


def formulaic_snippets(seed, count):
    """Few words, so that runs grow, branch and overlap."""
    rng = random.Random(seed)

    def run(least, most):
        return rng.choices(["ab", "cd", "ef", "gh", "ij", "kl"], [9, 4, 2, 1, 1, 1], k=rng.randint(least, most))

    runs = [[], [], *(run(4, 8) for _ in range(4))]
    return [" ".join(rng.choice(runs) + run(1, 4) + rng.choice(runs)) + "!" for _ in range(count)]


@pytest.mark.parametrize(("window", "bulk"), [(1, False), (1, True), (3, False)])
def test_counts_equal_the_naive_ones(index_of, window, bulk):
    snippets = formulaic_snippets(window + bulk, 400)
    expected = naive_counts(sentences_of(snippets), 8, window)
    assert counts_of(index_of(snippets), window, bulk=bulk) == expected
    assert expected[0].total() < Naive(list(set(snippets))).frequency.total() / 2


@pytest.mark.parametrize("seed", range(3))
def test_any_history_finds_the_same_refrains(seed, monkeypatch):
    monkeypatch.setattr(edges, "_LEAST_SENTENCES", 3)
    monkeypatch.setattr(edges, "_ONE_IN", [12, 20, 10**6][seed])
    rng, pool, index, held = random.Random(seed), formulaic_snippets(seed, 200), Index(lang="en"), {}
    for _ in range(12):
        source, action = rng.choice("abcd"), rng.random()
        texts = [" ".join(rng.sample(pool, 2)) for _ in range(rng.randint(1, 25))]
        if action < 0.3 and source in held and len(held) > 1:
            index.remove(source)
            del held[source]
        else:
            index.ingest_texts(texts, source, replace=action < 0.5)
            held[source] = texts + ([] if action < 0.5 else held.get(source, []))
        sentences = set(map(tuple, sentences_of([text for texts in held.values() for text in texts])))
        least = max(3, sum(len(words) >= 5 for words in sentences) // edges._ONE_IN)
        assert counts_of(index) == naive_counts(sentences, least, 1)
    assert index.check().ok
    index.compact(rebuild=seed == 1)
    assert counts_of(index) == naive_counts(sentences, least, 1)


def with_footer(every):
    return [f"{text} {FOOTER * (at % every == 0)}" for at, text in enumerate(topical_snippets(TOPICS))]


@pytest.mark.parametrize("every", [1, 5])
def test_a_footer_after_a_missing_full_stop_does_not_make_its_words_alike(index_of, monkeypatch, every):
    plain, fused = index_of(topical_snippets(TOPICS), path="plain.duckdb"), index_of(with_footer(every))
    pairs = list(combinations(["animal", "animals", "cartoons", "crew"], 2))
    expected = pytest.approx([row.score for row in plain.similar_pairs(pairs, "similarity")], abs=0.1)
    assert [row.score for row in fused.similar_pairs(pairs, "similarity")] == expected
    monkeypatch.setattr(edges, "_LEAST_SENTENCES", 10**6)
    assert [row.score for row in fused.similar_pairs(pairs, "similarity")] != expected


def test_a_phrase_in_a_refrain_counts_once(index_of):
    snippets = [*with_footer(5), "our crew sails", "our crew our crew"]
    joined = sentences_of([text.replace("our crew", "ourcrew") for text in snippets])
    frequency, together, near = counts_of(index_of(snippets), phrase="our crew")
    expected = naive_counts(joined, 8, 1)
    assert frequency["our crew"] == expected[0]["ourcrew"] < 20
    assert {b: n for (a, b), n in together.items() if a == "our crew"} == {
        b: n for (a, b), n in expected[1].items() if a == "ourcrew"
    }
    assert {(at, b): n for (a, at, b), n in near.items() if a == "our crew"} == {
        (at, b.replace("ourcrew", "our")): n for (a, at, b), n in expected[2].items() if a == "ourcrew"
    }


def test_what_varies_beside_a_refrain_keeps_its_contexts(index_of):
    drinks = [f"drink{k}" for k in range(10)]
    near = counts_of(index_of([f"she poured a cup of {drink}" for drink in drinks]))[2]
    assert [near[drink, -1, "of"] for drink in drinks] == [1] * 10
    assert near["cup", 1, "of"] == 1


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        ("UPDATE _edges SET edge = xor(edge, 1)", "the edges of segment"),
        ("DELETE FROM _refrains WHERE id % 2 = 0", "the refrains differ"),
        ("INSERT INTO _refrains FROM _refrains LIMIT 1", "the refrains differ"),
        ("UPDATE _refrains SET words = words[2:]", "the refrains differ"),
    ],
)
def test_check_finds_damage_and_compact_mends_it(cli, damage, named):
    index = shared_index(with_footer(5))
    with duckdb.connect(str(index.path)) as client:
        client.execute(damage)
    assert named in cli("check").out
    index.compact()
    assert index.check().ok
