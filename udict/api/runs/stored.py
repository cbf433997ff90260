"""Finding, opening and deleting runs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from udict.api.home.home import Home
from udict.base.errors import UdictError, unknown
from udict.base.languages import languages
from udict.model.cache import ArrayCache
from udict.model.model import Model
from udict.model.record import RunRecord
from udict.operations.contract import Backend
from udict.operations.discovery import get_backend
from udict_db import runs
from udict_db.runs import Metric, Run

_NO_RUN = "train one with `udict train --langs eng,ita,spa`"


@dataclass(frozen=True)
class RunDetails:
    run: Run
    metrics: list[Metric]
    checkpoints: list[int]  # the epochs that can be named as RUN@EPOCH

    @property
    def record(self) -> RunRecord:
        return record_of(self.run)


def record_of(run: Run) -> RunRecord:
    """A run's `provenance`, typed."""
    return RunRecord.from_json(run.provenance)


def list_runs(home: Home) -> list[Run]:
    with home.read() as connection:
        return runs.every(connection)


def latest_with(home: Home, langs: str | Iterable[str] | None) -> Run | None:
    """The last run to finish that has these languages, if any are named and any has."""
    finished = [run for run in reversed(list_runs(home)) if run.model] if langs else []
    return next(
        (run for run in finished if set(languages(langs or (), among=run.languages)) <= set(run.languages)), None
    )


def show_run(home: Home, run: str | Run | None = None) -> RunDetails:
    with home.read() as connection:
        found = find_run(connection, run)
        return RunDetails(found, runs.metrics_of(connection, found), list(runs.checkpoints_of(connection, found)))


def delete_run(home: Home, run: str | Run) -> None:
    """Delete a run, with the files that only it used."""
    with home.write() as connection:
        runs.remove(connection, find_run(connection, run))
    home.tidy()


def load_run(
    home: Home, run: str | Run | None = None, *, backend: str | Backend = "numpy", cache: bool = True
) -> Model:
    """The model of the run named, of a checkpoint `RUN@EPOCH`, or of the latest run.

    With `cache`, what searches compute is kept on disk for the next process.
    """
    model = open_run(home, run, backend=backend, cache=cache)
    if not model.maps:
        raise UdictError(
            f"The run '{model.record.run}' has no shared space, since fewer than two of its languages had vectors. "
            "It serves `translate`, `export dictionary` and `eval --retrieval combined`."
        )
    return model


def open_run(home: Home, run: str | Run | None, *, backend: str | Backend, cache: bool) -> Model:
    """The same, also of a run that has only a ranker of the evidence."""
    name, checksum = _locate_model(home, run)
    data = home.open_model(checksum)
    data = replace(data, record=replace(data.record, run=name))
    if backend == "auto":  # opened now, so that the home's reporter hears why a GPU is passed over
        backend = get_backend(backend, reporter=home.reporter)
    return Model.of(data, backend, ArrayCache(home.cache / "arrays", checksum) if cache else None)


def _locate_model(home: Home, run: str | Run | None) -> tuple[str, str]:
    """The full name of a run or a checkpoint, and the checksum of its model."""
    if isinstance(run, str) and "@" in run:
        name, _, epoch = run.partition("@")
        with home.read() as connection:
            found = find_run(connection, name)
            stored = {str(number): model for number, model in runs.checkpoints_of(connection, found).items()}
        if epoch not in stored:
            raise unknown(f"checkpoint of {found.name} at epoch", epoch, stored, "train with --keep-checkpoints")
        return f"{found.name}@{epoch}", stored[epoch]
    with home.read() as connection:
        found = find_run(connection, run)
    if not found.model:
        raise UdictError(f"The run '{found.name}' has not finished; continue it with `udict train --resume`.")
    return found.name, found.model


def find_run(connection: Connection, run: str | Run | None) -> Run:
    if run is None:
        if latest := runs.latest(connection):
            return latest
        raise UdictError(f"There is no run yet; {_NO_RUN}.")
    name = run if isinstance(run, str) else run.name
    found = runs.named(connection, name) if name.isprintable() else None
    if found:
        return found
    raise unknown("run", name, [known.name for known in runs.every(connection)][-20:], _NO_RUN)
