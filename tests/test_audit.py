"""The audit and the repair, on made-up corpora whose right answer is known."""

import random
from collections import Counter
from pathlib import Path

import pytest
from prebuilt import shared_index
from served import learned_index

from morphindex import Index
from morphindex.errors import InputError
from morphindex.files.overrides import Overrides, read_overrides

ZOO = "zoo fur prey forest wild keeper cage herd farm tail hunt meat".split()
FILM = "film studio frame cartoon screen artist sketch camera pixel movie scene colour".split()
GRAMMAR = "the a of and in is with for".split()
OVERRIDES = Path("morphindex.overrides.txt")


def sentences(word, topic, count, lead=GRAMMAR):
    chance = random.Random(word)
    return [
        " ".join([chance.choice(lead), word, *chance.sample(topic, 4), *chance.sample(GRAMMAR, 2)])
        for _ in range(count)
    ]


def made_up(seed, count, letters="bcdfgkmpvz", vowels="aou"):
    chance = random.Random(seed)
    return [
        "".join(chance.choice(letters) + chance.choice(vowels) for _ in range(3)) + letters[5] for _ in range(count)
    ]


def animals(count=60):
    return (
        sentences("animal", ZOO, count + 2) + sentences("animals", ZOO, count + 1) + sentences("animation", FILM, count)
    )


def paradigms(*forms, count=30, **alphabet):
    """Bases, each with a topic of its own that all of its forms share."""
    bases = made_up("bases", count, **alphabet)
    return bases, [
        text
        for base in bases
        for at, form in enumerate(forms)
        for text in sentences(form.format(base), made_up(base, 10, **alphabet), 30 - at)
    ]


def repaired(index, stemmer="repaired"):
    return {row.word: row.stem for row in index.stems(stemmer=stemmer)}


@pytest.fixture
def zoo():
    return shared_index(animals())


@pytest.mark.parametrize("count", [12, 60, 1000])
@pytest.mark.parametrize("others", [0, 20])
def test_animation_is_split_from_animal_and_animals(index_of, count, others):
    index = index_of(animals(count) + paradigms("{}", "{}s", count=others)[1])
    assert {row.stem for row in index.stems(stemmer="snowball") if row.word.startswith("anim")} == {"anim"}
    stems = repaired(index)
    assert [stems[word] for word in ("animal", "animals", "animation")] == ["anim", "anim", "animation"]
    assert [row[:3] for row in index.audit()] == [("anim", "animal", "animation")]


def test_natural_sentences_are_split_too(index_of):
    places = "in the forest,near the river,on the farm,at the zoo,in the wild".split(",")
    acts = "hunt prey,eat grass,drink water,sleep,feed their young,find shelter".split(",")
    studios = "The studio,The director,An artist,The film crew,A cartoonist".split(",")
    works = "for the movie,frame by frame,on a computer,for television,for the screen,in colour".split(",")
    texts = [
        f"{subject} can {act} {place}." for subject in ("An animal", "Animals") for act in acts for place in places
    ]
    stems = repaired(index_of(texts + [f"{who} drew the animation {how}." for who in studios for how in works]))
    assert stems["animal"] == stems["animals"] != stems["animation"]


def test_a_row_carries_its_evidence(zoo, cli):
    (row,) = cli("audit", "--format", "json").rows
    assert [row[key] for key in ("verdict", "frequency1", "frequency2", "rule1", "rule2")] == [
        "different", 123, 60, "-al", "-ation"
    ]  # fmt: skip
    assert len(row["contexts1"]) == len(row["contexts2"]) == 4
    assert set(row["contexts1"]) <= set(ZOO) and set(row["contexts2"]) <= set(FILM)


def test_more_text_ranks_first(index_of):
    index = index_of(
        sentences("generous", made_up(1, 12), 26) + sentences("generosity", made_up(1, 12), 5) + animals(300)
        + sentences("candide", made_up(2, 12), 25) + sentences("candidate", made_up(3, 12), 26)
    )  # fmt: skip
    rows = index.audit()
    assert [row.word2 for row in rows] == ["animation", "candide"] and rows[0].score > rows[1].score
    assert index.audit(limit=1).rows == rows[:1]


def test_a_rare_word_is_unproven_and_stays(index_of):
    index = index_of(animals()[:-60] + sentences("animation", FILM[:5], 4) + paradigms("{}", count=10)[1])
    assert not index.audit()
    assert [(row.word2, row.verdict) for row in index.audit(unproven=True)] == [("animation", "too little evidence")]
    assert repaired(index)["animation"] == "anim"


def test_a_sentence_that_many_snippets_repeat_counts_once(index_of):
    footer = "The animation needs a browser with scripts."
    index = index_of([f"{text.capitalize()}. {footer}" for text in animals()[:-60]])
    assert not index.audit() and repaired(index)["animation"] == "anim"


def test_forms_that_differ_in_their_grammar_words_are_no_fault(index_of):
    bases, texts = made_up("bases", 12), []
    for base in bases:
        texts += sentences(f"{base}e", made_up(base, 10), 60, ["die", "eine"])
        texts += sentences(f"{base}en", made_up(base, 10), 60, ["den", "einem"])
    index = index_of(texts, "de")
    stems = repaired(index)
    assert not index.audit() and all(stems[f"{base}e"] == stems[f"{base}en"] for base in bases)


def test_the_class_of_a_word(index_of, cli):
    index_of([*animals(), "two animations"])
    rows = cli("audit", "Animals", "--format", "json").rows
    assert [(row["word"], row["repaired"], row["verdict"]) for row in rows] == [
        ("animals", "anim", None),
        ("animal", "anim", "alike"),
        ("animation", "animation", "different"),
        ("animations", "animation", "different"),
    ]
    assert rows[1]["overlap"] > 0.8 > 0.1 > rows[2]["overlap"]


def test_a_missed_arabic_prefix_is_joined_even_on_a_rare_word(index_of):
    _, texts = paradigms("{}", "وال{}", letters="جحخدرزشصطع", vowels="قغظ")
    index = index_of([*texts, "هذا كتاب", "كتاب آخر", "والكتاب هنا"], "ar")
    before, after = repaired(index, "snowball"), repaired(index)
    assert before["والكتاب"] != before["كتاب"] == after["كتاب"] == after["والكتاب"]
    rows = index.audit(missed=True)
    assert {(row.affixes, row.verdict) for row in rows} == {("وال-", "joined")}
    assert (len(rows), rows[-1].word1, rows[-1].word2) == (31, "كتاب", "والكتاب")
    assert [(row.word, row.verdict) for row in index.audit("كتاب")] == [("كتاب", None), ("والكتاب", "joined")]


def test_look_alikes_with_other_contexts_stay_apart(index_of):
    bases, texts = paradigms("{}", "{}um")
    texts += [text for base in bases for text in sentences(f"{base}ox", made_up(base * 2, 10), 25)]
    stems = repaired(index_of(texts))
    assert all(stems[base] == stems[f"{base}um"] != stems[f"{base}ox"] for base in bases)


def test_a_prefix_that_few_words_take_is_not_joined(index_of):
    bases, texts = paradigms("{}", "un{}", count=12)
    stems = repaired(index_of(texts + made_up("others", 600)))
    assert all(stems[base] != stems[f"un{base}"] for base in bases)


def test_the_order_of_ingest_has_no_say(index_of):
    texts = animals() + paradigms("{}", "{}um")[1]
    whole = index_of(texts)
    random.Random(1).shuffle(texts)
    pieces = index_of(texts[:500], path="pieces.duckdb")
    pieces.ingest_texts(texts[500:], "rest")
    assert whole.audit().rows == pieces.audit().rows and whole.audit(missed=True).rows == pieces.audit(missed=True).rows
    assert repaired(whole) == repaired(pieces)


def test_a_sample_of_a_large_corpus_gives_the_same_verdict(index_of, monkeypatch):
    monkeypatch.setattr("morphindex.morphology.learning.SAMPLE_TOKENS", 2000)
    (row,) = index_of(animals(500)).audit()
    assert (row.word2, row.verdict, row.frequency2) == ("animation", "different", 500)


def test_the_repair_follows_ingest_and_removal(index_of):
    index = index_of(animals()[:-58])
    assert repaired(index)["animation"] == "anim"
    index.ingest_texts(animals()[-58:], "films")
    assert repaired(index)["animation"] == "animation"
    index.remove("films")
    assert repaired(index)["animation"] == "anim" and index.check().ok


def test_the_measures_take_the_repaired_stemmer(zoo):
    def dice(word, stemmer):
        return zoo.similar(word, "studio", measure="dice", stemmer=stemmer)[0].score

    assert dice("animals", "snowball") > 0 == dice("animals", "repaired")
    # The corpus lacks `animations`, which goes with the part that is spelled like it.
    assert dice("animations", "repaired") == dice("animation", "repaired") > 0


def test_any_stemmer_can_be_repaired_and_a_new_stem_is_never_an_old_one(zoo):
    Path("stems.tsv").write_text("animal\tanimation\nanimals\tanimation\nanimation\tanimation\n")
    stems = repaired(zoo, "repaired:table:stems.tsv")
    assert [stems[word] for word in ("animal", "animals", "animation")] == ["animation", "animation", "animation~"]
    assert not zoo.audit(stemmer="repaired")


def test_a_class_too_large_to_compare_in_full(index_of):
    bases, texts = paradigms("x{}", "x{}s", count=25)
    index = index_of(texts)
    Path("x.tsv").write_text("".join(f"x{base}\tx\nx{base}s\tx\n" for base in bases))
    stems = repaired(index, "repaired:table:x.tsv")
    assert all(stems[f"x{base}"] == stems[f"x{base}s"] for base in bases)
    assert len({stems[f"x{base}"] for base in bases}) == 25


@pytest.mark.parametrize("texts", [[], ["!"], ["one"], ["Cats and a cat."]])
def test_a_corpus_with_next_to_nothing(index_of, texts):
    index = index_of(texts)
    assert not index.audit() and not index.audit(missed=True)
    assert repaired(index) == repaired(index, "snowball")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["animol"], "Did you mean animal"),
        (["animal", "--missed"], "Give one of them"),
        (["--limit", "0"], "--limit is 0"),
        (["--stemmer", "none"], "needs a stemmer"),
        (["--stemmer", "repaired:nothing"], "Unknown stemmer"),
    ],
)
def test_mistakes_get_one_line(zoo, cli, arguments, said):
    done = cli("audit", *arguments)
    assert (done.code, done.out, done.err.count("\n")) == (1, "", 1) and said in done.err


def test_overrides_take_effect_at_once_and_survive_an_ingest(zoo):
    assert repaired(zoo)["animation"] == "animation"
    OVERRIDES.write_text("together Animal animation  # one topic here\napart animal animals\ntogether fur pelt\n")
    stems = repaired(zoo)
    assert stems["animal"] == stems["animation"] != stems["animals"]
    assert [(row.word2, row.verdict) for row in zoo.audit()] == [("animals", "overruled")]
    assert "the corpus lacks: 1 (pelt)." in zoo.audit().notes[-1]
    zoo.ingest_texts(["a pelt"], "more")
    stems = repaired(zoo)
    assert stems["animal"] == stems["animation"] and stems["pelt"] == "fur"
    OVERRIDES.unlink()
    assert repaired(zoo)["pelt"] == "pelt"


def test_apart_stops_a_join(index_of):
    bases, texts = paradigms("{}", "{}um")
    index = index_of(texts)
    OVERRIDES.write_text(f"apart {bases[0]} {bases[0]}um\n")
    stems = repaired(index)
    assert [base for base in bases if stems[base] != stems[f"{base}um"]] == bases[:1]
    assert Counter(row.verdict for row in index.audit(missed=True)) == {"joined": 29}


@pytest.mark.parametrize("seed", range(12))
def test_any_consistent_overrides_are_obeyed(seed):
    words = "animal animals animation animate film films filmed walk walks walked".split()
    index = shared_index([*animals(20), " ".join(words)])
    chance = random.Random(seed)
    wanted = {word: chance.randrange(4) for word in words}
    pairs = [chance.sample(words, 2) for _ in range(12)]
    OVERRIDES.write_text("".join(f"{'together' if wanted[a] == wanted[b] else 'apart'} {a} {b}\n" for a, b in pairs))
    stems = repaired(index)
    assert [stems[a] == stems[b] for a, b in pairs] == [wanted[a] == wanted[b] for a, b in pairs]


@pytest.mark.parametrize(
    "text",
    [
        "together ran run\ntogether run runs\napart anime animal\n",
        "\ufeff# mine\r\n\r\nApart:\tAnimal, anime\r\nTOGETHER runs run ran # verbs",
        'sep=;\n"together";"ran";"run";"runs"\napart;animal;anime;\n;;;\n',
    ],
)
def test_overrides_as_people_save_them(text):
    OVERRIDES.write_bytes(text.encode())
    assert read_overrides(OVERRIDES, "en") == Overrides((("ran", "run", "runs"),), (("animal", "anime"),))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("\njoin a b", "line 2: expected `together` or `apart`"),
        ("split football ball", "`split` and a word and its parts"),
        ("split football foot ball\nwhole football", "line 2: an earlier line gives 'football' other parts"),
        ("apart animal", "two or more words"),
        ("together a b\ntogether b c\napart a c", "line 3: 'a' and 'c' are apart here"),
        ("together " + " ".join(made_up(1, 110)), "more than 100 words"),
    ],
)
def test_bad_overrides_are_refused(zoo, text, said):
    OVERRIDES.write_text(text)
    with pytest.raises(InputError, match=said):
        Index().audit()


def test_compounds_are_listed_with_all_their_forms_most_frequent_first():
    index = learned_index("morphindex.duckdb")
    index.ingest_texts(["two gardenwindows", "three gardenwindows", "a riverbridge"], "more")
    tokens, parts = Counter(), {}
    for word, analysis in zip(words := index.words(), index.analyse([row.word for row in words]), strict=True):
        if analysis.parts:
            tokens[analysis.lemma] += word.frequency
            parts[analysis.lemma] = analysis.parts
    expected = [(lemma, parts[lemma], tokens[lemma]) for lemma in sorted(tokens, key=lambda own: (-tokens[own], own))]
    rows = index.audit(compounds=True, limit=20)
    assert ([row[:3] for row in rows], rows.total) == (expected[:20], len(expected))
    assert rows[0][:4] == ("gardenwindow", ("garden", "window"), 3, "gardenwindows")

    text = index.analyse(text="Mice, in (gardenwindows)!")
    assert [(*row[:5], row.via) for row in text] == list(index.analyse("mice", "in", "gardenwindows"))
    assert [row.snowball for row in text] == ["mice", "in", "gardenwindow"]
