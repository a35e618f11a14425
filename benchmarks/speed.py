"""morphindex beside its peers, as whole processes in one run. Usage: speed.py [SECTION...]"""

import random
import shutil
import sys
from functools import cache

import numpy as np
from gensim_runs import token_file, training
from harness import ENGLISH, data, index_of, language, markdown, median, morphindex, plain_text, run, script, work
from scipy.sparse import csr_array, save_npz

from morphindex import Index

SCRATCH = work("scratch.duckdb")
BARE = [sys.executable, "-c", "import duckdb, numpy, typer"]


def fresh():
    SCRATCH.unlink(missing_ok=True)


def copy_of(*corpora):
    return lambda: shutil.copy(index_of(*corpora), SCRATCH)


def on_scratch(*arguments):
    return morphindex(*arguments, "--db", SCRATCH)


@cache
def ingest_time(corpus):
    return median(on_scratch("ingest", plain_text(corpus), "--lang", language(corpus)), before=fresh)


def faster(work_done, ours, peer, theirs):
    return [work_done, *figures(ours), f"{peer}: {theirs.seconds:.2f}", f"{theirs.seconds / ours.seconds:.1f}× as fast"]


def longer(work_done, ours, base, theirs):
    return [work_done, *figures(ours), f"{base}: {theirs.seconds:.2f}", f"{ours.seconds / theirs.seconds:.1f}× as long"]


def figures(timing):
    return timing.seconds, round(timing.megabytes)


def ingest():
    for corpus in "en-1", "de", "ar":
        theirs = median(script("peers.py", "count", plain_text(corpus)))
        yield faster(f"`ingest` {corpus}", ingest_time(corpus), "scikit-learn", theirs)


def update():
    files, new, first = list(map(plain_text, ENGLISH)), work("new.txt"), work("first.txt")
    recount = run(script("peers.py", "count", *files))
    fresh()
    yield faster("`ingest` en-1 to en-4", run(on_scratch("ingest", *files, "--lang", "en")), "scikit-learn", recount)
    lines = random.Random(0).sample(files[0].read_text().splitlines(), 1001)
    new.write_text("".join(f"Anew, {line}\n" for line in lines[1:]))
    first.write_text(lines[0])
    large = median(on_scratch("ingest", new), 5, copy_of(*ENGLISH))
    small = median(on_scratch("ingest", new), 5, lambda: (fresh(), run(on_scratch("ingest", first, "--lang", "en"))))
    yield faster("1,000 new snippets into 40M tokens", large, "scikit-learn's recount", recount)
    yield longer("The same", large, "into a nearly empty index", small)


def query():
    def timed(*arguments):
        return median(morphindex(*arguments, "--db", index_of(*ENGLISH)), 9)

    def beside_imports(*arguments):
        return longer(f"`{' '.join(arguments)}`, 40M", timed(*arguments), "bare imports", median(BARE, 9))

    index = Index(index_of(*ENGLISH))
    hardest = [
        word for (word,) in index.sql("SELECT word FROM words WHERE sentences < 10000 ORDER BY -sentences LIMIT 2")
    ]
    for pair in ("car", "automobile"), hardest, ("the", "of"):
        yield beside_imports("similar", *pair)
    for measure in "dice", "similarity":
        yield beside_imports("neighbours", "car", "--measure", measure)
    rng, pairs, two = random.Random(0), work("pairs.tsv"), ("--measure", "dice,context")
    words = [word for (word,) in index.sql("SELECT word FROM words WHERE frequency >= 5 ORDER BY 1")]
    pairs.write_text("".join("\t".join(rng.sample(words, 2)) + "\n" for _ in range(10_000)))
    many, one = timed("similar", "--pairs", pairs, *two), timed("similar", "car", "automobile", *two)
    yield longer("10,000 pairs, Dice and context, 40M", many, "one pair", one)


def neighbourhoods():
    index = Index(index_of("en-1"))
    for measure, view, column in ("dice", "tokens", "sentence_id"), ("context", "contexts", "context"):
        cells = index.sql(
            f"SELECT DISTINCT dense_rank() OVER (ORDER BY word) - 1, dense_rank() OVER (ORDER BY {column}) - 1 "
            f"FROM {view} SEMI JOIN (FROM words WHERE frequency >= 5) USING (word)"
        )
        places = tuple(np.array(cells.rows, np.int32).T)
        save_npz(work("rows.npz"), csr_array((np.ones(len(cells), np.float32), places)), compressed=False)
        ours = median(on_scratch("materialize", "neighbourhoods", "--measure", measure), before=copy_of("en-1"))
        theirs = run(script("peers.py", measure, work("rows.npz")))
        yield faster(f"`materialize neighbourhoods` by {measure}, en-1", ours, "scipy", theirs)


def stemming():
    for corpus, gold in ("en-1", "en/EN-RG-65.txt"), ("de", "de/wortpaare65.gold.pos.txt"):
        for command in ["distortion"], ["sweep", data("wordsim", gold)], ["audit"]:
            ours = median(on_scratch(*command), before=copy_of(corpus))
            yield longer(f"`{command[0]}` {corpus}", ours, "its ingest", ingest_time(corpus))


def vectors():
    ours, stored = median(on_scratch("materialize", "vectors"), before=copy_of("en-1")), ingest_time("en-1")
    both = ours._replace(seconds=ours.seconds + stored.seconds, megabytes=max(ours.megabytes, stored.megabytes))
    theirs = run(training(token_file("en-1"), "skip-gram"))
    yield faster("`ingest` and `materialize vectors`, en-1", both, "gensim's skip-gram", theirs)


if __name__ == "__main__":
    sections = {section.__name__: section for section in (ingest, update, query, neighbourhoods, stemming, vectors)}
    rows = []
    for name in sys.argv[1:] or sections:
        for row in sections[name]():
            rows.append(row)
            print(*row, file=sys.stderr)
    print(markdown(["Work", "Seconds", "Peak MB", "Beside, in seconds", "Ratio"], rows))
