"""`--where` gives what an index of only those snippets would."""

import random
import re
import tempfile
from pathlib import Path

import naive_usage as naive
import pytest
from pytest import approx

from morphindex import Index, MorphindexError

PARTS = [
    (["year>=2000", "year<2003"], lambda record: 2000 <= record["year"] < 2003),
    (["genre!=a", "source=first"], lambda record: record.get("genre", "a") != "a" and record["first"]),
]


def settled(result):
    """Without snippet ids, and with room for the order of summation."""
    rows = [{key: own for key, own in row.items() if key != "snippet_id"} for row in result.to_dicts()]
    return [{key: approx(own, abs=1e-6) if isinstance(own, float) else own for key, own in row.items()} for row in rows]


@pytest.fixture(scope="module", params=range(len(PARTS)))
def indexes(request, tmp_path_factory):
    folder, (where, keeps) = tmp_path_factory.mktemp("parts"), PARTS[request.param]
    records = [record | {"first": at < 130} for at, record in enumerate(naive.random_records(request.param, 170))]
    records += [{"text": "café onlyhere walkers", "year": 1, "first": False}]
    records += [{"text": "the cafè of walker", "year": 2001, "genre": "b", "first": True}]
    whole, alone = Index(folder / "whole.duckdb", lang="en"), Index(folder / "alone.duckdb", lang="en")
    for source in "first", "second":
        own = [record for record in records if record["first"] == (source == "first")]
        whole.ingest_texts(own, source)
    for source in "first", "second":
        if own := [record for record in records if record["first"] == (source == "first") and keeps(record)]:
            alone.ingest_texts(own, source)
    whole.materialize_neighbourhoods("similarity")
    whole.materialize_vectors(5)
    whole.distortion(n=2)
    words = [word for word, _ in naive.frequencies(records).most_common(14)]
    rng = random.Random(0)
    (folder / "gold.tsv").write_text("".join(f"{a}\t{b}\t{rng.random()}\n" for a in words[:4] for b in words[4:]))
    return whole, alone, where, words, folder


def test_every_query_of_the_counts(indexes):
    whole, alone, where, words, folder = indexes
    pairs = [(a, b) for a in words[:5] for b in [*words[5:], "onlyhere", "walkers", "cafe", "read more"]]
    calls = [
        lambda index, **own: index.similar_pairs(pairs, **own),
        lambda index, **own: index.similar_pairs(pairs, stemmer="porter", window=2, **own),
        lambda index, **own: index.similar_pairs(pairs, rules=50, **own),
        lambda index, **own: index.neighbours(words[0], **own),
        lambda index, **own: index.neighbours("cafe", "dice", vocabulary=["the", "onlyhere"], **own),
        lambda index, **own: index.explain(*words[:2], limit=999, **own),
        lambda index, **own: index.stems(**own),
        lambda index, **own: index.evaluate(folder / "gold.tsv", measure="similarity,dice", **own),
        lambda index, **own: index.sweep(folder / "gold.tsv", step=50, **own),
        lambda index, **own: index.words(**own),
        lambda index, **own: index.words(size=2, stemmer="snowball", **own),
        lambda index, **own: index.concordance("cafe|walkers", stemmer="snowball", show="year", **own),
        lambda index, **own: index.concordance("*", sample=9, sort="left", **own),
        lambda index, **own: index.collocates(words[0], **own),
        lambda index, **own: index.trend(*words[:2], by="genre", **own),
        lambda index, **own: index.stats("year", **own),
        lambda index, **own: index.distortion(**own),
    ]
    stored = whole.stats().stored, whole.sql("FROM distortion")
    for number, call in enumerate(calls):
        found, expected = settled(call(whole, where=where)), settled(call(alone))
        assert len(found) == len(expected) > 0 and all(row in expected for row in found), number
        assert number == 5 or found == expected, number  # contexts of equal weight have no order
    assert (whole.stats().stored, whole.sql("FROM distortion")) == stored
    for call in whole.concordance, whole.neighbours, whole.collocates:
        with pytest.raises(MorphindexError, match="'onlyhere' is not in the part with"):
            call("onlyhere", where=where)


def test_every_command_that_learns_or_reads_tables(indexes, monkeypatch):
    whole, alone, where, words, folder = indexes
    Path("scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(Path("scratch").resolve()))
    for name in "whole", "alone":
        (folder / f"{name}.overrides.txt").write_text(f"together {words[0]} {words[1]}\n")
    whole, before = Index(whole.path), whole.path.read_bytes()
    for call in [
        lambda index, **own: index.analyse(words, **own),
        lambda index, **own: index.words(stemmer="learned", **own),
        lambda index, **own: index.affixes(**own),
        lambda index, **own: index.audit(words[0], **own),
        lambda index, **own: index.diff("snowball", "none", **own),
        lambda index, **own: index.sql("FROM dice ORDER BY ALL", **own),
        lambda index, **own: index.sql("FROM stem_context_overlap WHERE stemmer = 'snowball' ORDER BY ALL", **own),
    ]:
        assert settled(call(whole, where=where)) == settled(call(alone))
    sizes = [own[2:7] + own[-1:] for own in (whole.stats(where=where), alone.stats())]
    assert sizes[0] == sizes[1]
    whole.export("tsv", "part.tsv", where=where), alone.export("tsv", "alone.tsv")
    assert Path("part.tsv").read_text() == Path("alone.tsv").read_text()
    assert "whole.duckdb, where " in Path(whole.report("part.html", where=where).path).read_text()
    assert whole.path.read_bytes() == before and len(list(Path("scratch").iterdir())) == 1
    del whole
    assert not list(Path("scratch").iterdir())


def test_neighbours_in_two_parts_stand_side_by_side(indexes):
    whole, _, where, (word, *_), _ = indexes
    rows = whole.neighbours(word, "dice", where=where, against="genre=a")
    for side, part in (slice(1, 4), where), (slice(4, 7), "genre=a"):
        alone = [(row.word, row.score, row.frequency) for row in whole.neighbours(word, "dice", where=part)]
        assert [row[side] for row in rows] == alone + [(None,) * 3] * (len(rows) - len(alone))


def test_a_kept_subcorpus_follows_the_index_and_spares_all_sources(index_of):
    Path("old.txt").write_text("an old text\n")
    index = index_of([{"text": "one", "year": 1}])
    assert index.stats(where="year=1").tokens == 1
    index.ingest_texts([{"text": "two more", "year": 1}])
    index.ingest("old.txt")
    assert index.stats(where="year=1").tokens == 3
    with pytest.raises(MorphindexError, match="a source of the corpus"):
        index.export("tsv", "old.txt", stemmer="snowball", where="year=1")


@pytest.fixture(scope="module")
def described(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fields")
    (folder / "news").mkdir()
    (folder / "news" / "a.csv").write_text("text,year,month,verse,when\na,1990,03,1.1,3/1/1990\nb,n/a,11,1.10,\n")
    index = Index(folder / "a.duckdb", lang="en")
    index.ingest(folder / "news")
    records = [
        {"text": "c", "year": 995, "day": "2020-01-31T10:00", "author": {"name": "Zoë O'Neil"}, "tags": ["x", "y"]},
        {"text": "d", "year": 2001.5, "day": "2021-02-01", "a.b/c~": "<=", "draft": True, "tags": ["y"], "nil": None},
        {"text": "d", "year": 1800, "source": "Times"},
    ]
    index.ingest_texts(records, "notes")
    return index


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("year=1990", "a"),
        (" Year == 1990.0 ", "a"),
        ("year>1000", "ad"),
        ("year<=995", "c"),
        ("year!=1990", "bcd"),
        (["year>1900", "draft=true"], "d"),
        ("month=3", "a"),
        ("month>=4", "b"),
        ("verse=1.1", "a"),
        ("day=2020", "c"),
        ("day<=2020-01-31", "c"),
        ("day>2020", "d"),
        ('author.name="zoe o\'neil"', "c"),
        ("author.name>Z", "c"),
        ({"a.b/c~": "<=", "draft": True}, "d"),
        ("tags=y", "cd"),
        ("tags!=x", "d"),
        ("source=notes", "cd"),
        ("source!=notes", "ab"),
        ("source=a.csv", "ab"),
        ("source=Times", "d"),
    ],
)
def test_values_are_compared_as_people_mean_them(described, where, words):
    assert "".join(row.word for row in described.words(where=where)) == words


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("yaer=1990", "no field 'yaer'. Did you mean year?"),
        ("author=x", "author.name"),
        ("year", "Give FIELD=VALUE"),
        ("year=>3", "Give FIELD=VALUE"),
        ("nil=1", "empty in every record"),
        ("tags=z", "No snippet has tags=z. The values of tags: x, y."),
        ("tags!=z", "Its values: x, y."),
        (["year<1900", "draft=true"], "No snippet has"),  # each holds of another record of one snippet
        ("when>1990", "Write dates as"),
        ("x' OR 1=1 --\0\ud800=1", "no field"),
    ],
)
def test_a_mistake_is_named(described, where, message):
    with pytest.raises(MorphindexError, match=re.escape(message)):
        described.words(where=where)


def test_stats_lists_the_fields_and_their_values(described, cli):
    fields = {own["name"]: own for own in cli("stats", "--db", described.path, "--format", "json").rows[0]["fields"]}
    assert list(fields) == "a.b/c~ author.name day draft month source tags verse when year".split()
    assert fields["tags"] == {"name": "tags", "records": 2, "distinct": 2, "values": ["x", "y"]}
    assert fields["year"]["values"] == ["995", "1800", "1990", "2001.5", "n/a"]
    assert list(described.stats("tags")) == [("x", 1, 1), ("y", 2, 2)]
    assert [row.year for row in described.concordance("d", show="year")] == [("1800", "2001.5")]
    assert [row.year for row in described.concordance("d", show="year", where="draft=true")] == ["2001.5"]
