"""Fit the weights of the doubts about a cut, and print them for morphology/doubts.py.

Those for a corpus on its own are fitted on half of each list. With the argument `small`, it fits those for a small
corpus, on the cuts that a large one makes in the same words. First it scores German with weights that have seen no
German, and Finnish likewise.
"""

import sys
from collections import Counter, defaultdict
from itertools import accumulate
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from compound_quality import Listed, Setting, Splitter, cell, lists_of, rows_of, scores
from harness import markdown
from lemma_quality import CORPORA, shortened
from scipy.optimize import minimize
from yardsticks import held_out

from morphindex.morphology import compounding, compounds
from morphindex.morphology.cuts import Cuts, Inventory, modifiers_of
from morphindex.morphology.doubts import UNDOUBTED, WEIGHTS, Doubt, doubts_about

# How much each setting counts. Small corpora and missing lexicons keep the weights from resting on either.
WORTH = {
    **{Setting(corpus): 1 for corpus in ("de", "fi", "en-1", "tr-news", "uk", "ar")},
    **{Setting(corpus, 700_000): 0.25 for corpus in ("de", "fi")},
    **{Setting(corpus, lexicon=False): 0.25 for corpus in ("de", "fi")},
}
SMALL_TOKENS = 2000, 10_000, 50_000, 150_000
# A small corpus counts as this many lemmas at most.
SMALL_WORTH = 2000
DERIVATIONS = {"de": "deu", "fi": "fin"}
# MorphyNet's rarer suffixes are often heads, and its longer bases compounds.
FEWEST_DERIVATIONS, LONGEST_BASE = 120, 6


class Examples(NamedTuple):
    """A row for each cut."""

    doubts: np.ndarray
    word: np.ndarray
    right: np.ndarray  # whether it lies between two parts
    worth: np.ndarray


def entries_of(splitter):
    """Listed words with their worth. Beyond the lists of compounds, words are taken as simple by their kind."""
    lang, others, tags = splitter.lang, {}, defaultdict(Counter)
    for _, lemma, tag, count in rows_of(lang, "lemmas", f"{lang}.tsv"):
        tags[lemma][tag] += int(count)
    for lemma, counts in tags.items():
        tag = counts.most_common(1)[0][0]
        if lang not in ("de", "fi", "en") or (tag == "propn" and lang != "fi"):
            others[lemma] = 1
        elif (lang, tag) == ("de", "verb"):
            others[lemma] = 0.3
    if lang in DERIVATIONS:
        rows = rows_of(lang, "derivation", f"{DERIVATIONS[lang]}.derivational.v1.tsv.zst")
        uses = Counter(row[4] for row in rows)
        for base, word, _, _, affix, side in rows:
            if side == "suffix" and len(base) <= LONGEST_BASE and uses[affix] >= FEWEST_DERIVATIONS:
                others[word] = 0.5
    entries = {word: (Listed(word), worth) for word, worth in others.items() if word in splitter.seen}
    if lang in ("de", "fi", "en"):
        split, simple = lists_of(splitter)
        entries |= {entry.word: (entry, 1) for entry in simple}
        entries |= {entry.word: (entry, 2 if lang == "en" else 1) for entry in split}
    return [pair for word, pair in entries.items() if not held_out(word)]


def examples_of(splitter, worth):
    entries, worths = zip(*entries_of(splitter), strict=True)
    return rows_for(splitter, splitter.lemmas_of([entry.word for entry in entries]), entries, worth * np.array(worths))


def small_examples(corpus):
    """Of the first tokens of a corpus. The smallest also comes repeated, as the words of a catalogue do."""
    large = Splitter(Setting(corpus))
    samples = [shortened(large.sample, tokens) for tokens in SMALL_TOKENS]
    for sample in *samples, samples[0]._replace(frequency=20 * samples[0].frequency):
        small = Splitter(Setting(corpus), sample)
        lemmas = list(dict.fromkeys(small.lemmas_of(sample.words)))
        divisions = large.learned.divide(lemmas)
        entries = [Listed(lemma, divisions[lemma].parts) for lemma in lemmas]
        yield rows_for(small, lemmas, entries, np.full(len(lemmas), min(1, SMALL_WORTH / len(lemmas))))


def rows_for(splitter, lemmas, entries, worths):
    joints, cuts = splitter.learned.joints, Cuts(lemmas, Inventory(splitter.learned.pieces))
    doubts = dict(doubts_about(cuts, modifiers_of(cuts, joints), joints))
    seams = [{len(word) - size for size in accumulate(map(len, parts[:0:-1]))} for word, parts in entries]
    right = np.array([at in seams[word] for word, at in zip(cuts.word, cuts.at, strict=True)])
    # A compound without a right cut teaches nothing, nor does a name, which stays whole anyway.
    usable = (np.bincount(cuts.word, right, len(entries)) > 0) | [not entry.parts for entry in entries]
    kept = usable[cuts.word] & (doubts[Doubt.NAME] == 0)
    table = np.array([doubts[doubt] for doubt in WEIGHTS], float).T
    return Examples(table[kept], cuts.word[kept], right[kept], worths[cuts.word[kept]])


def fitted(examples):
    """A softmax over each word's cuts and staying whole, with no weight below 0."""
    doubts, word, right, worth = map(np.concatenate, zip(*examples, strict=True))
    firsts = np.diff(word, prepend=-1) != 0
    word, worth = np.cumsum(firsts) - 1, worth[firsts]
    simple, centre, spread = np.bincount(word, right) == 0, doubts[right].mean(axis=0), doubts.std(axis=0) + 1e-9
    table = np.c_[np.ones(len(word)), (centre - doubts) / spread]

    def loss(weights):
        odds = np.exp(np.clip(table @ weights, -50, 50))
        every, true = 1 + np.bincount(word, odds), simple + np.bincount(word, odds * right)
        slopes = odds * ((worth / every)[word] - right * (worth / true)[word])
        return worth @ np.log(every / true) + weights @ weights / 2, table.T @ slopes + weights

    bounds = [(None, None)] + [(0, None)] * len(WEIGHTS)
    found = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    weights = found[1:] / spread
    return round(float(found[0] + centre @ weights), 2), dict(zip(WEIGHTS, weights.round(2).tolist(), strict=True))


def main():
    if small := sys.argv[1:] == ["small"]:
        examples = [(corpus, each) for corpus in CORPORA for each in small_examples(corpus)]
    else:
        with patch.object(compounding, "ENOUGH_LEMMAS", 0):
            examples = [(setting.corpus, examples_of(Splitter(setting), worth)) for setting, worth in WORTH.items()]

    def constants(without=None):
        """With the new weight in its place in each pair."""
        undoubted, weights = fitted([each for corpus, each in examples if corpus != without])

        def pair(old, new):
            return (old[0], new) if small else (new, old[1])

        pairs = {doubt: pair(WEIGHTS[doubt], weight) for doubt, weight in weights.items()}
        return {"UNDOUBTED": pair(UNDOUBTED, undoubted), "WEIGHTS": pairs}

    rows = []
    for corpus in DERIVATIONS:
        with patch.multiple(compounds, **constants(corpus)):
            splitter = Splitter(setting := Setting(corpus, 50_000 if small else None))
            rows.append([setting, cell(scores(splitter, splitter.parts))])
    print(markdown(["Left out of the fit", "Heads found / letter for letter / false splits"], rows))
    undoubted, weights = constants().values()
    print(f"UNDOUBTED = {undoubted}\nWEIGHTS = {{")
    print(*(f"    Doubt.{doubt.name}: {pair}," for doubt, pair in weights.items()), "}", sep="\n")


if __name__ == "__main__":
    main()
