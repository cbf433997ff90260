"""Gathering the vectors and pairs for a run, and keeping test words out of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa

from udict import addresses
from udict.api.datasets import read_dataset
from udict.api.home import Home
from udict.api.ingest_vectors import choose_vectors, ingest_vectors
from udict.api.pairs import NO_DICTIONARY, Names, attested, choose_dictionaries, held_out_pairs, load_missing
from udict.datasets.pairs import Pairs, check_connected, looks_swapped
from udict.datasets.scores import direct_scores, scored_table
from udict.datasets.selection import rows_of, usable_pairs
from udict.errors import UdictError
from udict.files import checksum
from udict.languages import LanguagePair, suggest
from udict.readers.vectors import DEFAULT_LIMIT
from udict.vectors import Vectors
from udict_db import dictionaries


@dataclass
class TrainingData:
    vectors: dict[str, Vectors]
    pairs: dict[LanguagePair, Pairs]
    provenance: dict[str, Any]
    validation: dict[LanguagePair, Pairs] = field(default_factory=dict)


def open_vectors(
    home: Home, languages: Sequence[str], choices: Names | Mapping[str, str]
) -> tuple[dict[str, Vectors], dict[str, Any]]:
    """Each language's vectors, downloaded where it has none, and what a run records of them."""
    chosen = choose_vectors(home, languages, choices)
    missing = [lang for lang in languages if lang not in chosen]
    if missing and home.offline:
        commands = "".join(f"\n  udict ingest vectors --lang {lang}" for lang in missing)
        raise UdictError(
            f"There are no vectors for {', '.join(missing)}. Run, with a file or without --offline:{commands}"
        )
    for lang, address in {lang: addresses.fasttext(lang, "wiki", DEFAULT_LIMIT) for lang in missing}.items():
        home.reporter.say(f"{lang} has no vectors; fetching fastText's, {address.size}")
    for lang in missing:
        chosen[lang] = ingest_vectors(home, lang=lang).vector_set
    record = {lang: {"name": chosen[lang].name, "checksum": chosen[lang].checksum} for lang in languages}
    return {lang: home.open_vectors(chosen[lang].checksum) for lang in languages}, record


def without_pairs(home: Home, languages: Sequence[str], vector_choices: Names | Mapping[str, str]) -> TrainingData:
    vectors, record = open_vectors(home, languages, vector_choices)
    return TrainingData(vectors, {}, {"vectors": record})


def from_dataset(
    home: Home, languages: Sequence[str], name: str, vector_choices: Names | Mapping[str, str]
) -> TrainingData:
    """A data set's pairs, as they are."""
    splits = read_dataset(home, name, list(combinations(languages, 2)))
    linked = [link for link, parts in splits.items() if any(parts.values())]
    check_connected(languages, linked, f"the data set '{name}' has no such pairs")
    data = without_pairs(home, languages, vector_choices)
    for (a, b), parts in splits.items():
        for split, chosen in (("train", data.pairs), ("validation", data.validation)):
            chosen[a, b] = usable_pairs(scored_table(parts[split]), data.vectors[a], data.vectors[b])
    data.provenance |= {"dataset": name, "dataset_checksum": checksum([repr(splits).encode()])}
    return data


def from_dictionaries(
    home: Home, languages: Sequence[str], names: Sequence[str], vector_choices: Names | Mapping[str, str]
) -> TrainingData:
    load_missing(home, names, languages)
    links = list(combinations(languages, 2))
    with home.read() as connection:
        chosen = choose_dictionaries(connection, names)
        linked = [link for link in links if dictionaries.links(connection, *link, [found.id for found in chosen])]
    # Before the vectors, which may take a long download.
    known = {lang for dictionary in chosen for lang in dictionary.languages} - set(languages)
    hints = (suggest(lang, known) for lang in languages if not any(lang in link for link in linked))
    check_connected(languages, linked, NO_DICTIONARY + next(filter(None, hints), ""))
    vectors, vector_record = open_vectors(home, languages, vector_choices)

    pairs, withheld = {}, {}
    with home.read() as connection, home.reporter.task("Selecting pairs", len(linked)) as advance:
        chosen = choose_dictionaries(connection, names)
        tests = held_out_pairs(connection, chosen)
        for link in linked:
            parts, left_out = [], []
            for dictionary in chosen:
                scored = direct_scores(attested(connection, link, [dictionary], ["train"]))
                _check_columns(dictionary.name, link, scored, vectors)
                usable = usable_pairs(scored, vectors[link[0]], vectors[link[1]])
                leaks = _test_queries(usable, link, tests, vectors, exempt=dictionary.name)
                parts.append(usable[~leaks])
                left_out.append(usable[leaks])
            pairs[link], withheld[",".join(link)] = Pairs.union(parts), len(Pairs.union(left_out))
            advance(1)
        files = dictionaries.files(connection, [dictionary.id for dictionary in chosen])
    record = {
        dictionary.name: [dictionary.checksum]
        if dictionary.checksum
        else [f.checksum for f in files if f.dictionary_id == dictionary.id]
        for dictionary in chosen
        if len(set(dictionary.languages) & set(languages)) > 1
    }
    return TrainingData(vectors, pairs, {"vectors": vector_record, "dictionaries": record, "withheld": withheld})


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
