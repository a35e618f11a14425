"""Stemmers for European languages that come from optional packages."""

from morphindex.errors import StemmerError
from morphindex.extras import require
from morphindex.fingerprints import Inputs, fingerprint, inputs_of
from morphindex.stemmers.base import Stemmer, word_by_word
from morphindex.text.languages import library_code
from morphindex.text.normalisation import normalise


def release_of(package: str) -> tuple[str, Inputs]:
    """The version and the inputs of a stemmer that is all in one package."""
    return f"{package} {fingerprint(f'package:{package}')}", inputs_of(f"package:{package}")


def simplemma(lang: str) -> Stemmer:
    lemmatize = require("simplemma", "simplemma").lemmatize

    def has_dictionary(code: str) -> bool:
        try:
            lemmatize("a", code)
        except ValueError:
            return False
        return True

    if not (code := library_code(lang, has_dictionary)):
        raise StemmerError(f"simplemma has no dictionary for '{lang}'. Choose another stemmer.")
    version, inputs = release_of("simplemma")
    return word_by_word("simplemma", version, lambda word: normalise(lemmatize(word, code), lang), inputs)


def cistem(lang: str) -> Stemmer:
    # Words are in lower case, so CISTEM cannot use a capital to tell a noun.
    stemmer = require("nltk.stem.cistem", "nltk").Cistem(case_insensitive=True)
    version, inputs = release_of("nltk")
    return word_by_word("cistem", version, stemmer.stem, inputs)
