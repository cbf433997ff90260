"""The short comparison with NumPy that a GPU must pass before `auto` takes it."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs
from threadpoolctl import threadpool_limits

import udict
from udict.base import plugins
from udict.base.errors import UdictError
from udict.base.files import checksum
from udict.operations.contract import Backend
from udict.operations.operation_checks import cause_of, operation_checks


def prove(backend: Backend, reference: Backend) -> None:
    """Raise UdictError unless the backend's operations give the reference's results, now or at an earlier call."""
    record = _record_of_pass(backend)
    with suppress(OSError):  # an unreadable cache costs time, not the answer
        if record and record.exists():
            return
    for name, check in operation_checks().items():
        try:
            with threadpool_limits(1):  # on a busy machine, BLAS's threads slow such small inputs many times over
                check.verify(check.run(backend), check.run(reference))
        except (Exception, SystemExit) as error:
            raise UdictError(
                f"The backend '{backend.spec}' fails the check '{name}' ({cause_of(error)}); "
                f"see `udict backends check {backend.spec}`."
            ) from error
    if record:
        with suppress(OSError):
            record.parent.mkdir(parents=True, exist_ok=True)
            record.touch()


def _record_of_pass(backend: Backend) -> Path | None:
    """An empty file, named for all that a pass depends on. It is about the machine, so it belongs to no home."""
    identity = backend.identify()
    if not identity:
        return None
    versions = [udict.__version__, np.__version__, plugins.version("backend", backend.name)]
    facts = json.dumps([backend.spec, backend.describe(), identity, versions])
    return platformdirs.user_cache_path("udict", appauthor=False) / "proven-backends" / checksum([facts.encode()])
