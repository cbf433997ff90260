"""A model on disk: `model.json` and `arrays.npz`, neither of which can run code.

A home and an export hold the same two files. An export names the arrays by their content, and says so in `model.json`.
"""

import io
import json
import zipfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from udict.base.errors import UdictError
from udict.base.files import checksum, new_file
from udict.data.vectors import Vectors
from udict.model.data import ModelData
from udict.model.record import RunRecord
from udict.retrieval.ranker import Ranker
from udict.retrieval.space import Normaliser

FORMAT = 2  # 2 has the verdict on the alignment, which a reader of 1 would not heed
_STATE = "state "
_TABLE = "table "
_DESCRIPTION = "model.json"
_ARRAYS = "arrays.npz"
FILES = (_DESCRIPTION, _ARRAYS)


def serialise(
    model: ModelData, state: Mapping[str, np.ndarray] | None = None, *, name_by_content: bool = False
) -> dict[str, bytes]:
    """The name and content of each file, in the order of `FILES`. `state` is a checkpoint's."""
    description = _describe(model)
    archive = _archive(model, state or {})
    name = _ARRAYS
    if name_by_content:
        name = f"arrays-{checksum([archive])[:16]}.npz"
        description["arrays"] = name
    return {_DESCRIPTION: json.dumps(description, indent=1).encode(), name: archive}


def write(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Write what `serialise` gave. The description comes last, so it never names arrays that are not there."""
    for name in reversed(list(contents)):
        with new_file(folder / name) as stream:
            stream.write(contents[name])


def _describe(model: ModelData) -> dict[str, Any]:
    return {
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
        "combiner": model.combiner,
    }


def _archive(model: ModelData, state: Mapping[str, np.ndarray]) -> bytes:
    arrays: dict[str, Any] = {_STATE + name: array for name, array in state.items()}
    for lang in model.languages:
        arrays[f"map {lang}"] = model.maps[lang]
        arrays[f"mean {lang}"] = model.normalisers[lang].mean
        arrays[f"sample {lang}"] = model.sample(lang).matrix
    for (first, second), rows in model.training_pairs.items():
        arrays[f"pairs {first} {second}"] = rows.astype(np.int32)
    arrays |= {_TABLE + key: table for key, table in model.tables.items()}
    if model.ranker:
        arrays |= model.ranker.arrays()
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, **arrays)
    return archive.getvalue()


def read_arrays(folder: Path, name: str = _ARRAYS) -> dict[str, np.ndarray]:
    with np.load(folder / Path(name).name) as archive:
        return dict(archive)


def read_model(folder: Path, open_vectors: Callable[[str, str], Vectors]) -> ModelData:
    """`open_vectors` takes a language and the checksum of the vectors that it was trained on, when first needed."""
    try:
        description = json.loads((folder / _DESCRIPTION).read_bytes())
        if description["format"] > FORMAT:
            raise UdictError(f"The model in {folder} was written by a newer udict; upgrade udict to open it.")
        arrays = read_arrays(folder, description.get("arrays", _ARRAYS))
        languages = description["languages"]
        samples = {lang: Vectors(entry["sample"], arrays[f"sample {lang}"]) for lang, entry in languages.items()}
        for lang, sample in samples.items():
            sample.checksum = languages[lang]["vectors"]
        pairs = {tuple(key.split()[1:]): rows for key, rows in arrays.items() if key.startswith("pairs ")}
        return ModelData(
            maps={lang: arrays[f"map {lang}"] for lang in languages},
            normalisers={lang: Normaliser(languages[lang]["normalise"], arrays[f"mean {lang}"]) for lang in languages},
            vectors=_OnDemand({lang: entry["vectors"] for lang, entry in languages.items()}, open_vectors),
            record=RunRecord.from_json(description["provenance"]),
            training_pairs={(first, second): rows for (first, second), rows in pairs.items()},
            samples=samples,
            ranker=Ranker.from_arrays(arrays),
            combiner=description.get("combiner"),
            tables=_named(_TABLE, arrays),
        )
    except (FileNotFoundError, NotADirectoryError):
        raise UdictError(f"There is no model in {folder}: it needs model.json and the arrays that it names.") from None
    except (ValueError, KeyError, TypeError, AttributeError, EOFError, zipfile.BadZipFile) as error:
        raise UdictError(f"The model in {folder} is damaged ({error!r}); train or export it again.") from None


class _OnDemand(Mapping[str, Vectors]):
    def __init__(self, checksums: dict[str, str], open_vectors: Callable[[str, str], Vectors]) -> None:
        self._checksums = checksums
        self._open = open_vectors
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


def read_state(folder: Path) -> dict[str, np.ndarray]:
    """What a checkpoint holds beside its model."""
    return _named(_STATE, read_arrays(folder))


def _named(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
