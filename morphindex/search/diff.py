"""`diff`: the corpus's words that two exports or stemmers match differently."""

import heapq
import json
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path

from morphindex.errors import InputError, OptionError
from morphindex.files.reading import read_lines
from morphindex.results import MatchChange, Table
from morphindex.search import lucene
from morphindex.search.fallback import choose_fallback
from morphindex.search.labels import GLUE
from morphindex.search.members import most_members, stemmed_members, term_members
from morphindex.search.postgres import RULES_QUOTE
from morphindex.search.rulebook import Rules, finding_terms
from morphindex.settings import NO_STEMMER, Default, FilePath, Settings, StemmerChoice, at_least, one_of, refuse_idle
from morphindex.stemmers.registry import is_stemmer, learned_lexicon
from morphindex.store.index_file import IndexFile

JOINED, PARTED = "joined", "parted"
# What a rule takes once it is read.
_RULE_BYTES = 200

_Terms = Mapping[str, tuple[str, ...]]


def diff(
    file: IndexFile,
    sides: tuple[StemmerChoice | FilePath, StemmerChoice | FilePath],
    fallback: StemmerChoice | None,
    change: str | None,
    limit: int | None,
) -> Table[MatchChange]:
    one_of("--change", change, (JOINED, PARTED))
    at_least("--limit", limit, 1)
    exports = [None if is_stemmer(side) or callable(side) else read_rules(side) for side in sides]
    if exports == [None, None]:
        refuse_idle("without an export", {"fallback": fallback})
    most, covered = most_members(file, _RULE_BYTES * sum(len(rules or ()) for rules in exports))
    with file.read() as store:
        if not store.rows("morphology.size")[0][1]:
            raise OptionError("The index has no words to compare by. Ingest some text.")
    # Stemmers go first, since they may need the memory to learn.
    stemmed = [
        _stemmed(file, side, most) if rules is None else None  # type: ignore[arg-type]
        for side, rules in zip(sides, exports, strict=True)
    ]
    with file.read() as store:
        stored = store.arrays("morphology.vocabulary", most=most)
    counts = {word: n for word, n in zip(stored["word"].tolist(), stored["frequency"].tolist(), strict=True) if n}
    old, new = (
        {word: own[0].get(word) or (word,) for word in counts}
        if own
        else _ruled(file, rules or {}, list(counts), fallback)
        for own, rules in zip(stemmed, exports, strict=True)
    )
    notes = dict.fromkeys([*(note for own in stemmed if own for note in own[1]), *covered])
    del stemmed
    totals = dict.fromkeys([change] if change else [JOINED, PARTED], 0)

    def changes() -> Iterator[tuple[int, str, str, str]]:
        for kind in totals:
            for asked, found in _only_in(new, old) if kind == JOINED else _only_in(old, new):
                totals[kind] += 1
                yield -min(counts[asked], counts[found]), asked, found, kind

    first = heapq.nsmallest(limit or Default.changed_matches, changes())
    rows = [MatchChange(asked, found, kind, -rank) for rank, asked, found, kind in first]
    pairs = "; ".join(f"{kind}: {total:,}" for kind, total in totals.items())
    more = " --limit shows more." * (len(rows) < sum(totals.values()))
    return Table.of(MatchChange, rows, [f"Pairs {pairs}.{more}", *notes])


def _only_in(having: _Terms, lacking: _Terms) -> Iterator[tuple[str, str]]:
    """Pairs of which the first finds the second. A class is asked for by its most frequent word, which comes first."""
    heads: dict[tuple[str, ...], str] = {}
    for word, terms in having.items():
        heads.setdefault(terms, word)

    def finds(asked: str, word: str) -> bool:
        return asked == word or set(lacking[asked]).issubset(lacking[word])

    for word, terms in having.items():
        if word != (head := heads[terms]) and finds(head, word) and not finds(word, head):
            yield word, head
        runs = {terms[start:end] for start in range(len(terms)) for end in range(start + 1, len(terms) + 1)}
        yield from ((heads[run], word) for run in runs if run in heads and not finds(heads[run], word))


def _stemmed(file: IndexFile, stemmer: StemmerChoice, most: int) -> tuple[_Terms, tuple[str, ...]]:
    """With notes."""
    if stemmer == NO_STEMMER:
        return {}, ()
    settings, is_terms = Settings(stemmer=stemmer), learned_lexicon(stemmer) is not None
    members, notes = term_members(file, settings, most, False) if is_terms else stemmed_members(file, settings, most)
    return {own.word: own.families for own in members}, notes


def _ruled(file: IndexFile, rules: Rules, words: list[str], choice: StemmerChoice | None) -> _Terms:
    lang, keys = file.header().language, "".join(rules)
    for_lucene = lucene.spelling(keys, lang) == keys
    tokens = [lucene.spelling(word, lang) for word in words] if for_lucene else words
    if GLUE in keys:
        tokens = list(map(lucene.glued, tokens))
    return dict(zip(words, finding_terms(rules, tokens, choose_fallback("opensearch", lang, choice)), strict=True))


def read_rules(path: FilePath) -> Rules:
    """From any file that `export` writes for an engine, or from what it prints where that holds the rules."""
    if not isinstance(path, str | PathLike) or not Path(path).exists():
        # What follows a mistyped prefix may hold a password.
        raise OptionError(f"'{str(path).partition(':')[0]}' is neither a stemmer nor a file. Name one of either.")
    text = "".join(line for _, line in read_lines(path))
    lines = text.split(RULES_QUOTE)[RULES_QUOTE in text].splitlines()
    if text.startswith("{"):
        try:
            filters = json.loads(text)["settings"]["analysis"]["filter"].values()
            (lines,) = (list(map(str, own["rules"])) for own in filters if own["type"] == "stemmer_override")
        except ValueError, LookupError, TypeError, AttributeError:
            raise InputError(path, "these settings hold no rules. Name the file of rules.") from None
    rules: Rules = {}
    for line in filter(str.strip, lines):
        keys, separator, label = line.partition("\t" if "\t" in line else " => ")
        if not label.strip():
            raise InputError(path, f"expected a rule of an export, but found {line[:60]!r}.")
        for key in [keys] if separator == "\t" else keys.split(","):
            rules.setdefault(key.strip(), label.strip())
    return rules
