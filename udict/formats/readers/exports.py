"""udict's own dictionary exports, in which only some rows are attested and a confidence is no score."""

from collections.abc import Sequence
from dataclasses import dataclass

from udict.formats.readers.tables import Row

_UNATTESTED = ("predicted", "two-hop")


@dataclass(frozen=True)
class ExportColumns:
    """Their positions, where a spreadsheet's user has not deleted them."""

    kind: int | None
    confidence: int | None
    score: int | None

    def unattested_kind(self, cells: Sequence[str]) -> str | None:
        """`predicted` or `two-hop` for a row that no dictionary vouches for."""
        if self.kind is not None:
            kind = _cell(cells, self.kind).lower()
            return kind if kind in _UNATTESTED else None
        return "predicted" if _cell(cells, self.confidence) and not _cell(cells, self.score) else None


def export_columns(headings: Sequence[str], rows: Sequence[Row]) -> ExportColumns | None:
    """None for any other table, whose `kind` may be a part of speech and whose `confidence` may be its score."""
    kind, confidence, score = (
        headings.index(name) if name in headings else None for name in ("kind", "confidence", "score")
    )
    has_kinds = kind is not None and any(_cell(cells, kind).lower() in ("attested", *_UNATTESTED) for _, cells in rows)
    if has_kinds or (confidence is not None and score is not None):
        return ExportColumns(kind, confidence, score)
    return None


def _cell(cells: Sequence[str], position: int | None) -> str:
    return cells[position] if position is not None and position < len(cells) else ""
