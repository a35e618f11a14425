"""Fits the judges of lemmas on treebanks, and writes morphindex/morphology/lemma_weights.py.

With `held-out`, it writes nothing. It scores each language with judges that were fitted on the other six.
"""

import sys
import textwrap
import zlib
from collections import defaultdict
from functools import partial

import numpy as np
from harness import HERE, index_of, language
from lemma_quality import CORPORA, LITTLE_TEXT, Lemmatiser, f1, right_pairs, sample_of, score_table, shortened, treebank
from scipy.sparse import csr_array
from scipy.special import expit

from morphindex.morphology.analogy import Analogy
from morphindex.morphology.lemma_judges import Judges, perceptron
from morphindex.morphology.lemma_lexicon import NO_LEXICON, LemmaLexicon, simplemma_lexicon
from morphindex.morphology.lemmas import judged_lemmas, model_of, witness_of
from morphindex.morphology.paradigms import Paradigms

OTHER_TAGS = "PROPN", "ADV", "PRON", "ADP", "DET", "AUX", "NUM", "CCONJ", "SCONJ"
# The mean of a few small networks varies less from fit to fit than one large network.
NETWORKS, UNITS, DECAY, STEPS, BATCH = 4, 8, 1e-3, 2000, 512
# A decision weighs by this power of the pairs that it settles, so that a few large paradigms do not decide all.
POWER = 0.6
HEADER = '''"""Written by benchmarks/lemma_fit.py. Semicolons part the rows of `lemma_judges.perceptron`."""\n'''


class Lesson:
    """A corpus with one lexicon. Each kind of example is its figures, the share that is right, and its weight."""

    def __init__(self, name, witness, lexicon, weight=1.0):
        self.name, self.lang, self.weight = name, witness.sample.lang, weight
        self.paradigms = Paradigms(witness, lexicon)
        self.gold = treebank(self.lang, OTHER_TAGS) | treebank(self.lang)
        numbers = {word: at for at, word in enumerate(self.paradigms.words) if word in self.gold}
        self.rated = np.bincount(list(numbers.values()), minlength=witness.examined)
        right = np.array(
            [[numbers[a], numbers[b]] for a, b in right_pairs({word: self.gold[word] for word in numbers})]
        )
        self.right = np.vstack([right, right[:, ::-1]]).T

    def right_between(self, heads, first, second):
        return csr_array((np.ones(self.right.shape[1]), tuple(heads[self.right])), (len(heads),) * 2)[first, second]

    def pairs(self):
        first, second, _, features = self.paradigms.pairs
        kept = self.rated[first] * self.rated[second] > 0
        right = self.right_between(np.arange(len(self.rated)), first[kept], second[kept])
        return features[kept], right, np.ones(len(right))

    def mergers(self, judge_pairs, judge):
        """Those that come up when these judges decide, each once."""
        rows = []

        def watch(mergers):
            sizes = np.bincount(mergers.heads, self.rated, len(self.rated))
            kept = sizes[mergers.small] * sizes[mergers.large] > 0
            small, large = mergers.small[kept], mergers.large[kept]
            pairs = sizes[small] * sizes[large]
            right = self.right_between(mergers.heads, small, large) / pairs
            rows.append((np.c_[small, large, pairs], mergers.features[kept], right, pairs**POWER))

        self.heads = self.paradigms.merged(judge_pairs(self.paradigms.pairs.features), judge, watch)
        keys, *columns = map(np.concatenate, zip(*rows, strict=True))
        return [column[np.unique(keys, axis=0, return_index=True)[1]] for column in columns]

    def analogies(self):
        """After the last `mergers`."""
        paradigms, gold, members, rest = self.paradigms, self.gold, defaultdict(list), []
        labels, model = model_of(paradigms, self.heads)
        known = dict(zip(paradigms.words, zip(labels, paradigms.witness.sample.frequency, strict=False), strict=True))
        analogy = Analogy(model, paradigms.lexicon)
        for word in gold:
            own = known.get(word) or analogy.listed(word)
            (members[own[0]] if own else rest).append(word)
        offers, rows = analogy.offers(rest, lambda _: known), []
        for at, lemma in zip(offers.words, offers.lemmas, strict=True):
            own = gold[rest[at]]
            verdicts = [not own.isdisjoint(gold[word]) for word in members[lemma]] or [True] * (lemma in own)
            rows.append((np.mean(verdicts or 0), len(verdicts) ** POWER))
        return offers.features, *np.array(rows).T


def weakened(lexicon):
    """It lacks three forms in ten and takes one for a lemma, as the lexicons of many languages do."""

    def entries(word):
        lot, own = zlib.crc32(word.encode()) % 10, lexicon.entries(word)
        return own if lot > 3 or word in own or not any(own) else (None if lot else word, None)

    return LemmaLexicon(entries, NO_LEXICON.guess)


def lessons_of(corpus):
    sample, lexicon = sample_of(index_of(corpus)), simplemma_lexicon(language(corpus))
    whole, little = witness_of(sample), witness_of(shortened(sample, LITTLE_TEXT))
    return [
        Lesson("`learned`", whole, lexicon),
        Lesson("`learned:none`", whole, NO_LEXICON),
        Lesson(None, whole, weakened(lexicon)),
        Lesson(f"`learned`, {LITTLE_TEXT:,} tokens", little, lexicon, 0.25),
        Lesson(None, little, NO_LEXICON, 0.25),
    ]


def fit(examples, without=None):
    """Adam on the log loss, from the examples of each lesson. Each language weighs the same."""
    kept = [(x, y, w * lesson.weight / w.sum()) for lesson, (x, y, w) in examples.items() if lesson.lang != without]
    features, right, weights = map(np.concatenate, zip(*kept, strict=True))
    random, networks = np.random.default_rng(0), []
    for _ in range(NETWORKS):
        batches = random.choice(len(right), (STEPS, BATCH), p=weights / weights.sum())
        usual = features[batches[:100].ravel()]
        centre, spread = usual.mean(axis=0), usual.std(axis=0) + 0.01
        units, pace, size = random.normal(0, 0.2, (UNITS, len(centre) + 2)), 0, 0
        for step, batch in enumerate(batches):
            inputs = np.c_[np.ones(BATCH), (features[batch] - centre) / spread]
            hidden = np.maximum(inputs @ units[:, 1:].T, 0)
            error = (expit(hidden @ units[:, 0]) - right[batch]) / BATCH
            slope = np.c_[error @ hidden, ((hidden > 0) * np.outer(error, units[:, 0])).T @ inputs] + DECAY * units
            pace, size = 0.9 * pace + 0.1 * slope, 0.99 * size + 0.01 * slope**2
            units -= 0.02 * (1 - step / STEPS) * pace / (np.sqrt(size) + 1e-8)
        units = units[np.abs(units[:, 0]) > 0.02]
        units[:, 0] /= NETWORKS
        units[:, 2:] /= spread
        units[:, 1] -= units[:, 2:] @ centre
        networks.append(units)
    return partial(perceptron, np.vstack(networks).round(3).astype(np.float32))


def examples_of(lessons):
    """For each of the three judges. Which mergers come up depends on the judge, so a plain rule starts them off."""

    def plain(features):
        return np.minimum(features[:, 0], features[:, 4] + 2.5)

    pairs = {lesson: lesson.pairs() for lesson in lessons}
    judge_pairs, judge = fit(pairs), plain
    for _ in range(2):
        mergers = {lesson: lesson.mergers(judge_pairs, judge) for lesson in lessons}
        judge = fit(mergers)
    return pairs, mergers, {lesson: lesson.analogies() for lesson in lessons}


def held_out(lessons, examples):
    scores = defaultdict(list)
    for lang in map(language, CORPORA):
        judges, gold = Judges(*(fit(each, lang) for each in examples)), treebank(lang)
        for lesson in lessons:
            if lesson.lang == lang and lesson.name:
                sample, lexicon = lesson.paradigms.witness.sample, lesson.paradigms.lexicon
                learned = judged_lemmas(lesson.paradigms, judges)
                scores[lesson.name].append(f1(gold, Lemmatiser(sample, learned, lexicon, judges)(list(gold))))
    return score_table(scores)


def write(examples):
    text = HEADER
    for name, each in zip(Judges._fields, examples, strict=True):
        rows = "; ".join(" ".join(f"{weight:.5g}" for weight in unit) for unit in fit(each).args[0])
        text += f'\n{name.upper()} = """\n{textwrap.fill(rows, 120, break_on_hyphens=False)}\n"""\n'
    (HERE.parent / "morphindex" / "morphology" / "lemma_weights.py").write_text(text, encoding="utf-8")


def main():
    lessons = [lesson for corpus in CORPORA for lesson in lessons_of(corpus)]
    if sys.argv[1:] == ["held-out"]:
        print(held_out(lessons, examples_of(lessons)))
    else:
        write(examples_of(lessons))


if __name__ == "__main__":
    main()
