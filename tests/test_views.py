"""Every view equals a naive count, however the corpus arrived."""

import math
import random
from collections import Counter
from itertools import permutations
from pathlib import Path

import duckdb
import pytest
from naive import Naive, random_snippets, sentences_of, snowball
from prebuilt import shared_index
from processes import in_older_python

from morphindex import Index
from morphindex.runtime.budget import Budget


def assert_views(path, snippets):
    forms, stems = Naive(snippets), Naive(snippets, snowball, snowball)
    with duckdb.connect(str(path), read_only=True) as client:

        def table(query, keys):
            rows = client.sql(query).fetchall()
            found = {row[:keys]: pytest.approx(row[keys:]) for row in rows}
            assert len(found) == len(rows)
            return found

        def overlaps(naive):
            pairs = [pair for pair in permutations(naive.words, 2) if naive.shared(*pair)]
            return {pair: (naive.shared(*pair), naive.context(*pair)) for pair in pairs}

        def dice(naive):
            return {pair: (naive.dice(*pair), 14 + math.log2(naive.dice(*pair))) for pair in naive.together}

        assert Counter(text for (text,) in client.sql("SELECT text FROM snippets").fetchall()) == Counter(snippets)
        tokens = client.sql("SELECT list(word ORDER BY position) FROM tokens GROUP BY sentence_id").fetchall()
        assert sorted(words for (words,) in tokens) == sorted(sentences_of(snippets))
        assert table("FROM words", 1) == {(w,): (forms.frequency[w], forms.sentences[w]) for w in forms.words}
        assert table("SELECT word, stem FROM stems", 1) == {(word,): (snowball(word),) for word in forms.words}
        assert table("FROM cooccurrences", 2) == {pair: (count,) for pair, count in forms.together.items()}
        assert table("FROM contexts", 2) == {
            (w, c): (n,) for w, near in forms.contexts.items() for c, n in near.items()
        }
        posted, listed = (
            client.sql(f"SELECT snippet_id, sentence_id, position, word FROM {view}") for view in ("postings", "tokens")
        )
        assert sorted(posted.fetchall()) == sorted(listed.fetchall())
        for view, window in ("contexts_by_place", 2), ("contexts_by_place_within(4)", 4):
            assert table(f"FROM {view}", 3) == {key: (n,) for key, n in Naive(snippets, window=window).by_place.items()}
        assert table("SELECT word1, word2, dice, log_dice FROM dice", 2) == dice(forms)
        assert table("FROM context_overlap", 2) == overlaps(forms)
        assert table("FROM context_overlap_within(3)", 2) == overlaps(Naive(snippets, window=3))
        assert table("SELECT stem1, stem2, dice, log_dice FROM stem_dice", 2) == dice(stems)
        assert table("SELECT * EXCLUDE (stemmer) FROM stem_context_overlap", 2) == overlaps(stems)


@pytest.mark.parametrize("seed", range(2))
def test_any_history_gives_the_views_of_a_rebuild(seed, monkeypatch):
    if seed % 2:  # as on a large corpus
        for module in "ingestion", "updates":
            monkeypatch.setattr(f"morphindex.store.{module}.BRIEF_TOKENS", 0)
        monkeypatch.setattr("morphindex.store.segments._LIST_LENGTH", 3)
        monkeypatch.setattr(Budget, "batch_bytes", 900)
    rng, pool, index, held = random.Random(seed), random_snippets(seed, 60), Index(lang="en"), {}
    for _ in range(14):
        source, texts, action = rng.choice("abcd"), rng.choices(pool, k=rng.randint(1, 12)), rng.random()
        if action < 0.2 and source in held:
            index.remove(source)
            del held[source]
        elif action < 0.35:
            index.ingest_texts(texts, source, replace=True)
            held[source] = set(texts)
        else:
            index.ingest_texts(texts, source)
            held.setdefault(source, set()).update(texts)
    snippets = list(set().union(*held.values()))
    assert_views(index.path, snippets)
    origins = index.sql("SELECT source, text FROM snippet_sources JOIN snippets ON id = snippet_id")
    assert sorted(origins) == sorted((source, text) for source, texts in held.items() for text in texts)
    assert index.check().ok
    monkeypatch.setattr(Budget, "batch_bytes", 10**6)
    assert index.compact(rebuild=seed % 2 == 1).segments_after == 1
    assert_views(index.path, snippets)
    assert index.check().ok


def test_a_stemmer_catches_up_and_follows_changes_that_bring_no_new_word(index_of):
    def first(word):
        return word[0]

    snippets = random_snippets(3, 60)
    index = index_of(snippets[:10])
    for source, part in enumerate([snippets[10:12], snippets[12:40], snippets[40:]]):
        index.stems(first)
        index.ingest_texts([*part, f"new{source}!"], str(source))
    index.stems(first)
    index.ingest_texts(["new0 new2 new0!"], "known words")
    index.remove("1")
    naive = Naive([*snippets[:12], *snippets[40:], "new0! new2! new0 new2 new0!"], first, first)
    found = index.sql("SELECT stem1, stem2, dice FROM stem_dice WHERE stemmer <> 'snowball'")
    assert {row[:2]: row[2] for row in found} == {pair: naive.dice(*pair) for pair in naive.together}
    found = index.sql("SELECT stem1, stem2, cosine FROM stem_context_overlap WHERE stemmer <> 'snowball'")
    pairs = [pair for pair in permutations(naive.words, 2) if naive.shared(*pair)]
    assert {row[:2]: row[2] for row in found} == pytest.approx({pair: naive.context(*pair) for pair in pairs})
    assert index.check().ok


def test_the_oldest_duckdb_that_the_docs_name_reads_every_view(index_of):
    index = index_of(random_snippets(0))
    index.ingest_texts(random_snippets(1), "more")
    index.distortion(min_count=1), index.materialize_neighbourhoods(), index.materialize_vectors(4)
    index.analyse("cat")
    views = [name for (name,) in index.sql("SELECT view_name FROM duckdb_views() WHERE comment IS NOT NULL")]
    queries = [
        f"SELECT COLUMNS(*)::VARCHAR FROM {view} ORDER BY ALL"
        for view in (*views, "context_overlap_within(3)", "contexts_by_place_within(3)")
    ]
    client = f"import duckdb\nclient = duckdb.connect({str(index.path)!r}, read_only=True)"
    version, found = in_older_python(client, f"(duckdb.__version__, [client.sql(q).fetchall() for q in {queries}])")
    assert (
        f"of version {version.removesuffix('.0')} or later" in (Path(__file__).parents[1] / "docs/sql.md").read_text()
    )
    assert len(views) >= 20 and found == [list(map(list, index.sql(query))) for query in queries]


def test_small_commits_are_merged():
    index, snippets = Index(lang="en"), random_snippets(1, 30)
    for snippet in snippets:
        index.ingest_texts([snippet], "one")
    assert index.stats().segments < 10
    assert_views(index.path, snippets)


def test_removing_everything_leaves_an_empty_sound_index(worked):
    assert worked.remove("texts").snippets_removed == 6
    assert_views(worked.path, [])
    assert worked.check().ok
    worked.compact()
    worked.ingest_texts(["cat dog!"], "again")
    assert_views(worked.path, ["cat dog!"])


def test_keep_duplicates_counts_repeats_within_a_source_once(index_of):
    texts = ["cat dog!", "cat dog!", "milk!"]
    index = index_of(texts, keep_duplicates=True)
    assert index.ingest_texts(texts, "texts").snippets_added == 0
    assert index.ingest_texts([*texts, "cat dog!"], "texts").snippets_added == 1
    assert_views(index.path, [*texts, "cat dog!"])


def test_every_public_view_and_column_has_a_comment(worked):
    bare = worked.sql(
        "SELECT table_name, column_name FROM duckdb_columns() WHERE database_name = current_database() "
        "AND NOT internal AND table_name NOT LIKE '\\_%' ESCAPE '\\' AND comment IS NULL "
        "UNION ALL SELECT view_name, NULL FROM duckdb_views() "
        "WHERE NOT internal AND view_name NOT LIKE '\\_%' ESCAPE '\\' AND comment IS NULL"
    )
    assert list(bare) == []


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        ("UPDATE _counts SET counts = counts.list_transform(lambda n: n + 1) WHERE word_id = 0", "pairs of segment"),
        ("DELETE FROM _postings WHERE word_id = 9", "postings of segment"),
        ("DELETE FROM _adjacent WHERE stemmer_id = 1", "adjacent words of segment"),
        ("UPDATE _repeats SET n = n + 1", "counts of stems of segment"),
    ],
)
def test_check_finds_damage_and_a_rebuild_mends_it(cli, damage, named):
    index = shared_index(random_snippets(0))
    with duckdb.connect(str(index.path)) as client:
        client.execute(damage)
    damaged = cli("check")
    assert damaged.code == 1
    assert named in damaged.out
    index.compact(rebuild=True)
    assert index.check().ok


def test_compact_keeps_a_users_own_table(worked):
    with duckdb.connect(str(worked.path)) as client:
        client.execute("CREATE TABLE mine AS SELECT 7 AS n")
    worked.compact()
    assert list(worked.sql("FROM mine")) == [(7,)]
