"""Removing things from a home, and checking its health."""

from pathlib import Path

from sqlalchemy import Connection

from udict.api.dictionaries.shelf import choose_dictionaries
from udict.api.home.folders import KINDS
from udict.api.home.home import Home
from udict.api.home.stored_languages import stored_languages
from udict.api.home.stored_texts import choose_texts
from udict.api.runs.stored import record_of
from udict.base.errors import UdictError, unknown
from udict.base.languages import language
from udict_db import datasets, dictionaries, health, runs, stored_files, texts
from udict_db import vectors as vector_sets


def remove_dictionary(home: Home, name: str) -> None:
    """Runs and data sets that were made from it stay as they are, and so does a snapshot's file."""
    with home.write() as connection:
        if not (chosen := choose_dictionaries(connection, [name])):
            raise UdictError("The accepted pairs are verdicts; take one back with `udict review undo`.")
        dictionaries.remove(connection, *chosen)
    home.tidy()


def remove_dataset(home: Home, name: str) -> None:
    with home.write() as connection:
        known = datasets.recipes(connection)
        if name not in known:
            raise unknown("data set", name, known, "see `udict dataset list`")
        datasets.remove(connection, name)


def remove_vectors(home: Home, lang: str, name: str | None = None) -> str:
    """Remove a language's only set, or the one named, and return its name. Its files stay while a run needs them."""
    lang = language(lang, stored_languages(home))
    with home.write() as connection:
        own = {found.name: found for found in vector_sets.every(connection, lang)}
        if name is None and len(own) != 1:
            raise UdictError(f"Name the set to remove; {lang} has {', '.join(own) or 'none'}.")
        name = name or next(iter(own))
        if name not in own:
            raise unknown(f"vector set of {lang} called", name, own, "see `udict info`")
        vector_sets.remove(connection, lang, name)
        removed = own.pop(name)
        if removed.is_default and own:
            heir = next(iter(own))
            vector_sets.make_default(connection, lang, heir)
            home.reporter.say(f"The default vectors of {lang} are now {heir}")
    home.tidy()
    return name


def remove_text(home: Home, name: str, lang: str | None = None) -> list[str]:
    """Remove a text in one language, or in all, and return these. Vectors and runs that came from it stay."""
    with home.write() as connection:
        chosen = choose_texts(texts.every(connection), name, language(lang) if lang else None)
        for found in chosen:
            texts.remove(connection, found)
    home.tidy()
    return [found.language for found in chosen]


def check(home: Home) -> list[str]:
    """Verify the database and every stored file's checksum. Returns the faults, each with its remedy."""
    with home.read() as connection:
        faults = [f"The database is damaged: {fault}; restore it from a backup." for fault in health.faults(connection)]
        users = _users_of_folders(connection)
        known = dictionaries.every(connection).values()
    with home.reporter.task("Checking files", len(users)) as advance:
        for (kind, name), holders in users.items():
            if fault := home.fault(kind, name, thorough=True):
                finding = f"{KINDS[kind].subject} of {', '.join(holders)} {home.explain(kind, name, fault)}"
                if fault == "elsewhere":
                    home.reporter.warn(finding)
                elif _is_in_use(home, kind, name):  # another process may have removed it meanwhile
                    faults.append(f"{finding}.")
            advance(1)
    for dictionary in known:
        if dictionary.origin and not dictionary.graph and not Path(dictionary.origin).exists():
            home.reporter.warn(f"{dictionary.origin} is gone, so {dictionary.name} can load no more languages")
    return faults


def _users_of_folders(connection: Connection) -> dict[tuple[str, str], list[str]]:
    """What needs each stored folder, by its kind and checksum."""
    users: dict[tuple[str, str], list[str]] = {}
    for found in vector_sets.every(connection):
        users.setdefault(("vectors", found.checksum), []).append(f"the set {found.name} of {found.language}")
    for run in runs.every(connection):
        models = [*filter(None, [run.model]), *runs.checkpoints_of(connection, run).values()]
        held = [("vectors", used.checksum) for used in (record_of(run).origins.vectors or {}).values()]
        for key in dict.fromkeys([*held, *(("models", model) for model in models)]):
            users.setdefault(key, []).append(f"the run {run.name}")
    for dictionary in dictionaries.every(connection).values():
        if dictionary.graph:
            users.setdefault(("graphs", dictionary.graph), []).append(f"the dictionary {dictionary.name}")
    for text in texts.every(connection):
        users.setdefault(("texts", text.checksum), []).append(f"the text {text.name} in {text.language}")
    return users


def _is_in_use(home: Home, kind: str, name: str) -> bool:
    with home.read() as connection:
        return name in stored_files.in_use(connection)[kind]
