"""Storing a run as it trains. Until its first checkpoint or its end, nothing of it is in the store."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from sqlalchemy import Connection

from udict.api.home.home import Home
from udict.base.errors import UdictError
from udict.methods.base import Checkpoint
from udict.model import files as model_files
from udict.training.plan import Plan
from udict.training.snapshot import Snapshot
from udict_db import runs
from udict_db.runs import Run


class Recorder:
    def __init__(self, home: Home, plan: Plan, name: str | None, *, keep_checkpoints: bool) -> None:
        """Take up the run of this plan that has the `name`, or with no name an unfinished one, if there is one."""
        self._home = home
        self._plan = plan
        self._name = name
        self._keep = keep_checkpoints
        with home.read() as connection:
            same = [run for run in runs.every(connection) if run.fingerprint == plan.fingerprint]
            self.run = next((run for run in same if (run.name == name if name else not run.model)), None)
            if not self.run:
                self._free_name(connection)

    def last_checkpoint(self) -> Checkpoint | None:
        with self._home.read() as connection:
            stored = runs.checkpoints_of(connection, self.run) if self.run else {}
        if not stored:
            return None
        epoch, name = max(stored.items())
        maps = self._home.open_model(name).maps
        return Checkpoint(epoch, maps, model_files.read_state(self._home.folder("models", name)))

    def store(self, *snapshots: Snapshot, scores: Mapping[str, Any] | None = None) -> Run:
        """Add checkpoints, or the finished model and its scores, in one transaction."""
        with self._home.write() as connection:
            run = self.run or self._create(connection, snapshots[0])
            if runs.named(connection, run.name) != run:
                raise UdictError(f"The run '{run.name}' was deleted while it trained; train it again.")
            for snapshot in snapshots:
                runs.add_metrics(connection, run, snapshot.metrics)
                if snapshot.epoch is None:
                    run = runs.finish(connection, run, self._home.keep_model(snapshot.files), snapshot.record.as_json())
                elif snapshot.files:
                    runs.add_checkpoint(connection, run, snapshot.epoch, self._home.keep_model(snapshot.files))
                if not self._keep:
                    runs.keep_checkpoints(connection, run, [] if snapshot.epoch is None else [snapshot.epoch])
            for key, result in (scores or {}).items():
                runs.add_score(connection, run, key, result)
        self.run = run
        self._home.tidy()
        return run

    def _create(self, connection: Connection, snapshot: Snapshot) -> Run:
        # The vectors are stored again if they were removed while the run trained.
        held = {lang: self._home.keep_vectors(found) for lang, found in self._plan.vectors.items()}
        name = self._free_name(connection)
        return runs.create(connection, name, self._plan.fingerprint, snapshot.record.as_json(), held)

    def _free_name(self, connection: Connection) -> str:
        taken = runs.names(connection)
        if self._name in taken:
            raise UdictError(f"There is a run named '{self._name}' already; choose another --name, or delete it.")
        numbered = (f"{self._plan.method_name}-{number}" for number in count(len(taken) + 1))
        return self._name or next(name for name in numbered if name not in taken)
