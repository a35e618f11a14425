"""The compound splitter on the held-out halves of lists of compounds and simple words, beside Koehn and Knight's."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from harness import data, index_of, language, markdown
from lemma_quality import lemmatiser_of, sample_of, shortened
from yardsticks import held_out

from morphindex.files.reading import read_lines
from morphindex.morphology.lemma_lexicon import NO_LEXICON, simplemma_lexicon
from morphindex.text.normalisation import normalise


class Setting(NamedTuple):
    corpus: str
    tokens: int | None = None
    lexicon: bool = True

    def __str__(self):
        return self.corpus + (f", {self.tokens:,} tokens" if self.tokens else "") + ", no lexicon" * (not self.lexicon)


class Listed(NamedTuple):
    word: str
    parts: tuple[str, ...] = ()  # all but the first as they are written in the word


class Splitter:
    """All that is learned in one setting."""

    def __init__(self, setting, sample=None):
        self.lang = language(setting.corpus)
        sample = sample or sample_of(index_of(setting.corpus))
        self.sample = shortened(sample, setting.tokens) if setting.tokens else sample
        self.lemmas_of = lemmatiser_of(self.sample, simplemma_lexicon(self.lang) if setting.lexicon else NO_LEXICON)
        self.learned, self.seen = self.lemmas_of.compounding, set(self.sample.words)

    def parts(self, words):
        divisions = self.learned.divide(lemmas := self.lemmas_of(words))
        return [divisions[lemma].parts for lemma in lemmas]


def rows_of(lang, *path):
    return [normalise(line, lang).rstrip("\n").split("\t") for _, line in read_lines(data(*path))]


def lists_of(splitter):
    """Compounds and simple words. The English ones are those of SIGMORPHON 2022 that the corpus has."""
    lang = splitter.lang
    if lang != "en":
        compounds = [Listed(word, tuple(parts)) for word, *parts in rows_of(lang, "compounds", f"{lang}.tsv")]
        return compounds, [Listed(word) for (word,) in rows_of(lang, "compounds", f"{lang}-simple.txt")]
    rows = [row for row in rows_of(lang, "derivation", "eng.word.dev.tsv.zst") if row[0] in splitter.seen]
    return (
        [Listed(word, tuple(parts.split(" @@"))) for word, parts, flags in rows if flags == "001"],
        [Listed(word) for word, _, flags in rows if flags.endswith("0") and len(word) > 5],
    )


def koehn_knight(sample):
    """The parts with the highest geometric mean of their frequencies, with the paper's German fillers."""
    frequency = dict(zip(sample.words, sample.frequency.tolist(), strict=True))
    fillers = ("", "s", "es") if sample.lang == "de" else ("",)

    @cache
    def readings(word):
        found = [(word,)] if word in frequency else []
        for at in range(3, len(word) - 2):
            for left in {word[:at].removesuffix(filler) for filler in fillers}:
                if len(left) >= 3 and left in frequency:
                    found += [(left, *rest) for rest in readings(word[at:])]
        # The best reading of each size is enough for a mean.
        return list({len(parts): parts for parts in sorted(sorted(found), key=mean)}.values())

    def mean(parts):
        return sum(math.log(frequency[part]) for part in parts) / len(parts)

    def split(words):
        best = (max(readings(word), key=mean, default=()) for word in words)
        return [parts if len(parts) > 1 else () for parts in best]

    return split


def scores(splitter, split):
    """The shares of heads found, of heads that are the last part letter for letter, and of false splits.

    A head is found if the parts end with it, with its lemma, or with its own parts.
    """
    compounds, simple = ([entry for entry in each if held_out(entry.word)] for each in lists_of(splitter))
    heads = [entry.parts[-1] for entry in compounds]
    found = list(
        zip(split([entry.word for entry in compounds]), heads, splitter.lemmas_of(heads), split(heads), strict=True)
    )
    return (
        np.mean(
            [
                parts[-1:] in [(head,), (lemma,)] or (bool(own) and parts[1:][-len(own) :] == own)
                for parts, head, lemma, own in found
            ]
        ),
        np.mean([parts[-1:] == (head,) for parts, head, *_ in found]),
        np.mean(list(map(bool, split([entry.word for entry in simple])))),
    )


def cell(figures):
    return " / ".join(f"{figure:.3f}" for figure in figures)


SETTINGS = [
    *map(Setting, ("de", "fi", "en-1")),
    *(Setting(corpus, tokens) for tokens in (700_000, 50_000) for corpus in ("de", "fi")),
    *(Setting(corpus, lexicon=False) for corpus in ("de", "fi")),
]


def main():
    rows = []
    for setting in SETTINGS:
        splitter = Splitter(setting)
        rows.append(
            [setting, *(cell(scores(splitter, split)) for split in (splitter.parts, koehn_knight(splitter.sample)))]
        )
    print(markdown(["Heads found / letter for letter / false splits", "Learned", "Koehn and Knight"], rows))


if __name__ == "__main__":
    main()
