"""`similarity` as docs/method.md defines it, written as plainly as possible."""

import math
from collections import Counter

from naive import Naive

from morphindex.similarity.blend import CONSTANTS


def scale(evidence):
    odds = math.exp(math.asinh(evidence) / 2)
    return odds / (1 + odds)


def cosine(x, y):
    return sum(x[c] * y.get(c, 0) for c in x) / (math.hypot(*x.values()) * math.hypot(*y.values()) or 1)


class NaiveSimilarity:
    """For pools whose forms all stand in like places. Contexts count as often as they do in `corpus`."""

    def __init__(self, snippets, stem=str, window=1, corpus=None):
        self.counts, self.stem, self.totals = Naive(snippets, window=window + 1), stem, Counter()
        for word, tokens in Naive(corpus or snippets).frequency.items():
            self.totals[stem(word)] += tokens

    def tokens(self, pool):
        return sum(self.counts.frequency[word] for word in pool)

    def information(self, pool, context, n, total, power, shift):
        share = self.totals[context] ** power / sum(tokens**power for tokens in self.totals.values())
        shift *= min(math.log(self.totals.total() / self.tokens(pool)) / 6, 1)
        return max(math.log(n / total / share) - shift, 0)

    def met(self, pool, counts):
        met = Counter()
        for (word, *_, other), n in counts:
            if word in pool and self.stem(other) != self.stem(pool[0]):
                met[self.stem(other)] += n
        return met

    def sentence(self, pool):
        near = self.met(pool, self.counts.by_place.items())
        met = self.met(pool, self.counts.together.items()) + near + near
        return {c: self.information(pool, c, n, met.total(), 0.85, 1) * n / (n + 2) for c, n in met.items()}

    def direct(self, pool, other):
        met, context = self.met(pool, self.counts.together.items()), self.stem(other[0])
        adjacent = self.met(pool, [entry for entry in self.counts.by_place.items() if abs(entry[0][1]) == 1])
        chance = met.total() * self.totals[context] / self.totals.total()
        return math.log(max((met[context] - adjacent[context]) / (1 + chance), 1))

    def side(self, pool, sign):
        met = Counter()
        for (word, place, other), n in self.counts.by_place.items():
            if word in pool and place * sign > 0 and self.stem(other) != self.stem(pool[0]):
                met[self.stem(other), abs(place) > 1] += n
        return {
            (context, further): self.information(pool, context, n, self.tokens(pool), 0.75, 0.5)
            * n
            / (n + 1)
            * math.sqrt(self.totals[context] / (self.totals[context] + 100))
            * (0.6 if further else 1)
            for (context, further), n in met.items()
        }

    def score(self, first, second, direct=None):
        c, a, b = CONSTANTS, self.sentence(first), self.sentence(second)
        left, right = (cosine(self.side(first, sign), self.side(second, sign)) for sign in (-1, 1))
        tokens = self.tokens(first), self.tokens(second)
        support = c.support * ((left + 0.003) * (right + 0.003)) ** 1.5 * math.prod(n / (n + c.trusted) for n in tokens)
        if direct is None:
            direct = math.sqrt(self.direct(first, second) * self.direct(second, first))
        if not (topic := cosine(a, b) + c.direct * direct + 0.5 * left * right):
            return 0
        lengths, rarer = math.prod(max(math.hypot(*profile.values()), 15) for profile in (a, b)), min(tokens)
        doubt = c.doubt * (rarer / (rarer + c.ample)) ** c.rarer * math.sqrt(lengths) / topic
        return scale(support - doubt - c.scarce / rarer)
