"""Fitting the ranker of all evidence to a finished run."""

from dataclasses import replace

from udict.evidence.base import Knowledge
from udict.evidence.discovery import open_evidence
from udict.methods.base import Rehearsal
from udict.methods.joint.ranker_fit import VOCABULARY
from udict.methods.validation import as_stored
from udict.model.model import Model
from udict.ranking.combiner import Combiner
from udict.ranking.teaching import Exercises, taught


def fit_to_run(
    model: Model, rehearsal: Rehearsal | None, exercises: Exercises, knowledge: Knowledge
) -> Combiner | None:
    """The finished maps have seen every training word, so the `rehearsal`'s maps stand in for them.

    Those `exercises` that the maps have seen are answered without the maps.
    """
    seen = {link: pairs for link, pairs in exercises.items() if set(link) <= model.maps.keys()}
    exercises = {link: pairs for link, pairs in exercises.items() if link not in seen}
    if rehearsal:
        for (source, target), answers in rehearsal.answers.items():
            direct = answers[~answers.derived]  # a two-hop pair would only teach that paths are right
            words, translations = (model.vectors[lang].words for lang in (source, target))
            exercises[source, target] = [
                (words[a], translations[b]) for a, b in zip(direct.first, direct.second, strict=True)
            ]
        common = {lang: vectors.head(VOCABULARY) for lang, vectors in model.vectors.items()}
        model = Model.of(replace(model, maps=as_stored(rehearsal.maps), vectors=common), model.backend)
    with_maps = open_evidence(replace(knowledge, model=model, guessers=[]))
    return taught((with_maps, exercises), (open_evidence(replace(knowledge, guessers=[])), seen))
