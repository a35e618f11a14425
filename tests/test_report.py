"""The report, in headless Chromium."""

import random
from pathlib import Path

import pytest
from served import learned_index
from servers import chromium

from morphindex import Index
from morphindex.stemmers.base import word_by_word

MARKUP = "<img src=x onerror=document.title=1></td></script><b>&amp;"
TOPICS = {
    "en": [
        "animal fur zoo tail paw",
        "animation film studio frame pixel",
        "organ pipe choir hymn nave",
        "organic farm soil crop seed",
    ],
    "ar": ["ذهب فضة معدن نحاس خاتم", "ذهبت مدرسة سوق صباح طريق"],
}
STEMS = {"animal": "anim", "animation": "anim", "organic": "organ", "ذهبت": "ذهب"}
MERGING = word_by_word(f"merging {MARKUP}", "1", STEMS.get)


@pytest.fixture(scope="module")
def browser():
    with chromium.running() as started:
        yield started


@pytest.fixture
def opened(browser):
    """Write a report and open it. It may ask for nothing but itself, and raise no error."""
    with browser.new_context() as context:
        page, events = context.new_page(), []
        for event in "request", "console", "pageerror", "dialog":
            page.on(event, lambda happened: events.append(happened))

        def open_report(index, **options):
            index.report("report.html", **options)
            page.goto(Path("report.html").resolve().as_uri())
            return page

        yield open_report
        assert {getattr(event, "url", event) for event in events} == {page.url}


@pytest.fixture
def topical(index_of):
    """Each topic's words occur only with each other, so words of two topics are plainly unrelated."""

    def make(lang, ending="."):
        chance = random.Random(0)
        topics = [topic.split() for topic in TOPICS[lang]]
        topics += [[f"{topics[0][1]}{kind}x{at}" for at in range(5)] for kind in range(20)]
        texts = [
            " ".join(chance.choices(topic, k=6)) + ending
            for at, topic in enumerate(topics)
            for _ in range(300 - 10 * at)
        ]
        return index_of(texts, lang)

    return make


def column(page, section, at):
    return page.locator(f"#{section} tbody tr:visible td:nth-child({at})").all_inner_texts()


def stems(page):
    return page.locator("#splits .proposal:visible > .why > bdi").all_inner_texts()


def test_it_leads_with_what_to_act_on_and_is_accessible(opened):
    index = learned_index("morphindex.duckdb")
    page, audits = opened(index, limit=8), [index.audit(), index.audit(missed=True), index.audit(compounds=True)]
    assert page.inner_text("section h2") == "What to act on"
    assert page.locator(".total b").all_inner_texts() == [str(table.total) for table in audits]
    assert "together mouse mice" in page.locator("#joins code").all_inner_texts()
    assert page.locator("#compounds .proposal:visible").count() == 5 and chromium.faults_wide_and_narrow(page) == []
    page.fill("#compounds input", audits[2][7].word)
    assert page.locator("#compounds mark:visible").all_inner_texts() == [audits[2][7].word]


def test_the_page_shows_the_corpus_the_rules_and_the_audit(opened, topical):
    index = topical("en")
    page, merges = opened(index, stemmer=MERGING), index.audit(stemmer=MERGING)
    assert f"{index.stats().tokens:,}" in page.locator("dd").all_inner_texts()
    assert page.locator("#rules .bar").count() == 3
    assert stems(page) == [merge.stem for merge in merges] == ["anim", "organ"]
    assert page.locator("#splits mark").all_inner_texts() == [word for merge in merges for word in merge[1:3]]
    texts = {text for (text,) in index.sql("SELECT text FROM snippets")}
    assert set(page.locator("blockquote").all_inner_texts()) <= texts

    rules = column(page, "rules", 2)
    for order in sorted(rules), sorted(rules)[::-1]:
        page.click("#rules th:has-text('Rule')")
        assert column(page, "rules", 2) == order
    for search, found in ("ÁNIMATION", ["anim"]), ("zzyx", []), ("", ["anim", "organ"]):
        page.fill("#splits input", search)
        assert stems(page) == found


def test_text_stays_text(opened, topical):
    path = topical("en", " <img src> <b x> end").path
    page = opened(Index(path.rename("<i>&amp;.duckdb")), stemmer=MERGING)
    assert page.title().startswith("<i>&amp;.duckdb") and MARKUP in page.inner_text("header")
    assert "<img src> <b x>" in page.locator("blockquote").first.inner_text()
    assert page.locator("img, i, header b, blockquote b").count() == 0 and page.locator("script").count() == 1


def test_arabic_runs_from_the_right_and_is_found_with_its_vowels(opened, topical):
    page = opened(topical("ar"), stemmer=MERGING)
    start, end = page.locator("#splits blockquote").first.evaluate(
        """quote => {
            const text = document.createRange();
            text.selectNodeContents(quote);
            const stop = document.createRange(), last = quote.lastChild;
            stop.setStart(last, last.length - 1), stop.setEnd(last, last.length);
            return [quote.getBoundingClientRect().right - text.getBoundingClientRect().right,
                    stop.getBoundingClientRect().left - text.getBoundingClientRect().left];
        }"""
    )
    assert (start, end) == pytest.approx((0, 0), abs=1)
    page.fill("#splits input", "ذَهَبَتْ")
    assert stems(page) == ["ذهب"]


def test_evaluations_and_sweeps_are_shown_and_marked_once_stale(opened, topical):
    index = topical("en")
    Path("<u>.tsv").write_text("animal\tfur\t9\nfilm\tframe\t8\nanimal\tfilm\t2\nsoil\tpipe\t1\nzoo\tpaw\t7\n")
    rows = index.evaluate("<u>.tsv", measure=["dice", "context"])
    index.sweep("<u>.tsv", step=50)
    page = opened(index)
    assert column(page, "evaluations", 8) == [f"{row.spearman:.3f}" for row in rows]
    assert (
        page.locator("#sweeps figcaption").all_inner_texts() == ["dice", "context"] and page.locator("polyline").count()
    )
    assert page.locator("u, .badge").count() == 0
    assert chromium.faults_wide_and_narrow(page) == []
    index.ingest_texts(["more text"], "more")
    assert opened(index).locator(".badge").count() == len(rows) + 1


@pytest.mark.parametrize("texts", [[], ["one word"]])
def test_an_index_with_nothing_to_show_says_so(opened, index_of, texts):
    shown = opened(index_of(texts)).inner_text("body")
    assert "No rule has enough evidence" in shown and "no harmful merge" in shown and shown.count("None is stored") == 2


@pytest.mark.parametrize(
    ("option", "message"),
    [("--limit=5001", "at most 5,000"), ("--stemmer=none", "needs a stemmer"), ("--out=morphindex.duckdb", "DuckDB")],
)
def test_mistakes_get_one_line(cli, worked, option, message):
    done = cli("report", "--out=report.html", option)
    assert done.code == 1 and message in done.err and done.err.count("\n") == 1 and not Path("report.html").exists()
