"""Phrases and hyphenated words, against a text in which the phrase is one word."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest
from naive import TOPICS, Naive, random_snippets, sentences_of, snowball, topical_snippets
from naive_similarity import NaiveSimilarity
from prebuilt import shared_index

from morphindex import MorphindexError


def joined(snippets, phrase):
    return [re.sub(rf"\b{phrase}\b", "PHRASE", snippet) for snippet in snippets]


@pytest.fixture
def cities():
    rng, topics = random.Random(0), {"NY boston": "city mayor street subway harbour park", **TOPICS}
    snippets = topical_snippets(topics | {"EM letter": "send write read reply post sign"})
    return shared_index(
        [text.replace("NY", "New York").replace("EM", rng.choice(["e-mail", "E-mails"])) for text in snippets]
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_phrase_counts_as_one_token_in_its_sentences(index_of, seed):
    snippets = list(dict.fromkeys(" ".join(words) + "!" for words in sentences_of(random_snippets(seed, 150))))
    size, window = 2 + seed % 2, 1 + seed // 2
    runs = Counter(" ".join(s[at : at + size]) for s in sentences_of(snippets) for at in range(len(s) - size + 1))
    index, plain = index_of(snippets), Naive(snippets, window=window)
    for phrase, _ in runs.most_common(3):
        one = Naive(joined(snippets, phrase), window=window)
        for word in plain.candidates[::3]:
            dice, context = (row.score for row in index.similar(word, phrase, "dice,context", window=window))
            assert dice == pytest.approx(
                2 * one.together["PHRASE", word] / (one.sentences["PHRASE"] + plain.sentences[word])
            )
            if one.contexts["PHRASE"]["PHRASE"] == 0:
                own, other = (set(+found) for found in (one.contexts["PHRASE"], plain.contexts[word]))
                assert context == pytest.approx(len(own & other) / (len(own) * len(other)) ** 0.5)


def test_the_similarity_of_a_phrase_equals_the_naive_one(index_of):
    lines = topical_snippets({"NY boston": "city mayor street subway harbour park", **TOPICS})
    snippets = list({text.replace("NY", "new york") + "!" for text in lines})
    index, one = index_of(snippets), NaiveSimilarity(joined(snippets, "new york"), corpus=snippets)
    for word in "boston", "tea":
        (row,) = index.similar("New York", word, "similarity", stemmer="none")
        assert row.score == pytest.approx(one.score(["PHRASE"], [word], direct=0), abs=1e-9)


def test_a_score_does_not_depend_on_the_other_phrases_of_a_call(cities):
    pairs = [("New York", "boston"), ("e-mail", "New York"), ("the city", "new york"), ("tea", "coffee")]
    assert list(cities.similar_pairs(pairs)) == [row for pair in pairs for row in cities.similar(*pair)]
    assert [row.score for row in cities.similar(*pairs[2])] == [row.score for row in cities.similar(*pairs[2][::-1])]
    assert cities.similar(*pairs[2], "dice")[0].score > 0


@pytest.mark.parametrize("measure", ["similarity", "dice", "context", "vector"])
def test_a_phrase_has_neighbours(cities, measure):
    cities.materialize_vectors(20)
    near = [row.word for row in cities.neighbours("New York", measure, n=7)]
    assert {"city", "mayor", "boston", "park"} & set(near)
    assert not {"new", "york"} & set(near)


def test_a_hyphenated_word_finds_its_forms_or_its_closed_spelling(cities):
    assert snowball("mails") == "mail"
    assert cities.similar("e-mail", "letter")[0].score > 0.5 > cities.similar("e-mail", "boat")[0].score
    assert [row.first for row in cities.explain("e-mail", "tea") if row.item == "tokens of pooled forms"] == [60]
    assert {row.via for row in cities.similar("sub-way", "street")} == {"sub-way→subway"}
    with pytest.raises(MorphindexError, match="'York New Boston' is not in the corpus"):
        cities.similar("York New Boston", "tea")


def test_phrases_are_evaluated_and_explained(cities):
    Path("gold.tsv").write_text("New York\tboston\t9\ne-mail\tletter\t8\nNew York\ttea\t1\nboat\te-mail\t0\n")
    assert {row.covered for row in cities.evaluate("gold.tsv")} == {4}
    assert {row.covered for row in cities.sweep("gold.tsv", step=50)} == {4}
    examples = [row.detail for row in cities.explain("new york", "mayor") if row.item == "new york + mayor"]
    assert len(examples) == 3
    assert all("[New York]" in line and "[mayor]" in line for line in examples)


def test_a_phrase_without_spaces_has_a_vector(index_of):
    index = index_of(
        [" ".join(line.replace("NY", "北京").split()) for line in topical_snippets({"NY 城": "市 街 港 园", **TOPICS})],
        "zh",
    )
    index.materialize_vectors(20)
    (row,) = index.similar("北京", "城", "vector")
    assert row.via == "北京→北 + 京"
    assert row.score > index.similar("北京", "tea", "vector")[0].score
