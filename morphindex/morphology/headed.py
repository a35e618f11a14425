"""The lemmas of compounds that the lexicon lacks: a compound inflects as its head does."""

from collections.abc import Callable, Container, Mapping
from functools import cache, partial

from morphindex.morphology.analogy import GUESSED, Analogy, Known, Lemma
from morphindex.morphology.compounds import Division
from morphindex.morphology.cuts import keys_of
from morphindex.morphology.lemma_lexicon import LemmaLexicon
from morphindex.text.normalisation import shared_start

# A guess that drops this many letters may have taken a head for an ending.
_SHORTEST_HEAD = 4
# An inflected head this long is seldom a suffix. A word with a cut this sure, or with three parts, is seldom a name.
_SAFE_HEAD, _SURE = 5, 0.9

# The divisions of these words and of their sides, at least.
Divide = Callable[[list[str]], Mapping[str, Division]]


def unseen_lemmas(
    words: list[str], analogy: Analogy, known: Known, divide: Divide, whole: Container[str] = ()
) -> list[Lemma]:
    return by_heads(words, analogy.lemmas(words, known), divide, analogy.lexicon, whole)


def by_heads(
    words: list[str], found: list[Lemma], divide: Divide, lexicon: LemmaLexicon, whole: Container[str] = ()
) -> list[Lemma]:
    """Mend the lemmas that were `found` for the words, other than those that the user wants `whole`."""
    open_ = [at for at, own in enumerate(found) if not own.listed]
    shortened = {at for at in open_ if found[at].via == GUESSED and _drops_much(words[at], found[at].lemma)}
    division = _despite_endings([*(found[at].lemma for at in open_), *(words[at] for at in shortened)], divide)
    with_plain_head = cache(partial(_with_plain_head, division, lexicon, whole))
    mended = found.copy()
    for at in open_:
        start = words[at] if at in shortened and division(words[at]).parts else found[at].lemma
        if (own := division(start)).parts and (lemma := with_plain_head(start)) != found[at].lemma:
            mended[at] = Lemma(lemma, f"a compound of {with_plain_head(own.head)}")
    return mended


def _with_plain_head(
    division: Callable[[str], Division], lexicon: LemmaLexicon, whole: Container[str], word: str
) -> str:
    own = division(word)
    if not own.parts or word.endswith(own.parts[-1]) or word in whole or any(lexicon.entries(word)):
        return word
    written, plain = word[own.at :], _with_plain_head(division, lexicon, whole, own.head)
    left, right, head = keys_of([word[: own.at], written, plain])
    return word if right == head or written in lexicon.entries(written) else left + plain


def _despite_endings(words: list[str], divide: Divide) -> Callable[[str], Division]:
    """A word that stays whole with its head inflected is still cut where, with a plain head, it surely would be."""
    divisions = divide(words)
    plain = {
        word: word[: own.at] + own.head
        for word, own in zip(words, map(divisions.__getitem__, words), strict=True)
        if own.head and not own.parts and len(word) - own.at >= _SAFE_HEAD and not word.endswith(own.head)
    }
    others = divide(list(plain.values())) if plain else {}
    cut = {
        word: own
        for word, own in zip(plain, map(others.__getitem__, plain.values()), strict=True)
        if own.at == divisions[word].at and (own.confidence >= _SURE or len(own.parts) > 2)
    }
    return lambda word: cut.get(word) or others.get(word) or divisions[word]


def _drops_much(word: str, guess: str) -> bool:
    return len(guess) < len(word) - 1 and len(word) - shared_start(word, guess) >= _SHORTEST_HEAD
