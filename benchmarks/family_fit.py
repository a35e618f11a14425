"""Fit the weights in morphology/derivation.py on English and German, and score families on those and on Finnish.

The labels come from CatVar and MorphyNet. A pair counts if both lemmas are listed, and is kin if suffixes connect them.
"""

import zlib
from collections import defaultdict

import numpy as np
from audit_gold import Lexicon, catvar, pairs_within
from harness import data, index_of, language, markdown
from scipy.cluster.hierarchy import DisjointSet
from sklearn.linear_model import LogisticRegression

from morphindex.files.reading import read_lines
from morphindex.morphology.derivation import Signs
from morphindex.morphology.families import learn_families
from morphindex.morphology.stemming import learned_settings, open_morphology
from morphindex.stemmers.packaged import language_stemmer
from morphindex.store.index_file import IndexFile
from morphindex.text.normalisation import normalise

FITTED, LISTS = ("en-1", "de"), {"de": "deu", "fi": "fin"}


def derivations(lang):
    if lang == "en":
        return catvar()
    trees = DisjointSet()
    for _, line in read_lines(data("derivation", f"{LISTS[lang]}.derivational.v1.tsv.zst")):
        base, derived, *_, side = normalise(line, lang).strip().split("\t")
        trees.add(base), trees.add(derived)
        if side == "suffix":
            trees.merge(base, derived)
    return Lexicon({word: {trees[word]} for word in trees})


def held_out(word):
    return zlib.crc32(word[:3].encode()) % 2


def labelled(words, lexicon, first, second, signs):
    """The rows of the pairs that the lexicon can judge, outside the held-out half, and whether each is kin."""
    verdicts = [
        None if held_out(words[a]) else lexicon.unrelated(words[a], words[b])
        for a, b in zip(first, second, strict=True)
    ]
    kept = [at for at, verdict in enumerate(verdicts) if verdict is not None]
    return np.array(np.broadcast_arrays(*signs)).T[kept], np.array([not verdicts[at] for at in kept])


def samples(kinship, lexicon):
    words, _, _, _, _, lang = kinship.witness.sample
    first, second, rule, _ = kinship.links
    suffixed = ~np.array([own.prefix for own in kinship.rules])[rule]
    signs = [own[suffixed] for own in np.broadcast_arrays(*kinship.of_links())]
    stems = language_stemmer(lang).stem(words[: kinship.witness.examined])
    merged = np.array(sorted(pairs_within(enumerate(stems)))).T
    return (
        labelled(words, lexicon, first[suffixed], second[suffixed], signs),
        labelled(words, lexicon, *merged, kinship.of_pairs(*merged)),
    )


def fit(parts):
    """Each language weighs the same."""
    rows, kin = map(np.concatenate, zip(*parts, strict=True))
    weights = np.concatenate([np.full(len(own), len(kin) / len(own)) for _, own in parts])
    return Signs(*LogisticRegression(fit_intercept=False, C=10).fit(rows, kin, weights).coef_[0].round(2).tolist())


def scores(words, classes, lexicon):
    listed = [(word, own) for word, own in zip(words, classes, strict=False) if word in lexicon.keys and held_out(word)]
    right = pairs_within((word, key) for word, _ in listed for key in lexicon.keys[word])
    merged = pairs_within(listed)
    return f"{len(merged & right) / len(merged):.2f} / {len(merged & right) / len(right):.2f}"


def main():
    found, rows = defaultdict(list), []
    for corpus in *FITTED, "fi":
        lexicon = derivations(lang := language(corpus))
        with open_morphology(IndexFile(index_of(corpus), None, 5), learned_settings(None)) as (_, morphology):
            kinship, facts = morphology.lemmatised.kinship, morphology.facts(morphology.lemmatised.words)
        parts = np.array([len(facts[lemma].parts) for lemma in kinship.witness.sample.words])
        if corpus in FITTED:
            for name, sample in zip(("BY_RULE", "BY_STEM"), samples(kinship, lexicon), strict=True):
                found[name].append(sample)
        words = kinship.witness.sample.words
        families = [own.family for own in learn_families(kinship, parts)]
        rows.append([corpus, *(scores(words, own, lexicon) for own in (language_stemmer(lang).stem(words), families))])
    for name, parts in found.items():
        print(f"{name} = Signs{tuple(fit(parts))}")
    print(markdown(["Precision / recall, held-out half", "Snowball, on the lemmas", "Families, as now fitted"], rows))


if __name__ == "__main__":
    main()
