"""How a backend is chosen and opened."""

import os
from dataclasses import dataclass

from udict.base import plugins
from udict.base.errors import UdictError
from udict.base.progress import QUIET, Reporter
from udict.operations.contract import CONTRACT, Backend


@dataclass(frozen=True)
class BackendStatus:
    name: str
    available: bool
    reason: str  # why not; empty where it is available
    device: str = ""
    package: str = ""


def requested_backend(choice: str | Backend) -> str:
    """A choice as text, which another process can open. UDICT_BACKEND, if it is set, stands for `auto`."""
    if isinstance(choice, Backend):
        return choice.spec
    if choice == "auto":
        return os.environ.get("UDICT_BACKEND") or "auto"
    return choice


def get_backend(choice: str | Backend = "auto", *, reporter: Reporter = QUIET) -> Backend:
    """Open the backend `NAME` or `NAME:DEVICE`.

    `auto` takes what UDICT_BACKEND names. Without that it takes the first GPU that agrees with NumPy, trying cupy
    and then the other plugins by name, or else numpy. The `reporter` is told why a GPU was passed over.
    """
    if isinstance(choice, Backend):
        return choice
    choice = requested_backend(choice)
    return _best_available(reporter) if choice == "auto" else _open(choice)


def _best_available(reporter: Reporter) -> Backend:
    reasons = []
    chosen = None
    for name in sorted(set(plugins.names("backend")) - {"numpy"}, key=lambda name: (name != "cupy", name)):
        try:
            chosen = _proven_gpu(name)
        except UdictError as error:
            reasons.append(str(error))
        except (Exception, SystemExit) as error:
            reasons.append(str(plugins.unusable("backend", name, error)))
        if chosen:
            break
    chosen = chosen or _open("numpy")
    for reason in reasons:
        reporter.warn(f"{reason} Using {chosen.spec if chosen.accelerated else 'the CPU'} instead.")
    return chosen


def _proven_gpu(name: str) -> Backend | None:
    """The backend, if it has a GPU that agrees with NumPy. None where it has no library for a GPU."""
    kind = _kind(name)
    if not kind.may_accelerate():
        return None
    backend = _open(name)
    if not backend.accelerated:
        # The default `may_accelerate` only says that it does not know; an override has found a GPU library.
        if kind.may_accelerate.__code__ is Backend.may_accelerate.__code__:
            return None
        raise UdictError(f"The backend '{name}' finds no GPU.")
    from udict.operations.gpu_proof import prove

    prove(backend, _open("numpy"))
    return backend


def list_backends() -> list[BackendStatus]:
    """Every installed backend, and whether it can be used."""
    statuses = []
    owners = {"auto": "udict"}
    for entry in plugins.declared("backend"):
        package = plugins.owner(entry)
        try:
            if entry.name in owners:
                raise UdictError(f"The name '{entry.name}' is taken by {owners[entry.name]}.")
            owners[entry.name] = package
            statuses.append(BackendStatus(entry.name, True, "", _open(entry.name).describe(), package))
        except UdictError as error:
            statuses.append(BackendStatus(entry.name, False, str(error), package=package))
    return statuses


def _kind(name: str) -> type[Backend]:
    kind = plugins.load("backend", name, Backend)  # type: ignore[type-abstract]
    if kind.contract != CONTRACT:
        remedy = (
            "upgrade udict" if isinstance(kind.contract, int) and kind.contract > CONTRACT else "upgrade the plugin"
        )
        raise UdictError(f"The backend '{name}' follows contract {kind.contract}, not {CONTRACT}; {remedy}.")
    return kind


def _open(choice: str) -> Backend:
    name, _, device = choice.partition(":")
    kind = _kind(name)
    try:
        backend = kind(device or None)
        if not hasattr(backend, "xp") or not backend.describe():
            raise UdictError("it must set xp and describe its device")
    except (Exception, SystemExit) as error:  # whatever a plugin raises must not end a command that only looked at it
        raise UdictError(f"The backend '{choice}' cannot be used: {str(error).rstrip('.') or repr(error)}.") from error
    backend.name = name
    backend.device_name = backend.device_name or device
    return backend
