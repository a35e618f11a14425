"""Fit the weights in morphology/derivation.py on English and German, and score families on those and on Finnish.

BY_RULE is fitted on CatVar and MorphyNet: a pair counts if both lemmas are listed, and is kin if suffixes connect them.
Those know a word's origin and not its use, so BY_STEM is fitted on the model-labelled pairs in family_pairs.txt.
"""

import re
import shutil
import zlib
from collections import defaultdict

import numpy as np
from audit_gold import Lexicon, catvar, pairs_within
from harness import HERE, data, index_of, language, markdown, work
from scipy.cluster.hierarchy import DisjointSet
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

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


def rows_of(signs):
    return np.array(np.broadcast_arrays(*signs)).T


def by_origin(kinship, lexicon):
    """The rows of the links that the lexicon can judge, outside the held-out half, and whether each is kin."""
    words, (first, second, rule, *_) = kinship.witness.sample.words, kinship.links
    verdicts = [
        None if held_out(words[a]) or kinship.rules[own].prefix else lexicon.unrelated(words[a], words[b])
        for a, b, own in zip(first, second, rule, strict=True)
    ]
    kept = [at for at, verdict in enumerate(verdicts) if verdict is not None]
    return rows_of(kinship.of_links())[kept], np.array([not verdicts[at] for at in kept])


def by_use(kinship):
    words, *_, lang = kinship.witness.sample
    numbers, text = {word: at for at, word in enumerate(words)}, (HERE / "family_pairs.txt").read_text(encoding="utf-8")
    pairs = re.findall(r"(\S+)([=/])(\S+)", " ".join(re.findall(f"^{lang}: (.*)", text, re.MULTILINE)))
    first, second, kin = np.array(
        [(numbers[a], numbers[b], sign == "=") for a, sign, b in pairs if a in numbers and b in numbers]
    ).T
    return rows_of(kinship.of_pairs(first, second, kinship.witness.about(first, second).likeness)), kin


def fit(parts):
    """Each language weighs the same."""
    rows, kin = map(np.concatenate, zip(*parts, strict=True))
    weights = np.concatenate([np.full(len(own), len(kin) / len(own)) for _, own in parts])
    return Signs(*LogisticRegression(fit_intercept=False, alpha=0.1).fit(rows, kin, weights).coef_[0].round(2).tolist())


def scores(words, classes, lexicon):
    listed = [(word, own) for word, own in zip(words, classes, strict=False) if word in lexicon.keys and held_out(word)]
    right = pairs_within((word, key) for word, _ in listed for key in lexicon.keys[word])
    merged = pairs_within(listed)
    return f"{len(merged & right) / len(merged):.2f} / {len(merged & right) / len(right):.2f}"


def main():
    found, rows = defaultdict(list), []
    for corpus in *FITTED, "fi":
        lexicon = derivations(lang := language(corpus))
        file = IndexFile(shutil.copy(index_of(corpus), work("families.duckdb")), None, 0)
        with open_morphology(file, learned_settings(None)) as (_, morphology):
            kinship, facts = morphology.lemmatised.kinship, morphology.facts(morphology.lemmatised.words)
        parts = [facts[lemma].parts for lemma in kinship.witness.sample.words]
        if corpus in FITTED:
            for name, sample in zip(
                ("BY_RULE", "BY_STEM"), (by_origin(kinship, lexicon), by_use(kinship)), strict=True
            ):
                found[name].append(sample)
        words = kinship.witness.sample.words
        families = [own.family for own in learn_families(kinship, parts, []).kin]
        rows.append([corpus, *(scores(words, own, lexicon) for own in (language_stemmer(lang).stem(words), families))])
    for name, parts in found.items():
        print(f"{name} = Signs{tuple(fit(parts))}")
    for corpus, (signs, kin), other in zip(FITTED, found["BY_STEM"], found["BY_STEM"][::-1], strict=True):
        print(
            f"Area under the ROC curve on {corpus}, fitted on the other: {roc_auc_score(kin, signs @ fit([other])):.2f}"
        )
    print(markdown(["Precision / recall, held-out half", "Snowball, on the lemmas", "Families, as now fitted"], rows))


if __name__ == "__main__":
    main()
