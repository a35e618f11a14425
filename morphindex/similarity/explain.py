"""The counts, contexts and sentences behind two words' scores."""

from collections.abc import Iterator

import numpy as np

from morphindex.errors import first_few
from morphindex.results import Evidence, Table
from morphindex.runtime.arrays import Array, Row
from morphindex.settings import at_least
from morphindex.similarity.blend import Profile, Similarity
from morphindex.similarity.network import NetworkMeasures
from morphindex.similarity.scoring import Scorer, similar
from morphindex.store.corpus import Corpus
from morphindex.store.counts import Counts
from morphindex.usage.concordance import EXAMPLE_WIDTH, lines_with

_EXAMPLES = 3


def explain(corpus: Corpus, pair: tuple[str, str], limit: int) -> Table[Evidence]:
    at_least("--limit", limit, 1)
    scorer = Scorer(corpus)
    scores = similar(corpus, pair, None, scorer)
    rows = [Evidence("score", row.measure, row.score, None, None, row.via) for row in scores]
    if ((ids := corpus.find_targets(pair).ids) >= 0).all():
        rows += _network_counts(scorer.network, corpus.counts, *ids.tolist())
    ids, similarity = corpus.find_forms(pair).ids, scorer.similarity
    profiles = similarity.profiles_of(ids)
    rows += _similarity_counts(similarity, ids, *profiles)
    rows += _contexts(corpus.forms, corpus.classes[1], pair, profiles, limit)
    for title, forms in (" + ".join(pair), [ids[:1], ids[1:]]), (pair[0], [ids[:1]]), (pair[1], [ids[1:]]):
        for _, left, word, right in lines_with(corpus, forms, _EXAMPLES, EXAMPLE_WIDTH):
            rows.append(Evidence("example", title, None, None, None, f"{left} [{word}] {right}".strip()))
    return Table.of(Evidence, dict.fromkeys(rows), scores.notes)


def _network_counts(network: NetworkMeasures, counts: Counts, a: int, b: int) -> Iterator[Evidence]:
    pair = np.array([a, b])
    sentences, together = counts.sentences[pair].tolist(), network.dice(pair[:1], pair[1:])[0]
    contexts, around = dict(network.contexts.items(pair)), network.neighbourhoods(pair)
    first, second = counts.frequency[pair].tolist()
    yield Evidence("count", "tokens", None, first, second, None)
    detail = "dice = 2 × both / (first + second)"
    yield Evidence("count", "sentences", round(together * sum(sentences) / 2), sentences[0], sentences[1], detail)
    for item, rows, detail in (
        ("distinct contexts", contexts, "context = both / √(first × second)"),
        ("neighbours", around, "each word is scored against the other's"),
    ):
        shared = len(set(rows[a].ids.tolist()) & set(rows[b].ids.tolist()))
        yield Evidence("count", item, shared, len(rows[a].ids), len(rows[b].ids), detail)
    for measure in "neighbour-max", "neighbour-squares":
        own, near, scores = network.crossed(pair[:1], pair[1:], measure)[1:]
        best = np.argsort(-np.nan_to_num(scores), kind="stable")[: 1 if measure == "neighbour-max" else 3]
        terms = zip(counts.labels(own[best]), counts.labels(near[best]), scores[best], strict=True)
        detail = ", ".join(f"{x}–{y} {score:.3f}" for x, y, score in terms if score > 0)
        yield Evidence("count", f"{measure} terms", int((scores > 0).sum()), None, None, f"largest: {detail or 'none'}")


def _similarity_counts(similarity: Similarity, ids: Array, one: Profile, other: Profile) -> Iterator[Evidence]:
    sizes = one.pool.frequency, other.pool.frequency
    forms = " | ".join(dict.fromkeys(first_few(profile.pool.words, 8) for profile in (one, other)))
    yield Evidence("similarity", "tokens of pooled forms", None, *sizes, forms)
    if one is other:
        first, second = (float(one.pool.likeness[one.pool.members == word][0]) for word in ids)
        yield Evidence("similarity", "likeness", min(first, second), first, second, f"to {one.pool.words[0]}")
        return
    parts = similarity.parts([one], [other])
    items = "sentence cosine", "window cosine", "direct association", "frequency calibration"
    for item, part in zip(items, parts, strict=True):
        yield Evidence("similarity", item, float(part[0]), None, None, None)


def _contexts(
    forms: Counts, contexts: Array, pair: tuple[str, str], profiles: list[Profile], limit: int
) -> Iterator[Evidence]:
    """Contexts by their weight for each word. A context goes by its most frequent form."""
    frequency = forms.frequency
    for kind in "sentence", "window":
        first, second = weights = np.zeros((2, contexts.max() + 1))
        for spread, profile in zip(weights, profiles, strict=True):
            row: Row = getattr(profile, kind)
            spread[row.ids] = row.values
        sections = [(f"shared {kind} contexts", first * second)]
        if kind == "sentence":
            sections += [(f"only {pair[0]}", first * (second == 0)), (f"only {pair[1]}", second * (first == 0))]
        for section, merit in sections:
            best = np.argsort(-merit, kind="stable")[: min(limit, np.count_nonzero(merit))]
            ids = np.flatnonzero(np.isin(contexts, best) & (frequency > 0))
            ids = ids[np.argsort(frequency[ids], kind="stable")]
            names = dict(zip(contexts[ids].tolist(), forms.labels(ids), strict=True))
            for at in best.tolist():
                share = float(first[at] * second[at]) or None
                yield Evidence(section, names[at], share, float(first[at]), float(second[at]), None)
