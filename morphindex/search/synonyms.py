"""Synonyms, in two steps: a list of mutual nearest neighbours to review, then the pairs that the reviewer kept."""

import re
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from morphindex.errors import InputError, OptionError
from morphindex.files.reading import name_of
from morphindex.files.tables import Shape, read_table
from morphindex.files.writing import Destination
from morphindex.morphology.stemming import open_corpus
from morphindex.results import Exported
from morphindex.runtime.arrays import marks
from morphindex.search import lucene
from morphindex.search.schemas import Analysers, opensearch_body, solr_filter
from morphindex.settings import RARE, Default, FilePath, Settings, WordList, at_least
from morphindex.similarity.scoring import Scorer
from morphindex.store.corpus import Corpus
from morphindex.store.index_file import IndexFile
from morphindex.text.normalisation import is_plain, normalise
lazy from morphindex.similarity.bulk import similarity_neighbourhoods

# Each word is set against all the others.
_MOST_WORDS = 100_000
_COLUMNS = ("word1", "word2", "keep")
_REVIEW = Shape("two words, then yes or no", "pairs", ("word ?1", "word ?2", "keep"), optional=1)
# The ways in which a pair holds. With `>`, a query for the first word finds the second.
_VERDICTS = {
    **dict.fromkeys(("yes", "y", "true", "1"), "<>"),
    **dict.fromkeys(("no", "n", "false", "0"), ""),
    **dict.fromkeys((">", "->", "=>", "→"), ">"),
    **dict.fromkeys(("<", "<-", "<=", "←"), "<"),
    **dict.fromkeys(("?", ""), None),
}


class Candidate(NamedTuple):
    word1: str
    word2: str
    score: float
    frequency1: int
    frequency2: int


def list_synonyms(
    file: IndexFile, out: Destination, limit: int | None, min_count: int | None, vocabulary: WordList | None
) -> Exported:
    at_least("--limit", limit, 1)
    settings = Settings.of(min_count=RARE if min_count is None else min_count, vocabulary=vocabulary)
    _check_replaceable(out.path)
    with open_corpus(file, settings) as corpus:
        floor, notes = settings.min_count, []
        if min_count is None and vocabulary is None:
            floor = corpus.floor_within(corpus.forms.frequency, _MOST_WORDS)[0]
            notes = [f"Used --min-count {floor}, to compare at most {_MOST_WORDS:,} words."] * (floor > RARE)
        pairs = _mutual_neighbours(corpus, floor)
    if not pairs:
        raise OptionError("No two words are each other's nearest neighbours. Lower --min-count, or ingest more.")
    return _write_candidates(out, pairs[: limit or Default.synonym_pairs], notes)


def _mutual_neighbours(corpus: Corpus, floor: int) -> list[Candidate]:
    """Words that are each other's nearest by `similarity`, likeliest synonyms first.

    The forms that it pools take part as one, and no pair shares a stem.
    """
    scorer, forms, candidates = Scorer(corpus), corpus.forms, corpus.candidates(min_count=floor)
    similarity = scorer.similarity_in_bulk()
    ids = np.flatnonzero(candidates).astype(np.int32)
    words = {at: word for at, word in zip(ids.tolist(), forms.labels(ids), strict=True) if is_plain(word)}
    if not words:
        return []
    usages = (own.usage for own in similarity.pooling.profiles(similarity.profiles.classes[list(words)]))
    firsts = (next((at for at in own.members.tolist() if at in words), -1) for own in usages)
    ids = np.array(sorted(set(firsts) - {-1}), np.int32)
    found = similarity_neighbourhoods(similarity, ids, marks(ids, len(candidates)), 1)
    nearest = {word: int(row.ids[0]) for rows in found for word, row in rows.items() if len(row.ids)}
    mutual = [(a, b) for a, b in nearest.items() if words[a] < words[b] and nearest.get(b) == a]
    if not mutual:
        return []
    first, second = np.array(mutual, np.int32).T
    # By `similarity` itself, the most frequent words would lead. Words that often share a sentence are rarely synonyms.
    sides = np.empty(len(mutual))
    for places, *profiles in similarity.tiles(first, second):
        parts = similarity.parts(*profiles)
        sides[places] = np.sqrt(parts.left * parts.right)
    scores = np.round(sides * (1 - scorer.network.dice(first, second)) ** 2, 10).tolist()
    pairs = (
        Candidate(words[a], words[b], score, int(forms.frequency[a]), int(forms.frequency[b]))
        for (a, b), score in zip(mutual, scores, strict=True)
    )
    return sorted(pairs, key=lambda pair: (-pair.score, pair.word1))


def _check_replaceable(out: Path) -> None:
    """A new list may take the place of one without verdicts, but not of someone's work or an engine's file."""
    if not out.is_file() or not out.stat().st_size:
        return
    with suppress(InputError):
        if out.read_bytes().startswith("\t".join(_COLUMNS).encode()) and set(_read_review(out, "en").values()) <= {
            None
        }:
            return
    raise InputError(out, "exists and may hold your review. Name another --out, or export it with --reviewed.")


def _write_candidates(out: Destination, candidates: Sequence[Candidate], notes: list[str]) -> Exported:
    rows = [(c.word1, c.word2, "?", f"{c.score:.4f}", c.frequency1, c.frequency2) for c in candidates]
    header = (*_COLUMNS, *Candidate._fields[2:])
    out.write_text("".join("\t".join(map(str, row)) + "\n" for row in (header, *rows)))
    note = (
        "These are neighbours, not yet synonyms: opposites are neighbours too. Set `keep` to yes, no, > or <, "
        f"then export to your engine with --synonyms {shlex.quote(str(out.path))}"
    )
    return Exported(str(out.path), len(rows), 0, "", (note, *notes))


def write_synonyms(out: Destination, reviewed: FilePath, lang: str, encoding: str | None) -> Exported:
    """For an analyser of the user's own."""
    pairs, notes = read_synonyms(reviewed, lang, encoding)
    lines = synonym_lines(pairs, lambda entry: lucene.spelling(entry, lang))
    out.write_text("".join(line + "\n" for line in lines))
    step = lucene.synonym_filter(lang, file := lucene.installed_name(out.path))
    advice = (
        f"Copy it to config/analysis/{file} on every node. Put {step.name} into your search analyzer, "
        f"before stop words and stemming. For Solr, in the same place of the query analyzer:\n{solr_filter(step)}"
    )
    analysers = Analysers(f"morphindex_{lang}_search", {"": [*lucene.normalisers(lang), step]})
    return Exported(str(out.path), len(lines), 0, opensearch_body(analysers, []), (advice, *notes))


def read_synonyms(reviewed: FilePath, lang: str, encoding: str | None) -> tuple[set[tuple[str, str]], list[str]]:
    """Pairs of what is asked for and what it also finds, and notes."""
    verdicts = _read_review(reviewed, lang, encoding)
    if not (pairs := {pair for pair, verdict in verdicts.items() if verdict}):
        raise InputError(name_of(reviewed), "no pair is marked to keep. Write yes in the third column, `keep`.")
    undecided = {frozenset(pair) for pair, verdict in verdicts.items() if verdict is None}
    return pairs, [f"Pairs left out for having no verdict: {len(undecided):,}."] * bool(undecided)


def synonym_lines(pairs: set[tuple[str, str]], spelled: Callable[[str], str]) -> list[str]:
    """Solr's format, which OpenSearch reads too. A line holds one pair, since synonymy is not transitive."""
    lines = set()
    for asked, found in pairs:
        a, b = _escaped(spelled(asked)), _escaped(spelled(found))
        lines.add(", ".join(sorted((a, b))) if (found, asked) in pairs else f"{a} => {a}, {b}")
    return sorted(lines)


def _read_review(path: FilePath, lang: str, encoding: str | None = None) -> dict[tuple[str, str], bool | None]:
    """The verdict on each pair, in each of its two ways. A header may put the three columns anywhere."""
    sheet = read_table(path, _REVIEW, encoding=encoding)
    ways: dict[tuple[str, str], str | None] = {}
    for (number, _), (*words, mark) in zip(sheet.rows, sheet.cells(), strict=True):
        if not all(any(map(str.isalnum, word)) for word in words):
            raise InputError(name_of(path), "expected two words, then yes or no.", number)
        if mark.lower() not in _VERDICTS:
            problem = f"`keep` is {mark[:30]!r}. Write yes or no, > or < for one way, or ? to decide later."
            raise InputError(name_of(path), problem, number)
        (a, b), verdict = (normalise(word, lang) for word in words), _VERDICTS[mark.lower()]
        earlier = ways.get((a, b))
        if None not in (earlier, verdict) and bool(earlier) != bool(verdict):
            raise InputError(name_of(path), f"{' and '.join(words)} are marked both yes and no. Keep one.", number)
        ways[a, b] = united = earlier if verdict is None else (earlier or "") + verdict
        ways[b, a] = united and united.translate(str.maketrans("<>", "><"))
    return {pair: None if own is None else ">" in own for pair, own in ways.items()}


def _escaped(entry: str) -> str:
    """For Lucene's SolrSynonymParser."""
    return re.sub(r"[\\,=#]", r"\\\g<0>", " ".join(entry.split()))
