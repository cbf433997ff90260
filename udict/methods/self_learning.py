"""Self-learning: find the pairs that the maps agree on, add them to the dictionary's, and solve again."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from udict.base.languages import LanguagePair
from udict.base.settings import setting
from udict.data.pairs import NO_PAIRS, Pairs
from udict.data.spelling import SpellingEvidence
from udict.methods import spectral
from udict.methods.base import Job, Maps, Method, between
from udict.methods.links import ALL_LINKS_UP_TO, working_links
from udict.methods.matching import match
from udict.operations import spans

SEED_WEIGHT = 2  # of a dictionary's pair, beside 1 for a match
_STAGES = ((1 / 6, 12), (1 / 3, 4), (2 / 3, 2), (1, 1))  # the share of the words, and the most rounds on it
_SETTLED = 0.8  # the share of matches that a round must repeat for its stage to end
_SMALLEST_STAGE = 2000
_CHANCE = 0.99  # a given pair must be closer than this share of random ones


@dataclass(frozen=True)
class SelfLearner(Method):
    """The settings of the methods that learn from their own matches."""

    words: int = setting(30_000, "matches are sought among this many commonest words; 0 turns self-learning off")
    ridge: float = setting(0.5, "added to each language's scatter, in units of its mean eigenvalue")
    power: float = setting(0.75, "of the eigenvalues, which scales the shared directions")
    width: int = setting(0, "of the shared space; 0 takes the most that two linked languages have")
    spelling: bool = setting(True, "whether spelling counts as evidence")


@dataclass(frozen=True)
class State:
    maps: Maps
    seeds: Mapping[LanguagePair, Pairs]  # the given pairs that are still believed
    matches: Mapping[LanguagePair, Pairs] = field(default_factory=dict)
    spelling: Mapping[LanguagePair, SpellingEvidence] = field(default_factory=dict)
    rounds: int = 0


class SelfLearning:
    def __init__(self, job: Job, settings: SelfLearner) -> None:
        self.job = job
        self.settings = settings
        self.links = working_links(job)
        self.words = settings.words if len(job.spaces) <= ALL_LINKS_UP_TO else settings.words * 2 // 3
        sizes = {lang: min(len(space), self.words) for lang, space in job.spaces.items()}
        job.backend.expect(sum(sizes[a] * sizes[b] * job.spaces[a].width for a, b in self.links))
        if len(job.spaces) <= ALL_LINKS_UP_TO or job.backend.accelerated:  # else memory would grow with the languages
            for space in job.spaces.values():
                space.head(len(space) if job.backend.accelerated else 2 * self.words or 1)

    def weighted(
        self,
        seeds: Mapping[LanguagePair, Pairs],
        matches: Mapping[LanguagePair, Pairs],
        seed_weight: float = SEED_WEIGHT,
    ) -> spectral.WeightedPairs:
        result = {}
        for link in dict.fromkeys([*seeds, *matches]):
            given = seeds.get(link, NO_PAIRS)
            pairs = Pairs.union([given, matches.get(link, NO_PAIRS)])
            if len(pairs):
                is_seed = given.lists(pairs.first, pairs.second) & ~pairs.derived
                result[link] = pairs, spectral.capped(pairs.weights() * np.where(is_seed, seed_weight, 1).astype("f"))
        return result

    def solve(self, weighted: spectral.WeightedPairs) -> Maps:
        return spectral.solve(self.job, weighted, self.settings.ridge, self.settings.power, self.settings.width)

    def start(self, seeds: Mapping[LanguagePair, Pairs]) -> State:
        # Few pairs need a firmer ridge and a flatter scale than the thousands that later rounds have.
        ridge = 2 * self.settings.ridge
        power = 2 * self.settings.power / 3
        return State(spectral.solve(self.job, self.weighted(seeds, {}), ridge, power, self.settings.width), seeds)

    def learn(self, seeds: Mapping[LanguagePair, Pairs], *, doubt: bool) -> State:
        """The state after every stage."""
        first = self.start(seeds)
        return [first, *self.stages(first, seeds, doubt=doubt)][-1]

    def spelling_of(self, state: State) -> Mapping[LanguagePair, SpellingEvidence]:
        """What spelling says. A round works that out, so a state that has had none takes one for it."""
        if state.rounds or not self.settings.spelling:
            return state.spelling
        return self.round(state, state.seeds, _SMALLEST_STAGE, doubt=False).spelling

    def stages(
        self, state: State, given: Mapping[LanguagePair, Pairs], *, doubt: bool = True, briefly: bool = False
    ) -> Iterator[State]:
        """The state after each stage. Common words come first: they are cheap, and their vectors are the best.

        With `doubt`, the `given` pairs that the maps contradict are left out, anew in each round.
        `briefly`, a stage has one round, which is enough for maps that are good already.
        """
        if not self.words:
            return
        for share, most_rounds in _STAGES:
            words = max(round(share * self.words), min(self.words, _SMALLEST_STAGE))
            for _ in range(1 if briefly else most_rounds):
                before = state
                state = self.round(before, given, words, doubt=doubt)
                if _has_settled(before, state):
                    break
            yield state

    def round(self, state: State, given: Mapping[LanguagePair, Pairs], words: int, *, doubt: bool) -> State:
        seeds = {link: given.get(link, NO_PAIRS) for link in self.links}
        if doubt:
            seeds = {link: believed(self.job, state.maps, link, pairs) for link, pairs in seeds.items()}
        known = {link: Pairs.union([seeds[link], state.matches.get(link, NO_PAIRS)]) for link in self.links}
        # Paths through ambiguous words multiply and say little, so a large dictionary lends only its clear pairs.
        clear = {link: pairs[pairs.weights() > 0.1] if len(pairs) > 50_000 else pairs for link, pairs in known.items()}

        def match_of(link: LanguagePair) -> tuple[Pairs, SpellingEvidence | None]:
            implied = Pairs.union(
                between(clear, link[0], third).then(between(clear, third, link[1]))
                for third in self.job.spaces
                if third not in link
            )
            return match(self.job, state.maps, link, words, known[link], implied, spelling=self.settings.spelling)

        # Side by side, one link's search fills the cores while another's words are compared.
        found = dict(zip(self.links, self.job.backend.each(match_of, self.links), strict=True))
        matches = {link: pairs for link, (pairs, _) in found.items()}
        spelling = {link: evidence for link, (_, evidence) in found.items() if evidence}
        return State(self.solve(self.weighted(seeds, matches)), seeds, matches, spelling, state.rounds + 1)


def _has_settled(before: State, after: State) -> bool:
    repeated = 0
    for link, old in before.matches.items():
        new = after.matches[link]
        repeated += old.lists(new.first, new.second).sum()
    return repeated >= _SETTLED * sum(map(len, after.matches.values()))


def believed(job: Job, maps: Maps, link: LanguagePair, pairs: Pairs) -> Pairs:
    """The pairs that are closer under the maps than the same words are when paired at random."""
    if len(pairs) < 50:  # too few to tell what chance looks like
        return pairs
    backend = job.backend
    xp = backend.xp
    first_words, left = np.unique(pairs.first, return_inverse=True)
    second_words, right = np.unique(pairs.second, return_inverse=True)
    x = job.spaces[link[0]].project_rows(maps[link[0]], first_words)
    y = job.spaces[link[1]].project_rows(maps[link[1]], second_words)
    rng = job.random()
    some_x = xp.take(x, backend.to_device(rng.choice(left, 200)), axis=0)
    some_y = xp.take(y, backend.to_device(rng.choice(right, 200)), axis=0)
    chance = np.quantile(backend.to_host(some_x @ some_y.T), min(_CHANCE, 1 - 3 / len(pairs)))
    cosines = [
        backend.row_products(xp.take(x, backend.to_device(left[span]), axis=0), y, right[span, None])[:, 0]
        for span in spans(len(pairs), 20_000)
    ]
    return pairs[np.concatenate(cosines) > chance]
