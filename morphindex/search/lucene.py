"""The filters of the engines that are built on Lucene: OpenSearch, Elasticsearch and Solr."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from morphindex.morphology.terms import FAMILY, GRAM_LETTERS, GRAM_SIZE, GRAMS, LEMMA
from morphindex.search.labels import GLUE, STEM_END
from morphindex.text.languages import ELIDING
from morphindex.text.normalisation import is_plain

# The Snowball algorithms of Lucene 8, and those that Lucene 9 added, as PyStemmer names them.
SINCE_9 = frozenset("hindi indonesian nepali serbian tamil yiddish".split())
ALGORITHMS = SINCE_9 | frozenset(
    "arabic armenian basque catalan danish dutch_porter english estonian finnish french german greek hungarian irish "
    "italian lithuanian norwegian porter portuguese romanian russian spanish swedish turkish".split()
)


class Filter(NamedTuple):
    name: str
    settings: dict[str, Any] | None  # OpenSearch's definition, unless `name` is built in
    factory: str  # Solr's
    attributes: dict[str, str]


def _replacing(name: str, pattern: str, replacement: str = "") -> Filter:
    settings = {"pattern": pattern, "replacement": replacement}
    return Filter(f"morphindex_{name}", {"type": "pattern_replace", **settings}, "PatternReplace", settings)


_LOWER_CASE = Filter("lowercase", None, "LowerCase", {})
_ELISION = _replacing("elision", r"^\p{L}+['’]")
_TURKIC = [
    Filter("apostrophe", None, "Apostrophe", {}),
    Filter("morphindex_tr_lowercase", {"type": "lowercase", "language": "turkish"}, "TurkishLowerCase", {}),
]
# What comes between the tokeniser and the rules.
_NORMALISERS = {
    "ar": [_LOWER_CASE, Filter("arabic_normalization", None, "ArabicNormalization", {})],
    "el": [Filter("morphindex_el_lowercase", {"type": "lowercase", "language": "greek"}, "GreekLowerCase", {})],
    "en": [
        _LOWER_CASE,
        Filter("morphindex_possessive", {"type": "stemmer", "language": "possessive_english"}, "EnglishPossessive", {}),
    ],
    "tr": _TURKIC,
    "az": _TURKIC,
    **{lang: [_LOWER_CASE, _ELISION] for lang in ELIDING},
}
# What Lucene's ArabicNormalizer and GreekLowerCaseFilter change, and morphindex does not.
_LETTERS = {"ar": str.maketrans("آأإىة", "ااايه"), "el": str.maketrans("άέήίϊΐόύϋΰώς", "αεηιιιουυυωσ")}
# It cuts a token at whatever is no letter or digit, into successive positions. An n-gram filter would stack them.
_CUT = Filter(
    "morphindex_cut",
    {"type": "word_delimiter_graph"}
    | dict.fromkeys(("split_on_case_change", "split_on_numerics", "stem_english_possessive", "adjust_offsets"), False),
    "WordDelimiterGraph",
    dict.fromkeys(("splitOnCaseChange", "splitOnNumerics", "stemEnglishPossessive"), "0") | {"adjustOffsets": "false"},
)
_NO_LETTER = _replacing("glue", r"[^\p{L}\p{M}\p{N}\p{So}]", GLUE)  # which keeps 3.5 and don't whole


def spelling(word: str, lang: str) -> str:
    """A normalised word, as the engine's own normalisers leave it."""
    return word.translate(_LETTERS[lang]) if lang in _LETTERS else word


def tokens_of(word: str, lang: str) -> list[str]:
    # The tokeniser keeps a non-joiner, with which Persian spells its suffixes.
    if not is_plain(word.replace("\u200c", "")):
        return []
    token = spelling(word, lang)
    return [token, token.replace("ς", "σ")] if "ς" in token else [token]  # Lucene lowers Σ to σ wherever it stands


def glued(token: str) -> str:
    """As the analysers of the terms spell it."""
    return (
        token
        if is_plain(token)
        else "".join(each if is_plain(f"a{each}") or each.isalnum() else GLUE for each in token)
    )


def rules_filter(lang: str, file: str) -> Filter:
    settings = {"type": "stemmer_override", "rules_path": f"analysis/{file}"}
    return Filter(f"morphindex_{lang}_rules", settings, "StemmerOverride", {"dictionary": file})


def synonym_filter(lang: str, file: str, lines: list[str] | None = None) -> Filter:
    """OpenSearch takes the `lines`, if there are any, in place of the file."""
    source = {"synonyms": lines} if lines else {"synonyms_path": f"analysis/{file}"}
    return Filter(
        f"morphindex_{lang}_synonyms", {"type": "synonym_graph", **source}, "SynonymGraph", {"synonyms": file}
    )


def stemming(lang: str, rules: Filter, algorithm: str | None, by_stem: bool) -> list[Filter]:
    """`algorithm` stems the words that have no rule. The rules pass over a token that they have already changed."""
    chain = [rules]
    if algorithm:
        language = algorithm.removesuffix("_porter").title()
        # Solr 8 has no Greek Snowball, but it has Ntais's stemmer, which that is based on.
        solr = ("GreekStem", {}) if algorithm == "greek" else ("SnowballPorter", {"language": language})
        chain.append(Filter(f"morphindex_{lang}_fallback", {"type": "snowball", "language": language}, *solr))
    if by_stem:
        chain += [_replacing("mark_stem", "$", STEM_END), rules, _replacing("unmark_stem", f"{STEM_END}$")]
    return chain


def term_chains(lang: str, labelling: list[Filter]) -> dict[str, list[Filter]]:
    """Each field's filters, which take its share of a label. The field that finds documents comes first."""
    start = [*normalisers(lang), _NO_LETTER]
    return {
        FAMILY.name: [*start, *labelling, _replacing("family", r"^[^/]*/|\+.*"), _CUT],
        LEMMA.name: [*start, *labelling, _replacing("lemma", "/.*")],
        GRAMS.name: [
            *start,
            # The rules replace a word, so a copy between edges goes ahead of it.
            _replacing("copy", ".+", f"{GLUE}$0{GLUE} $0"),
            _CUT,
            *labelling,
            _replacing("pieces", f"^(?!{GLUE})[^+]*"),
            _replacing("edges", r"\+([^+]+)", f"{GLUE}$1{GLUE} "),
            Filter("asciifolding", None, "ASCIIFolding", {}),
            _replacing("starts", rf"(\S{{{GRAM_LETTERS + 1}}})\S+", "$1"),
            _replacing("grams", rf"(?=(\S{{{GRAM_SIZE}}}))\S|\S", "$1 "),
            _CUT,
        ],
    }


def normalisers(lang: str) -> list[Filter]:
    return _NORMALISERS.get(lang, [_LOWER_CASE])


def installed_name(out: Path) -> str:
    """The file's name in an engine's folder. Solr would read a comma as two names, and `$` as a property."""
    return re.sub(r"[^A-Za-z0-9_.-]", "_", out.name)
