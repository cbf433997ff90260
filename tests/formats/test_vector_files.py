"""Vector files as people have them."""

import bz2
import gzip
import io
import lzma
import pickle
import zipfile

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import udict
from tests import made_up
from udict.base.errors import UdictError
from udict.formats.readers import streams
from udict.formats.readers.vectors import read_vectors
from udict.formats.writers.vectors import write_vectors

CLEAN = b"3 2\ndog 1 2\ncat 3 4\nfox -5e-1 6\n"
MATRIX = [[1, 2], [3, 4], [-0.5, 6]]


@pytest.fixture
def read(tmp_path):
    def run(content, **options):
        (tmp_path / "v.vec").write_bytes(content)
        return read_vectors(tmp_path / "v.vec", **options)

    return run


def zipped(content):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as files:
        files.writestr("README", "a note")
        files.writestr("inner/v.txt", content)
    return archive.getvalue()


def binary(separator):
    rows = (
        word + b" " + np.float32(row).tobytes() + separator
        for word, row in zip((b"dog", b"cat", b"fox"), MATRIX, strict=True)
    )
    return b"3 2\n" + b"".join(rows)


FORMS = {
    "GloVe, without a header": CLEAN[4:],
    "trailing spaces": CLEAN.replace(b"\n", b" \n"),
    "CRLF and a byte order mark": b"\xef\xbb\xbf" + CLEAN.replace(b"\n", b"\r\n"),
    "tabs": CLEAN.replace(b" ", b"\t"),
    "double spaces": CLEAN.replace(b" ", b"  "),
    "empty lines": b"\n" + CLEAN.replace(b"\n", b"\n \n"),
    "no last line feed": CLEAN[:-1],
    "gzip": gzip.compress(CLEAN),
    "bzip2": bz2.compress(CLEAN),
    "xz": lzma.compress(CLEAN),
    "zstd": pa.compress(CLEAN, "zstd", asbytes=True),
    "zip": zipped(CLEAN),
    "word2vec binary": binary(b"\n"),
    "word2vec binary without line feeds, gzipped": gzip.compress(binary(b"")),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_content_tells_the_form(read, form):
    vectors = read(FORMS[form]).vectors
    assert (vectors.words, vectors.matrix.tolist()) == (["dog", "cat", "fox"], MATRIX)
    assert read(FORMS[form], limit=2).vectors.words == ["dog", "cat"]


@pytest.mark.parametrize(
    "word", ["\u00a0", "a\u2009b", "\u0085", "a\u2028", ". . .", "at name@domain.com", "nan", "3", '"']
)
def test_a_word_may_hold_any_space(read, word, tmp_path):
    vectors = read(f"2 2\n{word} 1 2\ncat 3 4\n".encode()).vectors
    write_vectors(tmp_path / "out", [(vectors.words, vectors.matrix)], 2, 2)
    assert read_vectors(tmp_path / "out").vectors.words == vectors.words == [word, "cat"]


def test_unusable_rows_are_counted_and_never_candidates(cli, home, world):
    rows = b"dog 1 2\ndog 9 9\nzero 0 0\nbad nan 1\nhuge 1e39 1\ncaf\xe9 1 1\ncaf\xe8 1 1\n 1 1\ncat 3 4\n"
    said = cli("ingest", "vectors", world.write("v.vec", b"9 2\n" + rows), "--lang", "eng").stderr
    assert all(count in said for count in ("1 duplicate", "1 zero", "2 non-finite", "2 undecodable", "1 wordless"))
    vectors = home.open_vectors(udict.info(home).vectors[0].checksum)
    assert (vectors.words, vectors.matrix.tolist()) == (["dog", "cat"], MATRIX[:2])
    assert read_vectors(world.folder / "v.vec", encoding="latin-1").vectors.words == ["dog", "café", "cafè", "cat"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace(b"3 4", b"3"), r"line 3: 'cat' has 1 numbers where 2"),
        (CLEAN.replace(b"3 4", b"3 4 5"), r"line 3: 'cat' has 3 numbers where 2"),
        (CLEAN.replace(b"3 4", b"3 4,5"), r"line 3: 'cat' has '4,5'"),
        (CLEAN.replace(b"3 2", b"4 2"), r"line 5: the header promises 4 rows but the file has 3"),
        (CLEAN.replace(b"3 2", b"2 2"), r"promises 2 rows but the file has 3"),
        (CLEAN[:-3], r"line 4: 'fox' has 1 numbers"),
        (gzip.compress(CLEAN, mtime=0)[:-12], "cut off"),
        (zipped(CLEAN)[:-30], "cut off"),
        (binary(b"\n")[:-5], "cut off or damaged at word 3"),
        (b"<!DOCTYPE html>\n<title>404</title>", "line 1: this is a web page"),
        (b"404 Not Found", "line 1: expected a word and its numbers"),
        (b"", "empty"),
        (CLEAN.replace(b"\n", b"\r"), "line 1: lines end in carriage returns"),
        (pickle.dumps({"dog": [1, 2]}), "pickle.*save_word2vec_format"),
        (b"999999999999 300\n", "line 1: .*limits"),
        (b"1 99999999\n", "line 1: .*limits"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(read, content, message):
    with pytest.raises(UdictError, match=rf"v\.vec.*{message}"):
        read(content)


def test_bad_rows_can_be_skipped_and_counted(read):
    file = read(CLEAN.replace(b"3 4", b"3"), skip_bad=True)
    assert (file.vectors.words, file.left_out) == (["dog", "fox"], {"malformed": 1})


def test_the_limit_stops_the_reading(read, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 64)
    text = made_up.vector_text([f"w{row}" for row in range(50_000)], np.random.default_rng(0).random((50_000, 2)))
    assert len(read(gzip.compress(text)[:300_000], limit=1000).vectors) == 1000


def test_vectors_are_parsed_once_and_then_mapped(stocked):
    matrix = stocked.open_vectors(udict.info(stocked).vectors[0].checksum).matrix
    assert isinstance(matrix.base, np.memmap) and matrix.dtype == np.float32


@pytest.mark.parametrize("matrix", [np.array(MATRIX), np.asfortranarray(MATRIX, ">f2")])
def test_npy_needs_its_word_list(tmp_path, matrix):
    np.save(tmp_path / "v.npy", matrix)
    with pytest.raises(UdictError, match="--words"):
        read_vectors(tmp_path / "v.npy")
    (tmp_path / "w").write_bytes(b"dog\r\nhot dog\r\nfox\r\n")
    vectors = read_vectors(tmp_path / "v.npy", words=tmp_path / "w").vectors
    assert (vectors.words, vectors.matrix.tolist()) == (["dog", "hot dog", "fox"], MATRIX)
    np.save(tmp_path / "v.npy", matrix.astype(object))
    with pytest.raises(UdictError, match="pickled"):
        read_vectors(tmp_path / "v.npy", words=tmp_path / "w")


@pytest.mark.gensim
def test_a_fasttext_model_gives_unknown_words_a_vector(home, world, cli, tmp_path):
    from gensim.models.fasttext import FastText, save_facebook_model

    trained = FastText(
        [world.vectors["eng"].words] * 2, vector_size=16, min_count=1, bucket=20_000, epochs=1, workers=1
    )
    save_facebook_model(trained, str(tmp_path / "m.bin"))
    stored = udict.ingest_vectors(home, tmp_path / "m.bin", lang="eng").vector_set
    vectors = home.open_vectors(stored.checksum)
    for word in ("zzzebra", "età", "狗"):
        np.testing.assert_allclose(vectors.subwords.vector(word), trained.wv[word], atol=1e-6)

    words = world.vectors["eng"].words
    udict.ingest_vectors(
        home, world.write("i.vec", made_up.vector_text(world.vectors["ita"].words, trained.wv[words])), lang="ita"
    )
    udict.ingest_pairs(home, world.pair_file("eng", "ita", range(200)), langs="eng,ita", name="d")
    udict.export_model(home, udict.train(home, "eng,ita"), output=tmp_path / "model")
    assert udict.load(tmp_path / "model").translate(words[300] + "s", "eng", "ita")[0][0].word == world.word("ita", 300)
    assert "from parts of the word" in cli("translate", words[300] + "s", "--from", "eng").stdout
    with pytest.raises(UdictError, match="cut off"):
        read_vectors(world.write("cut.bin", (tmp_path / "m.bin").read_bytes()[:5000]))


letters = st.characters(codec="utf-8", exclude_characters=" \t\n\r\x0b\x0c\ufeff")
floats = st.floats(-(2.0**50), 2.0**50, width=32)


@given(
    st.lists(st.text(letters, min_size=1), min_size=1, max_size=9, unique=True),
    st.sampled_from(["v.vec", "v.vec.gz", "v.bin", "v.npy"]),
    st.data(),
)
def test_what_is_written_is_read_back(tmp_path_factory, monkeypatch, words, name, data):
    monkeypatch.setattr(streams, "BLOCK_BYTES", data.draw(st.integers(1, 99)))
    matrix = data.draw(arrays("f", (len(words), data.draw(st.integers(1, 5))), elements=floats))
    matrix[:, 0] = np.abs(matrix[:, 0]) // 2**30 + 1
    path, *word_list = write_vectors(tmp_path_factory.mktemp("v") / name, [(words, matrix)], *matrix.shape)
    vectors = read_vectors(path, words=next(iter(word_list), None)).vectors
    assert vectors.words == words
    np.testing.assert_array_equal(vectors.matrix, matrix)


@pytest.mark.parametrize(("name", "skipped_columns"), [("v.vec", 1), ("v.tsv", 0)])
def test_numbers_of_every_size_are_written_exactly(tmp_path, name, skipped_columns):
    """Each exponent has a row, with both signs, and with the numbers on either side of a power of two."""
    fractions = np.random.default_rng(0).integers(2**23, size=(255, 600), dtype=np.uint32)
    fractions[:, :3] = 0, 1, 2**23 - 1
    matrix = (np.arange(255, dtype=np.uint32)[:, None] << 23 | fractions).view("f")
    matrix = np.hstack([matrix, -matrix])
    write_vectors(tmp_path / name, [(["word"] * 255, matrix)], *matrix.shape)
    lines = (tmp_path / name).read_text().splitlines()[-255:]
    rows = [list(map(float, line.split(" " if skipped_columns else "\t")[skipped_columns:])) for line in lines]
    np.testing.assert_array_equal(np.array(rows, "f"), matrix)


@given(st.sampled_from(list(FORMS.values())), st.data())
def test_damage_is_refused_or_counted(read, content, data):
    start = data.draw(st.integers(0, len(content)))
    damaged = (
        content[:start]
        + data.draw(st.binary(max_size=3))
        + content[start + data.draw(st.sampled_from([0, 1, 2, 999])) :]
    )
    try:
        file = read(damaged)
    except UdictError as error:
        assert "v.vec" in str(error)
    else:
        assert np.isfinite(file.vectors.matrix).all() and len(set(file.vectors.words)) == len(file.vectors.matrix) <= 4


@pytest.mark.parametrize("kind", ["text", "binary"])
@pytest.mark.gensim
def test_gensim_and_udict_read_each_other(tmp_path, world, kind):
    from gensim.models import KeyedVectors

    ours = world.vectors["eng"]
    write_vectors(tmp_path / "ours", [(ours.words, ours.matrix)], 400, 16, kind)
    KeyedVectors.load_word2vec_format(tmp_path / "ours", binary=kind == "binary").save_word2vec_format(
        tmp_path / "theirs", binary=kind == "binary"
    )
    assert read_vectors(tmp_path / "theirs").vectors.checksum == ours.checksum


@given(
    st.lists(st.text("abcé_-", min_size=1, max_size=5), min_size=1, max_size=12, unique=True),
    st.sampled_from(["{}", "/c/en/{}", "en:{}", "{}_NOUN", "{}|VERB", "▁{}"]),
    st.booleans(),
    st.integers(1, 12),
)
def test_marked_keys_give_the_plain_files_vectors(tmp_path, words, form, header, limit):
    matrix = np.arange(1, 2 * len(words) + 1, dtype="f").reshape(-1, 2) / 4
    foreign = [form.replace("en", "de").format(word) for word in words] if "en" in form else []
    rows = np.vstack([-matrix[: len(foreign)], matrix])
    (tmp_path / "v.vec").write_bytes(made_up.vector_text([*foreign, *map(form.format, words)], rows, header))
    vectors = read_vectors(tmp_path / "v.vec", limit, lang="eng").vectors
    assert vectors.words == words[:limit]
    np.testing.assert_array_equal(vectors.matrix, matrix[:limit])


def test_most_rows_bad_is_a_misreading(read):
    with pytest.raises(UdictError, match="3 rows are bad and only 1 are not"):
        read(b"a 1 2\n" + b"b 1 2 3\n" * 3, skip_bad=True)
