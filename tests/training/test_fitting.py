"""Training in memory."""

import pytest

import udict
from tests import made_up


@pytest.mark.gensim
def test_fit_takes_gensims_vectors_and_bare_arrays(world, tmp_path):
    from gensim.models import KeyedVectors

    keyed = {lang: KeyedVectors(16) for lang in ("eng", "ita")}
    for lang, vectors in keyed.items():
        vectors.add_vectors(world.vectors[lang].words, world.vectors[lang].matrix)
    model = udict.fit(
        keyed,
        {("it", "en"): [*made_up.word_pairs(world.vectors, "ita", "eng", range(200)), ("no", "such")]},
        settings={"steps": 5},
    )
    assert made_up.p1(model, "eng", "ita") > 0.95
    model.save(tmp_path / "m")
    assert udict.load(tmp_path / "m").translate(keyed["ita"].index_to_key, "ita", "eng") == model.translate(
        keyed["ita"].index_to_key, "ita", "eng"
    )
    bare = udict.fit(
        {lang: found.vectors for lang, found in keyed.items()}, [(row, row) for row in range(200)], method="spectral"
    )
    assert bare.translate("333", "eng", "ita")[0][0].word == "333" and not (tmp_path / "home").exists()
