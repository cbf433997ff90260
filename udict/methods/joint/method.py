"""The default method: the closed form, self-learning, training with negatives, and a ranker.

Each step is judged on held-out words. They are few, so a step that usually helps is kept unless it clearly harms.
Then the held-out pairs go back in, and the maps are fitted once more.
"""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from udict.base.settings import setting
from udict.data.seen import Directions
from udict.methods import held_out
from udict.methods.base import Job, Maps, Metric, Solution
from udict.methods.held_out import Result
from udict.methods.joint import contrastive
from udict.methods.joint.ranker_fit import HELPERS, fit_ranker
from udict.methods.self_learning import SEED_WEIGHT, SelfLearner, SelfLearning, State, believed

_FIRMER_SEEDS = 5  # the other weight of a dictionary's pairs that is tried
_MOST_DIRECTIONS = 12  # that steer training
_CLEARLY = 2  # standard errors
_DRIFT = 0.9  # held-out words are common ones, which give up a little so that rare words gain
_TELLING = -0.4  # the log-likelihood ratio of being spelt unlike, among related languages


@dataclass(frozen=True)
class Joint(SelfLearner):
    """The default: self-learning over all language pairs, training with negatives, and a ranker."""

    takes_frozen: ClassVar[bool] = True
    derives_pairs: ClassVar[bool] = True

    drop_contradicted: bool = setting(True, "whether to leave out given pairs that the maps put far apart")
    steps: int = setting(100, "of training with negatives, per language pair; 0 turns it off")
    ranker: bool = setting(True, "whether to fit a ranker")
    helpers: int = setting(HELPERS, "third languages that the ranker asks")

    def fit(self, job: Job) -> Solution:
        with job.reporter.task("Training"):
            return _Training(job, self).run()

    def trial(self, job: Job) -> Maps:
        return SelfLearning(job, self).learn(job.pairs, doubt=self.drop_contradicted).maps


@dataclass(frozen=True)
class _Recipe:
    """How the maps are made from the dictionary's pairs and the matches of self-learning."""

    seed_weight: float = SEED_WEIGHT
    steps: int = 0


class _Training:
    def __init__(self, job: Job, settings: Joint) -> None:
        self.job, self.settings, self.learning = job, settings, SelfLearning(job, settings)
        self.seeds, self.answers = held_out.hold_out(job)
        self.steering = dict(list(self.answers.items())[:: -(-len(self.answers) // _MOST_DIRECTIONS) or 1])
        self.metrics: list[Metric] = []

    def run(self) -> Solution:
        job, settings = self.job, self.settings
        state, result = self.self_learn()
        maps, recipe, seeds = state.maps, _Recipe(), self.believed(self.seeds, state)
        # Each trial has the gain, in standard errors, that it must show. Matches that spelling cannot confirm are
        # less often right, so there the dictionary has the benefit of the doubt.
        related = any(evidence.likeness[0] < _TELLING for evidence in state.spelling.values())
        trials: list[tuple[str, dict[str, Any], float]] = []
        if state.rounds and self.answers:
            trials.append(("Dictionary weighted up", {"seed_weight": _FIRMER_SEEDS}, _CLEARLY if related else -1))
        if settings.steps:
            trials.append(("Training with negatives", {"steps": settings.steps}, -_CLEARLY))
        for name, change, needed in trials:
            candidate = self.make(seeds, self.seeds, state, replace(recipe, **change))
            if (found := self.check(candidate, name)).gain_over(result) > needed:
                maps, recipe, result = candidate, replace(recipe, **change), found

        if self.steering.keys() != self.answers.keys():
            result = held_out.check(job, maps, self.answers)
        ranker = None
        if settings.ranker:
            spelling = self.learning.spelling_of(state)
            ranker = fit_ranker(job, maps, spelling, self.answers, helpers=settings.helpers)
        pairs = self.believed(job.pairs, state)
        report = {
            "contradicted": {f"{a},{b}": len(job.pairs[a, b]) - len(kept) for (a, b), kept in pairs.items()},
            "matches": {f"{a},{b}": len(found) for (a, b), found in state.matches.items()},
            "rounds": state.rounds,
            "chosen": vars(recipe),
        }
        return Solution(self.make(pairs, job.pairs, state, recipe), report, self.metrics, ranker, dict(result.ranks))

    def self_learn(self) -> tuple[State, Result]:
        state = self.learning.start(self.seeds)
        best = result = self.check(state.maps, "Closed form")
        setbacks = 0
        for candidate in self.learning.stages(state, self.seeds, doubt=self.settings.drop_contradicted):
            found = self.check(candidate.maps, f"Self-learning, round {candidate.rounds}")
            if (gain := found.gain_over(best)) > -_CLEARLY or found.merits.mean() > _DRIFT * best.merits.mean():
                state, result, best = candidate, found, found if gain > 0 else best
            elif (setbacks := setbacks + 1) > 2:
                break
        return state, result

    def believed(self, pairs: Directions, state: State) -> Directions:
        if not self.settings.drop_contradicted:
            return pairs
        return {link: believed(self.job, state.maps, link, given) for link, given in pairs.items()}

    def make(self, pairs: Directions, known: Directions, state: State, recipe: _Recipe) -> Maps:
        """`known` has the doubted pairs too, which never serve as negatives. It must have no held-out pair."""
        weighted = self.learning.weighted(pairs, state.matches, recipe.seed_weight)
        maps = self.learning.solve(weighted) if state.rounds else self.learning.start(pairs).maps
        working = {link: weighted[link] for link in self.learning.links if link in weighted}
        return contrastive.refine(self.job, maps, working, known, recipe.steps) if recipe.steps else maps

    def check(self, maps: Maps, step: str) -> Result:
        result = held_out.check(self.job, maps, self.steering)
        if len(result.merits):
            p1 = float(np.mean(result.merits == 1))
            self.metrics.append((len(self.metrics), "validation P@1", "", p1))
            self.job.reporter.say(f"{step}: validation P@1 {100 * p1:.1f}")
        return result
