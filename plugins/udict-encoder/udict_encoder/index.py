"""A run's words with their encodings, in a form that is searched without reading more than one language's."""

import hashlib
import shutil
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

import udict
from udict_encoder.encodings import Encodings

MISSING = -1
WIDTH = 256  # the directions of most variance; fewer than a model's make every search as much faster
_COMMON_WORDS = 16_000  # of the other languages together, against which a word's hubness is measured
_NEIGHBOURS = 10


class Vocabulary:
    """One language's words, commonest first."""

    def __init__(self, folder: Path, lang: str) -> None:
        self._folder = folder
        self._lang = lang

    def __len__(self) -> int:
        return len(self.hubness)

    def find(self, words: Sequence[str]) -> np.ndarray:
        """Each word's row, or MISSING."""
        wanted = _hashes(words, self._lang)
        known, rows = self._array("hashes")
        places = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
        return np.where(known[places] == wanted, rows[places], MISSING)

    def words(self, rows: np.ndarray) -> list[str]:
        letters = self._array("letters").data
        starts = self._array("starts")
        return [str(letters[start:end], "utf-8") for start, end in zip(starts[rows], starts[rows + 1], strict=True)]

    def project(self, encodings: np.ndarray) -> np.ndarray:
        """From the model's rows to those of `matrix`."""
        return _unit((encodings - self._array("mean")) @ np.load(self._folder / "projection.npy"))

    @cached_property
    def matrix(self) -> np.ndarray:
        return self._array("matrix")

    @cached_property
    def hubness(self) -> np.ndarray:
        """Each word's mean cosine to its nearest common words in other languages."""
        return self._array("crowding")[0]

    @cached_property
    def nearest(self) -> np.ndarray:
        """Each word's cosine to the very nearest of those."""
        return self._array("crowding")[1]

    def _array(self, name: str) -> np.ndarray:
        return np.asarray(np.load(self._folder / f"{self._lang}.{name}.npy", mmap_mode="r"))


def index_name(revision: str, words: Mapping[str, Sequence[str]]) -> str:
    digest = hashlib.sha256(f"{revision} {WIDTH}".encode())
    for lang in sorted(words):
        digest.update("\0".join(["", lang, *words[lang]]).encode())
    return digest.hexdigest()[:32]


def write_index(folder: Path, words: Mapping[str, Sequence[str]], encodings: Encodings) -> None:
    """Each language's `words` must be distinct by udict's rule. The folder appears whole, or not at all."""
    unfinished = folder.with_name("unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir(parents=True)

    def save(lang: str, **arrays: np.ndarray) -> None:
        for name, array in arrays.items():
            np.save(unfinished / f"{lang}.{name}.npy", array)

    # Much of an encoding only tells its language, which taking away the language's mean removes.
    share = _COMMON_WORDS // (len(words) - 1)
    spread = np.zeros((1, 1))
    for lang, own in words.items():
        common = encodings.of(own[:_COMMON_WORDS])
        save(lang, mean=common.mean(axis=0))
        spread = spread + np.cov(common, rowvar=False, bias=True)
    np.save(unfinished / "projection.npy", _projection(spread))

    vocabularies = {lang: Vocabulary(unfinished, lang) for lang in words}
    for lang, own in words.items():
        texts = [word.encode() for word in own]
        hashes = _hashes(own, lang)
        save(lang, matrix=vocabularies[lang].project(encodings.of(own)))
        save(lang, letters=np.frombuffer(b"".join(texts), np.uint8), starts=np.cumsum([0, *map(len, texts)]))
        save(lang, hashes=np.stack([np.sort(hashes), np.argsort(hashes)]))
    backend = udict.get_backend("numpy")
    for lang, vocabulary in vocabularies.items():
        others = np.concatenate([other.matrix[:share] for code, other in vocabularies.items() if code != lang])
        cosines, _ = backend.top_k(vocabulary.matrix, others, min(_NEIGHBOURS, len(others)))
        save(lang, crowding=np.stack([cosines.mean(axis=1), cosines[:, 0]]))
    unfinished.rename(folder)


def _projection(spread: np.ndarray) -> np.ndarray:
    _, directions = np.linalg.eigh(spread)
    return directions[:, ::-1][:, :WIDTH].astype(np.float32)


def _hashes(words: Sequence[str], lang: str) -> np.ndarray:
    forms = (udict.fold(word, lang).encode(errors="replace") for word in words)
    return np.frombuffer(b"".join(hashlib.blake2b(form, digest_size=8).digest() for form in forms), "<i8")


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
