"""Training a run."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from udict.api import training_data
from udict.api.home import Home, checked_name
from udict.api.pairs import Names, as_list
from udict.api.recording import Recorder
from udict.api.runs import find_run, list_runs, load_run
from udict.backend import Backend, get_backend
from udict.errors import UdictError
from udict.languages import language, languages
from udict.locks import exclusive
from udict.methods import DEFAULT_METHOD, get_method
from udict.model_files import Snapshot
from udict.training import Plan
from udict_db.runs import Run


def train(
    home: Home,
    langs: Names,
    *,
    dicts: Names = (),
    dataset: str | None = None,
    via: Names | None = None,
    vectors: Names | Mapping[str, str] = (),
    method: str = DEFAULT_METHOD,
    settings: Mapping[str, Any] | None = None,
    backend: str | Backend = "auto",
    name: str | None = None,
    seed: int = 0,
    init: str | None = None,
    extend: str | None = None,
    fix: str | None = None,
    keep_checkpoints: bool = False,
) -> Run:
    """Learn one map per language from a data set, from the dictionaries `dicts`, or from all, and store the run.

    `via` names pivot languages for two-hop pairs; by default the default method chooses, and () gives none.
    `extend` names a run that gains the languages `langs`, while its own do not move. With `fix`, that language's
    original space is the shared one.
    `init` names a run, or a checkpoint RUN@EPOCH, to start from. If the same call was interrupted, it goes on
    from its last checkpoint.
    """
    if name is not None:
        checked_name("run", name, "@")
    device = get_backend(backend)
    plan = make_plan(
        home,
        langs,
        dicts=dicts,
        dataset=dataset,
        via=via,
        vectors=vectors,
        method=method,
        settings=settings,
        seed=seed,
        init=init,
        extend=extend,
        fix=fix,
    )
    plan.origins["keep_checkpoints"] = keep_checkpoints
    return run_plan(home, plan, device, name)


def resume(home: Home, run: str | None = None, *, backend: str | Backend | None = None) -> Run:
    """Finish an interrupted run, by default the latest, on the backend that it began on."""
    if run is None and not (unfinished := [found for found in list_runs(home) if not found.model]):
        raise UdictError("There is no unfinished run to resume; see `udict runs list`.")
    with home.read() as connection:
        found = find_run(connection, run or unfinished[-1])
    facts = found.provenance
    plan = make_plan(
        home,
        found.languages,
        dicts=list(facts.get("dictionaries", ())),
        vectors={lang: entry["name"] for lang, entry in facts["vectors"].items()},
        **{key: facts.get(key) for key in ("dataset", "via", "method", "settings", "seed", "init")},  # type: ignore[arg-type]
    )
    if plan.fingerprint != found.fingerprint:
        raise UdictError(f"The pairs, vectors or udict itself have changed since '{found.name}' began; train it anew.")
    plan.origins["keep_checkpoints"] = facts["keep_checkpoints"]
    return run_plan(home, plan, get_backend(backend or facts["backend"]), found.name)


def make_plan(
    home: Home,
    langs: Names,
    *,
    dicts: Names = (),
    dataset: str | None = None,
    via: Names | None = None,
    vectors: Names | Mapping[str, str] = (),
    method: str = DEFAULT_METHOD,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    init: str | None = None,
    extend: str | None = None,
    fix: str | None = None,
) -> Plan:
    base = load_run(home, extend, cache=False) if extend else None
    codes = languages([*(base.languages if base else ()), *languages(langs)], at_least=2)
    learner, held = get_method(method, settings), dict(base.vectors) if base else {}
    learner.check(codes)
    if dataset and (dicts or via):
        raise UdictError("A data set is used as it is, so --dataset goes with neither --dict nor --via.")
    if init and (extend or fix or not learner.takes_initial):
        raise UdictError(
            f"The method {method} does not start from given maps, so it takes no --init; thesis does, alone."
        )
    start = load_run(home, init) if init else None
    chosen = training_data.VectorChoice(vectors, held, base.provenance["vectors"] if base else {})
    if dataset:
        data = training_data.from_dataset(home, codes, dataset, chosen)
    elif learner.needs_pairs:
        pivots = (
            None if via is None and learner.derives_pairs else languages(() if via in (None, "none") else via or ())
        )
        data = training_data.from_dictionaries(home, codes, as_list(dicts), chosen, pivots)
    else:
        data = training_data.without_pairs(home, codes, chosen)
    pairs = data.pairs if learner.needs_pairs else {}
    if start is None:
        origins = data.provenance | ({"extends": base.provenance["run"]} if base else {})
        grown = base and replace(base, vectors=held)
        return Plan(
            method, learner, data.vectors, pairs, seed, data.validation, None, origins, grown, fix and language(fix)
        )

    for lang in codes:
        if start.vectors[start.language(lang)].checksum != data.vectors[lang].checksum:
            raise UdictError(f"The run {init} was trained on other vectors of {lang}; choose the same with --vectors.")
    if "normalise" not in (settings or {}):  # the maps only mean something after the steps that they were trained on
        learner = replace(learner, normalise=start.normalisers[codes[0]].recipe)  # type: ignore[arg-type]
    initial = {lang: start.maps[lang] for lang in codes}
    return Plan(method, learner, data.vectors, pairs, seed, data.validation, initial, data.provenance | {"init": init})


def run_plan(home: Home, plan: Plan, backend: Backend, name: str | None) -> Run:
    for link, pairs in plan.pairs.items():
        derived, withheld = int(pairs.derived.sum()), plan.origins.get("withheld", {}).get(",".join(link))
        notes = [f"{derived:,} more by two hops"] * bool(derived) + [
            f"{withheld or 0:,} left out for their test words"
        ] * bool(withheld)
        home.reporter.say("; ".join([f"{','.join(link)}: {len(pairs) - derived:,} pairs", *notes]))
    with exclusive(home.cache / "locks" / plan.fingerprint[:16], home.reporter, "training the same run"):
        recorder = Recorder(home, plan, name, keep_checkpoints=plan.origins.get("keep_checkpoints", False))
        if recorder.run and recorder.run.model:
            home.reporter.say(f"The run {recorder.run.name} has been trained on just these inputs already")
            return recorder.run
        if checkpoint := recorder.last_checkpoint():
            home.reporter.say(f"Resuming from epoch {checkpoint.epoch}")
        model, metrics = plan.train(
            backend, home.reporter, checkpoint, lambda *reached: recorder.store(Snapshot.at(*reached))
        )
        return recorder.store(Snapshot.of(model, metrics))
