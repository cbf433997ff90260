"""Adding a copy of PanLex to a home, and loading more languages from it later."""

from collections.abc import Collection, Iterable
from pathlib import Path

from udict import addresses
from udict.api.fetching import fetched
from udict.api.home import Home, checked_name
from udict.api.ingest import IngestedDictionary, add_lexicon
from udict.errors import UdictError, bad_input
from udict.files import checksum, scratch_folder
from udict.languages import languages, suggest, uid
from udict.locks import exclusive
from udict.readers.lexicon import Lexicon
from udict.readers.panlex import CITATION, open_panlex
from udict_db import dictionaries
from udict_db import vectors as vector_sets
from udict_db.dictionaries import Dictionary


def ingest_panlex(
    home: Home,
    location: str | Path | None = None,
    *,
    langs: str | Iterable[str] | None = None,
    name: str = "panlex",
    replace: bool = False,
) -> IngestedDictionary:
    """Remember a copy of PanLex, and load `langs` from it: by default the languages that have vectors.

    With no `location`, this is the copy that is already remembered, or else the public one.
    """
    checked_name("dictionary", name)
    required = languages(langs or ())
    with home.read() as connection:
        known = dictionaries.every(connection).get(name)
        wanted = required or [found.language for found in vector_sets.every(connection)]
    source: str | Path | addresses.Address
    if location is not None:
        source = location
    elif known and known.origin and Path(known.origin).exists() and not replace:
        source = Path(known.origin)
    else:
        source = addresses.panlex()
    with fetched(home, source) as path:
        return _load(home, path, name, wanted, required=required, replace=replace)


def load_languages(home: Home, dictionary: Dictionary, wanted: Collection[str]) -> None:
    """Make sure that a copy of PanLex has been asked for these languages."""
    missing = sorted(set(wanted) - set(dictionary.languages))
    if dictionary.origin and missing:
        if not Path(dictionary.origin).exists():
            raise UdictError(
                f"The dictionary '{dictionary.name}' needs its snapshot to load {', '.join(missing)}, but "
                f"{dictionary.origin} is gone; give `udict ingest panlex` its new place, or use --dict."
            )
        home.reporter.say(f"Loading {', '.join(missing)} from {dictionary.origin}")
        _load(home, Path(dictionary.origin), dictionary.name, wanted)


def _load(
    home: Home, path: Path, name: str, wanted: Collection[str], *, required: Collection[str] = (), replace: bool = False
) -> IngestedDictionary:
    # The long read happens outside the transaction, so it needs a lock of its own against a second loader.
    lock = home.cache / "locks" / checksum([name.encode()])[:16]
    with exclusive(lock, home.reporter, f"loading {name}"), scratch_folder(home.cache) as scratch:
        with home.read() as connection:
            old = dictionaries.every(connection).get(name)
        loaded = sorted({*wanted, *(old.languages if old else ())})
        copy = open_panlex(path, scratch, home.reporter)
        varieties = copy.varieties({code[:3] for code in loaded if "-" in code})
        for code in required:
            if uid(code) not in varieties:
                hint = suggest(code, {variety.removesuffix("-000") for variety in varieties})
                raise bad_input(path, None, f"this copy of PanLex has no language {code}{hint}")
        details = {"origin": str(path), "checksum": copy.checksum(), "licence": copy.licence(), "citation": CITATION}
        same = old is not None and old.checksum == details["checksum"]
        if old and not same and not replace:
            raise UdictError(
                f"The dictionary '{name}' holds something other than {path}, and copies are never merged; "
                "give this one another --name, or --replace the old one."
            )
        if not copy.has_qualities:
            home.reporter.say(f"No qualities come with the {copy.form}, so a pair's score is its shared meanings")
        if old and same and loaded == list(old.languages):
            with home.write() as connection:
                dictionaries.move(connection, old, str(path))
                return IngestedDictionary(dictionaries.every(connection)[name], False, 0)
        # A meaning that was dropped for linking nothing may link a new language, so all are read again.
        present = {uid(code): code for code in loaded if uid(code) in varieties}
        lexicon = copy.read(present) if len(present) > 1 else Lexicon.of([], [])
        with home.write() as connection, home.reporter.task("Storing"):
            if current := dictionaries.every(connection).get(name):
                dictionaries.remove(connection, current)
            add_lexicon(connection, dictionaries.create(connection, name, copy.form, **details), lexicon, loaded)
            return IngestedDictionary(dictionaries.every(connection)[name], True, len(lexicon.meanings))
