"""A lemma for each word of a corpus, learned from the corpus with a lexicon's help."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import batched, groupby
from typing import NamedTuple

import numpy as np

from morphindex.morphology.alternations import alternations
from morphindex.morphology.analogy import ALONE, GUESSED, AffixRule, Analogy, Lemma, LemmaModel
from morphindex.morphology.evidence import Sample, Witness
from morphindex.morphology.lemma_judges import Judges, fitted_judges
from morphindex.morphology.lemma_lexicon import LemmaLexicon
from morphindex.morphology.paradigms import FAINTEST, Paradigms
from morphindex.morphology.scope import TURN_WORDS
from morphindex.runtime.arrays import Array, code_points, marks
from morphindex.text.normalisation import shared_start

# Words that start with this many equal letters count as one context, which needs no stemmer.
_CONTEXT_LETTERS = 6
# A rule holds for this many words, and this share of those that it fits. An affix keeps its best rules only.
_FEWEST_WORDS, _LEAST_SHARE, _RULES_AN_AFFIX = 2, 0.2, 12
# A form that is this many times rarer than the most frequent one may be a slip, and names no paradigm.
_RAREST_LABEL = 20
# Among the lexicon's lemmas for one paradigm, each counts by this power of its own tokens.
_LABEL_TOKENS = 0.3


class LearnedLemmas(NamedTuple):
    found: list[Lemma]  # one for each word of the sample
    model: LemmaModel


def learn_lemmas(sample: Sample, lexicon: LemmaLexicon, most_pairs: int | None = None) -> LearnedLemmas:
    """The sample's stems are not read."""
    return judged_lemmas(Paradigms(witness_of(sample), lexicon, most_pairs), fitted_judges())


def _reach(words: list[str]) -> dict[str, int]:
    """The most first letters that each word shares with another."""
    ordered = sorted(words)
    points, bounds = code_points(ordered)
    lengths, shared = np.diff(bounds), np.zeros(len(words) + 1, int)
    alike, size = np.arange(1, len(words)), 0
    while len(alike := alike[np.minimum(lengths[alike - 1], lengths[alike]) > size]):
        alike = alike[points[bounds[alike - 1] + size] == points[bounds[alike] + size]]
        shared[alike] = size = size + 1
    return dict(zip(ordered, np.maximum(shared[:-1], shared[1:]).tolist(), strict=True))


def reach_among(words: list[str]) -> Callable[[str], int]:
    """The most first letters that any other word shares with one of these."""
    ordered = sorted(words)

    def reach(word: str) -> int:
        at = bisect(ordered, word)
        return max((shared_start(word, other) for other in ordered[max(at - 1, 0) : at + 1]), default=0)

    return reach


def witness_of(sample: Sample) -> Witness:
    return Witness(sample._replace(stems=[word[:_CONTEXT_LETTERS] for word in sample.words]), adjacent=True)


def judged_lemmas(paradigms: Paradigms, judges: Judges) -> LearnedLemmas:
    """Frequent words by their contexts, then the rest by analogy with them."""
    sample, odds = paradigms.witness.sample, judges.pairs(paradigms.pairs.features)
    heads = paradigms.merged(odds, judges.paradigms)
    labels, model = model_of(paradigms, heads)
    analogy = Analogy(model, paradigms.lexicon, judges.analogies, _reach(sample.words).__getitem__)
    reasons = _reasons(paradigms, heads, odds)
    decided = list(map(analogy.listed, sample.words, sample.capitals.tolist(), strict=True))
    # A word with no likely form among the frequent ones may have one among the rare.
    compared = marks(np.array(paradigms.pairs[:2])[:, odds > FAINTEST].ravel(), len(heads))
    settled = compared | (np.bincount(heads)[heads] > 1)
    for at in np.flatnonzero(settled & ~paradigms.listed).tolist():
        decided[at] = Lemma(labels[at], GUESSED if paradigms.given[at] else reasons.get(at, ALONE))
    known = known_words(sample, decided)
    # Short words go first, so that longer ones can follow them. Unlike frequency, spelling stays as a corpus grows.
    turns = sorted((len(sample.words[at]), sample.words[at][-1:], at) for at, own in enumerate(decided) if not own)
    for _, turn in groupby(turns, lambda each: each[:2]):
        places = [at for *_, at in turn]
        inferred = []
        for block in map(list, batched(places, TURN_WORDS, strict=False)):
            inferred += analogy.inferred([sample.words[at] for at in block], lambda _: known, sample.capitals[block])
        for at, own in zip(places, inferred, strict=True):
            decided[at], known[sample.words[at]] = own, (own.lemma, int(sample.frequency[at]))
    return LearnedLemmas(list(filter(None, decided)), model)


def known_words(sample: Sample, found: Sequence[Lemma | None]) -> dict[str, tuple[str, int]]:
    """The lemma and the frequency of each word that has a lemma."""
    rows = zip(sample.words, found, sample.frequency.tolist(), strict=True)
    return {word: (own.lemma, frequency) for word, own, frequency in rows if own}


def model_of(paradigms: Paradigms, heads: Array) -> tuple[list[str], LemmaModel]:
    """The lemma of each frequent word, and what those teach about other words."""
    labels = _labels(paradigms, heads)
    rules = [rule for prefix in paradigms.sides for rule in _rules(paradigms.words, heads, prefix)]
    renamed = {given: label for given, label in zip(paradigms.given, labels, strict=True) if given and given != label}
    rare = () if paradigms.lexicon.binding else set(labels).difference(paradigms.words)
    return labels, LemmaModel(rules, renamed, sorted(own for own in rare if paradigms.lexicon.readings(own)[0] != own))


def _labels(paradigms: Paradigms, heads: Array) -> list[str]:
    """A paradigm goes by the lexicon's most credible lemma for it, or else by the shortest of its usual forms."""
    words, given, listed = paradigms.words, paradigms.given, paradigms.listed.tolist()
    frequency, members = paradigms.witness.sample.frequency.tolist(), defaultdict(list)
    for at, head in enumerate(heads.tolist()):
        members[head].append(at)
    tokens, forms = dict(zip(words, frequency, strict=False)), Counter(given)
    others = {word: lemma for word, lemma in zip(words, given, strict=True) if lemma != word}
    endings = Counter(word[-3:] for word, known in zip(words, listed, strict=True) if known)
    plain = Counter(word[-3:] for word, lemma in zip(words, given, strict=True) if word == lemma)

    def credit(lemma: str) -> float:
        """A lexicon's false lemmas have few forms, end as inflected words do, or seldom occur."""
        plainness = (plain[lemma[-3:]] + 1) / (endings[lemma[-3:]] + 2)
        return float(forms[lemma] * plainness * tokens.get(lemma, 1) ** _LABEL_TOKENS)

    def label(own: list[int]) -> str:
        if offered := {lemma: listed[at] for at in sorted(own, key=listed.__getitem__) if (lemma := given[at])}:
            best = max(sorted(offered), key=lambda each: (offered[each], others.get(each) not in offered, credit(each)))
            # The corpus chooses between ß and ss.
            return next((words[at] for at in own if words[at].casefold() == best.casefold()), best)
        return min((words[at] for at in own if frequency[at] * _RAREST_LABEL >= frequency[own[0]]), key=len)

    labels = {head: label(own) for head, own in members.items()}
    return [labels[head] for head in heads.tolist()]


def _rules(words: list[str], heads: Array, prefix: bool) -> list[AffixRule]:
    found = alternations(words, prefix)
    both_ways = (found.swapped << 32 | found.swapped[::-1]).ravel()
    keys, changes, tried = np.unique(both_ways, return_inverse=True, return_counts=True)
    right = np.bincount(changes, np.tile(heads[found.first] == heads[found.second], 2)).astype(np.int64)
    kept = (right >= _FEWEST_WORDS) & (right >= _LEAST_SHARE * tried)
    rules = defaultdict(list)
    for key, count, total in zip(keys[kept].tolist(), right[kept].tolist(), tried[kept].tolist(), strict=True):
        old, new = found.affixes[key >> 32], found.affixes[key & 0xFFFFFFFF]
        rules[old].append((-(count**2) / total, AffixRule(prefix, old, new, count, total)))
    return sorted(rule for ranked in rules.values() for _, rule in sorted(ranked)[:_RULES_AN_AFFIX])


def _reasons(paradigms: Paradigms, heads: Array, odds: Array) -> dict[int, str]:
    """For each word that the lexicon lacks, its surest tie within its paradigm; if possible, to a shorter word."""
    words, bare, pairs = paradigms.words, paradigms.bare, paradigms.pairs
    within = np.flatnonzero(heads[pairs.first] == heads[pairs.second])
    own, other = (
        np.append(pairs.first[within], pairs.second[within]),
        np.append(pairs.second[within], pairs.first[within]),
    )
    within, lengths = np.tile(within, 2), np.array(list(map(len, words)))
    order = np.lexsort((-odds[within], lengths[other] >= lengths[own], own))
    best = order[np.unique(own[order], return_index=True)[1]]
    best = best[~paradigms.listed[own[best]]]
    own, other, within = own[best], other[best], within[best]
    right, tried = (each[within].astype(np.int64) for each in paradigms.joined(heads))
    columns = own, other, pairs.changes[within] % 2 > 0, right, tried, paradigms.witness.about(own, other).likeness > 0
    reasons = {}
    for a, b, prefix, count, total, alike in zip(*(each.tolist() for each in columns), strict=True):
        step = -1 if prefix else 1
        base = shared_start(bare[a][::step], bare[b][::step])
        old, new = (words[at][::step][max(len(words[at]) - len(bare[at]) + base, 0) :][::step] for at in (a, b))
        reasons[a] = AffixRule(prefix, old, new, count, total).evidence(words[b]) + "; they share contexts" * alike
    return reasons
