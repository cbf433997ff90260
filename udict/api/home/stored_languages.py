"""The names under which a home has its languages."""

from udict.api.home.home import Home
from udict_db import dictionaries, texts
from udict_db import vectors as vector_sets


def stored_languages(home: Home) -> set[str]:
    """What a typed language is resolved among: see `udict.base.languages.language`."""
    with home.read() as connection:
        with_vectors = {found.language for found in vector_sets.every(connection)}
        with_texts = {found.language for found in texts.every(connection)}
        return with_vectors.union(with_texts, *(found.languages for found in dictionaries.every(connection).values()))
