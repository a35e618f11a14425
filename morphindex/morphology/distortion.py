"""C(r), the meaning that each rule of a stemmer destroys (Zervanou et al. 2014, equation 5)."""

import heapq
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from morphindex.errors import OptionError
from morphindex.results import RankedRule, Table
from morphindex.runtime.arrays import Array, Rows, bounds_of, ranges
from morphindex.runtime.kernels import kernel
from morphindex.runtime.workers import start_workers
from morphindex.settings import at_least, one_of
from morphindex.similarity.bulk import dice_neighbourhoods
from morphindex.store.connection import Store
from morphindex.store.corpus import Corpus
from morphindex.store.counts import Counts
from morphindex.store.database import Lists
from morphindex.store.runs import save_distortion, start_run
from morphindex.store.stems import Stemming

SCALES = ("bounded", "max")
_EXAMPLES = 3

MAX_CLASSMATE_PAIRS = 20_000_000


def distortion(corpus: Corpus, scale: str, min_words: int | None) -> Table[RankedRule]:
    """All the rules are stored, whichever of them are listed."""
    at_least("--min-words", min_words, 0)
    one_of("--scale", scale, SCALES)
    store, name = corpus.store, corpus.stemmer_name
    used = corpus.ranking_settings(scale)
    ranking = rank_rules(corpus, used)
    if not corpus.subcorpus:
        with store.transaction():
            run = start_run(store, "distortion", "", name, used, corpus.made_from("distortion", name))
            save_distortion(store, run, ranking)
    rows = [row for row in ranking if row.words >= (min_words or 0)]
    notes = [f"Rules that rest on fewer than {min_words} words, which are left out: {len(ranking) - len(rows):,}."]
    return Table.of(RankedRule, rows, notes * (len(rows) < len(ranking)), len(ranking))


def rank_rules(corpus: Corpus, used: dict[str, Any]) -> list[RankedRule]:
    """Least harmful first. `used` has the settings to rank by, which may be those of an earlier ranking."""
    stemming, frequency = corpus.stemming, corpus.forms.frequency
    kept = kept_meaning(corpus, stemming.conflation().classes, used)
    members = defaultdict(list)
    for word, rule in enumerate(stemming.rules):
        if rule:
            members[rule].append(word)
    rows = []
    for rule, words in members.items():
        changed = np.array(words)
        evidence = changed[~np.isnan(kept[changed])]
        distortion, tokens = lost_meaning(changed, frequency, kept), int(frequency[evidence].sum())
        examples = _examples(evidence if len(evidence) else changed, frequency, stemming)
        rows.append(RankedRule(0, rule, distortion, len(evidence), tokens, examples, len(changed)))
    rows.sort(key=lambda row: (row.distortion is None, row.distortion, row.rule))
    return [row._replace(rank=rank) for rank, row in enumerate(rows, 1)]


def kept_meaning(corpus: Corpus, classes: Array, used: dict[str, Any]) -> Array:
    """S(w, stem) under these classes and settings."""
    eligible = corpus.forms.frequency >= used["min_count"]
    candidates = corpus.candidates(min_count=used["min_count"]) if used["vocabulary"] else eligible
    return _mean_similarity(
        corpus.store, corpus.forms, classes, eligible, candidates, used["n"], used["scale"] == "max"
    )


def lost_meaning(changed: Array, frequency: Array, kept: Array) -> float | None:
    """C(r) for the rule that changes these words."""
    evidence = changed[~np.isnan(kept[changed])]
    weights = frequency[evidence]
    # Rounding hides the order of summation, which follows the order of ingest and could break a tie.
    return round(float(weights @ (1 - kept[evidence]) / weights.sum()), 12) if len(evidence) else None


def _examples(ids: Array, frequency: Array, stemming: Stemming) -> str:
    ranks = ((-count, stemming.words[at], at) for count, at in zip(frequency[ids].tolist(), ids.tolist(), strict=True))
    return ", ".join(f"{word}→{stemming.stems[at]}" for _, word, at in heapq.nsmallest(_EXAMPLES, ranks))


class Classmates(NamedTuple):
    """Every ordered pair of words within a class, a word with itself included."""

    words: Array  # sorted ids
    bounds: Array  # the pairs of words[k] are bounds[k]:bounds[k + 1]
    first: Array  # for each pair, its words as indexes into `words`
    second: Array
    mirror: Array  # for each pair, the pair with its words swapped


def classmates(classes: Array, eligible: Array) -> Classmates:
    """Pair the eligible words, leaving out those that are alone in their class."""
    words = np.flatnonzero(eligible)
    words = words[np.bincount(classes[words])[classes[words]] > 1]
    _, group, sizes = np.unique(classes[words], return_inverse=True, return_counts=True)
    if (total := int(sizes @ sizes)) > MAX_CLASSMATE_PAIRS:
        raise OptionError(
            f"This stemmer's classes hold {total:,} pairs of words, and the limit is {MAX_CLASSMATE_PAIRS:,}. "
            "Raise --min-count."
        )
    by_class, class_start = np.argsort(group, kind="stable"), bounds_of(sizes)[group]
    seat = np.argsort(by_class) - class_start
    bounds = bounds_of(sizes[group])
    first = np.repeat(np.arange(len(words)), sizes[group])
    second = by_class[ranges(class_start, sizes[group])]
    return Classmates(words, bounds, first, second, bounds[second] + seat[first])


def _mean_similarity(
    store: Store, counts: Counts, classes: Array, eligible: Array, candidates: Array, n: int, by_max: bool
) -> Array:
    """S(w, stem) for each word id: the mean of S(w, v) over its classmates, or NaN without any.

    S is E divided by the two words' own neighbourhoods or, `by_max`, by the largest E among classmates.
    """
    means = np.full(len(classes), np.nan)
    mates = classmates(classes, eligible)
    if not len(mates.words):
        return means
    size = len(mates.words) * min(n, int(candidates.sum())) * 5 + len(mates.first) * 80
    with store.holding(size, "Lower -n, raise --min-count"):
        crossed, holds = _crossed_squares(counts, mates, candidates, n)
    squares, others = crossed + crossed[mates.mirror], mates.first != mates.second
    own = crossed[~others]
    with np.errstate(invalid="ignore"):
        if by_max:
            squares += holds + holds[mates.mirror]
            similarity = np.sqrt(squares / (squares[others].max() or 1))
        else:
            similarity = np.sqrt(np.minimum(squares / (own[mates.first] + own[mates.second]), 1))
        # Two words with no neighbours at all are no evidence either way.
        known = others & ~np.isnan(similarity)
        totals = np.bincount(mates.first[known], similarity[known], len(mates.words))
        means[mates.words] = totals / np.bincount(mates.first[known], minlength=len(mates.words))
    return means


def _crossed_squares(counts: Counts, mates: Classmates, candidates: Array, n: int) -> tuple[Array, Array]:
    """For each pair (a, b): the sum of D(a,x)² over x ≠ a in N(b), and whether a is in N(b)."""
    lengths, neighbours = [], bytearray()  # which grows in place, where joining arrays would hold all twice
    for rows in dice_neighbourhoods(counts, mates.words, candidates, n):
        lengths.append(np.diff(rows.bounds))
        neighbours += rows.ids.data
    near_each = Lists(np.frombuffer(neighbours, np.int32), bounds_of(np.concatenate(lengths)))
    sentences = counts.sentences.astype(np.float64)
    sums = np.zeros((2, len(mates.first)))

    def add(rows: Rows) -> None:
        bounds = mates.bounds[np.searchsorted(mates.words, rows.words[0]) :]
        _add_squares(rows, sentences, bounds, mates.second, near_each, sums)

    with start_workers() as workers:
        list(workers.map(add, ((rows,) for rows in counts.cooccurrences(mates.words))))
    return sums[0], sums[1]


# With scipy's lookup of these entries, `distortion` takes over three times as long.
@kernel
def _add_squares(rows: Rows, sentences: Array, pairs: Array, second: Array, near_each: Lists, found: Array) -> None:
    (words, bounds, ids, values), (neighbours, around), crossed, holds = rows, near_each, found[0], found[1]
    together = np.zeros(len(sentences))
    for row in range(len(words)):
        word = words[row]
        for k in range(bounds[row], bounds[row + 1]):
            together[np.uint32(ids[k])] = values[k]
        for pair in range(pairs[row], pairs[row + 1]):
            total, held = 0.0, 0
            for near in neighbours[around[second[pair]] : around[second[pair] + 1]]:
                total += (2.0 * together[np.uint32(near)] / (sentences[word] + sentences[np.uint32(near)])) ** 2
                held += near == word
            crossed[pair], holds[pair] = total, held
        for k in range(bounds[row], bounds[row + 1]):
            together[np.uint32(ids[k])] = 0
