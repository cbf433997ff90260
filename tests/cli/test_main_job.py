import json

import numpy as np
import pytest

import udict
from tests import made_up
from udict.api.demo import SAMPLE
from udict.base.errors import UdictError
from udict.formats.addresses import DINU_FILES


def test_from_files_to_translations(any_database, cli, world):
    for lang in made_up.LANGUAGES:
        cli("ingest", "vectors", world.vector_file(lang), "--lang", lang)
    cli("ingest", "panlex", world.snapshot())
    assert "ita,spa: 200 pairs" in cli("train", "--langs", "en,it,es", "--set", "steps=5").stderr

    known, unseen = world.word("eng", 3), world.word("eng", 333)
    lines = cli(
        "translate", "--from", "eng", "--json", "-k", 2, input=f"{known}\n\n{unseen}\nzzz\n"
    ).stdout.splitlines()
    answers = [json.loads(line) for line in lines]
    assert [(a["word"], a["source"], a["target"]) for a in answers[:2]] == [
        (known, "eng", "ita"),
        (known, "eng", "spa"),
    ]
    assert answers[0]["translations"][0] == {
        "word": world.word("ita", 3),
        "score": 5,
        "sources": ["source 1"],
        "kind": "attested",
    }
    assert [entry["kind"] for entry in answers[3]["translations"]] == ["predicted"] * 2
    assert answers[3]["translations"][0]["word"] == world.word("spa", 333)
    assert answers[4]["translations"] == []
    assert "attested" not in cli("translate", known, "--from", "eng", "--no-lookup", "--json").stdout

    test = world.pair_file("spa", "eng", range(200, 400))
    scores = json.loads(cli("eval", "--test", test, "--langs", "spa,eng", "--json").stdout)
    assert [(s["source"], s["queries"], s["coverage"]) for s in scores] == [("spa", 200, 1), ("eng", 200, 1)]
    assert all(0.95 < s["p1"] <= s["mrr"] <= s["p5"] + 0.01 and s["p5"] <= s["p10"] for s in scores)
    counts = json.loads(cli("info", "--json").stdout)["pairs"]
    assert counts[0] == {"source": "eng", "target": "ita", "pairs": 200, "usable": 200}


def test_two_commands_are_enough_in_an_empty_home(server, cli, world):
    server.files["/panlex.zip"] = world.snapshot().read_bytes()
    for lang, code in zip(made_up.LANGUAGES, ("en", "it", "es"), strict=True):
        server.files[f"/vectors-wiki/wiki.{code}.vec"] = world.vector_file(lang).read_bytes()
    cli("ingest", "panlex")
    refused = cli("--offline", "train", "--langs", "eng,ita,spa", fails=True).stderr
    assert "udict ingest vectors --lang spa" in refused and len(server.requests) == 1
    said = cli("train", "--langs", "eng,ita,spa").stderr
    assert said.index("spa has no vectors; fetching fastText's, up to 520 MB") < said.index("Downloading")
    assert world.word("ita", 321) in cli("translate", world.word("eng", 321), "--from", "eng").stdout


def test_an_unconnected_language_is_refused_before_any_download(server, cli, stocked):
    assert "No dictionary connects fra to eng, ita" in cli("train", "--langs", "fra,eng,ita", fails=True).stderr
    assert server.requests == [] and udict.list_runs(stocked) == []


@pytest.mark.parametrize("pack", [made_up.zipped, made_up.unzipped])
def test_dinu_brings_splits_and_vectors(home, world, tmp_path, pack):
    files = {
        f"data/{DINU_FILES['train']}": world.pair_file("eng", "ita", range(200)).read_text().replace("\t", " "),
        f"data/{DINU_FILES['test']}": world.pair_file("eng", "ita", range(200, 260)).read_text().replace("\t", " "),
        "data/EN.200K.cbow1_wind5_hs0_neg10_size300_smpl1e-05.txt": world.vector_file("eng").read_bytes(),
        "data/IT.200K.cbow1_wind5_hs0_neg10_size300_smpl1e-05.txt": world.vector_file("ita").read_bytes(),
    }
    udict.ingest_dinu(home, pack(tmp_path / "transmat", files))
    run = udict.train(home, "eng,ita", vectors="dinu", method="spectral")
    assert run.provenance["pairs"] == {"eng,ita": 200}
    assert udict.evaluate(home, dicts="dinu")[0].queries == 60


def test_the_first_vectors_stay_the_default(stocked, world):
    half = udict.ingest_vectors(stocked, world.vector_file("eng"), lang="eng", limit=250).vector_set
    assert (half.name, half.words, half.is_default) == ("eng-2", 250, False)
    assert udict.train(stocked, "eng,ita", method="spectral").provenance["vectors"]["eng"]["name"] == "eng"
    udict.train(stocked, "eng,ita", vectors="en=eng-2", method="spectral")
    assert udict.evaluate(stocked)[0].coverage == 0.5
    with pytest.raises(UdictError, match="already has other vectors"):
        udict.ingest_vectors(stocked, world.vector_file("ita"), lang="eng", name="eng")


def test_a_run_records_what_repeats_it(any_database, stocked, cli):
    cli("train", "--langs", "eng,ita", "--method", "spectral", "--set", "ridge=0.5", "--seed", 3, "--name", "one")
    shown = json.loads(cli("runs", "show", "--json").stdout)
    assert (shown["settings"]["ridge"], shown["seed"], shown["backend"]) == (0.5, 3, "numpy")
    assert shown["version"] == udict.__version__ and shown["dictionaries"]["words"]
    udict.train(stocked, shown["languages"], method=shown["method"], settings=shown["settings"], name="two")
    np.testing.assert_array_equal(udict.load_run(stocked, "one").maps["ita"], udict.load_run(stocked).maps["ita"])
    assert "already" in cli("train", "--langs", "eng,ita", "--name", "one", fails=True).stderr
    cli("runs", "delete", "two")
    assert [run["name"] for run in json.loads(cli("runs", "list", "--json").stdout)] == ["one"]
    assert len(list(stocked.folder("models").iterdir())) == 1


@pytest.mark.gensim
def test_exported_vectors_translate_in_gensim(stocked, world, cli, tmp_path):
    from gensim.models import KeyedVectors

    cli("train", "--langs", "eng,ita", "--name", "run")
    for lang in ("eng", "ita"):
        cli("export", "vectors", "run", "--lang", lang, "-o", tmp_path / lang)
    eng, ita = (KeyedVectors.load_word2vec_format(tmp_path / lang) for lang in ("eng", "ita"))
    assert ita.similar_by_vector(eng[world.word("eng", 350)])[0][0] == world.word("ita", 350)
    np.testing.assert_array_equal(eng.vectors, udict.load_run(stocked).transform(world.vectors["eng"].matrix, "eng"))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("translate dog --from eng --no-lookup", "no run yet"),
        ("train --langs eng", "at least 2"),
        ("train --langs eng,ita --dict nope", "no dictionary 'nope'; choose from words"),
        ("train --langs eng,ita --method nope", "spectral"),
        ("train --langs eng,ita --method spectral --set rigde=1", "choose from normalise, ridge"),
        ("train --langs eng,ita --method spectral --set ridge=-1", "must be a number from 0"),
        ("train --langs eng,ita --backend nope", "numpy"),
        ("train --langs eng,ita --vectors nope", "no vector set 'nope'"),
        ("train --langs eng,ita --config nope.toml", "nope.toml: No such file"),
        ("ingest vectors nope.vec --lang eng", "nope.vec: there is no such file"),
        ("ingest vectors --lang eng", "--offline"),
        ("ingest vectors --lang nbl", "None of fastText's files"),
    ],
)
def test_a_mistake_gets_a_sentence(stocked, cli, command, message):
    assert message in cli(*command.split(), fails=True).stderr


def test_backends_say_why_they_cannot_be_used(cli, stocked, monkeypatch):
    monkeypatch.delenv("UDICT_BACKEND")
    listed = {entry["name"]: entry for entry in json.loads(cli("backends", "--json").stdout)}
    assert listed["numpy"]["available"]
    if listed["cupy"]["available"]:
        assert udict.get_backend().name == "cupy"
    else:
        assert "install" in listed["cupy"]["reason"]
        assert listed["cupy"]["reason"] in cli("train", "--langs", "eng,ita", "--backend", "cupy", fails=True).stderr


def test_the_demo_translates_unseen_words_and_leaves_no_trace(tmp_path):
    result = udict.demo()
    assert all(score.precision[1] > 0.55 and score.trained_queries == 0 for score in result.scores)
    assert result.translations[0].predicted[0].word == "e"
    assert not (tmp_path / "home").exists()
    assert sum(file.stat().st_size for file in SAMPLE.glob("*.*")) < 3_000_000
