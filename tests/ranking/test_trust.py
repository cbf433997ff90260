"""Evidence that is prepared for a run, as an encoder is, and how far the ranker trusts it."""

import numpy as np
import pytest

import udict
from tests import made_up
from udict.base import plugins

ROWS = {made_up.spelling(lang, row): row for lang in made_up.LANGUAGES for row in range(400)}


class Oracle(udict.Evidence):
    """Knows the languages that its choice lists, and is as sure of a wrong word in any other."""

    def prepare(self, choice, words):
        return {"knows": choice.split(), "words": {lang: list(own) for lang, own in words.items()}}

    def covers(self, source, target):
        return bool(self.prepared)

    def answer(self, word, question):
        is_known = {question.source, question.target} <= set(self.prepared["knows"])
        return made_up.spelling(question.target, ROWS[word] if is_known else (ROWS[word] + 1) % 400)

    def propose(self, question):
        return [[self.answer(word, question)] for word in question.words]

    def features(self, question, candidates):
        pairs = zip(candidates.queries, candidates.texts, strict=True)
        return {"score": np.array([text == self.answer(question.words[query], question) for query, text in pairs])}

    def explain(self, question, query, candidate):
        return {"because": "it knows"}


@pytest.fixture
def install(monkeypatch):
    """Makes the given class the only evidence named encoder, whether the real plugin is installed or not."""
    declared = plugins.declared
    load = plugins.load

    def run(kind):
        own = [entry for entry in declared("evidence") if entry.name != "encoder"]
        entries = own + [plugins.EntryPoint("encoder", "oracle", "udict.evidence")] * bool(kind)
        monkeypatch.setattr(plugins, "declared", lambda group: entries if group == "evidence" else declared(group))
        monkeypatch.setattr(plugins, "load", lambda *given: kind if given[1] == "encoder" else load(*given))

    return run


def predicted(home, source, target):
    words = [made_up.spelling(source, row) for row in range(300, 400)]
    return [entry.predicted[0] for entry in udict.translate(home, words, source, target, k=1)]


def test_a_language_that_the_encoder_does_not_know_costs_nothing(stocked, install):
    install(Oracle)
    udict.train(stocked, "eng,ita,spa", method="spectral")
    before = [guess.word for guess in predicted(stocked, "eng", "spa")]
    run = udict.train(stocked, "eng,ita,spa", method="spectral", encoder="eng ita")
    assert udict.load_run(stocked, run).combiner["trust"]["encoder"].items() >= {"eng,ita": 1, "eng,spa": 0}.items()
    assert [guess.word for guess in predicted(stocked, "eng", "spa")] == before
    assert all("encoder" in guess.evidence for guess in predicted(stocked, "eng", "ita"))


@pytest.mark.parametrize(("knows", "trust"), [("ita spa", 1), ("ita", 0)])
def test_without_pairs_the_other_evidence_tells_the_trust(home, world, install, knows, trust):
    install(Oracle)
    for link in (("eng", "ita"), ("eng", "spa")):
        udict.ingest_pairs(home, world.pair_file(*link, range(200)), langs=link, name="words")
    run = udict.train(home, "ita,spa", encoder=knows)
    assert home.open_model(run.model).combiner["trust"]["encoder"]["ita,spa"] == trust


def test_the_commonest_words_are_prepared_and_no_word_of_a_test_alone(home, world, install):
    install(Oracle)
    udict.ingest_pairs(home, world.pair_file("eng", "ita", range(30)), langs="eng,ita", name="d")
    udict.ingest_pairs(home, world.pair_file("eng", "ita", range(30, 60)), langs="eng,ita", name="d", split="test")
    udict.ingest_vectors(home, world.write("v.vec", made_up.vector_text(*tail(world))), lang="eng")
    words = udict.train(home, "eng,ita", encoder="eng ita", encoder_words=50).provenance["evidence"]["encoder"]["words"]
    assert {ROWS[word] for word in words["ita"]} == set(range(30))
    assert len(words["eng"]) == 50 and sum(ROWS[word] < 30 for word in words["eng"]) == 25


def tail(world):
    return world.vectors["eng"].words[100:], world.vectors["eng"].matrix[100:]


def test_without_the_plugin_a_run_says_what_to_install_and_still_answers(stocked, world, install, cli):
    install(Oracle)
    udict.train(stocked, "eng,ita", method="spectral", encoder="eng ita")
    install(None)
    result = cli("translate", world.word("eng", 350), "--from", "eng", "--to", "ita", "-k", 1)
    assert world.word("ita", 350) in result.stdout and "install udict-encoder" in result.stderr
    for arguments in (("train", "--langs", "eng,ita", "--encoder", "x"), ("eval", "--evidence", "encoder")):
        assert "install udict-encoder" in cli(*arguments, fails=True).stderr
