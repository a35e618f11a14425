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

    def weight(self, pool, context, n, total, power, shift):
        share = self.totals[context] ** power / sum(tokens**power for tokens in self.totals.values())
        shift *= min(math.log(self.totals.total() / self.tokens(pool)) / 6, 1)
        return max(math.log(n / total / share) - shift, 0) * n / (n + 1)

    def sentence(self, pool):
        met = Counter()
        for (word, other), n in self.counts.together.items():
            if word in pool and self.stem(other) != self.stem(pool[0]):
                met[self.stem(other)] += n
        return {context: self.weight(pool, context, n, met.total(), 0.85, 1) for context, n in met.items()}

    def side(self, pool, sign):
        met = Counter()
        for (word, place, other), n in self.counts.by_place.items():
            if word in pool and place * sign > 0 and self.stem(other) != self.stem(pool[0]):
                met[self.stem(other), abs(place) > 1] += n
        return {
            (context, further): self.weight(pool, context, n, self.tokens(pool), 0.75, 0.5)
            * math.sqrt(self.totals[context] / (self.totals[context] + 100))
            * (0.6 if further else 1)
            for (context, further), n in met.items()
        }

    def score(self, first, second, direct=None):
        c, a, b = CONSTANTS, self.sentence(first), self.sentence(second)
        left, right = (cosine(self.side(first, sign), self.side(second, sign)) for sign in (-1, 1))
        rarer, commoner = sorted(map(self.tokens, (first, second)))
        support = c.support * ((left + 0.003) * (right + 0.003)) ** 1.5
        support *= math.prod((tokens / (1 + tokens / c.trusted) / 500) ** c.trust for tokens in (rarer, commoner))
        if direct is None:
            direct = math.sqrt(a.get(self.stem(second[0]), 0) * b.get(self.stem(first[0]), 0))
        if not (topic := cosine(a, b) + c.direct * direct + 0.5 * left * right):
            return 0
        doubt = c.doubt * (rarer / (1 + rarer / c.ample) / 500) ** c.rarer / (commoner / 500) ** c.commoner / topic
        return scale(support - doubt - c.scarce / rarer)
