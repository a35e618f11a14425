"""What the methods return: frozen tables, their rows, and summaries."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, overload
lazy from html import escape

from morphindex.errors import require

_NOTEBOOK_ROWS = 100


@dataclass(frozen=True)
class Table[R: tuple[Any, ...]](Sequence[R]):
    """Named tuples under their column names, with the notes that the command line prints to stderr."""

    columns: tuple[str, ...]
    rows: tuple[R, ...]
    notes: tuple[str, ...] = ()
    total: int | None = None  # of a list that a limit or a sample may have cut: the rows that there are in all

    @classmethod
    def of(cls, row_type: type[R], rows: Iterable[R], notes: Iterable[str] = (), total: int | None = None) -> Table[R]:
        """Gather rows of one NamedTuple type."""
        return cls(row_type._fields, tuple(rows), tuple(notes), total)  # type: ignore[attr-defined]

    @overload
    def __getitem__(self, at: int) -> R: ...
    @overload
    def __getitem__(self, at: slice) -> tuple[R, ...]: ...
    def __getitem__(self, at: int | slice) -> R | tuple[R, ...]:
        return self.rows[at]

    def __iter__(self) -> Iterator[R]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def to_dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def to_pandas(self) -> Any:
        return require("pandas", "pandas").DataFrame(list(self.rows), columns=list(self.columns))

    def _repr_html_(self) -> str:
        """For a notebook: the first rows, and the notes."""
        head = "".join(f"<th>{escape(name)}</th>" for name in self.columns)
        body = "".join(
            f"<tr>{''.join(map(_cell, self.columns, row, strict=True))}</tr>" for row in self[:_NOTEBOOK_ROWS]
        )
        notes = [f"The first {_NOTEBOOK_ROWS} of {len(self):,} rows."] * (len(self) > _NOTEBOOK_ROWS)
        # MathJax would set whatever stands between two dollar signs as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody>'
            f"</table>{''.join(f'<p><small>{escape(note)}</small></p>' for note in [*notes, *self.notes])}</div>"
        )


def _cell(column: str, value: object) -> str:
    side = "right" if isinstance(value, int | float) or column == "left" else "left"
    if isinstance(value, float):
        value = f"{value:.4f}" if value == 0 or abs(value) >= 0.001 else f"{value:.2e}"
    text = "" if value is None else ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return f'<td style="text-align: {side}"><bdi>{escape(text)}</bdi></td>'


class Ingested(NamedTuple):
    snippets_added: int
    snippets_skipped: int  # already stored, or empty
    snippets_removed: int  # by `replace`
    sentences: int
    sentences_cut: int
    tokens: int
    new_words: int
    seconds: float
    tokens_per_second: int
    notes: tuple[str, ...]
    records_skipped: int  # for having no text, or for repeating the header
    records_mended: int


class Removed(NamedTuple):
    sources: int
    snippets_removed: int


@dataclass(frozen=True)
class FieldSummary:
    name: str
    records: int  # those that have it
    distinct: int
    values: tuple[Any, ...]  # in order: all of them, or the first 49 and the last

    def __str__(self) -> str:
        shown = self.values if self.distinct <= 8 else (*self.values[:2], "…", self.values[-1])
        return f"{self.name} ({self.distinct:,}): {', '.join(str(value)[:200] for value in shown)}"


class FieldValue(NamedTuple):
    value: Any
    snippets: int
    tokens: int


class Stats(NamedTuple):
    path: str
    language: str
    sources: int
    snippets: int
    sentences: int
    tokens: int
    words: int
    segments: int
    stemmers: tuple[str, ...]
    stored: tuple[str, ...]
    bytes: int
    keep_duplicates: bool
    format_version: int
    text_rules: str
    corpus_version: int
    fields: tuple[FieldSummary, ...]


class Checked(NamedTuple):
    ok: bool
    faults: tuple[str, ...]


class Compacted(NamedTuple):
    bytes_before: int
    bytes_after: int
    segments_before: int
    segments_after: int


class Planned(NamedTuple):
    source: str
    words: int
    already_done: int
    queries: int
    requests: int
    seconds: float | None
    seconds_if_slow: float | None
    notes: tuple[str, ...]


class Harvested(NamedTuple):
    source: str  # the harvest's name, for `remove`
    words: int
    already_done: int
    done: int
    unfinished: int  # failed, partial or not reached
    failed: tuple[str, ...]  # the words that met a fault
    requests: int
    hits: int
    snippets_added: int
    snippets_removed: int  # where new hits took the place of a query's earlier ones
    tokens: int
    new_words: int
    seconds: float
    notes: tuple[str, ...]


class Score(NamedTuple):
    word1: str  # as given
    word2: str
    measure: str
    score: float | None
    via: str | None  # what stood in for a word that the corpus lacks
    stale: bool  # from vectors whose inputs have changed


class Neighbour(NamedTuple):
    rank: int
    word: str
    score: float
    via: str | None
    stale: bool
    frequency: int


class NeighbourPair(NamedTuple):
    """The neighbours of one rank in two subcorpora. One list may be shorter."""

    rank: int
    word: str | None
    score: float | None
    frequency: int | None
    against: str | None
    against_score: float | None
    against_frequency: int | None


class Evidence(NamedTuple):
    section: str  # score, similarity, shared left, right or sentence contexts, only WORD, example, count
    item: str
    value: float | None  # for the pair
    first: float | None  # for each of the two words
    second: float | None
    detail: str | None


class Line(NamedTuple):
    snippet_id: int
    left: str
    word: str
    right: str


class Excerpt(NamedTuple):
    """A token, and what its sentence has on either side."""

    before: str
    word: str
    after: str
    starts_late: bool
    ends_early: bool


class Suggestion(NamedTuple):
    word: str
    frequency: int


class WordFrequency(NamedTuple):
    word: str
    frequency: int
    per_million: float
    snippets: int
    dp: float  # 0 if it is spread as the text is, and near 1 if it is all in one place


class Keyword(NamedTuple):
    word: str
    frequency: int
    reference: int
    log_likelihood: float
    log_ratio: float


class Collocate(NamedTuple):
    word: str
    together: int
    frequency: int
    log_dice: float
    mi: float
    t_score: float
    log_likelihood: float


class Preference(NamedTuple):
    """A collocate of one of two words, or of both."""

    prefers: str
    word: str
    together1: int
    together2: int
    score1: float | None
    score2: float | None
    log_ratio: float  # these two set the first word's spans against the second's
    log_likelihood: float


class Rate(NamedTuple):
    word: str
    value: Any
    frequency: int
    per_million: float
    low: float
    high: float
    tokens: int  # all those with this value


class Neighbourhoods(NamedTuple):
    measure: str
    words: int
    neighbours: int
    seconds: float
    notes: tuple[str, ...]


class Vectors(NamedTuple):
    words: int
    dimensions: int
    seconds: float
    notes: tuple[str, ...]


class Stem(NamedTuple):
    word: str
    stem: str
    rule: str | None  # None where the word stays as it is
    frequency: int


class RankedRule(NamedTuple):
    rank: int
    rule: str
    distortion: float | None  # None without evidence
    words: int  # the words that gave evidence
    frequency: int  # their tokens
    examples: str
    changed: int  # all the words that the rule changes


class Evaluation(NamedTuple):
    dataset: str
    measure: str
    stemmer: str | None
    rules: float | None
    apply_to: str | None
    pairs: int
    covered: int
    pearson: float | None
    pearson_low: float | None
    pearson_high: float | None
    spearman: float | None
    spearman_low: float | None
    spearman_high: float | None
    difference: float | None  # `evaluate`: from the set's best row. `sweep`: from no stemming
    significant: bool | None
    missing: tuple[str, ...]


class Analysis(NamedTuple):
    word: str
    lemma: str
    family: str
    parts: tuple[str, ...]  # the lemmas of a compound
    terms: tuple[str, ...]  # to index and to search for
    via: str


class TextAnalysis(NamedTuple):
    word: str
    lemma: str
    family: str
    parts: tuple[str, ...]
    terms: tuple[str, ...]
    snowball: str | None  # None if the language has no algorithm
    via: str


class RelatedForm(NamedTuple):
    word: str
    relation: str  # lemma, family or compound
    frequency: int


class Relevance(NamedTuple):
    """Means over the judged queries. The rest compares nDCG@10 with that of the first stemmer."""

    stemmer: str
    ndcg10: float
    recall100: float
    mrr: float
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    wins: int | None = None
    losses: int | None = None


class QueryOutcome(NamedTuple):
    """A query whose nDCG@10 is not that under the first stemmer."""

    stemmer: str
    id: str | None
    before: float
    after: float
    difference: float
    words: tuple[str, ...]  # those of the query that are responsible
    gained: tuple[str, ...]  # the words that they now match, in a document that rose
    lost: tuple[str, ...]  # those that they no longer match, in one that fell
    query: str


class QueryShift(NamedTuple):
    """A query whose first ten results are not those under the first stemmer."""

    stemmer: str
    traffic: int
    change: float  # the share of those results that differ
    hits_before: int
    hits_after: int
    words: tuple[str, ...]
    gained: tuple[str, ...]
    lost: tuple[str, ...]
    query: str


class Affix(NamedTuple):
    affix: str
    kind: str  # inflection or derivation
    words: int
    hapaxes: int
    productivity: float  # hapaxes for each token
    distortion: float | None


class Merge(NamedTuple):
    """Two lemmas that share a stem and should not. Each stands for its family."""

    stem: str
    word1: str
    word2: str
    score: float
    verdict: str
    confidence: float
    frequency1: int
    frequency2: int
    rule1: str | None
    rule2: str | None
    contexts1: tuple[str, ...]
    contexts2: tuple[str, ...]


class MissedMerge(NamedTuple):
    """`word2` is a form of `word1`, whose stem is `stem`, yet it has `stem2`."""

    stem: str
    word1: str
    word2: str
    score: float
    verdict: str
    confidence: float
    frequency1: int
    frequency2: int
    stem2: str
    affixes: str
    contexts1: tuple[str, ...]
    contexts2: tuple[str, ...]
    pairs: int  # all those with these affixes


class Compound(NamedTuple):
    word: str  # its lemma
    parts: tuple[str, ...]
    frequency: int  # of all its forms
    form: str  # the most frequent
    via: str


class Decision(NamedTuple):
    """A line of the overrides."""

    line: int
    verb: str  # together, apart, split or whole
    words: tuple[str, ...]
    reviewed: bool  # False for one that was typed


class Classmate(NamedTuple):
    """A word of the class that was asked about. `verdict` and `overlap` set it against the word asked for."""

    word: str
    frequency: int
    stem: str
    rule: str | None
    repaired: str
    verdict: str | None
    overlap: float | None
    contexts: tuple[str, ...]


class Exported(NamedTuple):
    path: str
    entries: int  # words, or pairs of words
    skipped: int  # words that the format cannot carry
    configuration: str  # to paste into the tool that reads the file
    notes: tuple[str, ...]
    query: str = ""  # an example for the engine, with WORDS in place of what is sought


class MatchChange(NamedTuple):
    word1: str  # a query for it finds the other, or no longer does
    word2: str
    change: str  # joined or parted
    frequency: int  # of the rarer


class Reported(NamedTuple):
    path: str
    rules: int
    merges: int
    evaluations: int  # rows, those of sweeps too
    bytes: int
    notes: tuple[str, ...]


class Match(NamedTuple):
    word1: str
    word2: str
    similarity: float
    via: str  # word, stem, lemma, number, negation, synonym, spelling or corpus

    def __str__(self) -> str:
        if self.via == "word":
            return self.word1
        if self.via in ("synonym", "spelling", "corpus"):
            return f"{self.word1}~{self.word2} {self.similarity:.2f}"
        return f"{self.word1}={self.word2}"


class Cost(NamedTuple):
    reason: str  # words, numbers, negation or roles
    words1: str  # those of each sentence that show it
    words2: str
    points: float

    def __str__(self) -> str:
        return f"{self.reason} {self.points:.2f} ({self.words1} | {self.words2})"


class ScoredPair(NamedTuple):
    sentence1: str
    sentence2: str
    score: float | None  # None if a sentence has no word
    matches: tuple[Match, ...] | None  # None from a model
    costs: tuple[Cost, ...] | None  # likewise; their points and the score add up to 5


class SentenceCorrelation(NamedTuple):
    """Here, in `Trained` and in `Finding`, correlations are × 100, as in the paper."""

    dataset: str
    model: str
    pairs: int
    covered: int
    pearson: float | None
    low: float | None  # the 95% interval of `pearson`
    high: float | None
    spearman: float | None


class Trained(NamedTuple):
    path: str
    pairs: int
    regressor: str
    stemmer: str
    features: tuple[str, ...]
    pearson: float | None  # on the training pairs
    notes: tuple[str, ...]


class Finding(NamedTuple):
    experiment: str
    stemmer: str
    features: str
    model: str
    pearson: float | None = None  # None if the stemmer cannot run
    low: float | None = None
    high: float | None = None
    gain: float | None = None  # over the same features and model without stemming
    gain_low: float | None = None
    gain_high: float | None = None
    validation: float | None = None  # in the search, by cross-validation on the training pairs

    @property
    def is_clear(self) -> bool:
        """Whether the 95% interval of the gain excludes 0."""
        return (self.gain_low or 0) > 0 or (self.gain_high or 0) < 0
