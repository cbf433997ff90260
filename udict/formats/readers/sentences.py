"""A text with a sentence a line, each after an id or none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from udict.base.errors import bad_input, excerpt

_LONGEST_ID = 100
_MOST_ID_WORDS = 5
_TAB = re.compile(r"([^\t]*)\t(.*)", re.DOTALL)
# Without tabs, an id is a number or a reference such as MAT.1.1 or `1 Cor 2:3`, before a space or a separator.
_REFERENCE = re.compile(r'\s*("?(?:(?:\d ?)?[^\W\d]+\.? \d+:\d+|[\w.:-]*\d)"?)(?:\s*[,;|]|\s|$)(.*)', re.DOTALL)
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"', re.DOTALL)


@dataclass(frozen=True)
class Sentences:
    texts: list[str]
    ids: list[str]  # the line numbers, unless it `has_ids`
    lines: Sequence[int]  # of each
    has_ids: bool


def read_sentences(lines: Sequence[str], name: str) -> Sentences:
    """The file has ids if most of its lines do. Without them, an empty line keeps the place of a missing sentence."""
    filled = [line for line in lines if line.strip()]
    if not filled:
        raise bad_input(name, None, "it has no text")
    tabbed = sum("\t" in line.strip() for line in filled)
    if 2 * tabbed > len(filled):
        return _with_ids(lines, name, _TAB)
    if 10 * sum(1 for line in filled if _REFERENCE.match(line)) >= 9 * len(filled):
        return _with_ids(lines, name, _REFERENCE)
    numbers = range(1, len(lines) + 1)
    return Sentences([line.strip() for line in lines], list(map(str, numbers)), numbers, has_ids=False)


def _with_ids(lines: Sequence[str], name: str, pattern: re.Pattern[str]) -> Sentences:
    texts = []
    line_of: dict[str, int] = {}
    for number, line in enumerate(lines, 1):
        found = pattern.match(line)
        if found is None and line_of and len(line.split()) > 1:  # before the first id, it is a title
            raise bad_input(name, number, f"{excerpt(line)} has no id, as other lines do; join it to its sentence")
        label, sentence = map(_unquoted, found.groups()) if found else ("", "")
        if not sentence.strip(",; \t"):
            continue
        _check(label, sentence, name, number)
        if label in line_of:
            raise bad_input(name, number, f"the id {excerpt(label)} is that of line {line_of[label]} too; join the two")
        line_of[label] = number
        texts.append(sentence)
    return Sentences(texts, list(line_of), list(line_of.values()), has_ids=True)


def _check(label: str, sentence: str, name: str, number: int) -> None:
    if not label:
        raise bad_input(name, number, f"{excerpt(sentence)} has no id, as other lines do; give it one")
    if len(label) > _LONGEST_ID or len(label.split()) > _MOST_ID_WORDS:
        raise bad_input(
            name, number, f"{excerpt(label)}, before the tab, is no id; put ids first, and one language in a file"
        )
    if "\t" in sentence:
        raise bad_input(name, number, "it has more than two columns; keep the id and the sentence of one language")


def _unquoted(cell: str) -> str:
    """A spreadsheet puts quotes around a cell that has any, and doubles those."""
    cell = cell.strip()
    found = _QUOTED.fullmatch(cell)
    return found[1].replace('""', '"').strip() if found else cell
