"""One miniature wiki, as a dump and behind a local API: both sources must answer alike."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
import unicodedata
from argparse import ArgumentParser
from contextlib import closing
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, quote
from xml.sax.saxutils import escape, quoteattr

import pytest
from full_disk import disk_full_after

from taxorel_tf.cli.definition_flags import add_definition_flags, dictionary_from
from taxorel_tf.definitions.wikipedia_api import WikipediaApi
from taxorel_tf.definitions.wikipedia_index import WikipediaIndex, build_index
from taxorel_tf.errors import TaxorelError

OAK = "An oak is a tree. It bears acorns."
ST_IVES = "St. Ives is a town that J. M. Turner drew. It has a port."
MANY = {f"Moth {number}": f"Moth {number} is a moth." for number in range(70)}
ARTICLES = {
    "Oak": f"{OAK} It lives long.\n== Uses ==\nCasks.",
    "Red oak": "A red oak () is an oak.\n== Range ==\nIt grows in Ohio.",
    "Red Oak": "Red Oak is a city.",
    "St. Ives": f"{ST_IVES} It is small.",
    "Ada Lovelace": "Ada Lovelace was a mathematician.\n\nShe wrote programs.",
    "Body of water": "A body of water is water.",
    "Blueberry": "A blueberry is a fruit.",
    "Café-au-lait spot": "It is a birthmark.",
    "C": "C is a letter.",
    "Ash (tree)": "An ash is a tree.",
    "Ash, Kent": "Ash is a village.",
    "Volcano": "A volcano is a vent.",
    "SS": "The SS was a paramilitary.",
    "ß": "ß is a letter.",
    "მუხა": "მუხა ხეა.",
    "Ruby (film)": "{{Italic disambiguation}}Ruby is a film.",
    "Group": "A group <math>G</math> is a set. It has a unit.",
    "Rowe": "Rowe may refer to:",
    "Category:Trees": "This lists trees.",
    **MANY,
}
DISAMBIGUATION = {
    "Ash": "Ash may be:\n* [[ash (tree)|A tree]]\n* [[Ash (unwritten)]]\n* [[Ash, Kent]]\n"
    "* What a [[volcano]] throws\n{{Disambiguation|geo}}"
}
REDIRECTS = {
    "Quercus": "Oak",
    "Oak tree": "Quercus",
    "Acorn cup": "Oak#Fruit",
    "Ashes": "Ash",
    "Lost": "Nowhere",
    "Ping": "Pong",
    "Pong": "Ping",
}
NO_EXTRACTS = 'Unrecognized value for parameter "prop": extracts'
CONTACT = "curator@example.org"


def dump_xml():
    def page(title, text, redirect=""):
        return (
            f"<page><title>{title}</title><ns>{14 if ':' in title else 0}</ns>{redirect}"
            f"<revision><text>{escape(text)}</text></revision></page>"
        )

    pages = [page(*item) for item in (ARTICLES | DISAMBIGUATION).items()] + [
        page(title, f"#REDIRECT [[{to}]]", f"<redirect title={quoteattr(to.split('#')[0])}/>")
        for title, to in REDIRECTS.items()
    ]
    return f"<mediawiki>{''.join(pages)}</mediawiki>"


def extract(wikitext):
    formula = "\n  \n    \n      \n        G\n      \n    \n    {\\displaystyle G}\n  \n"
    lead = wikitext.split("\n==")[0].replace("{{Italic disambiguation}}", "")
    return lead.replace("<math>G</math>", formula)


def api_answer(request):
    """What MediaWiki answers in format version 2, with 20 extracts a request."""
    query = {"normalized": [], "redirects": [], "pages": []}
    titles = request["titles"].split("|")
    if len(titles) > 50:
        return {"error": {"code": "toomanyvalues", "info": "The limit is 50."}}
    for asked in titles:
        cleaned = unicodedata.normalize("NFC", asked)
        if cleaned != asked:
            query["normalized"].append({"fromencoded": True, "from": quote(asked), "to": cleaned})
        title = cleaned.split("#")[0].replace("\u200e", "")
        if title != cleaned:
            query["normalized"].append({"fromencoded": False, "from": cleaned, "to": title})
        passed = set()
        while title in REDIRECTS and title not in passed:
            passed.add(title)
            target, _, section = REDIRECTS[title].partition("#")
            fragment = {"tofragment": section} if section else {}
            query["redirects"].append({"from": title, "to": target, **fragment})
            title = target
        if title not in passed:
            query["pages"].append({"title": title, "ns": 14 if ":" in title else 0})
    start, texts = int(request.get("excontinue", 0)), ARTICLES | DISAMBIGUATION
    present = [page for page in query["pages"] if page["title"] in texts]
    for page in query["pages"]:
        if page not in present:
            page["missing"] = True
        elif request["prop"] == "revisions":
            page["revisions"] = [{"slots": {"main": {"content": texts[page["title"]]}}}]
        elif page["title"] in DISAMBIGUATION and not start:
            page["pageprops"] = {"disambiguation": ""}
    if "extracts" in request["prop"]:
        for page in present[start : start + 20]:
            page["extract"] = extract(texts[page["title"]])
        if start + 20 < len(present):
            return {"query": query, "continue": {"excontinue": start + 20, "continue": "||"}}
    return {"query": query}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.server.requests.append(request | {"headers": self.headers})
        mishap = self.server.mishaps.pop(0) if self.server.mishaps else None
        if mishap == "hang up":
            return
        status, headers, body = mishap or (200, {}, api_answer(request))
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *arguments):
        """Keep the test output clean."""


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A wiki that serves its `mishaps` first (None is a good answer), and records the waits."""
    with HTTPServer(("127.0.0.1", 0), Handler) as wiki:
        wiki.requests, wiki.mishaps, wiki.waits = [], [], []
        wiki.url = f"http://127.0.0.1:{wiki.server_port}/w/api.php"
        monkeypatch.setenv("TAXOREL_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(time, "sleep", wiki.waits.append)
        threading.Thread(target=wiki.serve_forever, args=[0.005]).start()
        yield wiki
        wiki.shutdown()


@pytest.fixture
def api(server):
    return WikipediaApi(server.url, contact=CONTACT)


@pytest.fixture(scope="module")
def index_path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wikipedia")
    (folder / "wiki.xml").write_text(dump_xml(), encoding="utf-8")
    build_index([folder / "wiki.xml"], folder / "wiki.sqlite")
    return folder / "wiki.sqlite"


@pytest.fixture
def index(index_path):
    return WikipediaIndex(index_path)


@pytest.fixture(params=["index", "api"])
def source(request):
    return request.getfixturevalue(request.param)


def dictionary(*arguments):
    parser = ArgumentParser()
    add_definition_flags(parser)
    return dictionary_from(parser.parse_args(["--nowordnet", *arguments]))


def test_a_definition_is_two_sentences_of_the_lead(source):
    assert source.definitions(["Oak", "St. Ives", "Red oak", "Ada Lovelace"]) == {
        "Oak": [OAK],
        "St. Ives": [ST_IVES],
        "Red oak": ["A red oak is an oak."],
        "Ada Lovelace": ["Ada Lovelace was a mathematician. She wrote programs."],
    }


@pytest.mark.parametrize(
    ("term", "start"),
    [
        ("oaks", "An oak"),
        ("OAKS", "An oak"),
        ("blueberries", "A blueberry"),
        ("bodies of water", "A body"),
        ("ada_lovelace", "Ada"),
        ("red oak", "A red oak"),
        ("Red Oak", "Red Oak is a city"),
        ("quercus", "An oak"),
        ("oak trees", "An oak"),
        ("cafe\u0301-au-lait spot\u200e", "It is a birthmark"),
        ("ß", "ß is a letter"),
        ("მუხა", "მუხა"),
        ("Ruby (film)", "Ruby is a film"),
        ("group", "A group is a set. It has a unit."),
    ],
)
def test_spellings_and_redirects_find_their_article(source, term, start):
    (definition,) = source.definitions([term])[term]
    assert definition.startswith(start)


def test_what_has_no_article_of_its_own_gets_no_definition(source):
    terms = ["acorn cup", "lost", "ping", "oakk", "C#", "Oak|C", "Category:Trees", "Rowe", "", "s"]
    assert source.definitions(terms) == {}


def test_a_disambiguation_page_gives_its_namesakes_in_order(source):
    senses = ["An ash is a tree.", "Ash is a village."]
    assert source.definitions(["ash", "ashes"]) == {"ash": senses, "ashes": senses}


def test_the_index_ignores_accents_and_hyphens(index):
    assert index.definitions(["cafe au lait spots"]) == {
        "cafe au lait spots": ["It is a birthmark."]
    }


@pytest.mark.parametrize(
    ("xml", "message"),
    [(dump_xml()[:-200], "damaged or cut short"), ("<mediawiki/>", "holds no articles")],
    ids=["cut", "empty"],
)
def test_a_bad_dump_leaves_the_earlier_index_and_nothing_else(tmp_path, xml, message):
    (tmp_path / "wiki.xml").write_text(xml, encoding="utf-8")
    (tmp_path / "index").write_text("earlier")
    with pytest.raises(TaxorelError, match=f"wiki.xml: {message}"):
        build_index([tmp_path / "wiki.xml"], tmp_path / "index")
    assert {path.name for path in tmp_path.iterdir()} == {"wiki.xml", "index"}
    assert (tmp_path / "index").read_text() == "earlier"


def test_a_full_disk_leaves_the_earlier_index(tmp_path, index_path):
    (tmp_path / "index").write_text("earlier")
    with disk_full_after(5000), pytest.raises(TaxorelError, match="cannot write"):
        build_index([index_path.with_name("wiki.xml")], tmp_path / "index")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("index", "earlier")]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_kill_while_the_index_is_written_leaves_the_earlier_one(tmp_path, index_path, stop):
    index, dump = Path(shutil.copy(index_path, tmp_path / "index")), tmp_path / "dump.xml"
    earlier = index.read_bytes()
    os.mkfifo(dump)  # so that the build is still waiting for pages when the signal comes
    script = Path(__file__).parents[1] / "data_prep/index_wikipedia.py"
    command = [sys.executable, script, f"--dump={dump}", f"--output={index}"]
    heed_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, preexec_fn=heed_interrupts) as build, dump.open("w") as pipe:
        pipe.write(dump_xml().removesuffix("</mediawiki>"))
        pipe.flush()
        (draft,) = tmp_path.glob(".draft-*-index")
        build.send_signal(stop)
        pipe.close()  # Python heeds a signal that comes just before a read only after that read
        assert build.wait() == (130 if stop == signal.SIGINT else -stop)
    assert (index.read_bytes(), draft.exists()) == (earlier, stop == signal.SIGKILL)

    dump.unlink()
    dump.write_text(dump_xml())
    assert build_index([dump], index)["articles"]
    assert WikipediaIndex(index).definitions(["oak"])


def test_an_index_never_replaces_its_dump(tmp_path):
    with pytest.raises(TaxorelError, match="would replace the input"):
        build_index([tmp_path / "wiki.xml"], tmp_path / "wiki.xml")


@pytest.mark.parametrize("name", ["missing", "dump", "cut", "foreign"])
def test_what_is_not_an_index_is_refused(tmp_path, index_path, name):
    (tmp_path / "dump").write_text(dump_xml(), encoding="utf-8")
    (tmp_path / "cut").write_bytes(index_path.read_bytes()[:5000])
    with closing(sqlite3.connect(tmp_path / "foreign")) as database:
        database.execute("CREATE TABLE pages (title)")
    with pytest.raises(TaxorelError, match=f"{name}: not a usable Wikipedia index"):
        WikipediaIndex(tmp_path / name)


def test_pages_past_the_first_twenty_are_not_missing(api, server):
    assert api.definitions(MANY) == {title: [text] for title, text in MANY.items()}
    assert [request.get("excontinue") for request in server.requests] == [None, "20", "40", None]


def test_requests_name_the_operator_and_yield_to_a_lagging_server(api, server):
    api.definitions(["oak"])
    (request,) = server.requests
    assert CONTACT in request["headers"]["User-Agent"]
    assert request["headers"]["Promise-Non-Write-API-Action"] == "true"
    assert request["maxlag"] == "5"


def test_a_busy_server_is_given_the_time_it_asks_for(api, server):
    server.mishaps += [
        (429, {"Retry-After": "17"}, ""),
        (200, {"Retry-After": "9"}, {"error": {"code": "maxlag", "info": "Waiting"}}),
        (503, {"Retry-After": "soon"}, ""),
    ]
    assert api.definitions(["oak"]) == {"oak": [OAK]}
    assert server.waits == [17, 9, 8]


@pytest.mark.parametrize(
    ("mishaps", "message"),
    [
        ([(429, {}, "")] * 4, "HTTP 429, 4 times"),
        ([(429, {"Retry-After": "3600"}, "")], "try again in 3600 s"),
        (["hang up"] * 4, "no answer"),
        ([(403, {}, "")], "HTTP 403"),
        ([(301, {"Location": "/new/api.php"}, "")], "moved to /new/api.php"),
        ([(200, {}, "<html>Please log in</html>")], "not that of a MediaWiki API"),
        ([(200, {}, {"error": {"code": "readapidenied", "info": "Log in"}})], "Log in"),
        ([(200, {}, {"warnings": {"query": {"warnings": NO_EXTRACTS}}})], "needs the TextExtracts"),
        ([(200, {}, {"query": {"pages": []}})], "incomplete"),
        ([(200, {}, {"query": {"pages": [{"title": "Oak", "ns": 0}]}})], "incomplete"),
        ([(200, {}, {"query": {}, "continue": {"excontinue": 1}})] * 2, "in a circle"),
    ],
)
def test_a_failure_is_an_error_and_is_not_remembered(api, server, mishaps, message):
    server.mishaps += mishaps
    with pytest.raises(TaxorelError, match=message):
        api.definitions(["oak"])
    assert api.definitions(["oak"]) == {"oak": [OAK]}


def test_a_failure_half_way_keeps_the_finished_batches(api, server):
    server.mishaps += [None] * 3 + ["hang up"] * 4
    with pytest.raises(TaxorelError):
        api.definitions(MANY)
    server.requests.clear()
    assert len(api.definitions(MANY)) == len(MANY)
    assert [request["titles"] for request in server.requests] == ["|".join(list(MANY)[50:])]


def test_with_the_server_down_only_cached_answers_are_given(api, server):
    answers = api.definitions(["oak", "oakk", "ash"])
    server.shutdown()
    server.server_close()
    later = WikipediaApi(server.url, contact=CONTACT)
    assert later.definitions(["oak", "oakk", "ash"]) == answers
    with pytest.raises(TaxorelError, match="no answer"):
        later.definitions(["volcano"])


def test_a_damaged_cache_is_started_anew(api, server, tmp_path):
    api.definitions(["oak"])
    (cache,) = (tmp_path / "cache").iterdir()
    cache.write_bytes(b"junk" * 999)
    assert api.definitions(["oak"]) == api.definitions(["oak"]) == {"oak": [OAK]}
    assert len(server.requests) == 2


def test_old_answers_are_asked_for_again(api, server, monkeypatch):
    api.definitions(["oak"])
    next_month = time.time() + 31 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: next_month)
    api.definitions(["oak"])
    assert len(server.requests) == 2


def test_only_terms_that_the_index_lacks_are_sent(server, index_path):
    senses = dictionary(
        f"--wikipedia={index_path}",
        f"--wikipedia_api={server.url}",
        f"--wikipedia_contact={CONTACT}",
    ).senses(["oak", "elm"])
    assert senses == {"oak": [("oak", OAK, "wikipedia")], "elm": [("elm", "elm", "term")]}
    assert [request["titles"] for request in server.requests] == ["Elm"]


def test_wikipedia_is_not_asked_by_default():
    assert dictionary().sources == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--wikipedia_api=http://127.0.0.1/api.php"], "go together"),
        ([f"--wikipedia_contact={CONTACT}"], "go together"),
        (["--wikipedia_api=http://127.0.0.1/api.php", "--wikipedia_contact= "], "your own e-mail"),
        (["--wikipedia_api=en", f"--wikipedia_contact={CONTACT}"], "API address"),
    ],
)
def test_the_api_needs_an_address_and_a_contact(arguments, message):
    with pytest.raises(TaxorelError, match=message):
        dictionary(*arguments)
