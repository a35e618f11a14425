"""The Snowball algorithms, through PyStemmer."""

from functools import partial

import Stemmer as pystemmer

from morphindex.fingerprints import inputs_of
from morphindex.stemmers.base import Stemmer
from morphindex.text.languages import library_code

SNOWBALL = "snowball"
# A call holds the GIL, which the threads that count need now and then.
_WORDS_A_CALL = 1000


def algorithms() -> list[str]:
    return pystemmer.algorithms()


def snowball(algorithm: str, name: str | None = None) -> Stemmer:
    """A Snowball algorithm by its name or language code."""
    version = f"PyStemmer {pystemmer.version()} {algorithm}"
    return Stemmer(name or algorithm, version, partial(_stem, algorithm), inputs_of("package:PyStemmer"))


def _stem(algorithm: str, words: list[str]) -> list[str]:
    # An instance serves one thread, and its cache only slows a list of distinct words.
    stemmer, stems = pystemmer.Stemmer(algorithm, 0), []
    for start in range(0, len(words), _WORDS_A_CALL):
        stems += stemmer.stemWords(words[start : start + _WORDS_A_CALL])
    return stems


def language_stemmer(lang: str) -> Stemmer | None:
    """The language's own algorithm, under the name `snowball`, if it has one."""
    code = library_code(lang, _has_algorithm)
    return snowball(code, SNOWBALL) if code else None


def _has_algorithm(code: str) -> bool:
    try:
        pystemmer.Stemmer(code)
    except KeyError:
        return False
    return True
