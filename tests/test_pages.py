"""The pages of `serve`, in headless Chromium."""

import json
from contextlib import contextmanager
from pathlib import Path

import pytest
from served import PAGES, learned_index, served
from servers import chromium


@pytest.fixture(scope="module")
def browser():
    with chromium.running() as started:
        yield started


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with served(learned_index(tmp_path_factory.mktemp("pages") / "zoo.duckdb")) as running:
        yield running


@contextmanager
def tab(browser, site, **options):
    """It may ask no other host, and raise no error."""
    with browser.new_context(base_url=site.address, **options) as context:
        context.set_default_timeout(240_000)
        page, events = context.new_page(), []
        for event in "console", "pageerror", "dialog":
            page.on(event, lambda happened: events.append(str(happened)))
        page.on("request", lambda request: request.url.startswith(site.address) or events.append(request.url))
        yield page
        assert events == []


@pytest.fixture
def page(browser, site):
    with tab(browser, site) as opened:
        yield opened


def settled(page, address=None):
    if address is not None:
        page.goto(f"/{address}")
    page.wait_for_load_state()
    page.locator("[aria-busy]").first.wait_for(state="detached")
    return page


def texts(page, selector):
    return page.locator(selector).all_inner_texts()


def test_every_page_is_whole_and_accessible(page):
    for address in PAGES:
        assert (chromium.faults_wide_and_narrow(settled(page, address)), texts(page, ".problem")) == ([], []), address


def test_a_word_is_found_and_explored_by_keyboard(page, site):
    settled(page, "").keyboard.press("/")
    page.keyboard.insert_text("ani")
    page.locator("#suggestions li:nth-child(2):has-text('anima')").wait_for()
    assert chromium.faults(page) == []
    second = site.index.suggest("ani")[1].word
    with page.expect_navigation():
        for key in "ArrowDown", "ArrowDown", "Enter":
            page.keyboard.press(key)
    assert texts(settled(page), "h1") == [second]
    assert texts(page, "#neighbours .word") == [row.word for row in site.index.neighbours(second, n=10)]
    assert texts(page, "#collocates .word") == [row.word for row in site.index.collocates(second, limit=10)]
    assert page.locator("#trend circle").count() == 6

    other = site.index.neighbours(second)[0]
    page.click("#neighbours .hits")
    assert texts(settled(page), ".tiles .main dd") == [f"{other.score:.3f}"]
    assert texts(page, "h1") == [f"{second} and {other.word}"] and page.locator(".badge:has-text('both')").count()


def test_a_filter_is_set_kept_and_removed(page, site):
    settled(page, "words").click(".filter summary")
    assert chromium.faults_wide_and_narrow(page) == []
    page.get_by_label("Comparison for year").select_option(">=")
    page.get_by_label("year", exact=True).fill("2004")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert page.url == f"{site.address}words?where=year%3E%3D2004"
    page.click(".top >> text=Keywords")
    assert texts(settled(page), "td .word") == [row.word for row in site.index.keywords("year>=2004", limit=50)]
    with page.expect_download() as download:
        page.click("a:text-is('CSV')")
    assert Path(download.value.path()).read_text("utf-8-sig").startswith("word,frequency,reference,")
    page.click("[aria-label='Remove year>=2004']")
    assert "Choose a subcorpus first" in settled(page).inner_text("main")


def test_a_review_from_decision_to_export(browser):
    index, overrides = learned_index("morphindex.duckdb"), Path("morphindex.overrides.txt")
    overrides.write_text(typed := "# my own\nTogether  child, children\n")

    def decided(number):
        page.locator(f"#progress b:text-is('{number}')").wait_for()
        assert overrides.read_text().startswith(typed)
        return [" ".join([row.verb, *row.words]) for row in index.decisions() if row.reviewed]

    with served(index) as site, tab(browser, site) as page:
        settled(page, "splits")
        assert texts(page, ".proposal mark") == ["cast", "caste", "animal", "animation"]
        for key in "jar":
            page.keyboard.press(key)
        assert decided(2) == ["apart cast caste", "together animal animation"]
        for key in "ku":
            page.keyboard.press(key)
        assert decided(1) == ["together animal animation"] and chromium.faults(page) == []
        page.click("#item-1 >> text=Reject")
        assert decided(2) == ["together animal animation", "together cast caste"]
        page.click("#item-1 >> text=Undo")
        assert decided(1) == ["together animal animation"]

        with page.expect_navigation():
            page.click("text=Audit again")
        assert texts(settled(page), ".proposal mark") == ["cast", "caste"]

        page.click(".tabs >> text=Joins")
        by_hand = settled(page).locator(".proposal:has(h3:has-text('children'))")
        assert "by line 2 of your overrides" in by_hand.inner_text() and not by_hand.locator("button").count()
        page.click(".tabs >> text=Compounds")
        compound = settled(page).inner_text("#item-1 h3 .word")
        page.click("#item-1 >> text=Reject")
        assert decided(1) == ["together animal animation", f"whole {compound}"]

        page.click(".tabs >> text=Export")
        page.click("text=Prepare")
        with settled(page).expect_download() as download:
            page.click("a:text-is('Download')")
        download.value.save_as("settings.json")
        assert json.loads(Path("settings.json").read_text()) == json.loads(
            index.export("opensearch", inline=True).configuration
        )
        settled(page, f"analyse?text=animals animation {compound}")
        lemmas = texts(page, "td:nth-child(3)")
        assert lemmas[0] == lemmas[1] and texts(page, "td:nth-child(5)") == [""] * 3
        assert texts(page, "td:nth-child(2)")[:2] == ["anim", "anim"]

    with served(index) as site, tab(browser, site, java_script_enabled=False) as page:
        page.goto("/decisions")
        for _ in range(2):
            with page.expect_navigation():
                page.click("text=Undo")
        assert overrides.read_text() == typed
    assert ("joined", {"animal", "animation"}) in [
        (row.change, set(row[:2])) for row in index.diff("learned", "settings.json")
    ]


def test_arabic_runs_from_the_right(browser, index_of):
    index = index_of(["ذهب الولد إلى السوق صباحا.", "رجع الولد من المدرسة."], "ar")
    with served(index) as site, tab(browser, site) as page:
        settled(page, "concordance?word=الولد")
        before, hit, after = (
            page.locator(name).first.bounding_box()["x"] for name in (".before a", ".hit", ".after a")
        )
        assert before > hit > after and chromium.faults_wide_and_narrow(page) == []
