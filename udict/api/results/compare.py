"""Setting runs side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from udict.api.home.home import Home
from udict.api.results.evaluate import NoTest, evaluate
from udict.api.runs.stored import load_run
from udict.base.settings import flattened
from udict.evaluation.comparison import Difference, difference
from udict.evaluation.scores import Score
from udict.model.model import Model
from udict.model.record import RunRecord

_COMPARED = ("languages", "method", "settings", "seed", "dataset", "pairs", "vectors", "backend", "seconds")


@dataclass(frozen=True)
class Comparison:
    runs: list[str]
    facts: dict[str, list[Any]]  # for each run, of what is not the same in all; of a single run, everything
    scores: list[list[Score]]  # for each run; empty where there is nothing to test on
    differences: list[list[Difference]]  # for each run but the first, from the first


def compare_runs(home: Home, runs: Sequence[str | None], **test: Any) -> Comparison:
    """Score the runs by the same rule and on the same test, which is chosen as `evaluate` chooses the first run's."""
    models = [load_run(home, run) for run in runs]
    records = [model.record for model in models]
    names = [str(record.run) for record in records]
    test["retrieval"] = _common_rule(home, models, test.get("retrieval"))
    chosen = any(test.get(key) for key in ("test", "dicts", "dataset"))
    if not chosen:
        test |= {"dataset": records[0].origins.dataset, "own_dataset": False}
    if test.get("test") and not test.get("langs") and len(records[0].languages) == 2:
        test["langs"] = records[0].languages
    scores: list[list[Score]] = []
    for name in names:
        try:
            scores.append(evaluate(home, name, **test))
        except NoTest as error:
            if chosen:
                raise
            home.reporter.say(f"{name} is not scored. {error}")
            scores.append([])
    differences = [_differences(scores[0], own) for own in scores[1:]]
    return Comparison(names, _differing_facts(records), scores, differences)


def _differing_facts(records: Sequence[RunRecord]) -> dict[str, list[Any]]:
    stored = [record.as_json() for record in records]
    flat = [flattened({key: facts[key] for key in _COMPARED if key in facts}) for facts in stored]
    keys = dict.fromkeys(key for facts in flat for key in facts if not key.endswith(".checksum"))
    table = {key: [facts.get(key) for facts in flat] for key in keys}
    if len(records) == 1:
        return table
    return {key: values for key, values in table.items() if values.count(values[0]) < len(values)}


def _differences(baseline: Sequence[Score], scores: Sequence[Score]) -> list[Difference]:
    before = {(score.source, score.target): score for score in baseline}
    return [difference(before[s.source, s.target], s) for s in scores if (s.source, s.target) in before]


def _common_rule(home: Home, models: Sequence[Model], retrieval: str | None) -> str:
    rules = {str(model.record.run): model.rule(retrieval) for model in models}
    if len(set(rules.values())) == 1:
        return models[0].rule(retrieval)
    lacking = ", ".join(run for run, rule in rules.items() if rule == "csls")
    home.reporter.say(f"All runs are scored by csls, since there is no ranker in {lacking}")
    return "csls"
