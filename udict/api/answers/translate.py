"""Translating words: what the dictionaries attest, and what all the evidence predicts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from udict.api.answers.witnesses import Witnesses
from udict.api.home.home import Home
from udict.base.errors import UdictError
from udict.data.vectors import MISSING, near_spellings
from udict.data.words import Folding, fold, folding
from udict.evidence.space import find_as_typed
from udict.evidence.text_search import find_in_corpus
from udict.graph.attested import Attested, look_up
from udict.graph.headwords import find_headwords
from udict.graph.network import Sense
from udict.model.model import Model
from udict.ranking.predicting import COMBINED, Prediction
from udict_db.runs import Run


@dataclass(frozen=True)
class Translation:
    """One word into one language. Each list has at most k entries, best first."""

    word: str
    source: str
    target: str
    attested: list[Attested]
    predicted: list[Prediction]
    k: int
    retrieval: str  # with `combined` or `ranked`, a prediction's score is a probability
    known: bool  # whether a dictionary, a text or the vocabulary has the word
    suggestions: list[str]  # for an unknown word with no answer: words that are spelt nearly like it
    unaligned: str | None = None  # why the shared space predicts nothing in this direction
    headword: str | None = None  # of the attested words, if it is not the word as typed
    is_inflected: bool = False  # whether that is the word's lemma

    @property
    def translations(self) -> list[Attested | Prediction]:
        """The best k of both kinds: the attested words, then predictions that add something."""
        listed = {fold(entry.word, self.target) for entry in self.attested}
        fresh = [entry for entry in self.predicted if fold(entry.word, self.target) not in listed]
        merged: list[Attested | Prediction] = [*self.attested, *fresh]
        return merged[: self.k]

    def as_json(self) -> dict[str, Any]:
        entries = [self._entry(entry) for entry in self.translations]
        answer: dict[str, Any] = {"word": self.word, "source": self.source, "target": self.target}
        answer["translations"] = entries
        if self.headword:
            answer["lemma" if self.is_inflected else "headword"] = self.headword
        if not entries:
            answer["suggestions"] = self.suggestions
        elif not self.known:
            answer["known"] = False
        if self.unaligned:
            answer["unaligned"] = self.unaligned
        return answer

    def _entry(self, entry: Attested | Prediction) -> dict[str, Any]:
        described: dict[str, Any] = {"word": entry.word, "score": entry.score}
        if isinstance(entry, Prediction):
            described["kind"] = "predicted"
            if self.retrieval == COMBINED:
                described |= {"sources": [], "evidence": entry.evidence}
            senses = [entry.sense] if entry.sense else []
        else:
            described |= {"sources": entry.sources, "kind": "attested"}
            if entry.is_accepted:
                described["verdict"] = "accepted"
            if self.is_inflected:
                described["lemma"] = self.headword
            senses = list(entry.senses)
        if senses:
            described["sense"] = _sense_as_json(senses[0])
        if len(senses) > 1:
            described["other_senses"] = list(map(_sense_as_json, senses[1:]))
        return described


def translate(
    home: Home,
    words: str | Iterable[str],
    source: str,
    targets: str | Iterable[str] = (),
    *,
    run: str | Run | Model | None = None,
    k: int = 5,
    lookup: bool = True,
    retrieval: str | None = None,
    evidence: str | Iterable[str] = (),
    explain: bool = False,
) -> list[Translation]:
    """Translate each word into each of `targets`; see `Translator`."""
    translator = Translator(home, source, targets, run=run, lookup=lookup, retrieval=retrieval, evidence=evidence)
    return translator.translate(words, k, explain=explain)


class Translator:
    """Translates from one language, with the dictionaries and runs that the home had when this was made.

    targets: by default the other languages of the run or, with none, the loaded ones if they are few.
    run: by default, for each target, the latest that has both languages, if any.
    lookup: whether attested words are given. Without it, a run's own predictions answer unless `evidence` is named.
    retrieval: `combined`, from the kinds of `evidence` named or from all, or one of the run's own rules.
    witnesses: what several translators share, in place of `run` and `evidence`.
    """

    def __init__(
        self,
        home: Home,
        source: str,
        targets: str | Iterable[str] = (),
        *,
        run: str | Run | Model | None = None,
        lookup: bool = True,
        retrieval: str | None = None,
        evidence: str | Iterable[str] = (),
        witnesses: Witnesses | None = None,
    ) -> None:
        self._lookup = lookup
        self._retrieval = retrieval or (COMBINED if lookup or evidence else None)
        if evidence and self._retrieval != COMBINED:
            raise UdictError(f"--evidence chooses what `combined` draws on, so it does not go with {retrieval}.")
        needs_dictionaries = lookup or self._retrieval == COMBINED
        self._witnesses = witnesses or Witnesses(home, run, evidence, dictionaries=needs_dictionaries)
        self.source = self._witnesses.language(source)
        self.targets = self._witnesses.resolve(targets) or self._usual_targets()
        if self.source in self.targets:
            raise UdictError(f"{self.source} is the language of the words, so leave it out of --to.")
        self._check_directions()
        self._near_spellings = lru_cache(1024)(self._suggest)

    def translate(self, words: str | Iterable[str], k: int = 5, *, explain: bool = False) -> list[Translation]:
        """Word by word, into each target. With `explain`, each prediction's evidence has its reasons."""
        if k < 1:
            raise UdictError(f"k is the number of translations, so it must be at least 1, not {k}.")
        if explain and self._retrieval != COMBINED:
            raise UdictError("--explain gives the reasons of `combined`; leave out --no-lookup and --retrieval.")
        words = [words] if isinstance(words, str) else list(words)
        distinct = list(dict.fromkeys(words))
        columns = [
            dict(zip(distinct, self._into(distinct, target, k, explain), strict=True)) for target in self.targets
        ]
        return [column[word] for word in words for column in columns]

    def _usual_targets(self) -> list[str]:
        targets = self._witnesses.companions(self.source, "--to")
        if self._retrieval == COMBINED or not targets:
            return targets
        model = self._witnesses.model(self.source, targets[0])
        return [lang for lang in targets if model and lang in model.maps] or targets  # a run's own rules need vectors

    def _check_directions(self) -> None:
        witnesses = self._witnesses
        if self._retrieval != COMBINED:
            for target in self.targets:
                witnesses.own_model(self.source, target)
        witnesses.require([self.source, *self.targets])
        for target in self.targets:
            witnesses.tell_of_gaps(self.source, target, combined=self._retrieval == COMBINED)

    def _into(self, words: Sequence[str], target: str, k: int, explain: bool) -> list[Translation]:
        witnesses = self._witnesses
        link = self.source, target
        listings = look_up(witnesses.network, words, link) if self._lookup else [None] * len(words)
        rule = self._retrieval if self._retrieval == COMBINED else witnesses.own_model(*link).rule(self._retrieval)
        predictions = witnesses.predict(words, link, k, rule, explain=explain)
        refusal = witnesses.refusal(*link)
        model = witnesses.model(*link)
        translations = []
        for word, listing, guesses, known in zip(words, listings, predictions, self._known(words, model), strict=True):
            attested = _best(listing.translations, guesses, k, folding(target)) if listing else []
            suggestions = [] if known or attested or guesses else self._near_spellings(word, model)
            headword = listing.headword if listing and listing.headword != word else None
            is_inflected = bool(listing and listing.is_lemma)
            translations.append(
                Translation(
                    word, *link, attested, guesses, k, rule, known, suggestions, refusal, headword, is_inflected
                )
            )
        return translations

    def _known(self, words: Sequence[str], model: Model | None) -> list[bool]:
        known = [False] * len(words)
        vectors = model.vectors[self.source] if model and self.source in model.maps else None
        if vectors and self._retrieval != COMBINED:
            return (vectors.find(words) != MISSING).tolist()
        if vectors:
            known = (find_as_typed(vectors, words, self.source) != MISSING).tolist()
        if self._witnesses.texts.has(self.source):
            is_written = find_in_corpus(self._witnesses.texts.corpus(self.source), words) != MISSING
            known = (is_written | known).tolist()
        others = [word for word, is_known in zip(words, known, strict=True) if not is_known]
        headwords = iter(find_headwords(self._witnesses.network, others, self.source))
        return [is_known or bool(next(headwords)) for is_known in known]

    def _suggest(self, word: str, model: Model | None) -> list[str]:
        if model and self.source in model.maps:
            return model.vectors[self.source].near_spellings(word)
        similar = self._witnesses.headwords_like(self.source, fold(word, self.source)[:2])
        return near_spellings(word, similar, self.source)


def _best(attested: list[Attested], predicted: list[Prediction], k: int, form: Folding) -> list[Attested]:
    """The accepted, the best of each sense, then the highest scores. So a small k drops synonyms, not senses.

    The predictions decide between equal scores, which are many in a plain list of pairs.
    """
    places = {form(entry.word): place for place, entry in reversed(list(enumerate(predicted)))}
    ordered = sorted(attested, key=lambda entry: (-entry.score, places.get(form(entry.word), k), entry.word))
    leaders = {sense: entry.word for entry in reversed(ordered) for sense in entry.senses or [None]}
    ordered.sort(key=lambda entry: not entry.is_accepted)
    kept = sorted(ordered, key=lambda entry: not (entry.is_accepted or entry.word in leaders.values()))[:k]
    return [entry for entry in ordered if entry in kept]


def _sense_as_json(sense: Sense) -> dict[str, Any]:
    return {name: value for name, value in sense._asdict().items() if value is not None}
