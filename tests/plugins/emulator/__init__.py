"""A stand-in for the module `cupy`, whose arrays are NumPy's and whose kernels are compiled for the CPU."""

import ctypes
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

import numpy as np


class DeviceArray(np.ndarray):
    def get(self):
        return np.array(self)


@cache
def _compiled(source, name):
    entry = f'extern "C" void run(int blocks, int threads, void** given) {{ launch({name}, blocks, threads, given); }}'
    options = ["-std=c++20", "-O1", "-fno-strict-aliasing", "-shared", "-fPIC", "-pthread"]
    with TemporaryDirectory() as folder:
        library = Path(folder) / f"{name}.so"
        command = ["c++", *options, f"-I{Path(__file__).parent}", "-xc++", "-", "-o", library]
        subprocess.run(command, input=f"#include <cuda_fp16.h>\n{source}\n{entry}", text=True, check=True)
        return ctypes.CDLL(library).run


class RawKernel:
    def __init__(self, source, name):
        self._code = source, name

    def __call__(self, grid, block, arguments):
        """As in CuPy, an array is passed as its address, and a NumPy scalar as its bytes."""
        arrays = [argument for argument in arguments if isinstance(argument, np.ndarray)]
        assert all(array.flags.c_contiguous for array in arrays)
        values = [np.array(np.uint64(own.ctypes.data) if isinstance(own, np.ndarray) else own) for own in arguments]
        _compiled(*self._code)(*grid, *block, (ctypes.c_void_p * len(values))(*(own.ctypes.data for own in values)))


class ElementwiseKernel:
    """For float32 alone. One thread goes through all elements."""

    def __init__(self, inputs, outputs, operation, name):
        names = [part.split()[1] for part in f"{inputs},{outputs}".split(",")]
        parameters = ", ".join(f"float* all_{own}" for own in names)
        elements = "".join(f"float& {own} = all_{own}[i];" for own in names)
        source = f"void {name}({parameters}, int n) {{ for (int i = 0; i < n; ++i) {{ {elements} {operation}; }} }}"
        self._kernel = RawKernel(source, name)

    def __call__(self, *arguments):
        shape = arguments[-1].shape
        arrays = [own if np.ndim(own) else np.full(shape, own) for own in arguments]
        self._kernel((1,), (1,), [*arrays, np.int32(np.prod(shape))])


def _half_product(first, second, out):
    """As the tensor cores do it: summed in float32, and then rounded."""
    out[...] = first.astype("f") @ second.astype("f")
    return out


def cupy():
    module = ModuleType("cupy")
    for name in ("ascontiguousarray", "asarray", "divide", "float16", "float32", "int32", "pad", "zeros"):
        setattr(module, name, getattr(np, name))
    module.empty = lambda shape, kind: np.full(shape, 77, kind).view(DeviceArray)  # so that no luck hides a gap
    module.dot = _half_product
    module.RawKernel = RawKernel
    module.ElementwiseKernel = ElementwiseKernel
    return module
