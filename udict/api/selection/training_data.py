"""Gathering the vectors and pairs for a run, and keeping test words out of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import combinations, pairwise

import numpy as np
import pyarrow as pa

from udict.api.dictionaries.pairs import Names
from udict.api.dictionaries.partial_copies import hint
from udict.api.dictionaries.shelf import NO_DICTIONARY, Shelf, open_shelf
from udict.api.home.home import Home
from udict.api.home.stored_texts import open_library
from udict.api.home.stored_vectors import choose_vectors
from udict.api.ingest.panlex import add_missing_languages
from udict.api.ingest.shortcuts import ingest_vectors
from udict.api.ingest.text_vectors import is_from_text, vectors_from_text
from udict.api.selection.aligned_pairs import aligned_pairs
from udict.api.selection.datasets import read_dataset
from udict.api.selection.exercises import exercises_for
from udict.base.errors import UdictError
from udict.base.files import checksum
from udict.base.languages import LanguagePair, suggest
from udict.base.limits import DEFAULT_WORDS
from udict.base.optional import GENSIM_REMEDY, has_gensim
from udict.data.pairs import NO_PAIRS, Pairs, check_connected, looks_swapped
from udict.data.scores import direct_scores, scored_table, two_hop_scores
from udict.data.seen import Directions, Seen, without, words_to_hide
from udict.data.selection import rows_of, usable_pairs
from udict.data.survey import Survey
from udict.data.vectors import MISSING, Vectors
from udict.data.verdicts import ACCEPTED, Verdicts
from udict.formats import addresses
from udict.model.model import Model
from udict.model.record import Origins, VectorsUsed
from udict.parallel.library import Library
from udict.parallel.skipgram import FEWEST_TOKENS
from udict.ranking.teaching import Exercises
from udict_db.vectors import VectorSet

FEW_PAIRS = 2000
_MOST_PIVOTS = 4
_DERIVED_EVIDENCE = 0.5  # beside 1 for a usual direct pair
_TWO_HOPS = ""  # among the offers, which are otherwise named by their dictionary
_ALIGNED = " texts"  # as no dictionary can be named

Routes = dict[LanguagePair, list[str]]  # the language pairs that can have pairs, each with its pivots
Offers = dict[str, Directions]  # pairs, by the dictionary that offers them


@dataclass
class TrainingData:
    vectors: dict[str, Vectors]
    origins: Origins
    pairs: Directions = field(default_factory=dict)
    validation: Directions = field(default_factory=dict)
    survey: Survey = field(default_factory=Survey)
    exercises: Exercises = field(default_factory=dict)  # of the languages that have texts, or no vectors


@dataclass(frozen=True)
class Wanted:
    languages: Sequence[str]
    vectors: Names | Mapping[str, str]  # as `--vectors` gives them
    base: Model | None  # a run that is extended; its vectors need not be in any set by now
    seen: Seen  # by that run, or by the one that training starts from
    has_encoder: bool = False  # which answers without vectors, and without pairs

    @property
    def frozen(self) -> list[str]:
        return self.base.languages if self.base else []

    @property
    def links(self) -> list[LanguagePair]:
        return [link for link in combinations(self.languages, 2) if not set(link) <= set(self.frozen)]


def without_pairs(home: Home, wanted: Wanted, *, needs_all: bool = True) -> TrainingData:
    """Each language's vectors, where it has none learnt from its texts, or else downloaded.

    Unless it `needs_all`, a language may go without.
    """
    fresh = [lang for lang in wanted.languages if lang not in wanted.frozen]
    chosen = choose_vectors(home, fresh, wanted.vectors)
    library = open_library(home)
    with_text = [lang for lang in fresh if lang not in chosen and library.size(lang) >= FEWEST_TOKENS]
    missing = [lang for lang in fresh if lang not in chosen and lang not in with_text]
    chosen |= _learnt(home, with_text, needs_all)
    published = [lang for lang in missing if needs_all or addresses.has_fasttext(lang)]
    has_none = published == list(wanted.languages) and not wanted.has_encoder
    if published and home.offline and (needs_all or has_none):
        commands = "".join(f"\n  udict ingest vectors --lang {lang}" for lang in missing)
        raise UdictError(
            f"There are no vectors for {', '.join(missing)}. Run, with a file or without --offline:{commands}"
        )
    if not home.offline and len(wanted.frozen) + len(chosen) + len(published) > 1:
        chosen |= _downloaded(home, published)
    for lang in missing:
        if lang not in chosen and (lang not in published or home.offline):
            home.reporter.say(
                f"{lang} has no vectors, so it is translated through the dictionaries; "
                f"`udict ingest vectors --lang {lang}` would add some"
            )
    if len(wanted.frozen) + len(chosen) < 2:  # a single language has nobody to share a space with
        chosen = {}
    vectors = dict(wanted.base.vectors) if wanted.base else {}
    records = dict(wanted.base.record.origins.vectors or {}) if wanted.base else {}
    for lang in filter(chosen.__contains__, fresh):
        found = chosen[lang]
        vectors[lang] = home.open_vectors(found.checksum, lang)
        records[lang] = VectorsUsed(found.name, found.checksum, found.licence, is_from_text(found) or None)
    return TrainingData(vectors, Origins(vectors=records))


def _learnt(home: Home, languages: Sequence[str], needs_all: bool) -> dict[str, VectorSet]:
    if languages and not needs_all and not has_gensim():
        home.reporter.warn(
            f"Without gensim, no vectors are learnt from the text of {', '.join(languages)}, "
            f"so the run answers from the texts and dictionaries; to learn some, {GENSIM_REMEDY}"
        )
        return {}
    learnt = {}
    for lang in languages:
        home.reporter.say(f"{lang} has no vectors; learning them from its text")
        learnt[lang] = vectors_from_text(home, lang, None).vector_set
    return learnt


def _downloaded(home: Home, languages: Sequence[str]) -> dict[str, VectorSet]:
    # All are looked up first, so that a language which fastText lacks is refused before any download.
    downloads = {lang: addresses.fasttext(lang, None, DEFAULT_WORDS) for lang in languages}
    for lang, address in downloads.items():
        home.reporter.say(f"{lang} has no vectors; fetching fastText's, {address.size}")
    return {lang: ingest_vectors(home, lang=lang).vector_set for lang in languages}


def from_dataset(home: Home, wanted: Wanted, name: str) -> TrainingData:
    """A data set's pairs as they are, but for any that an earlier run's pairs would chain to a test answer."""
    splits = read_dataset(home, name, list(combinations(wanted.languages, 2)))
    linked = [link for link, parts in splits.items() if any(parts.values())]
    check_connected(wanted.languages, [*linked, *pairwise(wanted.frozen)], f"the data set '{name}' has no such pairs")
    data = without_pairs(home, wanted, needs_all=False)
    tests = {}
    for link in replace(wanted, languages=list(data.vectors)).links:
        first, second = (data.vectors[lang] for lang in link)
        data.pairs[link] = usable_pairs(scored_table(splits[link]["train"]), first, second, data.survey.of(link))
        data.validation[link] = usable_pairs(scored_table(splits[link]["validation"]), first, second)
        tests[link] = usable_pairs(scored_table(splits[link]["test"]), first, second)
    if wanted.seen.pairs:
        data.pairs = without(data.pairs, words_to_hide(tests, data.pairs, wanted.seen))
    data.origins = replace(data.origins, dataset=name, dataset_checksum=checksum([repr(splits).encode()]))
    return data


def from_dictionaries(home: Home, wanted: Wanted, names: Sequence[str], via: Sequence[str] | None) -> TrainingData:
    """The training pairs of the dictionaries `names`, or of all, with two-hop pairs through the languages `via`.

    With `via` None, two-hop pairs fill in only where direct ones are few, through the dictionaries' other languages.
    """
    add_missing_languages(home, names, [*wanted.languages, *(via or ())])
    if via is None and _is_short_of_pairs(home, wanted, names):
        add_missing_languages(home, names, ["eng"], optional=True)
    library = open_library(home)
    with open_shelf(home, names) as shelf:
        try:
            _routes(shelf, library, wanted, via)  # a mistake should show before the vectors, which take long to fetch
        except UdictError:
            if via or wanted.base or not wanted.has_encoder:
                raise
            home.reporter.say("No dictionary or text connects all these languages, so the run has no shared space")
            return TrainingData({}, Origins(), exercises=exercises_for(shelf, library, wanted.languages, ()))
    data = without_pairs(home, wanted, needs_all=False)
    mapped = replace(wanted, languages=list(data.vectors))

    # Everything that the run takes from the dictionaries comes from this one transaction.
    with open_shelf(home, [*names, ACCEPTED] if names else ()) as shelf:
        data.exercises = exercises_for(shelf, library, wanted.languages, data.vectors)
        offers = _offers(home, shelf, _routes(shelf, library, mapped, via), data, always_derive=bool(via))
        offers[_ALIGNED] = _aligned(library, mapped, offers, data.vectors, shelf.verdicts)
        allowed = _without_test_words(offers, _tests(shelf, data.vectors), wanted.seen)
        checksums = _checksums(shelf)
    data.pairs = _pooled(allowed)
    withheld = {f"{a},{b}": len(pairs) - len(data.pairs[a, b]) for (a, b), pairs in _pooled(offers).items()}
    others = _pooled(allowed | {_ALIGNED: {}})
    aligned = {f"{a},{b}": len(data.pairs[a, b]) - len(others.get((a, b), NO_PAIRS)) for a, b in offers[_ALIGNED]}
    data.origins = replace(data.origins, dictionaries=checksums, via=via, withheld=withheld, aligned=aligned or None)
    return data


def _aligned(
    library: Library, wanted: Wanted, offers: Offers, vectors: Mapping[str, Vectors], verdicts: Verdicts
) -> Directions:
    """Confident alignments fill in where the dictionaries' own pairs are few."""
    listed = _pooled({name: offer for name, offer in offers.items() if name != _TWO_HOPS})
    lacking = [link for link in wanted.links if len(listed.get(link, NO_PAIRS)) < FEW_PAIRS]
    parallel = [(a, b) for a, b in lacking if library.are_parallel(a, b)]
    return {(a, b): aligned_pairs(library, (a, b), vectors[a], vectors[b], verdicts) for a, b in parallel}


def _checksums(shelf: Shelf) -> dict[str, list[str]]:
    """By dictionary: its own checksum or, if it is made of several files, theirs."""
    files = shelf.files()
    checksums = {}
    for dictionary in shelf.dictionaries:
        of_files = [file.checksum for file in files if file.dictionary_id == dictionary.id]
        checksums[dictionary.name] = [dictionary.checksum] if dictionary.checksum else of_files
    return checksums


def _is_short_of_pairs(home: Home, wanted: Wanted, names: Sequence[str]) -> bool:
    """Whether some language has few pairs with every other, so that English is worth loading as a pivot."""
    with open_shelf(home, names) as shelf:
        rich = [link for link in combinations(wanted.languages, 2) if shelf.count_links(link, FEW_PAIRS) >= FEW_PAIRS]
    return not {lang for link in rich for lang in link}.issuperset(wanted.languages)


def _routes(shelf: Shelf, library: Library, wanted: Wanted, via: Sequence[str] | None) -> Routes:
    """Refuses languages that no chain of dictionaries and texts connects."""
    if strangers := set(via or ()) - shelf.languages:
        pivot = min(strangers)
        raise UdictError(f"No dictionary here has words of the pivot {pivot}{suggest(pivot, shelf.languages)}.")
    neighbours = cache(shelf.neighbours)

    def pivots(a: str, b: str) -> list[str]:
        shared = neighbours(a).keys() & neighbours(b).keys()
        if via is not None:
            return [lang for lang in via if lang in shared]
        # PanLex files lists of codes under `art`. Among many languages, the joint space already carries what their
        # own dictionaries imply.
        own = set(wanted.languages) if len(wanted.languages) > 4 else set()
        useful = sorted(lang for lang in shared - own if not lang.startswith("art"))
        useful.sort(key=lambda lang: (lang != "eng", -min(neighbours(a)[lang], neighbours(b)[lang])))
        return useful[:_MOST_PIVOTS]

    possible = {link: pivots(*link) for link in wanted.links}
    routes = {(a, b): through for (a, b), through in possible.items() if through or b in neighbours(a)}
    parallel = [link for link in wanted.links if library.are_parallel(*link)]
    lonely = [lang for lang in wanted.languages if not any(lang in link for link in routes)]
    hints = [hint(shelf.home, shelf.dictionaries, lang) for lang in lonely]
    remedy = NO_DICTIONARY + next(filter(None, hints), "")
    check_connected(wanted.languages, [*routes, *parallel, *pairwise(wanted.frozen)], remedy)
    return routes


def _offers(home: Home, shelf: Shelf, routes: Routes, data: TrainingData, *, always_derive: bool) -> Offers:
    offers: Offers = {dictionary.name: {} for dictionary in shelf.dictionaries} | {_TWO_HOPS: {}}
    with home.reporter.task("Selecting pairs", len(routes)) as advance:
        for link, pivots in routes.items():
            first, second = (data.vectors[lang] for lang in link)
            for dictionary in shelf.dictionaries:
                scored = direct_scores(shelf.only(dictionary).attested(link, ["train"]))
                _check_columns(dictionary.name, link, scored, first, second)
                offers[dictionary.name][link] = usable_pairs(scored, first, second, data.survey.of(link))
            direct = sum(len(offer.get(link, NO_PAIRS)) for offer in offers.values())
            if pivots and (always_derive or direct < FEW_PAIRS):
                offers[_TWO_HOPS][link] = _derived(shelf, link, pivots, first, second)
            advance(1)
    return offers


def _derived(shelf: Shelf, link: LanguagePair, pivots: Sequence[str], first: Vectors, second: Vectors) -> Pairs:
    paths = (
        (
            outward.filter(rows_of(outward["first"], first) != MISSING),
            inward.filter(rows_of(inward["second"], second) != MISSING),
        )
        for outward, inward in shelf.hops(link, pivots, ["train"])
    )
    pairs = usable_pairs(shelf.unrejected(two_hop_scores(paths), link), first, second)
    return Pairs.of(pairs.first, pairs.second, _DERIVED_EVIDENCE * pairs.evidence, derived=True)


def _check_columns(name: str, link: LanguagePair, scored: pa.Table, first: Vectors, second: Vectors) -> None:
    sample = scored.take(np.arange(0, len(scored), max(len(scored) // 2000, 1)))
    if looks_swapped(sample["first"].to_pylist(), sample["second"].to_pylist(), first, second):
        raise UdictError(
            f"In the dictionary '{name}', {link[0]} and {link[1]} look swapped; remove it with `udict remove "
            "dictionary` and ingest it with --langs in the other order, or check which vectors are which."
        )


def _tests(shelf: Shelf, vectors: Mapping[str, Vectors]) -> dict[str, Directions]:
    """By dictionary, the test pairs that the run could be scored on."""
    tests: dict[str, Directions] = {}
    for (owner, (asked, other)), table in shelf.test_pairs().items():
        if {asked, other} <= vectors.keys():
            answers = Pairs.of(rows_of(table["first"], vectors[asked]), rows_of(table["second"], vectors[other]))
            tests.setdefault(owner, {})[asked, other] = answers
    return tests


def _without_test_words(offers: Offers, tests: Mapping[str, Directions], seen: Seen) -> Offers:
    """A dictionary's own training split is its author's choice and stays whole. The others make way for its tests."""
    for owner, questions in tests.items():
        others = {name: offer for name, offer in offers.items() if name != owner}
        hidden = words_to_hide(questions, _pooled(others), seen | Seen.of(offers[owner]))
        offers = offers | {name: without(offer, hidden) for name, offer in others.items()}
    return offers


def _pooled(offers: Offers) -> Directions:
    links = dict.fromkeys(link for offer in offers.values() for link in offer)
    return {link: Pairs.union(offer.get(link, NO_PAIRS) for offer in offers.values()) for link in links}
