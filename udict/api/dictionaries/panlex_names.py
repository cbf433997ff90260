"""The names of PanLex's varieties. A copy stores each under one name, and answers to all that lead to it."""

from udict.base.languages import MAIN_VARIETY, own_name
from udict_db.dictionaries import Dictionary


def aliases(dictionary: Dictionary) -> dict[str, str]:
    """Further names of a dictionary's languages, each with the stored one. Only PanLex and the verdicts have any."""
    found = {}
    for name in MAIN_VARIETY if dictionary.origin or dictionary.graph else ():
        if name in dictionary.languages:  # udict 0.1.0 stored `tat-000` as `tat`
            found[f"{name}-000"] = name
        if own_name(name) in dictionary.languages:
            found[name] = own_name(name)
    return found


def every_name(dictionary: Dictionary) -> set[str]:
    return {*dictionary.languages, *aliases(dictionary)}
