"""Lists of word pairs: MUSE's, XLING's, and two columns as people type them or save them from a spreadsheet."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from zlib import crc32

from udict.base import limits
from udict.base.errors import bad_input, excerpt
from udict.base.files import checksum
from udict.base.languages import LanguagePair, labels, major_names
from udict.data.lexicon import Lexicon, Meaning, Source
from udict.formats.readers.exports import ExportColumns, export_columns
from udict.formats.readers.streams import Member
from udict.formats.readers.tables import HEADER_ROWS, Row, Table, read_table
from udict.formats.writers.tables import FORMULA_STARTS

_FIRST_HEADINGS = frozenset({"source", "src", "word", "term", "headword", "source word", "word1", "word 1", "l1"})
_SECOND_HEADINGS = frozenset({"target", "tgt", "trg", "translation", "target word", "word2", "word 2", "l2"})
_SCORE_HEADINGS = frozenset({"score", "weight", "quality", "confidence", "probability", "count", "frequency"})
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]{1,2})?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")


@dataclass(frozen=True)
class PairFile:
    name: str
    languages: LanguagePair
    pairs: list[tuple[str, str]]
    scores: list[float | None]
    notes: list[str] = field(default_factory=list)  # what was passed over

    def lexicon(self, split: str) -> Lexicon:
        first, second = self.languages
        rows = sorted(f"{a}\t{b}\t{score}\n" for (a, b), score in zip(self.pairs, self.scores, strict=True))
        fingerprint = checksum([f"{first} {second} {split}\n{''.join(rows)}".encode()])
        label = self.name.replace("\\", "/").rpartition("/")[2]
        group = crc32(" ".join(sorted(self.languages)).encode()) >> 1  # one language pair's files are one witness
        return Lexicon.of(
            [Source(label, group=group, split=split, languages=self.languages, checksum=fingerprint)],
            (
                Meaning([(first, a), (second, b)], weight=score)
                for (a, b), score in dict.fromkeys(zip(self.pairs, self.scores, strict=True))
            ),
        )


@dataclass(frozen=True)
class _Columns:
    first: int = 0
    second: int = 1
    score: int | None = None
    count: int = 2
    header_line: int = 0
    export: ExportColumns | None = None


def read_pairs(
    file: Path | Member, languages: LanguagePair, *, encoding: str | None = None, skip_bad: bool = False
) -> PairFile:
    """Read a list of pairs. With `skip_bad`, lines that cannot be read are counted instead of refused."""
    table = read_table(file, encoding)
    columns = _header(table, languages) or _bare_columns(table)
    pairs: list[tuple[str, str]] = []
    scores, skipped, titles = [], [], []
    unattested: Counter[str] = Counter()
    for line, cells in table.rows:
        is_title = not pairs and not columns.header_line and len(cells) == 1 and table.separator != " "
        if line <= columns.header_line or (is_title and line <= HEADER_ROWS):
            titles.append(line)
        elif columns.export and (kind := columns.export.unattested_kind(cells)):
            unattested[kind] += 1
        elif cause := _fault(cells, columns, table.separator):
            if not skip_bad:
                raise bad_input(table.name, line, cause)
            skipped.append(line)
        else:
            pairs.append((_word(cells[columns.first]), _word(cells[columns.second])))
            has_score = columns.score is not None and columns.score < len(cells) and cells[columns.score]
            scores.append(float(cells[columns.score or 0].replace(",", ".")) if has_score else None)
    passed_over = " and ".join(f"{count:,} {kind}" for kind, count in sorted(unattested.items()))
    remedy = "to accept a row that you have checked, change its kind to attested"
    if unattested and not pairs:
        raise bad_input(table.name, None, f"it holds only {passed_over} rows, which nothing attests; {remedy}")
    if not pairs:
        raise bad_input(table.name, None, "it holds no pairs; each line needs a word and its translation")
    notes = [f"line {line} was taken for a title" for line in titles if line != columns.header_line]
    notes += [f"{table.empty_rows:,} empty lines were skipped"] if table.empty_rows else []
    notes += [f"{len(skipped):,} bad lines were skipped, first line {skipped[0]}"] if skipped else []
    if unattested:
        notes.append(f"{passed_over} rows were passed over; {remedy}")
    if denied := sum(score is not None and score <= 0 for score in scores):
        notes.append(f"{denied:,} pairs score 0 or less, so they are neither trained on nor shown as attested")
    return PairFile(table.name, languages, pairs, scores, notes)


def _word(cell: str) -> str:
    guarded = cell[:1] == "'" and cell.lstrip("' ").startswith(FORMULA_STARTS)  # as udict's own tables write "-kubwa"
    return unicodedata.normalize("NFC", cell[guarded:])


def _fault(cells: Sequence[str], columns: _Columns, separator: str) -> str | None:
    if len(cells) <= max(columns.first, columns.second) or not (cells[columns.first] and cells[columns.second]):
        return f"expected a word and its translation, found only {excerpt(separator.join(cells))}"
    if len(cells) > columns.count:
        remedy = {
            " ": "put a tab between the two sides where they hold spaces",
            "\t": "give each translation a line of its own, or name the columns in a header",
        }.get(separator, f'put "quotes" around a side that holds a {separator}')
        return f"{excerpt(separator.join(cells))} has {len(cells)} fields, not {columns.count}; {remedy}"
    for word in (cells[columns.first], cells[columns.second]):
        if len(word) > limits.WORD_BYTES // 4 and len(word.encode()) > limits.WORD_BYTES:
            return f"{excerpt(word)} is over {limits.WORD_BYTES:,} bytes, the limit for a word"
        if "\t" in word or "\n" in word:
            return f"{excerpt(word)} holds a tab or a line break"
    score = cells[columns.score] if columns.score is not None and columns.score < len(cells) else ""
    if score and (not _NUMBER.fullmatch(score) or len(score) > 30):
        return f"the score {excerpt(score)} is not a number"
    if _GROUPED.fullmatch(score):
        return f"the score {score} may be a decimal or thousands; write it with a point or without the comma"
    return None


def _header(table: Table, languages: LanguagePair) -> _Columns | None:
    """The columns that a header names. Whatever stands above a header is a title."""
    first_names, second_names = (labels(code, languages) for code in languages)
    first_names, second_names = first_names - second_names, second_names - first_names
    pairs_above = 0
    for line, cells in table.rows[:HEADER_ROWS]:
        headings = [re.sub(r"^#\s*|\s*\(.*\)$|[ _](word|term)s?$|:$", "", _word(cell).lower()) for cell in cells]
        for firsts, seconds in ((first_names, second_names), (_FIRST_HEADINGS, _SECOND_HEADINGS)):
            first, second = _position(headings, firsts), _position(headings, seconds)
            # "english inglese" or "it es" further down is a pair like any other.
            if first is not None and second is not None and pairs_above <= (2 if table.separator == " " else 0):
                if export := export_columns(headings, table.rows):
                    return _Columns(first, second, export.score, len(cells), line, export)
                score = _position(headings, _SCORE_HEADINGS)
                if score is None and len(cells) == 2 and _bare_columns(table).score:
                    return _Columns(first, second, 2, 3, line)
                return _Columns(first, second, score, len(cells), line)
        named = {major_names().get(heading) for heading in headings[:2]}
        if not pairs_above and None not in named and len(named) == 2:
            cause = f"the header names {' and '.join(cells[:2])}, but the languages given are {','.join(languages)}"
            raise bad_input(table.name, line, cause)
        pairs_above += _is_pair(table, (line, cells))
    return None


def _is_pair(table: Table, row: Row) -> bool:
    # A title may hold the separator, but then rarely as often as the rows below it.
    return (
        len(row[1]) == len(table.rows[-1][1]) > 1
        and all(row[1])
        and not row[1][0].startswith("#")
        and ":" not in row[1][0]
    )


def _position(headings: list[str], names: set[str] | frozenset[str]) -> int | None:
    return next((position for position, heading in enumerate(headings) if heading in names), None)


def _bare_columns(table: Table) -> _Columns:
    """Two words, and a score where rows hold a number after them.

    Between spaces, "route 66" could be a phrase, so there most rows must have the number.
    """
    sample = [cells for _, cells in table.rows[:10_000]]
    scored = sum(len(cells) == 3 and bool(_NUMBER.fullmatch(cells[2])) for cells in sample)
    return _Columns(score=2, count=3) if scored > (len(sample) / 2 if table.separator == " " else 0) else _Columns()
