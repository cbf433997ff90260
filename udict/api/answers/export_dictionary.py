"""Writing a dictionary: what is attested, and what all the evidence predicts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np

from udict.api.answers.articles import book_of
from udict.api.answers.examples import EXAMPLE_COLUMNS, with_examples
from udict.api.answers.witnesses import Witnesses
from udict.api.dictionaries.pairs import Names, scored_pairs
from udict.api.dictionaries.shelf import open_shelf
from udict.api.home.home import Home
from udict.base.errors import UdictError
from udict.base.languages import LanguagePair, languages
from udict.data.vectors import MISSING, Vectors
from udict.data.words import folding
from udict.formats.publishing.markup import write_lift, write_tei
from udict.formats.publishing.page import write_page
from udict.formats.publishing.stardict import write_stardict
from udict.formats.publishing.workbook import write_workbook
from udict.formats.readers.word_lists import read_words
from udict.formats.writers.formats import DICTIONARIES, output_format
from udict.formats.writers.tables import write_table
from udict.model.concepts import Concept, concepts, is_predicted
from udict.model.entries import CONCEPT_WORDS, NO_GUESSES, Choice, Entry, Guess, Guesser, Known, entries
from udict.operations.contract import Backend
from udict.parallel.corpus import Corpus
from udict.ranking.predicting import COMBINED
from udict_db.runs import Run

_CONFIDENT = 0.8
_PUBLISHERS = {"xlsx": write_workbook, "html": write_page, "ifo": write_stardict, "lift": write_lift, "tei": write_tei}
_REVIEW_COLUMNS = dict.fromkeys(("verdict", "correction", "source language", "target language"), str)
_COLUMNS = dict(zip(Entry._fields, (str, str, str, float, float), strict=True))


def export_dictionary(
    home: Home,
    run: str | Run | None = None,
    *,
    output: str | Path,
    langs: Names = (),
    format: str | None = None,
    k: int = 1,
    min_confidence: float | None = None,
    mutual: bool = False,
    headwords: str | Path | Sequence[str] | None = None,
    limit: int | None = None,
    only_new: bool = False,
    all_words: bool = False,
    examples: bool = False,
    for_review: bool = False,
    lookup: bool = True,
    via: Names = (),
    evidence: Names = (),
    backend: str | Backend = "auto",
) -> int:
    """Write the dictionary of two languages or, of more, one row for each concept. Returns its rows or articles.

    The headwords are a file's or a list's, or the `limit` commonest words, or all words and all attested phrases.
    With `only_new`, only those that no dictionary translates. Without `lookup` there are predictions alone: a run's
    own, unless `evidence` is named. With `examples`, each row has a sentence from the texts, and its translation.
    The formats that people read have only confident predictions by default. `for_review` keeps all, and gives a table
    the columns `verdict` and `correction`.
    """
    kind = output_format(Path(output), DICTIONARIES, format)
    combined = lookup or bool(evidence)
    witnesses = Witnesses(home, run, evidence, backend=backend, keep_arrays=False, dictionaries=combined)
    codes = languages(witnesses.resolve(langs) or witnesses.companions(None, "--langs"), at_least=2)
    if only_new and (not lookup or len(codes) > 2):
        raise UdictError("--only-new compares with the dictionaries of two languages; name two, without --no-lookup.")
    if examples and len(codes) > 2:
        raise UdictError("--examples gives a sentence and its translation; name two languages with --langs.")
    if (kind in _PUBLISHERS or for_review) and len(codes) > 2:
        raise UdictError(f"{'--for-review' if for_review else kind} is for two languages; name them with --langs.")
    if min_confidence is None:
        min_confidence = _CONFIDENT if kind in _PUBLISHERS and combined and not for_review else 0
    choice = Choice(k, min_confidence, mutual, all_words)
    compiler = _Compiler(witnesses, codes, choice, _known(home, codes, via) if lookup else {}, combined)
    compiler.check()
    words = read_words(Path(headwords)) if isinstance(headwords, str | Path) else headwords
    with home.reporter.task(f"Writing {output}"):
        if len(codes) == 2:
            link = codes[0], codes[1]
            listed = compiler.bilingual(link, words, limit, only_new=only_new)
            if kind in _PUBLISHERS:
                book = book_of(witnesses, link, listed, examples=examples)
                _PUBLISHERS[kind](Path(output), book)
                return len(book.articles)
            rows = with_examples(witnesses.texts, link, listed) if examples else listed
            columns = _COLUMNS | (EXAMPLE_COLUMNS if examples else {}) | (_REVIEW_COLUMNS if for_review else {})
            return write_table(Path(output), columns, ((*row, *[None, None, *link] * for_review) for row in rows), kind)
        found = compiler.concepts(words, CONCEPT_WORDS if limit is None else limit)
        return write_table(Path(output), _concept_columns(codes), (_concept_row(one, codes) for one in found), kind)


def _known(home: Home, codes: Sequence[str], via: Names) -> dict[LanguagePair, Known]:
    """The attested and two-hop entries of every language pair, from one state of the store."""
    known: dict[LanguagePair, Known] = {}
    with open_shelf(home) as shelf:
        pivots = languages(via, among=shelf.languages)
        shelf.require(pivots)
        for link in combinations(codes, 2):
            by_word = defaultdict(list)
            table = scored_pairs(shelf, link, [lang for lang in pivots if lang not in link])
            for first, second, score, derived in zip(*table.to_pydict().values(), strict=True):
                if score > 0:
                    by_word[first].append(Entry(first, second, "two-hop" if derived else "attested", None, score))
            for word, own in by_word.items() if shelf.verdicts.accepted else ():
                accepted = shelf.verdicts.accepted_for(word, link)
                own.sort(key=lambda entry: entry.translation not in accepted)
            known[link] = dict(by_word)
    return known


@dataclass(frozen=True)
class _Compiler:
    witnesses: Witnesses
    codes: Sequence[str]
    choice: Choice
    known: dict[LanguagePair, Known]
    combined: bool  # whether all the evidence predicts, or a run alone

    def check(self) -> None:
        for link in combinations(self.codes, 2):
            if self.choice.min_confidence and not self._guesser(link).gives_probabilities:
                raise UdictError("Only a run with a ranker has confidences of its own; leave out --no-lookup.")
        self.witnesses.require(self.codes)
        for link in combinations(self.codes, 2):
            self.witnesses.tell_of_gaps(*link, combined=self.combined)

    def bilingual(
        self, link: LanguagePair, words: Sequence[str] | None, limit: int | None, *, only_new: bool = False
    ) -> Iterator[Entry]:
        known = self.known.get(link, {})
        form = folding(link[0])
        if words is None:
            words = self._commonest(link, limit)
        else:
            by_form = {form(word): word for word in known}
            words = list(dict.fromkeys(word if word in known else by_form.get(form(word), word) for word in words))
        if only_new:
            attested = {form(word) for word, own in known.items() if any(entry.kind == "attested" for entry in own)}
            words = [word for word in words if form(word) not in attested]
        return entries(self._guesser(link), link, words, known, self.choice)

    def concepts(self, words: Sequence[str] | None, limit: int) -> list[Concept]:
        """In the order of their words in the first language that they have."""
        strict = replace(self, choice=replace(self.choice, k=1, mutual=True))
        links = {link: list(strict.bilingual(link, None, limit)) for link in combinations(self.codes, 2)}
        found = concepts(links, self.witnesses.network.verdicts)
        if words is not None:
            first = self.codes[0]
            form = folding(first)
            wanted = set(map(form, words))
            found = [
                concept for concept in found if first in concept.cells and form(concept.cells[first].word) in wanted
            ]
        places: dict[tuple[str, str], int] = {}
        for (lang, _), own in links.items():
            for place, entry in enumerate(own):
                places.setdefault((lang, entry.word), place)

        def commonness(concept: Concept) -> int:
            return min(places.get((lang, cell.word), len(places)) for lang, cell in concept.cells.items())

        return sorted(found, key=commonness)

    def _guesser(self, link: LanguagePair) -> Guesser:
        if not is_predicted(link, self.codes):
            return NO_GUESSES
        if not self.combined:
            return Guesser.of(self.witnesses.own_model(*link))

        def best(words: Sequence[str], direction: LanguagePair, k: int) -> Sequence[Sequence[Guess]]:
            return self.witnesses.predict(words, direction, k, COMBINED)

        return Guesser(best, gives_probabilities=True)

    def _commonest(self, link: LanguagePair, limit: int | None) -> list[str]:
        """In the order of the run's vectors. Without those, the texts' come first, then those of many meanings."""
        model = self.witnesses.model(*link)
        if model and link[0] in model.maps:
            return _in_order_of(model.vectors[link[0]], self.known.get(link, {}), limit)
        network = self.witnesses.network
        words = network.words_of(link[0])
        listed = network.texts(words[np.argsort(-network.degrees(words), kind="stable")][: limit or None])
        if not self.witnesses.texts.has(link[0]):
            return listed
        return _in_order_of_corpus(self.witnesses.texts.corpus(link[0]), [*self.known.get(link, {}), *listed], limit)


def _in_order_of_corpus(corpus: Corpus, listed: Sequence[str], limit: int | None) -> list[str]:
    """A dictionary's spelling speaks for the text's."""
    numbers = dict(zip(listed, corpus.find(listed).tolist(), strict=True))
    spoken_for = set(numbers.values())
    numbers |= {word: number for number, word in enumerate(corpus.words) if number not in spoken_for}
    counts = [*corpus.counts.tolist(), 0]  # the last is that of MISSING
    return sorted(numbers, key=lambda word: -counts[numbers[word]])[: limit or None]


def _in_order_of(vectors: Vectors, known: Known, limit: int | None) -> list[str]:
    """The vectors' words and the `known` ones. Those that have no vector come last, and only without a `limit`."""
    rows = dict(zip(known, vectors.find(known).tolist(), strict=True))
    # A dictionary's "Paris" speaks for the vectors' "paris", which then needs no entry of its own.
    spoken_for = {row for word, row in rows.items() if row != MISSING and vectors.words[row] != word}
    places = {word: row for row, word in enumerate(vectors.words[: limit or None]) if row not in spoken_for}
    for word, row in rows.items():
        if not limit or 0 <= row < limit:
            places[word] = len(vectors) if row == MISSING else row
    return sorted(places, key=lambda word: (places[word], word))


def _concept_columns(codes: Sequence[str]) -> dict[str, type]:
    columns: dict[str, type] = dict.fromkeys([*codes, "kind"], str)
    for code in codes:
        columns |= {f"{code}_kind": str, f"{code}_confidence": float}
    return columns


def _concept_row(concept: Concept, codes: Sequence[str]) -> list[object]:
    cells = [concept.cells.get(code) for code in codes]
    row: list[object] = [cell and cell.word for cell in cells]
    row.append("attested" if concept.is_attested else "predicted")
    for cell in cells:
        row += [cell.kind, cell.confidence] if cell else [None, None]
    return row
