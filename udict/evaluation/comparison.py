"""Whether two runs differ by more than the luck of the test words."""

from dataclasses import dataclass

import numpy as np

from udict.base.errors import UdictError
from udict.evaluation.scores import Score, bootstrap

LEVEL = 0.05


@dataclass(frozen=True)
class Difference:
    """The second run's P@k minus the first's, on the queries that both cover."""

    source: str
    target: str
    retrieval: str  # the rule of both
    k: int
    queries: int
    first: float
    second: float
    interval: tuple[float, float]  # 95%, by a paired bootstrap
    p_value: float  # of the exact sign test on the words that only one run gets right

    @property
    def significant(self) -> bool:
        return self.p_value < LEVEL


def difference(first: Score, second: Score) -> Difference:
    k = min(first.precision)
    ours, theirs = (
        {answer.word: answer.rank is not None and answer.rank <= k for answer in s.answers} for s in (first, second)
    )
    words = sorted(ours.keys() & theirs.keys())
    if not words:
        raise UdictError(
            f"The runs cover no {first.source}-{first.target} test word in common, so they cannot be compared."
        )
    hits = np.array([(ours[word], theirs[word]) for word in words], int)
    changes = hits[:, 1] - hits[:, 0]
    p_value = _sign_test(int(np.sum(changes > 0)), int(np.sum(changes < 0)))
    means = hits.mean(axis=0).tolist()
    return Difference(
        first.source, first.target, first.retrieval, k, len(words), means[0], means[1], bootstrap(changes), p_value
    )


def _sign_test(wins: int, losses: int) -> float:
    total = wins + losses
    steps = np.arange(min(wins, losses))
    log_ways = np.append(0, np.cumsum(np.log((total - steps) / (steps + 1))))  # of choosing 0, 1, ... of the total
    return min(2 * float(np.exp(log_ways - total * np.log(2)).sum()), 1)
