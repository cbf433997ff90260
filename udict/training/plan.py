"""From vectors and pairs to a model, with no database."""

import json
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from itertools import pairwise, permutations
from typing import Any

import numpy as np

import udict
from udict.base.errors import UdictError
from udict.base.files import checksum
from udict.base.languages import LanguagePair
from udict.base.progress import QUIET, Reporter
from udict.data.pairs import Pairs, check_connected
from udict.data.seen import Directions, Seen, unrevealed
from udict.data.vectors import Vectors
from udict.evidence.base import Knowledge
from udict.methods import held_out, validation
from udict.methods.base import Checkpoint, Job, Maps, Method, Metric, Solution
from udict.model.data import ModelData
from udict.model.model import Model
from udict.model.record import FixedSpace, HeldOutScore, Origins, RunRecord
from udict.model.searcher import Searcher
from udict.model.verdict import Verdict
from udict.operations.contract import Backend
from udict.ranking.teaching import Exercises
from udict.retrieval.ranker import Ranker
from udict.retrieval.space import Normaliser, Space
from udict.training import judging
from udict.training.code import code_checksum
from udict.training.weighing import fit_to_run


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
    origins: Origins = field(default_factory=Origins)
    base: Model | None = None  # a model to extend, whose languages stay as they are
    fixed: str | None = None  # a language whose original space is to be the shared one
    seen: Seen = field(default_factory=Seen)  # by that model, or by the one that `initial` comes from
    doubts: dict[str, str] = field(default_factory=dict)  # by language: why its vectors look wrong
    languages: Sequence[str] = ()  # with those that have no vectors; by default those that have
    exercises: Exercises = field(default_factory=dict)  # for the languages that have texts, or no vectors

    def __post_init__(self) -> None:
        self.languages = self.languages or list(self.vectors)
        if self.vectors:
            self.method.check(list(self.vectors))
        settled = self.base.languages if self.base else []
        if self.base or self.fixed:
            self._check_growth()
        if self._frozen_maps():
            self.method = self._method_beside_frozen()
        if self.base:
            self.seen |= self.base.seen
        self.pairs = _still_to_learn(self.pairs, settled)
        if self.seen.pairs:
            self.validation = unrevealed(self.validation, self.seen | Seen.of(self.pairs))
        self.validation = _still_to_learn(self.validation, settled)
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
            raise UdictError(
                f"--fix names {self.fixed}, which is not among the languages with vectors, {', '.join(self.vectors)}."
            )
        if self.base and set(self.languages) <= {*self.base.languages, *self.base.record.languages}:
            raise UdictError(f"The run has {', '.join(self.languages)} already; name a new language with --langs.")

    def _method_beside_frozen(self) -> Method:
        """The method with the settings that a shared space which is already there dictates. Others are refused."""
        width = next(iter(self._frozen_maps().values())).shape[1]
        dictated: dict[str, Any] = {"width": width, "power": None}
        if self.fixed or (self.base and self.base.record.fixed):
            dictated["normalise"] = "unit"  # the fixed space is not centred, so the others keep a mean to map onto it
        changes: dict[str, Any] = {}
        for setting in fields(self.method):
            if setting.name in dictated:
                changes[setting.name] = dictated[setting.name] or setting.default
                if getattr(self.method, setting.name) not in (setting.default, changes[setting.name]):
                    raise UdictError(
                        f"With --fix or --extend the shared space is given, so the setting {setting.name} "
                        "cannot change it; leave it out."
                    )
        return replace(self.method, **changes)

    def _frozen_maps(self) -> Maps:
        if self.fixed:
            return {self.fixed: np.eye(self.vectors[self.fixed].width, dtype=np.float32)}
        return self.base.maps if self.base else {}

    def describe(self) -> RunRecord:
        """The part of the run's record that is known before it trains."""
        named = {f"{a},{b}": rows for (a, b), rows in self.pairs.items()}
        return RunRecord(
            languages=list(self.languages),
            method=self.method_name,
            settings=asdict(self.method),
            seed=self.seed,
            version=udict.__version__,
            pairs={link: int(np.sum(~rows.derived)) for link, rows in named.items()},
            derived={link: int(rows.derived.sum()) for link, rows in named.items() if rows.derived.any()},
            origins=self.origins,
        )

    @cached_property
    def fingerprint(self) -> str:
        """Equal for plans that give the same model, whatever their inputs are called."""
        inputs = [(lang, found.checksum) for lang, found in self.vectors.items()]
        head = [
            udict.__version__,
            self.method_name,
            code_checksum(type(self.method)),
            asdict(self.method),
            self.seed,
            inputs,
            [*self.pairs, *self.validation],
            self.doubts,
            self.languages,
            self.origins.evidence,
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
        known = self.base.normalisers if self.base else {}
        spaces = {
            lang: Space(found, known.get(lang) or Normaliser.fit(self.method.normalise, found), backend)
            for lang, found in self.vectors.items()
        }
        frozen = self._frozen_maps()
        return Job(backend, spaces, self.pairs, self.seed, reporter, self.validation, self.initial, frozen, self.seen)

    def train(
        self,
        backend: Backend,
        reporter: Reporter = QUIET,
        resume: Checkpoint | None = None,
        on_checkpoint: Callable[[Checkpoint, Model], Any] = lambda checkpoint, model: None,
        knowledge: Knowledge | None = None,
    ) -> tuple[Model, list[Metric]]:
        """The model, and the metrics that no checkpoint carried.

        Given the `knowledge` that it will answer beside, the ranker of all evidence is fitted too,
        and the model holds what its first answers need.
        """
        started = time.perf_counter()
        job = self.job(backend, reporter)

        def finished(data: ModelData) -> Model:
            record = replace(data.record, seconds=round(time.perf_counter() - started, 3))
            return Model.of(replace(data, record=record), backend)

        job.resume = resume
        job.on_checkpoint = lambda checkpoint: on_checkpoint(checkpoint, finished(self._data(job, checkpoint.maps)))
        has_work = len(job.spaces) > len(job.frozen)
        solution = self.method.fit(job) if has_work else Solution(job.frozen)
        data = self._data(job, solution.maps)
        verdict, scores = self._judge(job, solution)
        record = replace(
            data.record, report=solution.report, validation=scores, unaligned=verdict.unaligned, alignment=verdict
        )
        _tell_of_narrowing(job, data)
        tables = {**(self.base.tables if self.base else {}), **solution.tables}
        data = replace(data, record=record, ranker=self._ranker(solution, scores), tables=tables)
        if self.base and self.origins.evidence == self.base.record.origins.evidence:  # it is to answer as before
            data = replace(data, combiner=self.base.combiner)
        elif knowledge:
            with reporter.task("Weighing the evidence"):
                combiner = fit_to_run(Model.of(data, backend), solution.rehearsal, self.exercises, knowledge)
            data = replace(data, combiner=combiner.as_json() if combiner else None)
        if knowledge:
            with reporter.task("Preparing the first answers"):
                data = Searcher(data, backend).made_ready()
        return finished(data), solution.metrics

    def _data(self, job: Job, maps: Maps) -> ModelData:
        validation.check_finite(maps)
        backend = job.backend
        return ModelData(
            maps=validation.as_stored({lang: maps[lang] for lang in self.vectors}),
            normalisers={lang: space.normaliser for lang, space in job.spaces.items()},
            vectors=dict(self.vectors),
            record=replace(self.describe(), backend=backend.spec, device=backend.describe(), fixed=self._fixed_space()),
            training_pairs=dict((Seen.of(self.pairs) | self.seen).pairs),
        )

    def _fixed_space(self) -> FixedSpace | None:
        if self.fixed:
            length = np.linalg.norm(self.vectors[self.fixed].matrix[:20_000], axis=1).mean()
            return FixedSpace(self.fixed, float(length))
        return self.base.record.fixed if self.base else None

    def _ranker(self, solution: Solution, scores: Mapping[str, HeldOutScore]) -> Ranker | None:
        ranker = solution.ranker
        if self.base and self.base.ranker:
            ranker = self.base.ranker.joined(ranker, self.base.languages)
            scores = {**(self.base.record.validation or {}), **scores}
        if ranker is None:
            return None
        directions = {f"{a}-{b}": (a, b) for a, b in permutations(self.vectors, 2)}
        accuracy = {directions[name]: score.p1 for name, score in scores.items()}
        return ranker.borrowing(list(self.vectors), accuracy)

    def _judge(self, job: Job, solution: Solution) -> tuple[Verdict, dict[str, HeldOutScore]]:
        """The verdict, and by direction the scores behind it."""
        earlier = self.base.verdict if self.base else Verdict()
        if len(job.spaces) == len(job.frozen):
            return earlier, {}
        with job.reporter.task("Checking the alignment"):
            verdict, ranks = judging.judge(self.method, job, solution, earlier, self.doubts)
        for reason in verdict.reasons.values():
            job.reporter.warn(reason)
        for lang in verdict.unchecked:
            job.reporter.warn(f"{lang} has too few pairs to check whether it has aligned; test it with `udict eval`")
        scores = {
            f"{a}-{b}": HeldOutScore(
                words=len(found),
                p1=float(np.mean(found == 1)),
                p10=float(np.mean(found <= 10)),
                two_hops=not self.validation and held_out.is_judged_by_two_hops(job, (a, b)),
            )
            for (a, b), found in ranks.items()
        }
        return verdict, scores


def _still_to_learn(pairs: Directions, settled: Collection[str]) -> Directions:
    return {link: rows for link, rows in pairs.items() if len(rows) and not set(link) <= set(settled)}


def _tell_of_narrowing(job: Job, model: ModelData) -> None:
    if not model.maps:
        return
    width = next(iter(model.maps.values())).shape[1]
    narrowest = min(job.spaces, key=lambda lang: job.spaces[lang].width)
    wider = [lang for lang, space in job.spaces.items() if space.width > width]
    if wider and width == job.spaces[narrowest].width:
        job.reporter.say(f"The shared space has {narrowest}'s width, {width}, which is less than {wider[0]}'s")
