"""The measures of docs/method.md, written as plainly as possible, and random corpora to try them on."""

import math
import random
from collections import Counter, defaultdict
from itertools import permutations

import Stemmer

STEMS = "cat dog walk talk jump connect relat form tree milk".split()
ENDINGS = ["", "", "s", "ed", "ing", "ion", "al", "ive"]
snowball = Stemmer.Stemmer("english").stemWord


def random_snippets(seed, count=40):
    """Distinct snippets of one to three sentences, with repeats, rare words and sentences of one word."""
    rng = random.Random(seed)
    words = [stem + ending for stem in rng.sample(STEMS, 6) for ending in rng.sample(ENDINGS, 4)] + ["the", "of"]
    rng.shuffle(words)
    weights = [1 / rank for rank in range(1, len(words) + 1)]

    def sentence():
        return " ".join(rng.choices(words, weights, k=rng.randint(1, 8))) + "!"

    return list(dict.fromkeys(" ".join(sentence() for _ in range(rng.randint(1, 3))) for _ in range(count)))


def sentences_of(snippets):
    return [part.split() for snippet in snippets for part in snippet.split("!") if part.strip()]


class Naive:
    def __init__(self, snippets, target=str, context=str, window=1, n=100, min_count=5, vocabulary=None):
        self.n, self.frequency, self.sentences, self.together = n, Counter(), Counter(), Counter()
        self.contexts, self.by_place = defaultdict(Counter), Counter()
        for words in sentences_of(snippets):
            targets = list(map(target, words))
            self.frequency.update(targets)
            self.sentences.update(set(targets))
            self.together.update(permutations(set(targets), 2))
            for i, j in permutations(range(len(words)), 2):
                if abs(i - j) <= window:
                    self.contexts[targets[i]][context(words[j])] += 1
                    self.by_place[targets[i], j - i, context(words[j])] += 1
        self.words = sorted(self.frequency)
        listed = self.words if vocabulary is None else set(map(target, vocabulary))
        self.candidates = [word for word in self.words if self.frequency[word] >= min_count and word in listed]

    def dice(self, a, b):
        return 1.0 if a == b else 2 * self.together[a, b] / (self.sentences[a] + self.sentences[b])

    def shared(self, a, b):
        return len(self.contexts[a].keys() & self.contexts[b].keys())

    def context(self, a, b):
        sizes = len(self.contexts[a]) * len(self.contexts[b])
        return math.sqrt(self.shared(a, b) ** 2 / sizes) if sizes else None

    def neighbours(self, a, by="dice"):
        scores = {x: getattr(self, by)(a, x) for x in self.candidates if x != a}
        return sorted(((x, s) for x, s in scores.items() if s), key=lambda entry: (-entry[1], entry[0]))[: self.n]

    def crossed(self, a, b, select_by, score_by):
        scores = [getattr(self, score_by)(u, x) for u, v in ((a, b), (b, a)) for x, _ in self.neighbours(v, select_by)]
        return [score for score in scores if score is not None]

    def neighbour_squares(self, a, b, select_by="dice", score_by=None, theta=2):
        return sum(score**theta for score in self.crossed(a, b, select_by, score_by or "dice")) ** (1 / theta)

    def scores(self, a, b, select_by="dice", score_by=None, theta=2):
        return {
            "dice": self.dice(a, b),
            "context": self.context(a, b),
            "neighbour-max": max(self.crossed(a, b, select_by, score_by or "context"), default=None),
            "neighbour-squares": self.neighbour_squares(a, b, select_by, score_by, theta),
        }

    def bounded(self, a, b):
        top = sum(self.dice(u, x) ** 2 for u, v in ((a, b), (b, a)) for x, _ in self.neighbours(v) if x != u)
        bottom = sum(score**2 for u in (a, b) for _, score in self.neighbours(u))
        return math.sqrt(top / bottom) if bottom else None

    def distortion(self, rules, similarity):
        """`rules` maps each changed word to its rule."""
        lost, weight = Counter(), Counter()
        for word in self.candidates:
            mates = [v for v in self.candidates if v != word and snowball(v) == snowball(word)]
            scores = [score for score in (similarity(word, v) for v in mates) if score is not None]
            if word in rules and scores:
                lost[rules[word]] += self.frequency[word] * (1 - sum(scores) / len(scores))
                weight[rules[word]] += self.frequency[word]
        return {rule: lost[rule] / weight[rule] if weight[rule] else None for rule in rules.values()}


def topical_snippets(topics, each=60, seed=0):
    """Sentences in which each word of a topic stands among that topic's contexts and some grammar words."""
    rng = random.Random(seed)
    return [
        " ".join(rng.sample([word, *rng.sample(contexts.split(), 4), *rng.sample("the of a in and is".split(), 3)], 8))
        for words, contexts in topics.items()
        for word in words.split()
        for _ in range(each)
    ]


TOPICS = {
    "animal animals beast": "fur wild zoo forest prey herd tail feed hunt paw",
    "animation cartoon cartoons": "film studio frame draw screen voice pixel scene sketch reel",
    "tea coffee": "cup hot brew milk sugar pot sip leaf bean mug",
    "ship boat": "sail port deck crew wave mast anchor hull cargo dock",
}
