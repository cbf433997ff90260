"""A model or a checkpoint as bytes, as a worker hands it over to be stored."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from udict.methods.base import Checkpoint, Metric
from udict.model.files import serialise
from udict.model.model import Model
from udict.model.record import RunRecord


@dataclass(frozen=True)
class Snapshot:
    files: dict[str, bytes]
    record: RunRecord
    metrics: list[Metric]
    epoch: int | None = None  # of a checkpoint

    @classmethod
    def of(cls, model: Model, metrics: Iterable[Metric]) -> Self:
        return cls(serialise(model), model.record, list(metrics))

    @classmethod
    def at(cls, checkpoint: Checkpoint, model: Model) -> Self:
        return cls(serialise(model, checkpoint.state), model.record, checkpoint.metrics, checkpoint.epoch)
