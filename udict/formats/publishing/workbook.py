"""A workbook, with columns in which a reviewer gives verdicts."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from udict.base.errors import UdictError
from udict.base.files import new_file
from udict.formats.publishing.book import PREDICTED, Book, writable

_WIDTHS = {
    "word": 24,
    "translation": 24,
    "verdict": 10,
    "correction": 24,
    "kind": 11,
    "confidence": 11,
    "part": 8,
    "sense": 6,
    "gloss": 40,
    "example": 40,
    "sources": 24,
    "source language": 16,
    "target language": 16,
}
_MOST_ROWS = 2**20 - 1


def write_workbook(path: Path, book: Book) -> None:
    import openpyxl
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    count = sum(len(sense.equivalents) for article in book.articles for sense in article.senses)
    if count > _MOST_ROWS:
        raise UdictError(f"A sheet holds {_MOST_ROWS:,} rows, and this dictionary has {count:,}; give --limit.")
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("Dictionary")
    sheet.freeze_panes = "B2"
    letters = {heading: get_column_letter(number) for number, heading in enumerate(_WIDTHS, 1)}
    for heading, width in _WIDTHS.items():
        sheet.column_dimensions[letters[heading]].width = width
    verdicts = f"{letters['verdict']}2:{letters['verdict']}{count + 2}"
    sheet.data_validations.append(DataValidation("list", '"accept,reject"', allow_blank=True, sqref=verdicts))
    _fill(sheet, [list(_WIDTHS)])
    _fill(sheet, _rows(book))
    _fill(workbook.create_sheet("Sources"), [[book.title], *([str(credit)] for credit in book.credits)])
    with new_file(path) as stream:
        workbook.save(stream)


def _rows(book: Book) -> Iterator[list[object]]:
    for article in book.articles:
        example = article.example and " = ".join(article.example)
        for number, sense in enumerate(article.senses, 1):
            kind = PREDICTED if sense.is_predicted else "attested"
            for word in sense.equivalents:
                described = [kind, word.confidence, sense.part, number, sense.gloss, example, "; ".join(word.sources)]
                yield [article.headword, word.word, None, None, *described, *book.languages]
                example = None


def _fill(sheet: Any, rows: Iterable[list[Any]]) -> None:
    from openpyxl.cell import WriteOnlyCell

    def as_text(text: str) -> Any:
        """Otherwise `=1+1` would be a formula, and `#N/A` an error."""
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"
        return cell

    for row in rows:
        cleaned = (writable(value) if isinstance(value, str) else value for value in row)
        sheet.append([as_text(value) if str(value).startswith(("=", "#")) else value for value in cleaned])
