"""The manual stays true. Run this module to write the command reference."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from udict.cli import main
from udict.formats.sweep_files import read_sweep

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
INTRODUCTION = """# Commands

This page is made from `--help`. Results go to standard output, and progress and messages to standard error.

For shell completion, add one line to your shell's start-up file:

| Shell | Line |
| --- | --- |
| Bash | `eval "$(_UDICT_COMPLETE=bash_source udict)"` |
| Zsh | `eval "$(_UDICT_COMPLETE=zsh_source udict)"` |
| fish | `_UDICT_COMPLETE=fish_source udict \\| source` |
"""


def reference():
    def sections(command, name, parent):
        context = click.Context(command, parent, name, terminal_width=110, help_option_names=["-h", "--help"])
        yield f"\n## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
        for child in command.list_commands(context) if isinstance(command, click.Group) else ():
            yield from sections(command.get_command(context, child), child, context)

    return INTRODUCTION + "".join(sections(main, "udict", None))


def blocks(page, *kinds):
    return [
        (kind, code) for kind, code in re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL) if kind in kinds
    ]


def test_the_command_reference_is_current():
    def options(text):  # not the layout, which differs between releases of click
        return re.findall(r"^## .*|--[a-z-]+", text, re.MULTILINE)

    assert options((ROOT / "docs/commands.md").read_text()) == options(reference())


@pytest.mark.parametrize("name", ["python.md", "using.md"])
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    page = ROOT / "docs" / name
    exec("".join(code for _, code in blocks(page, "python")), {})
    subprocess.run(["bash", "-ec", "".join(code for _, code in blocks(page, "sh"))], check=True)
    assert not Path(os.environ["UDICT_HOME"]).exists(), "the reader's own home was written to"
    assert (tmp_path / "model/model.json").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_other_commands_parse_and_links_lead_somewhere(page):
    for _, code in blocks(page, "console", "sh"):
        for line in re.findall(r"^(?:\$ )?udict (.*)", code, re.MULTILINE):
            command, context, arguments = main, click.Context(main), shlex.split(line, comments=True)
            while isinstance(command, click.Group) and arguments and not arguments[0].startswith("-"):
                command = command.get_command(context, arguments.pop(0))
            command.make_context("udict", arguments)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
        ]


def test_the_sweep_example_is_valid(tmp_path):
    (tmp_path / "s.toml").write_text(blocks(ROOT / "docs/sweeps.md", "toml")[0][1])
    assert len(read_sweep(tmp_path / "s.toml").cells) == 8


def test_the_shell_completes_commands():
    environment = os.environ | {"_UDICT_COMPLETE": "bash_complete", "COMP_WORDS": "udict ingest pa", "COMP_CWORD": "2"}
    offered = subprocess.check_output([Path(sys.executable).with_name("udict")], env=environment, text=True)
    assert offered.split() == ["plain,pairs", "plain,panlex"]


if __name__ == "__main__":
    (ROOT / "docs/commands.md").write_text(reference())
