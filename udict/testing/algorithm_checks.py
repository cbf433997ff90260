"""The whole conformance suite: the checks of single operations, and those of the algorithms that are built on them."""

from dataclasses import fields
from functools import partial

import numpy as np

from udict.base import plugins
from udict.data.pairs import Pairs
from udict.data.vectors import Vectors
from udict.evaluation.scores import score
from udict.methods.base import get_method
from udict.methods.eigen import DENSE_SIZE, top_eigenpairs
from udict.model.data import ModelData
from udict.model.model import Model
from udict.operations import unit
from udict.operations.contract import Backend
from udict.operations.operation_checks import Check, Results, normal, operation_checks
from udict.retrieval import features
from udict.retrieval.csls import Hubness, csls_top_k
from udict.retrieval.ranker import Ranker
from udict.retrieval.rules import RULES
from udict.retrieval.space import Normaliser
from udict.training.plan import Plan

_LARGE = (2000, 20_000)  # queries and keys of the search that is timed
_SHORT = {"epochs": 6, "batch_size": 32, "steps": 3, "rounds": 1}


def all_checks() -> dict[str, Check]:
    checks = operation_checks()
    checks[f"top_k: {_LARGE[0]:,} x {_LARGE[1]:,} x 300"] = Check(_top_k_large, 1e-5, warm_up=True)
    checks["bounded CSLS"] = Check(_bounded_csls, 1e-5)
    checks["iterative eigensolver"] = Check(_iterative_eigenpairs, 1e-3)
    own = [entry.name for entry in plugins.declared("method") if plugins.owner(entry) == "udict"]
    checks |= {f"method {name}": Check(partial(_method, name), 0.05) for name in own}
    checks["retrieval ranked, with a third language"] = Check(_ranked_with_a_helper, 1e-3)
    return checks | {f"retrieval {rule}": Check(partial(_retrieval, rule), 1e-3) for rule in RULES if rule != "ranked"}


def _top_k_large(backend: Backend) -> Results:
    rng = np.random.default_rng(2)
    queries, keys = (backend.to_device(rng.random((count, 300), np.float32) - 0.5) for count in _LARGE)
    return {"scores": backend.top_k(queries, keys, 10)[0]}


def _bounded_csls(backend: Backend) -> Results:
    """Vocabularies large enough for several levels of hubness, and queries few enough for the bounds to be used."""
    source, target = (backend.to_device(unit(np, rows)) for rows in normal(9, (4500, 12), (1500, 12)))
    hubness = Hubness(backend, source, target)
    scores, _ = csls_top_k(backend, source[:40, :], target, hubness, 3)
    return {"scores": scores}


def _iterative_eigenpairs(backend: Backend) -> Results:
    """A matrix just too large for the full decomposition. Signs are arbitrary, so the factors are multiplied out."""
    (directions,) = normal(10, (DENSE_SIZE + 1, 6))
    directions = np.linalg.qr(directions)[0]
    matrix = (directions * np.linspace(1, 0.5, 6, dtype=np.float32)) @ directions.T
    values, vectors = top_eigenpairs(backend, matrix, 6, np.random.default_rng(10))
    return {"eigenvalues": values, "V Λ Vᵀ": vectors[:50] * values @ vectors.T}


def _train(name: str, backend: Backend) -> Model:
    concepts, centres, noise, mixing = normal(7, (160, 12), (7, 12), (160, 12), (12, 12))
    concepts += 2 * centres[np.sqrt(np.arange(160) % 49).astype(int)]
    matrices = {"eng": concepts, "ita": (concepts + noise / 30) @ np.linalg.qr(mixing)[0]}
    vectors = {}
    for lang, matrix in matrices.items():
        # The first words are spelt the same in both, for the method that starts from those.
        vectors[lang] = Vectors([f"{lang}{row}" if row > 40 else str(row) for row in range(160)], matrix)
    settings = {field.name: _SHORT[field.name] for field in fields(get_method(name)) if field.name in _SHORT}
    pairs = {("eng", "ita"): Pairs.of(np.arange(100), np.arange(100))}
    return Plan(name, get_method(name, settings), vectors, pairs).train(backend)[0]


def _method(name: str, backend: Backend) -> Results:
    model = _train(name, backend)
    eng, ita = (model.transform(model.vectors[lang].matrix, lang) for lang in model.languages)
    result = score(model, list(zip(*(found.words for found in model.vectors.values()), strict=True)), "eng", "ita")
    return {
        "cosines between the languages": eng @ ita.T,
        "P@1, P@5 and P@10": np.array(list(result.precision.values())),
    }


def _retrieval(rule: str, backend: Backend) -> Results:
    return {"scores": _train("xing", backend).direction("eng", "ita").search(np.arange(90, 160), 5, rule)[0]}


def _ranked_with_a_helper(backend: Backend) -> Results:
    """The ranker's weights are given, not fitted, so that only the backend's own rounding shows in the scores."""
    concepts, *noises = normal(11, *[(200, 12)] * 4)
    matrices = {lang: concepts + noise / 2 for lang, noise in zip(("eng", "ita", "spa"), noises, strict=True)}
    weights = np.zeros(len(features.NAMES), np.float32)
    weights[features.NAMES.index("cosine")] = 10
    weights[features.NAMES.index("third languages")] = 5
    data = ModelData(
        maps={lang: np.eye(12, dtype=np.float32) for lang in matrices},
        normalisers={lang: Normaliser("unit", np.zeros(12, np.float32)) for lang in matrices},
        vectors={lang: Vectors.of(matrix) for lang, matrix in matrices.items()},
        ranker=Ranker(weights, {}, {}, {("eng", "ita"): ["spa"]}),
    )
    model = Model.of(data, backend)
    return {"confidences": model.direction("eng", "ita").search(np.arange(40), 5, "ranked")[0]}
