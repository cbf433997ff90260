"""A model on disk: `model.json` and `arrays.npz`, neither of which can run code."""

from __future__ import annotations

import io
import json
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from udict.base.errors import UdictError
from udict.data.vectors import Vectors
from udict.model.model import Model
from udict.retrieval.ranker import Ranker
from udict.retrieval.space import Normaliser

if TYPE_CHECKING:
    from udict.methods.base import Checkpoint, Metric

FORMAT = 2  # 2 has the verdict on the alignment, which a reader of 1 would not heed
_STATE = "state "
FILES = ("model.json", "arrays.npz")


def serialise(model: Model, extra_arrays: Mapping[str, np.ndarray] | None = None) -> dict[str, bytes]:
    """The content of each of `FILES`."""
    description = {
        "format": FORMAT,
        "case": "exact, then folded",  # how a word finds its vector; see `Vectors.find`
        "languages": {
            lang: {
                "normalise": model.normalisers[lang].recipe,
                "vectors": model.sample(lang).checksum,
                "sample": model.sample(lang).words,
            }
            for lang in model.languages
        },
        "provenance": model.provenance,
    }
    arrays: dict[str, Any] = dict(extra_arrays or {})
    for lang in model.languages:
        arrays[f"map {lang}"], arrays[f"mean {lang}"] = model.maps[lang], model.normalisers[lang].mean
        arrays[f"sample {lang}"] = model.sample(lang).matrix
    for (first, second), rows in model.training_pairs.items():
        arrays[f"pairs {first} {second}"] = rows.astype(np.int32)
    arrays |= model.ranker.arrays() if model.ranker else {}
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, **arrays)
    return dict(zip(FILES, (json.dumps(description, indent=1).encode(), archive.getvalue()), strict=True))


def read_arrays(folder: Path, name: str = "arrays.npz") -> dict[str, np.ndarray]:
    with np.load(folder / Path(name).name) as archive:
        return dict(archive)


def read_model(folder: Path, open_vectors: Callable[[str, str], Vectors]) -> Model:
    """`open_vectors` takes a language and the checksum of the vectors that it was trained on, when first needed."""
    try:
        description = json.loads((folder / "model.json").read_bytes())
        if description["format"] > FORMAT:
            raise UdictError(f"The model in {folder} was written by a newer udict; upgrade udict to open it.")
        arrays, languages = read_arrays(folder, description.get("arrays", FILES[1])), description["languages"]
        samples = {lang: Vectors(entry["sample"], arrays[f"sample {lang}"]) for lang, entry in languages.items()}
        for lang, sample in samples.items():
            sample.checksum = languages[lang]["vectors"]
        pairs = {tuple(key.split()[1:]): rows for key, rows in arrays.items() if key.startswith("pairs ")}
        return Model(
            maps={lang: arrays[f"map {lang}"] for lang in languages},
            normalisers={lang: Normaliser(languages[lang]["normalise"], arrays[f"mean {lang}"]) for lang in languages},
            vectors=_OnDemand({lang: entry["vectors"] for lang, entry in languages.items()}, open_vectors),
            provenance=description["provenance"],
            training_pairs={(first, second): rows for (first, second), rows in pairs.items()},
            samples=samples,
            ranker=Ranker.from_arrays(arrays),
        )
    except (FileNotFoundError, NotADirectoryError):
        raise UdictError(f"There is no model in {folder}: it needs model.json and the arrays that it names.") from None
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise UdictError(f"The model in {folder} is damaged ({error!r}); train or export it again.") from None


class _OnDemand(Mapping[str, Vectors]):
    def __init__(self, checksums: dict[str, str], open_vectors: Callable[[str, str], Vectors]) -> None:
        self._checksums, self._open = checksums, open_vectors
        self._opened: dict[str, Vectors] = {}

    def __getitem__(self, lang: str) -> Vectors:
        if lang not in self._opened:
            self._opened[lang] = self._open(lang, self._checksums[lang])
        return self._opened[lang]

    def __contains__(self, lang: object) -> bool:
        return lang in self._checksums

    def __iter__(self) -> Iterator[str]:
        return iter(self._checksums)

    def __len__(self) -> int:
        return len(self._checksums)


@dataclass(frozen=True)
class Snapshot:
    """A model as bytes, as a worker hands it over."""

    files: dict[str, bytes]
    provenance: dict[str, Any]
    metrics: list[Metric]
    epoch: int | None = None  # of a checkpoint

    @classmethod
    def of(cls, model: Model, metrics: Iterable[Metric]) -> Snapshot:
        return cls(serialise(model), model.provenance, list(metrics))

    @classmethod
    def at(cls, checkpoint: Checkpoint, model: Model) -> Snapshot:
        state = {_STATE + name: array for name, array in checkpoint.state.items()}
        return cls(serialise(model, state), model.provenance, checkpoint.metrics, checkpoint.epoch)


def read_state(folder: Path) -> dict[str, np.ndarray]:
    """What a checkpoint holds beside its model."""
    return {name.removeprefix(_STATE): array for name, array in read_arrays(folder).items() if name.startswith(_STATE)}
