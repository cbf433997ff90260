"""Training, saving and loading a model with no database and no home folder."""

import json
import re
from collections.abc import Container, Iterable, Mapping
from pathlib import Path
from typing import Any

from udict.base.errors import UdictError
from udict.base.files import SCRATCH_PREFIX, checksum, discard, new_file, scratch_folder
from udict.base.languages import language, language_pair, languages
from udict.base.progress import QUIET, Reporter
from udict.data.pairs import NO_PAIRS, Pairs
from udict.data.survey import Column, Survey
from udict.data.vectors import Vectors
from udict.formats.writers.formats import check_folder_name
from udict.methods import DEFAULT_METHOD, get_method
from udict.model import files as model_files
from udict.model.model import Model, NoVectors
from udict.operations.discovery import Backend, get_backend
from udict.training.plan import Plan

_OWN_ENTRY = re.compile(rf"model\.json|arrays-[0-9a-f]+\.npz|vectors-[a-z0-9-]+|{re.escape(SCRATCH_PREFIX)}[0-9a-f]+")


def fit(
    vectors: Mapping[str, Any],
    pairs: Mapping[Any, Iterable[tuple[Any, Any]]] | Iterable[tuple[Any, Any]] = (),
    *,
    method: str = DEFAULT_METHOD,
    settings: Mapping[str, Any] | None = None,
    backend: str | Backend = "auto",
    seed: int = 0,
    extend: Model | None = None,
    fix: str | None = None,
    reporter: Reporter = QUIET,
) -> Model:
    """Train on vectors in memory.

    vectors: by language, gensim's KeyedVectors, (words, matrix), or a bare matrix whose words are its row numbers.
    pairs: by language pair, such as ("eng", "ita"), a list of (word, word); for two languages, just the list.
    extend: a model that gains these languages, while its own stay as they are; vectors given for one of its own
        must be of the space that it was trained on.
    fix: as `udict train --fix`.
    """
    opened = _by_language(vectors, extend.maps if extend else ())
    if extend:
        extend = extend.with_vectors({lang: found for lang, found in opened.items() if lang in extend.maps})
        opened = {lang: extend.vectors[lang] for lang in extend.languages} | opened
    codes = languages(opened, at_least=2)
    if not isinstance(pairs, Mapping):
        pairs = {tuple(codes): listed} if (listed := list(pairs)) else {}
    rows: dict[tuple[str, str], Pairs] = {}
    survey = Survey()
    for key, words in pairs.items():
        a, b = language_pair(key, opened)
        if lacking := {a, b} - opened.keys():
            raise UdictError(f"There are pairs of {min(lacking)}, but no vectors.")
        listed = list(words)
        if any(isinstance(pair, str) or len(pair) != 2 for pair in listed):
            raise UdictError(f"The pairs of {a} and {b} must each be (word, word).")
        first = Column.of([str(word) for word, _ in listed], opened[a])
        second = Column.of([str(word) for _, word in listed], opened[b])
        survey.of((a, b)).add(first, second)
        found = Pairs.of(first.rows, second.rows)
        link, found = ((a, b), found) if codes.index(a) < codes.index(b) else ((b, a), found.reversed())
        rows[link] = Pairs.union([rows.get(link, NO_PAIRS), found])
    plan = Plan(
        method,
        get_method(method, settings),
        opened,
        rows,
        seed,
        base=extend,
        fixed=fix and language(fix, codes),
        doubts=survey.doubts(opened),
    )
    return plan.train(get_backend(backend, reporter=reporter), reporter)[0]


def save(model: Model, folder: str | Path, *, maps_only: bool = False) -> None:
    """Write a model's folder. Its parts are named by their content and `model.json` comes last, so an earlier model
    in the folder stays whole until the new one is."""
    folder = Path(folder)
    check_folder_name(folder)
    if folder.exists() and (
        not folder.is_dir() or not all(_OWN_ENTRY.fullmatch(entry.name) for entry in folder.iterdir())
    ):
        raise UdictError(f"{folder} holds something other than a model; name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    description, arrays = model_files.serialise(model).values()
    files = {f"arrays-{checksum([arrays])[:16]}.npz": arrays}
    files["model.json"] = json.dumps(json.loads(description) | {"arrays": next(iter(files))}, indent=1).encode()
    kept = set(files)
    for lang in () if maps_only else filter(model.has_vectors, model.languages):
        kept.add(name := _vectors_name(lang, model.vectors[lang].checksum))
        if not _holds(folder / name, model.vectors[lang].checksum):
            with scratch_folder(folder) as scratch:
                model.vectors[lang].save(scratch)
                discard(folder / name)
                scratch.rename(folder / name)
    for name, content in files.items():
        with new_file(folder / name) as stream:
            stream.write(content)
    for entry in [entry for entry in folder.iterdir() if entry.name not in kept]:
        discard(entry)


def load(folder: str | Path, vectors: Mapping[str, Any] | None = None, *, backend: str | Backend = "numpy") -> Model:
    """Open an exported model.

    `vectors`, in any form that `fit` takes, stand in for the folder's or supply those that it lacks. They may have
    more or fewer words than the model was trained on, but must be of the same space.
    """
    folder = Path(folder)

    def open_vectors(lang: str, expected: str) -> Vectors:
        own = folder / _vectors_name(lang, expected)
        if not own.exists():
            raise NoVectors(f"The model in {folder} has no vectors of {lang}; give them as load(path, vectors=...).")
        if (found := Vectors.open(own)).checksum != expected:
            raise UdictError(f"The vectors in {own} differ from those that the model was trained on; export it again.")
        return found

    model = model_files.read_model(folder, open_vectors)
    model = model.with_vectors(_by_language(vectors or {}, model.maps))
    model.backend_choice = backend
    return model


def _by_language(vectors: Mapping[str, Any], known: Container[str]) -> dict[str, Vectors]:
    return {language(lang, known): Vectors.of(given) for lang, given in vectors.items()}


def _vectors_name(lang: str, content: str) -> str:
    return f"vectors-{language(lang)}-{checksum([content.encode()])[:12]}"


def _holds(folder: Path, content: str) -> bool:
    try:
        return Vectors.open(folder).checksum == content
    except UdictError:
        return False
