"""`export`: a stemmer, synonyms or vectors as a file for another program."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from morphindex.errors import OptionError, some
from morphindex.files.embeddings import write_vectors
from morphindex.files.writing import Destination
from morphindex.morphology.stemming import open_corpus, stems
from morphindex.results import Exported
from morphindex.search import lucene, postgres
from morphindex.search.lucene import installed_name
from morphindex.search.synonyms import list_synonyms, write_synonyms
from morphindex.settings import (
    NO_STEMMER,
    REPAIRED,
    SNOWBALL,
    FilePath,
    Settings,
    StemmerChoice,
    WordList,
    one_of,
    refuse_idle,
)
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.packaged import algorithms, snowball
from morphindex.stemmers.registry import find_stemmer, input_files, needs_corpus
from morphindex.store.index_file import IndexFile
from morphindex.store.runs import stored_vectors
from morphindex.store.sources import guarded_destination
from morphindex.store.staleness import overrides_of
from morphindex.text.languages import MISTYPED, library_code
from morphindex.text.normalisation import is_plain

_ENGINE = ("stemmer", "rules", "fallback")
_LISTING = ("limit", "min_count", "vocabulary")
# The options that each target takes.
TARGETS = {
    **dict.fromkeys(("opensearch", "elasticsearch", "solr", "postgres"), _ENGINE),
    "tsv": ("stemmer", "rules"),
    "synonyms": ("reviewed", "encoding", *_LISTING),
    "word2vec": (),
}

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

# Ends a label that no word outside the file may reach. Tokenisers drop it, so no stem has it.
MARK = "~"


class Member(NamedTuple):
    word: str
    stem: str
    frequency: int


class OverrideRules(NamedTuple):
    classes: dict[str, list[str]]  # each label's tokens; both go by code point, which keeps a diff small
    skipped: list[str]  # words that the engine would not see as one token, most frequent first
    merged: list[str]  # words that the engine spells like a more frequent word of another class


class Fallback(NamedTuple):
    """What the engine does with a word that the file lacks."""

    stemmer: Stemmer | None
    algorithm: str | None  # None for a stemmer of the user's own, which the configuration cannot name


class ExportOptions(NamedTuple):
    stemmer: StemmerChoice | None
    rules: float | None
    fallback: StemmerChoice | None
    reviewed: FilePath | None
    encoding: str | None
    limit: int | None
    min_count: int | None
    vocabulary: WordList | None


def export(file: IndexFile, to: str, out: FilePath, options: ExportOptions) -> Exported:
    stemmer, rules, fallback, reviewed, encoding, limit, min_count, vocabulary = options
    one_of("--to", to := to.lower(), list(TARGETS))
    refuse_idle(f"with --to {to}", given := options._asdict(), TARGETS[to])
    destination = guarded_destination(file, out, [reviewed, *input_files(stemmer, fallback, vocabulary=vocabulary)])
    if to == "word2vec":
        return _export_vectors(file, destination)
    if reviewed is not None:
        refuse_idle("with --reviewed", given, ("reviewed", "encoding"))
        return write_synonyms(destination, reviewed, file.header().language, encoding)
    if to == "synonyms":
        refuse_idle("without --reviewed", given, _LISTING)
        return list_synonyms(file, destination, limit, min_count, vocabulary)
    if stemmer is None:
        stemmer = REPAIRED if rules is None else SNOWBALL
    return _export_stemmer(file, to.replace("elasticsearch", "opensearch"), destination, stemmer, rules, fallback)


def _export_vectors(file: IndexFile, out: Destination) -> Exported:
    with file.read() as store:
        runs = store.staleness.runs("vectors")
        if not runs or runs[0].stale:
            problem = f"The stored vectors are stale: {runs[0].cause}" if runs else "The index has no vectors"
            raise OptionError(f"{problem}. Run `morphindex materialize vectors` first.")
        rows, vectors = stored_vectors(store, runs[0].id)
        words = store.arrays("words.by_frequency", wanted={"word": list(rows)})["word"].tolist()
    binary = write_vectors(out, words, vectors[[rows[word] for word in words]])
    loading = f"vectors = KeyedVectors.load_word2vec_format({str(out.path)!r}, binary={binary})"
    return Exported(str(out.path), len(words), 0, f"from gensim.models import KeyedVectors\n\n{loading}", ())


def _export_stemmer(
    file: IndexFile,
    to: str,
    out: Destination,
    stemmer: StemmerChoice,
    rules: float | None,
    fallback: StemmerChoice | None,
) -> Exported:
    if stemmer == NO_STEMMER:
        raise OptionError(f"--to {to} needs a stemmer, but --stemmer is none. Name one, or leave it out.")
    name, lang = stemmer.lower() if isinstance(stemmer, str) else "", file.header().language
    unlisted = None if to == "tsv" else _choose_fallback(to, lang, fallback, name.removeprefix(f"{REPAIRED}:"))
    with open_corpus(file, Settings.of(stemmer=stemmer or SNOWBALL, rules=rules)) as corpus:
        if not (rows := stems(corpus)):
            raise OptionError("The index has no words, so there is nothing to export. Ingest some text.")
        members = [Member(row.word, row.stem, row.frequency) for row in rows]
        if corpus.stemmer and needs_corpus(stemmer) and rules in (None, 100):
            unseen = sorted(set(overrides_of(corpus.store).words).difference(row.word for row in rows))
            members += map(Member, unseen, corpus.stemmer.stem(unseen), [0] * len(unseen), strict=True)
    done = _write_rules(to, out, members, lang, unlisted) if unlisted else _write_table(out, members)
    return done._replace(notes=(*rows.notes, *done.notes))


def _choose_fallback(target: str, lang: str, choice: StemmerChoice | None, base: str) -> Fallback:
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


def _write_rules(target: str, out: Destination, members: Sequence[Member], lang: str, fallback: Fallback) -> Exported:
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


def _write_table(out: Destination, members: Sequence[Member]) -> Exported:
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


def overrides(
    members: Iterable[Member], tokens_of: Callable[[str], list[str]], fallback: Stemmer | None
) -> OverrideRules:
    """A rule for every word, unchanged ones too, so that the engine's own stemmer has no say in these classes.

    `tokens_of` gives the engine's token for a word, then any that its capitals give; or none, to skip the word.
    """
    spelled = [(member, tokens_of(member.word)) for member in sorted(members, key=lambda m: (-m.frequency, m.word))]
    stems: dict[str, str] = {}
    merged = []
    for member, tokens in spelled:
        if tokens and stems.setdefault(tokens[0], member.stem) != member.stem:
            merged.append(member.word)
    labels = _labels(stems, fallback)
    for _, tokens in spelled:
        for token in tokens[1:]:
            stems.setdefault(token, stems[tokens[0]])
    classes = defaultdict(list)
    for token in sorted(stems):
        classes[labels[stems[token]]].append(token)
    return OverrideRules(
        dict(sorted(classes.items())), [member.word for member, tokens in spelled if not tokens], merged
    )


def _labels(stems: dict[str, str], fallback: Stemmer | None) -> dict[str, str]:
    """Each class's label. A word outside the file gets the fallback's stem, and meets the class of that label.

    So a stem goes to the class of its most frequent token, which comes first in `stems`. A class left without
    one gets a label that is no stem.
    """
    tokens = list(stems)
    heirs: dict[str, str] = {}
    for token, reached in zip(tokens, fallback.stem(tokens) if fallback else tokens, strict=True):
        heirs.setdefault(reached, stems[token])
    labels: dict[str, str] = {}
    for reached, stem in heirs.items():
        if is_plain(reached):
            labels.setdefault(stem, reached)
    for token, stem in stems.items():
        labels.setdefault(stem, token + MARK)
    return labels
