"""From a table's rows to its entries: what is kept, what is a gap, and what cannot be read."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udict.base import limits
from udict.base.errors import bad_input, excerpt
from udict.formats.readers.lists.columns import Columns, in_doubt
from udict.formats.readers.lists.contents import is_part
from udict.formats.readers.lists.header import Table
from udict.formats.readers.lists.own_exports import export_columns
from udict.formats.readers.lists.scores import are_logarithms, read_scores
from udict.formats.readers.lists.sheet import Sheet, is_filled, matches
from udict.formats.readers.lists.words import NEXT_WORD, WordColumn, read_words

Faults = dict[int, str]  # by row


@dataclass(frozen=True)
class Entries:
    words: pa.Table  # a column for each language, as `WordColumn.words`; a row has at least two
    details: pa.Table  # score, part, sense, gloss; each may be missing
    gaps: int = 0
    bad_lines: list[int] = field(default_factory=list)
    unattested: Counter[str] = field(default_factory=Counter)  # rows of an export, by kind
    were_logarithms: bool = False


def read_entries(table: Table, wanted: np.ndarray, columns: Columns, *, skip_bad: bool, as_written: bool) -> Entries:
    """Of the `wanted` rows."""
    rows = table.body.only(wanted & ~_repeats_header(table, columns))
    unattested: Counter[str] = Counter()
    if export := export_columns(table):
        kinds = export.unattested(rows)
        unattested.update({kind: int(which.sum()) for kind, which in kinds.items() if which.any()})
        rows = rows.only(~np.any(list(kinds.values()), axis=0))
        details = {role: position for role, position in columns.details.items() if role != "score"}
        columns = replace(columns, details=details if export.score is None else details | {"score": export.score})

    cells = [list(map(rows.column, positions)) for positions in columns.words.values()]
    words = read_words(cells, as_written=as_written or export is not None)
    texts = {role: rows.column(position) for role, position in columns.details.items()}
    scores, faults = read_scores(texts.pop("score")) if "score" in texts else (np.full(len(rows), np.nan), {})
    faults |= _unfit_words(words) | _misshapen_rows(rows, columns)
    is_bad = np.isin(np.arange(len(rows)), list(faults))
    filled = np.sum([is_filled(column.words) for column in words], axis=0)
    is_kept = (filled > 1) & ~is_bad
    if faults:
        _refuse_or_pass(table, rows, faults, skip_bad=skip_bad, kept=int(is_kept.sum()))

    were_logarithms = are_logarithms(scores[is_kept]) and export is None
    scores = np.exp(np.minimum(scores, 0)) if were_logarithms else scores
    return Entries(
        pa.table([column.words for column in words], list(columns.words)).filter(is_kept),
        _details(scores, texts, words).filter(is_kept),
        int((len(words) - filled[~is_bad]).sum()),
        rows.lines[is_bad].tolist(),
        unattested,
        were_logarithms,
    )


def _repeats_header(table: Table, columns: Columns) -> np.ndarray:
    """As in files that were joined end to end."""
    repeats = np.full(len(table.body), bool(table.headings))
    for position, *_ in columns.words.values() if table.headings else ():
        repeats &= pc.equal(table.body.column(position), table.heading(position).text).to_numpy(zero_copy_only=False)
    return repeats


def _misshapen_rows(rows: Sheet, columns: Columns) -> Faults:
    separator = rows.separator
    faults = {}
    if separator and separator != " ":
        # A lone word only lacks its translation. But "cat gatto" is an entry with another separator.
        lone = np.flatnonzero(rows.widths == 1)
        for row in lone[matches(rows.column(0).take(lone), r"[\s,;|=]")].tolist():
            faults[row] = f"expected a word and its translation, found only {excerpt(rows.row(row).cells[0])}"
    if separator and columns.width is not None:
        remedy = {
            " ": "put a tab between the two sides where they hold spaces",
            "\t": "put ; between several translations, or pick the columns with --columns",
        }.get(separator, f'put "quotes" around a side that holds a {separator.strip()}')
        for row in np.flatnonzero(rows.filled_widths > columns.width).tolist():
            cells = rows.row(row).cells
            faults[row] = f"{excerpt(separator.join(cells))} has {len(cells)} fields, not {columns.width}; {remedy}"
    return faults


def _unfit_words(columns: list[WordColumn]) -> Faults:
    faults = {}
    for words in (column.words for column in columns):
        is_long = pc.binary_length(words).fill_null(0).to_numpy() > limits.WORD_BYTES
        for row in np.flatnonzero(is_long).tolist():
            longest = max(words[row].as_py().encode().split(NEXT_WORD.encode()), key=len)
            if len(longest) > limits.WORD_BYTES:
                faults[row] = f"{excerpt(longest)} is over {limits.WORD_BYTES:,} bytes, the limit for a word"
    return faults


def _refuse_or_pass(table: Table, rows: Sheet, faults: Faults, *, skip_bad: bool, kept: int) -> None:
    first = min(faults)
    line = int(rows.lines[first])
    if skip_bad and len(faults) > kept:  # the few that pass are likelier comments or accidents than entries
        cause = f"{len(faults):,} lines are bad and only {kept:,} are not, so udict misreads it"
        raise in_doubt(table, f"{cause}. The first is line {line}: {faults[first]}")
    if not skip_bad:
        raise bad_input(rows.name, line, f"{faults[first]}; or leave such lines out with --skip-bad")


def _details(scores: np.ndarray, texts: dict[str, pa.StringArray], words: list[WordColumn]) -> pa.Table:
    """A cell's note stands in for a part of speech or a gloss that its row lacks."""
    given = {role: pc.if_else(is_filled(column), column, None) for role, column in texts.items()}
    absent = pa.nulls(len(scores), pa.string())
    sense = given.get("sense", absent)
    described_sense = pc.if_else(matches(sense, "[0-9]"), None, sense)
    noted_part, noted_gloss = (_noted(words, len(scores), are_parts=are_parts) for are_parts in (True, False))
    return pa.table(
        {
            "score": pa.array(scores, from_pandas=True),
            "part": pc.coalesce(given.get("part", absent), noted_part),
            "sense": sense,
            "gloss": pc.coalesce(given.get("gloss", absent), described_sense, noted_gloss),
        }
    )


def _noted(columns: list[WordColumn], count: int, *, are_parts: bool) -> pa.StringArray:
    """Of each row, the notes in the first language that has any."""
    texts: list[str | None] = [None] * count
    for column in reversed(columns):
        for row, notes in column.notes.items():
            if own := [note for note in notes if is_part(note) == are_parts]:
                texts[row] = "; ".join(dict.fromkeys(own))
    return pa.array(texts, pa.string())
