"""Word vectors in any of their formats, which the content tells apart."""

import io
import re
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np

from udict.base.errors import bad_input, excerpt
from udict.base.limits import DEFAULT_WORDS
from udict.base.progress import QUIET, Reporter
from udict.data.growing import GrowingMatrix, growing_on_disk
from udict.data.vectors import Vectors, usable_rows
from udict.data.word_order import by_likely_frequency, is_sorted_by_letter
from udict.formats.readers import fasttext, vectors_binary, vectors_text
from udict.formats.readers.archives import only_member
from udict.formats.readers.recognising import refuse_other_format
from udict.formats.readers.vector_keys import find_marks, has_many_languages
from udict.formats.readers.vectors_text import Batch

ENDINGS = (".vec", "model.bin", ".txt", ".bin")  # fastText and NLPL ship one model in two forms
_FRACTION = re.compile(r"-?[0-9]*\.[0-9]+(e[-+]?[0-9]+)?", re.IGNORECASE)
_PICKLE_STARTS = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05", b"(dp0\n", b"ccopy_reg\n")


@dataclass(frozen=True)
class VectorFile:
    vectors: Vectors
    left_out: dict[str, int]  # rows, by reason
    was_cut: bool  # reading stopped at the limit
    notes: list[str] = field(default_factory=list)


def read_vectors(
    path: Path,
    limit: int | None = DEFAULT_WORDS,
    *,
    words: Path | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
    lang: str | None = None,
    folder: Path | None = None,
    reporter: Reporter = QUIET,
) -> VectorFile:
    """Read the first `limit` rows of a file. `words` lists the words of a `.npy` matrix.

    `lang` chooses the rows of a file whose keys name their languages.
    Given an empty `folder`, the matrix grows there and not in memory.
    """
    member = only_member(path, "vectors", ENDINGS)
    with member.open_with_progress(reporter) as stream:
        start = stream.peek(1024)
        if start.startswith(fasttext.MAGIC):
            batch, subwords = fasttext.read_model(member, start, limit)
            file = _collect(iter([batch]), str(member), "utf-8", Counter(), limit, None, GrowingMatrix())
            file.vectors.subwords = subwords
            return file
        return read_stream(
            stream, str(member), limit, words=words, encoding=encoding, skip_bad=skip_bad, lang=lang, folder=folder
        )


def read_stream(
    stream: io.BufferedReader,
    name: str,
    limit: int | None,
    *,
    words: Path | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
    lang: str | None = None,
    folder: Path | None = None,
) -> VectorFile:
    left_out: Counter[str] = Counter()
    rows = None if lang and has_many_languages(stream.peek(2**16)) else limit
    batches = read_batches(stream, name, rows, words, left_out if skip_bad else None)
    with growing_on_disk(folder) if folder else nullcontext(GrowingMatrix()) as kept:
        file = _collect(batches, name, encoding or "utf-8", left_out, rows, lang, kept)
    if left_out["malformed"] > len(file.vectors):
        raise bad_input(name, None, f"{left_out['malformed']:,} rows are bad and only {len(file.vectors):,} are not")
    if is_sorted_by_letter(file.vectors.words):
        return _reordered(file, name, limit)
    if limit and len(file.vectors) > limit:
        return replace(file, vectors=file.vectors.head(limit), was_cut=True)
    return file


def _reordered(file: VectorFile, name: str, limit: int | None) -> VectorFile:
    if file.was_cut or (limit and len(file.vectors) > limit):
        cause = f"its words are sorted by letter, so the first {limit:,} are only the start of the alphabet"
        raise bad_input(name, None, f"{cause}; read them all with --limit 0")
    note = "its words are sorted by letter, not by frequency, so udict estimates which are the commonest"
    return replace(file, vectors=by_likely_frequency(file.vectors), notes=[*file.notes, note])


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
    refuse_other_format(start, name, "vectors")
    if start.startswith(b"version https://git-lfs"):
        raise bad_input(name, 1, "this is a Git LFS pointer, not the file; run `git lfs pull`")
    if start.startswith(fasttext.MAGIC):
        raise bad_input(name, None, "this is a fastText model; download and unpack it, then give its path")
    if start.startswith(b"\x93NUMPY"):
        return vectors_binary.npy_batches(stream, name, limit, words)
    if vectors_binary.is_word2vec_binary(start, name):
        return vectors_binary.word2vec_batches(stream, name, limit)
    return vectors_text.batches(stream, name, limit, skipped)


def _collect(
    batches: Iterator[Batch],
    name: str,
    encoding: str,
    left_out: Counter[str],
    limit: int | None,
    lang: str | None,
    kept: GrowingMatrix,
) -> VectorFile:
    seen: dict[str, None] = {}
    rows = 0
    marks = None
    for raw_keys, matrix in _with_first_rows_together(batches):
        keys = [_decoded(key, encoding, name) for key in raw_keys]
        if not rows:
            _refuse_numbers(keys, name)
            marks = find_marks(list(filter(None, keys)), lang)
        rows += len(keys)
        keep = usable_rows(matrix, left_out)
        for row in np.flatnonzero(keep).tolist():
            key = keys[row]
            word = marks.remove(key) if marks and key else key
            if word and word not in seen and "\n" not in word:
                seen[word] = None
            else:
                keep[row] = False
                left_out[marks.others if marks and key and word is None else _why_left_out(word, seen)] += 1
        kept.add(matrix if keep.all() else matrix[keep])
    counts = dict(+left_out)
    if not seen:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts.items())
        raise bad_input(name, None, f"it holds no usable vectors ({reasons or 'no rows'})")
    vectors = kept.with_words(list(seen))
    notes = [f"its keys are marked, and were read as words such as {excerpt(vectors.words[0])}"] if marks else []
    return VectorFile(vectors, counts, len(seen) + left_out.total() == limit, notes)


def _with_first_rows_together(batches: Iterator[Batch]) -> Iterator[Batch]:
    """A file without a header gives its first row alone, which is too little to judge its keys by."""
    if first := list(islice(batches, 2)):
        yield [key for keys, _ in first for key in keys], np.concatenate([matrix for _, matrix in first])
    yield from batches


def _decoded(key: bytes, encoding: str, name: str) -> str | None:
    try:
        return key.decode(encoding)
    except UnicodeError:
        return None
    except LookupError:
        raise bad_input(name, None, f"'{encoding}' is not an encoding; try cp1252 or latin-1") from None


def _refuse_numbers(keys: list[str | None], name: str) -> None:
    sample = keys[:100]
    if 2 * sum(bool(key and _FRACTION.fullmatch(key)) for key in sample) > len(sample):
        raise bad_input(name, None, "it has only numbers and no words; put each row's word before its numbers")


def _why_left_out(word: str | None, seen: Container[str]) -> str:
    if word is None:
        return "undecodable"
    return "duplicate" if word in seen else "wordless"
