"""Training a run."""

from collections.abc import Mapping
from typing import Any

from udict.api.dictionaries.pairs import Names
from udict.api.home.home import Home
from udict.api.runs.planning import Request, make_plan
from udict.api.runs.recording import Recorder
from udict.api.runs.stored import find_run, list_runs
from udict.base.errors import UdictError
from udict.base.locks import exclusive
from udict.base.text import checked_name
from udict.methods import DEFAULT_METHOD
from udict.model.files import Snapshot
from udict.operations.discovery import Backend, get_backend
from udict.training.plan import Plan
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
    device = get_backend(backend, reporter=home.reporter)
    request = Request(langs, dicts, dataset, via, vectors, method, settings, seed, init, extend, fix)
    plan = make_plan(home, request)
    plan.origins["keep_checkpoints"] = keep_checkpoints
    return run_plan(home, plan, device, name)


def resume(home: Home, run: str | None = None, *, backend: str | Backend | None = None) -> Run:
    """Finish an interrupted run, by default the latest, on the backend that it began on."""
    if run is None and not (unfinished := [found for found in list_runs(home) if not found.model]):
        raise UdictError("There is no unfinished run to resume; see `udict runs list`.")
    with home.read() as connection:
        found = find_run(connection, run or unfinished[-1])
    facts = found.provenance
    request = Request(
        found.languages,
        dicts=list(facts.get("dictionaries", ())),
        vectors={lang: entry["name"] for lang, entry in facts["vectors"].items()},
        **{key: facts[key] for key in ("dataset", "via", "method", "settings", "seed", "init") if key in facts},
    )
    plan = make_plan(home, request)
    if plan.fingerprint != found.fingerprint:
        raise UdictError(f"The pairs, vectors or udict itself have changed since '{found.name}' began; train it anew.")
    plan.origins["keep_checkpoints"] = facts["keep_checkpoints"]
    return run_plan(home, plan, get_backend(backend or facts["backend"], reporter=home.reporter), found.name)


def run_plan(home: Home, plan: Plan, backend: Backend, name: str | None) -> Run:
    _announce(home, plan.describe())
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


def _announce(home: Home, facts: Mapping[str, Any]) -> None:
    for link in dict.fromkeys([*facts["pairs"], *facts["unusable"]]):
        remarks = [f"{link}: {facts['pairs'].get(link, 0):,} pairs"]
        if derived := facts["derived"].get(link):
            remarks.append(f"{derived:,} more by two hops")
        if withheld := facts.get("withheld", {}).get(link):
            remarks.append(f"{withheld:,} left out for their test words")
        if unusable := facts["unusable"].get(link):
            reasons = ", ".join(f"{count:,} with {reason}" for reason, count in unusable.items())
            remarks.append(f"{sum(unusable.values()):,} unusable ({reasons})")
        home.reporter.say("; ".join(remarks))
