"""Each export in the real engine, under the very configuration that `export` printed."""

import json
import os
import re
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import pytest
import servers.lucene
import servers.postgres
import wordfreq

import morphindex
from morphindex.search import lucene, schemas
from morphindex.search.fallback import Fallback, own_algorithm
from morphindex.search.postgres import ALGORITHMS, dictionary_sql
from morphindex.stemmers.packaged import snowball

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


def configured(target, chain):
    analysers = schemas.Analysers("text", {"": [*lucene.normalisers("xx"), *chain]})
    return (schemas.solr_schema if target == "solr" else schemas.opensearch_body)(analysers, [])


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
    postgres.sql("\n".join(dictionary_sql(f"all_{name}", "empty", name, name) for name in ALGORITHMS))
    assert postgres.sql("SELECT count(*) FROM pg_ts_config WHERE cfgname LIKE 'all\\_%'") == [str(len(ALGORITHMS))]


@LUCENES
def test_lucene_has_every_fallback_that_a_configuration_names(request, target):
    Path("rules.txt").write_text("a\tb\n" if target == "solr" else "a => b\n")
    for name in lucene.ALGORITHMS - (lucene.SINCE_9 if target == "solr" else set()):
        settings = configured(target, lucene.stemming("xx", lucene.rules_filter("xx", "rules.txt"), name, False))
        assert request.getfixturevalue(target).load(settings, "rules.txt")(["A"]) == [["b"]]


@LUCENES
def test_only_reviewed_synonyms_reach_the_engine(request, target, worked):
    rows = "car\tautomobile\tyes", "car\twagon\tyes", "black\twhite\tno", "tea\tcoffee\t?", "1,000\tthousand\tyes"
    Path("review.tsv").write_text("\n".join([*rows, "a=>b\tc\tyes"]))
    done = worked.export("synonyms", "synonyms.txt", reviewed="review.tsv")
    solr = configured("solr", [lucene.synonym_filter("en", "synonyms.txt")])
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


PRODUCTS = [
    "Das Fahrrad ist rot",
    "Das Damenfahrrad ist rot",
    "Das Kinderfahrrad ist rot",
    "Die Dame ist klug",
    "Ein Handy mit 3.5 Zoll",
    "Ein Mobiltelefon mit 3 Tasten",
    "Ein Telefon ist mobil genug",
    "Die Mäuse spielten",
    "Ein Spielzeug für O'Neill\\",
    "Ein Notebook",
    "Ein Rechner",
]
BICYCLE, LADIES, CHILDS, LADY, HANDY, MOBILE, PHONE, MICE, TOY, NOTEBOOK, COMPUTER = PRODUCTS
INLINE = [pytest.param("opensearch", True, marks=pytest.mark.opensearch), ("postgres", True)]
ROUTES = [
    ("solr", False),
    ("postgres", False),
    pytest.param("opensearch", False, marks=pytest.mark.opensearch),
    *INLINE,
]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    compounds = "damenfahrrad dame fahrrad", "kinderfahrrad kind fahrrad", "mobiltelefon mobil telefon"
    (folder / "shop.overrides.txt").write_text("".join(f"split {words}\n" for words in compounds))
    (folder / "review.tsv").write_text("handy\tmobiltelefon\tyes\nrechner\tnotebook\t>\ndame\tmaus\tno\n")
    index = morphindex.Index(folder / "shop.duckdb", lang="de")
    index.ingest_texts(PRODUCTS)
    return index


@pytest.mark.parametrize(("target", "inline"), ROUTES)
def test_the_terms_and_synonyms_in_a_search(request, shop, target, inline):
    done = shop.export(
        target, None if inline else "shop.txt", inline=inline, synonyms=shop.path.with_name("review.tsv")
    )
    search = request.getfixturevalue(target).searching(done, PRODUCTS)
    best, *others = search("Fahrräder")
    assert (best, sorted(others)) == (BICYCLE, [LADIES, CHILDS])
    # The corpus lacks both forms, and the lexicon lacks the second.
    assert search("Damenfahrrädern") == search("rote Damenfahrradem") == [LADIES]
    best, *others = search("Damenfahrrad", every=False)
    assert (best, set(others)) == (LADIES, {BICYCLE, CHILDS, LADY})
    assert search("Maus") == search("spielen") == [MICE] and search("3.5") == [HANDY] and search("3") == [MOBILE]
    assert search("Fahrr") == [] and search("O'Neill\\") == [TOY]
    assert search("Handys")[0] == HANDY and search("Handys Tasten") == [MOBILE]
    assert search("Mobiltelefone Zoll") == [HANDY] and HANDY not in search("Telefon")
    assert (search("Rechnern"), search("Notebooks")) == ([COMPUTER, NOTEBOOK], [NOTEBOOK])
    if target == "postgres":
        assert set(search("spiel:*")) == set(search("Spiel*")) == {MICE, TOY}
        assert set(search("rot fahr*")) == {BICYCLE, LADIES, CHILDS} and search("die") == search("&!(") == []
    if target == "postgres" and not inline:
        match = "SELECT to_tsvector('morphindex_de', 'spielten') @@ to_tsquery('morphindex_de', 'spielen')"
        assert request.getfixturevalue(target).sql(match) == ["t"]


@ENGINES
@pytest.mark.parametrize(
    ("lang", "texts", "words"),
    [
        ("el", ["Ο ΔΡΟΜΟΣ", "Η θάλασσα"], ["δρόμου", "θάλασσες"]),
        ("tr", ["KİTAPLARIMIZ", "Irmak akar"], ["kitabı", "ırmaklar"]),
        ("fa", ["کتاب\u200cها", "خانه"], ["کتاب\u200cها", "خانه"]),
    ],
)
def test_the_terms_in_other_scripts(request, target, index_of, lang, texts, words):
    search = request.getfixturevalue(target).searching(index_of(texts, lang).export(target, f"{lang}.txt"), texts)
    assert list(map(search, words)) == [[text] for text in texts]


@ENGINES
@pytest.mark.parametrize(("only", "expected"), [("joins", [[0, 1], [2], [3]]), ("approved", [[0], [], [3]])])
def test_a_cautious_export_in_a_search(request, target, index_of, only, expected):
    index = index_of(texts := ["animal", "animation", "mice", "ran"])
    Path("morphindex.overrides.txt").write_text("apart animal animation\ntogether ran run\n")
    search = request.getfixturevalue(target).searching(index.export(target, "en.txt", only=only), texts)
    assert [sorted(map(texts.index, search(word))) for word in ("animals", "mouse", "running")] == expected


@LUCENES
def test_the_trigrams_are_those_of_analyse(request, shop, target):
    done, words = shop.export(target, "shop.txt"), ["Damenfahrräder", "Mäuse", "rot", "a", "Xylophone"]
    if target == "solr":
        configuration = re.search(r'<fieldType name="morphindex_de_grams".*?</fieldType>', done.configuration, re.S)[0]
    else:
        analysis = json.loads(done.configuration)["settings"]["analysis"]
        analysis["analyzer"] = {"grams": analysis["analyzer"]["morphindex_de_grams"]}
        configuration = json.dumps({"settings": {"analysis": analysis}})
    found = request.getfixturevalue(target).load(configuration, "shop.txt")(words)
    expected = [[term[1:].replace("_", "ˍ") for term in row.terms if term[0] == "#"] for row in shop.analyse(words)]
    assert found == expected


@pytest.mark.parametrize("target", ["postgres"])
def test_a_postgres_dictionary_keeps_prefixes_and_takes_a_later_export(shipped, postgres):
    shipped("gespielt spielt spielte spiel | spiele spiels | spielzeug", "de")
    words = "gespielt", "spiele", "spielt", "spielzeug"
    asked = f"SELECT w FROM unnest(ARRAY{list(words)}) w WHERE to_tsvector('morphindex_de', w) @@ "
    assert postgres.sql(asked + "to_tsquery('morphindex_de', 'spiel:*')") == list(words)
    postgres.sql("CREATE TABLE docs (text text); CREATE INDEX ON docs USING gin (to_tsvector('morphindex_de', text))")
    postgres.sql(morphindex.Index().export("postgres", "de.txt", stemmer="snowball", fallback="none").configuration)
    assert postgres.sql("SELECT to_tsvector('morphindex_de', 'Häuser')") == ["'häuser':1"]


def test_postgres_takes_inline_rules_from_a_plain_user(shop, postgres):
    done = shop.export("postgres", inline=True)
    start = "CREATE ROLE tenant; CREATE SCHEMA AUTHORIZATION tenant; SET ROLE tenant; SET search_path = tenant;"
    match = "SELECT tenant.morphindex_de_vector('Damenfahrrad') @@ tenant.morphindex_de_query('Fahrrad')"
    assert postgres.sql(f"{start}\n{done.configuration}\nSET search_path = ''; {match}") == ["t"]


@ENGINES
@pytest.mark.parametrize("lang", ["de", "en", "fr", "sv", "tr"])
def test_a_word_without_a_rule_gets_our_stem_from_the_engines_snowball(request, target, lang):
    fallback = Fallback(snowball(algorithm := own_algorithm(lang)), algorithm)
    words = [word for word in wordfreq.top_n_list(lang, 8000) if word.isalpha() and not fallback.unsettled.search(word)]
    if target == "postgres":
        Path("none.txt").touch()
        configuration = dictionary_sql("text", "none", algorithm, None)
    else:
        Path("none.txt").write_text("0\t0\n" if target == "solr" else "0 => 0\n")
        configuration = configured(
            target, lucene.stemming(lang, lucene.rules_filter(lang, "none.txt"), algorithm, False)
        )
    (found,) = request.getfixturevalue(target).load(configuration, "none.txt")([" ".join(words)])
    assert len(words) > 6000 and set(found) == set(fallback.stem(words))


@pytest.mark.opensearch
def test_the_guide_as_it_is_written(opensearch, postgres):
    guide = (Path(__file__).parents[1] / "docs/guide.md").read_text(encoding="utf-8")
    script = "".join(re.findall(r"```sh\n(.*?)```", guide, re.DOTALL))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    address = dict(pair.split("=") for pair in postgres.psql[-1].split())
    own = {f"PG{key}".upper(): address[key] for key in ("host", "port", "user")} | {"PGDATABASE": "postgres"}
    environment = os.environ | own | {"PATH": path, "SEARCH": opensearch.url, "no_proxy": "127.0.0.1"}
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    bicycles, phones = (re.findall(r'"id": ?"(\d)"', hits) for hits in done.stdout.split('{"hits":{"hits"')[1:])
    assert (sorted(bicycles), phones) == (["1", "2", "3"], ["4", "5"]) and "(3 rows)" in done.stdout
