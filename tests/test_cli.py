"""The command line's formats and messages, and its agreement with the docs."""

import csv
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from morphindex import Index, MorphindexError
from morphindex.cli.main import build

ROOT = Path(__file__).parents[1]


def commands(group=None, path=()):
    for name, command in (group or build()).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


def modules_after(*arguments):
    script = "import sys, morphindex.cli.main as m\ntry: m.main()\nfinally: print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    return set(done.stderr.split())


def test_every_command_and_option_is_documented():
    docs = "\n".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    for name, command in commands():
        assert f"Example: morphindex {name}" in command.help
        assert f"morphindex {name}" in docs
        flags = [flag for parameter in command.params for flag in parameter.opts if flag.startswith("-")]
        assert [flag for flag in flags if not re.search(rf"{flag}\b(?!-)", docs)] == [], name


def test_every_sql_recipe_runs(worked):
    recipes = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/sql.md").read_text(), re.DOTALL)
    assert len(recipes) > 3
    for recipe in recipes:
        assert worked.sql(recipe).columns


def test_help_and_queries_load_nothing_heavy(worked):
    assert not {"numpy", "duckdb", "pyarrow"} & modules_after("--help")
    heavy = {"numba", "scipy", "httpx", "pandas"}
    assert not heavy & modules_after("similar", "cat", "dog")


def test_pairs_are_answered_in_order_with_nulls(worked, cli):
    Path("pairs.csv").write_bytes(b"\xef\xbb\xbfCat;DOG\r\n\r\ncat;zzyx\r\ncat;dog\r\n")
    rows = cli("similar", "--pairs", "pairs.csv", "--measure", "dice", "--format", "json").rows
    assert [(row["word1"], row["word2"], row["score"]) for row in rows] == [
        ("Cat", "DOG", 0.4),
        ("cat", "zzyx", None),
        ("cat", "dog", 0.4),
    ]


def test_formats_agree(worked, cli):
    rows = cli("similar", "cat", "dog", "--format", "json").rows
    assert [row["measure"] for row in rows] == ["similarity", "dice", "context", "neighbour-max", "neighbour-squares"]
    for form, separator in ("csv", ","), ("tsv", "\t"):
        table = csv.DictReader(io.StringIO(cli("similar", "cat", "dog", "--format", form).out), delimiter=separator)
        assert [float(row["score"]) for row in table if row["score"]] == [
            r["score"] for r in rows if r["score"] is not None
        ]
    assert "0.7500" in cli("similar", "cat", "dog").out
    assert list(worked.similar("cat", "dog").to_pandas().columns) == list(rows[0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("similar cat mlik", "Did you mean milk?"),
        ("similar cat", "two words or --pairs"),
        ("similar cat dog --measure cosine", "Choose from similarity"),
        ("similar cat dog --stemmer none --rules 50", "need a stemmer"),
        ("similar cat dog --rules 101", "from 0 to 100"),
        ("similar cat dog -n 0", "-n is 0"),
        ("neighbours cat --measure neighbour-max", "Neighbours go by"),
        ("evaluate nosuchset", "named sets: rg65"),
        ("remove nothing", "Its sources: texts"),
        ("sql nonsense", "syntax error"),
    ],
)
def test_a_mistake_gets_a_short_message(worked, cli, arguments, message):
    done = cli(*arguments.split())
    assert (done.code, done.out) == (1, "")
    assert message in done.err
    assert len(done.err.splitlines()) <= 2


def test_corpus_text_stays_text(index_of, cli):
    texts = ["=SUM(A1) cat", "[bold]cat[/bold] \x1b[31m'; DROP TABLE _words; --"]
    index_of(texts)
    assert [row["text"] for row in cli("sql", "FROM snippets", "--format", "json").rows] == texts
    assert "'=SUM(A1)" in cli("sql", "FROM snippets", "--format", "csv").out
    shown = cli("concordance", "cat").out
    assert "[bold]" in shown
    assert "\x1b" not in shown
    assert "not in the corpus" in cli("similar", "cat", "'; DROP TABLE _stems; --").err


def test_the_index_is_named_by_the_environment(index_of, cli, monkeypatch):
    index_of(["cat dog"], path="it's mine.duckdb")
    monkeypatch.setenv("MORPHINDEX_DB", "it's mine.duckdb")
    assert cli("stats", "--format", "json").rows[0]["tokens"] == Index().stats().tokens == 2


def test_rules_stay_as_they_are_in_csv_and_formulas_do_not(worked, cli):
    inert = ["-s", "+e", "-ing→e", "-a-→i +e", "ge- -t→en", "+a+ -'s", "-ों", "-5", "-0.25", "-2s"]
    live = ["=A1", "=s", "@SUM(A1)", "+cmd|' /C calc'!A0", "-2+3", "-A1", "-SUM(A:A)", "- item", "+a b", " -s", "\t-s"]
    query = f"SELECT unnest([{', '.join(f'$${text}$$' for text in inert + live)}])"
    for form, separator in ("csv", ","), ("tsv", "\t"):
        _, *rows = csv.reader(io.StringIO(cli("sql", query, "--format", form).out), delimiter=separator)
        assert [cell for (cell,) in rows] == inert + [f"'{text}" for text in live]
    assert ",-s," in cli("distortion", "--min-count", "1", "--format", "csv").out


def test_json_escapes_control_characters(index_of, cli):
    text = "cat \x9b31m \x7f \u202e \u2028 é"
    index_of([text])
    done = cli("sql", "SELECT text FROM snippets", "--format", "json")
    assert done.rows == [{"text": text}] and done.out.replace("é", "").isascii() and "\x7f" not in done.out


@pytest.mark.parametrize(
    "arguments",
    [
        "similar cat dog --stemmer opensarch:URL",
        "similar cat dog --stemmer repaired:opensarch:URL",
        "similar cat dog --stemmer opensarch:me:hunter2@127.0.0.1",
        "similar cat dog --stemmer table:URL",
        "export --to solr --out a.txt --fallback elastic:URL",
        "audit cat opensearch:URL",
        "ingest URL",
        "remove URL",
        "stats --db URL",
        "report --out URL",
    ],
)
def test_no_message_repeats_a_password(worked, cli, arguments):
    done = cli(*arguments.replace("URL", "http://me:hunter2@127.0.0.1/a").split())
    assert done.code and "Error" in done.err and "hunter2" not in done.err


@pytest.mark.parametrize("encoding", ["hex", "rot13", "zlib", "idna", "undefined"])
def test_a_codec_that_is_no_encoding(worked, cli, encoding):
    Path("a.txt").write_bytes(b"caf\xe9 dog\n")
    done = cli("ingest", "a.txt", "--encoding", encoding)
    assert done.code == 1 and "encoding" in done.err


@pytest.mark.parametrize(
    "call",
    [
        lambda index: index.neighbours(["cat", "dog"]),
        lambda index: index.neighbours("cat", ["dice"]),
        lambda index: index.neighbours("cat", vocabulary=["dog", None]),
        lambda index: index.neighbours("cat", stemmer=["snowball"]),
        lambda index: index.similar(["cat"], "dog"),
        lambda index: index.similar_pairs(["cat", "dog"]),
        lambda index: index.similar_pairs([("cat", float("nan"))]),
        lambda index: index.explain("cat", None),
        lambda index: index.concordance(["cat"]),
        lambda index: index.audit(["cat"]),
    ],
)
def test_what_is_no_word_gets_an_error_of_our_own(worked, call):
    with pytest.raises(MorphindexError):
        call(worked)


@pytest.mark.parametrize(
    ("command", "content"),
    [
        ("neighbours cat --min-count 1 --rules 50 --vocabulary FILE", "dog\nmilk\n"),
        ("evaluate gold.tsv --stemmer none --stemmer porter --min-count 1 --vocabulary FILE", "dog\nmilk\n"),
        ("similar cat cats --stemmer table:FILE", "cats\tcat\n"),
    ],
)
def test_a_list_may_be_a_pipe(worked, cli, command, content):
    Path("gold.tsv").write_text("cat\tdog\t3\ncat\tmilk\t2\ndog\twater\t1\n")
    Path("list.txt").write_text(content)
    reader, writer = os.pipe()
    os.write(writer, content.encode()), os.close(writer)
    piped = cli(*command.replace("FILE", f"/dev/fd/{reader}").split(), "--format", "json").rows
    os.close(reader)
    assert piped == cli(*command.replace("FILE", "list.txt").split(), "--format", "json").rows != []
