"""The CUDA kernels."""

import ctypes
from importlib.resources import files
from pathlib import Path

import pytest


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
