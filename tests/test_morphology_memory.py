"""The morphology, the audit and the exports under a memory limit. Patched sizes make a tiny corpus outgrow it."""

import re
from pathlib import Path

import pytest
from test_audit import animals, paradigms

from morphindex import MorphindexError

LOW = {"memory_limit": "1GB"}
RARE = ["Mice saw geese, and animations.", "Then anim ran."]


@pytest.fixture
def index(index_of, monkeypatch):
    """1GB has room for 60 words, and blocks of 50."""
    for name, value in ("_FEWEST_WORDS", 20), ("_STEP", 20), ("_CUT_BYTES", 5_000_000), ("_TOKENS_A_WORD", 1000):
        monkeypatch.setattr(f"morphindex.morphology.sizing.{name}", value)
    monkeypatch.setattr("morphindex.morphology.scope._LIMIT_A_WORD", 20_000_000)
    return index_of(animals() + paradigms("{}", "{}s", count=8)[1] + RARE)


def sampled(table):
    return [note for note in table.notes if "rests on the 60 most frequent words" in note]


def classes(stems):
    return {frozenset(own.word for own in stems if own.stem == row.stem) for row in stems}


def test_a_sample_serves_until_a_call_has_more_memory(index):
    def rows():
        return index.sql("SELECT word, lemma, family, parts FROM morphology ORDER BY word").rows

    low = index.analyse("mice", "animals", **LOW)
    assert [row.lemma for row in low] == ["mouse", "animal"] and sampled(low)
    assert sampled(index.analyse("mice", memory_limit="800MB"))
    from_sample = rows()
    assert len(from_sample) == len(index.sql("FROM words")) > 110
    assert not index.analyse("mice").notes
    assert rows() == from_sample
    assert not index.analyse("mice", **LOW).notes


def test_a_repair_from_a_sample_stems_every_word(index):
    low = index.stems("repaired", **LOW)
    assert len(sampled(low)) == 2
    audit = index.audit("animations", **LOW)
    assert sampled(audit) and {"animations", "animation"} <= {row.word for row in audit}
    whole = index.stems("repaired")
    assert not whole.notes and classes(whole) == classes(low)


def test_too_little_memory_is_refused_with_a_limit_that_will_do(index, monkeypatch):
    monkeypatch.setattr("morphindex.morphology.sizing._FEWEST_WORDS", 100)
    with pytest.raises(MorphindexError, match="needs more memory") as refusal:
        index.analyse("mice", **LOW)
    assert index.analyse("mice", memory_limit=re.findall(r"\d+MB", str(refusal.value))[0])[0].lemma == "mouse"


def test_an_export_and_a_diff_keep_the_most_frequent_words(index, monkeypatch):
    monkeypatch.setattr("morphindex.search.members._MEMBER_BYTES", 100_000_000)
    exported = index.export("solr", "rules.txt", stemmer="snowball", **LOW)
    assert Path("rules.txt").read_text().split()[::2] == ["a", "and", "of"]
    for notes in exported.notes, index.diff("none", "snowball", **LOW).notes:
        assert any("the 3 most frequent" in note for note in notes)
