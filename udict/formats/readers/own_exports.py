"""udict's own dictionary exports, in which only some rows are attested and a confidence is no score."""

from collections.abc import Sequence
from dataclasses import dataclass

from udict.formats.readers.cells import Row, cell_at, position_of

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
            kind = cell_at(cells, self.kind).lower()
            return kind if kind in _UNATTESTED else None
        return "predicted" if cell_at(cells, self.confidence) and not cell_at(cells, self.score) else None


def export_columns(headings: Sequence[str], rows: Sequence[Row]) -> ExportColumns | None:
    """None for any other table, whose `kind` may be a part of speech and whose `confidence` may be its score."""
    kind = position_of(headings, {"kind"})
    confidence = position_of(headings, {"confidence"})
    score = position_of(headings, {"score"})
    has_kinds = kind is not None and any(
        cell_at(cells, kind).lower() in ("attested", *_UNATTESTED) for _, cells in rows
    )
    if has_kinds or (confidence is not None and score is not None):
        return ExportColumns(kind, confidence, score)
    return None
