"""A stemmer's classes as a file for a search engine, or as a plain table."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from morphindex.errors import OptionError
from morphindex.export import lucene, postgres
from morphindex.export.overrides import Member, overrides
from morphindex.export.written import Exported, installed_name, some
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.registry import StemmerChoice, find_stemmer
from morphindex.stemmers.snowball import SNOWBALL, algorithms, snowball
from morphindex.text.languages import MISTYPED, library_code
from morphindex.writing import Destination

_ALGORITHMS = dict(
    pair.split(":")
    for pair in "ar:arabic ca:catalan da:danish de:german el:greek en:english es:spanish et:estonian eu:basque "
    "fi:finnish fr:french ga:irish hi:hindi hu:hungarian hy:armenian id:indonesian it:italian lt:lithuanian "
    "ne:nepali nl:dutch_porter no:norwegian pt:portuguese ro:romanian ru:russian sr:serbian sv:swedish "
    "ta:tamil tr:turkish yi:yiddish".split()
)
_ZOOKEEPER_BYTES = 10**6
# A cell that would break a line or a column, or that a spreadsheet would run.
_NO_CELL = re.compile(r'[\x00-\x1f]|^\s*[-+=@"]')


class Fallback(NamedTuple):
    """What the engine does with a word that the file lacks."""

    stemmer: Stemmer | None
    algorithm: str | None  # None for a stemmer of the user's own, which the configuration cannot name


def choose_fallback(target: str, lang: str, choice: StemmerChoice | None, base: str) -> Fallback:
    """By default `base`, the stemmer behind the classes, if the engine has it, else the language's Snowball."""
    available = postgres.ALGORITHMS if target == "postgres" else lucene.ALGORITHMS
    name = choice.lower() if isinstance(choice, str) else choice
    if name == "none":
        return Fallback(None, None)
    if choice is not None and name != SNOWBALL and name not in algorithms():
        return Fallback(find_stemmer(choice, lang), None)
    if name is None and base in available:
        name = base
    # Snowball 3 gave the name `dutch` to another algorithm than the one that all the engines have.
    algorithm = _own_algorithm(lang) if name in (None, SNOWBALL) else "dutch_porter" if name == "dutch" else name
    if isinstance(algorithm, str) and algorithm in available:
        return Fallback(snowball(algorithm), algorithm)
    if choice is None:
        return Fallback(None, None)
    raise OptionError(f"{target} has no '{choice}' stemmer for '{lang}'. Use --fallback none, or another algorithm.")


def write_rules(target: str, out: Destination, members: Sequence[Member], lang: str, fallback: Fallback) -> Exported:
    """For `opensearch`, `solr` or `postgres`."""
    engine = postgres if target == "postgres" else lucene
    found = overrides(members, lambda word: _with_mistyped(engine.tokens_of(word, lang), lang), fallback.stemmer)
    if not found.classes:
        raise OptionError("The corpus has no word of letters alone, so there is nothing to export. Ingest some text.")
    pairs = sorted((token, label) for label, tokens in found.classes.items() for token in tokens)
    text = lucene.opensearch_rules(found.classes) if target == "opensearch" else _two_columns(pairs)
    out.write_text(text)

    configuration, notes = _setup(target, out.path, lang, fallback.algorithm)
    if found.skipped:
        notes.append(f"Left to the engine, for having more than letters: {some(found.skipped)}.")
    if found.merged:
        notes.append(f"Moved to the class of a more frequent word that the engine spells alike: {some(found.merged)}.")
    if not fallback.stemmer:
        notes.append("There is no fallback stemmer, so words that the file lacks stay as they are.")
    elif not fallback.algorithm:
        notes.append(f"Add your own stemmer ({fallback.stemmer.name}) after the rules, for words that the file lacks.")
    if target != "postgres" and fallback.algorithm == "dutch_porter":
        notes.append("After Lucene 10, `Dutch` is another algorithm. On such an engine, write `Dutch_porter` for it.")
    if target == "solr" and fallback.algorithm in lucene.SINCE_9:
        notes.append("This language's Snowball needs Solr 9. For an older one, use --fallback none.")
    if target == "solr" and len(text.encode()) > _ZOOKEEPER_BYTES:
        notes.append("SolrCloud takes files of up to 1 MB. There, `split -C 900k` it and list the parts with commas.")
    return Exported(str(out.path), len(pairs), len(found.skipped), configuration, tuple(notes))


def write_table(out: Destination, members: Sequence[Member]) -> Exported:
    """Every word with its stem, as `table:FILE` reads them."""
    skipped = [member.word for member in members if _NO_CELL.search(member.stem)]
    pairs = sorted((member.word, member.stem) for member in members if not _NO_CELL.search(member.stem))
    out.write_text(_two_columns(pairs))
    notes = [f"Left out, since the stem has a control character or starts like a formula: {some(skipped)}."]
    option = f"--stemmer {shlex.quote(f'table:{out.path}')}"
    return Exported(str(out.path), len(pairs), len(skipped), option, (*notes[: len(skipped)],))


def _with_mistyped(tokens: list[str], lang: str) -> list[str]:
    """morphindex reads ş as ș, and an engine does not. Arabic text seldom has the Persian letters."""
    if lang not in MISTYPED or lang == "ar":
        return tokens
    typed, meant = MISTYPED[lang]
    table = str.maketrans(meant[:2], typed[:2])
    return [*tokens, *(token.translate(table) for token in tokens)]


def _own_algorithm(lang: str) -> str | None:
    return _ALGORITHMS.get(library_code(lang, _ALGORITHMS.get) or "")


def _setup(target: str, out: Path, lang: str, algorithm: str | None) -> tuple[str, list[str]]:
    """The configuration, and what to do with it."""
    name, file = f"morphindex_{lang}", installed_name(out)
    if target == "postgres":
        dictionary = re.sub(r"[^a-z0-9_]", "_", out.stem.lower())
        return postgres.configuration(name, dictionary, algorithm, _own_algorithm(lang)), [
            f'Copy it to "$(pg_config --sharedir)/tsearch_data/{dictionary}.syn" on the server and run the SQL. '
            f"Then index and query with the configuration {name}."
        ]
    chain = lucene.stemming_chain(lang, file, algorithm)
    if target == "solr":
        return lucene.solr_field_type(name, chain), [
            f"Copy it to conf/{file} in your configset, add the field type to your schema, use it, and reindex."
        ]
    return lucene.opensearch_settings(name, chain), [
        f"Copy it to config/analysis/{file} on every node, create an index with these settings, "
        f"give your text fields the analyzer {name}, and reindex."
    ]


def _two_columns(pairs: list[tuple[str, str]]) -> str:
    return "".join(f"{word}\t{stem}\n" for word, stem in pairs)
