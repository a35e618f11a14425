"""What `sts score` makes of negation, roles and numbers, and how it accounts for the points."""

import random
from decimal import Decimal
from pathlib import Path

import pytest

from morphindex.sts.api import Sts
from morphindex.sts.wording import Wording

LINES = (Path(__file__).parent / "data" / "sts-contrasts.txt").read_text(encoding="utf-8").splitlines()[1:]
CONTRASTS = [line.split(" | ") for line in LINES]
LANGUAGES = sorted({lang for lang, *_ in CONTRASTS})


def reasons(row):
    return ",".join(cost.reason for cost in row.costs if cost.reason != "words") or "-"


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_conflict_is_found_where_there_is_one(lang):
    cases = [case[1:] for case in CONTRASTS if case[0] == lang]
    rows = Sts(lang).score_pairs([(a, b) for _, a, b in cases])
    assert [[reasons(row), *row[:2]] for row in rows] == cases
    assert [row[:3] for row in rows if reasons(row) != "-" and row.score > 3.8] == []


@pytest.mark.parametrize(
    ("lang", "first", "second"),
    [
        ("en", "The film isn't good", "The film is not good"),
        ("en", "She quickly closed the door", "She closed the door quickly"),
        ("en", "1,000", "1000"),
        ("de", "Gestern kaufte die Frau ein Auto", "Die Frau kaufte gestern ein Auto"),
        ("fi", "Koira puri miestä", "Miestä puri koira"),
    ],
)
def test_the_same_thing_in_another_way_costs_nothing(lang, first, second):
    (row,) = Sts(lang).score(first, second)
    assert (row.score, row.costs) == (5, ())


@pytest.mark.parametrize("lang", LANGUAGES)
def test_any_jumble_is_symmetric_independent_and_accounted_for(lang):
    draw, pairs = random.Random(0), []
    sentences = [text.split() for case in CONTRASTS if case[0] == lang for text in case[2:]]
    for _ in range(300):
        words = [*draw.choice(sentences), *draw.choice(sentences), ",", "-5", "3"]
        pairs.append(tuple(" ".join(draw.sample(words, draw.randint(len(words) - 3, len(words)))) for _ in "ab"))
    rows = Sts(lang).score_pairs(pairs)
    together = [row.score for row in rows]
    assert together == [row.score for row in Sts(lang).score_pairs([pair[::-1] for pair in pairs[::-1]])][::-1]
    assert together[:10] == [Sts(lang).score(*pair)[0].score for pair in pairs[:10]]
    assert [row.score + sum(cost.points for cost in row.costs) for row in rows] == pytest.approx([5] * len(pairs))
    assert {row.score for row in Sts(lang).score_pairs([(a, a) for a, _ in pairs])} == {5}


@pytest.mark.parametrize("lang", LANGUAGES)
def test_texts_with_next_to_nothing(lang):
    texts = ["", "?", "-", "5", "do", "not", "n't", "minus", "9" * 5000]
    for text in texts:
        assert Sts(lang).score(text, text)[0].score == (5 if text.strip("?-") else None)
        assert Sts(lang).score(text, "")[0][2:] == (None, (), ())


@pytest.mark.parametrize(
    ("lang", "text", "values"),
    [
        ("en", "1,000.50, 1,00,000 and .5", "1000.5 100000 0.5"),
        ("en", "-5 (−3) -$20, but 5-10, F-16 and 7 - 2", "-5 -3 -20 5 10 16 7 2"),
        ("en", "two hundred and six cats and twenty-five dogs", "206 25"),
        ("en", "2.5 million, one two, 3 100 and 1 000", "2500000 1 2 3 100 1000"),
        ("en", "5km on 1.2.2020", "5"),
        ("de", "1.000,5 und 1,000 und 3.5", "1000.5 1 3.5"),
        ("de", "Achtung: zweihundertfünfundzwanzig, eine Million", "225 1000000"),
        ("el", "είκοσι πέντε, δεκατρία, δύο χιλιάδες", "25 13 2000"),
        ("tr", "1.000'den iki yüz elli bin ön", "1000 250000"),
        ("fi", "12\xa0345,6 ja kaksikymmentäviisi", "12345.6 25"),
        ("ar", "خمسة وعشرون، و٣٫٥، ١٬٠٠٠، ثلاثة عشر", "25 3.5 1000 13"),
    ],
)
def test_numbers_are_read_as_the_language_writes_them(lang, text, values):
    wording = Wording([text], lang)
    found = [wording.values[token] for token in wording.tokens if wording.is_number[token]]
    assert found == list(map(Decimal, values.split()))


def test_the_command_shows_what_cost_points(cli):
    arguments = "sts", "score", "The old film is good", "The film isn't good", "--lang", "en"
    (row,) = cli(*arguments, "--format", "json").rows
    assert [tuple(cost.values())[:3] for cost in row["costs"]] == [
        ("words", "old", "not"),
        ("negation", "good", "not good"),
    ]
    assert "negation  good    not good" in cli(*arguments).out
    assert f"negation {row['costs'][1]['points']:.2f} (good | not good)" in cli(*arguments, "--format", "csv").out
