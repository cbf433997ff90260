"""Sweep files: grids of runs, and the published figures to set beside them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from udict.base.errors import UdictError, bad_input
from udict.base.settings import read_toml

MOST_RUNS = 100_000
_FILE_KEYS = ("title", "datasets", "experiment")
_EXPERIMENT_KEYS = ("name", "settings", "published", "curve", "keep_checkpoints")
# A list under one of these is an axis of the grid.
_AXES = (
    "langs",
    "method",
    "dict",
    "dataset",
    "vectors",
    "seed",
    "init",
    "test",
    "test_dataset",
    "split",
    "retrieval",
    "direction",
)
_PLURALS = {"methods": "method", "seeds": "seed", "dicts": "dict"}


@dataclass(frozen=True)
class Cell:
    """One point of an experiment's grid."""

    experiment: str
    options: dict[str, Any]
    settings: dict[str, Any]
    varied: dict[str, Any]  # the options and settings in which it differs from its experiment's other cells
    published: dict[str, Any]

    @property
    def label(self) -> str:
        return " ".join(
            f"{key}={'+'.join(value) if isinstance(value, list) else value}" for key, value in self.varied.items()
        )


@dataclass(frozen=True)
class Sweep:
    path: Path
    title: str
    datasets: dict[str, dict[str, Any]]  # by name: the arguments of `create_dataset`, and `published`
    cells: list[Cell]


def read_sweep(path: Path, overrides: Mapping[str, Any] | None = None) -> Sweep:
    """Keys at the top of the file hold for every [[experiment]]; with none, the file is one experiment."""
    content = read_toml(path)
    common = {key: value for key, value in content.items() if key not in _FILE_KEYS}
    try:
        cells: list[Cell] = []
        for number, own in enumerate(content.get("experiment", [{}]), 1):
            settings = common.get("settings", {}) | own.get("settings", {}) | dict(overrides or {})
            name = own.get("name", f"{path.stem} {number}" if own else common.get("name", path.stem))
            cells += _cells(common | own | {"name": name, "settings": settings}, path.parent)
        datasets = {name: dict(recipe) for name, recipe in content.get("datasets", {}).items()}
    except UdictError as error:
        raise bad_input(path, None, str(error).rstrip(".")) from None
    except (TypeError, AttributeError, ValueError):
        cause = (
            "expected [[experiment]] tables, [datasets.NAME] tables, `settings` as a table and `published` as a list"
        )
        raise bad_input(path, None, cause) from None
    return Sweep(path, str(content.get("title", path.stem)), datasets, cells)


def _cells(experiment: dict[str, Any], folder: Path) -> Iterator[Cell]:
    experiment = {_PLURALS.get(key, key): value for key, value in experiment.items()}
    axes = _axes(experiment)
    for values in product(*axes.values()):
        chosen = dict(zip(axes, values, strict=True))
        options = {key: value for (group, key), value in chosen.items() if group == "option"}
        settings = {key: value for (group, key), value in chosen.items() if group == "setting"}
        varied = {key: value for (group, key), value in chosen.items() if len(axes[group, key]) > 1}
        _check_types(options)
        published = _published(experiment.get("published", []), options | settings)
        options |= {key: bool(experiment.get(key)) for key in ("curve", "keep_checkpoints")}
        if "test" in options:
            options["test"] = folder / options["test"]
        yield Cell(str(experiment["name"]), options, settings, varied, published)


def _axes(experiment: dict[str, Any]) -> dict[tuple[str, str], list[Any]]:
    """The values to try, by ("option" or "setting", key)."""
    if strangers := experiment.keys() - {*_AXES, *_EXPERIMENT_KEYS}:
        known = ", ".join([*_FILE_KEYS, *_AXES, *_EXPERIMENT_KEYS])
        raise UdictError(f"there is no key '{min(strangers)}'; choose from {known}")
    langs = experiment.get("langs")
    if not langs:
        raise UdictError('name the languages, as in langs = ["eng", "ita"]')
    given = {("option", key): experiment[key] for key in _AXES if key in experiment}
    given |= {("setting", key): value for key, value in experiment["settings"].items()}
    if isinstance(langs, list) and all(isinstance(code, str) and "," not in code for code in langs):
        given["option", "langs"] = ",".join(langs)  # one list of languages, not an axis
    axes = {key: value if isinstance(value, list) else [value] for key, value in given.items()}
    if not 0 < prod(map(len, axes.values())) <= MOST_RUNS:
        raise UdictError(f"a grid must have from 1 to {MOST_RUNS:,} runs; look for an empty or a huge list")
    return axes


def _published(entries: list[dict[str, Any]], cell: Mapping[str, Any]) -> dict[str, Any]:
    """The figures of the entries whose `where` fits a cell's options and settings."""
    figures: dict[str, Any] = {}
    for entry in entries:
        if all(cell.get(key) == value for key, value in entry.get("where", {}).items()):
            figures |= {key: value for key, value in entry.items() if key != "where"}
    return figures


def _check_types(options: Mapping[str, Any]) -> None:
    for key, value in options.items():
        if key == "seed":
            if type(value) is not int or value < 0:
                raise UdictError(f"a seed is a whole number from 0, not {value!r}")
            continue
        is_several = key in ("langs", "dict", "vectors") and isinstance(value, list)
        parts = value if is_several else [value]
        if not all(isinstance(part, str) for part in parts):
            raise UdictError(f"{key} takes text, not {value!r}")
