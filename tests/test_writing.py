"""No command writes over what it reads, what the corpus came from, or the index."""

import io
import os
import shutil
import stat
from pathlib import Path

import pytest
from naive import TOPICS, topical_snippets

from morphindex import Index, MorphindexError

CORPUS = "\n".join(topical_snippets(TOPICS, 10)) + "\n"
RATED = "".join(f"cats chase n{n}\tdogs chase {'cats ' * (n % 4)}n{n}\t{n % 4}\n" for n in range(24))
# Each writes to OUT, and reads the files after it.
WRITERS = {
    "report": ("report --stemmer table:stems.png --out", ["stems.png"]),
    "stems": ("export --to tsv --stemmer repaired:table:stems.png --out", ["stems.png"]),
    "engine": ("export --to solr --fallback table:stems.png --out", ["stems.png"]),
    "list": ("export --to synonyms --min-count 1 --vocabulary words.png --out", ["words.png"]),
    "synonyms": ("export --to synonyms --reviewed review.png --out", ["review.png"]),
    "vectors": ("export --to word2vec --out", []),
    "sweep": ("sweep gold.png --stemmer table:stems.png --step 100 --plot", ["gold.png", "stems.png"]),
    "model": (
        "sts train rated.png --db morphindex.duckdb --stemmer repaired:table:stems.png --out",
        ["rated.png", "stems.png"],
    ),
}


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and path.suffix != ".duckdb"}


@pytest.fixture
def index():
    """Every file ends in .png, so that `--plot` may name it too."""
    contents = {
        "corpus.png": CORPUS,
        "named.png": '{"body": "tea in a named source"}\n',
        "harvested.png": "owls hunt\nnothing\nelse\n",
        "stems.png": "animals\tanimal\n",
        "words.png": "tea\ncoffee\n",
        "review.png": "tea\tcoffee\tyes\n",
        "gold.png": "tea\tcoffee\t3\nship\ttea\t1\nship\tboat\t4\n",
        "rated.png": RATED,
        "morphindex.overrides.txt": "apart animal animation\n",
    }
    for name, content in contents.items():
        Path(name).write_text(content)
    index = Index(lang="en")
    index.ingest("corpus.png")
    index.ingest("named.png", source="named", input_format="jsonl", column="body")
    index.harvest(["owls"], "files", url="harvested.png")
    index.materialize_vectors(4)
    return index


@pytest.mark.parametrize("writer", WRITERS)
def test_no_output_replaces_a_source_an_input_or_the_index(index, cli, writer):
    command, inputs = WRITERS[writer]
    Path("link.png").symlink_to("corpus.png")
    Path("hard.png").hardlink_to("named.png")
    Path("db.png").symlink_to(index.path)
    Path("overrides.png").symlink_to("morphindex.overrides.txt")
    Path("log.png").symlink_to("morphindex.duckdb.wal")
    before = files()
    before.pop(Path("db.png"))
    sources = "corpus.png", "named.png", "harvested.png", "link.png", "hard.png"
    for out in *sources, *inputs, "db.png", "overrides.png", "log.png":
        done = cli(*command.split(), out)
        assert (done.code, len(done.err.splitlines())) == (1, 1), out
        assert f"{out} is " in done.err
    assert files().items() >= before.items() and index.check().ok
    assert cli(*command.split(), "new.png").code == 0 and Path("new.png").stat().st_size


def test_text_that_was_piped_in_or_has_moved_is_spared(cli, monkeypatch):
    Path("piped.txt").write_text(CORPUS)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CORPUS.encode())))
    assert cli("ingest", "-", "--lang", "en").code == 0
    assert "text of the corpus" in cli("report", "--out", "piped.txt").err
    assert Path("piped.txt").read_text() == CORPUS


def test_a_removed_source_is_free_again(index):
    index.remove("named")
    index.report("named.png")
    assert Path("named.png").read_text().startswith("<!")


def test_a_model_spares_the_scores_beside_its_pairs_and_a_study_its_inputs(cli):
    rows = [line.rpartition("\t") for line in RATED.splitlines()]
    Path("STS.input.a.txt").write_text("".join(f"{pair}\n" for pair, _, _ in rows))
    Path("STS.gs.a.txt").write_text("".join(f"{score}\n" for _, _, score in rows))
    Path("gains.png").write_text(RATED)
    before = files()
    assert "is an input" in cli("sts", "train", "STS.input.a.txt", "--out", "STS.gs.a.txt").err
    study = "sts study --train gains.png --test gains.png --experiment table6 --plots ."
    assert "is an input" in cli(*study.split()).err
    assert files() == before


@pytest.mark.parametrize("name", ["report.html", "morphindex.duckdb"])
def test_a_replaced_file_keeps_its_mode_and_owner(worked, name):
    worked.report("report.html")
    Path(name).chmod(0o600)
    if os.geteuid() == 0:
        shutil.chown(name, "nobody", "nogroup")
    old = Path(name).stat()
    worked.report(name) if name == "report.html" else worked.compact()
    new = Path(name).stat()
    assert new.st_ino != old.st_ino
    assert (stat.S_IMODE(new.st_mode), new.st_uid, new.st_gid) == (0o600, old.st_uid, old.st_gid)
    assert sorted(path.name for path in Path().iterdir()) == ["morphindex.duckdb", "report.html"]


def test_the_folder_is_synced_after_each_rename(monkeypatch):
    events, fsync, replace = [], os.fsync, Path.replace
    monkeypatch.setattr(os, "fsync", lambda file: (events.append(stat.S_ISDIR(os.fstat(file).st_mode)), fsync(file)))
    monkeypatch.setattr(Path, "replace", lambda *paths: (events.append("rename"), replace(*paths)))
    index = Index(lang="en")
    index.ingest_texts(["cats drink milk"], "texts")
    index.compact()
    index.export("tsv", "stems.tsv")
    assert events == ["rename", True, "rename", True, False, "rename", True]


@pytest.mark.parametrize("ending", [".gz", ".bz2", ".zst", ".zstd"])
def test_what_is_written_compressed_is_read_back(worked, ending):
    from morphindex.files.embeddings import read_vectors

    worked.materialize_vectors(3, min_count=1)
    stored = dict(worked.sql("SELECT word, vector FROM vectors"))
    for name in "vectors.bin", "vectors.txt":
        worked.export("word2vec", name + ending)
        assert read_vectors(name + ending, ["cat"], "en").rows[0].tolist() == pytest.approx(stored["cat"], abs=1e-6)
    worked.export("tsv", f"stems.tsv{ending}", stemmer="snowball")
    assert list(worked.stems(f"table:stems.tsv{ending}")) == list(worked.stems())


def test_a_failed_write_keeps_the_old_file(worked, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    Path("report.html").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(MorphindexError, match="No space left"):
        worked.report("report.html")
    assert files() == {Path("report.html"): b"old"}


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_overrides_that_are_kept_under_another_name_are_spared(worked, cli, link):
    Path("decisions.txt").write_text("apart cat cats\n")
    link(Path("morphindex.overrides.txt"), "decisions.txt")
    assert "your overrides" in cli("export", "--to", "tsv", "--out", "decisions.txt").err
    assert Path("decisions.txt").read_text() == "apart cat cats\n"
