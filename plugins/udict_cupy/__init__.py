"""The backend for NVIDIA GPUs. CuPy is imported only when the backend is opened."""

import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from udict.base.errors import UdictError
from udict.base.files import file_checksum
from udict.data.vectors import Floats, Rows
from udict.operations import Array
from udict.operations.contract import Backend
from udict.operations.optimisers import Optimiser, Parameter

_HOST_EIGH_SIZE = 400  # up to here the CPU is as fast
_DRIVER_BUILD = Path("/proc/driver/nvidia/version")  # CUDA itself tells only the release that a driver supports


class CupyBackend(Backend):
    """CuPy computes on the thread's current device, so each way into the backend makes its own card current."""

    contract = 1
    accelerated = True

    @classmethod
    def may_accelerate(cls) -> bool:
        return find_spec("cupy") is not None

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

        self.xp = array_api_compat.cupy
        self.device = cupy.cuda.Device(int(number))
        self.device_name = str(int(number))
        self._cupy = cupy
        self._search = search
        self._steps = steps
        with self.device:  # a backend that is at work on another card keeps it
            pool = cupy.get_default_memory_pool()
            free = self.device.mem_info[0] + pool.free_bytes()
            self.block_bytes = min(min(free, pool.get_limit() or free) // 16, 2**31)
            # A card can answer while cuBLAS or the compiler is missing; `auto` must learn that now.
            probe = cupy.ones((2, 2), cupy.float32)
            (probe @ probe).get()

    def describe(self) -> str:
        return self._cupy.cuda.runtime.getDeviceProperties(self.device.id)["name"].decode()

    def identify(self) -> str:
        runtime = self._cupy.cuda.runtime
        own = Path(__file__).parent
        facts = [
            runtime.getDeviceProperties(self.device.id).get("uuid"),
            runtime.driverGetVersion(),
            runtime.runtimeGetVersion(),
            self._cupy.__version__,
            os.environ.get("CUPY_TF32"),  # lowers the precision of every product
            file_checksum(*sorted([*own.glob("*.cu"), *own.glob("*.py")])),
        ]
        with suppress(OSError):
            facts.append(_DRIVER_BUILD.read_text())
        return repr(facts)

    def to_device(self, array: np.ndarray) -> Array:
        self.device.use()  # also for the operators that udict then applies to the array
        return super().to_device(array)

    def to_host(self, array: Array) -> np.ndarray:
        return array.get()

    def hold(self, keys: Array) -> None:
        self._search.HELD.add(keys)

    def top_k(self, queries: Array, keys: Array, k: int, bias: Array | None = None) -> tuple[Floats, Rows]:
        self.device.use()
        return self._search.top_k(self, queries, keys, k, bias)

    def update(self, parameter: Parameter, gradient: Array, optimiser: Optimiser) -> Parameter:
        self.device.use()
        return self._steps.update(parameter, gradient, optimiser)

    def cosine_step(
        self, x: Array, y: Array, first: Parameter, second: Parameter, optimiser: Optimiser
    ) -> tuple[Array, Parameter, Parameter]:
        self.device.use()
        return self._steps.cosine_step(x, y, first, second, optimiser)

    def eigh(self, matrix: Floats) -> tuple[Floats, Floats]:
        if len(matrix) <= _HOST_EIGH_SIZE:
            return super().eigh(matrix)
        import cupyx

        with cupyx.errstate(linalg="raise"):  # by default CuPy ignores a solver's failure
            values, vectors = self._cupy.linalg.eigh(self.to_device(matrix))
        return values.get(), vectors.get()
