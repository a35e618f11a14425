"""`sts score`: the alignment, with and without an index, and the neural option."""

import random
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from morphindex.errors import MissingExtraError, OptionError
from morphindex.sts import links, scorers, weights
from morphindex.sts.alignment import Alignment
from morphindex.sts.api import Sts
from morphindex.sts.likeness import Likeness
from morphindex.sts.tuning import FITTED
from morphindex.sts.wording import Wording

NEURAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORDS = "the a of cat cats catfish dog dogs dogma plays playing player guitar guitarist 12 120 water waters".split()


def random_pairs(seed, count=80):
    draw = random.Random(seed)
    return [tuple(" ".join(draw.choices(WORDS, k=draw.randint(1, 8))) for _ in "ab") for _ in range(count)]


def scores(pairs, verbs=None, **options):
    return [row.score for row in (verbs or Sts("en")).score_pairs(pairs, **options)]


def naive_score(first, second, share):
    def alike(a, b):
        x, y = ({f" {word}"[at : at + 2] for at in range(len(word))} for word in (a, b))
        overlap = 2 * len(x & y) / (len(x) + len(y))
        return float(a == b) if a.isdigit() or b.isdigit() else max((overlap - FITTED.chance) / (1 - FITTED.chance), 0)

    def neighbours(i, j):
        return sum(
            0 <= i + s < len(first) and 0 <= j + s < len(second) and first[i + s] == second[j + s] for s in (-1, 1)
        )

    def weight(word, at):
        half, p = 10**FITTED.half_weight, share[word]
        own = FITTED.digits if word.isdigit() else np.log(p) / np.log(1e-7) * half / (half + p)
        return own * (1 - FITTED.opening * 3 / (3 + at))

    cells = [
        (-alike(a, b), -neighbours(i, j), a != b, sorted([a, b]), i, j)
        for i, a in enumerate(first)
        for j, b in enumerate(second)
    ]
    matched = {}, {}
    for value, *_, i, j in sorted(cells):
        if i not in matched[0] and j not in matched[1]:
            matched[0][i] = matched[1][j] = -value
    shares, total = [], 0
    for words, found in zip((first, second), matched, strict=True):
        each = [weight(word, at) for at, word in enumerate(words)]
        shares.append(sum(each[at] * value for at, value in found.items()) / sum(each))
        total += sum(each)
    shared = (2 * shares[0] * shares[1] / (sum(shares) or 1)) ** FITTED.power
    return 5 * shared / (shared + FITTED.difference / (max(total, 1) / 8) ** FITTED.length * (1 - shared))


def test_the_alignment_equals_a_naive_one(monkeypatch):
    monkeypatch.setattr(links, "_BLOCK_CELLS", 100)
    pairs = random_pairs(0)
    wording = Wording([text for pair in pairs for text in pair], "en")
    each = 10 ** np.random.default_rng(0).uniform(-7, -2, len(wording.labels))
    share = dict(zip(wording.labels, each, strict=True))
    linked = links.link(wording, Likeness(wording, None), None, FITTED)
    found = Alignment(wording, linked, defaultdict(list), np.array([each, each]), FITTED).scores
    np.testing.assert_allclose(found, [naive_score(a.split(), b.split(), share) for a, b in pairs], atol=1e-12)


def test_a_score_depends_on_neither_the_other_pairs_nor_the_order():
    pairs = random_pairs(1)
    together = scores(pairs)
    assert together[:20] == [scores([pair])[0] for pair in pairs[:20]]
    assert together == scores(pairs[::-1])[::-1] == scores([pair[::-1] for pair in pairs])
    assert scores([(a, a) for a, _ in pairs]) == [5] * len(pairs)


@pytest.mark.parametrize(
    ("lang", "sentence", "close", "far"),
    [
        ("en", "The man plays the guitar", "A man is playing guitars", "The woman cuts the onion"),
        ("de", "Die Kinder spielen im Garten", "Ein Kind spielt in Gärten", "Die Frau liest im Zug"),
        ("ar", "يلعب الأطفال في الحديقة", "طفل يَلعَبُ بالحديقة", "تقرأ المرأة في القطار"),
        ("el", "Τα παιδιά παίζουν στον κήπο", "Ένα παιδί παίζει στους κήπους", "Τα τρένα φτάνουν στον σταθμό"),
        ("tr", "Çocuklar bahçede oynuyor", "Bir çocuk bahçelerde oynuyordu", "Bir kadın trende okuyor"),
        ("zh", "一个男人在弹吉他", "男人正在弹吉他", "一个女孩在切洋葱"),
        ("sw", "watoto wanacheza katika bustani", "mtoto anacheza bustanini", "mama anasoma katika treni"),
    ],
)
def test_a_paraphrase_scores_high_in_any_language(lang, sentence, close, far):
    high, low = scores([(sentence, close), (sentence, far)], Sts(lang))
    assert low < 2.5 < high <= 5


def test_arabic_synonyms_and_particles():
    (row,) = Sts("ar").score("الصبي يلعب بكرة", "الأولاد يلعبون الكرة")
    assert [match.via for match in row.matches] == ["synonym", "stem", "lemma"]


def test_numbers_match_only_their_equals():
    assert scores([("1990", "1991"), ("٣٤", "34")], Sts("ar")) == [0, 5]


def test_the_command_shows_what_matched(cli):
    arguments = "sts", "score", "Dogs chase the guitarist", "the dog chased a guitar", "--lang", "en"
    (row,) = cli(*arguments, "--format", "json").rows
    assert [(m["word1"], m["word2"], m["via"]) for m in row["matches"]] == [
        ("dogs", "dog", "stem"),
        ("chase", "chased", "stem"),
        ("the", "the", "word"),
        ("guitarist", "guitar", "spelling"),
    ]
    assert "guitarist  guitar" in cli(*arguments).out
    assert "dogs=dog, chase=chased, the, guitarist~guitar 0." in cli(*arguments, "--format", "csv").out


def test_every_row_of_a_file_is_answered_in_order(cli):
    Path("pairs.tsv").write_text('"An open quote\tan open quote\n?!\tcats\ncats\t\n=dogs\tcats\n')
    done = cli("sts", "score", "--pairs", "pairs.tsv", "--lang", "en", "--format", "json")
    assert [(row["sentence1"], row["score"]) for row in done.rows] == [
        ('"An open quote', 5),
        ("?!", None),
        ("cats", None),
        ("=dogs", 0),
    ]
    assert "No score for 2 of 4 pairs" in done.err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["one"], "two sentences"),
        (["a", "b", "--pairs", "f"], "either"),
        (["a", "b", "--columns", "1,2"], "no effect without a file"),
        (["--pairs", "absent.tsv"], "absent.tsv"),
        (["رجل يمشي", "رجل يجري"], "--lang"),
        (["a", "b", "--lang", "english"], "language code"),
        (["a", "b", "--model", "absent.json"], "absent.json: No such file"),
        (["a", "b", "--vectors", "v.txt"], "--vectors"),
        (["a", "b", "--stemmer", "nonesuch"], "Unknown stemmer"),
        (["a", "b", "--db", "absent.duckdb"], "absent.duckdb"),
        (["word " * 2001, "b"], "the limit is 2,000"),
    ],
)
def test_a_mistake_is_named(cli, arguments, said):
    done = cli("sts", "score", *arguments)
    assert (done.code, done.out, done.err.count("\n")) == (1, "", 1)
    assert said in done.err
    assert not list(Path().glob("*.duckdb"))


def test_a_pair_must_be_two_strings():
    with pytest.raises(OptionError, match="Pair 2"):
        scores([("a", "b"), ("a", float("nan"))])
    assert scores([]) == []


def test_a_missing_package_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "wordfreq", None)
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    weights.frequency_lists.cache_clear()
    with pytest.raises(MissingExtraError, match=r"\[sts\]"):
        scores([("a", "b")])
    with pytest.raises(MissingExtraError, match=r"\[neural\]"):
        scores([("a", "b")], model="any/model")


@pytest.fixture
def topical(index_of):
    draw = random.Random(0)
    topics = [
        ["car", "automobile", *(f"road{c}" for c in "abcdef")],
        *([f"{c}x{d}" for d in "abcdefgh"] for c in "bfgkpw"),
    ]
    return index_of([" ".join(["zebra", *draw.sample(draw.choice(topics), 4)]) for _ in range(1500)])


def test_an_index_relates_words(topical, monkeypatch, cli):
    pairs = [("car", "automobile"), ("car", "bxa"), ("zebra car", "zebra automobile"), ("unseen words", "unseen word")]
    assert cli("sts", "score", *pairs[0], "--format", "json").rows[0]["score"] == scores(pairs)[0] == 0

    monkeypatch.setattr(scorers, "FITTED", FITTED._replace(related=0.2, synonymous=0.6, credit=0.2, unhelped=()))
    related, unrelated, replaced, unseen = rows = topical.sts.score_pairs(pairs)
    assert related.score > unrelated.score == 0
    assert related.matches[0].via == "corpus"
    assert replaced.matches[1].similarity == related.matches[0].similarity
    assert unseen.score == 5
    assert [row.score for row in rows] == [topical.sts.score(*pair)[0].score for pair in pairs]
    assert "is in 'en', not 'de'" in cli("sts", "score", "a", "b", "--db", topical.path, "--lang", "de").err


def test_an_index_is_left_out_where_it_does_not_help(topical, monkeypatch):
    monkeypatch.setattr(scorers, "FITTED", FITTED._replace(unhelped=("en",)))
    table = topical.sts.score("car", "automobile")
    assert table[0].score == 0
    assert "similarities are not used" in table.notes[0]


def test_an_index_gives_the_weights_only_where_wordfreq_has_none(topical, monkeypatch):
    pairs = [("zebra car", "zebra 12")]
    assert scores(pairs, topical.sts) == scores(pairs)
    monkeypatch.setattr(scorers, "listed_shares", lambda *_: None)
    assert scores(pairs, topical.sts)[0] < 0.5 < scores(pairs)[0]


def test_the_repaired_stemmer_comes_from_the_index(worked):
    assert worked.sts.score("cats drink", "cat drinks", stemmer="repaired")[0].score == 5


@pytest.mark.neural
def test_a_neural_model_knows_synonyms_and_languages(cli):
    pairs = [("A man buys a car", "رجل يشتري سيارة"), ("A man buys a car", "It rains in Spain"), ("word " * 300, "a")]
    table = Sts().score_pairs(pairs, model=NEURAL)
    assert 0 <= table[1].score < 1.5 < 4 < table[0].score <= 5
    assert "only the first" in table.notes[0]
    (alone,) = cli("sts", "score", *pairs[0], "--model", NEURAL, "--format", "json").rows
    assert alone["score"] == pytest.approx(table[0].score, abs=1e-5)


@pytest.mark.neural
def test_a_folder_that_holds_no_model_is_refused(cli):
    Path("empty").mkdir()
    done = cli("sts", "score", "a", "b", "--model", "empty")
    assert done.code == 1
    assert "neither a file from `sts train`" in done.err
