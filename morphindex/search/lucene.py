"""Files and configuration for the engines that are built on Lucene: OpenSearch, Elasticsearch and Solr."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import quoteattr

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


_LOWER_CASE = Filter("lowercase", None, "LowerCase", {})
_ELIDED = {"pattern": r"^\p{L}+['’]", "replacement": ""}
_ELISION = Filter("morphindex_elision", {"type": "pattern_replace", **_ELIDED}, "PatternReplace", _ELIDED)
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


def spelling(word: str, lang: str) -> str:
    """A normalised word, as the engine's own normalisers leave it."""
    return word.translate(_LETTERS.get(lang, {}))


def tokens_of(word: str, lang: str) -> list[str]:
    # The tokeniser keeps a non-joiner, with which Persian spells its suffixes.
    if not is_plain(word.replace("\u200c", "")):
        return []
    token = spelling(word, lang)
    return [token, token.replace("ς", "σ")] if "ς" in token else [token]  # Lucene lowers Σ to σ wherever it stands


def opensearch_rules(classes: dict[str, list[str]]) -> str:
    return "".join(f"{', '.join(tokens)} => {label}\n" for label, tokens in classes.items())


def stemming_chain(lang: str, file: str, algorithm: str | None) -> list[Filter]:
    """`algorithm` stems the words that the file lacks."""
    settings = {"type": "stemmer_override", "rules_path": f"analysis/{file}"}
    chain = [*_normalisers(lang), Filter(f"morphindex_{lang}_rules", settings, "StemmerOverride", {"dictionary": file})]
    if not algorithm:
        return chain
    language = algorithm.removesuffix("_porter").title()
    # Solr 8 has no Greek Snowball, but it has Ntais's stemmer, which that is based on.
    solr = ("GreekStem", {}) if algorithm == "greek" else ("SnowballPorter", {"language": language})
    return [*chain, Filter(f"morphindex_{lang}_fallback", {"type": "snowball", "language": language}, *solr)]


def synonym_chain(lang: str, file: str) -> list[Filter]:
    settings = {"type": "synonym_graph", "synonyms_path": f"analysis/{file}"}
    return [*_normalisers(lang), Filter(f"morphindex_{lang}_synonyms", settings, "SynonymGraph", {"synonyms": file})]


def opensearch_settings(name: str, chain: list[Filter]) -> str:
    """The body of `PUT /INDEX`."""
    analysis = {
        "filter": {step.name: step.settings for step in chain if step.settings},
        "analyzer": {name: {"type": "custom", "tokenizer": "standard", "filter": [step.name for step in chain]}},
    }
    return json.dumps({"settings": {"analysis": analysis}}, indent=2, ensure_ascii=False)


def solr_field_type(name: str, chain: list[Filter]) -> str:
    return "\n".join(
        [
            f'<fieldType name="{name}" class="solr.TextField" positionIncrementGap="100">',
            "  <analyzer>",
            '    <tokenizer class="solr.StandardTokenizerFactory"/>',
            *(f"    {solr_filter(step)}" for step in chain),
            "  </analyzer>",
            "</fieldType>",
        ]
    )


def solr_filter(step: Filter) -> str:
    attributes = "".join(f" {name}={quoteattr(value)}" for name, value in step.attributes.items())
    return f'<filter class="solr.{step.factory}FilterFactory"{attributes}/>'


def _normalisers(lang: str) -> list[Filter]:
    return _NORMALISERS.get(lang, [_LOWER_CASE])


def installed_name(out: Path) -> str:
    """The file's name in an engine's folder. Solr would read a comma as two names, and `$` as a property."""
    return re.sub(r"[^A-Za-z0-9_.-]", "_", out.name)
