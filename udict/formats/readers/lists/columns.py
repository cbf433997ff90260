"""Choosing the columns that hold each language's words, and those that say more about them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from udict.base.errors import UdictError, bad_input, excerpt
from udict.formats.readers.lists.contents import Holds
from udict.formats.readers.lists.header import Table

DETAILS = ("score", "part", "sense", "gloss")
_SHOWN_COLUMNS = 14
_ROWS_TRIED = 2000
_LONGEST_PART = 25  # letters, on average; a column of longer ones describes, whatever its heading


@dataclass(frozen=True)
class Columns:
    words: Mapping[str, Sequence[int]]  # by language
    details: Mapping[str, int] = field(default_factory=dict)  # by one of DETAILS
    width: int | None = None  # a row with cells past it is taken for a mistake

    def describe(self, table: Table) -> str:
        places = {**self.words, **{role: [position] for role, position in self.details.items()}}
        return ", ".join(f"{what} from {_names(table, positions)}" for what, positions in places.items())


@dataclass(frozen=True)
class Picks:
    """What --columns says: each a heading, a key, or a number from 1."""

    ordered: Sequence[str]  # the languages' columns, and then perhaps the score's
    details: Mapping[str, str]

    @classmethod
    def parse(cls, given: str | Sequence[str | int]) -> "Picks":
        ordered = []
        details = {}
        for pick in given.split(",") if isinstance(given, str) else map(str, given):
            role, _, name = (part.strip().lower() for part in pick.partition("="))
            if role in DETAILS and name:
                details[role] = name
            else:
                ordered.append(pick.strip().lower())
        if len(ordered) < 2 or not all(ordered):
            raise UdictError("--columns needs a column for each language, as in 1,3 or English,Wolof,part=POS.")
        return cls(ordered, details)

    @property
    def headings(self) -> set[str]:
        return {name for name in (*self.ordered, *self.details.values()) if not _is_number(name)}


def choose_columns(table: Table, languages: Sequence[str], picks: Picks | None = None) -> Columns:
    if picks:
        return _picked(table, languages, picks)
    return _headed(table, languages) if table.headings else _bare(table, languages)


def headed_languages(table: Table, asked: Sequence[str] = ()) -> dict[str, list[int]]:
    """The columns that their headings give to a language, where their cells bear that out."""
    plain = defaultdict(list)
    qualified = defaultdict(list)  # such as "English (US)"
    for position, heading in enumerate(table.headings):
        holds = table.contents[position].holds
        if not heading.language or (heading.is_code and holds in (Holds.NUMBERS, Holds.IDENTIFIERS)):
            continue
        if heading.is_plain and (not heading.role or _is_language_code(table, position, asked)):
            plain[heading.language].append(position)
        elif not heading.role and holds is Holds.WORDS and (not heading.is_code or heading.language in asked):
            qualified[heading.language].append(position)
    found = {lang: own for lang, own in qualified.items() if len(own) == 1} | plain
    return dict(sorted(found.items(), key=lambda entry: entry[1]))


def in_doubt(table: Table, cause: str) -> UdictError:
    """An error that shows the columns, and how to pick them."""
    shown = [
        " ".join(filter(None, (str(position + 1), table.heading(position).text[:40], f"({excerpt(content.example)})")))
        for position, content in enumerate(table.contents)
        if content.holds is not Holds.NOTHING
    ]
    listing = ", ".join(shown[:_SHOWN_COLUMNS]) + (" and more" if len(shown) > _SHOWN_COLUMNS else "")
    remedy = f"Its columns are {listing}; pick them by number or heading, as in --columns 1,2"
    return bad_input(table.body.name, table.header_line, f"{cause}. {remedy}" if len(shown) > 1 else cause)


def _is_language_code(table: Table, position: int, asked: Sequence[str]) -> bool:
    """Whether a heading such as `id` or `no` means Indonesian or Norwegian."""
    lang = table.headings[position].language
    others = [heading for place, heading in enumerate(table.headings) if place != position and heading.is_plain]
    if any(heading.language == lang for heading in others):
        return False
    return lang in asked or any(len(heading.text) == 2 for heading in others)


def _picked(table: Table, languages: Sequence[str], picks: Picks) -> Columns:
    positions = [picked_position(table, name) for name in picks.ordered]
    details = {role: picked_position(table, name) for role, name in picks.details.items()}
    if len(positions) == len(languages) + 1:
        details["score"] = positions.pop()
    if len(positions) != len(languages) or len(set(positions)) < len(positions):
        raise in_doubt(table, f"--columns needs a column of its own for each of {', '.join(languages)}")
    by_heading = {table.heading(position).language: [position] for position in positions}
    if by_heading.keys() == set(languages):  # in whichever order they were picked
        return Columns({lang: by_heading[lang] for lang in languages}, details)
    return Columns({lang: [position] for lang, position in zip(languages, positions, strict=True)}, details)


def picked_position(table: Table, name: str) -> int:
    headings = [heading.text.lower() for heading in table.headings]
    if _is_number(name) and 0 < int(name) <= len(table.contents):
        return int(name) - 1
    if name not in headings:
        raise in_doubt(table, f"it has no column {excerpt(name)}")
    return headings.index(name)


def _headed(table: Table, languages: Sequence[str]) -> Columns:
    named = headed_languages(table, languages)
    words = {lang: named[lang] for lang in languages if lang in named}
    if missing := [lang for lang in languages if lang not in words]:
        taken = {position for positions in named.values() for position in positions}
        words |= _by_role(table, missing, taken, is_other_language=bool(named.keys() - set(languages)))
    taken = {position for positions in words.values() for position in positions}
    details: dict[str, int] = {}
    for position, heading in enumerate(table.headings):
        is_free = position not in taken and table.contents[position].holds is not Holds.NOTHING
        if heading.role in DETAILS and is_free and heading.language in (None, *languages):
            is_prose = heading.role == "part" and table.contents[position].length > _LONGEST_PART
            details.setdefault("gloss" if is_prose else str(heading.role), position)
    width = len(table.headings)
    if "score" not in details and _is_score(table, width):  # it only lacks its heading
        details["score"] = width
        width += 1
    return Columns({lang: words[lang] for lang in languages}, details, width)


def _by_role(table: Table, missing: list[str], taken: set[int], *, is_other_language: bool) -> dict[str, list[int]]:
    """Columns for the languages that no heading names."""
    free = [
        position
        for position, heading in enumerate(table.headings)
        if position not in taken
        and heading.role in (None, "first", "second", "gloss", "unnamed")
        and table.contents[position].holds in (Holds.WORDS, Holds.NOTHING if heading.role else Holds.WORDS)
    ]
    by_role = {role: [place for place in free if table.headings[place].role == role] for role in ("first", "second")}
    groups = [positions for positions in by_role.values() if positions]
    if len(free) == len(missing):
        free.sort(key=lambda place: (place not in by_role["first"], place in by_role["second"]))
        groups = [[position] for position in free]
    if is_other_language or len(groups) != len(missing) or len(groups[0]) > 1:
        raise in_doubt(table, f"no heading tells which column holds {' and '.join(missing)}")
    mentioned = {table.headings[group[0]].language: group for group in groups}
    others = iter(group for group in groups if table.headings[group[0]].language not in missing)
    return {lang: mentioned.get(lang) or next(others, groups[-1]) for lang in missing}


def _bare(table: Table, languages: Sequence[str]) -> Columns:
    contents = table.contents
    usable = [place for place, found in enumerate(contents) if found.holds is not Holds.NOTHING]
    usable = [place for place in usable if place not in table.body.ignored]
    # Between spaces, a further cell in some rows is a phrase; between others, a separator that lacks its quotes.
    usual = [place for number, place in enumerate(usable) if contents[place].share > 0.5 or number < len(languages)]
    texts = [place for place in usual if contents[place].numbers < 0.9]
    words = [place for place in texts if contents[place].holds is Holds.WORDS or len(texts) == len(languages)]
    if len(words) < len(languages):
        raise in_doubt(table, f"it needs a column of words for each of {' and '.join(languages)}")
    last = words[len(languages) - 1]
    columns = Columns({lang: [place] for lang, place in zip(languages, words, strict=False)})
    details = _bare_details(table, words[0], last, [place for place in usable if place > words[0]])
    rivals = [place for place in words[len(languages) :] if place not in details.values()]
    if any(table.body.separator == " " or not contents[place].repeats for place in rivals):
        raise in_doubt(table, f"it has no header, and more columns of words than the {len(languages)} languages")
    harmless = [place for place in usable if contents[place].holds in (Holds.PARTS, Holds.REMARKS)]
    known = [*usual, *details.values(), *table.body.ignored, *(harmless if table.body.separator != " " else ())]
    return replace(columns, details=details, width=max(known) + 1)


def _bare_details(table: Table, first_words: int, last_words: int, further: list[int]) -> dict[str, int]:
    details: dict[str, int] = {}
    for position in further:
        content = table.contents[position]
        if table.body.separator == " " and content.share <= 0.5:
            continue
        if content.holds is Holds.PARTS and position != last_words:
            details.setdefault("part", position)
        elif position > last_words + 1 and _numbers_senses(table, first_words, position):
            details.setdefault("sense", position)
        elif position > last_words and _is_score(table, position):
            details.setdefault("score", position)
        elif position > last_words and position - 1 == details.get("sense"):
            details["gloss"] = position
    before_sense = details.get("sense", 0) - 1
    if before_sense == last_words + 1 and table.contents[before_sense].holds is Holds.WORDS:
        details.setdefault("part", before_sense)  # in terms that udict does not know
    return details


def _is_score(table: Table, position: int) -> bool:
    return position < len(table.contents) and table.contents[position].holds is Holds.NUMBERS


def _numbers_senses(table: Table, words: int, position: int) -> bool:
    """Whether a column counts from 1 for each headword."""
    numbers, headwords = (table.body.column(place)[:_ROWS_TRIED].to_pylist() for place in (position, words))
    senses = defaultdict(set)
    for word, number in zip(headwords, (number.removesuffix(".0") for number in numbers), strict=True):
        if _is_number(number):
            senses[word].add(int(number))
    counted = [max(own) == len(own) for own in senses.values()]
    return table.contents[position].holds is Holds.NUMBERS and sum(counted) > 0.6 * len(set(headwords))


def _names(table: Table, positions: Sequence[int]) -> str:
    names = (excerpt(text) if (text := table.heading(place).text) else f"column {place + 1}" for place in positions)
    return " and ".join(names)


def _is_number(name: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,9}", name))
