"""How a run was trained, and how it was judged. It is stored as one flat JSON object, the run's `provenance`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from typing import Any

from udict.model.verdict import Verdict, from_first_format

Counts = Mapping[str, int]  # by language pair, as in "eng,ita"


@dataclass(frozen=True)
class VectorsUsed:
    name: str
    checksum: str
    licence: str | None = None  # 0.1.0 recorded none
    from_text: bool | None = None  # whether they were learnt from the texts


@dataclass(frozen=True)
class FixedSpace:
    """The language whose original space is the shared one."""

    language: str
    length: float  # the mean of its vectors


@dataclass(frozen=True)
class HeldOutScore:
    """Of one direction, on words that the maps had not seen."""

    words: int
    p1: float
    p10: float
    two_hops: bool | None = None  # whether the answers were only two-hop pairs; 0.1.0 did not record it


@dataclass(frozen=True)
class Origins:
    """Where a run's inputs came from, and what it was asked for. Each is None where it does not apply."""

    vectors: Mapping[str, VectorsUsed] | None = None  # by language
    dataset: str | None = None
    dataset_checksum: str | None = None
    dictionaries: Mapping[str, Sequence[str]] | None = None  # by name, the checksums of its files
    via: Sequence[str] | None = None  # the pivots; beside `dictionaries`, None means that udict chose them
    aligned: Counts | None = None  # those of the derived pairs that come from the texts
    withheld: Counts | None = None  # pairs that were left out for their test words
    unusable: Mapping[str, Mapping[str, int]] | None = None  # pairs, by language pair and then by reason
    evidence: Mapping[str, Mapping[str, Any]] | None = None  # by kind, what it has prepared for the run
    extends: str | None = None
    init: str | None = None
    keep_checkpoints: bool | None = None
    sweep: str | None = None  # the experiment and its cell

    def has_vectors_from_text(self, languages: Sequence[str]) -> bool:
        """Whether any of them has."""
        return any(used.from_text for lang, used in (self.vectors or {}).items() if lang in languages)


@dataclass(frozen=True)
class RunRecord:
    languages: Sequence[str] = ()
    method: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)  # the method's own fields
    seed: int = 0
    version: str = ""
    pairs: Counts = field(default_factory=dict)  # direct ones
    derived: Counts = field(default_factory=dict)  # by two hops, or from the texts
    origins: Origins = Origins()
    backend: str = ""
    device: str = ""
    fixed: FixedSpace | None = None
    report: Mapping[str, Any] = field(default_factory=dict)  # the method's `Solution.report`, which udict only keeps
    # A checkpoint has not been judged, and so lacks the next three.
    validation: Mapping[str, HeldOutScore] | None = None  # by direction, as in "eng-ita"
    unaligned: Sequence[str] | None = None
    alignment: Verdict | None = None  # 0.1.0 has only `unaligned`; `verdict` serves both
    seconds: float | None = None
    run: str | None = None  # the name by which it was opened from a home

    @property
    def verdict(self) -> Verdict:
        if self.alignment:
            return self.alignment
        p10 = {direction: score.p10 for direction, score in (self.validation or {}).items()}
        return from_first_format(self.languages, self.unaligned or (), p10)

    def as_json(self) -> dict[str, Any]:
        stored: dict[str, Any] = {}
        for name, value in vars(self).items():
            if name == "origins":
                stored |= self._origins_as_json()
            elif name == "report":
                stored |= self.report
            elif value is not None:
                stored[name] = _plain(value)
        return stored

    def _origins_as_json(self) -> dict[str, Any]:
        """None is left out, but for two keys that are stored as null."""
        origins = self.origins
        stored = {
            name: _plain(value)
            for name, value in vars(origins).items()
            if value is not None or (name == "via" and origins.dictionaries is not None)
        }
        if self.version != "0.1.0":
            for entry in stored.get("vectors", {}).values():
                entry.setdefault("licence", None)
        return stored

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "RunRecord":
        """Any key that is not udict's, or has not the shape that udict gives it, is taken for the method's."""
        known: dict[str, Any] = {}
        report = {}
        for key, value in stored.items():
            try:
                known[key] = _READERS[key](value)
            except (KeyError, TypeError, AttributeError):
                report[key] = value
        origins = {own.name: known.pop(own.name) for own in fields(Origins) if own.name in known}
        return cls(**known, origins=Origins(**origins), report=report)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        return {name: inner for name, inner in asdict(value).items() if inner is not None}
    return value


def _checked(kind: Any) -> Callable[[Any], Any]:
    def read(value: Any) -> Any:
        if not isinstance(value, kind):
            raise TypeError(value)
        return value

    return read


_READERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("method", "version", "backend", "device", "run"), _checked(str)),
    **dict.fromkeys(("dataset", "dataset_checksum", "extends", "init", "sweep"), _checked(str)),
    **dict.fromkeys(("settings", "pairs", "derived", "dictionaries"), _checked(dict)),
    **dict.fromkeys(("aligned", "withheld", "unusable", "evidence"), _checked(dict)),
    **dict.fromkeys(("languages", "unaligned"), _checked(list)),
    "via": _checked(list | None),
    "seed": _checked(int),
    "seconds": _checked(int | float),
    "keep_checkpoints": _checked(bool),
    "vectors": lambda stored: {lang: VectorsUsed(**entry) for lang, entry in stored.items()},
    "validation": lambda stored: {direction: HeldOutScore(**entry) for direction, entry in stored.items()},
    "fixed": lambda stored: FixedSpace(**stored),
    "alignment": lambda stored: Verdict(**stored),
}
