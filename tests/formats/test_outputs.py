"""Where outputs go, and which names they may have."""

import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow.parquet
import pytest

import udict

DICTIONARY = "export dictionary --limit 5 -o"
VECTORS = "export vectors --lang eng --limit 5 -o"
PER_WORD = "eval --per-word"
REPORT = "report -o"
MODEL = "export model -o"
BEGINNINGS = {DICTIONARY: "word\ttranslation\t", VECTORS: "5 16\n", PER_WORD: "source\ttarget\t", REPORT: "<!doctype"}
posix = pytest.mark.skipif(os.name != "posix", reason="needs /dev and named pipes")


@pytest.fixture
def folder(stocked, tmp_path, monkeypatch):
    """An empty working folder, beside a home with a run."""
    udict.train(stocked, "eng,ita", method="spectral")
    (tmp_path / "out").mkdir()
    monkeypatch.chdir(tmp_path / "out")
    return tmp_path / "out"


@pytest.mark.parametrize("command", BEGINNINGS)
def test_a_dash_is_standard_output(folder, cli, command):
    assert cli(*command.split(), "-").stdout.lower().startswith(BEGINNINGS[command])
    assert not list(folder.iterdir())


@posix
@pytest.mark.parametrize("mode", ["a", "w"])
@pytest.mark.parametrize("command", BEGINNINGS)
def test_an_open_descriptor_is_written_where_it_stands(folder, cli, command, mode):
    with (folder / "log").open(mode) as log:
        print("before", file=log, flush=True)
        cli(*command.split(), f"/dev/fd/{log.fileno()}")
        print("after", file=log)
    text = (folder / "log").read_text().lower()
    assert text.startswith(f"before\n{BEGINNINGS[command]}")
    assert text.endswith("after\n")


@posix
@pytest.mark.parametrize("name", ["/dev/stdout", "link.tsv"])
def test_appending_standard_output_to_a_log_keeps_the_log(folder, name):
    (folder / "link.tsv").symlink_to("/dev/stdout")
    (folder / "log").write_text("before\n")
    with (folder / "log").open("a") as log:
        subprocess.run([sys.executable, "-m", "udict", *DICTIONARY.split(), name], stdout=log, check=True)
    assert (folder / "log").read_text().startswith("before\nword\ttranslation\t")


@posix
def test_a_pipe_and_a_device_are_written_to(folder, cli):
    os.mkfifo(folder / "pipe")
    with ThreadPoolExecutor(1) as pool:
        content = pool.submit((folder / "pipe").read_bytes)
        cli(*DICTIONARY.split(), "pipe", "--format", "parquet")
    assert pyarrow.parquet.read_table(io.BytesIO(content.result())).num_rows >= 5
    cli(*DICTIONARY.split(), os.devnull)


def test_a_link_to_a_file_stays_a_link(folder, cli):
    (folder / "real.tsv").write_text("old")
    (folder / "link.tsv").symlink_to("real.tsv")
    cli(*DICTIONARY.split(), "link.tsv")
    assert (folder / "link.tsv").is_symlink()
    assert (folder / "real.tsv").read_text().startswith("word\t")


@pytest.mark.parametrize(
    "command",
    [
        *(f"{DICTIONARY} x.{suffix}" for suffix in ("vec", "docx", "zip", "tsv.gz", "PDF", "unheard")),
        f"{DICTIONARY} x.csv --format tsv",
        f"{DICTIONARY} x.html --format tsv",
        f"{DICTIONARY} x.txt --format parquet",
        f"{VECTORS} x.parquet",
        f"{VECTORS} x.vec.bz2",
        f"{VECTORS} x.npy --format text",
        f"{VECTORS} - --format npy",
        f"{PER_WORD} x.html",
        f"{REPORT} x.pdf",
        f"{MODEL} x.zip",
        f"{MODEL} -",
    ],
)
def test_a_name_that_promises_another_format_is_refused_before_any_work(folder, cli, monkeypatch, command):
    monkeypatch.setattr("udict.retrieval.space.Space.project_rows", lambda *_: pytest.fail("the work began"))
    assert "annot" in cli(*command.split(), fails=True).stderr
    assert not list(folder.iterdir())


@pytest.mark.parametrize("name", ["words", "words.txt", "words.eng-ita", "words.v2", "words.mine --format tsv"])
def test_a_name_that_promises_nothing_gives_tsv(folder, cli, name):
    cli(*DICTIONARY.split(), *name.split())
    assert (folder / name.split()[0]).read_text().startswith("word\ttranslation\t")


def test_vectors_named_tsv_are_separated_by_tabs(folder, cli):
    cli(*VECTORS.split(), "v.tsv")
    assert np.loadtxt(folder / "v.tsv", delimiter="\t").shape == (5, 16)


def test_every_projector_label_stays_with_its_vector(home, world, tmp_path):
    words = world.vectors["eng"].words
    words[351:354] = ["\u00a0", "\u3000\u2003", "\ufeff"]
    world.ingest(home)
    run = udict.train(home, "eng,ita", method="spectral")
    udict.export_vectors(home, run, lang="eng", output=tmp_path / "p.tsv", format="projector")
    lines = (tmp_path / "p.metadata.tsv").read_text("utf-8").split("\n")
    labels = [line for line in lines if line.replace("\ufeff", "").strip()]  # as the Projector reads them
    assert labels == [*words[:351], "U+00A0", "U+3000 U+2003", "U+FEFF", *words[354:]]
    assert len(np.loadtxt(tmp_path / "p.tsv")) == len(labels)
