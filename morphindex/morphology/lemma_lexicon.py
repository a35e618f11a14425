"""What is known about lemmas before any corpus is read: simplemma's dictionary, or a user's table."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

lazy from simplemma import strategies

from morphindex.text.languages import library_code
from morphindex.text.normalisation import normalise


class LemmaLexicon(NamedTuple):
    """Each function takes a normalised word. It gives normalised lemmas, and None where it has none."""

    entries: Callable[[str], tuple[str | None, str | None]]  # for the word in lower case, and with a capital
    guess: Callable[[str], str | None]  # for a word with no entry
    binding: bool = False  # whether the corpus has no say on a word with an entry

    def readings(self, word: str, capitals: float = 0) -> tuple[str | None, str | None]:
        """The entry that fits the share of a word's tokens with a capital, and the other one."""
        small, capital = self.entries(word)
        return (capital, small) if capital and (capitals > 0.5 or not small) else (small, capital)


def table_lexicon(table: Mapping[str, str]) -> LemmaLexicon:
    """From normalised forms and their lemmas. A lemma needs no row of its own."""
    listed = {lemma: lemma for lemma in table.values()} | dict(table)
    return LemmaLexicon(lambda word: (listed.get(word), None), lambda word: None, binding=True)


NO_LEXICON = table_lexicon({})


def simplemma_lexicon(lang: str) -> LemmaLexicon | None:
    """None if the language has no dictionary. The dictionary loads with the first word that is looked up."""
    code = library_code(lang, strategies.dictionaries.dictionary_factory.SUPPORTED_LANGUAGES.__contains__)
    if not code:
        return None
    exact, rules = strategies.DictionaryLookupStrategy().exact_lemma, strategies.DefaultStrategy().get_lemma

    def spelled(lemma: str | None) -> str | None:
        return normalise(lemma, lang) or None if lemma else None

    def entries(word: str) -> tuple[str | None, str | None]:
        capital = word.capitalize()
        return spelled(exact(word, code)), spelled(exact(capital, code)) if capital != word else None

    return LemmaLexicon(entries, lambda word: spelled(rules(word, code)))
