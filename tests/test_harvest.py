"""Choosing words, the ledger, resuming, and sharing the index."""

import random
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import duckdb
import pytest
from processes import INTERRUPTIBLE, said
from servers.fake import Clock, Reply, fake_server

from morphindex import Index
from morphindex.errors import IndexInUseError, OptionError, StoreError
from morphindex.harvest import ledger as batching

CONTACT = "nobody@example.org"
WORDS = [f"w{n}" for n in range(12)]
TEXTS = [" ".join(random.Random(n).sample(WORDS, 3)) + f" x{n}" for n in range(30)]
STATES = "SELECT word, state FROM harvest_queries"


def word_of(request):
    return request.params["srsearch"].strip('"')


def search(request, texts=TEXTS, **more):
    found = [(n, text) for n, text in enumerate(texts) if word_of(request) in text.split()]
    return {"query": {"search": [{"pageid": n, "title": f"T{n}", "snippet": text} for n, text in found]}, **more}


def harvest(index, server, words=WORDS, **options):
    return index.harvest(words, "mediawiki", url=server.url, contact=CONTACT, delay=0, retries=0, **options)


def contents(index):
    views = "snippets snippet_sources tokens words stems cooccurrences contexts harvest_hits".split()
    queries = [*(f"FROM {view}" for view in views), "SELECT * EXCLUDE (asked_at) FROM harvest_queries"]
    return [list(index.sql(f"{query} ORDER BY ALL")) for query in queries]


def until(condition):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with suppress(StoreError):
            if condition():
                return
        time.sleep(0.05)
    raise TimeoutError


@pytest.mark.parametrize("keep_duplicates", [False, True])
def test_a_snippet_of_several_queries_counts_once_and_goes_with_the_last(index_of, keep_duplicates):
    index = index_of([], keep_duplicates=keep_duplicates)
    texts = ["owl and vole", "owl alone", "vole alone", "owl alone"]
    with fake_server(lambda request: search(request, texts)) as server:
        summary = harvest(index, server, ["owl", "vole", "zzyx"])
        assert (summary.source, summary.hits, summary.snippets_added) == ("mediawiki", 5, 3)
        assert index.remove("mediawiki/owl") == (1, 1) and index.remove("mediawiki/zzyx") == (1, 0)
        assert dict(index.sql("SELECT word, frequency FROM words")) == {"owl": 1, "and": 1, "vole": 2, "alone": 1}
        assert list(index.sql("SELECT word, rank, title FROM harvest_hits")) == [("vole", 1, "T0"), ("vole", 2, "T2")]
        assert harvest(index, server, ["owl", "vole"]).requests == 1 and index.check().ok
    assert index.remove("mediawiki") == (2, 3)
    assert not any(contents(index)) and not index.sql("FROM _pages")


def test_a_rerun_asks_only_for_the_unfinished_and_replaces_partial_hits(monkeypatch):
    def flawed(request):
        if word_of(request) == "w3":
            return search(request, ["w3 early draft"], warnings={"search": {"warnings": "The search timed out"}})
        return Reply(status=500) if word_of(request) == "w1" else search(request)

    Clock(monkeypatch)
    index, whole, answer = Index(lang="en"), Index("whole.duckdb", lang="en"), flawed
    with fake_server(lambda request: answer(request)) as server:
        assert harvest(index, server).failed == ("w1", "w3")
        answer = lambda _: Reply(status=500)  # noqa: E731
        harvest(index, server)
        assert ("w3", "partial") in index.sql(STATES) and index.sql("FROM words WHERE word = 'draft'")
        answer, server.requests[:] = search, []
        summary = harvest(index, server)
        assert sorted(map(word_of, server.requests)) == ["w1", "w3"]
        assert (summary.already_done, summary.done, summary.snippets_removed) == (10, 2, 1)
        harvest(whole, server)
    assert contents(index)[3:7] == contents(whole)[3:7] and index.check().ok


_HASTY = """
from morphindex.harvest import ledger as batching
batching.MIN_PAUSE = batching.MAX_PAUSE = 0
from morphindex.cli.main import main
main()
"""


def start(server):
    Path("words.txt").write_text("\n".join(WORDS))
    options = "--from=mediawiki", f"--url={server.url}", f"--contact={CONTACT}", "--delay=0", "--lang=en"
    return subprocess.Popen(
        [sys.executable, "-c", _HASTY, "harvest", "words.txt", *options], stderr=subprocess.PIPE, **INTERRUPTIBLE
    )


def test_killed_at_random_and_rerun_it_ends_as_one_whole_run():
    chance, asked = random.Random(0), threading.Event()

    def slowly(request):
        asked.set()
        time.sleep(0.08)
        return search(request)

    index, whole = Index(lang="en"), Index("whole.duckdb", lang="en")
    with fake_server(slowly) as server:
        harvest(whole, server)
        for _ in range(3):
            asked.clear()
            with start(server) as process:
                until(lambda: asked.is_set() or process.poll() is not None)
                time.sleep(chance.uniform(0.2, 0.7))
                process.kill()
        harvest(index, server)
    assert contents(index) == contents(whole) and index.check().ok


def test_queries_see_the_newest_counts_meanwhile_and_ctrl_c_loses_nothing():
    index, released = Index(lang="en"), threading.Event()

    def stalling(request):
        return search(request) if word_of(request) != "w4" or released.wait() else None

    with fake_server(stalling) as server, start(server) as process:
        try:
            until(lambda: ("w3", "done") in index.sql(STATES))
            held = [set(text.split()) for text in TEXTS if set(text.split()) & set(WORDS[:4])]
            both, each = sum({"w0", "w9"} <= words for words in held), sum(len({"w0", "w9"} & words) for words in held)
            assert index.similar("w0", "w9", "dice")[0].score == pytest.approx(2 * both / each)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130 and said(process.stderr.read().decode()).startswith("Interrupted")
        finally:
            process.kill()
            released.set()
        assert harvest(index, server).requests == len(WORDS) - 4


def test_ctrl_c_commits_the_answers_in_hand(monkeypatch):
    def interrupt(done, _):
        if done == 6:
            raise KeyboardInterrupt

    monkeypatch.setattr(batching, "MIN_PAUSE", 600)
    index = Index(lang="en")
    with fake_server(search) as server, pytest.raises(KeyboardInterrupt):
        harvest(index, server, progress=interrupt)
    assert [state for _, state in index.sql(STATES)] == ["done"] * 5 + ["pending"] * 7


@pytest.mark.parametrize("patience", [600, 0])
def test_a_commit_outwaits_another_user_of_the_index(worked, monkeypatch, patience):
    def lock_out(done, _):
        if done == 1:
            held.append(duckdb.connect(worked.path, read_only=True))
            threading.Timer(0.5, held[0].close).start() if patience else None

    monkeypatch.setattr(batching, "PATIENCE", patience)
    index, held = Index(wait=0), []
    with fake_server(search) as server:
        if patience:
            assert harvest(index, server, progress=lock_out).done == len(WORDS)
        else:
            with pytest.raises(IndexInUseError):
                harvest(index, server, progress=lock_out)
    held[0].close()


def test_rare_words_are_chosen_once_for_a_run_and_its_reruns(index_of):
    index = index_of(["a b c 7", "a b d", "a d d", "a e"])
    with fake_server(lambda request: Reply(status=401) if len(server.requests) == 2 else search(request)) as server:
        assert harvest(index, server, None, rare=3, min_count=2, dry_run=True).queries == 2
        assert harvest(index, server, None, rare=3).unfinished == 3
        assert harvest(index, server, None, rare=3).unfinished == 0
        assert list(map(word_of, server.requests)) == list("bddce")


@pytest.mark.parametrize(
    "text, options, words",
    [
        ("\ufeffOwl\r\n\r\nvole\r\nowl\r\n", [], 2),
        ("word,count\nowl,5\nvole,3\n", [], 2),
        ("Word 1;Word 2;Score\nowl;vole;1,5\nOwl;barn owl;3\n", [], 3),
        ("owl\tvole\t2\t1\nowl\ttern\t1\t3\n", ["--columns=1,2,4"], 3),
    ],
)
def test_a_dry_run_counts_requests_and_touches_nothing(cli, text, options, words):
    Path("words.csv").write_text(text, encoding="utf-8", newline="")
    with fake_server(search) as server:
        given = "--from=mediawiki", "--url", server.url, "--contact", CONTACT, "--lang=en", "--format=json"
        (plan,) = cli("harvest", "words.csv", *given, *options, "--dry-run").rows
    assert (plan["queries"], plan["requests"]) == (words, 2 * words)
    assert (plan["seconds"], plan["seconds_if_slow"]) == pytest.approx((2 * words * 0.6, 2 * words * 7))
    assert not server.requests and not Index().path.exists()


def test_each_place_has_a_harvest_of_its_own(worked):
    with fake_server(search) as one, fake_server(search) as other:
        assert [harvest(worked, server, ["w0"]).source for server in (one, other, one)] == [
            "mediawiki",
            "mediawiki-2",
            "mediawiki",
        ]
        for name in "texts", "mediawiki-2":
            with pytest.raises(OptionError, match="belongs to"):
                harvest(worked, one, source=name)
        assert harvest(worked, one, ["w0"], source="again").requests == 1


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("w.txt --from=mediawiki --url=URL", "needs --contact"),
        ("w.txt --from=mediawiki --url=URL --contact=me", "e-mail address or a URL"),
        ("w.txt --from=bing", "Choose from mediawiki"),
        ("w.txt --from=searxng", "needs --url"),
        ("w.txt --from=files", "needs --path"),
        ("w.txt --from=opensearch --url=URL", "needs --index"),
        ("w.txt --from=searxng --url=URL --url=URL", "one --url"),
        ("w.txt --from=searxng --url=URL --field=x", "--field has no effect"),
        ("w.txt --from=searxng --url=URL --delay=nan", "--delay is nan"),
        ("w.txt --from=searxng --url=URL --limit=0", "--limit is 0"),
        ("w.txt --from=searxng --url=URL --source=a/b", "without a slash"),
        ("w.txt --from=files --path=w.txt --retries=0", "--retries has no effect"),
        ("w.txt --from=files --path=w.txt --rare=5", "either a file of words or --rare"),
        ("w.txt --from=files --path=w.txt --min-count=5", "--min-count has no effect"),
        ("--from=files --path=w.txt --rare=5", "no index"),
        ("- --from=files --path=-", "both come from stdin"),
        ("absent.txt --from=files --path=w.txt", "absent.txt"),
    ],
)
def test_mistakes_get_one_line_and_leave_nothing(cli, arguments, message):
    Path("w.txt").write_text("owl\n")
    with fake_server(search) as server:
        done = cli("harvest", *arguments.replace("URL", server.url).split(), "--lang=en")
    assert done.code == 1 and message in done.err and done.err.count("\n") == 1
    assert not server.requests and not Index().path.exists()
