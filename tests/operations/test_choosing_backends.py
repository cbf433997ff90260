"""Which backend `auto` takes. The GPUs here are mocks that compute on the CPU."""

import sys
from importlib.metadata import EntryPoint
from importlib.util import find_spec
from types import SimpleNamespace
from unittest.mock import MagicMock

import array_api_compat
import numpy as np
import platformdirs
import pytest

import udict
import udict_cupy
from tests import made_up
from udict.base import executors, plugins
from udict_numpy import NumpyBackend


class Right(NumpyBackend):
    accelerated = True
    driver = "550"
    searches = 0

    def __init__(self, device=None):
        self.device_name = device or "0"

    def identify(self):
        return self.driver

    def top_k(self, *arguments):
        Right.searches += 1
        return super().top_k(*arguments)


class Imprecise(Right):
    def top_k(self, queries, keys, k, bias=None):
        return super().top_k(queries.astype("f2").astype("f"), keys, k, bias)


class WrongForLargerK(Right):
    def top_k(self, queries, keys, k, bias=None):
        scores, rows = super().top_k(queries, keys, k, bias)
        return scores, rows[:, ::-1] if 64 < k <= 512 else rows


class WrongStep(Right):
    def cosine_step(self, x, y, first, second, optimiser):
        return super().cosine_step(x, y, first, second, type(optimiser)(optimiser.name, optimiser.rate / 2))


class Crashing(Right):
    def update(self, parameter, gradient, optimiser):
        raise RuntimeError("an illegal memory access")


class NoDriver(Right):
    def __init__(self, device=None):
        raise OSError("no driver")


class NoCard(NumpyBackend):
    @classmethod
    def may_accelerate(cls):
        return True


class Plain(udict.Backend):
    """Has only what the contract requires."""

    contract = 1
    accelerated = True
    xp = np

    def __init__(self, device=None):
        pass

    def to_host(self, array):
        Right.searches += 1
        return np.asarray(array)


@pytest.fixture
def install(monkeypatch, tmp_path):
    """Makes the given classes the only backends beside udict's `built_in` ones, and lets `auto` choose."""
    monkeypatch.delenv("UDICT_BACKEND")
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(Right, "searches", 0)
    declared = plugins.declared

    def only(built_in=("numpy",), **kinds):
        entries = [entry for entry in declared("backend") if entry.name in built_in]
        entries += [EntryPoint(name, f"{__name__}:{kind.__name__}", "udict.backends") for name, kind in kinds.items()]
        monkeypatch.setattr(plugins, "declared", lambda kind: entries if kind == "backend" else declared(kind))

    return only


def is_compared():
    Right.searches = 0
    assert udict.get_backend().name == "card"
    return Right.searches > 0


@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        (Imprecise, "precision"),
        (WrongForLargerK, "top 100"),
        (WrongStep, "cosine_step"),
        (Crashing, "illegal memory access"),
        (NoDriver, "no driver"),
        (NoCard, "finds no GPU"),
    ],
)
def test_auto_takes_the_cpu_over_an_unsound_card_and_says_why(install, caplog, kind, reason):
    install(card=kind)
    for _ in range(2):
        caplog.clear()
        assert udict.get_backend().name == "numpy"
        assert reason in caplog.text
        assert "CPU" in caplog.text


def test_auto_goes_on_to_a_sound_card_and_tells_the_reporter(install):
    install(first=Crashing, second=Right)
    reporter = MagicMock()
    assert udict.get_backend(reporter=reporter).name == "second"
    assert "illegal memory access" in reporter.warn.call_args.args[0]


@pytest.mark.skipif(bool(find_spec("cupy")), reason="CuPy is installed")
def test_auto_is_silent_with_no_gpu_library(install, caplog):
    install(built_in=("numpy", "cupy"), other=NumpyBackend)
    assert udict.get_backend().name == "numpy"
    assert not caplog.text


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [(Right, "driver", "560"), (Right, "describe", lambda self: "another card"), (udict, "__version__", "99")],
)
def test_a_pass_holds_for_one_card_driver_and_version(install, monkeypatch, owner, name, value):
    install(card=Right)
    assert is_compared()
    assert not is_compared()
    monkeypatch.setattr(owner, name, value)
    assert is_compared()


def test_a_card_is_compared_each_time_where_no_pass_can_be_remembered(install, tmp_path):
    install(card=Plain)
    assert is_compared() and is_compared()
    (tmp_path / "cache").write_text("not a folder")
    install(card=Right)
    assert is_compared() and is_compared()


def test_python_obeys_the_environments_backend(install, monkeypatch, stocked, world, cli):
    install(card=Right)
    monkeypatch.setenv("UDICT_BACKEND", "numpy")
    pairs = {link: made_up.word_pairs(world.vectors, *link, range(200)) for link in (("eng", "ita"), ("eng", "spa"))}
    assert udict.fit(world.vectors, pairs, method="spectral").backend.name == "numpy"
    assert udict.train(stocked, "eng,ita", method="spectral").provenance["backend"] == "numpy"
    assert "on numpy" in cli("train", "--langs", "eng,spa", "--method", "spectral").stdout
    assert udict.get_backend("card").name == "card"


@pytest.mark.parametrize(
    ("choice", "spec"), [("numpy", "numpy"), ("card", "card:0"), ("card:1", "card:1"), ("plain:a:b", "plain:a:b")]
)
def test_a_backend_names_the_device_that_opens_it_again(install, choice, spec):
    install(card=Right, plain=Plain)
    assert udict.get_backend(choice).spec == spec
    assert udict.get_backend(spec).spec == spec


@pytest.mark.parametrize("choice", ["auto", "card:1"])
def test_a_sweep_on_a_gpu_runs_in_one_process(install, monkeypatch, stocked, world, cli, choice):
    install(card=Right)
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    monkeypatch.setattr(executors, "ProcessPoolExecutor", lambda *_: pytest.fail("processes were started"))
    grid = '[[experiment]]\nlangs = ["eng", "ita"]\nmethod = ["spectral", "xing"]\n'
    cli("sweep", world.write("s.toml", grid), "--backend", choice)
    assert [run.provenance["backend"].partition(":")[0] for run in udict.list_runs(stocked)] == ["card", "card"]


class Card:
    """CuPy's Device: one of them is current."""

    current = 0
    mem_info = (2**30, 2**30)

    def __init__(self, number):
        self.id = number

    def use(self):
        Card.current = self.id

    def __enter__(self):
        self.before = Card.current
        self.use()

    def __exit__(self, *_error):
        Card.current = self.before


@pytest.fixture
def two_cards(monkeypatch):
    """A stand-in for CuPy, whose every operation answers with the card that was current."""
    cupy = MagicMock(__version__="14")
    cupy.cuda.Device = Card
    cupy.cuda.runtime.getDeviceCount.return_value = 2
    cupy.cuda.runtime.getDeviceProperties.return_value = {"name": b"Mock"}
    cupy.cuda.runtime.driverGetVersion.return_value = 12040
    cupy.get_default_memory_pool.return_value = SimpleNamespace(free_bytes=lambda: 0, get_limit=lambda: 0)

    def current(*_, **__):
        return Card.current

    operations = SimpleNamespace(asarray=current, top_k=current, update=current, cosine_step=current)
    monkeypatch.setattr(Card, "current", 0)
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    for package, name in ((array_api_compat, "cupy"), (udict_cupy, "search"), (udict_cupy, "steps")):
        monkeypatch.setitem(sys.modules, f"{package.__name__}.{name}", operations)
        monkeypatch.setattr(package, name, operations, raising=False)
    return cupy


def test_each_of_two_open_gpus_computes_on_its_own_card(two_cards):
    first = udict.get_backend("cupy")
    second = udict.get_backend("cupy:1")
    assert Card.current == 0
    for operation, arguments in {"to_device": 1, "top_k": 3, "update": 3, "cosine_step": 5}.items():
        assert [getattr(backend, operation)(*[None] * arguments) for backend in (second, first)] == [1, 0]
    assert (first.spec, second.spec) == ("cupy:0", "cupy:1")


def test_a_new_driver_changes_what_cupy_is_known_by(two_cards):
    backend = udict.get_backend("cupy")
    before = backend.identify()
    assert backend.identify() == before
    two_cards.cuda.runtime.driverGetVersion.return_value = 13000
    assert backend.identify() != before
