"""An export to a search engine: which rules it gets, in which form, and what to do with them."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from morphindex.errors import OptionError, some
from morphindex.files.writing import Destination
from morphindex.results import Exported
from morphindex.search import lucene, postgres, schemas
from morphindex.search.fallback import choose_fallback, own_algorithm
from morphindex.search.labels import GLUE, MARK
from morphindex.search.members import Member, approved, most_members, stemmed_members, term_members
from morphindex.search.rulebook import Rules, RuleStyle, finding_terms, rulebook, two_columns
from morphindex.search.synonyms import read_synonyms, synonym_lines
from morphindex.settings import (
    LEARNED,
    REPAIRED,
    SNOWBALL,
    Default,
    FilePath,
    Names,
    Settings,
    StemmerChoice,
    bytes_in,
    one_of,
    refuse_idle,
)
from morphindex.stemmers.registry import learned_lexicon
from morphindex.store.index_file import IndexFile
from morphindex.store.staleness import overrides_of
from morphindex.text.languages import MISTYPED

_ZOOKEEPER_BYTES = 10**6
_FIELD = re.compile(r"[^\W\d]\w*([.-]\w+)*")


class EngineOptions(NamedTuple):
    stemmer: StemmerChoice | None
    rules: float | None
    fallback: StemmerChoice | None
    inline: bool
    size: str | int | None
    only: str | None
    field: Names | None
    synonyms: FilePath | None
    encoding: str | None


def export_to_engine(
    file: IndexFile,
    target: str,
    out: FilePath | None,
    guarded: Callable[[FilePath], Destination],
    options: EngineOptions,
) -> Exported:
    """For `opensearch`, `solr` or `postgres`."""
    destination = None if out is None else guarded(out)
    shipment = _Shipment(file.header().language, target, options)
    path = destination.path if destination else Path()
    companion = guarded(path.with_name(f"synonyms-{path.name}")) if target == "solr" and options.synonyms else None
    shipment.gather(file)
    text, configuration, query = shipment.to_postgres(path) if target == "postgres" else shipment.to_lucene(path)
    if companion:
        companion.write_text(shipment.solr_synonyms())
    if destination:
        destination.write_text(f"{configuration}\n" if options.inline else text)
    counts = len(shipment.rules), len(shipment.skipped)
    return Exported(str(path) if destination else "", *counts, configuration, tuple(shipment.notes), query)


class _Shipment:
    def __init__(self, lang: str, target: str, options: EngineOptions) -> None:
        """It checks the options, since `gather` may take long."""
        self.lang, self.target, self.options, self.name = lang, target, options, f"morphindex_{lang}"
        one_of("--only", options.only, ("joins", "approved"))
        self.size = None if options.size is None else bytes_in(str(options.size))
        if self.size == 0:
            raise OptionError(f"--size is '{options.size}'. Give a size such as 500kB or 2MB.")
        base = options.stemmer.lower().removeprefix(f"{REPAIRED}:") if isinstance(options.stemmer, str) else ""
        self.fallback = choose_fallback(target, lang, options.fallback, base)
        usual = SNOWBALL if options.rules is not None else REPAIRED if self.fallback.is_users else LEARNED
        self.settings = Settings.of(stemmer=options.stemmer or usual, rules=options.rules)
        self.terms = learned_lexicon(self.settings.stemmer) is not None
        if self.terms:
            refuse_idle("on the terms of --stemmer learned", {"rules": options.rules})
        self.by_functions = target == "postgres" and bool(self.terms or options.inline or options.synonyms)
        if self.fallback.is_users and (self.terms or self.by_functions):
            raise OptionError("This export needs one of Snowball's algorithms as its --fallback, or none.")
        given = [options.field] if isinstance(options.field, str) else options.field or ()
        self.fields = list(dict.fromkeys(given))
        if wrong := [field for field in self.fields if not _FIELD.fullmatch(field)]:
            raise OptionError(f"--field is {wrong[0][:60]!r}. Give a name of letters, digits and underscores.")
        self.pairs, self.notes = set[tuple[str, str]](), list[str]()
        if options.synonyms is None:
            refuse_idle("without --synonyms", {"encoding": options.encoding})
        else:
            self.pairs, self.notes = read_synonyms(options.synonyms, lang, options.encoding)
        self.members, self.rules, self.skipped = list[Member](), Rules(), list[str]()

    def gather(self, file: IndexFile) -> None:
        most, covered = most_members(file)
        self.members, notes = (term_members if self.terms else stemmed_members)(file, self.settings, most)
        self.notes += notes + covered
        if self.options.only == "approved":
            with file.read() as store:
                overrides = overrides_of(store)
            self.members = approved(
                self.members, overrides if self.terms else overrides._replace(parts=()), self.fallback
            )
        if not any(self._tokens_of(member.word) for member in self.members):
            raise OptionError("The corpus has no word of letters alone, so there is nothing to export.")
        if not self.fallback.stemmer:
            self.notes.append("There is no fallback stemmer, so words without a rule stay as they are.")
        elif self.fallback.is_users:
            own = self.fallback.stemmer.name
            self.notes.append(f"Add your own stemmer ({own}) after the rules, for words that have none.")

    def _tokens_of(self, word: str) -> list[str]:
        tokens = (postgres if self.target == "postgres" else lucene).tokens_of(word, self.lang)
        if self.lang in MISTYPED and self.lang != "ar":
            # morphindex reads ş as ș, and an engine does not. Arabic text seldom has the Persian letters.
            typed, meant = MISTYPED[self.lang]
            tokens = [*tokens, *(token.translate(str.maketrans(meant[:2], typed[:2])) for token in tokens)]
        return list(map(lucene.glued, tokens)) if self.terms else tokens

    def _choose(self, members: list[Member], style: RuleStyle, size: int | None, text: Callable[[Rules], str]) -> Rules:
        book = rulebook(
            members, self._tokens_of, self.fallback, style._replace(joins_only=self.options.only == "joins")
        )
        rules, share = book.within(size, lambda own: len(text(own).encode()) + 1)
        if size is not None and not rules and (book.groups or len(text(rules).encode()) >= size):
            raise OptionError("--size leaves no room for rules. Raise it.")
        notes, self.skipped = [], book.skipped
        if book.skipped:
            notes.append(f"Left to the engine, for having more than letters: {some(book.skipped)}.")
        if book.merged:
            notes.append(f"Moved to the class of a commoner word that the engine spells alike: {some(book.merged)}.")
        if len(rules) < (total := sum(len(group.rules) for group in book.groups)):
            notes.append(
                f"{len(rules):,} of {total:,} rules fit in {size:,} bytes, and cover {share:.0%} of the tokens that "
                "have one. --size allows more."
            )
        self.notes += [note for note in notes if note not in self.notes]
        return rules

    def _families(self, entry: str) -> tuple[str, ...]:
        """What the engine makes of a synonym."""
        tokens = re.findall(r"[^\s-]+", entry if self.target == "postgres" else lucene.spelling(entry, self.lang))
        if self.terms and self.target != "postgres":
            tokens = list(map(lucene.glued, tokens))
        return tuple(family for own in finding_terms(self.rules, tokens, self.fallback) for family in own)

    def solr_synonyms(self) -> str:
        """Solr does not analyse them."""
        return "".join(f"{line}\n" for line in synonym_lines(self.pairs, lambda own: " ".join(self._families(own))))

    def to_lucene(self, out: Path) -> tuple[str, str, str]:
        """The file, the configuration and the example query."""
        lang, inline, algorithm = self.lang, self.options.inline, self.fallback.algorithm
        file, size = lucene.installed_name(out), self.size or (bytes_in(Default.export_size) if inline else None)
        every_word = not (self.terms or size or self.options.only)
        style = RuleStyle(GLUE if self.terms else MARK, not every_word and not self.fallback.is_users, every_word)
        chain = lucene.stemming(lang, lucene.rules_filter(lang, file), algorithm, style.by_stem)
        lines = synonym_lines(self.pairs, lambda entry: lucene.spelling(entry, lang))
        analysers = schemas.Analysers(
            self.name,
            lucene.term_chains(lang, chain) if self.terms else {"": [*lucene.normalisers(lang), *chain]},
            lucene.synonym_filter(lang, f"synonyms-{file}", lines) if lines else None,
        )
        fields = self.fields or [Default.field]

        def text(rules: Rules) -> str:
            if self.target == "solr":
                return two_columns(rules)
            if inline:
                return schemas.opensearch_body(analysers, fields, rules)
            return "".join(f"{line}\n" for line in schemas.opensearch_rules(rules))

        self.rules = self._choose(self.members, style, size, text)
        written = text(self.rules)
        if algorithm == "dutch_porter":
            self.notes.append("After Lucene 10, `Dutch` is another algorithm. On such an engine, write `Dutch_porter`.")
        if self.target == "opensearch":
            copy = "" if inline else f"Copy it to config/analysis/{file} on every node. "
            self.notes.insert(0, f"{copy}Create an index with these settings and mappings, and index your documents.")
            query = json.dumps(schemas.opensearch_query(analysers, fields), ensure_ascii=False)
            return written, written if inline else schemas.opensearch_body(analysers, fields), query
        files = f"it to conf/{file}" + f", and its companion to conf/synonyms-{file}," * bool(lines)
        self.notes.insert(0, f"Copy {files} in your configset, add what is printed to your schema, and reindex.")
        if algorithm in lucene.SINCE_9:
            self.notes.append("This language's Snowball needs Solr 9. For an older one, use --fallback none.")
        if len(written.encode()) > _ZOOKEEPER_BYTES:
            self.notes.append("SolrCloud takes files of up to 1 MB. Give --size 1MB, or `split -C 900k` it into parts.")
        # A schema has its fields already, and a stemmer needs no others.
        schema = schemas.solr_schema(analysers, fields if self.terms else self.fields)
        return written, schema, schemas.solr_query(analysers, fields)

    def to_postgres(self, out: Path) -> tuple[str, str, str]:
        """As `to_lucene`."""
        algorithms, parts, written = (self.fallback.algorithm, own_algorithm(self.lang)), [], ""
        if not self.options.inline:
            # A dictionary gives a word one lexeme, and each connection holds it in memory.
            whole = [Member.of(own.word, " ".join(own.families), own.frequency) for own in self.members]
            self.rules = self._choose(
                whole, RuleStyle(for_prefixes=True), self.size or bytes_in(Default.export_size), two_columns
            )
            written, file = two_columns(self.rules), re.sub(r"[^a-z0-9_]", "_", out.stem.lower())
            parts.append(postgres.dictionary_sql(self.name, file, *algorithms))
            self.notes.insert(0, f'Copy it to "$(pg_config --sharedir)/tsearch_data/{file}.syn" on the server.')
        query = postgres.example_sql(self.name, self.fields or [Default.field], self.by_functions)
        example = "\n".join(f"-- {line}" for line in query.splitlines())
        if self.by_functions:
            self.rules = self._choose(
                [own._replace(pieces=()) for own in self.members],
                RuleStyle(by_stem=True),
                self.size,
                lambda rules: postgres.table_sql(self.name, two_columns(rules), (), *algorithms) + f"\n{example}",
            )
            words = [pair for pair in self.pairs if not re.search(r"[\s-]", pair[0])]
            if phrases := sorted({asked for asked, _ in self.pairs.difference(words)}):
                self.notes.append(f"Phrases that do not find their synonyms in PostgreSQL: {some(phrases)}.")
            synonyms = [(self._families(asked), self._families(found)) for asked, found in words]
            parts.append(postgres.table_sql(self.name, two_columns(self.rules), synonyms, *algorithms))
        self.notes.append("Run the SQL, and index your documents again.")
        return written, "\n".join([*parts, example]), query
