"""Opening all loaded dictionaries as one network.

A whole copy of PanLex is a graph already. The dictionaries that are rows get a graph in the cache, and a small second
one for what was added since, so that adding a short list does not cost a pass over everything.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import Row

from udict.api.dictionaries.cached_graphs import discard_all, in_cache, kept_or_made, names_in
from udict.api.dictionaries.shelf import Shelf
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
    return Network(parts, ArrayCache(shelf.home.cache / "arrays", "network").get, shelf.verdicts)


def _cached_parts(shelf: Shelf, sources: Sequence[Row[Any]]) -> list[Part]:
    names = _names_of_beginnings(shelf, sources)
    return in_cache(shelf.home, "networks", lambda folder: _parts_in(folder, shelf, sources, names))


def _parts_in(folder: Path, shelf: Shelf, sources: Sequence[Row[Any]], names: Sequence[str]) -> list[Part]:
    kept = names_in(folder)
    covered = max((count for count, name in enumerate(names, 1) if name in kept), default=0)
    parts = [_part(folder / names[covered - 1], shelf, sources[:covered])] if covered else []
    if covered < len(sources):
        recent = f"{names[-1]}-from-{covered}"
        if parts and (recent in kept or _are_few(shelf, sources[covered].id, parts[0])):
            parts.append(_part(folder / recent, shelf, sources[covered:]))
        else:
            parts = [_part(folder / names[-1], shelf, sources)]
        discard_all(folder, kept - {part.name for part in parts})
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
    def write(folder: Path) -> None:
        from udict.api.dictionaries.indexing import write_index

        with shelf.home.reporter.task("Indexing the dictionaries"):
            write_index(shelf.connection, sources, folder)

    def read(folder: Path) -> Part:
        return Part(Graph(folder), path.name, Folder(folder).array("usual_qualities"))

    return kept_or_made(path, write, read)
