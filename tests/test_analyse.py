"""`analyse`, `affixes` and the learned stemmer, on made-up corpora whose right answer is known."""

import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from test_audit import OVERRIDES, animals, made_up, repaired, sentences

from morphindex import Index, MorphindexError
from morphindex.search.diff import read_rules
from morphindex.search.fallback import choose_fallback
from morphindex.search.rulebook import finding_terms

BASES = [word[::-1] for word in made_up("bases", 33)]
TABLE = {"stemmer": "learned:table:lexicon.tsv"}


def analysed(index, *words, **options):
    return {row.word: row for row in index.analyse(*words, **options)}


def derived(*forms):
    """Made-up bases that a table inflects with -s, so that any other suffix derives."""
    texts = [
        text
        for base in BASES[:30]
        for at, form in enumerate(("{}", "{}s", *forms))
        for text in sentences(form.format(base), made_up(base, 10), 30 - at)
    ]
    words = [form.format(base) for base in BASES for form in ("{}", *forms)]
    Path("lexicon.tsv").write_text("".join(f"{word}s\t{word}\n" for word in words))
    return BASES[:30], texts


def test_a_little_text_falls_back_on_the_lexicon(index_of):
    index = index_of(["Die Uhren im Bad gingen gut.", "Viel Zeit, eine Vielzahl guter Länder."], "de")
    found = analysed(index, "Uhren", "Bäder", "ging", "gute", "Länder", "viel", "Vielzahl")
    assert [row.lemma for row in found.values()] == ["uhr", "bad", "gehen", "gut", "land", "viel", "vielzahl"]
    assert found["viel"].family != found["vielzahl"].family
    stems = repaired(index)
    assert stems["viel"] != stems["vielzahl"] and stems["gut"] == stems["guter"]


def test_the_lexicon_lends_a_small_corpus_the_sides_of_its_compounds(index_of):
    compounds = (
        "Damenfahrräder Kinderfahrrad Kaffeemaschinen Küchenmaschine Winterjacken Regenjacke Gartenstühle Bürostuhl "
        "Kaffeetassen Suppenteller Reisekoffer Küchenmesser Brotmesser Sommerkleider Abendkleid "
        "Wasserflaschen Glasflasche"
    )
    simple = "Mannschaft Mannschaften Wissenschaft romantischen gemeinsamen Frauen kinderlos los Frau Jacke Stuhl"
    index = index_of([f"Wir haben {word} und mehr." for word in f"{compounds} {simple}".split()], "de")
    found = analysed(index, "Damenfahrräder", "Küchenmaschine", "Winterjacken", "Sommerjacke", *simple.split())
    assert {word: row.parts for word, row in found.items() if row.parts} == {
        "damenfahrräder": ("dame", "fahrrad"),
        "küchenmaschine": ("küche", "maschine"),
        "winterjacken": ("winter", "jacke"),
        "sommerjacke": ("sommer", "jacke"),
    }
    index.export("solr", "rules.txt")
    asked, held = finding_terms(
        read_rules("rules.txt"), ["fahrrädern", "kinderfahrrad"], choose_fallback("solr", "de", None)
    )
    assert asked == held[1:]


def test_rows_come_in_order_from_words_a_list_or_a_file(index_of, cli):
    index = index_of(["The mice saw two buses."])
    Path("words.csv").write_bytes("\ufeffWord;count\r\nMice;3\r\n\r\ngeese;1\r\nmice;2\r\n".encode())
    rows = index.analyse("Mice", "geese", "mice")
    assert [row[:2] for row in rows] == [("mice", "mouse"), ("geese", "goose"), ("mice", "mouse")]
    assert rows == index.analyse(["Mice", "geese", "mice"]) == index.analyse(words="words.csv")
    (row, *_) = cli("analyse", "--words", "words.csv", "--format", "json").rows
    assert list(row) == ["word", "lemma", "family", "parts", "terms", "via"]
    assert row["parts"] == [] and "lexicon" in row["via"]
    assert row["terms"] == ["mouse", "~mouse", "#_mi", "#mic", "#ice", "#ce_"]


def test_a_family_holds_derivations_but_no_opposites_or_accidents(index_of):
    bases, texts = derived("{}ment", "{}less", "un{}")
    stranger, rare, unseen = BASES[30:]
    for base in stranger, rare, unseen:
        texts += sentences(base, made_up(base, 10), 40)
    texts += [*sentences(f"{stranger}ment", made_up("else", 10), 40), f"one {rare}ment", f"one {rare}less"]
    index = index_of(texts + made_up("others", 600))

    def is_kin(base, form):
        first, second = index.analyse(base, form.format(base), **TABLE)
        assert first.lemma != second.lemma
        return first.family == second.family

    assert all(is_kin(base, "{}ments") for base in [*bases[:3], rare, unseen])
    assert not any(is_kin(base, form) for base in [*bases[:3], rare, unseen] for form in ("{}less", "un{}"))
    assert not is_kin(stranger, "{}ment")
    assert f"family: like {bases[0]}" in index.analyse(f"{bases[0]}ment", **TABLE)[0].via
    OVERRIDES.write_text("".join(f"apart {base} {base}ment\n" for base in (bases[0], rare, unseen)))
    assert [is_kin(base, "{}ments") for base in (bases[0], rare, unseen, bases[1])] == [False, False, False, True]


def test_affixes_are_inflection_or_derivation(index_of, cli):
    bases, texts = derived("{}ment", "un{}")
    rare = BASES[-1]
    texts += [text for base in bases for text in sentences(base, made_up(base * 2, 5), 8)]
    index = index_of([*texts, *sentences(rare, made_up(rare, 10), 40), f"{rare}s", *made_up("others", 600)])
    rows = {row.affix: row for row in index.affixes(**TABLE)}
    assert {affix: row[1:4] for affix, row in rows.items()} == {
        "-s": ("inflection", 31, 1),
        "-ment": ("derivation", 30, 0),
        "un-": ("derivation", 30, 0),
    }
    assert rows["-s"].productivity == 1 / (30 * 29 + 1)
    (rule,) = index.distortion(**TABLE)
    assert 0 < rows["-s"].distortion == rule.distortion < 1 and 0 < rows["-ment"].distortion < 1
    assert "-ment" in cli("affixes", "--stemmer", TABLE["stemmer"]).out
    forms = index.analyse(f"{bases[0]}s", forms=True, **TABLE)
    assert list(forms) == [(bases[0], "lemma", 38), (f"{bases[0]}s", "lemma", 29), (f"{bases[0]}ment", "family", 28)]


def test_overrides_set_and_forbid_splits_for_all_forms(index_of):
    index = index_of(["The footballs and a notebook lay by my foot."])
    OVERRIDES.write_text("split football foot ball\nsplit Toothbrush tooth brush\nwhole notebook\n")
    found = analysed(index, "football", "footballs", "toothbrushes", "notebooks")
    assert [row.parts for row in found.values()] == [("foot", "ball"), ("foot", "ball"), ("tooth", "brush"), ()]
    assert found["footballs"].terms == tuple(
        "football ~foot ~ball #_fo #foo #oot #otb #tba #_ba #bal #all #ll_".split()
    )
    assert all("your overrides" in row.via for row in found.values())
    assert list(index.analyse("feet", forms=True)) == [("foot", "lemma", 1), ("footballs", "compound", 1)]


@pytest.mark.parametrize("stemmer", ["learned", "repaired"])
def test_an_override_takes_unseen_forms_along(index_of, stemmer):
    index = index_of([*animals(20), "a car"])
    OVERRIDES.write_text("together car automobile\napart animal animator\n")
    assert index.similar("automobiles", "cars", "dice", stemmer=stemmer)[0].score == 1
    with pytest.raises(MorphindexError, match="'animators' is not in the corpus"):
        index.similar("animators", "animal", "dice", stemmer=stemmer)


def test_the_view_has_what_analyse_gives_and_says_when_it_is_stale(index_of):
    index, query = index_of(animals(20)), "SELECT word, lemma, family, parts, via FROM morphology ORDER BY word"
    assert not index.sql(query)
    rows = index.analyse(word for (word,) in index.sql("SELECT word FROM words ORDER BY word"))
    assert [row.stem for row in index.stems("learned")] == [row.lemma for row in rows]
    with duckdb.connect(index.path, read_only=True) as client:
        assert client.sql(query).fetchall() == [(*row[:3], list(row.parts), row.via) for row in rows]
    index.ingest_texts(["three mice"], "more")
    assert list(index.sql("SELECT DISTINCT stale FROM morphology")) == [(True,)]
    assert index.analyse("mice")[0].lemma == "mouse"
    index.compact()
    assert list(index.sql("SELECT count(*), bool_or(stale) FROM morphology")) == [(len(rows) + 2, False)]
    index.compact(rebuild=True)
    assert index.analyse("mice")[0].lemma == "mouse" and len(index.sql(query)) == len(rows) + 2
    assert index.check().ok


def test_a_table_that_changes_is_learned_again(index_of):
    index = index_of(["the kine graze"])
    for lemma in "cow", "ox":
        Path("lexicon.tsv").write_text(f"kine\t{lemma}\n")
        assert index.analyse("kine", **TABLE)[0].lemma == lemma
    assert index.analyse("kine", stemmer="learned:none")[0].lemma == "kine"
    with pytest.raises(MorphindexError, match=r"lexicon\.tsv"):
        index.export("tsv", "lexicon.tsv", **TABLE)


def test_an_index_that_is_in_use_is_analysed_for_that_call(index_of):
    index = index_of(animals(20))
    hold = f"import duckdb; c = duckdb.connect({str(index.path)!r}, read_only=True); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        rows = Index(wait=0).analyse("animals", "mice")
        reader.communicate(b"\n")
    assert not index.sql("FROM morphology")
    assert rows == index.analyse("animals", "mice")


@pytest.mark.parametrize("texts", [[], ["!"], ["one"]])
@pytest.mark.parametrize("lang", ["en", "eu"])
def test_a_corpus_with_next_to_nothing(index_of, texts, lang):
    index = index_of(texts, lang)
    assert [row.lemma for row in index.analyse("qxz", "42", "e-qxz", "z" * 255)] == ["qxz", "42", "e-qxz", "z" * 255]
    assert not index.affixes() and not index.analyse("qxz", forms=True)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "either words or --words"),
        (["a", "--words", "list.txt"], "either words or --words"),
        (["a", "b", "--forms"], "takes one word"),
        (["New York"], "Expected one word"),
        ([""], "Expected one word"),
        (["z" * 256], "at most 255 letters"),
        (["a", "--stemmer", "porter"], "must be learned"),
        (["a", "--stemmer", "learned:porter"], "Unknown lexicon"),
        (["a", "--stemmer", "learned:table:none.tsv"], "none.tsv"),
    ],
)
def test_mistakes_get_one_line(worked, cli, arguments, said):
    done = cli("analyse", *arguments)
    assert (done.code, done.out, done.err.count("\n")) == (1, "", 1) and said in done.err


@pytest.mark.parametrize(("word", "unloaded"), [("cats", "{'numba', 'simplemma'}"), ("mice", "{'numba'}")])
def test_a_stored_morphology_answers_without_the_learner(worked, word, unloaded):
    worked.analyse("cat")
    query = f"import sys, morphindex; morphindex.Index().analyse('{word}'); assert not {unloaded} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", query], check=True)
