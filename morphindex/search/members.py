"""The words that an export covers, each with its terms."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from itertools import batched, filterfalse
from typing import NamedTuple

from morphindex.errors import OptionError
from morphindex.files.overrides import Overrides
from morphindex.morphology.learned import Morphology
from morphindex.morphology.overruling import Relabelling
from morphindex.morphology.scope import word_blocks
from morphindex.morphology.stemming import open_corpus, open_morphology
from morphindex.morphology.terms import GRAM_LETTERS, lemma_terms
from morphindex.search.fallback import Fallback
from morphindex.settings import Settings
from morphindex.stemmers.registry import needs_corpus
from morphindex.store.corpus import Corpus
from morphindex.store.index_file import IndexFile
from morphindex.store.staleness import overrides_of
from morphindex.text.normalisation import fold_all, is_plain, normalise, normalise_all
from morphindex.text.packed import PackedWords

# What a word takes at the peak of an export or a diff, with its rules.
_MEMBER_BYTES = 900
_BLOCK_FORMS = 50_000


class Member(NamedTuple):
    word: str
    frequency: int
    lemma: str
    families: tuple[str, ...]
    pieces: tuple[str, ...] = ()  # the starts of its parts after the first

    @classmethod
    def of(cls, word: str, stem: str, frequency: int) -> Member:
        return cls(word, frequency, stem, (stem,))


class Stemmed(NamedTuple):
    """Most frequent first."""

    words: list[str]
    stems: list[str]
    frequency: list[int]


def most_members(file: IndexFile, held: int = 0) -> tuple[int, tuple[str, ...]]:
    """How many words fit the budget beside `held` bytes, and a note if the corpus has more."""
    with file.read() as store:
        ((words, _),), ids = store.rows("morphology.size"), store.header.next_word
    most = file.budget.room(ids, held=held) // _MEMBER_BYTES
    note = f"It covers the {most:,} most frequent of {words:,} words. A higher --memory-limit takes in more."
    return most, (note,) * (most < words)


def _stored(corpus: Corpus, most: int | None) -> Stemmed:
    assert corpus.stored_stemmer
    applied = corpus.applied_rules
    rules = {"every": applied is None, "wanted": {"word": applied or [""]}}
    stored = corpus.store.arrays("morphology.stemmed", id=corpus.stored_stemmer.id, most=most, **rules)
    if not len(stored["word"]):
        raise OptionError("The index has no words, so there is nothing to export. Ingest some text.")
    return Stemmed(*(stored[name].tolist() for name in ("word", "stem", "frequency")))


def stemmed_words(file: IndexFile, settings: Settings, most: int | None = None) -> tuple[Stemmed, tuple[str, ...]]:
    """The `most` frequent words of the corpus, and those of the overrides; and notes."""
    with open_corpus(file, settings) as corpus:
        found = _stored(corpus, most)
        if corpus.stemmer and needs_corpus(settings.stemmer) and settings.rules in (None, 100):
            unseen = sorted(set(overrides_of(corpus.store).words).difference(found.words))
            found.words.extend(unseen)
            found.stems.extend(corpus.stemmer.stem(unseen))
            found.frequency.extend([0] * len(unseen))
        return found, corpus.notes


def stemmed_members(file: IndexFile, settings: Settings, most: int) -> tuple[list[Member], tuple[str, ...]]:
    found, notes = stemmed_words(file, settings, most)
    return list(map(Member.of, *found, strict=True)), notes


def term_members(
    file: IndexFile, settings: Settings, most: int, with_lexicon: bool = True
) -> tuple[list[Member], tuple[str, ...]]:
    """As `stemmed_members`; `with_lexicon`, their parts too, and the other forms of their lemmas if those fit."""
    with open_morphology(file, settings) as (corpus, morphology):
        terms = _Terms(morphology)
        members, notes = terms.members(*_stored(corpus, most)), corpus.notes
        words = {own.word for own in members}
        members += terms.unlisted(list(filterfalse(words.__contains__, morphology.overrides.words)))
        if not with_lexicon:
            return members, notes
        words.update(morphology.overrides.words)
        members += terms.unlisted(parts := sorted(set(terms.parts).difference(terms.of_lemmas, words)))
        words.update(parts)
        forms = set[str]()
        for block in _forms_of(morphology, terms.of_lemmas, words):
            forms.update(block)
            if len(members) + len(forms) > most:
                return members, (*notes, "It leaves out the lexicon's other forms, to stay within --memory-limit.")
        return members + terms.unlisted(sorted(forms), terms.of_lemmas), notes


class _Terms:
    """Those of a lemma are made once, and its forms share them."""

    def __init__(self, morphology: Morphology) -> None:
        self._morphology = morphology
        self.of_lemmas: dict[str, tuple[str, tuple[str, ...], tuple[str, ...]]] = {}
        self.parts, self._pieces = dict[str, str](), dict[str, str]()  # each part's family, and its start

    def members(self, words: list[str], lemmas: list[str], frequency: list[int]) -> list[Member]:
        new = list(filterfalse(self.of_lemmas.__contains__, dict.fromkeys(lemmas)))
        for block in word_blocks(self._morphology.store, len(new)):
            facts = self._morphology.facts(new[block])
            parts = list({part for own in facts.values() for part in own.parts if part not in self.parts})
            self.parts.update((part, own.family) for part, own in self._morphology.facts(parts).items())
            self._pieces.update(zip(parts, (piece[:GRAM_LETTERS] for piece in fold_all(parts)), strict=True))
            for lemma in new[block]:
                families, pieces = lemma_terms(facts[lemma], self.parts, self._pieces)
                self.of_lemmas[lemma] = lemma, (lemma,) if families == (lemma,) else families, pieces
        found = zip(words, frequency, map(self.of_lemmas.__getitem__, lemmas), strict=True)
        return [Member(word, count, *own) for word, count, own in found]

    def unlisted(self, words: list[str], wanted: Container[str] | None = None) -> list[Member]:
        """For any words, as if they never occurred. It keeps those whose lemma is `wanted`."""
        found = []
        for block in word_blocks(self._morphology.store, len(words)):
            pairs = zip(words[block], self._morphology.lemmas(words[block]), strict=True)
            kept = {word: lemma for word, (lemma, _) in pairs if wanted is None or lemma in wanted}
            found += self.members(list(kept), list(kept.values()), [0] * len(kept))
        return found


def _forms_of(morphology: Morphology, lemmas: Container[str], words: Container[str]) -> Iterator[Iterable[str]]:
    """The lexicon's forms of these lemmas and words, other than the words, in blocks."""
    lang = morphology.store.header.language
    is_known = lru_cache(_BLOCK_FORMS)(lambda lemma: (own := normalise(lemma, lang)) in lemmas or own in words)
    forms = (form for form, lemma in morphology.lexicon.load(False).forms() if is_known(lemma))
    for block in batched(forms, _BLOCK_FORMS, strict=False):
        yield filter(is_plain, filterfalse(words.__contains__, normalise_all(PackedWords.of(block), lang).tolist()))


def approved(members: list[Member], overrides: Overrides, fallback: Fallback) -> list[Member]:
    """The fallback's classes, changed by the overrides and by nothing that was learned.

    A word of the overrides takes along the forms of its lemma that have its stem.
    """
    splits = {word: parts for word, parts in overrides.parts if parts}
    known = {own.word: own for own in members}
    for word in (*overrides.words, *(part for parts in splits.values() for part in parts)):
        known.setdefault(word, Member.of(word, word, 0))
    stem, tokens = dict(zip(known, fallback.stem(list(known)), strict=True)), Counter[str]()
    for word, own in known.items():
        tokens[stem[word]] += own.frequency
    relabelling = Relabelling.of(overrides, {word: stem[word] for word in overrides.words}, tokens)
    leaders = {(known[word].lemma, stem[word]): word for word in overrides.words}

    def class_of(word: str) -> str:
        leader = word if word in relabelling.words else leaders.get((known[word].lemma, stem[word]), word)
        return relabelling.applied(leader, stem[word], "")[0]

    compounds = {
        class_of(word): (tuple(map(class_of, parts)), tuple(part[:GRAM_LETTERS] for part in parts[1:]))
        for word, parts in splits.items()
    }
    return [
        Member(word, own.frequency, lemma, *compounds.get(lemma, ((lemma,), ())))
        for (word, own), lemma in zip(known.items(), map(class_of, known), strict=True)
    ]
