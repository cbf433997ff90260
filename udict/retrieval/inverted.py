"""Rules that fight hubs by asking which source words a target prefers."""

import numpy as np

from udict.base.threads import in_threads
from udict.data.vectors import Floats, Rows
from udict.operations import spans
from udict.retrieval.direction import Direction

RIVALS = 20_000  # the commonest source words, which a query competes with
_FITTING_PAIRS = 1500
_ROUNDING = 1e-6  # a query that is also a rival must not lose to itself
_TARGETS_AT_ONCE = 512


def inverted_rank(direction: Direction, rows: Rows, k: int) -> tuple[Floats, Rows]:
    """Dinu et al. (2015): minus the number of rivals that are nearer the target than the query, plus cos / 2."""
    backend = direction.backend
    queries = direction.queries(rows)
    rivals = direction.space.vocabulary(direction.source, RIVALS)
    targets = direction.targets

    def products(span: slice) -> tuple[Floats, Floats]:
        return backend.to_host(targets[span, :] @ rivals.T), backend.to_host(targets[span, :] @ queries.T)

    def block_scores(block: tuple[Floats, Floats]) -> Floats:
        ladders = np.sort(block[0], axis=1)
        cosines = block[1]
        below = np.stack(
            [ladder.searchsorted(own + _ROUNDING, "right") for ladder, own in zip(ladders, cosines, strict=True)]
        )
        return (below - ladders.shape[1] + cosines / 2).T

    best = np.empty((len(rows), 0))
    found = np.empty((len(rows), 0), np.int64)
    blocks = list(spans(targets.shape[0], _TARGETS_AT_ONCE))
    for span, scores in zip(blocks, in_threads(block_scores, map(products, blocks), 2), strict=True):
        found = np.hstack([found, np.broadcast_to(np.arange(span.start, span.stop), scores.shape)])
        best = np.hstack([best, scores])
        order = np.argsort(-best, axis=1, kind="stable")[:, :k]
        best = np.take_along_axis(best, order, 1)
        found = np.take_along_axis(found, order, 1)
    return best, found


def inverted_softmax(direction: Direction, rows: Rows, k: int) -> tuple[Floats, Rows]:
    """Smith et al. (2017): β cos(x, y) - log Σ exp(β cos(x', y)), summed over the rivals x'."""
    backend = direction.backend
    xp = direction.backend.xp
    targets = direction.targets

    def terms() -> Floats:
        beta = fit_beta(direction)
        rivals = direction.space.vocabulary(direction.source, RIVALS)
        sums = []
        for span in spans(targets.shape[0], backend.block_bytes // (16 * rivals.shape[0])):
            logits = (beta * targets[span, :]) @ rivals.T
            peak = xp.max(logits, axis=1)
            sums.append(backend.to_host(peak + xp.log(xp.sum(xp.exp(logits - peak[:, None]), axis=1))))
        return np.concatenate([[beta], *sums]).astype(np.float32)

    cached = direction.remembered("softmax", terms)  # β, then each target's logarithm
    return backend.top_k(float(cached[0]) * direction.queries(rows), targets, k, backend.to_device(-cached[1:]))


def fit_beta(direction: Direction) -> float:
    """The inverse temperature under which the training pairs are likeliest, each among the others."""
    backend = direction.backend
    pairs = direction.seen.between(direction.source, direction.target)
    if not len(pairs):  # no dictionary joined these two, so the nearest neighbours of common words stand in
        rows = np.arange(min(_FITTING_PAIRS, len(direction.space.vectors[direction.source])))
        pairs = np.stack([rows, backend.top_k(direction.queries(rows), direction.targets, 1)[1][:, 0]], axis=1)
    pairs = pairs[:: -(-len(pairs) // _FITTING_PAIRS)]
    sources, left = np.unique(pairs[:, 0], return_inverse=True)
    targets, right = np.unique(pairs[:, 1], return_inverse=True)
    cosines = backend.to_host(direction.queries(sources) @ direction.space.rows(direction.target, targets).T)

    def likelihood(beta: float) -> float:
        weights = np.exp(np.float32(beta) * (cosines - cosines.max(axis=0)))
        weights /= weights.sum(axis=0)
        return float(np.log(weights[left, right] / (weights.sum(axis=1)[left] + 1e-30) + 1e-30).mean())

    return float(max(np.geomspace(1, 100, 49), key=likelihood))
