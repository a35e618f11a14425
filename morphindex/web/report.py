"""`report`: one self-contained HTML page about an index."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from importlib.resources import files
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

from morphindex.errors import OptionError
from morphindex.evaluation.ratings import stored_evaluations
from morphindex.morphology.audit import audit
from morphindex.morphology.stemming import open_corpus
from morphindex.results import Evaluation, Merge, RankedRule, Reported
from morphindex.settings import SNOWBALL, Default, FilePath, Settings, StemmerChoice
from morphindex.stemmers.registry import input_files
from morphindex.store.index_file import IndexFile
from morphindex.store.queries import stats
from morphindex.store.sources import guarded_destination
from morphindex.store.staleness import Run
from morphindex.text.languages import scripts
from morphindex.usage.examples import Excerpt, typical_examples
from morphindex.web.widgets import (
    CHARTED_RULES,
    Content,
    Heading,
    directed,
    isolated,
    number,
    ranking_chart,
    sweep_chart,
    table,
    tag,
)

MAX_REPORTED = 5_000

_LISTED_RULES = 2_000
_UNSAID = {"select_by": Default.select_by, "theta": Default.theta}
_RIGHT_TO_LEFT = {"ARABIC", "HEBREW", "THAANA"}


class Contents(NamedTuple):
    name: str
    lang: str
    sizes: Mapping[str, int]
    stemmer: str
    ranking: Sequence[RankedRule]
    merges: Sequence[Merge]
    examples: Mapping[str, Excerpt]
    evaluations: Sequence[tuple[Run, Evaluation]]


def report(file: IndexFile, out: FilePath, stemmer: StemmerChoice | None, limit: int) -> Reported:
    if limit > MAX_REPORTED:
        raise OptionError(f"--limit is {limit:,}, but a page takes at most {MAX_REPORTED:,}. Use `audit` for more.")
    page = guarded_destination(file, out, input_files(stemmer))
    merges = audit(file, None, stemmer, limit, missed=False, unproven=False)
    contexts = {m.word1: m.contexts1 for m in merges} | {m.word2: m.contexts2 for m in merges}
    with open_corpus(file, Settings(stemmer=stemmer or SNOWBALL)) as corpus:
        ranking, name = corpus.ranking, corpus.stemmer_name or ""
        examples, evaluations = typical_examples(corpus, contexts), stored_evaluations(corpus.store)
    known = stats(file)._asdict()
    sizes = {size: known[size] for size in ("sources", "snippets", "sentences", "tokens", "words")}
    page.write_text(
        _render(Contents(file.title, corpus.lang, sizes, name, ranking, merges.rows, examples, evaluations))
    )
    size = page.path.stat().st_size
    return Reported(str(page.path), len(ranking), len(merges), len(evaluations), size, corpus.notes)


def _render(found: Contents) -> str:
    style, script = (files("morphindex.web").joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    # The browser then loads and runs nothing but these two, whatever the corpus holds.
    policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{found.name} · morphindex"),
        tag("style", style),
    )
    about = f"Language {found.lang} · stemmer ", tag("bdi", found.stemmer), f" · morphindex {version('morphindex')}"
    sizes = (tag("div", tag("dt", name.capitalize()), tag("dd", f"{size:,}")) for name, size in found.sizes.items())
    sweeps = [(run, row) for run, row in found.evaluations if run.kind == "sweep"]
    single = [(run, row) for run, row in found.evaluations if run.kind != "sweep"]
    body = tag(
        "body",
        tag("header", tag("h1", tag("bdi", found.name)), tag("p", *about), tag("dl", *sizes)),
        tag("section", tag("h2", "Rules"), *_rules(found.ranking), id="rules"),
        tag("section", tag("h2", "Harmful merges"), *_merges(found), id="merges"),
        tag("section", tag("h2", "Evaluations"), *_evaluations(single), id="evaluations"),
        tag("section", tag("h2", "Sweeps"), *_sweeps(sweeps), id="sweeps"),
        tag("script", script),
    )
    return f"<!DOCTYPE html>\n{tostring(tag('html', head, body, lang='en'), 'unicode', method='html')}\n"


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _rules(ranking: Sequence[RankedRule]) -> Iterator[Element]:
    judged = [rule for rule in ranking if rule.distortion is not None]
    if not judged:
        yield tag("p", "No rule has enough evidence for a distortion. Ingest more text.")
        return
    yield tag(
        "p",
        f"The distortion of the {min(len(judged), CHARTED_RULES)} rules that change most text, least harmful first. "
        "At 0, the words that a rule merges have the same neighbours; at 1, none in common.",
    )
    yield ranking_chart(judged)
    listed = sorted(sorted(judged, key=lambda rule: -rule.frequency)[:_LISTED_RULES])
    columns = [
        Heading("Rank", True),
        Heading("Rule"),
        *(Heading(name, True) for name in ("Distortion", "Words", "Tokens")),
    ]
    rows = (
        tag(
            "tr",
            number(rule.rank),
            tag("td", tag("bdi", directed(rule.rule))),
            *map(number, (rule.distortion, rule.words, rule.frequency)),
            tag("td", *_changes(rule.examples)),
        )
        for rule in listed
    )
    title = f"List the {len(listed):,} rules with most evidence, of {len(ranking):,}"
    yield tag("details", tag("summary", title), table("rules", [*columns, Heading("Examples")], rows))


def _changes(examples: str) -> list[Content]:
    """Both words of `word→stem` are isolated, so that the arrow points at the stem in any script."""
    return [part for change in examples.split(", ") for part in (", ", *isolated(change.split("→", 1), " → "))][1:]


def _merges(found: Contents) -> Iterator[Element]:
    if not found.merges:
        yield tag("p", "The audit found no harmful merge with enough evidence.")
        return
    direction = "rtl" if _RIGHT_TO_LEFT & set(scripts(found.lang)) else "ltr"

    def side(word: str, frequency: int, rule: str | None, contexts: Sequence[str]) -> Element:
        facts = (
            f" {frequency:,} tokens",
            *((" · rule ", tag("bdi", directed(rule))) if rule else ()),
            " · " if contexts else None,
        )
        cell = tag("td", tag("b", tag("bdi", word)), tag("small", *facts, *isolated(contexts)), class_="word")
        cell.set("data-value", word)
        if example := found.examples.get(word):
            before = "… " * example.starts_late + example.before.lstrip()
            marked = before, tag("mark", example.word), example.after.rstrip() + "\u00a0…" * example.ends_early
            cell.append(tag("blockquote", *marked, lang=found.lang, dir=direction))
        return cell

    yield tag(
        "p",
        "Words that share a stem but are used differently, worst first, each with its typical contexts. ",
        "The repaired stemmer splits those marked different.",
    )
    rows = (
        tag(
            "tr",
            number(rank),
            tag("td", tag("bdi", merge.stem)),
            side(merge.word1, merge.frequency1, merge.rule1, merge.contexts1),
            side(merge.word2, merge.frequency2, merge.rule2, merge.contexts2),
            number(merge.score),
            tag("td", merge.verdict),
        )
        for rank, merge in enumerate(found.merges, 1)
    )
    columns = [Heading("Rank", True), *map(Heading, ("Stem", "Word", "Merged with")), Heading("Score", True)]
    yield table("merges", [*columns, Heading("Verdict")], rows)


def _evaluations(evaluations: Sequence[tuple[Run, Evaluation]]) -> Iterator[Element]:
    if not evaluations:
        yield tag("p", "None is stored. ", tag("code", "morphindex evaluate GOLD"), " adds one.")
        return
    yield tag("p", "Correlation with human ratings, over the pairs that the corpus covers.")
    rows = (
        tag(
            "tr",
            tag("td", tag("bdi", row.dataset), *_stale(run)),
            tag("td", row.measure),
            tag("td", tag("bdi", _stemming(row))),
            tag("td", tag("small", _settings(run))),
            *map(number, (row.pairs, row.covered, row.pearson, row.spearman)),
            class_="stale" if run.stale else None,
        )
        for run, row in evaluations
    )
    numbers = (Heading(name, True) for name in ("Pairs", "Covered", "Pearson", "Spearman"))
    yield table("evaluations", [*map(Heading, ("Ratings", "Measure", "Stemmer", "Settings")), *numbers], rows)


def _sweeps(evaluations: Sequence[tuple[Run, Evaluation]]) -> Iterator[Element]:
    if not evaluations:
        yield tag("p", "None is stored. ", tag("code", "morphindex sweep GOLD"), " adds one.")
        return
    kinds = [tag("b", kind, class_=kind) for kind in ("both", "targets", "contexts")]
    legend = "Correlation against the share of rules applied, to ", kinds[0], ", ", kinds[1], " or ", kinds[2]
    yield tag("p", *legend, ". Solid lines are Spearman, dashed ones Pearson.")
    sweeps: defaultdict[tuple[object, ...], list[tuple[Run, Evaluation]]] = defaultdict(list)
    for run, row in evaluations:
        sweeps[row.dataset, row.stemmer, _settings(run), run.stale].append((run, row))
    for rows in sweeps.values():
        run, first = rows[0]
        about = tag("small", " ", tag("bdi", first.stemmer), f" · {_settings(run)}")
        yield tag("h3", tag("bdi", first.dataset), about, *_stale(run))
        charts = list(_sweep_charts(rows)) or [tag("p", "The corpus covers too few of these pairs.")]
        yield tag("div", *charts, class_="figures stale" if run.stale else "figures")


def _sweep_charts(rows: Sequence[tuple[Run, Evaluation]]) -> Iterator[Element]:
    measures: defaultdict[str, defaultdict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for _, row in rows:
        for kind, value in ("pearson", row.pearson), ("spearman", row.spearman):
            if value is not None:
                measures[row.measure][f"{row.apply_to or 'both'} {kind}"].append((row.rules or 0, value))
    for measure, lines in measures.items():
        chart = sweep_chart({name: sorted(points) for name, points in lines.items()}, f"Sweep of {measure}")
        yield tag("figure", tag("figcaption", measure), chart)


def _stale(run: Run) -> list[Content]:
    return [" ", tag("span", "out of date", class_="badge")] if run.stale else []


def _stemming(row: Evaluation) -> str:
    if not row.stemmer:
        return "–"
    share = [] if row.rules in (None, 100) else [f"{row.rules:g}% of rules"]
    return ", ".join([row.stemmer, *share, *([] if row.apply_to in (None, "both") else [f"{row.apply_to} only"])])


def _settings(run: Run) -> str:
    """The main ones, and any of the rest that is not the default."""
    shown = [(name, value) for name, value in run.settings.items() if value != _UNSAID.get(name)]
    return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in shown if name not in Evaluation._fields)
