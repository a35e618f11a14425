"""Sampling a local collection, against a plain restatement of the sample."""

import gzip
import json
import random
from hashlib import sha256
from pathlib import Path

import pytest

from morphindex import Index
from morphindex.errors import InputError
from morphindex.harvest import gathering as verb
from morphindex.harvest import sampling as files
from morphindex.harvest import sampling as reservoir
from morphindex.runtime.budget import Budget

VOCABULARY = [f"w{n}" for n in range(40)]
SAMPLE = "SELECT word, list(text ORDER BY rank) FROM harvest_hits JOIN snippets ON id = snippet_id GROUP BY word"


def collection(seed, size=300):
    chance = random.Random(seed)
    weights = [1 / rank**1.5 for rank in range(1, len(VOCABULARY) + 1)]
    lines = [" ".join(chance.choices(VOCABULARY, weights, k=chance.randint(1, 6))) for _ in range(size)]
    Path("all.txt").write_text("\n".join(lines))
    return lines


def naive_sample(lines, words, limit):
    ordered = sorted(
        set(lines), key=lambda line: int.from_bytes(sha256(line.encode()).digest()[:8], "little", signed=True)
    )
    return {word: held[:limit] for word in words if (held := [line for line in ordered if word in line.split()])}


class SmallBatches(Budget):
    batch_bytes = 600


@pytest.mark.parametrize("seed, limit", [(0, 1), (1, 7), (2, 1000)])
def test_the_sample_is_exact_however_the_work_is_cut(seed, limit, monkeypatch, index_of):
    monkeypatch.setattr(files, "_BLOCK_BYTES", 900)
    monkeypatch.setattr(files, "_HITS_AT_ONCE", 20)
    monkeypatch.setattr(reservoir, "_FIRST_PRUNING", 10)
    monkeypatch.setattr(verb, "_COMMIT_BUDGET", SmallBatches(800 * 10**6))
    lines, words = collection(seed), [*VOCABULARY[::3], "absent"]
    index, expected = Index(lang="en"), naive_sample(lines, words, limit)
    assert index.harvest(words, "files", url="all.txt", limit=limit).done == len(words)
    assert dict(index.sql(SAMPLE)) == expected
    links = "SELECT source, text FROM snippet_sources JOIN snippets ON id = snippet_id"
    assert sorted(index.sql(links)) == sorted((f"files/{w}", text) for w, texts in expected.items() for text in texts)
    at_once = index_of({text for texts in expected.values() for text in texts}, path="once.duckdb")
    assert sorted(index.sql("FROM cooccurrences")) == sorted(at_once.sql("FROM cooccurrences"))
    for url, text in index.sql("SELECT url, text FROM harvest_hits JOIN snippets ON id = snippet_id"):
        assert url == f"{Path('all.txt').resolve().as_uri()}#{lines.index(text) + 1}"


def test_a_higher_limit_adds_to_the_sample():
    lines, index = collection(3), Index(lang="en")
    index.harvest(VOCABULARY, "files", url="all.txt", limit=3)
    again = index.harvest(VOCABULARY, "files", url="all.txt", limit=9)
    assert again.already_done == sum(len(naive_sample(lines, [word], 3).get(word, [])) < 3 for word in VOCABULARY)
    assert dict(index.sql(SAMPLE)) == naive_sample(lines, VOCABULARY, 9) and again.snippets_removed == 0
    assert index.harvest(VOCABULARY, "files", url="all.txt", limit=5).done == 0 and index.check().ok


def test_records_keep_their_fields_and_count_once_beside_an_ingest(cli):
    records = [{"body": "An OWL hunts. Bread rises.", "title": "Owls", "url": "urn:1"}, {"body": "Owls only", "n": 2}]
    Path("dump").mkdir()
    Path("dump/a.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    Path("b.csv").write_text("n;body\n3;owl cre\u0300me\n4;owl crème\n", encoding="utf-8")
    Path("words.txt").write_text("Owl\ne-mail\n")
    done = cli("harvest", "words.txt", "--from=files", "--path=dump", "--url=b.csv", "--column=body", "--lang=en")
    assert done.code == 0 and "'e-mail'" in done.err
    index = Index()
    found = "SELECT title, metadata::VARCHAR FROM harvest_hits ORDER BY ALL"
    assert list(index.sql(found)) == [
        ("Owls", '{"title":"Owls","url":"urn:1"}'),
        *(("b.csv", f'{{"n":"{n}"}}') for n in "34"),
    ]
    assert (index.stats().snippets, index.ingest("dump", column="body").snippets_added) == (2, 1)


def test_sentences_in_place_of_records():
    lines = ['"An owl hunts." Bread rises. (Dr. Owl left.) ', "***", "Nothing. Ça va, owl?", "owl…bread…owl again"]
    Path("all.txt").write_text("\n".join(lines), encoding="utf-8")
    index = Index(lang="en")
    index.harvest(["owl"], "files", url="all.txt", sentences=True)
    expected = {'"An owl hunts."', "(Dr. Owl left.)", "Ça va, owl?", "owl…", "owl again"}
    assert set(dict(index.sql(SAMPLE))["owl"]) == expected


@pytest.mark.parametrize("sentences", [False, True])
@pytest.mark.parametrize("text", ["", "***\n", "no such word\n"])
def test_a_collection_without_the_word(text, sentences):
    Path("all.txt").write_text(text)
    summary = Index(lang="en").harvest(["owl"], "files", url="all.txt", sentences=sentences)
    assert (summary.done, summary.hits) == (1, 0)


@pytest.mark.parametrize("line", [b"owl \xff", b"owl " + b"x" * 10_001], ids=["bytes", "long word"])
def test_a_broken_collection_marks_nothing_done(line):
    Path("all.txt").write_bytes(b"an owl\n" + line)
    with pytest.raises(InputError, match=r"all\.txt, line 2"):
        Index(lang="en").harvest(["owl"], "files", url="all.txt")
    assert not Index().path.exists()
