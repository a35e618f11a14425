"""What harvesting costs beside ingesting: many small commits, and a sample of a local collection.

Usage: harvest.py [commits] [files]. Default: both.
"""

import random
import sys
import time
from itertools import islice
from unittest.mock import patch

from harness import ENGLISH, HERE, markdown, medians, morphindex, plain_text, run, work

from morphindex import Index
from morphindex.harvest import gathering
from morphindex.harvest.ledger import Batcher

COMMITS, SNIPPETS = 2000, 100
WORDS = 10_000


def fresh(name):
    path = work(f"harvest-{name}.duckdb")
    path.unlink(missing_ok=True)
    return path


def commit_one_by_one(path):
    """A harvest that commits each answer alone. A server on loopback deals out en-1 in pieces of 25 words."""
    sys.path.append(str(HERE.parent / "tests"))
    from servers.fake import fake_server

    lines = (line.split() for line in plain_text("en-1").read_text(encoding="utf-8").splitlines())
    pieces = enumerate(" ".join(words[at : at + 25]) for words in lines for at in range(0, len(words), 25))

    def answer(request):
        hits = [{"pageid": at, "title": f"Page {at}", "snippet": text} for at, text in islice(pieces, SNIPPETS)]
        return {"query": {"search": hits}}

    index, started = Index(path, lang="en"), time.perf_counter()
    words = [f"w{number}" for number in range(COMMITS)]
    with fake_server(answer) as server, patch.object(gathering, "Batcher", lambda commit, _: Batcher(commit, full=1)):
        index.harvest(words, "mediawiki", url=server.url, contact="nobody@example.org", delay=0)
    seconds = time.perf_counter() - started
    texts = [text for (text,) in index.sql("SELECT text FROM snippets ORDER BY id")]
    return texts, seconds


def commits():
    piecemeal, whole, file = fresh("commits"), fresh("at-once"), work("harvest-snippets.txt")
    texts, seconds = commit_one_by_one(piecemeal)
    file.write_text("\n".join(texts), encoding="utf-8")
    run(morphindex("ingest", file, "--unit", "line", "--lang", "en", "--db", whole))  # it looks hard-wrapped
    assert Index(whole).stats().tokens == Index(piecemeal).stats().tokens
    rows, indexes = [], {"ingested at once": whole, f"{COMMITS:,} commits": piecemeal}
    queries = medians(*(morphindex("similar", "car", "vehicle", "--db", path) for path in indexes.values()), rounds=7)
    for (name, path), query in zip(indexes.items(), queries, strict=True):
        stats = Index(path).stats()
        rows.append([name, f"{stats.tokens:,}", stats.segments, query.seconds, stats.bytes / 1e6])
    rows.append(["ratio", None, None, *(late / early for early, late in zip(rows[0][3:], rows[1][3:], strict=True))])
    print(markdown(["Index", "Tokens", "Segments", "`similar`, s", "MB"], rows))
    print(f"A request with its commit took {seconds / COMMITS:.2f} s on average.\n")


def files():
    corpora, path = list(map(plain_text, ENGLISH)), fresh("files")
    ingest = run(morphindex("ingest", *corpora, "--lang", "en", "--db", path))
    total = Index(path).stats().tokens
    query = r"SELECT word FROM words WHERE frequency >= 5 AND regexp_full_match(word, '\pL+') ORDER BY -frequency, word"
    vocabulary = [word for (word,) in Index(path).sql(query)]
    lists = {"random": random.Random(0).sample(vocabulary, WORDS), "most frequent": vocabulary[:WORDS]}
    rows = [["`ingest`", None, "100%", ingest.seconds, 1.0, round(ingest.megabytes)]]
    for name, words in lists.items():
        (listed := work("harvest-words.txt")).write_text("\n".join(words), encoding="utf-8")
        for options in [], ["--sentences", "--limit", "100"]:
            paths = [f"--path={corpus}" for corpus in corpora]
            took = run(
                morphindex("harvest", listed, "--from=files", *paths, *options, "--lang=en", "--db", fresh("files"))
            )
            kept = f"{Index(path).stats().tokens / total:.0%}"
            shown = f"`{' '.join(options)}`" if options else None
            rows.append([name, shown, kept, took.seconds, took.seconds / ingest.seconds, round(took.megabytes)])
    path.unlink()
    print(markdown([f"{WORDS:,} words", "Options", "Tokens kept", "Seconds", "Of `ingest`", "Peak MB"], rows))


if __name__ == "__main__":
    for part in sys.argv[1:] or ["commits", "files"]:
        {"commits": commits, "files": files}[part]()
