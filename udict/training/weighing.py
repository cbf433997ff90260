"""Fitting the ranker of all evidence to a finished run."""

from dataclasses import replace

from udict.evidence.base import Knowledge
from udict.evidence.discovery import open_evidence
from udict.graph.network import Network
from udict.methods.base import Rehearsal
from udict.methods.joint.ranker_fit import VOCABULARY
from udict.methods.validation import as_stored
from udict.model.model import Model
from udict.ranking.combiner import Combiner
from udict.ranking.teaching import Exercises, taught


def fit_to_run(model: Model, rehearsal: Rehearsal | None, exercises: Exercises, network: Network) -> Combiner | None:
    """The finished maps have seen every training word, so the `rehearsal`'s maps stand in for them."""
    exercises = dict(exercises)
    if rehearsal:
        for (source, target), answers in rehearsal.answers.items():
            direct = answers[~answers.derived]  # a two-hop pair would only teach that paths are right
            words, translations = (model.vectors[lang].words for lang in (source, target))
            exercises[source, target] = [
                (words[a], translations[b]) for a, b in zip(direct.first, direct.second, strict=True)
            ]
        common = {lang: vectors.head(VOCABULARY) for lang, vectors in model.vectors.items()}
        model = Model.of(replace(model, maps=as_stored(rehearsal.maps), vectors=common), model.backend)
    return taught(open_evidence(Knowledge(network, model)), exercises)
