"""`report`: one self-contained HTML page about an index."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

from morphindex.errors import OptionError
from morphindex.evaluation.ratings import stored_evaluations
from morphindex.morphology.audit import audits
from morphindex.morphology.stemming import open_corpus
from morphindex.results import Evaluation, Reported
from morphindex.settings import SNOWBALL, Default, FilePath, Settings, StemmerChoice
from morphindex.stemmers.registry import input_files
from morphindex.store.index_file import IndexFile
from morphindex.store.queries import stats
from morphindex.store.sources import guarded_destination
from morphindex.store.staleness import Run
from morphindex.usage.examples import typical_examples
from morphindex.web.charts import Chart, line_chart
from morphindex.web.proposals import KINDS, contexts_of, proposals
from morphindex.web.rendering import render

MAX_REPORTED = 5_000

_UNSAID = {"select_by": Default.select_by, "theta": Default.theta}


class Sweep(NamedTuple):
    run: Run
    row: Evaluation  # its first
    settings: str
    charts: dict[str, Chart]  # by measure


def report(file: IndexFile, out: FilePath, stemmer: StemmerChoice | None, limit: int) -> Reported:
    if limit > MAX_REPORTED:
        raise OptionError(f"--limit is {limit:,}, but a page takes at most {MAX_REPORTED:,}. Use `audit` for more.")
    page = guarded_destination(file, out, input_files(stemmer))
    lists, notes = audits(file, stemmer, limit)
    tables = dict(zip(KINDS, lists, strict=True))
    found = {kind: proposals(kind, table.to_dicts()) for kind, table in tables.items()}
    with open_corpus(file, Settings(stemmer=stemmer or SNOWBALL)) as corpus:
        ranking, name, evaluations = corpus.ranking, corpus.stemmer_name, stored_evaluations(corpus.store)
        examples = typical_examples(corpus, contexts_of(own for kind in reversed(KINDS) for own in found[kind]))
    style, script = (
        files("morphindex.web").joinpath("static", own).read_text("utf-8") for own in ("page.css", "listing.js")
    )
    text = render(
        "report",
        corpus.lang,
        name=file.title,
        stemmer=name,
        stats=stats(file),
        audits=tables,
        found=found,
        examples=examples,
        ranking=ranking,
        evaluations=[(run, row, _settings(run)) for run, row in evaluations if run.kind != "sweep"],
        sweeps=list(_sweeps([(run, row) for run, row in evaluations if run.kind == "sweep"])),
        style=style,
        script=script,
        # The browser then loads and runs nothing but these two, whatever the corpus holds.
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}",
    )
    page.write_text(text)
    size = page.path.stat().st_size
    notes = tuple(dict.fromkeys(notes + corpus.notes))
    return Reported(str(page.path), len(ranking), len(found["splits"]), len(evaluations), size, notes)


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _sweeps(evaluations: Sequence[tuple[Run, Evaluation]]) -> Iterator[Sweep]:
    sweeps: defaultdict[tuple[object, ...], list[tuple[Run, Evaluation]]] = defaultdict(list)
    for run, row in evaluations:
        sweeps[row.dataset, row.stemmer, _settings(run), run.stale].append((run, row))
    for rows in sweeps.values():
        measures = defaultdict[str, dict[str, list[tuple[float, float, float, float, str]]]](dict)
        for _, row in sorted(rows, key=lambda pair: pair[1].rules or 0):
            for kind, value in ("pearson", row.pearson), ("spearman", row.spearman):
                if value is not None:
                    line, share = f"{row.apply_to or 'both'} {kind}", row.rules or 0
                    point = share, value, value, value, f"{line}, {share:g}%: {value:.3f}"
                    measures[row.measure].setdefault(line, []).append(point)
        yield Sweep(*rows[0], _settings(rows[0][0]), {name: line_chart(own, "%") for name, own in measures.items()})


def _settings(run: Run) -> str:
    """The main ones, and any of the rest that is not the default."""
    shown = [(name, value) for name, value in run.settings.items() if value != _UNSAID.get(name)]
    return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in shown if name not in Evaluation._fields)
