"""A column of scores, with a decimal point or a decimal comma."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udict.base.errors import excerpt
from udict.formats.readers.lists.contents import NUMBER
from udict.formats.readers.lists.sheet import matches

_MISSING = r"^(|\?|-|#?N/A|n/a|NA|NaN|nan|NULL|None)$"
_LONGEST = 30
_COMMA_THOUSANDS = r"^[1-9][0-9]{0,2},[0-9]{3}$"
_POINT_THOUSANDS = r"^[1-9][0-9]{0,2}\.[0-9]{3}$"


def read_scores(column: pa.StringArray) -> tuple[np.ndarray, dict[int, str]]:
    """The scores, with NaN where there is none; and by row, why one cannot be read."""
    is_number = matches(column, NUMBER) & (pc.binary_length(column).to_numpy() <= _LONGEST)
    numbers = pc.replace_substring(pc.if_else(is_number, column, "nan"), ",", ".")
    scores = pc.replace_substring_regex(numbers, r"^\+", "").cast(pa.float64()).to_numpy()
    has_comma = is_number & matches(column, ",")
    doubtful = matches(column, _COMMA_THOUSANDS)
    if (has_comma & ~doubtful).any():  # so commas are decimal here, and a point may well divide thousands
        doubtful = matches(column, _POINT_THOUSANDS)
    unreadable = (~is_number & ~matches(column, _MISSING)) | (np.abs(scores) > 1e99)
    faults = {}
    for row in np.flatnonzero(unreadable).tolist():
        faults[row] = f"the score {excerpt(column[row].as_py())} is not a number"
    for row in np.flatnonzero(doubtful).tolist():
        faults[row] = f"the score {column[row]} may be a decimal or thousands; write all scores with a decimal point"
    return scores, faults


def are_logarithms(scores: np.ndarray) -> bool:
    """Whether they are an aligner's log probabilities. Whole numbers below zero are somebody's refusals."""
    given = scores[~np.isnan(scores)]
    return bool((given <= 0).all() and len(np.unique(given)) > 1 and (given != np.round(given)).any())
