"""Seconds for each command as a process and as a Python call, and for the SQL views."""

import sys
import time

from harness import data, language, markdown, morphindex, plain_text, run, work

from morphindex import Index

CORPORA = {"tiny": "en-1", "en-1": "en-1", "de": "de", "ar": "ar", "el": "el", "tr": "tr"}
GOLD = {"en": "en/EN-RG-65.txt", "de": "de/wortpaare65.gold.pos.txt", "ar": "ar/ar-ws353.dataset"}
GOLD["tr"] = "tr/anlamver_similarity.txt"
SHELL, PYTHON = work("shell.duckdb"), work("python.duckdb")


def seconds(call, *arguments, **options):
    started = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - started


def both(arguments, method, *values, **options):
    process = run(morphindex(*arguments, "--db", SHELL)).seconds
    return f"{process:.1f} / {seconds(getattr(Index(PYTHON), method), *values, **options):.1f}"


def commands(name, corpus):
    text, lang, small = plain_text(corpus), language(corpus), work("small.txt")
    lines = text.read_text().splitlines()[:100]
    small.write_text("".join(f"x {line}\n" for line in lines))
    if name == "tiny":
        (text := work("tiny.txt")).write_text("\n".join(lines))
    for path in SHELL, PYTHON:
        path.unlink(missing_ok=True)
    yield "ingest", both(["ingest", text, "--lang", lang], "ingest", text, lang=lang)
    (a,), (b,) = Index(PYTHON).sql("SELECT word FROM words ORDER BY frequency DESC, word LIMIT 2 OFFSET 300")
    yield "similar", both(["similar", a, b], "similar", a, b)
    yield (
        "similar --stemmer snowball",
        both(["similar", a, b, "--stemmer", "snowball"], "similar", a, b, stemmer="snowball"),
    )
    for measure in "dice", "context", "similarity":
        yield f"neighbours by {measure}", both(["neighbours", a, "--measure", measure], "neighbours", a, measure)
    yield "explain", both(["explain", a, b], "explain", a, b)
    yield "concordance", both(["concordance", a], "concordance", a)
    yield "collocates", both(["collocates", a], "collocates", a, limit=50)
    yield "words", both(["words"], "words", limit=50)
    yield "trend", both(["trend", a, "--by", "source"], "trend", a, by="source")
    yield "distortion", both(["distortion"], "distortion")
    for verb in "evaluate", "sweep":
        gold = data("wordsim", GOLD[lang]) if lang in GOLD else None
        yield verb, gold and both([verb, gold], verb, gold)
    yield "materialize neighbourhoods", both(["materialize", "neighbourhoods"], "materialize_neighbourhoods")
    vectors = ["materialize", "vectors", "--dimensions", 300, "--max-words", 100_000]
    yield "materialize vectors", both(vectors, "materialize_vectors", 300, max_words=100_000)
    yield "analyse", both(["analyse", "a"], "analyse", "a")
    yield "audit", both(["audit"], "audit")
    yield "export --to tsv", both(["export", "--to", "tsv", "--out", work("a.tsv")], "export", "tsv", work("b.tsv"))
    yield "report", both(["report", "--out", work("a.html")], "report", work("b.html"))
    yield "ingest 100 more", both(["ingest", small], "ingest", small)
    yield "remove those", both(["remove", small], "remove", small)
    for verb in "stats", "check", "compact":
        yield verb, both([verb], verb)
    for view, column in (
        ("dice", "word1"),
        ("context_overlap", "word1"),
        ("stem_dice", "stem1"),
        ("stem_context_overlap", "stem1"),
    ):
        ((word,),) = (
            Index(PYTHON).sql("SELECT stem FROM stems WHERE word = ? LIMIT 1", [a]) if column == "stem1" else [[a]]
        )
        query = f"FROM {view} WHERE {column} = '{word}' ORDER BY ALL DESC LIMIT 10"
        yield f"sql: a word in {view}", both(["sql", query], "sql", query)


if __name__ == "__main__":
    columns = []
    for entry in CORPORA.items():
        columns.append(dict(commands(*entry)))
        print(entry[0], columns[-1], file=sys.stderr)
    print(markdown(["Command / call", *CORPORA], [[name, *(cells[name] for cells in columns)] for name in columns[0]]))
