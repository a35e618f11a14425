"""The values of numbers, in digits as a language writes them or in its words."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache
from itertools import compress, count
from typing import NamedTuple

from morphindex.text.languages import ACCENTS_MAKE_LETTERS
from morphindex.text.normalisation import fold, fold_all

# The tokeniser drops signs, so `marked` writes a minus as this word.
MINUS = "minus"
_MINUSES = frozenset({MINUS, "μείον", "μειον", "πλην", "eksi", "miinus", "سالب", "ناقص"})

_DECIMAL_COMMA = frozenset(
    "af az be bg bs ca cs da de el es et eu fi fr gl hr hu hy id is it ka kk lt lv mk nb nl nn no pl pt ro ru sk sl "
    "sq sr sv tr uk uz vi".split()
)
# Not the hyphen of 5-10 or F-16, nor a dash with a space after it.
_SIGN = re.compile(r"[-−–‐‑﹣－](?<![^\s(\[=:,;\"'“„«].)(?=[$€£]?\.?\d)")
_BARE_POINT = re.compile(r"\.(?<![^\s($€£].)(?=\d)")
_SPACED = re.compile(r"\d(?<![\w.,].)\d{0,2}(?:[ \xa0\u2009\u202f'’]\d{3})+(?!\d)")
# Elsewhere a plain space parts two numbers (3 100-watt bulbs), unless a zero follows it.
_PARTING_SPACE = re.compile(" [1-9]")
_DIGIT = re.compile(r"\d")
_NOT_DIGIT = re.compile(r"\D")
# Beyond this a row of digits is a code, and Decimal's arithmetic would round it.
_MOST_DIGITS = 24

_VALUES = [*range(20), *range(20, 100, 10), *range(100, 1000, 100), 10**3, 10**6, 10**9, 10**12]
# A word for each of _VALUES, with its other forms after a slash, or - if the language composes it.
_WORDS = {
    "en": "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred - - - - - - - - "
    "thousand million/mln billion/bn trillion",
    "de": "null eins/ein/eine/einen/einem/einer/eines zwei drei vier fünf sechs sieben acht neun zehn elf zwölf "
    "dreizehn vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn zwanzig dreißig vierzig fünfzig sechzig siebzig "
    "achtzig neunzig hundert - - - - - - - - tausend million/millionen/mio milliarde/milliarden/mrd billion/billionen",
    "el": "μηδέν ένα/ένας/έναν/ενός/μία/μίας δύο τρία/τρεις/τριών τέσσερα/τέσσερις/τεσσάρων πέντε έξι επτά/εφτά "
    "οκτώ/οχτώ εννέα/εννιά δέκα έντεκα/ένδεκα δώδεκα - - - - - - - είκοσι τριάντα σαράντα πενήντα εξήντα εβδομήντα "
    "ογδόντα ενενήντα εκατό/εκατόν "
    + "".join(
        f"{x}όσια/{x}όσιοι/{x}όσιες/{x}όσιους " for x in "διακ τριακ τετρακ πεντακ εξακ επτακ οκτακ εννιακ".split()
    )
    + "χίλια/χίλιοι/χίλιες/χίλιους/χιλιάδες εκατομμύριο/εκατομμύρια δισεκατομμύριο/δισεκατομμύρια -",
    "tr": "sıfır bir iki üç dört beş altı yedi sekiz dokuz on - - - - - - - - - yirmi otuz kırk elli altmış yetmiş "
    "seksen doksan yüz - - - - - - - - bin milyon milyar trilyon",
    "fi": "nolla yksi/yhden/yhtä kaksi/kahden/kahta kolme/kolmen/kolmea neljä/neljän/neljää viisi/viiden/viittä "
    "kuusi/kuuden/kuutta seitsemän kahdeksan yhdeksän kymmenen "
    + "".join(f"{x}toista " for x in "yksi kaksi kolme neljä viisi kuusi seitsemän kahdeksan yhdeksän".split())
    + "".join(f"{x}kymmentä " for x in "kaksi kolme neljä viisi kuusi seitsemän kahdeksan yhdeksän".split())
    + "sata/sataa/sadan - - - - - - - - tuhat/tuhatta/tuhannen miljoona/miljoonaa/miljoonan miljardi/miljardia -",
    "ar": "صفر واحد/واحدة/واحدا اثنان/اثنين/اثنتان/اثنتين/اثنا/اثني/اثنتا/اثنتي "
    + "".join(f"{x}/{x}ة " for x in "ثلاث أربع خمس ست سبع".split())
    + "ثمان/ثماني/ثمانية تسع/تسعة عشر/عشرة - - - - - - - - - "
    + "".join(f"{x}ون/{x}ين " for x in "عشر ثلاث أربع خمس ست سبع ثمان تسع".split())
    + "مئة/مائة مئتان/مئتين/مئتا/مئتي/مائتان/مائتين/مائتا/مائتي - - - - - - - "
    "ألف/ألفا/آلاف مليون/ملايين مليار/مليارات/بليون تريليون",
}
_AND = {"en": "and", "de": "und", "ar": "و"}
# Languages that say five-and-twenty, and those that write a number as one word.
_UNITS_FIRST = frozenset({"de", "ar"})
_JOINING = frozenset({"de", "el", "tr", "fi", "ar"})


class Numeral(NamedTuple):
    start: int  # a range of the words
    stop: int
    value: Decimal


def marked(text: str, lang: str) -> str:
    """The text with each number in a form that the tokeniser keeps whole."""

    def closed(number: re.Match[str]) -> str:
        parted = lang not in _DECIMAL_COMMA and _PARTING_SPACE.match(number[0], len(number[0].split(" ")[0]))
        return number[0] if parted else _NOT_DIGIT.sub("", number[0])

    if not _DIGIT.search(text):
        return text
    return _SPACED.sub(closed, _BARE_POINT.sub("0.", _SIGN.sub(f" {MINUS} ", text)))


def is_sign_or_joiner(word: str, lang: str) -> bool:
    return word in _MINUSES or word == _AND.get(lang)


def values_of(words: list[str], lang: str) -> list[Decimal | None]:
    """For each normalised word, its value if it is a number by itself."""
    values = [_in_digits(word, lang) if word[:1].isdigit() else None for word in words]
    if lang in _WORDS:
        spelled = words if lang in ACCENTS_MAKE_LETTERS else fold_all(words)
        for at in compress(count(), map(_vocabulary(lang)[1].match, spelled)):
            value, used = _composed(parts := _parts(words[at], lang), lang)
            values[at] = value if used == len(parts) > 0 else None
    return values


def numerals(words: Sequence[str], lang: str) -> Iterator[Numeral]:
    """The numbers in a run of words: minus 5, 2.5 million, two hundred and six."""
    at = 0
    while at < len(words):
        start, signed = at, words[at] in _MINUSES
        at += signed
        parts: list[Decimal | None] = []
        found = None
        for stop in range(at + 1, len(words) + 1):
            word = words[stop - 1]
            more = _parts(word, lang)
            if word[:1].isdigit() and not parts and (value := _in_digits(word, lang)) is not None:
                more = [value]
            parts += more
            value, used = _composed(parts, lang, words[at][:1].isdigit())
            if used == len(parts) and more:
                found = Numeral(start, stop, -value if signed else value)
            elif more != [None] or not found:
                break
        if found:
            yield found
        at = found.stop if found else start + 1


def _in_digits(word: str, lang: str) -> Decimal | None:
    """The language decides what 1,000 is. What it cannot have written, as 3.5 in German, is read the other way."""
    if len(word) > _MOST_DIGITS:
        return None
    for group, point in (".,", ",.") if lang in _DECIMAL_COMMA else (",.", ".,"):
        whole, has_point, fraction = word.partition(point)
        if _grouped(group).fullmatch(whole):
            whole = whole.replace(group, "")
        if whole.isdecimal() and (fraction.isdecimal() or not has_point):
            return Decimal(f"{whole}.{fraction}")
    return None


@cache
def _grouped(sign: str) -> re.Pattern[str]:
    """In threes, or as in India."""
    return re.compile(r"[1-9]\d{0,2}(?:G\d\d)*(?:G\d\d\d)+".replace("G", re.escape(sign)))


@cache
def _vocabulary(lang: str) -> tuple[dict[str, Decimal | None], re.Pattern[str]]:
    """None stands for "and"."""
    entries = zip(_WORDS[lang].split(), _VALUES, strict=True)
    values: dict[str, Decimal | None] = {
        _spelled(word, lang): Decimal(value) for words, value in entries if words != "-" for word in words.split("/")
    }
    values |= {_AND[lang]: None} if lang in _AND else {}
    return values, re.compile("|".join(sorted(values, key=len, reverse=True)))


def _spelled(word: str, lang: str) -> str:
    return word if lang in ACCENTS_MAKE_LETTERS else fold(word)


def _parts(word: str, lang: str) -> list[Decimal | None]:
    """The simple number words that make up the whole word, if any do."""
    if lang not in _WORDS:
        return []
    (values, pattern), word = _vocabulary(lang), _spelled(word, lang)
    found = pattern.findall(word) if lang in _JOINING else [word]
    return [values[part] for part in found] if "".join(found) == word and word and found[0] in values else []


def _composed(parts: list[Decimal | None], lang: str, in_digits: bool = False) -> tuple[Decimal, int]:
    """The value of as many parts as make one number, and how many do. Digits can only be multiplied."""
    total, group, used, room = Decimal(0), Decimal(0), 0, Decimal("inf")
    for at, part in enumerate(parts):
        if part is None:
            continue
        joined = 0 < used < at
        if not used:
            group, room = part, Decimal(0) if in_digits else _room(part)
            if part >= 1000 and not in_digits:
                total, group = part, Decimal(0)
        elif part >= 1000 and not joined and group and (not total or group * part < total):
            total, group, room = total + group * part, Decimal(0), Decimal(0) if in_digits else part
        elif part == 100 and not joined and 0 < group < 100 and not in_digits:
            group, room = group * part, part
        elif 0 < part < room and (not joined or room >= 100):
            group, room = group + part, _room(part)
        elif lang in _UNITS_FIRST and not in_digits and 0 < group % 100 < 10 and part in range(10, 100, 10):
            group, room = group + part, Decimal(0)
        else:
            break
        used = at + 1
    return total + group, used


def _room(part: Decimal) -> Decimal:
    """What may be added after it is less than this."""
    return part if part >= 1000 else Decimal(next((place for place in (100, 10) if part and not part % place), 0))
