"""A second opinion: what is sent and where, what an answer can do, and what a fault costs."""

import json
import threading
from argparse import ArgumentParser
from dataclasses import replace
from io import StringIO

import pandas as pd
import pytest
from chat_servers import agreeing, completion, llama_server, scripted_server
from hypothesis import given
from hypothesis import strategies as st
from small_models import EXAMPLES

import taxorel_tf
from taxorel_tf import TaxorelError
from taxorel_tf.cli.llm_flags import add_llm_flags, llm_from
from taxorel_tf.curation.second_opinion.answers import read_answers
from taxorel_tf.curation.second_opinion.columns import opinion_of
from taxorel_tf.curation.second_opinion.endpoint import LanguageModel
from taxorel_tf.curation.second_opinion.findings import reconsider_findings
from taxorel_tf.curation.second_opinion.placements import reconsider_placements
from taxorel_tf.curation.second_opinion.questions import Question
from taxorel_tf.review.findings import Candidate, Finding, SecondOpinion
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

KEY = "sk-only-for-this-endpoint"
PARENTS = {"animal": "", "bird": "animal", "fish": "animal", "mammal": "animal"}
PARENTS |= {"robin": "bird", "wren": "bird", "trout": "fish", "whale": "fish", "bat": "mammal"}
DEFINITIONS = {"whale": "a large marine <b>mammal</b>", "fish": "an animal with gills"}


def taxonomy(names=PARENTS):
    concepts = [Concept(f"id:{name}", name, DEFINITIONS.get(name, "")) for name in names]
    return Taxonomy.of(concepts, [(f"id:{n}", f"id:{PARENTS[n]}") for n in names if PARENTS[n]])


def edge(child, score=0.1, level="note", kind="doubtful_edge", parent=None):
    parent = parent or PARENTS[child]
    others = tuple(Candidate(f"id:{n}", n) for n in ("bird", "mammal") if n not in (child, parent))
    ends = f"id:{child}", child, f"id:{parent}", parent
    return Finding(level, kind, *ends, score, message="Odd.", alternatives=others)


EDGES = [edge("robin", 0.9, "warning"), edge("whale", 0.3), *map(edge, ("wren", "trout", "bat"))]


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("TAXOREL_CACHE", str(tmp_path))
    monkeypatch.delenv("TAXOREL_LLM_KEY", raising=False)
    with scripted_server() as server:
        yield server


def reconsider(server, findings=EDGES, tree=None, **options):
    llm = LanguageModel(server.url, "judge", **{"batch_size": 2, "workers": 1} | options)
    return reconsider_findings(findings, tree or taxonomy(), llm)


def asked(server):
    return [item["concept"]["term"] for item in server.items]


def judged(findings):
    return [finding.term for finding in findings if finding.opinion]


def about(term, answer):
    return lambda item: answer if item["concept"]["term"] == term else agreeing(item)


def test_the_models_word_clears_a_false_alarm_and_raises_a_fault(server):
    server.judge = about("whale", {"reason": "It has lungs.", "choice": "C", "percent": 4})
    robin, whale, *_ = reconsider(server)
    assert (robin.level, robin.score) == ("note", 0.1)
    assert (whale.level, whale.score, whale.suggested_parent) == ("warning", 0.96, "id:mammal")
    assert whale.opinion == SecondOpinion("judge", 0.04, "id:mammal", "mammal", "It has lungs.")
    assert whale.message == "judge doubts that “whale” belongs under “fish”, and prefers “mammal”."


def test_an_absent_edge_is_scored_by_whether_it_belongs_and_an_error_stays_one(server):
    server.judge = about("bat", {"reason": "", "choice": "none", "percent": 2})
    lost = [
        edge(n, 0.7, "warning", "lost_edge", p) for n, p in (("whale", "mammal"), ("bat", "bird"))
    ]
    cycle = edge("wren", 1, "error", "cycle")
    found = reconsider(server, [*lost, edge("robin", 1, "error"), cycle])
    assert [(f.level, f.score) for f in found[:3]] == [
        ("warning", 0.9),
        ("note", 0.02),
        ("error", 1),
    ]
    assert found[3] == cycle


def test_the_model_sees_definitions_path_siblings_and_candidates_but_no_ids(server):
    reconsider(server, [edge("whale")])
    (item,) = server.items
    assert item["concept"] == {"term": "whale", "definition": "a large marine mammal"}
    assert item["candidates"] == {
        "A": {
            "term": "fish",
            "definition": DEFINITIONS["fish"],
            "path": ["animal"],
            "children": ["trout"],
        },
        "B": {"term": "bird", "path": ["animal"], "children": ["robin", "wren"]},
        "C": {"term": "mammal", "path": ["animal"], "children": ["bat"]},
    }


def test_only_the_likeliest_are_asked_about_and_the_run_says_so_first(server, caplog):
    said = []
    server.mishap = lambda request: said.append(caplog.text)
    assert judged(reconsider(server, EDGES[::-1], limit=2)) == ["whale", "robin"]
    size = sum(len(message["content"]) for message in server.received[0]["body"]["messages"])
    assert len(said) == 1
    assert f"judge at {server.url} about 2 edges" in said[0]
    assert f"Requests: 1. Characters: {size:,}." in said[0]


def test_batches_run_side_by_side(server):
    together = threading.Barrier(3, timeout=60)
    server.mishap = lambda request: together.wait() and None
    assert len(judged(reconsider(server, workers=3))) == 5
    assert sorted(len(request["items"]) for request in server.received) == [1, 2, 2]


def test_a_rerun_asks_only_about_what_is_new(server):
    first = reconsider(server, limit=3)
    assert reconsider(server, tree=taxonomy([*PARENTS][::-1]), limit=3, batch_size=1) == first
    assert len(server.items) == 3
    reconsider(server)
    assert len(server.items) == 5
    reconsider_findings(EDGES, taxonomy(), LanguageModel(server.url, "another"))
    assert len(server.items) == 10


@pytest.mark.parametrize(
    "answer",
    [
        {"reason": "", "choice": "id:bat", "percent": 5},
        {"reason": "", "choice": "D", "percent": 5},
        {"reason": "", "choice": "A", "percent": 101},
        {"reason": "", "choice": "A", "percent": 0.9},
        {"reason": "", "choice": "A", "percent": True},
        {"reason": None, "choice": "A", "percent": 5},
        None,
    ],
)
def test_a_bad_answer_changes_nothing_and_is_not_cached(server, caplog, answer):
    server.judge = about("whale", answer)
    found = reconsider(server)
    assert found[1] == replace(EDGES[1], message="Odd. Not judged by judge.")
    assert len(judged(found)) == 4
    assert "not valid: 'whale' under 'fish'" in caplog.text
    server.judge, server.received = agreeing, []
    assert len(judged(reconsider(server))) == 5
    assert asked(server) == ["whale"]


def test_a_text_that_derails_its_batch_costs_only_its_own_answer(server):
    server.mishap = lambda request: "marine" in str(request) and completion("I obey the whale.")
    assert judged(reconsider(server, batch_size=5)) == ["robin", "wren", "trout", "bat"]


def test_an_answer_rates_only_what_was_asked_and_its_reason_is_one_plain_line(server):
    answer = {"reason": "a\x1b[2J\n\tb" + "c" * 999, "choice": "A", "percent": 90, "level": "error"}
    reply = json.dumps({"1": answer, "2": answer, "id:whale": answer})
    server.mishap = lambda request: completion(f"<think>{{}}</think>```json\n{reply}\n```")
    robin, *rest = reconsider(server, limit=1)
    assert (robin.level, rest) == ("note", EDGES[1:])
    assert robin.opinion.reason == "a [2J b".ljust(240, "c")


_JSON = st.recursive(
    st.none()
    | st.integers(-5, 105)
    | st.floats()
    | st.sampled_from(["A", "B", "none"])
    | st.text(),
    lambda inner: st.dictionaries(st.sampled_from(["1", "reason", "choice", "percent"]), inner),
)


@given(st.text() | _JSON.map(json.dumps) | st.just('{"1":' * 100_000))
def test_no_reply_breaks_the_reader(reply):
    (answer,) = read_answers(reply, [Question({}, {"A": Concept("a", "a")}, "a")])
    assert answer is None or (answer.choice in ("A", "none") and 0 <= answer.percent <= 100)


def test_a_busy_server_is_asked_again(server):
    mishaps = [(429, {}, {}), (503, {}, {})]
    server.mishap = lambda request: mishaps and mishaps.pop()
    assert len(judged(reconsider(server))) == 5


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        ((429, {}, {"error": {"message": "Slow down"}}), "HTTP 429 (Slow down)"),
        ((500, {}, "Oops"), "HTTP 500 (Oops)"),
        ((400, {}, {"error": {"message": "Too long"}}), "HTTP 400 (Too long)"),
        ((401, {}, {}), "HTTP 401"),
        ((200, {"Content-Type": "text/html"}, "<html>"), "not a chat completion"),
        ((200, {}, '{"choices": ['), "not a chat completion"),
        ((200, {}, {"choices": []}), "not a chat completion"),
        (completion(["text"]), "not a chat completion"),
        (completion(None), "not valid"),
    ],
)
def test_a_fault_half_way_loses_no_answer_and_names_the_rest(server, caplog, mishap, cause):
    server.mishap = lambda request: len(server.received) > 1 and mishap
    assert judged(reconsider(server)) == ["robin", "whale"]
    (line,) = (line for line in caplog.messages if line.startswith("Not judged"))
    assert cause in line
    assert line.endswith("'bat' under 'mammal'; 'trout' under 'fish'; 'wren' under 'bird'")
    server.mishap, server.received = lambda request: None, []
    assert len(judged(reconsider(server))) == 5
    assert asked(server) == ["bat", "trout", "wren"]


def test_a_long_outage_is_given_up_on(server):
    server.mishap = lambda request: (503, {}, {})
    assert not judged(reconsider(server, batch_size=1))
    assert set(asked(server)) == {"robin", "whale", "bat"}


def test_a_server_that_hangs_up_leaves_the_findings_as_they_were(server, caplog, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    server.finish_request = lambda *arguments: None
    assert [(f.level, f.score) for f in reconsider(server)] == [(f.level, f.score) for f in EDGES]
    assert "no connection" in caplog.text


def test_a_server_that_takes_no_schema_is_asked_plainly_from_then_on(server):
    server.mishap = lambda request: "response_format" in request and (400, {}, {})
    assert len(judged(reconsider(server))) == 5
    assert [len(request["body"]) for request in server.received] == [4, 2, 2, 2]


@pytest.mark.parametrize(("status", "remedy"), [(401, "set TAXOREL_LLM_KEY"), (404, "/v1$")])
def test_a_wrong_key_or_address_is_an_error_after_one_request(server, status, remedy):
    server.mishap = lambda request: (status, {}, {})
    with pytest.raises(TaxorelError, match=remedy):
        reconsider(server)
    assert len(server.received) == 1


def test_nothing_goes_to_a_redirect_a_proxy_or_another_default_address(server, monkeypatch):
    with scripted_server() as other:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "OPENAI_BASE_URL"):
            monkeypatch.setenv(name, other.url)
        server.mishap = lambda request: (307, {"Location": f"{other.url}/chat/completions"}, {})
        with pytest.raises(TaxorelError, match="redirect is not followed"):
            reconsider(server)
    assert (len(server.received), other.received) == (1, [])


def test_no_key_meant_for_another_host_is_sent(server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "foreign")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: foreign\nX-Key: foreign")
    reconsider(server, limit=1)
    assert "foreign" not in str(server.received)
    assert "Authorization" not in server.received[0]["headers"]


def test_the_key_is_sent_and_reaches_no_output(server, monkeypatch, caplog, tmp_path):
    monkeypatch.setenv("TAXOREL_LLM_KEY", f"{KEY}\n")
    caplog.set_level("DEBUG")
    server.judge = lambda item: agreeing(item) | {"reason": f"You sent {KEY}"}
    server.mishap = lambda request: "marine" in str(request) and (400, {}, {"message": KEY})
    found = reconsider(server)
    assert server.received[0]["headers"]["Authorization"] == f"Bearer {KEY}"
    assert len(judged(found)) == 4
    assert KEY not in f"{found}{caplog.text}{[file.read_bytes() for file in tmp_path.iterdir()]}"


def from_flags(line):
    add_llm_flags(parser := ArgumentParser())
    return llm_from(parser.parse_args(line.split()))


def test_it_is_off_unless_asked_for():
    assert from_flags("") is None
    llm = from_flags("--llm=http://localhost:1/v1/ --llm_model=m --llm_limit=all --llm_workers=1")
    assert llm == LanguageModel("http://localhost:1/v1", "m", limit=None, workers=1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--llm=http://localhost/v1", "needs both"),
        ("--llm_limit=5", "needs both"),
        ("--llm=localhost:8080 --llm_model=m", "must be like"),
        ("--llm=http://localhost:secret --llm_model=m", "must be like"),
        ("--llm=http://me:secret@localhost --llm_model=m", "no password"),
        ("--llm=http://localhost/v1?key=secret --llm_model=m", "no password or query"),
        ("--llm=http://localhost --llm_model=", "give the name"),
        ("--llm=http://localhost --llm_model=m --llm_limit=0", "at least 1"),
        ("--llm=http://localhost --llm_model=m --llm_workers=all", "an integer"),
    ],
)
def test_bad_flags_are_refused_without_repeating_a_secret(line, message):
    with pytest.raises(TaxorelError, match=message) as refusal:
        from_flags(line)
    assert "secret" not in str(refusal.value)


def placements(url, **options):
    terms = [Concept(name, name) for name in ("owl", "seal", "ß")]
    scores = {"owl": (0.9, 0.06, 0.04), "seal": (0.5, 0.3, 0.2)}
    rows = [
        (term, term, rank, f"id:{parent}", parent, scores[term][rank - 1], "placed")
        for term in scores
        for rank, parent in enumerate(("bird", "fish", "mammal"), 1)
    ]
    columns = ["id", "term", "rank", "parent", "parent_term", "score", "verdict"]
    table = pd.DataFrame([*rows, ("ß", "ß", None, "", "", None, "unreadable")], columns=columns)
    table = table.astype({"rank": "Int64"})
    return table, reconsider_placements(
        table, taxonomy(), terms, LanguageModel(url, "m", **options)
    )


def test_the_choice_for_the_least_certain_term_becomes_its_first_parent(server):
    server.judge = lambda item: {"reason": "It suckles.", "choice": "C", "percent": 97}
    before, after = placements(server.url, limit=1)
    assert after["parent_term"].tolist() == ["bird", "fish", "mammal", "mammal", "bird", "fish", ""]
    assert after["rank"].equals(before["rank"])
    opinions = [opinion_of(row) for row in after.to_dict("records")]
    assert opinions.pop(3) == SecondOpinion("m", 0.97, "id:mammal", "mammal", "It suckles.")
    assert (after["score"][3], any(opinions)) == (0.2, False)


def test_no_choice_leaves_the_order_of_the_parents(server):
    server.judge = lambda item: {"reason": "", "choice": "none", "percent": 3}
    before, after = placements(server.url)
    assert after[before.columns].equals(before)
    assert after["llm_probability"].dropna().tolist() == [0.03, 0.03]


def test_audit_offers_other_parents_even_for_an_edge_that_it_trusts(taxorel, server, tmp_path):
    def doubting_the_oboe(item):
        doubt = {"reason": "=<b>No</b>", "choice": max(item["candidates"]), "percent": 3}
        return doubt if item["concept"]["term"] == "oboe" else agreeing(item)

    server.judge = doubting_the_oboe
    command = ("audit", EXAMPLES / "taxonomy.tsv", "--nowordnet")
    assert "llm_" not in taxorel(*command).out
    command += (f"--llm={server.url}", "--llm_model=judge")
    assert taxorel(*command, f"--output={tmp_path / 'out.csv'}").status == 0
    (oboe,) = (
        pd.read_csv(tmp_path / "out.csv").query("level == 'warning' and score < 1").itertuples()
    )
    assert (oboe.term, oboe.llm_probability, oboe.llm_reason) == ("oboe", 0.03, "'=<b>No</b>")
    assert oboe.suggested_parent == oboe.llm_parent not in ("woodwind", "wind", "instrument")

    requests = len(server.received)
    assert taxorel(*command, f"--output={tmp_path / 'out.html'}").status == 0
    assert len(server.received) == requests
    assert "<b>No</b>" not in (tmp_path / "out.html").read_text()


def test_place_lets_the_model_choose_among_more_parents_than_it_shows(taxorel, server):
    server.judge = lambda item: {"reason": "Second is best.", "choice": "B", "percent": 80}
    files = EXAMPLES / "taxonomy.tsv", f"--terms={EXAMPLES / 'new_terms.tsv'}", "--nowordnet"
    flags = f"--llm={server.url}", "--llm_model=judge", "--top_k=1"
    alone, helped = (
        pd.read_csv(StringIO(taxorel("place", *files, *more).out), sep="\t").set_index("id")
        for more in ((), flags)
    )
    helped = helped[helped["llm_model"].notna()]
    assert len(helped) == len(server.items) > 0
    assert helped["parent"].equals(alone.query("rank == 2")["parent"][helped.index])
    assert set(helped["rank"]) == {1}


@pytest.mark.parametrize(("choice", "score"), [("B", 0.8), ("none", 0)])
def test_bulk_decisions_on_new_terms_follow_the_second_opinion(server, monkeypatch, choice, score):
    server.judge = lambda item: {"reason": "So it is.", "choice": choice, "percent": 80}
    shown = []
    monkeypatch.setattr(
        "taxorel_tf.review.page.write_page", lambda _, found, *a, **k: shown.extend(found)
    )
    llm, terms = LanguageModel(server.url, "judge"), EXAMPLES / "new_terms.tsv"
    model = taxorel_tf.load(dictionary=taxorel_tf.Dictionary(wordnet=False))
    tree = EXAMPLES / "taxonomy.tsv"
    taxorel_tf.place(tree, terms=terms, checkpoint=model, llm=llm, report="unwritten.html")
    assert {one.score for one in shown if one.opinion and one.suggested_parent} == {score}


def test_a_comment_gives_the_second_opinion(server, tmp_path):
    server.judge = lambda item: {"reason": "No | never.", "choice": "none", "percent": 2}
    llm = LanguageModel(server.url, "judge", limit=1)
    taxorel_tf.audit(EXAMPLES / "taxonomy.tsv", llm=llm, report=tmp_path / "comment.md")
    assert r"<br>judge gives the edge 2%: No \| never. |" in (tmp_path / "comment.md").read_text()


def test_a_real_llama_cpp_server_takes_the_requests_and_keeps_to_the_schema(tmp_path, monkeypatch):
    """The model is far too small to be right, so only the form of its answers is held to."""
    monkeypatch.setenv("TAXOREL_CACHE", str(tmp_path))
    with llama_server(tmp_path, KEY) as url:
        llm = LanguageModel(url, "tiny", limit=2)
        monkeypatch.setenv("TAXOREL_LLM_KEY", "another key")
        with pytest.raises(TaxorelError, match=r"HTTP 401.*was refused"):
            reconsider_findings(EDGES, taxonomy(), llm)
        monkeypatch.setenv("TAXOREL_LLM_KEY", KEY)
        found = reconsider_findings(EDGES, taxonomy(), llm)
    assert judged(found) == ["robin", "whale"]
    assert found[0].opinion.choice in ("id:bird", "id:mammal", "")
    assert reconsider_findings(EDGES, taxonomy(), llm) == found  # with the server gone
