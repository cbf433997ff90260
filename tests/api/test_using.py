"""Translating, exporting, growing and comparing, as a user meets them."""

import csv
import json
import shutil
import subprocess
import sys

import numpy as np
import pyarrow.parquet
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

import udict
from tests import made_up
from udict.base.errors import UdictError
from udict.evaluation.comparison import _sign_test
from udict.evaluation.scores import bootstrap, score
from udict.formats.writers.tables import write_table


@pytest.fixture
def trained(stocked):
    udict.train(stocked, "eng,ita,spa", name="r", settings={"steps": 0})
    return stocked


def rows_of(path):
    with path.open(newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def test_translate_shows_attested_and_predicted_apart(trained, world, cli):
    word, slip = world.word("eng", 7), world.word("eng", 8)[:-1]
    shown = cli(
        "translate",
        "--input",
        world.write("w.txt", f"\ufeff{word.upper()}\r\n\r\n{slip}\r\n"),
        "--from",
        "en",
        "--to",
        "it",
    ).stdout
    assert "with its confidence" in shown and f"{world.word('ita', 7)} (source: eng-ita-0-199.tsv)" in shown
    assert f"did you mean {world.word('eng', 8)}?" in shown and "spa" not in shown.split()
    assert "line 1" in cli("translate", "--from", "eng", input=b"caf\xe9\n", fails=True).stderr


def test_neighbours_come_from_every_language(trained, world, cli):
    found = json.loads(cli("neighbours", world.word("ita", 350), "-k", 3, "--json").stdout)
    assert [found[lang][0]["word"] for lang in ("eng", "spa")] == [world.word("eng", 350), world.word("spa", 350)]
    assert len(found["ita"]) == 3 and found["ita"][0]["word"] != world.word("ita", 350)
    assert "did you mean" in cli("neighbours", world.word("eng", 350)[1:], fails=True).stderr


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
    assert sum(concept | {"kind": "predicted"} in rows for concept in concepts) > 390
    assert len({row["ita"] for row in rows} - {None}) == sum(row["ita"] is not None for row in rows)
    for lang in ("eng", "spa"):
        cli("export", "vectors", "--lang", lang, "--clusters", "-o", tmp_path / f"{lang}.npy")
    model = udict.load_run(trained)
    mean = np.mean([model.transform(world.vectors[lang].matrix[5], lang) for lang in made_up.LANGUAGES], axis=0)
    np.testing.assert_allclose(
        [np.load(tmp_path / f"{lang}.npy")[5] for lang in ("eng", "spa")], [mean, mean], atol=1e-6
    )


@given(st.lists(st.tuples(st.text(st.characters(codec="utf-8")), st.none() | st.floats(-9, 9)), max_size=5))
def test_every_table_format_holds_any_text(tmp_path, rows):
    for name in ("t.jsonl", "t.parquet", "t.csv", "t.tsv"):
        assert write_table(tmp_path / name, {"word": str, "score": float}, rows) == len(rows)
    expected = [{"word": word, "score": number} for word, number in rows]
    assert list(map(json.loads, (tmp_path / "t.jsonl").read_bytes().splitlines())) == expected
    assert pyarrow.parquet.read_table(tmp_path / "t.parquet").to_pylist() == expected
    for name in ("t.csv", "t.tsv"):
        assert (tmp_path / name).read_bytes().count(b"\n") == len(rows) + 1
    assert not any(row["word"].lstrip().startswith(tuple("=+-@")) for row in rows_of(tmp_path / "t.tsv"))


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


def test_fit_takes_gensims_vectors_and_bare_arrays(world, tmp_path):
    keyed = {lang: KeyedVectors(16) for lang in ("eng", "ita")}
    for lang, vectors in keyed.items():
        vectors.add_vectors(world.vectors[lang].words, world.vectors[lang].matrix)
    model = udict.fit(
        keyed, {("it", "en"): [*made_up.word_pairs(world.vectors, "ita", "eng", range(200)), ("no", "such")]}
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


@pytest.mark.parametrize("method", ["joint", "spectral"])
def test_a_language_is_added_without_moving_the_others(stocked, world, cli, method):
    cli("train", "--langs", "eng,ita", "--name", "two", "--method", method)
    cli("remove", "vectors", "--lang", "ita")
    cli("train", "--extend", "two", "--langs", "spa", "--method", method)
    two, three = udict.load_run(stocked, "two"), udict.load_run(stocked)
    assert three.translate(world.vectors["ita"].words, "ita", "eng") == two.translate(
        world.vectors["ita"].words, "ita", "eng"
    )
    assert made_up.p1(three, "spa", "ita", retrieval="ranked") > 0.95
    assert "already" in cli("train", "--extend", "two", "--langs", "ita", fails=True).stderr


def test_one_space_can_stay_as_it_is(stocked, world, cli, tmp_path):
    cli("train", "--langs", "eng,ita", "--fix", "en", "--name", "fixed")
    cli("train", "--extend", "fixed", "--langs", "spa")
    for lang in ("eng", "spa"):
        cli("export", "vectors", "--lang", lang, "-o", tmp_path / f"{lang}.npy")
    eng, spa = (np.load(tmp_path / f"{lang}.npy") for lang in ("eng", "spa"))
    np.testing.assert_array_equal(eng, world.vectors["eng"].matrix)
    assert np.linalg.norm(spa - eng) < 0.4 * np.linalg.norm(eng)
    assert made_up.p1(udict.load_run(stocked), "spa", "eng") > 0.95


def test_evaluation_states_its_rules(stocked, world, cli, tmp_path):
    udict.train(stocked, "eng,ita,spa", method="spectral")
    pairs = [
        *made_up.word_pairs(world.vectors, "eng", "ita", range(300, 306)),
        (world.word("eng", 9), world.word("ita", 8)),
        ("absent", "x"),
    ]
    test = world.write("t.tsv", "".join(f"{a}\t{b}\n" for a, b in pairs))
    found = json.loads(
        cli(
            "eval", "--test", test, "--langs", "en,it", "--k", "1,400", "--json", "--per-word", tmp_path / "w.tsv"
        ).stdout
    )[0]
    assert (found["p1"], found["p400"], found["all_words"]["p1"]) == (6 / 7, 1, 6 / 8)
    assert found["intervals"]["p1"] == [4 / 7, 1] and found["by_frequency"] == [
        {"ranks": "1-5k", "queries": 7, "p1": 6 / 7, "p400": 1}
    ]
    row = rows_of(tmp_path / "w.tsv")[0]
    assert (row["word"], row["expected"], row["predicted"].split(" | ")[0]) == (
        *pairs[6],
        world.word("ita", 9),
    ) and int(row["rank"]) > 1
    shown = cli("eval", "--details").stdout
    assert "from \\ to" in shown and "not spelt identically" in shown


def test_identical_pairs_are_scored_apart(world):
    world.vectors["ita"].words[200:250] = world.vectors["eng"].words[200:250]
    pairs = made_up.word_pairs(world.vectors, "eng", "ita", range(200, 280))
    assert score(made_up.fit("xing", world.vectors), pairs, "eng", "ita").without_identical()["queries"] == 30


def test_the_statistics_match_their_textbook_values():
    assert bootstrap(np.arange(1000) < 400) == pytest.approx((0.4 - 0.0304, 0.4 + 0.0304), abs=0.002)
    assert (_sign_test(9, 1), _sign_test(0, 0), _sign_test(5, 5)) == (pytest.approx(22 / 1024), 1, 1)


def test_compare_tells_a_difference_from_noise(stocked, cli):
    for name, method, settings in (("a", "spectral", {}), ("b", "xing", {}), ("c", "spectral", {"width": 2})):
        udict.train(stocked, "eng,ita", name=name, method=method, settings=settings)
    found = json.loads(cli("runs", "compare", "a", "b", "c", "--direction", "forward", "--json").stdout)
    assert [(change["run"], change["significant"]) for change in found["differences"]] == [("b", False), ("c", True)]
    assert found["facts"]["settings.width"] == [0, None, 2] and "seed" not in found["facts"]
    assert "more than noise" in cli("runs", "compare", "a", "c").stdout
