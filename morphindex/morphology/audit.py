"""`audit`: a stemmer's harmful and missed merges, and the learned compounds, as ranked rows with their evidence."""

from collections import Counter
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from morphindex.errors import OptionError, some
from morphindex.files.overrides import Overrides, overrides_path
from morphindex.morphology.affixes import inflections
from morphindex.morphology.evidence import ENOUGH_EVIDENCE, Witness
from morphindex.morphology.families import Kinship
from morphindex.morphology.learned import Morphology
from morphindex.morphology.repair import SUSPECT, Repair, Suspect
from morphindex.morphology.stemming import learned_settings, open_morphology
from morphindex.results import Classmate, Compound, Merge, MissedMerge, Table
from morphindex.runtime.arrays import Array, numbered
from morphindex.settings import NO_STEMMER, SNOWBALL, Default, Settings, StemmerChoice, at_least
from morphindex.stemmers.base import rules_of
from morphindex.store.index_file import IndexFile
from morphindex.store.lexicon import known_ids

DIFFERENT, DOUBTFUL, UNPROVEN, ALIKE = "different", "doubtful", "too little evidence", "alike"
JOINED, OVERRULED = "joined", "overruled"

_CONTEXTS = 4
# A lemma with this share of capitals may be a name, an abbreviation or from a foreign title. It is not, if this share
# of its tokens is inflected and, where it nearly always has a capital, it ends this many compounds.
_CAPITALS, _INFLECTED, _NOUN_COMPOUNDS = 0.15, 0.1, 5
# What is left of the score of a merge with such a word.
_UNUSUAL = 0.1


def audit(
    file: IndexFile,
    word: str | None,
    stemmer: StemmerChoice | None,
    limit: int | None,
    missed: bool,
    unproven: bool,
    compounds: bool,
) -> Table[Any]:
    if (word is not None) + missed + unproven + compounds > 1:
        raise OptionError("WORD, --missed, --unproven and --compounds each ask for another list. Give one of them.")
    settings = _checked(stemmer, limit)
    if compounds:
        with open_morphology(file, learned_settings(stemmer)) as (_, morphology):
            return _compounds(morphology, limit or Default.audit_rows)
    with open_morphology(file, settings) as (corpus, morphology):
        assert corpus.stemmer
        overrides = morphology.overrides
        if word is not None:
            if (found := corpus.lexicon.find([word])).ids[0] < 0:
                raise corpus.lexicon.unknown(word)
            word = found.spellings[0]
        repair, ordered = Repair(morphology, corpus.stemmer, word), sorted(overrides.words)
        unseen = list(compress(ordered, known_ids(corpus.store, ordered) < 0)) if ordered else []
    table: Table[Any]
    if word is not None:
        table = _class_of(repair, word, overrides, limit)
    elif missed:
        table = _missed_merges(repair, limit or Default.audit_rows)
    else:
        table = _harmful_merges(repair, limit or Default.audit_rows, unproven)
    notes = *morphology.notes, *repair.scope.notes("The audit")
    return replace(table, notes=(*table.notes, *notes, _overrides_note(overrides_path(file.path), overrides, unseen)))


def audits(file: IndexFile, stemmer: StemmerChoice | None, limit: int) -> tuple[list[Table[Any]], tuple[str, ...]]:
    """The harmful merges, the missed ones and the compounds, from one reading of the corpus; and notes on samples."""
    with open_morphology(file, _checked(stemmer, limit)) as (corpus, morphology):
        assert corpus.stemmer
        repair, compounds = Repair(morphology, corpus.stemmer), _compounds(morphology, limit)
    missed = _missed_merges(repair, limit)  # first, since its profiles are then freed, and those of the lemmas are not
    notes = *morphology.notes, *repair.scope.notes("The audit")
    return [_harmful_merges(repair, limit, False), missed, compounds], notes


def _checked(stemmer: StemmerChoice | None, limit: int | None) -> Settings:
    if stemmer == NO_STEMMER:
        raise OptionError("An audit needs a stemmer, but --stemmer is none. Name one, or leave it out.")
    at_least("--limit", limit, 1)
    return Settings(stemmer=stemmer or SNOWBALL)


def _compounds(morphology: Morphology, limit: int) -> Table[Compound]:
    stored = morphology.store.rows("morphology.compounds", id=morphology.id, most=limit)
    rows = [
        Compound(word, tuple(parts), tokens, form, via.lstrip("; ")) for word, parts, tokens, form, via, _ in stored
    ]
    total = stored[0][-1] if stored else 0
    return Table.of(Compound, rows, [f"Compounds: {total:,}, which the learned terms split.", *morphology.notes], total)


def _harm(confidence: Array, tokens: Array) -> Array:
    """Tokens count by their order of magnitude, or the doubts about a few common words would outweigh all else."""
    return confidence**4 * np.log10(1 + tokens)


def _ordinary(repair: Repair) -> Array:
    """Marks the lemmas that are no names, abbreviations or foreign words."""
    lemmatised = repair.lemmatised
    heads = Counter(parts.rpartition("\t")[2] for parts in repair.facts["parts"].tolist())
    is_noun = np.array([heads[lemma] >= _NOUN_COMPOUNDS for lemma in lemmatised.words], bool)
    commonest = np.zeros(len(is_noun))
    np.maximum.at(commonest, lemmatised.owners, lemmatised.forms.frequency)
    inflects, capitals = commonest <= (1 - _INFLECTED) * lemmatised.frequency, lemmatised.capitals
    return (repair.facts["listed"] > 0) & ((capitals < _CAPITALS) | inflects & (is_noun | (capitals < 0.5)))


def _harmful_merges(repair: Repair, limit: int, unproven: bool) -> Table[Merge]:
    lemmatised, suspects, ordinary = repair.lemmatised, repair.parting.suspects, _ordinary(repair)
    witness, tokens = lemmatised.kinship.witness, np.bincount(repair.units, lemmatised.frequency)
    verdicts = [OVERRULED if frozenset(own[:2]) in repair.apart else _verdict(repair, own) for own in suspects]
    pairs = np.array([own[:2] for own in suspects], int).reshape(-1, 2)
    scores = _harm(np.array([own.confidence for own in suspects]), tokens[pairs].min(axis=1))
    scores *= np.where(ordinary[pairs].all(axis=1), 1, _UNUSUAL)
    shown = [at for at in np.lexsort((pairs[:, 1], -scores)).tolist() if (verdicts[at] == UNPROVEN) == unproven]
    rows = []
    for at in shown[:limit]:
        pair, forms = pairs[at].tolist(), repair.shown[pairs[at]].tolist()
        words = [lemmatised.forms.words[form] for form in forms]
        figures = scores[at].item(), verdicts[at], suspects[at].confidence, *lemmatised.frequency[pair].tolist()
        evidence = *(_rule(repair, form) for form in forms), *(_contexts(witness, lemma) for lemma in pair)
        rows.append(Merge._make((repair.homes[pair[0]], *words, *figures, *evidence)))
    note = (
        f"Suspect merges: {verdicts.count(DIFFERENT):,} different, which `--stemmer repaired` splits; "
        f"{verdicts.count(DOUBTFUL):,} doubtful; {verdicts.count(UNPROVEN):,} with too little evidence (--unproven)."
    )
    return Table.of(Merge, rows, [note], len(shown))


def _missed_merges(repair: Repair, limit: int) -> Table[MissedMerge]:
    """One row for each further stem of a lemma. A pattern's later rows give way to the first ones of others."""
    (words, _, frequency, _, _, lang), owners = repair.lemmatised.forms, repair.lemmatised.owners
    stems, numbers = repair.base_stems, numbered(repair.base_stems, {})
    missed = np.flatnonzero(numbers != numbers[repair.shown[owners]])
    keys = owners[missed].astype(np.int64) << 32 | numbers[missed]
    _, heads, groups = np.unique(keys, return_index=True, return_inverse=True)
    first, second = repair.shown[owners[missed[heads]]], missed[heads]
    kinship = Kinship(Witness(repair.lemmatised.forms._replace(stems=[repair.lemmatised.words[at] for at in owners])))
    confidence = 1 - kinship.unrelated(first, second)[0]
    scores = _harm(confidence, np.bincount(groups, frequency[missed]))
    changes = inflections([words[at] for at in second], [words[at] for at in first], lang)
    patterns = numbered(changes, {})
    sizes, totals = np.bincount(patterns), np.bincount(patterns, scores)[patterns]
    order = np.lexsort((second, -scores, patterns, -totals.round(9)))
    places = np.arange(len(order)) - np.maximum.accumulate(
        np.arange(len(order)) * (np.diff(patterns[order], prepend=-1) != 0)
    )
    rows = []
    for at in order[np.sort(np.argsort(-np.sqrt(totals[order]) / (places + 1), kind="stable")[:limit])].tolist():
        a, b = pair = [int(first[at]), int(second[at])]
        figures = scores[at].item(), JOINED, confidence[at].item(), *frequency[pair].tolist()
        evidence = stems[b], changes[at], *(_contexts(kinship.witness, word) for word in pair), int(sizes[patterns[at]])
        rows.append(MissedMerge._make((stems[a], words[a], words[b], *figures, *evidence)))
    note = f"Missed merges: {len(order):,} in {len(sizes):,} patterns, which `--stemmer repaired` joins."
    return Table.of(MissedMerge, rows, [note], len(order))


def _class_of(repair: Repair, word: str, overrides: Overrides, limit: int | None) -> Table[Classmate]:
    """The words that share a stem with this one, before the repair or after it. Its own part comes first."""
    (words, _, frequency, *_), kinship = repair.lemmatised.forms, repair.lemmatised.kinship
    asked, before, owners = words.index(word), numbered(repair.base_stems, {}), repair.lemmatised.owners
    after = repair.parting.parts[owners]
    members = np.flatnonzero((before == before[asked]) | (after == after[asked]))
    members = members[np.lexsort((after[members], after[members] != after[asked], members != asked))][:limit]
    lemmas = np.full(len(members), owners[asked]), owners[members]
    unrelated, (overlaps, weights, _) = kinship.unrelated(*lemmas)
    ordered = {other for own in (*overrides.together, *overrides.apart) if word in own for other in own}

    def verdict(other: int, weight: float, doubt: float) -> str:
        if words[other] in ordered:
            return OVERRULED
        if before[other] != before[asked]:
            return JOINED
        if repair.units[owners[other]] == repair.units[owners[asked]]:
            return ALIKE
        if weight < ENOUGH_EVIDENCE:
            return UNPROVEN
        return DIFFERENT if after[other] != after[asked] else DOUBTFUL if doubt >= SUSPECT else ALIKE

    rows = [
        Classmate(
            words[other],
            int(frequency[other]),
            repair.base_stems[other],
            _rule(repair, other),
            repair.stems[other],
            None if other == asked else verdict(other, weight, doubt),
            overlap if other != asked and weight >= ENOUGH_EVIDENCE else None,
            _contexts(kinship.witness, int(owners[other])),
        )
        for other, overlap, weight, doubt in zip(
            *map(list, (members, overlaps.tolist(), weights, unrelated)), strict=True
        )
    ]
    return Table.of(Classmate, rows)


def _verdict(repair: Repair, suspect: Suspect) -> str:
    if repair.parting.parts[suspect.first] != repair.parting.parts[suspect.second]:
        return DIFFERENT
    return DOUBTFUL if suspect.evidence >= ENOUGH_EVIDENCE else UNPROVEN


def _rule(repair: Repair, form: int) -> str | None:
    forms = repair.lemmatised.forms
    return rules_of([forms.words[form]], [repair.base_stems[form]], forms.lang)[0] or None


def _contexts(witness: Witness, word: int) -> tuple[str, ...]:
    return tuple(witness.sample.words[at] for at in witness.topics.typical(min(word, witness.examined), _CONTEXTS))


def _overrides_note(path: Path, overrides: Overrides, unseen: list[str]) -> str:
    if not overrides.words:
        return f"To overrule a decision, write `together WORD WORD` or `apart WORD WORD` in {path}."
    return f"Followed your overrides in {path}." + (f" Words that the corpus lacks: {some(unseen)}." if unseen else "")
