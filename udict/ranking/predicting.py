"""Predictions from all the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from udict.evidence.base import Evidence, Question
from udict.graph.network import Sense
from udict.graph.walks import best_of_each
from udict.operations import spans
from udict.ranking.combiner import Combiner
from udict.ranking.pool import Pool

COMBINED = "combined"  # its name among the retrieval rules
_WORDS_AT_ONCE = 1024


class Prediction(NamedTuple):
    word: str
    score: float  # its probability
    evidence: dict[str, dict[str, Any]]  # for each kind that supports it: its own `score` and, if asked, its reasons
    sense: Sense | None = None


@dataclass(frozen=True)
class Predictor:
    kinds: Sequence[Evidence]
    combiner: Combiner

    def covering(self, source: str, target: str) -> list[Evidence]:
        return [kind for kind in self.kinds if kind.covers(source, target)]

    def predict(
        self, words: Sequence[str], source: str, target: str, k: int, *, explain: bool = False
    ) -> list[list[Prediction]]:
        """The k likeliest translations of each word. No dictionary's entry for it in the target language is used."""
        kinds = self.covering(source, target)
        if not kinds:
            return [[] for _ in words]
        questions = (Question(words[span], source, target, k) for span in spans(len(words), _WORDS_AT_ONCE))
        return [found for question in questions for found in self._answer(kinds, question, explain=explain)]

    def _answer(self, kinds: Sequence[Evidence], question: Question, *, explain: bool) -> list[list[Prediction]]:
        pool = Pool.gather(kinds, question, self.combiner.trust_in(question.source, question.target))
        answers: list[list[Prediction]] = [[] for _ in question.words]
        if not len(pool.candidates):
            return answers
        chances = self.combiner.probabilities(pool)
        best = best_of_each(pool.candidates.queries, chances, question.k)
        supports = zip(*(pool.score(kind.name)[best].astype(float).round(6).tolist() for kind in kinds), strict=True)
        columns = best.tolist(), pool.candidates.queries[best].tolist(), chances[best].tolist(), supports
        for place, query, chance, scores in zip(*columns, strict=True):
            text = pool.candidates.texts[place]
            supporters = {kind: {"score": score} for kind, score in zip(kinds, scores, strict=True) if score > 0}
            evidence = {
                kind.name: support | kind.explain(question, query, text) if explain else support
                for kind, support in supporters.items()
            }
            sense = next(filter(None, (kind.sense(question, query, text) for kind in supporters)), None)
            answers[query].append(Prediction(text, chance, evidence, sense))
        return answers
