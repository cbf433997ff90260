"""The backend for NVIDIA GPUs."""

import numpy as np

from udict.backend import Backend
from udict.errors import UdictError
from udict.operations import Array
from udict.vectors import Floats, Rows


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

        self.xp, self.device = array_api_compat.cupy, cupy.cuda.Device(int(number))
        self.device.use()
        self.block_bytes = min(self.device.mem_info[0] // 16, 2**31)

    def describe(self) -> str:
        import cupy

        return cupy.cuda.runtime.getDeviceProperties(self.device.id)["name"].decode()

    def to_host(self, array: Array) -> np.ndarray:
        return array.get()

    def top_k(self, queries: Array, keys: Array, k: int, bias: Array | None = None) -> tuple[Floats, Rows]:
        from udict_cupy import search

        return search.top_k(self, queries, keys, k, bias)
