"""The union of every kind's candidates, with all their features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from udict.base.errors import UdictError
from udict.data.spelling import in_latin, likeness
from udict.data.words import fold
from udict.evidence.base import Candidates, Evidence, Question

Proposals = Sequence[Sequence[str]]  # for each word
_LEAST_TRUST = 0.1


@dataclass(frozen=True)
class Pool:
    candidates: Candidates
    features: Mapping[str, np.ndarray]  # each named `KIND: FEATURE`

    @classmethod
    def gather(cls, kinds: Sequence[Evidence], question: Question, trust: Mapping[str, float] | None = None) -> "Pool":
        """`trust` scales a kind's features. One that has none is heard only where it is alone."""
        trust = trust or {}
        kinds = [kind for kind in kinds if trust.get(kind.name) != 0] or kinds
        proposals = {kind.name: _proposed(kind, question) for kind in kinds}
        has_say = {kind.name: _has_say(kind, question, proposals) for kind in kinds}
        heard = [
            [own if says else () for own, says in zip(proposals[name], has_say[name], strict=True)]
            for name in proposals
        ]
        candidates = _union(heard, question)
        features = {f"spelling: {name}": column for name, column in _spelling(question, candidates).items()}
        for kind in kinds if len(candidates) else ():
            counted = has_say[kind.name][candidates.queries] * np.float32(trust.get(kind.name, 1) or _LEAST_TRUST)
            columns = _checked(kind, question, candidates)
            features |= {f"{kind.name}: {name}": column * counted for name, column in columns.items()}
        return cls(candidates, features)

    def score(self, kind: str) -> np.ndarray:
        return self.features.get(f"{kind}: score", np.zeros(len(self.candidates)))


def _proposed(kind: Evidence, question: Question) -> Proposals:
    proposed = kind.propose(question)
    if len(proposed) != len(question.words):
        raise UdictError(f"The evidence '{kind.name}' must propose one list for each word; report that to its author.")
    return proposed


def _has_say(kind: Evidence, question: Question, proposals: Mapping[str, Proposals]) -> np.ndarray:
    """For each word. An echo is no second witness, and beside its source it would only add its errors."""
    source = kind.echoes(question.source, question.target)
    if source is None or source not in proposals:
        return np.ones(len(question.words), bool)
    return np.array([not own for own in proposals[source]], bool)


def _union(proposals: Sequence[Proposals], question: Question) -> Candidates:
    """The spellings of one word are one candidate, written as the first kind writes it."""
    forms = {text: fold(text, question.target) for proposed in proposals for own in proposed for text in own}
    texts: list[str] = []
    counts = []
    for lists in zip(*proposals, strict=True):
        distinct: dict[str, str] = {}
        for own in lists:
            for text in own:
                distinct.setdefault(forms[text], text)
        texts += distinct.values()
        counts.append(len(distinct))
    return Candidates(np.repeat(np.arange(len(counts)), np.array(counts, np.int64)), texts)


def _checked(kind: Evidence, question: Question, candidates: Candidates) -> dict[str, np.ndarray]:
    features = {name: np.asarray(column, np.float32) for name, column in kind.features(question, candidates).items()}
    if "score" not in features or any(column.shape != (len(candidates),) for column in features.values()):
        raise UdictError(
            f"The evidence '{kind.name}' must give the feature `score`, and each feature for every candidate; "
            "report that to its author."
        )
    return {name: np.where(np.isfinite(column), column, 0) for name, column in features.items()}


def _spelling(question: Question, candidates: Candidates) -> dict[str, np.ndarray]:
    texts, places = candidates.distinct
    sides = (question.words, candidates.queries), (texts, places)

    def of_both(measure: object, kind: type) -> list[np.ndarray]:
        return [np.array(list(map(measure, words)), kind)[rows] for words, rows in sides]  # type: ignore[call-overload]

    alike = likeness(*of_both(in_latin, object))
    lengths = of_both(len, float)
    spaces = of_both(lambda word: " " in word, bool)
    capitals = of_both(lambda word: word[:1].isupper(), bool)
    features = {
        "alike": 2 * alike,
        "very alike": 4 * np.maximum(alike - 0.5, 0),
        "identical": alike == 1,
        "longer": np.log((lengths[1] + 1) / (lengths[0] + 1)),
        "length": np.log1p(lengths[0]) / 2,
        "only one is a phrase": spaces[0] != spaces[1],
        "only one has a capital": capitals[0] != capitals[1],
    }
    return {name: column.astype(np.float32) for name, column in features.items()}
