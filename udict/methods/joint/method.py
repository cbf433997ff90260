"""The default method: the closed form, self-learning, training with negatives, and a ranker.

Each step is judged on held-out words. They are few, so a step that usually helps is kept unless it clearly harms.
Then the held-out pairs go back in, and the maps are fitted once more.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from udict.base.settings import setting
from udict.data.seen import Directions
from udict.methods import held_out
from udict.methods.base import Job, Maps, Metric, Rehearsal, Solution
from udict.methods.joint import contrastive
from udict.methods.joint.ranker_fit import HELPERS, VOCABULARY, fit_ranker
from udict.methods.links import ALL_LINKS_UP_TO, spanning_links
from udict.methods.self_learning import SEED_WEIGHT, SelfLearner, SelfLearning, State, believed
from udict.methods.validation import Ranking, Validator, shared_space

_FIRMER_SEEDS = 5  # the other weight of a dictionary's pairs that is tried
_MOST_DIRECTIONS = 12  # that steer training
_STEERING_WORDS = 1000
# A dictionary is good if, of enough held-out words, the closed form alone gets this share right.
_GOOD = 0.3
_ENOUGH_WORDS = 100
# Among this many matches, putting the held-out pairs back hardly moves their words. Among few, the final maps crowd
# each held-out word's answer, and a ranker that is shown their crowding learns to shun right answers.
_STEADYING_MATCHES = 8000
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
    steps: int = setting(40, "of training with negatives, per language pair; 0 turns it off")
    ranker: bool = setting(True, "whether to fit a ranker")
    helpers: int = setting(HELPERS, "third languages that the ranker asks")

    def fit(self, job: Job) -> Solution:
        with job.reporter.task("Training"):
            return _Training(job, self).run()

    def trial(self, job: Job) -> Maps:
        return SelfLearning(job, self).learn(job.pairs, doubt=self.drop_contradicted).maps


@dataclass(frozen=True)
class _Attempt:
    """Maps that lack the held-out words, how they were made, and how they rank those words."""

    maps: Maps
    ranking: Ranking
    seed_weight: float = SEED_WEIGHT
    unrefined: Maps | None = None  # the maps before training with negatives, if they have had it


class _Training:
    def __init__(self, job: Job, settings: Joint) -> None:
        self.job = job
        self.settings = settings
        self.learning = SelfLearning(job, settings)
        seeds, answers = held_out.hold_out(job)
        self.seeds = {link: pairs for link, pairs in seeds.items() if link in self.learning.links}
        self.answers = _worth_ranking(job, answers)
        self.steering = _steering(self.answers)
        self.metrics: list[Metric] = []

    def run(self) -> Solution:
        job = self.job
        state = self.learning.start(self.seeds)
        first = self.check(state.maps, "Learning from the dictionary alone")
        state, ranking = self.self_learn_briefly(state, first) or self.self_learn(state, first)
        seeds = self.believed(self.seeds, state)
        attempt = self.with_more_trust(_Attempt(state.maps, ranking), seeds, state, first)
        attempt = self.with_negatives(attempt, seeds, state)

        others = {way: pairs for way, pairs in self.answers.items() if way not in self.steering}
        ranks = {**attempt.ranking.ranks, **Validator(job, attempt.maps).rank(others).ranks}

        pairs = self.believed(job.pairs, state)
        report = {
            "contradicted": {f"{a},{b}": len(job.pairs[a, b]) - len(kept) for (a, b), kept in pairs.items()},
            "matches": {f"{a},{b}": len(found) for (a, b), found in state.matches.items()},
            "rounds": state.rounds,
            "chosen": {"seed_weight": attempt.seed_weight, "steps": self.settings.steps if attempt.unrefined else 0},
        }
        ranks = {way: ranks[way] for way in self.answers if way in ranks}
        solution = Solution(self.final_maps(attempt, pairs, state), report, self.metrics, held_out=ranks)
        if self.settings.ranker:
            self.add_ranker(solution, state, attempt.maps)
        return solution

    def self_learn_briefly(self, state: State, first: Ranking) -> tuple[State, Ranking] | None:
        """For good dictionaries: few rounds and one check. None where that is not enough."""
        is_good = all(
            len(ranks) >= _ENOUGH_WORDS and first.precision(way, 1) >= _GOOD for way, ranks in first.ranks.items()
        )
        if not (first.ranks and is_good and self.settings.words):
            return None
        *_, last = self.learning.stages(state, self.seeds, doubt=self.settings.drop_contradicted, briefly=True)
        ranking = self.check_matches(last)
        return (last, ranking) if _is_no_setback(ranking, first) else None

    def self_learn(self, state: State, ranking: Ranking) -> tuple[State, Ranking]:
        """The last stage that did no clear harm."""
        best = ranking
        setbacks = 0
        for candidate in self.learning.stages(state, self.seeds, doubt=self.settings.drop_contradicted):
            found = self.check_matches(candidate)
            if _is_no_setback(found, best):
                state = candidate
                ranking = found
                if found.gain_over(best) > 0:
                    best = found
            else:
                setbacks += 1
                if setbacks > _MOST_SETBACKS:
                    break
        return state, ranking

    def with_more_trust(self, attempt: _Attempt, seeds: Directions, state: State, first: Ranking) -> _Attempt:
        """Where spelling cannot confirm matches, they are less often right, and a doubt goes to the dictionary."""
        related = any(evidence.likeness[0] < _TELLING for evidence in state.spelling.values())
        if not (state.rounds and self.answers) or (related and attempt.ranking.gain_over(first) > 0):
            return attempt
        maps = self.learning.solve(self.learning.weighted(seeds, state.matches, _FIRMER_SEEDS))
        ranking = self.check(maps, "Trying more trust in the dictionary")
        is_better = ranking.gain_over(attempt.ranking) > (_CLEARLY if related else -1)
        return _Attempt(maps, ranking, _FIRMER_SEEDS) if is_better else attempt

    def with_negatives(self, attempt: _Attempt, seeds: Directions, state: State) -> _Attempt:
        if not self.settings.steps:
            return attempt
        weighted = self.learning.weighted(seeds, state.matches, attempt.seed_weight)
        # The doubted pairs are among `self.seeds`, so they never serve as negatives.
        maps = contrastive.refine(self.job, attempt.maps, weighted, self.seeds, self.settings.steps)
        ranking = self.check(maps, "Learning to tell close words apart")
        is_harmful = ranking.gain_over(attempt.ranking) <= -_CLEARLY
        return attempt if is_harmful else _Attempt(maps, ranking, attempt.seed_weight, attempt.maps)

    def final_maps(self, attempt: _Attempt, pairs: Directions, state: State) -> Maps:
        """From all believed `pairs`. What the negatives have taught is carried over, and not learnt again."""
        weighted = self.learning.weighted(pairs, state.matches, attempt.seed_weight)
        maps = self.learning.solve(weighted) if state.rounds else self.learning.start(pairs).maps
        return contrastive.carried_over(self.job, attempt.unrefined, attempt.maps, maps) if attempt.unrefined else maps

    def add_ranker(self, solution: Solution, state: State, maps: Maps) -> None:
        """It is fitted on the `maps` that lack the held-out words."""
        rehearsed = shared_space(self.job, maps, VOCABULARY)
        final = shared_space(self.job, solution.maps)
        spelling = self.learning.spelling_of(state)
        fewest_matches = min(map(len, state.matches.values()), default=0)
        lender = final if fewest_matches >= _STEADYING_MATCHES else None
        solution.ranker = fit_ranker(self.job, rehearsed, lender, spelling, self.answers, self.settings.helpers)
        solution.rehearsal = Rehearsal(maps, self.answers, rehearsed.tables)
        solution.tables = final.tables

    def believed(self, pairs: Directions, state: State) -> Directions:
        if not self.settings.drop_contradicted:
            return pairs
        return {link: believed(self.job, state.maps, link, given) for link, given in pairs.items()}

    def check_matches(self, state: State) -> Ranking:
        return self.check(state.maps, f"Adding {sum(map(len, state.matches.values())):,} likely translations")

    def check(self, maps: Maps, step: str) -> Ranking:
        ranking = Validator(self.job, maps).rank(self.steering)
        if len(ranking.merits):
            self.metrics.append((len(self.metrics), "validation P@1", "", float(np.mean(ranking.merits == 1))))
            self.job.reporter.say(ranking.announcement(step))
        return ranking


def _is_no_setback(ranking: Ranking, best: Ranking) -> bool:
    return ranking.gain_over(best) > -_CLEARLY or ranking.merits.mean() > _DRIFT * best.merits.mean()


def _worth_ranking(job: Job, answers: Directions) -> Directions:
    """Among many languages, only the largest dictionaries that connect them are judged, so that time grows linearly."""
    if len(job.spaces) <= ALL_LINKS_UP_TO:
        return answers
    links = spanning_links(job)
    return {way: pairs for way, pairs in answers.items() if way in links or way[::-1] in links} or answers


def _steering(answers: Directions) -> Directions:
    """The directions that are checked after each step. The way back says little more, unless its words are needed."""
    forward = {}
    for (a, b), pairs in answers.items():
        if (b, a) not in forward:
            forward[a, b] = pairs
    if sum(len(np.unique(pairs.first)) for pairs in forward.values()) < _STEERING_WORDS:
        forward = answers
    return dict(list(forward.items())[:: -(-len(forward) // _MOST_DIRECTIONS) or 1])
