"""Lemmas against treebanks, beside Snowball and simplemma, and how many change when a corpus grows a little.

The shipped weights were fitted on these treebanks. lemma_fit.py gives the figures for languages that are held out.
"""

import json
import shutil
from collections import defaultdict

import numpy as np
from audit_gold import pairs_within
from harness import data, index_of, language, markdown, work

from morphindex import Index
from morphindex.files.reading import read_lines
from morphindex.morphology.analogy import Analogy
from morphindex.morphology.evidence import Sample
from morphindex.morphology.headed import unseen_lemmas
from morphindex.morphology.learning import lemmas_and_compounds, read_sample
from morphindex.morphology.lemma_judges import fitted_judges
from morphindex.morphology.lemma_lexicon import NO_LEXICON, simplemma_lexicon
from morphindex.morphology.lemmas import known_words, learn_lemmas
from morphindex.runtime.arrays import Sentences, frequencies
from morphindex.stemmers.packaged import language_stemmer, simplemma
from morphindex.store.index_file import IndexFile
from morphindex.text.normalisation import normalise

CORPORA = ["en-1", "de", "ar", "el", "tr-news", "fi", "uk"]
LITTLE_TEXT = 100_000
STEMMERS = "learned", "repaired", "learned:none"


def treebank(lang, tags=("NOUN", "VERB", "ADJ")):
    """The lemmas of each form. A lemma keeps its vowel signs, which tell Arabic words apart."""
    lemmas = defaultdict(set)
    for _, line in read_lines(data("lemmas", f"{lang}.tsv")):
        form, lemma, tag, _ = line.split("\t")
        if tag in tags and (form := normalise(form, lang)).replace("'", "").isalpha():
            lemmas[form].add(lemma.lower())
    return dict(lemmas)


def right_pairs(gold):
    return pairs_within((form, lemma) for form, lemmas in gold.items() for lemma in lemmas)


def f1(gold, lemmas):
    """Of the pairs of forms that get one lemma."""
    right, merged = right_pairs(gold), pairs_within(zip(gold, lemmas, strict=True))
    return 2 * len(right & merged) / (len(right) + len(merged))


def sample_of(path):
    with IndexFile(path, None, 0).read() as store:
        store.connection.execute("SET threads = 1")  # for one order of the sentences, which `shortened` needs
        return read_sample(store)[0]


def shortened(sample, tokens):
    """Its first sentences, with the shares of capitals of the whole."""
    text = next(sample.text.parts(tokens))
    counts = frequencies(text.tokens, len(sample.words))
    order = sorted(np.flatnonzero(counts).tolist(), key=lambda at: (-counts[at], sample.words[at]))
    ranks, words = np.zeros(len(counts), np.int32), [sample.words[at] for at in order]
    ranks[order] = range(len(order))
    text = Sentences(ranks[text.tokens], text.bounds)
    return Sample(words, words, counts[order], text, sample.capitals[order], sample.lang)


class Lemmatiser:
    """For any words, seen or not."""

    def __init__(self, sample, learned, lexicon, judges):
        found, self.compounding = lemmas_and_compounds(sample, learned, lexicon)
        self._known = known_words(sample, found)
        self._analogy = Analogy(learned.model, lexicon, judges.analogies)

    def __call__(self, words):
        unseen = unseen_lemmas(words, self._analogy, lambda _: self._known, self.compounding.divide)
        return [self._known.get(word, own)[0] for word, own in zip(words, unseen, strict=True)]


def lemmatiser_of(sample, lexicon):
    return Lemmatiser(sample, learn_lemmas(sample, lexicon), lexicon, fitted_judges())


def score_table(scores):
    """From the F1 of each method in each corpus."""
    rows = [[name, *own, np.mean([each for each in own if each])] for name, own in scores.items()]
    rows = [[name, *(each and f"{each:.4f}" for each in own)] for name, *own in rows]
    return markdown(["F1", *map(language, CORPORA), "Mean"], rows)


def stability():
    index = Index(shutil.copy(index_of("de"), work("lemmas.duckdb")))

    def answers():
        stems = {f"`{name}`": {row.word: row.stem for row in index.stems(name)} for name in STEMMERS}
        rows = index.sql("SELECT word, family, parts FROM morphology WHERE stemmer = 'learned'")
        return stems | {name: {row[0]: row[at] for row in rows} for at, name in enumerate(("Families", "Parts"), 1)}

    before, articles = answers(), json.loads(data("retrieval", "xquad.de.json").read_bytes())["data"]
    index.ingest_texts([paragraph["context"] for article in articles for paragraph in article["paragraphs"]])
    shares = {
        name: np.mean([new[word] != old for word, old in before[name].items()]) for name, new in answers().items()
    }
    return markdown(["de", "Words that XQuAD changes"], [[name, f"{share:.3%}"] for name, share in shares.items()])


def main():
    scores = defaultdict(list)
    for corpus in CORPORA:
        lang, whole = language(corpus), sample_of(index_of(corpus))
        gold, lexicon = treebank(lang), simplemma_lexicon(lang)
        for name, stemmer in ("Snowball", language_stemmer(lang)), ("simplemma", simplemma(lang)):
            scores[name].append(stemmer and f1(gold, stemmer.stem(list(gold))))
        for name, sample, own in (
            ("`learned`", whole, lexicon),
            (f"`learned`, {LITTLE_TEXT:,} tokens", shortened(whole, LITTLE_TEXT), lexicon),
            ("`learned:none`", whole, NO_LEXICON),
        ):
            scores[name].append(f1(gold, lemmatiser_of(sample, own)(list(gold))))
    print(score_table(scores))
    print(stability())


if __name__ == "__main__":
    main()
