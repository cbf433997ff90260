"""The manual stays true. Run this module to write the command reference and the output that the pages show."""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from udict.cli import main
from udict.formats.sweep_files import read_sweep

ROOT = Path(__file__).parents[1]
PAGES = [
    *(ROOT / f"{name}.md" for name in ("README", "CONTRIBUTING", "CHANGELOG")),
    *sorted((ROOT / "docs").glob("*.md")),
]
USING = ROOT / "docs/using.md"
ON_THE_SAMPLE = [USING, ROOT / "docs/evaluation.md", ROOT / "README.md"]  # in the home that using.md makes
TUTORIAL = ROOT / "docs/text.md"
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
    return [code for kind, code in re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL) if kind in kinds]


def with_fresh_output():
    """Follow using.md in the current folder. Returns each page's text, with what its commands print now."""
    exec("".join(blocks(USING, "python")), {})
    return followed(USING, ON_THE_SAMPLE)


def tutorial_with_fresh_output():
    shutil.copytree(ROOT / "docs/story", ".", dirs_exist_ok=True)
    return followed(TUTORIAL, [TUTORIAL])


def followed(leader, pages):
    """Run every command of the `leader`, in the home that it names, and those of other pages that show output."""
    (exported,) = re.findall(r"^export (.*)", leader.read_text(), re.MULTILINE)
    runner = CliRunner(env=dict(assignment.split("=") for assignment in exported.split()))

    def run(command):
        piped, arguments = re.fullmatch(r"(?:echo (\w+) \| )?udict (.*)", command).groups()
        result = runner.invoke(main, ["--offline", *shlex.split(arguments)], input=piped, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def refreshed(page):
        def block(found):
            lines = found[1].splitlines()
            commands = [line.removeprefix("$ ") for line in lines if line.startswith("$ ")]
            if page != leader and len(commands) == len(lines):  # it shows no output, and may need the reader's files
                return found[0]
            return "```console\n" + "".join(f"$ {command}\n{run(command)}" for command in commands) + "```"

        return re.sub(r"```console\n(.*?)```", block, page.read_text(), flags=re.DOTALL)

    return {page: refreshed(page) for page in pages}


def wording(text):
    """Without what differs from one processor to another: numbers, and all but the best of a list of guesses."""
    text = re.sub(r"(?m)^( .*?\d%?), .*", r"\1", text)
    return [re.sub(r"[<>+]?\d[\d.,]*|─+", "#", line).split() for line in text.splitlines()]


def test_the_command_reference_is_current():
    def options(text):  # not the layout, which differs between releases of click
        return re.findall(r"^## .*|--[a-z-]+", text, re.MULTILINE)

    assert options((ROOT / "docs/commands.md").read_text()) == options(reference())


def test_the_commands_print_what_the_pages_show(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for page, fresh in with_fresh_output().items():
        assert wording(page.read_text()) == wording(fresh), "run `python -m tests.test_docs`"
    assert not Path(os.environ["UDICT_HOME"]).exists(), "the reader's own home was written to"
    assert (tmp_path / "model/model.json").exists()


def test_the_tutorial_makes_a_dictionary_from_a_book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert wording(TUTORIAL.read_text()) == wording(tutorial_with_fresh_output()[TUTORIAL])
    assert "cabra,goat,predicted" in (tmp_path / "dictionary.csv").read_text("utf-8-sig")


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("".join(blocks(ROOT / "docs/python.md", "python")), {})
    assert not Path(os.environ["UDICT_HOME"]).exists(), "the reader's own home was written to"
    assert (tmp_path / "model/model.json").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse(page):
    for code in blocks(page, "console", "sh"):
        for line in re.findall(r"^(?:\$ )?udict (.*)", code, re.MULTILINE):
            arguments = shlex.split(line, comments=True)
            command = main
            while isinstance(command, click.Group) and arguments and not arguments[0].startswith("-"):
                command = command.get_command(click.Context(main), arguments.pop(0))
            command.make_context("udict", arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_sweep_example_is_valid(tmp_path):
    (tmp_path / "s.toml").write_text(blocks(ROOT / "docs/sweeps.md", "toml")[0])
    assert len(read_sweep(tmp_path / "s.toml").cells) == 8


def test_the_shell_completes_commands():
    environment = os.environ | {"_UDICT_COMPLETE": "bash_complete", "COMP_WORDS": "udict ingest pa", "COMP_CWORD": "2"}
    offered = subprocess.check_output([Path(sys.executable).with_name("udict")], env=environment, text=True)
    assert offered.split() == ["plain,pairs", "plain,panlex"]


if __name__ == "__main__":
    (ROOT / "docs/commands.md").write_text(reference())
    for follow in (with_fresh_output, tutorial_with_fresh_output):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            for page, text in follow().items():
                page.write_text(text)
