"""Holding a backend to the NumPy reference."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from udict.operations.contract import Backend
from udict.operations.discovery import get_backend
from udict.operations.operation_checks import Check, cause_of
from udict.testing.algorithm_checks import all_checks


@dataclass(frozen=True)
class CheckResult:
    name: str
    passed: bool
    reason: str = ""  # why it failed
    seconds: float | None = None
    numpy_seconds: float | None = None


def check_backend(backend: str | Backend, only: str = "") -> Iterator[CheckResult]:
    """Run each check whose name contains `only`."""
    subject = get_backend(backend)
    reference = get_backend("numpy")
    for name, check in all_checks().items():
        if only in name:
            try:
                times = _compare(check, subject, reference)
            except Exception as error:
                yield CheckResult(name, False, cause_of(error))
            else:
                yield CheckResult(name, True, "", *times)


def _compare(check: Check, subject: Backend, reference: Backend) -> tuple[float, float]:
    """Raises AssertionError on a difference. Returns the seconds that each backend took."""
    results = []
    times = []
    for backend in (subject, reference):
        for _ in range(2 if check.warm_up else 1):
            started = time.perf_counter()
            result = check.run(backend)
        results.append(result)
        times.append(time.perf_counter() - started)
    check.verify(*results)
    return times[0], times[1]


class BackendTests:
    """Subclass this in a test file, with `backend` set to your backend's name, and pytest runs every check."""

    backend: ClassVar[str]

    def pytest_generate_tests(self, metafunc: Any) -> None:
        if "conformance_check" in metafunc.fixturenames:
            metafunc.parametrize("conformance_check", list(all_checks()))

    def test_conforms(self, conformance_check: str) -> None:
        _compare(all_checks()[conformance_check], get_backend(self.backend), get_backend("numpy"))
