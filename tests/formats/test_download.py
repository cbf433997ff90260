import gzip
import hashlib
import re
import socket
import time
import tomllib
from pathlib import Path

import numpy as np
import pytest
import requests

import udict
from tests import made_up
from tests.server import Server
from udict.base.errors import UdictError
from udict.formats import download
from udict.formats.addresses import DINU_FILES, Address
from udict.formats.readers import streams

CONTENT = np.random.default_rng(0).bytes(900_000)
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def fetch(server):
    server.files["/file"] = CONTENT
    return lambda path="/file", sha256=SHA256, **options: (
        udict.Home(**options).download(Address(f"{server.url}{path}#sha256={sha256}", elsewhere="try Plan B")).whole()
    )


def test_a_download_is_cached_even_offline(server, fetch):
    with pytest.raises(UdictError, match="--offline"):
        fetch(offline=True)
    assert fetch().read_bytes() == fetch(offline=True).read_bytes() == CONTENT
    assert len(server.requests) == 1


@pytest.mark.parametrize("ranges", [True, False])
def test_a_dropped_connection_resumes(server, fetch, ranges):
    server.honours_ranges, server.faults = ranges, [("drop", 300_000), 503, 429, ("drop", 100_000)]
    assert fetch().read_bytes() == CONTENT
    assert [start for _, start in server.requests] == [0, 300_000, 300_000, 300_000, 400_000 if ranges else 300_000]


def test_a_later_command_resumes(server, fetch):
    server.faults = [("drop", 500_000)] + [500] * (download.ATTEMPTS - 1)
    with pytest.raises(UdictError, match=r"answered 500.*try Plan B"):
        fetch()
    assert fetch().read_bytes() == CONTENT
    assert server.requests[-1] == ("/file", 500_000)


def test_parts_of_two_versions_are_never_joined(server, fetch):
    server.faults = [("drop", 500_000)] + [500] * (download.ATTEMPTS - 1)
    with pytest.raises(UdictError):
        fetch(sha256="")
    server.files["/file"] = CONTENT[::-1]
    assert fetch(sha256="").read_bytes() == CONTENT[::-1]


def test_a_file_that_changes_between_two_tries_is_discarded_after_it_is_closed(server, fetch, monkeypatch):
    streams_of = {}
    real_open = Path.open
    real_unlink = Path.unlink

    def recording_open(path, *arguments, **options):
        stream = real_open(path, *arguments, **options)
        streams_of.setdefault(path, []).append(stream)
        return stream

    def unlink_as_windows_does(path, **options):
        if not all(stream.closed for stream in streams_of.get(path, ())):
            raise PermissionError(f"{path} is being used")
        real_unlink(path, **options)

    monkeypatch.setattr(Path, "open", recording_open)
    monkeypatch.setattr(Path, "unlink", unlink_as_windows_does)
    monkeypatch.setattr(time, "sleep", lambda seconds: server.files.update({"/file": CONTENT[::-1]}))
    server.faults = [("drop", 500_000)]
    with pytest.raises(UdictError, match="changed on the server"):
        fetch(sha256="")
    assert fetch(sha256="").read_bytes() == CONTENT[::-1]


def test_a_redirect_is_followed(server, fetch):
    server.redirects["/old"] = "/file"
    assert fetch("/old").read_bytes() == CONTENT


def test_a_wrong_checksum_is_refused_and_not_kept(server, fetch):
    server.files["/file"] = CONTENT[:-1] + b"?"
    with pytest.raises(UdictError, match="checksum"):
        fetch()
    server.files["/file"] = CONTENT
    assert fetch().read_bytes() == CONTENT


def test_a_dead_address_names_other_places(server, cli):
    assert "panlex-meanings" in cli("ingest", "panlex", fails=True).stderr
    assert "zenodo" in cli("ingest", "dinu", fails=True).stderr


def test_an_error_page_is_not_kept_for_the_next_try(server, cli, world):
    server.files["/panlex.zip"] = server.files["/v.vec"] = b"<html>Try again later</html>"
    for command in (["panlex"], ["vectors", f"{server.url}/v.vec", "--lang", "eng"]):
        cli("ingest", *command, fails=True)
    server.files |= {"/panlex.zip": world.snapshot().read_bytes(), "/v.vec": world.vector_file("eng").read_bytes()}
    for command in (["panlex"], ["vectors", f"{server.url}/v.vec", "--lang", "eng"]):
        cli("ingest", *command)


def test_vectors_are_fetched_only_as_far_as_the_limit(server, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 2**14)
    matrix = np.random.default_rng(0).standard_normal((9000, 50))
    text = made_up.vector_text([f"w{row}" for row in range(9000)], matrix)
    server.files["/vectors-crawl/cc.zh.300.vec.gz"] = packed = gzip.compress(text, 1)
    home = udict.Home()
    assert udict.ingest_vectors(home, lang="cmn", source="cc", limit=100).vector_set.words == 100
    cached = sum(file.stat().st_size for file in home.path.glob("downloads/*/.part"))
    assert 0 < cached < len(packed) / 4
    whole = udict.ingest_vectors(home, lang="cmn", source="cc", limit=None).vector_set
    assert server.requests[-1][1] == cached
    np.testing.assert_array_equal(home.open_vectors(whole.checksum).matrix, matrix.astype("f"))


def test_dinu_downloads_its_dictionaries(server, cli):
    server.files |= {f"/{DINU_FILES['train']}": b"for per\n", f"/{DINU_FILES['test']}": b"dog cane\n"}
    cli("ingest", "dinu")
    assert cli("pairs", "--langs", "eng,ita", "--split", "train").stdout == "for\tper\t1\n"


def test_no_secret_of_a_url_is_shown_or_stored(server, cli, world, home):
    server.files["/v.vec"] = world.vector_file("eng").read_bytes()
    base = server.url.replace("//", "//me:hunter2@")
    shown = cli("ingest", "vectors", f"{base}/v.vec?token=hunter2", "--lang", "eng").output
    shown += (
        cli("ingest", "vectors", f"{base}/gone.vec", "--lang", "eng", fails=True).output + cli("info", "--json").output
    )
    assert "hunter2" not in shown and "gone.vec" in shown
    for file in home.path.rglob("*"):
        assert "hunter2" not in file.name and not (file.is_file() and b"hunter2" in file.read_bytes())


@pytest.mark.parametrize("tail", ["?user=me@x.org&token=hunter2", "?token=hunter2#a@b", ";token=hunter2"])
def test_a_token_is_hidden_whatever_else_the_url_holds(server, cli, world, home, tail):
    server.files["/v.vec"] = server.files["/v.vec;token=hunter2"] = world.vector_file("eng").read_bytes()
    shown = cli("ingest", "vectors", f"{server.url}/v.vec{tail}", "--lang", "eng").output
    assert "hunter2" not in shown
    assert udict.info(home).vectors[0].origin == f"{server.url}/v.vec"


@pytest.mark.parametrize("password", ["hunter2/x", "hunter2?x", "hunter2#x", "[hunter2"])
def test_a_password_that_breaks_the_url_is_hidden(cli, password):
    url = f"http://me:{password}@127.0.0.1/v.vec"
    assert "hunter2" not in cli("--offline", "ingest", "vectors", url, "--lang", "eng", fails=True).output


def test_an_at_sign_in_the_path_does_not_hide_the_host(server, world):
    server.files["/@me/v.vec"] = world.vector_file("eng").read_bytes()
    url = f"{server.url}/@me/v.vec"
    assert udict.ingest_vectors(udict.Home(), url, lang="eng").vector_set.origin == url


def test_the_urllib3_that_downloads_need_is_required():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    floors = [re.fullmatch(r"urllib3>=(\d+)\.(\d+).*", line) for line in project["dependencies"]]
    assert any(floor and tuple(map(int, floor.groups())) >= (2, 2) for floor in floors)


class Source:
    """One way to ingest a URL: the path on the server, its right content, and the result as a number."""

    def __init__(self, kind, server, world):
        self.kind = kind
        self.url = f"{server.url}/{kind}"
        self.path = f"/{kind}"
        self.content = world.pair_file("eng", "ita", range(200)).read_bytes()
        self.expected = 200
        if kind == "vectors":
            self.content = world.vector_file("eng").read_bytes()
            self.expected = 400
        elif kind == "panlex":
            self.content = world.snapshot().read_bytes()
        elif kind == "dinu archive":
            self.path = "/dinu.zip"
            self.url = server.url + self.path
            files = dict.fromkeys(DINU_FILES.values(), self.content)
            self.content = made_up.zipped(world.folder / "dinu.zip", files).read_bytes()
        elif kind == "dinu":
            self.path = f"/{DINU_FILES['train']}"
            self.url = server.url + self.path
            server.files[f"/{DINU_FILES['test']}"] = b"dog cane\n"

    def ingest(self, **options):
        with udict.Home(**options) as home:
            if self.kind == "vectors":
                return udict.ingest_vectors(home, self.url, lang="eng").vector_set.words
            if self.kind == "pairs":
                udict.ingest_pairs(home, self.url, langs="eng,ita", name="words")
            elif self.kind == "panlex":
                udict.ingest_panlex(home, self.url, langs="eng,ita")
            else:
                udict.ingest_dinu(home, None if self.kind == "dinu" else self.url)
            return len(udict.pairs(home, "eng,ita", split="train"))


@pytest.fixture(params=["vectors", "pairs", "panlex", "dinu", "dinu archive"])
def source(request, server, world):
    return Source(request.param, server, world)


BAD_BODIES = {
    "empty": lambda content: b"",
    "short": lambda content: content[:5],
    "json": lambda content: b'{"error": "busy"}',
    "html": lambda content: b"<p>Busy</p>",
    "same size": lambda content: b"x" * len(content),
}


@pytest.mark.parametrize("bad", BAD_BODIES)
def test_a_bad_body_is_not_cached(server, source, bad):
    server.tells_versions = False
    server.files[source.path] = BAD_BODIES[bad](source.content)
    with pytest.raises(UdictError):
        source.ingest()
    server.files[source.path] = source.content
    assert source.ingest() == source.expected


@pytest.mark.parametrize("bad", [*BAD_BODIES, "half"])
def test_a_bad_body_that_an_earlier_release_cached_is_replaced(server, source, home, bad):
    body = source.content[: len(source.content) // 2] if bad == "half" else BAD_BODIES[bad](source.content)
    folder = home.path / "downloads" / hashlib.sha256(source.url.encode()).hexdigest()[:16]
    folder.mkdir(parents=True)
    (folder / source.path[1:]).write_bytes(body)
    (folder / ".version").write_text("None None")
    server.files[source.path] = source.content
    server.tells_lengths = False
    assert source.ingest() == source.expected


@pytest.mark.parametrize("ranges", [True, False])
def test_a_drop_without_a_stated_length_is_not_taken_for_the_end(server, source, ranges):
    server.files[source.path] = source.content
    server.tells_lengths = False
    server.honours_ranges = ranges
    server.faults = [("drop", 2000)]
    assert source.ingest() == source.expected


@pytest.mark.parametrize("source", ["vectors", "panlex", "dinu"], indirect=True)  # a list's URL may be corrected
def test_an_accepted_download_is_not_asked_for_again(server, source):
    server.files[source.path] = source.content
    source.ingest()
    server.requests.clear()
    assert source.ingest() == source.ingest(offline=True) == source.expected
    assert server.requests == []


def test_a_partial_download_of_junk_is_replaced(server, world):
    server.files["/v.vec"] = b"not vectors\n" * 200_000
    with pytest.raises(UdictError):
        udict.ingest_vectors(udict.Home(), f"{server.url}/v.vec", lang="eng")
    server.files["/v.vec"] = world.vector_file("eng").read_bytes()
    assert udict.ingest_vectors(udict.Home(), f"{server.url}/v.vec", lang="eng").vector_set.words == 400


@pytest.mark.parametrize("answer", ["the file", "an error page", "a failure"])
def test_a_users_mistake_does_not_cost_the_download(server, tmp_path, answer):
    archive = made_up.zipped(tmp_path / "a.zip", {"README": CONTENT, "words.txt": "coffee\tcaffè\n".encode("cp1252")})
    server.files["/a.zip"] = archive.read_bytes()
    home = udict.Home()
    with pytest.raises(UdictError, match="UTF-8"):
        udict.ingest_pairs(home, f"{server.url}/a.zip", langs="eng,ita", name="words")
    if answer == "an error page":
        server.files["/a.zip"] = b"<html>Busy</html>"
    # The middle of the file cannot be had a second time.
    server.faults = [503] * 20 if answer == "a failure" else [("drop", 300_000)] * 2 + [404]
    udict.ingest_pairs(home, f"{server.url}/a.zip", langs="eng,ita", name="words", encoding="cp1252")
    assert udict.pairs(home, "eng,ita")["second"].to_pylist() == ["caffè"]


def test_a_first_answer_without_a_length_is_resumed(server, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 2**14)
    matrix = np.random.default_rng(0).standard_normal((3000, 50))
    server.files["/v.vec"] = made_up.vector_text([f"w{row}" for row in range(3000)], matrix)
    server.tells_lengths = False
    home = udict.Home()
    udict.ingest_vectors(home, f"{server.url}/v.vec", lang="eng", limit=10)
    assert udict.ingest_vectors(home, f"{server.url}/v.vec", lang="eng", limit=None).vector_set.words == 3000
    assert [start > 0 for _, start in server.requests] == [False, True]


def test_a_download_outlasts_minutes_of_refused_connections(monkeypatch):
    monkeypatch.delenv("UDICT_OFFLINE")
    pauses = []

    def pass_time(seconds):
        pauses.append(seconds)
        server.faults = ["hang up"] if sum(pauses) < 240 else []

    monkeypatch.setattr(time, "sleep", pass_time)
    with Server() as server:
        server.files["/file"] = CONTENT
        server.faults = ["hang up"]
        fetching = udict.Home().download(Address(f"{server.url}/file"))
        assert fetching.whole().read_bytes() == CONTENT


def test_an_unknown_host_is_reported_within_seconds(fetch, monkeypatch):
    def no_such_host(url, **options):
        raise requests.ConnectionError from socket.gaierror()

    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    monkeypatch.setattr(requests, "get", no_such_host)
    with pytest.raises(UdictError, match="name was not found"):
        fetch()
    assert len(pauses) == 2
