"""Without copies, the postings equal a naive count of each distinct sentence once, however the corpus arrived."""

import random
import subprocess
import sys
from collections import Counter
from unittest import mock

import duckdb
import numpy as np
import pytest
from naive import Naive, random_snippets, sentences_of
from prebuilt import shared_index
from servers.fake import fake_server
from test_formats import unpacked
from test_harvest import harvest, search
from test_views import assert_views

from morphindex import Index
from morphindex.runtime.arrays import Sentences, bounds_of
from morphindex.runtime.budget import Budget
from morphindex.store import segments
from morphindex.store.connection import open_store
from morphindex.store.copies import firsts_in
from morphindex.store.counts import StoredCounts
from morphindex.store.postings import Postings
from morphindex.store.stems import stored_conflation


def repetitive_snippets(seed, count=60):
    """Distinct snippets that share many sentences."""
    rng, pool = (
        random.Random(seed),
        [" ".join(words) + "!" for words in sentences_of(random_snippets(seed, count // 2))],
    )
    return list(dict.fromkeys(" ".join(rng.choices(pool, k=rng.randint(1, 3))) for _ in range(count)))


def listed(text):
    return [tuple(text.tokens[a:b].tolist()) for a, b in zip(text.bounds, text.bounds[1:], strict=False)]


def assert_postings(postings, sentences):
    """`sentences` has the words of each by its id, in order."""
    names = dict(postings.store.rows("words.from_id", first=0))
    ids, forms = np.array(sorted(names), np.int32), stored_conflation(postings.store, None)
    snippets = [" ".join(words) for words in sentences.values()]

    def spelled(text):
        return [tuple(map(names.get, words)) for words in listed(text)]

    def pairs(blocks):
        rows = (row for block in blocks for row in block.items())
        return {(names[a], names[b]): n for a, row in rows for b, n in zip(*row, strict=True)}

    naive = Naive(snippets, window=2)
    assert {names[at]: n for at, n in enumerate(postings.frequency) if n} == naive.frequency
    assert {names[at]: n for at, n in enumerate(postings.sentences) if n} == naive.sentences
    assert spelled(postings.text) == list(sentences.values())
    for some in ids, ids[1::3], ids[-1:]:
        asked = {names[at] for at in some}
        assert postings.holding(some).tolist() == [at for at, words in sentences.items() if asked & set(words)]
        found = pairs(StoredCounts(postings, forms, forms, 1).cooccurrences(some))
        assert found == {pair: n for pair, n in naive.together.items() if pair[0] in asked}
    for window in 1, 2, 3:
        near = Naive(snippets, window=window).contexts
        found = pairs(StoredCounts(postings, forms, forms, window).contexts(ids))
        assert found == {(a, b): n for a in near for b, n in near[a].items()}

    by_place, (owners, places, others, counts) = Counter(), postings.stored_counts(ids, 2)
    assert counts.all()
    for a, place, b, n in zip(*np.repeat([owners, places], others.lengths, 1), others.tokens, counts, strict=True):
        by_place[names[a], place, names[b]] += n
    for share in 0, 10**9:  # in whole segments, and by the postings, which tell the words that a segment has
        found = by_place.copy()
        with mock.patch("morphindex.store.postings._DENSE_SHARE", share):
            for own, text in postings.sentences_of(ids, uncounted=True):
                held, part = {names[at] for at in own}, Naive(list(map(" ".join, spelled(text))), window=2)
                assert not share or (held and held <= set(part.words))
                found.update({key: n for key, n in part.by_place.items() if key[0] in held})
        assert found == naive.by_place


def assert_copies(path):
    """Against the view `tokens`, which `assert_views` holds to the text."""
    query = "SELECT sentence_id, list(word ORDER BY position) FROM tokens GROUP BY 1 ORDER BY 1"
    sentences, firsts = {at: tuple(words) for at, words in Index(path).sql(query)}, {}
    for at, words in sentences.items():
        firsts.setdefault(words, at)
    with open_store(path, 0, Budget.of()) as store:
        both, once = Postings(store), {at: words for words, at in firsts.items()}
        assert_postings(both.distinct, once)
        assert_postings(both, sentences)
        assert listed(Postings(store, copies=False).text) == list(dict.fromkeys(listed(both.text)))


@pytest.mark.parametrize(("seed", "least", "length"), [(0, 1, 2), (1, 3, 3), (2, 8, 32), (3, 2, 1)])
def test_any_history_counts_each_distinct_sentence_once(seed, least, length, monkeypatch):
    monkeypatch.setattr(segments, "LEAST_COUNTED", least)
    monkeypatch.setattr(segments, "_LIST_LENGTH", length)
    if seed % 2:  # as on a large corpus
        for module in "ingestion", "updates":
            monkeypatch.setattr(f"morphindex.store.{module}.BRIEF_TOKENS", 0)
        monkeypatch.setattr(Budget, "batch_bytes", 900)
    rng, pool, index, held = random.Random(seed), repetitive_snippets(seed, 80), Index(lang="en"), {}
    subtracted = 0
    for step in range(12):
        source, texts, action = rng.choice("abcd"), rng.choices(pool, k=rng.randint(1, 20)), rng.random()
        if action < 0.3 and source in held:
            index.remove(source)
            del held[source]
        else:
            index.ingest_texts(texts, source, replace=action < 0.5)
            held[source] = set(texts) | (set() if action < 0.5 else held.get(source, set()))
        if step % 4 == 3:
            assert_copies(index.path)
            subtracted += len(index.sql("FROM _copied_counts"))
    assert subtracted and index.check().ok
    assert_views(index.path, list(set().union(*held.values())))
    monkeypatch.setattr(Budget, "batch_bytes", 10**6)
    assert index.compact(rebuild=seed > 1).segments_after == 1
    assert_copies(index.path)
    assert index.check().ok


def test_a_removal_hands_a_sentence_on_and_counts_only_the_copies_that_change(monkeypatch):
    monkeypatch.setattr(segments, "LEAST_COUNTED", 1)
    monkeypatch.setattr(segments, "FAN_IN", 99)
    index, copied, counted = Index(lang="en"), segments._copied, []
    for source, text in enumerate(["Read on! Tea!", "Milk! Milk!", "read ON! read on!", "Read on!"]):
        index.ingest_texts([text], str(source))
    assert_copies(index.path)
    with monkeypatch.context() as patch:
        patch.setattr(segments, "_copied", lambda first, *rest: counted.append(first) or copied(first, *rest))
        index.remove("0")
    assert counted == [5]
    for source in "213":
        assert_copies(index.path)
        assert index.check().ok
        index.remove(source)
    assert_copies(index.path)


def test_small_commits_are_merged_with_their_copies():
    index, snippets = Index(lang="en"), repetitive_snippets(1, 40)
    for start in range(0, 24, 3):
        index.ingest_texts(snippets[start : start + 3], "one")
    assert 1 < index.stats().segments < 8 and index.sql("FROM _copies")
    assert_copies(index.path)


def test_a_harvest_that_replaces_the_first_of_equal_sentences(monkeypatch):
    monkeypatch.setattr(segments, "LEAST_COUNTED", 1)
    index, texts, flaw = Index(lang="en"), ["owl draft! Read on!"], {"warnings": {"search": {"warnings": "timed out"}}}
    with fake_server(lambda request: search(request, texts, **flaw)) as server:
        harvest(index, server, ["owl"])
        texts, flaw = ["vole here! Read on!", "vole there! Read on!", "owl here! Read on!"], {}
        assert harvest(index, server, ["vole", "owl"]).snippets_removed == 1
    assert_copies(index.path)
    assert index.check().ok


def test_a_migration_finds_the_copies(monkeypatch):
    monkeypatch.setattr(segments, "LEAST_COUNTED", 1)
    unpacked("format-1")
    with duckdb.connect("morphindex.duckdb") as client:
        client.execute(
            "CREATE OR REPLACE TABLE _sentences AS "
            "SELECT id, snippet_id, if(id % 2 = 0, first(words) OVER (ORDER BY id), words) AS words "
            "FROM _sentences ORDER BY id"
        )
    assert Index().sql("FROM _copied_counts")
    assert_copies(Index().path)


def test_kept_duplicates_are_copies(index_of):
    index = index_of(["tea with milk", "milk with tea"] * 9, keep_duplicates=True)
    assert_copies(index.path)
    with open_store(index.path, 0, Budget.of()) as store:
        assert Postings(store, copies=False).frequency.tolist() == [2, 2, 2]


def test_stored_lists_may_come_in_any_order(index_of, monkeypatch):
    monkeypatch.setattr(segments, "_LIST_LENGTH", 2)
    index = index_of(repetitive_snippets(0))
    index.ingest_texts(repetitive_snippets(0, 40), "more")
    with duckdb.connect(str(index.path)) as client:
        for table in "_counts", "_copied_counts", "_copies", "_digests":
            client.execute(f"CREATE OR REPLACE TABLE {table} AS FROM {table} t ORDER BY hash(t)")
    assert_copies(index.path)


@pytest.mark.parametrize("count", [0, 1, 20_000])
def test_the_first_of_each_set_of_equal_sentences_is_found(count):
    rng = random.Random(count)
    sentences = [tuple(rng.choices([0, 1, 2, 256, 2**31 - 1], k=rng.randint(0, 7))) for _ in range(count)]
    tokens = np.array([word for words in sentences for word in words], np.int32)
    text = Sentences(tokens, bounds_of(list(map(len, sentences))))
    assert [sentences[at] for at in sorted(firsts_in(text).places)] == list(dict.fromkeys(sentences))


def test_stored_digests_stay_the_same(index_of):
    def split_mix(state):
        state += 0x9E3779B97F4A7C15
        for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
            state = (state ^ state >> shift) * factor % 2**64
        return state

    ((digest,),) = index_of(["tea milk tea"]).sql("SELECT digest FROM _digests")
    assert digest % 2**64 == sum(split_mix(at << 32 | word) for at, word in enumerate([0, 1, 0])) % 2**64


QUERY = """
import pathlib, sys, numpy
from morphindex.store import connection, counts, postings, stems
with connection.open_store(pathlib.Path(sys.argv[1]), 0, connection.Budget.of()) as store:
    once, forms, ids = postings.Postings(store).distinct, stems.stored_conflation(store, None), numpy.arange(20)
    rows = counts.StoredCounts(once, forms, forms, 2)
    assert list(rows.contexts(ids)) and list(rows.cooccurrences(ids)) and once.holding(ids).any() and once.text
assert "numba" not in sys.modules
"""


def test_a_query_without_copies_loads_no_kernels(index_of):
    subprocess.run([sys.executable, "-c", QUERY, index_of(repetitive_snippets(0)).path], check=True)


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        ("UPDATE _digests SET digest = xor(digest, 1)", "the digests of segment"),
        ("DELETE FROM _copies", "the copies of segment"),
        ("UPDATE _copied_words SET sentences = sentences + 1", "the copied words of segment"),
        ("DELETE FROM _copied_counts WHERE place = 1", "the copied pairs of segment"),
        ("INSERT INTO _copies VALUES (7, [1])", "stray segments"),
    ],
)
def test_check_finds_damage_and_compact_mends_it(cli, damage, named):
    index = shared_index(repetitive_snippets(0))
    with duckdb.connect(str(index.path)) as client:
        client.execute(damage)
    assert named in cli("check").out
    index.compact()
    assert index.check().ok
