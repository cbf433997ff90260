import gzip
import hashlib

import numpy as np
import pytest

import udict
from tests import made_up
from udict import download
from udict.addresses import DINU_FILES, Address
from udict.errors import UdictError
from udict.readers import streams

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
