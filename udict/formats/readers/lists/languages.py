"""Telling a table's languages where the user has not, and which rows are in them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udict.base.languages import named_language, two_letter_code
from udict.formats.readers.lists.columns import Picks, headed_languages, in_doubt, picked_position
from udict.formats.readers.lists.contents import Holds
from udict.formats.readers.lists.header import Table

_TAG_ROLES = ("first_tag", "second_tag", "tag")
_MOST_TAGS = 10_000


def languages_of(table: Table, picks: Picks | None, in_name: Sequence[str]) -> list[str]:
    """Those that its headings or its columns of language codes name, if they are at least two."""
    if picks:
        picked = (table.heading(picked_position(table, name)).language for name in picks.ordered)
        headed = list(dict.fromkeys(filter(None, picked)))
    else:
        columns = headed_languages(table).items()
        headed = [lang for lang, own in columns if table.contents[own[0]].holds is not Holds.NOTHING]
    if len(headed) > 1 and (picks or _are_credible(table, headed, in_name)):
        return headed
    tagged = [set(tags.values()) for tags in _tags(table).values()]
    if any(len(languages) > 1 for languages in tagged):
        raise in_doubt(table, "its rows are in several language pairs, so choose one with --langs")
    return [str(languages.pop()) for languages in tagged] if len(tagged) == 2 else []


def tagged_links(table: Table) -> list[tuple[str, str]]:
    """The language pairs that its two columns of language codes name."""
    tags = _tags(table)
    roles = _TAG_ROLES[:2]
    if not tags.keys() >= set(roles):
        return []
    columns = (map(tags[role].get, table.body.column(_position(table, role)).to_pylist()) for role in roles)
    return list(dict.fromkeys((first, second) for first, second in zip(*columns, strict=True) if first and second))


def in_row_order(table: Table, languages: Sequence[str]) -> Sequence[str]:
    """Turned round where the table's own codes say that the second language stands first."""
    firsts = _tags(table).get("first_tag", {}).values()
    return languages[::-1] if languages[0] not in firsts and languages[-1] in firsts else languages


def rows_in(table: Table, languages: Sequence[str]) -> np.ndarray:
    """Which rows are not marked as being in other languages."""
    wanted = np.ones(len(table.body), bool)
    allowed = {"first_tag": languages[:1], "second_tag": languages[1:], "tag": languages}
    for role, tags in _tags(table).items():
        others = pa.array([tag for tag, lang in tags.items() if lang not in allowed[role]], pa.string())
        wanted &= ~pc.is_in(table.body.column(_position(table, role)), others).to_numpy(zero_copy_only=False)
    return wanted


def _are_credible(table: Table, headed: list[str], in_name: Sequence[str]) -> bool:
    """Nearly any three letters are some language's code, so a first entry such as "ADN DNR" must not pass for two."""
    if table.body.has_keys or any(heading.language and not heading.is_code for heading in table.headings):
        return True
    return bool(set(headed) & set(in_name)) if in_name else any(map(two_letter_code, headed))


def _tags(table: Table) -> dict[str, dict[str, str | None]]:
    """For each column that names its rows' language: its distinct cells, with the language that each means."""
    found = {}
    for role in filter({heading.role for heading in table.headings}.__contains__, _TAG_ROLES):
        cells = table.body.column(_position(table, role)).unique()[:_MOST_TAGS].to_pylist()
        tags = {cell: named_language(cell.lower()) for cell in cells if cell}
        if 2 * sum(map(bool, tags.values())) > len(tags):
            found[role] = tags
    return found


def _position(table: Table, role: str) -> int:
    return [heading.role for heading in table.headings].index(role)
