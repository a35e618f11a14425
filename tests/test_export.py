"""What `export` writes. tests/test_engines.py loads it into the engines."""

import json
import random
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import pytest
from processes import gensim

from morphindex.errors import InputError, OptionError
from morphindex.search.fallback import Fallback
from morphindex.search.labels import families_in
from morphindex.search.members import Member
from morphindex.search.rulebook import RuleStyle, rulebook, two_columns
from morphindex.stemmers.base import word_by_word


def pairs(path):
    return dict(line.split("\t") for line in Path(path).read_text(encoding="utf-8").splitlines())


CUT = Fallback(word_by_word("cut", "1", lambda word: word[:2]), "cut")


def random_members(seed):
    """Lemmas in families, some of them compounds."""
    chance = random.Random(seed)
    words = sorted({"".join(chance.choices("abcd", k=chance.randint(1, 4))) for _ in range(60)})
    families = {lemma: tuple(chance.sample("uvwxyz", chance.choice([1, 1, 1, 2]))) for lemma in words[:15]}
    lemmas = chance.choices(list(families), k=len(words))
    return [Member(word, chance.randint(1, 9), own, families[own]) for word, own in zip(words, lemmas, strict=True)]


def engine(members, size=None, **style):
    """The rules, and each word's label in an engine that follows them."""
    book = rulebook(members, lambda word: [word], CUT, RuleStyle(**style))
    rules, _ = book.within(size, lambda own: len(two_columns(own)))
    return rules, {word: rules.get(word) or rules.get(f"{word[:2]}-") or word[:2] for word, *_ in members}


@pytest.mark.parametrize("style", [{"every_word": True}, {}, {"by_stem": True}, {"for_prefixes": True}])
@pytest.mark.parametrize("seed", range(10))
def test_rules_give_the_classes_and_none_is_idle(seed, style):
    rules, label = engine(members := random_members(seed), **style)
    for a, b in permutations(members, 2):
        assert (label[a.word].split("/")[0] == label[b.word].split("/")[0]) == (a.lemma == b.lemma)
        assert (set(families_in(label[a.word])) <= set(families_in(label[b.word]))) == ({*a.families} <= {*b.families})
    idle = [word for word in label if rules.get(word) == (rules.get(f"{word[:2]}-") or word[:2])]
    assert sorted(rules) == sorted(label) if "every_word" in style else not idle


@pytest.mark.parametrize("seed", range(10))
def test_neither_a_size_nor_joins_part_what_the_fallback_unites(seed):
    members = random_members(seed)
    classmates = [(a, b) for a, b in combinations(members, 2) if a.word[:2] == b.word[:2]]
    rules, label = engine(members, 200, by_stem=True)
    assert 150 < len(two_columns(rules)) <= 200
    assert all(label[a.word] == label[b.word] for a, b in classmates if a.lemma == b.lemma)
    _, label = engine(members, by_stem=True, joins_only=True)
    assert all(label[a.word] == label[b.word] for a, b in classmates)
    assert len(set(label.values())) < len({word[:2] for word in label})


def test_a_size_keeps_the_rules_of_most_tokens():
    members = [Member.of(word, "one", count) for word, count in {"aa": 99, "bb": 1, "cc": 50, "dd": 2}.items()]
    assert engine(members, 12)[0] == {"cc": "aa", "dd": "aa"}


def test_inline_settings_stay_within_their_size_and_need_no_file(cli, index_of):
    index_of(["The mice ran and the geese flew, while children sang and women wrote and men ate."])
    whole, small = (cli("export", "--to=opensearch", "--inline", *size) for size in ([], ["--size=4.8kB"]))
    assert len(small.out.encode()) <= 4800 < len(whole.out.encode()) and "rules fit in 4,800 bytes" in small.err
    settings = json.loads(small.out)
    assert settings["settings"]["analysis"]["filter"]["morphindex_en_rules"]["rules"] and "_path" not in small.out
    assert json.dumps(settings["mappings"]["_meta"]["example"]) in small.err
    assert [path.name for path in Path().glob("[!.]*")] == ["morphindex.duckdb"]


def changes(index, *sides, **options):
    return {(*sorted(row[:2]), row.change) for row in index.diff(*sides, **options)}


def test_only_what_was_approved_or_only_joins(index_of):
    index = index_of(["animal animal animals animation animations run ran mice mouse football foot ball"])
    Path("morphindex.overrides.txt").write_text("apart animal animation\ntogether ran run\nsplit football foot ball\n")
    for only in "approved", "joins":
        index.export("opensearch", f"{only}.txt", only=only)
    joined = {("ran", "run", "joined"), ("foot", "football", "joined"), ("ball", "football", "joined")}
    parted = {("animal", "animation", "parted"), ("animal", "animations", "parted")}
    assert changes(index, "snowball", "approved.txt") == joined | parted
    assert changes(index, "snowball", "joins.txt") == joined | {("mice", "mouse", "joined")}
    assert ("animation", "animations", "joined") in changes(index, "none", "approved.txt")


def test_diff_reads_every_export_and_reports_no_renaming(cli, index_of):
    index = index_of(["mice mice mouse mouse mouse ran run walked walks football foot"])
    Path("morphindex.overrides.txt").write_text("split football foot ball\n")
    for target, inline in ("solr", False), ("opensearch", False), ("opensearch", True), ("postgres", True):
        index.export(target, "new.txt.gz", inline=inline)
        assert cli("diff", "learned", "new.txt.gz").code == 0
    done = cli("diff", "snowball", "new.txt.gz", "--format=json", "--limit=1")
    assert done.code == 1 and "joined: 3; parted: 0" in done.err
    assert json.loads(done.out) == [{"word1": "mouse", "word2": "mice", "change": "joined", "frequency": 2}]
    for change, code, note in ("parted", 0, "Pairs parted: 0."), ("joined", 1, "Pairs joined: 3."):
        done = cli("diff", "snowball", "new.txt.gz", f"--change={change}")
        assert done.code == code and note in done.err and done.err.count(":") == 1
    Path("prose.txt").write_text("Some prose.")
    Path("other.json").write_text('{"settings": 1}')
    for side, message in {"prose.txt": "expected a rule", "other.json": "no rules", "snowbal": "neither"}.items():
        assert (done := cli("diff", "none", side)).code == 2 and message in done.err


@pytest.mark.parametrize("seed", range(5))
def test_diff_names_true_changes_and_every_class_that_has_one(index_of, seed):
    chance, words = random.Random(seed), [a + b for a in "bcdf" for b in "aeiou"]
    old = {word: chance.choice("uvwxyz") for word in words}
    new = {word: (chance.choice("uvwxyz") if chance.random() < 0.2 else old[word]).upper() for word in words}
    rows = index_of([" ".join(words)]).diff(old.get, new.get, limit=999)
    for kind, having, lacking in ("joined", new, old), ("parted", old, new):
        true = {(a, b) for a, b in permutations(words, 2) if having[a] == having[b] and lacking[a] != lacking[b]}
        found = {row[:2] for row in rows if row.change == kind}
        assert (
            found <= true and len(found) < len(words) and {having[a] for a, _ in found} == {having[a] for a, _ in true}
        )


def test_the_repaired_stemmer_follows_the_overrides(index_of):
    index = index_of(["An animal and the animals watch the animation.", "They run and walk, and we walked."])
    Path("morphindex.overrides.txt").write_text("apart animal animation\ntogether animal animals\ntogether ran run\n")
    done = index.export("solr", "stems.txt", stemmer="repaired")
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
    index_of(texts, path="a.duckdb").export("elasticsearch", "a.txt", stemmer="repaired")
    other = index_of(texts[::-1], path="b.duckdb")
    other.ingest_texts(["ghosts walking"], "gone")
    other.remove("gone")
    done = other.export("opensearch", "b.txt", stemmer="repaired")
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
        ("--to=solr", "Name the file to write"),
        ("--to=solr --out=x --size=big", "Give a size"),
        ("--to=opensearch --inline --size=1kB", "no room for rules"),
        ("--to=solr --out=x --only=splits", "Choose from joins"),
        ("--to=postgres --inline --field=a';--", "Give a name of letters"),
        ("--to=solr --out=x --stemmer=learned --fallback=simplemma", "one of Snowball's"),
        ("--to=solr --out=mine.tsv --synonyms=mine.tsv", "an input of this command"),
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
