"""What a method is given, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from udict import plugins
from udict.backend import Backend
from udict.datasets.pairs import Pairs
from udict.languages import LanguagePair
from udict.reporting import QUIET, Reporter
from udict.settings import configure, setting
from udict.space import Space
from udict.vectors import Floats

DEFAULT_METHOD = "spectral"

Maps = dict[str, Floats]
"""For each language a host matrix (its width, the shared width)."""

Recipe = Literal["none", "unit", "centre", "unit,centre", "centre,unit", "unit,centre,unit"]


@dataclass
class Job:
    backend: Backend
    spaces: dict[str, Space]
    pairs: dict[LanguagePair, Pairs]  # each language pair once, in the order of `spaces`; none is empty
    seed: int = 0
    reporter: Reporter = QUIET

    def random(self, *stream: int) -> np.random.Generator:
        """A generator that depends only on the seed and `stream`, so that any backend draws the same."""
        return np.random.default_rng([self.seed, *stream])


@dataclass
class Solution:
    maps: Maps
    report: dict[str, Any] = field(default_factory=dict)  # stored with the run


def normalisation(default: Recipe) -> Any:
    return setting(default, "steps applied to the vectors before the map")


@dataclass(frozen=True)
class Method(ABC):
    """A way of learning maps. A subclass is a frozen dataclass, whose fields are its settings."""

    normalise: Recipe = normalisation("unit,centre,unit")

    @abstractmethod
    def fit(self, job: Job) -> Solution: ...


def get_method(name: str, settings: Mapping[str, Any] | None = None) -> Method:
    kind = plugins.load("method", name, Method)  # type: ignore[type-abstract]
    return configure(kind, settings or {}, f"the method {name}")
