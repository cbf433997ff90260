"""Where the public copies are. An environment variable moves each to a mirror."""

import os
from dataclasses import dataclass

from udict.base.errors import UdictError, unknown
from udict.base.facts import read_facts
from udict.base.languages import uid
from udict.base.urls import without_secrets


@dataclass(frozen=True)
class Address:
    """A URL, which may end in `#sha256=...`, with what a user should know before and after trying it."""

    url: str
    size: str = ""
    elsewhere: str = ""


def panlex() -> Address:
    elsewhere = (
        "PanLex's tables are also in the Hugging Face data set cointegrated/panlex-meanings, and its Swadesh "
        "lists in NLTK's data; give `udict ingest panlex` the path of either, or set UDICT_PANLEX_URL"
    )
    if mirror := os.environ.get("UDICT_PANLEX_URL"):
        return Address(mirror, elsewhere=elsewhere)
    return Address(
        "https://web.archive.org/web/20240614064246id_/https://db.panlex.org/panlex-20190901-csv.zip"
        "#sha256=e7a53a3851ce4cecd8e60497a2e0d0c3285cdfb67d4ce65da466beee315bb3be",
        "1.3 GB",
        elsewhere,
    )


DINU_FILES = {"train": "OPUS_en_it_europarl_train_5K.txt", "test": "OPUS_en_it_europarl_test.txt"}
_DINU_CHECKSUMS = {
    "train": "59c84c90fc1e8fc9643430930d4fe5e64e2f29a5ab5f98f3a41d196f9d6832a0",
    "test": "dba39b9d071d3026fc49d442d6cf17f7f3a1813d5b9754406b5617554cfb474e",
}


def dinu(split: str) -> Address:
    elsewhere = "the whole set, with its vectors, is at https://zenodo.org/record/2654864"
    if mirror := os.environ.get("UDICT_DINU_URL"):
        return Address(f"{mirror.rstrip('/')}/{DINU_FILES[split]}", elsewhere=elsewhere)
    url = f"https://dl.fbaipublicfiles.com/arrival/dictionaries/{DINU_FILES[split]}#sha256={_DINU_CHECKSUMS[split]}"
    return Address(url, "under 100 kB", elsewhere)


_FASTTEXT_URL = "https://dl.fbaipublicfiles.com/fasttext"
_FASTTEXT_PATHS = {"wiki": "vectors-wiki/wiki.{}.vec", "cc": "vectors-crawl/cc.{}.300.vec.gz"}
_FASTTEXT_BYTES_PER_WORD = {"wiki": 2_600, "cc": 700}
_FASTTEXT_LICENCE = "CC BY-SA 3.0 (fastText, https://fasttext.cc)"
_FASTTEXT_ELSEWHERE = "fastText lists its vectors at https://fasttext.cc; give `udict ingest vectors` a file or a URL"


@dataclass(frozen=True)
class _FasttextEntry:
    code: str  # Wikipedia's, which is not always ISO's
    sources: list[str]  # the better first


def fasttext(language: str, source: str | None, limit: int | None) -> Address:
    """fastText's vectors of a language, from `source` or else from the better of those that exist."""
    source = fasttext_source(language, source)
    path = _FASTTEXT_PATHS[source].format(_fasttext_entry(language).code)
    size = "up to several GB"
    if limit:
        size = f"up to {limit * _FASTTEXT_BYTES_PER_WORD[source] / 1e6:,.0f} MB for {limit:,} words"
    return Address(f"{_fasttext_mirror()}/{path}", size, _FASTTEXT_ELSEWHERE)


def has_fasttext(language: str) -> bool:
    return any(uid(language) in entry["varieties"] for entry in read_facts("formats/fasttext.toml").values())


def fasttext_source(language: str, source: str | None) -> str:
    """`wiki` or `cc`: the one asked for, which must exist for the language, or else the better."""
    if source is not None and source not in _FASTTEXT_PATHS:
        raise unknown("source of vectors", source, _FASTTEXT_PATHS)
    sources = _fasttext_entry(language).sources
    if source is not None and source not in sources:
        raise UdictError(f"fastText has no {source} vectors of {language}; use --source {sources[0]}.")
    return source or sources[0]


def vector_licence(origin: str) -> str | None:
    """The licence of the vectors at a URL, where udict knows it."""
    bases = (_FASTTEXT_URL, without_secrets(_fasttext_mirror()))
    folders = tuple(f"{base}/{path.partition('/')[0]}/" for base in bases for path in _FASTTEXT_PATHS.values())
    return _FASTTEXT_LICENCE if origin.startswith(folders) else None


def _fasttext_mirror() -> str:
    return (os.environ.get("UDICT_FASTTEXT_URL") or _FASTTEXT_URL).rstrip("/")


def _fasttext_entry(language: str) -> _FasttextEntry:
    for code, entry in read_facts("formats/fasttext.toml").items():
        if uid(language) in entry["varieties"]:
            return _FasttextEntry(code, entry["sources"])
    raise UdictError(f"None of fastText's files is known to hold {language}: {_FASTTEXT_ELSEWHERE}.")
