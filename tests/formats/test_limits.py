"""Input past a limit is refused quickly and in little memory; users' text stays text."""

import gzip
import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import udict
from tests import made_up
from udict.base import limits
from udict.base.errors import UdictError
from udict.base.progress import Reporter
from udict.operations import unit
from udict.retrieval import csls
from udict.retrieval.space import Space
from udict_numpy import NumpyBackend

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from udict.cli import main
main()
"""
CROWD = [(f"{lang}-000", f"w{number}") for lang in ("eng", "ita") for number in range(50_000)]
VECTORS, PAIRS, PANLEX = (
    ["vectors", "--lang", "eng"],
    ["pairs", "--langs", "en,it", "--name", "d"],
    ["panlex", "--langs", "en,it"],
)


def bomb(line, gigabytes=8):
    return gzip.compress(line * (2**24 // len(line))) * (64 * gigabytes)


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.parametrize(
    ("command", "make"),
    [
        (VECTORS, lambda path: path.write_bytes(bomb(b"x"))),
        (VECTORS, lambda path: path.write_bytes(bomb(b" " * 999 + b"\n"))),
        (VECTORS, lambda path: path.write_bytes(b"w" + b" 1" * (limits.VECTOR_WIDTH + 1))),
        (VECTORS, lambda path: path.write_bytes(b"99999999999999 300\n")),
        (PAIRS, lambda path: path.write_bytes(bomb(b"dog\tcane\n"))),
        (PAIRS, lambda path: path.write_bytes(b"x" * 3 * limits.LINE_BYTES)),
        (
            PANLEX,
            lambda path: made_up.zipped(
                path, made_up.csv_snapshot([(1, 1, [CROWD[::9999]])]) | {"panlex/expr.csv": b"\n" * 2**27}
            ),
        ),
    ],
    ids=["line", "expansion", "width", "header", "pair expansion", "pair line", "zip expansion"],
)
def test_input_past_a_limit_is_refused_under_a_cap(tmp_path, command, make):
    make(tmp_path / "input")
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, "ingest", *command, tmp_path / "input"], capture_output=True, text=True
    )
    assert done.returncode == 1 and "limit" in done.stderr and "Traceback" not in done.stderr, done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_a_crowded_meaning_is_left_out_under_a_cap(tmp_path):
    snapshot = made_up.zipped(tmp_path / "input", made_up.csv_snapshot([(1, 1, [CROWD])]))
    done = subprocess.run([sys.executable, "-c", CAPPED, "ingest", *PANLEX, snapshot], capture_output=True, text=True)
    assert done.returncode == 0 and "Left out 1 meaning" in done.stderr, done.stderr


def test_a_search_never_holds_the_whole_table_of_scores():
    source, target = unit(np, np.random.default_rng(0).standard_normal((2, 20_000, 8), "f"))
    backend = udict.get_backend("numpy")
    tracemalloc.start()
    csls.csls_top_k(backend, source[:5000], target, csls.Hubness(backend, source, target), 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # the hubness table alone would take 1,600 MB


def test_training_shows_progress(stocked):
    said = []
    stocked.reporter = type("Listener", (Reporter,), {"say": lambda self, message: said.append(message)})()
    udict.train(stocked, "eng,ita")
    assert sum("held-back words right" in message for message in said) > 3


@pytest.mark.parametrize(("retrieval", "first_search"), [("ranked", 1), ("csls", 400)])
def test_hubness_is_computed_once(stocked, world, monkeypatch, retrieval, first_search):
    """The ranker's is computed in training, and CSLS's for all 400 words at the first question."""
    udict.train(stocked, "eng,ita", settings={"steps": 0})
    top_k = NumpyBackend.top_k
    queries_searched = []

    def counted(backend, queries, *arguments):
        queries_searched.append(len(queries))
        return top_k(backend, queries, *arguments)

    def translate():
        queries_searched.clear()
        return udict.load_run(stocked).translate(world.word("eng", 5), "eng", "ita", retrieval=retrieval)

    monkeypatch.setattr(NumpyBackend, "top_k", counted)
    first = translate()
    assert max(queries_searched) == first_search
    monkeypatch.setattr(Space, "project", None)  # nor is a vocabulary mapped again
    assert translate() == first
    assert max(queries_searched) == 1


def test_names_never_become_paths(stocked, tmp_path, cli):
    before = {path for path in tmp_path.rglob("*") if stocked.path not in path.parents}
    cli("train", "--langs", "eng,ita", "--method", "xing", "--name", "../../../outside")
    cli("runs", "delete", "../../../outside")
    assert {path for path in tmp_path.rglob("*") if stocked.path not in path.parents} == before
    with pytest.raises(UdictError, match="cannot name a run"):
        udict.train(stocked, "eng,ita", name="a\nb")


ODD = [
    "[bold]x[/]",
    "[/oops]",
    ":smile:",
    "\x1b]0;title\x07",
    "\x9b31m",
    "=cmd|'/c calc'!A1",
    "@sum",
    "-kubwa",
    "$a^$",
    "<script>alert(1)</script>",
]


@pytest.fixture
def odd(home, world):
    """A run whose commonest words, and whose own name, are markup of some kind."""
    for lang in ("eng", "ita"):
        world.vectors[lang].words[: len(ODD)] = [word.replace(" ", "_") for word in ODD]
    world.ingest(home)
    udict.train(home, "eng,ita", name="[red]<i>run")
    return [word.replace(" ", "_") for word in ODD]


def test_words_stay_text_on_a_terminal(odd, cli):
    shown = cli("translate", "--from", "eng", "--", *odd, "[/unknown]\x1b[2J").output + cli("runs", "list").output
    shown += cli("neighbours", odd[0]).output + cli("runs", "show", "\x1b[2J", fails=True).output
    assert all(text in shown for text in ("[bold]x[/]", "[/oops]", ":smile:", "\\x1b]0;title\\x07", "[red]<i>run"))
    lines = cli("translate", "--from", "eng", "--json", "--", *odd).stdout
    assert not set(shown + lines) & set("\x1b\x07\x9b")
    assert [json.loads(line)["word"] for line in lines.splitlines()] == odd


@pytest.mark.parametrize("name", ["d.csv", "d.tsv"])
def test_words_stay_text_in_a_spreadsheet_and_come_back(odd, home, tmp_path, name):
    udict.export_dictionary(home, output=tmp_path / name, limit=len(odd))
    assert not any(line.startswith(tuple("=@-+")) for line in (tmp_path / name).read_text().splitlines())
    udict.ingest_pairs(home, tmp_path / name, langs="eng,ita", name="back")
    assert set(udict.pairs(home, "eng,ita", dicts="back")["first"].to_pylist()) == set(odd)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@/db?host={folder}",
        "postgresql://me@/db?host={folder}&password=hunter2",
        "postgresql://me:hunter2@x@/db?host={folder}",
        "mysql://me:hunter2@/db",
        "me:hunter2@nowhere",
    ],
)
def test_no_password_reaches_the_screen(cli, tmp_path, url):
    assert "hunter2" not in cli("--db", url.format(folder=tmp_path), "info", fails=True).output


def test_no_password_is_stored_with_a_run(postgres, cli, world, home):
    url = f"{postgres}{'&' if '?' in postgres else '?'}sslpassword=hunter2"
    with udict.Home(db=url) as other:
        world.ingest(other)
    shown = "".join(
        cli("--db", url, *command.split()).output
        for command in ("train --langs en,it --method xing", "runs show", "info --json")
    )
    assert "hunter2" not in shown and not any(b"hunter2" in path.read_bytes() for path in home.path.rglob("*.json"))
