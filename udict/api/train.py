"""Training a run and storing it."""

import time
from collections.abc import Mapping
from typing import Any

from udict import model_files, training
from udict.api import training_data
from udict.api.home import Home, checked_name
from udict.api.pairs import Names, as_list
from udict.backend import Backend, get_backend
from udict.errors import UdictError
from udict.languages import languages
from udict.methods import DEFAULT_METHOD, get_method
from udict_db import runs
from udict_db.runs import Run


def train(
    home: Home,
    langs: Names,
    *,
    dicts: Names = (),
    vectors: Names | Mapping[str, str] = (),
    method: str = DEFAULT_METHOD,
    settings: Mapping[str, Any] | None = None,
    backend: str | Backend = "auto",
    name: str | None = None,
    seed: int = 0,
) -> Run:
    """Learn one map per language from the dictionaries `dicts`, or from all, and store the result as a run."""
    codes, learner, device = languages(langs, at_least=2), get_method(method, settings), get_backend(backend)
    data = training_data.from_dictionaries(home, codes, as_list(dicts), vectors)
    job = training.prepare(learner, data.vectors, data.pairs, device, seed, home.reporter)
    provenance = training.describe(method, learner, job) | data.provenance
    for link, count in provenance["pairs"].items():
        home.reporter.say(f"{link}: {count:,} pairs")
    started = time.perf_counter()
    solution = learner.fit(job)
    provenance |= {"seconds": round(time.perf_counter() - started, 3)} | solution.report
    model = training.model_of(job, solution, provenance)
    with home.write() as connection:
        name = checked_name("run", name or f"{method}-{len(runs.every(connection)) + 1}", "@")
        if runs.named(connection, name):
            raise UdictError(f"There is a run named '{name}' already; choose another --name, or delete it.")
        held = {lang: home.keep_vectors(found) for lang, found in data.vectors.items()}
        run = runs.create(connection, name, "", provenance, held)
        return runs.finish(connection, run, home.keep_model(model_files.serialise(model)), provenance)
