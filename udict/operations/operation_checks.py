"""Checks of a backend's operations: each gives host arrays, which must be those that NumPy gives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

import numpy as np

from udict.operations import unit
from udict.operations.contract import NAMESPACE, Backend
from udict.operations.optimisers import Optimiser, OptimiserName, Parameter

Results = dict[str, np.ndarray]


@dataclass(frozen=True)
class Check:
    run: Callable[[Backend], Results]
    tolerance: float = 0  # relative to the largest expected value
    warm_up: bool = False  # its time means something, so it is not taken from a first run
    rule: str = ""  # what the contract asks, which a failure repeats

    def verify(self, found: Results, expected: Results) -> None:
        """Raise AssertionError at the first result that is not the expected one."""
        for label, wanted in expected.items():
            if fault := self._fault(found[label], wanted):
                raise AssertionError(f"{label}: {fault}{self._advice(label)}")

    def _fault(self, given: Any, wanted: np.ndarray) -> str | None:
        if not isinstance(given, np.ndarray) or given.shape != wanted.shape or given.dtype.kind != wanted.dtype.kind:
            kind = f"{type(given).__name__} of {getattr(given, 'dtype', '?')}, shape {tuple(np.shape(given))}"
            return f"expected a NumPy array of {wanted.dtype}, shape {wanted.shape}; got {kind}"
        gaps = np.abs(given.astype(float) - wanted)
        if gaps.max(initial=0) <= self.tolerance * np.abs(wanted).max(initial=0):
            return None
        worst = np.unravel_index(np.argmax(gaps), gaps.shape)
        place = f" at {list(map(int, worst))}" if worst else ""
        return f"got {given[worst].item():.7g}{place}, where NumPy has {wanted[worst].item():.7g}"

    def _advice(self, label: str) -> str:
        if label.startswith("rows, "):  # compared only once their scores have passed
            return "; the scores are right, so check the order of ties: of equal scores the lower row comes first"
        return f"; {self.rule}" if self.rule else ""


def operation_checks() -> dict[str, Check]:
    """A check of each operation of the contract, on inputs that reach every kernel of the shipped backends."""
    checks = {
        "namespace": Check(_namespace),
        "transfer": Check(_transfer, rule="to_device and to_host must keep every value, of int64 too"),
        "top_k: shapes, ties, zeros": Check(
            _top_k_awkward, rule="scores are query · key + bias[key], best first; keys may be strided"
        ),
        "top_k: precision": Check(_top_k_close, 2e-6, rule="scores need float32 precision, not half precision or TF32"),
        "csls_table": Check(_csls_table, rule="a score is the product less half the target's hubness"),
        "row_products": Check(_row_products, rule="entry [i, j] is queries[i] · keys[rows[i, j]]"),
        "svd and eigh": Check(
            _decompositions, 1e-4, warm_up=True, rule="svd gives the reduced U, s and Vᵀ; eigh's values rise"
        ),
    }
    for name in get_args(OptimiserName):
        rule = "the new Parameter must carry on mean, squares and steps, as `optimisers.update` does"
        checks[f"update: {name}"] = Check(partial(_update, name), 1e-5, rule=rule)
    for loss in ("cosine", "contrastive", "margin"):
        rule = f"it must take one step on `losses.{loss}`, and leave its input rows as they are"
        checks[f"{loss}_step"] = Check(partial(_step, loss), 2e-4, warm_up=True, rule=rule)
    return checks


def normal(seed: int, *shapes: tuple[int, ...]) -> list[np.ndarray]:
    rng = np.random.default_rng(seed)
    return [rng.standard_normal(shape, np.float32) for shape in shapes]


def _whole(seed: int, *shapes: tuple[int, ...]) -> list[np.ndarray]:
    """Small whole numbers: their products are exact, so ties are true ties."""
    return [array.round() for array in normal(seed, *shapes)]


def _namespace(backend: Backend) -> Results:
    if missing := [name for name in NAMESPACE if not hasattr(backend.xp, name)]:
        raise AssertionError(f"xp lacks {', '.join(missing)}")
    return {}


def _transfer(backend: Backend) -> Results:
    (matrix,) = normal(0, (5, 4))
    matrix.flags.writeable = False  # as a mapped file is
    arrays = {
        "floats": matrix,
        "strided": matrix[::2, 1:],
        "rows": np.array([2**40, 1]),
        "bool": matrix > 0,
        "empty": matrix[:0],
    }
    return {label: backend.to_host(backend.to_device(array)) for label, array in arrays.items()}


def _top_k_awkward(backend: Backend) -> Results:
    results: Results = {}
    for count, keys, width, k in (
        (1, 1, 1, 1),
        (0, 4, 3, 2),
        (3, 7, 5, 7),
        (33, 1025, 13, 10),
        (513, 129, 2, 64),
        (5, 3001, 7, 100),  # a k for which a GPU takes more threads
        (2, 9001, 3, 5),  # more ties than a kernel can hold
        (2, 9001, 3, 600),
    ):
        queries, targets, bias = _whole(k, (count, width), (2 * keys, width), (keys,))
        queries[:1] = 0
        targets[:2] = 0
        for biased in (False, True):
            arguments = (
                backend.to_device(queries),
                backend.to_device(targets)[::2, :],
                k,
                backend.to_device(bias - 9) if biased else None,
            )
            label = f"top {k} of {count} x {keys} x {width}"
            if biased:
                label += " with a bias"
            results[f"scores, {label}"], results[f"rows, {label}"] = backend.top_k(*arguments)
    return results


def _top_k_close(backend: Backend) -> Results:
    """Scores that differ in their fourth digit, which half precision or TF32 would lose."""
    centre, queries, keys = normal(1, (1, 300), (64, 300), (3000, 300))
    queries, keys = (backend.to_device(unit(np, centre + rows / 10)) for rows in (queries, keys))
    return {"scores": backend.top_k(queries, keys, 10)[0]}


def _csls_table(backend: Backend) -> Results:
    source, target = map(backend.to_device, _whole(8, (130, 5), (301, 5)))
    return dict(zip(("scores", "rows, top 3"), backend.csls_table(source, target, 3, 8), strict=True))


def _row_products(backend: Backend) -> Results:
    queries, keys = map(backend.to_device, _whole(3, (37, 11), (50, 11)))
    rows = np.random.default_rng(3).integers(50, size=(37, 6))
    return {"six": backend.row_products(queries, keys, rows), "one": backend.row_products(queries, keys, rows[:, :1])}


def _decompositions(backend: Backend) -> Results:
    """Signs are arbitrary, so the factors are multiplied out again."""
    results: Results = {}
    for matrix in (array.astype(float) for array in (*normal(4, (1, 1), (9, 4), (4, 9), (450, 300)), np.zeros((3, 3)))):
        u, singular, vt = backend.svd(matrix)
        values, vectors = backend.eigh(matrix @ matrix.T)
        found = {"singular values": singular, "U s Vᵀ": u * singular @ vt, "UᵀU": u.T @ u, "eigenvalues": values}
        found["V Λ Vᵀ"] = vectors * values @ vectors.T
        results |= {f"{label} of {matrix.shape}": array for label, array in found.items()}
    return results


def _update(name: Any, backend: Backend) -> Results:
    optimiser = Optimiser(name, 0.1)
    start, *gradients = normal(5, *[(7, 3)] * 4)
    parameter = Parameter.start(backend.xp, backend.to_device(start), optimiser)
    for gradient in (0 * start, *gradients):
        parameter = backend.update(parameter, backend.to_device(gradient), optimiser)
    arrays = {part: backend.to_host(getattr(parameter, part)) for part in ("value", "mean", "squares")}
    return arrays | {"steps": np.array(parameter.steps)}


def _step(loss: str, backend: Backend) -> Results:
    results = {}
    optimiser = Optimiser("sgd", 1)
    for count, first, second, width in ((1, 3, 3, 3), (5, 7, 4, 4), (640, 300, 300, 300)):
        x, y, negatives, *starts = normal(
            6, (count, first), (count, second), (count, 3, second), (first, width), (second, width)
        )
        x[1:2] = 0
        inputs = [backend.to_device(array.copy()) for array in (x, y)]
        maps = [Parameter.start(backend.xp, backend.to_device(start / len(start)), optimiser) for start in starts]
        if loss == "cosine":
            value, *maps = backend.cosine_step(inputs[0], inputs[1], maps[0], maps[1], optimiser)
        elif loss == "margin":
            value, maps[0] = backend.margin_step(
                inputs[0], inputs[1], backend.to_device(negatives), maps[0], 0.4, optimiser
            )
        else:
            own = np.eye(max(count // 2, 1), count, dtype=bool)
            masks = backend.to_device(own | np.roll(own, 1, axis=1)), backend.to_device(own)
            value, *maps = backend.contrastive_step(inputs[0], inputs[1], masks, maps[0], maps[1], 0.1, 0.3, optimiser)
        results[f"loss of {count} pairs"] = np.asarray(backend.to_host(value) + 2)
        results[f"inputs of {count} pairs, afterwards"] = np.hstack([backend.to_host(rows) for rows in inputs])
        results[f"maps after {count} pairs"] = np.vstack([backend.to_host(parameter.value) for parameter in maps])
    return results


def cause_of(error: BaseException) -> str:
    """Why a check failed, on one line."""
    cause = " ".join(str(error).split())[:300]
    return cause if isinstance(error, AssertionError) else f"{type(error).__name__}: {cause}"
