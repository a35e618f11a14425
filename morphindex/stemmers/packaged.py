"""Stemmers that come in packages: the Snowball algorithms, simplemma and CISTEM."""

from functools import partial

import snowballstemmer
lazy from simplemma import lemmatize

from morphindex.errors import StemmerError, require
from morphindex.runtime.fingerprints import Inputs, fingerprint, inputs_of
from morphindex.settings import SNOWBALL
from morphindex.stemmers.base import Stemmer, word_by_word
from morphindex.text.languages import library_code
from morphindex.text.normalisation import normalise

# A call holds the GIL, which the threads that count need now and then.
_WORDS_A_CALL = 200


def release_of(package: str) -> tuple[str, Inputs]:
    """The version and the inputs of a stemmer that is all in one package."""
    return f"{package} {fingerprint(f'package:{package}')}", inputs_of(f"package:{package}")


def algorithms() -> list[str]:
    return snowballstemmer.algorithms()


def snowball(algorithm: str, name: str | None = None) -> Stemmer:
    """A Snowball algorithm by its name or language code."""
    version, inputs = release_of("PyStemmer")  # snowballstemmer hands the work to it
    return Stemmer(name or algorithm, f"{version} {algorithm}", partial(_stem, algorithm), inputs)


def _stem(algorithm: str, words: list[str]) -> list[str]:
    # An instance serves one thread, and its cache only slows a list of distinct words.
    stemmer, stems = snowballstemmer.stemmer(algorithm, 0), []
    for start in range(0, len(words), _WORDS_A_CALL):
        stems += stemmer.stemWords(words[start : start + _WORDS_A_CALL])
    return stems


def language_stemmer(lang: str) -> Stemmer | None:
    """The language's own algorithm, under the name `snowball`, if it has one."""
    code = library_code(lang, _has_algorithm)
    return snowball(code, SNOWBALL) if code else None


def _has_algorithm(code: str) -> bool:
    try:
        snowballstemmer.stemmer(code)
    except KeyError:
        return False
    return True


def simplemma(lang: str) -> Stemmer:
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
