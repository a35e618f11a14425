"""Whole processes of the corpus tools on 40 million tokens, beside the bare imports and quanteda."""

import json
import random
import sys
from pathlib import Path

from harness import BARE, ENGLISH, HERE, markdown, medians, morphindex, plain_text, run, work

from morphindex import Index

RSCRIPT = Path(sys.prefix, "quanteda", "bin", "Rscript")
HALF = "year>=2010"


def records():
    """The English corpora, with a made-up year for each run of twenty paragraphs."""
    path, rng = work("dated.jsonl"), random.Random(0)
    if not path.exists():
        lines = [line for corpus in ENGLISH for line in plain_text(corpus).read_text().splitlines()]
        years = [rng.randint(1990, 2029) for _ in lines[::20]]
        rows = ({"id": at, "year": years[at // 20], "text": line} for at, line in enumerate(lines))
        path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))
    return path


def indexed(name, source, *options):
    path = work(f"{name}.duckdb")
    if not path.exists():
        run(morphindex("ingest", source, "--lang", "en", "--db", path, *options))
    return path


def quanteda(task, argument=""):
    return [str(RSCRIPT), str(HERE / "quanteda_runs.R"), task, str(work("dated.rds")), str(argument)]


def row(label, db, arguments, task=None):
    peer = [quanteda(task, arguments[1])] if task else []
    bare, own, *other = medians(BARE, morphindex(*arguments, "--db", db), *peer, rounds=3 if task else 5)
    theirs = [other[0].seconds, f"{other[0].seconds / own.seconds:.1f}×", round(other[0].megabytes)] if task else []
    cells = [label, own.seconds, f"{own.seconds / bare.seconds:.1f}×", round(own.megabytes), *(theirs or [None] * 3)]
    print(cells, file=sys.stderr)
    return cells


def rows():
    db = indexed("dated", records())
    if not work("dated.rds").exists():
        run(quanteda("prepare", records()))
    query = "SELECT word, sentences FROM words WHERE sentences < ? ORDER BY sentences DESC, word LIMIT 1"
    for most in 10_000, 100:
        ((word, sentences),) = Index(db).sql(query, [most])
        for task, options in ("concordance", []), ("collocates", []), ("trend", ["--by", "year"]):
            yield row(f"`{task} {word}` ({sentences:,} sentences)", db, [task, word, *options], task)
    yield row('`concordance "new york"`', db, ["concordance", "new york"], "concordance")
    yield row("`keywords` for half", db, ["keywords", "--where", HALF], "keywords")
    ((word, _),) = Index(db).sql(query, [10_000])
    for line in [
        f"concordance {word} --sort right --show year",
        f"concordance {word} --where {HALF}",
        f"concordance {word} --exact",
        f"collocates {word} --where {HALF}",
        "collocates the",
        "words",
        "words --size 3",
        "stats",
        f"similar car automobile --where {HALF}",
        f"neighbours car --where {HALF}",
        f"stats --where {HALF}",
    ]:
        yield row(f"`{line}`", db, line.split())
    (long := work("long.txt")).write_text(plain_text("en-1").read_text()[:15_000_000])
    yield row(
        "`concordance tea` in one snippet of 15 MB", indexed("long", long, "--unit", "file"), ["concordance", "tea"]
    )


if __name__ == "__main__":
    print(markdown(["", "Seconds", "÷ imports", "MiB", "quanteda, seconds", "÷ ours", "MiB"], list(rows())))
