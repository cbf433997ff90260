"""From a dictionary's rows to its articles and credits, for the formats that people read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice

from udict.api.answers.examples import examples_of
from udict.api.answers.witnesses import Witnesses
from udict.api.dictionaries.shelf import open_shelf
from udict.base.languages import LanguagePair, english_name
from udict.data.verdicts import ACCEPTED
from udict.formats.publishing.book import Article, Book, Credit, Equivalent, Example, Sense
from udict.graph.attested import Listing, look_up
from udict.model.entries import Entry

_WORDS_AT_ONCE = 4096
_PREDICTIONS = "Predictions by udict"
_PANLEX_LICENCES = {
    "nr": "no known restriction",
    "pd": "public domain",
    "cc": "Creative Commons",
    "gp": "GPL",
    "gl": "LGPL",
    "gd": "GFDL",
    "mi": "MIT",
    "rq": "use by request",
    "co": "copyright",
    "pl": "by permission to PanLex",
    "oo": "other terms",
    "na": "unknown terms",
}


def book_of(witnesses: Witnesses, link: LanguagePair, entries: Iterable[Entry], *, examples: bool) -> Book:
    articles = list(_articles(witnesses, link, entries, examples=examples))
    names = [english_name(lang) or lang for lang in link]
    return Book(f"{names[0]}–{names[1]} dictionary", link, articles, _credits(witnesses, link, articles))


def _articles(
    witnesses: Witnesses, link: LanguagePair, entries: Iterable[Entry], *, examples: bool
) -> Iterator[Article]:
    by_word = ((word, list(own)) for word, own in groupby(entries, lambda entry: entry.word))
    while batch := dict(islice(by_word, _WORDS_AT_ONCE)):
        for (word, own), listing in zip(batch.items(), look_up(witnesses.network, list(batch), link), strict=True):
            found = examples_of(witnesses.texts, link, word, own[0].translation) if examples else []
            example = Example(found[0]["source"]["sentence"], found[0]["target"]["sentence"]) if found else None
            yield Article(word, _senses(own, listing), example)


def _senses(entries: Sequence[Entry], listing: Listing | None) -> list[Sense]:
    """In the order of their best entries, with all that is only predicted as the last."""
    attested = {found.word: found for found in listing.translations} if listing else {}
    senses = defaultdict(list)
    predicted = []
    for entry in entries:
        if entry.kind != "attested":
            predicted.append(Equivalent(entry.translation, entry.confidence))
            continue
        found = attested.get(entry.translation)
        for sense in found.senses if found and found.senses else [None]:
            senses[sense].append(Equivalent(entry.translation, sources=tuple(found.sources if found else ())))
    known = [Sense(own, *sense[:2]) if sense else Sense(own) for sense, own in senses.items()]
    return known + [Sense(predicted, is_predicted=True)] * bool(predicted)


def _credits(witnesses: Witnesses, link: LanguagePair, articles: Sequence[Article]) -> list[Credit]:
    """Of the sources that attest anything here. Predictions may draw on all that the home has."""
    senses = [sense for article in articles for sense in article.senses]
    used = {label for sense in senses for word in sense.equivalents for label in word.sources}
    has_predictions = any(sense.is_predicted for sense in senses)
    credits = []
    with open_shelf(witnesses.home) as shelf:
        for dictionary in shelf.dictionaries:
            sources = shelf.licences(dictionary)
            own = {label: licence for label, licence in sources.items() if label in used}
            drawn_on = sources if has_predictions else own
            stated = {_PANLEX_LICENCES.get(licence, licence) for licence in drawn_on.values() if licence}
            licences = [*sorted(stated - {dictionary.licence}), *filter(None, [dictionary.licence])]
            if drawn_on and dictionary.name == ACCEPTED:
                credits.append(Credit("Pairs accepted in review", [], []))
            elif drawn_on:
                credits.append(Credit(dictionary.name, sorted(own), licences, dictionary.citation))
    if has_predictions:
        model = witnesses.model(*link)
        vectors = (model.record.origins.vectors or {}).values() if model else ()
        credits.append(Credit(_PREDICTIONS, [], sorted({used.licence for used in vectors if used.licence})))
    return credits
