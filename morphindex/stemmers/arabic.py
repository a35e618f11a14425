"""The Arabic stemmers of Alhawarat, Abdeljaber and Hilal (2021), from their packages.

Where a package lets the order of a set break a tie, the tie is broken here by spelling instead.
"""

import re
import threading
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace

from morphindex.errors import StemmerError, require
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.packaged import release_of, snowball
from morphindex.text.normalisation import normalise

WordStemmer = Callable[[str], str | None]

# Some analysers take exponential time, and no Arabic word is longer.
_ARABIC_WORD = re.compile("[\u0621-\u064a]{1,20}")
# Qalsadi and Farasa keep caches at module level.
_ONE_AT_A_TIME = threading.Lock()

_ARTICLES = ("وبال", "وال", "بال", "كال", "فال", "ولل", "ال", "لل")
_CONJUNCTIONS = ("و", "ف")
_SUFFIXES = "هما كما تما ات ان ون ين وا تم تن نا ني ها هم هن كم كن ة ه ي ك ت ا ن و".split()
_PREFIXES = "ل ب ك س ي ت ن ا ء".split()
# The letters of فعل stand for the root's, and a second ل for a fourth.
_PATTERNS = [
    re.compile(re.sub("[فعل]", "(.)", pattern))
    for pattern in (
        "فاعل فعال فعول فعيل مفعل افعل ءفعل تفعل يفعل نفعل فعلى "
        "مفعول مفاعل مفعال مفعيل مفتعل منفعل متفعل تفعيل تفاعل تفتعل تنفعل تتفعل يفاعل يفتعل ينفعل يتفعل "
        "افتعل انفعل افعال ءفعال ءفاعل فواعل فعاءل فعلان فعلاء فاعول فعالى "
        "استفعل مستفعل يستفعل تستفعل نستفعل افتعال انفعال متفاعل يتفاعل تتفاعل مفاعيل تفاعيل ءفاعيل فواعيل ءفعلاء "
        "استفعال فعلل مفعلل تفعلل يفعلل فعالل فعلال فعليل فعلول متفعلل فعاليل"
    ).split()
]
_HAMZA = str.maketrans({**dict.fromkeys("أإؤئ", "ء"), "آ": "ءا"})
_WEAK = "اىوي"


def _arabic_stemmer(name: str, package: str, lang: str, start: Callable[[], WordStemmer]) -> Stemmer:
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
    return _arabic_stemmer("arlstem", "nltk", lang, lambda: module.ARLSTem().stem)


def isri(lang: str) -> Stemmer:
    module = require("nltk.stem.isri", "nltk")
    return _arabic_stemmer("isri", "nltk", lang, lambda: module.ISRIStemmer().stem)


def assem(lang: str) -> Stemmer:
    """Assem Chelli's stemmer is Snowball's Arabic. The port in nltk gives other stems."""
    _check_language("assem", lang)
    return snowball("arabic", "assem")


def tashaphyne_stem(lang: str) -> Stemmer:
    module = require("tashaphyne.stemming", "tashaphyne")
    return _arabic_stemmer("tashaphyne-stem", "tashaphyne", lang, lambda: module.ArabicLightStemmer().light_stem)


def tashaphyne_root(lang: str) -> Stemmer:
    module = require("tashaphyne.stemming", "tashaphyne")

    def start() -> WordStemmer:
        analyser = module.ArabicLightStemmer()
        analyser.most_common = lambda roots: _commonest([root for root in roots if len(root) == 3] or roots)

        def root(word: str) -> str:
            analyser.light_stem(word)
            return analyser.get_root()

        return root

    return _arabic_stemmer("tashaphyne-root", "tashaphyne", lang, start)


def qalsadi(lang: str) -> Stemmer:
    module = require("qalsadi.lemmatizer", "qalsadi")
    return _arabic_stemmer("qalsadi", "qalsadi", lang, lambda: module.Lemmatizer().lemmatize)


def alkhalil(lang: str) -> Stemmer:
    """The stem of the most frequent reading, out of context."""
    analyze = require("farahidi", "alkhalil").analyze

    def stem(word: str) -> str | None:
        readings = [(-reading.score, normalise(reading.stem or "", "ar")) for reading in analyze(word)]
        return min(readings)[1] if readings else None

    return _arabic_stemmer("alkhalil", "farahidi", lang, lambda: stem)


def farasa_stem(lang: str) -> Stemmer:
    """What is left of Farasa's segments without the prefixes and suffixes."""
    module = require("farasa.segmentation", "farasa")

    def stem(word: str) -> str:
        segments = "+".join(module.segmentLine(word)).split("+")
        while len(segments) > 1 and segments[0] in module.hPrefixes:
            del segments[0]
        return segments[0]

    return _arabic_stemmer("farasa-stem", "farasa", lang, lambda: stem)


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


def khoja(lang: str) -> Stemmer:
    """Our version of Khoja and Garside's root extractor (1999), over the roots and stop words of Tashaphyne.

    It keeps their order of steps: stop words, the article, the conjunction, suffixes, prefixes, patterns. After each
    step the remainder is tried against the root list, with weak letters, hamza and a doubled letter restored.
    The affix and pattern lists are ours, so a word can get another root than the Java original gives it.
    """
    roots = require("tashaphyne.roots_const", "tashaphyne").ROOTS
    stop_words = require("tashaphyne.stopwords", "tashaphyne").STOPWORDS

    def root(word: str) -> str | None:
        return None if word in stop_words else khoja_root(word, roots)

    stemmer = _arabic_stemmer("khoja", "tashaphyne", lang, lambda: root)
    return replace(stemmer, version=f"1, {stemmer.version}")


def khoja_root(word: str, roots: Container[str]) -> str | None:
    """The first of the word's readings that is a known root."""
    forms = list(_stripped(word.translate(_HAMZA)))
    # A reading whose letters are all in the word comes before one that guesses a letter.
    for restore in (_as_written, _with_weak_letters):
        for form in forms:
            for letters in _radicals(form):
                if root := next((root for root in restore(letters) if root in roots), None):
                    return root
    return None


def _stripped(word: str) -> Iterator[str]:
    """The word, as one affix after another comes off."""
    if article := _start(word, _ARTICLES):
        starts = [word[len(article) :], word]
    else:
        starts = [word, word[1:]] if _start(word, _CONJUNCTIONS) else [word]
    for _ in range(3):
        for start in starts:
            yield from _without_suffixes(start, 3)
        if article:  # no prefix follows the article
            return
        starts = [start[1:] for start in starts if _start(start, _PREFIXES)]


def _start(word: str, prefixes: tuple[str, ...] | list[str]) -> str:
    return next((prefix for prefix in prefixes if word.startswith(prefix) and len(word) - len(prefix) > 1), "")


def _without_suffixes(word: str, most: int) -> Iterator[str]:
    yield word
    for suffix in _SUFFIXES if most else ():
        if word.endswith(suffix) and len(word) - len(suffix) > 1:
            yield from _without_suffixes(word.removesuffix(suffix), most - 1)


def _radicals(form: str) -> Iterator[str]:
    if len(form) < 4:
        yield form
    for pattern in _PATTERNS:
        if found := pattern.fullmatch(form):
            yield "".join(found.groups())


def _as_written(letters: str) -> list[str]:
    """The letters as they stand, or with an alif read as the letter that it is written for."""
    if len(letters) != 3:
        return [letters]
    first, middle, last = list(letters)
    return [
        a + b + c
        for a in ("ءو" if first == "ا" else first)
        for b in ("وي" if middle == "ا" else middle)
        for c in ("وي" if last == "ا" else "يو" if last == "ى" else last)
    ]


def _with_weak_letters(letters: str) -> list[str]:
    """Two letters have lost a doubled or a weak one. Among three, one weak letter may stand for another."""
    if len(letters) == 2:
        a, b = list(letters)
        return [a + b + b, a + b + "ي", a + b + "و", "و" + a + b, a + "و" + b, a + "ي" + b]
    return [
        letters[:at] + weak + letters[at + 1 :]
        for at, letter in enumerate(letters)
        if len(letters) == 3 and letter in _WEAK + "ء"
        for weak in "وي"
    ]
