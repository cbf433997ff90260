"""PanLex, in each form in which it was published."""

from pathlib import Path

from udict.base.errors import bad_input
from udict.base.progress import QUIET, Reporter
from udict.formats.readers.archives import members
from udict.formats.readers.panlex.copy import CITATION, Copy
from udict.formats.readers.panlex.lite import Lite
from udict.formats.readers.panlex.meanings import MeaningTables
from udict.formats.readers.panlex.snapshot import CsvSnapshot
from udict.formats.readers.panlex.swadesh import Swadesh

__all__ = ["CITATION", "FORMS", "Copy", "open_panlex"]

FORMS: tuple[type[Copy], ...] = (CsvSnapshot, Lite, Swadesh, MeaningTables)


def open_panlex(path: Path, scratch: Path, reporter: Reporter = QUIET) -> Copy:
    """The copy of PanLex in a folder, an archive or a file. A zipped database is unpacked into `scratch`."""
    files = members(path)
    for form in FORMS:
        if form.recognises(files):
            return form(path, files, scratch, reporter)
    names = {file.name.lower() for file in files}
    if "panlex.csv" in names:
        raise bad_input(path, None, "panlex.csv lists words without their meanings, so it gives no translations")
    raise bad_input(
        path,
        None,
        "this is not a copy of PanLex; expected a CSV snapshot, PanLex Lite, the panlex-meanings tables or the "
        "Swadesh corpus, as a folder or a zip archive (for a list of pairs, use `udict ingest pairs`)",
    )
