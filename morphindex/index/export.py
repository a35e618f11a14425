"""The verbs that write a file for another program."""

from typing import NamedTuple

from morphindex.errors import OptionError
from morphindex.export.written import Exported
from morphindex.index.audit import AuditVerbs
from morphindex.index.corpus import CorpusVerbs
from morphindex.index.settings import NO_STEMMER, Settings, WordList, at_least, input_files, one_of
from morphindex.index.stemming import StemmingVerbs
from morphindex.options import refuse_idle
from morphindex.readers.files import FilePath
from morphindex.readers.overrides import overrides_path, read_overrides
from morphindex.stemmers.registry import REPAIRED, StemmerChoice, repaired_base, stemmer_files
from morphindex.stemmers.snowball import SNOWBALL
from morphindex.writing import Destination

_ENGINE = ("stemmer", "rules", "fallback")
_LISTING = ("limit", "min_count", "vocabulary")
# The options that each target takes.
TARGETS = {
    **dict.fromkeys(("opensearch", "elasticsearch", "solr", "postgres"), _ENGINE),
    "tsv": ("stemmer", "rules"),
    "synonyms": ("reviewed", "encoding", *_LISTING),
    "word2vec": (),
}
MAX_REPORTED = 5_000


class Reported(NamedTuple):
    path: str
    rules: int
    merges: int
    evaluations: int  # rows, those of sweeps too
    bytes: int
    notes: tuple[str, ...]


class ExportVerbs(AuditVerbs, StemmingVerbs, CorpusVerbs):
    def export(
        self,
        to: str,
        out: FilePath,
        *,
        stemmer: StemmerChoice | None = None,
        rules: float | None = None,
        fallback: StemmerChoice | None = None,
        reviewed: FilePath | None = None,
        encoding: str | None = None,
        limit: int | None = None,
        min_count: int | None = None,
        vocabulary: WordList | None = None,
    ) -> Exported:
        """Write a stemmer, synonyms or vectors for another tool. The result holds the configuration to paste.

        The stemmer is the repaired one unless told, or Snowball if a share of `rules` is given. `synonyms` writes
        a list to review, and from a `reviewed` list the engine's file.
        """
        to = to.lower()
        one_of("--to", to, list(TARGETS))
        values = stemmer, rules, fallback, reviewed, encoding, limit, min_count, vocabulary
        given = dict(zip((*_ENGINE, *TARGETS["synonyms"]), values, strict=True))
        refuse_idle(f"with --to {to}", given, TARGETS[to])
        listing = to == "synonyms" and reviewed is None
        if to == "synonyms":
            where = "without --reviewed" if listing else "with --reviewed"
            refuse_idle(where, given, _LISTING if listing else ("reviewed", "encoding"))
        file = self._destination(out, [reviewed, *input_files(stemmer, vocabulary), *stemmer_files(fallback)])
        if to == "word2vec":
            return self._export_vectors(file)
        if listing:
            return self._list_synonyms(file, limit, min_count, vocabulary)
        if reviewed is not None:
            from morphindex.export.synonyms import write_synonyms

            return write_synonyms(file, reviewed, self.stats().language, encoding)
        if stemmer is None:
            stemmer = REPAIRED if rules is None else SNOWBALL
        return self._export_stemmer(to.replace("elasticsearch", "opensearch"), file, stemmer, rules, fallback)

    def report(self, out: FilePath, *, stemmer: StemmerChoice | None = None, limit: int = 200) -> Reported:
        """Write one HTML page: the corpus, the stemmer's rules, its `limit` worst merges, and stored evaluations."""
        from morphindex.report.page import Findings, render
        from morphindex.store.export import read_evaluations, read_examples

        if limit > MAX_REPORTED:
            raise OptionError(f"--limit is {limit:,}, but a page takes at most {MAX_REPORTED:,}. Use `audit` for more.")
        file = self._destination(out, stemmer_files(stemmer))
        merges = self.audit(stemmer=stemmer, limit=limit)
        contexts = {m.word1: m.contexts1 for m in merges} | {m.word2: m.contexts2 for m in merges}
        with self._session(Settings(stemmer=stemmer or SNOWBALL)) as session:
            ranking, name, notes = session.ranking, session.stemmer_name or "", session.notes
            examples, evaluations = read_examples(session.store, contexts), read_evaluations(session.store)
        stats = self.stats()
        sizes = {size: getattr(stats, size) for size in ("sources", "snippets", "sentences", "tokens", "words")}
        found = Findings(self.path.name, stats.language, sizes, name, ranking, merges.rows, examples, evaluations)
        file.write_text(render(found))
        size = file.path.stat().st_size
        return Reported(str(file.path), len(ranking), len(merges), len(evaluations), size, tuple(notes))

    def _export_stemmer(
        self, to: str, out: Destination, stemmer: StemmerChoice, rules: float | None, fallback: StemmerChoice | None
    ) -> Exported:
        from morphindex.export.overrides import Member
        from morphindex.export.stemmer import choose_fallback, write_rules, write_table

        if stemmer == NO_STEMMER:
            raise OptionError(f"--to {to} needs a stemmer, but --stemmer is none. Name one, or leave it out.")
        name, lang = stemmer.lower() if isinstance(stemmer, str) else "", self.stats().language
        unlisted = None if to == "tsv" else choose_fallback(to, lang, fallback, name.removeprefix(f"{REPAIRED}:"))
        stems = self.stems(stemmer, rules)
        if not stems:
            raise OptionError("The index has no words, so there is nothing to export. Ingest some text.")
        members = [Member(row.word, row.stem, row.frequency) for row in stems]
        if repaired_base(stemmer) and rules in (None, 100):
            members += [Member(word, stem, 0) for word, stem in self._overruled(stemmer, {row.word for row in stems})]
        done = write_rules(to, out, members, lang, unlisted) if unlisted else write_table(out, members)
        return done._replace(notes=(*stems.notes, *done.notes))

    def _overruled(self, repaired: StemmerChoice, known: set[str]) -> list[tuple[str, str]]:
        """The words that only the user's overrides have, with their stems."""
        unseen = sorted(set(read_overrides(overrides_path(self.path), self._language(None)).words) - known)
        if not unseen:
            return []
        with self._session(Settings(stemmer=repaired)) as session:
            assert session.stemmer
            return list(zip(unseen, session.stemmer.stem(unseen), strict=True))

    def _export_vectors(self, out: Destination) -> Exported:
        from morphindex.export.vectors import write_vectors
        from morphindex.store.export import by_frequency
        from morphindex.store.runs import read_vectors

        with self._read() as store:
            runs = store.staleness.runs("vectors")
            if not runs or runs[0].stale:
                problem = f"The stored vectors are stale: {runs[0].cause}" if runs else "The index has no vectors"
                raise OptionError(f"{problem}. Run `morphindex materialize vectors` first.")
            rows, vectors = read_vectors(store, runs[0].id)
            words = by_frequency(store, list(rows))
        return write_vectors(out, words, vectors[[rows[word] for word in words]])

    def _list_synonyms(
        self, out: Destination, limit: int | None, min_count: int | None, vocabulary: WordList | None
    ) -> Exported:
        from morphindex.export.mutual import mutual_neighbours
        from morphindex.export.synonyms import check_replaceable, write_candidates
        from morphindex.index.scorer import RARE, Scorer

        limit = 1000 if limit is None else limit
        at_least("--limit", limit, 1)
        settings = Settings.of({"min_count": RARE if min_count is None else min_count, "vocabulary": vocabulary})
        check_replaceable(out.path)
        with self._session(settings) as session:
            scorer = Scorer(session)
            pairs = mutual_neighbours(scorer.similarity, scorer.paper.dice, scorer.paper.network.candidates)
        if not pairs:
            raise OptionError("No two words are each other's nearest neighbours. Lower --min-count, or ingest more.")
        return write_candidates(out, pairs[:limit])
