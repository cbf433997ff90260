"""What a column holds, to judge by its cells."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udict.formats.readers.lists.headings import known_words
from udict.formats.readers.lists.sheet import is_filled, matches

NUMBER = r"^[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]{1,3})?$"
_IDENTIFIER = r"^[!-~]*[0-9][!-~]*$"
_REMARK = r"^(\[.*\]|\{.*\}|/.+/|https?://.*)$"  # such as a subject or a pronunciation
_SAMPLE = 300


class Holds(Enum):
    NOTHING = auto()
    NUMBERS = auto()
    IDENTIFIERS = auto()
    PARTS = auto()  # of speech
    REMARKS = auto()
    WORDS = auto()


@dataclass(frozen=True)
class Content:
    holds: Holds
    share: float = 0  # of the rows that have a cell in it
    numbers: float = 0  # the share of its cells
    repeats: bool = False  # it has only a few values, as a column of lessons has
    length: float = 0  # of a usual cell
    example: str = ""

    @classmethod
    def of(cls, column: pa.StringArray) -> "Content":
        filled = np.flatnonzero(is_filled(column))
        if not len(filled):
            return cls(Holds.NOTHING)
        sample = column.take(filled[:: -(-len(filled) // _SAMPLE)])
        distinct = len(sample.unique())
        repeats = len(sample) > 1 and distinct <= max(len(sample) / 4, 1)
        length = pc.mean(pc.utf8_length(sample)).as_py()
        numbers = matches(sample, NUMBER).mean()
        holds = Holds.NUMBERS if numbers >= 0.5 else _kind_of_texts(sample, distinct)
        return cls(holds, len(filled) / len(column), numbers, repeats, length, sample[0].as_py())


def is_part(text: str) -> bool:
    """Whether it names parts of speech or genders."""
    words = text.lower().replace(".", " ").replace(",", " ").replace("/", " ").split()
    return bool(words) and known_words("parts").issuperset(words)


def _kind_of_texts(sample: pa.StringArray, distinct: int) -> Holds:
    if distinct == len(sample) and matches(sample, _IDENTIFIER).all():
        return Holds.IDENTIFIERS
    if np.mean(list(map(is_part, sample.to_pylist()))) >= 0.7:
        return Holds.PARTS
    return Holds.REMARKS if matches(sample, _REMARK).mean() >= 0.9 else Holds.WORDS
