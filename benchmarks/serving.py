"""`serve` on 40 million tokens: the wait for a word's page, ten users, memory, and an ingest meanwhile."""

import random
import shutil
import statistics
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import psutil
from corpus_tools import HALF, indexed, records
from harness import markdown, morphindex, run, work
from playwright.sync_api import sync_playwright

from morphindex import Index

PAGES, USERS = 1000, 10
BUSY = 'aria-busy="true"'
# The seconds from the start of a navigation until a frame has been drawn with lines, and one with all views.
MOMENTS = """
const has = (selector) => document.querySelector(selector);
const moment = (holds) => new Promise((resolve) => {
  const drawn = () => resolve(performance.now() / 1000);
  const look = () => requestAnimationFrame(() => (holds() ? setTimeout(drawn) : look()));
  look();
});
window.moments = [moment(() => has(".hit")), moment(() => has("#lost") && !has("[aria-busy]"))];
"""


@contextmanager
def server(db):
    with subprocess.Popen(morphindex("serve", "--port", 0, "--db", db), stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().split()[1]
            with httpx.Client(base_url=address, timeout=600, trust_env=False) as client:
                yield psutil.Process(process.pid), client
        finally:
            process.terminate()


def whole(client, page, **parameters):
    """As a browser would, it asks until all views are there. Returns whether one has failed."""
    delay = 0.05
    while BUSY in (answer := client.get(page, params=parameters)).text:
        time.sleep(delay := min(1.3 * delay, 1))
    return answer.status_code != 200 or 'class="problem"' in answer.text


def megabytes(process):
    return round(sum(own.memory_info().rss for own in [process, *process.children()]) / 2**20)


def first_content(db, client, bands):
    """In Chromium, from the start of the navigation. Each word is new to the server, and takes turns with `similar`."""
    offline = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=shutil.which("chromium"), args=offline) as browser,
    ):
        page = browser.new_page()
        page.add_init_script(MOMENTS)
        for label, words in bands.items():
            times = []
            for word in words:
                similar = run(morphindex("similar", word, "car", "--db", db)).seconds
                page.goto(f"{client.base_url}word?word={word}")
                first, done = page.evaluate("Promise.all(moments)")
                times.append((similar, first, first / similar, done))
            similar, first, ratio, done = map(statistics.median, zip(*times, strict=True))
            yield [label, similar, first, ratio, max(own[2] for own in times), done]


def many_pages(process, client, words):
    """Of all kinds, each on a word of its own."""
    kinds = [
        "word",
        "compare",
        "concordance",
        "concordance",
        "collocates",
        "collocates",
        "trend",
        "forms",
        "analyse",
        "words",
    ]

    def visit(at):
        kind, word = kinds[at % len(kinds)], words[at]
        asked = {"words": {"pattern": f"{word}*"}, "analyse": {"text": word}, "trend": {"word": word, "by": "year"}}
        parameters = asked.get(kind, {"word": word}) | ({"other": "car"} if kind == "compare" else {})
        parameters |= {"where": HALF} if at % len(kinds) in (3, 5) else {}
        start = time.perf_counter()
        return whole(client, kind, **parameters), time.perf_counter() - start

    with ThreadPoolExecutor(USERS) as users:
        for first in range(0, PAGES, step := PAGES // 5):
            failed, seconds = zip(*users.map(visit, range(first, first + step)), strict=True)
            yield [first + step, sum(failed), statistics.median(seconds), megabytes(process)]


def ingests(db, client, words):
    def ingest(name):
        (file := work("served.txt")).write_text("".join(f"{name} line {at} of the car.\n" for at in range(1000)))
        seconds = run(morphindex("ingest", file, "--source", name, "--db", db)).seconds
        return seconds, "1,000 hits" in client.get("concordance", params={"word": name}).text

    def browse(own):
        for word in own:
            if not stop.is_set():
                errors.append(whole(client, "neighbours", word=word) or whole(client, "concordance", word=word))

    yield ["An idle server", *ingest("idlexyz"), None]
    stop, errors = threading.Event(), []
    with ThreadPoolExecutor(USERS + 1) as users:
        review = users.submit(whole, client, "splits")
        browsing = [users.submit(browse, words[at::USERS]) for at in range(USERS)]
        time.sleep(15)
        row = ["Ten users, while the morphology is learned", *ingest("busyxyz")]
        stop.set()
        for user in browsing:
            user.result()
        yield [*row, sum(errors) + review.result()]


def main():
    shutil.copy(indexed("dated", records()), db := work("served.duckdb"))
    run(morphindex("analyse", "cars", "--db", db))
    chance, counts = (
        random.Random(0),
        Index(db).sql("SELECT word, frequency FROM words WHERE word ~ '[a-z]+' ORDER BY ALL"),
    )

    def drawn(least, most, size):
        return chance.sample([word for word, frequency in counts if least <= frequency < most], size)

    bands = {
        f"{least:,} to {most:,}": drawn(least, most, 7)
        for least, most in [(5, 1000), (1000, 50_000), (50_000, 5_000_000)]
    }
    with server(db) as (process, client):
        whole(client, "word", word="tea")
        header = ["Tokens of the word", "`similar`", "First lines", "÷ `similar`", "At worst", "Whole page"]
        print(markdown(header, list(first_content(db, client, bands))), flush=True)
        rows = list(many_pages(process, client, drawn(100, 50_000, PAGES)))
        print(markdown(["Pages", "Errors", "Median seconds", "MiB"], rows), flush=True)
        rows = list(ingests(db, client, drawn(100, 50_000, PAGES)))
        print(markdown(["An ingest beside", "Seconds", "On the next page", "Errors"], rows))


if __name__ == "__main__":
    main()
