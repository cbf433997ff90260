"""Lists of word pairs: MUSE's, XLING's, and two columns as people type them or save them from a spreadsheet."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from zlib import crc32

from udict.base import limits
from udict.base.errors import bad_input, excerpt
from udict.base.files import checksum
from udict.base.languages import LanguagePair, labels, major_names
from udict.data.lexicon import Lexicon, Meaning, Source
from udict.formats.readers.cells import HEADER_ROWS, Table, cell_at, position_of, read_table
from udict.formats.readers.own_exports import ExportColumns, export_columns
from udict.formats.readers.streams import Member
from udict.formats.writers.tables import FORMULA_STARTS

_FIRST_HEADINGS = frozenset({"source", "src", "word", "term", "headword", "source word", "word1", "word 1", "l1"})
_SECOND_HEADINGS = frozenset({"target", "tgt", "trg", "translation", "target word", "word2", "word 2", "l2"})
_SCORE_HEADINGS = frozenset({"score", "weight", "quality", "confidence", "probability", "count", "frequency"})
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]{1,2})?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_HOW_TO_ATTEST = "to accept a row that you have checked, change its kind to attested"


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


@dataclass
class _PassedOver:
    """The rows that gave no pair."""

    titles: list[int] = field(default_factory=list)  # their lines
    bad: list[int] = field(default_factory=list)
    unattested: Counter[str] = field(default_factory=Counter)  # by kind

    def unattested_counts(self) -> str:
        return " and ".join(f"{count:,} {kind}" for kind, count in sorted(self.unattested.items()))

    def notes(self, empty_rows: int) -> list[str]:
        notes = [f"line {line} was taken for a title" for line in self.titles]
        if empty_rows:
            notes.append(f"{empty_rows:,} empty lines were skipped")
        if self.bad:
            notes.append(f"{len(self.bad):,} bad lines were skipped, first line {self.bad[0]}")
        if self.unattested:
            notes.append(f"{self.unattested_counts()} rows were passed over; {_HOW_TO_ATTEST}")
        return notes

    def why_no_pairs(self) -> str:
        if self.unattested:
            return f"it holds only {self.unattested_counts()} rows, which nothing attests; {_HOW_TO_ATTEST}"
        return "it holds no pairs; each line needs a word and its translation"


def read_pairs(
    file: Path | Member, languages: LanguagePair, *, encoding: str | None = None, skip_bad: bool = False
) -> PairFile:
    """Read a list of pairs. With `skip_bad`, lines that cannot be read are counted instead of refused."""
    table = read_table(file, encoding)
    columns = _header(table, languages) or _bare_columns(table)
    may_have_titles = not columns.header_line and table.separator != " "
    pairs: list[tuple[str, str]] = []
    scores = []
    passed_over = _PassedOver()
    for line, cells in table.rows:
        if line == columns.header_line:
            continue
        is_title = not pairs and may_have_titles and len(cells) == 1 and line <= HEADER_ROWS
        unattested_kind = columns.export.unattested_kind(cells) if columns.export else None
        if line < columns.header_line or is_title:
            passed_over.titles.append(line)
        elif unattested_kind:
            passed_over.unattested[unattested_kind] += 1
        elif cause := _fault(cells, columns, table.separator):
            if not skip_bad:
                raise bad_input(table.name, line, cause)
            passed_over.bad.append(line)
        else:
            pairs.append((_word(cells[columns.first]), _word(cells[columns.second])))
            score = cell_at(cells, columns.score)
            scores.append(float(score.replace(",", ".")) if score else None)
    if not pairs:
        raise bad_input(table.name, None, passed_over.why_no_pairs())
    notes = passed_over.notes(table.empty_rows)
    if denied := sum(score is not None and score <= 0 for score in scores):
        notes.append(f"{denied:,} pairs score 0 or less, so they are neither trained on nor shown as attested")
    return PairFile(table.name, languages, pairs, scores, notes)


def _word(cell: str) -> str:
    guarded = cell[:1] == "'" and cell.lstrip("' ").startswith(FORMULA_STARTS)  # as udict's own tables write "-kubwa"
    return unicodedata.normalize("NFC", cell[1:] if guarded else cell)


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
    score = cell_at(cells, columns.score)
    if not score:
        return None
    if not _NUMBER.fullmatch(score) or len(score) > 30:
        return f"the score {excerpt(score)} is not a number"
    if _GROUPED.fullmatch(score):
        return f"the score {score} may be a decimal or thousands; write it with a point or without the comma"
    return None


def _header(table: Table, languages: LanguagePair) -> _Columns | None:
    """The columns that a header names. Whatever stands above a header is a title."""
    first_labels, second_labels = (labels(code, languages) for code in languages)
    first_names = first_labels - second_labels
    second_names = second_labels - first_labels
    pairs_above = 0
    for line, cells in table.rows[:HEADER_ROWS]:
        headings = [re.sub(r"^#\s*|\s*\(.*\)$|[ _](word|term)s?$|:$", "", _word(cell).lower()) for cell in cells]
        for firsts, seconds in ((first_names, second_names), (_FIRST_HEADINGS, _SECOND_HEADINGS)):
            first = position_of(headings, firsts)
            second = position_of(headings, seconds)
            # "english inglese" or "it es" further down is a pair like any other.
            if first is not None and second is not None and pairs_above <= (2 if table.separator == " " else 0):
                return _with_score(_Columns(first, second, count=len(cells), header_line=line), headings, table)
        named = {major_names().get(heading) for heading in headings[:2]}
        if not pairs_above and None not in named and len(named) == 2:
            cause = f"the header names {' and '.join(cells[:2])}, but the languages given are {','.join(languages)}"
            raise bad_input(table.name, line, cause)
        pairs_above += _is_pair(table, cells)
    return None


def _with_score(columns: _Columns, headings: list[str], table: Table) -> _Columns:
    if export := export_columns(headings, table.rows):
        return replace(columns, score=export.score, export=export)
    score = position_of(headings, _SCORE_HEADINGS)
    if score is None and columns.count == 2 and _bare_columns(table).score:  # a third column that has no heading
        return replace(columns, score=2, count=3)
    return replace(columns, score=score)


def _is_pair(table: Table, cells: list[str]) -> bool:
    # A title may hold the separator, but then rarely as often as the rows below it.
    _, last_cells = table.rows[-1]
    is_remark = cells[0].startswith("#") or ":" in cells[0]
    return len(cells) == len(last_cells) > 1 and all(cells) and not is_remark


def _bare_columns(table: Table) -> _Columns:
    """Two words, and a score where rows hold a number after them.

    Between spaces, "route 66" could be a phrase, so there most rows must have the number.
    """
    sample = [cells for _, cells in table.rows[:10_000]]
    scored = sum(len(cells) == 3 and bool(_NUMBER.fullmatch(cells[2])) for cells in sample)
    return _Columns(score=2, count=3) if scored > (len(sample) / 2 if table.separator == " " else 0) else _Columns()
