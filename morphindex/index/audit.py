"""Auditing a stemmer."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np

from morphindex.audit.rows import Classmate, Merge, MissedMerge
from morphindex.errors import OptionError
from morphindex.export.written import some
from morphindex.index.scorer import Scorer
from morphindex.index.session import Session, SessionVerbs
from morphindex.index.settings import NO_STEMMER, Settings, at_least
from morphindex.readers.overrides import Overrides, overrides_path
from morphindex.results import Table
from morphindex.stemmers.registry import StemmerChoice
from morphindex.stemmers.snowball import SNOWBALL
from morphindex.store.staleness import overrides_of

DEFAULT_LIMIT = 50


class AuditVerbs(SessionVerbs):
    @overload
    def audit(
        self, *, stemmer: StemmerChoice | None = None, limit: int | None = None, unproven: bool = False
    ) -> Table[Merge]: ...
    @overload
    def audit(
        self, *, missed: Literal[True], stemmer: StemmerChoice | None = None, limit: int | None = None
    ) -> Table[MissedMerge]: ...
    @overload
    def audit(
        self, word: str, *, stemmer: StemmerChoice | None = None, limit: int | None = None
    ) -> Table[Classmate]: ...
    @overload
    def audit(
        self, word: str | None, *, stemmer: StemmerChoice | None, limit: int | None, missed: bool, unproven: bool
    ) -> Table[Any]: ...
    def audit(
        self,
        word: str | None = None,
        *,
        stemmer: StemmerChoice | None = None,
        limit: int | None = None,
        missed: bool = False,
        unproven: bool = False,
    ) -> Table[Any]:
        """The stemmer's most harmful merges, worst first; by default Snowball's worst 50.

        `missed` lists the forms that it wrongly keeps apart, and `unproven` the suspects with too little evidence.
        With a `word`, the rows are that word's class, and the stem that the repair gives each member.
        """
        if (word is not None) + missed + unproven > 1:
            raise OptionError("WORD, --missed and --unproven each ask for another list. Give one of them.")
        if stemmer == NO_STEMMER:
            raise OptionError("An audit needs a stemmer, but --stemmer is none. Name one, or leave it out.")
        if limit is not None:
            at_least("--limit", limit, 1)
        from morphindex.index.repair import start_repair

        with self._session(Settings(stemmer=stemmer or SNOWBALL)) as session:
            assert session.stemmer
            overrides = overrides_of(session.store)
            word = None if word is None else _stored_spelling(session, word)
            repair = start_repair(session.store, session.stemmer, overrides)
        from morphindex.audit import tables

        table: Table[Any]
        if word is not None:
            table = tables.class_of(repair, word, limit)
        elif missed:
            table = tables.missed_merges(repair, limit or DEFAULT_LIMIT)
        else:
            table = tables.harmful_merges(repair, limit or DEFAULT_LIMIT, unproven)
        unseen = repair.corpus.words[np.count_nonzero(repair.corpus.frequency) :]
        return replace(table, notes=(*table.notes, _overrides_note(overrides_path(self.path), overrides, unseen)))


def _overrides_note(path: Path, overrides: Overrides, unseen: list[str]) -> str:
    if not overrides.words:
        return f"To overrule a decision, write `together WORD WORD` or `apart WORD WORD` in {path}."
    return f"Followed your overrides in {path}." + (f" Words that the corpus lacks: {some(unseen)}." if unseen else "")


def _stored_spelling(session: Session, typed: str) -> str:
    scorer = Scorer(session)
    (found,) = scorer.exact([typed]).ids.tolist()
    if found < 0:
        raise scorer.unknown(typed)
    return session.forms.labels(np.array([found]))[0]
