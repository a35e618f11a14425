"""A typed query, and the places where the corpus has it."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from morphindex.files.lists import checked_words
from morphindex.runtime.arrays import TYPICAL_SENTENCE, Array, Sentences, Texts, blocks, distinct, marks, owners_of
from morphindex.store.corpus import Corpus
from morphindex.store.lexicon import known_ids
from morphindex.store.passages import Located, Passages, read_passages, read_sentences
from morphindex.store.phrases import run_starts
from morphindex.store.postings import piece_tokens
from morphindex.text.cutting import spans_of
from morphindex.usage.patterns import checked_pattern, from_wildcards, has_wildcard, matching_classes

# While a query is cut into words, these count as letters.
_AS_LETTERS = bytes.maketrans(b"*?|", b"xxx")
_HYPHEN = re.compile("[\u2010\u2011]")
_BLOCK_TOKENS = 12_000_000
# The sentences whose text is in memory at once, if there is this much room for each.
_READ_SENTENCES, _PASSAGE_BYTES = 100_000, 8000


class CorpusQuery(NamedTuple):
    label: str  # as the index would spell it
    typed: list[str]  # its words
    gaps: list[str]  # what stands between them
    terms: list[Array]  # for each, marks the word ids that it stands for

    @classmethod
    def of(cls, corpus: Corpus, text: str) -> CorpusQuery:
        """A word or a phrase. A word may have wildcards, and `|` between alternatives. An unknown one is an error."""
        data = checked_pattern(*checked_words([text])).strip().encode()
        found = spans_of(Texts.of([data.translate(_AS_LETTERS)]), corpus.lang)
        starts, stops = found.start.tolist(), found.stop.tolist()
        if not starts or (len(starts) > 1 and _is_stored(corpus, data.decode())):
            starts, stops = [0], [len(data)]
        typed = [data[start:stop].decode() for start, stop in zip(starts, stops, strict=True)]
        gaps = [data[stop:start].decode() for stop, start in zip(stops, starts[1:], strict=False)]
        terms = {word: _term(corpus, word) for word in dict.fromkeys(typed)}
        return cls(corpus.store.header.spelling(data.decode()), typed, gaps, [terms[word] for word in typed])


class CorpusHits(NamedTuple):
    """Runs of tokens, in the corpus's order. They may overlap."""

    sentences: Located  # at least those that have one
    starts: Array  # among their tokens
    length: int

    @property
    def owners(self) -> Array:
        """For each, its row among the sentences."""
        return owners_of(self.starts, self.sentences.text.bounds)

    @property
    def snippets(self) -> Array:
        _, snippets, text = self.sentences
        return snippets.astype(np.int32).repeat(
            np.diff(self.starts.searchsorted(text.bounds.astype(self.starts.dtype)))
        )

    def take(self, chosen: Array | slice) -> CorpusHits:
        return self._replace(starts=self.starts[chosen])

    def within(self, sentences: Located) -> CorpusHits:
        """The same among other sentences, which include theirs."""
        owners = self.owners
        firsts = sentences.text.bounds[sentences.ids.searchsorted(self.sentences.ids[owners])]
        return CorpusHits(sentences, firsts + self.starts - self.sentences.text.bounds[owners], self.length)

    @property
    def sentence_ids(self) -> Array:
        return distinct(self.sentences.ids[self.owners])

    def alone(self) -> CorpusHits:
        """The same, with only their own sentences."""
        (ids, snippets, text), rows = self.sentences, distinct(self.owners)
        return self.within(Located(ids[rows], snippets[rows], text.take(rows)))

    def followed_by(self, later: CorpusHits) -> CorpusHits:
        first, second = self.sentences, later.sentences
        text, shift = Sentences.join([first.text, second.text]), np.int64(len(first.text.tokens))
        sentences = Located(np.append(first.ids, second.ids), np.append(first.snippets, second.snippets), text)
        return CorpusHits(sentences, np.append(self.starts, later.starts + shift), self.length)


class HitBlocks:
    """The runs of words that some terms mark, in at least one block. They are kept while they are few enough.

    Only the sentences of the rarest term are read. `narrowed` picks among the hits of each block.
    """

    def __init__(
        self, corpus: Corpus, terms: list[Array], narrowed: Callable[[CorpusHits], CorpusHits] | None = None
    ) -> None:
        self._corpus, self._terms, self._narrowed = corpus, terms, narrowed
        self._rarest = int(np.argmin([corpus.postings.stored_frequency.sum(where=term) for term in terms]))
        self._kept: list[CorpusHits] | None = None

    def __iter__(self) -> Iterator[CorpusHits]:
        if self._kept is not None:
            yield from self._kept
            return
        postings, kept, room = self._corpus.postings, list[CorpusHits](), piece_tokens(self._corpus.store)
        each = max(postings.stored_frequency.sum() / postings.size, TYPICAL_SENTENCE)
        runs = postings.runs_to_search(np.flatnonzero(self._terms[self._rarest]))
        for ids in _regrouped(runs, int(min(room / 2, _BLOCK_TOKENS) / each) + 1):
            yield (hits := self._among(ids))
            room -= len(hits.sentences.text.tokens)
            kept = [*kept, hits] if room >= 0 else []
        self._kept = kept or None

    def first(self, sentences: int) -> CorpusHits:
        """Those in the first so many sentences that have the rarest term."""
        return self._among(self._corpus.postings.holding(np.flatnonzero(self._terms[self._rarest]), sentences))

    def _among(self, ids: Array) -> CorpusHits:
        hits = hits_in(read_sentences(self._corpus.store, ids), self._terms, self._rarest)
        return self._narrowed(hits) if self._narrowed else hits


def find_hits(corpus: Corpus, query: CorpusQuery, exact: bool = False) -> HitBlocks:
    return HitBlocks(corpus, query.terms, partial(as_typed, corpus, query) if exact else None)


def hits_in(sentences: Located, terms: list[Array], rarest: int = 0) -> CorpusHits:
    return CorpusHits(sentences, _starts(sentences.text, terms, rarest), len(terms))


def _regrouped(runs: Iterator[Array], size: int) -> Iterator[Array]:
    """In blocks of this size, and then the rest, which may be nothing."""
    rest = np.empty(0, np.int64)
    for run in runs:
        rest = np.append(rest, run)
        while len(rest) > size:
            yield rest[:size]
            rest = rest[size:]
    yield rest


def _starts(text: Sentences, terms: list[Array], rarest: int) -> Array:
    kind = np.int32 if len(text.tokens) < 2**30 else np.int64
    found, done, tests = [np.empty(0, kind)], 0, [term.take for term in terms]
    for part in text.parts(1 << 20):
        starts = np.flatnonzero(terms[rarest].take(part.tokens)) - rarest
        starts = run_starts(part, starts, tests) if len(terms) > 1 else starts
        found.append((done + starts).astype(kind))
        done += len(part.tokens)
    return np.concatenate(found)


def _is_stored(corpus: Corpus, text: str) -> bool:
    """As one word, which older text rules may have made of it."""
    header = corpus.store.header
    return not header.has_current_text_rules and known_ids(corpus.store, [header.spelling(text)])[0] >= 0


def _term(corpus: Corpus, typed: str) -> Array:
    targets, alternatives = corpus.targets or corpus.identity, list(filter(None, typed.split("|"))) or [typed]
    if typed == "*":
        return np.ones(len(targets.classes), bool)
    spelling = corpus.store.header.spelling
    patterns = [from_wildcards(spelling(word)) for word in alternatives if has_wildcard(word)]
    classes = [_class_of(corpus, word) for word in alternatives if not has_wildcard(word)]
    if not patterns and max(classes) < 0:
        raise corpus.lexicon.unknown(alternatives[0])
    chosen = marks([own for own in classes if own >= 0], targets.size)
    if patterns:
        chosen[matching_classes(corpus, "|".join(patterns))] = True
    return chosen.take(targets.classes)


def _class_of(corpus: Corpus, typed: str) -> int:
    """It is -1 for an unknown word. Under a stemmer, the word may be a stem."""
    targets, word = corpus.targets, corpus.store.header.spelling(typed)
    # This spares a subcorpus the count of all its words.
    (own,) = ids = known_ids(corpus.store, [word])
    if own >= 0 and (not corpus.subcorpus or len(corpus.postings.holding(ids))):
        return int(targets.classes[own] if targets else own)
    (found,) = corpus.find_targets([typed]).ids
    if targets and found < 0:
        (found,) = targets.numbers([word])
        return int(found) if corpus.counts.frequency[found] else -1
    return int(found)


def written_blocks(corpus: Corpus, hits: CorpusHits) -> Iterator[tuple[CorpusHits, Passages]]:
    """Hits that are in the corpus's order, with their text, a block at a time."""
    ids, owners = hits.sentence_ids, hits.sentences.ids[hits.owners]
    for block in blocks(np.ones(len(ids)), min(_READ_SENTENCES, corpus.store.room // _PASSAGE_BYTES + 1)):
        passages = read_passages(corpus.store, chosen := ids[block])
        yield hits.take(slice(*owners.searchsorted([chosen[0], chosen[-1] + 1]))).within(passages.sentences), passages


def as_typed(corpus: Corpus, query: CorpusQuery, hits: CorpusHits) -> CorpusHits:
    """Those with the query's letter case, and its signs between the words. Each distinct spelling is judged once."""
    verdicts, kept = dict[bytes, bool](), []
    for own, (_, texts, start, stop, _) in written_blocks(corpus, hits):
        places = own.owners, own.starts, start[own.starts], stop[own.starts + hits.length - 1]
        for row, at, first, last in zip(*(each.tolist() for each in places), strict=True):
            if (written := texts[row][first:last]) not in verdicts:
                cuts = np.stack([start[at : at + hits.length], stop[at : at + hits.length]], axis=1).ravel().tolist()
                pieces = [texts[row][a:b].decode() for a, b in pairwise(cuts)]
                verdicts[written] = _agrees(query, pieces[::2], pieces[1::2], bool(corpus.targets))
            kept.append(verdicts[written])
    return hits.take(np.array(kept, bool))


def _agrees(query: CorpusQuery, words: list[str], gaps: list[str], stemmed: bool) -> bool:
    return list(map(_signs, gaps)) == list(map(_signs, query.gaps)) and all(
        any(_same_case(word, option, stemmed) for option in typed.split("|") if option)
        for word, typed in zip(words, query.typed, strict=True)
    )


def _signs(gap: str) -> str:
    return re.sub(r"\s+", " ", _HYPHEN.sub("-", gap))


def _same_case(written: str, typed: str, stemmed: bool) -> bool:
    """The forms of a stem differ, so there only the first letter counts."""
    if stemmed:
        return has_wildcard(typed[0]) or written[:1].isupper() == typed[0].isupper()
    return fnmatchcase(_letters(written), _letters(typed))


def _letters(word: str) -> str:
    """With their case, but without the marks and signs that one word may be written with or without."""
    return "".join(sign for sign in unicodedata.normalize("NFKD", word) if sign.isalpha() or has_wildcard(sign))
