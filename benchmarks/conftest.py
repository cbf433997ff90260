"""Times udict beside its peers in one run, and prints the ratios as one table."""

import os
from pathlib import Path

import pytest

from benchmarks import inputs, timing

ROWS = pytest.StashKey[list[timing.Row]]()


def pytest_addoption(parser):
    group = parser.getgroup("udict")
    group.addoption("--data", type=Path, default=inputs.DEFAULT_DATA, help="the small vectors and the dictionaries")
    group.addoption("--large", type=Path, help="a folder with fin.vec and rus.vec; by default they are made up")
    group.addoption("--snapshot", type=Path, help="a full-size PanLex CSV snapshot, as a zip archive")
    group.addoption("--small-snapshot", type=Path, help="a small one, with English, Italian and Spanish")
    group.addoption("--released", type=Path, help="a virtual environment that has udict 0.1.0")
    group.addoption("--freedict", type=Path, help="a folder of lists such as fin-ita.tsv")
    group.addoption("--senses", type=Path, help="a folder of such lists with part of speech, sense and gloss")
    group.addoption("--encodings", type=Path, help="a folder in which an encoder's encodings are kept")
    group.addoption("--vecmap", type=Path, help="a checkout of VecMap")
    group.addoption("--eflomal", type=Path, help="the program eflomal-align")


def pytest_configure(config):
    # These pin OpenBLAS to a slower kernel, for udict and its peers alike. It reads them once, when it is loaded.
    if {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"} & os.environ.keys():
        raise pytest.UsageError("unset OPENBLAS_CORETYPE and OPENBLAS_L2_SIZE, as `make bench` does")
    os.environ["UDICT_OFFLINE"] = "1"
    os.environ.pop("UDICT_DB", None)
    config.stash[ROWS] = []


def pytest_terminal_summary(terminalreporter, config):
    if rows := config.stash[ROWS]:
        terminalreporter.section("udict beside its peers")
        terminalreporter.write_line(timing.markdown(rows))


@pytest.fixture
def record(benchmark, request):
    """Times `work`, at its best of some rounds, and adds a row to the table. Returns the row."""

    def run(label, work, *, rounds=1, setup=None, **comparison):
        result = benchmark.pedantic(work, setup=setup, rounds=rounds)
        row = timing.Row(label, benchmark.stats.stats.min, getattr(result, "megabytes", None), result, **comparison)
        benchmark.extra_info.update(row.summary())
        request.config.stash[ROWS].append(row)
        return row

    return run


@pytest.fixture(scope="session")
def given(request):
    """The path that an option names; without it the benchmark is skipped."""

    def path(option):
        found = request.config.getoption(option)
        if not found or not found.exists():
            pytest.skip(f"needs {option}")
        return found.resolve()

    return path


@pytest.fixture(scope="session")
def large(request, tmp_path_factory):
    return inputs.Large(
        request.config.getoption("--large"), request.config.getoption("--data"), tmp_path_factory.mktemp("large")
    )


@pytest.fixture(scope="session")
def small(given, tmp_path_factory):
    return inputs.small_home(given("--data"), tmp_path_factory.mktemp("small"))
