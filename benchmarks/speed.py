"""morphindex beside its peers, as whole processes in one run. Usage: speed.py [SECTION...]"""

import os
import random
import shutil
import sys

import numpy as np
from gensim_runs import token_file, training
from harness import (
    BARE,
    ENGLISH,
    Prepared,
    data,
    index_of,
    language,
    markdown,
    medians,
    morphindex,
    new_index,
    plain_text,
    run,
    script,
    work,
)
from scipy.sparse import csr_array, save_npz

from morphindex import Index

SCRATCH = work("scratch.duckdb")


def on_copy(index, *arguments):
    def copy():
        shutil.copy(index, SCRATCH)
        os.sync()  # or the command's commit would wait for the copy to reach the disk

    return Prepared(morphindex(*arguments, "--db", SCRATCH), copy)


def ingesting(*corpora):
    return new_index(SCRATCH, language(corpora[0]), *map(plain_text, corpora))


def counting(*corpora):
    return script("peers.py", "count", *map(plain_text, corpora))


def faster(work_done, ours, peer, theirs):
    return [work_done, *figures(ours), f"{peer}: {theirs.seconds:.2f}", f"{theirs.seconds / ours.seconds:.1f}× as fast"]


def longer(work_done, ours, base, theirs):
    return [work_done, *figures(ours), f"{base}: {theirs.seconds:.2f}", f"{ours.seconds / theirs.seconds:.1f}× as long"]


def figures(timing):
    return timing.seconds, round(timing.megabytes)


def beside_text(name, *corpora):
    ours, text = SCRATCH.stat().st_size / 1e6, sum(plain_text(corpus).stat().st_size for corpus in corpora) / 1e6
    return [
        f"The index of {name}: {ours:.0f} MB",
        None,
        None,
        f"its text: {text:.0f} MB",
        f"{ours / text:.2f}× as large",
    ]


def ingest():
    for corpus in "en-1", "de", "ar", "fi":
        ours, theirs = medians(ingesting(corpus), counting(corpus))
        yield faster(f"`ingest` {corpus}", ours, "scikit-learn", theirs)
        yield beside_text(corpus, corpus)


def update():
    ours, recount = medians(ingesting(*ENGLISH), counting(*ENGLISH))
    yield faster("`ingest` en-1 to en-4", ours, "scikit-learn", recount)
    yield beside_text("those four", *ENGLISH)
    new, nearly_empty = work("new.txt"), work("nearly-empty.duckdb")
    first, *lines = random.Random(0).sample(plain_text("en-1").read_text().splitlines(), 1001)
    new.write_text("".join(f"Anew, {line}\n" for line in lines))
    nearly_empty.unlink(missing_ok=True)
    Index(nearly_empty, lang="en").ingest_texts([first])
    large, small = medians(*(on_copy(index, "ingest", new) for index in (index_of(*ENGLISH), nearly_empty)), rounds=9)
    yield faster("1,000 new snippets into 40M tokens", large, "scikit-learn's recount", recount)
    yield longer("The same", large, "into a nearly empty index", small)


def query():
    def asked(*arguments):
        return morphindex(*arguments, "--db", index_of(*ENGLISH))

    def beside_imports(*arguments, name=None):
        ours, bare = medians(asked(*arguments), BARE, rounds=9)
        return longer(f"{name or f'`{" ".join(arguments)}`'}, 40M", ours, "bare imports", bare)

    index = Index(index_of(*ENGLISH))
    hardest = [
        word for (word,) in index.sql("SELECT word FROM words WHERE sentences < 10000 ORDER BY -sentences LIMIT 2")
    ]
    for pair in ("car", "automobile"), ("car", "tea"), hardest, ("the", "of"):
        for options in (), ("--stemmer", "snowball"), ("--window", "3"):
            yield beside_imports("similar", *pair, *options)
    for view, condition, order in (
        ("dice", "word1", "dice"),
        ("contexts_by_place", "word", "occurrences"),
        ("context_overlap", "word1", "cosine"),
        ("stem_dice", "stemmer = 'snowball' AND stem1", "dice"),
        ("stem_context_overlap", "stemmer = 'snowball' AND stem1", "cosine"),
    ):
        query = f"FROM {view} WHERE {condition} = '{hardest[1]}' ORDER BY {order} DESC LIMIT 10"
        yield beside_imports("sql", query, name=f"`sql`: *{hardest[1]}* in `{view}`")
    for arguments in ("car", "--measure", "dice"), ("otter",), ("car",), ("large",):
        yield beside_imports("neighbours", *arguments)
    rng, pairs, two = random.Random(0), work("pairs.tsv"), ("--measure", "dice,context")
    words = [word for (word,) in index.sql("SELECT word FROM words WHERE frequency >= 5 ORDER BY 1")]
    pairs.write_text("".join("\t".join(rng.sample(words, 2)) + "\n" for _ in range(10_000)))
    many, one = medians(asked("similar", "--pairs", pairs, *two), asked("similar", "car", "automobile", *two), rounds=9)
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
        ours, theirs = medians(
            on_copy(index_of("en-1"), "materialize", "neighbourhoods", "--measure", measure),
            script("peers.py", measure, work("rows.npz")),
        )
        yield faster(f"`materialize neighbourhoods` by {measure}, en-1", ours, "scipy", theirs)


def stemming():
    for corpus, gold in ("en-1", "en/EN-RG-65.txt"), ("de", "de/wortpaare65.gold.pos.txt"):
        commands = ["distortion"], ["sweep", data("wordsim", gold)]
        stored, *timings = medians(ingesting(corpus), *(on_copy(index_of(corpus), *command) for command in commands))
        for command, ours in zip(commands, timings, strict=True):
            yield longer(f"`{command[0]}` {corpus}", ours, "its ingest", stored)


def morphology():
    learned = shutil.copy(index_of("de"), work("learned.duckdb"))
    run(morphindex("analyse", "Uhren", "--db", learned))
    learning, audit = on_copy(index_of("de"), "analyse", "Uhren"), on_copy(learned, "audit")
    stored, *timings = medians(ingesting("de"), learning, audit)
    for work_done, ours in zip(("Learning the morphology of de", "`audit` de, after that"), timings, strict=True):
        yield longer(work_done, ours, "its ingest", stored)
    for word, kind in ("Uhren", "a word of de"), ("Damenrennfahrräder", "a word that de lacks"):
        ours, bare = medians(morphindex("analyse", word, "--db", learned), BARE)
        yield longer(f"`analyse` {kind}", ours, "bare imports", bare)


def vectors():
    stored, ours, theirs = medians(
        ingesting("en-1"),
        on_copy(index_of("en-1"), "materialize", "vectors"),
        training(token_file("en-1"), "skip-gram"),
        rounds=1,
    )
    both = ours._replace(seconds=ours.seconds + stored.seconds, megabytes=max(ours.megabytes, stored.megabytes))
    yield faster("`ingest` and `materialize vectors`, en-1", both, "gensim's skip-gram", theirs)


if __name__ == "__main__":
    sections = {own.__name__: own for own in (ingest, update, query, neighbourhoods, stemming, morphology, vectors)}
    rows = []
    for name in sys.argv[1:] or sections:
        for row in sections[name]():
            rows.append(row)
            print(*row, file=sys.stderr)
    print(markdown(["Work", "Seconds", "Peak MB", "Beside, in seconds", "Ratio"], rows))
