"""Language codes. udict writes a language as its ISO 639-3 code, and any other variety as its PanLex uid."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from udict.errors import UdictError, excerpt

LanguagePair = tuple[str, str]

# Macrolanguages whose words PanLex files under one member; their own variety 000 is tiny or absent.
_MAIN_MEMBER = {
    "ara": "arb",
    "aze": "azj",
    "est": "ekk",
    "fas": "pes",
    "kur": "kmr",
    "lav": "lvs",
    "mlg": "plt",
    "mon": "khk",
    "msa": "zsm",
    "nep": "npi",
    "nor": "nob",
    "ori": "ory",
    "sqi": "als",
    "swa": "swh",
    "uzb": "uzn",
    "yid": "ydd",
    "zho": "cmn",
}
_MACROLANGUAGE = {member: macro for macro, member in _MAIN_MEMBER.items()}
_CODE = re.compile(r"([a-z]{2})|([a-z]{3})(?:-([0-9]{3}))?")


def language(code: str) -> str:
    """The one spelling of a language: `ita` for `it`, `ITA` and `ita-000`; `cmn` for `zh`; `eng-005` as it is."""
    match = _CODE.fullmatch(code.strip().lower())
    entry = _iso().get(alpha_2=match[1]) if match and match[1] else None
    if not match or (match[1] and not entry):
        raise UdictError(f"{excerpt(code)} is not a language code such as ita, it or ita-000{suggest(code)}.")
    three_letters, variety = entry.alpha_3 if entry else match[2], match[3]
    if variety is None:
        return _MAIN_MEMBER.get(three_letters, three_letters)
    return three_letters if variety == "000" and three_letters not in _MAIN_MEMBER else match[0]


def languages(codes: str | Iterable[str], *, at_least: int = 0) -> list[str]:
    """Distinct languages, in the order given, from a list or from codes between commas."""
    parts = re.split(r"[,;\s]+", codes) if isinstance(codes, str) else codes
    distinct = list(dict.fromkeys(language(part) for part in parts if part))
    if len(distinct) < at_least:
        raise UdictError(f"Name at least {at_least} different languages, as in --langs eng,ita.")
    return distinct


def language_pair(codes: str | Iterable[str]) -> LanguagePair:
    distinct = languages(codes)
    if len(distinct) != 2:
        raise UdictError("Name exactly two different languages, as in --langs eng,ita.")
    return distinct[0], distinct[1]


def uid(code: str) -> str:
    """PanLex's name for the variety."""
    return code if "-" in code else f"{code}-000"


def two_letter_code(code: str) -> str | None:
    """The ISO 639-1 code of a language's main variety, or of the macrolanguage that it stands for."""
    entry = _iso().get(alpha_3=_MACROLANGUAGE.get(code, code))
    return getattr(entry, "alpha_2", None)


def labels(code: str, spoken_in: Iterable[str]) -> set[str]:
    """What a column of this language may be headed, in lower case: its codes, and its names in some languages."""
    import gettext

    import pycountry

    main = code[:3]
    entries = [entry for key in {main, _MACROLANGUAGE.get(main, main)} if (entry := _iso().get(alpha_3=key))]
    found = {code, uid(code), main}
    for entry in entries:
        found |= {getattr(entry, field, main) for field in ("alpha_2", "alpha_3", "bibliographic")}
        found.add(_plain_name(entry.name))
        for locale in filter(None, map(two_letter_code, spoken_in)):
            catalogue = gettext.translation("iso639-3", pycountry.LOCALES_DIR, [locale], fallback=True)
            found.add(_plain_name(catalogue.gettext(entry.name)))
    return found


@cache
def major_names() -> dict[str, str]:
    """The languages that have a two-letter code, by their English names in lower case."""
    return {_plain_name(entry.name): language(entry.alpha_3) for entry in _iso() if hasattr(entry, "alpha_2")}


def suggest(code: str, among: Iterable[str] | None = None) -> str:
    """A clause that offers the languages which `code` may have meant, or nothing."""
    from difflib import get_close_matches

    typed = code.strip().lower()[:40]
    names = major_names()
    guesses = [names[name] for name in get_close_matches(typed, names, 2, 0.75)]
    guesses += [found for name, found in names.items() if len(typed) >= 3 and name.startswith(typed)]
    if entry := _iso().get(bibliographic=typed) or _iso().get(name=typed) or _iso().get(alpha_2=typed[:3].strip("-_")):
        guesses.insert(0, language(entry.alpha_3))
    if among is not None:
        known = set(among)
        relatives = sorted(found for found in known if found[:3] == typed[:3])
        near = get_close_matches(typed, sorted(known & set(names.values())), 2, 0.6)
        guesses = [guess for guess in guesses if guess in known] + relatives + near
    return f"; did you mean {' or '.join(list(dict.fromkeys(guesses))[:3])}" if guesses else ""


def _plain_name(name: str) -> str:
    return name.partition(" (")[0].removeprefix("Modern ").lower()


def _iso() -> Any:
    import pycountry  # loads 8,000 entries, which a three-letter code does not need

    return pycountry.languages
