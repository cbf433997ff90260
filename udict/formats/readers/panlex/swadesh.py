"""The Swadesh corpus: a file per variety and list, whose line N holds the synonyms for concept N."""

import re
from collections.abc import Container, Iterator, Sequence

import pyarrow as pa

from udict.base.errors import bad_input
from udict.data.lexicon import Source
from udict.formats.readers.archives import Member
from udict.formats.readers.csv_scan import ID, TEXT
from udict.formats.readers.panlex.copy import Copy, RawTables
from udict.formats.readers.word_lists import read_lines


def _is_list(file: Member) -> bool:
    return bool(re.fullmatch(r"swadesh[0-9]+/[a-z]{3}-[0-9]{3}\.txt", f"{file.parent}/{file.name}"))


class Swadesh(Copy):
    form = "Swadesh corpus"
    has_qualities = False
    file_per_language = True

    @staticmethod
    def recognises(files: Sequence[Member]) -> bool:
        return any(map(_is_list, files))

    def content(self) -> Sequence[Member]:
        return [file for file in self.files if _is_list(file)]

    def varieties(self, codes: Container[str] | None = None) -> set[str]:
        return {file.name[:7] for file in self.content()}

    def tables(self, uids: Sequence[str], *, whole: bool) -> RawTables:
        positions = {uid: position for position, uid in enumerate(uids)}
        files = [file for file in self.content() if file.name[:7] in positions]
        lists = sorted({file.parent for file in files})
        words: dict[tuple[int, str], int] = {}  # ids, by language and text
        concepts: dict[tuple[int, int], int] = {}  # ids, by list and line
        meaning_column = []
        expression_column = []
        for file in files:
            source = lists.index(file.parent)
            language = positions[file.name[:7]]
            for line, text in _entries(file):
                meaning_column.append(concepts.setdefault((source, line), len(concepts)))
                expression_column.append(words.setdefault((language, text), len(words)))
        expressions = {
            "id": pa.array(words.values(), ID),
            "language": pa.array([language for language, _ in words], pa.int32()),
            "text": pa.array([text for _, text in words], TEXT),
        }
        denotations = {"meaning": pa.array(meaning_column, ID), "expression": pa.array(expression_column, ID)}
        meanings = {"id": pa.array(concepts.values(), ID), "source": pa.array([source for source, _ in concepts], ID)}
        return RawTables(
            pa.table(expressions),
            [pa.table(denotations)],
            [pa.table(meanings)],
            dict(enumerate(map(Source, lists))),
            names=self._names() if whole else {},
        )

    def _names(self) -> dict[str, str]:
        """From the tables of languages, whose fields are uid, code, type, script, name and the name's variety."""
        tables = [file for file in self.files if re.fullmatch(r"langs[0-9]+\.txt", file.name)]
        rows = [line.split("\t") for file in tables for line in read_lines(file)]
        return {row[0]: row[4] for row in rows if len(row) > 4}


def _entries(file: Member) -> Iterator[tuple[int, str]]:
    """(line, word) for each word of a list."""
    lines = read_lines(file)
    size = int(file.parent.removeprefix("swadesh"))
    if any(line.strip() for line in lines[size:]):  # then a line was added, and every later concept is shifted
        raise bad_input(file, size + 1, f"the list has more than its {size} concepts, one a line")
    for number, line in enumerate(lines):
        for cell in line.split("\t"):
            if text := cell.strip(" "):
                yield number, text
