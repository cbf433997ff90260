"""What a sweep's worker does: train, score, and hand back the results. It touches no database."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from udict.base.languages import LanguagePair
from udict.evaluation.scores import score
from udict.methods.base import Checkpoint, Metric
from udict.model.model import Model
from udict.operations.discovery import get_backend
from udict.training.plan import Plan
from udict.training.snapshot import Snapshot


@dataclass(frozen=True)
class Scoring:
    tests: Mapping[LanguagePair, list[tuple[str, str]]]
    retrieval: str | None

    def apply(self, model: Model) -> list[dict[str, Any]]:
        return [score(model, pairs, *link, retrieval=self.retrieval).as_json() for link, pairs in self.tests.items()]


@dataclass(frozen=True)
class Task:
    subject: Plan | Model  # a model, where the run is there and only lacks scores
    backend: str
    scorings: dict[str, Scoring]
    curve: bool = False  # also score every checkpoint, by the first scoring
    keep_checkpoints: bool = False


@dataclass(frozen=True)
class Outcome:
    snapshots: list[Snapshot]
    scores: dict[str, list[dict[str, Any]]]


def perform(task: Task) -> Outcome:
    snapshots = []

    def reached(checkpoint: Checkpoint, model: Model) -> None:
        curve: list[Metric] = []
        if task.curve:
            for result in next(iter(task.scorings.values())).apply(model):
                direction = f"{result['source']}-{result['target']}"
                curve += [(checkpoint.epoch, f"test P@{k}", direction, result[f"p{k}"]) for k in (1, 5, 10)]
        snapshot = Snapshot.at(replace(checkpoint, metrics=checkpoint.metrics + curve), model)
        snapshots.append(snapshot if task.keep_checkpoints else replace(snapshot, files={}))

    if isinstance(task.subject, Model):
        model = task.subject
    else:
        model, metrics = task.subject.train(get_backend(task.backend), on_checkpoint=reached)
        snapshots.append(Snapshot.of(model, metrics))
    return Outcome(snapshots, {key: scoring.apply(model) for key, scoring in task.scorings.items()})
