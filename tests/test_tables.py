"""Small tables give all their rows, each in its place, or an error."""

import random
from pathlib import Path

import pandas as pd
import pytest

from morphindex.errors import InputError
from morphindex.files.lists import (
    listed_words,
    read_gold,
    read_pairs,
    read_rated_pairs,
    read_sentence_pairs,
    read_stem_table,
)

PAIRS = [("owl", "hawk"), ("pond", "lake"), ("reed", "rush")]


def saved(text):
    Path("table.txt").write_text(text)
    return "table.txt"


def stems(path):
    return read_stem_table(path, "en")


@pytest.mark.parametrize("separator", "\t,;|")
@pytest.mark.parametrize("header", [True, False, "other names"])
@pytest.mark.parametrize("ids", [None, [0, 1, 2], [7, 3, 12], ["p1", "p2", "p3"]])
def test_what_pandas_saves(separator, header, ids):
    def save(rows, names):
        if header == "other names":
            names = ["left", "right", "mark"][: len(names)]
        frame = pd.DataFrame(rows, ids, names)
        frame.to_csv("table.txt", sep=separator, header=bool(header), index=bool(ids))
        return "table.txt"

    rated = [(*pair, score) for pair, score in zip(PAIRS, [4.5, 1.0, 2.25], strict=True)]
    prose = [(f"The {a}, it sleeps.", f"A {b}; no more.", score) for a, b, score in rated]
    assert read_gold(save(rated, ["word1", "word2", "score"])) == rated
    assert read_pairs(save(rated, ["word1", "word2", "score"]))[0] == PAIRS
    found = read_rated_pairs(save(prose, ["sentence1", "sentence2", "score"]))
    assert (found.texts, found.scores) == ([text for row in prose for text in row[:2]], [4.5, 1, 2.25])
    if header != "other names" or ids:  # else nothing tells that header from a row
        assert read_pairs(save(PAIRS, ["word1", "word2"]))[0] == PAIRS
        assert stems(save(PAIRS, ["word", "stem"])) == dict(PAIRS)
    if ids:
        assert listed_words(save([[word] for word, _ in PAIRS], ["word"])) == ["owl", "pond", "reed"]


@pytest.mark.parametrize(
    "text",
    [
        "My pairs\nword1,word2\nowl,hawk\npond,lake\nreed,rush\n",
        "My pairs,\n,\nowl,hawk\npond,lake\n\nreed,rush\n",
        "id,a,b\n1,owl,hawk\n2,pond,lake\n3,reed,rush\n",
        ",0,1\n0,owl,hawk\n1,pond,lake\n2,reed,rush\n",
        '"word1" "word2"\n"1" "owl" "hawk"\n"2" "pond" "lake"\n"3" "reed" "rush"\n',
        "word2,word1\nhawk,owl\nword2,word1\nlake,pond\nrush,reed\n",
        "# birds\nowl hawk\npond lake 3,5\nreed rush\n",
        "".join(f'{{"a": "{a}", "b": "{b}"}}\n' for a, b in PAIRS),
    ],
)
def test_pairs(text):
    assert read_pairs(saved(text))[0] == PAIRS


def test_a_workbook():
    pd.DataFrame(PAIRS, columns=["word1", "word2"]).to_excel("pairs.xlsx", startcol=1, startrow=1)
    assert read_pairs("pairs.xlsx")[0] == PAIRS


@pytest.mark.parametrize(
    "text",
    [
        "owl, word, reed\n",
        "owl word reed",
        "owl\nword\nreed\t3\n",
        "My own words\n\nowl\nword\nreed\n",
        "  12 owl\n   7 word\n   1 reed\n",
        "```\nword,count\nowl,12\nword,7\nreed,1\nTotal,20\n```\n",
        "owl\t12\nword\t7\nreed\t1\n",
        "lemma,count\nowl,12\nword,7\nreed,1\n",
        "pos,word\nnoun,owl\nverb,word\nadj,reed\n",
    ],
)
def test_word_lists(text):
    assert listed_words(saved(text)) == ["owl", "word", "reed"]


@pytest.mark.parametrize(
    ("read", "text", "line"),
    [
        (read_pairs, "owl,\npond,lake\n", 1),
        (read_pairs, "owl\npond,lake\n", 1),
        (read_pairs, "owl hawk\npond\tlake\nreed\trush\n", 1),
        (read_pairs, "owl,hawk\npond,lake\nbig, old pond,lake\n", 3),
        (read_pairs, "owl,hawk\nword1,word2\npond,lake\n", 1),
        (read_pairs, "id,word1,word2,pos\n1,owl,hawk,n\n2,a,b,n\npond,lake,n\n", 4),
        (read_pairs, 'owl,"hawk\npond,lake"\nreed,rush\n', 1),
        (read_pairs, "1,owl\n2,pond\n", None),
        (read_gold, "word1,word2,score\nowl,,8\npond,lake,9\n", 2),
        (read_gold, "owl,,8\npond,lake,9\nreed,rush,2\n", 1),
        (read_gold, "owl,hawk,3\npond,lake,2,5\nreed,rush,1\n", 2),
        (read_gold, "1,owl,hawk\n2,pond,lake\n", None),
        (listed_words, "owl\nold pond\nreed\n", 2),
        (listed_words, "owl, hawk\npond, lake\n", None),
        (read_sentence_pairs, "An owl hoots, and flies,A hawk waits\nA pond dries,A lake fills\n", 1),
        (read_sentence_pairs, "An owl hoots, and flies,A hawk waits\n", None),
        (read_sentence_pairs, "An owl hoots.\nA pond dries.\tA lake fills.\n", 1),
        (stems, 'owls\t"owl\nmore"\t3\nsaw\tsee\t2\nmice\tmouse\t1\nmen\tman\t1\n', 1),
        (read_gold, "big\towl\thawk\t3\npond\tlake\t2\nreed\trush\t1\n", 1),
        (stems, "saw\tsee\nsaw\tsaw\n", 2),
        (stems, "owls\nhawks\n", None),
    ],
)
def test_a_row_is_never_dropped_or_shifted(read, text, line):
    with pytest.raises(InputError) as refusal:
        read(saved(text))
    assert refusal.value.args[2] == line


@pytest.mark.parametrize("seed", range(3))
def test_a_rating_that_lost_a_cell_is_always_noticed(seed):
    rng = random.Random(seed)
    for _ in range(100):
        rows = [[f"{rng.choice('abc')}{word}" for word in pair] + [str(rng.randint(1, 90) / 9)] for pair in PAIRS * 2]
        rows = [[str(at), *row] for at, row in enumerate(rows)] if (ids := rng.random() < 0.5) else rows
        header = [["id"] * ids + ["word1", "word2", "score"]] * (rng.random() < 0.5)
        row, at = rng.choice(rows), rng.randrange(ids, 3 + ids)
        row[at : at + 1] = rng.choice([[], [""]])
        with pytest.raises(InputError):
            read_gold(saved("\n".join(map(rng.choice("\t,;").join, header + rows))))


def test_counts_decide_between_lemmas():
    table = "saw\tsaw\tNOUN\t5\nsaw\tsee\tVERB\t4\nSaw\tsee\tVERB\t2\nleft\tleft\tADJ\t1\nleft\tleave\tVERB\t1\n"
    assert stems(saved(table)) == {"saw": "see", "left": "leave"}
