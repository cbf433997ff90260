"""An exported model: the files of `files.py`, with each language's vectors in a folder beside them."""

import re
from pathlib import Path

from udict.base.errors import UdictError
from udict.base.files import SCRATCH_PREFIX, checksum, discard, scratch_folder
from udict.base.languages import language
from udict.data.vectors import Vectors
from udict.formats.writers.formats import check_folder_name
from udict.model import files
from udict.model.data import ModelData
from udict.retrieval.shared_space import NoVectors

_OWN_ENTRY = re.compile(rf"model\.json|arrays-[0-9a-f]+\.npz|vectors-[a-z0-9-]+|{re.escape(SCRATCH_PREFIX)}[0-9a-f]+")


def write_export(model: ModelData, folder: Path, *, maps_only: bool) -> None:
    """The parts are named by their content and `model.json` comes last, so an earlier model in the folder stays
    whole until the new one is."""
    _check_destination(folder)
    folder.mkdir(parents=True, exist_ok=True)
    contents = files.serialise(model, name_by_content=True)
    kept = set(contents)
    for lang in model.languages:
        if not maps_only and model.has_vectors(lang):
            name = _vectors_name(lang, model.vectors[lang].checksum)
            _write_vectors(model.vectors[lang], folder / name)
            kept.add(name)
    files.write(folder, contents)
    for entry in list(folder.iterdir()):
        if entry.name not in kept:
            discard(entry)


def read_export(folder: Path) -> ModelData:
    def open_vectors(lang: str, expected: str) -> Vectors:
        own = folder / _vectors_name(lang, expected)
        if not own.exists():
            raise NoVectors(f"The model in {folder} has no vectors of {lang}; give them as load(path, vectors=...).")
        found = Vectors.open(own, language=lang)
        if found.checksum != expected:
            raise UdictError(f"The vectors in {own} differ from those that the model was trained on; export it again.")
        return found

    return files.read_model(folder, open_vectors)


def _check_destination(folder: Path) -> None:
    check_folder_name(folder)
    if not folder.exists():
        return
    if not folder.is_dir() or not all(_OWN_ENTRY.fullmatch(entry.name) for entry in folder.iterdir()):
        raise UdictError(f"{folder} holds something other than a model; name a new or empty folder.")


def _write_vectors(vectors: Vectors, folder: Path) -> None:
    if _holds(folder, vectors.checksum):
        return
    with scratch_folder(folder.parent) as scratch:
        vectors.save(scratch)
        discard(folder)
        scratch.rename(folder)


def _vectors_name(lang: str, content: str) -> str:
    return f"vectors-{language(lang)}-{checksum([content.encode()])[:12]}"


def _holds(folder: Path, content: str) -> bool:
    try:
        return Vectors.open(folder).checksum == content
    except UdictError:
        return False
