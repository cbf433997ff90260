"""Plugins, as their authors meet them: the tutorials' own code, broken packages, and planted faults."""

import ctypes
import json
import os
import re
import subprocess
import sys
import tomllib
from functools import partial
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import udict
from tests.conftest import StrictBackend
from udict.base import plugins
from udict.operations import generic
from udict.operations.contract import NAMESPACE
from udict.testing.conformance import check_backend
from udict_numpy import NumpyBackend

ROOT = Path(__file__).parents[2]


def failures(backend, only=""):
    return {result.name: result.reason for result in check_backend(backend, only) if not result.passed}


def test_the_cupy_backend_conforms():
    cupy = pytest.importorskip("cupy", reason="needs the `cuda12` or `cuda13` extra")
    if not cupy.cuda.is_available():
        pytest.skip("needs a GPU")
    assert failures(udict.get_backend("cupy")) == {}


def test_the_torch_backend_conforms():
    if not (find_spec("torch") and "torch" in plugins.names("backend")):
        pytest.skip("needs PyTorch and plugins/udict-torch")
    backend = udict.get_backend("torch")
    assert udict.get_backend(backend.spec).device == backend.device
    assert failures(backend) == {}


def test_the_stated_namespace_is_all_that_is_needed():
    class Minimal(StrictBackend):
        xp = type("Namespace", (), {name: staticmethod(getattr(StrictBackend.xp, name)) for name in NAMESPACE})

        def to_device(self, array):
            assert array.dtype in (np.float32, np.int64, bool)
            return super().to_device(array)

    assert failures(Minimal()) == {}


class WrongTies(NumpyBackend):
    def top_k(self, queries, keys, k, bias=None):
        scores, rows = super().top_k(queries, keys[::-1].copy(), k, None if bias is None else bias[::-1])
        return scores, len(keys) - 1 - rows


class NoBias(NumpyBackend):
    def top_k(self, queries, keys, k, bias=None):
        return super().top_k(queries, keys, k)


class HalfPrecision(NumpyBackend):
    def top_k(self, queries, keys, k, bias=None):
        return generic.top_k(self, queries.astype("f2").astype("f"), keys.astype("f2").astype("f"), k, bias)


class Untransposed(NumpyBackend):
    def svd(self, matrix):
        u, singular, vt = super().svd(matrix)
        return u, singular, vt.T if len(vt) == len(vt.T) else vt


class Forgetful(NumpyBackend):
    def update(self, parameter, gradient, optimiser):
        return super().update(type(parameter).start(np, parameter.value, optimiser), gradient, optimiser)


class Overwriting(NumpyBackend):
    def cosine_step(self, x, y, first, second, optimiser):
        result = super().cosine_step(x, y, first, second, optimiser)
        x *= 2
        return result


class Narrow(NumpyBackend):
    def to_device(self, array):
        return array.astype(np.int32) if array.dtype == np.int64 else array


class Unstrided(NumpyBackend):
    """Takes a view of every second or fourth key for the same number of adjacent ones."""

    def top_k(self, queries, keys, k, bias=None):
        adjacent = np.lib.stride_tricks.as_strided(keys, strides=(keys.itemsize * keys.shape[1], keys.itemsize))
        return super().top_k(queries, adjacent, k, bias)


class Misshapen(NumpyBackend):
    """Reshapes by columns."""

    xp = SimpleNamespace(**vars(np) | {"reshape": partial(np.reshape, order="F")})

    def row_products(self, queries, keys, rows):
        return NumpyBackend().row_products(queries, keys, rows)


class Truncating(NumpyBackend):
    """Loses the end of a large square matrix."""

    def to_device(self, array):
        if array.ndim == 2 and min(array.shape) > 1024:
            array = array.copy()
            array[1024:] = 0
        return array


@pytest.mark.parametrize(
    ("faulty", "check"),
    [
        (WrongTies, "ties"),
        (NoBias, "ties"),
        (NoBias, "retrieval csls"),
        (HalfPrecision, "precision"),
        (Untransposed, "svd"),
        (Untransposed, "method xing"),
        (Forgetful, "update: adam"),
        (Overwriting, "cosine_step"),
        (Narrow, "transfer"),
        (Unstrided, "bounded CSLS"),
        (Misshapen, "third language"),
        (Truncating, "iterative eigensolver"),
    ],
)
def test_a_planted_fault_fails_its_check(faulty, check):
    assert failures(faulty(), check)


@pytest.fixture
def site(tmp_path):
    """Installs a package of files into a folder of its own, and runs commands that see it."""

    class Site:
        folder = tmp_path / "site"

        def install(self, content):
            project = tomllib.loads(content["pyproject.toml"])["project"]
            record = self.folder / f"{project['name'].replace('-', '_')}-0.1.dist-info"
            record.mkdir(parents=True)
            (record / "METADATA").write_text(f"Name: {project['name']}\nVersion: 0.1\n")
            groups = project["entry-points"].items()
            lines = [
                line
                for group, entries in groups
                for line in (f"[{group}]", *(f"{k} = {v}" for k, v in entries.items()))
            ]
            (record / "entry_points.txt").write_text("\n".join(lines))
            for name, text in content.items():
                (self.folder / name).write_text(text)

        def run(self, *arguments, module="udict", fails=False):
            environment = os.environ | {
                "PYTHONPATH": os.pathsep.join([str(self.folder), os.environ.get("PYTHONPATH", "")])
            }
            done = subprocess.run(
                [sys.executable, "-m", module, *arguments],
                capture_output=True,
                text=True,
                env=environment,
                cwd=self.folder,
            )
            assert bool(done.returncode) == fails and "Traceback" not in done.stderr, done.stdout + done.stderr
            return done.stdout + done.stderr * fails

    return Site()


def tutorial(page):
    """The files of a docs page: each code block that starts with its file's name."""
    return dict(re.findall(r"```\w+\n# ([\w.]+\.\w+)\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL))


def test_the_backend_tutorial(site, stocked):
    site.install(tutorial("backends.md"))
    assert "strict" in site.run("backends")
    assert "method joint" in site.run("backends", "check", "strict", "--only", "joint")
    assert "passed" in site.run("-q", "test_strict.py", "-k", "ties or step", module="pytest")
    site.run("train", "--langs", "eng,ita", "--method", "spectral", "--backend", "strict")
    assert udict.evaluate(stocked, backend="numpy")[0].precision[1] > 0.95


def test_the_method_and_reader_tutorials(site, stocked, world):
    site.install(tutorial("plugins.md"))
    entries = [{lang: [world.word(lang, row)] for lang in ("eng", "ita")} for row in range(150)]
    file = world.write("c.jsonl", "\n".join(map(json.dumps, entries)))
    assert "150" in site.run("ingest", "concepts", file, "--quality", "8")
    assert "already there" in site.run("ingest", "concepts", file, "--quality", "8")
    assert udict.pairs(stocked, "eng,ita", dicts="concepts")["score"].to_pylist() == [8] * 150
    assert "line 1" in site.run("ingest", "concepts", world.write("bad.jsonl", "{"), fails=True)
    site.run("train", "--langs", "eng,ita", "--dict", "concepts", "--method", "ridge", "--set", "penalty=0.5")
    assert udict.evaluate(stocked)[0].precision[1] > 0.95


BROKEN = {
    "pyproject.toml": """
        [project]
        name = "a-broken"
        [project.entry-points."udict.backends"]
        crashes = "absent:Backend"
        exits = "exits:Backend"
        old = "others:Old"
        nodevice = "others:NoDevice"
        notaclass = "others:udict"
        numpy = "others:Old"
        [project.entry-points."udict.methods"]
        crashes = "absent:Method"
        [project.entry-points."udict.readers"]
        crashes = "absent:Reader"
    """,
    "exits.py": "raise SystemExit(3)",
    "others.py": "import udict\nclass Old(udict.Backend): pass\n"
    "class NoDevice(udict.Backend):\n contract = 1\n to_host = None\n"
    " def __init__(self, device): raise OSError('no driver')",
}


def test_broken_plugins_are_listed_and_harm_nothing(site, stocked):
    site.install(BROKEN)
    reasons = {s["name"]: s["reason"] for s in json.loads(site.run("backends", "--json")) if s["package"] == "a-broken"}
    expected = {
        "crashes": "absent",
        "exits": "import",
        "old": "contract 0",
        "nodevice": "no driver",
        "notaclass": "subclass",
        "numpy": "taken by udict",
    }
    assert {name: text for name, text in expected.items() if text in reasons[name]} == expected
    site.run("train", "--langs", "eng,ita", "--method", "spectral", "--backend", "auto")
    assert "fails to import" in site.run("methods") and "panlex" in site.run("ingest", "--help")
    assert "fails to import" in site.run("ingest", "crashes", "x", "--y", fails=True)


INCOMPLETE = {
    "pyproject.toml": """
        [project]
        name = "incomplete"
        [project.entry-points."udict.methods"]
        nofit = "incomplete:NoFit"
        nodefault = "incomplete:NoDefault"
        notype = "incomplete:NoType"
    """,
    "incomplete.py": """
from dataclasses import dataclass
import udict

class NoFit(udict.Method):
    pass

@dataclass(frozen=True, kw_only=True)
class NoDefault(udict.Method):
    penalty: float
    def fit(self, job): ...

@dataclass(frozen=True)
class NoType(udict.Method):
    penalty: "Undefined" = 1
    def fit(self, job): ...
""",
}


def test_an_incomplete_method_is_listed_with_its_fault(site, stocked):
    site.install(INCOMPLETE)
    summaries = {method["name"]: method["summary"] for method in json.loads(site.run("methods", "--json"))}
    assert "closed form" in summaries["spectral"]
    assert "abstract" in summaries["nofit"]
    assert "penalty" in summaries["nodefault"]
    assert "Undefined" in summaries["notype"]
    assert "cannot be used" in site.run("train", "--langs", "eng,ita", "--method", "nofit", fails=True)


@pytest.mark.parametrize("architecture", ["sm_75", "sm_90"])
@pytest.mark.parametrize(
    "kernel", sorted(file.name for file in files("udict_cupy").iterdir() if file.name.endswith(".cu"))
)
def test_every_kernel_compiles_without_a_gpu(kernel, architecture):
    roots = [Path(path) for path in pytest.importorskip("nvidia", reason="needs the `kernels` extra").__path__]
    found = {
        pattern: [path for root in roots for path in root.glob(pattern)]
        for pattern in ("*/lib/libnvrtc.so.*", "*/include/cuda_fp16.h")
    }
    if not all(found.values()):
        pytest.skip("needs the `kernels` extra")
    (library, *_), (header, *_) = found.values()
    nvrtc, program, log = ctypes.CDLL(library), ctypes.c_void_p(), ctypes.create_string_buffer(2**20)
    source = files("udict_cupy").joinpath(kernel).read_bytes()
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, kernel.encode(), 0, None, None) == 0
    options = (ctypes.c_char_p * 2)(f"-arch={architecture}".encode(), f"-I{header.parent}".encode())
    status = nvrtc.nvrtcCompileProgram(program, 2, options)
    nvrtc.nvrtcGetProgramLog(program, log)
    assert status == 0, log.value.decode()
