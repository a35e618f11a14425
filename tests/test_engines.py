"""Each export in the real engine, under the very configuration that `export` printed."""

import json
import re
from itertools import combinations
from pathlib import Path

import pytest
import servers.lucene
import servers.postgres

import morphindex
from morphindex.search import lucene
from morphindex.search.postgres import ALGORITHMS, configuration

OPENSEARCH = pytest.param("opensearch", marks=pytest.mark.opensearch)
ENGINES = pytest.mark.parametrize("target", ["postgres", "solr", OPENSEARCH])
LUCENES = pytest.mark.parametrize("target", ["solr", OPENSEARCH])


@pytest.fixture(scope="module")
def postgres():
    with servers.postgres.running() as server:
        yield server


@pytest.fixture(scope="module")
def solr():
    with servers.lucene.running() as server:
        yield server


@pytest.fixture
def shipped(request, target, cli, index_of):
    """Export classes such as `a b | c`, most frequent word first, and load them. Gives a function of some words."""

    def ship(classes, lang="en", *options):
        words = classes.replace("|", " ").split()
        index_of([" ".join([word] * (len(words) - at)) for at, word in enumerate(words)], lang)
        rows = (f"{word}\tclass{at}\n" for at, members in enumerate(classes.split("|")) for word in members.split())
        Path("classes.tsv").write_text("".join(rows), encoding="utf-8")
        done = cli("export", "--to", target, "--stemmer", "table:classes.tsv", "--out", f"{lang}.txt", *options)
        assert done.code == 0, done.err
        analyse = request.getfixturevalue(target).load(done.out, f"{lang}.txt")
        return lambda text: dict(zip(text.split(), analyse(text.split()), strict=True))

    return ship


def assert_classes(analyse, classes):
    """Two words have the same tokens exactly if no `|` stands between them."""
    number = {word: at for at, members in enumerate(classes.split("|")) for word in members.split()}
    tokens = analyse(" ".join(number))
    assert all(tokens.values()), tokens
    wrong = [(a, b) for a, b in combinations(number, 2) if (tokens[a] == tokens[b]) != (number[a] == number[b])]
    assert not wrong, tokens


@ENGINES
def test_classes_hold_and_unseen_forms_are_still_stemmed(shipped):
    analyse = shipped("animal animals | animation | walked | run ran")
    assert_classes(analyse, "animal Animals ANIMAL | animation | walked walking walks | run ran running | jumps jumped")


@ENGINES
def test_classes_do_not_depend_on_the_engines_snowball(shipped):
    # Snowball 2, which these engines have, stems the first four to `univers`. Snowball 3 does not.
    classes = "universe universes | university | universal | added adding | ad ads"
    assert_classes(shipped(classes), classes)


@ENGINES
def test_an_unseen_word_cannot_reach_a_class_that_was_split_off(shipped):
    # Snowball stems `accidentally` to `accident`, and `accident` to `accid`.
    assert_classes(shipped("accidence | accident accidents"), "accidence | accident accidents | accidentally")


@ENGINES
def test_without_a_fallback_unseen_words_stay_apart(shipped):
    analyse = shipped("animals animal | animation", "en", "--fallback", "none")
    assert_classes(analyse, "animals animal | animation | anim | class0 | walked | walks")


@ENGINES
@pytest.mark.parametrize(
    ("lang", "classes", "expected"),
    [
        ("de", "wesen wesens | weser | maße | masse", "Wesen WESENS | Weser | Maße | Masse | Häuser Haus"),
        ("el", "δρόμος δρομος οδός | νόμος", "Δρόμος ΔΡΟΜΟΣ οδός | νόμος | θάλασσα θάλασσας"),
        ("tr", "ılık sıcak | ilik | ırmak nehir", "ılık SICAK | İLİK ilik | Irmak nehir | kitap kitaplar"),
        ("fr", "eau eaux onde | animal | animation", "eau onde | animal | animation | chanter chantez"),
        ("ar", "كتاب والكتاب كتب | كتابة", "كتاب والكتاب كتب | كتابة | الطالب طالب"),
    ],
)
def test_other_languages_behind_the_engines_lower_casing(shipped, lang, classes, expected):
    assert_classes(shipped(classes, lang), expected)


@LUCENES
def test_arabic_behind_the_engines_normaliser(shipped):
    analyse = shipped("مدرسة مدارس المدرسة | مدرس | أحمد | مستشفى مشافي", "ar")
    assert_classes(analyse, "مَدْرَسَة مدرســـة مدرسه مدارس المدرسة | مدرس | أحمد احمد | مستشفى مستشفي مشافي")


@LUCENES
@pytest.mark.parametrize(
    ("lang", "classes", "expected"),
    [
        (
            "en",
            "animal | animation | 1,000 | don't | mp3s",
            "animal animal’s | animation animation's | 1 | 1,000 | 000",
        ),
        ("fr", "animal | animation", "animal l'animal | animation L’animation"),
        ("tr", "ankara başkent", "Ankara'da başkent"),
        ("fa", "کتاب کتاب\u200cها", "کتاب کتاب\u200cها"),
    ],
)
def test_words_with_more_than_letters(shipped, lang, classes, expected):
    assert_classes(shipped(classes, lang), expected)


@pytest.mark.parametrize("target", ["postgres"])
def test_postgres_keeps_its_stop_words_and_finds_the_right_rows(shipped, postgres):
    assert shipped("the | animal animals | animation")("The animals") == {"The": [], "animals": ["anim"]}
    found = postgres.sql(
        """SELECT text FROM unnest(ARRAY['An animal sleeps.', 'The animation ends.', 'An animal-like cry']) AS text
        WHERE to_tsvector('morphindex_en', text) @@ websearch_to_tsquery('morphindex_en', 'the animals')"""
    )
    assert found == ["An animal sleeps.", "An animal-like cry"]


def test_postgres_has_every_fallback_and_stop_list_that_a_configuration_names(postgres):
    (postgres.dictionaries / "empty.syn").touch()
    postgres.sql("\n".join(configuration(f"all_{name}", "empty", name, name) for name in ALGORITHMS))
    assert postgres.sql("SELECT count(*) FROM pg_ts_config WHERE cfgname LIKE 'all\\_%'") == [str(len(ALGORITHMS))]


@LUCENES
def test_lucene_has_every_fallback_that_a_configuration_names(request, target):
    Path("rules.txt").write_text("a\tb\n" if target == "solr" else "a => b\n")
    configure = lucene.solr_field_type if target == "solr" else lucene.opensearch_settings
    for name in lucene.ALGORITHMS - (lucene.SINCE_9 if target == "solr" else set()):
        settings = configure("text", lucene.stemming_chain("xx", "rules.txt", name))
        assert request.getfixturevalue(target).load(settings, "rules.txt")(["A"]) == [["b"]]


@LUCENES
def test_only_reviewed_synonyms_reach_the_engine(request, target, worked):
    rows = "car\tautomobile\tyes", "car\twagon\tyes", "black\twhite\tno", "tea\tcoffee\t?", "1,000\tthousand\tyes"
    Path("review.tsv").write_text("\n".join([*rows, "a=>b\tc\tyes"]))
    done = worked.export("synonyms", "synonyms.txt", reviewed="review.tsv")
    solr = lucene.solr_field_type("text", lucene.synonym_chain("en", "synonyms.txt"))
    analyse = request.getfixturevalue(target).load(solr if target == "solr" else done.configuration, "synonyms.txt")
    found = analyse(["Car", "automobile", "black", "tea", "thousand", "1", "a"])
    assert list(map(sorted, found)) == [
        ["automobile", "car", "wagon"],
        ["automobile", "car"],
        ["black"],
        ["tea"],
        ["1,000", "thousand"],
        ["1"],
        ["a"],
    ]


@pytest.mark.opensearch
def test_an_opensearch_analyser_from_its_audit_to_a_search(opensearch, index_of):
    texts = ["An animal sleeps.", "The animation ends.", "Two animals walked."]
    own = f"opensearch:{opensearch.url}?analyzer=english"
    index = index_of(texts)
    Path("fixed.tsv").write_text(
        "".join(f"{row.word}\t{row.stem}\n" for row in index.stems(stemmer=own) if row.word != "animation")
    )
    done = index.export("opensearch", "fixed.txt", stemmer="table:fixed.tsv", fallback=own)
    settings = json.loads(done.configuration)
    settings["settings"]["analysis"]["analyzer"]["morphindex_en"]["filter"].append("porter_stem")
    settings["mappings"] = {"properties": {"text": {"type": "text", "analyzer": "morphindex_en"}}}
    name = opensearch.create(settings, "fixed.txt")
    for text in texts:
        opensearch.call("POST", f"{name}/_doc?refresh=true", {"text": text})

    def search(word):
        hits = opensearch.call("POST", f"{name}/_search", {"query": {"match": {"text": word}}})["hits"]["hits"]
        return sorted(texts.index(hit["_source"]["text"]) for hit in hits)

    assert [search(word) for word in ("animals", "animation", "walking")] == [[0, 2], [1], [2]]


def test_postgres_gets_porters_dutch_under_either_name(postgres, index_of):
    done = index_of(["de lichamelijke boeken"], "nl").export("postgres", "dutch.syn", stemmer="snowball")
    # From version 19 on the first name exists, and the second is another algorithm.
    assert re.findall(r"LANGUAGE = (\w+)", done.configuration) == ["dutch_porter", "dutch"]
    assert postgres.load(done.configuration, "dutch.syn")(["lichamelijk", "lichamelijke"]) == [["licham"]] * 2
    assert "Dutch_porter" in " ".join(morphindex.Index().export("solr", "dutch.txt").notes)
