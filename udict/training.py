"""From vectors and pairs to a model, with no database."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

import udict
from udict.backend import Backend
from udict.datasets.pairs import Pairs, check_connected
from udict.errors import UdictError
from udict.files import checksum
from udict.languages import LanguagePair
from udict.methods import Job, Maps, Method, validation
from udict.methods.base import Checkpoint, Metric
from udict.model import Model
from udict.reporting import QUIET, Reporter
from udict.space import Normaliser, Space
from udict.vectors import Vectors


@dataclass
class Plan:
    """Everything that decides the result of a run. It can be sent to another process."""

    method_name: str
    method: Method
    vectors: dict[str, Vectors]
    pairs: dict[LanguagePair, Pairs]
    seed: int = 0
    validation: dict[LanguagePair, Pairs] = field(default_factory=dict)
    initial: Maps | None = None
    origins: dict[str, Any] = field(default_factory=dict)  # where the inputs came from, for the record
    base: Model | None = None  # a model to extend, whose languages stay as they are
    fixed: str | None = None  # a language whose original space is to be the shared one

    def __post_init__(self) -> None:
        self.pairs, self.validation = (
            {k: rows for k, rows in d.items() if len(rows)} for d in (self.pairs, self.validation)
        )
        self.method.check(list(self.vectors))
        settled = self.base.languages if self.base else []
        if self.base or self.fixed:
            self._check_growth()
            self.pairs, self.validation = (
                {k: d[k] for k in d if not set(k) <= set(settled)} for d in (self.pairs, self.validation)
            )
        if self.method.needs_pairs:
            remedy = "none of their pairs has vectors on both sides, as `udict dataset stats` explains"
            check_connected(list(self.vectors), [*self.pairs, *pairwise(settled)], remedy)

    def _check_growth(self) -> None:
        if not self.method.takes_frozen:
            raise UdictError(
                f"The method {self.method_name} moves every language; --extend and --fix need joint or spectral."
            )
        if self.base and self.fixed:
            raise UdictError("An extended run keeps its shared space, so --extend does not go with --fix.")
        if self.fixed and self.fixed not in self.vectors:
            raise UdictError(f"--fix names {self.fixed}, which is not among the languages {', '.join(self.vectors)}.")
        if self.base and len(self.base.languages) == len(self.vectors):
            raise UdictError(f"The run has {', '.join(self.vectors)} already; name a new language with --langs.")

    def describe(self) -> dict[str, Any]:
        return {
            "languages": list(self.vectors),
            "method": self.method_name,
            "settings": asdict(self.method),
            "seed": self.seed,
            "version": udict.__version__,
            "pairs": {f"{a},{b}": int(np.sum(~rows.derived)) for (a, b), rows in self.pairs.items()},
            "derived": {
                f"{a},{b}": int(rows.derived.sum()) for (a, b), rows in self.pairs.items() if rows.derived.any()
            },
        } | self.origins

    @cached_property
    def fingerprint(self) -> str:
        """Equal for plans that give the same model, whatever their inputs are called."""
        inputs = [(lang, found.checksum) for lang, found in self.vectors.items()]
        head = [
            udict.__version__,
            self.method_name,
            asdict(self.method),
            self.seed,
            inputs,
            [*self.pairs, *self.validation],
        ]
        arrays = [
            column
            for split in (self.pairs, self.validation)
            for rows in split.values()
            for column in vars(rows).values()
        ]
        arrays += (self.base.maps if self.base else self.initial or {}).values()
        return checksum([json.dumps([head, self.fixed]).encode(), *(array.tobytes() for array in arrays)])

    def job(self, backend: Backend, reporter: Reporter = QUIET) -> Job:
        recipe, known, frozen = self.method.normalise, {}, {}
        if self.base:
            known, frozen = self.base.normalisers, self.base.maps
        elif self.fixed:
            frozen = {self.fixed: np.eye(self.vectors[self.fixed].width, dtype=np.float32)}
        if self.fixed or (self.base and "fixed" in self.base.provenance):
            recipe = "unit"  # the fixed space is not centred, so the others keep a mean to map onto its own
        normalisers = {lang: known.get(lang) or Normaliser.fit(recipe, found) for lang, found in self.vectors.items()}
        spaces = {lang: Space(found, normalisers[lang], backend) for lang, found in self.vectors.items()}
        return Job(backend, spaces, self.pairs, self.seed, reporter, self.validation, self.initial, frozen)

    def train(
        self,
        backend: Backend,
        reporter: Reporter = QUIET,
        resume: Checkpoint | None = None,
        on_checkpoint: Callable[[Checkpoint, Model], Any] = lambda checkpoint, model: None,
    ) -> tuple[Model, list[Metric]]:
        """The model, and the metrics that no checkpoint carried."""
        started, job = time.perf_counter(), self.job(backend, reporter)

        def model_of(maps: Maps) -> Model:
            validation.check_finite(maps)
            model = validation.model_of(job, {lang: maps[lang] for lang in self.vectors})
            timing = {
                "backend": backend.name,
                "device": backend.describe(),
                "seconds": round(time.perf_counter() - started, 3),
            }
            model.provenance = self.describe() | timing
            return model

        job.resume, job.on_checkpoint = resume, lambda checkpoint: on_checkpoint(checkpoint, model_of(checkpoint.maps))
        solution = self.method.fit(job)
        model = model_of(solution.maps)
        model.provenance |= solution.report
        model.ranker = solution.ranker
        if self.fixed:
            length = np.linalg.norm(self.vectors[self.fixed].matrix[:20_000], axis=1).mean()
            model.provenance["fixed"] = {"language": self.fixed, "length": float(length)}
        if base := self.base:
            model.training_pairs |= base.training_pairs
            model.provenance |= {"fixed": base.provenance["fixed"]} if "fixed" in base.provenance else {}
            model.ranker = base.ranker.joined(solution.ranker, base.languages) if base.ranker else solution.ranker
        return model, solution.metrics
