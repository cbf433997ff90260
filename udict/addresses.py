"""Where the public copies are. An environment variable moves each to a mirror."""

import os
from dataclasses import dataclass

from udict.errors import UdictError, unknown
from udict.languages import two_letter_code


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


_FASTTEXT_PATHS = {"wiki": "vectors-wiki/wiki.{}.vec", "cc": "vectors-crawl/cc.{}.300.vec.gz"}
# Wikipedia's two-letter codes are ISO's. Of its longer ones, these are known to be; `als`, for one, is not.
_SAME_ON_WIKIPEDIA = frozenset({"arz", "ast", "azb", "ceb", "ckb", "hsb", "ilo", "min", "nds", "pnb", "scn", "war"})


def fasttext(language: str, source: str, limit: int | None) -> Address:
    if source not in _FASTTEXT_PATHS:
        raise unknown("source of vectors", source, _FASTTEXT_PATHS)
    elsewhere = "fastText lists its vectors at https://fasttext.cc; give `udict ingest vectors` a file or a URL"
    code = language if language in _SAME_ON_WIKIPEDIA else two_letter_code(language)
    if code is None:
        raise UdictError(f"It is not certain which of fastText's files holds {language}: {elsewhere}.")
    base = os.environ.get("UDICT_FASTTEXT_URL", "https://dl.fbaipublicfiles.com/fasttext").rstrip("/")
    bytes_per_word = 2_600 if source == "wiki" else 700
    size = f"up to {limit * bytes_per_word / 1e6:,.0f} MB for {limit:,} words" if limit else "up to several GB"
    return Address(f"{base}/{_FASTTEXT_PATHS[source].format(code)}", size, elsewhere)


def is_url(location: object) -> bool:
    return isinstance(location, str) and location.lower().startswith(("http://", "https://"))


def without_secrets(url: str) -> str:
    """The URL as it may be shown or stored: no user or password, and no query, where tokens live."""
    scheme, _, rest = url.partition("://")
    return f"{scheme}://{rest.rpartition('@')[2].partition('#')[0].partition('?')[0]}"
