"""Pair files as people save them."""

import csv
import gzip
import io
import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import udict
from tests import made_up
from udict.base.errors import UdictError
from udict.formats.readers.pairs import read_pairs

PAIRS = [("dog", "cane"), ("city", "città"), ("null", "nan"), ("english", "inglese")]
LINES = "".join(f"{a}\t{b}\n" for a, b in PAIRS)


@pytest.fixture
def read(tmp_path):
    def run(content, languages=("eng", "ita"), **options):
        (tmp_path / "p.txt").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_pairs(tmp_path / "p.txt", languages, **options)

    return run


@pytest.mark.parametrize("separator", ["\t", " ", ",", ";", ", ", "|"])
@pytest.mark.parametrize(
    "form",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n" + text.replace("\n", "\n\t\n"),
        lambda text: "EN\tIT\n" + text,
        lambda text: "English\tItaliano\n" + text,
        lambda text: "source\ttarget\n" + text,
        lambda text: "My list of words for 2027\n\neng\tita\n" + text,
        lambda text: "Word list\neng\tita\n" + text,
        lambda text: "".join(f'"{a}"\t"{b}"\n' for a, b in PAIRS),
        lambda text: text.replace("\n", "\t0.5\n"),
        lambda text: text.replace("\n", "\t\t\n"),
        lambda text: "".join(f"\t{line}\n" for line in text.splitlines()),
        lambda text: "# A remark, with commas; and more\n" + text + "#cat\tgatto\n",
        lambda text: "# eng\tita\n" + text,
        lambda text: "".join(f"{number}\t{line}\n" for number, line in enumerate(text.splitlines(), 1)),
        lambda text: "No.\tEnglish\tItalian\n" + "".join(f"7\t{line}\n" for line in text.splitlines()),
        lambda text: "English\tItalian\n" + text.replace("null", "English\tItalian\nnull"),
        lambda text: "ENGLISH\tITALIAN\n" + text + "fox\t?\n#N/A\tvolpe\n",
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: "id\tItalian\tEnglish\tnote\n" + "".join(f"1\t{b}\t{a}\tx\n" for a, b in PAIRS),
    ],
)
def test_every_form_gives_the_clean_files_pairs(read, separator, form):
    assert read(form(LINES).replace("\t", separator)).pairs == PAIRS


def test_phrases_scores_and_packing(read):
    file = read('Phrases\nhot dog;"panino; caldo";0,5\nice cream;gelato;2\n')
    assert file.pairs == [("hot dog", "panino"), ("hot dog", "caldo"), ("ice cream", "gelato")]
    assert file.details["score"].to_pylist() == [0.5, 2]
    assert read('"\t"\nso-called "friend"\tamico, per dire\n').pairs == [
        ('"', '"'),
        ('so-called "friend"', "amico, per dire"),
    ]
    assert read("for per\ndog cane,\ncat gatto\n").pairs == [("for", "per"), ("dog", "cane,"), ("cat", "gatto")]
    assert read("eng,ita\nx;y,z\n", as_written=True).pairs == [("x;y", "z")]
    assert read(gzip.compress(LINES.encode())).pairs == PAIRS
    assert read(LINES.replace("\n", "\n\n")).notes == ["4 empty lines were skipped"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_not_guessed(read, encoding):
    with pytest.raises(UdictError, match=r"p\.txt, line \d: .*--encoding"):
        read(LINES.encode(encoding))
    assert read(LINES.encode(encoding), encoding=encoding).pairs == PAIRS


def test_a_workbook(read):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [["My words"], [], [None, "English", "Italian"], *([None, *pair] for pair in PAIRS), [None, True, 7]]:
        book.active.append(row)
    book.save(content)
    assert read(content.getvalue()).pairs == [*PAIRS, ("true", "7")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("dog cane\ncat gatto\nhot dog panino\n", "line 3: .*put a tab"),
        ("dog,cane\ncat,gatto\nbig,grande,grosso\n", "line 3: .*quotes"),
        ("dog\tcane\ncat gatto\nfox\tvolpe\n", "line 2: .*only 'cat gatto'"),
        ("dog\tcane\tperro\ncat\tgatto\tgato\n", r"more columns of words.* 3 \('perro'\).*--columns"),
        ("dog,0.9\ncat,0.8\n", "a column of words for each"),
        ('eng,ita,note\ndog,cane,"a\nb"\ncat,gatto,x,y\n', "line 4: .*4 fields"),
        ('{"eng": "dog", "ita": "cane"}\n{"eng": "cat", "ita"\n', "line 2: it is not JSON"),
        ("a,b" + ",c" * 5000, "line 1: .*4,096 columns"),
        ("dog\tcane\t1\ncat\tgatto\tmuch\n", "line 2: the score 'much'"),
        ("dog\tcane\t1,234\n", "line 1: .*thousands"),
        ("English\tGerman\ndog\tHund\n", "line 1: no heading tells which column holds ita.*2 German"),
        ("dog\tcane\n" + "x" * 3000 + "\ty\n", "line 2: .*limit"),
        ("\n\n", "no pairs"),
        ("<html><body>Not found</body></html>", "web page"),
    ],
)
def test_an_ambiguous_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(UdictError, match=rf"p\.txt.*{message}"):
        read(content)


def test_bad_lines_can_be_skipped_and_counted(read):
    file = read("dog cane\ncat gatto\nhot dog panino\n", skip_bad=True)
    assert len(file.pairs) == 2 and file.notes == ["1 bad lines were skipped, first line 3"]


def test_swapped_columns_are_noticed_whenever_vectors_come(home, world, cli):
    swapped = world.pair_file("ita", "eng", range(200))
    cli("ingest", "pairs", swapped, "--langs", "eng,ita", "--name", "early")
    world.ingest(home)
    assert "look swapped" in cli("train", "--langs", "eng,ita", fails=True).stderr
    assert (
        "--langs ita,eng" in cli("ingest", "pairs", swapped, "--langs", "eng,ita", "--name", "late", fails=True).stderr
    )
    cli("remove", "dictionary", "early")
    cli("train", "--langs", "eng,ita", "--method", "xing")
    assert "look swapped" in cli("eval", "--test", swapped, "--langs", "eng,ita", fails=True).stderr


@pytest.mark.parametrize(
    ("in_vectors", "in_pairs"), [(str.title, str.lower), (str.lower, str.upper), (str.title, str.title)]
)
def test_letter_case_need_not_match(home, world, in_vectors, in_pairs):
    for lang in ("eng", "ita"):
        text = made_up.vector_text(list(map(in_vectors, world.vectors[lang].words)), world.vectors[lang].matrix)
        udict.ingest_vectors(home, world.write("v.vec", text), lang=lang)
    train, test = (
        world.write(n, in_pairs(world.pair_file("eng", "ita", r).read_text()))
        for n, r in (("a", range(200)), ("b", range(200, 300)))
    )
    udict.ingest_pairs(home, train, langs="eng,ita", name="d")
    run = udict.train(home, "eng,ita", method="spectral")
    assert run.provenance["pairs"] == {"eng,ita": 200} and udict.evaluate(home, test=test)[0].coverage == 1
    assert '"case": "exact, then folded"' in (home.folder("models", run.model) / "model.json").read_text()


def test_a_word_keeps_its_own_case_where_the_vectors_have_both(world):
    vectors = udict.Vectors(["Turkey", "turkey", "Paris"], world.vectors["eng"].matrix[:3])
    assert vectors.find(["turkey", "Turkey", "TURKEY", "paris"]).tolist() == [1, 0, 0, 2]


cells = st.text(st.sampled_from("ab é'\",;|-=狗\u2028"), min_size=1, max_size=6).map(lambda text: f"x{text}y")


@given(
    st.lists(st.tuples(cells, cells), min_size=1, max_size=8),
    st.sampled_from("\t,;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_spreadsheet_writes_is_read_back(read, pairs, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("eng", "ita"), *pairs])
    assert read(text.getvalue(), as_written=True).pairs == pairs


PIECES = [*'ab1 ,;|/\t\n\n"#(){}[]:', "eng", "ita", "score", "sense", "kind", "attested", "sl", "<br>", "&#0;", "0.5"]
pieces = st.lists(st.sampled_from([*PIECES, '{"eng":', '"ita":', '"a"', "[[", "]]"]), max_size=30).map("".join)


@given(st.binary(max_size=60) | st.text(st.sampled_from('ab1 ,;\t\n\r"'), max_size=40) | pieces, st.booleans())
def test_anything_is_read_or_refused(read, content, skip_bad):
    try:
        file = read(content, skip_bad=skip_bad)
    except UdictError as error:
        assert "p.txt" in str(error)
    else:
        words = [word for _, word in file.lexicon("train").words()]
        assert set(words) == {word for pair in file.pairs for word in pair}
        assert all(word and word == word.strip(" ") and not set(word) & set("\t\n\0") for word in words)
