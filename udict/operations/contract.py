"""The contract that a backend implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from udict.base.errors import UdictError
from udict.data.vectors import Floats, Rows
from udict.operations import Array, generic, losses, optimisers, spans
from udict.operations.hubness import hubness_of
from udict.operations.optimisers import Optimiser, Parameter

CONTRACT = 1
NAMESPACE = (
    *("argmax", "argsort", "asarray", "astype", "concat", "exp", "full_like", "log", "max", "mean", "reshape", "sort"),
    *("sqrt", "stack", "sum", "take", "take_along_axis", "vecdot", "where", "zeros_like"),
)
"""The functions of the Array API 2024.12 that udict calls."""


class Backend(ABC):
    """An array library on one device.

    A backend sets `contract` and `xp`, and implements `to_host`. Every other method has a default that is written
    against the Array API, and may be overridden for speed. Device arrays are float32, int64 or bool.
    """

    contract: ClassVar[int] = 0
    """The version of this contract that the backend was written for."""

    name: str = ""
    """The name of its entry point; set by udict."""

    device_name: str = ""
    """The text after the colon that opens this device again. By default, the text that it was opened with."""

    xp: Any
    """The Array API namespace."""

    device: Any = None
    """What `xp` takes as its `device` argument."""

    accelerated: bool = False
    """Whether the device is a GPU, which `auto` prefers to the CPU."""

    block_bytes: int = 64 * 2**20
    """About how large one temporary array may be."""

    @classmethod
    def may_accelerate(cls) -> bool:
        """False if it is certain, without opening the backend, that it has no GPU. `auto` then passes it over."""
        return True

    def __init__(self, device: str | None = None) -> None:
        """Open `device`, the text after the colon in `--backend NAME:DEVICE`. Raise if it cannot be used."""
        if device not in (None, "cpu"):
            raise UdictError(f"it has no device '{device}'")

    def describe(self) -> str:
        """The device, in a few words."""
        return "CPU"

    def identify(self) -> str | None:
        """The card, and the versions of its driver and libraries: all that could change a result.

        `auto` remembers that a GPU agreed with NumPy for as long as this stays the same. With None it compares anew
        each time.
        """
        return None

    @cached_property
    def spec(self) -> str:
        """The `NAME:DEVICE` that opens this backend again, or just `NAME` where it has no devices."""
        return f"{self.name}:{self.device_name}" if self.device_name else self.name

    def to_device(self, array: np.ndarray) -> Array:
        """The array on the device. udict never writes to the result, so it may share the host's memory."""
        return self.xp.asarray(array, device=self.device)

    @abstractmethod
    def to_host(self, array: Array) -> np.ndarray: ...

    def each(self, work: Callable[..., Any], *arguments: Sequence[Any]) -> list[Any]:
        """Like `map`, for pieces of work on the device that do not depend on each other. They may run at once."""
        return list(map(work, *arguments))

    def stacked(self, rows_of: Callable[[slice], Array], count: int, width: int) -> Array:
        """`count` rows, made block by block by a function whose own temporary rows have about this `width`."""
        return self.xp.concat([rows_of(span) for span in spans(count, self.block_bytes // (4 * width))])

    def hold(self, keys: Array) -> None:  # noqa: B027 - optional
        """Learn that this very array will be the keys of many searches, and never changes.

        Whatever `top_k` prepares from it may be kept for as long as the array lives.
        """

    def expect(self, multiplications: int) -> None:  # noqa: B027 - optional
        """Learn that searches of about this size in all are coming, in case a faster way takes time to set up."""

    def top_k(self, queries: Array, keys: Array, k: int, bias: Array | None = None) -> tuple[Floats, Rows]:
        """For each query the k highest of query · key + bias[key], and their keys' rows, on the host.

        queries: (n, d). keys: (m, d), with 1 <= k <= m. bias: (m,), or None for no bias. Both results are (n, k),
        best first, and of equal scores the lower row comes first.
        """
        return generic.top_k(self, queries, keys, k, bias)

    def hasty(self) -> Self:
        """The same backend, but its `top_k` need only be almost surely right. Training and the ranker use it."""
        return self

    def csls_table(self, source: Array, target: Array, k: int, neighbours: int) -> tuple[Floats, Rows]:
        """`top_k` of every source row, less half of each target's mean product with its best `neighbours`."""
        hubness = hubness_of(self, target, source, neighbours)
        return self.top_k(source, target, k, self.to_device(-hubness / 2))

    def row_products(self, queries: Array, keys: Array, rows: Rows) -> Floats:
        """queries[i] · keys[rows[i, j]], on the host. rows: (n, c), on the host."""
        return generic.row_products(self, queries, keys, rows)

    def update(self, parameter: Parameter, gradient: Array, optimiser: Optimiser) -> Parameter:
        """One step of the optimiser. It may overwrite the parameter's arrays and the gradient."""
        return optimisers.update(self.xp, parameter, gradient, optimiser)

    def cosine_step(
        self, x: Array, y: Array, first: Parameter, second: Parameter, optimiser: Optimiser
    ) -> tuple[Array, Parameter, Parameter]:
        """A step on `losses.cosine`: the loss before it, and both maps after it."""
        loss, x_gradient, y_gradient = losses.cosine(self.xp, x, y, first.value, second.value)
        return loss, self.update(first, x_gradient, optimiser), self.update(second, y_gradient, optimiser)

    def contrastive_step(
        self,
        x: Array,
        y: Array,
        excluded: tuple[Array, Array],
        first: Parameter,
        second: Parameter,
        temperature: float,
        focus: float,
        optimiser: Optimiser,
    ) -> tuple[Array, Parameter, Parameter]:
        """A step on `losses.contrastive`: the loss before it, and both maps after it."""
        maps = first.value, second.value
        loss, *gradients = losses.contrastive(self.xp, x, y, excluded, *maps, temperature, focus, self.each)
        return loss, self.update(first, gradients[0], optimiser), self.update(second, gradients[1], optimiser)

    def margin_step(
        self, x: Array, y: Array, negatives: Array, parameter: Parameter, margin: float, optimiser: Optimiser
    ) -> tuple[Array, Parameter]:
        """A step on `losses.margin`: the loss before it, and the map after it."""
        loss, gradient = losses.margin(self.xp, x, y, negatives, parameter.value, margin)
        return loss, self.update(parameter, gradient, optimiser)

    def svd(self, matrix: Floats) -> tuple[Floats, Floats, Floats]:
        """The reduced (U, s, Vᵀ) of a small float64 matrix, from the host and to it."""
        return np.linalg.svd(matrix, full_matrices=False)

    def eigh(self, matrix: Floats) -> tuple[Floats, Floats]:
        """The rising eigenvalues and the eigenvectors (columns) of a symmetric float64 matrix, on the host."""
        return np.linalg.eigh(matrix)
