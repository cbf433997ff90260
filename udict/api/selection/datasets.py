"""Making, reading and counting data sets."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import Any, get_args

import pyarrow as pa

from udict.api.dictionaries.pairs import Names, as_list
from udict.api.dictionaries.shelf import choose_dictionaries, open_shelf
from udict.api.home.home import Home, checked_name
from udict.api.home.stored_languages import stored_languages
from udict.api.info import languages_to_count
from udict.api.ingest.vectors import choose_vectors
from udict.base.errors import UdictError, unknown
from udict.base.languages import LanguagePair, languages
from udict.data.scores import direct_scores
from udict.data.splitting import SPLITS, ScoredPair, SplitRules, Splits, Translations, split
from udict.data.statistics import statistics
from udict.data.vectors import fold
from udict.formats.readers.streams import only_member
from udict.formats.readers.vectors import read_batches
from udict.formats.readers.word_lists import read_words
from udict_db import datasets, dictionaries
from udict_db import vectors as vector_sets
from udict_db.vectors import VectorSet


def create_dataset(
    home: Home,
    name: str,
    langs: Names,
    *,
    dicts: Names = (),
    sets: Names = (),
    score: str = "sum",
    min_score: float | None = None,
    size: int | None = None,
    validation_size: int | None = None,
    test_size: int | None = None,
    bins: Sequence[int] = (),
    translations: Translations = "all",
    single_test: bool = False,
    exclude: str | Path | None = None,
    exclude_trained: Names = (),
    vectors: Names | Mapping[str, str] = (),
    seed: int = 0,
) -> bool:
    """Split the union of the dictionaries `dicts` (by default all) or the data sets `sets`. False if it exists already.

    `exclude` is a file of words, one a line, to leave out in every language. `exclude_trained` names data sets
    whose training words (of each pair's first language) are left out. For the rest see `SplitRules`.
    """
    checked_name("data set", name)
    codes, dicts, sets = languages(langs, at_least=2, among=stored_languages(home)), as_list(dicts), as_list(sets)
    links, rules = (
        list(combinations(codes, 2)),
        SplitRules(size, validation_size, test_size, list(bins), translations, single_test, seed),
    )
    if translations not in get_args(Translations):
        raise unknown("way to treat translations", translations, get_args(Translations))
    if len(bins) == 1 or list(bins) != sorted(set(bins)):
        raise UdictError("--bins takes the rising edges of frequency ranks, as in --bins 0,5000,20000,50000.")
    chosen = choose_vectors(home, codes, vectors)
    if (size is not None or bins or translations == "commonest") and (
        bare := [lang for lang in codes if lang not in chosen]
    ):
        raise UdictError(
            f"Frequency is read from the order of the vectors; run `udict ingest vectors --lang {bare[0]}`."
        )
    words = set(map(fold, read_words(Path(exclude)))) if exclude else set()
    excluded = {lang: set(words) for lang in codes}
    for other in as_list(exclude_trained):
        for (lang, _), parts in read_dataset(home, other, links).items():
            excluded[lang] |= {fold(pair.first) for pair in parts["train"]}

    parts_of_union = [read_dataset(home, other, links) for other in sets]
    if dicts or not sets:
        parts_of_union.append(read_dictionaries(home, dicts, links, score))
    opened = {lang: home.open_vectors(found.checksum) for lang, found in chosen.items()}
    table = _as_table(split(_union(parts_of_union, min_score), opened, rules, excluded))
    if not len(table):
        raise UdictError(f"No pair of {', '.join(codes)} is left for the data set; check --dict and --min-score.")
    recipe: dict[str, Any] = {
        "languages": codes,
        "dictionaries": dicts,
        "sets": sets,
        "score": score,
        "min_score": min_score,
    }
    recipe |= {"exclude": exclude and str(exclude), "exclude_trained": as_list(exclude_trained)} | asdict(rules)
    recipe |= {"vectors": {lang: found.name for lang, found in chosen.items()}}
    with home.write() as connection:
        if name not in datasets.recipes(connection):
            datasets.create(connection, name, recipe, table)
            return True
        if datasets.pairs_of(connection, name) == table:
            return False
    raise UdictError(f"There is another data set named '{name}'; choose another name, or `udict remove dataset` it.")


def list_datasets(home: Home) -> dict[str, dict[str, Any]]:
    """How each data set was made, by name."""
    with home.read() as connection:
        return datasets.recipes(connection)


def dataset_stats(
    home: Home,
    name: str | None = None,
    *,
    dicts: Names = (),
    langs: Names = (),
    score: str = "sum",
    vectors: Names | Mapping[str, str] = (),
) -> list[dict[str, Any]]:
    """Counts for each language pair of the data set or dictionary `name`, or of `dicts`, or of all dictionaries."""
    codes, recipes = languages(langs, among=stored_languages(home)), list_datasets(home)
    if name in recipes:
        codes = codes or recipes[name]["languages"]
        splits = read_dataset(home, name, list(combinations(codes, 2)))
    else:
        dicts = [*as_list(dicts), *([name] if name else [])]
        with home.read() as connection:
            if name and name not in (known := dictionaries.every(connection)):
                raise unknown(
                    "data set or dictionary", name, [*recipes, *known], "make one with `udict dataset create`"
                )
            chosen = choose_dictionaries(connection, dicts)
            columns = [
                lang
                for file in dictionaries.files(connection, [d.id for d in chosen])
                for lang in (file.first_language, file.second_language)
                if lang
            ]
            with_vectors = {found.language for found in vector_sets.every(connection)}
        listed = [lang for dictionary in chosen for lang in languages_to_count(dictionary, with_vectors)]
        if not codes and not columns and len(listed) < 2 and any(len(found.languages) > 1 for found in chosen):
            raise UdictError("There are too many languages to count every pair; name some, as in --langs eng,ita.")
        codes = codes or list(dict.fromkeys([*columns, *listed]))
        splits = read_dictionaries(home, dicts, list(combinations(codes, 2)), score)
    sets = choose_vectors(home, codes, vectors)
    opened = {lang: home.open_vectors(found.checksum) for lang, found in sets.items()}
    wanted: dict[str, set[str]] = defaultdict(set)
    for (a, b), parts in splits.items():
        for pair in (pair for pairs in parts.values() for pair in pairs):
            wanted[a].add(fold(pair.first))
            wanted[b].add(fold(pair.second))
    cut = {lang: _in_original_file(found, wanted[lang]) for lang, found in sets.items() if found.was_cut}
    return [statistics(link, parts, opened, cut) for link, parts in splits.items() if any(parts.values())]


def read_dataset(home: Home, name: str, links: Sequence[LanguagePair] | None = None) -> Splits:
    """A data set's splits for `links`, turned as they are; by default for its own language pairs."""
    with home.read() as connection:
        if name not in (known := datasets.recipes(connection)):
            raise unknown("data set", name, known, "make one with `udict dataset create`")
        columns = [column.to_pylist() for column in datasets.pairs_of(connection, name).columns]
    wanted = combinations(known[name]["languages"], 2) if links is None else links
    splits: Splits = {link: {part: [] for part in SPLITS} for link in wanted}
    for part, a, b, first, second, score in zip(*columns, strict=True):
        if (a, b) in splits:
            splits[a, b][part].append(ScoredPair(first, second, score))
        elif (b, a) in splits:
            splits[b, a][part].append(ScoredPair(second, first, score))
    return splits


def read_dictionaries(home: Home, names: Sequence[str], links: Sequence[LanguagePair], rule: str) -> Splits:
    def scored(link: LanguagePair, part: str) -> list[ScoredPair]:
        table = direct_scores(shelf.attested(link, [part]), rule)
        return list(map(ScoredPair, *(column.to_pylist() for column in table.columns)))

    with open_shelf(home, names) as shelf:
        shelf.require(list(dict.fromkeys(lang for link in links for lang in link)))
        return {link: {part: scored(link, part) for part in ("train", "test")} for link in links}


def _union(sources: Sequence[Splits], min_score: float | None) -> Splits:
    """Each pair once, with its best score. Validation pairs go back among the training pairs.

    A test split is kept whole, whatever its scores.
    """
    best: dict[tuple[LanguagePair, str], dict[tuple[str, str], float]] = defaultdict(dict)
    for splits in sources:
        for link, parts in splits.items():
            for part, pairs in parts.items():
                scores = best[link, "test" if part == "test" else "train"]
                for first, second, score in pairs:
                    scores[first, second] = max(score, scores.get((first, second), score))
    union: Splits = defaultdict(dict)
    for (link, part), scores in best.items():
        lowest = -math.inf if min_score is None or part == "test" else min_score
        union[link][part] = [ScoredPair(*words, score) for words, score in scores.items() if score >= lowest]
    return union


def _as_table(splits: Splits) -> pa.Table:
    rows = [(part, *link, *pair) for link, parts in splits.items() for part, pairs in parts.items() for pair in pairs]
    return pa.table([[row[column] for row in rows] for column in range(6)], schema=datasets.COLUMNS)


def _in_original_file(vector_set: VectorSet, words: set[str]) -> set[str]:
    """Which of the folded `words` the vectors' whole file has, if it can still be read."""
    try:
        with only_member(Path(vector_set.origin), "vectors").open() as stream:
            batches = read_batches(stream, vector_set.origin, None, skipped=Counter())
            return words.intersection(fold(word.decode(errors="replace")) for batch, _ in batches for word in batch)
    except (UdictError, OSError):
        return set()
