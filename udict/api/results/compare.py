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
    records = [model.provenance for model in models]
    test["retrieval"] = _common_rule(home, models, test.get("retrieval"))
    names, flat = (
        [record["run"] for record in records],
        [flattened({k: r[k] for k in _COMPARED if k in r}) for r in records],
    )
    keys = dict.fromkeys(key for facts in flat for key in facts if not key.endswith(".checksum"))
    table = {key: [facts.get(key) for facts in flat] for key in keys}
    facts = {key: values for key, values in table.items() if len(values) == 1 or values.count(values[0]) < len(values)}
    chosen = any(test.get(key) for key in ("test", "dicts", "dataset"))
    if not chosen:
        test |= {"dataset": records[0].get("dataset"), "own_dataset": False}
    if test.get("test") and not test.get("langs") and len(records[0]["languages"]) == 2:
        test["langs"] = records[0]["languages"]
    scores: list[list[Score]] = []
    for name in names:
        try:
            scores.append(evaluate(home, name, **test))
        except NoTest as error:
            if chosen:
                raise
            home.reporter.say(f"{name} is not scored. {error}")
            scores.append([])
    baseline = {(score.source, score.target): score for score in scores[0]}
    differences = [
        [difference(baseline[s.source, s.target], s) for s in own if (s.source, s.target) in baseline]
        for own in scores[1:]
    ]
    return Comparison(names, facts, scores, differences)


def _common_rule(home: Home, models: Sequence[Model], retrieval: str | None) -> str:
    rules = {model.provenance["run"]: model.rule(retrieval) for model in models}
    if len(set(rules.values())) == 1:
        return models[0].rule(retrieval)
    lacking = ", ".join(run for run, rule in rules.items() if rule == "csls")
    home.reporter.say(f"All runs are scored by csls, since there is no ranker in {lacking}")
    return "csls"
