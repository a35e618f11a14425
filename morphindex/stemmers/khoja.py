"""Our version of Khoja and Garside's root extractor (1999), over the roots and stop words of Tashaphyne.

It keeps their order of steps: stop words, the article, the conjunction, suffixes, prefixes, patterns. After each
step the remainder is tried against the root list, with weak letters, hamza and a doubled letter restored.
The affix and pattern lists are ours, so a word can get another root than the Java original gives it.
"""

import re
from collections.abc import Container, Iterator
from dataclasses import replace

from morphindex.extras import require
from morphindex.stemmers.arabic import arabic_stemmer
from morphindex.stemmers.base import Stemmer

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


def khoja(lang: str) -> Stemmer:
    roots = require("tashaphyne.roots_const", "tashaphyne").ROOTS
    stop_words = require("tashaphyne.stopwords", "tashaphyne").STOPWORDS

    def root(word: str) -> str | None:
        return None if word in stop_words else khoja_root(word, roots)

    stemmer = arabic_stemmer("khoja", "tashaphyne", lang, lambda: root)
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
