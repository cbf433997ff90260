"""Opening all loaded dictionaries as one network.

A whole copy of PanLex is a graph already. The dictionaries that are rows get a graph in the cache, and a small second
one for what was added since, so that adding a short list does not cost a pass over everything.
"""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import Row

from udict.api.dictionaries.shelf import Shelf
from udict.base.errors import UdictError
from udict.base.files import SCRATCH_PREFIX, discard, scratch_folder
from udict.graph.graph import Graph
from udict.graph.network import Network, Part, usual_quality
from udict.graph.storage import FORMAT, Folder
from udict.model.cache import ArrayCache
from udict_db import contents

_RECENT_SHARE = 1 / 8  # of the meanings, past which the two graphs become one


def open_network(shelf: Shelf) -> Network:
    """It stays as it is, whatever is stored later. The `shelf` must have every dictionary."""
    parts = [
        Part(
            graph, str(found.graph), np.full(len(graph.source_labels), usual_quality(graph.source_qualities)), found.id
        )
        for found in shelf.dictionaries
        if (graph := shelf.graphs.get(found.id))
    ]
    if sources := contents.stored_sources(shelf.connection):
        parts += _cached_parts(shelf, sources)
    parts.sort(key=lambda part: -len(part.graph.words))
    return Network(parts, ArrayCache(shelf.home.cache / "arrays", "network").get)


def _cached_parts(shelf: Shelf, sources: Sequence[Row[Any]]) -> list[Part]:
    home = shelf.home
    folder = home.cache / "networks" / home.store.identity
    names = _names_of_beginnings(shelf, sources)
    try:
        return _parts_in(folder, shelf, sources, names)
    except OSError:  # a full or read-only disk costs time, not the answer
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            return _parts_in(Path(scratch), shelf, sources, names)


def _parts_in(folder: Path, shelf: Shelf, sources: Sequence[Row[Any]], names: Sequence[str]) -> list[Part]:
    kept = set(os.listdir(folder)) if folder.is_dir() else set()  # noqa: PTH208 - only the names are wanted
    covered = max((count for count, name in enumerate(names, 1) if name in kept), default=0)
    parts = [_part(folder / names[covered - 1], shelf, sources[:covered])] if covered else []
    if covered < len(sources):
        recent = f"{names[-1]}-from-{covered}"
        if parts and (recent in kept or _are_few(shelf, sources[covered].id, parts[0])):
            parts.append(_part(folder / recent, shelf, sources[covered:]))
        else:
            parts = [_part(folder / names[-1], shelf, sources)]
        for name in kept - {part.name for part in parts}:
            if not name.startswith(SCRATCH_PREFIX):
                with suppress(OSError):
                    discard(folder / name)
    return parts


def _names_of_beginnings(shelf: Shelf, sources: Sequence[Row[Any]]) -> list[str]:
    """For each source, a checksum of the content of all sources up to it."""
    # A list's content has a checksum. A partial copy of PanLex has one too, and grows with its languages.
    copies = {found.id: (found.checksum, found.languages) for found in shelf.dictionaries if found.checksum}
    digest = hashlib.sha256(f"graph {FORMAT}".encode())
    names = []
    for source in sources:
        digest.update(ascii((tuple(source), copies.pop(source.dictionary_id, None))).encode())
        names.append(digest.hexdigest()[:32])
    return names


def _are_few(shelf: Shelf, first_source: int, earlier: Part) -> bool:
    return contents.count_meanings(shelf.connection, first_source) < _RECENT_SHARE * len(earlier.graph.meaning_words)


def _part(path: Path, shelf: Shelf, sources: Sequence[Row[Any]]) -> Part:
    with suppress(UdictError):  # a damaged one is made again
        return _opened(path)
    from udict.api.dictionaries.indexing import write_index

    discard(path)
    with shelf.home.reporter.task("Indexing the dictionaries"), scratch_folder(path.parent) as scratch:
        write_index(shelf.connection, sources, scratch)
        part = _opened(scratch, path.name)
        with suppress(OSError):  # another process was quicker
            scratch.rename(path)
    return part


def _opened(path: Path, name: str = "") -> Part:
    return Part(Graph(path), name or path.name, Folder(path).array("usual_qualities"))
