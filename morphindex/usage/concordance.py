"""Words in their context, cut from the text as it was written."""

from bisect import bisect, bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import partial, reduce
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from morphindex.results import Line, Table
from morphindex.runtime.arrays import Array
from morphindex.settings import at_least
from morphindex.store.corpus import Corpus
from morphindex.text.normalisation import ONE_SENTENCE, normalise
lazy from morphindex.text.markup import plain
lazy from morphindex.text.tokeniser import Token, locate

EXAMPLE_WIDTH = 80
# The sentences with all the words of a phrase that are searched for it, and how many are read at once.
_SEARCHED, _READ = 5000, 50


class Excerpt(NamedTuple):
    """A token, and what its sentence has on either side."""

    before: str
    word: str
    after: str
    starts_late: bool
    ends_early: bool


def concordance(corpus: Corpus, word: str, other: str | None, limit: int, width: int) -> Table[Line]:
    at_least("--limit", limit, 1, 1_000_000)
    at_least("--width", width, 0)
    typed = [word] if other is None else [word, other]
    lines = _lines_with(corpus, [_forms(corpus, word) for word in typed], limit + 1, width)
    notes = corpus.spelling_notes(typed) + corpus.lexicon.older_rules
    if len(lines) > limit:
        notes.append(f"These are the first {limit} lines. --limit shows more.")
    elif not lines and other is not None:
        notes.append("No sentence has both words.")
    return Table.of(Line, lines[:limit], notes)


def _lines_with(corpus: Corpus, forms: list[Array], limit: int, width: int) -> list[Line]:
    """The earliest lines for the first list of word ids, in sentences that also have a word of the last."""
    words = [corpus.forms.labels(np.sort(ids[corpus.forms.frequency[ids] > 0])) for ids in forms]
    sentences = reduce(partial(np.intersect1d, assume_unique=True), map(corpus.postings.holding, forms))
    snippets = corpus.store.rows("words.snippets_of", wanted={"id": sentences[:limit]})
    lines = (
        Line(snippet_id, " ".join(found.before.split()), found.word, " ".join(found.after.split()))
        for snippet_id, text in snippets
        for found in _excerpts(text, words[0], words[-1], corpus.lang, width)
    )
    return list(islice(lines, limit))


def marked(corpus: Corpus, terms: list[Array], limit: int) -> list[str]:
    """The earliest distinct sentences that have all the terms, each a run of word ids, with those in brackets."""
    runs = [[normalise(word, corpus.lang) for word in corpus.forms.labels(ids)] for ids in terms]
    held = (corpus.postings.distinct.holding(word) for word in np.concatenate(terms)[:, None])
    sentences = reduce(partial(np.intersect1d, assume_unique=True), held)[:_SEARCHED]
    lines: dict[str, None] = {}
    for first in range(0, len(sentences), _READ):
        for _, snippet in corpus.store.rows("words.snippets_of", wanted={"id": sentences[first : first + _READ]}):
            text = plain(snippet)
            lines |= dict.fromkeys(
                filter(None, (_marked(text, *found, runs) for found in _sentences(text, corpus.lang)))
            )
            if len(lines) >= limit:
                return list(lines)[:limit]
    return list(lines)


def _marked(text: str, sentence: list[Token], begin: int, end: int, runs: list[list[str]]) -> str | None:
    words, spans = [token.word for token in sentence], []
    for run in runs:
        at = next((at for at in range(len(words)) if words[at : at + len(run)] == run), None)
        if at is None:
            return None
        spans.append((sentence[at].start, sentence[at + len(run) - 1].stop))
    begin, end = _widened(sentence, begin, end, min(spans)[0], max(stop for _, stop in spans), EXAMPLE_WIDTH)
    line = ""
    for start, stop in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= begin:  # else it lies within the last
            line, begin = f"{line}{text[begin:start]}[{text[start:stop]}]", stop
    return " ".join((line + text[begin:end].removesuffix(ONE_SENTENCE)).split())


def typical_examples(corpus: Corpus, contexts: Mapping[str, Sequence[str]]) -> dict[str, Excerpt]:
    """For each word, a sentence that has some of the given contexts, if there is one."""
    pairs = [(word, context) for word, typical in contexts.items() for context in typical or [word]]
    wanted = {"word": [word for word, _ in pairs], "context": [context for _, context in pairs]}
    # There may be no such sentence where the index was tokenised by older text rules.
    return {
        word: found
        for word, text, place in (corpus.store.rows("words.examples", wanted=wanted) if pairs else ())
        for found in islice(_excerpts(text, [word], [word], corpus.lang, EXAMPLE_WIDTH, slice(place, place + 1)), 1)
    }


def _forms(corpus: Corpus, typed: str) -> Array:
    ((found,), (word,), _), targets = corpus.find_targets([typed]), corpus.targets
    if targets and found < 0:
        (found,) = targets.numbers([word])
    forms = np.flatnonzero(targets.classes == found) if targets else np.array([found])
    if found < 0 or not len(forms):
        raise corpus.lexicon.unknown(typed)
    return forms


def _excerpts(
    snippet: str, words: list[str], others: list[str], lang: str, width: int, among: slice = slice(None)
) -> Iterator[Excerpt]:
    """Each of the `words` in a sentence that also has one of the `others`, with `width` characters on each side."""
    # An index under older text rules may spell them otherwise.
    keywords, partners = ({normalise(word, lang) for word in each} for each in (words, others))
    for sentence, begin, end in _sentences(text := plain(snippet), lang)[among]:
        if partners.isdisjoint(token.word for token in sentence):
            continue
        for word, start, stop in sentence:
            if word in keywords:
                first, last = _widened(sentence, begin, end, start, stop, width)
                before, after = text[first:start], text[stop:last].removesuffix(ONE_SENTENCE)
                yield Excerpt(before, text[start:stop], after, first > sentence[0].start, last < sentence[-1].stop)


def _sentences(text: str, lang: str) -> list[tuple[list[Token], int, int]]:
    """Each one's tokens, and where it begins and ends. An opening quote or bracket belongs to the one that it opens."""
    sentences = locate(text, lang)
    cuts = [text.rfind(" ", a[-1].stop, b[0].start) + 1 or b[0].start for a, b in pairwise(sentences)]
    return list(zip(sentences, [0, *cuts], [*cuts, len(text)], strict=False))


def _widened(sentence: list[Token], begin: int, end: int, start: int, stop: int, width: int) -> tuple[int, int]:
    """Cuts fall between words: half an Arabic word would be drawn with the wrong letter shapes."""
    starts, stops = [begin, *(token.start for token in sentence)], [*(token.stop for token in sentence), end]
    return starts[bisect_left(starts, start - width)], stops[bisect(stops, stop + width) - 1]
