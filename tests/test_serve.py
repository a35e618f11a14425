"""`serve`, over HTTP."""

import csv
import io
import json
import shlex
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from processes import COMMAND, INTERRUPTIBLE
from served import MARKUP, PAGES, learned_index, served

from morphindex.settings import Condition, conditions_of
from morphindex.store import locks
from morphindex.web.views import spelled


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with served(learned_index(tmp_path_factory.mktemp("site") / "it's <i>.duckdb")) as running:
        yield running


def text_of(page, path):
    return [" ".join(found.text_content().split()) for found in page.xpath(path)]


def test_each_view_downloads_what_its_command_prints(site, cli):
    checked = set()
    for address in [*PAGES, "concordance?word=-animal&exact=1&where=genre='%3Dblog'"]:
        for view in site.page(address).xpath("//footer[a[.='CSV']][details]"):
            if (command := view.xpath("string(.//code)")) not in checked:
                checked.add(command)
                done, download = (
                    cli(command.split()[1], "--format=csv", *shlex.split(command)[2:]),
                    view.xpath("a[.='CSV']/@href"),
                )
                assert (done.code, site.client.get(*download).content.decode("utf-8-sig")) == (0, done.out), command
    assert {command.split()[1] for command in checked} == set(
        "stats concordance collocates neighbours analyse trend explain words keywords audit".split()
    )


@pytest.mark.parametrize(
    ("address", "links"),
    [
        ("word?word=mouse&where=genre!=news", "//*[@class='facts']/span[1]/a | //*[@id='trend']//*[@tabindex]"),
        ("word?word=mouse", "//*[@id='forms']//a[@class='hits'] | //*[@id='neighbours']//td[3]/a"),
        ("word?word=mouse&stemmer=learned", "//*[@id='neighbours']//td[3]/a"),
        ("trend?word=zoo&by=year&step=2", "//td[4]/a"),
        ("trend?word=zoo&by=genre", "//td[4]/a"),
        ("keywords?where=year<2002&limit=3", "//td[3]/a | //td[4]/a"),
        ("words?size=2&limit=3", "//td[2]/a"),
    ],
)
def test_a_count_leads_to_so_many_lines(site, address, links):
    found = site.page(address).xpath(links)
    assert len(found) > 1
    for link in found[:7]:
        number = link.text_content().rpartition(": ")[2].split()[0]
        assert text_of(site.page(link.get("href")), "//main//footer/p")[0].startswith(f"{number} hit")


def test_the_filter_holds_across_all_links_and_forms(site):
    page = site.page("word?word=zoo&where-field=year&where-operator=>=&where-value=2004&where=genre=news")
    links = page.xpath("//a[starts-with(@href, '/')][not(@aria-label)]/@href")
    assert len(links) > 100 and all("where=genre%3Dnews&where=year%3E%3D2004" in link for link in links)
    assert all(form.xpath("input[@name='where']/@value") == ["genre=news", "year>=2004"] for form in page.forms)
    total = site.index.concordance("zoo", where=["year>=2004", "genre=news"]).total
    assert text_of(page, "//*[@class='facts']/span[1]") == [f"{total} tokens"]


@pytest.mark.parametrize("value", ["a", "=a", "'a'", " a ", "a=b", '"', "<"])
def test_a_condition_survives_its_address(value):
    assert conditions_of(spelled(condition := Condition("field", "<=", value))) == (condition,)


@pytest.mark.parametrize(
    ("typed", "page"),
    [
        ("zoo", "/word?word=zoo"),
        ("1,000", "/word?word=1,000"),
        ("zoo ,fur", "/compare?word=zoo&other=fur"),
        ("ani*", "/words?pattern=ani*"),
        (" ", "/words"),
    ],
)
def test_the_one_box_leads_to_the_right_page(site, typed, page):
    assert site.client.get("search", params={"word": typed}, follow_redirects=False).headers["location"] == page


def test_text_stays_text(site):
    for address in "word?word=hazard", f"word?word={MARKUP}", f"analyse?text={MARKUP}", "field?field=genre", "":
        page = site.page(address)
        assert "<img src>" in page.xpath("string(//main)") and not page.xpath("//img | //i | //b[@x]")
    download = site.client.get("field.csv?field=genre")
    assert "'=blog" in [row[0] for row in csv.reader(io.StringIO(download.text))]
    assert download.headers["content-disposition"] == 'attachment; filename="field.csv"'


@pytest.mark.parametrize(
    ("address", "status", "message"),
    [
        ("nowhere", 404, "no such page"),
        ("words?limit=x", 400, "whole number"),
        ("words?limit=5000", 400, "at most 1,000 rows"),
        ("concordance.csv?word=zoo&sample=100001", 400, "up to 100,000"),
        ("words?where=year", 400, "FIELD=VALUE"),
        ("words?where=year=1", 200, "No snippet has year=1"),
        ("words?pattern=(", 200, "no regular expression"),
        ("word", 200, "Type a word"),
        ("word?word=anmal", 200, "Did you mean animal"),
        ("compare?word=zoo&other=zzyx", 200, "is not in the corpus"),
        ("concordance.csv?word=zzyx", 400, "is not in the corpus"),
        ("analyse?text=...", 200, "has no words"),
        ("analyse?text=" + "a" * 2001, 400, "at most 2,000"),
    ],
)
def test_a_mistake_is_explained(site, address, status, message):
    answer = site.client.get(address)
    shown = site.page(address).text_content() if status == 200 else answer.text
    assert answer.status_code == status and message in shown


def test_no_request_names_a_file_a_program_or_sql(site, tmp_path):
    for stemmer in f"table:{tmp_path}/a", f"learned:table:{tmp_path}/a", f"command:touch {tmp_path}/a":
        assert site.client.get("words", params={"stemmer": stemmer}).status_code == 400
    plain = site.client.get("export/file?to=solr").text
    assert site.client.get(f"export/file?to=solr&out={tmp_path}/a&synonyms={tmp_path}/b").text == plain
    assert (
        site.client.get("sql?query=SELECT 1").status_code
        == site.client.get("static/%2e%2e/views.py").status_code
        == 404
    )
    assert not list(tmp_path.glob("[ab]"))


def test_a_source_is_found_by_its_name_and_never_on_the_disk(worked):
    Path("own").mkdir()
    Path("own/a.txt").write_text("an owl\n")
    worked.ingest("own/a.txt")
    assert len(worked.words(where="source=own")) == 2
    with served(worked) as site:
        assert site.client.get("words.csv?where=source=own").status_code == 400
        assert site.client.get("words.csv?where=source=a.txt").text.count("\n") == 3


def test_other_hosts_and_sites_are_refused(site):
    client, own = site.client, site.address[:-1]
    assert own.startswith("http://127.0.0.1:") and client.get("", headers={"Host": "localhost:1"}).status_code == 200
    for host in "example.org", "127.0.0.1.example.org":
        assert client.get("", headers={"Host": host}).status_code == 400
    for headers in (
        {},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": own, "Sec-Fetch-Site": "same-site"},
    ):
        assert client.post("splits", data={"decide": "whole zoo"}, headers=headers).status_code == 403
    for kind, status in ("image", 403), ("iframe", 403), ("document", 200):
        assert client.get("", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": kind}).status_code == status
    assert site.post(decide="whole " + "a" * 30_000).status_code == 413
    assert client.get("splits?decide=whole zoo").status_code == 200 and not site.index.decisions()
    for address in "", "nowhere", "words.csv", "static/site.js":
        policy = client.get(address).headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


def test_ten_users_get_each_their_own_page(site):
    words = "animal fur zoo tail paw film studio frame pixel cast".split()
    with ThreadPoolExecutor(10) as users:
        pages = list(users.map(lambda word: site.page(f"word?word={word}"), words))
    assert [set(text_of(page, "//*[@class='hit']")) for page in pages] == [{word} for word in words]
    assert not any(page.xpath("//*[@class='problem']") for page in pages)


def test_changes_show_on_the_next_request(index_of):
    index = index_of([])
    with served(index) as site:
        assert "The corpus is empty" in site.page("").text_content()
        index.ingest_texts(["an owl sings"], "first")
        assert "1 hit." in site.page("concordance?word=owl").text_content()
        index.ingest_texts(["an owl sings"], "second")
        assert text_of(site.page(""), "//*[@id='field']//td[1]") == ["first", "second"]
        assert "no harmful merge" in site.page("splits").text_content()

        Path("morphindex.overrides.txt").write_text("together owl sings\n")
        assert text_of(site.page("forms?word=owl"), "//main//li/a[1]") == ["owl", "sings"]
        Path("morphindex.overrides.txt").write_text("togther owl sings\n")
        page = site.page("word?word=owl")
        assert page.xpath("//*[@class='hit']") and "line 1" in page.xpath("string(//*[@id='forms'])")
        assert site.client.get("splits").status_code == 409

        index.path.rename("away.duckdb")
        assert (answer := site.client.get("")).status_code == 503 and "There is no index" in answer.text
        Path("away.duckdb").rename(index.path)
        assert site.client.get("").status_code == 200


def test_a_call_that_never_ends_gives_way_to_an_ingest(worked, monkeypatch):
    """The worker's own learning is made to hang once, with the turn and the read lock."""
    Path("sitecustomize.py").write_text(
        "import os, sys, time\n"
        "def hang(event, arguments):\n"
        "    if event == 'open' and str(arguments[0]).endswith('.plzma') and not os.path.exists('hung'):\n"
        "        open('hung', 'w').close(), time.sleep(600)\n"
        "sys.addaudithook(hang)\n"
    )
    monkeypatch.syspath_prepend(Path.cwd())
    with served(worked) as site, ThreadPoolExecutor(1) as user:
        forms = user.submit(site.page, "forms?word=cat")
        while not Path("hung").exists():
            assert not forms.done()
            time.sleep(0.05)
        assert locks.is_at_work(worked.path) and "hits." in site.page("concordance?word=cat").text_content()
        assert type(worked)(wait=60).ingest_texts(["cats and cats"], "more").tokens == 3
        assert text_of(forms.result(), "//main//li") == ["cats 4", "cat 3"]
    assert not list(Path().glob(".morphindex.*"))


def test_the_command_prints_its_address_and_ends_on_ctrl_c(worked):
    with subprocess.Popen(
        [*COMMAND, "serve", "--port=0", "--format=json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **INTERRUPTIBLE,
    ) as server:
        try:
            (row,) = json.loads(server.stdout.readline())
            assert "cat," in httpx.get(f"{row['address']}words.csv", trust_env=False, timeout=240).text
        finally:
            server.send_signal(signal.SIGINT)
        # The workers share its stderr, so this also waits for their end.
        assert server.communicate(timeout=60) == ("", "") and server.returncode == 130


def test_a_server_that_cannot_start_says_why(cli, index_of):
    assert "There is no index" in cli("serve").err
    index_of([])
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in cli("serve", "--port", taken.getsockname()[1]).err
    assert "from 0 to 65,535" in cli("serve", "--port=70000").err
