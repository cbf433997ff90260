"""Finding a sheet's header, if it has one, and the rows below it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from udict.formats.readers.lists.contents import NUMBER, Content
from udict.formats.readers.lists.headings import NO_HEADING, Heading, HeadingReader
from udict.formats.readers.lists.sheet import HEADER_ROWS, Row, Sheet, matches

_WORD_ROLES = ("first", "second", "unnamed")
_MOST_ROWS_ABOVE = 2  # that look like entries, above a header that cannot be one
_ROWS_BELOW = 100  # that a row is compared with


@dataclass(frozen=True)
class Table:
    """A sheet's entries, under its headings."""

    body: Sheet
    headings: Sequence[Heading]  # empty without a header
    header_line: int | None
    titles: Sequence[int]  # the lines above the entries

    def heading(self, position: int) -> Heading:
        return self.headings[position] if position < len(self.headings) else NO_HEADING

    @cached_property
    def positions(self) -> dict[str, int]:
        """Of the columns, by their headings in lower case."""
        return {heading.text.lower(): position for position, heading in enumerate(self.headings)}

    @cached_property
    def contents(self) -> list[Content]:
        """Of each column."""
        width = max(len(self.headings), int(self.body.filled_widths.max(initial=0)))
        return [Content.of(self.body.column(position)) for position in range(width)]


def find_table(sheet: Sheet, languages: Sequence[str], named: Collection[str] = ()) -> Table:
    """`named` are headings, in lower case, that the user knows it to have."""
    read = HeadingReader(languages)
    top = list(map(sheet.row, range(min(len(sheet), HEADER_ROWS))))
    remarks = [row for row in sheet.comments[:HEADER_ROWS] if top and row.line < top[0].line]
    entries_above = 0
    for row in (*remarks, *top):
        headings = list(map(read, row.cells))
        if named:
            is_header = {cell.lower() for cell in row.cells}.issuperset(named)
        else:
            is_header = sheet.has_keys or _is_header(sheet, row, headings, entries_above, is_remark=row in remarks)
        if is_header:
            titles = [above.line for above in top if above.line < row.line]
            return Table(sheet.only(sheet.lines > row.line), headings, row.line, titles)
        entries_above += row not in remarks and _may_be_entry(sheet, row)
    titles = _titles(sheet, top)
    return Table(sheet.only(~np.isin(sheet.lines, titles)), (), None, titles)


def _is_header(sheet: Sheet, row: Row, headings: list[Heading], entries_above: int, *, is_remark: bool) -> bool:
    plain = [heading for heading in headings if heading.is_plain]
    if len({heading.language for heading in plain if not heading.is_code}) > 1:
        return entries_above <= _MOST_ROWS_ABOVE
    # Further down, "it es" or "word back" is an entry like any other. Between spaces, a title looks like one too.
    if entries_above > (_MOST_ROWS_ABOVE if sheet.separator == " " else 0) or sum(map(bool, row.cells)) < 2:
        return False
    if sheet.separator == " " and len(row.cells) > sheet.filled_widths[-1]:
        return False
    # "english inglese" and "term term" are entries, since they say one thing twice.
    told = {_gist(heading) for heading in headings} - {None}
    names_words = any(heading.language or heading.role in _WORD_ROLES for heading in headings)
    if len(told) > 1 and (names_words or len(told) > 2):
        return True
    if is_remark:
        return False
    # "English, Wolofal" is a header, and "English, angale" an entry.
    is_capitalised = not any(cell[:1].islower() for cell in row.cells)
    names_one_language = len(plain) == 1 and not plain[0].is_code and is_capitalised
    return names_one_language or _stands_over_numbers(sheet, row)


def _gist(heading: Heading) -> object:
    if heading.role == "unnamed":
        return heading.text
    if heading.language and (heading.is_plain or not heading.is_code):
        return heading.language, heading.role
    return heading.role


def _stands_over_numbers(sheet: Sheet, row: Row) -> bool:
    """Whether it has text in a column where every row below has a number."""
    below = sheet.only((sheet.lines > row.line) & (sheet.lines < row.line + _ROWS_BELOW))
    if len(below) < 3 or not 2 < len(row.cells) <= below.filled_widths.max():
        return False
    texts = (position for position, cell in enumerate(row.cells[:HEADER_ROWS]) if cell[:1].isalpha())
    return any(matches(below.column(position), NUMBER).all() for position in texts)


def _may_be_entry(sheet: Sheet, row: Row) -> bool:
    # A title may hold the separator, but then rarely as often as the rows below it.
    filled = sum(map(bool, row.cells))
    return filled > 1 and len(row.cells) == sheet.filled_widths[-1] and ":" not in row.cells[0]


def _titles(sheet: Sheet, top: list[Row]) -> list[int]:
    """Without a header, the first rows that have only one cell."""
    titles: list[int] = []
    for row in top if sheet.separator != " " else ():
        if sum(map(bool, row.cells)) > 1:
            return titles
        titles.append(row.line)
    return []
