"""`diff`: the corpus's words that two exports or stemmers match differently."""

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
from morphindex.search.members import stemmed_members, term_members
from morphindex.search.postgres import RULES_QUOTE
from morphindex.search.rulebook import Rules, finding_terms
from morphindex.settings import NO_STEMMER, Default, FilePath, Settings, StemmerChoice, at_least, one_of, refuse_idle
from morphindex.stemmers.registry import is_stemmer, learned_lexicon
from morphindex.store.index_file import IndexFile

JOINED, PARTED = "joined", "parted"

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
    with file.read() as store:
        counts = {word: frequency for _, word, frequency in store.rows("morphology.vocabulary") if frequency}
    if not counts:
        raise OptionError("The index has no words to compare by. Ingest some text.")
    old, new = (
        _stemmed(file, side, list(counts)) if rules is None else _ruled(file, rules, list(counts), fallback)  # type: ignore[arg-type]
        for side, rules in zip(sides, exports, strict=True)
    )
    kinds = [change] if change else [JOINED, PARTED]
    rows = [
        MatchChange(asked, found, kind, min(counts[asked], counts[found]))
        for kind, having, lacking in ((JOINED, new, old), (PARTED, old, new))
        if kind in kinds
        for asked, found in _only_in(having, lacking)
    ]
    rows.sort(key=lambda row: (-row.frequency, row))
    totals = "; ".join(f"{kind}: {sum(row.change == kind for row in rows):,}" for kind in kinds)
    shown = rows[: limit or Default.changed_matches]
    return Table.of(MatchChange, shown, [f"Pairs {totals}." + " --limit shows more." * (rows != shown)])


def _only_in(having: _Terms, lacking: _Terms) -> Iterator[tuple[str, str]]:
    """Pairs of which the first finds the second. A class is asked for by its most frequent word, which comes first."""
    heads: dict[tuple[str, ...], str] = {}
    for word, terms in having.items():
        heads.setdefault(terms, word)

    def finds(asked: str, word: str) -> bool:
        return set(lacking[asked]) <= set(lacking[word])

    for word, terms in having.items():
        if word != (head := heads[terms]) and finds(head, word) and not finds(word, head):
            yield word, head
        runs = {terms[start:end] for start in range(len(terms)) for end in range(start + 1, len(terms) + 1)}
        yield from ((heads[run], word) for run in runs if run in heads and not finds(heads[run], word))


def _stemmed(file: IndexFile, stemmer: StemmerChoice, words: list[str]) -> _Terms:
    terms: _Terms = {}
    if stemmer != NO_STEMMER:
        settings = Settings(stemmer=stemmer)
        is_terms = learned_lexicon(stemmer) is not None
        members = term_members(file, settings, False) if is_terms else stemmed_members(file, settings)[0]
        terms = {own.word: own.families for own in members}
    return {word: terms.get(word, (word,)) for word in words}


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
