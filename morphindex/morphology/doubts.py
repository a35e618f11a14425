"""What speaks against a cut. Each doubt is 0 for an ideal compound, and takes its weight off the log-odds."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

import numpy as np

from morphindex.morphology.cuts import Cuts, Joint, Modifiers, values
from morphindex.runtime.arrays import Array


class Doubt(StrEnum):
    LANGUAGE = "this corpus has few compounds"
    LITTLE_SHOWN = "this small corpus shows too few compounds"
    ODD_JOINT = "this corpus seldom joins words this way"
    SHORT = "a side this short can match by accident"
    COMMON_WORD = "the whole is common, and its sides are short"
    LISTED_WORD = "the lexicon lists the whole"
    UNLISTED_WORD = "the whole recurs but the lexicon lacks it, as it does names"
    NAME = "it is a name"
    HEAD_ACCIDENT = "'{right}' often ends words by accident"
    HEAD_UNTRIED = "'{right}' heads few other words"
    HEAD_BOUND = "'{right}' is more of a suffix than a word"
    HEAD_EVERYWHERE = "'{right}' ends as many words as a suffix does"
    HEAD_INFLECTED = "'{right}' is no lemma"
    HEAD_FIXED = "'{right}' hardly inflects"
    HEAD_UNLISTED = "the lexicon lacks '{right}'"
    HEAD_CAPITALS = "'{right}' takes a capital, and the words that end with it do not"
    HEAD_LENT = "the corpus lacks '{right}'"
    LEFT_ACCIDENT = "'{left}' often starts words by accident"
    LEFT_EVERYWHERE = "'{left}' starts as many words as a prefix does"
    LEFT_BOUND = "'{left}' never stands alone"
    LEFT_FIXED = "'{left}' hardly inflects"
    LEFT_GRAMMAR = "'{left}' is as frequent as a grammar word"


# benchmarks/compound_fit.py prints these. The first of each pair is for a corpus on its own, and the second for a small
# one that the lexicon lends words to.
UNDOUBTED = (8.05, 9.56)
WEIGHTS = {
    Doubt.LANGUAGE: (3.38, 2.75),
    Doubt.ODD_JOINT: (0.8, 0.08),
    Doubt.SHORT: (0.4, 2.59),
    Doubt.COMMON_WORD: (0.69, 0.46),
    Doubt.LISTED_WORD: (0.98, 0.18),
    Doubt.UNLISTED_WORD: (1.21, 0.0),
    Doubt.HEAD_ACCIDENT: (3.28, 5.05),
    Doubt.HEAD_UNTRIED: (0.87, 0.55),
    Doubt.HEAD_BOUND: (0.54, 1.03),
    Doubt.HEAD_EVERYWHERE: (1.68, 0.38),
    Doubt.HEAD_INFLECTED: (2.21, 3.27),
    Doubt.HEAD_FIXED: (1.07, 0.88),
    Doubt.HEAD_UNLISTED: (2.08, 1.25),
    Doubt.HEAD_CAPITALS: (2.4, 2.04),
    Doubt.HEAD_LENT: (0.0, 1.14),
    Doubt.LEFT_ACCIDENT: (1.03, 0.76),
    Doubt.LEFT_EVERYWHERE: (0.66, 0.53),
    Doubt.LEFT_BOUND: (1.27, 1.54),
    Doubt.LEFT_FIXED: (1.67, 1.4),
    Doubt.LEFT_GRAMMAR: (0.38, 1.14),
}
# No other evidence outweighs this.
VETO = 100.0

# From this share of clear compounds among its lemmas, a language compounds freely. Below the second, lent words
# would mostly be suffixes and accidents.
_FREELY, _HARDLY = 0.15, 0.1
# A joint with this share of the compounds is beyond doubt, and a side with this many letters or tokens no accident.
_USUAL_JOINT, _SAFE_LENGTH, _SAFE_TOKENS = 0.2, 7, 30
# More tokens than this do not make a name likelier: a corpus's own jargon has them too.
_RECURRING = 4
# A grammar word has this share of the tokens, and this many times that of the mean lemma.
_GRAMMAR_SHARE, _GRAMMAR_TIMES = 1 / 3000, 3
# Among fewer lemmas, a handful would be an affix's share.
_SMALLEST_VOCABULARY = 2000


def doubts_about(cuts: Cuts, modifiers: Modifiers, joints: Sequence[Joint]) -> Iterator[tuple[Doubt, Array]]:
    """A lemma's own share is taken out of the counts, so it is judged by the other lemmas, as an unseen one is."""
    pieces, head, seen = cuts.inventory.pieces, cuts.head, cuts.own >= 0
    likely_modifier, likely_head = likely(cuts, modifiers)

    rate = sum(joint.share for joint in sorted(joints))
    reluctance = _excess(np.array(_FREELY / (rate + 0.003)))
    yield Doubt.LITTLE_SHOWN, pieces.helped[head] * (rate < _HARDLY)
    yield Doubt.LANGUAGE, np.full(len(head), reluctance)
    yield Doubt.ODD_JOINT, reluctance * _excess(_USUAL_JOINT / (modifiers.usage + 0.001))
    shortness = _excess(_SAFE_LENGTH / np.minimum(cuts.at, cuts.head_length))
    yield Doubt.SHORT, shortness
    yield Doubt.COMMON_WORD, shortness * np.log1p(values(pieces.frequency / np.maximum(pieces.forms, 1), cuts.own))
    yield Doubt.LISTED_WORD, values(pieces.listed > 0, cuts.own)
    unlisted = np.maximum(-pieces.listed, 0)
    yield Doubt.UNLISTED_WORD, values(unlisted * np.log1p(np.minimum(pieces.frequency, _RECURRING)), cuts.own)
    yield Doubt.NAME, values(pieces.is_name, cuts.own)

    lemmas = np.maximum(pieces.lemmas[head], _SMALLEST_VOCABULARY * pieces.helped[head])
    ends = np.maximum(pieces.ends[head] - seen, 0)
    ends_well = np.maximum(pieces.ends_well[head] - seen * likely_modifier, 0)
    ends_capitals = pieces.ends_capitals[head] - likely_modifier * values(pieces.capitals, cuts.own)
    yield Doubt.HEAD_ACCIDENT, 1 - (ends_well + 0.5) / (ends + 1)
    yield Doubt.HEAD_UNTRIED, 1 / (ends_well + 1)
    yield Doubt.HEAD_BOUND, _excess(np.e * (ends + 1) / pieces.frequency[head])
    yield Doubt.HEAD_EVERYWHERE, np.log1p(500 * ends / lemmas)
    yield Doubt.HEAD_INFLECTED, pieces.is_lemma[head] == 0
    yield Doubt.HEAD_FIXED, 1 / pieces.forms[head]
    yield Doubt.HEAD_UNLISTED, unlisted[head]
    yield Doubt.HEAD_CAPITALS, np.maximum(pieces.capitals[head] * ends_well - ends_capitals, 0) / (ends_well + 0.5)
    yield Doubt.HEAD_LENT, pieces.lent[head] * _excess((_SAFE_LENGTH + 1) / cuts.head_length)

    left = cuts.left
    starts = np.maximum(values(pieces.starts, left) - seen, 0)
    starts_well = np.maximum(values(pieces.starts_well, left) - seen * likely_head, 0)
    yield Doubt.LEFT_ACCIDENT, _excess((starts + 1) / (starts_well + 0.3))
    yield Doubt.LEFT_EVERYWHERE, np.log1p(1000 * starts / lemmas)
    yield Doubt.LEFT_BOUND, values(pieces.frequency, left) == 0
    yield Doubt.LEFT_FIXED, 1 / np.maximum(values(pieces.forms, modifiers.row), 1)
    usual = np.maximum(_GRAMMAR_SHARE, _GRAMMAR_TIMES / pieces.lemmas[head] * pieces.helped[head])
    yield Doubt.LEFT_GRAMMAR, _excess(values(pieces.share, modifiers.row) / usual)


def likely(cuts: Cuts, modifiers: Modifiers) -> tuple[Array, Array]:
    """From 0 to 1, how far each cut's modifier and head are too long and too frequent to be there by accident."""
    frequency = cuts.inventory.pieces.frequency

    def grade(tokens: Array, length: Array, enough: int) -> Array:
        return np.minimum(np.log1p(tokens) / np.log(_SAFE_TOKENS), 1) * np.clip((length - 2) / (enough - 2), 0, 1)

    as_modifier = values(frequency, modifiers.row) * np.minimum(10 * modifiers.usage, 1)
    return grade(as_modifier, cuts.at, 4), grade(frequency[cuts.head], cuts.head_length, 5)


def _excess(ratio: Array) -> Array:
    return np.log(np.maximum(ratio, 1))
