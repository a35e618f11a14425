"""The Arabic stemmers of Alhawarat, Abdeljaber and Hilal (2021), from their packages.

Where a package lets the order of a set break a tie, the tie is broken here by spelling instead.
"""

import re
import threading
from collections.abc import Callable, Iterable

from morphindex.errors import StemmerError
from morphindex.extras import require
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.packaged import release_of
from morphindex.stemmers.snowball import snowball
from morphindex.text.normalisation import normalise

WordStemmer = Callable[[str], str | None]

# Some analysers take exponential time, and no Arabic word is longer.
_ARABIC_WORD = re.compile("[\u0621-\u064a]{1,20}")
# Qalsadi and Farasa keep caches at module level.
_ONE_AT_A_TIME = threading.Lock()


def arabic_stemmer(name: str, package: str, lang: str, start: Callable[[], WordStemmer]) -> Stemmer:
    """Each list of words gets an analyser of its own from `start`. Words in other letters stay as they are."""
    _check_language(name, lang)

    def stem(words: list[str]) -> list[str | None]:
        with _ONE_AT_A_TIME:
            analyse = start()
            return [normalise(analyse(word) or "", "ar") if _ARABIC_WORD.fullmatch(word) else None for word in words]

    version, inputs = release_of(package)
    return Stemmer(name, version, stem, inputs)


def arlstem(lang: str) -> Stemmer:
    module = require("nltk.stem.arlstem", "nltk")
    return arabic_stemmer("arlstem", "nltk", lang, lambda: module.ARLSTem().stem)


def isri(lang: str) -> Stemmer:
    module = require("nltk.stem.isri", "nltk")
    return arabic_stemmer("isri", "nltk", lang, lambda: module.ISRIStemmer().stem)


def assem(lang: str) -> Stemmer:
    """Assem Chelli's stemmer is Snowball's Arabic. The port in nltk gives other stems."""
    _check_language("assem", lang)
    return snowball("arabic", "assem")


def tashaphyne_stem(lang: str) -> Stemmer:
    module = require("tashaphyne.stemming", "tashaphyne")
    return arabic_stemmer("tashaphyne-stem", "tashaphyne", lang, lambda: module.ArabicLightStemmer().light_stem)


def tashaphyne_root(lang: str) -> Stemmer:
    module = require("tashaphyne.stemming", "tashaphyne")

    def start() -> WordStemmer:
        analyser = module.ArabicLightStemmer()
        analyser.most_common = lambda roots: _commonest([root for root in roots if len(root) == 3] or roots)

        def root(word: str) -> str:
            analyser.light_stem(word)
            return analyser.get_root()

        return root

    return arabic_stemmer("tashaphyne-root", "tashaphyne", lang, start)


def qalsadi(lang: str) -> Stemmer:
    module = require("qalsadi.lemmatizer", "qalsadi")
    return arabic_stemmer("qalsadi", "qalsadi", lang, lambda: module.Lemmatizer().lemmatize)


def alkhalil(lang: str) -> Stemmer:
    """The stem of the most frequent reading, out of context."""
    analyze = require("farahidi", "alkhalil").analyze

    def stem(word: str) -> str | None:
        readings = [(-reading.score, normalise(reading.stem or "", "ar")) for reading in analyze(word)]
        return min(readings)[1] if readings else None

    return arabic_stemmer("alkhalil", "farahidi", lang, lambda: stem)


def farasa_stem(lang: str) -> Stemmer:
    """What is left of Farasa's segments without the prefixes and suffixes."""
    module = require("farasa.segmentation", "farasa")

    def stem(word: str) -> str:
        segments = "+".join(module.segmentLine(word)).split("+")
        while len(segments) > 1 and segments[0] in module.hPrefixes:
            del segments[0]
        return segments[0]

    return arabic_stemmer("farasa-stem", "farasa", lang, lambda: stem)


def farasa_lemma(lang: str) -> Stemmer:
    raise StemmerError(
        "No package provides Farasa's lemmatiser. Run your own copy of its jar with --stemmer 'command:PROGRAM'; "
        "see docs/arabic-study.md."
    )


def _check_language(name: str, lang: str) -> None:
    if lang != "ar":
        raise StemmerError(f"The stemmer '{name}' is for Arabic, not '{lang}'. Choose another stemmer.")


def _commonest(candidates: Iterable[str]) -> str:
    ordered = sorted(candidates)
    return max(ordered, key=ordered.count)
