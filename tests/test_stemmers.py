import sys
from pathlib import Path

import pytest

from morphindex import MorphindexError
from morphindex.stemmers.base import rules_of


def changed(index, stemmer):
    return {row.word: row.stem for row in index.stems(stemmer) if row.rule}


@pytest.mark.parametrize(
    ("word", "stem", "rule"),
    [
        ("cat", "cat", ""),
        ("cats", "cat", "-s"),
        ("making", "make", "-ing→e"),
        ("happy", "happi", "-y→i"),
        ("häuser", "haus", "-er"),
        ("schön", "schon", "(fold)"),
        ("gemacht", "machen", "ge- -t→en"),
        ("sang", "sing", "-a-→i"),
        ("δρόμος", "δρομ", "-ος"),
        ("الكتاب", "كتاب", "ال-"),
        ("kitapları", "kitap", "-ları"),
    ],
)
def test_rules_read_as_a_linguist_writes_them(word, stem, rule):
    assert rules_of([word], [stem], "tr" if "ı" in word else "de") == [rule]


def test_stemmers_live_side_by_side_and_catch_up(worked):
    Path("stems.tsv").write_text("\ufeffword\tstem\r\nCats\tfeline\r\ncat\tfeline\r\nmilk\t\r\n")
    Path("cut.py").write_text("import sys\nfor line in sys.stdin: print(line.strip()[:4])")
    command = f"command:{sys.executable} cut.py"
    assert changed(worked, "table:stems.tsv") == {"cat": "feline", "cats": "feline"}
    assert changed(worked, "porter")["drinks"] == changed(worked, "simplemma")["drinks"] == "drink"
    assert changed(worked, command)["water"] == "wate"
    worked.ingest_texts(["waterfall"], "more")
    assert worked.similar("water", "waterfall", "dice", stemmer=command)[0].score == 1
    assert len(worked.stats().stemmers) == 5
    assert worked.check().ok


def test_a_tables_header_tells_its_columns(worked):
    Path("stems.csv").write_text("Lemma;Form\nfeline;cats\n")
    assert changed(worked, "table:stems.csv") == {"cats": "feline"}


def test_each_word_is_stemmed_once(worked):
    seen = []

    def stemmer(word):
        seen.append(word)
        return word[:3]

    assert worked.similar("cat", "cats", "dice", stemmer=stemmer)[0].score == 1
    worked.distortion(stemmer, min_count=1)
    assert sorted(seen) == sorted(word for (word,) in worked.sql("SELECT word FROM words"))


def test_an_edited_table_replaces_its_stems_and_outdates_its_ranking(worked):
    Path("stems.tsv").write_text("cats\tcat\n")
    worked.distortion("table:stems.tsv")
    Path("stems.tsv").write_text("dogs\tdog\n")
    assert changed(worked, "table:stems.tsv") == {"dogs": "dog"}
    assert list(worked.sql("SELECT stale FROM distortion")) == [(True,)]


def test_cistem(index_of):
    assert changed(index_of(["Häuser gemacht"], "de"), "cistem") == {"häuser": "hau", "gemacht": "mach"}


@pytest.mark.parametrize(
    ("stemmer", "message"),
    [
        ("klingon", "Unknown stemmer"),
        ("table:missing.tsv", "missing.tsv"),
        ("command:no-such-program", "failed"),
        ("command:false", "exited with 1"),
        ("command:head -n 1", "gave 1 stems"),
        ("command:cat; touch made", "failed"),
    ],
)
def test_a_failing_stemmer_stores_nothing(worked, stemmer, message):
    with pytest.raises(MorphindexError, match=message):
        worked.distortion(stemmer)
    assert worked.stats().stemmers == ("snowball",)
    assert not Path("made").exists()


@pytest.mark.parametrize(
    ("stemmer", "langs", "word", "stem"),
    [
        ("snowball", "no nb nn", "bilene", "bil"),
        ("simplemma", "no nb", "bilene", "bil"),
        ("simplemma", "hr bs sr sh", "gradovima", "grad"),
    ],
)
def test_each_library_gets_its_own_code_for_a_language(index_of, stemmer, langs, word, stem):
    for lang in langs.split():
        assert index_of([word], lang, f"{lang}.duckdb").stems(stemmer)[0].stem == stem
