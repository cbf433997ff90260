"""The backend for NVIDIA GPUs. CuPy is imported only when the backend is opened."""

import numpy as np

from udict.backend import Backend
from udict.errors import UdictError
from udict.operations import Array
from udict.operations.optimisers import Optimiser, Parameter
from udict.vectors import Floats, Rows

_HOST_EIGH_SIZE = 400  # up to here the CPU is as fast


class CupyBackend(Backend):
    contract = 1
    accelerated = True

    def __init__(self, device: str | None = None) -> None:
        try:
            import cupy
        except ImportError:
            raise UdictError(
                "CuPy is not installed; install udict with its `cuda12` or `cuda13` extra, to suit your driver"
            ) from None
        try:
            count = cupy.cuda.runtime.getDeviceCount()
        except cupy.cuda.runtime.CUDARuntimeError as error:
            raise UdictError(f"no GPU answers ({error}); install NVIDIA's driver, or use --backend numpy") from None
        number = (device or "0").removeprefix("cuda:")
        if not (number.isdecimal() and int(number) < count):
            raise UdictError(f"there is no GPU '{device}'; the {count} here are numbered from 0")
        import array_api_compat.cupy

        from udict_cupy import search, steps

        self.xp, self.device = array_api_compat.cupy, cupy.cuda.Device(int(number))
        self._cupy, self._search, self._steps = cupy, search, steps
        self.device.use()
        pool = cupy.get_default_memory_pool()
        free = self.device.mem_info[0] + pool.free_bytes()
        self.block_bytes = min(min(free, pool.get_limit() or free) // 16, 2**31)
        # A card can answer while cuBLAS or the compiler is missing; `auto` must learn that now.
        probe = cupy.ones((2, 2), cupy.float32)
        (probe @ probe).get()

    def describe(self) -> str:
        return self._cupy.cuda.runtime.getDeviceProperties(self.device.id)["name"].decode()

    def to_host(self, array: Array) -> np.ndarray:
        return array.get()

    def top_k(self, queries: Array, keys: Array, k: int, bias: Array | None = None) -> tuple[Floats, Rows]:
        return self._search.top_k(self, queries, keys, k, bias)

    def update(self, parameter: Parameter, gradient: Array, optimiser: Optimiser) -> Parameter:
        return self._steps.update(parameter, gradient, optimiser)

    def cosine_step(
        self, x: Array, y: Array, first: Parameter, second: Parameter, optimiser: Optimiser
    ) -> tuple[Array, Parameter, Parameter]:
        return self._steps.cosine_step(x, y, first, second, optimiser)

    def eigh(self, matrix: Floats) -> tuple[Floats, Floats]:
        if len(matrix) <= _HOST_EIGH_SIZE:
            return super().eigh(matrix)
        import cupyx

        with cupyx.errstate(linalg="raise"):  # by default CuPy ignores a solver's failure
            values, vectors = self._cupy.linalg.eigh(self.to_device(matrix))
        return values.get(), vectors.get()
