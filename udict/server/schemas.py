"""The shapes of requests and answers, from which the OpenAPI description is made."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

MOST_WORDS = 1000
MOST_TRANSLATIONS = 100
LONGEST_WORD = 500

Word = Annotated[str, Field(max_length=LONGEST_WORD)]
Code = Annotated[str, Field(max_length=60, description="A code such as eng, or a name.")]
Count = Annotated[int, Field(ge=1, le=MOST_TRANSLATIONS)]


class Direction(BaseModel):
    source: Code = Field(alias="from")
    target: Code = Field(alias="to")


class Batch(Direction):
    words: list[Word] = Field(max_length=MOST_WORDS)
    k: Count = 5
    explain: bool = False


class Pair(Direction):
    word: Word
    translation: Word


class Acceptance(Pair):
    instead_of: Word | None = Field(None, description="A translation that is rejected in the same step.")


class Entry(BaseModel, extra="allow"):
    word: str
    score: float = Field(description="A prediction's probability, or the dictionaries' score.")
    kind: Literal["attested", "predicted"]
    sources: list[str]
    sense: dict[str, Any] | None = None
    evidence: dict[str, dict[str, Any]] | None = None
    verdict: Literal["accepted"] | None = None


class Answer(BaseModel, extra="allow"):
    """The same as a line of `udict translate --json`."""

    word: str
    source: str
    target: str
    translations: list[Entry]


class Error(BaseModel):
    error: str
