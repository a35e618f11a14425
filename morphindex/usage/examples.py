"""Sentences that show words in use, cut from the text as it was written."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce

import numpy as np

from morphindex.results import Excerpt
from morphindex.runtime.arrays import Array, distinct
from morphindex.store.corpus import Corpus
from morphindex.store.passages import Passages, read_passages, read_sentences
from morphindex.usage.margins import after, before

_WIDTH = 80
# The sentences with all the words of a phrase that are searched for it, and how many are read at once.
_SEARCHED, _READ = 5000, 50


def marked(corpus: Corpus, terms: list[Array], limit: int) -> list[str]:
    """The earliest distinct sentences that have all the terms, each a run of word ids, with those in brackets."""
    held = (corpus.postings.distinct.marked(word) for word in np.concatenate(terms)[:, None])
    ids = np.flatnonzero(reduce(np.logical_and, held))[:_SEARCHED]
    runs, found = [own.tolist() for own in terms], dict[int, list[tuple[int, int]]]()
    for sentence, words in _words_of(corpus, ids):
        firsts = [next((at for at in range(len(words)) if words[at : at + len(run)] == run), -1) for run in runs]
        if min(firsts) >= 0:
            found[sentence] = [(at, at + len(run) - 1) for at, run in zip(firsts, runs, strict=True)]
        if len(found) == limit:
            break
    passages = read_passages(corpus.store, np.array(list(found), np.int64))
    return list(dict.fromkeys(_marked(passages, row, places) for row, places in enumerate(found.values())))


def _words_of(corpus: Corpus, ids: Array) -> Iterator[tuple[int, list[int]]]:
    for first in range(0, len(ids), _READ):
        own, _, (tokens, bounds) = read_sentences(corpus.store, ids[first : first + _READ])
        yield from zip(own.tolist(), (words.tolist() for words in np.split(tokens, bounds[1:-1])), strict=True)


def _marked(passages: Passages, row: int, places: list[tuple[int, int]]) -> str:
    first, text = passages.sentences.text.bounds[row], passages.texts[row]
    spans = sorted((passages.start[first + a], -passages.stop[first + b]) for a, b in places)
    line, done = "", spans[0][0]
    for start, stop in ((start, -stop) for start, stop in spans):
        if start >= done:  # else it lies within the last
            line, done = f"{line}{text[done:start].decode()}[{text[start:stop].decode()}]", stop
    around = _excerpt(passages, row, spans[0][0], done)
    return " ".join(f"{around.before}{line}{around.after}".split())


def typical_examples(corpus: Corpus, contexts: Mapping[str, Sequence[str]]) -> dict[str, Excerpt]:
    """For each word, a sentence that has some of the given contexts, if there is one."""
    pairs = [(word, context) for word, typical in contexts.items() for context in typical or [word]]
    wanted = {"word": [word for word, _ in pairs], "context": [context for _, context in pairs]}
    chosen = corpus.store.rows("words.examples", wanted=wanted) if pairs else []
    passages = read_passages(corpus.store, distinct(np.array([sentence for _, sentence, _ in chosen], np.int64)))
    examples = {}
    for word, sentence, place in chosen:
        at = passages.sentences.text.bounds[row := int(passages.sentences.ids.searchsorted(sentence))] + place
        examples[word] = _excerpt(passages, row, passages.start[at], passages.stop[at])
    return examples


def _excerpt(passages: Passages, row: int, start: int, stop: int) -> Excerpt:
    """An opening quote or bracket belongs to the sentence that it opens."""
    text, (first, last) = passages.texts[row], passages.sentences.text.bounds[row : row + 2] - [0, 1]
    opening, closing, end = passages.start[first], passages.stop[last], passages.ends[row]
    signs = before(text, int(opening), _WIDTH).rpartition(" ")[2]
    begin = opening - (0 if any(map(str.isalnum, signs)) else len(signs.encode()))
    if end < len(text):
        end = text.rfind(b" ", closing, end) + 1 or end
    sentence = text[begin:end].decode(errors="ignore").encode()
    left, right = before(sentence, start - begin, _WIDTH), after(sentence, stop - begin, _WIDTH)
    dropped = (" ".join(part.decode().split()) for part in (text[opening:start], text[stop:closing]))
    starts_late, ends_early = (
        len(whole) > len(kept.strip()) for whole, kept in zip(dropped, (left, right), strict=True)
    )
    return Excerpt(left, text[start:stop].decode(), right, starts_late, ends_early)
