"""What the text rules know about single languages."""

import re
import unicodedata
from collections.abc import Callable

from morphindex.errors import OptionError

RIGHT_TO_LEFT_SIGNS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"


def _sets(**lists: str) -> dict[str, frozenset[str]]:
    return {lang: frozenset(words.split()) for lang, words in lists.items()}


# A full stop after these ends no sentence, unless an opener follows. Single letters need no entry.
ABBREVIATIONS = _sets(
    en="mr mrs ms dr prof st mt ft jr sr rev hon gen col lt sgt capt maj gov sen rep messrs vs cf viz etc "
    "approx ca inc ltd co corp bros dept univ ave ph",
    de="dr prof hr fr st bzw ca vgl ggf evtl usw etc sog inkl zzgl bspw geb gest verh hl hrsg mio mrd jh "
    "jhd chr dipl ing med phil jur rer nat str engl lat griech franz frz ital dt ev kath ehem ff co",
    el="κα δρ καθ βλ πχ δηλ κλπ κτλ αγ αρ σελ εκ χλμ τηλ λεωφ",
    tr="dr prof doç yrd av sn bkz vb vs örn hz st mah cad sok alb gen",
    fr="mm mme mlle dr pr st ste cf env av apr etc",
    es="sr sra srta dr dra ud uds etc ej av",
    it="sig dott prof ing avv ecc",
    pt="sr sra dr dra prof etc av",
    nl="dr mr prof dhr mevr bijv bv ca enz st",
    ru="гг им ул др см проф акад тыс млн млрд руб",
)
# These are also words, or end sentences often, so they count as abbreviations only before a number.
BEFORE_NUMBERS = frozenset(
    "no nos nr vol vols pp fig figs art op ch sec ed est al abs bd aufl tab abb "
    "jan feb mar apr jun jul aug sep sept oct okt nov dec dez".split()
)
# Capitalised, these open a sentence even after an abbreviation, an initial or an ordinal.
OPENERS = _sets(
    en="the this these that there he she it they we his her its their in on at as after however but when "
    "while although during many some for",
    de="der die das er sie es wir ich ein eine im in am nach seit dies diese dieser danach dort sein seine "
    "bei mit von für als auch",
    el="ο η το οι τα στο στη στην αυτό αυτή",
    tr="bu bir ancak ayrıca daha",
)
# Languages that write an ordinal as a number and a full stop.
DOTTED_ORDINALS = frozenset("cs da de et fi hr hu is lv nb nn no pl sk sl sr tr".split())
# Languages whose marked letters (ı, ş, ä) are letters in their own right, which their stemmers keep.
ACCENTS_MAKE_LETTERS = frozenset("az da et fi hu nb nn no ro sv tr".split())
# The suffix that means "without", in a word without its accents unless those make letters.
PRIVATIVES = _sets(
    en="less", de="los", nl="loos loz", sv="lös", da="løs", nb="løs", no="løs", nn="laus", fi="t[oö]n$ tt[oö]m",
    et="tus?$", hu="t[ae]?l[ae]n", tr="s[ıiuü]z", az="s[ıiuü]z",
)  # fmt: skip
# Languages whose apostrophe parts two words (l'eau).
ELIDING = frozenset({"ca", "fr", "it"})
# Languages that write a middle dot within a word (pel·lícula, étudiant·e).
INNER_DOT = frozenset({"ca", "fr", "oc"})
# Letters that an older keyboard or font puts in place of a language's own, and those.
MISTYPED = {"ro": ("şţ", "șț"), "fa": ("كيى", "کیی"), "ur": ("كيى", "کیی"), "ar": ("کی", "كي")}
# Languages in which one word has several right spellings, which words.sql compares: Straße and Strasse.
VARIOUSLY_SPELLED = frozenset("ar be de fa ru ur".split())

# The first words of the Unicode names of a language's letters, where they are not LATIN.
_SCRIPTS = {
    "ARABIC": "ar fa ps sd ug ur",
    "ARMENIAN": "hy",
    "BENGALI": "as bn",
    "CJK HIRAGANA KATAKANA": "ja zh",
    "CYRILLIC": "ba be bg ce cv ky mk mn os ru tg tt uk",
    "CYRILLIC LATIN": "bs kk sr uz",
    "DEVANAGARI": "hi mr ne sa",
    "ETHIOPIC": "am ti",
    "GEORGIAN": "ka",
    "GREEK": "el",
    "GUJARATI": "gu",
    "GURMUKHI": "pa",
    "HANGUL": "ko",
    "HEBREW": "he yi",
    "KANNADA": "kn",
    "KHMER": "km",
    "LAO": "lo",
    "MALAYALAM": "ml",
    "MYANMAR": "my",
    "ORIYA": "or",
    "SINHALA": "si",
    "TAMIL": "ta",
    "TELUGU": "te",
    "THAANA": "dv",
    "THAI": "th",
    "TIBETAN": "bo dz",
}
# Other codes that a library may have a language's data under, nearest first.
_ALIASES = {
    "nb": ["no"],
    "nn": ["no", "nb"],
    "no": ["nb"],
    "tl": ["fil"],
    "fil": ["tl"],
    "sh": ["hbs", "sr"],
    "hbs": ["sh", "sr"],
    **{lang: ["hbs", "sh"] for lang in ("bs", "hr", "sr")},
}


def library_code(lang: str, knows: Callable[[str], object]) -> str | None:
    """The code under which a library `knows` a language, if it does."""
    return next(filter(knows, [lang, *_ALIASES.get(lang, [])]), None)


def scripts(lang: str) -> list[str]:
    """The scripts that a language is written in."""
    return next((names for names, langs in _SCRIPTS.items() if lang in langs.split()), "LATIN").split()


def right_to_left(text: str) -> bool:
    return re.search(f"[{RIGHT_TO_LEFT_SIGNS}]", text) is not None


def language_code(lang: str) -> str:
    """Check an ISO 639 code, and return it in lower case."""
    if not re.fullmatch("[a-z]{2,3}", lang.lower()):
        raise OptionError(f"'{lang}' is not a language code. Use ISO 639-1, such as en, de, el or ar.")
    return lang.lower()


def script_of(letter: str) -> str:
    return unicodedata.name(letter, "OTHER").split()[0]
