"""The default method: the closed form, self-learning, training with negatives, and a ranker.

Each step is judged on held-out words. They are few, so a step that usually helps is kept unless it clearly harms.
Then the held-out pairs go back in, and the maps are fitted once more.
"""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from udict.methods import contrastive, held_out
from udict.methods.base import Job, Maps, Metric, Solution
from udict.methods.held_out import Directions, Result
from udict.methods.ranker_fit import HELPERS, fit_ranker
from udict.methods.self_learning import SEED_WEIGHT, SelfLearner, SelfLearning, State, believed
from udict.settings import setting

_FIRMER_SEEDS = 5  # the other weight of a dictionary's pairs that is tried
_MOST_DIRECTIONS = 12  # that steer training and fit the ranker
_CLEARLY = 2  # standard errors
_DRIFT = 0.9  # held-out words are common ones, which give up a little so that rare words gain
_TELLING = -0.4  # the log-likelihood ratio of being spelt unlike, among related languages
_ALIGNED_P10 = 0.1
_FEWEST_WORDS = 8  # to judge a language by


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
            candidate = self.make(seeds, state, replace(recipe, **change))
            if (found := self.check(candidate, name)).gain_over(result) > needed:
                maps, recipe, result = candidate, replace(recipe, **change), found

        ranker = (
            fit_ranker(job, maps, state.spelling, self.steering, helpers=settings.helpers) if settings.ranker else None
        )
        report = self.verdict(
            result if self.steering.keys() == self.answers.keys() else held_out.check(job, maps, self.answers)
        )
        pairs = self.believed(job.pairs, state)
        report["contradicted"] = {f"{a},{b}": len(job.pairs[a, b]) - len(kept) for (a, b), kept in pairs.items()}
        report |= {
            "matches": {f"{a},{b}": len(found) for (a, b), found in state.matches.items()},
            "rounds": state.rounds,
        }
        return Solution(self.make(pairs, state, recipe), report | {"chosen": vars(recipe)}, self.metrics, ranker)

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
        if not (self.settings.drop_contradicted and state.rounds):
            return pairs
        return {link: believed(self.job, state.maps, link, given) for link, given in pairs.items()}

    def make(self, pairs: Directions, state: State, recipe: _Recipe) -> Maps:
        weighted = self.learning.weighted(pairs, state.matches, recipe.seed_weight)
        maps = self.learning.solve(weighted) if state.rounds else self.learning.start(pairs).maps
        working = {link: weighted[link] for link in self.learning.links if link in weighted}
        return contrastive.refine(self.job, maps, working, self.job.pairs, recipe.steps) if recipe.steps else maps

    def check(self, maps: Maps, step: str) -> Result:
        result = held_out.check(self.job, maps, self.steering)
        if len(result.merits):
            p1 = float(np.mean(result.merits == 1))
            self.metrics.append((len(self.metrics), "validation P@1", "", p1))
            self.job.reporter.say(f"{step}: validation P@1 {100 * p1:.1f}")
        return result

    def verdict(self, result: Result) -> dict[str, Any]:
        """The validation score of each direction, and the languages that have not aligned with any other."""
        scores = {
            f"{a}-{b}": {"words": len(ranks), "p1": float(np.mean(ranks == 1)), "p10": float(np.mean(ranks <= 10))}
            for (a, b), ranks in result.ranks.items()
        }
        unaligned = []
        for lang, space in self.job.spaces.items():
            if lang in self.job.frozen:
                continue
            ranks = np.concatenate([np.empty(0), *(found for link, found in result.ranks.items() if lang in link)])
            chance = 10 / min(len(space), held_out.VOCABULARY)
            if len(ranks) < _FEWEST_WORDS:
                self.job.reporter.warn(
                    f"{lang} has too few pairs to check whether it has aligned; test it with `udict eval`"
                )
            elif np.mean(ranks <= 10) < _ALIGNED_P10 + min(chance, 0.5):
                unaligned.append(lang)
                self.job.reporter.warn(
                    f"{lang} has not aligned: only {np.mean(ranks <= 10):.0%} of {len(ranks):,} held-out words have a "
                    "translation among their best 10; check its vectors and its dictionary with `udict dataset stats`"
                )
        return {"validation": scores, "unaligned": unaligned}
