"""The words that an export covers, each with its terms."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from morphindex.errors import OptionError
from morphindex.files.overrides import Overrides
from morphindex.morphology.overruling import Relabelling
from morphindex.morphology.stemming import open_corpus, open_morphology, stems
from morphindex.morphology.terms import GRAM_LETTERS, facts_with_parts, word_terms
from morphindex.search.fallback import Fallback
from morphindex.settings import Settings
from morphindex.stemmers.registry import needs_corpus
from morphindex.store.index_file import IndexFile
from morphindex.store.staleness import overrides_of
from morphindex.text.normalisation import is_plain, normalise


class Member(NamedTuple):
    word: str
    frequency: int
    lemma: str
    families: tuple[str, ...]
    pieces: tuple[str, ...] = ()  # the starts of its parts after the first

    @classmethod
    def of(cls, word: str, stem: str, frequency: int) -> Member:
        return cls(word, frequency, stem, (stem,))


def stemmed_members(file: IndexFile, settings: Settings) -> tuple[list[Member], tuple[str, ...]]:
    """The words of the corpus and of the overrides, and notes."""
    with open_corpus(file, settings) as corpus:
        rows = stems(corpus)
        members = _some([Member.of(row.word, row.stem, row.frequency) for row in rows])
        if corpus.stemmer and needs_corpus(settings.stemmer) and settings.rules in (None, 100):
            unseen = sorted(set(overrides_of(corpus.store).words).difference(row.word for row in rows))
            members += map(Member.of, unseen, corpus.stemmer.stem(unseen), [0] * len(unseen), strict=True)
    return members, rows.notes


def term_members(file: IndexFile, settings: Settings, with_lexicon: bool = True) -> list[Member]:
    """The words of the corpus and of the overrides; `with_lexicon`, their parts and the other forms of their lemmas."""
    with open_morphology(file, settings) as (corpus, morphology):

        def analysed(counts: Mapping[str, int]) -> tuple[list[Member], set[str]]:
            """With the parts that are not among their lemmas."""
            lemmas = [lemma for lemma, _ in morphology.lemmas(list(counts))]
            facts = facts_with_parts(morphology, lemmas)
            found = zip(counts.items(), word_terms(list(counts), lemmas, facts), strict=True)
            return [
                Member(word, count, lemma, families, tuple(piece[:GRAM_LETTERS] for piece in pieces[1:]))
                for (word, count), (lemma, families, pieces) in found
            ], facts.keys() - lemmas

        counts = {row.word: row.frequency for row in _some(stems(corpus))}
        members, parts = analysed(dict.fromkeys(morphology.overrides.words, 0) | counts)
        if not with_lexicon:
            return members
        members += analysed(dict.fromkeys(sorted(parts.difference(counts, morphology.overrides.words)), 0))[0]
        lemmas, words, lang = {own.lemma for own in members}, {own.word for own in members}, corpus.lang
        is_known = cache(lambda lemma: (spelled := normalise(lemma, lang)) in lemmas or spelled in words)
        forms = {normalise(form, lang) for form, lemma in morphology.lexicon.load(False).forms() if is_known(lemma)}
        unseen = dict.fromkeys(sorted(filter(is_plain, forms - words)), 0)
        return members + [own for own in analysed(unseen)[0] if own.lemma in lemmas]


def _some[T](words: Iterable[T]) -> list[T]:
    if not (found := list(words)):
        raise OptionError("The index has no words, so there is nothing to export. Ingest some text.")
    return found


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
