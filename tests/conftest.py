import os
from collections import Counter
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from urllib.parse import urlsplit
from uuid import uuid4

import array_api_strict
import numpy as np
import pytest
import requests
from click.testing import CliRunner
from hypothesis import HealthCheck, settings
from sqlalchemy import create_engine, make_url

import udict
from tests import made_up
from tests.server import Server
from udict.base.optional import has_gensim
from udict.cli import main
from udict.formats import download

settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("fuzz", settings.get_profile("quick"), max_examples=5000, derandomize=False)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("gensim") and not has_gensim():
        pytest.skip("needs gensim, which comes with udict on Python 3.13")


def pytest_terminal_summary(terminalreporter):
    """One line for each reason to skip, where pytest would print one for each test."""
    reasons = Counter(
        report.longrepr[2].removeprefix("Skipped: ") for report in terminalreporter.stats.get("skipped", [])
    )
    for reason, count in reasons.most_common():
        terminalreporter.write_line(f"SKIPPED {count}: {reason}")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the user's home or database, or reaches past the loopback address."""
    for name in [name for name in os.environ if name.startswith("UDICT_") and not name.startswith("UDICT_TEST")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("UDICT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("UDICT_OFFLINE", "1")
    monkeypatch.setenv("UDICT_BACKEND", "numpy")
    get = requests.get

    def loopback_only(url, **options):
        assert urlsplit(url).hostname == "127.0.0.1"
        return get(url, **options)

    monkeypatch.setattr(requests, "get", loopback_only)


@contextmanager
def new_postgres_database():
    """The URL of a new, empty database."""
    if not os.environ.get("UDICT_TEST_POSTGRES"):
        pytest.skip("set UDICT_TEST_POSTGRES to the URL of a Postgres server")
    url = make_url(os.environ["UDICT_TEST_POSTGRES"])
    name = f"udict_test_{uuid4().hex}"
    engine = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        yield url.set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.fixture
def postgres():
    with new_postgres_database() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def any_database(request, monkeypatch):
    """Runs a test on both databases. It must come before `home` among the test's arguments."""
    if request.param == "postgres":
        monkeypatch.setenv("UDICT_DB", request.getfixturevalue("postgres"))
    return request.param


@pytest.fixture
def home():
    with udict.Home(offline=True) as opened:
        yield opened


@pytest.fixture
def cli():
    """Runs a command, checks that it ends as expected and never in a traceback, and returns its result."""

    def run(*arguments, fails=False, input=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return run


@pytest.fixture
def world(tmp_path):
    return made_up.World(tmp_path / "files")


@pytest.fixture
def stocked(home, world):
    """A home with the vectors of eng, ita and spa, and the dictionary `words` with both splits."""
    world.ingest(home)
    return home


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("UDICT_OFFLINE")
    monkeypatch.setattr(download, "FIRST_PAUSE_SECONDS", 0.001)
    with Server() as running:
        for name, path in (("PANLEX", "/panlex.zip"), ("FASTTEXT", ""), ("DINU", "")):
            monkeypatch.setenv(f"UDICT_{name}_URL", running.url + path)
        yield running


class StrictBackend(udict.Backend):
    """Has nothing beyond the Array API, and a device whose arrays NumPy cannot read."""

    contract = 1
    name = "strict"
    xp = array_api_strict
    device = array_api_strict.Device("device1")
    block_bytes = 2**18

    def to_host(self, array):
        return np.asarray(array.to_device(array_api_strict.Device("CPU_DEVICE")))


def has_gpu():
    return bool(find_spec("cupy")) and import_module("cupy").cuda.is_available()


# Without a GPU, `test_the_cupy_backend_conforms` is the one test that says so.
@pytest.fixture(params=["numpy", "strict", "cupy"] if has_gpu() else ["numpy", "strict"])
def backend(request):
    return StrictBackend() if request.param == "strict" else udict.get_backend(request.param)
