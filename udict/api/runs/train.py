"""Training a run."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from udict.api.dictionaries.network import open_network
from udict.api.dictionaries.pairs import Names
from udict.api.dictionaries.shelf import open_shelf
from udict.api.home.home import Home
from udict.api.home.knowledge import knowledge_of
from udict.api.runs.planning import Request, make_plan
from udict.api.runs.recording import Recorder
from udict.api.runs.stored import find_run, list_runs, record_of
from udict.base.errors import UdictError
from udict.base.limits import ENCODED_WORDS
from udict.base.locks import exclusive
from udict.base.text import checked_name
from udict.methods.base import DEFAULT_METHOD
from udict.model.record import RunRecord
from udict.operations.contract import Backend
from udict.operations.discovery import get_backend
from udict.training.plan import Plan
from udict.training.snapshot import Snapshot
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
    encoder: str | Path | None = None,
    encoder_words: int = ENCODED_WORDS,
) -> Run:
    """Learn one map per language from a data set, from the dictionaries `dicts`, or from all, and store the run.

    `via` names pivot languages for two-hop pairs; by default the default method chooses, and () gives none.
    `extend` names a run that gains the languages `langs`, while its own do not move. With `fix`, that language's
    original space is the shared one.
    `encoder` is a pretrained model's folder or name on the hub, for the commonest `encoder_words` of each language.
    `init` names a run, or a checkpoint RUN@EPOCH, to start from. If the same call was interrupted, it goes on
    from its last checkpoint.
    """
    if name is not None:
        checked_name("run", name, "@")
    device = get_backend(backend, reporter=home.reporter)
    request = Request(langs, dicts, dataset, via, vectors, method, settings, seed, init, extend, fix)
    if encoder:
        request = replace(request, evidence={"encoder": str(encoder)}, evidence_words=encoder_words)
    plan = make_plan(home, request)
    plan.origins = replace(plan.origins, keep_checkpoints=keep_checkpoints)
    return run_plan(home, plan, device, name)


def resume(home: Home, run: str | None = None, *, backend: str | Backend | None = None) -> Run:
    """Finish an interrupted run, by default the latest, on the backend that it began on."""
    found = _run_to_resume(home, run)
    record = record_of(found)
    plan = make_plan(home, Request.repeating(record))
    plan.origins = replace(plan.origins, evidence=record.origins.evidence)
    if plan.fingerprint != found.fingerprint:
        raise UdictError(f"The pairs, vectors or udict itself have changed since '{found.name}' began; train it anew.")
    plan.origins = replace(plan.origins, keep_checkpoints=record.origins.keep_checkpoints)
    return run_plan(home, plan, get_backend(backend or record.backend, reporter=home.reporter), found.name)


def run_plan(home: Home, plan: Plan, backend: Backend, name: str | None) -> Run:
    _announce(home, plan.describe())
    with exclusive(home.cache / "locks" / plan.fingerprint[:16], home.reporter, "training the same run"):
        recorder = Recorder(home, plan, name, keep_checkpoints=bool(plan.origins.keep_checkpoints))
        if recorder.run and recorder.run.model:
            home.reporter.say(f"The run {recorder.run.name} has been trained on just these inputs already")
            return recorder.run
        if checkpoint := recorder.last_checkpoint():
            home.reporter.say(f"Resuming from epoch {checkpoint.epoch}")
        with open_shelf(home) as shelf:
            knowledge = knowledge_of(home, open_network(shelf))
        model, metrics = plan.train(
            backend, home.reporter, checkpoint, lambda *reached: recorder.store(Snapshot.at(*reached)), knowledge
        )
        return recorder.store(Snapshot.of(model, metrics))


def _run_to_resume(home: Home, name: str | None) -> Run:
    if name:
        with home.read() as connection:
            return find_run(connection, name)
    unfinished = [run for run in list_runs(home) if not run.model]
    if not unfinished:
        raise UdictError("There is no unfinished run to resume; see `udict runs list`.")
    return unfinished[-1]


def _announce(home: Home, record: RunRecord) -> None:
    withheld = record.origins.withheld or {}
    unusable = record.origins.unusable or {}
    for link in dict.fromkeys([*record.pairs, *unusable]):
        aligned = (record.origins.aligned or {}).get(link, 0)
        remarks = [f"{link}: {record.pairs.get(link, 0) + aligned:,} pairs"]
        if aligned:
            remarks.append(f"{aligned:,} of them from aligned text")
        if two_hops := record.derived.get(link, 0) - aligned:
            remarks.append(f"{two_hops:,} more through other languages")
        if withheld.get(link):
            remarks.append(f"{withheld[link]:,} left out for their test words")
        if unusable.get(link):
            reasons = ", ".join(f"{count:,} with {reason}" for reason, count in unusable[link].items())
            remarks.append(f"{sum(unusable[link].values()):,} unusable ({reasons})")
        home.reporter.say("; ".join(remarks))
