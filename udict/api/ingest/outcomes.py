"""What an ingest tells its caller."""

from dataclasses import dataclass, field

from udict_db.dictionaries import Dictionary
from udict_db.texts import StoredText
from udict_db.vectors import VectorSet


@dataclass(frozen=True)
class IngestedVectors:
    vector_set: VectorSet
    changed: bool
    left_out: dict[str, int]  # rows of the file, by reason
    further: list["IngestedVectors"] = field(default_factory=list)  # where a reader gave several sets


@dataclass(frozen=True)
class IngestedDictionary:
    dictionary: Dictionary
    changed: bool
    meanings: int  # that were read; in a list of pairs, each pair is one
    vectors: list[IngestedVectors] = field(default_factory=list)
    # Entries of lists, against what the same files gave before. One whose score or split changed counts in both.
    added: int = 0
    removed: int = 0


@dataclass(frozen=True)
class IngestedText:
    text: StoredText
    changed: bool
    shared: dict[str, int]  # by language, the sentences that its translation has too


@dataclass(frozen=True)
class IngestedVerdicts:
    """Of a sheet that held nothing else."""

    accepted: int
    rejected: int
    new: int  # of those, the ones that changed anything

    def __str__(self) -> str:
        return f"Verdicts: {self.accepted:,} accepted and {self.rejected:,} rejected, of which {self.new:,} are new"


Ingested = IngestedVerdicts | IngestedDictionary | IngestedVectors | IngestedText
