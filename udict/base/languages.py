"""Language codes. udict names a language by its ISO 639-3 code, and any other variety by its PanLex uid."""

import re
from collections.abc import Container, Iterable
from functools import cache, lru_cache
from typing import Any

from udict.base.errors import UdictError, excerpt
from udict.base.facts import read_facts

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

# Languages that have their own code as their name, but whose words PanLex files under another variety than its 000.
# Homes and models hold these names, so the name stays and only the way into PanLex differs.
MAIN_VARIETY = {
    "aym": "ayr-000",
    "grn": "gug-000",
    "hbs": "hbs-001",
    "kom": "kpv-000",
    "orm": "gaz-000",
    "pus": "pbu-000",
    "que": "quz-000",
    "tat": "tat-001",
}
_WITHOUT_VARIETY_000 = frozenset({"kom", "pus"})  # so that their uid can only mean the language

_UID = re.compile(r"([a-z]{3})-([0-9]{3})")
_TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|419))?")  # 419 is Latin America
_TRADITIONAL_CHINESE_REGIONS = frozenset({"hk", "mo", "tw"})


def language(code: str, among: Container[str] = ()) -> str:
    """udict's name for a language: `ita` for `it`, `ita-000`, `it-CH` and `Italian`; `eng-005` as it is.

    `among` are the names that a home or a model has. If it has the language under another name only, that is given.
    """
    typed = code.strip().lower()
    name = _from_uid(typed) or _from_tag(typed) or _from_english(typed)
    if name is None:
        raise UdictError(f"{excerpt(code)} is not a language such as ita, it, ita-000 or Italian{suggest(code)}.")
    return next((found for found in (name, *_other_names(name)) if found in among), name)


def languages(codes: str | Iterable[str], *, at_least: int = 0, among: Container[str] = ()) -> list[str]:
    """Distinct languages, in the order given, from a list or from codes between commas."""
    parts = _split(codes) if isinstance(codes, str) else codes
    distinct = list(dict.fromkeys(language(part, among) for part in parts if part))
    if len(distinct) < at_least:
        raise UdictError(f"Name at least {at_least} different languages, as in --langs eng,ita.")
    return distinct


def language_pair(codes: str | Iterable[str], among: Container[str] = ()) -> LanguagePair:
    distinct = languages(codes, among=among)
    if len(distinct) != 2:
        raise UdictError("Name exactly two different languages, as in --langs eng,ita.")
    return distinct[0], distinct[1]


def uid(code: str) -> str:
    """PanLex's name for the variety."""
    return code if "-" in code else MAIN_VARIETY.get(code, f"{code}-000")


@cache
def own_name(code: str) -> str:
    """The one name of a language's variety in PanLex: `pbu` for both `pbu` and `pus`."""
    return language(uid(code))


def names_of(variety: str) -> list[str]:
    """Every name of udict's that leads to a PanLex uid: `ita` for `ita-000`, and both `pbu` and `pus` for `pbu-000`."""
    own = _from_uid(variety) or variety
    return [own, *(name for name, main in MAIN_VARIETY.items() if main == variety)]


def english_name(code: str) -> str | None:
    """ISO 639-3's name for the language that a variety belongs to."""
    entry = _iso().get(alpha_3=code[:3])
    return entry.name.partition(" (")[0] if entry else None


def two_letter_code(code: str) -> str | None:
    """The ISO 639-1 code of a language's main variety, or of the macrolanguage that it stands for."""
    entry = _iso().get(alpha_3=_MACROLANGUAGE.get(code, code))
    return getattr(entry, "alpha_2", None)


def labels(code: str, spoken_in: Iterable[str], *, own: bool = True) -> set[str]:
    """What this language may be called, in lower case: its codes, and its names in English, in some other languages
    and, with `own`, in itself."""
    import gettext

    import pycountry

    main = code[:3]
    entries = [entry for key in {main, _MACROLANGUAGE.get(main, main)} if (entry := _iso().get(alpha_3=key))]
    found = {code, uid(code), main}
    found.update(read_facts("base/languages.toml")["own_names"].get(main, ()) if own else ())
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


@lru_cache(4096)
def named_language(label: str, *, major: bool = False) -> str | None:
    """The language that a code or a name in lower case surely stands for, in English or in the language itself.

    With `major`, only one that has a two-letter code or an everyday name.
    """
    known = read_facts("base/languages.toml")["names"].get(label) or major_names().get(label)
    if known or not label:
        return known
    if len(label) > 3 and label in _own_names():
        return _own_names()[label]
    try:
        found = _from_uid(label) or _from_tag(label) or _from_english(label)
    except UdictError:  # in a script that it has no variety for
        return None
    if found is None or _iso().get(alpha_3=found[:3]) is None:
        return None
    return found if not major or two_letter_code(found) else None


@lru_cache(16_384)
def tagged_language(tag: str) -> str | None:
    """The language of a tag such as `pt-BR` or `seh-x-old`, as files have them. What follows its region is ignored."""
    parts = tag.strip().lower().replace("_", "-").split("-")
    if not 2 <= len(parts[0]) <= 3 or parts[0] in ("mis", "mul", "und", "zxx"):
        return None
    # An unknown script is no reason to lose the words: it only fails to pick a variety.
    return next(filter(None, (named_language("-".join(parts[:count])) for count in (3, 2, 1))), None)


@cache
def _own_names() -> dict[str, str]:
    return {name: lang for lang, names in read_facts("base/languages.toml")["own_names"].items() for name in names}


def suggest(code: str, among: Iterable[str] | None = None) -> str:
    """A clause that offers the languages which `code` may have meant, or nothing."""
    from difflib import get_close_matches

    typed = code.strip().lower()[:40]
    names = major_names()
    guesses = [names[name] for name in get_close_matches(typed, names, 2, 0.75)]
    guesses += [found for name, found in names.items() if len(typed) >= 3 and name.startswith(typed)]
    entry = _iso().get(bibliographic=typed) or _iso().get(name=typed) or _iso().get(alpha_2=typed[:3].strip("-_"))
    if entry:
        guesses.insert(0, language(entry.alpha_3))
    if among is not None:
        known = set(among)
        relatives = sorted(found for found in known if found[:3] == typed[:3] or found in _other_names(typed))
        near = get_close_matches(typed, sorted(known & set(names.values())), 2, 0.6)
        guesses = [guess for guess in guesses if guess in known] + relatives + near
    return f"; did you mean {' or '.join(list(dict.fromkeys(guesses))[:3])}" if guesses else ""


def _split(codes: str) -> list[str]:
    """The parts between commas. Spaces divide too, except in a name such as Scottish Gaelic."""
    parts: list[str] = []
    for part in re.split(r"[,;]", codes):
        words = part.split()
        is_one_name = any(len(word) > 3 and word.isalpha() for word in words) and _from_english(part.strip().lower())
        parts += [part] if is_one_name else words
    return parts


def _other_names(name: str) -> list[str]:
    """The names under which a home or a model may have the same language."""
    others = [other for other in names_of(uid(name)) if other != name]
    main, _, variety = name.partition("-")
    if variety == "000" and main in MAIN_VARIETY:
        others.append(main)  # udict 0.1.0 stored `tat-000` as `tat`
    return others


def _from_uid(typed: str) -> str | None:
    if not (match := _UID.fullmatch(typed)):
        return None
    main, variety = match.groups()
    leads_elsewhere = main in _MAIN_MEMBER or (main in MAIN_VARIETY and main not in _WITHOUT_VARIETY_000)
    return main if variety == "000" and not leads_elsewhere else typed


def _from_tag(typed: str) -> str | None:
    """The language of a code of two or three letters, which a script and a region may follow."""
    if not (match := _TAG.fullmatch(typed)):
        return None
    main, script, region = match.groups()
    if len(main) == 2:
        if not (entry := _iso().get(alpha_2=main)):
            return None
        main = entry.alpha_3
    name = _MAIN_MEMBER.get(main, main)
    # Otherwise a region changes nothing: PanLex's regional varieties hold little but the words that differ.
    if name == "cmn" and script is None and region in _TRADITIONAL_CHINESE_REGIONS:
        script = "hant"
    return _in_script(name, script.title()) if script else name


def _in_script(name: str, script: str) -> str:
    facts = read_facts("base/languages.toml")
    if variety := facts["other_scripts"].get(name, {}).get(script):
        return variety
    usual = [found for found, names in facts["scripts"].items() if name in names.split()]
    if not usual and two_letter_code(name):
        usual = ["Latn"]
    if usual and script not in usual:
        raise UdictError(
            f"{name} is written in {usual[0]}, and udict knows no variety of it in {script}; "
            f"name one by its PanLex uid, as in {name}-001."
        )
    return name


def _from_english(typed: str) -> str | None:
    name = read_facts("base/languages.toml")["names"].get(typed) or major_names().get(typed)
    if name:
        return name
    entry = _iso().get(name=typed)
    return language(entry.alpha_3) if entry else None


def _plain_name(name: str) -> str:
    return name.partition(" (")[0].removeprefix("Modern ").lower()


def _iso() -> Any:
    import pycountry  # loads 8,000 entries, which a three-letter code does not need

    return pycountry.languages
