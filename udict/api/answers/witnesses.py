"""Choosing the run and the evidence that answer in each direction."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from udict.api.dictionaries.network import open_network
from udict.api.dictionaries.partial_copies import is_partial
from udict.api.dictionaries.shelf import NO_DICTIONARY, open_shelf
from udict.api.home.home import Home
from udict.api.home.knowledge import knowledge_of
from udict.api.runs.stored import list_runs, load_run, open_run
from udict.base.errors import UdictError
from udict.base.languages import LanguagePair, language, languages, own_name
from udict.data.words import fold
from udict.evidence.discovery import open_evidence
from udict.graph.headwords import spellings
from udict.graph.network import Network
from udict.model.model import Model
from udict.operations.contract import Backend
from udict.ranking.combiner import combiner_of
from udict.ranking.predicting import COMBINED, Prediction, Predictor
from udict_db import vectors as vector_sets
from udict_db.runs import Run

_FEW_LANGUAGES = 10  # that are all meant where none is named
_SIMILAR_HEADWORDS = 3000  # that begin as an unknown word does, and are searched for near spellings


class Witnesses:
    """The dictionaries, texts and runs of a home, as they were when this was made."""

    def __init__(
        self,
        home: Home,
        run: str | Run | Model | None = None,
        evidence: str | Iterable[str] = (),
        *,
        backend: str | Backend = "numpy",
        keep_arrays: bool = True,
        dictionaries: bool = True,
        earlier: "Witnesses | None" = None,
    ) -> None:
        """`keep_arrays` is `load_run`'s `cache`. Without `dictionaries`, none is read.

        The runs that `earlier` has opened are not opened again, and so stay prepared.
        """
        self.home = home
        self._kinds = evidence.replace(",", " ").lower().split() if isinstance(evidence, str) else list(evidence)
        self._backend = backend
        self._keep_arrays = keep_arrays
        self._models: dict[str, Model] = {}
        self._predictors: dict[Model | None, Predictor] = {}
        self._named = run if run is None or isinstance(run, Model) else self._load(run)
        self._runs = [] if run else [found for found in reversed(list_runs(home)) if found.model]
        if earlier:
            self._models = {one.name: earlier._models[one.name] for one in self._runs if earlier._has_opened(one)}
        with home.read() as connection:
            self._with_vectors = {found.language for found in vector_sets.every(connection)}
        self.network = Network([])
        self._listed: set[str] = set()
        self._is_partial = False
        if dictionaries:
            with open_shelf(home) as shelf:
                self.network = open_network(shelf)
                self._listed = shelf.languages
                self._is_partial = any(map(is_partial, shelf.dictionaries))
        self.knowledge = knowledge_of(home, self.network)
        self.texts = self.knowledge.texts
        self.headwords_like = lru_cache(1024)(self._headwords_like)

    @cached_property
    def languages_of_runs(self) -> set[str]:
        if self._named:
            return set(_languages_of(self._named))
        return {lang for run in self._runs for lang in run.languages}

    @cached_property
    def languages(self) -> set[str]:
        return self._listed | self.languages_of_runs | self._with_vectors | self.texts.languages

    def language(self, code: str) -> str:
        return language(code, self.languages)

    def resolve(self, codes: str | Iterable[str] | None) -> list[str]:
        return languages(codes or (), among=self.languages)

    def require(self, codes: Sequence[str]) -> None:
        """Refuse a language that nothing has, and name the ingest that would load one from a partial copy."""
        if self._is_partial or not self.languages.issuperset(codes):
            with open_shelf(self.home) as shelf:
                shelf.require(codes, elsewhere=self.languages)

    def companions(self, lang: str | None, option: str) -> list[str]:
        """The languages that are meant beside `lang` where none is named: a run's, or else the few that are loaded."""
        if model := self._named or self._latest(lambda run: lang is None or lang in run.languages):
            return [other for other in _languages_of(model) if other != lang]
        loaded = sorted({*self.network.vocabulary_sizes(), *map(own_name, self.texts.languages)})
        if not loaded:
            raise UdictError(f"There is no run yet, and no dictionary to answer from; {NO_DICTIONARY}.")
        if len(loaded) > _FEW_LANGUAGES:
            raise UdictError(f"{len(loaded):,} languages are loaded, so choose with {option}; see `udict languages`.")
        return [other for other in loaded if lang is None or other != own_name(lang)]

    def model(self, source: str, target: str) -> Model | None:
        """The run named, or the latest that has both languages. Failing that, one with either can lend a step."""
        return (
            self._named
            or self._latest(lambda run: {source, target} <= set(run.languages))
            or self._latest(lambda run: target in run.languages)
            or self._latest(lambda run: source in run.languages)
        )

    def latest_model(self) -> Model | None:
        return self._named or self._latest(lambda run: True)

    def own_model(self, source: str, target: str) -> Model:
        """The same, for its own rules, which need vectors of both languages."""
        model = self.model(source, target)
        if not (model and model.maps):
            model = load_run(self.home, model.record.run if model else None)  # which says what there is instead
        for lang in (source, target):
            model.language(lang)
        return model

    def predict(
        self, words: Sequence[str], link: LanguagePair, k: int, rule: str, *, explain: bool = False
    ) -> list[list[Prediction]]:
        """By all the evidence, or by one of the run's own rules; but nothing that a person has rejected."""
        verdicts = self.network.verdicts
        if not verdicts.has_rejections(link):
            return self._predict(words, link, k, rule, explain=explain)
        rejected = [{fold(other, link[1]) for other in self._rejected(word, link)} for word in words]
        found = self._predict(words, link, k + max(map(len, rejected), default=0), rule, explain=explain)
        return [
            [guess for guess in guesses if fold(guess.word, link[1]) not in wrong][:k]
            for guesses, wrong in zip(found, rejected, strict=True)
        ]

    def _rejected(self, word: str, link: LanguagePair) -> list[str]:
        verdicts = self.network.verdicts
        return [other for spelling in spellings(word, link[0]) for other in verdicts.rejected_for(spelling, link)]

    def _predict(
        self, words: Sequence[str], link: LanguagePair, k: int, rule: str, *, explain: bool
    ) -> list[list[Prediction]]:
        if rule == COMBINED:
            return self.predictor(*link).predict(words, *link, k, explain=explain)
        if self.refusal(*link):
            return [[] for _ in words]
        found = self.own_model(*link).translate(words, *link, k, retrieval=rule)
        return [[Prediction(word, score, {}) for word, score in own] for own in found]

    def tell_of_gaps(self, source: str, target: str, *, combined: bool) -> None:
        if combined and not self._kinds and self.texts.are_parallel(source, target):
            return  # a space from a small text seldom aligns, and the text answers without it
        if refusal := self.refusal(source, target):
            self.home.reporter.warn(f"the shared space predicts nothing from {source} to {target}, since {refusal}")
        elif combined and (silence := self.silence(source, target)):
            self.home.reporter.warn(silence)

    def predictor(self, source: str, target: str) -> Predictor:
        model = self.model(source, target)
        if model not in self._predictors:
            kinds = open_evidence(replace(self.knowledge, model=model, guessers=[]), self._kinds, self.home.reporter)
            self._predictors[model] = Predictor(kinds, combiner_of(model))
        return self._predictors[model]

    def refusal(self, source: str, target: str) -> str | None:
        """Why the run's shared space has no say in a direction whose languages it has."""
        model = self.model(source, target)
        return model.verdict.refusal(source, target) if model and {source, target} <= model.maps.keys() else None

    def silence(self, source: str, target: str) -> str | None:
        """Why no evidence covers a direction, and what to ingest, if none does."""
        predictor = self.predictor(source, target)
        if predictor.covering(source, target):
            return None
        reasons = filter(None, (kind.lacks(source, target) for kind in predictor.kinds))
        return f"There is no evidence from {source} to {target}: {'; and '.join(reasons)}."

    def by_frequency(self, lang: str) -> Iterator[Sequence[str]]:
        """A language's words, commonest first: those of the latest run's vectors, and those of the texts."""
        if (model := self.model(lang, lang)) and lang in model.maps:
            yield model.vectors[lang].words
        if self.texts.has(lang):
            yield self.texts.corpus(lang).commonest

    def _has_opened(self, run: Run) -> bool:
        return run.name in self._models and run in self._runs

    def _headwords_like(self, lang: str, beginning: str) -> list[str]:
        written = self.texts.corpus(lang).forms if self.texts.has(lang) else ()
        listed = self.network.texts(self.network.starting_with(lang, beginning, _SIMILAR_HEADWORDS))
        return list(dict.fromkeys([*listed, *(form for form in written if form.startswith(beginning))]))

    def _latest(self, wanted: Callable[[Run], bool]) -> Model | None:
        run = next(filter(wanted, self._runs), None)
        return self._load(run) if run else None

    def _load(self, run: str | Run) -> Model:
        name = run if isinstance(run, str) else run.name
        if name not in self._models:
            self._models[name] = open_run(self.home, run, backend=self._backend, cache=self._keep_arrays)
        return self._models[name]


def _languages_of(model: Model) -> Sequence[str]:
    """With those that have no vectors."""
    return model.record.languages or model.languages
