"""What each service can answer, on scripted servers."""

from pathlib import Path

import pytest
from servers.fake import Clock, Reply, fake_server
from test_text import sentences_in

from morphindex import Index
from morphindex.errors import OptionError, ServiceError
from morphindex.harvest.harvester import from_html
from morphindex.harvest.mediawiki import from_wikitext, is_wikimedia, wikipedia_url
from morphindex.runtime import http as web

CONTACT = "nobody@example.org"
MAPPING = {"docs": {"mappings": {"properties": {"text": {"type": "text"}}}}}


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    return Clock(monkeypatch)


def wiki_page(*numbers, **more):
    hits = [{"pageid": n, "title": f"Page {n}", "snippet": f"owl number n{n}"} for n in numbers]
    return {"query": {"search": hits}, **more}


def harvest(replies, service="mediawiki", words=("owl",), **options):
    with fake_server(replies) as server:
        summary = Index(lang="en").harvest(words, service, url=server.url, contact=CONTACT, **options)
    return summary, server.requests


def ledger():
    return list(Index().sql("SELECT word, state, hits FROM harvest_queries"))


@pytest.mark.parametrize(
    "snippet, text",
    [
        ('re<span class="searchmatch">run</span>s &amp; it&#039;s &lt;b&gt;', "reruns & it's <b>"),
        ("AT&amp;amp;T &amp;lt; 3 < 4 > 2 x&notes", "AT&amp;T &lt; 3 < 4 > 2 x&notes"),
        ("one<br/>two\n three", "one … two three"),
    ],
)
def test_html(snippet, text):
    assert from_html(snippet) == text


@pytest.mark.parametrize(
    "snippet, text",
    [
        ("== Owls ==\n* &#039;&#039;Barn&#039;&#039; [[owl]]s [[Hunting|hunt]]\n", "Owls … Barn owls hunt"),
        ("year=1}} Owls {{a|{{b}}}}hunt [https://example.org mice] {{cite|ti\n", "… Owls hunt mice …"),
        ("wl|Owls]] hunt&lt;ref&gt;A book\n", "…Owls hunt"),
        ("5&amp;nbsp;km &lt;!-- note --&gt;[[Category:Birds]]&lt;small&gt;far&lt;/small&gt;\n", "5 km far"),
    ],
)
def test_wikitext(snippet, text):
    assert from_wikitext(snippet) == text


@pytest.mark.parametrize("ellipsis", ["...", " ... ", "…", " &hellip; ", " . . . ", " ⋯ ", "<b>...</b>", "<br>"])
def test_no_sentence_crosses_an_ellipsis(ellipsis):
    assert sentences_in(from_html(f"Owls hunt{ellipsis}bread rises"), "en") == [["owls", "hunt"], ["bread", "rises"]]


def test_the_default_wiki_follows_the_language_and_keeps_its_rate_limit():
    assert wikipedia_url("el") == "https://el.wikipedia.org/w/api.php"
    assert is_wikimedia(wikipedia_url("nb")) and not is_wikimedia("https://wikipedia.org.example.org/api.php")


def test_mediawiki_asks_as_its_rules_say(clock):
    onward = {"continue": {"sroffset": 3, "continue": "-||"}}
    summary, (first, second) = harvest([wiki_page(1, 2, 3, **onward), wiki_page(3, 4, 5, **onward)], limit=4)
    assert first.params.items() >= {"srsearch": '"owl"', "srwhat": "text", "maxlag": "5", "srlimit": "4"}.items()
    assert second.params == first.params | {"sroffset": "3", "continue": "-||"}
    assert first.headers["User-Agent"].startswith("morphindex/") and f"({CONTACT})" in first.headers["User-Agent"]
    assert clock.waits == [0.3] and summary.done == 1
    assert list(Index().sql("SELECT rank, title FROM harvest_hits ORDER BY 1")) == [
        (n, f"Page {n}") for n in range(1, 5)
    ]
    assert CONTACT.encode() not in Index().path.read_bytes()


def test_the_offset_cap_ends_a_query():
    capped = {"errors": [{"code": "cirrussearch-offset-too-large", "text": "No more"}]}
    _, requests = harvest([wiki_page(1, **{"continue": {"sroffset": 10_000}}), capped])
    assert (len(requests), ledger()) == (2, [("owl", "done", 1)])


def test_endless_paging_fails():
    _, requests = harvest([wiki_page(1, **{"continue": {"sroffset": 1}})])
    assert (len(requests), ledger()) == (4, [("owl", "partial", 1)])


def test_refusals_are_waited_out(clock):
    lagged = Reply({"error": {"code": "maxlag", "info": "Waiting"}}, headers={"Retry-After": 30})
    summary, _ = harvest(
        [Reply(b"Slow down", 429), lagged, Reply(status=429, headers={"Retry-After": 45}), wiki_page(1)]
    )
    assert (summary.done, clock.waits) == (1, [5, 30, 45])


def test_a_timed_out_search_is_partial():
    summary, requests = harvest([wiki_page(1, warnings=[{"code": "cirrussearch-timed-out"}])], retries=1)
    assert (summary.failed, len(requests), ledger()) == (("owl",), 2, [("owl", "partial", 1)])


@pytest.mark.parametrize(
    "fault",
    [{"error": {"code": "cirrussearch-query-too-long", "info": "Long"}}, b"<html>", Reply(status=403), {"query": []}],
)
def test_one_failing_word_does_not_stop_the_run(fault):
    summary, requests = harvest([fault, wiki_page(1)], words=["bad", "owl"])
    assert (summary.failed, len(requests), ledger()) == (("bad",), 2, [("bad", "failed", 0), ("owl", "done", 1)])
    assert summary.notes[0].startswith("bad: http")


@pytest.mark.parametrize("fault, requests", [(b"<html>", 10), (Reply(status=403), 2)])
def test_a_server_that_fails_every_word_is_left_alone(fault, requests):
    summary, asked = harvest([fault], words=[f"w{n}" for n in range(30)])
    assert (len(asked), summary.unfinished) == (requests, 30) and summary.notes[-2].startswith("Stopped early")


def test_a_long_pause_stops_the_run_and_keeps_what_came():
    summary, _ = harvest([wiki_page(1), Reply(status=429, headers={"Retry-After": 3600})], words=["owl", "a", "b"])
    assert ledger() == [("owl", "done", 1), ("a", "pending", 0), ("b", "pending", 0)]
    assert "60 minutes" in summary.notes[0]


def test_odd_hits_are_stored_safely():
    texts = ["", "owl \ud800 \0 here", "x" * 20_000, None]
    answer = {"query": {"search": [{"pageid": n, "title": "'; --", "snippet": text} for n, text in enumerate(texts)]}}
    summary, _ = harvest([answer])
    assert (summary.hits, summary.snippets_added) == (4, 2)
    rows = Index().sql("SELECT snippet_id IS NULL FROM harvest_hits ORDER BY rank")
    assert [empty for (empty,) in rows] == [True, False, False, True] and Index().check().ok


def test_search_operators_are_never_sent():
    summary, requests = harvest([wiki_page()], words=['a"b', "ow*", "!bang", "insource:x", "a\\b", "E-Mail", "x" * 301])
    assert [request.params["srsearch"] for request in requests] == ['"e-mail"']
    assert summary.notes[0].startswith("6 of the entries")


@pytest.mark.parametrize("flaw", [{"timed_out": True}, {"_shards": {"failed": 1}}])
def test_partial_opensearch_results(flaw):
    hits = [{"_id": "1", "highlight": {"text": ["owls hunt", "bread rises"]}}, {"_id": "2"}]
    harvest([MAPPING, {"hits": {"hits": hits}, **flaw}], "opensearch", index="docs")
    assert ledger() == [("owl", "partial", 2)] and Index().stats().sentences == 2


def test_credentials_reach_neither_the_index_nor_the_output(cli, monkeypatch, tmp_path, caplog):
    caplog.set_level("DEBUG")
    monkeypatch.setenv(web.API_KEY, "hunter2-key")
    (tmp_path / "words.txt").write_text("owl\n")
    with fake_server([MAPPING, Reply({"error": "bad query from hunter2-key"}, 400)]) as server:
        done = cli("harvest", "words.txt", "--from=opensearch", "--url", server.url, "--index=docs", "--lang=en")
    assert {request.headers["Authorization"] for request in server.requests} == {"ApiKey hunter2-key"}
    stored = str(list(Index().sql("FROM harvest_queries")))
    assert done.code == 1 and "bad query from ***" in stored
    assert "hunter2" not in done.out + done.err + caplog.text + stored


def results(*names, silent=()):
    hits = [{"url": f"urn:{name}", "title": name, "content": f"an owl called {name}"} for name in names]
    return {"results": hits, "unresponsive_engines": [[engine, "timeout"] for engine in silent]}


@pytest.mark.parametrize(
    "pages, state, hits",
    [
        ([results("a", "b"), results("b", "c"), results()], "done", 3),
        ([results("a"), results("a")], "done", 1),
        ([results("a"), results(silent=["one"])], "partial", 1),
        ([results(silent=["one"])], "failed", 0),
        ([results(*"abcdef", silent=["one"])], "done", 5),
    ],
)
def test_searxng_paging(pages, state, hits, clock):
    _, requests = harvest(pages, "searxng", limit=5)
    assert ledger() == [("owl", state, hits)] and clock.waits == [1] * (len(pages) - 1)
    assert [(request.path, request.params) for request in requests] == [
        ("/search", {"q": '"owl"', "format": "json", "language": "en", "pageno": str(n + 1)}) for n in range(len(pages))
    ]


@pytest.mark.parametrize(
    "service, reply, options, message",
    [
        ("searxng", Reply(status=403), {}, "search.formats"),
        ("opensearch", Reply(status=401), {"index": "docs"}, web.PASSWORD),
        ("mediawiki", {"error": {"code": "readapidenied", "info": "Private"}}, {}, "readapidenied: Private"),
    ],
)
def test_an_unusable_server_leaves_no_index(service, reply, options, message):
    with pytest.raises(ServiceError, match=message):
        harvest([reply], service, **options)
    assert not Index().path.exists()


def test_a_limit_beyond_the_service_is_refused():
    with pytest.raises(OptionError, match="at most 10,000"):
        harvest([wiki_page()], limit=10_001)


def test_searxng_gives_plain_text():
    hit = {"url": "urn:a", "title": "<T> &amp; more", "content": "an owl  hoots if a<b and c>d &lt;"}
    harvest([{"results": [hit]}], "searxng")
    stored = Index().sql("SELECT title, text FROM harvest_hits JOIN snippets ON id = snippet_id")
    assert list(stored) == [("<T> &amp; more", "an owl hoots if a<b and c>d &lt;")]


@pytest.mark.parametrize("known", ["max_analyzer_offset", "max_analyzed_offset", None])
def test_long_documents_are_cut_in_each_engines_own_words(known):
    def engine(request):
        if not request.body:
            return MAPPING
        cuts = {name: value for name, value in request.body["highlight"].items() if name.startswith("max_")}
        for name in cuts.keys() - {known}:
            return Reply({"error": {"reason": f"[1:99] [highlight] unknown field [{name}]"}}, 400)
        if known and not cuts.get(known, 10**9) < 1_000_000:
            return Reply({"error": {"reason": "The length of [text] field has exceeded [1000000]"}}, 400)
        return {"hits": {"hits": [{"_id": "1", "highlight": {"text": ["owls hunt"]}}]}}

    summary, requests = harvest(engine, "opensearch", ["owl", "hunt", "owls"], index="docs")
    assert summary.done == 3 and len(requests) <= 6


@pytest.mark.parametrize(
    ("contact", "counts"),
    [
        ("Ann <a.b+c@mail.example.org>", True),
        ("https://example.org/bot", True),
        ("wikipedia:en; User:Some One", True),
        ("[[User:Some One]]", True),
        ("example.org", False),
        ("www.example.org/bot", False),
        ("me@localhost", False),
        ("User:Someone", False),
        ("tel:555", False),
    ],
)
def test_a_contact_is_one_that_wikimedia_counts(cli, contact, counts):
    Path("words.txt").write_text("owl\n")
    done = cli("harvest", "words.txt", "--from=mediawiki", "--lang=en", "--dry-run", "--contact", contact)
    assert (done.code, "--contact must be" in done.err) == (int(not counts), not counts)
