"""Plugins as their authors meet them: the tutorials' own code, and broken packages."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import udict

ROOT = Path(__file__).parents[2]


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


def test_the_evidence_tutorial(site, stocked, world):
    udict.ingest_pairs(stocked, world.write("law.tsv", "law\tlegge\nvote\tvotazione\n"), langs="eng,ita", name="law")
    asked = ("translate", "votation", "--from", "eng", "--to", "ita", "--json", "--explain")
    assert udict.translate(stocked, "votation", "eng", "ita")[0].translations == []
    site.install(tutorial("plugins.md"))
    (best,) = json.loads(site.run(*asked))["translations"]
    assert best["word"] == "votazione" and best["evidence"]["cognates"]["because"] == "it is spelt like votation"
    site.run("train", "--langs", "eng,ita", "--set", "steps=0")
    assert "cognates: score" in udict.load_run(stocked).combiner["names"]


@pytest.mark.parametrize(("method", "options"), [("rotation", []), ("pull", ["--set", "epochs=300"])])
def test_the_tutorials_of_the_two_base_classes(site, stocked, method, options):
    site.install(tutorial("plugins.md"))
    site.run("train", "--langs", "eng,ita,spa", "--method", method, *options)
    assert udict.evaluate(stocked)[0].precision[1] > 0.8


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
