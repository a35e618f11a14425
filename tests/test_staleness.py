"""Nothing old passes as current."""

import json
import random
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import duckdb
import numpy as np
import processes
import pytest
from naive import TOPICS, random_snippets, snowball, topical_snippets

from morphindex import Index, MorphindexError

OVERRIDES, TABLE = Path("morphindex.overrides.txt"), Path("stems.tsv")
GOLD = "animal\tanimals\t4\ntea\tcoffee\t3\nship\ttea\t1\nship\tboat\t3.5\ncartoon\tbeast\t0\n"


def stale(view, where="true"):
    return {flag for (flag,) in Index().sql(f"SELECT stale FROM {view} WHERE {where}")}


def in_a_plain_client(query):
    with duckdb.connect("morphindex.duckdb", read_only=True) as client:
        return client.sql(query).fetchall()


@pytest.fixture
def index(index_of):
    Path("gold.tsv").write_text(GOLD)
    TABLE.write_text("animals\tanimal\ncartoons\tcartoon\n")
    return index_of(topical_snippets(TOPICS, 20))


@pytest.mark.parametrize(
    ("stemmer", "file", "line"),
    [
        ("repaired", OVERRIDES, "apart animal animals\n"),
        ("table:stems.tsv", TABLE, "coffee\ttea\n"),
        ("repaired:table:stems.tsv", TABLE, "coffee\ttea\n"),
        (f"command:{shlex.quote(sys.executable)} stem.py", Path("stem.py"), "# edited\n"),
    ],
    ids=["overrides", "table", "repaired table", "program"],
)
def test_an_edited_input_makes_every_result_stale(index, monkeypatch, stemmer, file, line):
    Path("stem.py").write_text("import sys\nfor line in sys.stdin: print(line.strip().rstrip('s'))\n")
    index.materialize_vectors(5, stemmer=stemmer)
    index.materialize_neighbourhoods(stemmer=stemmer)
    index.distortion(stemmer)
    index.evaluate("gold.tsv", measure="similarity", stemmer=stemmer)
    Path("elsewhere").mkdir()
    monkeypatch.setenv("MORPHINDEX_DB", str(index.path))
    views, named = ("vectors", "neighbourhoods", "distortion", "evaluations"), f"stemmer = $${stemmer}$$"
    with monkeypatch.context() as moved:
        moved.chdir("elsewhere")
        assert [stale(view, named) for view in (*views, "stemmers")] == [{False}] * 5
    with file.open("a") as edited:
        edited.write(line)

    before = index.path.read_bytes()
    assert [stale(view, named) for view in (*views, "stemmers")] == [{True}] * 5
    assert not index.sql(f"FROM stem_dice WHERE {named} AND stem1 = 'cup'")
    assert index.path.read_bytes() == before
    (row,) = scores = index.similar("animal", "animals", "vector")
    assert row.stale and "stale" in scores.notes[-1] and index.neighbours("tea", "vector")[0].stale
    assert in_a_plain_client("SELECT DISTINCT stale FROM vectors") == [(True,)]
    assert "vectors (stale)" in index.stats().stored
    with pytest.raises(MorphindexError, match="materialize vectors"):
        index.export("word2vec", "vectors.txt")

    index.materialize_vectors(5, stemmer=stemmer)
    assert [stale(view, named) for view in ("vectors", "stemmers", "distortion")] == [{False}, {False}, {True}]


def test_an_edit_that_is_undone_or_changes_no_stem_costs_no_result(index):
    index.materialize_vectors(5, stemmer="repaired:table:stems.tsv")
    OVERRIDES.write_text("apart animal animals\n")
    assert index.similar("tea", "ship", "vector")[0].stale
    OVERRIDES.write_text("# none\n")
    assert not index.similar("tea", "ship", "vector")[0].stale
    TABLE.write_text(f"# mine\n{TABLE.read_text()}")
    index.stems("table:stems.tsv")
    assert in_a_plain_client("SELECT DISTINCT stale FROM vectors") == [(False,)]


def test_a_removal_makes_the_repair_stale(index):
    index.ingest_texts(["tea cup animal"], "more")
    index.stems("repaired")
    index.remove("more")
    verdicts = dict(in_a_plain_client("SELECT stemmer, stale FROM stemmers"))
    assert verdicts == {"snowball": False, "learned": True, "repaired": True}
    assert in_a_plain_client("SELECT DISTINCT stemmer FROM stem_dice WHERE stem1 = 'tea'") == [("snowball",)]


def test_an_evaluation_is_as_stale_as_its_vectors_and_its_ratings(index):
    index.materialize_vectors(5)
    index.ingest_texts(["tea cup"], "more")
    index.evaluate("gold.tsv", measure=["vector", "dice"])
    assert (stale("evaluations", "measure = 'vector'"), stale("evaluations", "measure = 'dice'")) == ({True}, {False})
    index.materialize_vectors(5)
    index.evaluate("gold.tsv", measure=["vector", "dice"])
    index.materialize_vectors(5)
    assert stale("evaluations") == {False}
    index.materialize_vectors(3)
    assert stale("evaluations") == {True}
    index.evaluate("gold.tsv", measure=["vector", "dice"])
    Path("gold.tsv").write_text(GOLD.replace("3.5", "2"))
    assert stale("evaluations") == {True}


def test_stored_neighbours_follow_the_ranking(index_of):
    index, options = index_of(random_snippets(3, 150)), {"rules": 50, "n": 5}
    twin = Index(shutil.copy(index.path, "twin.duckdb"))
    index.distortion()
    index.materialize_neighbourhoods(**options)
    old = index.neighbours("the", **options)
    for each in index, twin:
        each.distortion(n=2, scale="max", min_count=20)
    assert stale("neighbourhoods") == {True}
    assert index.neighbours("the", **options).rows == twin.neighbours("the", **options).rows != old.rows


def test_a_new_release_of_a_stemmer_is_noticed(index):
    index.materialize_vectors(5)
    script = "import Stemmer, morphindex as m; Stemmer.version = lambda: '99'; print(m.Index().stats().stored)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "vectors (stale)" in done.stdout, done.stderr


def test_a_changed_constant_makes_its_results_stale(index):
    for measure in "similarity", "dice":
        index.materialize_neighbourhoods(measure)
    environment = processes.copy_of_package("site")
    module = Path("site/morphindex/similarity/blend.py")
    module.write_text(module.read_text().replace("\n_LIKENESS_WORTH = 80\n", "\n_LIKENESS_WORTH = 90\n"))
    done = processes.run("sql", "SELECT DISTINCT measure, stale FROM neighbourhoods", "--format=json", env=environment)
    assert {row["measure"]: row["stale"] for row in json.loads(done.stdout)} == {"similarity": True, "dice": False}


def test_a_method_that_gives_other_results_has_another_fingerprint(index_of):
    """If a figure moves here and its fingerprint does not, raise the method's revision in fingerprints.py."""
    from morphindex.runtime.fingerprints import fingerprint

    index = index_of(topical_snippets(TOPICS, 20))
    Path("gold.tsv").write_text(GOLD)
    index.materialize_vectors(50)
    scores = {row.measure: row.score for row in index.similar("beast", "animals")}
    figures = {
        "paper": sum(scores[name] for name in ("dice", "context", "neighbour-max", "neighbour-squares")),
        "similarity": index.similar("of", "tea", "similarity")[0].score,
        "vectors": index.similar("cup", "tea", "vector")[0].score,
        "distortion": sum(row.distortion or 0 for row in index.distortion()),
        "evaluation": index.evaluate("gold.tsv", measure="context")[0].pearson_low,
        "morphology": len({row.stem for row in index.stems("learned:none")}) + index.audit()[0].confidence,
        "repair": len({row.stem for row in index.stems("repaired")}),
    }
    known = {
        "paper": ("1.4f53cda1", 3.6506),
        "similarity": ("3.3f04e1fe", 0.2023),
        "vectors": ("3.7d0ebc6a", 0.5326),
        "distortion": ("1.ab45b855", 1.3337),
        "evaluation": ("1.52d1fe41", 0.3360),
        "morphology": ("3.dcf7de0a", 56.9719),
        "repair": ("3.dc0cdfb4", 54),
    }
    assert {name: (fingerprint(f"method:{name}"), pytest.approx(figures[name], abs=2e-3)) for name in known} == known


class History:
    """Random changes to an index and its inputs, with the call that made each stored result."""

    STEMMERS = "snowball", "repaired", "table:stems.tsv"

    def __init__(self, seed):
        self.rng, self.index, self.pool = random.Random(seed), Index(lang="en"), random_snippets(seed, 90)
        self.words = sorted({word for text in self.pool[:50] for word in text.replace("!", "").split()})
        self.sources, self.rankings, self.results = {}, {}, {}
        Path("gold.tsv").write_text(
            "".join(f"{a}\t{b}\t{n % 5}\n" for n, (a, b) in enumerate(zip(self.words, self.words[3:], strict=False)))
        )
        self.ingest("base", self.pool[:50])
        self.edit_table()

    def ingest(self, source=None, texts=None):
        source, texts = source or self.rng.choice("ab"), texts or self.rng.sample(self.pool, 8)
        self.index.ingest_texts(texts, source)
        self.sources.setdefault(source, set()).update(texts)

    def remove(self):
        if source := min(self.sources.keys() - {"base"}, default=None):
            self.index.remove(source)
            del self.sources[source]

    def edit_overrides(self):
        word = self.rng.choice(self.words)
        mates = {other for other in self.words if snowball(other) == snowball(word)} | {word, "the", "of"}
        OVERRIDES.write_text(self.rng.choice(["", f"apart {' '.join(sorted(mates))}\n", f"together {word} the of\n"]))

    def edit_table(self):
        TABLE.write_text("".join(f"{word}\t{snowball(word)}\n" for word in self.rng.sample(self.words, 10)))

    def rank(self):
        stemmer = self.rng.choice(self.STEMMERS)
        options = {"n": self.rng.choice([2, 100]), "scale": self.rng.choice(["bounded", "max"])}
        self.index.distortion(stemmer, **options)
        self.rankings[stemmer] = options

    def store(self):
        stemmer = self.rng.choice(self.STEMMERS)
        options = {"stemmer": stemmer, "rules": self.rng.choice([50, 100])}
        measure, own = self.rng.choice(["dice", "similarity"]), f"stemmer = '{stemmer}'"
        own += f" AND measure = '{measure}'"
        share = f"settings.rules::DOUBLE = {options['rules']}"
        query, call = self.rng.choice(
            [
                (
                    f"SELECT word, rank, round(score, 6), stale FROM neighbourhoods WHERE {own}",
                    lambda index: index.materialize_neighbourhoods(measure, **options),
                ),
                (
                    "SELECT a.word, b.word, list_dot_product(a.vector, b.vector), a.stale FROM vectors a, vectors b",
                    lambda index: index.materialize_vectors(3, **options),
                ),
                (
                    f"SELECT dataset, covered, pearson, stale FROM evaluations WHERE {own} AND {share}",
                    lambda index: index.evaluate("gold.tsv", measure=measure, **options),
                ),
            ]
        )
        call(self.index)
        self.results[query] = call

    def checks(self):
        """Each query, with the call that gives its fresh answer."""
        yield from self.results.items()
        for stemmer in self.STEMMERS:
            own = f"stemmer = '{stemmer}'"
            yield f"SELECT rule, rank, distortion, stale FROM distortion WHERE {own}", lambda index: None
            query = f"SELECT stem1, stem2, dice, stale FROM stem_dice RIGHT JOIN stemmers USING (stemmer) WHERE {own}"
            yield query, lambda index, stemmer=stemmer: index.stems(stemmer)

    def rebuilt(self, name):
        fresh = Index(f"{name}.duckdb", lang="en")
        fresh.ingest_texts(sorted(set().union(*self.sources.values())), "all")
        Path(f"{name}.overrides.txt").write_text(OVERRIDES.read_text() if OVERRIDES.exists() else "")
        for stemmer, options in self.rankings.items():
            fresh.distortion(stemmer, **options)
        return fresh


@pytest.mark.parametrize("seed", range(2))
def test_after_any_history_what_is_not_stale_equals_a_fresh_result(seed):
    history, seen = History(seed), Counter()
    changes = [history.ingest, history.remove, history.edit_overrides, history.edit_table, history.rank]
    for step, change in enumerate(history.rng.sample(changes, 5) + history.rng.sample(changes, 2)):
        history.store()
        history.store()
        change()
        fresh = history.rebuilt(f"fresh{step}")
        for query, call in history.checks():
            rows = history.index.sql(f"{query} ORDER BY 1, 2")
            flags = {row[3] for row in rows}
            seen.update(flags)
            if False in flags:
                call(fresh)
                expected = fresh.sql(f"{query} ORDER BY 1, 2")
                assert [row[:2] for row in rows] == [row[:2] for row in expected], (step, query)
                np.testing.assert_allclose(*([row[2] or 0 for row in each] for each in (rows, expected)), atol=2e-3)
    assert seen[True] >= 3 and seen[False] >= 10
