"""The constants of the default score."""

from typing import NamedTuple


class Tuning(NamedTuple):
    chance: float  # an overlap of spelling up to this earns nothing
    root: float  # in Arabic, the part of the overlap that is the roots'
    synonym: float  # what two listed synonyms earn
    half_weight: float  # log10 of the share of running text at which a word's weight is halved
    noun: float  # how many times an Arabic noun counts
    digits: float  # the weight of a number in digits
    number_word: float  # what a number in words weighs beyond its rarity
    opening: float  # how much less a sentence's first word counts
    power: float  # of the matched share
    difference: float  # as in Tversky's ratio model, what is not shared counts only this much
    length: float  # the power of the sentences' weight by which it falls
    numbers: float  # the share of the score that each kind of conflict costs
    negation: float
    roles: float
    doubt: float  # the power of the matched share by which the last two fall
    related: float  # the `similarity` in an index from which two words earn something
    synonymous: float  # and at which they earn the most
    credit: float  # that most
    unhelped: tuple[str, ...]  # languages where such credit lowered the correlation with ratings, and is not given


# From benchmarks/sts_fit.py.
FITTED = Tuning(
    chance=0.3,
    root=0.96,
    synonym=0.72,
    half_weight=-3.3,
    noun=1.33,
    digits=1.46,
    number_word=0.21,
    opening=0.19,
    power=1.41,
    difference=0.33,
    length=0.36,
    numbers=0.21,
    negation=0.4,
    roles=0.4,
    doubt=1.5,
    related=0.3,
    synonymous=0.6,
    credit=0.2,
    unhelped=("ar",),
)
