"""The JSON API, and what it refuses."""

import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import anyio
import pytest
import requests

import udict
from tests.evidence.test_paths import add
from tests.serving.running import serving
from udict.api.answers import lookup
from udict.server import guard
from udict.server.policy import Policy

PAIR = {"word": "xaj", "translation": "hound"}


def test_it_answers_as_the_commands_do(served, cli):
    lines = cli("translate", "ndox", "?", "xaj", "--from", "wol", "--to", "fra", "--json", "-k", 1).stdout.splitlines()
    expected = list(map(json.loads, lines))
    alone = json.loads(cli("translate", "ndox", "--from", "wol", "--to", "fra", "--json").stdout)
    assert served.get("translate", "Wolof", "fra", word="ndox").json() == alone
    assert served.post("translate", "wol", "fra", words=["ndox", "?", "xaj"], k=1).json() == expected
    assert served.get("languages").json() == json.loads(cli("languages", "--json").stdout)
    assert sorted(served.get("suggest", prefix="ND", lang="wol").json()) == ["ndaw", "ndox"]
    described = served.session.get(f"{served.url}/openapi.json").json()["paths"]
    assert {"/api/translate", "/api/languages", "/api/suggest", "/api/review/undo"} <= set(described)


def test_it_follows_the_home_with_no_restart(any_database, lists, served, tmp_path, world):
    assert served.words("safara") == []
    add(lists, tmp_path, "wol,eng", "safara=fire")  # the same file, changed
    assert (served.words("safara"), served.words("ndox")) == (["fire"], [])
    udict.reject(lists, "safara", "fire", "wol,eng")
    assert served.words("safara") == []
    world.ingest(lists)
    assert served.words(world.word("eng", 350), "eng", "ita") == []
    udict.train(lists, "eng,ita", method="spectral")
    assert served.words(world.word("eng", 350), "eng", "ita")[0] == world.word("ita", 350)


def test_a_direction_is_prepared_once(lists, monkeypatch):
    made = []
    translator = lookup.Translator
    monkeypatch.setattr(lookup, "Translator", lambda *given, **named: made.append(1) or translator(*given, **named))
    shared = udict.Lookup(lists)
    with ThreadPoolExecutor(16) as pool:
        found = list(pool.map(lambda _: shared.translate("ndox", "wol", "fra")[0].predicted[0].word, range(64)))
    assert (set(found), len(made)) == ({"eau"}, 1)


def test_a_kill_loses_no_confirmed_verdict(any_database, lists, served):
    confirmed = []
    enough = threading.Event()

    def review(reviewer):
        with suppress(requests.RequestException):
            for number in count():
                word = f"{reviewer} {number}"
                served.post("review/accept", word=word, translation="x").raise_for_status()
                confirmed.append(word)
                if len(confirmed) >= 30:
                    enough.set()

    with ThreadPoolExecutor(3) as pool:
        pool.map(review, range(3))
        is_enough = enough.wait(60)
        served.process.kill()
    assert is_enough and set(confirmed) <= {verdict.word for verdict in udict.list_verdicts(lists, "wol,eng")}


def test_refusals_are_clear_and_change_nothing(served, lists):
    accept = f"{served.url}/api/review/accept"
    refused = [
        (403, "localhost", served.get("languages", headers={"Host": "elsewhere.example"})),
        (403, "Another site", served.post("review/accept", headers={"Origin": "http://elsewhere.example"}, **PAIR)),
        (403, "Another site", served.post("review/accept", headers={"Origin": "http://127.0.0.1:1"}, **PAIR)),
        (403, "Another site", served.post("review/accept", headers={"Sec-Fetch-Site": "cross-site"}, **PAIR)),
        (415, "Send JSON", served.session.post(accept, data=PAIR)),
        (413, "1,048,576 bytes", served.post("translate", words=["x" * guard.BODY_BYTES])),
        (422, "1000 items", served.post("translate", words=["x"] * 1001)),
        (422, "100", served.get("translate", word="x", k=101)),
        (422, "word", served.get("translate")),
        (422, "JSON", served.session.post(accept, data="{", headers={"Content-Type": "application/json"})),
        (400, "Klingonish", served.get("translate", "Klingonish", word="x")),
        (400, "no verdict", served.post("review/undo", **PAIR)),
        (400, "cannot be a word", served.post("review/accept", word="\0", translation="x")),
        (422, "word", served.post("review/accept", word="\ud800", translation="x")),
        (404, "Not Found", served.get("nothing")),
    ]
    for status, cause, response in refused:
        assert (response.status_code, cause in response.json()["error"]) == (status, True), response.text
    assert udict.list_verdicts(lists) == []


def test_a_fault_shows_no_path(served, stocked):
    udict.train(stocked, "eng,ita", method="spectral")
    shutil.rmtree(stocked.folder("models"))
    response = served.get("translate", "eng", "ita", word="ndox")
    assert response.status_code == 500
    assert "/" not in response.text and "Traceback" not in response.text


def test_where_others_can_reach_it_verdicts_need_the_token(lists):
    behind_a_proxy = ("--public-name", "words.example")
    with serving(lists, *behind_a_proxy) as served:
        assert served.get("translate", word="ndox", headers={"Host": "words.example"}).ok
        assert served.post("review/accept", **PAIR).status_code == 403
    with serving(lists, *behind_a_proxy, UDICT_TOKEN="sesame") as served:
        tokens = ("", "Bearer wrong", "Bearer sesame")
        answers = [served.post("review/accept", headers={"Authorization": token}, **PAIR) for token in tokens]
    assert [answer.status_code for answer in answers] == [401, 401, 200]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "words.example"])
def test_any_other_address_is_read_only(host):
    assert Policy(host).refuse_write({})[0] == 403
    assert Policy(host, "sesame").refuse_write({"authorization": "Bearer sesame"}) is None


def test_a_request_past_the_limit_is_refused_at_once():
    statuses = []

    async def note(message):
        statuses.append(message.get("status"))

    async def crowd():
        guarded = guard.Guard(lambda *_: anyio.sleep_forever(), Policy())
        scope = {"type": "http", "method": "GET", "path": "/", "headers": [(b"host", b"localhost")]}
        async with anyio.create_task_group() as waiting:
            for _ in range(guard.REQUESTS_AT_ONCE + 1):
                waiting.start_soon(guarded, scope, None, note)
            await anyio.wait_all_tasks_blocked()
            waiting.cancel_scope.cancel()

    anyio.run(crowd)
    assert statuses == [503, None]


def test_a_taken_port(served, cli):
    assert "another --port" in " ".join(cli("serve", "--port", served.url.split(":")[-1], fails=True).output.split())
