"""The counts, contexts and sentences behind two words' scores."""

from collections.abc import Iterator

import numpy as np

from morphindex.errors import first_few
from morphindex.results import Evidence, Table
from morphindex.runtime.arrays import Array
from morphindex.settings import at_least
from morphindex.similarity.blend import KINDS, Similarity
from morphindex.similarity.network import NetworkMeasures
from morphindex.similarity.pools import Profile
from morphindex.similarity.scoring import Scorer, similar
from morphindex.store.corpus import Corpus
from morphindex.store.counts import PLACES, Counts
lazy from morphindex.usage.examples import marked

_EXAMPLES = 3


def explain(corpus: Corpus, pair: tuple[str, str], limit: int) -> Table[Evidence]:
    """The scores, the evidence for `similarity` and examples of it, and last the counts for the paper's measures."""
    at_least("--limit", limit, 1)
    scorer = Scorer(corpus, pair)
    scores = similar(corpus, pair, None, scorer)
    rows = [Evidence("score", row.measure, row.score, None, None, row.via) for row in scores]
    (ids, labels, _), similarity = scorer.find("similarity", pair), scorer.similarity
    if (ids >= 0).all():
        profiles = similarity.profiles_of(ids)
        rows += _similarity_counts(similarity, ids, *profiles)
        if profiles[0].pool is not profiles[1].pool:
            rows += _contexts(corpus, pair, profiles, limit)
        terms = [
            np.array([at]) if at < similarity.profiles.words else scorer.phrases[label].words
            for at, label in zip(ids.tolist(), labels, strict=True)
        ]
        for title, own in (" + ".join(pair), terms), (pair[0], terms[:1]), (pair[1], terms[1:]):
            rows += [Evidence("example", title, None, None, None, line) for line in marked(corpus, own, _EXAMPLES)]
    if ((ids := scorer.find("dice", pair).ids) >= 0).all():
        rows += _network_counts(scorer.network, scorer.counts, *ids.tolist())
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
    words = similarity.pooling.words
    if one.pool is other.pool:
        first, second = (float(one.pool.likeness[one.pool.members == word][0]) for word in ids)
        yield Evidence("similarity", "likeness", min(first, second), first, second, f"to {words[one.pool.head]}")
    else:
        parts = similarity.parts([one], [other])
        support, doubt = parts.weighed()
        for item, part, detail in (
            ("support", support, "for: they take each other's place"),
            ("left cosine", parts.left, "the words before them"),
            ("right cosine", parts.right, "the words after them"),
            ("doubt", doubt, "against: it falls as they share a topic"),
            ("sentence cosine", parts.sentence, "the words in their sentences"),
            ("direct association", parts.direct, "in one sentence beyond chance, not side by side"),
        ):
            yield Evidence("similarity", item, float(part[0]) if np.isfinite(part[0]) else None, None, None, detail)
    for item, groups in ("pooled forms", (one.pool, other.pool)), ("forms in like places", (one.usage, other.usage)):
        forms = dict.fromkeys(first_few([words[word] for word in own.members.tolist()], 8) for own in groups)
        yield Evidence(
            "similarity", f"tokens of {item}", None, groups[0].frequency, groups[1].frequency, " | ".join(forms)
        )


def _contexts(corpus: Corpus, pair: tuple[str, str], profiles: list[Profile], limit: int) -> Iterator[Evidence]:
    """Contexts by their weight for each word. One beside the word shows its place: `very _`, `very … _`."""
    sections = []
    for kind in KINDS:
        first, second = weights = np.zeros((2, len(PLACES) * (corpus.classes[1].max() + 1)))
        for spread, profile in zip(weights, profiles, strict=True):
            spread[getattr(profile, kind).ids] = getattr(profile, kind).values
        sections.append((f"shared {kind} contexts", kind, first * second, weights))
    sections += [
        (f"only {pair[0]}", "sentence", first * (second == 0), weights),
        (f"only {pair[1]}", "sentence", second * (first == 0), weights),
    ]
    for section, kind, merit, (first, second) in sections:
        best = np.flatnonzero(merit)
        best = best[np.argsort(-merit[best], kind="stable")[:limit]]
        names = corpus.commonest_forms(best if kind == "sentence" else best // len(PLACES), corpus.classes[1])
        for at, name in zip(best.tolist(), names, strict=True):
            gap = " … " if abs(PLACES[at % len(PLACES)]) > 1 else " "
            item = {"left": f"{name}{gap}_", "right": f"_{gap}{name}"}.get(kind, name)
            yield Evidence(
                section, item, float(first[at] * second[at]) or None, float(first[at]), float(second[at]), None
            )
