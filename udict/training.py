"""From vectors and pairs to a model, with no database."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

import udict
from udict.backend import Backend
from udict.datasets.pairs import Pairs, check_connected
from udict.errors import UdictError
from udict.languages import LanguagePair
from udict.methods import Job, Method, Solution
from udict.model import Model
from udict.reporting import Reporter
from udict.space import Normaliser, Space
from udict.vectors import Vectors


def prepare(
    method: Method,
    vectors: Mapping[str, Vectors],
    pairs: Mapping[LanguagePair, Pairs],
    backend: Backend,
    seed: int,
    reporter: Reporter,
) -> Job:
    filled = {link: rows for link, rows in pairs.items() if len(rows)}
    check_connected(list(vectors), filled, "none of their pairs has vectors on both sides, so check the vectors")
    spaces = {lang: Space(found, Normaliser.fit(method.normalise, found), backend) for lang, found in vectors.items()}
    return Job(backend, spaces, filled, seed, reporter)


def describe(name: str, method: Method, job: Job) -> dict[str, Any]:
    """What decides the result of a job."""
    return {
        "languages": list(job.spaces),
        "method": name,
        "settings": asdict(method),
        "seed": job.seed,
        "backend": job.backend.name,
        "device": job.backend.describe(),
        "version": udict.__version__,
        "pairs": {f"{a},{b}": len(rows) for (a, b), rows in job.pairs.items()},
    }


def model_of(job: Job, solution: Solution, provenance: dict[str, Any]) -> Model:
    with np.errstate(over="ignore"):
        maps = {lang: np.ascontiguousarray(solution.maps[lang], np.float32) for lang in job.spaces}
    # Past this size the lengths of mapped vectors overflow.
    if diverged := [lang for lang, matrix in maps.items() if not np.abs(matrix).max() < 1e15]:
        raise UdictError(f"Training diverged: the map of {diverged[0]} is not finite; lower the rate.")
    return Model(
        maps,
        {lang: space.normaliser for lang, space in job.spaces.items()},
        {lang: space.vectors for lang, space in job.spaces.items()},
        provenance,
        {link: np.stack([rows.first, rows.second], axis=1) for link, rows in job.pairs.items()},
        backend_choice=job.backend,
    )
