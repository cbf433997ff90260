"""Exports, as a user meets them."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pyarrow.parquet
import pytest

import udict
from tests import made_up
from tests.api.results.tables import rows_of
from udict.base.errors import UdictError


def test_a_dictionary_tells_its_kinds_apart(trained, world, tmp_path):
    new = world.word("eng", 390)
    for link, lines in (
        ("eng,ita", "hot dog\tpanino\n42\t42\n"),
        ("eng,fra", f"{new}\tx\n"),
        ("fra,ita", "x\tindiretto\n"),
    ):
        udict.ingest_pairs(trained, world.write("more.tsv", lines), langs=link, name="more")

    def exported(**options):
        udict.export_dictionary(trained, langs="eng,ita", output=tmp_path / "d.tsv", **options)
        return {(row["word"], row["translation"]): row for row in rows_of(tmp_path / "d.tsv")}

    rows = exported(via="fra")
    kinds = [rows[pair]["kind"] for pair in (("hot dog", "panino"), (new, "indiretto"), (new, world.word("ita", 390)))]
    assert (
        kinds == ["attested", "two-hop", "predicted"]
        and ("42", "42") not in rows
        and ("42", "42") in exported(all_words=True)
    )
    first = rows[world.word("eng", 0), world.word("ita", 0)]
    assert first["kind"] == "attested" and float(first["confidence"]) > 0.5 and first["score"] == "1.0"
    assert {word for word, _ in exported(only_new=True)} == set(world.vectors["eng"].words[300:])
    assert len(exported(headwords=[new, "absent"], k=3)) == 3
    assert 380 < len(exported(k=3, mutual=True, lookup=False)) <= 400
    assert 0 < len(confident := exported(k=3, min_confidence=0.8, lookup=False)) <= 400
    assert min(float(row["confidence"]) for row in confident.values()) >= 0.8


def test_a_global_dictionary_has_a_row_for_each_concept(trained, world, tmp_path, cli):
    cli("export", "dictionary", "-o", tmp_path / "g.parquet", "--no-lookup")
    rows = pyarrow.parquet.read_table(tmp_path / "g.parquet").to_pylist()
    concepts = [{lang: world.word(lang, row) for lang in made_up.LANGUAGES} for row in range(400)]
    words = [{lang: row[lang] for lang in made_up.LANGUAGES} for row in rows]
    assert sum(concept in words for concept in concepts) > 390
    assert len(rows) < 410
    assert {row["kind"] for row in rows} == {"predicted"}
    for lang in ("eng", "spa"):
        cli("export", "vectors", "--lang", lang, "--clusters", "-o", tmp_path / f"{lang}.npy")
    model = udict.load_run(trained)
    mean = np.mean([model.transform(world.vectors[lang].matrix[5], lang) for lang in made_up.LANGUAGES], axis=0)
    np.testing.assert_allclose(
        [np.load(tmp_path / f"{lang}.npy")[5] for lang in ("eng", "spa")], [mean, mean], atol=1e-6
    )


def test_predicted_concepts_do_not_come_back_as_attested(trained, world, tmp_path):
    udict.export_dictionary(trained, output=tmp_path / "concepts.csv")
    udict.ingest_pairs(trained, tmp_path / "concepts.csv", langs="eng,spa", name="back")
    assert set(udict.pairs(trained, "eng,spa", dicts="back")["first"].to_pylist()) == set(
        world.vectors["eng"].words[:300]
    )


def test_the_projector_gets_two_files(trained, tmp_path, cli, world):
    cli("export", "vectors", "--lang", "ita", "--format", "projector", "--limit", 7, "-o", tmp_path / "p.tsv")
    assert np.loadtxt(tmp_path / "p.tsv", delimiter="\t").shape == (7, 16)
    assert (tmp_path / "p.metadata.tsv").read_text().split() == world.vectors["ita"].words[:7]


def test_an_exported_model_answers_as_translate_does_with_no_home(trained, world, tmp_path, cli):
    words = world.vectors["spa"].words[290:310]
    lines = cli("translate", *words, "--from", "spa", "--to", "eng", "--no-lookup", "--json").stdout.splitlines()
    cli("export", "model", "r", "-o", tmp_path / "model")
    trained.close()
    shutil.rmtree(trained.path)
    code = f"import json, sys, udict; print(json.dumps(udict.load(sys.argv[1]).translate({words}, 'es', 'en')))"
    code += "; assert 'sqlalchemy' not in sys.modules"
    answers = json.loads(subprocess.check_output([sys.executable, "-c", code, tmp_path / "model"]))
    assert answers == [
        [[entry["word"], entry["score"]] for entry in json.loads(line)["translations"]] for line in lines
    ]
    assert not trained.path.exists()


def test_maps_alone_transform_new_vectors_and_notice_others(trained, world, tmp_path):
    udict.export_model(trained, output=tmp_path / "m", maps_only=True)
    model, (eng, ita, spa) = udict.load(tmp_path / "m"), world.vectors.values()
    centred = eng.matrix[9] / np.linalg.norm(eng.matrix[9]) - model.normalisers["eng"].mean
    np.testing.assert_allclose(
        model.transform(eng.matrix[9], "eng"),
        centred @ model.maps["eng"] / np.linalg.norm(centred @ model.maps["eng"]),
        atol=1e-6,
    )
    with pytest.raises(UdictError, match="no vectors of eng"):
        model.translate("x", "eng", "ita")
    supplied = udict.load(tmp_path / "m", {"eng": eng.head(350), "it": (ita.words, ita.matrix), "spa": spa})
    assert supplied.translate(eng.words[340], "eng", "ita")[0][0].word == ita.words[340]
    release = udict.Vectors(eng.words, spa.matrix)
    for use in (lambda: udict.load(tmp_path / "m", {"eng": release}), lambda: model.transform(release, "eng")):
        with pytest.raises(UdictError, match="differ from those"):
            use()
    with pytest.raises(UdictError, match="something other than a model"):
        udict.export_model(trained, output=world.folder)
