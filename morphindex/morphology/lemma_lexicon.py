"""What is known about lemmas before any corpus is read: simplemma's dictionary, or a user's table."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

lazy from simplemma import strategies

from morphindex.text.languages import library_code
from morphindex.text.normalisation import normalise, shared_start
lazy from morphindex.stemmers.dictionaries import Dictionaries

_SHORTEST_PART = 3


class LemmaLexicon(NamedTuple):
    """The first two take a normalised word. They give normalised lemmas, and None where there is none."""

    entries: Callable[[str], tuple[str | None, str | None]]  # for the word in lower case, and with a capital
    guess: Callable[[str], str | None]  # for a word with no entry
    binding: bool = False  # whether the corpus has no say on a word with an entry
    forms: Callable[[], Iterable[tuple[str, str]]] = tuple  # all, each with its lemma, as the lexicon spells them

    def readings(self, word: str, capitals: float = 0) -> tuple[str | None, str | None]:
        """The entry that fits the share of a word's tokens with a capital, and the other one."""
        small, capital = self.entries(word)
        return (capital, small) if capital and (capitals > 0.5 or not small) else (small, capital)


def table_lexicon(table: Mapping[str, str]) -> LemmaLexicon:
    """From normalised forms and their lemmas. A lemma needs no row of its own."""
    listed = {lemma: lemma for lemma in table.values()} | dict(table)
    return LemmaLexicon(lambda word: (listed.get(word), None), lambda word: None, True, table.items)


NO_LEXICON = table_lexicon({})


def simplemma_lexicon(lang: str, unpacked: bool = True) -> LemmaLexicon:
    """`NO_LEXICON` if the language has no dictionary.

    Only the millions of lookups in learning repay a large one being `unpacked`, which makes each three times as fast.
    """
    dictionaries = strategies.dictionaries
    if not (code := library_code(lang, dictionaries.dictionary_factory.SUPPORTED_LANGUAGES.__contains__)):
        return NO_LEXICON
    source = dictionaries.DEFAULT_DICTIONARY_FACTORY if unpacked else Dictionaries()
    dictionary, exact = source.get_dictionary(code), strategies.DictionaryLookupStrategy(source).exact_lemma
    rules = strategies.DefaultStrategy(dictionary_factory=source).get_lemma

    def spelled(lemma: str | None) -> str | None:
        return normalise(lemma, lang) or None if lemma else None

    def entries(word: str) -> tuple[str | None, str | None]:
        capital = word.capitalize()
        return spelled(exact(word, code)), spelled(exact(capital, code)) if capital != word else None

    return keeping_heads(LemmaLexicon(entries, lambda word: spelled(rules(word, code)), forms=dictionary.items))


def keeping_heads(lexicon: LemmaLexicon) -> LemmaLexicon:
    """Without the guesses that take a compound's head for an ending, as simplemma's of aamu for Finnish aamukalja."""

    def guess(word: str) -> str | None:
        if not (lemma := lexicon.guess(word)) or lemma.startswith(word):
            return lemma
        # The guess can share a letter with the head, or change the modifier's last one.
        shared = shared_start(word, lemma)
        tails = (word[at:] for at in range(max(shared - 1, _SHORTEST_PART), shared + 2))
        return None if any(len(tail) >= _SHORTEST_PART and tail in lexicon.entries(tail) for tail in tails) else lemma

    return lexicon._replace(guess=guess)
