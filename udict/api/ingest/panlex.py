"""Adding a copy of PanLex to a home: whole, as a graph, or some of its languages, as rows."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from udict.api.dictionaries.panlex_names import every_name
from udict.api.dictionaries.partial_copies import is_partial, remember_offer, unloaded
from udict.api.dictionaries.shelf import choose_dictionaries
from udict.api.home.home import Home
from udict.api.ingest.contents import PanlexContent
from udict.api.ingest.outcomes import IngestedDictionary
from udict.api.ingest.panlex_loader import Loader
from udict.base.errors import UdictError, bad_input
from udict.base.files import checksum, scratch_folder
from udict.base.languages import own_name, suggest
from udict.base.locks import exclusive
from udict.formats.readers.panlex import FORMS, open_panlex
from udict_db import dictionaries
from udict_db.dictionaries import Dictionary


def load_copy(home: Home, name: str, content: PanlexContent) -> IngestedDictionary:
    """Load every language of a copy, or only add those that it names to those that are loaded."""
    with _turn_to_load(home, name):
        loader = Loader(home, name, content.copy, content.replace)
        if content.langs:
            _check_offered(content.copy.path, content.langs, loader.offered(content.langs).values())
        old_graph = loader.old.graph if loader.old else None
        stays_whole = old_graph and not content.replace
        result = loader.load_rows(content.langs) if content.langs and not stays_whole else loader.load_whole()
    if old_graph and old_graph != result.dictionary.graph:
        home.tidy()
    return result


def already_loaded(home: Home, name: str, wanted: Collection[str]) -> IngestedDictionary | None:
    """The outcome where the dictionary is a whole copy to which its snapshot has nothing to add."""
    known = _stored(home, name)
    if known is None or not _needs_no_snapshot(home, known, wanted):
        return None
    _check_offered(known.origin, wanted, known.languages)
    return IngestedDictionary(known, False, 0)


def remembered_snapshot(home: Home, name: str) -> Path | None:
    """The file or folder that the dictionary was loaded from, if it is still there."""
    known = _stored(home, name)
    return Path(known.origin) if known and known.origin and Path(known.origin).exists() else None


def add_missing_languages(
    home: Home, dict_names: Sequence[str], languages: Collection[str], *, optional: bool = False
) -> None:
    """Add the `languages` to the partial copies among the dictionaries named, or among all, replacing no rows.

    A language that a snapshot lacks is passed over; `Shelf.require` tells whether something else has it. With
    `optional`, so is a snapshot that is gone.
    """
    with home.read() as connection:
        chosen = choose_dictionaries(connection, dict_names)
        missing = {found.name: unloaded(home, connection, found, languages) for found in chosen if is_partial(found)}
    at_hand = {lang for found in chosen for lang in every_name(found)}
    for found in chosen:
        if not missing.get(found.name):
            continue
        if Path(str(found.origin)).exists():
            _add_languages(home, found, missing[found.name])
            continue
        if optional:
            continue
        gone = (
            f"The dictionary '{found.name}' needs its snapshot to load {', '.join(missing[found.name])}, but "
            f"{found.origin} is gone; give `udict ingest panlex` its new place, or use --dict."
        )
        if not at_hand.issuperset(missing[found.name]):
            raise UdictError(gone)
        home.reporter.warn(gone)


def _add_languages(home: Home, dictionary: Dictionary, missing: Sequence[str]) -> None:
    with _turn_to_load(home, dictionary.name), scratch_folder(home.cache) as scratch:
        # The process that had the turn before may have loaded them, or put another copy in this one's place.
        with home.read() as connection:
            current = dictionaries.every(connection).get(dictionary.name)
            if current is None or not is_partial(current):
                return
            missing = [own_name(lang) for lang in unloaded(home, connection, current, missing)]
        if not missing:
            return
        copy = open_panlex(Path(str(current.origin)), scratch, home.reporter)
        loader = Loader(home, current.name, copy, replace=False)
        offered = set(loader.offered(missing).values())
        if loadable := [lang for lang in missing if lang in offered]:
            home.reporter.say(f"Loading {', '.join(loadable)} from {current.origin}")
            loader.load_rows(loadable)
        elif not copy.file_per_language:
            remember_offer(home, str(current.checksum), offered)


def _needs_no_snapshot(home: Home, dictionary: Dictionary, wanted: Collection[str]) -> bool:
    """Whether it is a sound, whole copy. A folder with a file for each language may have gained one since."""
    if not dictionary.graph or home.fault("graphs", dictionary.graph):
        return False
    if wanted and set(wanted) <= set(dictionary.languages):
        return True
    can_grow = any(form.file_per_language for form in FORMS if form.form == dictionary.kind)
    return not (can_grow and Path(str(dictionary.origin)).is_dir())


def _check_offered(origin: object, wanted: Iterable[str], offered: Collection[str]) -> None:
    for lang in wanted:
        if lang not in offered:
            raise bad_input(origin, None, f"this copy of PanLex has no language {lang}{suggest(lang, offered)}")


def _stored(home: Home, name: str) -> Dictionary | None:
    with home.read() as connection:
        return dictionaries.every(connection).get(name)


def _turn_to_load(home: Home, name: str) -> AbstractContextManager[None]:
    """The long read happens outside any transaction, so it needs a lock of its own."""
    lock = home.cache / "locks" / checksum([name.encode()])[:16]
    return exclusive(lock, home.reporter, f"loading {name}")
