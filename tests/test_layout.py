"""The table format fits the terminal and loses nothing. The other formats do not depend on it."""

import csv
import io
import json
import random
import re
import shlex
import sys
import unicodedata
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import pytest
from naive import TOPICS, topical_snippets
from test_cli import modules_after

from morphindex.cli.output import OutputFormat, note, show, show_batches, show_lines, show_summary
from morphindex.results import Table
from morphindex.text.number_styles import two_decimals

TABLE = OutputFormat.table
SCRIPTS = [list("abcdefgh"), list("äßσωжя"), list("日本語한"), ["e\u0301", "o\u0308"], ["م", "دْ", "رَ", "س"]]
LINE = ("snippet_id", "left", "word", "right")


def cells(text):
    wide = sum(unicodedata.east_asian_width(sign) in "WF" for sign in text)
    return wide + sum(unicodedata.category(sign) not in ("Mn", "Cf") for sign in text)


def word(rng, script, longest=9):
    return "".join(rng.choices(script, k=rng.randint(1, longest)))


def text(rng, script, most=14):
    return " ".join(word(rng, script) for _ in range(rng.randint(0, most)))


def random_table(rng):
    count, script = rng.choice([0, 1, 2, 9]), rng.choice(SCRIPTS)
    kinds = [
        lambda at: rng.randrange(10 ** rng.randint(1, 12)),
        lambda at: rng.choice([None, rng.uniform(1, 999)]),
        lambda at: word(rng, script),
        lambda at: text(rng, script),
        lambda at: "same",
        lambda at: f"run{at // 3}",
    ]
    makers = rng.choices(kinds, k=rng.randint(1, 12))
    names = tuple("_".join(word(rng, "XYZ", 6) for _ in range(rng.randint(1, 3))) for _ in makers)
    return Table(names, tuple(tuple(make(at) for make in makers) for at in range(count)))


def words(value):
    return ("-" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)).split()


@pytest.fixture
def printed(capsys, monkeypatch):
    """The lines that a function prints at a width, none of which is wider."""

    def call(width, function, *arguments, **options):
        monkeypatch.setenv("COLUMNS", str(width))
        function(*arguments, **options)
        lines = capsys.readouterr().out.splitlines()
        assert [line for line in lines if cells(line) > width] == []
        return lines

    return call


@pytest.mark.parametrize("terminal", [False, True])
def test_any_table_fits_with_every_word_and_number_whole(printed, monkeypatch, terminal):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    rng = random.Random(terminal)
    for _ in range(300):
        table, width = random_table(rng), rng.choice([22, 40, 80, 120])
        shown = re.sub("[\u2068\u2069]", "", " ".join(printed(width, show, table, TABLE)))
        found, expected = Counter(shown.split()), Counter()
        for values in zip(*table, strict=True):
            # A value that repeats may stand once above its rows.
            expected.update(each for value in dict.fromkeys(values) for each in words(value))
        assert expected <= found
        titles = set(re.findall("[XYZ]+", shown))
        filled = [name for at, name in enumerate(table.columns) if not table or any(row[at] for row in table)]
        assert titles >= {part for name in filled for part in name.split("_")}


def test_a_table_that_fits_has_a_line_for_each_row(printed):
    rng = random.Random(0)
    for _ in range(100):
        table = random_table(rng)
        lines = printed(10_000, show, table, TABLE)
        assert [line.split() for line in lines] == [
            [each for value in row for each in words(value)] for row in (table.columns, *table)
        ]
        widths = [
            max(cells(" ".join(words(each))) for each in column) for column in zip(table.columns, *table, strict=True)
        ]
        assert printed(sum(widths) + 2 * len(widths) - 2, show, table, TABLE) == lines


@pytest.mark.parametrize("script", SCRIPTS)
def test_only_a_word_wider_than_the_line_is_split(printed, script):
    size = 30 // cells(script[0])
    whole, long = script[0] * size, script[1] * (2 * size + 1)
    lines = printed(30, show, Table(("N", "T"), ((1, f"{whole} {long}"),)), TABLE)
    assert [line.strip() for line in lines[3:]] == [whole, script[1] * size, script[1] * size, script[1]]


def test_a_wide_table_gives_way_in_steps(printed):
    rows = ("en", "cat", 1200, 7, "purrs on the mat all day long"), ("en", "horse", 35, 12, "runs")
    table = Table(("language", "word", "frequency", "hits_before", "example"), rows)
    assert printed(59, show, table, TABLE) == [
        "language: en",
        "                hits",
        "word    freq  before  example",
        "cat    1,200       7  purrs on the mat all day long",
        "horse     35      12  runs",
    ]
    assert printed(42, show, table, TABLE)[3:5] == ["cat    1,200       7  purrs on the mat all", 22 * " " + "day long"]
    assert printed(36, show, table, TABLE)[1:] == [
        "word   frequency  hits_before",
        "cat        1,200            7",
        "    example: purrs on the mat all",
        "      day long",
        "horse         35           12",
        "    example: runs",
    ]


def test_each_run_of_rows_gets_its_own_heading(printed):
    rows = tuple((name, pairs, at) for name, pairs in (("first.csv", 65), ("second.csv", 999)) for at in range(3))
    assert "|".join(printed(19, show, Table(("set", "pairs", "n"), rows), TABLE)) == (
        "set: first.csv|pairs: 65|n|0|1|2||set: second.csv|pairs: 999|n|0|1|2"
    )


def test_batches_repeat_the_head_only_where_it_changes(printed):
    narrow, wide = (Table(("kind", "n"), ((kind, 1), (kind, 2))) for kind in ("a", "b" * 19))
    assert "|".join(printed(20, show_batches, [narrow, narrow, wide], TABLE)) == (
        f"kind  n|a     1|a     2|a     1|a     2||kind:|{'b' * 19}|n|1|2"
    )


def test_numbers_print_as_what_they_are(printed):
    row = {"value": 1990, "rank": 1000, "tokens": 12345, "rules": 10.0, "share": 0.125, "score": 0.5, "low": 0.25}
    row |= {"per_million": 1234.567, "high": 2000.0}
    table = Table(tuple(row), (tuple(row.values()),))
    expected = "1990 1000 12,345 10% 12.5% 0.5000 0.2500 1234.57 2000.00"
    assert printed(200, show, table, TABLE)[1].split() == expected.split()
    assert printed(200, show, table, TABLE, styles={"score": two_decimals})[1].split()[5:7] == ["0.50", "0.25"]
    assert printed(200, show_batches, [table], TABLE)[1].split()[2:4] == ["12345", "10.0000"]


@pytest.mark.parametrize("script", SCRIPTS)
def test_concordance_lines_are_cut_at_their_outer_ends(printed, script):
    rng, mirrored = random.Random(script[0]), script is SCRIPTS[-1]
    keyword = "ققق" if mirrored else "KEY"
    for _ in range(30):
        fields, width = ("year", "title")[: rng.randint(0, 2)], rng.choice([50, 80, 120])
        rows = [
            (at, text(rng, script), keyword, text(rng, script), "1790", "T" * rng.randint(1, 90)) for at in range(5)
        ]
        table = Table(LINE + fields, tuple(row[: 4 + len(fields)] for row in rows))
        _, *lines = printed(width, show_lines, table, TABLE, True)
        assert len({cells(line.partition(keyword)[0]) for line in lines}) == 1
        for line, (at, before, _, after, year, title) in zip(lines, rows, strict=True):
            (number, *left), right = (side.split() for side in line.split(keyword))
            if "title" in fields:
                assert re.fullmatch(f"{title}|T+…", right.pop())
            assert number == str(at) and (not fields or right.pop() == year)
            first, second = (right, left) if mirrored else (left, right)
            assert first == before.split()[len(before.split()) - len(first) :]
            assert second == after.split()[: len(second)]
            assert width < 120 or (bool(first), bool(second)) == (bool(before), bool(after))
        whole = Counter(" ".join(printed(width, show_lines, table, TABLE, False)).split())
        assert Counter(each for row in rows for each in f"{row[1]} {row[2]} {row[3]}".split()) <= whole


def test_a_concordance_line_is_cut_or_wraps_around_its_keyword(printed):
    table = Table(LINE, ((7, "one two three four five six", "cat", "seven eight nine ten eleven"),))
    assert printed(47, show_lines, table, TABLE, True)[1:] == [" 7  four five six  cat   seven eight nine"]
    assert printed(48, show_lines, table, TABLE, False)[1:] == [
        "    one two three four",
        " 7            five six  cat   seven eight nine",
        "                              ten eleven",
    ]


@dataclass(frozen=True)
class Field:
    name: str
    values: tuple

    def __str__(self):
        return f"{self.name}: {' '.join(self.values)}"


class Summary(NamedTuple):
    new_words: int
    stored: tuple
    fields: tuple


def test_a_summary_gives_each_dataclass_a_line(printed):
    fields = Field("party", ("Whig", "Federalist", "None")), Field("year", ("1790",))
    summary = Summary(1234, ("distortion", "vectors (stale)"), fields)
    assert printed(33, show_summary, summary, TABLE) == [
        "new words  1,234",
        "stored     distortion,",
        "           vectors (stale)",
        "fields     party: Whig Federalist",
        "             None",
        "           year: 1790",
    ]
    assert len(printed(8, show_summary, summary, TABLE)) > 6
    (row,) = json.loads("".join(printed(999, show_summary, summary, OutputFormat.json)))
    assert row["fields"][1] == {"name": "year", "values": ["1790"]}
    (row,) = csv.DictReader(printed(999, show_summary, summary, OutputFormat.csv))
    assert row["fields"] == "party: Whig Federalist None, year: 1790"


def test_notes_wrap_only_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "10")
    note("one two three /a/long/path")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    note("one two three /a/long/path")
    note("one two three", wrap=False)
    assert capsys.readouterr().err == "one two three /a/long/path\none two\nthree\n/a/long/path\none two three\n"


def test_a_value_is_written_alike_whatever_shares_its_column(capsys):
    values = [
        1,
        2**70,
        -0.5,
        1e22,
        float("nan"),
        True,
        None,
        "",
        "é, b",
        '"%s"',
        "=A1",
        " +b c",
        "a\n=b",
        "\x1b",
        "\x85",
    ]
    values += [Decimal("1.5"), ("a", 1)]

    def written(form, column):
        show(Table(("100%", "n"), tuple((value, 0) for value in column)), form)
        out = capsys.readouterr().out
        return out[1:-2].split(",\n ") if form is OutputFormat.json else list(csv.reader(io.StringIO(out)))[1:]

    for form in OutputFormat.json, OutputFormat.csv:
        mixed = list(zip(values, written(form, values), strict=True))
        for (a, first), (b, second) in ((one, other) for one in mixed for other in mixed):
            assert written(form, [a, b]) == [first, second]


def test_every_command_fits_the_terminal(cli, monkeypatch):
    Path("a.txt").write_text("\n".join(topical_snippets(TOPICS, 20)))
    Path("gold.tsv").write_text("tea\tcoffee\t9\nship\tboat\t8\ntea\tship\t1\nanimal\tbeast\t7\nboat\tbeast\t2\n")
    Path("queries.txt").write_text("wild animals that hunt in the forest and feed in the zoo\ncartoons\n")
    commands = [
        "ingest a.txt --lang en",
        "stats",
        "similar tea coffee",
        "neighbours tea",
        "explain tea coffee",
        "concordance tea",
        "distortion",
        "evaluate gold.tsv --stemmer none --stemmer snowball",
        "sweep gold.tsv --step 50",
        "audit animal",
        "relevance a.txt --queries queries.txt --stemmer none --stemmer snowball",
        "diff none snowball",
        "sql 'SUMMARIZE snippets'",
    ]
    monkeypatch.setenv("COLUMNS", "40")
    for command in commands:
        done = cli(*shlex.split(command))
        assert done.out and max(map(cells, done.out.splitlines())) <= 40, (command, done.err)


def test_an_ascii_table_loads_no_rich(worked, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    assert "rich" not in modules_after("sql", "FROM snippets")
