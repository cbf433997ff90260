"""A sheet from lines of text, with whichever separator they use."""

import csv
import re
from collections import Counter
from dataclasses import replace

import numpy as np

from udict.formats.readers.lists.sheet import DIVIDER, HEADER_ROWS, Row, Sheet, matches
from udict.formats.readers.word_lists import PADDING

_PUNCTUATION = (";", "|", ",")
_TYPED = ("|||", " :: ", " => ", " -> ", "→", "=", " - ", " – ", " — ", ":")
_SAMPLE_LINES = 500
# A lone # heads row numbers, #N/A is a spreadsheet's gap, and "#tag #tag" is a pair.
_COMMENT = re.compile(r"(?!#N/A|#[A-Z/0]+[?!]|#[\t,;|]|#\S*[\s,;|]+#)#|// ")
_ANKI_COLUMN = re.compile(r"#(?:tags|deck|notetype|guid) column:([0-9]{1,4})")
_RULER = r"^:?-+:?$"
# Between spaces, "faccia, viso" and "strada / via" are one cell.
_WITHIN_CELL = re.compile(r"(?<=\w[,;]) (?=\w)|(?<=\w) (?=[/|] \w)|(?<=\w [/|]) (?=\w)")


def delimited_sheet(name: str, lines: list[str]) -> Sheet:
    sample = [line for line in lines[:_SAMPLE_LINES] if line.strip(PADDING + ";|,") and not _COMMENT.match(line)]
    separator = _separator(sample)
    is_markdown = separator == "|" and 2 * sum(line.lstrip().startswith("|") for line in sample) > len(sample)
    if is_markdown:
        lines = [line.strip().removeprefix("|").removesuffix("|") for line in lines]
    if separator == " ":
        lines = [line if line.count(" ") == 1 else _single_spaces(line) for line in lines]
    records = [line.replace(separator, DIVIDER) for line in lines]
    is_row = np.ones(len(lines), bool)
    comments = []
    for number in [number for number, line in enumerate(lines) if '"' in line or line.startswith(("#", "//"))]:
        if not is_row[number]:  # a quoted cell has taken it
            continue
        if _COMMENT.match(lines[number]):
            is_row[number] = False
            comments.append(_comment(number + 1, lines[number], separator))
        elif quoted := _quoted_record(lines, number, separator):
            records[number], length = quoted
            is_row[number + 1 : number + length] = False
    kept = np.flatnonzero(is_row)
    sheet = Sheet.of(name, records if is_row.all() else [records[number] for number in kept], kept + 1)
    if is_markdown:
        sheet = sheet.only(~matches(sheet.column(0), _RULER) | ~matches(sheet.column(1), _RULER))
    ignored = frozenset(int(found[1]) - 1 for found in map(_ANKI_COLUMN.match, lines[:HEADER_ROWS]) if found)
    return replace(sheet, separator=separator, comments=comments, ignored=ignored)


def _separator(lines: list[str]) -> str:
    """A tab, or else the sign that most lines have, or else a space."""
    text = re.sub(r'"[^"\t]*"', "x", "\n".join(lines))
    lines = re.sub(r"(;-?[0-9]+),(?=[0-9])", r"\1.", text).split("\n")  # a decimal comma separates nothing

    def share(separator: str) -> float:
        return sum(separator in line.strip(" ") for line in lines) / len(lines)

    def merit(separator: str) -> tuple[float, int, int]:
        # Within a cell, people put a space after their punctuation. Between cells, programs do not.
        is_tight = 2 * text.count(f"{separator} ") < text.count(separator)
        tightness = 2 * is_tight if separator in _PUNCTUATION else 1 + (separator == "|||")
        usual_count = Counter(line.count(separator) for line in lines).most_common(1)[0][1]
        return share(separator), tightness, usual_count

    sign = max((_TYPED[0], *_PUNCTUATION, *_TYPED[1:]), key=merit)
    likeliest = ("\t", sign, " ")
    return next((separator for separator in likeliest if share(separator) >= 0.5), max(likeliest, key=share))


def _single_spaces(line: str) -> str:
    return _WITHIN_CELL.sub("\u00a0", re.sub(" +", " ", line.strip(PADDING)))


def _comment(number: int, line: str, separator: str) -> Row:
    text = re.sub(r"^(#columns:|#+|//) *", "", line)
    return Row(number, [cell.strip(PADDING) for cell in text.rstrip(separator).split(separator)])


def _quoted_record(lines: list[str], start: int, separator: str) -> tuple[str, int] | None:
    """The record that begins at a line, and how many lines it has. None where the quote is part of a word."""
    if len(separator) > 1:
        return None
    following = (lines[number].rstrip(" ") + "\n" for number in range(start, len(lines)))
    reader = csv.reader(following, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        return None
    # Nobody types a tab in a cell, so there two stray quotes have met. Nor does a spreadsheet divide by spaces.
    has_swallowed_rows = reader.line_num > 1 and (separator == " " or any("\t" in cell for cell in cells))
    if has_swallowed_rows or (separator == "\t" and len(cells) == 1 and "\t" in cells[0]):
        return None
    return DIVIDER.join(cells), reader.line_num
