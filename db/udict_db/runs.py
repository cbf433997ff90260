"""Training runs, with their metrics and checkpoints. Models are files, named by their checksum."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, delete, insert, select, union, update

from udict_db.schema import checkpoints, metrics, run_vectors, runs, scores

Metric = tuple[int, str, str, float]  # epoch, name, subject, value


@dataclass(frozen=True)
class Run:
    id: int
    name: str
    created: datetime
    fingerprint: str
    provenance: dict[str, Any]
    model: str | None

    @property
    def languages(self) -> list[str]:
        return self.provenance["languages"]


def every(connection: Connection) -> list[Run]:
    return [Run(**row._asdict()) for row in connection.execute(select(runs).order_by(runs.c.created, runs.c.id))]


def names(connection: Connection) -> set[str]:
    return set(connection.scalars(select(runs.c.name)))


def named(connection: Connection, name: str) -> Run | None:
    row = connection.execute(select(runs).where(runs.c.name == name)).first()
    return Run(**row._asdict()) if row else None


def latest(connection: Connection) -> Run | None:
    """The run that was the last to finish."""
    query = select(runs).where(runs.c.model.is_not(None)).order_by(runs.c.created.desc(), runs.c.id.desc())
    row = connection.execute(query.limit(1)).first()
    return Run(**row._asdict()) if row else None


def create(
    connection: Connection, name: str, fingerprint: str, provenance: dict[str, Any], vectors: Mapping[str, str]
) -> Run:
    """Add an unfinished run, which holds on to the `vectors` (a checksum per language) from now on."""
    values = {"name": name, "created": _now(), "fingerprint": fingerprint, "provenance": provenance}
    connection.execute(insert(runs).values(values))
    run = _as_stored(connection, name)
    for language, checksum in vectors.items():
        connection.execute(insert(run_vectors).values(run_id=run.id, language=language, checksum=checksum))
    return run


def finish(connection: Connection, run: Run, model: str, provenance: dict[str, Any]) -> Run:
    change = update(runs).where(runs.c.id == run.id).values(model=model, provenance=provenance, created=_now())
    connection.execute(change)
    return _as_stored(connection, run.name)


def remove(connection: Connection, run: Run) -> None:
    connection.execute(delete(runs).where(runs.c.id == run.id))


def add_metrics(connection: Connection, run: Run, values: Iterable[Metric]) -> None:
    if rows := [dict(zip(metrics.c.keys(), (run.id, *metric), strict=True)) for metric in values]:
        connection.execute(insert(metrics), rows)


def metrics_of(connection: Connection, run: Run) -> list[Metric]:
    rows = connection.execute(select(*list(metrics.c)[1:]).where(metrics.c.run_id == run.id))
    return sorted((epoch, name, subject, value) for epoch, name, subject, value in rows)


def add_checkpoint(connection: Connection, run: Run, epoch: int, model: str) -> None:
    connection.execute(insert(checkpoints).values(run_id=run.id, epoch=epoch, model=model))


def keep_checkpoints(connection: Connection, run: Run, epochs: Collection[int]) -> None:
    connection.execute(delete(checkpoints).where(checkpoints.c.run_id == run.id, checkpoints.c.epoch.not_in(epochs)))


def checkpoints_of(connection: Connection, run: Run) -> dict[int, str]:
    query = select(checkpoints.c.epoch, checkpoints.c.model).where(checkpoints.c.run_id == run.id)
    return {row.epoch: row.model for row in connection.execute(query.order_by(checkpoints.c.epoch))}


def add_score(connection: Connection, run: Run, key: str, result: Any) -> None:
    connection.execute(delete(scores).where(scores.c.run_id == run.id, scores.c.key == key))
    connection.execute(insert(scores).values(run_id=run.id, key=key, result=result))


def score_of(connection: Connection, run: Run, key: str) -> Any:
    return connection.scalar(select(scores.c.result).where(scores.c.run_id == run.id, scores.c.key == key))


def models_in_use(connection: Connection) -> set[str]:
    finished = select(runs.c.model).where(runs.c.model.is_not(None))
    return set(connection.scalars(union(finished, select(checkpoints.c.model))))


def _as_stored(connection: Connection, name: str) -> Run:
    """Read back by a query, since SQLite has RETURNING only from 3.35 on."""
    return Run(**connection.execute(select(runs).where(runs.c.name == name)).one()._asdict())


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
