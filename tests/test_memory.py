"""With little room, each command works in many blocks and gives the same rows. What cannot fit is refused."""

import random
from pathlib import Path

import pytest
from naive import TOPICS, topical_snippets
from prebuilt import built_once

from morphindex import Index, MorphindexError
from morphindex.runtime.budget import Budget
from morphindex.runtime.shelf import Shelf
from morphindex.store.connection import Store

WORDS = sorted({word for snippet in topical_snippets(TOPICS) for word in snippet.split()})


@pytest.fixture
def index():
    def build(index):
        rng, sentences = random.Random(0), topical_snippets(TOPICS)
        texts = ["! ".join(rng.sample(sentences, 3)) for _ in range(400)]  # so that some sentences are copies
        records = [{"text": text, "part": at % 3} for at, text in enumerate(texts)]
        index.ingest_texts(records[:300], "first")
        index.ingest_texts(records[300:], "second")

    return built_once("memory", build)


def stored(view, method, *arguments, **options):
    def call(index):
        getattr(index, method)(*arguments, **options)
        return index.sql(f"FROM {view} ORDER BY ALL")

    return call


def sweep(index):
    rows = (f"{a}\t{b}\t{at}\n" for at, (a, b) in enumerate(zip(WORDS[:8], WORDS[9:], strict=False)))
    Path("gold.tsv").write_text("".join(rows))
    return index.sweep("gold.tsv", step=50, n=5)


CALLS = {
    "pairs": lambda index: index.similar_pairs([(a, b) for a in WORDS[:30:6] for b in WORDS[::9]], n=4),
    "pairs in a part": lambda index: index.similar("tea", "boat", stemmer="snowball", window=2, where="part>0"),
    "neighbours": lambda index: [index.neighbours("tea", by, n=8) for by in ("context", "similarity")],
    "distortion": lambda index: index.distortion(min_count=1, n=5),
    "sweep": sweep,
    "another stemmer": lambda index: index.similar("tea", "boat", "dice,context", stemmer="porter"),
    "dice": stored("neighbourhoods", "materialize_neighbourhoods", n=5, stemmer="snowball"),
    "context": stored("neighbourhoods", "materialize_neighbourhoods", "context", n=5),
    "similarity": stored("neighbourhoods", "materialize_neighbourhoods", "similarity", n=5),
    "vectors": stored("vectors", "materialize_vectors", 8),
    "words": lambda index: [index.words(size=size, limit=9, min_count=2) for size in (1, 3)],
    "keywords": lambda index: index.keywords("part=1", limit=9),
    "collocates": lambda index: index.collocates("s*", limit=9, exact=True),
    "trend": lambda index: index.trend("*e*", by="part"),
    "concordance": lambda index: [
        index.concordance("s*", other, limit=9, **options)
        for other in (None, "tea")
        for options in ({"sort": "left"}, {"sort": "part", "sample": 40}, {"exact": True})
    ],
}


@pytest.mark.parametrize("name", CALLS)
def test_blocks_give_the_same_rows(index, name, monkeypatch):
    other = Index(index.path.copy("other.duckdb"))
    expected = CALLS[name](index)
    monkeypatch.setattr(Store, "room", 50_000)
    monkeypatch.setattr("morphindex.store.counts.KERNEL_ENTRIES", 0)
    monkeypatch.setattr("morphindex.similarity.short_list._HELD_WEIGHTS", 300)
    monkeypatch.setattr("morphindex.usage.hits._PASSAGE_BYTES", 2000)
    assert CALLS[name](other) == expected and all(expected) and expected


def test_a_segment_is_cut_to_fit_a_lower_limit(index, monkeypatch):
    expected = index.sql("FROM stem_dice ORDER BY ALL")
    monkeypatch.setattr(Budget, "compact_tokens", 2000)
    with pytest.raises(MorphindexError, match="too large to count again"):
        index.check()
    other = Index(index.path.copy("other.duckdb"))
    assert index.compact().segments_after > 3 and index.check().ok
    assert index.sql("FROM stem_dice ORDER BY ALL") == expected
    other.remove("second")
    other.ingest_texts([text for (text,) in index.sql("SELECT text FROM snippets WHERE id > 300")][:20], "third")
    other.remove("first")
    assert other.check().ok and other.stats().snippets == 20


def test_stored_totals_follow_each_change(monkeypatch):
    monkeypatch.setattr("morphindex.store.totals._SPARED_ROWS", 0)
    index, snippets = Index(lang="en"), list(dict.fromkeys(topical_snippets(TOPICS)))
    counted, kinds = "SELECT word, count(*), count(DISTINCT sentence_id) FROM tokens GROUP BY 1 ORDER BY 1", set()
    for part in range(6):
        index.ingest_texts(snippets[part::6], str(part)) if part < 5 else index.remove("1")
        assert list(index.sql("FROM words ORDER BY 1")) == list(index.sql(counted))
        kinds.add(bool(index.sql("FROM _word_totals")))
    assert kinds == {False, True} and index.check().ok


def test_absurd_requests_are_refused(index, cli, monkeypatch):
    monkeypatch.setattr("morphindex.similarity.neighbours.MAX_NEIGHBOURS", 1000)
    assert "Lower -n or --max-words" in cli("materialize", "neighbourhoods", "-n", 1_000_000).err
    assert index.materialize_neighbourhoods(n=1_000_000, max_words=20).words <= 20
    monkeypatch.setattr(Store, "room", 50_000)
    assert "raise --memory-limit" in cli("words", "--size", 2, "--format", "csv").err
    assert "Lower --limit or --width" in cli("concordance", "*", "--limit", 1000).err


def test_a_refusal_names_a_limit_that_will_do():
    with pytest.raises(MorphindexError, match=r"3,000,000 distinct words.*--memory-limit (\d+MB)") as refusal:
        Budget.of("1GB").room(3_000_000, 300)
    assert Budget.of(str(refusal.value).split()[-1].rstrip(".")).room(3_000_000, 300) > 0


def test_a_shelf_spills_without_a_trace():
    shelf = Shelf(10, Path.cwd())
    kept, spilled = shelf.put(first := [1], 10), [shelf.put([at], 1) for at in range(3)]
    assert kept() is first and [back() for back in spilled[::-1]] == [[2], [1], [0]] and not list(Path().iterdir())
    with pytest.raises(MorphindexError, match="Cannot spill to absent"):
        Shelf(0, Path("absent")).put([], 1)
