"""What a method is given, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal

import numpy as np

from udict.base import plugins
from udict.base.errors import UdictError
from udict.base.languages import LanguagePair
from udict.base.progress import QUIET, Reporter
from udict.base.settings import configure, setting
from udict.data.pairs import NO_PAIRS, Pairs
from udict.data.seen import Seen
from udict.data.vectors import Floats, Vectors
from udict.operations.contract import Backend
from udict.parallel.library import Library
from udict.retrieval.ranker import Ranker
from udict.retrieval.space import Space

DEFAULT_METHOD = "joint"

Maps = dict[str, Floats]
"""For each language a host matrix (its width, the shared width)."""

Metric = tuple[int, str, str, float]
"""Epoch, name, subject (a language, a direction or nothing), value."""

Recipe = Literal["none", "unit", "centre", "unit,centre", "centre,unit", "unit,centre,unit"]


@dataclass(frozen=True)
class Checkpoint:
    epoch: int
    maps: Maps
    state: dict[str, np.ndarray]  # whatever else the method needs to go on from here
    metrics: list[Metric] = field(default_factory=list)  # measured since the checkpoint before


@dataclass
class Job:
    backend: Backend
    spaces: dict[str, Space]
    pairs: dict[LanguagePair, Pairs]  # each language pair once, in the order of `spaces`; none is empty
    seed: int = 0
    reporter: Reporter = QUIET
    validation: dict[LanguagePair, Pairs] = field(default_factory=dict)  # a data set's validation split
    initial: Maps | None = None  # from `--init`
    frozen: Maps = field(default_factory=dict)  # maps that must not change, from `--extend` or `--fix`
    seen: Seen = field(default_factory=Seen)  # the pairs behind `initial` or `frozen`
    resume: Checkpoint | None = None
    on_checkpoint: Callable[[Checkpoint], Any] = lambda checkpoint: None

    def shared_width(self, links: Iterable[LanguagePair]) -> int:
        """The most directions that one of the `links` can share, so that one narrow language holds back no other."""
        return max(min(self.spaces[a].width, self.spaces[b].width) for a, b in links)

    def random(self, *stream: int) -> np.random.Generator:
        """A generator that depends only on the seed and `stream`, so that any backend draws the same."""
        return np.random.default_rng([self.seed, *stream])


def between(pairs: Mapping[LanguagePair, Pairs], first: str, second: str) -> Pairs:
    """The pairs of two languages, turned the way they are asked for."""
    return pairs[second, first].reversed() if (second, first) in pairs else pairs.get((first, second), NO_PAIRS)


@dataclass(frozen=True)
class Rehearsal:
    """Maps that have not seen some words, and those words' answers. The ranker of all evidence is fitted on them."""

    maps: Maps
    answers: dict[LanguagePair, Pairs]
    tables: Mapping[str, Floats] = field(default_factory=dict)  # of a `SharedSpace` that has searched these maps


@dataclass
class Solution:
    maps: Maps
    report: dict[str, Any] = field(default_factory=dict)  # stored with the run's provenance
    metrics: list[Metric] = field(default_factory=list)  # that no checkpoint has carried
    ranker: Ranker | None = None
    # From a method that holds words out itself: by direction, the rank of each one's answer.
    held_out: dict[LanguagePair, np.ndarray] = field(default_factory=dict)
    rehearsal: Rehearsal | None = None
    tables: Mapping[str, Floats] = field(default_factory=dict)  # of a `SharedSpace` that has searched the maps


def normalisation(default: Recipe) -> Any:
    return setting(default, "steps applied to the vectors before the map")


@dataclass(frozen=True)
class Method(ABC):
    """A way of learning maps. A subclass is a frozen dataclass, whose fields are its settings."""

    needs_pairs: ClassVar[bool] = True
    derives_pairs: ClassVar[bool] = False  # whether two-hop pairs fill in, unasked, where direct ones are few
    takes_frozen: ClassVar[bool] = False
    takes_initial: ClassVar[bool] = False
    is_slow: ClassVar[bool] = False  # whether the check of its alignment should avoid training it again

    normalise: Recipe = normalisation("unit,centre,unit")

    def check(self, languages: list[str]) -> None:  # noqa: B027 - optional
        """Raise UdictError, before any work, if these settings cannot serve these languages."""

    def own_vectors(
        self, texts: Library, languages: Sequence[str], seed: int, reporter: Reporter
    ) -> dict[str, Vectors] | None:
        """For a method that learns vectors from the texts: these, which `fit` then gets in place of stored ones."""
        return None

    @abstractmethod
    def fit(self, job: Job) -> Solution: ...

    def trial(self, job: Job) -> Maps:
        """Maps from a job that lacks some words, on which the alignment is then judged."""
        return self.fit(job).maps


def get_method(name: str, settings: Mapping[str, Any] | None = None) -> Method:
    kind = plugins.load("method", name, Method)  # type: ignore[type-abstract]
    try:
        return configure(kind, settings or {}, f"the method {name}")
    except UdictError:
        raise
    except (Exception, SystemExit) as error:  # such as a plugin without `fit`, or with a setting that has no default
        raise plugins.unusable("method", name, error) from error


def list_methods(name: str | None = None) -> list[dict[str, Any]]:
    """The name, summary and settings of one method, or of all. A broken plugin has its fault as its summary."""
    described: list[dict[str, Any]] = []
    names = [name] if name else plugins.names("method")
    for found in names:
        try:
            method = get_method(found)
        except UdictError as error:
            if name:
                raise
            described.append({"name": found, "summary": str(error), "settings": {}})
            continue
        settings = {
            f.name: {"default": getattr(method, f.name), "help": f.metadata.get("help", "")} for f in fields(method)
        }
        described.append({"name": found, "summary": (method.__doc__ or "").partition("\n")[0], "settings": settings})
    return described
