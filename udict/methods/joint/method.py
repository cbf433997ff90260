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
from udict.methods.joint import contrastive
from udict.methods.joint.ranker_fit import HELPERS, fit_ranker
from udict.methods.self_learning import SEED_WEIGHT, SelfLearner, SelfLearning, State, believed
from udict.methods.validation import Ranking, Validator
from udict.retrieval.ranker import Ranker

_FIRMER_SEEDS = 5  # the other weight of a dictionary's pairs that is tried
_MOST_DIRECTIONS = 12  # that steer training
_CLEARLY = 2  # standard errors
_MOST_SETBACKS = 2  # stages of self-learning that do harm, before it is given up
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


@dataclass(frozen=True)
class _Change:
    """A change of the recipe that is tried."""

    description: str
    settings: dict[str, Any]
    needed_gain: float  # in standard errors


class _Training:
    def __init__(self, job: Job, settings: Joint) -> None:
        self.job = job
        self.settings = settings
        self.learning = SelfLearning(job, settings)
        self.seeds, self.answers = held_out.hold_out(job)
        step = -(-len(self.answers) // _MOST_DIRECTIONS) or 1
        self.steering = dict(list(self.answers.items())[::step])
        self.metrics: list[Metric] = []

    def run(self) -> Solution:
        job = self.job
        state, ranking = self.self_learn()
        recipe, maps, ranking = self.choose_recipe(state, ranking)
        if self.steering.keys() != self.answers.keys():
            ranking = Validator(job, maps).rank(self.answers)
        ranker = self.fit_ranker(state, maps)

        pairs = self.believed(job.pairs, state)
        final_maps = self.make(pairs, job.pairs, state, recipe)
        report = {
            "contradicted": {f"{a},{b}": len(job.pairs[a, b]) - len(kept) for (a, b), kept in pairs.items()},
            "matches": {f"{a},{b}": len(found) for (a, b), found in state.matches.items()},
            "rounds": state.rounds,
            "chosen": vars(recipe),
        }
        return Solution(final_maps, report, self.metrics, ranker, dict(ranking.ranks))

    def self_learn(self) -> tuple[State, Ranking]:
        """The last stage that did no clear harm."""
        state = self.learning.start(self.seeds)
        best = ranking = self.check(state.maps, "Learning from the dictionary alone")
        setbacks = 0
        for candidate in self.learning.stages(state, self.seeds, doubt=self.settings.drop_contradicted):
            matches = sum(map(len, candidate.matches.values()))
            found = self.check(candidate.maps, f"Adding {matches:,} likely translations")
            gain = found.gain_over(best)
            if gain > -_CLEARLY or found.merits.mean() > _DRIFT * best.merits.mean():
                state = candidate
                ranking = found
                if gain > 0:
                    best = found
            else:
                setbacks += 1
                if setbacks > _MOST_SETBACKS:
                    break
        return state, ranking

    def choose_recipe(self, state: State, ranking: Ranking) -> tuple[_Recipe, Maps, Ranking]:
        """Try each change in turn, and keep those that gain what they must. The maps lack the held-out words."""
        recipe = _Recipe()
        maps = state.maps
        seeds = self.believed(self.seeds, state)
        for change in self.changes(state):
            changed = replace(recipe, **change.settings)
            candidate = self.make(seeds, self.seeds, state, changed)
            found = self.check(candidate, change.description)
            if found.gain_over(ranking) > change.needed_gain:
                recipe = changed
                maps = candidate
                ranking = found
        return recipe, maps, ranking

    def changes(self, state: State) -> list[_Change]:
        changes = []
        if state.rounds and self.answers:
            # Matches that spelling cannot confirm are less often right, so there the dictionary has the benefit of
            # the doubt.
            related = any(evidence.likeness[0] < _TELLING for evidence in state.spelling.values())
            needed = _CLEARLY if related else -1
            changes.append(_Change("Trying more trust in the dictionary", {"seed_weight": _FIRMER_SEEDS}, needed))
        if self.settings.steps:
            changes.append(_Change("Learning to tell close words apart", {"steps": self.settings.steps}, -_CLEARLY))
        return changes

    def fit_ranker(self, state: State, maps: Maps) -> Ranker | None:
        if not self.settings.ranker:
            return None
        spelling = self.learning.spelling_of(state)
        return fit_ranker(self.job, maps, spelling, self.answers, helpers=self.settings.helpers)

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

    def check(self, maps: Maps, step: str) -> Ranking:
        ranking = Validator(self.job, maps).rank(self.steering)
        if len(ranking.merits):
            self.metrics.append((len(self.metrics), "validation P@1", "", float(np.mean(ranking.merits == 1))))
            self.job.reporter.say(ranking.announcement(step))
        return ranking
