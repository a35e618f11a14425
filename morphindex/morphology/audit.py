"""`audit`: a stemmer's harmful and missed merges, as ranked rows with their evidence."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from morphindex.errors import OptionError, some
from morphindex.files.lists import Overrides, overrides_path
from morphindex.morphology.evidence import ENOUGH_EVIDENCE
from morphindex.morphology.repair import Repair, start_repair
from morphindex.morphology.splits import Suspect, harm
from morphindex.morphology.stemming import open_corpus
from morphindex.results import Classmate, Merge, MissedMerge, Table
from morphindex.settings import NO_STEMMER, SNOWBALL, Default, Settings, StemmerChoice, at_least
from morphindex.stemmers.base import rules_of
from morphindex.store.index_file import IndexFile
from morphindex.store.staleness import overrides_of

DIFFERENT, DOUBTFUL, UNPROVEN, ALIKE = "different", "doubtful", "too little evidence", "alike"
JOINED, OVERRULED = "joined", "overruled"

_CONTEXTS = 4


def audit(
    file: IndexFile, word: str | None, stemmer: StemmerChoice | None, limit: int | None, missed: bool, unproven: bool
) -> Table[Any]:
    if (word is not None) + missed + unproven > 1:
        raise OptionError("WORD, --missed and --unproven each ask for another list. Give one of them.")
    if stemmer == NO_STEMMER:
        raise OptionError("An audit needs a stemmer, but --stemmer is none. Name one, or leave it out.")
    at_least("--limit", limit, 1)
    with open_corpus(file, Settings(stemmer=stemmer or SNOWBALL)) as corpus:
        assert corpus.stemmer
        overrides = overrides_of(corpus.store)
        if word is not None:
            if (found := corpus.lexicon.find([word])).ids[0] < 0:
                raise corpus.lexicon.unknown(word)
            word = found.spellings[0]
        repair = start_repair(corpus.store, corpus.stemmer, overrides)
    table: Table[Any]
    if word is not None:
        table = _class_of(repair, word, limit)
    elif missed:
        table = _missed_merges(repair, limit or Default.audit_rows)
    else:
        table = _harmful_merges(repair, limit or Default.audit_rows, unproven)
    unseen = repair.sample.words[np.count_nonzero(repair.sample.frequency) :]
    return replace(table, notes=(*table.notes, _overrides_note(overrides_path(file.path), overrides, unseen)))


def _harmful_merges(repair: Repair, limit: int, unproven: bool) -> Table[Merge]:
    ordered = {frozenset(repair.splits.groups[pair].tolist()) for pair in repair.apart}
    judged = [(finding, _verdict(repair, finding, ordered)) for finding in repair.splits.findings]
    shown = [pair for pair in judged if (pair[1] == UNPROVEN) == unproven]
    shown.sort(key=lambda pair: -harm(pair[0].confidence, pair[0].tokens))
    rows = []
    for (a, b, confidence, _, tokens), verdict in shown[:limit]:
        found = _pair(repair, a, b, confidence, tokens, verdict)
        rows.append(
            Merge._make((*found, _rule(repair, a), _rule(repair, b), _contexts(repair, a), _contexts(repair, b)))
        )
    verdicts = [verdict for _, verdict in judged]
    note = (
        f"Suspect merges: {verdicts.count(DIFFERENT):,} different, which `--stemmer repaired` splits; "
        f"{verdicts.count(DOUBTFUL):,} doubtful; {verdicts.count(UNPROVEN):,} with too little evidence (--unproven)."
    )
    return Table.of(Merge, rows, [note])


def _missed_merges(repair: Repair, limit: int) -> Table[MissedMerge]:
    _, stems, frequency = repair.sample[:3]
    tokens = np.bincount(repair.splits.parts, frequency).tolist()
    links = sorted(repair.links, key=lambda link: -harm(link.confidence, tokens[link.word]))
    ordered = {frozenset(repair.classes[pair].tolist()) for pair in repair.apart}
    ends = [frozenset(repair.classes[[link.word, link.partner]].tolist()) for link in links]
    verdicts = [JOINED if len(end) == 1 else OVERRULED if end in ordered else DOUBTFUL for end in ends]
    rows = []
    for (b, a, change, confidence), verdict in zip(links[:limit], verdicts, strict=False):
        found = _pair(repair, a, b, confidence, tokens[b], verdict)
        rows.append(MissedMerge._make((*found, stems[b], str(change), _contexts(repair, a), _contexts(repair, b))))
    joined, doubtful = verdicts.count(JOINED), verdicts.count(DOUBTFUL)
    note = f"Missed merges: {joined:,} that `--stemmer repaired` joins; {doubtful:,} doubtful."
    return Table.of(MissedMerge, rows, [note])


def _class_of(repair: Repair, word: str, limit: int | None) -> Table[Classmate]:
    """The words that share a stem with this one, before the repair or after it. Its own part comes first."""
    words, stems, frequency = repair.sample[:3]
    asked, before, after = words.index(word), repair.witness.classes, repair.classes
    members = np.flatnonzero((before == before[asked]) | (after == after[asked]))
    members = members[np.lexsort((after[members], after[members] != after[asked], members != asked))][:limit]
    overlaps, weights, _ = repair.witness.about(np.full(len(members), asked), members)
    ordered = {word for words in (*repair.together, *repair.apart) if asked in words for word in words}

    def verdict(other: int, weight: float) -> str:
        if other in ordered:
            return OVERRULED
        if before[other] != before[asked]:
            return JOINED
        if weight < ENOUGH_EVIDENCE:
            return UNPROVEN
        if after[other] != after[asked]:
            return DIFFERENT
        return ALIKE if repair.splits.groups[other] == repair.splits.groups[asked] else DOUBTFUL

    rows = [
        Classmate(
            words[other],
            int(frequency[other]),
            stems[other],
            _rule(repair, other),
            repair.stems[other],
            None if other == asked else verdict(other, weight),
            overlap if other != asked and weight >= ENOUGH_EVIDENCE else None,
            _contexts(repair, other),
        )
        for other, overlap, weight in zip(members.tolist(), overlaps.tolist(), weights.tolist(), strict=True)
    ]
    return Table.of(Classmate, rows)


def _verdict(repair: Repair, finding: Suspect, ordered: set[frozenset[int]]) -> str:
    """`ordered` has the pairs of groups that the user's `apart` lines part."""
    if frozenset(finding[:2]) in ordered:
        return OVERRULED
    if repair.splits.parts[finding.first] != repair.splits.parts[finding.second]:
        return DIFFERENT
    return DOUBTFUL if finding.evidence >= ENOUGH_EVIDENCE else UNPROVEN


def _pair(repair: Repair, a: int, b: int, confidence: float, tokens: float, verdict: str) -> tuple[Any, ...]:
    """The columns that harmful and missed merges share."""
    words, stems, frequency = repair.sample[:3]
    return stems[a], words[a], words[b], harm(confidence, tokens), verdict, confidence, *frequency[[a, b]].tolist()


def _rule(repair: Repair, word: int) -> str | None:
    sample = repair.sample
    return rules_of([sample.words[word]], [sample.stems[word]], sample.lang)[0] or None


def _contexts(repair: Repair, word: int) -> tuple[str, ...]:
    witness = repair.witness
    return tuple(repair.sample.words[at] for at in witness.topics.typical(min(word, witness.examined), _CONTEXTS))


def _overrides_note(path: Path, overrides: Overrides, unseen: list[str]) -> str:
    if not overrides.words:
        return f"To overrule a decision, write `together WORD WORD` or `apart WORD WORD` in {path}."
    return f"Followed your overrides in {path}." + (f" Words that the corpus lacks: {some(unseen)}." if unseen else "")
