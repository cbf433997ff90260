"""The column `verdict` of a sheet that somebody has reviewed, and the column `correction` beside it."""

from typing import NamedTuple

import numpy as np

from udict.base.errors import bad_input, excerpt
from udict.base.text import UNPRINTABLE
from udict.formats.readers.lists.columns import Columns
from udict.formats.readers.lists.header import Table
from udict.formats.readers.lists.sheet import is_filled
from udict.formats.readers.lists.words import NEXT_WORD, read_words

_MEANINGS = {
    **dict.fromkeys(("accept", "accepted", "a", "yes", "y", "ok", "right", "true", "1", "+", "✓", "✔"), True),
    **dict.fromkeys(("reject", "rejected", "r", "no", "n", "wrong", "false", "0", "-", "✗", "✘"), False),
}


class Judged(NamedTuple):
    words: dict[str, str]  # by language
    is_accepted: bool


def has_verdicts(table: Table) -> bool:
    return "verdict" in table.positions


def read_verdicts(table: Table, wanted: np.ndarray, columns: Columns) -> tuple[list[Judged], np.ndarray]:
    """Of the `wanted` rows; and which rows have one. A correction rejects its row's translation, and is accepted."""
    if not has_verdicts(table) or len(columns.words) != 2:
        return [], np.zeros(len(table.body), bool)
    places = table.positions["verdict"], table.positions.get("correction", len(table.contents))
    has_verdict = wanted & np.any([is_filled(table.body.column(place)) for place in places], axis=0)
    rows = table.body.only(has_verdict)
    # The translation is the column that is headed so, or else the later one.
    roles = {lang: (table.heading(own[0]).role == "second", own[0]) for lang, own in columns.words.items()}
    source, target = sorted(roles, key=roles.__getitem__)
    first, second = columns.words[source], columns.words[target]
    texts = read_words([[rows.column(place)] for place in (first[0], second[0], places[1])], as_written=True)
    cells = zip(*(column.words.to_pylist() for column in texts), rows.column(places[0]).to_pylist(), strict=True)
    judged = []
    for line, (word, translation, correction, mark) in zip(rows.lines.tolist(), cells, strict=True):
        verdict = _MEANINGS.get(mark.lower().lstrip("'"))
        if verdict is None and not correction:
            raise bad_input(rows.name, line, f"the verdict {excerpt(mark)} is neither accept nor reject")
        if not word or not (translation or correction) or NEXT_WORD in word + (translation or ""):
            raise bad_input(rows.name, line, "a verdict needs one word and one translation, or a correction")
        if UNPRINTABLE.search(word + (translation or "") + "".join((correction or "").splitlines())):
            raise bad_input(rows.name, line, "a word holds a control code")
        if translation:
            judged.append(Judged({source: word, target: translation}, bool(verdict)))
        judged += [Judged({source: word, target: right}, True) for right in (correction or "").splitlines()]
    return judged, has_verdict
