"""What the reader interface offers beyond one path and one lexicon."""

import gzip

import numpy as np
import pytest

import udict
from tests import made_up
from udict.base import plugins


def lexicon(label, stream):
    meanings = (udict.Meaning(list(zip(("eng", "ita"), line.decode().split(), strict=True))) for line in stream)
    return udict.Lexicon.of([udict.Source(label)], meanings)


class Streamed(udict.Reader):
    name = "streamed"
    location = "FILE..."

    def read_input(self, given):
        given.note("streamed")
        with given.open() as stream:
            return lexicon(given.file_name, stream)


class EachMember(udict.Reader):
    name = "members"

    def read_input(self, given, apart=True):
        for member in given.members():
            with member.open() as stream:
                yield udict.LexiconContent(lexicon(member.name, stream), member if apart else None)


class TwoSets(udict.Reader):
    def read(self, path):
        return [udict.VectorContent(lang, udict.Vectors.of((["a", "b"], np.eye(2)))) for lang in ("en", "it")]


def translations(home):
    return sorted(udict.pairs(home, "eng,ita")["second"].to_pylist())


def test_several_files_are_streamed_with_notes_and_stored_together(server, home, world, cli, monkeypatch):
    monkeypatch.setattr(plugins, "load", lambda *_: Streamed)
    server.files["/b.gz"] = gzip.compress(b"cat gatto\n")
    file = world.write("a.txt", "dog cane\n")
    cli("ingest", "pairs", file, f"{server.url}/absent", fails=True)
    assert udict.info(home).dictionaries == []
    assert "b.gz: streamed" in cli("ingest", "pairs", file, f"{server.url}/b.gz").stderr
    assert translations(home) == ["cane", "gatto"]


def test_each_member_of_an_archive_is_corrected_alone(home, tmp_path):
    for word in (b"cana", b"cane"):
        archive = made_up.zipped(tmp_path / "x.zip", {"a/list": b"dog " + word, "b/list": b"cat gatto"})
        result = EachMember().ingest(home, archive)
    assert (result.added, result.removed) == (1, 1)
    assert translations(home) == ["cane", "gatto"]
    with pytest.raises(udict.UdictError, match="two lexicons"):
        EachMember().ingest(home, archive, apart=False)


def test_a_reader_gives_vectors(home, world):
    result = TwoSets().ingest(home, world.write("tiny.vec", ""))
    assert [(found.vector_set.language, found.vector_set.name) for found in (result, *result.further)] == [
        ("eng", "tiny"),
        ("ita", "tiny"),
    ]
