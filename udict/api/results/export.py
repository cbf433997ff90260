"""Writing a run's vectors, or the run as a model that needs no home."""

from pathlib import Path

import numpy as np

from udict.api.home.home import Home
from udict.api.runs.stored import load_run
from udict.data.vectors import MISSING, Floats, Rows
from udict.formats.writers.vectors import Batches, vector_format, write_vectors
from udict.model.concepts import clusters_seen
from udict.model.model import Model
from udict.operations import spans
from udict_db.runs import Run

_BATCH_NUMBERS = 2**19


def export_vectors(
    home: Home,
    run: str | Run | None = None,
    *,
    lang: str,
    output: str | Path,
    format: str | None = None,
    limit: int | None = None,
    clusters: bool = False,
) -> list[Path]:
    """Write a language's `limit` commonest words, or all, as `Model.transform` maps them. Returns the files written.

    With `clusters`, a word that belongs to a concept gets the mean vector of its members. Concepts come from the
    run's training pairs and predictions.
    """
    format = vector_format(Path(output), format)
    model = load_run(home, run, cache=False)
    lang = model.language(lang)
    if reason := model.verdict.reasons.get(lang):
        home.reporter.warn(reason)
    vectors = model.vectors[lang]
    width = model.maps[lang].shape[1]
    count = min(limit or len(vectors), len(vectors))
    members, means = _cluster_means(model, lang) if clusters else (np.empty(0, int), np.empty((0, width)))
    with home.reporter.task(f"Writing {output}", count) as advance:

        def batches() -> Batches:
            for span in spans(count, _BATCH_NUMBERS // width):
                matrix = model.transform(vectors.matrix[span], lang)
                inside = (span.start <= members) & (members < span.stop)
                matrix[members[inside] - span.start] = means[inside]
                yield vectors.words[span], matrix
                vectors.release()
                advance(len(matrix))

        return write_vectors(Path(output), batches(), count, width, format)


def _cluster_means(model: Model, lang: str) -> tuple[Rows, Floats]:
    found = [cluster for cluster in clusters_seen(model) if lang in cluster]
    rows = {code: vectors.find(cluster.get(code, "") for cluster in found) for code, vectors in model.vectors.items()}
    sums = sum(
        model.transform(model.vectors[code].matrix[own], code) * (own != MISSING)[:, None] for code, own in rows.items()
    )
    return rows[lang], sums / np.maximum(sum(own != MISSING for own in rows.values()), 1)[:, None]


def export_model(home: Home, run: str | Run | None = None, *, output: str | Path, maps_only: bool = False) -> None:
    """Write a folder that `udict.load` opens. With `maps_only` it has no words and vectors."""
    model = load_run(home, run, cache=False)
    for reason in model.verdict.reasons.values():
        home.reporter.warn(reason)
    model.save(output, maps_only=maps_only)
    for lang, used in (model.record.origins.vectors or {}).items():
        if used.licence:
            home.reporter.say(f"Licence of the vectors of {lang}: {used.licence}")
