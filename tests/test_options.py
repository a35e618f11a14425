"""Every option of every command, under every measure, either changes the outcome or is refused."""

import json
import random
import shlex
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from naive import TOPICS, random_snippets, topical_snippets
from test_cli import commands
from test_sts_models import VERBS, write_rated

from morphindex import Index, MorphindexError

# A value for each option that is not its default. The table below may give another, as `--option=value`.
VALUES = {
    "-n": "2", "--window": "3", "--min-count": "45", "--vocabulary": "words.txt", "--stemmer": "table:stems.tsv",
    "--rules": "30", "--apply-to": "targets", "--select-by": "context", "--theta": "1", "--encoding": "utf-16",
    "--columns": "2,1,4", "--limit": "1", "--width": "3", "--max-words": "5", "--dimensions": "2", "--scale": "max",
    "--step": "100", "--plot": "out.svg", "--lang": "de", "--source": "other", "--unit": "file", "--column": "body",
    "--fallback": "none", "--reviewed": "review.tsv", "--vectors": "words.vec", "--model": "model.json",
    "--scores": "scores.txt", "--regressor": "svr", "--features": "jaccard", "--plots": "out", "--contact": "a@b.org",
    "--delay": "9", "--timeout": "9", "--retries": "9", "--index": "a", "--field": "a", "--rare": "50",
    "--input-format": "text", "--db": "morphindex.duckdb", "--cleaning": "paper", "--words": "words.txt",
    "--where": "part=1", "--against": "part=2", "--sample": "3", "--seed": "1", "--show": "part", "--sort": "left",
    "--left": "1", "--right": "1", "--min-words": "2",
}  # fmt: skip
# These govern how the work is done, and have tests of their own.
UNSEEN = {"--memory-limit", "--cluster", "--format", "--db", "--port"}

STEMMING, NETWORK = "--stemmer --rules --apply-to", "-n --min-count --vocabulary"
SAME_STEMMING = "--stemmer! --rules! --apply-to!"  # as that of the stored vectors
CROSSING = "--select-by --score-by=dice"
# For each measure of a pair: the options that count, and those that are refused.
PAIR = {
    "similarity": (f"{STEMMING} --window", f"{NETWORK} {CROSSING} --theta"),
    "dice": (STEMMING, f"{NETWORK} {CROSSING} --theta --window"),
    "context": (f"{STEMMING} --window", f"{NETWORK} {CROSSING} --theta"),
    "neighbour-max": (f"{STEMMING} {NETWORK} {CROSSING} --window", "--theta"),
    "neighbour-max --score-by dice": ("", "--window"),
    "neighbour-squares": (f"{STEMMING} {NETWORK} --select-by --score-by=context --theta", "--window"),
    "neighbour-squares --score-by context": ("--window", ""),
    "neighbour-squares --select-by context -n 3": ("--window", ""),
    "vector": (SAME_STEMMING, f"{NETWORK} {CROSSING} --theta --window"),
    "dice --rules 30": (NETWORK, "--window"),
}
LIST = {
    "dice": (f"{STEMMING} {NETWORK}", "--window"),
    "context": (f"{STEMMING} {NETWORK} --window", ""),
    "similarity": (f"{STEMMING} {NETWORK} --window", ""),
}
FILE = "--columns --encoding"
HTTP, FILES = "--contact --delay --timeout --retries", "--input-format --unit --column --sentences"
LISTING, ENGINE = "--limit --min-count --vocabulary", "--stemmer --rules --fallback"
SHIPPING = "--size=1! --only=approved --field=body --synonyms=review.tsv"
# Each command line, with the options that count and those that are refused. One in brackets counts, but not here:
# it is for a request, or an input, that this line does not make or have. One with `!` counts by making the
# command fail, as another language or encoding than the right one must.
TABLE = {
    **{f"similar --pairs pairs.tsv --measure {measure}": options for measure, options in PAIR.items()},
    **{f"evaluate gold.tsv --measure {measure}": options for measure, options in PAIR.items()},
    **{f"neighbours walk --measure {measure}": options for measure, options in LIST.items()},
    **{f"materialize neighbourhoods --measure {measure}": options for measure, options in LIST.items()},
    "similar walk of": ("--measure=dice --matrix --where", "--encoding"),
    "neighbours walk": ("--where --against", ""),
    "similar --pairs pairs.tsv": ("--encoding!", ""),
    "similar walk of --measure dice --stemmer porter --rules 30": ("", f"{NETWORK}"),  # a ranking of it is stored
    "neighbours animal --measure vector": (f"{SAME_STEMMING} {NETWORK} [--hide-inflections]", "--window"),
    "neighbours animal --measure context": ("--hide-inflections", ""),
    "neighbours walk --measure dice --stemmer snowball": ("", "--hide-inflections"),
    "neighbours walk --measure similarity --stemmer none": ("", "--hide-inflections"),
    "explain walk stroll": (f"{STEMMING} {NETWORK} {CROSSING} --window --theta --limit --where", ""),
    "concordance walk": ("--stemmer=snowball --limit --width --sort --sample --show --where", "--seed --left --right"),
    "concordance walk path": ("--left --right", ""),
    "concordance Walk --sample 3": ("--seed --exact", ""),
    "words": ("--size=2 --stemmer --min-count --limit --where", "--regex"),
    "words '*'": ("--regex!", ""),
    "keywords --where part=1": ("--against --stemmer --min-count --limit", ""),
    "collocates Walk": ("--left --right --by=mi --stemmer --exact --min-count --limit --where", ""),
    "trend Walk --by part": ("--step --plot --stemmer --exact --where", ""),
    "materialize neighbourhoods": ("--max-words", ""),
    "materialize vectors": (f"{STEMMING} --min-count --max-words --dimensions", ""),
    "distortion": (f"--stemmer {NETWORK} --scale --min-words --where", ""),
    "evaluate gold.tsv": ("--by=pearson --columns --where", ""),
    "evaluate gold.tsv --measure dice -n 5 --rules 30": ("--encoding!", "--by=pearson"),
    "sweep gold.tsv --step 25": (f"--stemmer --window {NETWORK} --by=spearman --columns --plot", ""),
    "sweep gold.tsv --step 100": ("--encoding! --where", NETWORK),
    "sweep gold.tsv --stemmer porter --step 50": ("", NETWORK),
    "analyse walked": ("--stemmer=learned:table:stems.tsv --forms --words! --where=part=9!", "--encoding"),
    "analyse --text walked": ("", "--forms --words --encoding"),
    "analyse --words words.txt": ("--encoding! --forms!", ""),
    "affixes": ("--stemmer=learned:table:stems.tsv --where=part=9!", ""),
    "audit walk": ("--stemmer --limit --where=part=9!", ""),
    "audit --format csv": ("--missed --unproven --compounds", ""),
    "relevance docs.csv --queries words.txt --stemmer none --stemmer porter": (
        "--stemmer --judgements=judged.csv --limit --column --input-format=jsonl! --encoding!",
        "--changes --where",
    ),
    "relevance docs.csv --queries words.txt --judgements judged.csv --stemmer none --stemmer porter": (
        "--changes",
        "--limit",
    ),
    "relevance docs.csv --queries words.txt": ("--where=part=9!", ""),
    "report --out out.html": ("--stemmer [--limit] --where", ""),
    **{
        f"export --to {engine} --out out.txt": (f"{ENGINE} {SHIPPING} --inline", f"{LISTING} --reviewed --encoding")
        for engine in ("opensearch", "postgres")
    },
    "export --to elasticsearch --inline --stemmer snowball --synonyms review.tsv": ("--encoding!", ""),
    "export --to solr --out out.txt": (f"{ENGINE} {SHIPPING}", f"{LISTING} --reviewed --encoding --inline"),
    "export --to solr --out out.txt --stemmer learned": ("", "--rules"),
    "export --to tsv --out out.txt": ("--stemmer --rules", f"--fallback {LISTING} {SHIPPING} --reviewed --encoding"),
    "export --to word2vec --out out.txt": ("", f"{ENGINE} {LISTING} {SHIPPING} --inline --reviewed --encoding --where"),
    "export --to synonyms --out out.txt": (f"{LISTING} --reviewed", f"{ENGINE} {SHIPPING} --encoding"),
    "export --to synonyms --out out.txt --reviewed review.tsv": ("--encoding!", f"{ENGINE} {LISTING} --where"),
    "diff snowball snowball": ("[--limit] [--change=joined] --where=part=9!", "--fallback"),
    "ingest corpus.txt": ("--lang! --source --keep-duplicates! --unit --encoding!", "--column"),
    "ingest corpus.txt --source corpus": ("--replace", ""),
    "ingest a.csv": ("--column --input-format", "--unit"),
    "ingest a.parquet": ("--column", "--unit --encoding"),
    "harvest words.txt --from files --path a.csv": (
        "--lang! --limit --source --dry-run --column --sentences --input-format --columns! --encoding!",
        f"{HTTP} --index --field --min-count --unit",
    ),
    "harvest words.txt --from files --path a.parquet": ("--encoding!", "--unit"),
    "harvest --rare 50 --from files --path a.parquet": ("", "--encoding"),
    "harvest --from files --path corpus.txt --rare 50": ("--min-count --unit", "--columns"),
    **{
        f"harvest --rare 50 --dry-run --url http://127.0.0.1:9 --from {service}": (
            f"--delay [--contact] [--timeout] [--retries] {own}",
            f"{FILES} --columns --encoding {other}",
        )
        for service, own, other in [
            ("mediawiki --contact a@example.org", "", "--index --field"),
            ("searxng", "", "--index --field"),
            ("opensearch --index docs", "[--index] [--field]", ""),
        ]
    },
    "remove corpus": ("", ""),
    "sql 'SELECT count(*) FROM snippets'": ("--where", ""),
    "stats": ("--field=part --where", ""),
    "check": ("", ""),
    "compact": ("--rebuild", ""),
    "sts score 'the cats walked' 'a cat is walking'": (
        "--lang --model --stemmer=none [--db]",
        f"{FILE} --vectors --where",
    ),
    "sts score --pairs rated.tsv --model model.json": ("--columns=2,1 --encoding!", "--vectors --db"),
    "sts score a b --model a/neural-model": ("", "--stemmer --vectors --db"),
    "sts evaluate rated.tsv": (
        "--scores --lang --model --stemmer=none --db --columns! --encoding!",
        "--vectors --where",
    ),
    "sts evaluate rated.tsv --db morphindex.duckdb": ("--where=part=9!", ""),
    "sts train rated.tsv --out out.json": (
        "--scores --lang --features --regressor --stemmer --cleaning! --columns! --encoding!",
        "--vectors --db --where",
    ),
    "sts study --train rated.tsv --test rated.tsv --experiment table6": (
        "--train-scores=scores.txt --test-scores=scores.txt --lang --stemmer --features --cleaning! --plots --columns! "
        "--encoding!",
        "--vectors --db --where --regressor",
    ),
    "sts study --train rated.tsv --test rated.tsv --experiment table6 --format table": ("--regressor", ""),
    "sts study --train rated.tsv --test rated.tsv --experiment baselines": (
        "--vectors",
        "--stemmer --features --plots --regressor",
    ),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    from morphindex import Sts

    folder, rng = tmp_path_factory.mktemp("options"), random.Random(0)
    snippets = random_snippets(13, 200)
    snippets += topical_snippets(TOPICS | {"walk stroll": "path park shoe mile hill"}, 30)
    words = sorted({word for text in snippets for word in text.replace("!", "").split()})
    rated = [(*rng.sample(words, 2), rng.randint(0, 9), rng.randint(0, 9)) for _ in range(40)]
    rated.append(("walk", "of", 1, 1))
    write_rated(folder / "rated.tsv", 0, 40)
    contents = {
        "corpus.txt": "\n".join(snippets[:150]),
        "words.txt": "\n".join(words[::3]),
        "stems.tsv": "".join(f"{word}\t{word[:2]}\n" for word in words),
        "pairs.tsv": "".join(f"{a}\t{b}\n" for a, b, *_ in rated),
        "gold.tsv": "word1\tword2\tscore\tother\n" + "".join("\t".join(map(str, row)) + "\n" for row in rated),
        "review.tsv": "cat\tdog\tyes\n",
        "a.csv": "text,body\n"
        + "".join(f"{a} again! And more,{b} there\n" for a, b, *_ in rated[:20])
        + f"{words[0]},a\n{words[0]} too,b\n",
        "docs.csv": "id,text,body\n" + "".join(f"{n},{a},{b}\n" for n, (a, b, *_) in enumerate(rated)),
        "judged.csv": "query,doc_id\n" + "".join(f"{word},{n}\n" for n, word in enumerate(words[::3])),
        "scores.txt": "".join(f"{n % 6}\n" for n in range(40)),
        "words.vec": "".join(f"{verb} {rng.random()} {rng.random()}\n" for verb in VERBS),
    }
    for name, content in contents.items():
        (folder / name).write_text(content)
    pq.write_table(pa.table({"text": ["one"], "body": ["two words"]}), folder / "a.parquet")
    index = Index(folder / "morphindex.duckdb", lang="en")
    index.ingest_texts([{"text": text, "part": at % 3} for at, text in enumerate(snippets)], "corpus")
    index.materialize_vectors(30)
    index.distortion("porter")
    index.stems("repaired")
    Sts("en").train(folder / "rated.tsv", folder / "model.json")
    return folder


def arguments_of(option):
    flag, _, value = option.strip("[]!").partition("=")
    return [flag, value or VALUES[flag]] if value or flag in VALUES else [flag]


@pytest.mark.parametrize("line", TABLE)
def test_an_option_counts_or_is_refused(folder, cli, line):
    def outcome(*options):
        """What it prints and writes, without the times, and without the settings that are merely recorded."""
        for path in Path().glob("out*"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copytree(folder, ".", dirs_exist_ok=True)
        done = cli(*shlex.split(line), *options, *["--format", "json"] * ("--format" not in line))
        if done.code or "--format" in line:
            return done.code, done.out, done.err
        rows = [{k: v for k, v in row.items() if k not in idle} for row in json.loads(done.out)]
        stored = [list(Index().sql(query)) for query in QUERIES if line.startswith(("mat", "ing", "har", "com"))]
        return 0, rows, stored, {path: path.is_dir() or path.read_bytes() for path in Path().glob("out*")}

    idle = {"stemmer", "rules", "apply_to", "tokens_per_second"} | ({"seconds"} if "--dry-run" not in line else set())
    counting, refused = (options.split() for options in TABLE[line])
    plain, wrong = counting and outcome(), []
    assert not counting or plain[0] == 0, plain
    for option in counting + refused:
        found, flag = outcome(*arguments_of(option)), option.rstrip("!").partition("=")[0]
        was_refused = found[0] > 0 and f"{flag} has no effect" in found[2]
        code = (option in refused or option.endswith("!")) * (2 if line.startswith("diff") else 1)
        if (was_refused, found[0]) != (option in refused, code) or (found == plain and option[0] != "["):
            wrong.append((option, "refused" if was_refused else "unchanged" if found == plain else str(found)[:150]))
    assert not wrong, "\n".join(map(str, wrong))


QUERIES = [
    "SELECT word, neighbour, score FROM neighbourhoods ORDER BY ALL",
    "SELECT word, vector FROM vectors ORDER BY ALL",
    "SELECT source, text FROM snippets JOIN snippet_sources ON id = snippet_id ORDER BY ALL",
    "SELECT max(sentence_id) FROM tokens",
]


def test_the_table_has_every_option_of_every_command():
    for name, command in commands():
        lines = [line for line in TABLE if f"{line} ".startswith(f"{name} ")]
        listed = {
            word.strip("[]!").partition("=")[0] for line in lines for word in " ".join([line, *TABLE[line]]).split()
        }
        options = [parameter.opts for parameter in command.params if parameter.opts[0].startswith("-")]
        assert lines or name == "serve", name
        assert [flags for flags in options if (listed | UNSEEN).isdisjoint(flags)] == [], name


@pytest.mark.parametrize(
    "call",
    [
        lambda index: index.neighbours("cat", theta=1),
        lambda index: index.neighbours("cat", select_by="context"),
        lambda index: index.materialize_neighbourhoods(score_by="dice"),
        lambda index: index.materialize_vectors(window=2),
        lambda index: index.materialize_vectors(vocabulary=["cat"]),
        lambda index: index.sweep("gold.tsv", theta=1),
        lambda index: index.sweep("gold.tsv", rules=50),
        lambda index: index.similar_pairs([("cat", "dog")], encoding="cp1252"),
        lambda index: index.sts.score_pairs([("a cat", "a dog")], columns="1,2"),
        lambda index: index.harvest(["cat"], "searxng", url="http://127.0.0.1:9", dry_run=True, encoding="cp1252"),
    ],
)
def test_so_is_a_keyword_that_only_python_offers(worked, call):
    Path("gold.tsv").write_text("cat\tdog\t3\ncat\tmilk\t2\n")
    with pytest.raises(MorphindexError, match="has no effect"):
        call(worked)
