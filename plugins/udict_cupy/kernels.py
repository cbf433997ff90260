"""The CUDA kernels, compiled when they are first used."""

from functools import cache
from importlib.resources import files
from typing import Any

import cupy


@cache
def kernel(file: str, name: str) -> Any:
    return cupy.RawKernel(files("udict_cupy").joinpath(file).read_text(), name)
