"""A finished sweep as one table, with the published figures beside the obtained ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from udict.api.home.home import Home
from udict.api.runs.stored import show_run
from udict.api.selection.datasets import dataset_stats
from udict.base.settings import flattened
from udict.formats.sweep_files import Sweep
from udict_db import runs


@dataclass(frozen=True)
class SweepResult:
    title: str
    scores: list[dict[str, Any]]  # eval's JSON, with the experiment, what varies, the run, and `published` P@1/5/10
    facts: list[dict[str, Any]]  # other published figures: subject, figure, obtained, published


Place = tuple[str, str]  # of a cell's scores: its run's name, and their key


def collect(home: Home, spec: Sweep, places: Sequence[Place]) -> SweepResult:
    scores = []
    facts = []

    def compare(subject: str, published: Mapping[str, Any], obtained: Mapping[str, Any]) -> None:
        for figure, value in flattened(published).items():
            facts.append({"subject": subject, "figure": figure, "obtained": obtained.get(figure), "published": value})

    for name, recipe in spec.datasets.items():
        if published := recipe.get("published"):
            counts = dataset_stats(home, name, vectors=recipe.get("vectors", ()))
            compare(f"data set {name}", published, flattened({f"{c['source']}-{c['target']}": c for c in counts}))
    for cell, (name, key) in zip(spec.cells, places, strict=True):
        details = show_run(home, name)
        with home.read() as connection:
            results = runs.score_of(connection, details.run, key)
        head: dict[str, Any] = {"experiment": cell.experiment, "label": cell.label, "varied": cell.varied, "run": name}
        head["seconds"] = details.record.seconds
        scores += [
            head | result | {"published": cell.published.get(f"{result['source']}-{result['target']}")}
            for result in results
        ]
        measured = {
            f"{f'{metric} {subject}'.strip()}.{epoch}": value for epoch, metric, subject, value in details.metrics
        }
        compare(f"{cell.experiment} {cell.label}".strip(), cell.published.get("metrics", {}), measured)
    return SweepResult(spec.title, scores, facts)
