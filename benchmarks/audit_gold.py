"""The audit and the repair against gold lexicons, beside Xu and Croft's method."""

import shutil
from collections import defaultdict
from itertools import combinations

import duckdb
import numpy as np
import pyarrow as pa
from harness import data, index_of, language, markdown, work
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from morphindex import Index
from morphindex.text.normalisation import normalise


class Lexicon:
    def __init__(self, keys):
        self.keys = dict(keys)

    def unrelated(self, first, second):
        """Whether the words have no key in common, or None if one is not listed."""
        if first not in self.keys or second not in self.keys:
            return None
        return self.keys[first].isdisjoint(self.keys[second])


def lemmas(lang):
    """Related words share a treebank lemma, so a derivation counts as unrelated."""
    keys = defaultdict(set)
    for line in data("lemmas", f"{lang}.tsv").read_text(encoding="utf-8").splitlines():
        form, lemma, *_ = normalise(line, lang).split("\t")
        keys[form].update(lemma.split("|"))
    return Lexicon(keys)


def catvar():
    """English words are related if their lemmas share a CatVar cluster, which holds derivations too."""
    clusters = defaultdict(set)
    for number, line in enumerate(data("conflation", "catvar21.signed").read_text(encoding="latin-1").splitlines()):
        for entry in line.split("#"):
            clusters[entry.rpartition("_")[0].lower()].add(number)
    keys = defaultdict(set, {word: set(numbers) for word, numbers in clusters.items()})
    for line in data("conflation", "English-Morph.txt").read_text(encoding="latin-1").splitlines():
        form, lemma, *_ = line.lower().split("\t")
        if lemma in clusters:
            keys[form] |= clusters[lemma]
    return Lexicon(keys)


class XuCroft:
    """The baseline: em(a, b) = max(n_ab - k n_a n_b, 0) / (n_a + n_b), with n_ab counted within snippets."""

    THRESHOLD = 0.01

    def __init__(self, index, stems):
        self.words = sorted(stems, key=lambda word: (-stems[word].frequency, word))
        with duckdb.connect(index.path, read_only=True) as connection:
            connection.register("ranks", pa.table({"word": self.words, "rank": np.arange(len(stems))}))
            tokens = connection.sql("SELECT snippet_id, rank FROM tokens JOIN ranks USING (word)").fetchnumpy()
        counts = sparse.csr_array((np.ones(len(tokens["rank"])), (tokens["rank"], tokens["snippet_id"])))
        self.frequency, lengths = counts.sum(axis=1), counts.sum(axis=0)
        members = defaultdict(list)
        for rank, word in enumerate(self.words):
            members[stems[word].stem].append(rank)
        self.first, self.second = np.array([pair for ranks in members.values() for pair in combinations(ranks, 2)]).T
        # Each snippet gets a column for each class, so that the product pairs classmates only.
        entries = counts.tocoo()
        heads = np.array([members[stems[word].stem][0] for word in self.words])
        columns = np.unique(heads[entries.row] * len(lengths) + entries.col, return_inverse=True)[1]
        apart = sparse.csr_array((entries.data, (entries.row, columns)))
        together = (apart @ apart.T)[self.first, self.second]
        a, b = self.frequency[self.first], self.frequency[self.second]
        self.em = np.maximum(together - lengths @ (lengths - 1) / lengths.sum() ** 2 * a * b, 0) / (a + b)

    def worst(self):
        """The lowest em first. Most of those are 0, so ties go to the pair whose rarer word is more frequent."""
        order = np.lexsort((self.second, self.em))
        order = order[self.frequency[self.second[order]] >= 20]
        return [(self.words[a], self.words[b]) for a, b in zip(self.first[order], self.second[order], strict=True)]

    def classes(self):
        kept = self.em > self.THRESHOLD
        edges = sparse.coo_array((self.em[kept], (self.first[kept], self.second[kept])), (len(self.words),) * 2)
        return dict(zip(self.words, connected_components(edges, directed=False)[1].tolist(), strict=True))


def judged(lexicon, pairs):
    return [verdict for pair in pairs if (verdict := lexicon.unrelated(*pair)) is not None]


def pairs_within(keys):
    groups = defaultdict(list)
    for word, key in sorted(keys):
        groups[key].append(word)
    return {pair for words in groups.values() for pair in combinations(words, 2)}


def main():
    worst, classes = [], []
    for corpus in "en-1", "de", "ar", "el", "tr":
        lang, path = language(corpus), work("audit.duckdb")
        index = Index(shutil.copy(index_of(corpus), path))
        stems = {row.word: row for row in index.stems(stemmer="snowball")}
        baseline, treebank = XuCroft(index, stems), lemmas(lang)
        ranked = [(row.word1, row.word2) for row in index.audit(limit=10_000)], baseline.worst()
        for name, lexicon in {"lemmas": treebank, **({"CatVar": catvar()} if lang == "en" else {})}.items():
            ours, theirs = (judged(lexicon, pairs) for pairs in ranked)
            tops = [f"{sum(verdicts[:100])} of {len(verdicts[:100])}" for verdicts in (ours, theirs)]
            worst.append([corpus, name, f"{np.mean(theirs):.0%}", *tops])

        listed = [word for word in treebank.keys if word in stems]
        right = pairs_within((word, lemma) for word in listed for lemma in treebank.keys[word])
        repaired = {row.word: row.stem for row in index.stems(stemmer="repaired")}
        classes.append([corpus])
        for stem in {word: row.stem for word, row in stems.items()}, baseline.classes(), repaired:
            merged = pairs_within((word, stem[word]) for word in listed)
            classes[-1].append(f"{len(merged & right) / len(merged):.3f} / {len(merged & right) / len(right):.3f}")
        path.unlink()
    print(markdown(["Corpus", "Lexicon", "Chance", "`audit`", "Xu and Croft"], worst))
    print(markdown(["Precision / recall", "Snowball", "Xu and Croft", "Repaired"], classes))


if __name__ == "__main__":
    main()
