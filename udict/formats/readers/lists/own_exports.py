"""udict's own dictionary exports, in which only some rows are attested and a confidence is no score."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from udict.formats.readers.lists.header import Table
from udict.formats.readers.lists.sheet import Sheet, is_filled, matches

UNATTESTED = ("predicted", "two-hop")
HOW_TO_ATTEST = "to accept a row that you have checked, change its kind to attested"


@dataclass(frozen=True)
class ExportColumns:
    """Their positions, where a spreadsheet's user has not deleted them."""

    kind: int | None
    confidence: int | None
    score: int | None

    def unattested(self, rows: Sheet) -> dict[str, np.ndarray]:
        """By kind, which rows no dictionary vouches for."""
        if self.kind is not None:
            return {kind: matches(pc.utf8_lower(rows.column(self.kind)), f"^{kind}$") for kind in UNATTESTED}
        assert self.confidence is not None and self.score is not None
        return {"predicted": is_filled(rows.column(self.confidence)) & ~is_filled(rows.column(self.score))}


def export_columns(table: Table) -> ExportColumns | None:
    """None for any other table, whose `kind` may be a part of speech and whose `confidence` may be its score."""
    kind, confidence, score = map(table.positions.get, ("kind", "confidence", "score"))
    if kind is not None and not matches(table.body.column(kind), f"(?i)^(attested|{'|'.join(UNATTESTED)})$").any():
        kind = None
    if kind is not None or (confidence is not None and score is not None):
        return ExportColumns(kind, confidence, score)
    return None
