"""Gathering the vectors and pairs for a run, and keeping test words out of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, combinations, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from udict import addresses
from udict.api.datasets import read_dataset
from udict.api.home import Home
from udict.api.ingest_panlex import add_missing_languages
from udict.api.ingest_vectors import choose_vectors, ingest_vectors
from udict.api.pairs import Names
from udict.api.partial_copies import hint
from udict.api.shelf import NO_DICTIONARY, Shelf, open_shelf
from udict.datasets.pairs import Pairs, check_connected, looks_swapped
from udict.datasets.scores import direct_scores, scored_table, two_hop_scores
from udict.datasets.selection import rows_of, usable_pairs
from udict.errors import UdictError
from udict.files import checksum
from udict.languages import LanguagePair, suggest
from udict.readers.vectors import DEFAULT_LIMIT
from udict.vectors import MISSING, Vectors
from udict_db.dictionaries import Dictionary

FEW_PAIRS = 2000
_MOST_PIVOTS = 4
_DERIVED_EVIDENCE = 0.5  # beside 1 for a usual direct pair


@dataclass
class TrainingData:
    vectors: dict[str, Vectors]
    pairs: dict[LanguagePair, Pairs]
    provenance: dict[str, Any]
    validation: dict[LanguagePair, Pairs] = field(default_factory=dict)


@dataclass(frozen=True)
class VectorChoice:
    names: Names | Mapping[str, str]  # as `--vectors` gives them
    held: Mapping[str, Vectors]  # those of a run that is extended, which need not be in any set by now
    records: Mapping[str, Any]  # and what that run recorded of them


def without_pairs(home: Home, languages: Sequence[str], choice: VectorChoice) -> TrainingData:
    """Each language's vectors, downloaded where it has none."""
    fresh = [lang for lang in languages if lang not in choice.held]
    chosen = choose_vectors(home, fresh, choice.names)
    missing = [lang for lang in fresh if lang not in chosen]
    if missing and home.offline:
        commands = "".join(f"\n  udict ingest vectors --lang {lang}" for lang in missing)
        raise UdictError(
            f"There are no vectors for {', '.join(missing)}. Run, with a file or without --offline:{commands}"
        )
    for lang, address in {lang: addresses.fasttext(lang, "wiki", DEFAULT_LIMIT) for lang in missing}.items():
        home.reporter.say(f"{lang} has no vectors; fetching fastText's, {address.size}")
    for lang in missing:
        chosen[lang] = ingest_vectors(home, lang=lang).vector_set
    records = {
        **choice.records,
        **{lang: {"name": chosen[lang].name, "checksum": chosen[lang].checksum} for lang in fresh},
    }
    vectors = {lang: choice.held.get(lang) or home.open_vectors(chosen[lang].checksum) for lang in languages}
    return TrainingData(vectors, {}, {"vectors": records})


def from_dataset(home: Home, languages: Sequence[str], name: str, choice: VectorChoice) -> TrainingData:
    """A data set's pairs, as they are."""
    splits = read_dataset(home, name, list(combinations(languages, 2)))
    linked = [link for link, parts in splits.items() if any(parts.values())]
    check_connected(languages, [*linked, *pairwise(choice.held)], f"the data set '{name}' has no such pairs")
    data = without_pairs(home, languages, choice)
    for (a, b), parts in splits.items():
        for split, chosen in (("train", data.pairs), ("validation", data.validation)):
            chosen[a, b] = usable_pairs(scored_table(parts[split]), data.vectors[a], data.vectors[b])
    data.provenance |= {"dataset": name, "dataset_checksum": checksum([repr(splits).encode()])}
    return data


def from_dictionaries(
    home: Home,
    languages: Sequence[str],
    names: Sequence[str],
    choice: VectorChoice,
    via: Sequence[str] | None,
) -> TrainingData:
    """The training pairs of the dictionaries `names`, or of all, with two-hop pairs through the languages `via`.

    With `via` None, two-hop pairs fill in only where direct ones are few, through the dictionaries' other languages.
    """
    add_missing_languages(home, names, [*languages, *(via or ())])
    links = list(combinations(languages, 2))
    pivots = _pivots(home, names, links) if via is None else via
    with open_shelf(home, names) as shelf:
        chosen = shelf.dictionaries
        joined = cache(lambda a, b: shelf.count_links((a, b), 1))
        routes = {(a, b): [x for x in pivots if x not in (a, b) and joined(a, x) and joined(x, b)] for a, b in links}
        linked = [link for link in links if not choice.held.keys() >= set(link) and (routes[link] or joined(*link))]
        files = shelf.files()
    # Before the vectors, which may take a long download.
    known = {lang for dictionary in chosen for lang in dictionary.languages}
    for lang in set(via or ()) - known:
        raise UdictError(f"No dictionary here has words of the pivot {lang}{suggest(lang, known)}.")
    hints = (hint(home, chosen, lang) for lang in languages if not any(lang in link for link in linked))
    check_connected(languages, [*linked, *pairwise(choice.held)], NO_DICTIONARY + next(filter(None, hints), ""))
    data = without_pairs(home, languages, choice)

    withheld = {}
    with open_shelf(home, names) as shelf, home.reporter.task("Selecting pairs", len(linked)) as advance:
        tests = shelf.test_pairs()
        for link in linked:
            offers = {d.name: _direct(shelf, link, d, data.vectors) for d in shelf.dictionaries}
            direct = sum(map(len, offers.values()))
            # Among many languages the joint space already carries what their own dictionaries imply.
            through = [x for x in routes[link] if via or x not in languages or len(languages) <= 4]
            if through and (via or direct < FEW_PAIRS):
                offers[""] = _derived(shelf, link, through if via else through[:_MOST_PIVOTS], data.vectors)
            leaks = {
                name: _test_queries(pairs, link, tests, data.vectors, exempt=name) for name, pairs in offers.items()
            }
            data.pairs[link] = Pairs.union(pairs[~leaks[name]] for name, pairs in offers.items())
            withheld[",".join(link)] = len(Pairs.union(pairs[leaks[name]] for name, pairs in offers.items()))
            advance(1)
    record = {
        d.name: [d.checksum] if d.checksum else [f.checksum for f in files if f.dictionary_id == d.id] for d in chosen
    }
    data.provenance |= {"dictionaries": record, "via": via, "withheld": withheld}
    return data


def _pivots(home: Home, names: Sequence[str], links: Sequence[LanguagePair]) -> list[str]:
    """The languages at hand, English first. It is loaded from a snapshot where some language has few pairs at all."""
    with open_shelf(home, names) as shelf:
        chosen = shelf.dictionaries
        counts = {link: shelf.count_links(link, FEW_PAIRS) for link in links}
        near = {other for lang in set(chain(*links)) for other in list(shelf.neighbours(lang))[:20]}
    if any(max(count for link, count in counts.items() if lang in link) < FEW_PAIRS for lang in chain(*links)):
        for dictionary in chosen:
            if dictionary.origin and Path(dictionary.origin).exists():
                add_missing_languages(home, [dictionary.name], ["eng"])
    loaded = {"eng", *near}
    # PanLex files lists of codes under `art`.
    return sorted((lang for lang in loaded if not lang.startswith("art")), key=lambda lang: (lang != "eng", lang))


def _direct(shelf: Shelf, link: LanguagePair, dictionary: Dictionary, vectors: Mapping[str, Vectors]) -> Pairs:
    scored = direct_scores(shelf.only(dictionary).attested(link, ["train"]))
    _check_columns(dictionary.name, link, scored, vectors)
    return usable_pairs(scored, vectors[link[0]], vectors[link[1]])


def _derived(
    shelf: Shelf,
    link: LanguagePair,
    pivots: Sequence[str],
    vectors: Mapping[str, Vectors],
) -> Pairs:
    first, second = vectors[link[0]], vectors[link[1]]
    paths = (
        (
            outward.filter(rows_of(outward["first"], first) != MISSING),
            inward.filter(rows_of(inward["second"], second) != MISSING),
        )
        for outward, inward in shelf.hops(link, pivots, ["train"])
    )
    pairs = usable_pairs(two_hop_scores(paths), first, second)
    return Pairs.of(pairs.first, pairs.second, _DERIVED_EVIDENCE * pairs.evidence, derived=True)


def _check_columns(name: str, link: LanguagePair, scored: pa.Table, vectors: Mapping[str, Vectors]) -> None:
    sample = scored.take(np.arange(0, len(scored), max(len(scored) // 2000, 1)))
    if looks_swapped(sample["first"].to_pylist(), sample["second"].to_pylist(), vectors[link[0]], vectors[link[1]]):
        raise UdictError(
            f"In the dictionary '{name}', {link[0]} and {link[1]} look swapped; remove it with `udict remove "
            "dictionary` and ingest it with --langs in the other order, or check which vectors are which."
        )


def _test_queries(
    pairs: Pairs,
    link: LanguagePair,
    tests: Mapping[tuple[str, LanguagePair], pa.Table],
    vectors: Mapping[str, Vectors],
    exempt: str | None,
) -> np.ndarray:
    """Which pairs have a word that some test split of this language pair asks for, other than `exempt`'s own."""
    leaks = np.zeros(len(pairs), bool)
    for (owner, (asked, other)), table in tests.items():
        if owner != exempt and {asked, other} == set(link):
            leaks |= np.isin(pairs.first if asked == link[0] else pairs.second, rows_of(table["first"], vectors[asked]))
    return leaks
