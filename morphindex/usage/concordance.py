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
lazy from morphindex.text.tokeniser import locate

EXAMPLE_WIDTH = 80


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
    lines = lines_with(corpus, [_forms(corpus, word) for word in typed], limit + 1, width)
    notes = corpus.spelling_notes(typed) + corpus.lexicon.older_rules
    if len(lines) > limit:
        notes.append(f"These are the first {limit} lines. --limit shows more.")
    elif not lines and other is not None:
        notes.append("No sentence has both words.")
    return Table.of(Line, lines[:limit], notes)


def lines_with(corpus: Corpus, forms: list[Array], limit: int, width: int) -> list[Line]:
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
    sentences = locate(text := plain(snippet), lang)
    # An opening quote or bracket belongs to the sentence that it opens.
    cuts = [text.rfind(" ", a[-1].stop, b[0].start) + 1 or b[0].start for a, b in pairwise(sentences)]
    for sentence, (begin, end) in list(zip(sentences, pairwise([0, *cuts, len(text)]), strict=False))[among]:
        if partners.isdisjoint(token.word for token in sentence):
            continue
        # Cuts fall between words: half an Arabic word would be drawn with the wrong letter shapes.
        starts, stops = [begin, *(t.start for t in sentence)], [*(t.stop for t in sentence), end]
        for word, start, stop in sentence:
            if word in keywords:
                first, last = starts[bisect_left(starts, start - width)], stops[bisect(stops, stop + width) - 1]
                after = text[stop:last].removesuffix(ONE_SENTENCE)
                yield Excerpt(text[first:start], text[start:stop], after, first > starts[1], last < stops[-2])
