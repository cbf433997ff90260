"""Measuring maps while they are trained."""

from collections.abc import Mapping

import numpy as np

from udict.base.errors import UdictError
from udict.base.languages import LanguagePair
from udict.data.pairs import Pairs
from udict.data.seen import Seen
from udict.evaluation.scores import DEFAULT_KS, gold_ranks
from udict.methods.base import Job, Maps, Metric
from udict.model.model import Model
from udict.operations.discovery import Backend

SMALL_SINGULAR_VALUE = 0.1


def model_of(job: Job, maps: Maps) -> Model:
    return Model(
        {lang: np.ascontiguousarray(matrix, np.float32) for lang, matrix in maps.items()},
        {lang: job.spaces[lang].normaliser for lang in maps},
        {lang: job.spaces[lang].vectors for lang in maps},
        training_pairs=dict(Seen.of(job.pairs).pairs),
        backend_choice=job.backend,
    )


def mean_cosine(model: Model, link: LanguagePair, pairs: Pairs) -> float:
    x, y = model.shared_rows(link[0], pairs.first), model.shared_rows(link[1], pairs.second)
    return float(model.backend.to_host(model.backend.xp.vecdot(x, y)).mean(dtype=float))


def validate(model: Model, pairs: Mapping[LanguagePair, Pairs], rule: str, epoch: int) -> list[Metric]:
    """The mean cosine of each language pair, and P@k in both directions over the whole vocabularies."""
    metrics = []
    for (a, b), held in pairs.items():
        metrics.append((epoch, "validation cosine", f"{a}-{b}", mean_cosine(model, (a, b), held)))
        for source, target, gold in ((a, b, held), (b, a, held.reversed())):
            queries = np.unique(gold.first)
            _, found = model.direction(source, target).search(queries, max(DEFAULT_KS), rule, scored=False)
            ranks = gold_ranks(queries, found, gold)
            metrics += [
                (epoch, f"validation P@{k}", f"{source}-{target}", float(np.mean(ranks <= k))) for k in DEFAULT_KS
            ]
    return metrics


def mean_of(metrics: list[Metric], name: str) -> float | None:
    values = [value for _, found, _, value in metrics if found == name]
    return float(np.mean(values)) if values else None


def small_singular_values(backend: Backend, maps: Maps, epoch: int) -> list[Metric]:
    """How many directions each map has all but lost: the thesis's measure of collapse."""
    counts = {
        lang: np.sum(backend.svd(matrix.astype(float))[1] < SMALL_SINGULAR_VALUE) for lang, matrix in maps.items()
    }
    return [(epoch, "small singular values", lang, float(count)) for lang, count in counts.items()]


def check_finite(maps: Maps) -> None:
    # Past this size the lengths of mapped vectors overflow.
    if diverged := [lang for lang, matrix in maps.items() if not np.abs(matrix).max() < 1e15]:
        raise UdictError(f"Training diverged: the map of {diverged[0]} is not finite; lower the rate.")
