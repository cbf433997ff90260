"""Word vectors in any of their formats, which the content tells apart."""

import io
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from udict.base.errors import bad_input
from udict.base.limits import DEFAULT_WORDS
from udict.base.progress import QUIET, Reporter
from udict.data.vectors import Vectors, usable_rows
from udict.formats.readers import fasttext, vectors_binary, vectors_text
from udict.formats.readers.streams import only_member, refuse_web_page
from udict.formats.readers.vectors_text import Batch

_PICKLE_STARTS = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05", b"(dp0\n", b"ccopy_reg\n")


@dataclass(frozen=True)
class VectorFile:
    vectors: Vectors
    left_out: dict[str, int]  # rows, by reason
    was_cut: bool  # reading stopped at the limit


def read_vectors(
    path: Path,
    limit: int | None = DEFAULT_WORDS,
    *,
    words: Path | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
    reporter: Reporter = QUIET,
) -> VectorFile:
    """Read the first `limit` rows of a file. `words` lists the words of a `.npy` matrix."""
    member = only_member(path, "vectors")
    with member.open_with_progress(reporter) as stream:
        start = stream.peek(1024)
        if start.startswith(fasttext.MAGIC):
            batch, subwords = fasttext.read_model(member, start, limit)
            file = _collect(iter([batch]), str(member), "utf-8", Counter(), limit)
            file.vectors.subwords = subwords
            return file
        return read_stream(stream, str(member), limit, words=words, encoding=encoding, skip_bad=skip_bad)


def read_stream(
    stream: io.BufferedReader,
    name: str,
    limit: int | None,
    *,
    words: Path | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
) -> VectorFile:
    left_out: Counter[str] = Counter()
    batches = read_batches(stream, name, limit, words, left_out if skip_bad else None)
    return _collect(batches, name, encoding or "utf-8", left_out, limit)


def read_batches(
    stream: io.BufferedReader,
    name: str,
    limit: int | None,
    words: Path | None = None,
    skipped: Counter[str] | None = None,
) -> Iterator[Batch]:
    """The rows as they stand in the file."""
    start = stream.peek(2**16)
    if start.startswith(_PICKLE_STARTS):
        raise bad_input(
            name,
            None,
            "this is a pickle, and loading one can run code; if you trust it, load it with gensim or torch and "
            "save it as text (gensim: save_word2vec_format) or as .npy with a word list",
        )
    refuse_web_page(start, name)
    if start.startswith(b"version https://git-lfs"):
        raise bad_input(name, 1, "this is a Git LFS pointer, not the file; run `git lfs pull`")
    if start.startswith(fasttext.MAGIC):
        raise bad_input(name, None, "this is a fastText model; download and unpack it, then give its path")
    if start.startswith(b"\x93NUMPY"):
        return vectors_binary.npy_batches(stream, name, limit, words)
    if vectors_binary.is_word2vec_binary(start):
        return vectors_binary.word2vec_batches(stream, name, limit)
    return vectors_text.batches(stream, name, limit, skipped)


def _collect(
    batches: Iterator[Batch], name: str, encoding: str, left_out: Counter[str], limit: int | None
) -> VectorFile:
    seen: dict[str, None] = {}
    width = 0
    data = bytearray()  # grows in place, where a list of parts would need the memory twice to be joined
    for raw_words, matrix in batches:
        keep = usable_rows(matrix, left_out)
        width = matrix.shape[1]
        for row in np.flatnonzero(keep).tolist():
            try:
                word = raw_words[row].decode(encoding)
            except UnicodeError:
                word = None
            except LookupError:
                raise bad_input(name, None, f"'{encoding}' is not an encoding; try cp1252 or latin-1") from None
            if word and word not in seen and "\n" not in word:
                seen[word] = None
            else:
                keep[row] = False
                left_out[_why_left_out(word, seen)] += 1
        data += (matrix if keep.all() else matrix[keep]).tobytes()
    counts = dict(+left_out)
    if not seen:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts.items())
        raise bad_input(name, None, f"it holds no usable vectors ({reasons or 'no rows'})")
    vectors = Vectors(list(seen), np.frombuffer(data, np.float32).reshape(-1, width))
    return VectorFile(vectors, counts, was_cut=len(seen) + left_out.total() == limit)


def _why_left_out(word: str | None, seen: Container[str]) -> str:
    if word is None:
        return "undecodable"
    return "duplicate" if word in seen else "wordless"
