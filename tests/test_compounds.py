"""The compound splitter, on an invented language."""

import random
import subprocess
import sys
from collections import Counter
from itertools import product

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from morphindex.morphology.analogy import ALONE, GUESSED, Lemma
from morphindex.morphology.compounding import Compounding
from morphindex.morphology.compounds import Division, divide_unseen
from morphindex.morphology.cuts import Cuts, Inventory, Joint, Pieces, modifiers_of
from morphindex.morphology.doubts import Doubt
from morphindex.morphology.evidence import Sample
from morphindex.morphology.headed import by_heads
from morphindex.morphology.lemma_lexicon import NO_LEXICON, keeping_heads, table_lexicon
from morphindex.runtime.arrays import Sentences

SUFFIX, ENDINGS = "schaft", ("", "ir", "um")
GREEK = str.maketrans("abdefgiklmnoprstuvch", "αβδεφγικλμνοπρστυψχθ")


class Language:
    """Nouns in -a drop it in front of a head, and those in -t add an -s. The suffix is also a rare noun."""

    def __init__(self, compounds=3000, seed=0):
        self.chance = chance = random.Random(seed)
        self.tokens, self.lemmas, self.names = Counter(), {}, set()
        syllables = ["".join(letters) for letters in product("bdfgklmnprv", "eiou")]
        invented = ("".join(chance.choices(syllables, k=3)) + chance.choice(["k", "n", "t", "la"]) for _ in range(9000))
        nouns = list(dict.fromkeys(invented))
        self.nouns = nouns[:300]
        self.add("pe", 1_000_000)
        for noun in self.nouns:
            self.add(noun, chance.randint(20, 200))
            self.add(noun + SUFFIX, chance.randint(1, 20))
            self.add("pe" + noun, chance.randint(1, 20))
        for noun in nouns[300:]:
            self.add(noun, 1)
        self.add(SUFFIX, 2)
        pairs = chance.sample(list(product(self.nouns, repeat=2)), compounds + 200)
        self.compounds, self.unseen = (
            {self.joined(*pair): pair for pair in some} for some in (pairs[200:], pairs[:200])
        )
        for word in self.compounds:
            self.add(word, 1)

    @staticmethod
    def joined(modifier, head):
        return modifier.removesuffix("a") + "s" * modifier.endswith("t") + head

    def add(self, lemma, tokens):
        for ending in ENDINGS:
            self.tokens[lemma + ending] += tokens
            self.lemmas[lemma + ending] = lemma

    def learn(self, known=None):
        words = sorted(self.tokens, key=lambda word: (-self.tokens[word], word))
        lemmas = [self.lemmas[word] for word in words]
        frequency = np.array([self.tokens[word] for word in words], np.int64)
        capitals = np.array([lemma in self.names for lemma in lemmas], float)
        sample = Sample(words, words, frequency, Sentences.join([]), capitals, "xx")
        self.learned = Compounding(sample, lemmas, list(map(known, lemmas)) if known else ())
        self.divisions = dict(zip(words, map(self.learned.divide(lemmas).get, lemmas), strict=True))
        self.rows = {row[0]: row for row in zip(*self.learned.pieces, strict=True)}
        return self

    def divide(self, *lemmas):
        found = divide_unseen(lemmas, self.learned.joints, lambda keys: filter(None, map(self.rows.get, keys)))
        return [found[lemma] for lemma in lemmas]


@pytest.fixture(scope="module")
def language():
    return Language().learn()


def test_joints_are_learned(language):
    assert {joint[:2] for joint in language.learned.joints} == {("", ""), ("", "s"), ("a", "")}


def test_all_forms_of_a_compound_get_its_lemmas(language):
    for word, parts in language.compounds.items():
        assert [language.divisions[word + ending].parts for ending in ENDINGS] == [parts] * 3


def test_affixes_that_are_also_words_stay_on(language):
    derived = [word for noun in language.nouns for word in (noun, noun + SUFFIX, "pe" + noun)]
    assert [word for word in derived if language.divisions[word].parts] == []
    noun = next(noun for noun in language.nouns if noun.endswith("k"))
    assert language.divisions[noun + SUFFIX].evidence.startswith(f"not cut as {noun}|schaft: 'schaft' ")


def test_unseen_compounds_are_divided(language):
    divisions = language.divide(*language.unseen)
    assert [division.parts for division in divisions] == list(language.unseen.values())
    assert all(division.evidence.startswith("cut as ") for division in divisions)


def test_a_side_that_is_a_compound_is_divided_in_turn(language):
    for known in language.compounds, language.unseen:
        for (word, parts), head in zip(list(known.items())[:30], language.nouns, strict=False):
            assert language.divide(language.joined(word, head))[0].parts == (*parts, head)


def test_a_stored_model_repeats_what_was_learned(language):
    connection = duckdb.connect()
    connection.register("learned", pa.table(language.learned.pieces._asdict()))
    connection.execute("CREATE TABLE pieces AS FROM learned")
    calls = []

    def lookup(spellings):
        calls.append(spellings)
        return connection.execute("FROM pieces WHERE spelling IN (SELECT unnest(?))", [spellings]).fetchall()

    lemmas = random.Random(1).sample(sorted(set(language.lemmas.values())), 300)
    joints = [Joint(*row) for row in reversed(language.learned.joints)]
    found = divide_unseen(lemmas, joints, lookup)
    assert [found[lemma] for lemma in lemmas] == [language.divisions[lemma] for lemma in lemmas]
    assert len(calls) <= 3


@pytest.mark.parametrize(
    ("word", "plain", "expected"),
    [
        ("radhelme", Division("radhelm", 3, 0.95, None, ("rad", "helm"), "helm"), "radhelm"),
        ("radhelme", Division("radhelm", 3, 0.6, None, ("rad", "helm"), "helm"), "radhelme"),
        ("radhelme", Division("radhelm", 4, 0.95, None, ("radh", "elm"), "elm"), "radhelme"),
        ("rennradhelme", Division("rennradhelm", 7, 0.6, None, ("renn", "rad", "helm"), "helm"), "rennradhelm"),
    ],
)
def test_an_ending_alone_does_not_keep_a_compound_from_its_lemma(word, plain, expected):
    known = {word: Division(word, len(word) - 5, 0.4, head="helm"), plain.lemma: plain}

    def divide(words):
        return {own: known.get(own, Division(own)) for own in (*words, "helm", "elm")}

    assert by_heads([word], [Lemma(word, ALONE)], divide, NO_LEXICON)[0].lemma == expected


def test_a_compound_inflects_as_its_head_does(language):
    (word, (modifier, head)), noun = next(iter(language.unseen.items())), language.nouns[0]
    words = [word + "um", word + "ir", word + "um", word, noun + "qum"]
    found = [(words[0], ALONE), (modifier, GUESSED), (words[0], "lexicon", True), (word, ALONE), (noun, GUESSED)]
    found = [Lemma(*own) for own in found]
    mended = by_heads(words, found, language.learned.divide, NO_LEXICON)
    assert mended == [Lemma(word, f"a compound of {head}")] * 2 + found[2:]
    for lexicon, whole in (NO_LEXICON, words), *((table_lexicon({own: own}), []) for own in (words[0], head + "um")):
        assert by_heads(words[:1], found[:1], language.learned.divide, lexicon, whole) == found[:1]


def test_unseen_words_need_neither_numba_nor_scipy():
    code = """
import sys
from morphindex.morphology.compounds import divide_unseen
divide_unseen(["haustür"], [], lambda spellings: [])
assert not {"numba", "scipy"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_names_stay_whole_unless_all_nouns_take_a_capital():
    language = Language()
    name = next(iter(language.compounds))
    language.names = {name}
    assert language.learn().divisions[name][3:5] == (Doubt.NAME, ())
    language.names = set(language.lemmas.values())
    assert language.learn().divisions[name].parts == language.compounds[name]


def test_a_language_without_compounds_gets_none():
    language = Language(compounds=0).learn()
    assert not any(division.parts for division in [*language.divisions.values(), *language.divide(*language.unseen)])


def test_a_lexicon_that_knows_little_has_little_say(language):
    few = Language().learn(known={SUFFIX}.__contains__)
    assert [each.parts for each in few.divisions.values()] == [each.parts for each in language.divisions.values()]


def test_a_little_more_text_changes_no_parts(language):
    grown = Language()
    for word in [*grown.unseen, *grown.chance.sample(grown.nouns, 50)]:
        grown.add(word, 1)
    grown.learn()
    assert all(grown.divisions[word].parts == division.parts for word, division in language.divisions.items())


def test_greek_stress_may_move():
    def stressed(word, vowel):
        return word.translate(GREEK).replace(vowel, {"ο": "ό", "ε": "έ"}[vowel], 1)

    language = Language()
    spelled = {
        word: stressed(word, "ο" if lemma in language.compounds else "ε") for word, lemma in language.lemmas.items()
    }
    language.tokens = Counter({spelled[word]: tokens for word, tokens in language.tokens.items()})
    language.lemmas = {spelled[word]: spelled[lemma] for word, lemma in language.lemmas.items()}
    language.learn()
    for word, parts in language.compounds.items():
        assert language.divisions[spelled[word]].parts == tuple(map(spelled.get, parts))


def test_a_lemma_that_holds_its_own_form_ends_the_nesting():
    language = Language()
    word, (modifier, head) = next(iter(language.compounds.items()))
    language.lemmas |= {head + ending: word for ending in ENDINGS}
    assert language.learn().divisions[word].parts in [(), (modifier, head)]


@pytest.mark.parametrize("words", [[], ["a"], ["12345", "x" * 300, "don't", "किताबघर", "haus", "haushaus"]])
def test_odd_and_tiny_corpora(words, language):
    tiny = Language.__new__(Language)
    tiny.tokens, tiny.lemmas, tiny.names = Counter(words), dict(zip(words, words, strict=True)), set()
    tiny.learn()
    odd = [*words, "", "\ud800abcdef"]
    assert not any(each.parts for each in [*tiny.divisions.values(), *tiny.divide(*odd), *language.divide(*odd)])
    assert tiny.divide() == []


def test_hashes_find_what_slices_find():
    chance = random.Random(2)
    words = sorted({"".join(chance.choices("abä", k=chance.randint(1, 9))) for _ in range(900)})
    tokens = dict(zip(words, chance.sample(range(1, 10**6), len(words)), strict=True))
    pieces = Pieces.of((word, word, 1, tokens[word], *[0] * (len(Pieces._fields) - 4)) for word in words)
    joints = [Joint("", "", 0.5), Joint("", "ab", 0.3), Joint("ä", "b", 0.15), Joint("aa", "", 0.05)]
    expected = []
    for word in filter(lambda word: len(word) >= 5, words):
        for at in filter(lambda at, word=word: word[at:] in tokens, range(2, len(word) - 1)):
            readings = [
                (share * tokens[base], base)
                for dropped, added, share in joints
                if word[:at].endswith(added) and (at - len(added) >= 3 or not dropped + added)
                if (base := word[: at - len(added)] + dropped) in tokens
            ]
            expected.append((word, word[at:], max(readings, default=(0, None))[1]))
    cuts = Cuts(words, Inventory(pieces))
    found = zip(cuts.word, cuts.head, modifiers_of(cuts, joints).row, strict=True)
    assert [(words[word], words[head], [*words, None][row]) for word, head, row in found] == expected


def test_a_guess_may_drop_an_ending_but_no_head():
    guesses = {"aamukalja": "aamu", "katuajo": "katua", "aamukaljassa": "aamukalja", "aamusta": "aamu"}
    lexicon = keeping_heads(table_lexicon({"kaljan": "kalja", "ajon": "ajo"})._replace(guess=guesses.get))
    assert list(map(lexicon.guess, [*guesses, "yö"])) == [None, None, "aamukalja", "aamu", None]
