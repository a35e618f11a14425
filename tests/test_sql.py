"""`sql` reads anything and writes nothing."""

from pathlib import Path

import pytest

from morphindex import MorphindexError

COPY = "WITH c AS (COPY (SELECT 1) TO 'f.csv' (FORMAT csv)) FROM c"
LOGGING = "(storage = 'file', storage_path = 'f.csv')"
WRITING = [
    COPY,
    COPY.replace("f.csv", "morphindex.duckdb"),
    COPY.replace("COPY ", "cOpY\u00a0/* ) */"),
    f"({COPY})",
    f"FROM ({COPY})",
    f"{COPY} UNION ALL SELECT 2",
    f"EXPLAIN ANALYZE {COPY}",
    f"EXPLAIN (ANALYZE, FORMAT json) {COPY}",
    f"SUMMARIZE {COPY}",
    f"FROM query($${COPY}$$)",
    f"FROM json_execute_serialized_sql(json_serialize_sql($${COPY}$$))",
    "WITH c AS (COPY (SELECT 1) TO 'f.csv' (FORMAT csv)) PIVOT c ON Count USING count(*)",
    "EXPLAIN WITH c AS (WITH d AS (SELECT 1) /* x */ COPY d\u00a0TO 'f.csv') PIVOT c ON Count USING count(*)",
    "WITH c AS MATERIALIZED (copy(SELECT 1)to'f.csv') FROM (PIVOT c ON Count USING count(*))",
    f"PIVOT ({COPY}) ON Count USING count(*)",
    "EXPLAIN ANALYZE COPY words TO 'f.csv'",
    "COPY words TO 'f.csv'",
    "SELECT 1; COPY words TO 'f.csv'",
    "SELECT 1); COPY words TO 'f.csv'; FROM (SELECT 1",
    "SELECT 1\0; COPY words TO 'f.csv'",
    "EXPORT DATABASE 'out'",
    "ATTACH 'other.duckdb'",
    "DELETE FROM _words",
    "WITH d AS (DELETE FROM _words RETURNING 1) FROM d",
    "SET profile_output = 'f.csv'",
    "PRAGMA enable_profiling",
    "CHECKPOINT",
    f"CALL enable_logging{LOGGING}",
    f"FROM enable_logging{LOGGING}",
    f'FROM system.main."ENABLE_logging" /* ( */ -- x\n \u2003{LOGGING}',
    f"SELECT (SELECT count(*) FROM enable_logging{LOGGING})",
    f"FROM query($$FROM enable_$$ || $$logging{LOGGING}$$)",
    f'FROM U&"enable\\005flogging"{LOGGING}',
    f"FROM 'enable_logging'{LOGGING}",
    f"FROM enable_logging/**/{LOGGING}",
    f"FROM enable_logging\v\f{LOGGING}",
    "FROM enable_profiling(format = 'json', save_location = 'f.csv')",
]


@pytest.mark.parametrize("query", WRITING)
def test_sql_writes_no_file(worked, query):
    Path("f.csv").write_text("mine")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(MorphindexError):
        worked.sql(query)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("query", [COPY, "COPY words TO 'f.csv'", "SELECT 1; DROP VIEW words", "FROM checkpoint()"])
def test_the_refusal_says_why(worked, cli, query):
    assert "read-only" in cli("sql", query).err


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("SELECT word, frequency, kind FROM words JOIN 'mine.csv' USING (word)", [("cat", 3, "pet")]),
        ("SELECT kind FROM read_csv('m*.csv') WHERE word = 'é'; -- the end", [("x",)]),
        (
            "PIVOT (FROM words WHERE word IN ('cat', 'dog')) ON word USING sum(frequency) ORDER BY sentences",
            [(2, None, 2), (3, 3, None)],
        ),
        ("UNPIVOT (FROM words WHERE word = 'dog') ON frequency", [("dog", 2, "frequency", 2)]),
        ("/* first */ SELECT 'copy (' AS copy, 'query(' AS query, 1 AS to;;", [("copy (", "query(", 1)]),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 2) FROM n", [(1,), (2,)]),
        ("WITH a AS -- the inner query\n(SELECT 1) FROM a", [(1,)]),
        ("SELECT 1 AS n, 2 AS n", [(1, 2)]),
        ("VALUES (1) -- no line end", [(1,)]),
    ],
)
def test_sql_reads(worked, cli, query, rows):
    Path("mine.csv").write_text("word,kind\ncat,pet\né,x\n", encoding="utf-8")
    assert [tuple(row.values()) for row in cli("sql", query, "--format", "json").rows] == rows


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("EXPLAIN FROM words", "_words"),
        ("explain analyze FROM dice WHERE word1 = 'cat';", "_postings"),
        ("EXPLAIN (FORMAT json) SELECT 1", '"children"'),
        ("DESCRIBE words", "frequency"),
        ("SHOW TABLES", "stem_dice"),
        ("SHOW ALL TABLES", "stem_dice"),
        ("SUMMARIZE words", "water"),
    ],
)
def test_sql_describes(worked, cli, query, shown):
    assert shown in cli("sql", query).out


def test_a_plan_keeps_its_lines(worked, cli):
    assert len(cli("sql", "EXPLAIN FROM words").out.splitlines()) > 10


def test_a_long_result_keeps_its_order(worked):
    rows = worked.sql("SELECT i FROM range(300000) t(i) ORDER BY hash(i), i")
    assert list(rows) == list(worked.sql("SELECT unnest(list(i ORDER BY hash(i), i)) FROM range(300000) t(i)"))


def test_a_column_that_was_asked_for_is_printed(worked, cli):
    worked.distortion(min_count=1)
    assert cli("sql", "SELECT stale FROM distortion").out.split() == ["stale", "no"]
    assert "stale" not in cli("similar", "cat", "dog").out


def test_a_query_has_a_memory_limit(worked):
    def limit(**options):
        ((text,),) = worked.sql("SELECT current_setting('memory_limit')", **options)
        return float(text.split()[0]) * {"MiB": 2**20, "GiB": 2**30}[text.split()[1]]

    assert 2e9 < limit() < 4e9
    assert limit(memory_limit="800MB") < 8e8


def test_a_private_index_spills_to_a_private_folder(worked):
    worked.path.chmod(0o600)
    batches = worked.sql_batches("SELECT current_setting('temp_directory')")
    ((folder,),) = next(batches)
    assert Path(folder).stat().st_mode & 0o777 == 0o700
    batches.close()
    assert not Path(folder).exists()
