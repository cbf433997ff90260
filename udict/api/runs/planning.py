"""From what a user asks for, by name, to a plan that holds the data."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

from udict.api.dictionaries.network import open_network
from udict.api.dictionaries.pairs import Names, as_list
from udict.api.dictionaries.shelf import open_shelf
from udict.api.home.home import Home
from udict.api.home.knowledge import knowledge_of
from udict.api.home.stored_languages import stored_languages
from udict.api.home.stored_texts import open_library
from udict.api.home.stored_vectors import choose_vectors
from udict.api.runs.stored import load_run
from udict.api.selection import training_data
from udict.base.errors import UdictError
from udict.base.languages import language, languages
from udict.base.limits import ENCODED_WORDS
from udict.data.seen import Seen
from udict.data.vectors import Vectors
from udict.evidence.preparing import check_installed, prepare_evidence
from udict.methods.base import DEFAULT_METHOD, Method, get_method
from udict.model.model import Model
from udict.model.record import Origins, RunRecord, VectorsUsed
from udict.training.plan import Plan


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
    evidence: Mapping[str, str] = field(default_factory=dict)  # by kind, what it is to prepare
    evidence_words: int = ENCODED_WORDS

    @classmethod
    def repeating(cls, record: RunRecord) -> "Request":
        """What an interrupted run was asked for."""
        origins = record.origins
        return cls(
            record.languages,
            dicts=list(origins.dictionaries or ()),
            dataset=origins.dataset,
            via=origins.via,
            vectors={lang: used.name for lang, used in (origins.vectors or {}).items()},
            method=record.method,
            settings=record.settings,
            seed=record.seed,
            init=origins.init,
        )


def make_plan(home: Home, request: Request) -> Plan:
    base = load_run(home, request.extend, cache=False) if request.extend else None
    named = languages(request.langs, among=stored_languages(home))
    codes = languages([*(base.record.languages if base else ()), *named], at_least=2)
    method = get_method(request.method, request.settings)
    _check_options(request, method)
    check_installed(request.evidence)
    method.check(codes)
    start = load_run(home, request.init) if request.init else None
    earlier = base or start
    seen = earlier.seen.carried_into(codes, str(earlier.record.run).replace(" ", "_")) if earlier else Seen()

    wanted = training_data.Wanted(codes, request.vectors, base, seen, has_encoder=bool(request.evidence))
    data = _gather(home, request, wanted, method)
    origins = replace(data.origins, unusable=data.survey.unusable(), extends=base.record.run if base else None)
    plan = Plan(
        request.method,
        method,
        data.vectors,
        data.pairs if method.needs_pairs else {},
        seed=request.seed,
        validation=data.validation,
        origins=origins,
        base=base,
        fixed=request.fix and language(request.fix, codes),
        seen=seen,
        doubts=data.survey.doubts(data.vectors) or _twins(data.vectors),
        languages=codes,
        exercises=data.exercises,
    )
    prepared = base.record.origins.evidence if base else None
    if request.evidence:
        with open_shelf(home) as shelf:
            knowledge = knowledge_of(home, open_network(shelf))
        stored = choose_vectors(home, codes, request.vectors)  # also those that no map is learnt for
        vectors = {lang: home.open_vectors(found.checksum, lang) for lang, found in stored.items()} | data.vectors
        prepared = prepare_evidence(knowledge, request.evidence, codes, vectors, request.evidence_words)
    plan.origins = replace(plan.origins, evidence=prepared)
    return _starting_from(plan, start, keep_normalisation="normalise" in (request.settings or {})) if start else plan


def _check_options(request: Request, method: Method) -> None:
    if request.evidence_words < 1:
        raise UdictError("--encoder-words is the number of each language's words to encode, so at least 1.")
    if request.dataset and (request.dicts or request.via):
        raise UdictError("A data set is used as it is, so --dataset goes with neither --dict nor --via.")
    if request.init and not method.takes_initial:
        raise UdictError(f"The method {request.method} does not start from given maps, so it takes no --init.")


def _gather(home: Home, request: Request, wanted: training_data.Wanted, method: Method) -> training_data.TrainingData:
    if own := method.own_vectors(open_library(home), wanted.languages, request.seed, home.reporter):
        used = {lang: VectorsUsed(request.method, vectors.checksum, from_text=True) for lang, vectors in own.items()}
        return training_data.TrainingData(own, Origins(vectors=used))
    if request.dataset:
        return training_data.from_dataset(home, wanted, request.dataset)
    if not method.needs_pairs:
        return training_data.without_pairs(home, wanted)
    if request.via is None:
        pivots: list[str] | None = None if method.derives_pairs else []
    else:
        pivots = [] if request.via == "none" else languages(request.via, among=stored_languages(home))
    return training_data.from_dictionaries(home, wanted, as_list(request.dicts), pivots)


def _twins(vectors: Mapping[str, Vectors]) -> dict[str, str]:
    """The languages that were given another's vectors. Varieties of one language may share theirs."""
    return {
        later: f"its vectors are those of {first}; ingest vectors of {later} with --default"
        for first, later in combinations(vectors, 2)
        if first[:3] != later[:3] and vectors[first].begins_as(vectors[later])
    }


def _starting_from(plan: Plan, start: Model, *, keep_normalisation: bool) -> Plan:
    name = start.record.run
    for lang, vectors in plan.vectors.items():
        if start.sample(start.language(lang)).checksum != vectors.checksum:
            raise UdictError(f"The run {name} was trained on other vectors of {lang}; choose the same with --vectors.")
    # The maps only mean something after the steps that they were trained on.
    recipe: Any = plan.method.normalise if keep_normalisation else start.normalisers[next(iter(plan.vectors))].recipe
    initial = {lang: start.maps[lang] for lang in plan.vectors}
    return replace(
        plan, method=replace(plan.method, normalise=recipe), initial=initial, origins=replace(plan.origins, init=name)
    )
