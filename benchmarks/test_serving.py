"""The server beside the same calls in Python, the server under load, and the exported page."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from itertools import count, cycle
from pathlib import Path
from urllib.parse import urlencode

import pytest

import udict
from benchmarks import inputs, timing
from tests.browser import chromium, watched_page
from tests.serving.running import serving
from udict.formats.readers.pairs import read_pairs

LINK = ("fin", "rus")
CLIENTS = 50
MINUTES = 5
ENTRIES = 100_000


@pytest.fixture(scope="module")
def home(given, large, tmp_path_factory):
    home = inputs.freedict_home(given("--freedict"), tmp_path_factory.mktemp("served"))
    timing.in_turn(home.path, *large.ingest_commands(), ("train", "--langs", "fin,rus", "--dict", "xling"))
    return home


@pytest.fixture(scope="module")
def words(large):
    return [word for word, _ in read_pairs(large.test, LINK).pairs[::10]]


@pytest.fixture
def served(home):
    with serving(home, "--warm", ",".join(LINK)) as running:
        yield running


def connected(served):
    return closing(HTTPConnection(served.url.removeprefix("http://"), timeout=120))


def ask(connection, word):
    connection.request("GET", "/api/translate?" + urlencode({"word": word, "from": LINK[0], "to": LINK[1]}))
    response = connection.getresponse()
    body = response.read()
    assert response.status == 200, body
    return json.loads(body)


def test_a_warm_request(record, home, words, served):
    translator = udict.Translator(home, *LINK)
    in_python = timing.seconds(lambda: [translator.translate(word)[0].as_json() for word in words], 4)
    beside = {"peer": "`Translator` in Python", "peer_seconds": in_python, "target": 1 / 1.5}
    with connected(served) as connection:
        record(f"`serve`, {len(words)} requests", lambda: [ask(connection, word) for word in words], rounds=4, **beside)


def test_many_clients_beside_an_ingest_and_a_review(record, home, words, served, tmp_path):
    """What is added and accepted shares no word with the questions, so their answers must stay the same."""

    def translations(answer):
        return [entry["word"] for entry in answer["translations"]]

    expected = {word: translations(udict.translate(home, word, *LINK)[0].as_json()) for word in words[:CLIENTS]}
    end = time.monotonic() + 60 * MINUTES
    megabytes = []

    def until_the_end(items):
        for item in items:
            if time.monotonic() > end:
                return
            yield item

    def client(first):
        with connected(served) as connection:
            asked = until_the_end(cycle([*words[first:CLIENTS], *words[:first]]))
            return [translations(ask(connection, word)) == expected[word] for word in asked]

    def reviewer():
        for number in until_the_end(count()):
            served.post("review/accept", *LINK, word=f"zq{number}", translation="zqx").raise_for_status()
            assert served.words(f"zq{number}", *LINK)[0] == "zqx"
            status = Path(f"/proc/{served.process.pid}/status").read_text()
            megabytes.append(int(re.search(r"RssAnon:\s*(\d+)", status)[1]) // 1024)
            time.sleep(1)

    def ingester():
        for number in until_the_end(count(10)):
            made_up = inputs.made_up_words(number, 40_000)
            (tmp_path / "list.tsv").write_text("".join(map("{}\t{}\n".format, made_up[::2], made_up[1::2])))
            timing.udict(home.path, "ingest", "pairs", tmp_path / "list.tsv", "--langs", "wol,swh", "--name", "more")
            assert served.words(made_up[0], "wol", "swh") == [made_up[1]]
            time.sleep(20)

    def load():
        with ThreadPoolExecutor(CLIENTS + 2) as pool:
            writers = [pool.submit(reviewer), pool.submit(ingester)]
            right = [is_right for own in pool.map(client, range(CLIENTS)) for is_right in own]
            for writer in writers:
                writer.result()
        return right

    row = record(f"`serve`, {CLIENTS} clients, an ingest and a review", load)
    assert all(row.result)
    peaks = [max(megabytes[len(megabytes) * part // MINUTES :][: len(megabytes) // MINUTES]) for part in range(MINUTES)]
    row.note = f"{len(row.result):,} answers, {len(megabytes)} verdicts; MB in each fifth: {peaks}"


def test_the_exported_page(record, tmp_path):
    made_up = inputs.made_up_words(0, 4 * ENTRIES)
    rows = zip(*(made_up[start::4] for start in range(4)), strict=True)
    (tmp_path / "list.tsv").write_text("eng\twol\tgloss\n" + "".join("{}\t{}; {}\t{}\n".format(*row) for row in rows))
    file, bare = tmp_path / "words.html", tmp_path / "data.html"
    timing.udict(tmp_path, "ingest", "pairs", tmp_path / "list.tsv", "--langs", "eng,wol", "--name", "list")
    timing.udict(tmp_path, "export", "dictionary", "--langs", "eng,wol", "-o", file)
    data = re.search('<script id="data".*?</script>', file.read_text("utf-8"), re.DOTALL)[0]
    bare.write_text(f"<meta charset=utf-8>{data}<script>JSON.parse(data.textContent)</script>", "utf-8")
    slowest_search = """words => Math.max(...words.map((word) => {
        const started = performance.now();
        query.value = word;
        query.dispatchEvent(new Event("input"));
        document.body.offsetHeight;
        return performance.now() - started;
    }))"""
    with chromium() as browser, watched_page(browser) as page:

        def blank():
            page.goto("about:blank")

        parsing = min((blank(), timing.seconds(lambda: page.goto(bare.as_uri())))[1] for _ in range(7))
        beside = {"peer": "parsing its data alone", "peer_seconds": parsing, "target": 1 / 2}
        row = record(
            f"Opening a page of {ENTRIES:,} entries", lambda: page.goto(file.as_uri()), rounds=7, setup=blank, **beside
        )
        assert page.locator("article").count()
        typed = [word[:length] for word in made_up[::40_001] for length in (1, 3, 5, 12)]
        row.note = f"the slowest of {len(typed)} searches: {page.evaluate(slowest_search, typed):.0f} ms"
