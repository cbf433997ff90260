"""Aligning without a dictionary."""

import numpy as np
import pytest

import udict
from tests import made_up
from udict.base.errors import UdictError
from udict.methods.published import unsupervised


def clustered(seed=0):
    """Two languages with a shape that geometry alone can recognise."""
    rng = np.random.default_rng(seed)
    concepts = 2 * rng.standard_normal((12, 16))[rng.geometric(0.25, 300) % 12] + rng.standard_normal((300, 16))
    rotations = {lang: np.linalg.qr(rng.standard_normal((16, 16)))[0] for lang in ("eng", "ita")}
    noisy = {lang: (concepts + 0.05 * rng.standard_normal(concepts.shape)) @ q for lang, q in rotations.items()}
    return {
        lang: udict.Vectors([made_up.spelling(lang, r) for r in range(300)], m.astype("f")) for lang, m in noisy.items()
    }


def test_geometry_alone_aligns(backend, monkeypatch):
    monkeypatch.setattr(unsupervised, "_SCHEDULE", ((0.5, 1, 5), (1, 1, 5)))
    model = made_up.fit("unsupervised", clustered(), links=[], backend=backend)
    assert made_up.p1(model, "eng", "ita", range(300)) > 0.95 and model.provenance["unaligned"] == []


def test_a_failed_alignment_is_reported(caplog):
    model = made_up.fit("unsupervised", {"eng": clustered(1)["eng"], "ita": clustered(2)["ita"]}, links=[])
    assert model.provenance["unaligned"] == ["ita"] and "ita has not aligned" in caplog.text


def test_identical_strings_are_enough(home, world):
    vectors = made_up.languages(["eng", "ita"])
    with pytest.raises(UdictError, match="no string in common"):
        made_up.fit("identical", vectors, links=[])
    vectors["ita"].words[:30] = vectors["eng"].words[:30]
    for lang, found in vectors.items():
        udict.ingest_vectors(home, world.write("v.vec", made_up.vector_text(found.words, found.matrix)), lang=lang)
    udict.train(home, "eng,ita", method="identical")
    assert made_up.p1(udict.load_run(home), "eng", "ita") > 0.95
