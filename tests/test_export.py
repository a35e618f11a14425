"""What `export` writes. tests/test_engines.py loads it into the engines."""

import random
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import pytest
from processes import gensim

from morphindex.errors import InputError, OptionError
from morphindex.search.export import Member, overrides
from morphindex.stemmers.base import word_by_word


def pairs(path):
    return dict(line.split("\t") for line in Path(path).read_text(encoding="utf-8").splitlines())


@pytest.mark.parametrize("seed", range(20))
def test_labels_keep_the_classes_and_lead_unseen_words_to_their_own(seed):
    chance, fallback = random.Random(seed), word_by_word("cut", "1", lambda word: word[:2])
    words = sorted({"".join(chance.choices("abc", k=chance.randint(1, 4))) for _ in range(40)})
    members = [Member(word, chance.choice(words[:15]), chance.randint(1, 9)) for word in words]
    classes = overrides(members, lambda word: [word], fallback).classes
    label = {token: label for label, tokens in classes.items() for token in tokens}
    assert sorted(label) == words
    assert all((label[a.word] == label[b.word]) == (a.stem == b.stem) for a, b in combinations(members, 2))
    for reached in (label for label in classes if label.isalpha()):
        head = min((member for member in members if member.word[:2] == reached), key=lambda m: (-m.frequency, m.word))
        assert label[head.word] == reached


def test_the_repaired_stemmer_is_the_default_and_follows_the_overrides(index_of):
    index = index_of(["An animal and the animals watch the animation.", "They run and walk, and we walked."])
    Path("morphindex.overrides.txt").write_text("apart animal animation\ntogether animal animals\ntogether ran run\n")
    done = index.export("solr", "stems.txt")
    label = pairs("stems.txt")
    assert label["animal"] == label["animals"] != label["animation"]
    assert label["ran"] == label["run"] and label["walked"] == label["walk"] == "walk"
    assert done.entries == len(label) and 'dictionary="stems.txt"' in done.configuration


@pytest.mark.parametrize("rules", [0, 50, 100])
def test_a_share_of_the_rules(index_of, rules):
    texts = [f"the {noun} {verb} here" for noun in ("cat", "cats") for verb in ("sleep", "sleeps")]
    index = index_of([*texts, "a walk up hills", "we walked down"] * 5, keep_duplicates=True)
    index.export("tsv", "stems.tsv", rules=rules)
    stem = pairs("stems.tsv")
    assert (stem["cats"], stem["walked"]) == ("cat" if rules else "cats", "walk" if rules == 100 else "walked")


def test_a_table_reads_back_as_the_same_stemmer(worked):
    done = worked.export("tsv", "stems.tsv", stemmer="snowball")
    assert done.configuration == "--stemmer table:stems.tsv"
    assert list(worked.stems(stemmer="table:stems.tsv")) == list(worked.stems(stemmer="snowball"))


def test_a_stem_cannot_break_a_table_or_run_in_a_spreadsheet(index_of):
    odd = {"a": "=1+1", "b": "x\ty"}
    done = index_of(["a b c"]).export("tsv", "stems.tsv", stemmer=word_by_word("odd", "1", odd.get))
    assert (pairs("stems.tsv"), done.skipped) == ({"c": "c"}, 2)


def test_the_file_depends_on_the_corpus_alone(index_of):
    texts = ["cats walk", "a cat walked 1,000 miles", "don't walk"]
    index_of(texts, path="a.duckdb").export("elasticsearch", "a.txt")
    other = index_of(texts[::-1], path="b.duckdb")
    other.ingest_texts(["ghosts walking"], "gone")
    other.remove("gone")
    done = other.export("opensearch", "b.txt")
    expected = b"a => a\ncat, cats => cat\nmiles => mile\nwalk, walked => walk\n"
    assert Path("a.txt").read_bytes() == Path("b.txt").read_bytes() == expected
    assert done.skipped == 2 and "1,000" in done.notes[1]


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.bin.gz", "v.txt.bz2"])
def test_gensim_loads_the_vectors(index_of, name):
    chance, words = random.Random(0), [*(f"w{at}" for at in range(30)), "λόγος", "كتاب"]
    index = index_of([" ".join(chance.choices(words[at % 8 :: 8], range(1, 5), k=8)) for at in range(400)])
    index.materialize_vectors()
    done = index.export("word2vec", name)
    loaded = gensim(done.configuration, "{word: vectors[word].tolist() for word in vectors.index_to_key}")
    stored = index.sql("FROM vectors JOIN words USING (word) SELECT word, vector, frequency")
    assert list(loaded) == [word for word, *_ in sorted(stored, key=lambda row: (-row[2], row[0]))]
    assert len(loaded) == len(words) and all(np.allclose(loaded[word], vector, atol=1e-6) for word, vector, _ in stored)
    index.ingest_texts(["more text"], "more")
    with pytest.raises(OptionError, match="stale: the corpus has changed"):
        index.export("word2vec", name)


def test_the_list_to_review_has_the_mutual_nearest_neighbours(index_of):
    chance = random.Random(0)
    words = [*(a + b for a in "bcdfg" for b in ("ak", "ox", "un", "ip")), "baks", "7", "8"]
    topics = [chance.sample(words, 5) for _ in range(12)] + [["bak", "baks", "7", "8"]] * 3
    index = index_of([" ".join(chance.sample(chance.choice(topics), 3)) for _ in range(900)], keep_duplicates=True)
    listed = [word for (word,) in index.sql("SELECT word FROM words WHERE frequency >= 20") if word.isalpha()]
    heads = sorted(set(listed) - {min("bak", "baks", key=dict(index.sql("SELECT word, frequency FROM words")).get)})
    scores = {row[:2]: row.score for row in index.similar_pairs(permutations(heads, 2), "similarity")}
    nearest = {
        word: max((other for other in heads if other != word), key=lambda other: scores[word, other]) for word in heads
    }
    expected = [(a, b) for a, b in nearest.items() if a < b and nearest[b] == a]

    index.export("synonyms", "review.tsv", limit=1)
    assert index.export("synonyms", "review.tsv").entries == len(expected) > 2
    rows = [line.split("\t") for line in Path("review.tsv").read_text().splitlines()[1:]]
    assert sorted(tuple(row[:2]) for row in rows) == expected
    Path("review.tsv").write_text(Path("review.tsv").read_text().replace("?", "yes", 1))
    index.export("synonyms", "synonyms.txt", reviewed="review.tsv")
    assert Path("synonyms.txt").read_text() == ", ".join(rows[0][:2]) + "\n"


def test_words_that_replace_each_other_come_before_a_phrase(index_of):
    texts = ["it is unclear whether", "it is unsure whether", "to buenos aires by ship", "red fox", "old oak tree"]
    index_of(texts * 30, keep_duplicates=True).export(
        "synonyms", "review.tsv", vocabulary=["unclear", "unsure", "buenos", "aires"]
    )
    rows = [line.split("\t")[:2] for line in Path("review.tsv").read_text().splitlines()[1:]]
    assert rows == [["unclear", "unsure"], ["aires", "buenos"]]


@pytest.mark.parametrize(
    "review",
    [
        "word1\tword2\tkeep\ncar\tAutomobile\tyes\nblack\twhite\tno\ntea\tcoffee\t?\n",
        "\ufeffMy list\r\n\r\nKeep;Word 2;Word 1\r\nTRUE;automobile;car\r\n;coffee;tea\r\n",
        'car,"automobile",Y\nautomobile,car,1\n',
    ],
)
def test_a_review_as_people_save_it(worked, review):
    Path("review.csv").write_text(review, encoding="utf-8", newline="")
    worked.export("synonyms", "synonyms.txt", reviewed="review.csv")
    assert Path("synonyms.txt").read_text() == "automobile, car\n"


def test_a_review_in_a_windows_encoding(cli, worked):
    Path("review.csv").write_text("café;coffee;yes\n", encoding="cp1252")
    command = "export", "--to=synonyms", "--reviewed=review.csv", "--out=synonyms.txt"
    assert "--encoding" in cli(*command).err and cli(*command, "--encoding=cp1252").code == 0
    assert Path("synonyms.txt").read_text(encoding="utf-8") == "café, coffee\n"


@pytest.mark.parametrize(
    ("review", "message"),
    [
        ("car\tauto\n", "no pair is marked"),
        ("car\tauto\tyes\ntea\tcoffee\tmaybe\n", "line 2: `keep` is 'maybe'"),
        ("car\tauto\tyes\nauto\tcar\tno\n", "line 2: .* both yes and no"),
    ],
)
def test_an_unclear_review_is_refused(worked, review, message):
    Path("review.tsv").write_text(review)
    with pytest.raises(InputError, match=message):
        worked.export("synonyms", "synonyms.txt", reviewed="review.tsv")
    assert not Path("synonyms.txt").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--to=sphinx --out=x", "Choose from opensearch"),
        ("--to=tsv --out=x --fallback=none", "--fallback has no effect with --to tsv"),
        ("--to=solr --out=x --stemmer=none", "needs a stemmer"),
        ("--to=solr --out=x --rules=101", "percentage"),
        ("--to=postgres --out=x --fallback=estonian", "postgres has no 'estonian'"),
        ("--to=word2vec --out=x", "materialize vectors"),
        ("--to=synonyms --out=x --reviewed=mine.tsv --limit=3", "--limit has no effect with --reviewed"),
        ("--to=synonyms --out=x --limit=0", "--limit is 0"),
        ("--to=synonyms --out=x", "Lower --min-count"),
        ("--to=synonyms --out=mine.tsv", "may hold your review"),
        ("--to=synonyms --out=mine.tsv --reviewed=./mine.tsv", "an input of this command"),
        ("--to=tsv --out=morphindex.overrides.txt", "file of your overrides"),
        ("--to=tsv --out=morphindex.duckdb", "DuckDB database"),
        ("--to=tsv --out=absent/x", "folder that exists"),
        ("--to=tsv --out=-", "Name a file"),
    ],
)
def test_mistakes_get_one_line_and_write_nothing(cli, worked, arguments, message):
    Path("mine.tsv").write_text(review := "word1\tword2\tkeep\ncar\tauto\tyes\n")
    done = cli("export", *arguments.split())
    assert done.code == 1 and message in done.err and done.err.count("\n") == 1
    assert sorted(path.name for path in Path().glob("[!.]*")) == ["mine.tsv", "morphindex.duckdb"]
    assert Path("mine.tsv").read_text() == review
