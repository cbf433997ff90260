"""Adding word vectors to a home, and choosing among them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from udict.api.home.home import Home, checked_name
from udict.base.errors import UdictError, unknown
from udict.base.languages import language
from udict.base.urls import is_url
from udict.formats import addresses
from udict.formats.readers.streams import ZIP_MAGIC, unpacked
from udict.formats.readers.vectors import DEFAULT_LIMIT, VectorFile, read_stream, read_vectors
from udict_db import vectors as vector_sets
from udict_db.vectors import VectorSet

if TYPE_CHECKING:
    from udict.formats.download import Download


@dataclass(frozen=True)
class IngestedVectors:
    vector_set: VectorSet
    changed: bool
    left_out: dict[str, int]  # rows of the file, by reason


@dataclass(frozen=True)
class _ReadOptions:
    limit: int | None
    words: Path | None
    encoding: str | None
    skip_bad: bool


def ingest_vectors(
    home: Home,
    location: str | Path | None = None,
    *,
    lang: str,
    name: str | None = None,
    source: str | None = None,
    limit: int | None = DEFAULT_LIMIT,
    words: str | Path | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
    default: bool = False,
    replace: bool = False,
) -> IngestedVectors:
    """Read the first `limit` vectors of a file or URL; with neither, fastText's `wiki` or `cc` vectors.

    Without `source`, that is `cc` for the languages whose Wikipedia text is not divided into words, and else `wiki`.
    A language's first set is its default, unless a later one is given with `default`. With `replace`, a set of the
    same `name` gives way; runs that were trained on it keep it.
    """
    lang = language(lang)
    limit = limit or None
    if name is not None:
        checked_name("vector set", name, "=")
    if limit and limit < 0:
        raise UdictError("--limit is a number of words, or 0 for all.")
    home.store  # noqa: B018 - a database that cannot be opened should say so before a long read
    options = _ReadOptions(limit, Path(words) if words else None, encoding, skip_bad)
    if location is None:
        download = home.download(addresses.fasttext(lang, source, limit))
        file = _read_download(home, download, options)
        origin = download.shown
        stem = addresses.fasttext_source(lang, source)
    elif is_url(location):
        download = home.download(addresses.Address(str(location)))
        file = _read_download(home, download, options)
        origin = download.shown
        stem = download.path.name
    else:
        file = _read_file(home, Path(location), options)
        origin = str(Path(location).absolute())
        stem = Path(location).name
    stem = re.sub(r"(\.(vec|txt|bin|npy|emb|gz|bz2|xz|zst|zip))+$", "", stem)
    with home.write() as connection:
        suggestion = re.sub(r"[^\w.-]", "_", stem)[:100] or "vectors"
        result = add_vectors(home, connection, file, lang, origin, name, suggestion, default=default, overwrite=replace)
    if replace:
        home.tidy()
    if result.vector_set.licence:
        home.reporter.say(f"Licence of the vectors of {lang}: {result.vector_set.licence}")
    return result


def _read_file(home: Home, path: Path, options: _ReadOptions) -> VectorFile:
    return read_vectors(path, **asdict(options), reporter=home.reporter)


def _read_download(home: Home, download: "Download", options: _ReadOptions) -> VectorFile:
    with download.reading():
        with download.open() as stream:
            if not stream.peek(4).startswith(ZIP_MAGIC):
                return read_stream(unpacked(stream, download.shown), download.shown, **asdict(options))
        # An archive lists its files at its end, so only it has to be fetched whole.
        return _read_file(home, download.whole(), options)


def add_vectors(
    home: Home,
    connection: Connection,
    file: VectorFile,
    lang: str,
    origin: str,
    name: str | None,
    suggestion: str = "",
    *,
    default: bool = False,
    overwrite: bool = False,
) -> IngestedVectors:
    """Store vectors as `name`, or else under a free name like `suggestion`."""
    vectors = file.vectors
    known = {found.name: found for found in vector_sets.every(connection, lang)}
    if name is None:
        same = (found.name for found in known.values() if found.checksum == vectors.checksum)
        numbered = (f"{suggestion}-{number}" if number > 1 else suggestion for number in count(1))
        name = next(same, None) or next(free for free in numbered if overwrite or free not in known)
    old = known.get(name)
    if old and old.checksum != vectors.checksum and not overwrite:
        raise UdictError(f"{lang} already has other vectors named '{name}'; choose another --name, or --replace them.")
    home.keep_vectors(vectors)  # also mends a damaged copy
    is_default = default or not known or bool(old and old.is_default)
    licence = addresses.vector_licence(origin)
    if old and old.checksum == vectors.checksum:
        stored = replace(old, is_default=is_default, licence=old.licence or licence)
    else:
        stored = VectorSet(
            lang, name, origin, vectors.checksum, len(vectors), vectors.width, file.was_cut, is_default, licence
        )
    if old is None or stored != replace(old, is_default=is_default):
        vector_sets.remove(connection, lang, name)
        vector_sets.add(connection, stored)
    if default:
        vector_sets.make_default(connection, lang, name)
    return IngestedVectors(stored, stored != old, file.left_out)


def choose_vectors(
    home: Home, languages: Sequence[str], choices: str | Iterable[str] | Mapping[str, str] = ()
) -> dict[str, VectorSet]:
    """The sets of the languages that have any: the default, or what `choices` names as NAME or LANG=NAME."""
    with home.read() as connection:
        stored = vector_sets.every(connection)
    # A language with no set of its own takes those under another of its names, unless that is asked for too.
    spare = {found.language for found in stored} - set(languages)
    sets_of = {lang: [found for found in stored if found.language == lang] for lang in languages}
    for lang in languages:
        if not sets_of[lang]:
            other_name = language(lang, spare)
            sets_of[lang] = [found for found in stored if found.language == other_name]
    sets = [found for own in sets_of.values() for found in own]
    chosen = {lang: found for lang, own in sets_of.items() for found in own if found.is_default}
    texts = [f"{lang}={name}" for lang, name in choices.items()] if isinstance(choices, Mapping) else choices
    parsed = [text.rpartition("=") for text in ([texts] if isinstance(texts, str) else texts)]
    specific = {language(code, languages): name for code, _, name in parsed if code}
    general = [name for code, _, name in parsed if not code]
    if strangers := specific.keys() - set(languages):
        raise UdictError(f"--vectors names {min(strangers)}, which is not among the languages {', '.join(languages)}.")
    for name in general:
        if not any(found.name == name for found in sets):
            raise unknown(
                "vector set", name, sorted({found.name for found in sets}), "add it with `udict ingest vectors`"
            )
    for lang in languages:
        own = {found.name: found for found in sets_of[lang]}
        if wanted := [specific[lang]] if lang in specific else general:
            if (name := next((name for name in wanted if name in own), "")) not in own:
                others = f"choose its set with --vectors {lang}=NAME from {', '.join(own)}"
                raise UdictError(f"{lang} has no vector set '{wanted[0]}'; {others if own else 'ingest it first'}.")
            chosen[lang] = own[name]
    return {lang: chosen[lang] for lang in languages if lang in chosen}
