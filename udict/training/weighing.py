"""Fitting the ranker of all evidence to a finished run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from udict.base.languages import LanguagePair
from udict.evidence.base import Evidence, Knowledge
from udict.evidence.discovery import open_evidence
from udict.evidence.preparing import commonest_words
from udict.methods.base import Rehearsal
from udict.methods.joint.ranker_fit import VOCABULARY
from udict.methods.validation import as_stored
from udict.model.model import Model
from udict.ranking.combiner import Combiner, default_combiner
from udict.ranking.predicting import Predictor
from udict.ranking.teaching import Exercises, taught
from udict.ranking.trust import measure_trust

_WORDS_TO_GUESS = 1500
_CONFIDENT = 0.4


def fit_to_run(
    model: Model, rehearsal: Rehearsal | None, exercises: Exercises, knowledge: Knowledge
) -> Combiner | None:
    """The finished maps have seen every training word, so the `rehearsal`'s maps stand in for them.

    The `exercises` between parallel texts only measure trust. The maps may have seen them, and weights that are fitted
    to a few hundred words of a text are as often worse as better.
    """
    of_texts = {link: pairs for link, pairs in exercises.items() if knowledge.texts.are_parallel(*link)}
    exercises = {link: pairs for link, pairs in exercises.items() if link not in of_texts}
    if rehearsal:
        for (source, target), answers in rehearsal.answers.items():
            is_from_text = model.record.origins.has_vectors_from_text((source, target))
            if is_from_text and knowledge.texts.are_parallel(source, target):
                continue
            direct = answers[~answers.derived]  # a two-hop pair would only teach that paths are right
            words, translations = (model.vectors[lang].words for lang in (source, target))
            exercises[source, target] = [
                (words[a], translations[b]) for a, b in zip(direct.first, direct.second, strict=True)
            ]
        common = {lang: vectors.head(VOCABULARY) for lang, vectors in model.vectors.items()}
        rehearsed = replace(model, maps=as_stored(rehearsal.maps), vectors=common, tables=rehearsal.tables)
        model = Model.of(rehearsed, model.backend)
    with_maps = open_evidence(replace(knowledge, model=model, guessers=[]))
    start = replace(default_combiner(), trust=_trust(with_maps, model, of_texts | exercises))
    return taught(start, with_maps, exercises)


def _trust(kinds: Sequence[Evidence], model: Model, exercises: Exercises) -> dict[str, dict[str, float]]:
    """Of the kinds that were prepared for the run. Where no pairs are known, the others' confident answers serve."""
    others = Predictor([kind for kind in kinds if not kind.prepared], default_combiner())

    def known(link: LanguagePair) -> Sequence[tuple[str, str]]:
        if pairs := _training_pairs(model, link) or exercises.get(link):
            return pairs
        vectors = model.vectors[link[0]] if link[0] in model.maps else None
        words = commonest_words(kinds[0].knowledge, link[0], vectors, _WORDS_TO_GUESS)
        guesses = zip(words, others.predict(words, *link, 1), strict=True)
        return [(word, own[0].word) for word, own in guesses if own and own[0].score >= _CONFIDENT]

    measured = {kind.name: measure_trust(kind, model.record.languages, known) for kind in kinds if kind.prepared}
    return {name: {",".join(link): trust for link, trust in own.items()} for name, own in measured.items()}


def _training_pairs(model: Model, link: LanguagePair) -> list[tuple[str, str]]:
    rows = model.training_pairs.get(link, model.training_pairs.get(link[::-1], np.empty((0, 2), int))[:, ::-1])
    words, translations = (model.vectors[lang].words if len(rows) else () for lang in link)
    return [(words[a], translations[b]) for a, b in rows.tolist() if a < len(words) and b < len(translations)]
