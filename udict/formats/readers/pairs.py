"""Word lists: MUSE's and XLING's, and tables as people type them or save them from a spreadsheet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from udict.base.errors import UdictError, bad_input
from udict.data.lexicon import Lexicon, Source, group_of
from udict.formats.readers.archives import Member
from udict.formats.readers.file_names import languages_in_name
from udict.formats.readers.lists.columns import Picks, choose_columns, headed_languages, in_doubt
from udict.formats.readers.lists.header import Table, find_table
from udict.formats.readers.lists.languages import in_row_order, languages_of, rows_in, tagged_links
from udict.formats.readers.lists.meanings import as_lexicon, fingerprint
from udict.formats.readers.lists.opening import read_sheets
from udict.formats.readers.lists.own_exports import HOW_TO_ATTEST, export_columns
from udict.formats.readers.lists.rows import Entries, read_entries
from udict.formats.readers.lists.sheet import Sheet
from udict.formats.readers.lists.verdicts import Judged, has_verdicts, read_verdicts
from udict.formats.readers.lists.words import NEXT_WORD

_NO_PAIRS = "it holds no pairs; each line needs a word and its translation"


@dataclass(frozen=True)
class PairFile:
    name: str
    words: pa.Table  # as those of `Entries`
    details: pa.Table
    columns: list[str]  # for each sheet, which were taken
    notes: list[str]  # what was passed over
    verdicts: list[Judged]

    @property
    def languages(self) -> list[str]:
        return self.words.column_names

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        """Of the first two languages."""
        rows = zip(*self.words.select([0, 1]).drop_null().to_pydict().values(), strict=True)
        return [pair for first, second in rows for pair in product(first.split(NEXT_WORD), second.split(NEXT_WORD))]

    def lexicon(self, split: str, licence: str | None = None) -> Lexicon:
        languages = self.languages
        source = Source(
            label=self.name.replace("\\", "/").rpartition("/")[2],
            group=group_of(languages),
            licence=licence,
            split=split,
            languages=(languages[0], languages[1]) if len(languages) == 2 else None,
            checksum=fingerprint(self.words, self.details, f"{split} {licence}" if licence else split),
        )
        return as_lexicon(source, self.words, self.details)


class _Found(NamedTuple):
    table: Table
    languages: Sequence[str]  # to read it in, if anything tells them


class _Part(NamedTuple):
    entries: Entries
    columns: str
    notes: list[str]
    verdicts: list[Judged]


def read_pairs(
    file: Path | Member,
    languages: Sequence[str] = (),
    *,
    columns: Picks | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
    as_written: bool = False,
) -> PairFile:
    """Without `languages`, its headings or its name must tell them. The options are those of `udict ingest pairs`."""
    sheets = list(filter(len, read_sheets(file, encoding, sheet)))
    if not sheets:
        raise bad_input(file, None, _NO_PAIRS)
    found = [own for one in sheets for own in _in_languages(one, languages, columns, file.name)]
    meant = found if len(sheets) == 1 else _word_lists(file, found, columns)
    parts = [_read_table(one, columns, skip_bad=skip_bad, as_written=as_written) for one in meant]
    words = pa.concat_tables((part.entries.words for part in parts), promote_options="default")
    verdicts = [judged for part in parts for judged in part.verdicts]
    if not (len(words) or verdicts):
        raise _without_pairs(meant[0].table, parts[0].entries)
    notes = [f"{one.table.body.name} was passed over" for one in found if all(one is not other for other in meant)]
    return PairFile(
        sheets[0].name if len(sheets) == 1 and sheets[0].separator else str(file),
        words,
        pa.concat_tables(part.entries.details for part in parts),
        [part.columns for part in parts],
        notes + [note for part in parts for note in part.notes],
        verdicts,
    )


def _in_languages(sheet: Sheet, languages: Sequence[str], picks: Picks | None, file_name: str) -> list[_Found]:
    named = picks.headings if picks else ()
    if not languages:
        languages = languages_in_name(file_name) or ()
        table = find_table(sheet, (), named)
        if has_verdicts(table) and (links := tagged_links(table)):
            return [_Found(table, link) for link in links]
        if own := languages_of(table, picks, languages):
            return [_Found(table, own)]
    return [_Found(find_table(sheet, languages, named), languages)]


def _word_lists(file: Path | Member, found: list[_Found], picks: Picks | None) -> list[_Found]:
    """Of a workbook's several sheets, those whose header shows them to be meant."""

    def is_meant(table: Table, languages: Sequence[str]) -> bool:
        if picks and picks.headings:
            return bool(table.headings)
        has_roles = {"first", "second"} <= {heading.role for heading in table.headings}
        return len(languages) > 1 and (has_roles or headed_languages(table, languages).keys() >= set(languages))

    if meant := [one for one in found if is_meant(*one)]:
        return meant
    names = "; ".join(one.table.body.name.removeprefix(f"{file}, ") for one in found)
    raise bad_input(file, None, f"it has several sheets ({names}), and no header names the languages; give --sheet")


def _read_table(found: _Found, picks: Picks | None, *, skip_bad: bool, as_written: bool) -> _Part:
    table, languages = found
    if not languages:
        raise bad_input(table.body.name, None, "neither a header nor its name tells its languages; give --langs")
    order = in_row_order(table, languages)
    columns = choose_columns(table, order, picks)
    wanted = rows_in(table, order)
    verdicts, has_verdict = read_verdicts(table, wanted, columns)
    is_reviewed_export = bool(verdicts and export_columns(table))  # whose other rows the home has already
    rest = wanted & ~has_verdict & (not is_reviewed_export)
    entries = read_entries(table, rest, columns, skip_bad=skip_bad, as_written=as_written)
    notes = _notes(table, entries, other_languages=0 if verdicts else int((~wanted).sum()))
    return _Part(replace(entries, words=entries.words.select(languages)), columns.describe(table), notes, verdicts)


def _notes(table: Table, entries: Entries, other_languages: int) -> list[str]:
    notes = [f"line {line} was taken for a title" for line in table.titles]
    comments = [row for row in table.body.comments if row.line != table.header_line]
    denied = entries.details.filter(pc.field("score") <= 0)
    counts = {
        "empty lines were skipped": table.body.empty_rows,
        "comment lines were skipped": len(comments),
        "rows in other languages were passed over": other_languages,
        "pairs score 0 or less, so they are neither trained on nor shown as attested": len(denied),
    }
    notes += [f"{count:,} {what}" for what, count in counts.items() if count]
    if entries.gaps:
        notes.append(f"{entries.gaps:,} gap{'s' * (entries.gaps > 1)}, where a cell is empty or has a placeholder")
    if entries.bad_lines:
        notes.append(f"{len(entries.bad_lines):,} bad lines were skipped, first line {entries.bad_lines[0]}")
    if entries.unattested:
        notes.append(f"{_unattested(entries)} rows were passed over; {HOW_TO_ATTEST}")
    if entries.were_logarithms:
        notes.append("the scores were taken for the logarithms of probabilities")
    return notes


def _unattested(entries: Entries) -> str:
    return " and ".join(f"{count:,} {kind}" for kind, count in sorted(entries.unattested.items()))


def _without_pairs(table: Table, entries: Entries) -> UdictError:
    if entries.unattested:
        cause = f"it holds only {_unattested(entries)} rows, which nothing attests; {HOW_TO_ATTEST}"
        return bad_input(table.body.name, None, cause)
    return in_doubt(table, _NO_PAIRS)
