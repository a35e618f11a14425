"""One spelling for each word. Corpora, queries and rating files all pass through `normalise`."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import compress, count, takewhile
from operator import eq, not_

import numpy as np

from morphindex.runtime.arrays import distinct, owners_of, renumber
from morphindex.text.languages import ACCENTS_MAKE_LETTERS, MISTYPED
from morphindex.text.packed import PackedWords

# Raise it with any change to the tokens or sentences that some text gives.
# Python's Unicode version is no part of it: a newer one only adds characters, and stored tokens stay as they are.
TEXT_RULES = "2"
# At the end of a snippet, this invisible sign says that its source has it as one sentence.
ONE_SENTENCE = "\u2064"

APOSTROPHES = "'’‘ʼ"
# Soft hyphen, grapheme joiner, tatweel, joiners, direction marks, variation selectors, byte-order mark.
INVISIBLE = "\u00ad\u034f\u061c\u0640\u200d-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe00-\ufe0f\ufeff"
# Hebrew and Arabic vowel signs, which most text omits. Madda and hamza are part of the letter and stay.
_VOWEL_SIGNS = (
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u064b-\u0652\u0656-\u065f\u0670"
    "\u06d6-\u06dc\u06df-\u06e4\u06e7\u06e8\u06ea-\u06ed"
)
_DROPPED = re.compile(f"[{INVISIBLE}{_VOWEL_SIGNS}]")
# Ligatures, Arabic presentation forms and full-width letters. Blanket NFKC would also turn 10² into 102.
_PRESENTATION = re.compile("[\ufb00-\ufdf9\ufe70-\ufefc\uff00-\uffef]")
# Persian spells with the non-joiner; elsewhere it only prevents a ligature.
_IDLE_NON_JOINER = re.compile("\u200c(?:(?<![\u0620-\u06ff]\u200c)|(?![\u0620-\u06ff]))")
_FINAL_SIGMA = re.compile(r"σ(?<=\wσ)(?![\w'])")
_STRESS = re.compile("[\u0300\u0301](?<=[аеёиоуыэюяіїє].)[\u0300\u0301]*")
_DIGIT = re.compile(r"[^\D0-9]")
_SIGNS = {"׳": "'", "״": '"', "ŀ": "l·", "\u2027": "·", "\u066b": ".", "\u066c": ","}
_FOLDED = {"ß": "ss", "ς": "σ", "ı": "i", "ى": "ي", "ٱ": "ا"}
_ACCENTS = re.compile("[\u0300-\u036f\u0653-\u0655]")
_GONE = 0x110000  # above every code point

# Lucene's standard tokeniser cuts longer words.
_LONGEST_PLAIN = 255


def normalise(text: str, lang: str) -> str:
    """Lower-case, and write alike what is one word: with or without stress marks, in any digits, from any keyboard."""
    text = lower(text, lang)
    if text.isascii():
        return text
    for typed, meant in *_SIGNS.items(), *zip(*MISTYPED.get(lang, ("", "")), strict=True):
        text = text.replace(typed, meant)
    if lang in ("ru", "uk", "be"):  # in Bulgarian and Macedonian, these tell words apart
        text = text.replace("ѐ", "е").replace("ѝ", "и")
    text = _DIGIT.sub(lambda digit: str(int(digit[0])), text)
    return unicodedata.normalize("NFC", _STRESS.sub("", text))


def lower(text: str, lang: str) -> str:
    """Lower-case by the language's rules, and drop what is not seen. Text rules 1 spelled words this way."""
    if not text.isascii():
        text = _PRESENTATION.sub(lambda form: unicodedata.normalize("NFKC", form[0]).strip(), text)
        text = unicodedata.normalize("NFC", _IDLE_NON_JOINER.sub("", _DROPPED.sub("", text)))
        for apostrophe in APOSTROPHES[1:]:
            text = text.replace(apostrophe, "'")
    if lang in ("tr", "az"):
        text = text.replace("I", "ı")
    text = text.replace("İ", "i").lower()
    return text if text.isascii() else unicodedata.normalize("NFC", _FINAL_SIGMA.sub("ς", text))


def fold(text: str) -> str:
    """Remove the differences that stemmers fold away: accents, umlauts, ß, final sigma, hamza."""
    if text.isascii():
        return text
    text = _ACCENTS.sub("", unicodedata.normalize("NFD", text))
    for letter, plain in _FOLDED.items():
        text = text.replace(letter, plain)
    return unicodedata.normalize("NFC", text)


def normalise_all(words: PackedWords, lang: str) -> PackedWords:
    return _convert_all(words, lambda text: normalise(text, lang), _DROPPED)


def fold_all(words: list[str]) -> list[str]:
    folded, others = words.copy(), list(compress(count(), map(not_, map(str.isascii, words))))
    if others:
        converted = _convert_all(PackedWords.of(list(map(words.__getitem__, others))), fold, _ACCENTS)
        for at, word in zip(others, converted.tolist(), strict=True):
            folded[at] = word
    return folded


def bare(words: list[str], lang: str) -> list[str]:
    """Folded, unless the language's marked letters are letters in their own right."""
    return words if lang in ACCENTS_MAKE_LETTERS else fold_all(words)


def _convert_all(words: PackedWords, convert: Callable[[str], str], dropped: re.Pattern[str]) -> PackedWords:
    """Most letters are `dropped` or convert to one letter wherever they stand, so a table does those words."""
    points = np.frombuffer(bytearray(words.lines(), "utf-32-le"), np.uint32)
    table = np.zeros(int(points.max(initial=0)) + 1, np.uint32)
    for start in range(0, len(points), 1 << 16):
        table[points[start : start + (1 << 16)].astype(np.intp)] = 1
    for point in np.flatnonzero(table).tolist():
        letter = chr(point)
        alone = convert(letter)
        # From Devanagari on, letters can compose with each other.
        plain = point < 0x900 and len(alone) == 1 and not unicodedata.combining(letter)
        plain = plain and convert(f"a{letter}") == f"a{alone}"
        table[point] = _GONE if dropped.match(letter) else ord(alone) if plain else 0
    renumber(points, table)
    converted = PackedWords.of_lines(str((points[points != _GONE] if _GONE in table else points).data, "utf-32-le"))
    others = distinct(owners_of(np.flatnonzero(converted.data == 0), converted.bounds))
    if not len(others):
        return converted
    rows = np.arange(len(words))
    rows[others] = np.arange(len(others)) + len(words)
    return (converted + PackedWords.of_lines(convert(words.take(others).lines()))).take(rows)


def shared_start(word: str, other: str) -> int:
    """How many letters two words begin alike with."""
    return sum(takewhile(bool, map(eq, word, other, strict=False)))


def closest_spelling(word: str, others: Sequence[str]) -> int:
    """The place of the word with the largest share of the same letter pairs; of equals, the first."""
    if len(others) == 1:
        return 0
    own = _letter_pairs(word)
    shares = [len(own & pairs) / (len(own | pairs) or 1) for pairs in map(_letter_pairs, others)]
    return shares.index(max(shares))


@lru_cache(maxsize=256)
def _letter_pairs(word: str) -> frozenset[str]:
    return frozenset(map(str.__add__, word, word[1:], strict=False))


def is_plain(word: str) -> bool:
    """Letters and their marks: what every engine keeps as one token, and every format can carry."""
    return len(word) <= _LONGEST_PLAIN and (
        word.isalpha() or (word[:1].isalpha() and all(unicodedata.category(char)[0] in "LM" for char in word))
    )
