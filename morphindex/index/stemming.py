"""The verbs that show what a stemmer does to the corpus."""

from typing import NamedTuple

from morphindex.distortion import SCALES, RankedRule
from morphindex.index.session import SessionVerbs
from morphindex.index.settings import NETWORK, Settings, WordList, one_of
from morphindex.results import Table
from morphindex.stemmers.registry import StemmerChoice
from morphindex.stemmers.snowball import SNOWBALL
from morphindex.store.runs import save_distortion, start_run


class Stem(NamedTuple):
    word: str
    stem: str
    rule: str | None  # None where the word stays as it is
    frequency: int


class StemmingVerbs(SessionVerbs):
    def stems(self, stemmer: StemmerChoice | None = None, rules: float | None = None) -> Table[Stem]:
        """Every word with its stem, in code-point order. `rules` applies only that share of the stemmer's rules."""
        with self._session(Settings.of({"stemmer": stemmer or SNOWBALL, "rules": rules})) as session:
            stemming, frequency = session.stemming, session.forms.frequency.tolist()
            classes, labels = stemming.conflation(session.applied_rules(rules))
            rows = (
                Stem(word, labels[stem], rule if labels[stem] != word else None, count)
                for word, stem, rule, count in zip(
                    stemming.words, classes.tolist(), stemming.rules, frequency, strict=True
                )
                if count
            )
            return Table.of(Stem, sorted(rows), session.notes)

    def distortion(
        self,
        stemmer: StemmerChoice | None = None,
        *,
        n: int = 100,
        min_count: int = 5,
        vocabulary: WordList | None = None,
        scale: str = "bounded",
    ) -> Table[RankedRule]:
        """Rank a stemmer's rules, least harmful first, and store the ranking for `rules=` and SQL."""
        one_of("--scale", scale, SCALES)
        settings = Settings.of(
            {"stemmer": stemmer or SNOWBALL, "n": n, "min_count": min_count, "vocabulary": vocabulary}
        )
        with self._session(settings, write=True) as session:
            ranking = session.rank(settings, scale)
            used = {key: session.recorded[key] for key in NETWORK} | {"scale": scale}
            store, name = session.store, session.stemmer_name
            with store.transaction():
                run = start_run(store, "distortion", "", name, used, session.made_from("distortion", name))
                save_distortion(store, run, ranking)
        return Table.of(RankedRule, ranking)
