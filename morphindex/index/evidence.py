"""The verbs that show the contexts and sentences behind a score."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, Unpack

import numpy as np

from morphindex.arrays import Array, Row
from morphindex.concordance import Line, lines_of
from morphindex.index.scorer import Scorer
from morphindex.index.session import Session, SessionVerbs
from morphindex.index.settings import Options, Settings, at_least
from morphindex.index.words import compare
from morphindex.measures.similarity import Profile
from morphindex.results import Table
from morphindex.stemmers.registry import StemmerChoice
from morphindex.store.words import snippets_with

_EXAMPLES = 3


class Evidence(NamedTuple):
    section: str  # score, count, similarity, shared sentence contexts, shared window contexts, only WORD, example
    item: str
    value: float | None  # for the pair
    first: float | None  # for each of the two words
    second: float | None
    detail: str | None


class EvidenceVerbs(SessionVerbs):
    def explain(self, word1: str, word2: str, *, limit: int = 10, **options: Unpack[Options]) -> Table[Evidence]:
        """The scores of two words, the counts behind each, `limit` contexts of each kind, and example sentences."""
        at_least("--limit", limit, 1)
        with self._session(Settings.of(options)) as session:
            scorer, pair = Scorer(session), (word1, word2)
            scores = compare(scorer, word1, word2, None)
            rows = [Evidence("score", row.measure, row.score, None, None, row.via) for row in scores]
            if ((ids := scorer.find("dice", pair).ids) >= 0).all():
                rows += _paper_counts(scorer, *ids.tolist())
            ids = scorer.find("similarity", pair).ids
            profiles = scorer.similarity.profiles_of(ids)
            rows += _similarity_counts(scorer, ids, *profiles)
            rows += _contexts(scorer, pair, profiles, limit)
            for title, forms in (" + ".join(pair), [ids[:1], ids[1:]]), (word1, [ids[:1]]), (word2, [ids[1:]]):
                for line in _concordance(session, forms, _EXAMPLES, 80):
                    rows.append(Evidence("example", title, None, None, None, line.marked))
        return Table.of(Evidence, dict.fromkeys(rows), scores.notes)

    def concordance(
        self,
        word: str,
        other: str | None = None,
        *,
        stemmer: StemmerChoice | None = None,
        limit: int = 25,
        width: int = 50,
    ) -> Table[Line]:
        """A word with `width` characters on each side; with `other`, in the sentences that have both.

        With a `stemmer`, each word stands for all the forms of its stem, and may be the stem itself.
        """
        at_least("--limit", limit, 1, 1_000_000)
        at_least("--width", width, 0)
        with self._session(Settings(stemmer=stemmer)) as session:
            scorer = Scorer(session)
            typed = [word] if other is None else [word, other]
            lines = _concordance(session, [_forms(scorer, word) for word in typed], limit + 1, width)
            notes = scorer.spelling_notes(typed) + scorer.older_rules
        if len(lines) > limit:
            notes.append(f"These are the first {limit} lines. --limit shows more.")
        elif not lines and other is not None:
            notes.append("No sentence has both words.")
        return Table.of(Line, lines[:limit], notes)


def _forms(scorer: Scorer, typed: str) -> Array:
    targets, _ = scorer.conflations
    (found,) = scorer.find("dice", [typed]).ids
    if targets and found < 0:
        found = scorer.session.stemming.numbers.get(scorer.normalised([typed])[0], -1)
    forms = np.flatnonzero(targets.classes == found) if targets else np.array([found])
    if found < 0 or not len(forms):
        raise scorer.unknown(typed)
    return forms


def _concordance(session: Session, forms: list[Array], limit: int, width: int) -> list[Line]:
    words = [set(session.forms.labels(np.sort(ids[session.forms.frequency[ids] > 0]))) for ids in forms]
    snippets = snippets_with(session.store, forms[0], forms[-1], limit)
    return list(islice(lines_of(snippets, words[0], words[-1], session.lang, width), limit))


def _paper_counts(scorer: Scorer, a: int, b: int) -> Iterator[Evidence]:
    paper, pair = scorer.paper, np.array([a, b])
    sentences, together = scorer.counts.sentences[pair].tolist(), paper.dice(pair[:1], pair[1:])[0]
    contexts, around = dict(paper.contexts.items(pair)), paper.neighbourhoods(pair)
    first, second = scorer.counts.frequency[pair].tolist()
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
        own, near, scores = paper.crossed(pair[:1], pair[1:], measure)[1:]
        best = np.argsort(-np.nan_to_num(scores), kind="stable")[: 1 if measure == "neighbour-max" else 3]
        terms = zip(scorer.counts.labels(own[best]), scorer.counts.labels(near[best]), scores[best], strict=True)
        detail = ", ".join(f"{x}–{y} {score:.3f}" for x, y, score in terms if score > 0)
        yield Evidence("count", f"{measure} terms", int((scores > 0).sum()), None, None, f"largest: {detail or 'none'}")


def _similarity_counts(scorer: Scorer, ids: Array, one: Profile, other: Profile) -> Iterator[Evidence]:
    sizes = one.pool.frequency, other.pool.frequency
    forms = " | ".join(
        dict.fromkeys(", ".join(p.pool.words[:8]) + ", …" * (len(p.pool.words) > 8) for p in (one, other))
    )
    yield Evidence("similarity", "tokens of pooled forms", None, *sizes, forms)
    if one is other:
        first, second = (float(one.pool.likeness[one.pool.members == word][0]) for word in ids)
        yield Evidence("similarity", "likeness", min(first, second), first, second, f"to {one.pool.words[0]}")
        return
    parts = scorer.similarity.parts([one], [other])
    items = "sentence cosine", "window cosine", "direct association", "frequency calibration"
    for item, part in zip(items, parts, strict=True):
        yield Evidence("similarity", item, float(part[0]), None, None, None)


def _contexts(scorer: Scorer, pair: tuple[str, str], profiles: list[Profile], limit: int) -> Iterator[Evidence]:
    """Contexts by their weight for each word. A context goes by its most frequent form."""
    source, frequency = scorer.similarity.profiles, scorer.session.forms.frequency
    for kind in "sentence", "window":
        first, second = weights = np.zeros((2, len(source.totals)))
        for spread, profile in zip(weights, profiles, strict=True):
            row: Row = getattr(profile, kind)
            spread[row.ids] = row.values
        sections = [(f"shared {kind} contexts", first * second)]
        if kind == "sentence":
            sections += [(f"only {pair[0]}", first * (second == 0)), (f"only {pair[1]}", second * (first == 0))]
        for section, merit in sections:
            best = np.argsort(-merit, kind="stable")[: min(limit, np.count_nonzero(merit))]
            ids = np.flatnonzero(np.isin(source.contexts, best) & (frequency > 0))
            ids = ids[np.argsort(frequency[ids], kind="stable")]
            names = dict(zip(source.contexts[ids].tolist(), source.forms.labels(ids), strict=True))
            for at in best.tolist():
                share = float(first[at] * second[at]) or None
                yield Evidence(section, names[at], share, float(first[at]), float(second[at]), None)
