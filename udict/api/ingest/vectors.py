"""Adding a set of word vectors to a home."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import count

from sqlalchemy import Connection

from udict.api.home.home import Home
from udict.api.ingest.contents import VectorContent
from udict.api.ingest.outcomes import IngestedVectors
from udict.base.errors import UdictError
from udict.formats import addresses
from udict_db import vectors as vector_sets
from udict_db.vectors import VectorSet


def suggested_name(file_name: str) -> str:
    stem = re.sub(r"(\.(vec|txt|bin|npy|emb|gz|bz2|xz|zst|zip))+$", "", file_name)
    return re.sub(r"[^\w.-]", "_", stem)[:100] or "vectors"


def add_vectors(home: Home, connection: Connection, content: VectorContent, origin: str) -> IngestedVectors:
    """A language's first set is its default, unless a later one asks to be."""
    lang = content.lang
    vectors = content.vectors
    known = {found.name: found for found in vector_sets.every(connection, lang)}
    name = content.name or _choose_name(content, known)
    old = known.get(name)
    if old and old.checksum != vectors.checksum and not content.replace:
        raise UdictError(f"{lang} already has other vectors named '{name}'; choose another --name, or --replace them.")
    home.keep_vectors(vectors)  # also mends a damaged copy

    is_default = content.default or not known or bool(old and old.is_default)
    licence = addresses.vector_licence(origin)
    if old and old.checksum == vectors.checksum:
        stored = replace(old, is_default=is_default, licence=old.licence or licence)
    else:
        stored = VectorSet(
            lang, name, origin, vectors.checksum, len(vectors), vectors.width, content.was_cut, is_default, licence
        )
    if old is None or stored != replace(old, is_default=is_default):
        vector_sets.remove(connection, lang, name)
        vector_sets.add(connection, stored)
    if content.default:
        vector_sets.make_default(connection, lang, name)
    return IngestedVectors(stored, stored != old, dict(content.left_out))


def _choose_name(content: VectorContent, known: Mapping[str, VectorSet]) -> str:
    """The name that the same vectors already have, or else the suggestion, with a number if that is taken."""
    for found in known.values():
        if found.checksum == content.vectors.checksum:
            return found.name
    if content.replace or content.suggestion not in known:
        return str(content.suggestion)
    numbered = (f"{content.suggestion}-{number}" for number in count(2))
    return next(name for name in numbered if name not in known)
