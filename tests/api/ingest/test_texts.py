"""Texts are added, refused, listed, checked and removed."""

import gzip
import json

import pytest

import udict
from tests.parallel import made_up
from udict.api.home.stored_texts import open_text


def add(home, file, lang="eng", **options):
    return udict.ingest_text(home, file, lang=lang, name="book", **options)


def content(home, result):
    text = open_text(home, result.text)
    return [(text.ids[row], text.sentences[row]) for row in range(len(text))]


def test_texts_are_listed_checked_and_removed(any_database, home, tmp_path, cli):
    english = made_up.write(tmp_path, "eng")
    packed = tmp_path / "wol.gz"
    packed.write_bytes(gzip.compress(made_up.write(tmp_path, "wol", made_up.sentences("wol")[:250]).read_bytes()))
    cli("ingest", "text", english, "--lang", "en", "--name", "book")
    assert "250 with eng" in cli("ingest", "text", packed, "--lang", "wol", "--name", "book").stdout
    assert not add(home, english).changed
    listed = json.loads(cli("info", "--json").stdout)["texts"]
    assert [(text["language"], text["sentences"], text["words"]) for text in listed] == [
        ("eng", 300, 61),
        ("wol", 250, 61),
    ]
    assert [(found.code, found.words, found.evidence) for found in udict.list_languages(home, "wolof")] == [
        ("wol", 61, ["text"])
    ]

    folder = home.folder("texts", listed[0]["checksum"])
    (folder / "counts.npy").write_bytes(b"")
    assert "the text book in eng are altered" in udict.check(home)[0]
    assert "ingest its file again" in cli("translate", "a", "--from", "eng", fails=True).output
    add(home, english)
    assert udict.check(home) == []

    assert "only in eng, wol" in cli("remove", "text", "book", "--lang", "fin", fails=True).output
    cli("remove", "text", "book", "--lang", "eng")
    assert not folder.exists()
    assert udict.remove_text(home, "book") == ["wol"]
    assert udict.list_texts(home) == []


def test_a_corrected_file_replaces_itself_and_another_must_ask(home, tmp_path):
    add(home, made_up.write(tmp_path, "eng", ["One dog."]))
    assert content(home, add(home, made_up.write(tmp_path, "eng", ["Two dogs."]))) == [("v0", "Two dogs.")]
    other = made_up.write(tmp_path, "eng", ["A cat."], name="other")
    with pytest.raises(udict.UdictError, match="--replace"):
        add(home, other)
    assert content(home, add(home, other, replace=True)) == [("v0", "A cat.")]
    assert len(list(home.folder("texts").iterdir())) == 1


@pytest.mark.parametrize(
    "written",
    [
        'A.1\tHe said "go", and left.\nA.2\t\nA.3\nA.4\tNo.\n',
        '\ufeffThe Book\r\n\r\nA.1\t"He said ""go"", and left."\r\nA.4\tNo.\t\r\n',
        'A.1,"He said ""go"", and left."\nA.4,No.\n',
        'A.1 He said "go", and left.\nA.4 No.',
    ],
)
def test_ids_as_people_save_them(home, tmp_path, written):
    (tmp_path / "a.txt").write_bytes(written.encode())
    assert content(home, add(home, tmp_path / "a.txt")) == [("A.1", 'He said "go", and left.'), ("A.4", "No.")]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (b"\n \n", "has no text"),
        (b"...\n", "has no words"),
        (b"1\ta\n2\tb\n1\tc\n", "line 3: the id '1' is that of line 1 too"),
        (b"1\ta\n2\tb\nand so on\n", "line 3: 'and so on' has no id"),
        (b"1\tdog\tperro\n", "line 1: it has more than two columns"),
        (b"The dog sleeps in the house.\tEl perro duerme.\n", "line 1: .* is no id"),
        (b"a\ncaf\xe9\n", "line 2: the text is not UTF-8"),
        ("好\n我们是很好的朋友。\n".encode(), "line 2: .* is not divided into words"),
        ("ภาษาไทยเป็นภาษาราชการของประเทศไทย\n".encode(), "line 1: .* is not divided into words"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(home, tmp_path, written, message):
    (tmp_path / "a.txt").write_bytes(written)
    with pytest.raises(udict.UdictError, match=f"a.txt.*{message}"):
        add(home, tmp_path / "a.txt")
    assert udict.list_texts(home) == []


def test_lines_must_match_where_there_are_no_ids(home, tmp_path):
    add(home, made_up.write(tmp_path, "eng", ids=False))
    lines = made_up.sentences("wol")

    def attempt(lines, **options):
        return add(home, made_up.write(tmp_path, "wol", lines, **options), "wol")

    with pytest.raises(udict.UdictError, match=r"line (9\d|10\d): it has 299 lines, .* has 300; .*slipped"):
        attempt(lines[:100] + lines[101:], ids=False)
    with pytest.raises(udict.UdictError, match=r"line (9\d|10\d): from about here its lines have slipped"):
        attempt([*lines[:100], *lines[101:200], lines[100], *lines[200:]], ids=False)
    with pytest.raises(udict.UdictError, match="line 291: it has 290 lines"):
        attempt(lines[:290], ids=False)
    with pytest.raises(udict.UdictError, match="it has ids, and the eng text of 'book' has none"):
        attempt(lines)
    assert len(udict.list_texts(home)) == 1
    assert attempt([*lines[:100], "", *lines[101:-1], ""], ids=False).shared == {"eng": 298}


def test_ids_that_match_nothing_are_told_of(home, tmp_path, cli):
    add(home, made_up.write(tmp_path, "eng", made_up.sentences("eng")[:280]))
    said = cli("ingest", "text", made_up.write(tmp_path, "wol"), "--lang", "wol", "--name", "book").output
    assert "20 sentences have no translation, the first with id 'v280'" in " ".join(said.split())


def test_a_text_that_is_no_translation_is_refused(home, tmp_path):
    english = made_up.write(tmp_path, "eng")
    add(home, english)
    with pytest.raises(udict.UdictError, match="is the eng text of 'book' itself"):
        add(home, english, "wol")
    (tmp_path / "wol.txt").write_text("1:1\tndox\n")
    with pytest.raises(udict.UdictError, match=r"shares no id .* '1:1'.* 'v0'"):
        add(home, tmp_path / "wol.txt", "wol")
