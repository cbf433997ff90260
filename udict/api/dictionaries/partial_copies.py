"""What a partial copy of PanLex has yet to load, as far as is known without opening its snapshot."""

import shlex
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from sqlalchemy import Connection

from udict.api.dictionaries.panlex_names import every_name
from udict.api.home.home import Home
from udict.base.files import write_to_cache
from udict.base.languages import major_names, own_name, suggest
from udict_db import dictionaries
from udict_db.dictionaries import Dictionary

DEFAULT_NAME = "panlex"


def is_partial(dictionary: Dictionary) -> bool:
    return bool(dictionary.origin) and not dictionary.graph


def unloaded(home: Home, connection: Connection, dictionary: Dictionary, languages: Iterable[str]) -> list[str]:
    """Those of the `languages` that the copy has not loaded, and that its snapshot may have."""
    loaded = every_name(dictionary)
    missing = [lang for lang in languages if lang not in loaded]
    if not missing:
        return []
    asked = dictionaries.asked_languages(connection, dictionary)
    offered = _offered(home, dictionary)
    return [lang for lang in missing if own_name(lang) not in asked and (offered is None or own_name(lang) in offered)]


def ingest_command(dictionary: Dictionary, languages: Iterable[str]) -> str:
    name = "" if dictionary.name == DEFAULT_NAME else f" --name {shlex.quote(dictionary.name)}"
    return f"udict ingest panlex --langs {','.join(languages)}{name}"


def hint(home: Home, chosen: Sequence[Dictionary], lang: str) -> str:
    """A clause that offers what may have been meant by `lang`, which no dictionary has loaded; or nothing."""
    choices = {code for dictionary in chosen for code in dictionary.languages}
    for dictionary in filter(is_partial, chosen):
        choices |= _offered(home, dictionary) or set(major_names().values())
    return "" if choices & {lang, own_name(lang)} else suggest(lang, choices)


def remember_offer(home: Home, checksum: str, languages: Collection[str]) -> None:
    """Note the languages of a snapshot, which for some forms take long to list."""
    write_to_cache(_offer_file(home, checksum), " ".join(sorted(languages)).encode())


def _offered(home: Home, dictionary: Dictionary) -> set[str] | None:
    try:
        return set(_offer_file(home, str(dictionary.checksum)).read_text("ascii").split()) or None
    except (OSError, UnicodeError):
        return None


def _offer_file(home: Home, checksum: str) -> Path:
    return home.cache / "varieties" / f"{checksum}.txt"
