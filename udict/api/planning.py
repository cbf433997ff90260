"""From what a user asks for, by name, to a plan that holds the data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from udict.api import training_data
from udict.api.home import Home
from udict.api.pairs import Names, as_list
from udict.api.runs import load_run
from udict.errors import UdictError
from udict.languages import language, languages
from udict.methods import DEFAULT_METHOD, Method, get_method
from udict.model import Model
from udict.training import Plan


@dataclass(frozen=True)
class Request:
    """The arguments of `train` that decide its result."""

    langs: Names
    dicts: Names = ()
    dataset: str | None = None
    via: Names | None = None
    vectors: Names | Mapping[str, str] = ()
    method: str = DEFAULT_METHOD
    settings: Mapping[str, Any] | None = None
    seed: int = 0
    init: str | None = None
    extend: str | None = None
    fix: str | None = None


def make_plan(home: Home, request: Request) -> Plan:
    base = load_run(home, request.extend, cache=False) if request.extend else None
    codes = languages([*(base.languages if base else ()), *languages(request.langs)], at_least=2)
    method = get_method(request.method, request.settings)
    method.check(codes)
    if request.dataset and (request.dicts or request.via):
        raise UdictError("A data set is used as it is, so --dataset goes with neither --dict nor --via.")
    if request.init and not method.takes_initial:
        raise UdictError(f"The method {request.method} does not start from given maps, so it takes no --init.")
    start = load_run(home, request.init) if request.init else None

    data = _gather(home, request, codes, method, base)
    pairs, origins = data.pairs if method.needs_pairs else {}, data.provenance
    if base:
        origins["extends"] = base.provenance["run"]
    fixed = request.fix and language(request.fix)
    plan = Plan(request.method, method, data.vectors, pairs, request.seed, data.validation, None, origins, base, fixed)
    return _starting_from(plan, start, keep_normalisation="normalise" in (request.settings or {})) if start else plan


def _gather(
    home: Home, request: Request, codes: list[str], method: Method, base: Model | None
) -> training_data.TrainingData:
    choice = training_data.VectorChoice(
        request.vectors, base.vectors if base else {}, base.provenance["vectors"] if base else {}
    )
    if request.dataset:
        return training_data.from_dataset(home, codes, request.dataset, choice)
    if not method.needs_pairs:
        return training_data.without_pairs(home, codes, choice)
    if request.via is None:
        pivots: list[str] | None = None if method.derives_pairs else []
    else:
        pivots = [] if request.via == "none" else languages(request.via)
    return training_data.from_dictionaries(home, codes, as_list(request.dicts), choice, pivots)


def _starting_from(plan: Plan, start: Model, *, keep_normalisation: bool) -> Plan:
    name = start.provenance["run"]
    for lang, vectors in plan.vectors.items():
        if start.sample(start.language(lang)).checksum != vectors.checksum:
            raise UdictError(f"The run {name} was trained on other vectors of {lang}; choose the same with --vectors.")
    # The maps only mean something after the steps that they were trained on.
    recipe: Any = plan.method.normalise if keep_normalisation else start.normalisers[next(iter(plan.vectors))].recipe
    initial = {lang: start.maps[lang] for lang in plan.vectors}
    return replace(
        plan, method=replace(plan.method, normalise=recipe), initial=initial, origins=plan.origins | {"init": name}
    )
