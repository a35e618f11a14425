"""Lemmas, on an invented language whose paradigms are known, and on a few words of real ones."""

import random
import subprocess
import sys
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from simplemma.strategies.dictionaries import DEFAULT_DICTIONARY_FACTORY

from morphindex.morphology.alternations import alternations, has_prefixes
from morphindex.morphology.analogy import ALONE, AffixRule, Analogy, LemmaModel
from morphindex.morphology.evidence import Sample
from morphindex.morphology.lemma_judges import perceptron
from morphindex.morphology.lemma_lexicon import NO_LEXICON, simplemma_lexicon, table_lexicon
from morphindex.morphology.lemmas import learn_lemmas
from morphindex.runtime.arrays import Sentences, bounds_of
from morphindex.stemmers.dictionaries import Dictionaries
from morphindex.stemmers.front_coded import FrontCoded

ENDINGS = {"": 8, "ler": 4, "de": 3, "lerde": 1, "nin": 2}


def sample_of(sentences, lang="xx", capitalised=()):
    counts = Counter(word for sentence in sentences for word in sentence)
    words = sorted(counts, key=lambda word: (-counts[word], word))
    numbers = {word: at for at, word in enumerate(words)}
    tokens = np.array([numbers[word] for sentence in sentences for word in sentence], np.int32)
    text = Sentences(tokens, bounds_of([len(sentence) for sentence in sentences]))
    frequency = np.array([counts[word] for word in words], np.int64)
    return Sample(words, words, frequency, text, np.array([float(word in capitalised) for word in words]), lang)


def unseen_lemmas(words, model, lexicon, known):
    return Analogy(model, lexicon).lemmas(words, known)


class Invented:
    """Each stem keeps to one topic. A stem with -sug is a derivation, which has a topic of its own."""

    def __init__(self, prefixes=("",)):
        draw = random.Random(1)
        stems = {"".join(draw.choice("bfgkmptvz") + draw.choice("aiou") for _ in range(3)) for _ in range(400)}
        self.stems = sorted(stems)
        self.derived = [stem + "sug" for stem in self.stems[::10]]
        lemmas = draw.sample(self.stems + self.derived, len(self.stems + self.derived))
        self.truth = {start + lemma + end: lemma for lemma in lemmas for end in ENDINGS for start in prefixes}
        topics = [lemmas[at::40] for at in range(40)]

        def token(topic):
            return draw.choice(prefixes) + draw.choice(topic) + draw.choices([*ENDINGS], [*ENDINGS.values()])[0]

        self.sentences = [[token(topic) for _ in range(8)] for topic in topics * 150]
        self.sample = sample_of(self.sentences)

    def share_right(self, lemmas):
        return np.mean([self.truth[word] == lemma for word, lemma in zip(self.sample.words, lemmas, strict=True)])


@pytest.fixture(scope="module")
def invented():
    return Invented()


@pytest.fixture(scope="module")
def learned(invented):
    return learn_lemmas(invented.sample, NO_LEXICON)


def lemmas_of(learned):
    return [own.lemma for own in learned.found]


def lookup(sample, learned):
    stored = dict(zip(sample.words, zip(lemmas_of(learned), sample.frequency.tolist(), strict=True), strict=True))
    return lambda words: {word: stored[word] for word in words if word in stored}


def lemmas_in(text, lang, capitalised=()):
    sample = sample_of([text.split()] * 5, lang, capitalised)
    return dict(zip(sample.words, lemmas_of(learn_lemmas(sample, simplemma_lexicon(lang))), strict=True))


def test_inflections_join_and_derivations_do_not(invented, learned):
    assert invented.share_right(lemmas_of(learned)) > 0.97
    assert len(set(invented.derived) & set(lemmas_of(learned))) > 0.9 * len(invented.derived)
    assert set(lemmas_of(learned)) <= set(invented.sample.words)


def test_each_decision_has_its_evidence(invented, learned):
    stem, via = invented.stems[1], dict(zip(invented.sample.words, [own.via for own in learned.found], strict=True))
    assert via[stem + "ler"].startswith(f"{stem} with -ler, as in ")
    assert all(via.values())
    rule = next(rule for rule in learned.model.rules if rule[:3] == (False, "nin", ""))
    assert 0.9 * len(invented.stems) < rule.words <= rule.tried


def test_prefixes_are_learned_only_where_they_are_common(invented):
    prefixing = Invented(("", "", "al"))
    assert has_prefixes(prefixing.sample.words) and not has_prefixes(invented.sample.words)
    assert prefixing.share_right(lemmas_of(learn_lemmas(prefixing.sample, NO_LEXICON))) > 0.9


def test_the_order_of_sentences_has_no_say(invented, learned):
    shuffled = random.Random(2).sample(invented.sentences, len(invented.sentences))
    assert learn_lemmas(sample_of(shuffled), NO_LEXICON) == learned


def test_rare_words_follow_the_rules(invented):
    sample = sample_of([*invented.sentences, ["xylofon", "xylofonler", "xylofonlerde", "1990", "1990ler"]])
    lemmas = dict(zip(sample.words, lemmas_of(learn_lemmas(sample, NO_LEXICON)), strict=True))
    assert [lemmas[word] for word in ("xylofonler", "xylofonlerde", "1990ler")] == ["xylofon", "xylofon", "1990ler"]


def test_unseen_words_get_the_same_lemmas_in_any_batch(invented):
    unseen = [stem + "lerde" for stem in invented.stems[:20]]
    sample = sample_of([[word for word in sentence if word not in unseen] for sentence in invented.sentences])
    learned, words = learn_lemmas(sample, NO_LEXICON), [*unseen, "qqq", "", "x" * 5000]
    found = unseen_lemmas(words, learned.model, NO_LEXICON, lookup(sample, learned))
    assert [each.lemma for each in found] == [*invented.stems[:20], *words[20:]]
    assert found[20].via == ALONE
    assert found == [unseen_lemmas([word], learned.model, NO_LEXICON, lookup(sample, learned))[0] for word in words]


def test_a_table_is_obeyed_and_the_corpus_does_the_rest(invented):
    first, second = invented.stems[1:3]
    lexicon = table_lexicon({first: first, first + "ler": "other", second + "de": second, "mice": "mouse"})
    learned = learn_lemmas(invented.sample, lexicon)
    lemmas = dict(zip(invented.sample.words, lemmas_of(learned), strict=True))
    assert [lemmas[word] for word in (first, first + "ler", second + "nin")] == [first, "other", second]
    assert unseen_lemmas(["mice"], learned.model, lexicon, lambda _: {}) == [("mouse", "lexicon", True)]


def test_little_text_falls_back_on_the_lexicon():
    nouns = "uhr uhren bad bäder land länder vielzahl"
    found = lemmas_in(f"{nouns} gut gute ging gehen viel", "de", nouns.split())
    for form, lemma in ("uhren", "uhr"), ("bäder", "bad"), ("länder", "land"), ("gute", "gut"), ("ging", "gehen"):
        assert found[form] == found[lemma] == lemma
    assert found["viel"] != found["vielzahl"]
    found = lemmas_in("mice mouse bus buses animal animation", "en")
    assert found == {"mice": "mouse", "buses": "bus"} | {word: word for word in "mouse bus animal animation".split()}


def test_a_lemma_is_spelled_as_in_the_corpus():
    assert set(lemmas_in("aussehen aussahen", "de").values()) == {"aussehen"}
    assert set(lemmas_in("prozess prozesse", "de", ["prozess", "prozesse"]).values()) == {"prozess"}


def test_capitals_choose_between_a_noun_and_a_verb():
    assert [lemmas_in("schiff", "de", capitalised)["schiff"] for capitalised in (["schiff"], [])] == [
        "schiff",
        "schiffen",
    ]


def test_an_unseen_form_follows_its_renamed_lemma():
    (found,) = unseen_lemmas(["mice"], LemmaModel([], {"mouse": "rodent"}, []), simplemma_lexicon("en"), lambda _: {})
    assert found.lemma == "rodent"


def test_a_rare_lemma_stays_with_its_forms():
    lexicon = table_lexicon({"kratas": "kratao", "kratame": "kratao", "kratao": "kratiemai"})._replace(binding=False)
    learned = learn_lemmas(sample_of([["kratas", "kratame"]] * 5), lexicon)
    assert lemmas_of(learned) == ["kratao"] * 2
    assert unseen_lemmas(["kratao"], learned.model, lexicon, lambda _: {})[0].lemma == "kratao"


def test_a_language_may_have_no_lexicon_or_another_code():
    assert simplemma_lexicon("xx") is NO_LEXICON
    assert simplemma_lexicon("no").readings("bilene")[0] == "bil"


@pytest.mark.parametrize("sentences", [[], [["a"]], [["a"]] * 5, [["12", "123"]] * 5])
@pytest.mark.parametrize("lang", ["en", "xx"])
def test_next_to_no_text(sentences, lang):
    sample = sample_of(sentences, lang)
    assert lemmas_of(learn_lemmas(sample, simplemma_lexicon(lang))) == sample.words


@pytest.mark.parametrize("prefix", [False, True])
def test_alternations_are_those_of_a_naive_search(prefix):
    draw, step = random.Random(3), -1 if prefix else 1
    words = sorted({"".join(draw.choices("abcde", k=draw.randint(2, 5))) for _ in range(110)})
    takers = Counter(word[cut:] for word in words for cut in range(2, len(word) + 1))
    expected = set()
    for one, other in combinations(words, 2):
        base = max(size for size in range(6) if one[:size] == other[:size])
        if base >= 2 and min(takers[one[base:]], takers[other[base:]]) >= 3:
            expected.add(frozenset((word[::step], word[base:][::step]) for word in (one, other)))
    words = [word[::step] for word in words]
    found = alternations(words, prefix)
    rows = zip(found.first, found.second, *found.swapped, strict=True)
    pairs = [frozenset([(words[a], found.affixes[x]), (words[b], found.affixes[y])]) for a, b, x, y in rows]
    assert len(pairs) == len(expected) > 50 and set(pairs) == expected


def test_the_perceptron_is_the_plain_formula():
    weights, features = np.random.default_rng(4).normal(size=(2, 5, 5))
    expected = [sum(unit[0] * max(unit[1] + unit[2:] @ row, 0) for unit in weights) for row in features[:, :3]]
    assert perceptron(weights, features[:, :3]) == pytest.approx(expected)


def test_evidence_names_the_change():
    assert AffixRule(False, "ies", "y", 5210, 6000).evidence("city") == "city with -ies for -y, as in 5,210 words"
    assert AffixRule(True, "", "al", 9, 9).evidence("albab") == "albab without al-, as in 9 words"


@pytest.fixture
def any_size(monkeypatch):
    """Loads a dictionary as a large one, without keeping it."""
    monkeypatch.setattr("morphindex.stemmers.dictionaries._LARGE", 0)
    return Dictionaries.get_dictionary.__wrapped__


@pytest.mark.parametrize("lang", ["ms", "fa"])
def test_the_kernel_reads_a_dictionary_as_simplemma_does(any_size, lang):
    own, theirs = any_size(lang), dict(DEFAULT_DICTIONARY_FACTORY.get_dictionary(lang))
    assert isinstance(own, FrontCoded) and len(own) == len(theirs)
    assert dict(own) == dict(own.items()) == theirs
    near = ["", "\U0010ffff", *(other for form in list(theirs)[::9] for other in (form[:-1], form[1:], form + "a"))]
    assert list(map(own.get, near)) == list(map(theirs.get, near))


def test_the_kernel_reads_backward_spellings_and_long_words():
    records = b"\0\2ba\xff\1x" + b"\2\x82\1" + b"c" * 130 + b"\xfe" + b"\1\2dd\1\1e"
    found = FrontCoded(b"\1\3" + records)
    assert dict(found) == {"ab": "x", "c" * 130 + "ab": "x", "ddb": "edb"} and "ba" not in found


def test_a_dictionary_of_another_format_is_left_to_simplemma(any_size, monkeypatch):
    monkeypatch.setattr("morphindex.stemmers.dictionaries._FORMAT", b"SMFC0")
    assert any_size("ms") is DEFAULT_DICTIONARY_FACTORY.get_dictionary("ms")


def test_unseen_words_need_neither_numba_nor_scipy():
    code = """if True:
        import sys
        from morphindex.morphology.analogy import AffixRule, Analogy, LemmaModel
        from morphindex.morphology.lemma_lexicon import simplemma_lexicon
        model = LemmaModel([AffixRule(False, "s", "", 900, 1000)], {}, [])
        lexicon = simplemma_lexicon("en", unpacked=False)
        found = Analogy(model, lexicon).lemmas(["blorfins"], lambda _: {"blorfin": ("blorfin", 9)})
        print(found[0].lemma, *{"numba", "scipy"} & set(sys.modules))
    """
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "blorfin\n"
