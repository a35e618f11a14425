"""Synonyms, in two steps: a list of mutual nearest neighbours to review, then the pairs that the reviewer kept."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from morphindex.errors import InputError
from morphindex.export import lucene
from morphindex.export.written import Exported, installed_name
from morphindex.readers.columns import Shape
from morphindex.readers.files import FilePath, name_of
from morphindex.readers.tables import read_table
from morphindex.text.normalisation import normalise
from morphindex.writing import Destination

_COLUMNS = ("word1", "word2", "keep")
_REVIEW = Shape("two words, then yes or no", "pairs", ("word ?1", "word ?2", "keep"), optional=1)
_VERDICTS = {
    **dict.fromkeys(("yes", "y", "true", "1"), True),
    **dict.fromkeys(("no", "n", "false", "0"), False),
    **dict.fromkeys(("?", ""), None),
}


class Candidate(NamedTuple):
    word1: str
    word2: str
    score: float
    frequency1: int
    frequency2: int


def check_replaceable(out: Path) -> None:
    """A new list may take the place of one without verdicts, but not of someone's work or an engine's file."""
    if not out.is_file() or not out.stat().st_size:
        return
    with suppress(InputError):
        if out.read_bytes().startswith("\t".join(_COLUMNS).encode()) and set(_read_review(out, "en").values()) <= {
            None
        }:
            return
    raise InputError(out, "exists and may hold your review. Name another --out, or export it with --reviewed.")


def write_candidates(out: Destination, candidates: Sequence[Candidate]) -> Exported:
    rows = [(c.word1, c.word2, "?", f"{c.score:.4f}", c.frequency1, c.frequency2) for c in candidates]
    header = (*_COLUMNS, *Candidate._fields[2:])
    out.write_text("".join("\t".join(map(str, row)) + "\n" for row in (header, *rows)))
    command = f"morphindex export --to synonyms --reviewed {shlex.quote(str(out.path))} --out synonyms.txt"
    note = "These are neighbours, not yet synonyms: opposites are neighbours too. Set `keep` to yes or no, then run:"
    return Exported(str(out.path), len(rows), 0, "", (f"{note}\n{command}",))


def write_synonyms(out: Destination, reviewed: FilePath, lang: str, encoding: str | None) -> Exported:
    """Solr's format, which OpenSearch reads too. A line holds one pair, since synonymy is not transitive."""
    verdicts = _read_review(reviewed, lang, encoding)
    kept = sorted(pair for pair, verdict in verdicts.items() if verdict)
    if not kept:
        raise InputError(name_of(reviewed), "no pair is marked to keep. Write yes in the third column, `keep`.")
    out.write_text("".join(", ".join(_escaped(lucene.spelling(word, lang)) for word in pair) + "\n" for pair in kept))
    file = installed_name(out.path)
    chain = lucene.synonym_chain(lang, file)
    notes = [
        f"Copy it to config/analysis/{file} on every node. Put {chain[-1].name} into your search analyzer, "
        "before stop words and stemming. For Solr, in the same place of the query analyzer:\n"
        + lucene.solr_filter(chain[-1])
    ]
    if undecided := list(verdicts.values()).count(None):
        notes.append(f"Pairs left out for having no verdict: {undecided:,}.")
    configuration = lucene.opensearch_settings(f"morphindex_{lang}_search", chain)
    return Exported(str(out.path), len(kept), 0, configuration, tuple(notes))


def _read_review(path: FilePath, lang: str, encoding: str | None = None) -> dict[tuple[str, ...], bool | None]:
    """Each pair's verdict. A header may put the three columns anywhere."""
    sheet = read_table(path, _REVIEW, encoding=encoding)
    verdicts: dict[tuple[str, ...], bool | None] = {}
    for (number, _), (*words, mark) in zip(sheet.rows, sheet.cells(), strict=True):
        if not all(any(map(str.isalnum, word)) for word in words):
            raise InputError(name_of(path), "expected two words, then yes or no.", number)
        if mark.lower() not in _VERDICTS:
            raise InputError(name_of(path), f"`keep` is {mark[:30]!r}. Write yes or no, or ? to decide later.", number)
        pair, verdict = tuple(sorted(normalise(word, lang) for word in words)), _VERDICTS[mark.lower()]
        if {verdicts.get(pair), verdict} == {True, False}:
            raise InputError(name_of(path), f"{' and '.join(words)} are marked both yes and no. Keep one.", number)
        if verdicts.get(pair) is None:
            verdicts[pair] = verdict
    return verdicts


def _escaped(entry: str) -> str:
    """For Lucene's SolrSynonymParser."""
    return re.sub(r"[\\,=#]", r"\\\g<0>", " ".join(entry.split()))
