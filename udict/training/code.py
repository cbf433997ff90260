"""Telling whether a method's code has changed, so that a stored result is not taken for the new code's."""

import sys
from functools import cache
from pathlib import Path

from udict.base import plugins
from udict.base.files import checksum


@cache
def code_checksum(method: type) -> str:
    """Of the source of every package that the class or a base of it lies in, and of its distribution's version.

    It is worked out once, since a process goes on with the code that it has loaded.
    """
    packages = sorted({kind.__module__.partition(".")[0] for kind in method.__mro__} - sys.stdlib_module_names)
    entries = [entry for entry in plugins.declared("method") if entry.module.partition(".")[0] in packages]
    versions = sorted({entry.dist.version for entry in entries if entry.dist})
    sources = (file.read_bytes() for package in packages for file in _files(package))
    return checksum([repr(versions).encode(), *sources])


def _files(package: str) -> list[Path]:
    module = sys.modules[package]
    if folders := getattr(module, "__path__", None):
        return [file for folder in folders for file in sorted(Path(folder).rglob("*.py"))]
    file = getattr(module, "__file__", None)  # code that was typed in has none
    return [Path(file)] if file and Path(file).is_file() else []
