"""`Index`: a method for each command. What needs compiled code is imported lazily."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from functools import wraps
from inspect import signature
from itertools import chain
from pathlib import Path
from typing import Any, Literal, overload

from morphindex.files.lists import flat_words, listed_words, read_pairs
from morphindex.morphology.stemming import learned_settings, open_corpus, open_morphology, stems
from morphindex.results import (
    Affix,
    Analysis,
    Checked,
    Classmate,
    Compacted,
    Compound,
    Decision,
    Evaluation,
    Evidence,
    Excerpt,
    Exported,
    FieldValue,
    Harvested,
    Ingested,
    Keyword,
    Line,
    MatchChange,
    Merge,
    MissedMerge,
    Neighbourhoods,
    Planned,
    RankedRule,
    Rate,
    RelatedForm,
    Removed,
    Reported,
    Score,
    Stats,
    Stem,
    Suggestion,
    Table,
    TextAnalysis,
    Vectors,
    WordFrequency,
)
from morphindex.runtime.budget import Budget
from morphindex.settings import (
    NO_STEMMER,
    SNOWBALL,
    Default,
    FilePath,
    Names,
    Progress,
    Settings,
    StemmerChoice,
    Where,
    WordList,
    conditions_of,
    refuse_idle,
)
from morphindex.similarity.explain import explain
from morphindex.similarity.neighbours import materialize_neighbourhoods, neighbours, side_by_side
from morphindex.similarity.scoring import similar, similar_pairs, similarity_matrix
from morphindex.store.index_file import IndexFile
from morphindex.store.lexicon import suggestions
from morphindex.store.queries import Parameters, sql_batches, stats
lazy from morphindex.evaluation.ratings import evaluate, sweep
lazy from morphindex.files.inputs import layout_of
lazy from morphindex.harvest.gathering import Asking, SourceOptions, harvest
lazy from morphindex.morphology.affixes import affixes
lazy from morphindex.morphology.analyse import analyse, beside_snowball, related_forms, words_asked, words_in
lazy from morphindex.morphology.audit import audit
lazy from morphindex.morphology.decisions import decide, decisions, undo
lazy from morphindex.morphology.distortion import distortion
lazy from morphindex.search.diff import diff
lazy from morphindex.search.engines import EngineOptions
lazy from morphindex.search.export import ReviewOptions, export
lazy from morphindex.search.relevance import RelevanceOptions, relevance
lazy from morphindex.similarity.vectors import materialize_vectors
lazy from morphindex.stemmers.registry import input_files
lazy from morphindex.store.sources import plot_destination
lazy from morphindex.store.updates import IngestOptions, ingest_files, ingest_texts, remove
lazy from morphindex.store.upkeep import check, compact
lazy from morphindex.sts.api import Sts
lazy from morphindex.sts.indexed import IndexedWords
lazy from morphindex.usage.collocates import SpanOptions, checked_span, collocates, contrast
lazy from morphindex.usage.concordance import LineOptions, concordance
lazy from morphindex.usage.examples import typical_examples
lazy from morphindex.usage.frequency_lists import frequency_list
lazy from morphindex.usage.keywords import keywords
lazy from morphindex.usage.trend import field_values, trend
lazy from morphindex.web.report import report
lazy from morphindex.web.server import serve


def _refusing_other_options[**P, R](method: Callable[P, R]) -> Callable[P, R]:
    """An option of the measures that a method does not take is a user's mistake, as it is on the command line."""
    others = set(Settings._fields).difference(signature(method).parameters)

    @wraps(method)
    def call(*arguments: P.args, **options: P.kwargs) -> R:
        refuse_idle(f"in `{method.__name__}`", {name: options.pop(name) for name in sorted(others & options.keys())})
        return method(*arguments, **options)

    return call


class Index:
    """One corpus in one DuckDB file, with a method for each command. It holds no connection between calls."""

    def __init__(self, path: FilePath | None = None, *, lang: str | None = None, wait: float = Default.wait) -> None:
        """Name an index, without opening it.

        `path` defaults to $MORPHINDEX_DB, else `morphindex.duckdb`. `lang` serves the call that creates the
        index. A call waits up to `wait` seconds while another process or thread holds the file.
        """
        self._file = IndexFile(path, lang, wait)

    def __repr__(self) -> str:
        return f"Index({str(self.path)!r})"

    @property
    def path(self) -> Path:
        return self._file.path

    def _within(self, memory_limit: str, where: Where | None = None) -> IndexFile:
        return self._file.within(Budget.of(memory_limit)).only(conditions_of(where))

    def ingest(
        self,
        *paths: FilePath | Iterable[FilePath],
        lang: str | None = None,
        source: str | None = None,
        replace: bool = False,
        keep_duplicates: bool = False,
        input_format: str | None = None,
        unit: str | None = None,
        column: Names | None = None,
        encoding: str | None = None,
        memory_limit: str = Default.memory_limit,
        cluster: str | None = None,
        progress: Progress | None = None,
    ) -> Ingested:
        """Add the snippets of files, folders or stdin (`-`). What is already stored is skipped."""
        options = IngestOptions(source, lang, replace, keep_duplicates, cluster)
        return ingest_files(
            self._within(memory_limit), paths, layout_of(input_format, unit, column, encoding), options, progress
        )

    def ingest_texts(
        self,
        texts: Any,
        source: str | None = None,
        *,
        column: Names | None = None,
        lang: str | None = None,
        replace: bool = False,
        keep_duplicates: bool = False,
        memory_limit: str = Default.memory_limit,
    ) -> Ingested:
        """Add strings, each one snippet, or the rows of a data frame, an Arrow table or a list of dictionaries.

        `column` names their text, and the other columns become metadata. The source is `python` unless named.
        """
        options = IngestOptions(source, lang, replace, keep_duplicates)
        return ingest_texts(self._within(memory_limit), texts, column, options)

    def harvest(
        self,
        words: WordList | None = None,
        from_: str = Default.harvest_from,
        *,
        url: FilePath | Iterable[FilePath] | None = None,
        lang: str | None = None,
        limit: int = Default.harvest_limit,
        source: str | None = None,
        rare: int | None = None,
        min_count: int | None = None,
        columns: str | None = None,
        dry_run: bool = False,
        contact: str | None = None,
        delay: float | None = None,
        timeout: float | None = None,
        retries: int | None = None,
        index: str | None = None,
        field: str | None = None,
        input_format: str | None = None,
        unit: str | None = None,
        column: str | list[str] | None = None,
        sentences: bool = False,
        encoding: str | None = None,
        memory_limit: str = Default.memory_limit,
        progress: Progress | None = None,
    ) -> Harvested | Planned:
        """Search for each word that this source has not yet answered, and keep the snippets.

        `words` are strings, or the path of a word list or gold file. For `files`, `url` is one or more paths.
        A word that fails is named in the summary, not raised. `dry_run` only counts the requests.
        """
        asking = Asking(words, rare, min_count, columns, encoding, lang, limit, source, dry_run)
        own = SourceOptions(contact, delay, timeout, retries, index, field, input_format, unit, column, sentences)
        return harvest(self._within(memory_limit), from_, url, own, asking, progress)

    def remove(self, source: FilePath, *, memory_limit: str = Default.memory_limit) -> Removed:
        """Take out a source: its name, its file, or a folder of such files. Snippets that another holds stay."""
        return remove(self._within(memory_limit), source)

    def similar(
        self,
        word1: str,
        word2: str,
        measure: Names | None = None,
        *,
        n: int | None = None,
        window: int | None = None,
        min_count: int | None = None,
        vocabulary: WordList | None = None,
        stemmer: StemmerChoice | None = None,
        rules: float | None = None,
        apply_to: str | None = None,
        select_by: str | None = None,
        score_by: str | None = None,
        theta: float | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Score]:
        """Every measure for two words, or those named. A word that none of them knows is an error."""
        settings = Settings.of(
            n, window, min_count, vocabulary, stemmer, rules, apply_to, select_by, score_by, theta, where=where
        )
        with open_corpus(self._within(memory_limit), settings) as corpus:
            return similar(corpus, (word1, word2), measure)

    def similar_pairs(
        self,
        pairs: FilePath | Iterable[tuple[str, str]],
        measure: Names | None = None,
        *,
        encoding: str | None = None,
        n: int | None = None,
        window: int | None = None,
        min_count: int | None = None,
        vocabulary: WordList | None = None,
        stemmer: StemmerChoice | None = None,
        rules: float | None = None,
        apply_to: str | None = None,
        select_by: str | None = None,
        score_by: str | None = None,
        theta: float | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Score]:
        """As `similar`, for each pair of a file or a list, in order. An unknown word scores None."""
        listed, notes = read_pairs(pairs, encoding)
        settings = Settings.of(
            n, window, min_count, vocabulary, stemmer, rules, apply_to, select_by, score_by, theta, where=where
        )
        with open_corpus(self._within(memory_limit), settings) as corpus:
            return similar_pairs(corpus, listed, measure, notes)

    def similarity_matrix(
        self,
        words: WordList,
        measure: str = Default.neighbours_by,
        *,
        encoding: str | None = None,
        n: int | None = None,
        window: int | None = None,
        min_count: int | None = None,
        vocabulary: WordList | None = None,
        stemmer: StemmerChoice | None = None,
        rules: float | None = None,
        apply_to: str | None = None,
        select_by: str | None = None,
        score_by: str | None = None,
        theta: float | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Any]:
        """One measure for all the pairs of a list of words, or of a file of them. An unknown word scores None."""
        listed = listed_words(words, encoding)
        settings = Settings.of(
            n, window, min_count, vocabulary, stemmer, rules, apply_to, select_by, score_by, theta, where=where
        )
        with open_corpus(self._within(memory_limit), settings) as corpus:
            return similarity_matrix(corpus, listed, measure)

    @_refusing_other_options
    def neighbours(
        self,
        word: str,
        measure: str = Default.neighbours_by,
        *,
        hide_inflections: bool | None = None,
        n: int | None = None,
        window: int | None = None,
        min_count: int | None = None,
        vocabulary: WordList | None = None,
        stemmer: StemmerChoice | None = None,
        rules: float | None = None,
        apply_to: str | None = None,
        where: Where | None = None,
        against: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Any]:
        """The `n` words most like this word or phrase.

        `hide_inflections` leaves out its other forms. It is true by default, except by Dice and by context.
        With `against`, each row also has the neighbour of its rank in that other subcorpus.
        """
        vocabulary = None if vocabulary is None else listed_words(vocabulary)
        settings = Settings.of(n, window, min_count, vocabulary, stemmer, rules, apply_to, where=where)
        other, lists = conditions_of(against, "--against"), []
        for own in [settings, settings._replace(where=other)] if other else [settings]:
            with open_corpus(self._within(memory_limit), own) as corpus:
                lists.append(neighbours(corpus, word, measure, hide_inflections))
        return side_by_side(*lists) if other else lists[0]

    def explain(
        self,
        word1: str,
        word2: str,
        *,
        limit: int = Default.explained_contexts,
        n: int | None = None,
        window: int | None = None,
        min_count: int | None = None,
        vocabulary: WordList | None = None,
        stemmer: StemmerChoice | None = None,
        rules: float | None = None,
        apply_to: str | None = None,
        select_by: str | None = None,
        score_by: str | None = None,
        theta: float | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Evidence]:
        """The scores of two words, the counts behind each, `limit` contexts of each kind, and example sentences."""
        settings = Settings.of(
            n, window, min_count, vocabulary, stemmer, rules, apply_to, select_by, score_by, theta, where=where
        )
        with open_corpus(self._within(memory_limit), settings) as corpus:
            return explain(corpus, (word1, word2), limit)

    def concordance(
        self,
        word: str,
        other: str | None = None,
        *,
        stemmer: StemmerChoice | None = None,
        limit: int | None = None,
        width: int = Default.concordance_width,
        exact: bool = False,
        sort: str | None = None,
        sample: int | None = None,
        seed: int | None = None,
        show: Names | None = None,
        left: int | None = None,
        right: int | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Line]:
        """A word, phrase or wildcard with `width` characters on each side; with `other`, in sentences that have both.

        With a `stemmer`, each word stands for all the forms of its stem, and may be the stem itself. `sort` is left,
        right, word or a field, and `show` adds fields as columns. The table's `total` counts all the hits.
        `left` and `right` keep the hits that have `other` within so many words.
        """
        options = LineOptions(limit, width, exact, sort, sample, seed, show, left, right)
        with open_corpus(self._within(memory_limit), Settings.of(stemmer=stemmer, where=where)) as corpus:
            return concordance(corpus, word, other, options)

    def examples(
        self,
        contexts: Mapping[str, Sequence[str]],
        *,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> dict[str, Excerpt]:
        """For each of these words of the corpus, a short sentence. It has some of the word's contexts, if one does."""
        with open_corpus(self._within(memory_limit, where), Settings(stemmer=NO_STEMMER)) as corpus:
            return typical_examples(corpus, contexts)

    def suggest(
        self, start: str, *, limit: int = Default.suggestions, memory_limit: str = Default.memory_limit
    ) -> Table[Suggestion]:
        """The most frequent words that start so or, if none does, those that are spelled most like it."""
        with self._within(memory_limit).read() as store:
            return suggestions(store, start, limit)

    def words(
        self,
        pattern: str | None = None,
        *,
        size: int | None = None,
        regex: bool = False,
        stemmer: StemmerChoice | None = None,
        min_count: int = 1,
        limit: int | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[WordFrequency]:
        """The words, or the runs of `size` words, that match a wildcard or a `regex`, most frequent first."""
        with open_corpus(self._within(memory_limit), Settings.of(stemmer=stemmer, where=where)) as corpus:
            return frequency_list(corpus, pattern, size, regex, min_count, limit)

    def keywords(
        self,
        where: Where,
        against: Where | None = None,
        *,
        stemmer: StemmerChoice | None = None,
        min_count: int = 1,
        limit: int | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Keyword]:
        """The words that are more frequent in a subcorpus than in another, or in the rest, by log-likelihood."""
        parts = conditions_of(where), conditions_of(against, "--against")
        with open_corpus(self._within(memory_limit), Settings.of(stemmer=stemmer)) as corpus:
            return keywords(corpus, *parts, limit, min_count)

    def collocates(
        self,
        word: str,
        other: str | None = None,
        *,
        left: int = Default.span,
        right: int = Default.span,
        by: str = Default.collocates_by,
        stemmer: StemmerChoice | None = None,
        exact: bool = False,
        min_count: int | None = None,
        limit: int | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Any]:
        """The words within a span of a word, phrase or wildcard, in its sentence, ranked `by` a measure.

        With `other`, the rows are those that the two share, and those that each prefers: `limit` of each kind.
        """
        options = checked_span(SpanOptions(left, right, by, min_count, limit, exact))
        with open_corpus(self._within(memory_limit), Settings.of(stemmer=stemmer, where=where)) as corpus:
            return collocates(corpus, word, options) if other is None else contrast(corpus, (word, other), options)

    def trend(
        self,
        *words: str | Iterable[str],
        by: str,
        step: float | str | None = None,
        plot: FilePath | None = None,
        stemmer: StemmerChoice | None = None,
        exact: bool = False,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Rate]:
        """The frequency of words, phrases or wildcards for each value of a field, with 95% intervals.

        `step` groups numbers and years, as 10 does into decades; or dates, by year, month or day.
        """
        asked = flat_words(words)
        out = plot_destination(self._file, plot, input_files(stemmer))
        with open_corpus(self._within(memory_limit), Settings.of(stemmer=stemmer, where=where)) as corpus:
            return trend(corpus, asked, by, step, exact, out)

    @_refusing_other_options
    def materialize_neighbourhoods(
        self,
        measure: str = Default.stored_by,
        *,
        max_words: int | None = None,
        cluster: str | None = None,
        n: int | None = None,
        window: int | None = None,
        min_count: int | None = None,
        vocabulary: WordList | None = None,
        stemmer: StemmerChoice | None = None,
        rules: float | None = None,
        apply_to: str | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Neighbourhoods:
        """Store the neighbours of every word that reaches `min_count`.

        By context or similarity the work grows with the square of their number, so `max_words` defaults to 200,000.
        """
        settings = Settings.of(n, window, min_count, vocabulary, stemmer, rules, apply_to)
        with open_corpus(self._within(memory_limit), settings, write=True) as corpus:
            return materialize_neighbourhoods(corpus, measure, max_words, cluster)

    @_refusing_other_options
    def materialize_vectors(
        self,
        dimensions: int = Default.dimensions,
        *,
        max_words: int = Default.max_words,
        n: int | None = None,
        min_count: int | None = None,
        vocabulary: WordList | None = None,
        stemmer: StemmerChoice | None = None,
        rules: float | None = None,
        apply_to: str | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Vectors:
        """Store a dense vector for every word that reaches `min_count`, in place of any earlier vectors.

        `n` and `vocabulary` count only for a ranking that `rules` has to make.
        """
        settings = Settings.of(n, None, min_count, vocabulary, stemmer, rules, apply_to)
        with open_corpus(self._within(memory_limit), settings, write=True) as corpus:
            return materialize_vectors(corpus, dimensions, max_words)

    def stems(
        self,
        stemmer: StemmerChoice | None = None,
        rules: float | None = None,
        *,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Stem]:
        """Every word with its stem, in code-point order. `rules` applies only that share of the stemmer's rules."""
        with open_corpus(
            self._within(memory_limit), Settings.of(stemmer=stemmer or SNOWBALL, rules=rules, where=where)
        ) as corpus:
            return stems(corpus)

    @overload
    def analyse(
        self,
        *typed: str | Iterable[str],
        words: WordList | None = None,
        stemmer: str | None = None,
        encoding: str | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Analysis]: ...
    @overload
    def analyse(
        self,
        *typed: str,
        forms: Literal[True],
        stemmer: str | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[RelatedForm]: ...
    @overload
    def analyse(
        self,
        *,
        text: str,
        stemmer: str | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[TextAnalysis]: ...
    def analyse(
        self,
        *typed: str | Iterable[str],
        words: WordList | None = None,
        text: str | None = None,
        forms: bool = False,
        stemmer: str | None = None,
        encoding: str | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Any]:
        """The lemma, family and parts of each word, seen or not. `words` is a list of them, or a file.

        With `forms`, the rows are the corpus's forms of one word's lemma, of its family and of its compounds.
        With a `text`, they are its words, each with Snowball's stem too.
        """
        if text is not None:
            refuse_idle("with --text", {"words": bool(typed) or words, "forms": forms})
            words = words_in(text, self._file.header().language)
        asked = words_asked(typed, words, forms, encoding)
        with open_morphology(self._within(memory_limit, where), learned_settings(stemmer)) as (_, morphology):
            if text is not None:
                return beside_snowball(morphology, asked)
            return related_forms(morphology, asked[0]) if forms else analyse(morphology, asked)

    def affixes(
        self, *, stemmer: str | None = None, where: Where | None = None, memory_limit: str = Default.memory_limit
    ) -> Table[Affix]:
        """The prefixes and suffixes that were learned, as inflection or derivation, those with most words first."""
        with open_morphology(self._within(memory_limit, where), learned_settings(stemmer)) as opened:
            return affixes(*opened)

    def distortion(
        self,
        stemmer: StemmerChoice | None = None,
        *,
        n: int = Default.n,
        min_count: int = Default.min_count,
        vocabulary: WordList | None = None,
        scale: str = Default.scale,
        min_words: int | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[RankedRule]:
        """Rank a stemmer's rules, least harmful first, and store the ranking for `rules=` and SQL.

        `min_words` lists only the rules that rest on so many words. The ranking of a subcorpus is not stored.
        """
        settings = Settings.of(n, None, min_count, vocabulary, stemmer or SNOWBALL, where=where)
        with open_corpus(self._within(memory_limit), settings, write=not settings.where) as corpus:
            return distortion(corpus, scale, min_words)

    def evaluate(
        self,
        *golds: FilePath,
        measure: Names | None = None,
        stemmers: Sequence[StemmerChoice] = (),
        by: str | None = None,
        columns: str | None = None,
        encoding: str | None = None,
        n: int | None = None,
        window: int | None = None,
        min_count: int | None = None,
        vocabulary: WordList | None = None,
        stemmer: StemmerChoice | None = None,
        rules: float | None = None,
        apply_to: str | None = None,
        select_by: str | None = None,
        score_by: str | None = None,
        theta: float | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Evaluation]:
        """Correlate measures with rated files or named sets, and store the result.

        All measures and `stemmers` are compared on the pairs that all of them cover, by the correlation named in `by`
        (by default Spearman's).
        """
        settings = Settings.of(
            n, window, min_count, vocabulary, stemmer, rules, apply_to, select_by, score_by, theta, where=where
        )
        return evaluate(self._within(memory_limit), golds, measure, stemmers, by, columns, encoding, settings)

    @_refusing_other_options
    def sweep(
        self,
        gold: FilePath,
        *,
        step: int = Default.sweep_step,
        by: str = Default.sweep_by,
        plot: FilePath | None = None,
        columns: str | None = None,
        encoding: str | None = None,
        n: int | None = None,
        window: int | None = None,
        min_count: int | None = None,
        vocabulary: WordList | None = None,
        stemmer: StemmerChoice | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Evaluation]:
        """Evaluate Dice and context at every `step` percent of a stemmer's rules, and store the result."""
        settings = Settings.of(n, window, min_count, vocabulary, stemmer or SNOWBALL, where=where)
        return sweep(self._within(memory_limit), gold, step, by, plot, columns, encoding, settings)

    @overload
    def audit(
        self,
        *,
        stemmer: StemmerChoice | None = None,
        limit: int | None = None,
        unproven: bool = False,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Merge]: ...
    @overload
    def audit(
        self,
        *,
        missed: Literal[True],
        stemmer: StemmerChoice | None = None,
        limit: int | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[MissedMerge]: ...
    @overload
    def audit(
        self,
        *,
        compounds: Literal[True],
        stemmer: str | None = None,
        limit: int | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Compound]: ...
    @overload
    def audit(
        self,
        word: str,
        *,
        stemmer: StemmerChoice | None = None,
        limit: int | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Classmate]: ...
    def audit(
        self,
        word: str | None = None,
        *,
        stemmer: StemmerChoice | None = None,
        limit: int | None = None,
        missed: bool = False,
        unproven: bool = False,
        compounds: bool = False,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Any]:
        """The stemmer's most harmful merges, worst first; by default Snowball's worst 50.

        `missed` lists the forms that it wrongly keeps apart, and `unproven` the suspects with too little evidence.
        With a `word`, the rows are that word's class, and the stem that the repair gives each member.
        `compounds` lists the learned compounds, most frequent first.
        """
        return audit(self._within(memory_limit, where), word, stemmer, limit, missed, unproven, compounds)

    def decisions(self) -> Table[Decision]:
        """The lines of the overrides."""
        return decisions(self._file)

    def decide(self, verb: str, *words: str) -> Table[Decision]:
        """Add a line such as `apart animal anime` to the overrides, unless it contradicts them. Returns them all."""
        return decide(self._file, verb, words)

    def undo(self, verb: str, *words: str) -> Table[Decision]:
        """Take out a line that `decide` wrote. Returns those that are left."""
        return undo(self._file, verb, words)

    def relevance(
        self,
        collection: FilePath,
        *,
        stemmer: StemmerChoice | Sequence[StemmerChoice] | None = None,
        stemmers: Sequence[StemmerChoice] = (),
        queries: FilePath | None = None,
        judgements: FilePath | None = None,
        changes: bool = False,
        limit: int | None = None,
        input_format: str | None = None,
        column: Names | None = None,
        encoding: str | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[Any]:
        """Search a collection by BM25 under each stemmer, beside the first; by default Snowball and `learned`.

        `collection` is a folder, or the documents. With `changes`, the rows are the `limit` queries that won most
        and those that lost most. Without judgements, they are the queries whose results change most, by traffic.
        """
        asked = RelevanceOptions.of(stemmer, stemmers, queries, judgements, changes, limit)
        return relevance(
            self._within(memory_limit, where), collection, layout_of(input_format, None, column, encoding), asked
        )

    def export(
        self,
        to: str,
        out: FilePath | None = None,
        *,
        stemmer: StemmerChoice | None = None,
        rules: float | None = None,
        fallback: StemmerChoice | None = None,
        inline: bool = False,
        size: str | int | None = None,
        only: str | None = None,
        field: Names | None = None,
        synonyms: FilePath | None = None,
        reviewed: FilePath | None = None,
        encoding: str | None = None,
        limit: int | None = None,
        min_count: int | None = None,
        vocabulary: WordList | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Exported:
        """Write terms, a stemmer, synonyms or vectors for another tool. The result holds the configuration to load.

        An engine gets the learned terms unless told, or Snowball if a share of `rules` is given. With `inline`, the
        configuration holds the rules. The target `synonyms` is a list to review, for the option of that name.
        """
        options = EngineOptions(stemmer, rules, fallback, inline, size, only, field, synonyms, encoding)
        return export(
            self._within(memory_limit, where), to, out, options, ReviewOptions(reviewed, limit, min_count, vocabulary)
        )

    def diff(
        self,
        old: StemmerChoice | FilePath,
        new: StemmerChoice | FilePath,
        *,
        fallback: StemmerChoice | None = None,
        change: str | None = None,
        limit: int | None = None,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Table[MatchChange]:
        """The corpus's words that two exports or stemmers match differently, most frequent first."""
        return diff(self._within(memory_limit, where), (old, new), fallback, change, limit)

    def report(
        self,
        out: FilePath,
        *,
        stemmer: StemmerChoice | None = None,
        limit: int = Default.report_merges,
        where: Where | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> Reported:
        """Write one HTML page: `limit` splits, joins and compounds, the stemmer's rules, and stored evaluations."""
        return report(self._within(memory_limit, where), out, stemmer, limit)

    def serve(
        self,
        port: int | None = None,
        *,
        ready: Callable[[str], object] | None = None,
        memory_limit: str = Default.memory_limit,
    ) -> None:
        """Show the index to browsers on this machine, until Ctrl-C. `ready` is told the address, once it answers.

        The default is the first free port from 8470, and 0 takes any.
        """
        serve(self._within(memory_limit), port, ready)

    @property
    def sts(self) -> Sts:
        """The verbs of sentence similarity, with this corpus's weights, similarity and vectors."""
        return self.sts_where(None)

    def sts_where(self, where: Where | None, *, memory_limit: str = Default.memory_limit) -> Sts:
        """As `sts`, with those of a subcorpus."""
        return Sts(self._file.lang, corpus=IndexedWords(self._within(memory_limit, where)))

    def sql(
        self,
        query: str,
        parameters: Parameters = None,
        *,
        memory_limit: str = Default.memory_limit,
        where: Where | None = None,
    ) -> Table[Any]:
        """Run one query, which can write nothing. `parameters` fill its `?` or `$name` places."""
        batches = list(self.sql_batches(query, parameters, memory_limit=memory_limit, where=where))
        return Table(batches[0].columns, tuple(chain.from_iterable(batches)))

    def sql_batches(
        self,
        query: str,
        parameters: Parameters = None,
        *,
        memory_limit: str = Default.memory_limit,
        where: Where | None = None,
    ) -> Generator[Table[Any]]:
        """As `sql`, a batch of rows at a time. The index stays open until the last is taken."""
        return sql_batches(self._within(memory_limit, where), query, parameters)

    @overload
    def stats(self, *, where: Where | None = None, memory_limit: str = Default.memory_limit) -> Stats: ...
    @overload
    def stats(
        self, field: str, *, where: Where | None = None, memory_limit: str = Default.memory_limit
    ) -> Table[FieldValue]: ...
    def stats(
        self, field: str | None = None, *, where: Where | None = None, memory_limit: str = Default.memory_limit
    ) -> Stats | Table[FieldValue]:
        """Sizes, settings and fields. With a `field`, the rows are all its values, and how much text each has."""
        if field is None:
            return stats(self._within(memory_limit, where), with_fields=True)
        with open_corpus(self._within(memory_limit), Settings.of(where=where)) as corpus:
            return field_values(corpus, field)

    def check(self, *, memory_limit: str = Default.memory_limit) -> Checked:
        """Tokenise, count and stem the stored text again, and compare with what is stored."""
        return check(self._within(memory_limit))

    def compact(self, *, rebuild: bool = False, memory_limit: str = Default.memory_limit) -> Compacted:
        """Merge segments and reclaim space. With `rebuild`, or after the text rules changed, tokenise again."""
        return compact(self._within(memory_limit), rebuild)
