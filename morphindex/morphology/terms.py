"""The terms of a word: what a search engine indexes and asks for, field by field.

benchmarks/search_designs.py compares them with other designs.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from morphindex.morphology.learned import LemmaFacts, Morphology
from morphindex.text.normalisation import fold_all

GRAM_SIZE, GRAM_LETTERS = 3, 6
EDGE = "_"


class TermField(NamedTuple):
    name: str
    mark: str  # starts its terms in a list of all fields. No word starts so
    matches: bool  # whether it decides which documents are found. The others only rank those


LEMMA = TermField("lemma", "", False)
FAMILY = TermField("family", "~", True)
GRAMS = TermField("grams", "#", False)
FIELDS = (LEMMA, FAMILY, GRAMS)


class WordTerms(NamedTuple):
    """A word's tokens in each of the `FIELDS`, in that order. Those of one field stand at successive positions."""

    lemma: str
    family: tuple[str, ...]  # its own, or that of each part
    pieces: tuple[str, ...]  # the word and its parts after the first, folded. The tokens are their `grams_of`


def grams_of(piece: str) -> list[str]:
    """Those of its first letters: `_fa fah ahr hrr rra` for fahrrad, and `_ra rad ad_` for rad."""
    start = f"{EDGE}{piece}{EDGE}"[: GRAM_LETTERS + 1]
    return [start[at : at + GRAM_SIZE] for at in range(len(start) - GRAM_SIZE + 1)]


def facts_with_parts(morphology: Morphology, lemmas: list[str]) -> dict[str, LemmaFacts]:
    facts = morphology.facts(lemmas)
    return facts | morphology.facts(list({part for own in facts.values() for part in own.parts} - facts.keys()))


def word_terms(words: list[str], lemmas: list[str], facts: Mapping[str, LemmaFacts]) -> list[WordTerms]:
    """`facts` has those of the lemmas, and of their parts."""
    parts = list({part for own in facts.values() for part in own.parts})
    families, folded = {part: facts[part].family for part in parts}, dict(zip(parts, fold_all(parts), strict=True))
    found = []
    for word, lemma in zip(fold_all(words), lemmas, strict=True):
        own, pieces = lemma_terms(facts[lemma], families, folded)
        found.append(WordTerms(lemma, own, (word, *pieces)))
    return found


def lemma_terms(
    facts: LemmaFacts, families: Mapping[str, str], pieces: Mapping[str, str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A lemma's families and its later pieces, given the family and the piece of each part."""
    if not (parts := facts.parts):
        return (facts.family,), ()
    return tuple(map(families.__getitem__, parts)), tuple(map(pieces.__getitem__, parts[1:]))


def marked_terms(words: list[WordTerms]) -> list[tuple[str, ...]]:
    """Each word's distinct terms over all fields."""
    grams = cache(lambda start: [GRAMS.mark + gram for gram in grams_of(start)])
    found = []
    for lemma, families, pieces in words:
        terms = [LEMMA.mark + lemma, *map(FAMILY.mark.__add__, families)]
        for piece in pieces:
            terms += grams(piece[:GRAM_LETTERS])
        found.append(tuple(dict.fromkeys(terms)))
    return found


def terms_of(morphology: Morphology, words: list[str]) -> list[WordTerms]:
    """Of normalised words, seen or not."""
    lemmas = [lemma for lemma, _ in morphology.lemmas(words)]
    return word_terms(words, lemmas, facts_with_parts(morphology, lemmas))


def field_of(term: str) -> TermField:
    return next(field for field in reversed(FIELDS) if term.startswith(field.mark))
